"""Sequential approximate Bayesian computation over graphs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt
from scipy.special import expit, logit, logsumexp, softmax

from lagbench.core.arrays import Bools, Floats
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.abc_simulation import Experiment, Simulator
from lagbench.methods._shared.graph_posterior import Density, GraphPosterior, prior_density
from lagbench.methods._shared.size_limits import require_at_most

_MAX_VARIABLES = 6
_N_DRAWS = 500
# The number of particles, as a share of one generation.
_KEPT_SHARE = 0.75
# The share of each proposal that stays the prior, which bounds the importance weights.
_DEFENCE = 0.2


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ParticlePosterior(GraphPosterior):
    """A posterior with each generation's tolerance, and the effective number of particles in the last."""

    tolerances: tuple[float, ...]
    effective_size: float


@register.method(
    assumes=["the simulator's model", "true time"],
    paper="Toni et al. (2009), Journal of the Royal Society Interface 6:187",
    tune={"lags": [1, 2, 3]},
)
def abc_smc(
    series: Series,
    *,
    simulator: Simulator = "var",
    density: Density = None,
    lags: PositiveInt = 2,
    horizon: PositiveInt | None = None,
    n_simulations: Annotated[int, Field(ge=50, le=100_000)] = 150,
    n_generations: Annotated[int, Field(ge=1, le=20)] = 3,
    rng: np.random.Generator,
) -> ParticlePosterior:
    """Keep the graphs whose simulations are nearest to the data, and propose the next ones from those.

    The first generation, from the prior, also trains the summaries that are compared: one estimate of each
    edge. A particle's weight is its prior over the mixture of all proposals. It takes at most 6 variables.

    Parameters
    ----------
    simulator
        The generator that makes the data of each graph. One that takes no graph, or whose spec names one,
        supplies the prior itself.
    density
        The prior probability of each edge. The default gives two parents a variable, and is at most a half.
    lags
        The lags over which the summaries of a pair are taken.
    n_simulations
        The simulations that each generation adds.
    n_generations
        The rounds of proposals, the first included.
    """
    require_at_most(series.n_variables, _MAX_VARIABLES, "variables")
    experiment = Experiment(series, simulator, n_simulations * n_generations, lags, horizon)
    prior = np.full(len(experiment.observed), prior_density(series, density))
    graphs, summaries = experiment.simulate(prior, n_simulations, rng)
    log_odds_of = _edge_estimator(summaries, graphs)
    observed, estimates = log_odds_of(experiment.observed), expit(log_odds_of(summaries))
    proposals, tolerances = [prior], []
    while True:
        distances = np.linalg.norm(estimates - expit(observed), axis=1)
        nearest = np.argsort(distances)[: round(_KEPT_SHARE * n_simulations)]
        tolerances.append(float(distances[nearest[-1]]))
        particles, chances = graphs[nearest], np.array(proposals)[:, None]
        log_chances = np.log(np.where(particles, chances, 1 - chances)).sum(axis=2)
        weights = softmax(log_chances[0] - logsumexp(log_chances, axis=0))
        effective_size = float(1 / (weights @ weights))
        # Half a particle on either side keeps the odds finite where all agree.
        found, expected = (
            logit((effective_size * weights @ part + 0.5) / (effective_size + 1))
            for part in (particles, estimates[nearest])
        )
        # The particles' summaries miss the observed ones by the tolerance; this takes that bias out.
        odds = found + observed - expected
        if len(proposals) == n_generations:
            break
        proposals.append((1 - _DEFENCE) * expit(odds) + _DEFENCE * prior if experiment.takes_graph else prior)
        more, summaries = experiment.simulate(proposals[-1], n_simulations, rng)
        graphs, estimates = np.vstack([graphs, more]), np.vstack([estimates, expit(log_odds_of(summaries))])
    scores = experiment.matrix(odds, -np.inf)
    return ParticlePosterior(
        scores,
        probabilities=expit(scores),
        graph=scores > 0,
        draws=experiment.matrix(_adjusted_draws(particles, weights, expit(odds), rng).T, False),
        tolerances=tuple(tolerances),
        effective_size=effective_size,
    ).without_self_edges()


def _edge_estimator(summaries: Floats, graphs: Bools) -> Callable[[Floats], Floats]:
    """An edge's log odds, by a logistic regression on its pair's summaries."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    def terms(values: Floats) -> Floats:
        rows = values.reshape(-1, values.shape[-1])
        return np.hstack([rows, rows**2])

    model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
    model.fit(terms(summaries), graphs.ravel())
    return lambda new: model.decision_function(terms(new)).reshape(new.shape[:-1])


def _adjusted_draws(particles: Bools, weights: Floats, wanted: Floats, rng: np.random.Generator) -> Bools:
    """Resample the particles, and flip as few edges as give each its `wanted` probability."""
    draws, share = rng.choice(particles, _N_DRAWS, p=weights), weights @ particles
    # Uniform numbers that lie below an edge's share exactly where a draw has the edge.
    levels: Floats = rng.random(draws.shape) * np.where(draws, share, 1 - share) + np.where(draws, 0, share)
    return levels < wanted
