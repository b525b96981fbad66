"""Pairs of methods against each other, each pair on the data sets that both were run on."""

from typing import NamedTuple

import numpy as np

from lagbench.core.arrays import Bools, Floats, Ints
from lagbench.leaderboard.analysis.metric import Metric
from lagbench.leaderboard.analysis.paired_runs import Runs
from lagbench.leaderboard.statistics import ALPHA, holm, mean_interval, paired_test, weighted_mean, wins


class Leads(NamedTuple):
    """By pair, and NaN where it shares no data set. `difference` is positive where the first is better."""

    first: Floats
    second: Floats
    difference: Floats
    low: Floats
    high: Floats
    p_value: Floats
    p_better: Floats
    error: Floats
    units: Floats

    @property
    def verdicts(self) -> Ints:
        """1 where the first is shown to be better, -1 where it is shown to be worse, and else 0."""
        return np.asarray(np.where(self.difference > 0, 1, -1) * (self.p_value < ALPHA))


class Duels:
    """The methods `first` against the methods `second`, one pair at each position."""

    def __init__(self, runs: Runs, metric: Metric, first: Ints, second: Ints) -> None:
        self._runs, self._metric, self._first, self._second = runs, metric, first, second
        self._scored = runs.scored & runs.defined(metric.name)
        merit = runs.merit(metric)
        self._wins = wins(merit[:, first], merit[:, second])
        self._known: dict[bytes, Leads] = {}

    def judged(self, within: Bools) -> tuple[Leads, dict[str, Leads]]:
        """In total and by scenario, within one track. Each pair's p-values are adjusted together by Holm."""
        rows = within & self._scored
        total = self._leads(rows)
        parts = {
            name: self._leads(rows & self._runs.of_scenario(name)) for name in self._runs.scenarios_of(rows)
        }
        # The total of a single scenario is no further test.
        several = np.sum([part.units > 0 for part in parts.values()], axis=0) > 1
        tests = [np.where(several, total.p_value, np.nan), *(part.p_value for part in parts.values())]
        overall, *adjusted = holm(np.transpose(tests)).T
        return total._replace(p_value=np.where(several, overall, total.p_value)), {
            name: part._replace(p_value=p_value)
            for (name, part), p_value in zip(parts.items(), adjusted, strict=True)
        }

    def _leads(self, rows: Bools) -> Leads:
        """Pairs that share the same data sets are computed together."""
        if (key := rows.tobytes()) not in self._known:
            asked = self._runs.asked[rows].T
            shared = asked[self._first] & asked[self._second]
            alike: dict[bytes, list[int]] = {}
            for pair in np.flatnonzero(shared.any(axis=1)).tolist():
                alike.setdefault(shared[pair].tobytes(), []).append(pair)
            columns = np.full((len(Leads._fields), len(shared)), np.nan)
            for pairs in alike.values():
                kept = rows.copy()
                kept[rows] = shared[pairs[0]]
                columns[:, pairs] = self._on_the_same_data(kept, pairs)
            self._known[key] = Leads(*columns)
        return self._known[key]

    def _on_the_same_data(self, rows: Bools, pairs: list[int]) -> Leads:
        first, second = self._first[pairs], self._second[pairs]
        scores = self._runs.scores(self._metric, rows)
        design, merit = scores.design, scores.merit(self._metric)
        means, lead = weighted_mean(scores.values, design), merit[:, first] - merit[:, second]
        test = paired_test(lead, design)
        # Only cut at the bounds, and not extended where leads tie, so that it tells what the test does.
        gap, low, high = np.clip(mean_interval(lead, design), *scores.of_differences().extremes)
        won = weighted_mean(self._runs.sample(self._wins, rows).values[:, pairs], design)
        units = np.full(len(pairs), len(design.sizes) if design.only_sources else max(design.sizes), float)
        return Leads(means[first], means[second], gap, low, high, test.p_value, won, test.error, units)
