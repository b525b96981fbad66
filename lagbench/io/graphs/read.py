"""Truths and predictions, matched to the data by name."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lagbench.core.arrays import Bools, Ints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import InputError
from lagbench.core.fields import transposed
from lagbench.core.messages import listing, warn
from lagbench.core.names import Positions, Unordered, checked_names, require_order
from lagbench.core.truth import Truth
from lagbench.io.graphs.edge_list import EdgeList, require_nodes
from lagbench.io.graphs.from_objects import edge_list_from
from lagbench.io.graphs.to_matrices import as_edge_scores, as_truth
from lagbench.io.options.graph import GraphOptions
from lagbench.io.series.samples import Variables
from lagbench.io.tables.name_matching import Matcher, are_numbers, chosen


def read_truth(source: Any, names: Sequence[str] | None = None, **options: Any) -> Truth:
    """Read a true graph.

    Parameters
    ----------
    source
        A file, a matrix, a frame, a networkx graph, a list of pairs, or what another tool returns.
    names
        The data's variables, to which it is matched.
    **options
        The fields of `GraphOptions`.
    """
    settings = GraphOptions.checked(options)
    truth = truth_for(source, _all_of(names), settings)
    return limited(truth, _source_mask(truth.names, settings))


def read_edges(source: Any, names: Sequence[str] | None = None, **options: Any) -> EdgeScores:
    """Read another tool's scores. Pairs that it does not list rank last.

    Parameters
    ----------
    source
        Whatever `read_truth` takes.
    names
        The data's variables, to which it is matched.
    **options
        The fields of `GraphOptions`.
    """
    settings = GraphOptions.checked(options)
    if isinstance(source, EdgeScores):
        if settings.signed or settings.score or settings.values or settings.orientation == "target_source":
            raise InputError("signed, score, values and orientation do not apply to EdgeScores")
        edges = source if names is None else source.reindexed(names)
    else:
        edge_list = edge_list_from(source, settings, None if names is None else len(names), true=False)
        edges = as_edge_scores(_matched(edge_list, _all_of(names), settings), settings)
    return edges if settings.sources is None else edges.restricted_to(_source_mask(edges.names, settings))


def truth_for(source: Any, variables: Variables | None, options: GraphOptions) -> Truth:
    if isinstance(source, Truth):
        if variables is None:
            return as_asked(source, options)
        places = _places(
            source.names, not isinstance(source.names, Unordered), variables, options, "the truth"
        )
        inside = np.flatnonzero(places >= 0)
        if len(inside) < len(variables.kept):
            raise InputError(f"the truth covers {len(inside)} of the {len(variables.kept)} variables")
        truth = source.take_variables(inside[np.argsort(places[inside])])
        return as_asked(replace(truth, names=variables.names), options)
    source = edge_list_from(source, options, len(variables.offered) if variables else None, true=True)
    return as_truth(_matched(source, variables, options), options)


def as_asked(truth: Truth, options: GraphOptions) -> Truth:
    """Apply the options to a truth that is already built. The pairs that it lists are its known ones."""
    if options.orientation == "target_source":
        truth = replace(truth, **transposed(truth))
    known = np.ones_like(truth.known) if options.tested == "all" else truth.known
    if options.targets == "listed":
        known = known & (truth.adjacency | truth.adjacency.T).any(axis=0)
    regulators = truth.adjacency.any(axis=1, keepdims=True) | (options.tested != "sources")
    return replace(truth, known=known & regulators)


def limited(truth: Truth, sources: Bools) -> Truth:
    """Score only the pairs that start at one of `sources`."""
    return truth if sources.all() else replace(truth, known=truth.known & sources[:, None])


def _all_of(names: Sequence[str] | None) -> Variables | None:
    return None if names is None else Variables(checked_names(names, len(names)), np.arange(len(names)))


def _source_mask(names: Sequence[str], options: GraphOptions) -> Bools:
    if options.sources is None:
        return np.ones(len(names), dtype=np.bool_)
    return np.isin(np.arange(len(names)), chosen("sources", options.sources, names, options.ignore_unknown))


def _matched(edge_list: EdgeList, variables: Variables | None, options: GraphOptions) -> EdgeList:
    """Renumber the edges for the wanted variables, and drop those of others."""
    edge_list = edge_list.unlagged(variables.offered if variables else None)
    if variables is None:
        edge_list = replace(edge_list, nodes=edge_list.own_names())
        require_nodes(len(edge_list.nodes), edge_list.origin)
    else:
        require_nodes(len(variables.kept), edge_list.origin)
        if edge_list.heading and all(Matcher(variables.offered).get(name) < 0 for name in edge_list.heading):
            edge_list.own_names()
        places = _places(edge_list.nodes, edge_list.ordered, variables, options, edge_list.origin)
        covered = np.isin(np.arange(len(variables.kept)), places)
        edge_list = replace(
            edge_list, nodes=variables.names, source=places[edge_list.source], target=places[edge_list.target]
        )
        if edge_list.ordered and (absent := [edge_list.nodes[at] for at in np.flatnonzero(~covered)]):
            warn(f"{edge_list.origin} does not cover {listing(absent)}")
    return edge_list.where((edge_list.source >= 0) & (edge_list.target >= 0))


def _places(
    nodes: Sequence[str], ordered: bool, variables: Variables, options: GraphOptions, origin: str
) -> Ints:
    """Each node's position among the wanted variables, or −1."""
    offered, size = variables.offered, len(variables.offered)
    matcher = Matcher(offered)
    # R, MATLAB and Tetrad call the columns of a bare matrix V1, Var1 and X1.
    made_up = any([*nodes] == [f"{stem}{at + 1}" for at in range(len(nodes))] for stem in ("V", "Var", "X"))
    is_bare = isinstance(offered, Positions)
    unnamed = (is_bare and made_up) or ((is_bare or made_up) and all(matcher.get(node) < 0 for node in nodes))
    if isinstance(nodes, Positions) or (ordered and unnamed and not are_numbers(nodes)):
        require_order(offered)
        if len(nodes) == len(variables.kept):
            return np.arange(len(nodes))
        if len(nodes) != size:
            raise InputError(f"{origin} is a matrix over {len(nodes)} variables, but the data have {size}")
        found: Ints = np.arange(size)
    elif are_numbers(nodes) and not any(are_numbers([name]) for name in offered):
        found = _by_number([int(node[:18]) for node in nodes], size, options.first_index, origin)
    else:
        found = matcher.indices(nodes, origin, options.ignore_unknown)
    places = np.full(size + 1, -1)
    places[variables.kept] = np.arange(len(variables.kept))
    return places[found]


def _by_number(numbers: list[int], size: int, first: int | None, origin: str) -> Ints:
    if first is None:
        if min(numbers) > 0 and max(numbers) < size:
            raise InputError(
                f"{origin} may count its nodes from 0 or from 1; set first_index=0 or first_index=1"
            )
        first = min(*numbers, 1)
    if outside := [number for number in numbers if not 0 <= number - first < size]:
        raise InputError(
            f"{origin} has a node {outside[0]}, but the data have {size} variables from {first} on"
        )
    return np.array([number - first for number in numbers])
