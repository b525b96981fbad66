"""The drunkard's walk between home and the bar."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from lagbench.core.arrays import Floats
from lagbench.core.errors import InputError
from lagbench.core.parameters import Share
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.markov_chains import MAX_STATES, chain_system


def drunkard_transitions(n: int, p_right: float = 0.5) -> Floats:
    """The transition matrix over home (0), `n` positions between, and the bar (n + 1).

    Parameters
    ----------
    n
        The positions between home and the bar.
    p_right
        The chance of a step towards the bar.
    """
    if not isinstance(n, int | np.integer) or not 1 <= n <= MAX_STATES - 2 or not 0 <= p_right <= 1:
        raise InputError(
            f"n must be a whole number from 1 to {MAX_STATES - 2:,} and p_right a probability; "
            f"got {n!r} and {p_right!r}"
        )
    matrix = np.zeros((n + 2, n + 2))
    between = np.arange(1, n + 1)
    matrix[between, between + 1], matrix[between, between - 1] = p_right, 1 - p_right
    matrix[0, 0] = matrix[-1, -1] = 1
    return matrix


@register.generator
def drunkard(
    *,
    rng: np.random.Generator,
    n: Annotated[int, Field(ge=1, le=MAX_STATES - 2)] = 9,
    p_right: Share = 0.5,
    start: PositiveInt | None = None,
) -> System:
    """One walker on `n` positions, from the middle until home (outcome 0) or the bar (outcome 1).

    Parameters
    ----------
    n
        The positions between home (0) and the bar (n + 1).
    p_right
        The chance of a step towards the bar.
    start
        The first position, from 1 to `n`. The default is the middle.
    """
    if start is not None and start > n:
        raise InputError(f"drunkard: start must be a position from 1 to {n}; got {start}")
    # Long enough for all but about one fair walk in 15,000 to end.
    return chain_system(drunkard_transitions(n, p_right), start or (n + 1) // 2, n_steps=2 * (n + 1) ** 2)
