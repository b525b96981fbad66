"""The one sampler: it draws batches of trajectories, and keeps those of the arm that is asked for."""

import inspect
import reprlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from lagbench.core.arrays import Floats, as_floats
from lagbench.core.dataset import Dataset
from lagbench.core.errors import InputError
from lagbench.core.names import indices_of
from lagbench.core.plugin import Configured
from lagbench.core.registry import is_registered
from lagbench.core.seeding import stream
from lagbench.core.series import Series
from lagbench.core.system import Batches, System, Trajectories

Rule = Callable[[Trajectories], ArrayLike]

MIN_ACCEPTANCE = 1e-4

_PILOT_SIZES = (40, 4000)
_PILOT_VALUES = 10_000_000
# A search is given up as too rare only once it has cost this many values, or met this many trajectories.
_PATIENCE_VALUES = 100_000_000
_PATIENCE_DRAWS = 50_000
_REMEMBERED_VALUES = 8_000_000


@dataclass(frozen=True)
class SoftRule:
    """A rule whose probability is never below `floor`, so that thinning can undo its bias.

    Parameters
    ----------
    probability
        The rule: for a batch, each trajectory's chance of being kept.
    floor
        The least chance that it gives.
    """

    probability: Rule
    floor: float

    def __call__(self, batch: Trajectories) -> ArrayLike:
        return self.probability(batch)


@dataclass(frozen=True)
class RuleOn:
    """A rule that says which variables it looks at, so that false edges among them can be counted.

    Parameters
    ----------
    variables
        Their names or positions.
    probability
        The rule: for a batch, each trajectory's chance of being kept.
    """

    variables: Iterable[str | int]
    probability: Rule

    def __call__(self, batch: Trajectories) -> ArrayLike:
        return self.probability(batch)


def arms_of(selection: Configured) -> tuple[str, ...]:
    return tuple(selection.plugin.traits.arms)


def sample(
    system: System,
    n_realizations: int,
    n_steps: int,
    seed: int,
    selection: Configured | None = None,
    arm: str = "selected",
) -> Dataset:
    """Simulate until `n_realizations` are kept, and return one arm. All arms draw on the same stream."""
    return Sample(system, n_realizations, n_steps, seed, selection, arm).whole()


@dataclass(eq=False)
class Sample(Batches):
    """What `sample` returns, before it is simulated.

    `drawn` keeps the first batches that a selection meets, for the other levels and arms of this system.
    """

    system: System
    n_realizations: int
    n_steps: int
    seed: int
    selection: Configured | None = None
    arm: str = "selected"
    acceptance_rate: float = 1.0
    drawn: dict[tuple[str | int, ...], Trajectories] | None = None

    def __iter__(self) -> Iterator[Dataset]:
        batches = self._kept(self.system.batch_size(self.n_steps), 1)
        return (self._dataset([batch]) for batch in batches if len(batch))

    def whole(self) -> Dataset:
        return self._dataset(list(self._kept(self.n_realizations, 1)))

    def thinned(self, every: int) -> Dataset:
        return self._dataset(list(self._kept(self.system.batch_size(self.n_steps), every)))

    @cached_property
    def _fixed_rule(self) -> Rule | None:
        return self.selection and self._rule(self.selection)

    def _kept(self, size: int, every: int) -> Iterator[Trajectories]:
        system, n_steps, seed = self.system, self.n_steps, self.seed
        if (rule := self._fixed_rule) is None:
            return system.batches(self.n_realizations, n_steps, stream(seed, "noise", 0), size, every)
        winners = self._select(rule)
        kept = self._correct(winners, rule) if self.arm.startswith("corrected") else (b for b, _ in winners)
        if self.arm.endswith("control"):
            n_transitions = sum(int(_transitions(batch).sum()) for batch in kept)
            kept, self.acceptance_rate = _control(self._batches(), n_transitions), 1.0
        return (batch.thinned(every) for batch in kept)

    def _select(self, rule: Rule) -> Iterator[tuple[Trajectories, Floats]]:
        """The kept trajectories, with the probability with which each was kept."""
        batches, lottery = self._batches(), stream(self.seed, "lottery")
        wanted, name = self.n_realizations, str(self.selection)
        n_kept = n_drawn = 0
        while n_kept < wanted:
            batch = next(batches)
            chance = _probabilities(rule, batch, name)
            winners = np.flatnonzero(lottery.random(len(batch)) < chance)[: wanted - n_kept]
            n_kept += len(winners)
            n_drawn += int(winners[-1]) + 1 if n_kept == wanted else len(batch)
            n_values = n_drawn * batch.values[0].size
            patient = n_drawn < _PATIENCE_DRAWS and (n_kept or n_values < _PATIENCE_VALUES)
            if n_kept < min(wanted, MIN_ACCEPTANCE * n_drawn) and not patient:
                seen = [] if batch.outcomes is None else np.unique(batch.outcomes).tolist()
                raise InputError(
                    f"the outcome of {name} is too rare: {n_kept} of {n_drawn:,} realizations were kept, an "
                    f"acceptance rate of {n_kept / n_drawn:.2g}, and at least {MIN_ACCEPTANCE:g} is needed"
                    + (f"; the outcomes include {reprlib.repr(seen)}" if seen else "")
                )
            yield batch.take(winners), chance[winners]
        self.acceptance_rate = n_kept / n_drawn

    def _correct(self, winners: Iterable[tuple[Trajectories, Floats]], rule: Rule) -> Iterator[Trajectories]:
        """Keep each with probability floor / p. Resampling would make copies, and copies make false edges."""
        if not isinstance(rule, SoftRule):
            raise InputError(
                "the arm 'corrected' needs a selection that returns a SoftRule, with a known floor"
            )
        lottery, n_left = stream(self.seed, "thinning"), 0
        for batch, chance in winners:
            left = batch.take(lottery.random(len(batch)) * chance < rule.floor)
            n_left += len(left)
            yield left
        if not n_left:
            raise InputError(
                f"thinning left none of {self.n_realizations} realizations; keep more, or raise the floor"
            )
        self.acceptance_rate = self.acceptance_rate * n_left / self.n_realizations

    def _dataset(self, batches: list[Trajectories]) -> Dataset:
        truth, rule = self.system.truth, self._fixed_rule
        if isinstance(inner := rule.probability if isinstance(rule, SoftRule) else rule, RuleOn):
            selected = indices_of(inner.variables, truth.names)
            truth = replace(truth, selected=np.isin(np.arange(len(truth.names)), selected))
        series = Series([path for batch in batches for path in batch], truth.names)
        if series.has_holes:
            name = series.names[np.argmin(series.observed.all(axis=0))]
            raise InputError(
                f"the generator gave NaN for {name!r}; to lose values, use the observation missing"
            )
        outcomes = [batch.outcomes for batch in batches if batch.outcomes is not None]
        return Dataset(series, truth, np.concatenate(outcomes) if outcomes else None, self.acceptance_rate)

    def _rule(self, selection: Configured) -> Rule:
        """Fix a selection's rule on a pilot sample. Any other function is taken to judge one trajectory."""
        function, rng = selection.plugin.function, stream(self.seed, "rule")
        if not is_registered(function) and next(iter(inspect.signature(function).parameters), "") != "pilot":
            return lambda batch: [selection(path, rng=rng) for path in batch]
        size = int(np.clip(_PILOT_VALUES // (self.n_steps * len(self.system.truth.names)), *_PILOT_SIZES))
        rule: Rule = selection(self._draw(size, "pilot"), rng=rng)
        if not callable(rule):
            raise InputError(f"the selection {selection} must return a function of a batch of trajectories")
        return rule

    def _batches(self) -> Iterator[Trajectories]:
        """Sizes do not depend on the rule, so that all strengths and arms meet the same trajectories."""
        largest = self.system.batch_size(self.n_steps)
        return (self._draw(min(64 << min(index, 8), largest), "noise", index) for index in count())

    def _draw(self, size: int, *labels: str | int) -> Trajectories:
        drawn = {} if self.drawn is None else self.drawn
        if labels in drawn:
            return drawn[labels]
        batch = self.system.simulate(size, self.n_steps, stream(self.seed, *labels))
        if sum(each.values.size for each in (batch, *drawn.values())) <= _REMEMBERED_VALUES:
            drawn[labels] = batch
        return batch


def _probabilities(rule: Rule, batch: Trajectories, name: str) -> Floats:
    chance = as_floats(rule(batch), f"the answer of {name}")
    if chance.shape != (len(batch),) or not ((chance >= 0) & (chance <= 1)).all():
        raise InputError(f"{name} must give each trajectory one truth value, or one probability from 0 to 1")
    return chance


def _control(batches: Iterator[Trajectories], missing: int) -> Iterator[Trajectories]:
    """Take whole realizations as they come, until they hold the `missing` number of transitions.

    Matching the lengths of realizations that stop at their outcome would itself select.
    """
    while missing > 0:
        batch = next(batches)
        enough = np.searchsorted(_transitions(batch).cumsum(), missing) + 1
        taken = batch.take(np.arange(len(batch))[:enough])
        missing -= int(_transitions(taken).sum())
        yield taken


def _transitions(batch: Trajectories) -> Floats:
    # A lone sample counts as one, so that the control of such realizations is not empty.
    return np.maximum(batch.lengths - 1, 1).astype(np.float64)
