"""Independent autoregressions: the null."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from lagbench.core.names import checked_names
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.autoregression import autoregression
from lagbench.generators._simulation.kernels import Distribution
from lagbench.generators._simulation.network import Network, NodeCount, make_edges


@register.generator
def ar1(
    *,
    rng: np.random.Generator,
    n_nodes: NodeCount = 6,
    alpha: Annotated[float, Field(ge=-1, le=1)] = 0.5,
    noise: PositiveFloat = 1.0,
    distribution: Distribution = "gaussian",
) -> System:
    """Independent variables x(t) = alpha · x(t−1) + noise · ε(t), so that every edge found is false.

    Each realization starts from standard normal values, without a burn-in.

    Parameters
    ----------
    n_nodes
        The number of variables.
    alpha
        The weight of a variable's own last value, from −1 to 1. With 1 it is a random walk.
    noise
        The standard deviation of each step's noise.
    """
    nodes = np.arange(n_nodes)
    network = Network(checked_names(None, n_nodes), make_edges(nodes, nodes, alpha))
    dynamics = autoregression(network.edges, n_nodes, noise, distribution=distribution)
    return System(network.truth(lagged=True, signs=1, memory=False), dynamics)
