"""A party of drunkards, independent or following one another."""

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from lagbench.core.arrays import Floats, Ints
from lagbench.core.portable import tanh
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.dynamics import Map
from lagbench.generators._simulation.network import Edges, GraphLike, NodeCount, draw_network


def _step(out: Floats, x: Floats, noise: Floats, edges: Edges, nodes: Floats) -> None:
    for i in range(len(out)):
        out[i] = 0.0
    for edge in edges:
        out[edge.target] += edge.weight * (x[1, edge.source] - x[1, edge.target])
    for i in range(len(out)):
        # The noise is uniform on ±√3, so a step right has probability (1 + tanh(pull)) / 2.
        out[i] = x[1, i] + (1 if noise[i] < np.sqrt(3.0) * tanh(out[i]) else -1)


@register.generator
def walkers(
    *,
    rng: np.random.Generator,
    n_nodes: NodeCount | None = None,
    graph: GraphLike = "erdos_renyi[degree=1]",
    coupling: NonNegativeFloat = 0.15,
    distance: PositiveInt = 15,
) -> System:
    """Walkers who step ±1 from 0, each drawn towards its sources; with `coupling=0` they are independent.

    A walker steps right with probability (1 + tanh ⟨w (xⱼ − xᵢ)⟩) / 2, where ⟨…⟩ is the mean over its sources
    j.

    Parameters
    ----------
    n_nodes
        The number of walkers. The default is 6, or as many as a given graph has.
    distance
        A walk ends when the positions sum to −`distance` (home, outcome 0) or `distance` (the bar, outcome
        1).
    """
    network = draw_network(graph, n_nodes, rng, coupling=coupling, default_nodes=6).mean_over_sources()

    def outcome(states: Floats) -> Ints:
        total = states @ np.ones(network.size)
        return np.where(np.abs(total) >= distance, total > 0, -1)

    dynamics = Map(
        _step,
        (network.edges, np.empty((0, network.size))),
        start=lambda rng, count: np.zeros((count, network.size)),
        distribution="uniform",
        outcome=outcome,
        absorbing=True,
    )
    return System(network.truth(lagged=True, signs=1), dynamics, n_realizations=100, n_steps=150)
