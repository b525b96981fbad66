"""Filling the matrices of a truth or of scores from an edge list."""

import numpy as np

from lagbench.core.arrays import Bools, Floats, off_diagonal
from lagbench.core.edge_marks import Link, is_edge
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import InputError
from lagbench.core.messages import warn
from lagbench.core.tool_graphs import ToolGraph
from lagbench.core.truth import Truth
from lagbench.io.graphs.edge_list import EdgeList
from lagbench.io.options.graph import GraphOptions
from lagbench.io.tables.table import require_size


def as_truth(edge_list: EdgeList, options: GraphOptions) -> Truth:
    """A pair is an edge unless its value is 0, and untested if its value is missing."""
    columns, apart = edge_list.columns, edge_list.source != edge_list.target
    values = columns.get("edge", columns.get("value", np.ones(len(edge_list.source))))
    values = np.where(is_edge(columns["link"]), values, 0) if "link" in columns else values
    loops = _marked(edge_list, ~apart & (values != 0) & (values > -np.inf))
    edge_list, values = edge_list.where(apart), values[apart]
    columns = edge_list.columns
    hidden = _marked(edge_list, columns["link"] == Link.CONFOUNDED) if "link" in columns else np.zeros(0)
    # An xarray has -inf for what it does not cover.
    untested = np.isnan(values) | (values == -np.inf)
    found = (values != 0) & ~untested
    edges, denied = _marked(edge_list, found), _marked(edge_list, values == 0)
    untested &= not edge_list.by_lag or ~_marked(edge_list, ~untested)[edge_list.source, edge_list.target]
    if not columns.keys() & {"lag", "link"} and (edges & denied).any():
        source, target = np.argwhere(edges & denied)[0]
        pair = f"{edge_list.nodes[source]!r} → {edge_list.nodes[target]!r}"
        raise InputError(f"{edge_list.origin} lists {pair} both as an edge and as none")
    if "known" in columns:
        untested |= columns["known"] == 0
    known = _tested(edge_list, values, options.tested, options.matrix) & ~_marked(edge_list, untested)
    if not edge_list.ordered and np.isnan(values).any():
        warn(f"{edge_list.origin}: the pairs without a value count as untested")
    # Weights that are all positive may be mere strengths.
    given = columns.get("value", values)
    weights = columns.get("sign", given if (given[found] < 0).any() else None)
    signs = None
    if weights is not None:
        signs = _marked(edge_list, found & (weights > 0)) * 1 - _marked(edge_list, found & (weights < 0))
    lags = None
    if "lag" in columns and not np.isnan(columns["lag"][found]).any():
        lags = _greatest(edge_list.where(found), np.ones(found.sum()), True) > 0
    if options.targets == "listed":
        known &= (edges | edges.T | (denied | denied.T) & (not edge_list.ordered)).any(axis=0)
    confounded = hidden if hidden.any() else None
    return Truth(edges | loops, edge_list.nodes, known, lags, signs, confounded=confounded)


def as_edge_scores(edge_list: EdgeList, options: GraphOptions) -> EdgeScores:
    """A pair that is listed more than once keeps its strongest row."""
    columns = edge_list.columns
    graph: Bools | ToolGraph | None = None
    if "link" in columns:
        links = _greatest(edge_list, columns["link"], not np.isnan(columns.get("lag", np.nan)).any())
        graph = ToolGraph.of_links(links.clip(0).astype(np.int64))
        edge_list = edge_list.where(edge_list.ordered | is_edge(columns["link"]))
        columns = {"edge": is_edge(edge_list.columns["link"]).astype(float)} | edge_list.columns
    values, apart = _strengths(columns, edge_list), edge_list.source != edge_list.target
    if (lacking := np.isnan(values) & apart).any():
        lacking &= ~_marked(edge_list, ~lacking)[edge_list.source, edge_list.target]
    if lacking.any():
        at = lacking.argmax()
        line = f", line {columns['line'][at]:.0f}" if "line" in columns else ""
        pair = f"{edge_list.nodes[edge_list.source[at]]!r} → {edge_list.nodes[edge_list.target[at]]!r}"
        warn(f"{edge_list.origin}{line}: {pair} has no score, and ranks last ({lacking.sum():,} in all)")
    signed = (edge_list.signed if options.signed is None else options.signed) and "value" in columns
    signs = columns.get("sign", values if signed and (values[apart] < 0).any() else None)
    values = np.where(values == -np.inf, values, np.abs(values)) if signed else values
    values = np.where(np.isnan(values), -np.inf, values)
    # Among signed weights 0 means no edge, just as being unlisted does.
    scores = _greatest(edge_list, values, False).clip(0 if signed else -np.inf)
    best = values == scores[edge_list.source, edge_list.target]

    def filled(column: Floats | None, absent: float) -> Floats | None:
        if column is None:
            return None
        matrix = np.full(scores.shape, absent)
        column = np.where(np.isnan(column), absent, column)
        matrix[edge_list.source[best], edge_list.target[best]] = column[best]
        return matrix

    # One row a pair gives only the best lag, which says nothing of the others.
    per_lag = "lag" in columns and (edge_list.by_lag or _marked(edge_list, apart).sum() < apart.sum())
    if "edge" in edge_list.columns:
        graph = _greatest(edge_list, np.abs(columns["edge"]), per_lag) > 0
    return EdgeScores(
        scores,
        edge_list.nodes,
        p_values=_p_by_lag(edge_list) if per_lag else filled(columns.get("p_value"), 1.0),
        probabilities=filled(columns.get("probability"), 0.0),
        graph=graph,  # type: ignore[arg-type]
        signs=filled(signs, 0.0),
        lag_scores=_greatest(edge_list.where(apart), values[apart], True) if per_lag else None,
    )


def _strengths(columns: dict[str, Floats], edge_list: EdgeList) -> Floats:
    for key, direction in (("value", 1), ("rank", -1), ("probability", 1), ("p_value", -1), ("edge", 1)):
        if key in columns:
            return columns[key] * direction
    warn(f"{edge_list.origin} has no scores, so all its edges tie")
    return np.ones(len(edge_list.source))


def _marked(edge_list: EdgeList, rows: Bools) -> Bools:
    matrix = np.zeros((len(edge_list.nodes),) * 2, dtype=np.bool_)
    matrix[edge_list.source[rows], edge_list.target[rows]] = True
    return matrix


def _tested(edge_list: EdgeList, values: Floats, tested: str | None, is_matrix: bool) -> Bools:
    everything, listed = off_diagonal(len(edge_list.nodes)), _marked(edge_list, np.ones(len(values), bool))
    regulators = listed.any(axis=1, keepdims=True)
    if tested is None and not np.array_equal(listed, everything) and "known" not in edge_list.columns:
        # A matrix, or a list with a yes or no for every regulator and target, leaves out what was not tested.
        block = regulators & listed.any(axis=0) & everything
        is_whole = (is_matrix or np.unique(values).tolist() == [0, 1]) and np.array_equal(listed, block)
        if is_whole or (edge_list.ordered and "value" in edge_list.columns):
            warn(f"{edge_list.origin}: only the pairs that it gives are scored; tested='all' scores the rest")
            return listed
    return {"listed": listed, "sources": regulators & everything}.get(tested or "all", everything)


def _p_by_lag(edge_list: EdgeList) -> Floats | None:
    """A list may hold only the significant links, so a lag that any row has was tested for every pair."""
    if "p_value" not in edge_list.columns:
        return None
    least = -_greatest(edge_list, -edge_list.columns["p_value"], True)
    return np.where(np.isinf(least), np.where(np.isinf(least).all(axis=(0, 1)), np.nan, 1), least)


def _greatest(edge_list: EdgeList, values: Floats, by_lag: bool) -> Floats:
    """The greatest value of each pair, or of each pair and lag, and -inf where there is none."""
    lags = edge_list.columns["lag"] if by_lag else np.zeros(1)
    if not np.isfinite(lags).all() or (lags < 0).any() or (lags % 1).any():
        raise InputError(f"{edge_list.origin}: each lag must be a whole number, 0 or more")
    shape = (len(edge_list.nodes), len(edge_list.nodes), int(lags.max(initial=0)) + 1)
    require_size(shape[0] * shape[1] * shape[2], f"{edge_list.origin}, with its lags,")
    places = (edge_list.source * shape[1] + edge_list.target) * shape[2] + lags.astype(int)
    np.fmax.at((array := np.full(shape, -np.inf)).ravel(), places, values)
    return array if by_lag else array[:, :, 0]
