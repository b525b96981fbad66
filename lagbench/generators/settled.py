"""A linear network whose effects can settle between two samples."""

from typing import Annotated

import networkx as nx
import numpy as np
from pydantic import Field, PositiveFloat

from lagbench.core.arrays import Floats
from lagbench.core.parameters import Share
from lagbench.core.portable import cos, expm1, sin
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.autoregression import LinearCoupling, stabilized
from lagbench.generators._simulation.dynamics import Flow
from lagbench.generators._simulation.network import Edges, GraphLike, NodeCount, draw_network, numbered_graph

Amplitude = Annotated[float, Field(ge=0, le=100)]
Duration = Annotated[float, Field(ge=1, le=1e9)]

# A power of two, so that records at multiples of it are samples of one and the same path.
_STEP = 0.125
# A loop at the largest gain allowed forgets its start over 20 response times.
_BURN_IN = 100


def _slope(
    out: Floats, x: Floats, edges: Edges, loadings: Floats, smoothness: float, period: float, skew: float
) -> None:
    """The state holds the variables, their private inputs, the shared driver and the season's phase.

    A row of `loadings` weighs the driver, and the sine and cosine of the phase.
    """
    n = len(loadings)
    scale = 1 / np.sqrt(expm1(skew * skew)) if skew else 1.0

    def skewed(level: float) -> float:
        return float(scale * expm1(skew * (level - skew / 2))) if skew else level

    driver, sine, cosine = skewed(x[2 * n]), sin(x[-1]), cos(x[-1])
    for i in range(n):
        common = loadings[i, 0] * driver + loadings[i, 1] * sine + loadings[i, 2] * cosine
        out[i] = skewed(x[n + i]) + common - x[i]
    for edge in edges:
        out[edge.target] += edge.weight * x[edge.source]
    for i in range(n, 2 * n + 1):
        out[i] = -x[i] / smoothness
    out[-1] = 2 * np.pi / period


@register.generator
def settled(
    *,
    rng: np.random.Generator,
    n_nodes: NodeCount | None = None,
    graph: GraphLike = "erdos_renyi[degree=1.25,acyclic=true]",
    coupling: LinearCoupling = 0.6,
    negative: Share = 0.0,
    dt: PositiveFloat = 20.0,
    smoothness: Duration = 60.0,
    roughness: Amplitude = 0.0,
    skew: Annotated[float, Field(ge=0, le=2)] = 0.0,
    shared: Amplitude = 1.0,
    season: Amplitude = 0.0,
    period: Duration = 240.0,
) -> System:
    """A linear network with slow inputs, whose effects settle between two samples unless `dt` is small.

    dxᵢ/dt = −xᵢ + Σ w xⱼ + uᵢ, so the unit of time is one variable's response time. Where the inputs u
    are much slower than that, x = u (I − W)⁻¹. The inputs are not recorded, and make no edges.

    Parameters
    ----------
    n_nodes
        The number of variables. The default is 12, or as many as a given graph has.
    coupling
        An edge's weight is this times a number drawn from 0.5 to 1.5. If the spectral radius of W is above
        0.95, the edges on loops shrink until it is about that.
    dt
        Time between samples. With one seed, all multiples of 0.125 sample the same path. The cost grows with
        it.
    smoothness
        Correlation time of each variable's private input and of the shared driver. Both have variance 1.
    roughness
        Standard deviation that white noise in its input gives a variable without sources.
    skew
        Makes the private inputs and the driver log-normal, with this standard deviation of the logarithm.
        Their mean and variance stay 0 and 1.
    shared
        Each variable takes the driver with a weight drawn from 0 to this.
    season, period
        Each input gains a sine of this period, with an amplitude of 0.5 to 1.5 times `season` and a phase
        within an eighth of a period of the common one.
    """
    network = draw_network(graph, n_nodes, rng, coupling=coupling, negative=negative, default_nodes=12)
    size = network.size
    weight, amplitude, phase = rng.uniform([0, 0.5, -np.pi / 4], [1, 1.5, np.pi / 4], (size, 3)).T
    loadings = np.column_stack(
        [shared * weight, season * amplitude * cos(phase), season * amplitude * sin(phase)]
    )
    parts = [size, size + 1, 1]
    # The inputs start stationary. A normal phase this wide is uniform on the circle.
    first_spread = np.repeat([0, 1, 2 * np.pi], parts)
    # The last term keeps the inputs' variance at 1 under Euler steps.
    input_noise = np.sqrt(2 / smoothness - _STEP / (smoothness * smoothness))
    dynamics = Flow(
        _slope,
        (_with_stable_loops(network.edges, size), loadings, smoothness, period, skew * (skew > 1e-8)),
        start=lambda rng, count: first_spread * rng.standard_normal((count, sum(parts))),
        n_variables=size,
        dt=dt,
        max_step=_STEP,
        euler=True,
        noise=np.repeat([roughness * np.sqrt(2 - _STEP), input_noise, 0], parts),
        burn_in=_BURN_IN,
    )
    return System(network.truth(signs=1), dynamics)


def _with_stable_loops(edges: Edges, size: int) -> Edges:
    """Only the edges that lie on a loop bear on stability, so the others keep their weights."""
    graph = numbered_graph(size, edges[["source", "target"]].tolist())
    component = np.empty(size, dtype=np.int64)
    for number, nodes in enumerate(nx.strongly_connected_components(graph)):
        component[list(nodes)] = number
    looped = component[edges["source"]] == component[edges["target"]]
    stable = edges.copy()
    stable[looped] = stabilized(edges[looped], size)
    return stable
