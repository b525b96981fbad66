"""Realizations, such as subjects, that each have a baseline of their own.

Pooled as they are, the baselines pass for slow signals, which correlate. Taking off each realization's mean
would bias short realizations (Nickell 1981), since a mean also holds part of the dynamics. So the means
are shrunk to the spread, and given the correlations, that the dynamics alone would give them.
"""

import numpy as np
from scipy.special import chdtrc, fdtrc

from lagbench.core.arrays import Floats, Ints
from lagbench.core.series import Series

# Realizations that follow each other on one clock are mostly pieces of one series, and need more evidence.
_LEVEL, _LEVEL_FOR_PIECES = 0.01, 1e-8
# Shorter pieces show too little of their dynamics, so their level must also jump: by this many squared steps.
_SHORT_PIECE, _JUMP = 10, 3
_MEMORIES = np.linspace(-0.6, 0.99, 54)
# The test grants the dynamics this many standard errors more memory than they show.
_DOUBT = 1.0
# A random walk's start has twice the mean square of its other samples, about their mean.
_ORDINARY_START = 2.5
_FEWEST_STEPS = 4


def at_common_level(series: Series) -> Series:
    """Bring the realizations to one level, where they differ in it by more than their dynamics explain.

    Any other series is returned as it is, and so is one whose realizations only move apart as they go.

    Parameters
    ----------
    series
        Data without holes.
    """
    if series.n_realizations == 1 or series.clock != "time":
        return series
    lengths, starts = series.lengths, series.bounds[:-1]
    if np.maximum(lengths - 2, 0).sum() < _FEWEST_STEPS:
        return series
    values = series.values - series.values[0]
    unit = np.maximum(np.abs(values).max(axis=0), 1e-300)
    values /= unit
    means = np.add.reduceat(values, starts) / lengths[:, None]
    values -= means.repeat(lengths, axis=0)
    blocks, counts, width = _block_means(values, series)
    expected, granted = _variance_of_means(blocks, counts, lengths / width)
    are_pieces = _follow_each_other(series)
    if are_pieces and lengths.mean() < _SHORT_PIECE and not _jumps_at_gaps(series, unit):
        return series
    level = _LEVEL_FOR_PIECES if are_pieces else _LEVEL
    if not _differ(means, granted, int(np.maximum(counts - 1, 0).sum()), level) or _starts_elsewhere(
        values, series
    ):
        return series
    centre, scaled = _standard_scores(means, expected)
    own = np.square(scaled).sum(axis=0) > len(lengths) - 1
    natural = _recoloured(scaled[:, own], blocks[:, own]) * np.sqrt(expected[:, own])
    moved = series.values.copy()
    moved[:, own] = (values[:, own] + (centre[own] + natural).repeat(lengths, axis=0)) * unit[own]
    moved[:, own] += series.values[0, own]
    return series.with_values(moved)


def _block_means(values: Floats, series: Series) -> tuple[Floats, Ints, int]:
    """Means of `width` samples, centred by realization, and their counts. They show slow dynamics best."""
    lengths = series.lengths
    width = max(1, int(np.sqrt(lengths @ lengths / series.n_samples) / 2))
    if width == 1:
        return values, lengths, 1
    whole = series.sample_steps() < (lengths // width * width).repeat(lengths)
    blocks = values[whole].reshape(-1, width, series.n_variables).mean(axis=1)
    counts = lengths[lengths >= width] // width
    blocks -= (np.add.reduceat(blocks, counts.cumsum() - counts) / counts[:, None]).repeat(counts, axis=0)
    return blocks, counts, width


def _variance_of_means(blocks: Floats, counts: Ints, spans: Floats) -> tuple[Floats, Floats]:
    """`[realization, variable]` under an AR(1) law for the blocks: as estimated, and with doubt allowed for.

    The law is matched to the squared steps and the squares about each realization's mean. Neither depends on
    the levels, and their expectations are exact at any length.
    """
    steps = np.diff(blocks, axis=0)
    steps[counts.cumsum()[:-1] - 1] = 0
    n_steps = len(blocks) - len(counts)
    rough = np.einsum("ij,ij->j", steps, steps) / (2 * n_steps) + 1e-30
    sizes, often = np.unique(counts, return_counts=True)
    ratios = (often * sizes) @ (1 - _share_in_mean(_MEMORIES, sizes[:, None])) / (1 - _MEMORIES)
    memory = np.interp(np.einsum("ij,ij->j", blocks, blocks) / rough, ratios, _MEMORIES)
    doubt = _DOUBT / np.sqrt(max(np.maximum(counts - 2, 0).sum(), 1))
    distinct, place = np.unique(np.maximum(spans, 1), return_inverse=True)
    both = np.array([memory, np.minimum(memory + doubt, _MEMORIES[-1])])[:, None]
    variances = rough / (1 - both) * _share_in_mean(both, distinct[:, None])
    expected, granted = variances[:, place] / np.minimum(spans, 1)[:, None]
    return expected, granted


def _share_in_mean(memory: Floats, length: Floats | Ints) -> Floats:
    """The variance of the mean of an AR(1) series of variance 1."""
    ends = 2 * memory * (1 - memory ** np.round(length)) / (length * (1 - memory) ** 2)
    return np.asarray(np.clip(((1 + memory) / (1 - memory) - ends) / length, 1e-9, 1))


def _standard_scores(means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    centre = (means / variances).sum(axis=0) / (1 / variances).sum(axis=0)
    return centre, (means - centre) / np.sqrt(variances)


def _differ(means: Floats, variances: Floats, freedom: int, level: float) -> bool:
    """Whether the means scatter too widely, in one variable (Bonferroni) or over all (Fisher)."""
    between, size = len(means) - 1, means.shape[1]
    p = fdtrc(between, freedom, np.square(_standard_scores(means, variances)[1]).sum(axis=0) / between)
    return bool(p.min() * size < level or chdtrc(2 * size, -2 * np.log(p).sum()) < level)


def _follow_each_other(series: Series) -> bool:
    if series.times is None:
        return False
    times = series.sample_times()
    firsts, lasts = np.sort(times[series.bounds[:-1]]), np.sort(times[series.bounds[1:] - 1])
    return bool((firsts[1:] > lasts[:-1]).all())


def _jumps_at_gaps(series: Series, unit: Floats) -> bool:
    order = np.argsort(series.sample_times(), kind="stable")
    squares = np.diff(series.values[order] / unit, axis=0) ** 2
    at_gap = np.diff(series.sample_realizations()[order]) != 0
    return bool((squares[at_gap].mean(axis=0) > _JUMP * squares[~at_gap].mean(axis=0)).mean() >= 0.5)


def _starts_elsewhere(centred: Floats, series: Series) -> bool:
    """Whether realizations begin far from their means: their levels are then fates, and no baselines."""
    long = series.lengths > 2
    spread = np.square(centred).sum(axis=0) / series.lengths[series.lengths > 1].sum() + 1e-30
    squares = np.square(centred[series.bounds[:-1][long]]) / spread
    return bool(squares.mean() > _ORDINARY_START and chdtrc(squares.size, squares.sum()) < 1e-4)


def _recoloured(scores: Floats, blocks: Floats) -> Floats:
    """The nearest uncorrelated scores of variance 1, mixed so as to correlate as the blocks do."""
    left, sizes, right = np.linalg.svd(scores / np.linalg.norm(scores, axis=0), full_matrices=False)
    white = (left * (sizes > 1e-9)) @ right
    _, sizes, right = np.linalg.svd(blocks / (np.linalg.norm(blocks, axis=0) + 1e-300), full_matrices=False)
    mixed = (white @ right.T * sizes) @ right
    return np.asarray(mixed * np.sqrt(len(scores) - 1) / (np.linalg.norm(mixed, axis=0) + 1e-9))
