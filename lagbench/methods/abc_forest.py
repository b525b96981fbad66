"""Approximate Bayesian computation with a random forest."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from lagbench.core.arrays import Bools, Floats
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.abc_simulation import Experiment, Simulator
from lagbench.methods._shared.extra_trees import importances
from lagbench.methods._shared.graph_posterior import Density, prior_density
from lagbench.methods._shared.size_limits import require_at_most

_MAX_VARIABLES = 30
_FEWEST_SIMULATIONS = 20
_NOISE_SUMMARIES = 5
_LEAF = 5


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ForestPosterior(EdgeScores):
    """Edge probabilities, with the out-of-bag share of simulated pairs that the forest gets wrong."""

    prior_error_rate: float
    n_summaries: int


@register.method(
    assumes=["the simulator's model", "true time"],
    paper="Pudlo et al. (2016), Bioinformatics 32:859",
    departs="It classifies each pair of variables, where the paper chooses among whole models.",
    tune={"lags": [1, 2, 3]},
)
def abc_forest(
    series: Series,
    *,
    simulator: Simulator = "var",
    density: Density = None,
    lags: PositiveInt = 2,
    horizon: PositiveInt | None = None,
    n_examples: Annotated[int, Field(ge=100, le=1_000_000)] = 2000,
    n_trees: Annotated[int, Field(ge=30)] = 50,
    rng: np.random.Generator,
) -> ForestPosterior:
    """Train a forest on simulated graphs to tell an edge from the summaries of a pair.

    Each pair of each simulation is an example. Summaries that matter less than pure noise are dropped.

    It takes at most 30 variables.

    Parameters
    ----------
    simulator
        The generator that makes the examples. One that takes no graph, or whose spec names one, supplies the
        prior itself.
    density
        The prior probability of each edge. The default gives two parents a variable, and is at most a half.
    lags
        The lags over which the summaries of a pair are taken.
    n_examples
        The simulated pairs to train on. There are at least 20 simulations.
    n_trees
        The trees in the forest.
    """
    from sklearn.ensemble import ExtraTreesRegressor

    require_at_most(series.n_variables, _MAX_VARIABLES, "variables")
    n_pairs = int(series.source_mask.sum()) * (series.n_variables - 1)
    n_simulations = max(_FEWEST_SIMULATIONS, -(-n_examples // max(n_pairs, 1)))
    experiment = Experiment(series, simulator, n_simulations, lags, horizon)
    prior = np.full(n_pairs, prior_density(series, density))
    graphs, summaries = experiment.simulate(prior, n_simulations, rng)
    edges, summaries = graphs.ravel(), summaries.reshape(graphs.size, -1)
    kept = _above_noise(summaries, edges, n_trees, rng)
    forest = ExtraTreesRegressor(
        n_trees, min_samples_leaf=_LEAF, bootstrap=True, oob_score=True, random_state=rng.integers(2**32)
    ).fit(summaries[:, kept], edges)
    probabilities = experiment.matrix(forest.predict(experiment.observed[:, kept]), 0)
    return ForestPosterior(
        probabilities,
        probabilities=probabilities,
        graph=probabilities > 0.5,
        prior_error_rate=float(np.mean((forest.oob_prediction_ > 0.5) != edges)),
        n_summaries=int(kept.sum()),
    ).without_self_edges()


def _above_noise(summaries: Floats, edges: Bools, n_trees: int, rng: np.random.Generator) -> Bools:
    """Which summaries are more important than every pure-noise one. The best is kept in any case."""
    features = np.ascontiguousarray(np.vstack([summaries.T, rng.random((_NOISE_SUMMARIES, len(edges)))]))
    usable = np.arange(len(features))
    worth = importances(features, usable, edges.astype(np.float64), n_trees, len(features), 4 * _LEAF, rng)
    real, noise = np.split(worth, [-_NOISE_SUMMARIES])
    kept: Bools = real >= min(noise.max(), real.max())
    return kept
