"""Statistics as pure functions of `values[unit, column]`, where a unit is one independent data set.

A column is usually a method, or the difference between two. NaN marks a unit without a value.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil, inf, isinf
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from lagbench.core.arrays import Bools, Floats, Ints, read_only
from lagbench.core.seeding import stream

ALPHA = 0.05
POWER = 0.8
RESAMPLES = 1000

# A scenario with more units is resampled in this many blocks of them.
_MOST_BLOCKS = 200
_ROUNDING = 1e-12
_CHUNK_VALUES = 1_000_000


class Design(NamedTuple):
    """The layout of units that come scenario by scenario.

    Parameters
    ----------
    sizes
        How many units each scenario has.
    families
        The number of each scenario's family.
    sources
        The positions of the scenarios of outside data. Where there are several, each is one unit as a whole.
    """

    sizes: Sequence[int] | Ints
    families: Sequence[int] | Ints
    sources: Sequence[int] | Ints = ()

    @property
    def by_source(self) -> bool:
        """Whether outside sources count as units."""
        return len(self.sources) > 1

    @property
    def only_sources(self) -> bool:
        """Whether there are no other units."""
        return self.by_source and len(self.sources) == len(self.sizes)

    @property
    def starts(self) -> Ints:
        """The first row of each scenario."""
        return np.asarray(np.cumsum(self.sizes) - self.sizes)


class Estimate(NamedTuple):
    """Means with their 95% intervals. The ends are NaN where there can be no interval."""

    mean: Floats
    low: Floats
    high: Floats


class Test(NamedTuple):
    """Means, their standard errors, and two-sided p-values against 0. NaN where there can be no test."""

    mean: Floats
    error: Floats
    p_value: Floats


def group_means(values: Floats, starts: Ints) -> tuple[Floats, Ints]:
    """The mean and the count of the values in each run of rows.

    Parameters
    ----------
    values
        `[unit, column]`.
    starts
        The first row of each run.
    """
    present = ~np.isnan(values)
    counts = np.add.reduceat(present, starts, dtype=np.int64)
    with np.errstate(invalid="ignore"):
        return np.add.reduceat(np.where(present, values, 0.0), starts) / counts, counts


def weighted_mean(values: Floats, design: Design) -> Floats:
    """The mean in which families weigh the same, and within a family its scenarios.

    Parameters
    ----------
    values
        `[unit, column]`.
    design
        How the units fall into scenarios and families.
    """
    means, counts = group_means(values, design.starts)
    return _total(means, _weights(counts > 0, np.asarray(design.families)))


def mean_interval(values: Floats, design: Design, bounds: tuple[float, float] = (-inf, inf)) -> Estimate:
    """The weighted mean and its interval, for values that lie within `bounds`.

    It is the bootstrap interval, extended where units tie. Without bounds, units that all tie give none.

    Parameters
    ----------
    values
        `[unit, column]`.
    design
        How the units fall into scenarios and families.
    bounds
        The lowest and the highest value that a unit could have.
    """
    moments = _moments(values, design)
    below, above = _bootstrap_reach(moments)
    unseen = _unseen_share(moments)
    floor, ceiling = bounds
    down, up = (
        0.0 if isinf(end) else np.nansum(unseen * np.abs(moments.means - end), axis=0) for end in bounds
    )
    low = np.maximum(moments.mean - np.maximum(below, down), np.minimum(floor, moments.mean))
    high = np.minimum(moments.mean + np.maximum(above, up), np.maximum(ceiling, moments.mean))
    unknown = (moments.error <= _ROUNDING) & isinf(ceiling - floor)
    return Estimate(moments.mean, np.where(unknown, np.nan, low), np.where(unknown, np.nan, high))


def paired_test(differences: Floats, design: Design) -> Test:
    """Test whether the weighted mean of paired differences is 0, by Student's t stratified by scenario.

    Parameters
    ----------
    differences
        `[unit, pair]`.
    design
        How the units fall into scenarios and families.
    """
    moments = _moments(differences, design)
    size = np.abs(moments.mean)
    p_value = 2 * stdtr(moments.freedom, -size / np.maximum(moments.error, _ROUNDING))
    # Without spread there is no t. Two copies of a method differ by a given amount at most one time in four.
    constant = np.where(size > _ROUNDING, 2 * 0.25 ** (np.abs(moments.units) > _ROUNDING).sum(axis=0), 1.0)
    return Test(moments.mean, moments.error, np.where(moments.error <= _ROUNDING, constant, p_value))


def falls_short(margins: Floats, design: Design, level: float = ALPHA, *, exact: bool = False) -> Bools:
    """Whether a one-sided test shows the weighted mean to be below 0.

    Without spread to test by, the mean decides.

    Parameters
    ----------
    margins
        `[unit, column]`: each value less what it should reach.
    design
        How the units fall into scenarios and families.
    level
        The level of the test.
    exact
        Let the mean decide, without a test.
    """
    test = paired_test(margins, design)
    return (test.mean < -_ROUNDING) & (exact | ~(test.error > _ROUNDING) | (test.p_value / 2 < level))


def holm(p_values: Floats) -> Floats:
    """Adjust p-values so that the chance of any false claim among them is at most the level.

    Parameters
    ----------
    p_values
        Those along the last axis are adjusted together. NaN is no test, and stays.
    """
    order, tests = np.argsort(p_values), np.count_nonzero(~np.isnan(p_values), axis=-1, keepdims=True)
    scaled = np.take_along_axis(p_values, order, -1) * (tests - np.arange(p_values.shape[-1]))
    adjusted = np.empty(p_values.shape)
    np.put_along_axis(adjusted, order, np.minimum(np.maximum.accumulate(scaled, axis=-1), 1), -1)
    return adjusted


def pairwise_p_values(values: Floats, design: Design) -> Floats:
    """Test every two columns against each other, with Holm's correction over all the pairs.

    Parameters
    ----------
    values
        `[unit, column]`.
    design
        How the units fall into scenarios and families.
    """
    first, second = np.triu_indices(values.shape[1], 1)
    chunks = np.array_split(np.arange(len(first)), 1 + len(first) * len(values) // _CHUNK_VALUES)
    raw = [paired_test(values[:, first[at]] - values[:, second[at]], design).p_value for at in chunks]
    p_values = np.full((values.shape[1],) * 2, np.nan)
    p_values[first, second] = p_values[second, first] = holm(np.concatenate(raw))
    return p_values


def shared_ranks(differ: Bools) -> Ints:
    """Rank methods that come best first. Each joins the rank above, unless it differs from one in it.

    Parameters
    ----------
    differ
        `[method, method]`: which two are shown to differ.
    """
    ranks, first = np.zeros(len(differ), dtype=np.int64), 0
    for at in range(len(differ)):
        if differ[first:at, at].any():
            first = at
        ranks[at] = first + 1
    return ranks


def wins(first: Floats, second: Floats) -> Floats:
    """1 where `first` is higher, 0 where it is lower, and ½ for a tie.

    Parameters
    ----------
    first, second
        Values of one shape.
    """
    return np.asarray((1 + np.sign(np.round(first - second, 12))) / 2)


def units_to_settle(mean: float, error: float, units: int, level: float = ALPHA) -> int | None:
    """About how many units would show a difference of this size four times in five. None if there is none.

    Parameters
    ----------
    mean, error
        The observed difference and its standard error.
    units
        How many units they rest on.
    level
        The level of the test.
    """
    if not abs(mean) > _ROUNDING or np.isnan(error):
        return None
    critical = -ndtri(level / 2)
    # The last term is Guenther's allowance for estimating the variance.
    needed = units * ((critical + ndtri(POWER)) * error / mean) ** 2 + critical**2 / 2
    return max(ceil(needed), units + 1)


def spearman(first: Floats, second: Floats) -> tuple[float, int]:
    """The correlation of ranks over the entries that both have, and their number. NaN under three.

    Parameters
    ----------
    first, second
        Two values for each entry, or NaN.
    """
    both = ~np.isnan(first + second)
    one, other = (_centred_ranks(each[both].round(12)) for each in (first, second))
    spread = np.sqrt((one @ one) * (other @ other))
    return float(one @ other / spread) if spread and len(one) > 2 else np.nan, len(one)


def variance_components(values: Floats, data_sets: Ints, cases: Ints) -> tuple[float, float]:
    """The variance between repeats on one data set, and that between the data sets of one case.

    The second is what is left of the spread of the data sets' means once the repeats' part in it is taken
    out, or 0 if nothing is.

    Parameters
    ----------
    values
        One for each run.
    data_sets, cases
        For each value, the numbers of its data set and of its case.
    """
    _, first, data_set = np.unique(data_sets, return_index=True, return_inverse=True)
    repeats, means, within = _pooled(values, data_set)
    case = np.unique(cases[first], return_inverse=True)[1]
    sizes, _, between = _pooled(means, case)
    if np.isnan(between):
        return within, np.nan
    noise = within * np.average(1 / repeats, weights=1 - 1 / sizes[case])
    return within, float(np.maximum(between - noise, 0))


def _centred_ranks(values: Floats) -> Floats:
    rising = np.sort(values)
    return np.asarray((rising.searchsorted(values) + rising.searchsorted(values, "right") - len(values)) / 2)


def _pooled(values: Floats, groups: Ints) -> tuple[Ints, Floats, float]:
    """The size and the mean of each group, and the variance within groups."""
    sizes = np.bincount(groups)
    means = np.bincount(groups, values) / sizes
    freedom = len(values) - len(sizes)
    return sizes, means, float(((values - means[groups]) ** 2).sum() / freedom) if freedom else np.nan


class _Moments(NamedTuple):
    """A stratum is a scenario, or all sources together. Its `units` begin at its entry of `starts`."""

    units: Floats
    starts: Ints
    mean: Floats
    error: Floats
    freedom: Floats
    # What one more draw of each unit adds to the mean, scaled so that resampling has no small-sample bias.
    influence: Floats
    # By stratum and column.
    means: Floats
    counts: Ints
    weights: Floats


def _total(means: Floats, weights: Floats) -> Floats:
    return np.where(weights.any(axis=0), np.nansum(weights * means, axis=0), np.nan)


def _strata(values: Floats, design: Design) -> tuple[Floats, Ints, Floats]:
    """The independent units, how many of them each stratum has, and the strata's weights by column."""
    means, counts = group_means(values, design.starts)
    sizes, weights = np.asarray(design.sizes), _weights(counts > 0, np.asarray(design.families))
    if not design.by_source:
        return values, sizes, weights
    outside = np.isin(np.arange(len(sizes)), design.sources)
    together = weights[outside].sum(axis=0)
    shares = weights[outside] / np.maximum(together, _ROUNDING)
    (plain,), (n,) = group_means(means[outside], np.zeros(1, np.int64))
    # Moved and stretched so that their plain mean has the value and the variance of the weighted one.
    sources = _total(means[outside], shares) + (means[outside] - plain) * np.sqrt(n * (shares**2).sum(axis=0))
    return (
        np.vstack([values[np.repeat(~outside, sizes)], sources]),
        np.append(sizes[~outside], len(sources)),
        np.vstack([weights[~outside], together]),
    )


def _moments(values: Floats, design: Design) -> _Moments:
    units, sizes, weights = _strata(values, design)
    starts = np.cumsum(sizes) - sizes
    means, counts = group_means(units, starts)
    residuals = units - np.repeat(means, sizes, axis=0)
    residuals[np.isnan(residuals)] = 0.0
    spare = np.maximum(counts - 1, 1)
    variances = np.add.reduceat(residuals**2, starts) / spare
    shares = np.where(counts > 1, weights**2 / np.maximum(counts, 1), 0.0)
    influence = residuals * np.repeat(np.sqrt(shares / spare), sizes, axis=0)
    # A lone unit shows no spread of its own, so it is taken to vary as much as the most variable scenario.
    shares[variances.argmax(axis=0), np.arange(values.shape[1])] += (weights**2 * (counts == 1)).sum(axis=0)
    parts = shares * variances
    variance = parts.sum(axis=0)
    # A small scenario whose spread is low by chance would raise the first; the second ignores spread.
    freedom = np.minimum(_satterthwaite(parts, spare), _satterthwaite(shares, spare))
    error = np.where((counts > 1).any(axis=0), np.sqrt(variance), np.nan)
    return _Moments(units, starts, _total(means, weights), error, freedom, influence, means, counts, weights)


def _bootstrap_reach(moments: _Moments) -> tuple[Floats, Floats]:
    """How far the bootstrap interval, stratified by scenario, reaches below and above the mean.

    With few units the percentile interval is too short, so it is stretched to the length of Student's.
    """
    draws = np.zeros((len(moments.mean), RESAMPLES))
    for index, influence in enumerate(np.split(moments.influence, moments.starts[1:])):
        if len(influence) > _MOST_BLOCKS:
            influence = np.add.reduceat(influence, np.arange(_MOST_BLOCKS) * len(influence) // _MOST_BLOCKS)
        if influence.any():
            draws += influence.T @ _resampled_counts(index, len(influence))
    draws.sort()
    tail = round(RESAMPLES * ALPHA / 2)
    below, above = -draws[:, tail], draws[:, -1 - tail]
    share_below = np.divide(below, below + above, out=np.full_like(below, 0.5), where=below * above > 0)
    length = 2 * moments.error * stdtrit(moments.freedom, 1 - ALPHA / 2)
    return share_below * length, (1 - share_below) * length


def _unseen_share(moments: _Moments) -> Floats:
    """`[stratum, column]`: the weight in the mean of values that may exist although no unit shows them.

    n units miss a share 1 - ALPHA^(1/n) of all data sets one time in twenty. Units that differ allow for
    that by their spread, and units that tie cannot, so it counts by the square of the share of ties.
    """
    repeats = [
        (np.diff(np.sort(part, axis=0), axis=0) <= _ROUNDING).sum(axis=0)
        for part in np.split(moments.units, moments.starts[1:])
    ]
    ties = np.array(repeats) / np.maximum(moments.counts - 1, 1)
    one_over_units = (moments.weights**2 / np.maximum(moments.counts, 1)).sum(axis=0)
    return np.asarray((1 - ALPHA**one_over_units) * moments.weights * ties**2)


def _satterthwaite(parts: Floats, freedoms: Ints) -> Floats:
    """The degrees of freedom of a sum of variances."""
    squares = (parts**2 / freedoms).sum(axis=0)
    return np.asarray(
        np.divide(parts.sum(axis=0) ** 2, squares, out=np.ones_like(squares), where=squares > 0)
    )


def _weights(covered: Bools, families: Ints) -> Floats:
    """The weight of each scenario in each column, among those that have a value there."""
    members = np.zeros((families.max() + 1, covered.shape[1]))
    np.add.at(members, families, covered.astype(np.float64))
    weights: Floats = covered / np.maximum(members[families] * (members > 0).sum(axis=0), 1)
    return weights


@lru_cache(maxsize=256)
def _resampled_counts(scenario: int, size: int) -> Floats:
    """How often each unit is drawn, as `[unit, resample]`."""
    drawn = stream(0, "bootstrap", scenario).integers(size, size=(size, RESAMPLES))
    counts = np.bincount((drawn * RESAMPLES + np.arange(RESAMPLES)).ravel(), minlength=drawn.size)
    return read_only(counts.reshape(drawn.shape).astype(np.float64))
