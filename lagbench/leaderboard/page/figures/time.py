"""Accuracy against the time of a run."""

from typing import Any

from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.page.figures._marks import ROLES, WIDTH, dots, records_of, role_encoding, with_roles
from lagbench.plot.style import GREY, INK, PALE, Spec, calculated, category, layer, quantity, rows

# The height of a name, and the least number of them that there is room for.
_LINE, _LINES = 15, 25
_MARGIN = 8


def against_time(standings: Standings) -> Spec:
    timed = records_of(standings, standings.total, milliseconds=1000 * standings.seconds)
    records = [record for record in timed if record["milliseconds"]]
    return _spec(records, standings.metric.words, with_roles(standings, records))


def empty_figure() -> Spec:
    """The page fills it with the rows of the ranking that it shows."""
    return _spec([], "", role_encoding([*ROLES])) | {"usermeta": {"line": _LINE, "margin": _MARGIN}}


def _spec(records: list[dict[str, Any]], words: str, roles: Spec) -> Spec:
    """The names stand in a column beside the plot, where they cover nothing at any width."""
    x = quantity(
        "milliseconds",
        "median time of a run (ms)",
        scale={"type": "log"},
        axis={"format": ",~r", "grid": False},
    )
    y = quantity("mean", words, scale={"nice": False, "padding": _MARGIN}, axis={"grid": False})
    edge = {"value": "width"}
    bars = {"x": x, "y": y | {"field": "bottom"}, "y2": {"field": "top"}}
    names = {"x": edge, "y": y | {"field": "label_at"}, "text": category("method")}
    layers = [
        layer("rule", {"x": x, "y": y, "x2": edge, "y2": {"field": "label_at"}}, color=PALE),
        layer("rule", bars, color=GREY, strokeWidth=1.5),
        dots({"x": x, "y": y, **roles}),
        layer("text", names, align="left", dx=4, color=INK, fontSize=12),
    ]
    height = _LINE * max(_LINES, len(records)) + 2 * _MARGIN
    return rows(records) | {"transform": _label_places(), "layer": layers, "width": WIDTH, "height": height}


def _label_places() -> list[Spec]:
    """Move the names from their means until they are a line apart, halfway between pushing up and down."""

    def running(operation: str, frame: list[int | None]) -> Spec:
        window = [{"op": operation, "field": "slack", "as": f"running_{operation}"}]
        return {"window": window, "frame": frame, "sort": [{"field": "place"}]}

    ends = [("min", "bottom", "least"), ("max", "top", "most"), ("count", "mean", "names")]
    return [
        *calculated(
            bottom="isValid(datum.low) ? datum.low : datum.mean",
            top="isValid(datum.high) ? datum.high : datum.mean",
        ),
        {"joinaggregate": [{"op": operation, "field": field, "as": name} for operation, field, name in ends]},
        {"window": [{"op": "row_number", "as": "place"}], "sort": [{"field": "mean"}]},
        *calculated(
            floor="min(datum.least, 0)",
            lines=f"max(datum.names, {_LINES})",
            gap="((max(datum.most, 0) - datum.floor) || 1) / (datum.lines - 1)",
            slack="datum.mean - (datum.place - 1) * datum.gap",
        ),
        running("max", [None, 0]),
        running("min", [0, None]),
        *calculated(
            label_at="clamp((datum.running_max + datum.running_min) / 2, datum.floor, "
            "datum.floor + (datum.lines - datum.names) * datum.gap) + (datum.place - 1) * datum.gap"
        ),
    ]
