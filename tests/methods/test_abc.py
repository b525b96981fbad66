from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

import lagbench as lb

SIMULATOR = "var[lags=1,alpha=0.2,coupling=0.25]"
PAIRS = ~np.eye(3, dtype=bool)


def enumerated_posterior(x):
    """Edge probabilities under SIMULATOR and a flat prior on all 64 graphs, with its weights on a grid."""
    sizes = 0.25 * (0.5 + (np.arange(10) + 0.5) / 10)
    grids = {False: [0.0], True: [*sizes, *-sizes]}
    graphs = np.zeros((64, 3, 3), dtype=bool)
    graphs[:, PAIRS] = list(product([False, True], repeat=6))
    evidence = np.zeros(64)
    for (at, graph), target in product(enumerate(graphs), range(3)):
        weights = np.array(list(product(*(grids[edge] for edge in graph[:, target].tolist()))))
        weights[:, target] = 0.2
        errors = x[1:, [target]] - x[:-1] @ weights.T
        evidence[at] += logsumexp(-0.5 * (errors**2).sum(axis=0)) - np.log(len(weights))
    return np.tensordot(softmax(evidence), graphs, axes=1)


def gaps_to_enumeration(method, seeds, **settings):
    gaps = []
    for seed in seeds:
        series = lb.generate(
            SIMULATOR, seed=seed, n_nodes=3, graph="erdos_renyi[degree=1]", n_steps=100
        ).series
        edges = lb.discover(method, series, seed=seed, **settings)
        gaps.append((edges.probabilities - enumerated_posterior(series.values))[PAIRS])
    return np.abs(gaps)


@pytest.mark.parametrize("method", ["abc_smc", "abc_forest"])
def test_agrees_with_the_enumerated_posterior(method):
    assert gaps_to_enumeration(method, range(2), simulator=SIMULATOR, lags=1).mean() < 0.08


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "effort"), [("abc_smc", {"n_simulations": 1000}), ("abc_forest", {"n_examples": 20_000})]
)
def test_more_simulations_agree_more_closely(method, effort):
    assert gaps_to_enumeration(method, range(16), simulator=SIMULATOR, lags=1, **effort).mean() < 0.05


@pytest.mark.parametrize("method", ["abc_smc[n_simulations=100]", "abc_forest[n_examples=1000]"])
def test_a_simulator_that_ignores_its_graph_returns_the_prior(method):
    def deaf(*, rng, n_nodes=None, graph=None):
        truth = lb.Truth([[graph.has_edge(i, j) for j in range(n_nodes)] for i in range(n_nodes)])
        return lb.System(truth, lambda count, steps, rng: rng.normal(size=(count, steps, n_nodes)))

    noise = np.random.default_rng(0).normal(size=(60, 4))
    edges = lb.discover(method, noise, simulator=deaf, density=0.2)
    assert np.nanmean(edges.probabilities) == pytest.approx(0.2, abs=0.07)


def test_smc_tightens_its_tolerance_and_its_draws_match_its_probabilities():
    data = lb.generate("var", seed=1, n_nodes=4, n_steps=200)
    edges = lb.discover("abc_smc", data.series, n_simulations=80)
    assert list(edges.tolerances) == sorted(edges.tolerances, reverse=True)
    assert edges.tolerances[-1] < 0.8 * edges.tolerances[0]
    assert np.nanmax(np.abs(edges.draws.mean(axis=2) - edges.probabilities)) < 0.15


def test_forest_drops_useless_summaries_and_knows_its_error_rate():
    def forest(steps):
        series = lb.generate(SIMULATOR, seed=0, n_nodes=6, n_steps=steps).series
        return lb.discover("abc_forest", series, simulator=SIMULATOR, n_examples=1000)

    short, long = forest(40), forest(1000)
    assert long.prior_error_rate < 0.03 < 0.2 < short.prior_error_rate < 0.45
    assert long.n_summaries < 8


def test_a_graph_in_the_simulators_spec_is_the_prior():
    noise = np.random.default_rng(0).normal(size=(60, 5))
    edges = lb.discover("abc_forest", noise, simulator="var[graph=chain,coupling=0.001]", density=0.9)
    assert np.nanmean(edges.probabilities) == pytest.approx(4 / 20, abs=0.05)


def test_a_generator_with_a_graph_of_its_own_can_simulate():
    data = lb.generate("switch_tree", seed=0, n_realizations=10)
    edges = lb.discover("abc_forest", data.series, simulator="switch_tree", n_examples=600)
    assert lb.score(edges, data.truth)["skill"] > 0.7


@pytest.mark.parametrize("method", ["abc_smc", "abc_forest"])
@pytest.mark.parametrize(
    ("size", "clock", "simulator", "reason"),
    [
        (40, "time", "var", "at most"),
        (3, "pseudotime", "var", "true time"),
        (3, "time", "switch_tree", "has 6 variables"),
        (3, "time", "ar1", "edges and pairs without"),
    ],
)
def test_says_why_it_does_not_apply(method, size, clock, simulator, reason):
    series = lb.Series(np.random.default_rng(0).normal(size=(50, size)), clock=clock)
    with pytest.raises(lb.NotApplicable, match=reason):
        lb.discover(method, series, simulator=simulator)


@pytest.mark.parametrize("simulator", ["mtdna", "circuit[decoys=1]"])
def test_a_simulator_may_add_variables_to_its_nodes(simulator):
    data = lb.generate(simulator, n_nodes=4, n_realizations=5, n_steps=30)
    edges = lb.discover("abc_forest", data, simulator=simulator, n_examples=100, n_trees=30)
    assert 0 < edges.prior_error_rate < 0.5


def test_a_simulator_keeps_its_own_range():
    with pytest.raises(lb.NotApplicable, match="cannot have 3 variables"):
        lb.discover("abc_forest", np.random.default_rng(0).random((50, 3)), simulator="lorenz96")
