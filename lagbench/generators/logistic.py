"""Coupled logistic maps (Sugihara et al. 2012, Science 338:496)."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lagbench.core.arrays import Floats
from lagbench.core.errors import InputError
from lagbench.core.parameters import Share
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.autoregression import BurnIn
from lagbench.generators._simulation.dynamics import Map
from lagbench.generators._simulation.network import Edges, GraphLike, NodeCount, draw_network

Growth = Annotated[float, Field(gt=1, le=4)]

# Chaotic, and below the wide window of period 3 that opens at 3.83.
_CHAOTIC_GROWTH = (3.7, 3.82)


def _step(out: Floats, x: Floats, noise: Floats, edges: Edges, nodes: Floats) -> None:
    for i in range(len(out)):
        out[i] = nodes[0, i] * (1 - x[1, i]) + nodes[1, i] * noise[i]
    for edge in edges:
        out[edge.target] -= edge.weight * x[1, edge.source]
    for i in range(len(out)):
        # Folded back into [0, 1], which strong coupling or noise would leave for good.
        level = x[1, i] * out[i]
        out[i] = abs(level - 2 * np.rint(level / 2))


@register.generator
def logistic(
    *,
    rng: np.random.Generator,
    n_nodes: NodeCount | None = None,
    graph: GraphLike = "erdos_renyi",
    coupling: Share = 0.1,
    growth: Growth | list[Growth] | None = None,
    noise: Share = 0.005,
    burn_in: BurnIn = 100,
) -> System:
    """Chaotic maps of competing species: x' = x · (r − r·x − the weighted mean of its sources + noise).

    Values are folded back into [0, 1]. The edges into a node that its sources can push into the fold have no
    sign, which can happen from a `coupling` of about 0.12.

    Parameters
    ----------
    growth
        The rate r: one number, or one for each node. By default each is drawn from 3.7 to 3.82.
    noise
        The standard deviation of the noise in the bracket.
    """
    network = draw_network(graph, n_nodes, rng, coupling=coupling).mean_over_sources()
    size = network.size
    if isinstance(growth, list) and len(growth) != size:
        raise InputError(f"logistic: growth lists {len(growth)} rates for {size} nodes")
    rates = rng.uniform(*_CHAOTIC_GROWTH, size) if growth is None else np.full(size, growth)
    dynamics = Map(
        _step,
        (network.edges, np.array([rates, np.full(size, noise)])),
        start=lambda rng, count: rng.uniform(0.2, 0.8, (count, size)),
        burn_in=burn_in,
    )
    # A fold reverses an edge's effect, so signs are given only where the sources cannot force one.
    targets, peaks = network.edges["target"], rates / 4
    pressure = np.bincount(targets, np.abs(network.edges["weight"]), size) * peaks.max()
    unfolded = pressure < rates * (1 - peaks)
    return System(network.truth(lagged=True, signs=-1 * unfolded[targets]), dynamics)
