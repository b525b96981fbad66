"""From whatever names a graph to the weighted edges that an update rule loops over."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from lagbench.core.arrays import Floats, as_floats
from lagbench.core.errors import InputError
from lagbench.core.names import checked_names
from lagbench.core.parameters import PluginOf
from lagbench.core.resolve import resolve
from lagbench.core.seeding import seeded
from lagbench.core.truth import Truth

MAX_NODES = 5000
MAX_LINKS = 120_000_000

GraphLike = Annotated[Any, PluginOf("graph")]
NodeCount = Annotated[int, Field(ge=1, le=MAX_NODES)]
Edges = NDArray[Any]

# Unsigned indices spare a compiled rule the test for negative ones.
EDGE = np.dtype([("source", "u4"), ("target", "u4"), ("lag", "u4"), ("weight", "f8")], align=True)


def numbered_graph(n_nodes: int, edges: Iterable[tuple[int, int]]) -> "nx.DiGraph[int]":
    graph: nx.DiGraph[int] = nx.empty_graph(n_nodes, nx.DiGraph)
    graph.add_edges_from(edges)
    return graph


def make_edges(source: ArrayLike, target: ArrayLike, weight: ArrayLike, lag: ArrayLike = 1) -> Edges:
    columns = np.broadcast_arrays(source, target, lag, weight)
    edges = np.zeros(len(columns[0]), EDGE)
    edges["source"], edges["target"], edges["lag"], edges["weight"] = columns
    return edges


@dataclass(frozen=True, eq=False)
class Network:
    """A graph with weights, in the form that an update rule loops over.

    Parameters
    ----------
    names
        The names of the nodes.
    edges
        A record array with the fields `source`, `target`, `lag` and `weight`.
    """

    names: tuple[str, ...]
    edges: Edges

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.names)

    def mean_over_sources(self) -> "Network":
        """Divide each weight by its target's number of sources, so that a hub is driven no harder."""
        edges = self.edges.copy()
        edges["weight"] /= np.bincount(edges["target"])[edges["target"]]
        return Network(self.names, edges)

    def truth(
        self, *, lagged: bool = False, signs: ArrayLike | None = None, memory: ArrayLike = True
    ) -> Truth:
        """The edges of nonzero weight, as a `Truth`.

        Parameters
        ----------
        lagged
            Give their lags too.
        signs
            An edge's sign is that of its weight times this, which is one number or one for each edge. By
            default the truth has no signs.
        memory
            The nodes whose own past acts on them although no edge says so.
        """
        acting = self.edges["weight"] != 0
        edges = self.edges[acting]
        pairs = edges["source"], edges["target"]
        adjacency = np.zeros((self.size, self.size), dtype=np.bool_)
        adjacency[pairs] = True
        lags = signed = None
        if lagged:
            longest = int(self.edges["lag"].max(initial=1))
            if adjacency.size * (longest + 1) > MAX_LINKS:
                raise InputError(
                    f"{self.size:,} nodes at {longest} lags make more than {MAX_LINKS:,} links to score"
                )
            lags = np.zeros((*adjacency.shape, longest + 1), dtype=np.bool_)
            lags[*pairs, edges["lag"]] = True
        if signs is not None:
            signed = np.zeros(adjacency.shape, dtype=np.int8)
            signed[pairs] = np.sign(self.edges["weight"] * signs)[acting]
        return Truth(
            adjacency,
            self.names,
            lags=lags,
            signs=signed,
            self_edges=adjacency.diagonal() | np.asarray(memory),
        )


def draw_network(
    graph: GraphLike,
    n_nodes: int | None,
    rng: np.random.Generator,
    *,
    coupling: float = 1.0,
    negative: float = 0.0,
    default_nodes: int = 10,
) -> Network:
    """Draw a graph, or take a networkx graph, and weigh its edges. All have lag 1.

    Parameters
    ----------
    graph
        The spec of a graph, a function that draws one, or a networkx graph. An edge's `weight` attribute
        takes the place of the drawn number and sign, and its `gain` attribute multiplies either.
    n_nodes
        The number of nodes, or None for `default_nodes` or as many as a given graph has.
    rng
        The source of all randomness. It advances alike for every graph.
    coupling
        A weight is this times a number drawn from 0.5 to 1.5.
    negative
        The chance that a drawn weight is negative.
    default_nodes
        The number of nodes where nothing else gives it.
    """
    graph_rng, weight_rng = map(seeded, rng.integers(2**63, size=2))
    graph = directed_graph(graph, n_nodes or default_nodes, graph_rng)
    if n_nodes not in (None, len(graph)):
        raise InputError(f"n_nodes is {n_nodes}, but the graph has {len(graph)} nodes; leave n_nodes out")
    numbered = set(graph) == set(range(len(graph)))
    index = {node: place for place, node in enumerate(sorted(graph) if numbered else graph)}
    links = sorted(
        (index[j], index[i], edge.get("weight"), edge.get("gain", 1))
        for i, j, edge in graph.edges(data=True)
        if i != j
    )
    size, sign = weight_rng.random((len(links), 2)).T
    drawn = (0.5 + size) * np.where(sign < negative, -1, 1)
    weights = _finite(
        [random if link[2] is None else link[2] for link, random in zip(links, drawn, strict=True)]
    ) * _finite([link[3] for link in links])
    edges = make_edges([link[1] for link in links], [link[0] for link in links], coupling * weights)
    return Network(checked_names(None if numbered else index, len(index)), edges)


def directed_graph(graph: GraphLike, n_nodes: int, rng: np.random.Generator) -> "nx.DiGraph[Any]":
    """Draw the graph that is named, with `n_nodes` nodes, or take the one that is given."""
    if not isinstance(graph, nx.Graph):
        if not isinstance(graph, str) and not callable(graph):
            raise InputError(f"graph must be a networkx graph or name one; got {type(graph).__name__}")
        graph = resolve("graph", graph)(n_nodes, rng=rng)
        if not isinstance(graph, nx.Graph):
            raise InputError(f"a graph function must return a networkx graph; got {type(graph).__name__}")
    if not 1 <= len(graph) <= MAX_NODES:
        raise InputError(f"a graph must have from 1 to {MAX_NODES:,} nodes; got {len(graph):,}")
    return graph if isinstance(graph, nx.DiGraph) and not graph.is_multigraph() else nx.DiGraph(graph)


def _finite(weights: list[Any]) -> Floats:
    array = as_floats(weights, "the graph's weights")
    if array.ndim != 1 or not np.isfinite(array).all():
        raise InputError("each weight in the graph must be one finite number")
    return array
