"""The leaderboard."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, fields
from functools import cached_property
from io import StringIO
from typing import TYPE_CHECKING, Any

import pandas as pd

from lagbench.core.errors import unknown_name
from lagbench.io import write_csv
from lagbench.leaderboard import frames
from lagbench.leaderboard.analysis import diagnostics
from lagbench.leaderboard.analysis.agreement import Agreement, agreements
from lagbench.leaderboard.analysis.metric import SKILL
from lagbench.leaderboard.analysis.paired_runs import Runs
from lagbench.leaderboard.analysis.published import Figure, benchmarks, credits_of
from lagbench.leaderboard.analysis.standings import Standings, by_track
from lagbench.leaderboard.tables import contents, latex, markup, outside, terminal
from lagbench.leaderboard.tables.paper import PaperTable
from lagbench.leaderboard.tables.text_table import Passage, TextTable
from lagbench.results.provenance import without_private_paths

if TYPE_CHECKING:
    import altair as alt
    from rich.console import RenderableType

    from lagbench.results.types import Results

# With more scenarios than this, the tables for people sum up by family.
_MOST_SCENARIOS = 9
_DECIMALS = 6
_CREDIT = ("citation", "licence", "protocol", "trust")


def rank(
    results: "Results", metric: str = SKILL, scenarios: str | Iterable[str] | None = None
) -> "Leaderboard":
    """Rank the methods by one metric in each track.

    Parameters
    ----------
    results
        What `lb.run` or `lb.load` returns.
    metric
        The metric to rank by. Where no scenario has an edge, the false-positive rate stands in for skill.
    scenarios
        The scenarios, families or tracks to keep. The default is all.
    """
    return Leaderboard(by_track(Runs(results), metric, scenarios))


class Leaderboard:
    """Methods ranked by one metric. It prints in a terminal, renders in a notebook, and exports.

    Each track has a ranking of its own. With several, they follow each other, and a frame's first column
    is `track`. `lb.rank` and `lb.report` return one.

    Parameters
    ----------
    tracks
        The standings in each track.
    """

    def __init__(self, tracks: Sequence[Standings]) -> None:
        self._tracks = tracks
        self._runs = tracks[0].runs

    @property
    def metric(self) -> str:
        """The name of the metric by which the first track is ranked."""
        return self._tracks[0].metric.name

    @property
    def tracks(self) -> "dict[str, Leaderboard]":
        """The leaderboard of each track alone."""
        return {standings.track: Leaderboard([standings]) for standings in self._tracks}

    def to_frame(self) -> pd.DataFrame:
        """One row a method, best first. `rank` is missing for a method that was not run on all data sets."""
        return self._stacked(frames.methods)

    def by_scenario(self) -> pd.DataFrame:
        """One row a scenario and method, with the mean and its interval."""
        return self._stacked(frames.scenarios)

    def by_family(self) -> pd.DataFrame:
        """One row a family and method, with the mean and its interval."""
        return self._stacked(frames.families)

    def pairwise(self) -> pd.DataFrame:
        """One row for each two ranked methods, the higher one first.

        `p_value` is adjusted by Holm's rule, and `p_better` is the chance of winning on one data set.
        """
        return self._stacked(frames.pairwise)

    def selection_cost(self) -> pd.DataFrame:
        """How much worse each method does on the arms `selected` and `corrected` than on their controls.

        `before correction` is the arm `selected` in only those scenarios that have a corrected one.
        """
        return self._stacked(frames.selection_cost)

    def false_positives(self) -> pd.DataFrame:
        """The share of absent edges with p ≤ 0.05: without edges, that under selection, and with edges.

        These kinds of data are from different scenarios. For what selection does to the share, see
        `selection_false_positives`.
        """
        return self._stacked(frames.false_positives)

    def selection_false_positives(self) -> pd.DataFrame:
        """The share of absent edges with p ≤ 0.05 on `selected` data and on their matched `control`.

        `low` and `high` bound the `rise`. The `metric` is `selected_false_positive_rate`, among the variables
        that a selection looks at, or `false_positive_rate`, in the scenarios without edges.
        """
        return self._stacked(frames.selection_false_positives)

    def repeat_variance(self) -> pd.DataFrame:
        """For each method with repeats, the variance of its score between them and between data sets."""
        return self._stacked(frames.repeat_variance)

    def tuned(self) -> pd.DataFrame:
        """The `setting` that tuning picked, for each tuned row and scenario."""
        return self._stacked(frames.tuned)

    def agreement(self) -> pd.DataFrame:
        """Spearman's correlation of each family's ranking with that of each other family and outside source.

        It is taken over the methods that are no baselines and were run on both, if there are three or more.
        """
        return self._agreement(limited=False)

    def published(self) -> pd.DataFrame:
        """The published means on outside scenarios and those measured here, best first."""
        rows = [
            (each.scenario, each.metric.name, *figure, each.published_in if figure.published else None)
            for each in benchmarks(self._tracks)
            for figure in each.figures
        ]
        return pd.DataFrame(rows, columns=["scenario", "metric", *Figure._fields, "published_in"])

    def credits(self) -> pd.DataFrame:
        """A row a source: its `citation`, `licence` and `protocol`, and the `trust` in its truth."""
        rows = [{"scenario": name, **asdict(credit)} for name, credit in credits_of(self._tracks).items()]
        return pd.DataFrame(rows, columns=["scenario", *_CREDIT])

    def figures(self) -> "dict[str, alt.TopLevelMixin]":
        """The report's figures by name. `figure.save("name.pdf")` writes SVG, PDF or PNG."""
        from lagbench.leaderboard.page.figures import figure_specs
        from lagbench.plot.style import chart

        return {name: chart(spec) for name, spec in figure_specs(self._tracks).items()}

    def to_markdown(self) -> str:
        """All of the report's tables as Markdown: the text of `leaderboard.md`."""
        return markup.markdown(
            f"Leaderboard of the suite {self._suite()}",
            [contents.extent(*self._tracks) + ".", *self._parts],
        )

    def to_latex(self, **table: Any) -> str:
        """Floats with booktabs tables, for `\\input`: all of the report's, or one for a paper.

        Parameters
        ----------
        **table
            Any of these makes it one table: `metrics`, `methods`, `columns`, `spread`, `digits`, `bold`,
            `caption`, `label`, `names` and `latex_names`. `lagbench.leaderboard.PaperTable` describes them.
        """
        known = [field.name for field in fields(PaperTable)]
        for name in table:
            if name not in known:
                raise unknown_name("option of a table", name, known)
        return PaperTable(**table).latex(self._tracks) if table else latex.floats(self._parts)

    def to_csv(self) -> str:
        """`to_frame`, with the columns `METRIC:SCENARIO`, `low:…`, `high:…` and, if tuned, `setting:…`."""
        text = StringIO()
        write_csv(self._stacked(frames.wide).round(_DECIMALS), text)
        return text.getvalue()

    def to_json(self) -> str:
        """Every frame, with the tracks, problems and provenance: the text of `leaderboard.json`."""
        tables = {
            "methods": self.to_frame(),
            "families": self.by_family(),
            "scenarios": self.by_scenario(),
            "pairwise": self.pairwise(),
            "selection_cost": self.selection_cost(),
            "false_positives": self.false_positives(),
            "selection_false_positives": self.selection_false_positives(),
            "repeat_variance": self.repeat_variance(),
            "tuned": self.tuned(),
            "agreement": self._agreement(limited=True),
            "published": self.published(),
            "credits": self.credits(),
        }
        document: dict[str, Any] = {
            "metric": self.metric,
            "tracks": [{"track": each.track, "metric": each.metric.name} for each in self._tracks],
            "provenance": asdict(self._runs.results.provenance),
            "problems": [without_private_paths(problem) for problem in self._runs.results.problems],
        }
        document |= {name: json.loads(frame.to_json(orient="records")) for name, frame in tables.items()}
        return json.dumps(document, indent=1, ensure_ascii=False) + "\n"

    def __repr__(self) -> str:
        return terminal.as_text(self._brief())

    def __rich__(self) -> "RenderableType":
        return terminal.renderable(self._brief())

    def _repr_html_(self) -> str:
        return markup.html(self._brief())

    def _suite(self) -> str:
        provenance = self._runs.results.provenance
        version = f", version {provenance.suite_version}" if provenance.suite_version else ""
        return provenance.suite + version

    @cached_property
    def _parts(self) -> list[TextTable | Passage]:
        tables = [
            *(table for each in self._tracks for table in (contents.main_table(each), *_details(each))),
            outside.agreement_table(self._tracks),
            *outside.published_tables(self._tracks),
        ]
        tuned = contents.tuned_settings(self._tracks, len(self._runs.scenarios))
        return [
            *(table for table in tables if table.rows),
            *(Passage(f"Settings of {label}", lines) for label, lines in tuned.items()),
            *outside.credit_passages(self._tracks),
        ]

    def _brief(self) -> list[TextTable | str]:
        """The rankings come last, where a terminal leaves them in view."""
        tables = [
            *(table for each in self._tracks for table in _details(each, brief=True)),
            *outside.published_tables(self._tracks, brief=True),
            outside.agreement_table(self._tracks),
        ]
        parts: list[TextTable | str] = [f"Suite {self._suite()}: {contents.extent(*self._tracks)}"]
        parts += [table for table in tables if table.rows]
        tuned = contents.tuned_settings(self._tracks)
        parts += [" ".join([f"Settings of {label}:", *lines]) for label, lines in tuned.items()]
        parts += outside.credit_line(self._tracks)
        for each in self._tracks:
            empty = (contents.titled(each, note) for note in contents.notes(each))
            parts += [contents.main_table(each)] if len(each.shown) else empty
        return parts

    def _stacked(self, frame_of: Callable[[Standings], pd.DataFrame]) -> pd.DataFrame:
        if len(self._tracks) == 1:
            return frame_of(self._tracks[0])
        parts = {each.track: frame_of(each) for each in self._tracks}
        filled = {track: frame for track, frame in parts.items() if len(frame)} or parts
        return pd.concat(filled, names=["track"]).copy().reset_index("track").reset_index(drop=True)

    def _agreement(self, limited: bool) -> pd.DataFrame:
        return pd.DataFrame(agreements(self._tracks, limited), columns=list(Agreement._fields))


def _details(standings: Standings, brief: bool = False) -> Iterator[TextTable]:
    many = len(standings.by_scenario) > _MOST_SCENARIOS
    if by_family := many and len(standings.by_family) > 1:
        yield contents.family_table(standings, intervals=not brief)
    if len(standings.by_scenario) > 1 and not (brief and by_family):
        # In a terminal, the intervals of five sources would take three tables.
        crowded = many or len(standings.runs.tracks) > 1
        yield contents.scenario_table(standings, intervals=not (brief and crowded))
    runs, within = standings.runs, standings.within
    yield contents.selection_table(standings, diagnostics.selection_cost(runs, standings.metric, within))
    if not brief:
        yield contents.correction_table(standings)
    rates = [*diagnostics.selection_false_positives(runs, within).items()]
    for kind, found in rates[:1] if brief else rates:
        yield contents.selection_false_positive_table(standings, kind, found)
    yield contents.false_positive_table(standings)
    yield contents.repeat_table(standings)
