"""The tables that look beyond one ranking: agreement between rankings, published figures and credits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan

from lagbench.core.messages import listed
from lagbench.leaderboard.analysis.agreement import (
    MOST_FAMILIES,
    MOST_SOURCES,
    Agreement,
    agreements,
    is_abridged,
)
from lagbench.leaderboard.analysis.published import Benchmark, Figure, benchmarks, credits_of
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.tables.contents import MARKS
from lagbench.leaderboard.tables.text_table import ABSENT, Cell, Passage, TextTable, estimated, named, number
from lagbench.results.types import Results

_SCALE_CONTROL = "variance_order"
_BEST_IN_BRIEF = 3


def agreement_table(tracks: Sequence[Standings]) -> TextTable:
    found = agreements(tracks)
    cells = {(each.kind, each.other, each.family): Cell(number(each.spearman)) for each in found}
    # Families come in the same order down the side as along the top.
    families = [*dict.fromkeys(each.family for each in found)]
    groups = [("family", name) for name in families if any(key[:2] == ("family", name) for key in cells)]
    sources = [*dict.fromkeys(key[:2] for key in cells if key[0] == "source")]
    rows = [
        [Cell(name), *(cells.get((kind, name, family), Cell(ABSENT)) for family in families)]
        for kind, name in groups + sources
    ]
    return TextTable(
        "How far a ranking carries: rank agreement, from 1 (the same order) to -1 (the reverse)",
        ["Family or source" if sources else "Family", *families],
        rows,
        [*_agreement_notes(tracks, found)] if found else [],
        apart=len(groups) if sources else None,
    )


def published_tables(tracks: Sequence[Standings], brief: bool = False) -> list[TextTable]:
    return [_published_table(each, tracks[0].runs.results, brief) for each in benchmarks(tracks)]


def credit_passages(tracks: Sequence[Standings]) -> list[Passage]:
    return [
        Passage(
            f"Source of {name}",
            [
                credit.citation,
                f"Licence: {credit.licence}",
                f"Protocol: {credit.protocol}",
                f"Truth: {credit.trust}",
            ],
        )
        for name, credit in credits_of(tracks).items()
    ]


def credit_line(tracks: Sequence[Standings]) -> list[str]:
    names = [*credits_of(tracks)]
    return [f"Other people's data, which the report credits: {listed(names, 12)}."] if names else []


def _agreement_notes(tracks: Sequence[Standings], found: list[Agreement]) -> Iterator[str]:
    counts = sorted(each.methods for each in found)
    methods = f"{counts[0]} to {counts[-1]}" if counts[0] < counts[-1] else counts[0]
    by_chance = min(1.96 / (counts[0] - 1) ** 0.5, 1)
    yield (
        f"Spearman's correlation over the {methods} methods that are no baselines and were run on both. "
        f"Unrelated rankings of {counts[0]} reach about ±{by_chance:.1f} by chance."
    )
    if any(each.kind == "source" for each in found):
        yield "An outside source is set against the rest of its own family."
    if is_abridged(tracks):
        yield f"Shown: the first {MOST_FAMILIES} families and {MOST_SOURCES} sources."


def _published_table(benchmark: Benchmark, results: Results, brief: bool) -> TextTable:
    def is_scale_control(figure: Figure) -> bool:
        return (
            not figure.published and results.methods[figure.method].spec.partition("[")[0] == _SCALE_CONTROL
        )

    figures, title = (
        benchmark.figures,
        f"{benchmark.metric.title} on {benchmark.scenario}, beside published figures",
    )
    if brief:
        kinds = ([each for each in figures if each.published == kind] for kind in (True, False))
        best = [each for kind in kinds for each in kind[:_BEST_IN_BRIEF]]
        figures = [each for each in figures if each in best or is_scale_control(each)]
        title += f"; the best {_BEST_IN_BRIEF} of each" * (len(figures) < len(benchmark.figures))
    rows = [
        [
            Cell(each.method, "(published)")
            if each.published
            else named(replace(results.methods[each.method], published_on=None)),
            estimated(each.mean, each.low, each.high, 3, "*" * (each.coverage < 1)),
        ]
        for each in figures
    ]
    notes = [f"Published: {benchmark.published_in}"] if benchmark.published_in else []
    notes.append(
        f"{_SCALE_CONTROL} uses only the variables' scales, so a score that does not beat it shows nothing."
        if any(map(is_scale_control, figures))
        else f"The baseline {_SCALE_CONTROL} was not run; it shows what the variables' scales alone give."
    )
    if all(isnan(each.low) for each in figures):
        notes.append("One file, with all its parts and seeds, is one unit and has no interval.")
    notes += [MARKS["*"]] * any(each.coverage < 1 for each in figures)
    return TextTable(title, ["Method", benchmark.metric.title], rows, notes)
