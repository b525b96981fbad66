"""Pictures of a true graph, and of an answer beside it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lagbench.core.arrays import Bools
from lagbench.core.dataset import Dataset
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import InputError
from lagbench.core.truth import Truth
from lagbench.metrics.decisions import LEVEL
from lagbench.plot.style import (
    BLUE,
    GREY,
    INK,
    PALE,
    PURPLE,
    VERMILION,
    Spec,
    calculated,
    category,
    chart,
    keyed,
    layer,
    quantity,
    rows,
)

if TYPE_CHECKING:
    import altair as alt

Links = dict[str, Bools]

_MOST_ON_CIRCLE = 40
_MOST_LINKS = 50_000
_SIDE = 320
_SOLID, _DASHED, _DOTTED = [1, 0], [6, 3], [2, 3]
_LOOKS = {
    "edge": (GREY, _SOLID),
    "activates": (INK, _SOLID),
    "represses": (PURPLE, _DASHED),
    "not scored": (PALE, _DOTTED),
    "found": (BLUE, _SOLID),
    "false": (VERMILION, _DASHED),
    "missed": (GREY, _DOTTED),
    "survives": (BLUE, _SOLID),
    "direction unknown": (GREY, _DASHED),
}


def graph(truth: Truth | Dataset) -> "alt.TopLevelMixin":
    """Draw the true graph, with signs where they are known. Past 40 variables it is drawn as a matrix.

    Parameters
    ----------
    truth
        A truth, or a data set that has one. Its edges that are not scored are pale and dotted.
    """
    truth = _as_truth(truth)
    return chart(graph_spec(truth.names, true_links(truth)))


def edges(
    answer: EdgeScores, truth: Truth | Dataset | None = None, top: int | None = None
) -> "alt.TopLevelMixin":
    """Draw the strongest edges of an answer as found or false, and the true ones that they miss.

    Parameters
    ----------
    answer
        A method's answer, or a matrix of scores.
    truth
        A truth, or a data set that has one. Without it the edges are not judged.
    top
        How many edges to draw. By default as many as the truth has. Where it has none, they are those with
        p ≤ 0.05, or else the method's own graph. Failing all that, there are as many as variables.
    """
    if top is not None and top < 1:
        raise InputError(f"top must be 1 or more; got {top}")
    answer = answer if isinstance(answer, EdgeScores) else EdgeScores(answer)
    if truth is None:
        names = answer.names
        pairs = ~np.eye(len(names), dtype=np.bool_)
        return chart(graph_spec(names, {"edge": _strongest(answer, pairs, top or len(names))}))
    truth = _as_truth(truth)
    return chart(graph_spec(truth.names, judged_links(answer, truth, top)[0]))


def true_links(truth: Truth) -> Links:
    signs = np.zeros(truth.adjacency.shape) if truth.signs is None else truth.signs
    scored = truth.adjacency & truth.known
    kinds = {
        "not scored": truth.adjacency & ~scored,
        "activates": scored & (signs > 0),
        "represses": scored & (signs < 0),
        "edge": scored & (signs == 0),
    }
    return {kind: pairs for kind, pairs in kinds.items() if pairs.any()}


def judged_links(answer: EdgeScores, truth: Truth, top: int | None = None) -> tuple[Links, str]:
    """The links, and in words which of the answer's edges they are."""
    answer, true = answer.reindexed(truth.names), truth.adjacency & truth.known
    if top := top or int(true.sum()):
        claimed, rule = _strongest(answer, truth.known, top), f"its {top} strongest edges"
    elif answer.p_values is not None:
        claimed, rule = truth.known & (answer.p_values <= LEVEL), f"its edges with p ≤ {LEVEL}"
    elif answer.graph is not None:
        claimed, rule = truth.known & answer.graph, "the edges that it claims"
    else:
        claimed = _strongest(answer, truth.known, len(truth.names))
        rule = f"its {len(truth.names)} strongest edges, since it ranks pairs and decides nothing"
    return {"missed": true & ~claimed, "false": claimed & ~true, "found": claimed & true}, rule


def graph_spec(names: Sequence[str], links: Links) -> Spec:
    records = [
        {"source": source, "target": target, "kind": kind}
        for kind, pairs in links.items()
        for source, target in np.argwhere(pairs)[: _MOST_LINKS + 1].tolist()
    ]
    if len(records) > _MOST_LINKS:
        raise InputError(
            f"a picture holds at most {_MOST_LINKS:,} edges; draw fewer variables or a smaller top"
        )
    nodes = [{"index": index, "name": name} for index, name in enumerate(names)]
    named = [
        {"lookup": end, "from": {"data": {"name": "nodes"}, "key": "index", "fields": ["name"]}, "as": [word]}
        for end, word in (("source", "cause"), ("target", "effect"))
    ]
    draw = _circle if len(names) <= _MOST_ON_CIRCLE else _matrix
    spec = draw(names, list(links))
    return spec | rows(records, nodes=nodes) | {"transform": named + spec.get("transform", [])}


def _strongest(answer: EdgeScores, among: Bools, top: int) -> Bools:
    """Pairs that tie across the cut are all left out, since any choice among them would be by order."""
    ranked = np.sort(answer.scores[among])[::-1]
    return np.asarray(among & (answer.scores > (ranked[top] if top < len(ranked) else -np.inf)))


def _as_truth(truth: Truth | Dataset) -> Truth:
    found = truth.truth if isinstance(truth, Dataset) else truth
    if not isinstance(found, Truth):
        raise InputError(f"expected a Truth, or a Dataset that has one; got {type(found).__name__}")
    return found


def _link_encoding(kinds: list[str], **more: dict[str, Any]) -> Spec:
    tooltip = [category(field, field) for field in ("cause", "effect", "kind")]
    return keyed("kind", color={kind: _LOOKS[kind][0] for kind in kinds}, **more) | {"tooltip": tooltip}


def _circle(names: Sequence[str], kinds: list[str]) -> Spec:
    turn = f"2 * PI / {len(names)}"
    reach = 1.2 + 0.055 * min(max(map(len, names)), 12)

    def place(x: str, y: str, **more: Any) -> Spec:
        scale = {"domain": [-reach, reach], "nice": False}
        return {"x": quantity(x, scale=scale, axis=None), "y": quantity(y, scale=scale, axis=None), **more}

    # Each arrow stops short of its nodes and keeps to its right, so that those of a two-way pair lie apart.
    arrows = calculated(
        heading=f"atan2(sin(datum.target * {turn}) - sin(datum.source * {turn}), "
        f"cos(datum.target * {turn}) - cos(datum.source * {turn}))",
        angle="datum.heading * 180 / PI",
        x=f"sin(datum.source * {turn}) + 0.07 * sin(datum.heading) + 0.025 * cos(datum.heading)",
        y=f"cos(datum.source * {turn}) + 0.07 * cos(datum.heading) - 0.025 * sin(datum.heading)",
        x2=f"sin(datum.target * {turn}) - 0.11 * sin(datum.heading) + 0.025 * cos(datum.heading)",
        y2=f"cos(datum.target * {turn}) - 0.11 * cos(datum.heading) - 0.025 * sin(datum.heading)",
    )
    nodes = {
        "data": {"name": "nodes"},
        "transform": calculated(
            x=f"sin(datum.index * {turn})",
            y=f"cos(datum.index * {turn})",
            x2="1.1 * datum.x",
            y2="1.13 * datum.y",
        ),
    }
    dashes = {kind: _LOOKS[kind][1] for kind in kinds}
    shafts = place(
        "x", "y", x2={"field": "x2"}, y2={"field": "y2"}, **_link_encoding(kinds, strokeDash=dashes)
    )
    heads = place("x2", "y2", angle=quantity("angle", scale=None))
    if kinds:
        heads["color"] = shafts["color"] | {"legend": None}
    side = {"expr": "datum.x > 0.05 ? 'left' : datum.x < -0.05 ? 'right' : 'center'"}
    layers = [
        layer("rule", shafts, strokeWidth=1.5),
        layer("point", heads, shape="M0,-1.2L0.7,0.9L-0.7,0.9Z", filled=True, size=70, opacity=1, aria=False),
        nodes | layer("circle", place("x", "y"), color=PALE, stroke=INK, strokeWidth=1, size=110, opacity=1),
        nodes | layer("text", place("x2", "y2", text=category("name")), align=side, color=INK, limit=80),
    ]
    apart = {"scale": {"color": "independent", "strokeDash": "independent"}}
    return {"transform": arrows, "layer": layers, "resolve": apart, "width": _SIDE, "height": _SIDE}


def _matrix(names: Sequence[str], kinds: list[str]) -> Spec:
    scale, side = {"domain": [-1, len(names)], "nice": False}, 2 * _SIDE
    shapes = dict(zip(kinds, ("circle", "cross", "square", "diamond"), strict=False))
    encoding = {
        "x": quantity("target", "target", scale=scale),
        "y": quantity("source", "source", scale=scale | {"reverse": True}),
        **_link_encoding(kinds, shape=shapes),
    }
    size = max(side / len(names), 3) ** 2
    return layer("point", encoding, filled=True, opacity=1, size=size, aria=False) | {
        "width": side,
        "height": side,
    }
