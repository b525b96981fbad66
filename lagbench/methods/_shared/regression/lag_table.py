"""Least squares between lagged variables, with an intercept, from one shared covariance matrix.

A covariance matrix loses half the digits. So a fit that turns out nearly singular is done again on the
samples themselves, by orthogonalisation.
"""

from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from lagbench.core.arrays import Floats, Ints
from lagbench.core.series import Series
from lagbench.core.threads import map_threads, shares
from lagbench.methods._shared.blas import cross_products
from lagbench.methods._shared.lags import rows_with_context, standard_columns
from lagbench.methods._shared.regression.constants import NEARLY_SINGULAR, NOISE_FREE, RIDGE
from lagbench.methods._shared.size_limits import FEWER_SOURCES, require_room

_TESTS_PER_THREAD = 10_000
_ROWS_AT_ONCE = 2048


class Gain(NamedTuple):
    """What some added columns do for the fit of a target."""

    explained: Floats
    """The variance that they explain beyond the conditions."""
    residual: Floats
    """The variance that is left."""
    parts: Floats
    """Per added column: the root of the variance that it alone explains, signed as its coefficient."""
    freedom: Ints
    """The residual degrees of freedom."""


class LagTable:
    """Every variable at the given rising lags. Variable v at `lags[k]` is column `k * n_variables + v`."""

    def __init__(self, series: Series, lags: Ints) -> None:
        require_room(series.n_variables, len(lags) ** 2, FEWER_SOURCES)
        self.lags = lags
        self.n_variables = series.n_variables
        self.rows = rows_with_context(series, lags[-1])
        self.values = standard_columns(series)
        self.covariance = _covariance(self.values, self.rows, lags.tolist())

    def of_variables(self, variables: Ints) -> "LagTable":
        part, columns = object.__new__(LagTable), self.columns(self.lags)[variables].T.ravel()
        part.lags, part.n_variables, part.rows = self.lags, len(variables), self.rows
        part.values, part.covariance = self.values[variables], self.covariance[np.ix_(columns, columns)]
        return part

    def columns(self, lags: Ints) -> Ints:
        """The column numbers `[variable, k]` of some of the lags."""
        return np.searchsorted(self.lags, lags) * self.n_variables + np.arange(self.n_variables)[:, None]

    def samples(self, columns: Ints) -> Floats:
        """These columns, centred, with the rows along a new last axis."""
        lag, variable = np.divmod(columns[..., None], self.n_variables)
        samples: Floats = self.values[variable, self.rows - self.lags[lag]]
        samples -= samples.mean(axis=-1, keepdims=True)
        return samples

    def residuals(self, target: int, conditions: Ints) -> Floats:
        basis = np.linalg.qr(self.samples(conditions).T).Q
        values = self.samples(np.array(target))
        return np.asarray(values - basis @ (values @ basis))

    def gain(self, conditions: Ints, added: Ints, targets: Ints) -> Gain:
        """One fit per row. Conditions that are `ABSENT`, repeated or among `added` are passed over.

        Rows are quickest where they start with the same conditions as the row before.
        """
        # Imported here, so that the fits on all columns at once start without numba.
        from lagbench.methods._shared.regression.kernel import fit_each

        tests = np.column_stack([conditions, added, targets])
        fits = np.empty((len(tests), added.shape[1] + 2))
        sizes = np.empty(len(tests), np.int64)

        def fit(share: slice) -> None:
            job = tests[share], fits[share], sizes[share]
            if not fit_each(self.covariance, np.empty((0, 0)), *job):
                fit_each(self.covariance, self.condensed, *job)

        map_threads(fit, shares(len(tests), _TESTS_PER_THREAD))
        return Gain(fits[:, 0], np.maximum(fits[:, 1], NOISE_FREE), fits[:, 2:], len(self.rows) - sizes)

    def whitener(self) -> tuple[Floats, Floats, Floats]:
        """Fit lag 0 to the other columns X: triangular W with `W W' = cov(X)⁻¹`.

        Also returns the loadings `W' cov(X, y)` and each variable's residual variance.
        """
        size = self.n_variables
        root, failed = lapack.dpotrf(self.covariance[size:, size:])
        if not failed:
            whitener = lapack.dtrtri(root)[0]
            loadings = blas.dtrmm(1.0, whitener, self.covariance[size:, :size], trans_a=True)
            residual = self.covariance.diagonal()[:size] - np.vecdot(loadings.T, loadings.T)
            if min(residual.min(), 1 / np.vecdot(whitener, whitener).max()) > NEARLY_SINGULAR:
                return whitener, loadings, residual
        order = np.roll(np.arange(len(self.covariance)), -size)
        design = self.condensed[order].T
        root = np.asarray(np.linalg.qr(np.vstack([design, np.sqrt(RIDGE) * np.eye(len(order))]), mode="r"))
        residual = np.maximum(np.square(root[-size:, -size:]).sum(axis=0), NOISE_FREE)
        return lapack.dtrtri(root[:-size, :-size])[0], root[:-size, -size:], residual

    @cached_property
    def condensed(self) -> Floats:
        """The columns, rotated into no more rows than there are columns. Their products are `covariance`."""
        size = len(self.covariance)
        root = np.empty((0, size + 1))
        for share in shares(len(self.rows), max(4 * size, _ROWS_AT_ONCE)):
            rows = self.rows[share]
            # A first column of ones takes out the means.
            part = np.vstack([np.ones(len(rows)), *(self.values[:, rows - lag] for lag in self.lags)])
            root = np.asarray(np.linalg.qr(np.vstack([root, part.T]), mode="r"))
        return np.ascontiguousarray(root[1:, 1:].T / np.sqrt(len(self.rows)))


def _covariance(values: Floats, rows: Ints, lags: list[int]) -> Floats:
    """The covariance of all lagged columns, without building them.

    Moving both lags on by one changes a sum of products only at the two ends of each realization.
    """
    size, end = values.shape
    used = np.zeros(end + 1)
    used[rows] = 1.0
    change = used[1:] - used[:-1]
    ends = np.flatnonzero(change)
    at_ends, direction = [values[:, ends + 1 - max(lag, 1)] for lag in lags], change[ends]
    used = used[lags[-1] : end]
    shifted = [values[:, lags[-1] - lag : end - lag] for lag in lags]
    sums = np.empty((len(lags), size, len(lags), size))
    totals: list[Floats] = []
    for a, b in combinations_with_replacement(range(len(lags)), 2):
        if a == b:
            left, signed = shifted[a], at_ends[a] * direction
            follows = a and lags[a] - lags[a - 1] == 1
            totals.append(totals[-1] + signed.sum(axis=1) if follows else left @ used)
        if follows and lags[b] - lags[b - 1] == 1:
            block = sums[a - 1, :, b - 1] + cross_products(signed, at_ends[b])
        else:
            if left is shifted[a] and len(rows) < len(used):
                left = left * used
            block = cross_products(left, shifted[b])
        sums[a, :, b], sums[b, :, a] = block, block.T
    means = np.concatenate(totals) / len(rows)
    covariance = sums.reshape(len(means), -1)
    covariance *= 1 / len(rows)
    return np.asarray(blas.dger(-1.0, means, means, a=covariance.T, overwrite_a=True).T)
