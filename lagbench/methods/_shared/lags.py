"""Lagged copies of a series that never span two realizations."""

import numpy as np

from lagbench.core.arrays import Floats, Ints
from lagbench.core.errors import InputError, NotApplicable, TooShort
from lagbench.core.series import Series
from lagbench.core.threads import map_threads, shares

_VALUES_PER_THREAD = 2**17


def require_steps(series: Series, steps: int) -> None:
    if steps > 1 and series.clock == "snapshots":
        raise NotApplicable("lags need samples in order, and these are snapshots")
    if steps > (longest := (series.bounds[1:] - series.bounds[:-1]).max()):
        raise TooShort(
            f"the series is too short for these lags: they need a realization of {steps} steps, "
            f"and the longest has {longest}"
        )


def require_rows(rows: int, needed: int, purpose: str, remedy: str = "") -> None:
    if rows < needed:
        raise TooShort(
            f"the series is too short for {purpose}: that needs {needed} usable samples; got {rows}"
            + (remedy and f", so {remedy}")
        )


def rows_with_context(series: Series, before: int, after: int = 0) -> Ints:
    """The rows of `series.values` whose realization goes on for this many samples before and after."""
    require_steps(series, before + after + 1)
    if series.n_realizations == 1:
        return np.arange(before, series.n_samples - after, dtype=np.int64)
    counts = np.maximum(series.lengths - before - after, 0)
    shifts: Ints = series.bounds[:-1] + before - (np.cumsum(counts) - counts)
    return np.arange(counts.sum(), dtype=np.int64) + np.repeat(shifts, counts)


def past_lags(series: Series, lags: int, horizon: int | None) -> Ints:
    """The `lags` consecutive lags that start at `horizon`, or else at `series.horizon`."""
    horizon = series.horizon if horizon is None else horizon
    if lags < 1 or horizon < 1:
        raise InputError(f"lags and horizon must be 1 or more; got {lags} and {horizon}")
    require_steps(series, horizon + lags)
    return np.arange(horizon, horizon + lags, dtype=np.int64)


def lagged(series: Series, lags: int = 1, horizon: int | None = None) -> tuple[Floats, Floats]:
    """Return `past[row, variable, k]` and `present[row, variable]`, `horizon + k` samples later.

    No row spans two realizations. Rows that would hold a missing value are left out.

    Parameters
    ----------
    series
        The data.
    lags
        The number of past samples.
    horizon
        How many samples back the first of them lies. The default is `series.horizon`. In true time that is 1,
        and `past` holds lags 1 to `lags`.
    """
    back = past_lags(series, lags, horizon)
    rows = rows_with_context(series, back[-1])
    if series.has_holes:
        complete = np.asarray(series.observed.all(axis=1))
        rows = rows[complete[rows[:, None] - np.append(0, back)].all(axis=1)]
    return series.values[rows[:, None] - back].transpose(0, 2, 1), series.values[rows]


def trailing_means(series: Series, width: int | None) -> Series:
    """Average each sample with those before it in its realization, up to `width` in all.

    The default is a third of the automatic horizon, which leaves a series in true time as it is.
    """
    width = width or max(1, series.horizon // 3)
    if width == 1:
        return series
    counts = np.minimum(series.sample_steps() + 1, min(width, series.n_samples))
    return series.with_values((trailing_sums(series.values.T, counts) / counts).T)


def trailing_sums(rows: Floats, counts: Ints) -> Floats:
    """Along each row, the sum of the `counts[k]` values that end with the k-th."""
    ends = np.arange(1, len(counts) + 1)
    sums = np.zeros((len(rows), len(counts) + 1))
    np.cumsum(rows, axis=1, out=sums[:, 1:])
    return np.asarray(sums[:, ends] - sums[:, ends - counts])


def by_lag(scores: Floats, lags: Ints, absent: float = -np.inf) -> Floats | None:
    """Lay `scores[source, target, k]` out from lag 0. A longer horizon mixes the lags, so it gives None."""
    if lags[0] > 1 or lags[-1] - lags[0] >= len(lags):
        return None
    return np.concatenate([np.full((*scores.shape[:2], lags[0]), absent), scores], axis=2)


def strongest(values: Floats) -> Floats:
    """The value of largest magnitude along the last axis."""
    high, low = values[..., 0], values[..., 0]
    for index in range(1, values.shape[-1]):
        high, low = np.maximum(high, values[..., index]), np.minimum(low, values[..., index])
    return np.where(high >= -low, high, low)


def variable_shares(series: Series) -> list[slice]:
    """Runs of variables for threads. Eight share a cache line of `series.values`."""
    return shares(series.n_variables, max(8, _VALUES_PER_THREAD // series.n_samples))


def standard_columns(series: Series) -> Floats:
    """`[variable, sample]`, each variable with mean 0 and variance 1, or all 0 if it is constant."""
    columns = np.empty((series.n_variables, series.n_samples))

    def standardize(share: slice) -> None:
        part = columns[share]
        part[:] = series.values.T[share]
        reach = np.maximum(part.max(axis=1), -part.min(axis=1))
        # A power of two keeps the squares in range without rounding anything.
        part *= np.ldexp(1.0, np.minimum(-np.frexp(reach)[1], 1000))[:, None]
        standardize_rows(part)

    map_threads(standardize, variable_shares(series))
    return columns


def standardize_rows(rows: Floats) -> Floats:
    """Give each row mean 0 and variance 1, in place."""
    # Starting from the first value makes a constant exactly 0.
    rows -= rows[:, :1].copy()
    rows -= rows.sum(axis=1, keepdims=True) / rows.shape[1]
    rows *= np.sqrt(rows.shape[1] / np.maximum(np.einsum("ij,ij->i", rows, rows), 1e-280))[:, None]
    return rows
