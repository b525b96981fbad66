"""What is done to real series before a method sees them. Missing values stay missing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from lagbench.core.arrays import Floats, Ints
from lagbench.core.dataset import Dataset
from lagbench.core.errors import InputError
from lagbench.core.limits import MAX_VALUES
from lagbench.core.names import indices_of
from lagbench.core.registry import register
from lagbench.core.series import Series

if TYPE_CHECKING:
    import pandas as pd

# A number of steps, or for dates a duration such as "6h".
Span = Annotated[int, Field(ge=2)] | str


@register.observation
def log(
    data: Dataset, *, offset: float = 0.0, variables: Sequence[NonNegativeInt | str] | None = None
) -> Dataset:
    """Take natural logarithms.

    Parameters
    ----------
    offset
        Added first, such as 1 for counts.
    variables
        Those to change. The default is all.
    """
    series, values = data.series, data.series.values.copy()
    for column in range(series.n_variables) if variables is None else indices_of(variables, series.names):
        if (lowest := np.fmin.reduce(values[:, column])) + offset <= 0:
            raise InputError(
                f"log: {series.names[column]!r} goes down to {lowest:g}; "
                "give an offset, as in log[offset=1], or list the positive variables"
            )
        values[:, column] = np.log(values[:, column] + offset)
    return replace(data, series=series.with_values(values))


@register.observation
def ranks(data: Dataset, *, gaussian: bool = False) -> Dataset:
    """Replace each variable by its ranks over all realizations, scaled to lie between 0 and 1.

    Parameters
    ----------
    gaussian
        Go on to the normal quantiles of those ranks.
    """
    from scipy.special import ndtri

    frame = _frame(data.series.values)
    shares = (frame.rank() / (frame.count() + 1)).to_numpy()
    return replace(data, series=data.series.with_values(ndtri(shares) if gaussian else shares))


@register.observation
def difference(data: Dataset, *, lag: PositiveInt = 1) -> Dataset:
    """Take each variable's changes. A realization loses its first samples.

    Parameters
    ----------
    lag
        The number of samples over which a change is taken.
    """
    series = _in_order(data, "difference")
    rows = np.flatnonzero(series.sample_steps() >= lag)
    if not len(rows):
        raise InputError(f"difference: no realization has more than {lag:,} samples")
    changes = series.take_samples(rows).with_values(series.values[rows] - series.values[rows - lag])
    outcomes = None if data.outcomes is None else data.outcomes[series.lengths > lag]
    return replace(data, series=changes, outcomes=outcomes)


@register.observation
def detrend(data: Dataset, *, order: Annotated[int, Field(ge=0, le=3)] = 1) -> Dataset:
    """Subtract a polynomial in time from each variable of each realization.

    Parameters
    ----------
    order
        0 takes off the level, 1 a straight line, and so on.
    """
    from statsmodels.tsa import tsatools

    def trend(grid: Floats) -> Floats:
        whole = _interpolated(grid)
        return np.asarray(whole - tsatools.detrend(whole, order))

    return replace(data, series=_without(trend, _in_order(data, "detrend")))


@register.observation
def deseason(data: Dataset, *, period: Span) -> Dataset:
    """Subtract each variable's mean course over a period, by the classical decomposition. The trend stays.

    Parameters
    ----------
    period
        In steps of the clock, of which skipped ones count too; or for dates a duration, such as "1D".
    """
    from statsmodels.tsa.seasonal import seasonal_decompose

    series = _in_order(data, "deseason")
    length = _in_steps(period, series, "deseason: period")

    def season(grid: Floats) -> Floats:
        if len(grid) < 2 * length:
            raise InputError(f"deseason: two periods are {2 * length:,} steps; a record has {len(grid):,}")
        trend = seasonal_decompose(_interpolated(grid), period=length).trend.reshape(grid.shape)
        phases = np.arange(len(grid)) % length
        means = _frame(grid - trend).groupby(phases).mean()
        return (means - means.mean()).fillna(0).to_numpy()[phases]

    return replace(data, series=_without(season, series))


@register.observation
def resample(data: Dataset, *, every: Span) -> Dataset:
    """Average over stretches of equal length, counted from a record's first sample. True lags are dropped.

    Parameters
    ----------
    every
        In steps of the clock; or for dates a duration, such as "6h".
    """
    series = _in_order(data, "resample")
    length, times = _in_steps(every, series, "resample: every"), series.sample_times()
    means, clocks, firsts = [], [], []
    for rows, steps in _records(series):
        stretches, first = np.unique(steps // length, return_index=True)
        cuts = np.flatnonzero(np.diff(stretches) > 1) + 1
        means += np.split(_frame(series.values[rows]).groupby(steps // length).mean().to_numpy(), cuts)
        clocks += np.split(np.interp(stretches * length, steps, times[rows]), cuts)
        firsts += list(rows.start + first[np.r_[0, cuts]])
    return replace(
        data,
        series=replace(series, realizations=tuple(means), times=tuple(clocks)),
        truth=data.truth and replace(data.truth, lags=None),
        outcomes=None if data.outcomes is None else data.outcomes[series.sample_realizations()[firsts]],
    )


def _in_order(data: Dataset, step: str) -> Series:
    if data.series.clock == "snapshots":
        raise InputError(f"{step} needs samples in order, and these are snapshots")
    return data.series


def _usual_step(series: Series) -> float:
    gaps = np.diff(series.sample_times())[series.sample_steps()[1:] > 0]
    return float(np.median(gaps[gaps > 0])) if gaps.any() else 1.0


def _in_steps(span: int | str, series: Series, what: str) -> int:
    import pandas as pd

    if isinstance(span, int):
        return span
    if series.times is None or series.clock != "time":
        raise InputError(f"{what} is a duration, but the data have no dates; give a number of steps")
    try:
        steps = pd.Timedelta(span) / pd.Timedelta(days=1) / _usual_step(series)
    except ValueError:
        raise InputError(
            f"{what} should be a number of steps or a duration like 6h or 7D; got {span!r}"
        ) from None
    if not steps >= 1.5 or abs(steps - round(steps)) > 0.01:
        raise InputError(f"{what} is {steps:.4g} steps of these data; it must be a whole number, 2 or more")
    return round(steps)


def _records(series: Series) -> Iterator[tuple[slice, Ints]]:
    """The rows of each record, and their steps with the skipped ones counted.

    A record is a realization, or several whose clock runs on, as it does where gaps have split one.
    """
    starts = series.bounds[1:-1]
    strides = np.ones(series.n_samples - 1, dtype=np.int64)
    if series.clock == "time":
        gaps = np.diff(series.sample_times()) / _usual_step(series)
        starts = starts[gaps[starts - 1] <= 0]
        strides = np.clip(np.rint(gaps), 1, MAX_VALUES).astype(np.int64)
    steps = np.append(0, np.cumsum(strides))
    for start, stop in zip([0, *starts], [*starts, series.n_samples], strict=True):
        yield slice(start, stop), steps[start:stop] - steps[start]


def _without(part: Callable[[Floats], Floats], series: Series) -> Series:
    """Subtract a part of each variable in each record. `part` finds it in each column, with a row a step."""
    # Records with the same steps stand side by side, since each call to statsmodels is slow.
    alike = defaultdict(list)
    for rows, steps in _records(series):
        alike[steps.tobytes()].append(rows.start)
    values = series.values.copy()
    for pattern, starts in alike.items():
        steps = np.frombuffer(pattern, np.int64)
        places = np.add.outer(np.arange(len(steps)), starts)
        grid = _on_grid(values[places].reshape(len(steps), -1), steps)
        values[places] -= part(grid)[steps].reshape(*places.shape, -1)
    return series.with_values(values)


def _on_grid(values: Floats, steps: Ints) -> Floats:
    if (steps[-1] + 1) * values.shape[1] > min(MAX_VALUES, 1000 * values.size):
        raise InputError(
            f"{len(values):,} samples lie too thinly over {steps[-1] + 1:,} steps; check the times"
        )
    grid = np.full((steps[-1] + 1, values.shape[1]), np.nan)
    grid[steps] = values
    return grid


def _interpolated(grid: Floats) -> Floats:
    """statsmodels takes no missing values. These stand in for them in a fit, and nowhere else."""
    if not np.isnan(grid).any():
        return grid
    return _frame(grid).interpolate(limit_direction="both").fillna(0).to_numpy()


def _frame(values: Floats) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(values)
