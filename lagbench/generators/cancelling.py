"""Paths that cancel, so that a cause is independent of its effect: a breach of faithfulness."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from lagbench.core.names import checked_names
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.autoregression import Alpha, LinearCoupling, autoregression, with_memory
from lagbench.generators._simulation.kernels import Distribution
from lagbench.generators._simulation.network import MAX_NODES, Network, make_edges


@register.generator
def cancelling(
    *,
    rng: np.random.Generator,
    triangles: Annotated[int, Field(ge=1, le=MAX_NODES // 3)] = 4,
    balance: Annotated[float, Field(ge=-2, le=2)] = 1.0,
    coupling: LinearCoupling = 0.6,
    alpha: Alpha = 0.5,
    noise: PositiveFloat = 1.0,
    distribution: Distribution = "gaussian",
) -> System:
    """Linear triangles in which a → c at lag 2 undoes a → b → c, so that a has no total effect on c.

    Parameters
    ----------
    triangles
        Their number. Each one's c drives the next one's a.
    balance
        The direct weight is −`balance` times the product of the other two. At −1 the paths add up.
    coupling
        Every other weight is this times a number from 0.5 to 1.5, of either sign.
    alpha
        The self-weight of a and c. b has none, since one edge could not undo an effect that lingers.
    noise
        The standard deviation of each step's noise.
    """
    size = 3 * triangles
    a, b, c = rng.permutation(size).reshape(3, triangles)
    first, second, onward = (
        coupling * rng.uniform(0.5, 1.5, (3, triangles)) * rng.choice([-1, 1], (3, triangles))
    )
    links = [
        make_edges(a, b, first),
        make_edges(b, c, second),
        make_edges(a, c, -balance * first * second, lag=2),
        make_edges(c[:-1], a[1:], onward[:-1]),
    ]
    memory = np.full(size, float(alpha))
    memory[b] = 0
    edges = with_memory(np.concatenate(links, dtype=links[0].dtype), memory)
    dynamics = autoregression(edges, size, noise, burn_in=100, distribution=distribution)
    return System(
        Network(checked_names(None, size), edges).truth(lagged=True, signs=1, memory=False), dynamics
    )
