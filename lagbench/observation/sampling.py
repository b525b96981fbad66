"""Samples that were never taken."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from lagbench.core.arrays import Ints
from lagbench.core.dataset import Dataset
from lagbench.core.errors import InputError
from lagbench.core.registry import register
from lagbench.core.system import Batches
from lagbench.observation._true_lags import every_nth_sample


@register.observation
def subsample(data: Dataset | Batches, *, step: PositiveInt = 2) -> Dataset:
    """Keep every `step`-th sample. The true edges stay, and their lags count the kept samples.

    Parameters
    ----------
    step
        The distance between the samples that are kept. The first always is.
    """
    if isinstance(data, Batches):
        every = min(step, data.n_steps)
        data = data.thinned(every)
        if step == 1:
            return data
        times = tuple(every * np.arange(length, dtype=np.float64) for length in data.series.lengths)
        data = replace(data, series=replace(data.series, times=times))
    elif step == 1:
        return data
    else:
        bounds, every = data.series.bounds, min(step, data.series.n_samples)
        data = _pieces(data, [np.arange(start, stop, every) for start, stop in pairwise(bounds)])
    return replace(data, truth=data.truth and every_nth_sample(data.truth, step))


@register.observation
def uneven(
    data: Dataset, *, rng: np.random.Generator, keep: Annotated[float, Field(gt=0, le=1)] = 0.5
) -> Dataset:
    """Sample at random times. Realizations stay whole and get `times`; the true lags no longer apply.

    Parameters
    ----------
    keep
        The chance that a sample is taken, so the mean interval is 1 / `keep` steps. The first always is.
    """
    if keep == 1:
        return data
    series = data.series
    rows = np.flatnonzero((rng.random(series.n_samples) < keep) | (series.sample_steps() == 0))
    data = _pieces(data, np.split(rows, np.searchsorted(rows, series.bounds[1:-1])))
    return replace(data, truth=data.truth and replace(data.truth, lags=None))


@register.observation
def missing(
    data: Dataset,
    *,
    rng: np.random.Generator,
    fraction: Annotated[float, Field(ge=0, lt=1)] = 0.1,
    length: PositiveInt = 1,
    holes: bool = False,
) -> Dataset:
    """Lose whole samples, so that each gap splits its realization, or lose single values.

    Parameters
    ----------
    fraction
        The share that is lost, on average.
    length
        How many steps in a row are lost at once.
    holes
        Each variable loses values of its own, which become NaN.
    """
    series = data.series
    # A sample stays if no gap starts at it or at the length − 1 steps before it.
    length = min(length, series.n_samples)
    shape = (series.n_samples + length - 1, series.n_variables if holes else 1)
    starts = rng.random(shape) >= (1 - fraction) ** (1 / length)
    begun = np.pad(starts.cumsum(axis=0), [(1, 0), (0, 0)])
    stays = begun[length:] == begun[:-length]
    if holes:
        return replace(data, series=series.with_values(np.where(stays, series.values, np.nan)))
    rows = np.flatnonzero(stays)
    if not len(rows):
        raise InputError(f"missing: no sample is left with fraction={fraction}")
    cuts = np.flatnonzero((np.diff(rows) > 1) | np.isin(rows[1:], series.bounds)) + 1
    return _pieces(data, np.split(rows, cuts))


def _pieces(data: Dataset, pieces: Sequence[Ints]) -> Dataset:
    """Make a realization of each list of rows, with its times and the outcome of the one it came from."""
    series, rows = data.series, np.concatenate(pieces)
    origins = np.searchsorted(series.bounds, [piece[0] for piece in pieces], side="right") - 1
    timed = replace(series, times=tuple(np.split(series.sample_times(), series.bounds[1:-1])))
    cut = timed.take_samples(rows, list(map(len, pieces)))
    return replace(data, series=cut, outcomes=None if data.outcomes is None else data.outcomes[origins])
