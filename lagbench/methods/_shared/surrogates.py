"""Data in which each variable keeps its own time course, and the variables no longer depend on each other."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from lagbench.core.arrays import Floats
from lagbench.core.errors import NotApplicable
from lagbench.core.series import Series

Kind = Literal["auto", "permutation", "shift", "phase"]

# Four realizations have 24 orders, the fewest with which a p-value reaches 0.05.
_GROUP = 4
_KEPT = 0.75


def surrogates(series: Series, rng: np.random.Generator, kind: Kind = "auto") -> Iterator[Series]:
    """Make surrogates of a series without end.

    Parameters
    ----------
    series
        The data. For a permutation, their realizations are cut until each length occurs four times.
    rng
        The source of the changes.
    kind
        Deal each variable's realizations anew, shift it in time, or give it random phases. "auto" permutes
        where that keeps three quarters of the samples, and else shifts.
    """
    series, kind = prepared(series, kind)
    starts, lengths = series.bounds[:-1], series.lengths
    stacks = [starts[lengths == length, None] + np.arange(length) for length in np.unique(lengths)]
    while True:
        values = np.empty_like(series.values)
        for rows in stacks:
            values[rows] = _CHANGES[kind](series.values[rows], rng)
        yield series.with_values(values)


def prepared(series: Series, kind: Kind) -> tuple[Series, Kind]:
    """The part of the series that its surrogates are made of, and what "auto" stands for."""
    if kind == "permutation" or (kind == "auto" and series.n_realizations >= _GROUP):
        grouped = _cut_into_groups(series)
        if kind == "permutation" or grouped.n_samples >= _KEPT * series.n_samples:
            return grouped, "permutation"
    return series, "shift" if kind == "auto" else kind


def _cut_into_groups(series: Series) -> Series:
    """Shorten realizations as little as it takes for each length to occur at least four times."""
    if series.n_realizations < _GROUP:
        raise NotApplicable(f"permuting realizations needs at least {_GROUP}; got {series.n_realizations}")
    order = np.argsort(series.lengths, kind="stable")
    lengths, start = series.lengths[order], 0
    while start < len(order):
        stop = max(start + _GROUP, int(np.searchsorted(lengths, lengths[start], side="right")))
        stop = len(order) if stop + _GROUP > len(order) else stop
        lengths[start:stop], start = lengths[start], stop
    lengths = lengths[np.argsort(order)]
    return series.take_samples(np.flatnonzero(series.sample_steps() < np.repeat(lengths, series.lengths)))


def _permute(stack: Floats, rng: np.random.Generator) -> Floats:
    return np.take_along_axis(stack, rng.random(stack[:, :1].shape).argsort(axis=0), axis=0)


def _shift(stack: Floats, rng: np.random.Generator) -> Floats:
    length = stack.shape[1]
    times = np.arange(length)[:, None] - rng.integers(length, size=stack[:, :1].shape)
    return np.take_along_axis(stack, times, axis=1)


def _randomize_phases(stack: Floats, rng: np.random.Generator) -> Floats:
    """Then give each variable its own values back, in the new order, so that only their timing is new."""
    length = stack.shape[1]
    waves = np.fft.rfft(stack, axis=1)
    free = waves[:, 1 : (length + 1) // 2]
    free *= np.exp(2j * np.pi * rng.random(free.shape))
    values = np.empty_like(stack)
    np.put_along_axis(
        values, np.fft.irfft(waves, length, axis=1).argsort(axis=1), np.sort(stack, axis=1), axis=1
    )
    return values


# Each changes a stack `[realization, time, variable]` of equally long realizations, variable by variable.
_CHANGES = {"permutation": _permute, "shift": _shift, "phase": _randomize_phases}
