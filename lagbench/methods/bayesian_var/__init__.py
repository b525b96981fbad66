"""A vector autoregression with a spike-and-slab prior on its edges."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt
from scipy.special import expit, logit

from lagbench.core.arrays import Floats, Ints
from lagbench.core.progress import tracked
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.blas import serial_blas
from lagbench.methods._shared.graph_posterior import Density, GraphPosterior, prior_density
from lagbench.methods._shared.lag_order import Lags, chosen_lags
from lagbench.methods._shared.lags import past_lags, require_rows
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.regression.lag_table import LagTable
from lagbench.methods._shared.size_limits import FEWER_SOURCES, require_at_most, require_room
from lagbench.methods._shared.sources import in_parts, n_inputs, sources_of
from lagbench.methods.bayesian_var.parent_sets import parent_posterior

_MAX_COLUMNS, _AFFORDABLE_COLUMNS = 2_000, 300
_MAX_DRAWN = 100_000_000
# The least noise that a standardised variable is taken to have, so that exact laws keep a finite evidence.
_LEAST_VARIANCE = 1e-6


@register.method(
    assumes=["linear", "Gaussian noise", "stationary", "no hidden causes"],
    paper="George, Sun and Ni (2008), Journal of Econometrics 142:553",
    tune={"lags": ["auto", 1, 2, 3, 5]},
)
def bayesian_var(
    series: Series,
    *,
    lags: Lags = "auto",
    horizon: PositiveInt | None = None,
    density: Density = None,
    scale: Annotated[float, Field(gt=0, le=1000)] = 0.5,
    n_draws: PositiveInt = 500,
    rng: np.random.Generator,
) -> GraphPosterior:
    """Give the posterior probability of each edge in a linear Gaussian model.

    Scores are log posterior odds. With up to 12 candidate parents the posterior is exact, and with more it is
    sampled. It takes at most 2,000 sources × lags.

    Parameters
    ----------
    lags
        Past samples of each variable. "auto" picks 1 to 5 by AICc, and fewer where sources × lags would pass
        300.
    density
        The prior probability of each edge. The default gives two parents a variable, and is at most a half.
    scale
        The prior standard deviation of an edge's weights, with each variable in units of its own noise.
    n_draws
        The graphs to draw, which are also the sweeps of the Gibbs sampler. The answer keeps at most 100
        million / variables² of them, evenly spaced. The probabilities do not depend on that.
    """
    series = at_common_level(series)
    order = chosen_lags(series, lags, horizon, _AFFORDABLE_COLUMNS // n_inputs(series))
    require_at_most(int(series.source_mask.sum()) * order, _MAX_COLUMNS, "sources × lags", FEWER_SOURCES)
    require_room(series.n_variables)
    back, prior = past_lags(series, order, horizon), logit(prior_density(series, density))
    n_kept = min(n_draws, max(1, _MAX_DRAWN // series.n_variables**2))
    kept = np.arange(n_kept) * n_draws // n_kept
    return in_parts(series, lambda part: _posterior(part, back, prior, scale, n_draws, kept, rng))


@serial_blas()
def _posterior(
    series: Series, back: Ints, prior: float, scale: float, n_draws: int, kept: Ints, rng: np.random.Generator
) -> GraphPosterior:
    size, lags = series.n_variables, len(back)
    table = LagTable(series, np.append(0, back))
    require_rows(len(table.rows), lags + 4, "these lags")
    dof, gram, past = len(table.rows) - lags - 1, table.covariance * len(table.rows), table.columns(back)

    def given_own_past(target: int, sources: Ints) -> Floats:
        own, rest = past[target], np.append(past[sources], target)
        shared = gram[np.ix_(own, rest)]
        weights = np.linalg.lstsq(gram[np.ix_(own, own)], shared, rcond=1e-12)[0]
        left: Floats = gram[np.ix_(rest, rest)] - shared.T @ weights
        left[-1, -1] += _LEAST_VARIANCE * dof
        return left

    noise = np.sqrt([given_own_past(target, np.arange(0)).item() / dof for target in range(size)])
    odds, signs = np.full((size, size), -np.inf), np.zeros((size, size))
    draws = np.zeros((size, size, len(kept)), dtype=np.bool_)
    for target in tracked(range(size)):
        sources = sources_of(series, target)
        units = np.append(np.repeat(scale / noise[sources], lags), 1 / noise[target])
        ridged = given_own_past(target, sources) * np.outer(units, units)
        ridged[:-1, :-1] += np.eye(len(units) - 1)
        signs[sources, target] = (
            np.linalg.solve(ridged[:-1, :-1], ridged[:-1, -1]).reshape(-1, lags).sum(axis=1)
        )
        odds[sources, target], drawn = parent_posterior(ridged, lags, float(dof), prior, n_draws, rng)
        draws[sources, target] = drawn[kept].T
    return GraphPosterior(odds, probabilities=expit(odds), graph=odds > 0, signs=signs, draws=draws)
