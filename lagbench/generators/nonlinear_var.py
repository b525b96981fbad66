"""A nonlinear autoregression."""

from typing import Literal, get_args

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from lagbench.core.arrays import Floats, Ints
from lagbench.core.parameters import Share
from lagbench.core.portable import exp, sin, tanh
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.autoregression import Alpha, BurnIn, Lags
from lagbench.generators._simulation.dynamics import Map
from lagbench.generators._simulation.kernels import Distribution
from lagbench.generators._simulation.network import Edges, GraphLike, NodeCount, draw_network

Response = Literal["saturating", "even", "wave", "mixed"]

# A three-body term takes two consecutive edges: the first holds the product, and the second its other factor.
_SATURATING, _EVEN, _WAVE, _PRODUCT, _FACTOR = range(5)


def _step(
    out: Floats, x: Floats, noise: Floats, edges: Edges, forms: Ints, alpha: float, scale: float
) -> None:
    for i in range(len(out)):
        out[i] = alpha * x[1, i] + scale * noise[i]
    for k, edge in enumerate(edges):
        level = x[edge.lag, edge.source]
        if forms[k] == _SATURATING:
            out[edge.target] += edge.weight * tanh(level)
        elif forms[k] == _EVEN:
            out[edge.target] += edge.weight * (1 - 2 * exp(-level * level))
        elif forms[k] == _WAVE:
            out[edge.target] += edge.weight * sin(2 * level)
        elif forms[k] == _PRODUCT:
            other = x[edges[k + 1].lag, edges[k + 1].source]
            out[edge.target] += edge.weight * tanh(level * other)


@register.generator
def nonlinear_var(
    *,
    rng: np.random.Generator,
    n_nodes: NodeCount | None = None,
    graph: GraphLike = "erdos_renyi",
    lags: Lags = 1,
    coupling: NonNegativeFloat = 0.6,
    alpha: Alpha = 0.4,
    response: Response = "mixed",
    three_body: Share = 0.25,
    noise: PositiveFloat = 1.0,
    distribution: Distribution = "gaussian",
    burn_in: BurnIn = 100,
) -> System:
    """An autoregression whose edges are saturating, non-monotone, or products of two sources.

    It is `var` with the terms w f(xⱼ) and w tanh(xⱼ xₖ). Half of the weights are negative. Every response is
    bounded, so it is stable at any coupling.

    Parameters
    ----------
    lags
        Each edge acts at one lag, drawn from 1 to this.
    alpha
        The weight of a variable's own last value.
    response
        The function f. "saturating" is tanh x, "even" is 1 − 2 exp(−x²), "wave" is sin 2x, and "mixed" draws
        one for each edge.
    three_body
        A target's sources are taken in twos, and this share of the pairs acts through its product.
    noise
        The standard deviation of each step's noise.
    """
    network = draw_network(graph, n_nodes, rng, coupling=coupling, negative=0.5)
    edges = network.edges
    delay, form, joint = rng.random((len(edges), 3)).T
    edges["lag"] = 1 + delay * lags
    forms = (
        (3 * form).astype(np.int64)
        if response == "mixed"
        else np.full(len(edges), get_args(Response).index(response))
    )
    targets, acting = edges["target"], edges["weight"] != 0
    rank = np.arange(len(edges)) - np.searchsorted(targets, targets)
    joinable = (rank[:-1] % 2 == 0) & (targets[:-1] == targets[1:]) & acting[:-1] & acting[1:]
    firsts = np.flatnonzero(joinable & (joint[:-1] < three_body))
    forms[firsts], forms[firsts + 1] = _PRODUCT, _FACTOR
    dynamics = Map(
        _step,
        (edges, forms, float(alpha), float(noise)),
        start=lambda rng, count: rng.standard_normal((count, network.size)),
        lags=lags,
        burn_in=burn_in,
        distribution=distribution,
    )
    return System(network.truth(lagged=True, signs=forms == _SATURATING, memory=alpha != 0), dynamics)
