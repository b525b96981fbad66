"""Lagged cross-correlation."""

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from lagbench.core.arrays import Floats
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.blas import cross_products, serial_blas
from lagbench.methods._shared.lags import (
    by_lag,
    past_lags,
    require_rows,
    rows_with_context,
    standard_columns,
    standardize_rows,
    strongest,
)
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.size_limits import require_room
from lagbench.methods._shared.sources import from_sources


@register.method(
    assumes=["linear", "pairwise", "stationary"],
    accepts=["snapshots"],
    paper="Pearson (1895), Proceedings of the Royal Society of London 58:240",
    tune={"lags": [0, 1, 3, 5]},
)
def correlation(
    series: Series, *, lags: NonNegativeInt = 3, horizon: PositiveInt | None = None
) -> EdgeScores:
    """The largest absolute correlation of a target with a source at the same or an earlier time.

    Snapshots have no earlier time.

    Parameters
    ----------
    lags
        The earlier times to try, besides the same time. With 0 the scores are symmetric.
    """
    series = at_common_level(series)
    lags = 0 if series.clock == "snapshots" else lags
    back = np.append(0, past_lags(series, lags, horizon)) if lags else np.array([0])
    require_room(series.n_variables, len(back))
    columns = standard_columns(series)
    values = from_sources(
        series.source_mask, np.stack([_at_lag(series, columns, lag) for lag in back], axis=2), 0
    )
    # Only a variable's past can speak for its self-edge.
    np.fill_diagonal(values[:, :, 0], 0)
    best = strongest(values)
    return EdgeScores(np.abs(best), series.names, signs=best, lag_scores=by_lag(np.abs(values), back))


@serial_blas()
def _at_lag(series: Series, columns: Floats, lag: int) -> Floats:
    rows = rows_with_context(series, lag)
    require_rows(len(rows), 3, f"a correlation at lag {lag}")
    present = standardize_rows(columns.take(rows, axis=1))
    sources = slice(None) if series.sources is None else series.source_mask
    past = standardize_rows(columns[sources].take(rows - lag, axis=1)) if lag else present[sources]
    return np.clip(cross_products(past, present) / len(rows), -1, 1)
