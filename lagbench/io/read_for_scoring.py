"""Scores and a truth, read so that they cover the same variables."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from lagbench.core.candidate_sources import require_same_sources
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import InputError
from lagbench.core.messages import listing, warn
from lagbench.core.names import Positions, Unordered, checked_names
from lagbench.core.truth import Truth
from lagbench.io.graphs.edge_list import EdgeList
from lagbench.io.graphs.from_objects import edge_list_from
from lagbench.io.graphs.read import read_edges, read_truth
from lagbench.io.options.graph import GraphOptions
from lagbench.io.read_data import read
from lagbench.io.tables.name_matching import Matcher, are_numbers

_NO_ORDER = "and a list of edges gives no order; give the data too, whose columns do"


def read_edges_and_truth(
    edges: Any, truth: Any, *, data: Any = None, edge_options: Mapping[str, Any] | None = None, **options: Any
) -> tuple[EdgeScores, Truth]:
    """Read scores and a truth, so that they cover the same variables.

    Parameters
    ----------
    edges
        Whatever `read_edges` takes.
    truth
        Whatever `read_truth` takes, or a data folder that holds a truth.
    data
        The data, which give the variables. Without them, these are worked out from both graphs.
    edge_options
        The fields of `GraphOptions`, for `edges`.
    **options
        The options for the truth and the data.
    """
    shared = {key: options[key] for key in ("first_index", "ignore_unknown") if key in options}
    edge_options = shared | dict(edge_options or {})
    if isinstance(edges, str | PathLike) and Path(edges).is_dir():
        raise InputError(f"{edges} is a folder; give the scores first, and then the truth or its folder")
    if isinstance(truth, str | PathLike) and Path(truth).is_dir():
        data, truth = truth, None
    if data is not None:
        found = read(data, truth=truth, **options).truth
        if found is None:
            raise InputError(f"{data} holds no truth")
        names: Sequence[str] = found.names
    else:
        if not isinstance(edges, EdgeScores):
            edges = edge_list_from(edges, GraphOptions.checked(edge_options), None, true=False)
        if not isinstance(truth, Truth):
            size = len(edges.names if isinstance(edges, EdgeScores) else edges.nodes)
            truth = edge_list_from(truth, GraphOptions.checked(options), size, true=True).unlagged(None)
        if isinstance(edges, EdgeList):
            edges = edges.unlagged(truth.names if isinstance(truth, Truth) else truth.nodes)
        found = read_truth(truth, names := _common_names(edges, truth), **options)
    scores = read_edges(edges, names, **edge_options)
    if options.get("tested") is None and options.get("sources") is None:
        require_same_sources(scores, found)
    return scores, found


def _common_names(edges: EdgeScores | EdgeList, truth: Truth | EdgeList) -> Sequence[str]:
    """The truth's variables, unless the scores are sure to have them all and the truth is not."""
    scored = edges.names if isinstance(edges, EdgeScores) else edges.nodes
    true = truth.names if isinstance(truth, Truth) else truth.own_names(scored)
    is_matrix = not isinstance(scored, Unordered) if isinstance(edges, EdgeScores) else edges.ordered
    has_order = is_matrix or scored == checked_names(None, len(scored))
    if isinstance(true, Positions):
        if has_order and len(scored) == len(true):
            return scored
        if is_matrix or are_numbers(scored) or set(scored) <= set(true):
            return true
        raise InputError(f"the truth has no names, {_NO_ORDER}")
    if isinstance(truth, Truth) or truth.ordered:
        if (
            isinstance(scored, Positions)
            and isinstance(truth, EdgeList)
            and not are_numbers(true)
            and true != scored
        ):
            warn(
                f"the scores have no names, so their variables are taken to be {listing(true)} in this order"
            )
        return true
    if are_numbers(true) and not are_numbers(scored):
        if has_order:
            return scored
        raise InputError(f"the truth numbers its nodes, {_NO_ORDER}")
    if isinstance(scored, Positions) and not set(true) <= set(scored):
        raise InputError(f"the scores have no names, {_NO_ORDER}")
    if isinstance(edges, EdgeScores) or edges.ordered:
        return scored if len(scored) >= len(true) else true
    # A list of all pairs has no misspelt name, so the names that the truth lacks are its isolated nodes.
    if len(scored) <= len(true):
        return true
    pairs = np.unique((edges.source * len(scored) + edges.target)[edges.source != edges.target])
    if len(pairs) < len(scored) * (len(scored) - 1):
        return true
    matcher = Matcher(true)
    isolated = listing([name for name in scored if matcher.get(name) < 0])
    warn(f"{truth.origin} does not name {isolated}, which so count as having no edges")
    return scored
