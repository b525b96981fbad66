"""Each sample of a series, and the terms of the earlier ones that may explain it."""

import numpy as np

from lagbench.core.arrays import Floats, Ints
from lagbench.core.series import Series
from lagbench.methods._shared.lags import rows_with_context, standard_columns

# A range ends at these quantiles, so that an outlier cannot squeeze the rest into one point.
_BULK = (0.02, 0.98)
# The prior spread of a curve's or an earlier lag's coefficient, beside that of the first lag.
_CURVE_SPREAD, _LAG_SPREAD = 1.2, 0.5


class StatePairs:
    """The terms of a variable are its lags `back`, and then cosines of the first over its range.

    `steps` is the place of each of `rows` among those of its realization.
    """

    def __init__(self, series: Series, back: Ints, terms: int) -> None:
        self.back, self.width, self.true_time = back, len(back) + terms - 1, series.clock == "time"
        self.sources, self.rows = series.source_mask, rows_with_context(series, back[-1])
        self.steps = series.sample_steps()[self.rows] - back[-1]
        self._values = standard_columns(series)
        self._first_cosine = within_bulk(self._values)
        np.cos(np.pi * self._first_cosine, out=self._first_cosine)

    def columns(self, rows: Ints, variables: slice = slice(None)) -> Floats:
        """`[variable, column, row]`: the terms, and last the sample itself. They are not centred."""
        values, cosine = self._values[variables], self._first_cosine[variables].take(rows - self.back[0], 1)
        columns = np.empty((len(values), self.width + 1, len(rows)))
        for place, lag in enumerate(self.back):
            columns[:, place] = values.take(rows - lag, axis=1) * (_LAG_SPREAD if place else 1)
        before, wave = np.ones_like(cosine), cosine
        for order, place in enumerate(range(len(self.back), self.width), 2):
            before, wave = wave, 2 * cosine * wave - before
            columns[:, place] = wave * (_CURVE_SPREAD / order)
        columns[:, -1] = values.take(rows, axis=1)
        return columns


def within_bulk(rows: Floats) -> Floats:
    """Each value's place in its row's range, from 0 to 1."""
    low, high = np.quantile(rows, _BULK, axis=1, keepdims=True)
    places = (rows - low) / np.where(high > low, high - low, 1.0)
    return np.asarray(places.clip(0, 1, out=places))
