"""Any finite Markov chain."""

from typing import Any

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat

from lagbench.core.arrays import Floats
from lagbench.core.chains import checked_chain
from lagbench.core.errors import InputError
from lagbench.core.parameters import Share
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._simulation.markov_chains import chain_system

_TRANSIENT_STATES = 5


@register.generator
def markov_chain(
    *,
    rng: np.random.Generator,
    transitions: Any = None,
    rates: Any = None,
    dt: PositiveFloat = 1.0,
    start: NonNegativeInt | list[Share] = 0,
) -> System:
    """A matrix of `transitions`, or one of `rates` that is sampled every `dt`; by default a random chain.

    The outcome counts the absorbing states in order from 0.

    Parameters
    ----------
    transitions
        The probabilities `[from, to]` of one step. Without this and `rates`, a chain of seven states is
        drawn.
    rates
        The rates `[from, to]` of a chain in continuous time, in place of `transitions`.
    dt
        Time between samples, for `rates`.
    start
        The first state, or a probability for each state.
    """
    if transitions is not None and rates is not None:
        raise InputError("markov_chain: give transitions or rates, not both")
    if rates is not None:
        transitions = _sampled(checked_chain(rates, rates=True), dt)
    return chain_system(_random_chain(rng) if transitions is None else transitions, start)


def _sampled(rates: Floats, dt: float) -> Floats:
    from scipy.linalg import expm

    matrix = np.asarray(expm(rates * dt), dtype=np.float64).clip(min=0)
    # Exactly, since rounding would leave a way out of an absorbing state.
    absorbing = ~rates.any(axis=1)
    matrix[absorbing] = np.eye(len(rates))[absorbing]
    return np.asarray(matrix / matrix.sum(axis=1, keepdims=True))


def _random_chain(rng: np.random.Generator) -> Floats:
    """Transient states that all lead to one another, and more rarely to two absorbing ones."""
    matrix = np.eye(_TRANSIENT_STATES + 2)
    weights = rng.uniform(0.2, 1, (_TRANSIENT_STATES, len(matrix)))
    weights[:, _TRANSIENT_STATES:] *= 0.2
    matrix[:_TRANSIENT_STATES] = weights / weights.sum(axis=1, keepdims=True)
    return matrix
