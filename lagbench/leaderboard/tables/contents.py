"""The tables that sum up standings."""

from collections.abc import Iterator, Sequence

import numpy as np

from lagbench.core.messages import counted, listed
from lagbench.leaderboard.analysis.diagnostics import (
    AMONG_SELECTED,
    NO_EDGES,
    AbsentEdges,
    SelectionCost,
    correction,
    false_positives,
    spreads,
)
from lagbench.leaderboard.analysis.metric import Metric
from lagbench.leaderboard.analysis.paired_runs import Means, Runs
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.tables.text_table import (
    ABSENT,
    Cell,
    TextTable,
    duration,
    estimated,
    knows_simulator,
    named,
    number,
    percent,
)
from lagbench.results.provenance import without_private_paths

MARKS = {
    "*": "* The method did not answer all of the data sets.",
    "†": "† The method fits the model that made the data.",
}


def main_table(standings: Standings) -> TextTable:
    metric, total = standings.metric, standings.total
    columns = {
        metric.title: [estimated(*each, 3) for each in zip(total.mean, total.low, total.high, strict=True)]
    }
    if standings.sample.design.by_source:
        columns["Places"] = [Cell(text) for text in places(standings)]
    if (standings.coverage[standings.shown] < 1).any():
        columns["Coverage"] = [Cell(percent(share)) for share in standings.coverage]
    if standings.failures.any():
        columns["Failed"] = [Cell(str(count)) for count in standings.failures]
    columns["Time"] = [Cell(duration(seconds)) for seconds in standings.seconds]
    rows = [
        [
            Cell(number(standings.rank[at], 0)),
            _name(standings, at),
            *(cells[at] for cells in columns.values()),
        ]
        for at in standings.shown
    ]
    interval = "" if np.isnan(total.low).all() else " with its 95% interval"
    title = titled(standings, f"Mean {metric.words}{interval}; {metric.direction}")
    labels = (standings.runs.labels[at] for at in standings.shown)
    said = [*notes(standings)]
    if ours := [label for label in labels if standings.runs.results.methods[label].ours]:
        said.append(f"Ours means by the authors of this benchmark: {listed(ours)}.")
    return TextTable(title, ["Rank", "Method", *columns], rows, said, 1, len(standings.ranked))


def titled(standings: Standings, title: str) -> str:
    """With the track, if the results have several."""
    return f"Track {standings.track}. {title}" if len(standings.runs.tracks) > 1 else title


def places(standings: Standings) -> list[str]:
    """By method, the range of its places in single scenarios."""
    return [
        "–".join(dict.fromkeys(number(place, 0) for place in ends))
        for ends in zip(*standings.places, strict=True)
    ]


def notes(standings: Standings) -> Iterator[str]:
    """What a reader must know of a ranking, in whatever format it is shown."""
    runs, metric = standings.runs, standings.metric
    yield from incomplete(runs)
    if len(standings.shown):
        yield from _certainty(standings)
    if 1 < len(np.unique(standings.sample.design.families)) < len(standings.sample.scenarios):
        yield "Each family of scenarios weighs the same."
    if len(standings.shown) > len(standings.ranked):
        yield "Unranked methods were not run on all data sets, so their means are not comparable."
    if (standings.coverage[standings.shown] < 1).any():
        yield "Coverage is the share of data sets on which the method's own answer could be scored."
        yield missing_answers(metric)
    machines = dict.fromkeys(runs.results.methods[runs.labels[at]].published_on for at in standings.shown)
    if published := "; ".join(filter(None, machines)):
        yield f"Published rows came with lagbench, and their times are those on: {published}."
    own = knowing(runs, runs.scenarios_of(standings.rows))
    if fitting := [runs.labels[at] for at in standings.shown if own[at]]:
        yield f"Some of the data come from the very model fitted by {listed(fitting)}."
    failed = [f" ({count} failed)" if count else "" for count in standings.failures]
    unshown = np.setdiff1d(standings.order, standings.shown)
    if without := [runs.labels[at] + failed[at] for at in unshown]:
        yield f"No {metric.words} for {listed(without)}."
    if skipped := runs.scenarios_of(standings.skipped):
        yield f"Left out, as no method has a value: data sets of {listed(skipped)}."
    if null := runs.scenarios_of(standings.within & runs.null & ~runs.defined(standings.metric.name)):
        yield f"Left out: {counted(len(null), 'scenario')} without edges."


def incomplete(runs: Runs) -> Iterator[str]:
    if problems := runs.results.problems:
        more = f" (and {counted(len(problems) - 1, 'further problem')})" if problems[1:] else ""
        yield f"Incomplete: {without_private_paths(problems[0])}{more}."


def _certainty(standings: Standings) -> Iterator[str]:
    """What the intervals and ranks rest on."""
    design = standings.sample.design
    if design.by_source:
        yield (
            f"The data of one source are not independent, so intervals and tests take each of the "
            f"{len(design.sources)} outside sources as one unit. Places are a method's best and worst in a "
            "single scenario."
        )
    elif max(design.sizes) == 1:
        lone = (
            "one file, whose parts and seeds are not independent,"
            if len(design.sources)
            else "one data set a scenario"
        )
        yield f"With {lone} there are no intervals or tests, so ranks are shared."
        return
    if len(standings.ranked) < 2:
        return
    if design.by_source and not standings.beats[standings.ranked].any():
        yield (
            "So few sources show no two methods to differ (paired tests, Holm, 5%): all share rank 1, "
            "in the order of their means."
        )
    else:
        yield (
            "Methods of one rank cannot be told apart (paired tests, Holm, 5%). The next rank starts at the "
            "first method shown to be worse than one of them."
        )


def lone_files(standings: Standings) -> list[str]:
    """Why some outside scenarios have no interval of their own."""
    sample = standings.sample
    lone = [sample.scenarios[at] for at in sample.design.sources if sample.design.sizes[at] == 1]
    return [f"No interval for {listed(lone)}: one file, with all its parts and seeds, is one unit."] * bool(
        lone
    )


def missing_answers(metric: Metric) -> str:
    """How the data sets count that a method did not answer."""
    missing = "A run that was declined, failed or has no value"
    if metric.has_target:
        return f"{missing} is left out of the mean, and ranks as far from {metric.best:g} as can be."
    return f"{missing} counts as guessing, or as the worst value where a guess has none."


def scenario_table(standings: Standings, intervals: bool = True) -> TextTable:
    columns = {
        name: _cells(means, knowing(standings.runs, [name]), intervals)
        for name, means in standings.by_scenario.items()
    }
    table = _breakdown(standings, f"{standings.metric.title} by scenario", columns)
    return table._replace(notes=[*table.notes, *lone_files(standings)]) if intervals else table


def family_table(standings: Standings, intervals: bool = True) -> TextTable:
    runs, columns = standings.runs, {}
    for name, means in standings.by_family.items():
        scenarios = runs.scenarios_of(standings.rows & runs.families[name])
        columns[name] = _cells(means, knowing(runs, scenarios), intervals)
    return _breakdown(standings, f"{standings.metric.title} by family of scenarios", columns)


def selection_table(standings: Standings, found: SelectionCost) -> TextTable:
    change = "loss in {} against" if found.metric.best == "high" else "rise in {} over"
    title = f"Selection cost: the {change.format(found.metric.words)} the matched control"
    return _estimates(standings, title, {"Cost": found.cost})


def selection_false_positive_table(
    standings: Standings, kind: AbsentEdges, found: SelectionCost
) -> TextTable:
    columns = {"Matched control": found.control, "Selected": found.selected, "Rise": found.cost}
    title = f"Share of absent edges with p ≤ 0.05 {kind.where}; 0.05 is right"
    table = _estimates(standings, title, columns)
    about = (
        f"A matched control is the same system and as much data, not selected. In {listed(found.scenarios)}."
    )
    if kind == AMONG_SELECTED:
        about += " Selected variables are those that the selection looks at."
    return table._replace(notes=[about, *table.notes])


def correction_table(standings: Standings) -> TextTable:
    before, after = correction(standings.runs, standings.metric, standings.within)
    title = f"Selection cost where it can be corrected: {listed(after.scenarios)}"
    return _estimates(standings, title, {"Before correction": before.cost, "After correction": after.cost})


def false_positive_table(standings: Standings, kind: str = NO_EDGES) -> TextTable:
    """Selected data are not in it: they compare with their matched controls, not with other scenarios."""
    rates = false_positives(standings.runs, standings.within)
    title = f"Share of absent edges with p ≤ 0.05 on all unselected data {kind}; 0.05 is right"
    return _estimates(standings, title, {"Share": rates[kind]} if kind in rates else {})


def repeat_table(standings: Standings) -> TextTable:
    found = spreads(standings.runs, standings.metric, standings.within)
    rows = [
        [
            _name(standings, at),
            Cell(str(spread.repeats)),
            *(Cell(number(variance**0.5, 3)) for variance in spread[1:]),
            Cell(ABSENT if np.isnan(spread.share_of_repeats) else f"{spread.share_of_repeats:.0%}"),
        ]
        for at in standings.order
        if (spread := found.get(at))
    ]
    return TextTable(
        titled(standings, f"Standard deviation of {standings.metric.words} within a scenario and level"),
        ["Method", "Repeats", "Between repeats", "Between data sets", "Variance from repeats"],
        rows,
        ["Of the runs that have an answer. That between data sets is net of the repeats' part in it."],
    )


def tuned_settings(tracks: Sequence[Standings], most: int = 4) -> dict[str, list[str]]:
    """By tuned row, a sentence for each setting that was picked, with at `most` so many of its scenarios."""
    picked: dict[str, dict[str, dict[str, None]]] = {}
    for standings in tracks:
        for label, scenario, spec in standings.tuned:
            picked.setdefault(label, {}).setdefault(spec, {})[scenario] = None
    return {
        label: [f"{spec} in {listed([*names], most)}." for spec, names in specs.items()]
        for label, specs in picked.items()
    }


def extent(*tracks: Standings) -> str:
    runs, within = tracks[0].runs, np.any([track.within for track in tracks], axis=0)
    counts = {
        "method": len({at for track in tracks for at in track.order}),
        **({"track": len(tracks)} if len(tracks) > 1 else {}),
        "scenario": len(runs.scenarios_of(within)),
        "data set": int((within & runs.distinct).sum()),
    }
    return ", ".join(counted(count, noun) for noun, count in counts.items())


def _name(standings: Standings, at: int) -> Cell:
    return named(standings.runs.results.methods[standings.runs.labels[at]])


def knowing(runs: Runs, scenarios: list[str]) -> list[bool]:
    """By method: whether it fits the model of any of these scenarios."""
    methods = (runs.results.methods[label] for label in runs.labels)
    return [
        bool(method.simulator)
        and any(knows_simulator(method, runs.results.scenarios[name]) for name in scenarios)
        for method in methods
    ]


def _cells(means: Means, own: Sequence[bool] = (), intervals: bool = True) -> list[Cell]:
    cells = (
        estimated(mean, low, high, mark="*" * (coverage < 1) + "†" * bool(own and own[at]))
        for at, (mean, low, high, coverage) in enumerate(np.transpose(means).tolist())
    )
    return [cell if intervals else Cell(cell.text) for cell in cells]


def _estimates(standings: Standings, title: str, columns: dict[str, Means]) -> TextTable:
    """Without the columns and the methods that have no value."""
    cells = {name: _cells(means) for name, means in columns.items() if not np.isnan(means.mean).all()}
    valued = [at for at in standings.order if any(each[at].text != ABSENT for each in cells.values())]
    return _table(standings, title, cells, valued)


def _breakdown(standings: Standings, title: str, columns: dict[str, list[Cell]]) -> TextTable:
    return _table(standings, title, columns, standings.shown.tolist())._replace(apart=len(standings.ranked))


def _table(standings: Standings, title: str, columns: dict[str, list[Cell]], methods: list[int]) -> TextTable:
    rows = [[_name(standings, at), *(cells[at] for cells in columns.values())] for at in methods]
    used = "".join(cell.text for row in rows for cell in row[1:])
    return TextTable(
        titled(standings, title),
        ["Method", *columns],
        rows,
        [note for mark, note in MARKS.items() if mark in used],
    )
