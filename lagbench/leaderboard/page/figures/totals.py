"""Figures with one row a method: means, heat maps and false-positive rates."""

import numpy as np

from lagbench.leaderboard.analysis import diagnostics
from lagbench.leaderboard.analysis.paired_runs import Means
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.page.figures._marks import (
    METHODS,
    ROW,
    TOOLTIP,
    WIDTH,
    display_names,
    dots,
    footnotes,
    records_of,
    reference_line,
    spans,
    with_roles,
)
from lagbench.leaderboard.tables import contents
from lagbench.leaderboard.tables.text_table import TextTable, one_line
from lagbench.metrics.decisions import LEVEL
from lagbench.plot.style import INK, Spec, category, layer, quantity, rows

HEAT = ("#f7f9fb", "#c6dbef", "#6baed6", "#2171b5", "#08306b")


def overview(standings: Standings) -> Spec:
    metric = standings.metric
    title = f"mean {metric.words}" + ("" if np.isnan(standings.total.low).all() else ", 95% interval")
    totals = _intervals(standings, title, standings.total, standings.runs.chance(metric, standings.rows))
    records = totals.pop("datasets")["rows"]
    families = heat_map(standings, standings.by_family, contents.family_table(standings))
    families["encoding"]["y"] = category(
        "method", axis=None, scale={"domain": [row["method"] for row in records]}
    )
    datasets = {"rows": records, "cells": families.pop("datasets")["rows"]}
    halves = [totals | {"width": 280}, families | {"data": {"name": "cells"}}]
    return {
        "title": {
            "text": one_line(
                contents.titled(standings, f"The suite {standings.runs.results.provenance.suite}")
            ),
            "subtitle": f"{contents.extent(standings)}; {metric.direction}",
        },
        "padding": 16,
        "hconcat": halves,
        "datasets": datasets,
        "resolve": {"scale": {"color": "independent", "shape": "independent"}},
    }


def heat_map(standings: Standings, estimates: dict[str, Means], table: TextTable) -> Spec:
    """`table` holds the same means as text, with their marks."""
    names = display_names(standings.runs)
    texts = {names[at]: row[1:] for at, row in zip(standings.shown, table.rows, strict=True)}
    means = np.array([estimate.mean for estimate in estimates.values()])
    merit = standings.metric.merit(means, means)
    shades = (merit - np.nanmin(merit)) / (np.nanmax(merit) - np.nanmin(merit) or 1.0)
    records = [
        record | {"text": texts[record["method"]][index].text.replace("-", "−")}
        for index, (name, estimate) in enumerate(estimates.items())
        for record in records_of(standings, estimate, column=one_line(name), shade=shades[index])
    ]
    order = {"domain": [names[at] for at in standings.shown]}
    above = {"orient": "top", "labelAngle": -40, "labelAlign": "left", "ticks": False, "domain": False}
    ink = {"condition": {"test": "datum.shade > 0.62", "value": "white"}, "value": INK}
    fill = quantity("shade", scale={"domain": [0, 1], "range": list(HEAT), "interpolate": "rgb"}, legend=None)
    return {
        **rows(records),
        "encoding": {"x": category("column", sort=None, axis=above), "y": METHODS | {"scale": order}},
        "layer": [
            layer("rect", {"color": fill, "tooltip": TOOLTIP}, stroke="white"),
            layer("text", {"text": category("text"), "color": ink}, fontSize=11),
        ],
        "title": footnotes(table.notes),
        "width": {"step": 44},
        "height": {"step": ROW},
    }


def false_positives(standings: Standings) -> Spec:
    rates = diagnostics.false_positives(standings.runs, standings.within)
    kind = diagnostics.plainest(rates)
    if kind is None:
        return rows([])
    return _intervals(standings, ["false-positive rate", f"unselected data {kind}"], rates[kind], LEVEL)


def _intervals(standings: Standings, title: str | list[str], means: Means, reference: float | None) -> Spec:
    records = records_of(standings, means)
    bars = {"y": METHODS, "x": quantity("low", title), "x2": {"field": "high"}}
    layers = [
        *reference_line("x", reference),
        *spans(records, layer("rule", bars, color=INK, strokeWidth=1.5)),
        dots({"y": METHODS, "x": quantity("mean", title), **with_roles(standings, records)}),
    ]
    return rows(records) | {"layer": layers, "width": WIDTH, "height": ROW * len(records)}
