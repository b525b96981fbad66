"""The vector autoregression."""

import networkx as nx
import numpy as np
from pydantic import PositiveFloat

from lagbench.core.arrays import Bools
from lagbench.core.errors import InputError
from lagbench.core.parameters import Share
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.autoregression import (
    MAX_RADIUS,
    Alpha,
    BurnIn,
    Lags,
    LinearCoupling,
    autoregression,
    stabilized,
    with_memory,
)
from lagbench.generators._simulation.kernels import Distribution
from lagbench.generators._simulation.network import (
    Edges,
    GraphLike,
    Network,
    NodeCount,
    draw_network,
    numbered_graph,
)


@register.generator
def var(
    *,
    rng: np.random.Generator,
    n_nodes: NodeCount | None = None,
    graph: GraphLike = "erdos_renyi",
    lags: Lags = 2,
    coupling: LinearCoupling = 0.25,
    alpha: Alpha = 0.5,
    alpha_spread: Share = 0.0,
    negative: Share = 0.5,
    instantaneous: Share = 0.0,
    noise: PositiveFloat = 1.0,
    distribution: Distribution = "gaussian",
    burn_in: BurnIn = 100,
) -> System:
    """A sparse, stable linear autoregression. Each edge acts at one lag from 1 to `lags`.

    xᵢ(t) = `alpha` · xᵢ(t−1) + Σ w xⱼ(t−lag) + `noise` · ε. If the spectral radius is above 0.95, all weights
    at lag l, the self-weights included, are multiplied by γ^l with the γ that brings it back to about 0.95.
    Past that point a larger `coupling` strengthens the edges only relative to the self-weights.

    Parameters
    ----------
    lags
        Each edge acts at one lag, drawn from 1 to this.
    alpha
        The weight of a variable's own last value.
    alpha_spread
        Each variable's self-weight is drawn from `alpha` ± this.
    instantaneous
        The share of the edges that acts at lag 0 instead, where that closes no cycle.
    noise
        The standard deviation of each step's noise.
    """
    if abs(alpha) + alpha_spread > MAX_RADIUS + 1e-12:
        raise InputError(f"var: |alpha| + alpha_spread must be at most {MAX_RADIUS}, for stability")
    network = draw_network(graph, n_nodes, rng, coupling=coupling, negative=negative)
    memory = alpha + alpha_spread * rng.uniform(-1, 1, network.size)
    edges = network.edges
    delay, at_once = rng.random((len(edges), 2)).T
    edges["lag"] = 1 + delay * lags
    if instantaneous:
        edges = _made_instantaneous(edges, at_once < instantaneous, network.size)
    edges = stabilized(with_memory(edges, memory), network.size)
    dynamics = autoregression(edges, network.size, noise, burn_in=burn_in, distribution=distribution)
    return System(Network(network.names, edges).truth(lagged=True, signs=1, memory=False), dynamics)


def _made_instantaneous(edges: Edges, chosen: Bools, size: int) -> Edges:
    """Move the chosen edges to lag 0, except those that a depth-first search finds to close a cycle."""
    graph = numbered_graph(size, edges[["source", "target"]][chosen].tolist())
    rank = np.argsort(list(nx.dfs_postorder_nodes(graph))[::-1])
    edges["lag"][chosen & (rank[edges["source"]] < rank[edges["target"]])] = 0
    return edges[np.lexsort((rank[edges["target"]], edges["lag"] == 0))]
