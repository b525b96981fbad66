"""The look that all pictures share. They are built as plain Vega-Lite, since Altair is slow to import."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import altair as alt

Spec = dict[str, Any]

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, VERMILION, PURPLE = "#0072b2", "#d55e00", "#cc79a7"
INK, GREY, PALE = "#1c2530", "#6b7684", "#d3d9e0"
COLOURS = (BLUE, VERMILION, "#009e73", PURPLE, "#e69f00", "#56b4e9", INK, GREY)
SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross")

_GROUND, _GRID = "#ffffff", "#edf0f3"
# What takes each colour's place on a dark page.
DARK = {
    _GROUND: "#12171d",
    _GRID: "#222b35",
    PALE: "#44505e",
    GREY: "#9aa6b4",
    INK: "#e3e8ee",
    BLUE: "#3d9be0",
    VERMILION: "#f07a22",
}

_LABELS = {"labelColor": INK, "labelFontSize": 12, "labelLimit": 230, "titleColor": INK, "titleFontSize": 12}
_CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "background": _GROUND,
    "view": {"stroke": None},
    "axis": _LABELS | {"gridColor": _GRID, "domainColor": PALE, "tickColor": PALE, "titleFontWeight": 400},
    "axisQuantitative": {"tickCount": 5, "labelSeparation": 4},
    "legend": _LABELS | {"orient": "bottom", "symbolOpacity": 1},
    "header": _LABELS,
    "title": {"anchor": "start", "color": INK, "fontSize": 14, "subtitleColor": GREY, "subtitleFontSize": 12},
    "range": {"category": list(COLOURS)},
}


def styled(spec: Spec) -> Spec:
    return {**spec, "config": _CONFIG}


def chart(spec: Spec) -> "alt.TopLevelMixin":
    import altair as alt

    kinds: dict[str, Any] = {"layer": alt.LayerChart, "hconcat": alt.HConcatChart, "facet": alt.FacetChart}
    kind = next((kind for key, kind in kinds.items() if key in spec), alt.Chart)
    # Named data sets are passed over as they are; Altair would check and wrap each of their rows.
    made: alt.TopLevelMixin = kind.from_dict(styled(spec) | {"datasets": {}})
    made.datasets = spec["datasets"]
    return made


def rows(records: list[dict[str, Any]], **others: list[dict[str, Any]]) -> Spec:
    """The data of a picture."""
    return {"data": {"name": "rows"}, "datasets": {"rows": records, **others}}


def quantity(field: str, title: str | list[str] | None = None, **options: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **options}


def category(field: str, title: str | None = None, **options: Any) -> Spec:
    return {"field": field, "type": "nominal", "title": title, **options}


def keyed(field: str, **channels: dict[str, Any]) -> Spec:
    """Encodings that share one legend, each from a mapping of the field's values to the channel's.

    An empty mapping gives none, since Vega makes an empty legend infinitely large.
    """
    return {
        channel: category(field, scale={"domain": list(mapping), "range": list(mapping.values())})
        for channel, mapping in channels.items()
        if mapping
    }


def calculated(**formulas: str) -> list[Spec]:
    """Transforms that add a field for each Vega expression."""
    return [{"calculate": formula, "as": name} for name, formula in formulas.items()]


def layer(mark: str, encoding: Spec | None = None, where: str = "", **look: Any) -> Spec:
    """Marks for the rows for which the Vega expression `where` holds."""
    chosen = {"transform": [{"filter": where}]} if where else {}
    return {"mark": {"type": mark, **look}, "encoding": encoding or {}, **chosen}
