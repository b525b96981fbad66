"""A production–decay equation for each gene."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from lagbench.core.arrays import Bools, Floats, Ints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.fields import per_variable
from lagbench.core.progress import tracked
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.blas import covariance_of
from lagbench.methods._shared.lags import require_rows, rows_with_context, trailing_means
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.sources import sources_of
from lagbench.methods.tree_ensemble import tree_ensemble

# The thresholds, as shares of a variable's range, and the exponents that a Hill function may take.
_SHAPES = np.array(list(product((0.5, 0.25, 0.75), (2, 1, 4, 8))))
_RIDGE = 1e-9


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedKinetics(EdgeScores):
    """Edge scores with each variable's decay rate per sample, which is NaN where the fit is no decay."""

    decay: Floats = field(metadata=per_variable(np.nan))


@register.method(
    assumes=["Hill kinetics", "no hidden causes"],
    paper="Ocone et al. (2015), Bioinformatics 31:i89",
    departs="Production is held fixed over a step and BIC compares the equations. The paper "
    "integrates whole trajectories and samples their parameters.",
    tune={"n_candidates": [4, 6, 8], "smooth": [None, 4]},
)
def ode_fit(
    series: Series,
    *,
    n_candidates: Annotated[int, Field(ge=1, le=10)] = 6,
    max_inputs: Annotated[int, Field(ge=1, le=4)] = 3,
    horizon: PositiveInt | None = None,
    smooth: PositiveInt | None = None,
    rng: np.random.Generator,
) -> FittedKinetics:
    """Take candidate regulators from `tree_ensemble`, and compare production–decay equations in them by BIC.

    In `dx/dt = production − decay · x`, production is multilinear in the regulators' Hill functions, which
    covers AND, OR and NOT. Held fixed over one horizon, it makes the solution linear in its coefficients. An
    edge's score is the log Bayes factor of the best equation with it against the best without it.

    Parameters
    ----------
    n_candidates
        The regulators that the trees propose for each gene, up to 10. The other sources rank below them.
    max_inputs
        The most inputs of an equation, from 1 to 4. They come from the candidates and the gene itself.
    smooth
        The starting state is the mean of this many samples, since single cells are noisy. The default is a
        third of the series' horizon, and so one sample in true time.
    """
    series = at_common_level(series)
    size, horizon = series.n_variables, horizon or series.horizon
    rows = rows_with_context(series, horizon)
    require_rows(len(rows), 2**max_inputs + 8, "fitting kinetics")
    series = series.standardized()
    importance = tree_ensemble(series, horizon=horizon, rng=rng).scores
    past = trailing_means(series, smooth).values[rows - horizon]
    levels = _levels(past)
    scores, signs, memory = np.full((size, size), -np.inf), np.zeros((size, size)), np.empty(size)
    for target in tracked(range(size)):
        sources = sources_of(series, target)
        inputs = np.append(sources[np.argsort(-importance[sources, target])[:n_candidates]], target)
        change = np.array([past[:, target], series.values[rows, target]])
        hills = _fitted_hills(levels[inputs], change)
        scores[inputs, target], signs[inputs, target], memory[target] = _compare(hills, change, max_inputs)
    rejected = np.isinf(scores)
    scores[rejected] = scores[~rejected].min() - 2 + importance[rejected]
    decay = -np.log(np.where(memory > 0, memory, np.nan)) / horizon
    return FittedKinetics(scores, graph=scores > 0, signs=signs, decay=decay).without_self_edges()


def _levels(values: Floats) -> Floats:
    """`[variable, row]`, as shares of each variable's range without its outliers."""
    low, high = np.quantile(values, [0.01, 0.99], axis=0)
    return np.ascontiguousarray(
        (np.maximum(values - low, 0) / np.where(high > low + _RIDGE, high - low, 1)).T
    )


def _fitted_hills(levels: Floats, change: Floats) -> Floats:
    """Each input's Hill function, with the shapes fitted one at a time where production is their sum."""

    def all_shapes(rows: Ints) -> Floats:
        return _hill(levels[:, None, rows], _SHAPES).reshape(-1, len(rows))

    covariance = _covariance(all_shapes, change)
    options = np.arange(len(levels) * len(_SHAPES)).reshape(len(levels), -1)
    chosen = options[:, 0]
    for at in [*range(len(levels))] * 2:
        trials = np.tile(chosen, (len(_SHAPES), 1))
        trials[:, at] = options[at]
        chosen = trials[_log_residual(covariance, trials).argmin()]
    return _hill(levels, _SHAPES[chosen % len(_SHAPES)])


def _hill(levels: Floats, shapes: Floats) -> Floats:
    powers = (levels / shapes[:, :1]) ** shapes[:, 1:]
    return np.asarray(powers / (1 + powers))


def _compare(hills: Floats, change: Floats, max_inputs: int) -> tuple[Floats, Floats, float]:
    """Each input's score and sign, and the share of the target that the best equation lets survive."""
    size, n_rows = hills.shape
    subsets = [part for k in range(max_inputs + 1) for part in combinations(range(size), k)]
    members: Bools = np.array([[at in part for at in range(size)] for part in subsets])
    covariance = _covariance(
        lambda rows: np.array([hills[np.array(part)[:, None], rows].prod(axis=0) for part in subsets[1:]]),
        change,
    )
    # An equation has a product term for each subset of its inputs. The first terms are the inputs alone.
    terms, counts = ~(~members @ members[1:].T), members.sum(axis=1)

    def evidence(equations: Bools, n_inputs: int) -> Floats:
        columns = np.nonzero(equations)[1].reshape(len(equations), equations[0].sum())
        price = (columns.shape[1] + n_inputs) * float(np.log(n_rows))
        return np.asarray(-(n_rows * _log_residual(covariance, columns) + price) / 2)

    fits = np.concatenate([evidence(terms[counts == k], k) for k in range(counts.max() + 1)])
    scores = np.array([fits[uses].max() - fits[~uses].max() for uses in members.T])
    best = fits.argmax()
    # An input beyond `max_inputs` still shows as a further term of the best equation.
    if (others := ~members[best]).any():
        extended = terms[best] | np.eye(size, terms.shape[1], dtype=np.bool_)[others]
        scores[others] = np.maximum(scores[others], evidence(extended, counts[best] + 1) - fits[best])
    return (
        scores,
        _weights(covariance, np.arange(size))[:-1],
        _weights(covariance, np.flatnonzero(terms[best]))[-1],
    )


def _covariance(terms_at: Callable[[Ints], Floats], change: Floats) -> Floats:
    """That of the terms, then of the target before and after."""
    covariance = covariance_of(
        lambda rows: np.vstack([terms_at(rows), change[:, rows]]), np.arange(change.shape[1])
    )
    return covariance + _RIDGE * np.eye(len(covariance))


def _log_residual(covariance: Floats, columns: Ints) -> Floats:
    """The log variance that each row of terms leaves, together with the decay."""
    used = np.column_stack([columns, np.tile([-2, -1], (len(columns), 1))])
    return 2 * np.log(np.linalg.cholesky(covariance[used[:, :, None], used[:, None]])[:, -1, -1])


def _weights(covariance: Floats, columns: Ints) -> Floats:
    used = np.append(columns, -2)
    return np.linalg.solve(covariance[np.ix_(used, used)], covariance[used, -1])
