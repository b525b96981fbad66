"""Wright–Fisher drift."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from lagbench.core.arrays import Floats
from lagbench.core.errors import InputError
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.markov_chains import MAX_STATES, chain_system


def wright_fisher_transitions(copies: int, advantage: float = 0.0) -> Floats:
    """The transition matrix over 0 to `copies` mutant copies, whose fitness is 1 + `advantage`.

    Parameters
    ----------
    copies
        The size of the population.
    advantage
        Above −1. With 0 there is only drift.
    """
    from scipy.special import gammaln, xlog1py, xlogy

    if (
        not isinstance(copies, int | np.integer)
        or not 2 <= copies < MAX_STATES
        or not -1 < advantage < np.inf
    ):
        raise InputError(
            f"copies must be a whole number from 2 to {MAX_STATES - 1:,} and advantage above −1; "
            f"got {copies!r} and {advantage!r}"
        )
    counts = np.arange(copies + 1.0)
    fitness = counts * (1 + advantage)
    chance = (fitness / (fitness + counts[::-1]))[:, None]
    ways = gammaln(copies + 1) - gammaln(counts + 1) - gammaln(counts[::-1] + 1)
    matrix: Floats = np.exp(ways + xlogy(counts, chance) + xlog1py(counts[::-1], -chance))
    matrix /= matrix.sum(axis=1, keepdims=True)
    return matrix


@register.generator
def wright_fisher(
    *,
    rng: np.random.Generator,
    copies: Annotated[int, Field(ge=2, lt=MAX_STATES)] = 20,
    advantage: Annotated[float, Field(gt=-1)] = 0.0,
    start: PositiveInt | None = None,
) -> System:
    """The number of mutant copies, from half of them until the mutant is lost (outcome 0) or fixed (1).

    Parameters
    ----------
    copies
        The size of the population, which is drawn anew at each step.
    advantage
        A mutant's fitness is 1 + this.
    start
        The mutant copies at first. The default is half of all.
    """
    if start is not None and start >= copies:
        raise InputError(f"wright_fisher: start must be a count from 1 to {copies - 1}; got {start}")
    return chain_system(
        wright_fisher_transitions(copies, advantage), start or copies // 2, n_steps=10 * copies
    )
