"""Simulation of any finite Markov chain. The one variable's value is the index of the state."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lagbench.core.arrays import Bools, Floats, Ints, as_floats
from lagbench.core.chains import checked_chain
from lagbench.core.errors import InputError
from lagbench.core.portable import log
from lagbench.core.series import Series
from lagbench.core.system import System, Trajectories
from lagbench.core.truth import Truth
from lagbench.generators._simulation.dynamics import Map

MAX_STATES = 5001

Start = int | ArrayLike

_NAME = "state"
_BELOW_ONE = 1 - 2.0**-53


@dataclass(frozen=True, eq=False)
class Jumps:
    """The realizations of a chain in continuous time.

    Attributes
    ----------
    paths
        The states that each realization visits.
    times
        `[realization, visit]`: when it enters them.
    """

    paths: Trajectories
    times: Floats

    def to_series(self) -> Series:
        """The visits with their times, as `transition_bias(…, rates=True)` takes them."""
        times = [clock[:length] for clock, length in zip(self.times, self.paths.lengths, strict=True)]
        return Series(list(self.paths), self.paths.names, times=times)


def simulate_chain(
    transitions: ArrayLike, start: Start, n_realizations: int, n_steps: int, rng: np.random.Generator
) -> Trajectories:
    """Walk a Markov chain until it is absorbed, or `n_steps` long.

    The outcome counts the absorbing states in order from 0, and is −1 for a walk that was not absorbed.

    Parameters
    ----------
    transitions
        The probabilities `[from, to]` of one step.
    start
        The first state, or a probability for each state.
    n_realizations, n_steps
        The number of walks, and the most samples in each.
    rng
        The source of all randomness.
    """
    return chain_system(transitions, start).simulate(n_realizations, n_steps, rng)


def simulate_jumps(
    rates: ArrayLike, start: Start, n_realizations: int, n_steps: int, rng: np.random.Generator
) -> Jumps:
    """Simulate a Markov chain in continuous time exactly.

    Parameters
    ----------
    rates
        The rates `[from, to]`. The diagonal is ignored.
    start
        The first state, or a probability for each state.
    n_realizations, n_steps
        The number of walks, and the most visits in each.
    rng
        The source of all randomness.
    """
    matrix = checked_chain(rates, rates=True)
    exits = -np.diag(matrix)
    np.fill_diagonal(matrix, exits == 0)
    batch = _dynamics(matrix, start, exits)(n_realizations, n_steps, rng)
    states = batch.values[:, :, :1].copy()
    return Jumps(Trajectories(states, batch.lengths, (_NAME,), batch.outcomes), batch.values[:, :, 1].copy())


def chain_system(transitions: ArrayLike, start: Start, n_steps: int = 100) -> System:
    dynamics = _dynamics(checked_chain(transitions, rates=False), start, exits=np.empty(0))
    return System(Truth([[1]], [_NAME], lags=[[[0, 0]]]), dynamics, n_realizations=100, n_steps=n_steps)


def _step(out: Floats, x: Floats, noise: Floats, cumulative: Floats, exits: Floats) -> None:
    """Move the state, and the clock where there are exit rates."""
    for i in range(len(out)):
        noise[i] = min(max(noise[i] / np.sqrt(12.0) + 0.5, 0.0), _BELOW_ONE)
    state = int(x[1, 0])
    low, high = 0, len(cumulative) - 1
    while low < high:
        middle = (low + high) // 2
        if cumulative[state, middle] > noise[0]:
            high = middle
        else:
            low = middle + 1
    out[0] = low
    if len(exits) and exits[state] > 0:
        out[1] = x[1, 1] - log(1 - noise[1]) / exits[state]


def _dynamics(weights: Floats, start: Start, exits: Floats) -> Map:
    """`weights` are proportional to the chances of the next state. With `exits`, a clock runs along."""
    first = _start_distribution(start, len(weights))
    absorbing = _absorbing(weights)
    numbers = np.where(absorbing, np.cumsum(absorbing) - 1, -1)
    cumulative = np.cumsum(weights, axis=1)
    cumulative /= cumulative[:, -1:].copy()

    def draw_start(rng: np.random.Generator, count: int) -> Floats:
        states = np.zeros((count, 2 if len(exits) else 1))
        states[:, 0] = rng.choice(len(first), size=count, p=first)
        return states

    def outcome(states: Floats) -> Ints:
        return numbers[states[:, 0].astype(np.intp)]

    return Map(
        _step,
        (cumulative, np.array(exits)),
        start=draw_start,
        distribution="uniform",
        outcome=outcome,
        absorbing=True,
    )


def _absorbing(weights: Floats) -> Bools:
    return np.asarray((np.count_nonzero(weights, axis=1) == 1) & (np.diag(weights) > 0))


def _start_distribution(start: Start, size: int) -> Floats:
    chances = as_floats(start, "start")
    if chances.ndim == 0 and chances in np.arange(size):
        return np.asarray(np.arange(size) == chances, dtype=np.float64)
    if chances.shape != (size,) or not (chances >= 0).all() or not np.isclose(chances.sum(), 1):
        raise InputError(f"start must be a state from 0 to {size - 1}, or {size} probabilities that sum to 1")
    return np.asarray(chances / chances.sum())
