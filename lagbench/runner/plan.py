"""From a suite to the keys under which its data sets and runs are stored, and the plug-ins that make them."""

import platform
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from lagbench import io
from lagbench.core.digests import digest, path_digest
from lagbench.core.environments.interpreters import Environment
from lagbench.core.errors import InputError, unknown_name
from lagbench.core.plugin import Configured, is_built_in
from lagbench.core.resolve import resolve
from lagbench.core.spec import format_value
from lagbench.metrics import default_metrics
from lagbench.public import PublicSet
from lagbench.published.board import Board, PublishedCase, example_case
from lagbench.results.provenance import hardware, without_private_paths
from lagbench.results.types import (
    COLUMNS,
    Credit,
    MethodInfo,
    MetricInfo,
    Provenance,
    ScenarioInfo,
    metric_info,
)
from lagbench.runner.fingerprint.installed_packages import versions_of
from lagbench.runner.fingerprint.objects import Fingerprint, fingerprint
from lagbench.runner.fingerprint.source_files import forget_sources
from lagbench.runner.workers.pickling import PickledPlugin, pack
from lagbench.runner.workers.pool import Scoring, WorkerKind
from lagbench.runner.workers.process import Limits
from lagbench.suites.entries import MethodEntry
from lagbench.suites.scenario import Case, Scenario
from lagbench.suites.simulation import Simulation
from lagbench.suites.suite import Suite

DEFAULT_TIMEOUT = 3600.0
NOT_PAIRED = "so there the suite's own methods run here, and any other published one is left out"


@dataclass(frozen=True, eq=False)
class Setting:
    """A method with one choice of parameters. `setup` is stored beside each of its runs.

    `repeats` are the same with other random numbers, each under its own `repeat` from 1.
    """

    entry: MethodEntry
    method: Configured
    key: str
    code: str
    pickled: PickledPlugin
    worker_kind: WorkerKind
    limits: Limits
    setup: dict[str, Any]
    repeat: int = 0
    repeats: tuple["Setting", ...] = ()


@dataclass(frozen=True, eq=False)
class Prediction:
    """Another tool's answers on one case."""

    label: str
    key: str
    pattern: str


@dataclass(frozen=True, eq=False)
class PlannedMethod:
    info: MethodInfo
    default: Setting
    grid: tuple[Setting, ...]

    @property
    def tuned_label(self) -> str:
        return f"{self.info.label} (tuned)"


@dataclass(frozen=True, eq=False)
class PlannedCase:
    """`varied` holds, by label, what a method runs here in place of its default."""

    case: Case
    recipe: str
    pickled: PickledPlugin
    worker_kind: WorkerKind
    setup: dict[str, Any]
    predictions: tuple[Prediction, ...]
    has_example: bool
    seeds: int
    varied: dict[str, Setting]
    published: PublishedCase = field(default_factory=PublishedCase)

    def is_published(self, method: PlannedMethod) -> bool:
        """Whether nothing of a method is left to run here, if the data come out as they were published."""
        return not method.grid and all(
            self.published.has(method.info.label, each) for each in range(self.seeds)
        )


@dataclass(frozen=True, eq=False)
class PlannedScenario:
    info: ScenarioInfo
    cases: tuple[PlannedCase, ...]
    methods: tuple[PlannedMethod, ...]

    @property
    def labels(self) -> list[str]:
        """Of the methods with something to run here, or if there is none, of all."""
        labels = [
            *(method.info.label for method in self.methods if not self._is_published(method)),
            *(each.label for each in self.cases[0].predictions),
        ]
        return labels or [method.info.label for method in self.methods]

    def needs_data(self, case: PlannedCase) -> bool:
        return bool(case.predictions) or not all(map(case.is_published, self.methods))

    def every_setting(self, case: PlannedCase) -> list[Setting]:
        """All that may run on a case, whatever tuning chooses."""
        defaults = (case.varied.get(method.info.label, method.default) for method in self.methods)
        firsts = [*defaults, *(setting for method in self.methods for setting in method.grid)]
        return [each for first in firsts for each in (first, *first.repeats)]

    def only(self, keep: Callable[[str], bool]) -> "PlannedScenario":
        """Published methods stay, as those that the others are ranked beside."""
        cases = tuple(
            replace(case, predictions=tuple(each for each in case.predictions if keep(each.label)))
            for case in self.cases
        )
        methods = tuple(each for each in self.methods if keep(each.info.label) or self._is_published(each))
        return replace(self, cases=cases, methods=methods)

    def _is_published(self, method: PlannedMethod) -> bool:
        return all(case.is_published(method) for case in self.cases)


@dataclass(frozen=True, eq=False)
class Plan:
    """`modules` are the installed ones that the runs import. The `forced` labels reuse no stored run.

    With `examples`, each scenario's first data set is made even if nothing runs on it. `notes` say what
    the user should know about the published scores.
    """

    suite: Suite
    scenarios: tuple[PlannedScenario, ...]
    metrics: list[MetricInfo]
    metric_codes: dict[str, str]
    scoring: Scoring
    provenance: Provenance
    modules: set[str]
    has_own_metrics: bool
    environments: list[Environment]
    forced: frozenset[str] = frozenset()
    examples: bool = False
    notes: tuple[str, ...] = ()

    @property
    def recipes(self) -> set[str]:
        return {case.recipe for scenario in self.scenarios for case in scenario.cases}

    @property
    def method_keys(self) -> set[str]:
        cases = (case for scenario in self.scenarios for case in scenario.cases)
        settings = {setting.key for setting in self.settings}
        return settings | {prediction.key for case in cases for prediction in case.predictions}

    @property
    def has_own_code(self) -> bool:
        """Whether anything is left to the replay check."""
        cases = [case for scenario in self.scenarios for case in scenario.cases]
        return any(each.worker_kind.owner for each in self.settings) or any(
            each.worker_kind.owner for each in cases
        )

    @property
    def settings(self) -> list[Setting]:
        every = (scenario.every_setting(case) for scenario in self.scenarios for case in scenario.cases)
        return list(dict.fromkeys(chain.from_iterable(every)))

    def with_published(self, board: Board, without: Collection[str]) -> "Plan":
        """Use the board's scores, but not those of the labels in `without`."""

        def joined(case: PlannedCase) -> PlannedCase:
            return replace(case, published=board.of_case(case.case, case.seeds, without))

        scenarios = (replace(each, cases=tuple(map(joined, each.cases))) for each in self.scenarios)
        return replace(self, scenarios=tuple(scenarios))

    def only(self, pairs: Iterable[tuple[str, str]]) -> "Plan":
        """Keep these pairs of a scenario's name and a method's label."""
        labels: dict[str, set[str]] = {}
        for name, label in pairs:
            labels.setdefault(name, set()).add(label)
        kept = (
            each.only(labels[each.info.name].__contains__)
            for each in self.scenarios
            if each.info.name in labels
        )
        return replace(self, scenarios=tuple(kept))


def make_plan(suite: Suite, command: str = "") -> Plan:
    if not suite.methods and not suite.imported_labels:
        raise InputError(f"the suite {suite.name} has no methods; add one with --method or `methods =`")
    forget_sources()
    planner = _Planner(suite)
    grids = suite.grids()
    methods = tuple(planner.method(entry, grids.get(entry.label, ())) for entry in suite.methods)
    labels = {*(entry.label for entry in suite.methods), *suite.imported_labels}
    for taken in labels.intersection(method.tuned_label for method in methods if method.grid):
        raise InputError(f"the label {taken!r} is that of a tuned row; choose another")
    scenarios = tuple(planner.scenario(scenario, methods) for scenario in suite.scenarios)
    metrics = {str(metric): metric for metric in (*default_metrics(), *suite.metrics)}
    for taken in metrics.keys() & COLUMNS:
        raise InputError(f"a metric cannot be named {taken!r}, which is a column of the results")
    prints = {name: planner.note(fingerprint(metric)) for name, metric in metrics.items()}
    pickled = pack(list(metrics.values()), prints.values(), "a metric")
    versions = {name: version for each in planner.prints for name, version in each.versions.items()}
    versions = (
        versions_of(["lagbench"]) | {"python": platform.python_version()} | dict(sorted(versions.items()))
    )
    versions |= planner.versions_elsewhere
    return Plan(
        suite,
        scenarios,
        [metric_info(metric) for metric in metrics.values()],
        {name: each.code for name, each in prints.items()},
        Scoring(pickled, len(metrics), Limits(max(suite.timeout or 0, DEFAULT_TIMEOUT))),
        Provenance(suite.name, suite.version, suite.description, suite.seeds, versions, hardware(), command),
        {"lagbench", *(module for each in planner.prints for module in each.imports.installed)},
        not all(map(is_built_in, metrics.values())),
        list({each.as_planned(): None for found in planner.prints for each in found.environments}),
    )


def with_codes(metrics: Iterable[Configured]) -> list[tuple[Configured, str]]:
    """Pair each metric with the digest of its code as that is now."""
    forget_sources()
    return [(metric, fingerprint(metric).code) for metric in metrics]


class _Planner:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.prints: list[Fingerprint] = []
        self.versions_elsewhere: dict[str, str] = {}
        self._limits: dict[str, Limits] = {}
        self._variants: dict[tuple[MethodEntry, str], Setting] = {}

    def note(self, found: Fingerprint) -> Fingerprint:
        self.prints.append(found)
        return found

    def method(self, entry: MethodEntry, grid: Iterable[Configured]) -> PlannedMethod:
        plugin = entry.method.plugin
        simulators = (
            resolve("generator", value).plugin.name
            for name, value in entry.method.settings.items()
            if value and getattr(plugin.signature.parameters.get(name), "plugin_kind", None) == "generator"
        )
        traits = plugin.traits
        info = MethodInfo(
            entry.label,
            without_private_paths(str(entry.method)),
            plugin.summary,
            (traits.assumes,) if isinstance(traits.assumes, str) else tuple(traits.assumes),
            traits.directed,
            traits.paper,
            traits.control,
            simulator=next(simulators, None),
            ours=traits.ours,
            developed_on=traits.developed_on,
            departs=traits.departs,
        )
        return PlannedMethod(
            info, self._setting(entry, entry.method), tuple(self._setting(entry, each) for each in grid)
        )

    def scenario(self, scenario: Scenario, methods: tuple[PlannedMethod, ...]) -> PlannedScenario:
        recipe = scenario.cases[0].recipe
        generator = without_private_paths(str(recipe.generator)) if isinstance(recipe, Simulation) else None
        cases = tuple(self._case(scenario, case) for case in scenario.cases)
        credit = _credit(scenario, all(each.seeds >= (each.case.n_parts or 0) for each in cases))
        described = (scenario.name, scenario.family, scenario.description, generator, scenario.outside)
        info = ScenarioInfo(*described, scenario.track, bool(scenario.cases[0].n_parts), credit)
        return PlannedScenario(info, cases, methods)

    def _varied(self, case: Case) -> Iterator[tuple[str, Setting]]:
        entries = self.suite.methods
        known = [name for entry in entries for name in (entry.label, entry.method.plugin.name)]
        for name in case.method_settings.keys() - known:
            raise unknown_name(f"method to vary in the scenario {case.scenario}:", name, known)
        for entry in entries:
            if parameters := case.settings_for(entry.label, entry.method):
                if (key := (entry, repr(parameters))) not in self._variants:
                    self._variants[key] = self._setting(entry, resolve("method", entry.method, parameters))
                yield entry.label, self._variants[key]

    def _setting(self, entry: MethodEntry, method: Configured) -> Setting:
        # What a command runs is the user's code.
        trusted = is_built_in(method) and method.plugin.name != "command"
        # In workers of its own, the files that a method reads are seen as it runs.
        found = self.note(fingerprint(method, ["lagbench.core.apply_method"], read_paths=trusted))
        for environment in found.environments:
            main = environment.main_versions(found.imports.foreign)
            self.versions_elsewhere |= {f"{name} for {entry.label}": main[name] for name in main}
        parameters = {name: format_value(value)[:1000] for name, value in method.settings.items()}
        limits = Limits(
            entry.timeout or self.suite.timeout or DEFAULT_TIMEOUT, entry.memory or self.suite.memory
        )
        key = digest(found.key, entry.threads)
        # Two entries share their runs only if the same limits would end them.
        if self._limits.setdefault(key, limits) != limits:
            key = digest(key, limits)
        first = Setting(
            entry,
            method,
            key,
            found.code,
            pack(method, [found], f"the method {entry.label}"),
            WorkerKind("" if trusted else f"method {entry.label}", entry.threads),
            limits,
            _setup(found, method=method.plugin.name, parameters=parameters, threads=entry.threads),
        )
        further = (
            replace(first, key=digest(key, number), repeat=number) for number in range(1, entry.repeats)
        )
        return replace(first, repeats=tuple(further))

    def _case(self, scenario: Scenario, case: Case) -> PlannedCase:
        recipe = case.recipe
        modules = [Case.__module__]
        described: Any = recipe
        is_pinned = False
        if not isinstance(recipe, Simulation):
            modules.append(io.read.__module__)
            modules += [recipe.path.module] if isinstance(recipe.path, PublicSet) else []
            described = (
                _by_content([recipe.path, recipe.truth, recipe.options]),
                recipe.observe,
                repr(recipe.split),
            )
            is_pinned = isinstance(recipe.path, PublicSet) and not (recipe.truth or recipe.options)
        found = self.note(
            fingerprint((case.scenario, case.standardize, case.seed_labels, described), modules)
        )
        # Only workers that are not shared watch which files a reader or a user's generator opens.
        owner = "files" if case.data and not is_pinned else ""
        if not all(map(is_built_in, case.steps)):
            # Two generators may each have their own `utils.py`.
            owner = f"data {digest(*sorted(found.imports.digests.items()))}"
        return PlannedCase(
            case,
            found.key,
            pack(case, [found], f"the scenario {case.scenario}"),
            WorkerKind(owner),
            _setup(found, **case.details),
            tuple(self._prediction(case, label) for label in case.predictions),
            case is example_case(scenario),
            len(self.suite.replicates(scenario, case)),
            dict(self._varied(case)),
        )

    def _prediction(self, case: Case, label: str) -> Prediction:
        pattern, options = case.predictions[label], _by_content(dict(case.edge_options.get(label, {})))
        reader = self.note(fingerprint(options, [io.read_edges.__module__, Case.__module__]))
        return Prediction(label, digest(reader.key, pattern), pattern)


def _setup(found: Fingerprint, **details: Any) -> dict[str, Any]:
    return {
        **details,
        "versions": found.versions,
        "python": platform.python_version(),
        **({"environments": [each.versions() for each in found.environments]} if found.environments else {}),
    }


def _credit(scenario: Scenario, has_all_parts: bool) -> Credit | None:
    if (source := scenario.source) is None:
        return None
    credit = Credit(source.citation, source.licence, source.protocol, source.trust)
    if not (scenario.by_protocol and has_all_parts):
        return replace(credit, protocol="Not the benchmark's own.")
    published = {metric: dict(means) for metric, means in source.published.items()}
    return replace(credit, published=published, published_in=source.published_in)


def _by_content(value: Any) -> Any:
    if isinstance(value, PublicSet):
        return str(value), value.checksums
    if isinstance(value, Path):
        return value.name, path_digest(value)
    if isinstance(value, Mapping):
        return {key: _by_content(item) for key, item in value.items()}
    return list(map(_by_content, value)) if isinstance(value, list | tuple) else value
