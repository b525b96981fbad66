"""Results laid out as one table a metric, `values[data set, method]`, so that a row holds paired runs.

A cell is the mean of a method's repeats on the data set.
"""

from collections.abc import Iterable
from functools import cached_property
from math import inf, isinf
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lagbench.core.arguments import several
from lagbench.core.arrays import Bools, Floats, Ints
from lagbench.core.errors import InputError, unknown_name
from lagbench.leaderboard.analysis.metric import FALSE_POSITIVES, SKILL, Metric, described
from lagbench.leaderboard.statistics import Design, group_means, mean_interval, weighted_mean
from lagbench.metrics.ranking import lowest_skill
from lagbench.results.types import FAILURES, Results

_DATA_SET = ["scenario", "data", "other_levels", "parameter", "level", "seed", "arm"]


class Means(NamedTuple):
    """Means with their 95% intervals, and the share of the data sets that were answered."""

    mean: Floats
    low: Floats
    high: Floats
    coverage: Floats


class Sample(NamedTuple):
    """`values[unit, column]`, each a mean over the unit's `sizes` data sets, `answered` of them answered.

    `bounds[unit]` holds the lowest and the highest value that the unit could have.
    """

    values: Floats
    answered: Floats
    sizes: Ints
    bounds: Floats
    design: Design
    scenarios: list[str]

    @property
    def extremes(self) -> tuple[float, float]:
        return float(self.bounds[:, 0].min()), float(self.bounds[:, 1].max())

    def means(self) -> Means:
        coverage = self.answered.sum(axis=0) / self.sizes.sum()
        return Means(*mean_interval(self.values, self.design, self.extremes), coverage)

    def merit(self, metric: Metric) -> Floats:
        """`values`, turned so that the column with the higher mean ranks higher."""
        means = weighted_mean(self.values, self.design)
        return metric.counted_merit(self.values, means, self.answered / self.sizes[:, None])

    def mean_merit(self, metric: Metric) -> Floats:
        return weighted_mean(self.merit(metric), self.design)

    def of_differences(self) -> "Sample":
        """With the bounds that a difference of two values has."""
        return self._replace(bounds=self.bounds - self.bounds[:, ::-1])

    def split(self) -> dict[str, "Sample"]:
        parts = (
            slice(start, start + size)
            for start, size in zip(self.design.starts, self.design.sizes, strict=True)
        )
        return {
            name: Sample(
                self.values[at],
                self.answered[at],
                self.sizes[at],
                self.bounds[at],
                Design([at.stop - at.start], [0]),
                [name],
            )
            for name, at in zip(self.scenarios, parts, strict=True)
        }


class Runs:
    """`data_sets` has a row for each data set, in the order of the scenarios and within them of the units."""

    def __init__(self, results: Results) -> None:
        frame = results.to_frame()
        if frame.empty:
            raise InputError("the results hold no runs yet")
        self.results = results
        self.labels = _in_order(results.methods, frame["method"])
        self.scenarios = _in_order(results.scenarios, frame["scenario"])
        frame = frame.assign(
            place=pd.Index(self.scenarios).get_indexer(pd.Index(frame["scenario"])),
            # Levels and arms of a replicate share graph and noise, and the seeds or parts of a file share it.
            unit=np.where(frame["data"].isna(), frame["seed"], pd.factorize(frame["data"])[0]),
        ).sort_values(["place", "unit"], kind="stable")
        frame["row"] = _numbered(frame, [*_DATA_SET, "data_id"])
        self.data_sets = frame.drop_duplicates("row", ignore_index=True)[
            [*_DATA_SET, "data_id", "family", "place", "unit"]
        ]
        self.frame = frame
        self._method = pd.Index(self.labels).get_indexer(pd.Index(frame["method"]))
        self._cells = frame["row"].to_numpy() * len(self.labels) + self._method
        self._run_is_ok = frame["status"].eq("ok").to_numpy(np.bool_)
        self._place = self.data_sets["place"].to_numpy()
        self._unit = _numbered(self.data_sets, ["place", "unit"])
        self._family = pd.factorize(self.data_sets["family"])[0]
        self._outside = np.array([results.scenarios[name].outside for name in self.scenarios])
        self._tables: dict[str, tuple[Floats, Floats]] = {}
        self._medians: dict[bytes, Floats] = {}
        self._twins: dict[tuple[str, str], tuple[Ints, Ints]] = {}
        self._counted: dict[str, Floats] = {}
        guesses = results.guesses.reindex(self.data_sets["data_id"])
        tied = guesses.to_numpy(np.float64, na_value=np.nan).T
        self._ties: dict[str, Floats] = dict(
            zip(guesses.columns, np.where(np.isfinite(tied), tied, np.nan), strict=True)
        )
        self.metrics = {
            name: described(info, self.values(name))
            for name, info in results.metrics.items()
            if name in frame
        }

    def metric(self, name: str, within: Bools) -> Metric:
        """Where no chosen scenario has an edge there is no skill, and the false-positive rate stands in."""
        if name not in self.metrics:
            raise unknown_name("metric", name, self.metrics)
        if (
            name == SKILL
            and not self.defined(SKILL)[within].any()
            and self.defined(FALSE_POSITIVES)[within].any()
        ):
            return self.metrics[FALSE_POSITIVES]
        return self.metrics[name]

    def values(self, column: str) -> Floats:
        """What the runs that have an answer scored."""
        return self._answers(column)[0]

    def answered(self, column: str) -> Floats:
        """The share of the repeats that have an answer."""
        return self._answers(column)[1]

    def defined(self, column: str) -> Bools:
        """The data sets on which some method has a value, or tying all pairs has one."""
        return self.answered(column).any(axis=1) | ~np.isnan(self._tied(column))

    def counted(self, metric: Metric) -> Floats:
        """The values, with a guess wherever a method was asked and has none. A target allows no guess."""
        if metric.name not in self._counted:
            own, share = self._answers(metric.name)
            if not metric.has_target:
                missing = self.asked & (share < 1) & self.defined(metric.name)[:, None]
                guessed = share * np.nan_to_num(own) + (1 - share) * self._guess(metric, own)[:, None]
                own = np.where(missing, guessed, own)
            self._counted[metric.name] = own
        return self._counted[metric.name]

    def merit(self, metric: Metric) -> Floats:
        """On each data set alone, higher for the method that does better there."""
        values = self.counted(metric)
        return metric.counted_merit(values, values, self.answered(metric.name))

    def unscorable(self, column: str) -> Bools:
        """The runs without an answer on data sets where the metric has no value, if it needs an answer."""
        unknown = ~self.defined(column) & np.isnan(self._tied(column)).all()
        return np.asarray(unknown[:, None] & self.asked & ~self._ok)

    def chance(self, metric: Metric, rows: Bools) -> float | None:
        """The metric's target, or else the mean that guessing gets, if it has a value."""
        if not isinstance(metric.best, str):
            return metric.best
        guesses = self.sample(self._guessing(metric)[:, None], rows)
        mean = weighted_mean(guesses.values, guesses.design).item()
        return None if np.isnan(mean) else mean

    def repeated(self, column: str, method: int, rows: Bools) -> tuple[Floats, Ints, Ints]:
        """The value of each of a method's answers, with the numbers of its data set and of its case."""
        values, row = self._of_runs(column), self.frame["row"].to_numpy()
        kept = (self._method == method) & (rows & ~self._further_seed)[row] & ~np.isnan(values)
        cases = _numbered(self.data_sets, [key for key in _DATA_SET if key not in ("data", "seed")])
        return values[kept], row[kept], cases[row[kept]]

    def median_seconds(self, rows: Bools) -> Floats:
        """By method, of the runs that were not declined. It is kept, since every metric asks for it."""
        if (key := rows.tobytes()) not in self._medians:
            self._medians[key] = pd.DataFrame(self._seconds[rows]).median().to_numpy()
        return self._medians[key]

    @cached_property
    def repeats(self) -> Ints:
        return self._sums(None).astype(np.int64)

    @cached_property
    def asked(self) -> Bools:
        return self.repeats > 0

    @cached_property
    def failed(self) -> Ints:
        return self._sums(self.frame["status"].isin(FAILURES).to_numpy(np.bool_)).astype(np.int64)

    @cached_property
    def scored(self) -> Bools:
        """The data sets that enter a scenario's score. The other arms serve the selection cost."""
        return (self.data_sets["arm"].isna() | self.data_sets["arm"].isin(["selected"])).to_numpy(np.bool_)

    @cached_property
    def null(self) -> Bools:
        """The data sets of the scenarios that never have a true edge."""
        return self.defined(FALSE_POSITIVES) & ~np.isin(self._place, self._place[self.defined(SKILL)])

    @cached_property
    def distinct(self) -> Bools:
        """False where data come again: under a further seed of a file, or another setting of a method."""
        again = self.data_sets.duplicated(["scenario", "arm", "seed", "data_id"]).to_numpy(np.bool_)
        return ~(again | self._further_seed)

    def scenarios_of(self, rows: Bools) -> list[str]:
        return [self.scenarios[place] for place in np.unique(self._place[rows])]

    @cached_property
    def families(self) -> dict[str, Bools]:
        return {name: self._family == code for code, name in enumerate(self.data_sets["family"].unique())}

    @cached_property
    def tracks(self) -> dict[str, Bools]:
        of_scenario = np.array([self.results.scenarios[name].track for name in self.scenarios], dtype=object)
        return {name: (of_scenario == name)[self._place] for name in dict.fromkeys(of_scenario)}

    def within(self, names: str | Iterable[str] | None) -> Bools:
        """The data sets of these scenarios, families or tracks, or else all."""
        if names is None:
            return np.ones(len(self.data_sets), dtype=np.bool_)
        chosen = np.zeros(len(self.data_sets), dtype=np.bool_)
        known = [*self.scenarios, *self.families, *self.tracks]
        for name in several(names):
            if name not in known:
                raise unknown_name("scenario, family or track", name, known)
            chosen |= self.of_scenario(name) | self.families.get(name, False) | self.tracks.get(name, False)
        return chosen

    def of_scenario(self, name: str) -> Bools:
        return np.asarray(self._place == (self.scenarios.index(name) if name in self.scenarios else -1))

    def by_track(self, within: Bools) -> dict[str, Bools]:
        """The chosen data sets of each track that has any."""
        if not within.any():
            raise InputError("name at least one scenario, family or track")
        return {name: within & rows for name, rows in self.tracks.items() if (within & rows).any()}

    def scores(self, metric: Metric, rows: Bools) -> Sample:
        """What the methods count as having scored on the chosen data sets."""
        return self.sample(self.counted(metric), rows, metric, self.answered(metric.name))

    def sample(
        self, values: Floats, rows: Bools, metric: Metric | None = None, answered: Floats | None = None
    ) -> Sample:
        """Average the chosen data sets within each unit. With none chosen, one empty unit stands in."""
        bounds = np.array([metric.bounds if metric else (-inf, inf)], dtype=np.float64)
        if not rows.any():
            empty = np.full((1, values.shape[1]), np.nan)
            none = np.zeros(empty.shape)
            return Sample(empty, none, np.ones(1, np.int64), bounds, Design([1], [0]), [""])
        at = np.flatnonzero(rows)
        starts = np.unique(self._unit[at], return_index=True)[1]
        places, first, units = np.unique(self._place[at[starts]], return_index=True, return_counts=True)
        design = Design(units, self._family[at[starts[first]]], np.flatnonzero(self._outside[places]))
        means, present = group_means(values[at], starts)
        counts = present.astype(np.float64) if answered is None else np.add.reduceat(answered[at], starts)
        bounds = bounds.repeat(len(starts), axis=0)
        if metric and metric.name == SKILL:
            bounds[:, 0] = np.fmax(np.fmin.reduceat(self._lowest_skill[at], starts), -inf)
        return Sample(means, counts, np.diff(starts, append=len(at)), bounds, design, self.scenarios_of(rows))

    def twins(self, arm: str, other: str) -> tuple[Ints, Ints]:
        """The data sets of one arm, and those of another arm with the same scenario, level and replicate."""
        if (arm, other) not in self._twins:
            group = self._apart_from_arm
            first, second = (np.flatnonzero(self.data_sets["arm"].isin([name])) for name in (arm, other))
            _, in_first, in_second = np.intersect1d(group[first], group[second], return_indices=True)
            self._twins[arm, other] = first[in_first], second[in_second]
        return self._twins[arm, other]

    @cached_property
    def _apart_from_arm(self) -> Ints:
        return _numbered(self.data_sets, _DATA_SET[:-1])

    @cached_property
    def _ok(self) -> Bools:
        return self._sums(self._run_is_ok) > 0

    @cached_property
    def _seconds(self) -> Floats:
        attempted = self.frame["status"].ne("not_applicable").to_numpy(np.bool_)
        seconds = self.frame["seconds"].to_numpy(np.float64, na_value=np.nan)
        return self._means(np.where(attempted, seconds, np.nan))[0]

    @cached_property
    def _further_seed(self) -> Bools:
        """On an outside file, unless each seed is another part of it."""
        whole = np.array([not self.results.scenarios[name].split for name in self.scenarios])[self._place]
        again = self.data_sets.duplicated([key for key in _DATA_SET if key != "seed"])
        return np.asarray(whole & (again & self.data_sets["data"].notna()).to_numpy(np.bool_))

    @cached_property
    def _density(self) -> Floats:
        """The share of pairs that are edges, which is the average precision of tying them all."""
        return self._tied("average_precision")

    @cached_property
    def _lowest_skill(self) -> Floats:
        densities, where = np.unique(self._density, return_inverse=True)
        return np.array([lowest_skill(each) if 0 < each < 1 else np.nan for each in densities])[where]

    def _tied(self, column: str) -> Floats:
        """By data set, the value of the answer that ties all pairs."""
        return self._ties[column] if column in self._ties else np.full(len(self.data_sets), np.nan)

    def _guessing(self, metric: Metric) -> Floats:
        """By data set: the tied answer's value, or else the declared guess."""
        tied, declared = (
            self._tied(metric.name),
            self._density if isinstance(metric.guess, str) else metric.guess,
        )
        return tied if declared is None else np.where(np.isnan(tied), declared, tied)

    def _guess(self, metric: Metric, own: Floats) -> Floats:
        """By data set: what guessing gets, or else the worst value."""
        end, worse = (metric.bounds[0], np.fmin) if metric.best == "high" else (metric.bounds[1], np.fmax)
        _, starts, scenario = np.unique(self._place, return_index=True, return_inverse=True)
        worst = worse.reduceat(worse.reduce(own, axis=1), starts)[scenario] if isinf(end) else end
        guess = self._guessing(metric)
        return np.where(np.isnan(guess), worst, guess)

    def _of_runs(self, column: str) -> Floats:
        values = self.frame[column].to_numpy(np.float64, na_value=np.nan) if column in self.frame else np.nan
        return np.where(self._run_is_ok & np.isfinite(values), values, np.nan)

    def _answers(self, column: str) -> tuple[Floats, Floats]:
        if column not in self._tables:
            self._tables[column] = self._means(self._of_runs(column))
        return self._tables[column]

    def _means(self, of_runs: Floats) -> tuple[Floats, Floats]:
        """By cell, the mean of the repeats that have a value, and their share."""
        present = ~np.isnan(of_runs)
        counts = self._sums(present)
        with np.errstate(invalid="ignore"):
            return self._sums(np.where(present, of_runs, 0)) / counts, counts / np.maximum(self.repeats, 1)

    def _sums(self, of_runs: NDArray[Any] | None) -> Floats:
        shape = len(self.data_sets), len(self.labels)
        return (
            np.bincount(self._cells, of_runs, shape[0] * shape[1])
            .reshape(shape)
            .astype(np.float64, copy=False)
        )


def _in_order(known: Iterable[str], column: "pd.Series[Any]") -> list[str]:
    present = set(column.unique())
    return [name for name in known if name in present]


def _numbered(frame: pd.DataFrame, keys: list[str]) -> Ints:
    """Number the distinct combinations of `keys` as they first appear."""
    return np.asarray(frame.groupby(keys, dropna=False, sort=False, observed=True).ngroup(), dtype=np.int64)
