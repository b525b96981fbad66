"""One LaTeX table for a paper, of chosen methods, metrics and scenarios."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple, get_args

import numpy as np

from lagbench.core.arguments import require_count, several
from lagbench.core.arrays import Bools
from lagbench.core.errors import InputError, unknown_name
from lagbench.core.messages import listed
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.statistics import paired_test
from lagbench.leaderboard.tables import contents
from lagbench.leaderboard.tables.latex import BEGIN_FLOAT, escaped, numbers
from lagbench.leaderboard.tables.text_table import ABSENT, OURS, Cell, estimated, named, number

Names = str | Iterable[str] | None
Spread = Literal["interval", "se", "none"]

_TOTAL = "total"
_MOST_DIGITS = 12
_SPREADS = {"interval": "Means with 95% intervals.", "se": "Means ± standard errors.", "none": "Means."}


@dataclass(frozen=True, kw_only=True)
class PaperTable:
    """The choices for one table.

    Parameters
    ----------
    metrics
        Each column has all of them, in this order. The default is the leaderboard's.
    methods
        The labels of the rows, in order. The default is all, ranked by the first column.
    columns
        Scenarios, families, tracks or "total", in order. The default is the total of each track.
    spread
        Beside each mean: its 95% "interval", ± its standard error ("se"), or "none".
    digits
        Decimal places.
    bold
        Whether the best of each column, and the methods that share its rank, are bold.
    caption
        Text. The explanation of the table's marks follows it.
    label
        The key for `\\ref`.
    names
        Text to show in place of the name of a method, a column or a metric.
    latex_names
        The same, but taken as LaTeX. Nothing else is.
    """

    metrics: Names = None
    methods: Names = None
    columns: Names = None
    spread: Spread = "interval"
    digits: int = 2
    bold: bool = True
    caption: str = ""
    label: str = ""
    names: Mapping[str, str] | None = None
    latex_names: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        if self.spread not in get_args(Spread):
            raise unknown_name("spread", self.spread, get_args(Spread))
        require_count("digits", self.digits, 0)
        if self.digits > _MOST_DIGITS:
            raise InputError(f"digits should be at most {_MOST_DIGITS}; got {self.digits}")
        if not re.fullmatch(r"[A-Za-z0-9:._/+-]*", self.label):
            raise InputError(f"label should hold only letters, digits and :._/+-; got {self.label!r}")

    def latex(self, tracks: Sequence[Standings]) -> str:
        """The table as a float. `Leaderboard.to_latex` calls this.

        Parameters
        ----------
        tracks
            The standings in each track.
        """
        runs = tracks[0].runs
        chosen = _known("method", self.methods, runs.labels)
        among = np.array([label in chosen for label in runs.labels]) if chosen else None
        groups = [*_groups(tracks, self.columns)]
        metrics = [runs.metrics[name] for name in _known("metric", self.metrics, runs.metrics)]
        columns = [
            _Column(group, Standings(runs, metric, group.rows, among))
            for group in groups
            for metric in metrics or [group.track.metric]
        ]
        shown = [column for column in columns if len(column.standings.shown)]
        if not shown:
            raise InputError("none of these methods has a value in these columns and metrics")
        ranked = (int(at) for column in shown for at in column.standings.shown)
        rows = [runs.labels.index(label) for label in chosen] or [*dict.fromkeys(ranked)]
        known = [*runs.labels, *runs.metrics, *runs.scenarios, *runs.families, *runs.tracks, _TOTAL]
        for renamed in filter(None, (self.names, self.latex_names)):
            _known("method, metric or column", [*renamed], known)
        return "\n".join(self._lines(columns, rows)) + "\n"

    def _lines(self, columns: "list[_Column]", rows: list[int]) -> Iterator[str]:
        runs = columns[0].standings.runs
        cells = [self._cells(column.standings) for column in columns]
        notes = " ".join(self._notes(columns, rows, "".join(each[at].text for each in cells for at in rows)))
        yield r"% Needs \usepackage{booktabs}. With graphicx, a table that is too wide shrinks to fit."
        yield BEGIN_FLOAT
        yield f"\\caption{{{escaped(notes)}}}" + f"\\label{{{self.label}}}" * bool(self.label) + r"\smallskip"
        yield r"\providecommand{\resizebox}[3]{#3}%"
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield f"\\begin{{tabular}}{{l{'c' * len(columns)}}}\n\\toprule"
        yield from self._header(columns)
        yield r"\midrule"
        best = [_best(column.standings) & self.bold for column in columns]
        for at in rows:
            label, tags = named(runs.results.methods[runs.labels[at]])
            # In someone else's paper, "ours" would name its authors.
            tags = tags.replace(OURS, "lagbench's own")
            values = (numbers(each[at], bold[at]) for each, bold in zip(cells, best, strict=True))
            yield " & ".join([f"{self._name(label)} {escaped(tags)}".strip(), *values]) + r" \\"
        yield "\\bottomrule\n\\end{tabular}}\n\\end{table}"

    def _header(self, columns: "list[_Column]") -> Iterator[str]:
        above, rules, below = [""], [], ["Method"]
        for _, members in groupby(columns, key=lambda column: id(column.group)):
            first, *others = members
            heading = self._name(first.group.name, first.group.heading)
            above.append(f"\\multicolumn{{{1 + len(others)}}}{{c}}{{{heading}}}")
            rules.append(f"\\cmidrule(lr){{{len(below) + 1}-{len(below) + 1 + len(others)}}}")
            for metric in (column.standings.metric for column in (first, *others)):
                arrow = {"high": r" $\uparrow$", "low": r" $\downarrow$"}.get(str(metric.best), "")
                below.append(self._name(metric.name, metric.title) + arrow)
        yield " & ".join(above) + r" \\" + "\n" + "".join(rules)
        yield " & ".join(below) + r" \\"

    def _name(self, name: str, default: str = "") -> str:
        if name in (latex := self.latex_names or {}):
            return f"{{{latex[name]}}}"
        return escaped((self.names or {}).get(name, default or name))

    def _cells(self, standings: Standings) -> list[Cell]:
        """By method. One that was not run on all of the column's data sets has no mean that compares."""
        errors = paired_test(standings.sample.values, standings.sample.design).error
        own = contents.knowing(standings.runs, standings.runs.scenarios_of(standings.rows))
        cells = [Cell(ABSENT)] * len(errors)
        for at in standings.ranked:
            mean, low, high, _ = (values[at] for values in standings.total)
            mark = "*" * bool(standings.coverage[at] < 1) + "†" * own[at]
            text, interval = estimated(mean, low, high, self.digits, mark)
            error = "" if np.isnan(errors[at]) else f"± {number(errors[at], self.digits)}"
            cells[at] = Cell(text, {"interval": interval, "se": error, "none": ""}[self.spread])
        return cells

    def _notes(self, columns: "list[_Column]", rows: list[int], texts: str) -> Iterator[str]:
        tracks = [column.standings for column in columns]
        yield from filter(None, [self.caption, _SPREADS[self.spread], *contents.incomplete(tracks[0].runs)])
        for metric in dict.fromkeys(each.metric for each in tracks if each.metric.has_target):
            yield f"{metric.title}: {metric.direction}."
        if self.bold:
            yield "Bold: the best, with the methods that share its rank (paired tests, Holm, 5%)."
        if any(each.sample.design.by_source for each in tracks):
            yield "Over several outside sources, each source is one unit."
        if lone := [group.heading for group, each in columns if len(each.ranked) and _is_lone(each)]:
            yield f"A single unit allows no spread and no test, in {listed([*dict.fromkeys(lone)])}."
        yield from (note for mark, note in contents.MARKS.items() if mark in texts)
        if ABSENT in texts:
            yield f"{ABSENT} No value, or not run on all of the data sets."
        for label, lines in contents.tuned_settings(tracks).items():
            if tracks[0].runs.labels.index(label) in rows:
                yield " ".join([f"Settings of {(self.names or {}).get(label, label)}:", *lines])


class _Group(NamedTuple):
    """The data sets of one track that a column's `name` stands for."""

    name: str
    heading: str
    track: Standings
    rows: Bools


class _Column(NamedTuple):
    group: _Group
    standings: Standings


def _groups(tracks: Sequence[Standings], names: Names) -> Iterator[_Group]:
    """A name that reaches into several tracks gives a column for each, since they have no total."""
    runs = tracks[0].runs
    known = [*runs.scenarios, *runs.families, *runs.tracks]
    for name in _known("column", names, [*known, _TOTAL]) or [""]:
        rows = runs.within(name if name in known else None)
        reached = [track for track in tracks if (track.within & rows).any()]
        if not reached:
            raise InputError(f"the column {name!r} is not among the scenarios of this leaderboard")
        for track in reached:
            if name in known:
                key = heading = f"{name} ({track.track})" if len(reached) > 1 else name
            else:
                key, heading = (track.track, track.track) if len(runs.tracks) > 1 else (_TOTAL, "Total")
            yield _Group(key, heading, track, track.within & rows)


def _known(kind: str, names: Names, known: Iterable[str]) -> list[str]:
    """The names in their order, each once."""
    given = [] if names is None else [*dict.fromkeys(several(names))]
    if names is not None and not given:
        raise InputError(f"name at least one {kind}")
    for name in given:
        if name not in known:
            raise unknown_name(kind, name, known)
    return given


def _is_lone(standings: Standings) -> bool:
    return max(standings.sample.design.sizes) == 1 and not standings.sample.design.by_source


def _best(standings: Standings) -> Bools:
    """By method. Without a test all would share the first rank, so there only the best mean counts."""
    first = (standings.rank == 1) & (standings.coverage > 0)
    if _is_lone(standings) and len(standings.ranked):
        merit = standings.sample.mean_merit(standings.metric).round(12)
        first &= merit == merit[standings.ranked[0]]
    return np.asarray(first)
