"""The Lorenz-96 model of an atmosphere along one latitude (Lorenz 1996)."""

from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from lagbench.core.arrays import Floats
from lagbench.core.names import checked_names
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.dynamics import Flow
from lagbench.generators._simulation.network import MAX_NODES, Network, make_edges


def _slope(out: Floats, x: Floats, forcing: float, coupling: float) -> None:
    for i in range(len(out)):
        out[i] = coupling * (x[i + 1 - len(out)] - x[i - 2]) * x[i - 1] - x[i] + forcing


@register.generator
def lorenz96(
    *,
    rng: np.random.Generator,
    n_nodes: Annotated[int, Field(ge=4, le=MAX_NODES)] = 20,
    forcing: Annotated[float, Field(ge=1, le=100)] = 10.0,
    coupling: Annotated[float, Field(ge=0, le=10)] = 1.0,
    dt: PositiveFloat = 0.1,
    noise: NonNegativeFloat = 0.0,
) -> System:
    """A chaotic ring in which each variable is driven by the two before it and the one after it.

    dxᵢ/dt = `coupling` · (xᵢ₊₁ − xᵢ₋₂) xᵢ₋₁ − xᵢ + `forcing`.

    Parameters
    ----------
    n_nodes
        The variables on the ring, at least 4.
    forcing
        The constant input. More makes the system more chaotic.
    coupling
        The factor on the neighbours' term.
    dt
        Time between samples.
    noise
        The standard deviation that a variable gains from white noise in one unit of time.
    """
    targets = np.arange(n_nodes).repeat(3)
    sources = (targets + np.tile([-2, -1, 1], n_nodes)) % n_nodes
    dynamics = Flow(
        _slope,
        (float(forcing), float(coupling)),
        start=lambda rng, count: rng.standard_normal((count, n_nodes)),
        dt=dt,
        max_step=0.2 / max(forcing * max(coupling, 1), 10),
        noise=noise,
        burn_in=10,
    )
    network = Network(checked_names(None, n_nodes), make_edges(sources, targets, coupling))
    return System(network.truth(), dynamics)
