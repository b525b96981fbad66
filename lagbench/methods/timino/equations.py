"""The columns of the equations, and least squares on them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from lagbench.core.arrays import Floats, Ints
from lagbench.core.series import Series
from lagbench.methods._shared.blas import covariance_of
from lagbench.methods._shared.lags import rows_with_context

_KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95)
SPLINE_TERMS = len(_KNOTS) - 1
_MOST_SAMPLES = 30_000
_RIDGE = 1e-9


@dataclass(frozen=True)
class Design:
    """`columns[k, variable, term]` numbers the columns of the present, and then of each lag.

    `covariance` is of all `n_rows`. `samples[column, row]` holds enough of them to test independence on.
    """

    columns: Ints
    covariance: Floats
    samples: Floats
    n_rows: int

    @classmethod
    def of(cls, series: Series, lags: Ints, additive: bool) -> "Design":
        rows = rows_with_context(series, lags[-1])
        probed = rows[:: -(-len(rows) // _MOST_SAMPLES)]

        def inputs(at: Ints) -> Floats:
            return np.concatenate([series.values[at - lag].T for lag in lags])

        knots = np.quantile(inputs(probed), _KNOTS, axis=1).T[..., None] if additive else None

        def terms(at: Ints) -> Floats:
            return inputs(at) if knots is None else _splines(inputs(at), knots)

        samples = terms(probed)
        samples -= samples.mean(axis=1, keepdims=True)
        whole = len(probed) == len(rows)
        covariance = samples @ samples.T / len(rows) if whole else covariance_of(terms, rows)
        columns = np.arange(len(samples)).reshape(len(lags), series.n_variables, -1)
        return cls(columns, covariance + _RIDGE * np.eye(len(samples)), samples, len(rows))

    def inverse(self, columns: Ints) -> Floats:
        return np.asarray(np.linalg.inv(self.covariance[np.ix_(columns, columns)]))

    def mean_log_noise(self) -> float:
        """The unbiased log variance that is left of a present value given all other inputs."""
        inverse, present = np.linalg.inv(self.covariance), self.columns[0]
        left = np.linalg.inv(inverse[present[:, :, None], present[:, None]])[:, 0, 0]
        return float(np.log(left / (self.n_rows - len(inverse) + present.shape[1] - 1)).mean())


class Equation:
    """The regression of one column on the `shared` ones, whose `inverse` covariance is known, and `more`."""

    def __init__(self, design: Design, shared: Ints, inverse: Floats, more: Ints, response: int) -> None:
        covariance, kept = design.covariance, np.append(shared, more)
        slopes = inverse @ covariance[np.ix_(shared, more)]
        left = covariance[np.ix_(more, more)] - covariance[np.ix_(more, shared)] @ slopes
        # The inverse for all of them is the known one plus `_border @ _corner @ _border.T`.
        self._border, self._corner = np.vstack([-slopes, np.eye(len(more))]), np.linalg.inv(left)
        self._inverse, self._place = inverse, np.zeros(len(covariance), np.int64)
        self._place[kept] = np.arange(len(kept))
        loadings = covariance[response, kept]
        self._weights = self._border @ (self._corner @ (loadings @ self._border))
        self._weights[: len(shared)] += inverse @ loadings[: len(shared)]
        self._freedom = design.n_rows - len(kept) - 1
        self._left = max(covariance[response, response] - self._weights @ loadings, _RIDGE)
        filters = np.zeros(len(covariance))
        filters[kept], filters[response] = -self._weights, 1
        self.noise: Floats = filters @ design.samples

    def test(self, blocks: Ints) -> tuple[Floats, Floats]:
        """The F test of each row of columns: its normal score (Wilson–Hilferty), and its p-value."""
        width, at = blocks.shape[1], self._place[blocks]
        spreads = self._border[at] @ self._corner @ self._border[at].mT
        is_shared = at[:, 0] < len(self._inverse)
        spreads[is_shared] += self._inverse[at[is_shared, :, None], at[is_shared, None]]
        parts = self._weights[at, None]
        explained = np.mean(parts * np.linalg.solve(spreads, parts), axis=(1, 2)).clip(0)
        statistic, variance = explained * self._freedom / self._left, 2 / (9 * width)
        return (np.cbrt(statistic) - 1 + variance) / np.sqrt(variance), fdtrc(width, self._freedom, statistic)


def _splines(inputs: Floats, knots: Floats) -> Floats:
    """Each row of `inputs`, followed by the rest of a natural spline with its `knots[input, knot, 0]`."""
    terms = np.empty((len(inputs), SPLINE_TERMS, inputs.shape[1]))
    for values, places, out in zip(inputs, knots, terms, strict=True):
        beyond = np.maximum(values - places, 0)
        cubes = beyond * beyond * beyond
        slopes = (cubes[:-1] - cubes[-1]) / np.maximum(places[-1] - places[:-1], 1e-3)
        out[0], out[1:] = values, slopes[:-1] - slopes[-1]
    return terms.reshape(-1, inputs.shape[1])
