"""From an update rule to a simulator: seeding, burn-in, integration, outcomes and the divergence check."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lagbench.core.arrays import Floats, Ints, as_floats
from lagbench.core.errors import InputError, unknown_name
from lagbench.core.limits import MAX_SIMULATED_VALUES
from lagbench.core.seeding import seeded
from lagbench.core.system import BATCH_VALUES, BatchSimulator, Trajectories
from lagbench.generators._simulation import kernels
from lagbench.generators._simulation.kernels import DISTRIBUTIONS, MATRIX, VECTOR, Distribution, Keys, Rule

DIVERGED = 1e100

_EULER = np.array([[1.0, 0.0]])
_RUNGE_KUTTA = np.array([[1 / 6, 0.5], [1 / 3, 0.5], [1 / 3, 1.0], [1 / 6, 0.0]])
_STEPS_BETWEEN_LOOKS = 50


def require_size(n_realizations: int, n_steps: int, n_variables: int) -> None:
    if not all(isinstance(size, int | np.integer) and size >= 1 for size in (n_realizations, n_steps)):
        raise InputError(
            f"n_realizations and n_steps must be 1 or more, and whole; got {n_realizations} and {n_steps}"
        )
    if int(n_realizations) * int(n_steps) * n_variables > MAX_SIMULATED_VALUES:
        raise InputError(
            f"{n_realizations:,} realizations × {n_steps:,} steps × {n_variables:,} variables "
            f"is more than the {MAX_SIMULATED_VALUES:,} values that one simulation may hold"
        )


@dataclass(frozen=True, eq=False)
class Stage:
    """The dynamics in one part of a record. With `order`, its variable k is the record's `order[k]`."""

    dynamics: "Dynamics"
    order: Ints | None = None

    def fill(self, keys: Keys, states: Floats, values: Floats, *, first: bool) -> None:
        """Record from the burn-in on if this is the `first` part, and else from the next step."""
        own = states if self.order is None else states.take(self.order, axis=2)
        if first:
            self.dynamics._record(keys, own, values)
        else:
            self.dynamics._advance(keys, own, values, 1)
        if self.order is not None:
            states[:, :, self.order], values[:, :, self.order] = own, values.copy()


@dataclass(frozen=True, eq=False)
class Dynamics(BatchSimulator):
    """What maps and flows share. An instance is the simulator of a `System`.

    Parameters
    ----------
    parameters
        What the rule gets after its own arguments: numbers and numpy arrays.
    start
        `start(rng, count)` gives the first states, one a row. Draw them in one call, so that more
        realizations extend the same data.
    n_variables
        Record only this many, the first of the state. The default is all.
    readout
        `readout(values)` transforms the record, each sample alone.
    observe
        `observe(values, rng)` then transforms whole realizations, which may come a batch at a time.
    outcome
        `outcome(states)` labels each row of final states, with −1 for none.
    patience
        The steps for which a realization without a label runs on, unrecorded.
    absorbing
        End each realization at its first recorded state with a label.
    limit
        A recorded value beyond ± this counts as divergence.
    stages, n_regimes
        Set by the generator `regimes`. The stages take the place of the rule in equal parts of the record,
        each from the state in which the last one ended. A short record skips some of them, but must have a
        step for each regime that they pass through.
    """

    rule: Rule
    parameters: tuple[Any, ...]
    _: KW_ONLY
    start: Callable[[np.random.Generator, int], ArrayLike]
    n_variables: int | None = None
    readout: Callable[[Floats], Floats] | None = None
    observe: Callable[[Floats, np.random.Generator], Floats] | None = None
    outcome: Callable[[Floats], Ints] | None = None
    patience: int = 0
    absorbing: bool = False
    limit: float = DIVERGED
    stages: tuple[Stage, ...] = ()
    n_regimes: int = 1

    def batches(
        self, n_realizations: int, n_steps: int, rng: np.random.Generator, size: int, every: int
    ) -> Iterator[Trajectories]:
        observation_rng = seeded(rng.integers(2**63))
        recorded = 1 if self.observe or self.absorbing else every
        first, keys = self._begin(n_realizations, size, -(-n_steps // recorded), rng)
        for at in range(0, n_realizations, size):
            own_keys = keys[at : at + size]
            values, states = self._run(first[at : at + size], own_keys, n_steps, recorded)
            if not -self.limit < values.min() <= values.max() < self.limit:
                step = recorded * np.argmin((np.abs(values) < self.limit).all(axis=(0, 2)))
                raise InputError(
                    f"the system diverges by step {step} with these parameters; "
                    "weaken the coupling or the noise, or shorten the time step"
                )
            lengths, outcomes = np.full(len(values), values.shape[1], dtype=np.int64), None
            if self.outcome and self.absorbing:
                values, lengths, outcomes = _absorbed(values, self.outcome)
            elif self.outcome:
                last = self.stages[-1].dynamics if self.stages else self
                outcomes = last._awaited(self.outcome, states, own_keys)
            if self.readout:
                values = self.readout(values)
            if self.observe:
                values = self.observe(values, observation_rng)
            batch = Trajectories(values, lengths, outcomes=outcomes)
            yield batch if recorded == every else batch.thinned(every)

    def unchecked(
        self, n_realizations: int, n_steps: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Keys]:
        """The raw record, with the last states and the random streams from which to go on."""
        first, keys = self._begin(n_realizations, n_realizations, n_steps, rng)
        return *self._run(first, keys, n_steps, 1), keys

    def _begin(
        self, n_realizations: int, size: int, n_samples: int, rng: np.random.Generator
    ) -> tuple[Floats, Keys]:
        """The first state and the random stream of each realization, if a batch of `size` has room."""
        require_size(min(size, n_realizations), n_samples, self.n_variables or 1)
        start_rng = seeded(rng.integers(2**63))
        first = as_floats(self.start(start_rng, n_realizations), "the first states")
        if first.ndim != 2 or len(first) != n_realizations or first.shape[1] < (self.n_variables or 1):
            raise InputError(
                f"start must give one row of state for each of {n_realizations} realizations; "
                f"got shape {first.shape}"
            )
        require_size(min(size, n_realizations), n_samples, self.n_variables or first.shape[1])
        return first, rng.integers(2**64, size=n_realizations, dtype=np.uint64)

    def _run(self, first: Floats, keys: Keys, n_steps: int, every: int) -> tuple[Floats, Floats]:
        """Every so many samples of `n_steps`, and the last states. The `keys` move on."""
        stages = self.stages or (Stage(self),)
        states = np.repeat(first[:, None], max(stage.dynamics._depth for stage in stages), axis=1)
        count, width = len(first), self.n_variables or first.shape[1]
        values = np.empty((count, -(-n_steps // every), width))
        if len(stages) == every == 1:
            stages[0].fill(keys, states, values, first=True)
            return values, states
        if n_steps <= self.n_regimes > 1:
            raise InputError(f"{self.n_regimes} regimes need more steps than that; got {n_steps}")
        # The first sample is no transition, so each stage gets an equal part of the others.
        ends = [1 + (n_steps - 1) * (number + 1) // len(stages) for number in range(len(stages))]
        longest = max(1, BATCH_VALUES // (count * width))
        for stage, begin, end in zip(stages, [0, *ends], ends, strict=False):
            for start in range(begin, end, longest):
                piece = np.empty((count, min(longest, end - start), width))
                stage.fill(keys, states, piece, first=start == 0)
                kept = piece[:, -start % every :: every]
                values[:, -(-start // every) :][:, : kept.shape[1]] = kept
        return values, states

    def _awaited(self, outcome: Callable[[Floats], Ints], states: Floats, keys: Keys) -> Ints:
        outcomes = np.array(outcome(states[:, 0]), dtype=np.int64)
        waiting = np.arange(len(states))
        for waited in range(0, self.patience, _STEPS_BETWEEN_LOOKS):
            undecided = outcomes[waiting] < 0
            if not undecided.any():
                break
            waiting, states, keys = waiting[undecided], states[undecided], keys[undecided]
            steps = min(_STEPS_BETWEEN_LOOKS, self.patience - waited)
            self._skip(keys, states, steps)
            outcomes[waiting] = outcome(states[:, 0])
        return outcomes

    def _skip(self, keys: Keys, states: Floats, steps: int) -> None:
        if steps:
            self._advance(keys, states, np.empty((len(states), 1, 0)), steps)

    @property
    def _depth(self) -> int:
        return 1

    @abstractmethod
    def _record(self, keys: Keys, states: Floats, values: Floats) -> None:
        """Burn in, then fill `values`."""

    @abstractmethod
    def _advance(self, keys: Keys, states: Floats, values: Floats, skip: int) -> None: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Map(Dynamics):
    """A system in discrete time, as the simulator of a `System`. Its rule is compiled with numba.

    Parameters
    ----------
    rule
        `rule(out, x, noise, *parameters)` writes all of the next state into `out`. `x[lag]` is the state
        `lag` steps before, and `x[0]` is `out` itself. `noise` holds one fresh draw for each variable, with
        mean 0 and variance 1.
    lags
        The longest lag that the rule reads.
    burn_in
        The steps before the record begins.
    distribution
        The law of `noise`: "gaussian", "student", "laplace" or "uniform".
    """

    lags: int = 1
    burn_in: int = 0
    distribution: Distribution = "gaussian"

    def __post_init__(self) -> None:
        if self.lags < 1 or self.burn_in < 0:
            raise InputError(
                f"lags must be 1 or more and burn_in 0 or more; got {self.lags} and {self.burn_in}"
            )
        if self.distribution not in DISTRIBUTIONS:
            raise unknown_name("distribution", self.distribution, DISTRIBUTIONS)

    @property
    def _depth(self) -> int:
        return self.lags + 1

    def _record(self, keys: Keys, states: Floats, values: Floats) -> None:
        self._advance(keys, states, values, self.burn_in)

    def _advance(self, keys: Keys, states: Floats, values: Floats, skip: int) -> None:
        arguments = (
            np.empty((1, states.shape[2])),
            keys,
            states,
            values,
            skip,
            DISTRIBUTIONS.index(self.distribution),
        )
        kernels.run(kernels.iterate, self.rule, (VECTOR, MATRIX, VECTOR), self.parameters, *arguments)


@dataclass(frozen=True, eq=False, kw_only=True)
class Flow(Dynamics):
    """A system in continuous time, as the simulator of a `System`. Its rule is compiled with numba.

    Parameters
    ----------
    rule
        `rule(out, x, *parameters)` writes all of dx/dt into `out`.
    dt
        Time between samples.
    burn_in
        The time before the record begins.
    max_step
        The longest substep of the integration.
    euler
        Take Euler steps in place of fourth-order Runge–Kutta.
    noise, shot_noise
        A variable at level x gains noise of variance `noise² + shot_noise² · |x|` per unit of time. Each is a
        number, or has one value for each variable of the state.
    floor
        The level at which the state is reflected.
    """

    dt: float
    burn_in: float = 0.0
    max_step: float = 0.01
    euler: bool = False
    noise: ArrayLike = 0.0
    shot_noise: ArrayLike = 0.0
    floor: float = -np.inf

    def __post_init__(self) -> None:
        count_substeps(self.dt, self.max_step)

    def _record(self, keys: Keys, states: Floats, values: Floats) -> None:
        replace(self, dt=self.max_step)._skip(keys, states, max(0, round(self.burn_in / self.max_step)))
        self._advance(keys, states, values, 0)

    def _advance(self, keys: Keys, states: Floats, values: Floats, skip: int) -> None:
        substeps = count_substeps(self.dt, self.max_step)
        step = self.dt / substeps
        variances = np.empty((2, states.shape[2]))
        variances[0], variances[1] = step * np.square(self.noise), step * np.square(self.shot_noise)
        variances = variances[:, : np.flatnonzero(variances.any(axis=0)).max(initial=-1) + 1].copy()
        stages = step * (_EULER if self.euler else _RUNGE_KUTTA)
        scratch = np.zeros((3, states.shape[2]))
        arguments = (scratch, keys, states, values, skip, substeps, stages, variances, float(self.floor))
        kernels.run(kernels.integrate, self.rule, (VECTOR, VECTOR), self.parameters, *arguments)


def count_substeps(dt: float, max_step: float) -> int:
    if not 0 < dt <= 1e5 * max_step:
        raise InputError(f"dt must be above 0 and at most {1e5 * max_step:g}; got {dt:g}")
    return int(np.ceil(dt / max_step * (1 - 1e-12)))


def _absorbed(values: Floats, outcome: Callable[[Floats], Ints]) -> tuple[Floats, Ints, Ints]:
    n_realizations, n_steps, size = values.shape
    labels = np.reshape(outcome(values.reshape(-1, size)), (n_realizations, n_steps))
    ended = labels >= 0
    last = np.where(ended.any(axis=1), ended.argmax(axis=1), n_steps - 1)
    rows = np.arange(n_realizations)
    np.copyto(values, values[rows, last, None], where=(np.arange(n_steps) > last[:, None])[:, :, None])
    return values, last + 1, labels[rows, last]
