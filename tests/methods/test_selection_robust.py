from itertools import product

import numpy as np
import pytest

import lagbench as lb
from lagbench.methods.selection_robust.linear import linear_test
from lagbench.methods.selection_robust.swaps import swap_test
from lagbench.methods.selection_robust.transitions import Transitions
from lagbench.selection import RuleOn, h_transform, h_transform_at, h_transform_survival

STATES = np.array(list(product((0, 1), repeat=3)))
PARENTS = {0: [0], 1: [0, 1], 2: [2]}


def three_switches():
    """Each switch has noise of its own, and the only edge is 0 → 1."""
    rng, matrix = np.random.default_rng(0), np.ones((8, 8))
    for child, parents in PARENTS.items():
        on = rng.uniform(0.1, 0.9, (2,) * len(parents))[tuple(STATES[:, parents].T)][:, None]
        matrix *= np.where(STATES[:, child], on, 1 - on)
    return matrix


def surviving(matrix):
    """Each step is survived with a chance that depends on all switches."""
    killed = np.eye(9)
    killed[:8, :8] = matrix * np.random.default_rng(1).uniform(0.1, 1, 8)
    killed[:8, 8] = 1 - killed[:8, :8].sum(axis=1)
    return killed


def absorbed(matrix):
    """Each step may end in one of two fates."""
    fates, chain = np.random.default_rng(2).uniform(0, 0.4, (8, 2)), np.eye(10)
    chain[:8] = np.hstack([matrix * (1 - fates.sum(axis=1, keepdims=True)), fates])
    return chain


@pytest.mark.parametrize(
    "selected",
    [
        h_transform_at(three_switches(), [3, 5, 6], 2),
        h_transform_survival(surviving(three_switches()))[:8, :8],
        h_transform(absorbed(three_switches()), [8])[:8, :8],
    ],
    ids=["endpoint", "survival", "fate"],
)
def test_the_independence_is_exact_in_a_markov_chain(selected):
    moves = (selected / selected.sum(axis=1, keepdims=True)).reshape((2,) * 6)
    for source, target in product(range(3), repeat=2):
        # The log odds ratio of the source's past and the target's present, for each value of the rest.
        given_all = np.abs(np.diff(np.diff(np.log(moves), axis=source), axis=3 + target)).max()
        assert (given_all > 1e-12) == (source in PARENTS[target])
    of_last = moves.sum(axis=(3, 4))
    assert np.abs(np.diff(np.diff(np.log(of_last), axis=0), axis=3)).max() > 1e-3, "Granger's is broken"


def moves_of(series):
    return Transitions.of(series.standardized(), None, np.random.default_rng(0))


def naive_z(values, source, target, sources):
    """Fisher's z of one partial correlation, by two regressions."""
    past, present = values[:-1], values[1:]
    others = [np.ones(len(past)), past[:, target]]
    others += [past[:, each] for each in sources if each not in (source, target)]
    others += [present[:, each] for each in sources if each != target]
    pair = np.column_stack([past[:, source], present[:, target]])
    left = pair - np.transpose(others) @ np.linalg.lstsq(np.transpose(others), pair)[0]
    return np.arctanh(np.corrcoef(left.T)[0, 1]) * np.sqrt(len(past) - len(others))


@pytest.mark.parametrize("sources", [[0, 1, 2, 3, 4], [0, 3]])
def test_the_linear_test_equals_two_regressions_for_each_pair(sources):
    series = lb.generate("var", n_nodes=5, n_steps=600).series
    found = linear_test(moves_of(series), np.isin(range(5), sources)).edge
    for source, target in product(sources, range(5)):
        if source != target:
            assert found[source, target] == pytest.approx(
                naive_z(series.values, source, target, sources), rel=0.01
            )


def staying_away(pilot):
    """Keeps two separate clouds of paths, which no Gaussian describes."""

    def distance(batch):
        return np.abs(batch.values[:, :, :3].sum(axis=2)).min(axis=1)

    least = np.quantile(distance(pilot), 0.95)
    return RuleOn([0, 1, 2], lambda batch: distance(batch) > least)


def false_positives(method, datasets):
    metric = "selected_false_positive_rate"
    return np.mean([lb.score(lb.discover(method, data), data, metric)[metric] for data in datasets])


def selected_walks(select, n_realizations, seeds, alpha=0.9):
    sizes = {"n_nodes": 4, "n_steps": 10, "n_realizations": n_realizations}
    return [lb.generate("ar1", alpha=alpha, select=select, seed=seed, **sizes) for seed in range(seeds)]


@pytest.mark.parametrize(("select", "alpha"), [("endpoint[fraction=0.01]", 1), ("survival", 0.9)])
def test_selection_fools_granger_but_not_this(select, alpha):
    datasets = selected_walks(select, 400, 10, alpha)
    assert false_positives("granger[nominal=true]", datasets) > 0.6
    assert false_positives("selection_robust", datasets) < 0.15


def test_swaps_mend_what_fools_the_linear_test():
    (data,) = selected_walks(staying_away, 2000, 1)
    moves, pairs = moves_of(data.series), ~np.eye(3, dtype=bool)
    assert np.abs(linear_test(moves, np.ones(4, bool)).edge[:3, :3][pairs]).min() > 5
    assert np.abs(swap_test(moves, np.arange(4), np.arange(3))[:3][pairs]).max() < 3
    assert lb.discover("selection_robust", data).p_values[:3, :3][pairs].min() > 0.003


def test_swaps_find_a_true_edge_among_the_selected_variables():
    settings = {"n_nodes": 4, "graph": "chain", "lags": 1, "coupling": 0.2, "n_steps": 10}
    data = lb.generate("var", n_realizations=500, select="survival[variables=[0,1,2,3]]", **settings)
    edges = lb.discover("selection_robust", data)
    assert ((edges.p_values < 1e-3) == data.truth.adjacency).all()
    assert (edges.signs == data.truth.signs)[data.truth.adjacency].all()


def test_realizations_may_differ_in_length():
    rates = []
    for seed in range(10):
        settings = {"alpha": 1, "n_nodes": 3, "n_realizations": 150, "select": "endpoint"}
        parts = [lb.generate("ar1", n_steps=n, seed=20 * seed + n, **settings) for n in (3, 6, 12)]
        series = lb.Series([path for part in parts for path in part.series.realizations])
        rates.append(false_positives("selection_robust", [lb.Dataset(series, parts[0].truth)]))
    assert np.mean(rates) < 0.15


def test_baselines_of_a_few_long_realizations_make_no_edges():
    rng, rates = np.random.default_rng(0), []
    for seed in range(10):
        paths = lb.generate("ar1", n_steps=200, n_realizations=4, seed=seed).series.realizations
        series = lb.Series([path + 3 * rng.normal(size=6) for path in paths])
        rates.append(np.nansum(lb.discover("selection_robust", series).p_values < 0.05) / 30)
    assert np.mean(rates) < 0.1


def test_a_longer_horizon_has_no_p_values():
    data = lb.generate("var")
    assert lb.discover("selection_robust", data, horizon=2).p_values is None
