"""A tree of toggle switches."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._genes.boolean_rules import Logic
from lagbench.generators._genes.hill_kinetics import (
    Cells,
    Decoys,
    Exponent,
    Fates,
    Gene,
    Kinetics,
    Noise,
    RateSpread,
    TimeStep,
)

# Above the level at which two undecided rivals hover, so that a switch waits for the one before it.
_ACTIVATION_THRESHOLD = 0.7
_USUAL = Kinetics(exponent=10, noise=0.03, rate_spread=0.2)


@register.generator
def switch_tree(
    *,
    rng: np.random.Generator,
    depth: Annotated[int, Field(ge=1, le=11)] = 2,
    decoys: Decoys = 0,
    exponent: Exponent = _USUAL.exponent,
    noise: Noise = _USUAL.noise,
    intrinsic_noise: Noise = 0.0,
    rate_spread: RateSpread = _USUAL.rate_spread,
    protein: bool = False,
    dt: TimeStep | None = None,
) -> System:
    """Pairs of genes that repress each other, each gene activating a further pair: 2^depth fates.

    Gene k activates genes 2k + 1 and 2k + 2. Fate 0 ends in the first gene of the last level, and so on.

    Parameters
    ----------
    depth
        The levels of the tree, up to 11. There are 2^(depth + 1) − 2 genes.
    noise
        The noise that every gene gets, whatever its level.
    dt
        Time between samples. By default 100 steps cover the transitions.
    """
    numbers = range(1, 2 ** (depth + 1) - 1)
    # Rivals share their rate, or the faster would always win.
    rates = np.repeat(rng.uniform(0.8, 1.25, len(numbers) // 2), 2)
    genes = {}
    for number, rate in zip(numbers, rates, strict=True):
        parent, rival = f"g{(number - 1) // 2}", f"g{number + 1 if number % 2 else number - 1}"
        rule = f"{parent} & !{rival}" if number > 2 else f"!{rival}"
        genes[f"g{number}"] = Gene(Logic(rule), rate=rate, thresholds={parent: _ACTIVATION_THRESHOLD})
    cells = Cells(genes, Kinetics(exponent, noise, rate_spread, protein, intrinsic_noise))
    leaves = list(genes)[-(2**depth) :]
    fates = Fates(leaves, [frozenset([leaf]) for leaf in leaves])
    return cells.system(fates, dt or cells.covering_step(_USUAL), decoys, rng)
