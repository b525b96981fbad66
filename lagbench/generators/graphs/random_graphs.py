"""Random graphs."""

from __future__ import annotations

from typing import Annotated

import networkx as nx
import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from lagbench.core.errors import InputError
from lagbench.core.parameters import Share
from lagbench.core.registry import register
from lagbench.generators._simulation.network import MAX_NODES, numbered_graph

Degrees = Annotated[list[NonNegativeInt], Field(min_length=1, max_length=MAX_NODES)]

_SWAPS_PER_EDGE = 10


@register.graph
def erdos_renyi(
    n_nodes: int, *, rng: np.random.Generator, degree: NonNegativeFloat = 1.5, acyclic: bool = False
) -> nx.DiGraph[int]:
    """Edges placed uniformly at random, `degree` for each node on average, on at most half of the pairs.

    The number of edges is fixed, so that every seed has edges to find and pairs to reject.

    Parameters
    ----------
    degree
        The edges for each node. There are `degree` · `n_nodes` in all, rounded.
    acyclic
        Let all edges follow one random order of the nodes, so that they form no cycle.
    """
    n_pairs = n_nodes * (n_nodes - 1)
    drawn = nx.gnm_random_graph(
        n_nodes, round(min(degree * n_nodes, n_pairs // 2)), seed=_seed(rng), directed=not acyclic
    )
    return _shuffled(n_nodes, [sorted(edge) if acyclic else edge for edge in drawn.edges], rng)


@register.graph
def scale_free(
    n_nodes: int, *, rng: np.random.Generator, m: PositiveInt = 1, outward: Share = 0.8
) -> nx.DiGraph[int]:
    """Preferential attachment: each new node links to `m` older ones, by edges that mostly point outward.

    Parameters
    ----------
    m
        The edges that each new node brings.
    outward
        The chance that an edge points from the older node to the newer. Above a half, hubs mostly drive.
    """
    if m >= n_nodes:
        raise InputError(f"scale_free: m must be below n_nodes; got m={m} with {n_nodes} nodes")
    drawn = nx.barabasi_albert_graph(n_nodes, m, seed=_seed(rng))
    return _shuffled(n_nodes, [sorted(edge, reverse=rng.random() >= outward) for edge in drawn.edges], rng)


@register.graph
def configuration(
    n_nodes: int,
    *,
    rng: np.random.Generator,
    degrees: Degrees | None = None,
    out_degrees: Degrees | None = None,
) -> nx.DiGraph[int]:
    """A random graph in which node i has exactly `degrees[i]` sources and `out_degrees[i]` targets.

    Either list stands in for the other. Without both, every node has two of each. The edges are mixed by
    swaps that keep all degrees.

    Parameters
    ----------
    degrees
        Each node's number of sources.
    out_degrees
        Each node's number of targets.
    """
    ins = degrees or out_degrees or [min(2, (n_nodes - 1) // 2 or n_nodes - 1)] * n_nodes
    outs = out_degrees or ins
    if len(ins) != len(outs) or not nx.is_digraphical(ins, outs):
        raise InputError("configuration: no graph without loops and double edges has these degrees")
    graph: nx.DiGraph[int] = nx.directed_havel_hakimi_graph(ins, outs)
    # Matching stubs at random would make loops and double edges; exchanging targets keeps every degree.
    edges = list(graph.edges)
    for first, second in rng.integers(len(edges) or 1, size=(_SWAPS_PER_EDGE * len(edges), 2)).tolist():
        (a, b), (c, d) = edges[first], edges[second]
        if a != d and c != b and not graph.has_edge(a, d) and not graph.has_edge(c, b):
            graph.remove_edges_from([(a, b), (c, d)])
            edges[first], edges[second] = (a, d), (c, b)
            graph.add_edges_from([(a, d), (c, b)])
    return graph


@register.graph
def stochastic_block(
    n_nodes: int,
    *,
    rng: np.random.Generator,
    blocks: Annotated[int, Field(ge=1, le=1000)] = 2,
    degree: NonNegativeFloat = 1.5,
    mixing: Share = 0.1,
) -> nx.DiGraph[int]:
    """Equal blocks of consecutive nodes; of the `degree` edges a node, a share `mixing` joins two blocks.

    Parameters
    ----------
    blocks
        The number of blocks. Each needs two nodes.
    degree
        The edges for each node, on average.
    mixing
        The share of the edges that joins two blocks, on average.
    """
    if 2 * blocks > n_nodes:
        raise InputError(f"stochastic_block: {blocks} blocks need {2 * blocks} nodes or more; got {n_nodes}")
    sizes = [len(block) for block in np.array_split(range(n_nodes), blocks)]
    inside = sum(size * (size - 1) for size in sizes)
    across = n_nodes * (n_nodes - 1) - inside
    n_across = degree * n_nodes * mixing if across else 0
    chances = np.where(np.eye(blocks), (degree * n_nodes - n_across) / inside, n_across / max(across, 1))
    # Not networkx's own, which draws another graph from the same seed in each of 3.6 and 3.7.
    owners = np.repeat(np.arange(blocks), sizes)
    rows = (np.flatnonzero(rng.random(n_nodes) < chances[owner, owners]).tolist() for owner in owners)
    graph = numbered_graph(n_nodes, ((i, j) for i, row in enumerate(rows) for j in row if i != j))
    nx.set_node_attributes(graph, dict(enumerate(owners.tolist())), "block")
    return graph


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))


def _shuffled(n_nodes: int, edges: list[list[int]], rng: np.random.Generator) -> nx.DiGraph[int]:
    """Renumber the nodes, so that a node's position tells nothing of its role."""
    place = rng.permutation(n_nodes).tolist()
    return numbered_graph(n_nodes, ((place[source], place[target]) for source, target in edges))
