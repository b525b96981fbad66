"""Putting rows in the order of their time, and cutting them into realizations."""

import numpy as np

from lagbench.core.arrays import Bools, Floats, Ints
from lagbench.core.messages import counted
from lagbench.io.options.data import ReadOptions
from lagbench.io.series.samples import Order
from lagbench.io.tables.table import Table

# A clock restarts when it falls back to within this share of the way that it had come.
_RESTART = 0.25
# A step of this many usual ones has skipped a sample.
_GAP = 1.5
# Rounded times and the lengths of months differ by less than this, and still count as even.
_EVEN = 0.11
# Among business days, up to this many in a row may be holidays.
_HOLIDAYS = 2
# Dates written as one number: the unit of a part, its base, and the values that it stops short of. Quarters
# have one digit. Months, hours, days, weeks, minutes and seconds have two.
_CYCLES = [(unit, 10, [5]) for unit in (0.1, 1)] + [
    (unit, 100, [13, 24, 31, 32, 53, 54, 60]) for unit in (0.01, 1, 100)
]


def order_in_time(
    table: Table, times: Floats | None, dated: bool, groups: Ints | None, options: ReadOptions
) -> Order:
    """Sort each group of rows by time, and cut it at restarts and gaps. `dated` times are in days."""
    if options.length is not None:
        if len(table) % options.length:
            raise table.error(f"its {len(table):,} rows are no multiple of length={options.length}")
        blocks = np.arange(len(table)) // options.length
        groups = blocks if groups is None else groups * len(table) + blocks
    rows = np.arange(len(table)) if groups is None else np.argsort(groups, kind="stable")
    starts = np.ones(len(rows), dtype=np.bool_)
    starts[1:] = False if groups is None else np.diff(groups[rows]) != 0
    if times is not None and not np.isfinite(times).all():
        raise table.error("the time is missing or infinite", np.isfinite(times).argmin())
    whole = starts.copy()
    if options.snapshots or (times is not None and not _sort(table, times, rows, starts, options)):
        return Order(rows, np.flatnonzero(whole)[1:], None if times is None else times[rows], "snapshots")
    if times is not None:
        _cut_at_gaps(table, times[rows], dated, rows, starts, options.max_step)
    if len(rows) > 1 and starts.all():
        raise table.error(
            "every row would be a realization of its own; check time=, realization= and max_step="
        )
    return Order(rows, np.flatnonzero(starts)[1:], None if times is None else times[rows])


def ticks(values: Floats, share: float) -> bool:
    """Whether at least this share of a column's steps are one and the same step forward."""
    if len(values) < 2 or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    usual = np.median(steps[steps > 0]) if (steps > 0).any() else np.nan
    return bool(np.mean(np.abs(steps - usual) <= 1e-3 * usual) >= share)


def _sort(table: Table, times: Floats, rows: Ints, starts: Bools, options: ReadOptions) -> bool:
    """Mark the restarts in `starts`, and sort `rows` between them. False for times of capture."""
    bounds = np.append(np.flatnonzero(starts), len(rows))
    falls = np.flatnonzero((np.diff(times[rows]) <= 0) & ~starts[1:])
    if not len(falls):
        return True
    for group in np.unique(np.searchsorted(bounds, falls, side="right") - 1):
        part = slice(bounds[group], bounds[group + 1])
        starts[part.start + _restarts(times[rows[part]])] = True
    rows[:] = rows[np.lexsort((times[rows], np.cumsum(starts)))]
    repeats = np.flatnonzero((np.diff(times[rows]) == 0) & ~starts[1:])
    if not len(repeats):
        return True
    advice = (
        "name the column that tells the rows apart with realization=, or in a long table with variable=, "
        "or list all parts of the date in time="
    )
    n_times = len(np.unique(times))
    if options.snapshots is None and len(repeats) > len(times) / 2 and n_times**2 < len(times):
        table.warn(f"its rows share {counted(n_times, 'time')}, so they are snapshots; if not, {advice}")
        return False
    raise table.error(
        f"the time of {table.place(rows[repeats[0]])} comes again, but the clock has not restarted; remove "
        f"one row, {advice}, or set snapshots=true or time=false",
        rows[repeats[0] + 1],
    )


def _restarts(times: Floats) -> Ints:
    """Where a clock starts again. Nowhere, if its rows are better explained as out of order."""
    falls = np.flatnonzero(np.diff(times) <= 0) + 1
    since = times - times.min()
    restarts: Ints = falls[since[falls] <= _RESTART * since[falls - 1]]
    lengths = np.diff([0, *restarts, len(times)])
    ordered = np.unique(times)
    if len(ordered) < len(times):
        plausible = lengths[:-1].min(initial=2) > 1 and len(falls) - len(restarts) <= len(times) / 10
    else:
        ends = np.append(restarts, len(times))[1:] - 1
        overlap = (times[ends] > times[np.append(0, restarts)[:-1]]).all()
        plausible = len(falls) == len(restarts) and lengths.min() > 3 and overlap and not ticks(ordered, 0.6)
    return restarts if plausible else restarts[:0]


def _business_steps(days: Floats) -> Floats:
    """The steps between daily dates. If these keep to five days of the week, they count only those."""
    weeks, weekdays = np.divmod(np.round(days - days.min()), 7)
    working, place = np.unique(weekdays, return_inverse=True)
    if len(working) != 5 or not weeks.any():
        return np.diff(days)
    steps = np.diff(5 * weeks + place)
    return np.where(steps <= 1 + _HOLIDAYS, 1.0, steps)


def _carry(times: Floats, usual: float, within: Bools) -> int | None:
    """The first step that carries, as from 2015.12, 202152 or 0855, if those digits never go higher."""
    for unit, base, ends in _CYCLES if np.diff(times).max() > _GAP * usual else ():
        digits, step = np.round(times / unit), round(usual / unit)
        if not 0 < step < base / 3 or np.abs(times / unit - digits).max() > 1e-6:
            continue
        high, low = np.divmod(digits, base)
        carries = within & (np.diff(high) == 1) & (low[:-1] == low.max()) & (low[1:] <= step)
        if carries.any() and any(low.max() < end <= low.max() + step for end in ends):
            return int(carries.argmax())
    return None


def _cut_at_gaps(
    table: Table, times: Floats, dated: bool, rows: Ints, starts: Bools, max_step: float | None
) -> None:
    steps, within = np.diff(times), ~starts[1:]
    if not within.any():
        return
    usual = np.quantile(steps[within], 0.5, method="lower")
    if dated and max_step is None and abs(usual - 1) < _EVEN and steps[within].min() > 0.9:
        steps = _business_steps(times)
    off = np.abs(steps / usual - 1)
    if max_step is None and not dated and (carry := _carry(times, usual, within)) is not None:
        raise table.error(
            f"the time jumps from {times[carry]:.14g} to {times[carry + 1]:.14g}, as the digits of a date or "
            "a clock do; set max_step=inf if no jump is a gap, or a date_format= like '%Y.%m', '%G%V' "
            "or '%H%M'",
            rows[carry + 1],
        )
    if max_step is None:
        # Without a usual step, no step is a gap.
        max_step = _GAP * usual if np.mean(off[within] <= _EVEN) > 0.5 else np.inf
    gaps = within & (steps > max_step * (1 + 1e-9))
    if gaps.any():
        table.warn(
            f"split the series at {counted(gaps.sum(), 'gap')} in time (first before "
            f"{table.place(rows[gaps.argmax() + 1])}); max_step= sets the longest step that is no gap"
            + ("" if dated else ", and date_format= reads numbers as dates")
        )
    kept = within & ~gaps
    if (off[kept] > _EVEN).any():
        table.warn(
            f"the time steps are uneven, from {steps[kept].min():.4g} to {steps[kept].max():.4g}"
            f"{' days' * dated}; methods count lags in samples"
        )
    starts[1:] |= gaps
