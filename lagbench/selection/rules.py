"""The built-in selections. Each fixes its threshold on a pilot sample that is never part of the data."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt

from lagbench.core.arrays import Bools, Floats, Ints
from lagbench.core.errors import InputError
from lagbench.core.names import indices_of
from lagbench.core.parameters import Share
from lagbench.core.registry import register
from lagbench.core.system import Trajectories
from lagbench.selection.sampler import Rule, RuleOn, SoftRule

Fraction = Annotated[float, Field(ge=0.001, le=1)]
Variables = Annotated[Sequence[NonNegativeInt | str], Field(min_length=1)]

_SHARED_BY = 3
_USUAL_FRACTION = 0.05


@register.selection
def endpoint(
    pilot: Trajectories,
    *,
    fraction: Fraction = _USUAL_FRACTION,
    variables: Variables | None = None,
    side: Literal["high", "low"] = "high",
) -> Rule:
    """Keep the fraction with the highest or lowest final sum of `variables`, by default the first three.

    Parameters
    ----------
    fraction
        The share of the realizations that is kept.
    side
        Keep the "high" sums or the "low" ones.
    """
    columns, sign = _columns(pilot, variables), 1 if side == "high" else -1
    return RuleOn(columns, _top(pilot, lambda batch: sign * _final_sum(batch, columns), fraction))


@register.selection
def survival(
    pilot: Trajectories, *, fraction: Fraction | None = None, variables: Variables | None = None
) -> Rule:
    """Keep what lasts: realizations not yet absorbed, or the fraction whose sum strays least from its mean.

    The first applies to a system that absorbs, unless `fraction` or `variables` is given.

    Parameters
    ----------
    fraction
        The share of the realizations that is kept. The default is 0.05.
    """
    if fraction is None and variables is None and (pilot.lengths < pilot.values.shape[1]).any():
        return _not_absorbed
    columns = _columns(pilot, variables)
    usual = pilot.values[:, :, columns].sum(axis=2).mean(axis=0)

    def closeness(batch: Trajectories) -> Floats:
        peak: Floats = np.abs(batch.values[:, :, columns].sum(axis=2) - usual).max(axis=1)
        return -peak

    return RuleOn(columns, _top(pilot, closeness, fraction or _USUAL_FRACTION))


@register.selection
def fate(pilot: Trajectories, *, outcome: int | str | list[int | str] = 0, strength: Share = 1.0) -> Rule:
    """Keep the realizations with one of these outcomes, and drop others with probability `strength`.

    Parameters
    ----------
    outcome
        The outcome to keep, or a list of them.
    strength
        The chance that any other realization is dropped. With 0 nothing is selected.
    """
    if pilot.outcomes is None:
        raise InputError("fate needs a system with outcomes, such as switch_tree; this one has none")
    return lambda batch: np.where(np.isin(np.asarray(batch.outcomes), outcome), 1.0, 1 - strength)


@register.selection(arms=("selected", "control", "corrected", "corrected_control"))
def soft(
    pilot: Trajectories,
    *,
    strength: NonNegativeFloat = 4.0,
    floor: Annotated[float, Field(ge=0.001, lt=1)] = 0.05,
    fraction: Fraction = 0.1,
    variables: Variables | None = None,
) -> Rule:
    """Keep with a known probability that rises from `floor` to 1 with the final sum of some variables.

    The chance is `floor` + (1 − `floor`) · logistic(`strength` · z), where z is the final sum in standard
    deviations above the start of the top `fraction`. Since it is known, the arm "corrected" can undo the
    bias.

    Parameters
    ----------
    strength
        The slope of the rise. With 0 all realizations have the same chance.
    floor
        The least chance. The correction keeps more of the data if it is higher.
    fraction
        The top share at whose start the rise is half done.
    """
    columns = _columns(pilot, variables)
    sums = _final_sum(pilot, columns)
    centre, scale = np.quantile(sums, 1 - fraction), sums.std() or 1.0

    def probability(batch: Trajectories) -> Floats:
        rise: Floats = (1 + np.tanh(strength * (_final_sum(batch, columns) - centre) / scale / 2)) / 2
        return np.minimum(floor + (1 - floor) * rise, 1.0)

    return SoftRule(RuleOn(columns, probability), floor)


def _columns(pilot: Trajectories, variables: Sequence[int | str] | None) -> Ints:
    if variables is None:
        return np.arange(min(_SHARED_BY, len(pilot.names)))
    return indices_of(variables, pilot.names)


def _final_sum(batch: Trajectories, columns: Ints) -> Floats:
    total: Floats = batch.values[:, -1, columns].sum(axis=1)
    return total


def _not_absorbed(batch: Trajectories) -> Bools:
    whole: Bools = batch.lengths == batch.values.shape[1]
    # One that is absorbed at the very last step is whole too, but has an outcome.
    return whole if batch.outcomes is None else whole & (batch.outcomes == -1)


def _top(pilot: Trajectories, merit: Callable[[Trajectories], Floats], fraction: float) -> Rule:
    """Keep the top fraction. Those exactly at the threshold, as in discrete systems, draw lots."""
    if fraction == 1:
        return lambda batch: np.ones(len(batch))
    merits = merit(pilot)
    threshold = np.quantile(merits, 1 - fraction, method="inverted_cdf")
    tie_chance = np.clip((fraction - np.mean(merits > threshold)) / np.mean(merits == threshold), 0, 1)

    def rule(batch: Trajectories) -> Floats:
        value = merit(batch)
        return np.where(value == threshold, tie_chance, value > threshold)

    return rule
