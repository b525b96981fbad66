"""The records and marks that the report's figures share."""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np

from lagbench.core.arrays import Floats
from lagbench.leaderboard.analysis.paired_runs import Means, Runs
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.tables.text_table import named, one_line
from lagbench.plot.style import BLUE, GREY, VERMILION, Spec, category, keyed, layer, quantity

WIDTH = 420
ROW = 22
BOUNDS = ("mean", "low", "high")
TOOLTIP = [category("method", "method"), *(quantity(name, name, format=".3f") for name in BOUNDS)]
METHODS = category("method", sort=None, axis={"ticks": False, "domain": False, "labelPadding": 8})
ROLES = {
    "method": (BLUE, "circle"),
    "baseline": (GREY, "diamond"),
    "did not answer all": (VERMILION, "square"),
}


def display_names(runs: Runs) -> list[str]:
    """By method, with its tags. Where all rows are published, that tag tells none from another."""
    methods = [runs.results.methods[label] for label in runs.labels]
    if all(method.published_on for method in methods):
        methods = [replace(method, published_on=None) for method in methods]
    return [one_line(str(named(method))) for method in methods]


def rounded(values: Floats) -> list[Any]:
    """For JSON, which has no NaN."""
    return [None if isnan(value) else round(value, 6) for value in values.tolist()]


def records_of(standings: Standings, estimate: Means, **more: Any) -> list[dict[str, Any]]:
    """One for each method that has a mean, in the order of the ranking. Arrays in `more` are by method."""
    names = display_names(standings.runs)
    columns = {
        name: rounded(values) if isinstance(values, np.ndarray) else [values] * len(standings.runs.labels)
        for name, values in (estimate._asdict() | more).items()
    }
    return [
        {"method": names[at]} | {name: values[at] for name, values in columns.items()}
        for at in standings.order
        if columns["mean"][at] is not None
    ]


def with_roles(standings: Standings, records: list[dict[str, Any]]) -> Spec:
    """Mark each record as a method, a baseline or one with gaps, and return the encoding of that."""
    runs = standings.runs
    pairs = zip(display_names(runs), runs.labels, strict=True)
    baselines = {name for name, label in pairs if runs.results.methods[label].control}
    for record in records:
        role = "baseline" if record["method"] in baselines else "method"
        record["role"] = role if record["coverage"] == 1 else "did not answer all"
    return role_encoding([role for role in ROLES if any(record["role"] == role for record in records)])


def role_encoding(roles: Sequence[str]) -> Spec:
    return keyed(
        "role", color={role: ROLES[role][0] for role in roles}, shape={role: ROLES[role][1] for role in roles}
    )


def dots(encoding: Spec, where: str = "") -> Spec:
    return layer("point", {"tooltip": TOOLTIP} | encoding, where, filled=True, size=60, opacity=1)


def footnotes(notes: Sequence[str]) -> Spec:
    return {"text": [*notes] or "", "orient": "bottom", "fontSize": 11, "fontWeight": 400}


def spans(records: list[dict[str, Any]], span: Spec) -> list[Spec]:
    """A layer of intervals, or none where there are none: Vega warns of a field without values."""
    return [span] if any(record["low"] is not None for record in records) else []


def reference_line(channel: str, value: float | None) -> list[Spec]:
    """A dashed line, if there is a value to draw it at."""
    if value is None:
        return []
    line = layer("rule", {channel: {"datum": round(value, 6)}}, color=GREY, strokeDash=[4, 3])
    return [line | {"data": {"values": [{}]}}]
