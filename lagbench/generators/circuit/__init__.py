"""Random gene circuits, fresh for each seed."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lagbench.core.arrays import Floats
from lagbench.core.errors import InputError
from lagbench.core.registry import register
from lagbench.core.seeding import seeded
from lagbench.core.system import System
from lagbench.generators._genes.hill_kinetics import (
    N_STEPS,
    Cells,
    Decoys,
    Exponent,
    Fates,
    Kinetics,
    Noise,
    RateSpread,
    TimeStep,
)
from lagbench.generators._simulation.network import MAX_NODES
from lagbench.generators.circuit.backbone import Shape, draw_backbone, smallest_backbone
from lagbench.generators.circuit.effectors import draw_effectors

# Draws are judged under these kinetics, so that a seed gives one circuit whatever its kinetics are set to.
_USUAL = Kinetics(exponent=10, noise=0.02, rate_spread=0.25, intrinsic_noise=0.05)
_DRAWS = 200
_PILOT_CELLS = 60
_LARGEST_BACKBONE = 14


@register.generator
def circuit(
    *,
    rng: np.random.Generator,
    shape: Shape = "bifurcating",
    n_nodes: Annotated[int, Field(ge=3, le=MAX_NODES)] = 12,
    depth: Annotated[int, Field(ge=1, le=20)] | None = None,
    decoys: Decoys = 0,
    exponent: Exponent = _USUAL.exponent,
    noise: Noise = _USUAL.noise,
    intrinsic_noise: Noise = _USUAL.intrinsic_noise,
    rate_spread: RateSpread = _USUAL.rate_spread,
    protein: bool = False,
    dt: TimeStep | None = None,
) -> System:
    """A random gene circuit with a linear, cyclic, bifurcating, trifurcating or converging course.

    A backbone of genes gives the shape. The other genes respond to it and to each other.

    Parameters
    ----------
    shape
        "linear", "cyclic", "bifurcating", "trifurcating" or "converging".
    n_nodes
        The number of genes, without the decoys.
    depth
        The genes in the trunk before the branches. For "cyclic" it sets the length of the ring. By default it
        is drawn.
    noise
        The noise that every gene gets, whatever its level.
    dt
        Time between samples. By default 100 steps cover the transitions, or one and a half periods of an
        oscillation.
    """
    smallest = smallest_backbone(shape, depth or 1)
    if n_nodes < smallest:
        at_depth = f" of depth {depth}" if depth else ""
        raise InputError(
            f"circuit: a {shape} circuit{at_depth} needs n_nodes of {smallest} or more; got {n_nodes}"
        )
    # Shuffled, so that a gene's position tells nothing of its role.
    names = [f"g{number + 1}" for number in rng.permutation(n_nodes)]
    for _ in range(_DRAWS):
        size = max(smallest, round(rng.uniform(0.55, 0.85) * min(n_nodes, _LARGEST_BACKBONE / 0.85)))
        backbone, fates = draw_backbone(shape, names[:size], depth, rng)
        trial = Cells(backbone, _USUAL)
        duration = trial.transition_time()
        courses = _courses_if_sound(trial, fates, shape, duration)
        if courses is not None:
            break
    else:
        raise InputError(f"circuit: none of {_DRAWS} draws was {shape}; lower depth")
    genes = backbone | draw_effectors(names[size:], courses, 2 * duration / N_STEPS, rng)
    ordered = {name: genes[name] for name in sorted(genes, key=lambda name: (len(name), name))}
    cells = Cells(ordered, Kinetics(exponent, noise, rate_spread, protein, intrinsic_noise))
    return cells.system(fates, dt or cells.covering_step(_USUAL), decoys, rng)


def _courses_if_sound(cells: Cells, fates: Fates, shape: Shape, duration: float) -> dict[str, Floats] | None:
    """Each gene's pilot levels, if every gene switches, every fate is common and the end fits the shape."""
    batch = cells.system(fates, duration / N_STEPS, 0, seeded(0)).simulate(
        _PILOT_CELLS, 2 * N_STEPS, seeded(0)
    )
    assert batch.outcomes is not None
    counts = np.bincount(batch.outcomes + 1, minlength=len(fates.patterns) + 1)
    fair = counts[0] == 0 and counts[1:].min() >= 0.5 * _PILOT_CELLS / len(fates.patterns)
    early, late = batch.values[:, :N_STEPS], batch.values[:, -N_STEPS // 2 :]
    switching = (np.quantile(np.ptp(early, axis=1), 0.9, axis=0) > 0.7).all()
    swings = np.median(np.abs(late - np.median(late, axis=1, keepdims=True)).max(axis=1), axis=0) > 0.4
    ends_well = swings.all() if shape == "cyclic" else not swings.any()
    if shape == "converging":
        ends_well &= (late.mean(axis=1).std(axis=0) < 0.15).all()
    courses = dict(zip(cells.names, early[::3, ::2].transpose(2, 0, 1).copy(), strict=True))
    return courses if fair and switching and ends_well else None
