"""Coupled phase oscillators (Kuramoto 1975)."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from lagbench.core.arrays import Floats
from lagbench.core.portable import sin
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.dynamics import Flow
from lagbench.generators._simulation.network import Edges, GraphLike, NodeCount, draw_network

_MEAN_FREQUENCY = 2.0


def _slope(out: Floats, x: Floats, edges: Edges, frequencies: Floats) -> None:
    for i in range(len(out)):
        out[i] = frequencies[i]
    for edge in edges:
        out[edge.target] += edge.weight * sin(x[edge.source] - x[edge.target])


@register.generator
def kuramoto(
    *,
    rng: np.random.Generator,
    n_nodes: NodeCount | None = None,
    graph: GraphLike = "erdos_renyi",
    coupling: Annotated[float, Field(ge=0, le=100)] = 0.5,
    frequency_spread: Annotated[float, Field(ge=0, le=10)] = 1.0,
    noise: NonNegativeFloat = 0.3,
    dt: PositiveFloat = 0.4,
    output: Literal["sine", "phase"] = "sine",
) -> System:
    """Noisy oscillators, each pulled towards the phases of its sources. Each phase's sine is recorded.

    dθᵢ = (ωᵢ + ⟨w sin(θⱼ − θᵢ)⟩) dt + `noise` · dW, where ⟨…⟩ is the mean over the sources j.

    Parameters
    ----------
    frequency_spread
        Each frequency ω is drawn from 2 ± this.
    noise
        The standard deviation that a phase gains in one unit of time.
    dt
        Time between samples.
    output
        Record the "sine" of each phase, or the "phase" itself.
    """
    network = draw_network(graph, n_nodes, rng, coupling=coupling).mean_over_sources()
    dynamics = Flow(
        _slope,
        (network.edges, _MEAN_FREQUENCY + frequency_spread * rng.uniform(-1, 1, network.size)),
        start=lambda rng, count: rng.uniform(0, 2 * np.pi, (count, network.size)),
        dt=dt,
        max_step=0.2 / max(1, coupling, frequency_spread),
        noise=noise,
        burn_in=10,
        readout=sin if output == "sine" else None,
    )
    return System(network.truth(), dynamics)
