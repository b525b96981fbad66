import json
from importlib import import_module
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import Ridge

import lagbench as lb
from lagbench.methods.coupling import lagged_fit
from lagbench.methods.coupling.cell_views import View
from lagbench.methods.coupling.same_step import _normal_scores, _skew_z
from lagbench.methods.coupling.state_pairs import StatePairs
from lagbench.methods.coupling.switch_sets import _PRICE, _RIDGE, _SHARPNESS, switch_evidence

# The package has a function of that name.
p_values = import_module("lagbench.methods.coupling.p_values")
SHAPES = ["linear", "cyclic", "bifurcating", "trifurcating", "converging"]


def measured(method, datasets, metric):
    return np.array([lb.score(lb.discover(method, data), data, metric)[metric] for data in datasets])


def circuits(seeds, **settings):
    observed = {"n_realizations": 1000, "observe": "pseudotime[error=0.05]", **settings}
    return [lb.generate("circuit", seed=seed, shape=SHAPES[seed % 5], **observed) for seed in seeds]


def test_the_bayes_factors_are_those_of_normal_priors():
    rng = np.random.default_rng(0)
    design, response = rng.normal(size=(30, 4)), rng.normal(size=30)
    odds, squares = lagged_fit._kinds(design.T @ design, (response @ design)[:, None], 3)
    for size, got, mean_squares in zip(lagged_fit._SIZES, odds, squares, strict=True):
        used = design[:, :3]
        with_effect = stats.multivariate_normal(cov=np.eye(30) + size * used @ used.T).logpdf(response)
        assert got == pytest.approx(with_effect - stats.norm.logpdf(response).sum())
        spread = np.linalg.inv(used.T @ used + np.eye(3) / size)
        assert_allclose(mean_squares, [*((spread @ used.T @ response) ** 2 + spread.diagonal()), 0])


def test_the_innovations_are_the_noise_that_drove_the_system():
    noise = np.random.default_rng(0).normal(size=(3000, 3))
    x = noise.copy()
    for t in range(1, len(x)):
        x[t] += 0.5 * x[t - 1] + [0, 2 * np.cos(x[t - 1, 0]), 0.7 * x[t - 1, 1]]
    left = lagged_fit.LaggedFit(StatePairs(lb.Series(x), np.array([1]), 5), 2).innovations()
    assert np.corrcoef(left, noise[1:].T).diagonal(3).min() > 0.98


def test_the_block_test_is_students_for_one_term_and_uniform_for_several():
    def test(sums, n_linear):
        return p_values._zero_mean_test(sums.sum(axis=2), sums @ sums.mT, sums.shape[2], n_linear)

    sums = np.random.default_rng(0).normal(size=(4000, 4, 12))
    assert_allclose(test(sums[:, :1], 1), stats.ttest_1samp(sums[:, 0], 0, axis=1).pvalue, rtol=1e-6)
    assert stats.kstest(test(sums, 2), "uniform").pvalue > 0.01


def test_stretches_of_a_long_series_keep_level_and_power(monkeypatch):
    monkeypatch.setattr(p_values, "_SHORTEST_STRETCH", 500)
    monkeypatch.setattr(p_values, "_VALUES_AT_ONCE", 1)
    datasets = [lb.generate("var", seed=seed, n_steps=2100) for seed in range(5)]
    assert 0.02 < measured("coupling", datasets, "false_positive_rate").mean() < 0.09
    assert measured("coupling", datasets, "power").mean() > 0.95


def test_the_data_decide_how_much_the_same_step_counts():
    settled = [
        lb.generate("settled[dt=4]", seed=seed, n_steps=1500, observe="sensor[every=5]") for seed in range(6)
    ]
    assert np.mean([lb.discover("coupling", data).same_step_share for data in settled]) > 0.6
    assert measured("coupling", settled, "skill").mean() > measured("granger", settled, "skill").mean() + 0.1
    assert lb.discover("coupling", lb.generate("var")).same_step_share < 0.05


@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1)])
def test_skew_gives_the_direction_within_a_step(signs):
    x = np.random.default_rng(0).exponential(size=(500, 3))
    x[:, 0] += 0.8 * x[:, 1]
    x[:, :2] *= signs
    edges = lb.discover("coupling", x)
    assert edges.scores[1, 0] == np.nanmax(edges.scores) > 2 * edges.scores[0, 1]
    assert edges.signs[1, 0] == signs[0] * signs[1]


def test_without_skew_its_z_is_no_wider_than_normal():
    rng = np.random.default_rng(0)
    z = [_skew_z(np.array([[1, 0], [0.6, 0.8]]) @ rng.normal(size=(2, 300)))[0, 1] for _ in range(300)]
    assert abs(np.mean(z)) < 0.2
    assert np.std(z) < 1.1


def test_tied_values_share_a_normal_score():
    values = np.random.default_rng(0).poisson(2, 50).astype(float)
    assert_allclose(_normal_scores(values), stats.norm.ppf(stats.rankdata(values) / 51))


@pytest.mark.parametrize("clock", ["time", "pseudotime"])
def test_many_targets_find_their_one_source_among_a_few(clock):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 160))
    values[:, 15:] += values[:, np.arange(145) % 15]
    series = lb.Series(values, clock=clock, sources=[f"x{at}" for at in range(15)])
    scores = lb.discover("coupling", series, nominal=True).scores
    assert (scores[:15, 15:].argmax(axis=0) == np.arange(145) % 15).mean() > 0.9


def test_it_finds_the_non_monotone_couplings_that_granger_misses():
    datasets = [lb.generate("nonlinear_var", seed=seed, response="even", three_body=0) for seed in range(3)]
    assert (
        measured("coupling", datasets, "skill").mean()
        > 0.9
        > 0.5
        > measured("granger", datasets, "skill").mean()
    )
    assert measured("coupling", datasets, "power").mean() > 0.9


def test_direct_edges_rank_above_indirect_ones_and_above_decoys():
    datasets = circuits(range(10), decoys=3)
    assert measured("coupling", datasets, "direct_auroc").mean() > 0.85
    assert measured("coupling", datasets, "sign_accuracy").mean() > 0.9
    wins = []
    for data in datasets:
        scores = lb.discover("coupling", data).scores
        from_decoys = scores[["decoy" in name for name in data.series.names]]
        wins.append(np.mean(scores[data.truth.adjacency][:, None] > from_decoys[~np.isnan(from_decoys)]))
    assert np.mean(wins) > 0.9


@pytest.mark.parametrize("n_seeds", [10, pytest.param(50, marks=pytest.mark.slow)])
def test_it_beats_granger_and_trees_on_random_circuits_in_pseudotime(n_seeds):
    datasets = circuits(range(1000, 1000 + n_seeds))
    ours = measured("coupling", datasets, "skill")
    for rival in ("granger", "tree_ensemble"):
        assert stats.ttest_rel(ours, measured(rival, datasets, "skill"), alternative="greater").pvalue < 0.01


@pytest.mark.parametrize(
    ("generator", "settings"),
    [
        *[("ar1", {"alpha": alpha}) for alpha in (0, 0.5, 0.9, 0.99)],
        ("ar1", {"alpha": 0.99, "n_realizations": 20, "n_steps": 30}),
        ("independent", {"n_realizations": 20}),
    ],
)
def test_false_positives_stay_near_the_level(generator, settings):
    datasets = [lb.generate(generator, seed=seed, **settings) for seed in range(15)]
    assert 0.02 < measured("coupling[nominal=true]", datasets, "false_positive_rate").mean() < 0.08


def test_it_chooses_its_conditions_where_there_are_more_terms_than_samples():
    data = lb.generate("var", n_nodes=80, n_steps=300, lags=1)
    got = lb.score(lb.discover("coupling", data), data)
    assert got["auroc"] > 0.9
    assert got["false_positive_rate"] < 0.08


def test_beeline_networks(public_data):
    datasets = [lb.read(folder) for folder in sorted(public_data.glob("beeline_2019/inputs/*/*/*_2000_1"))]
    assert len(datasets) == 10
    assert measured("coupling", datasets, "average_precision").mean() >= 0.72


def test_gates_equal_fitting_each_set_on_its_own():
    rng = np.random.default_rng(0)
    switches = rng.uniform(-0.5, 0.5, (3, 200))
    target = stats.zscore(switches[0] * switches[1] + switches[0] + rng.normal(size=200))
    view = View(switches, np.tile(target, (4, 1)))
    got = switch_evidence([view], np.tile(np.arange(3), (4, 1)), np.arange(4) < 3)[0, 3]
    weights = {(): 1.0}
    for chosen in (chosen for size in (1, 2, 3) for chosen in combinations(range(3), size)):
        inputs = list(switches[list(chosen)])
        design = np.transpose([*inputs, *(a * b for a, b in combinations(inputs, 2))])
        fit = Ridge(_RIDGE * len(design)).fit(design, target)
        left = 1 - fit.score(design, target) + _RIDGE * fit.coef_ @ fit.coef_
        weights[chosen] = left**-_SHARPNESS * np.exp(-_PRICE * len(chosen))
    without = [
        sum(weight for chosen, weight in weights.items() if source not in chosen) for source in range(3)
    ]
    assert_allclose(got, np.log(sum(weights.values()) / np.array(without)) / _SHARPNESS, rtol=1e-6)


def fixed_series(clock):
    """Made by plain arithmetic, so that no change to a generator moves the stored scores."""
    rng = np.random.default_rng(0)
    x = 0.3 * rng.normal(size=(3, 150, 4))
    for t in range(1, 150):
        x[:, t] += 0.7 * x[:, t - 1]
        x[:, t, 1:] += 0.5 * np.tanh(2 * x[:, t - 1, :3])
    return lb.Series(x, clock=clock)


@pytest.mark.parametrize("clock", ["time", "pseudotime"])
def test_scores_equal_the_stored_ones(clock):
    stored = json.loads((Path(__file__).parents[1] / "reference" / "coupling.json").read_text())
    scores = lb.discover("coupling", fixed_series(clock)).scores
    assert_allclose(np.nan_to_num(scores), stored[clock], rtol=1e-5)
