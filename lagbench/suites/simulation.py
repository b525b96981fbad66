"""The recipe for a simulated data set."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from lagbench.core.arguments import require_count
from lagbench.core.dataset import Dataset
from lagbench.core.errors import InputError, unknown_name
from lagbench.core.limits import MAX_VALUES
from lagbench.core.plugin import Configured, is_built_in
from lagbench.core.resolve import resolve
from lagbench.core.seeding import stream
from lagbench.core.system import System, Trajectories
from lagbench.observation.pseudotime import pseudotime, snapshots
from lagbench.observation.sampling import subsample
from lagbench.selection.sampler import Sample, arms_of
from lagbench.suites.recipes import observed, varied_observation


@dataclass(frozen=True)
class Simulation:
    """Generator, selection and observation. Sizes left out are the system's own."""

    generator: Configured
    n_steps: int | None = None
    n_realizations: int | None = None
    select: Configured | None = None
    arm: str | None = None
    observe: tuple[Configured, ...] = ()

    def __post_init__(self) -> None:
        for name in ("n_steps", "n_realizations"):
            if (size := getattr(self, name)) is not None:
                require_count(name, size)
        if self.arm is not None and self.select is None:
            raise InputError(f"the arm {self.arm!r} needs a selection; give `select` too")
        if self.arm is not None and self.select is not None and self.arm not in arms_of(self.select):
            raise unknown_name(f"arm of {self.select.plugin.name}:", self.arm, arms_of(self.select))
        self._require_room(self.generator.settings.get("n_nodes") or 1, self.n_realizations, self.n_steps)

    def dataset(self, seed: int, *, in_suite: bool = False) -> Dataset:
        """Each stage has a stream of its own, so that changing one stage leaves the others' draws alone."""
        system = self.generator(rng=stream(seed, "system"))
        if not isinstance(system, System):
            raise InputError(
                f"the generator {self.generator} must return a System; got {type(system).__name__}"
            )
        n_realizations, n_steps = self.n_realizations or system.n_realizations, self.n_steps or system.n_steps
        self._require_room(len(system.truth.names), n_realizations, n_steps)
        sample = Sample(system, n_realizations, n_steps, seed, self.select, self.arm or "selected")
        if in_suite and self.select and is_built_in(self.select) and (model := _identity(self.generator)):
            sample.drawn = _drawn_for(model, seed, n_steps)
        if self._first_observation in (pseudotime, snapshots, subsample):
            # These keep little, so they read the simulation batch by batch, and return the data set.
            return observed(cast(Dataset, sample), self.observe, seed)
        return observed(sample.whole(), self.observe, seed)

    def varied(self, key: str, level: Any, base: Path) -> "Simulation":
        """Set `n_steps`, `n_realizations`, `generator.X`, `select.X` or `observe.NAME.X`."""
        match key.split("."):
            case ["n_steps" | "n_realizations"]:
                return replace(self, **{key: level})
            case ["generator", name]:
                return replace(self, generator=resolve("generator", self.generator, {name: level}, base=base))
            case ["select", name] if self.select:
                return replace(self, select=resolve("selection", self.select, {name: level}, base=base))
        return replace(self, observe=varied_observation(self.observe, key, level, base))

    @property
    def _first_observation(self) -> Any:
        return self.observe[0].plugin.function if self.observe else None

    def _require_room(self, n_variables: int, n_realizations: int | None, n_steps: int | None) -> None:
        count, length = int(n_realizations or 1), int(n_steps or 1)
        samples = count * length
        if self._first_observation in (pseudotime, snapshots):
            samples = max(count, length)
        elif self._first_observation is subsample:
            samples = count * -(-length // self.observe[0].settings["step"])
        values = int(n_variables) * samples
        if values > MAX_VALUES:
            raise InputError(
                f"a data set may hold at most {MAX_VALUES:,} values (variables × realizations × steps); "
                f"this one would hold {values:,} or more"
            )


def _identity(generator: Configured) -> str | None:
    """Its spec, if that alone decides what it simulates: no code, file or object of a user's has a part."""
    plain = all(
        _identity(value) if isinstance(value, Configured) else isinstance(value, int | float | str | None)
        for value in generator.parameters.values()
    )
    return str(generator) if plain and is_built_in(generator) else None


@lru_cache(maxsize=1)
def _drawn_for(model: str, seed: int, n_steps: int) -> dict[tuple[str | int, ...], Trajectories]:
    """A suite makes the levels and arms of one replicate in a row, and these meet the same trajectories."""
    return {}
