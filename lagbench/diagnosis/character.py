"""What the data are like, and which family of the leaderboard is most like them."""

import math
from dataclasses import dataclass

import numpy as np

from lagbench.core.apply_method import apply_method
from lagbench.core.arrays import Bools, Floats
from lagbench.core.errors import NotApplicable
from lagbench.core.resolve import resolve
from lagbench.core.series import Series
from lagbench.methods import at_common_level, is_transient

_SHORTEST_FOR_TRENDS = 30
_FEWEST_CYCLES = 4
# A season's three frequencies hold this many times the median power of the 30 around them.
_SHARPNESS, _AROUND = 30, 15
_COLLINEAR = 0.98
_MOST_COLLINEAR_VARIABLES = 2000
# Evidence up to this many nats is what chance gives, and a share of less than the second says nothing.
_CHANCE, _LEAST_EVIDENCE = 2.0, 10.0
_MANY_REALIZATIONS, _SHORT = 10, 50
_SETTLED = 0.3
# The ratio of the two directions' evidence at a z of 2.
_CLEAR_SKEW = math.e


@dataclass(frozen=True)
class Character:
    """What a series is like. What cannot be told for its kind of data is None.

    Attributes
    ----------
    trend, season, period
        For each variable of the longest realization: the share of its variance in a parabola and in its
        sharpest cycle, and that cycle's length in samples, which is NaN where there is none.
    levels_differ
        Whether the realizations have levels of their own.
    collinear
        The variables of which the others explain over 98%.
    nonlinear, same_step
        The shares of the evidence for edges that a linear fit misses, and that lies within one step.
    by_skew
        `[source, target]`: whether the skew within a step speaks clearly for this direction.
    family, reason
        The family of the leaderboard to read, and why.
    """

    trend: Floats | None
    season: Floats | None
    period: Floats | None
    levels_differ: bool
    collinear: tuple[str, ...]
    nonlinear: float | None
    same_step: float | None
    by_skew: Bools | None
    family: str
    reason: str


def character_of(series: Series, rng: np.random.Generator) -> Character:
    standard = series.standardized()
    longest = standard.realizations[int(series.lengths.argmax())]
    is_timed = series.clock == "time"
    trend, season, period = (
        _trends_and_seasons(longest) if is_timed and len(longest) >= _SHORTEST_FOR_TRENDS else (None,) * 3
    )
    nonlinear, same_step, by_skew = _kinds_of_evidence(series, rng) if is_timed else (None,) * 3
    levels_differ = at_common_level(series) is not series
    family, reason = _family(series, same_step)
    return Character(
        trend,
        season,
        period,
        levels_differ,
        _collinear(standard),
        nonlinear,
        same_step,
        by_skew,
        family,
        reason,
    )


def _trends_and_seasons(path: Floats) -> tuple[Floats, Floats, Floats]:
    from scipy.signal import periodogram
    from statsmodels.tsa.tsatools import detrend

    left, variance = detrend(path, order=2), path.var(axis=0)
    trend = (variance - left.var(axis=0)) / (variance + 1e-12)
    season, period = np.zeros(len(trend)), np.full(len(trend), np.nan)
    for variable, power in enumerate(periodogram(left.T, scaling="spectrum")[1]):
        peak = _FEWEST_CYCLES + int(power[_FEWEST_CYCLES:].argmax())
        near, reach = np.arange(peak - 1, min(peak + 2, len(power))), min(peak - 1, _AROUND)
        # As many frequencies on each side, since a long memory makes the power fall steeply.
        if power[near].sum() > _SHARPNESS * np.median(power[peak - reach : peak + reach + 1]) + 1e-12:
            season[variable] = power[near].sum() / variance[variable]
            period[variable] = len(path) / np.average(near, weights=power[near] ** 2)
    return trend.clip(0, 1), season.clip(0, 1), period


def _collinear(standard: Series) -> tuple[str, ...]:
    """Among the sources. With few samples any column is a combination of the others, so only pairs count."""
    sources = np.flatnonzero(standard.source_mask)[:_MOST_COLLINEAR_VARIABLES]
    values = standard.values[:, sources]
    correlation = values.T @ values / len(values)
    if len(values) > 5 * len(sources):
        explained = 1 - 1 / np.linalg.inv(correlation + 1e-9 * np.eye(len(sources))).diagonal()
    else:
        explained = np.square(correlation - np.eye(len(sources))).max(axis=1)
    return tuple(standard.names[at] for at in sources[(explained > _COLLINEAR) & values.any(axis=0)])


def _kinds_of_evidence(
    series: Series, rng: np.random.Generator
) -> tuple[float | None, float | None, Bools | None]:
    try:
        curved, linear = (
            apply_method(resolve("method", spec), series, rng) for spec in ("coupling", "coupling[terms=1]")
        )
    except NotApplicable:
        return None, None, None
    if not hasattr(curved, "lagged"):
        return None, None, None
    lagged, straight, within = (
        float(np.maximum(getattr(edges, name) - _CHANCE, 0).sum())
        for edges, name in ((curved, "lagged"), (linear, "lagged"), (curved, "same_step"))
    )
    return (
        max(0, 1 - straight / lagged) if lagged > _LEAST_EVIDENCE else None,
        vars(curved)["same_step_share"] if lagged + within > _LEAST_EVIDENCE else None,
        vars(curved)["same_step"] > _CLEAR_SKEW * vars(curved)["same_step"].T,
    )


def _family(series: Series, same_step: float | None) -> tuple[str, str]:
    if series.clock != "time":
        return "branching", "each sample is another cell"
    are_short = series.n_realizations >= _MANY_REALIZATIONS and series.lengths.mean() < _SHORT
    if are_short and (series.lengths == series.lengths.max()).mean() > 0.5:
        return "selection", "there are many short realizations, and these feel any choice by outcome"
    if series.n_realizations > 1 and is_transient(series):
        return "branching", "the realizations move from a start to an end"
    if same_step is not None and same_step > _SETTLED:
        return "coarse", "much of the dependence lies within one step"
    return "networks", "the dependence shows from one step to the next"
