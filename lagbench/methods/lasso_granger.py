"""Granger causality by the lasso."""

import warnings
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from lagbench.core.arrays import Floats, Ints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.progress import tracked
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.lag_order import Lags, chosen_lags
from lagbench.methods._shared.lags import (
    by_lag,
    lagged,
    past_lags,
    require_rows,
    rows_with_context,
    strongest,
)
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.regression.lag_table import LagTable
from lagbench.methods._shared.size_limits import FEWER_SOURCES, require_at_most, require_room
from lagbench.methods._shared.sources import n_inputs, sources_of

_MAX_COLUMNS = 5_000
_MAX_STEPS = 100
_ROWS_PER_COLUMN = 10


@register.method(
    assumes=["linear", "sparse", "stationary", "no hidden causes"],
    paper="Arnold, Liu and Abe (2007), KDD",
    tune={"lags": ["auto", 1, 3], "sparsity": [0.0, 0.5]},
)
def lasso_granger(
    series: Series,
    *,
    lags: Lags = "auto",
    horizon: PositiveInt | None = None,
    sparsity: Annotated[float, Field(ge=0)] = 0.5,
) -> EdgeScores:
    """Regress each target on the past with an L1 penalty, which allows more variables than samples.

    A target's own past is not penalised. The penalty minimises the extended BIC. A weight scores its size in
    units of the noise, and a zero weight ranks by how nearly it entered. It takes about 5,000 sources × lags
    at most.

    Parameters
    ----------
    lags
        Past samples of each variable. "auto" picks 1 to 5 by AICc, and fewer where they would pass the limit.
    sparsity
        The γ of the extended BIC. Higher keeps fewer edges, and 0 gives the plain BIC.
    """
    series = at_common_level(series)
    size = series.n_variables
    lags = chosen_lags(series, lags, horizon, _MAX_COLUMNS // n_inputs(series))
    require_at_most(n_inputs(series) * lags, _MAX_COLUMNS, "sources × lags", FEWER_SOURCES)
    require_room(size, lags + 1)
    back = past_lags(series, lags, horizon)
    n_rows = len(rows_with_context(series, back[-1]))
    require_rows(n_rows, lags + 6, "the lasso")
    past, present = _centred_rows(series, back, n_rows)
    lag_scores, signs = np.full((size, size, lags), -np.inf), np.zeros((size, size))
    for target in tracked(range(size)):
        sources = sources_of(series, target)
        if len(sources):
            table = np.column_stack([past[:, sources].reshape(len(past), -1), present[:, target]])
            table -= past[:, target] @ (np.linalg.pinv(past[:, target], rcond=1e-10) @ table)
            spread = np.sqrt(np.mean(table**2, axis=0))
            table /= np.where(spread > 1e-10, spread, np.inf)
            evidence, direction = _lasso(table[:, :-1], table[:, -1], n_rows, sparsity)
            lag_scores[sources, target] = evidence.reshape(-1, lags)
            signs[sources, target] = strongest((direction * (1 + evidence)).reshape(-1, lags))
    scores = lag_scores.max(axis=2)
    laid_out = by_lag(lag_scores, back)
    return EdgeScores(
        scores, graph=(scores if laid_out is None else laid_out) > 0, signs=signs, lag_scores=laid_out
    )


def _centred_rows(series: Series, back: Ints, n_rows: int) -> tuple[Floats, Floats]:
    """As from `lagged`. A long series is rotated into few rows that have the same mean products."""
    if n_rows < _ROWS_PER_COLUMN * series.n_variables * (len(back) + 1):
        past, present = lagged(series.standardized(), len(back), back[0])
        return past - past.mean(axis=0), present - present.mean(axis=0)
    columns = LagTable(series, np.append(0, back)).condensed
    rows = (columns * np.sqrt(columns.shape[1])).reshape(len(back) + 1, series.n_variables, -1).T
    return rows[..., 1:], rows[..., 0]


def _lasso(design: Floats, response: Floats, n_rows: int, sparsity: float) -> tuple[Floats, Floats]:
    """Each column's evidence, which is positive where its weight is not zero, and the sign of its effect."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lars_path

    n_columns = design.shape[1]
    with warnings.catch_warnings():
        # The path drops collinear columns and ends at an exact fit, and warns of both.
        warnings.simplefilter("ignore", ConvergenceWarning)
        path = lars_path(
            design,
            response,
            Gram="auto" if n_columns < 4 * _MAX_STEPS else None,
            method="lasso",
            max_iter=min(_MAX_STEPS, n_rows // 3),
        )[2]
    path[np.abs(path) < 1e-12] = 0
    residuals = response[:, None] - design @ path
    variance = np.mean(residuals**2, axis=0) + 1e-12
    cost = np.log(n_rows) + 2 * sparsity * np.log(n_columns)
    best = np.argmin(n_rows * np.log(variance) + cost * np.count_nonzero(path, axis=0))
    weights, pull = path[:, best], residuals[:, best] @ design / len(design)
    evidence = np.where(
        weights != 0, np.abs(weights) / np.sqrt(variance[best]), np.abs(pull) / np.sqrt(variance[best]) - 1
    )
    return evidence, np.sign(pull + weights)
