"""A scenario, and the cases into which its files, levels and arms unfold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lagbench.core.candidate_sources import require_same_sources
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import unknown_name
from lagbench.core.option_hints import options_for
from lagbench.core.plugin import Configured
from lagbench.core.seeding import seed_globals, stream
from lagbench.public import Source
from lagbench.suites.recipes import OutsideData
from lagbench.suites.simulation import Simulation
from lagbench.suites.trial import Trial

DATA_ID = "{data_id}"


@dataclass(frozen=True, eq=False)
class Case:
    """One file, level and arm of a scenario. With a replicate number it gives one data set.

    `data` names the outside file, and `n_parts` counts the parts into which it is split, one a replicate.
    In a grid, `parameter` is the last key and `other_levels` spells out the others. `method_settings` holds
    the parameters that this level gives to a method, by its label or name. `predictions` holds, by label,
    the path of another tool's answer, and `edge_options` how to read it. Other `seed_labels` give other data.
    """

    scenario: str
    family: str
    recipe: Simulation | OutsideData
    data: str | None = None
    parameter: str | None = None
    level: float | str | None = None
    arm: str | None = None
    standardize: bool = True
    predictions: Mapping[str, str] = field(default_factory=dict)
    edge_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    other_levels: str | None = None
    method_settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    nominal: bool = False
    n_parts: int | None = None
    seed_labels: tuple[str | int, ...] = field(default=(), repr=False)

    @property
    def where(self) -> dict[str, Any]:
        """What tells it from the scenario's other cases, as the results' columns do."""
        return {name: getattr(self, name) for name in ("data", "other_levels", "parameter", "level", "arm")}

    @property
    def steps(self) -> list[Configured]:
        """The plug-ins that make its data, in order."""
        recipe = self.recipe
        first = [recipe.generator, recipe.select] if isinstance(recipe, Simulation) else []
        return [*filter(None, first), *recipe.observe]

    @property
    def details(self) -> dict[str, Any]:
        """How its data are made, in words that are the same on every machine."""
        recipe = self.recipe
        sizes: dict[str, Any] = {"data": self.data}
        if isinstance(recipe, Simulation):
            sizes = {"n_steps": recipe.n_steps, "n_realizations": recipe.n_realizations, "arm": recipe.arm}
        return {"scenario": self.scenario, "steps": list(map(str, self.steps)), **sizes}

    def settings_for(self, label: str, method: Configured) -> dict[str, Any]:
        """The parameters that this case gives to a method. If `nominal`, it asks for withheld p-values."""
        is_open = "nominal" in method.plugin.signature.parameters.keys() - method.parameters.keys()
        by_name, by_label = (self.method_settings.get(key, {}) for key in (method.plugin.name, label))
        return {**({"nominal": True} if self.nominal and is_open else {}), **by_name, **by_label}

    def data_seed(self, replicate: int) -> int:
        """The seed with which `lb.generate` makes this data set. Levels and arms share it."""
        return int(stream(0, *self.seed_labels, self.scenario, replicate).integers(2**53))

    def trial(self, replicate: int) -> Trial:
        """Make one data set. Replicates from 0 on are scored; negative ones are for tuning."""
        seed = self.data_seed(replicate)
        seed_globals(stream(seed, "globals"))
        recipe = self.recipe
        data = (
            recipe.dataset(seed, replicate)
            if isinstance(recipe, OutsideData)
            else recipe.dataset(seed, in_suite=True)
        )
        return Trial.blind(data, seed, self.standardize)

    def prediction_file(self, label: str, trial: Trial) -> Path:
        return Path(self.predictions[label].replace(DATA_ID, trial.data_id))

    def imported(self, label: str, trial: Trial) -> EdgeScores:
        """Read another tool's answer, in the order and under the names of `trial.truth`."""
        from lagbench.io import read_edges

        # An answer filed under a data id was made on an export, which has the blind names.
        exported = DATA_ID in self.predictions[label]
        names = trial.series.names if exported else trial.dataset.series.names
        outside = self.recipe if isinstance(self.recipe, OutsideData) and not exported else None
        options = {**(outside.edge_options if outside else {}), **self.edge_options.get(label, {})}
        file = self.prediction_file(label, trial)
        with options_for(file, f"under read_edges.{label} in the scenario"):
            edges = read_edges(file, names, **options)
        if outside and not outside.options.keys() & {"tested", "sources"}:
            require_same_sources(edges, trial.truth)
        return trial.named(edges) if exported else edges.reindexed(trial.truth.names)


@dataclass(frozen=True, eq=False)
class Scenario:
    """A named group of cases. `seeds`, where given, replaces the suite's number of replicates.

    Scenarios of one `track` are ranked together. `source` is the public benchmark that it draws on, and
    `by_protocol` says that it takes all of that, under its protocol.
    """

    name: str
    family: str
    description: str
    cases: tuple[Case, ...]
    seeds: int | None = None
    track: str = ""
    source: Source | None = None
    by_protocol: bool = False

    @property
    def outside(self) -> bool:
        return isinstance(self.cases[0].recipe, OutsideData)

    def with_cases(self, column: str, wanted: Sequence[object]) -> "Scenario":
        """Keep the cases with one of these values of `level`, `arm` or `data`. Their data stay the same."""
        known = list(dict.fromkeys(getattr(case, column) for case in self.cases))
        for value in wanted:
            if value not in known:
                options = [str(each) for each in known if each is not None]
                raise unknown_name(f"{column} of the scenario {self.name}:", str(value), options)
        cases = tuple(case for case in self.cases if getattr(case, column) in wanted)
        return replace(self, cases=cases, by_protocol=self.by_protocol and cases == self.cases)
