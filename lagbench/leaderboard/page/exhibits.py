"""The figures and tables of the page's later sections, as data for its script."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from lagbench.leaderboard.analysis import diagnostics
from lagbench.leaderboard.analysis.metric import FALSE_POSITIVES
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.page.figures import curves, file_name, totals
from lagbench.leaderboard.page.figures.selection import against_controls
from lagbench.leaderboard.page.scopes import Scopes
from lagbench.leaderboard.tables import contents
from lagbench.leaderboard.tables.text_table import Cell, TextTable, number
from lagbench.plot.data import time_courses_spec
from lagbench.plot.graphs import graph_spec, judged_links, true_links
from lagbench.plot.style import Spec

Exhibit = dict[str, Any]


def size_of(data: object) -> int:
    return len(json.dumps(data, separators=(",", ":")))


def tables(*given: TextTable) -> list[dict[str, Any]]:
    return [table._asdict() for table in given if table.rows]


def selection_costs(standings: Standings) -> list[Exhibit]:
    """Where nothing has an edge, the cost in false positives is among `selection_rates` already."""
    runs, metric = standings.runs, standings.metric
    found = diagnostics.selection_cost(runs, metric, standings.within)
    if not found.scenarios or (metric.name == FALSE_POSITIVES and runs.null[standings.within].all()):
        return []
    numbers = contents.selection_table(standings, found), contents.correction_table(standings)
    return _exhibit(
        "selection", f"What selection does to {metric.words}", against_controls(standings, found), *numbers
    )


def selection_rates(scopes: Scopes) -> dict[int, list[Exhibit]]:
    """By scope, the false positives of selected data and of their matched controls."""
    found: dict[int, list[Exhibit]] = {}
    for at, scope in scopes.analysed().items():
        track = scopes.tracks[scope.track]
        for kind, rates in diagnostics.selection_false_positives(scopes.runs, scope.within).items():
            spec = against_controls(track, rates, kind.where)
            table = contents.selection_false_positive_table(track, kind, rates)
            found.setdefault(at, []).extend(_exhibit(kind.name, f"False positives {kind.where}", spec, table))
    return found


def calibration(standings: Standings, favourites: list[str]) -> list[Exhibit]:
    """Whether the p-values and the probabilities hold, in one track."""
    found = []
    if kind := diagnostics.plainest(diagnostics.false_positives(standings.runs, standings.within)):
        table = contents.false_positive_table(standings, kind)
        about = (
            f"The share of absent edges with p ≤ 0.05, over all unselected data {kind}. "
            "A valid test stays at or below the dashed line."
        )
        found += _exhibit(
            "false_positives", "P-values", totals.false_positives(standings), table, about=about
        )
    spec = curves.calibration(standings, favourites)
    bins = [
        [
            Cell(row["method"]),
            Cell(number(row["stated"])),
            Cell(number(row["observed"])),
            Cell(str(row["pairs"])),
        ]
        for row in spec["datasets"]["rows"]
    ]
    table = TextTable("Pairs by stated probability", ["Method", "Stated", "Edges", "Pairs"], bins)
    about = "Pairs binned by the probability that a method states. A calibrated method follows the diagonal."
    return found + _exhibit("calibration", "Probabilities", spec, table, about=about)


def sweep_panels(scopes: Scopes, tracks: Sequence[Standings], favourites: list[str]) -> list[Exhibit]:
    return [
        {"name": file_name("sweep", each.title), "scenario": scopes.of_scenario[each.scenario]}
        | _packed(each.spec)
        for each in curves.sweeps(tracks, favourites)
    ]


def examples(scopes: Scopes, room: int) -> list[dict[str, Any]]:
    """As many as fit into `room` bytes."""
    runs, found = scopes.runs, []
    for name in runs.scenarios:
        data, answers = runs.results.example(name) or (None, {})
        if data is None or (truth := data.truth) is None:
            continue
        judged = {
            at: judged_links(answers[label], truth)
            for at, label in enumerate(runs.labels)
            if label in answers
        }
        rules = [*dict.fromkeys(rule for _, rule in judged.values())]
        example = {
            "scenario": scopes.of_scenario[name],
            "case": runs.results.example_cases.get(name, ""),
            "courses": time_courses_spec(data, list(range(min(len(truth.names), 3))), 8, 1200, wrap=1),
            "truth": _packed(graph_spec(truth.names, true_links(truth))),
            "answer": graph_spec(
                truth.names, dict.fromkeys(("found", "false", "missed"), truth.known & False)
            ),
            "rules": rules,
            # Each pair is source × variables + target.
            "answers": {
                at: {"rule": rules.index(rule)}
                | {kind: np.flatnonzero(links[kind]).tolist() for kind in links}
                for at, (links, rule) in judged.items()
            },
        }
        if (room := room - size_of(example)) < 0:
            break
        found.append(example)
    return found


def _exhibit(name: str, title: str, spec: Spec, *numbers: TextTable, about: str = "") -> list[Exhibit]:
    """A figure with its tables, or nothing if it has no data."""
    if not spec["datasets"]["rows"]:
        return []
    return [{"name": name, "title": title, "about": about, "tables": tables(*numbers), **_packed(spec)}]


def _packed(spec: Spec) -> dict[str, Any]:
    """With the names of the fields once, and not in every row."""
    rows = spec["datasets"]["rows"]
    return {
        "spec": spec | {"datasets": spec["datasets"] | {"rows": []}},
        "fields": [*rows[0]] if rows else [],
        "rows": [[*row.values()] for row in rows],
    }
