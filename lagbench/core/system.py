"""A drawn model, and the batches of trajectories that it simulates."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lagbench.core.arrays import Bools, Floats, Ints
from lagbench.core.dataset import Dataset
from lagbench.core.errors import InputError
from lagbench.core.series import Series
from lagbench.core.truth import Truth

BATCH_VALUES = 2_000_000


@dataclass(frozen=True, eq=False)
class Trajectories:
    """A batch of realizations. Iterating gives each as a `(time, variable)` array of its own length.

    Parameters
    ----------
    values
        `[realization, time, variable]`. It repeats the last state of a realization that was absorbed early,
        so `values[:, -1]` holds all final states.
    lengths
        The samples that each realization really has.
    names
        The variables' names.
    outcomes
        A label for each realization, such as its fate.
    """

    values: Floats
    lengths: Ints
    names: tuple[str, ...] = ()
    outcomes: NDArray[Any] | None = None

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: int) -> Floats:
        return self.values[index, : self.lengths[index]]

    def __iter__(self) -> Iterator[Floats]:
        return (path[:length] for path, length in zip(self.values, self.lengths.tolist(), strict=True))

    def take(self, which: Sequence[int] | Ints | Bools) -> "Trajectories":
        """Keep some realizations.

        Parameters
        ----------
        which
            Their positions, or True for each.
        """
        outcomes = None if self.outcomes is None else self.outcomes[which]
        return Trajectories(self.values[which], self.lengths[which], self.names, outcomes)

    def thinned(self, every: int) -> "Trajectories":
        """Every so many samples, from the first on.

        Parameters
        ----------
        every
            The distance between the samples that are kept.
        """
        values = np.ascontiguousarray(self.values[:, ::every])
        return Trajectories(values, -(-self.lengths // every), self.names, self.outcomes)


Simulator = Callable[[int, int, np.random.Generator], Trajectories | Iterable[ArrayLike]]


class BatchSimulator(ABC):
    """A simulator that can give the realizations of one call a few at a time."""

    def __call__(self, n_realizations: int, n_steps: int, rng: np.random.Generator) -> Trajectories:
        return next(self.batches(n_realizations, n_steps, rng, n_realizations, 1))

    @abstractmethod
    def batches(
        self, n_realizations: int, n_steps: int, rng: np.random.Generator, size: int, every: int
    ) -> Iterator[Trajectories]:
        """Batches of `size` realizations, which hold every so many of the `n_steps` samples."""


class Batches(ABC):
    """A data set that is simulated as it is read, for an observation that keeps little of it.

    Each pass gives the same realizations, a few at a time, and then sets `acceptance_rate`.
    """

    n_steps: int
    acceptance_rate: float

    @abstractmethod
    def __iter__(self) -> Iterator[Dataset]: ...

    @abstractmethod
    def thinned(self, every: int) -> Dataset:
        """All realizations, with every so many of their samples."""


@dataclass(frozen=True, eq=False)
class System:
    """One drawn model, as a generator returns it.

    Parameters
    ----------
    truth
        Its graph.
    simulator
        A `Map`, a `Flow`, or any function `(n_realizations, n_steps, rng)` that returns `Trajectories` or
        `(time, variable)` arrays of at most `n_steps` rows. It may be called several times for one data set,
        and must then give new realizations.
    n_realizations, n_steps
        The sizes that are used where a scenario gives none.
    """

    truth: Truth
    simulator: Simulator
    _: KW_ONLY
    n_realizations: int = 1
    n_steps: int = 500

    def simulate(self, n_realizations: int, n_steps: int, rng: np.random.Generator) -> Trajectories:
        """Draw new realizations. Each call gives more of the same model.

        Parameters
        ----------
        n_realizations, n_steps
            How many, and how long.
        rng
            The source of the noise.
        """
        return self._checked(self.simulator(n_realizations, n_steps, rng), n_realizations, n_steps)

    def batch_size(self, n_steps: int) -> int:
        """How many realizations take little memory.

        Parameters
        ----------
        n_steps
            The length of each.
        """
        return max(1, BATCH_VALUES // (n_steps * len(self.truth.names)))

    def batches(
        self, n_realizations: int, n_steps: int, rng: np.random.Generator, size: int, every: int = 1
    ) -> Iterator[Trajectories]:
        """Like `simulate`, a few realizations at a time.

        Parameters
        ----------
        n_realizations, n_steps, rng
            As for `simulate`.
        size
            The realizations in a batch.
        every
            Keep only every so many of their samples.
        """
        counts = (min(size, left) for left in range(n_realizations, 0, -size))
        if not isinstance(self.simulator, BatchSimulator):
            return (self.simulate(count, n_steps, rng).thinned(every) for count in counts)
        batches = self.simulator.batches(n_realizations, n_steps, rng, size, every)
        return (self._checked(next(batches), count, -(-n_steps // every)) for count in counts)

    def _checked(
        self, batch: Trajectories | Iterable[ArrayLike], n_realizations: int, n_steps: int
    ) -> Trajectories:
        if not isinstance(batch, Trajectories):
            batch = _padded(Series(batch), n_steps)
        wanted = (n_realizations, n_steps, len(self.truth.names))
        if batch.values.shape != wanted:
            raise InputError(
                f"the generator must give (realizations, steps, variables) = {wanted}; "
                f"got {batch.values.shape}"
            )
        return Trajectories(batch.values, batch.lengths, self.truth.names, batch.outcomes)


def _padded(series: Series, n_steps: int) -> Trajectories:
    steps = np.minimum(np.arange(max(n_steps, int(series.lengths.max()))), series.lengths[:, None] - 1)
    return Trajectories(series.values[series.bounds[:-1, None] + steps], series.lengths)
