"""Unrelated systems side by side: a null with any kind of dynamics."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from lagbench.core.errors import InputError
from lagbench.core.parameters import PluginOf
from lagbench.core.registry import register
from lagbench.core.resolve import resolve
from lagbench.core.seeding import seeded
from lagbench.core.system import BatchSimulator, System, Trajectories
from lagbench.core.truth import Truth
from lagbench.generators._simulation.dynamics import require_size
from lagbench.generators._simulation.network import MAX_NODES


@dataclass(frozen=True, eq=False)
class SideBySide(BatchSimulator):
    """Simulates each part with noise of its own. A realization lasts until its last part has ended."""

    parts: list[System]

    def batches(
        self, n_realizations: int, n_steps: int, rng: np.random.Generator, size: int, every: int
    ) -> Iterator[Trajectories]:
        n_variables = sum(len(part.truth.names) for part in self.parts)
        require_size(min(size, n_realizations), -(-n_steps // every), n_variables)
        seeds = rng.integers(2**63, size=len(self.parts))
        streams = [
            part.batches(n_realizations, n_steps, seeded(seed), size, every)
            for part, seed in zip(self.parts, seeds, strict=True)
        ]
        for batches in zip(*streams, strict=True):
            values = np.concatenate([batch.values for batch in batches], axis=2)
            lengths = np.array([batch.lengths for batch in batches]).max(axis=0)
            yield Trajectories(values, lengths, outcomes=batches[0].outcomes)


@register.generator
def independent(
    *,
    rng: np.random.Generator,
    system: Annotated[Any, PluginOf("generator")] = "circuit[n_nodes=4]",
    copies: Annotated[int, Field(ge=2, le=1000)] = 3,
    within: bool = False,
) -> System:
    """Separately drawn copies of any system. Only pairs between copies are scored, and none is an edge.

    Names get `_1`, `_2`, … added. The outcome is that of the first copy, so that selecting it leaves the
    copies independent.

    Parameters
    ----------
    system
        Any generator.
    copies
        How many are drawn.
    within
        Score the pairs inside each copy too, so that the other copies act as decoys.
    """
    draw = resolve("generator", system)
    parts: list[System] = []
    for seed in rng.integers(2**63, size=copies):
        parts.append(draw(rng=seeded(seed)))
        if not isinstance(parts[-1], System):
            raise InputError(f"the generator {draw} must return a System; got {type(parts[-1]).__name__}")
        if copies * len(parts[-1].truth.names) > MAX_NODES:
            raise InputError(f"independent: {copies} copies of {draw} make more than {MAX_NODES:,} variables")
    names = [f"{name}_{number}" for number, part in enumerate(parts, start=1) for name in part.truth.names]
    owner = np.repeat(range(copies), [len(part.truth.names) for part in parts])
    adjacency = np.zeros((len(names), len(names)), dtype=np.bool_)
    for number, part in enumerate(parts):
        adjacency[np.ix_(owner == number, owner == number)] = part.truth.adjacency
    loops = [part.truth.self_edges for part in parts if part.truth.self_edges is not None]
    own = np.concatenate(loops) if len(loops) == copies else None
    truth = Truth(adjacency, names, known=within | (owner[:, None] != owner), self_edges=own)
    return System(truth, SideBySide(parts), n_realizations=parts[0].n_realizations, n_steps=parts[0].n_steps)
