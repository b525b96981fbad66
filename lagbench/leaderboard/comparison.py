"""Is one method better than another, where, and how surely."""

from collections.abc import Iterable
from math import ceil, isnan
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from lagbench.core.arrays import Bools
from lagbench.core.errors import InputError, unknown_name
from lagbench.core.messages import counted, listed
from lagbench.leaderboard.analysis.duels import Duels, Leads
from lagbench.leaderboard.analysis.metric import SKILL, Metric
from lagbench.leaderboard.analysis.paired_runs import Runs
from lagbench.leaderboard.statistics import ALPHA, units_to_settle
from lagbench.leaderboard.tables import markup, terminal
from lagbench.leaderboard.tables.contents import missing_answers
from lagbench.leaderboard.tables.text_table import Cell, TextTable, estimated, number, percent

if TYPE_CHECKING:
    from rich.console import RenderableType

    from lagbench.results.types import Results

_UNDECIDED = "not distinguishable"
_MOST_SEEDS = 1000


class Finding(NamedTuple):
    """The first method against the second.

    Attributes
    ----------
    first, second
        Their means, on the data sets that both were run on.
    difference
        The lead of the first, which is positive where it is better.
    low, high
        The 95% interval of the difference.
    p_value
        Of the paired test, adjusted by Holm's rule over the track's total and its scenarios.
    p_better
        The chance that the first wins on one data set, a tie counting half.
    verdict
        "better", "worse" or "not distinguishable".
    units
        The number of seeds, outside files or outside sources. Of scenarios that differ in size, the largest.
    needed
        About how many units would settle an open verdict. Smaller scenarios must grow in proportion.
    """

    first: float
    second: float
    difference: float
    low: float
    high: float
    p_value: float
    p_better: float
    verdict: str
    units: int
    needed: int | None


def compare(
    results: "Results",
    first: str,
    second: str,
    metric: str = SKILL,
    scenarios: str | Iterable[str] | None = None,
) -> "Comparison":
    """Compare two methods on the data sets that both were run on, in each track and each scenario.

    Parameters
    ----------
    results
        What `lb.run` or `lb.load` returns.
    first, second
        The labels of the methods.
    metric
        The metric to compare by.
    scenarios
        The scenarios, families or tracks to keep. The default is all.
    """
    runs = Runs(results)
    for label in (first, second):
        if label not in runs.labels:
            raise unknown_name("method", label, runs.labels)
    if first == second:
        raise InputError(f"name two different methods; got {first!r} twice")
    pair, tracks = [runs.labels.index(label) for label in (first, second)], {}
    chosen = runs.by_track(runs.within(scenarios))
    for name, within in chosen.items():
        by = runs.metric(metric, within)
        paired = within & runs.scored & runs.asked[:, pair].all(axis=1)
        if runs.answered(by.name)[paired][:, pair].any():
            tracks[name] = _InTrack(runs, (first, second), by, within & runs.scored)
    if not tracks:
        raise InputError(
            f"there is no data set on which both {first!r} and {second!r} were run, "
            f"and either has a {by.words}"
        )
    return Comparison(tracks, [name for name in chosen if name not in tracks])


class Comparison:
    """What `lb.compare` found. As text it says the same in words.

    Attributes
    ----------
    tracks
        The `Finding` over all scenarios of each track.
    scenarios
        The `Finding` in each scenario.
    """

    def __init__(self, tracks: "dict[str, _InTrack]", left_out: list[str]) -> None:
        self._tracks, self._left_out = tracks, left_out
        self.tracks = {name: track.overall for name, track in tracks.items()}
        self.scenarios = {name: found for track in tracks.values() for name, found in track.scenarios.items()}

    @property
    def overall(self) -> Finding:
        """The finding over all scenarios, which must be of one track."""
        if len(self.tracks) > 1:
            raise InputError(
                f"there is no total across the tracks {listed(list(self.tracks))}; "
                "take one from .tracks, or name it in scenarios="
            )
        return next(iter(self.tracks.values()))

    def to_frame(self) -> pd.DataFrame:
        """One row a scenario, with the fields of its `Finding`, after its `track` if there are several."""
        frame = pd.DataFrame(
            {"track": track, "scenario": name, **found._asdict()}
            for track, within in self._tracks.items()
            for name, found in within.scenarios.items()
        ).astype({"needed": "Int64"})
        return frame if len(self.tracks) > 1 else frame.drop(columns="track")

    def __repr__(self) -> str:
        return terminal.as_text(self._parts())

    def __rich__(self) -> "RenderableType":
        return terminal.renderable(self._parts())

    def _repr_html_(self) -> str:
        return markup.html(self._parts())

    def _parts(self) -> list[TextTable | str]:
        named = len(self._tracks) + len(self._left_out) > 1
        parts = [
            part
            for name, track in self._tracks.items()
            for part in track.parts(f"In the track {name}" if named else "Overall")
        ]
        return [
            *parts,
            *(f"In the track {name} the two share no scored data set." for name in self._left_out),
        ]


class _InTrack:
    def __init__(self, runs: Runs, labels: tuple[str, str], metric: Metric, within: Bools) -> None:
        self._runs, self._labels, self._metric = runs, labels, metric
        pair = [runs.labels.index(label) for label in labels]
        asked, defined = runs.asked[:, pair], within & runs.defined(metric.name)
        rows = defined & asked.all(axis=1)
        answered = runs.answered(metric.name)[:, pair]
        self._unpaired = asked[defined & ~rows & runs.distinct].sum(axis=0)
        self._coverage = answered[rows].mean(axis=0)
        self._design = runs.scores(metric, rows).design

        total, parts = Duels(runs, metric, np.array(pair[:1]), np.array(pair[1:])).judged(rows)
        level = ALPHA / (len(parts) + (len(parts) > 1))
        self.overall = _finding(total, level)
        self.scenarios = {name: _finding(part, level) for name, part in parts.items()}

    def parts(self, where: str) -> list[TextTable | str]:
        tables = [
            self._table(verdict) for verdict in ("better", "worse", _UNDECIDED) if len(self.scenarios) > 1
        ]
        return [self._verdict(where), *(table for table in tables if table.rows), self._caveats()]

    def _verdict(self, where: str) -> str:
        (first, second), found = self._labels, self.overall
        unit = "source" if self._design.only_sources else self._unit(self.scenarios)
        relation = f"{_UNDECIDED} from" if found.verdict == _UNDECIDED else f"{found.verdict} than"
        text = (
            f"{where}, {first} is {relation} {second}: its mean {self._metric.words} is "
            f"{number(found.first, 3)} against {number(found.second, 3)}."
        )
        if isnan(found.p_value):
            lone = "One file, with all its parts and seeds," if unit == "file" else "One data set a scenario"
            return f"{text} {lone} allows no test; that takes more {unit}s."
        p_value = "< 0.001" if found.p_value < 0.001 else f"= {found.p_value:.3f}"
        verb, sign = ("leads", 1) if found.difference >= 0 else ("trails", -1)
        low, high = (number(bound, 3) for bound in sorted([sign * found.low, sign * found.high]))
        interval = "" if isnan(found.low) else f"95% interval {low} to {high}, "
        text += (
            f" It {verb} by {number(abs(found.difference), 3)} ({interval}p {p_value}), "
            f"and wins on {found.p_better:.0%} of the data sets, a tie counting half."
        )
        if found.verdict != _UNDECIDED:
            return text
        if found.needed is None or found.needed > _MOST_SEEDS:
            return f"{text} The gap is so small that {counted(_MOST_SEEDS, unit)} would hardly settle it."
        sizes = {(each.units, self._unit([name])) for name, each in self.scenarios.items()}
        if unit != "source" and len(sizes) > 1:
            more = f"{ceil(found.needed / found.units)} times the data sets of each scenario"
            return f"{text} If that gap is real, about {more} would settle it."
        needed = counted(found.needed, unit)
        return f"{text} If that gap is real, about {needed} would settle it (now {found.units})."

    def _table(self, verdict: str) -> TextTable:
        rows = []
        for name, found in self.scenarios.items():
            if found.verdict == verdict:
                lead = estimated(found.difference, found.low, found.high)
                means = (Cell(number(mean)) for mean in (found.first, found.second))
                rows.append([Cell(name), *means, lead, Cell(f"{found.p_better:.0%}"), self._to_settle(name)])
        table = TextTable(
            f"{self._labels[0]} is {verdict} in {counted(len(rows), 'scenario')}",
            ["Scenario", *self._labels, "Lead", "Wins", "To settle"],
            rows,
        )
        return table if verdict == _UNDECIDED else table.columns(range(1, 5))

    def _to_settle(self, scenario: str) -> Cell:
        found, unit = self.scenarios[scenario], self._unit([scenario])
        if found.units == 1:
            return Cell(f"more {unit}s")
        if found.needed is None:
            return Cell("equal")
        return Cell(f">{_MOST_SEEDS} {unit}s" if found.needed > _MOST_SEEDS else f"~{found.needed} {unit}s")

    def _unit(self, scenarios: Iterable[str]) -> str:
        """More seeds on the same outside file add nothing."""
        return "file" if all(self._runs.results.scenarios[name].outside for name in scenarios) else "seed"

    def _caveats(self) -> str:
        sentences = ["Verdicts rest on paired tests at 5%."]
        if len(self.scenarios) > 1:
            sentences = [
                "Verdicts rest on paired tests at 5%, with Holm's correction over all of them; the intervals "
                "have no such correction."
            ]
        if self._design.by_source:
            sentences.append("In the total, each outside source is one unit; within a source, each file is.")
        for label, coverage, unpaired in zip(self._labels, self._coverage, self._unpaired, strict=True):
            if coverage < 1:
                sentences.append(f"{label} answered {percent(coverage)} of the data sets.")
            if unpaired:
                sentences.append(f"Left out: {counted(unpaired, 'data set')} that only {label} was run on.")
        if (self._coverage < 1).any():
            sentences.append(missing_answers(self._metric))
        return " ".join(sentences)


def _finding(leads: Leads, level: float) -> Finding:
    """Of the only pair. `level` is what the strictest of its tests must reach."""
    first, second, gap, low, high, p_value, p_better, error, units = np.ravel(leads).tolist()
    verdict = {1: "better", -1: "worse", 0: _UNDECIDED}[leads.verdicts.item()]
    needed = units_to_settle(gap, error, int(units), level) if verdict == _UNDECIDED else None
    return Finding(first, second, gap, low, high, p_value, p_better, verdict, int(units), needed)
