"""How much of the past a method looks at."""

from typing import Literal

import numpy as np
from pydantic import PositiveInt

from lagbench.core.series import Series
from lagbench.methods._shared.blas import serial_blas
from lagbench.methods._shared.lags import past_lags
from lagbench.methods._shared.regression.lag_table import LagTable
from lagbench.methods._shared.sources import representatives

Lags = PositiveInt | Literal["auto"]

_LONGEST_AUTOMATIC = 5


def chosen_lags(series: Series, lags: Lags, horizon: int | None, most: int = _LONGEST_AUTOMATIC) -> int:
    """`auto` is the best order of a linear fit, cut to the `most` that a method can afford."""
    if lags != "auto":
        return lags
    return min(_best_order(representatives(series), horizon), most) if most > 1 else 1


@serial_blas()
def _best_order(series: Series, horizon: int | None) -> int:
    """The lags with the least AICc, summed over the equations of all variables."""
    size, (ahead,) = series.n_variables, past_lags(series, 1, horizon)
    orders = np.arange(1, _LONGEST_AUTOMATIC + 1)
    rows = np.maximum(series.lengths - ahead - orders[:, None] + 1, 0).sum(axis=1)
    # A candidate keeps most of the rows, and has two of them for each coefficient.
    orders = orders[(2 * rows > rows[0]) & (rows > 2 * (size * orders + 2))]
    if len(orders) < 2:
        return 1
    table = LagTable(series, np.append(0, ahead + orders - 1))
    _, loadings, residual = table.whitener()
    gains = np.square(loadings).reshape(len(orders), size, size).sum(axis=1)
    left = residual + np.array([gains[order:].sum(axis=0) for order in orders])
    fitted = size * orders + 2
    return int(orders[np.argmin(np.log(left).mean(axis=1) + 2 * fitted / (len(table.rows) - fitted - 1))])
