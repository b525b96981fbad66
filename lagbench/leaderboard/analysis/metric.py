"""A metric as the leaderboard sees it: its words, its range, and which values are better."""

from math import inf, isinf
from typing import NamedTuple

import numpy as np

from lagbench.core.arrays import Floats
from lagbench.core.plugin import Guess
from lagbench.core.registry import built_in
from lagbench.results.types import MetricInfo

SKILL = "skill"
FALSE_POSITIVES = "false_positive_rate"
SELECTED_FALSE_POSITIVES = "selected_false_positive_rate"

_SPELLINGS = {"auroc": "AUROC", "f1": "F1", "mcc": "MCC", "shd": "SHD", "brier": "Brier score"}


class Metric(NamedTuple):
    """`best` is "high", "low" or a target value, from which no value is farther than `farthest`."""

    name: str
    summary: str
    best: str | float
    bounds: tuple[float, float]
    guess: Guess
    farthest: float

    @property
    def words(self) -> str:
        spelled = " ".join(_SPELLINGS.get(word, word) for word in self.name.split("_"))
        return spelled.replace("false positive", "false-positive")

    @property
    def title(self) -> str:
        return self.words[:1].upper() + self.words[1:]

    @property
    def has_target(self) -> bool:
        return not isinstance(self.best, str)

    @property
    def direction(self) -> str:
        return f"closest to {self.best:g} is best" if self.has_target else f"{self.best}er is better"

    def merit(self, values: Floats, means: Floats) -> Floats:
        """Turn values so that a higher mean is better. For a target, the mean becomes minus its distance."""
        if isinstance(self.best, str):
            return values if self.best == "high" else -values
        return np.where(means > self.best, -1.0, 1.0) * (values - self.best)

    def counted_merit(self, values: Floats, means: Floats, answered: Floats) -> Floats:
        """The merit that ranks, where only the share `answered` of each value's data sets was answered.

        Any value put in for the rest could pull a mean onto a target, so there the rest counts as a distance.
        """
        merit = self.merit(values, means)
        if not self.has_target:
            return merit
        return answered * np.nan_to_num(merit) - (1 - answered) * self.farthest


def described(info: MetricInfo, values: Floats) -> Metric:
    """Results that were stored without a built-in metric's bounds get those that it declares."""
    plugin = built_in("metric", info.name) if info.bounds == (None, None) else None
    declared = plugin.traits if plugin else info
    low, high = declared.bounds
    bounds = (-inf if low is None else low, inf if high is None else high)
    farthest = 0.0
    if not isinstance(info.best, str):
        ends = [end for end in bounds if not isinf(end)]
        farthest = float(np.nanmax(np.abs(np.append(values, ends) - info.best), initial=0))
    return Metric(info.name, info.summary, info.best, bounds, declared.guess, farthest)
