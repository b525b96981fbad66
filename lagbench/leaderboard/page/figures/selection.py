"""Selected data against their matched controls."""

from lagbench.leaderboard.analysis import diagnostics
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.page.figures._marks import (
    METHODS,
    ROW,
    WIDTH,
    dots,
    footnotes,
    records_of,
    reference_line,
)
from lagbench.leaderboard.tables import contents
from lagbench.plot.style import (
    BLUE,
    PALE,
    VERMILION,
    Spec,
    calculated,
    category,
    keyed,
    layer,
    quantity,
    rows,
)

_LOOKS = {"matched control": (BLUE, "circle"), "selected": (VERMILION, "square")}


def against_controls(standings: Standings, found: diagnostics.SelectionCost, where: str = "") -> Spec:
    """A metric's target is drawn as a dashed line. `where` says of which absent edges a rate is."""
    metric = found.metric
    records = records_of(standings, found.cost, control=found.control.mean, selected=found.selected.mean)
    partial = [record for record in records if record["coverage"] < 1]
    for record in partial:
        record["method"] += " *"
    fields = {
        "control": "matched control",
        "selected": "selected",
        "mean": "cost",
        "low": "low",
        "high": "high",
    }
    tooltip = [category("method", "method"), *(quantity(*each, format=".3f") for each in fields.items())]
    # The control is the larger, so that it shows from behind an equal value.
    ring = {"condition": {"test": "datum.key == 'control'", "value": 150}, "value": 50}
    marks = keyed(
        "arm",
        color={arm: colour for arm, (colour, _) in _LOOKS.items()},
        shape={arm: shape for arm, (_, shape) in _LOOKS.items()},
    )
    x = quantity("value", ["false-positive rate", where] if where else metric.words)
    arms = [
        {"fold": ["control", "selected"]},
        *calculated(arm="replace(datum.key, 'control', 'matched control')"),
    ]
    link = {"y": METHODS, "x": x | {"field": "control"}, "x2": {"field": "selected"}}
    layers = [
        layer("rule", link, color=PALE, strokeWidth=3),
        *reference_line("x", None if isinstance(metric.best, str) else metric.best),
        dots({"y": METHODS, "x": x, "tooltip": tooltip, "size": ring, **marks}) | {"transform": arms},
    ]
    return rows(records) | {
        "title": footnotes([contents.MARKS["*"]] if partial else []),
        "layer": layers,
        "width": WIDTH,
        "height": ROW * len(records),
    }
