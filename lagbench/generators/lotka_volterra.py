"""Generalised Lotka–Volterra communities."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from lagbench.core.arrays import Floats
from lagbench.core.parameters import Share
from lagbench.core.portable import exp
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.dynamics import Flow
from lagbench.generators._simulation.network import Edges, GraphLike, NodeCount, draw_network

Strength = Annotated[float, Field(ge=0, le=20)]


def _slope(out: Floats, x: Floats, edges: Edges, limitations: Floats) -> None:
    """The state is the logarithm of abundance, which keeps every abundance positive."""
    for i in range(len(out)):
        out[i] = limitations[i] * (1 - exp(x[i]))
    for edge in edges:
        out[edge.target] += edge.weight * (exp(x[edge.source]) - 1)


@register.generator
def lotka_volterra(
    *,
    rng: np.random.Generator,
    n_nodes: NodeCount | None = None,
    graph: GraphLike = "erdos_renyi",
    coupling: Strength = 0.5,
    self_limitation: Strength = 1.0,
    negative: Share = 0.6,
    noise: Annotated[float, Field(ge=0, le=2)] = 0.4,
    dt: PositiveFloat = 0.5,
) -> System:
    """Species that feed or harm one another in a fluctuating environment, around abundances of 1.

    d log xᵢ = (s (1 − xᵢ) + ⟨w (xⱼ − 1)⟩) dt + `noise` · dW, where ⟨…⟩ is the mean over the sources j.

    Parameters
    ----------
    self_limitation
        The rate s at which a species returns to 1. Each species has this ± 20%.
    noise
        The standard deviation that a log abundance gains in one unit of time.
    dt
        Time between samples.
    """
    network = draw_network(graph, n_nodes, rng, coupling=coupling, negative=negative).mean_over_sources()
    dynamics = Flow(
        _slope,
        (network.edges, self_limitation * rng.uniform(0.8, 1.2, network.size)),
        start=lambda rng, count: rng.normal(0, 0.3, (count, network.size)),
        dt=dt,
        max_step=0.125 / max(1, coupling, self_limitation),
        noise=noise,
        burn_in=10,
        readout=exp,
    )
    return System(network.truth(signs=1), dynamics)
