"""Graphs without randomness."""

from __future__ import annotations

import networkx as nx

from lagbench.core.registry import register
from lagbench.generators._simulation.network import numbered_graph


@register.graph
def chain(n_nodes: int) -> nx.DiGraph[int]:
    """0 → 1 → 2 → …"""
    return numbered_graph(n_nodes, ((node - 1, node) for node in range(1, n_nodes)))


@register.graph
def cycle(n_nodes: int) -> nx.DiGraph[int]:
    """A chain whose last node drives the first."""
    return numbered_graph(n_nodes, ((node, (node + 1) % n_nodes) for node in range(n_nodes)))


@register.graph
def fork(n_nodes: int) -> nx.DiGraph[int]:
    """The first node drives all the others."""
    return numbered_graph(n_nodes, ((0, node) for node in range(1, n_nodes)))


@register.graph
def collider(n_nodes: int) -> nx.DiGraph[int]:
    """All the others drive the last node."""
    return numbered_graph(n_nodes, ((node, n_nodes - 1) for node in range(n_nodes - 1)))


@register.graph
def empty(n_nodes: int) -> nx.DiGraph[int]:
    """No edges: every edge found is false."""
    return numbered_graph(n_nodes, [])


@register.graph
def edge_list(n_nodes: int, *, edges: list[tuple[int | str, int | str]]) -> nx.DiGraph[int | str]:
    """The listed `[source, target]` pairs: a graph of your own inside a spec or a suite file.

    Parameters
    ----------
    edges
        Pairs of names or numbers, as in `[[a,b],[b,c]]`. They set the number of nodes too.
    """
    return nx.DiGraph(edges)
