"""Drift of mutant mitochondrial DNA, and the deficiency that it causes."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from lagbench.core.arrays import Floats
from lagbench.core.errors import InputError
from lagbench.core.names import checked_names
from lagbench.core.parameters import Share
from lagbench.core.portable import exp
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.autoregression import LinearCoupling, stabilized, with_memory
from lagbench.generators._simulation.dynamics import Map
from lagbench.generators._simulation.network import (
    Edges,
    GraphLike,
    Network,
    NodeCount,
    draw_network,
    make_edges,
)

_LOAD, _DEFICIENCY = range(2)
_MEMORY = 0.5
_THRESHOLD_WIDTH = 0.05
_DEFICIENCY_NOISE = 0.05


def _step(
    out: Floats, x: Floats, noise: Floats, edges: Edges, copies: int, threshold: float, scale: float
) -> None:
    load = x[1, _LOAD]
    if 0 < load < 1:
        # A binomial draw by inversion, from so far below the mean that nothing is left out.
        # The C library's rounding only meets a comparison here, so it does not reach the record.
        count = max(0, int(copies * load - 8 * np.sqrt(copies * load * (1 - load)) - 8))
        ways = math.lgamma(copies + 1) - math.lgamma(count + 1) - math.lgamma(copies - count + 1)
        chance = np.exp(ways + count * np.log(load) + (copies - count) * np.log1p(-load))
        left = min(0.5 * math.erfc(-noise[_LOAD] / np.sqrt(2.0)), 1 - 1e-9) - chance
        while left > 0 and count < copies:
            chance *= (copies - count) / (count + 1) * load / (1 - load)
            count += 1
            left -= chance
        out[_LOAD] = count / copies
    else:
        out[_LOAD] = load
    out[_DEFICIENCY] = (
        1 / (1 + exp((threshold - load) / _THRESHOLD_WIDTH)) + _DEFICIENCY_NOISE * noise[_DEFICIENCY]
    )
    for i in range(2, len(out)):
        out[i] = scale * noise[i]
    for edge in edges:
        out[edge.target] += edge.weight * x[1, edge.source]


@register.generator
def mtdna(
    *,
    rng: np.random.Generator,
    n_nodes: NodeCount | None = None,
    graph: GraphLike = "erdos_renyi[degree=1]",
    coupling: LinearCoupling = 0.25,
    copies: Annotated[int, Field(ge=2, le=10_000)] = 200,
    load: Share = 0.3,
    threshold: Share = 0.6,
    affected: Share = 0.5,
    noise: PositiveFloat = 0.2,
) -> System:
    """A cell's load of mutant DNA drifts; above a threshold, a deficiency acts on other variables.

    The variables are `load`, `deficiency` and the graph's nodes, which form a linear network. The outcome is
    1 for a cell whose last load is above the threshold, else 0.

    Parameters
    ----------
    n_nodes
        The nodes of the graph, besides `load` and `deficiency`. The default is 6, or as many as a given graph
        has.
    copies
        The DNA molecules of a cell, which are drawn anew at each step. Fewer drift faster.
    load
        The share of them that is mutant at the start.
    threshold
        The load around which the deficiency sets in.
    affected
        The share of the nodes on which the deficiency acts directly.
    noise
        The standard deviation of each step's noise in the nodes.
    """
    if not 0 < round(load * copies) < copies:
        raise InputError(f"mtdna: a load of {load} among {copies} copies cannot drift; it must be a mixture")
    network = draw_network(graph, n_nodes, rng, coupling=coupling, negative=0.5, default_nodes=6)
    size = network.size
    among = stabilized(with_memory(network.edges, np.full(size, _MEMORY)), size)
    among["source"] += 2
    among["target"] += 2
    effects = rng.uniform(0.25, 0.75, size) * rng.choice([-1, 1], size)
    hit = rng.permutation(size)[: math.ceil(affected * size)]
    edges = np.concatenate([among, make_edges(_DEFICIENCY, hit + 2, effects[hit])], dtype=among.dtype)

    def start(rng: np.random.Generator, count: int) -> Floats:
        first = noise * rng.standard_normal((count, size + 2))
        first[:, _LOAD] = round(load * copies) / copies
        first[:, _DEFICIENCY] *= _DEFICIENCY_NOISE / noise
        first[:, _DEFICIENCY] += 1 / (1 + exp((threshold - load) / _THRESHOLD_WIDTH))
        return first

    dynamics = Map(
        _step,
        (edges, copies, float(threshold), float(noise)),
        start=start,
        outcome=lambda states: (states[:, _LOAD] > threshold).astype(np.int64),
    )
    names = checked_names(["load", "deficiency", *network.names], size + 2)
    links = np.concatenate([edges, make_edges([_LOAD], _DEFICIENCY, 1.0)])
    return System(
        Network(names, links).truth(lagged=True, signs=1, memory=np.arange(size + 2) == _LOAD),
        dynamics,
        n_realizations=100,
        n_steps=60,
    )
