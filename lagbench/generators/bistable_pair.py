"""The bistable pair of Wolf's talk "Causality in branching time series" (2016)."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat

from lagbench.core.arrays import Bools, Floats
from lagbench.core.errors import InputError
from lagbench.core.names import checked_names
from lagbench.core.registry import register
from lagbench.core.seeding import seeded
from lagbench.core.system import System
from lagbench.generators._simulation.autoregression import autoregression
from lagbench.generators._simulation.dynamics import Map
from lagbench.generators._simulation.network import Edges, Network, make_edges

_N_STEPS = 100
_DRAWS = 20_000
_PAIRS_PER_DRAW = 64
_LARGEST_BATCH = 2**16


def _step(out: Floats, x: Floats, noise: Floats, edges: Edges, nodes: Floats) -> None:
    for i in range(2):
        out[i] = x[1, i]
    for edge in edges:
        level = x[1, edge.target]
        out[edge.target] += edge.weight * x[1, edge.source] * (level - 1) * level


@register.generator
def bistable_pair(
    *,
    rng: np.random.Generator,
    apart: Annotated[float, Field(ge=0, le=0.99)] = 0.7,
    noise: NonNegativeFloat = 0.05,
) -> System:
    """Two variables, x1 driving x0, whose realizations come in pairs that end more than `apart` apart.

    The rule is xᵢ′ = xᵢ + (aᵢᵢ xᵢ + aᵢⱼ xⱼ)(xᵢ − 1) xᵢ. The outcome is 1 where the variable that parts a pair
    ends high, else 0.

    Parameters
    ----------
    apart
        How far apart the two realizations of a pair must end, in some variable. Values lie between 0 and 1.
    noise
        The standard deviation of the measurement noise. The rule itself has none.
    """
    for _ in range(_DRAWS):
        edges = make_edges([0, 1, 1], [0, 0, 1], rng.uniform(-1, 1, 3))
        free = Map(
            _step, (edges, np.empty((0, 2))), start=lambda rng, count: rng.uniform(0.1, 0.9, (count, 2))
        )
        parted = _parted(_ends(free, rng.uniform(0.1, 0.9, (2, 2))), apart)[0]
        if parted.any():
            break
    else:
        raise InputError(f"bistable_pair: none of {_DRAWS:,} systems ended {apart} apart; lower apart")
    parting = int(parted.argmax())

    def start(rng: np.random.Generator, count: int) -> Floats:
        """Pairs of first states, each followed by its outcome, which rides along unrecorded."""
        kept, size = np.empty((0, 3)), _PAIRS_PER_DRAW
        while len(kept) < count:
            first = np.asarray(free.start(rng, 2 * size))
            ends = _ends(free, first)
            rows = np.column_stack([first, ends[:, parting] > 0.5])
            kept = np.vstack([kept, rows[_parted(ends, apart)[:, parting].repeat(2)]])
            if size == _LARGEST_BATCH and not len(kept):
                raise InputError(f"bistable_pair: this system hardly ever ends {apart} apart; lower apart")
            size = min(2 * size, _LARGEST_BATCH)
        return kept[:count]

    def measured(values: Floats, rng: np.random.Generator) -> Floats:
        white = autoregression(edges[:0], 2, noise=1.0)
        return values + noise * white(len(values), values.shape[1], rng).values

    dynamics = replace(
        free,
        start=start,
        n_variables=2,
        outcome=lambda states: states[:, 2].astype(np.int64),
        observe=measured,
    )
    truth = Network(checked_names(None, 2), edges).truth(lagged=True, signs=-1)
    return System(truth, dynamics, n_realizations=2, n_steps=_N_STEPS)


def _ends(dynamics: Map, first: Floats) -> Floats:
    to_the_end = replace(dynamics, start=lambda rng, count: first, burn_in=_N_STEPS - 1)
    return to_the_end.unchecked(len(first), 1, seeded(0))[0][:, 0]


def _parted(ends: Floats, apart: float) -> Bools:
    """For each pair of consecutive realizations, the variables in which they end apart."""
    return np.abs(ends[::2] - ends[1::2]) > apart
