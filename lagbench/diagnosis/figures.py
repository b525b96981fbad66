"""The findings as pictures, in Vega-Lite."""

import numpy as np
import pandas as pd

from lagbench.core.arrays import Bools
from lagbench.core.dataset import Dataset
from lagbench.diagnosis.findings import Findings
from lagbench.plot.data import time_courses_spec
from lagbench.plot.graphs import graph_spec
from lagbench.plot.style import BLUE, COLOURS, PALE, VERMILION, Spec, category, keyed, layer, quantity, rows

_COURSES, _MOST_VARIABLES, _MOST_EDGES = 4, 12, 300
_WIDTH, _ROW = 300, 26


def figures(found: Findings) -> dict[str, dict[str, Spec]]:
    """By section of the page, and by title."""
    shown = list(range(min(found.series.n_variables, _COURSES)))
    data = {"The first variables": time_courses_spec(Dataset(found.series), shown, 12, 6000, wrap=1)}
    if (slow := _trends_and_seasons(found)) is not None:
        data["The strongest trends and seasons"] = slow
    counts = {"shared_by_halves": "in both halves", "among_decoys": "in decoys"}
    n_top = int(found.methods["top"].iloc[0])
    methods = {
        "Stable edges, and edges from decoys": _bars(
            found.methods[list(counts)].rename(columns=counts), f"of the top {n_top} edges", n_top
        ),
        "Top edges that two methods share": _agreement(found.agreement),
    }
    has_links = len(found.edges) + len(found.unoriented)
    return {"data": data, "methods": methods, "edges": {"The graph": _graph(found)} if has_links else {}}


def _trends_and_seasons(found: Findings) -> Spec | None:
    if found.character.trend is None:
        return None
    shares = pd.DataFrame(
        {"trend": found.character.trend, "season": found.character.season}, found.series.names
    )
    return _bars(shares.loc[shares.sum(axis=1).nlargest(_MOST_VARIABLES).index], "share of the variance", 1)


def _bars(table: pd.DataFrame, title: str, most: float) -> Spec:
    records = [
        {"name": name, "kind": kind, "value": round(float(value), 3)}
        for kind in table
        for name, value in table[kind].items()
    ]
    encoding = {
        "y": category("name", sort=None, axis={"ticks": False}),
        "yOffset": category("kind", sort=None),
        "x": quantity("value", title, scale={"domainMin": 0, "domainMax": max(most, table.to_numpy().max())}),
        "tooltip": [category("name", "name"), category("kind", "kind"), quantity("value", "value")],
        **keyed("kind", color=dict(zip(table.columns, (BLUE, VERMILION), strict=True))),
    }
    return rows(records) | layer("bar", encoding) | {"width": _WIDTH, "height": _ROW * len(table)}


def _agreement(table: pd.DataFrame) -> Spec:
    records = [
        {"one": one, "other": other, "share": round(float(share), 2)}
        for other in table
        for one, share in table[other].items()
        if one != other
    ]
    order = {"domain": list(table)}
    fill = quantity("share", scale={"domain": [0, 1], "range": [PALE, COLOURS[5]]}, legend=None)
    return rows(records) | {
        "encoding": {
            "y": category("one", scale=order),
            "x": category("other", scale=order, axis={"labelAngle": -40}),
        },
        "layer": [
            layer("rect", {"color": fill}),
            layer("text", {"text": quantity("share", format=".0%")}, color="#000"),
        ],
        "width": _WIDTH,
        "height": _ROW * len(table),
    }


def _graph(found: Findings) -> Spec:
    """Of the variables that have an edge. A pair without a direction is drawn both ways."""
    edges, unoriented = found.edges.head(_MOST_EDGES), found.unoriented.head(_MOST_EDGES)
    linked = {*edges["source"], *edges["target"], *unoriented["source"], *unoriented["target"]}
    names = pd.Index([name for name in found.series.names if name in linked])

    def matrix(table: pd.DataFrame) -> Bools:
        pairs = np.zeros((len(names),) * 2, np.bool_)
        pairs[*(names.get_indexer(pd.Index(table[end])) for end in ("source", "target"))] = True
        return pairs

    links = {"survives": matrix(edges), "direction unknown": matrix(unoriented) | matrix(unoriented).T}
    return graph_spec(list(names), {kind: pairs for kind, pairs in links.items() if pairs.any()})
