"""Coupled cortical columns (Jansen and Rit 1995, Biological Cybernetics 73:357)."""

from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from lagbench.core.arrays import Floats
from lagbench.core.portable import exp
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.dynamics import Flow
from lagbench.generators._simulation.network import Edges, GraphLike, NodeCount, draw_network

# Synaptic gains in mV and rates in 1/s, the number of synapses, and the mean input in pulses a second.
_GAIN_E, _GAIN_I = 3.25, 22.0
_RATE_E, _RATE_I = 100.0, 50.0
_SYNAPSES = 135.0
_INPUT = 220.0


def _slope(out: Floats, x: Floats, edges: Edges, tempos: Floats) -> None:
    """Blocks of one value a column: the pyramidal cells' potential (excitation less inhibition), their
    output to the interneurons, their inhibition, and the speeds of excitation, output and inhibition.
    """

    def firing(potential: float) -> float:
        return float(5 / (1 + exp(0.56 * (6 - potential))))

    def synapse(gain: float, rate: float, pulses: float, level: float, speed: float) -> float:
        return rate * (gain * pulses - 2 * speed - rate * level)

    n = len(tempos)
    for i in range(n):
        out[i] = _INPUT
    for edge in edges:
        out[edge.target] += edge.weight * firing(x[edge.source])
    for i in range(n):
        potential, output, inhibition = x[i], x[n + i], x[2 * n + i]
        exciting = out[i] + 0.8 * _SYNAPSES * firing(_SYNAPSES * output)
        inhibiting = 0.25 * _SYNAPSES * firing(0.25 * _SYNAPSES * output)
        out[i], out[n + i], out[2 * n + i] = x[3 * n + i] - x[5 * n + i], x[4 * n + i], x[5 * n + i]
        out[3 * n + i] = synapse(_GAIN_E, _RATE_E, exciting, potential + inhibition, x[3 * n + i])
        out[4 * n + i] = synapse(_GAIN_E, _RATE_E, firing(potential), output, x[4 * n + i])
        out[5 * n + i] = synapse(_GAIN_I, _RATE_I, inhibiting, inhibition, x[5 * n + i])
        for block in range(6):
            out[block * n + i] *= tempos[i]


@register.generator
def neural_mass(
    *,
    rng: np.random.Generator,
    n_nodes: NodeCount | None = None,
    graph: GraphLike = "erdos_renyi",
    coupling: NonNegativeFloat = 20.0,
    tempo_spread: Annotated[float, Field(ge=0, le=0.5)] = 0.2,
    noise: NonNegativeFloat = 60.0,
    dt: PositiveFloat = 0.01,
) -> System:
    """Jansen–Rit columns with an alpha rhythm, which excite one another. Each one's potential is recorded.

    A column's input gains the mean of its sources' weighted firing rates. The observation `haemodynamic`
    turns the record into what functional MRI would see.

    Parameters
    ----------
    tempo_spread
        Each column runs at a speed drawn from 1 ± this.
    noise
        The standard deviation of the input's mean over a millisecond.
    dt
        Seconds between samples.
    """
    network = draw_network(graph, n_nodes, rng, coupling=coupling).mean_over_sources()
    size = network.size
    blocks = np.arange(6).repeat(size)
    dynamics = Flow(
        _slope,
        (network.edges, 1 + tempo_spread * rng.uniform(-1, 1, size)),
        start=lambda rng, count: rng.normal(7, 2, (count, 6 * size)) * (blocks == 0),
        n_variables=size,
        dt=dt,
        max_step=0.0025,
        noise=_GAIN_E * _RATE_E * noise * np.sqrt(0.001) * (blocks == 3),
        burn_in=1,
    )
    return System(network.truth(signs=1), dynamics, n_steps=1000)
