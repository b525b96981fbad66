"""From one or more stores to `Results`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from math import inf
from typing import Any, NamedTuple

import pandas as pd

from lagbench.core.errors import InputError
from lagbench.core.messages import abridged
from lagbench.core.plugin import Configured
from lagbench.results.inputs import contradict
from lagbench.results.provenance import without_private_paths
from lagbench.results.requested_runs import RequestedCase, RequestedRuns
from lagbench.results.score_table import Scored, score_table
from lagbench.results.store import GUESS, PUBLISHED, PUBLISHED_GUESS, DatasetRow, RunRow, Store
from lagbench.results.stored_answers import StoredArchive
from lagbench.results.types import (
    CASE_COLUMNS,
    COLUMNS,
    MethodInfo,
    MetricInfo,
    Provenance,
    Results,
    ScenarioInfo,
    metric_info,
    timeout_reason,
)

_SHOWN_PROBLEMS = 10

# A case's values in CASE_COLUMNS.
Where = tuple[Any, ...]


class _Row(NamedTuple):
    data_id: str
    status: str
    reason: str | None
    seconds: float | None
    acceptance_rate: float | None
    scored: Scored
    hardware: str | None

    @property
    def is_published(self) -> bool:
        return self.scored[1][2].startswith(PUBLISHED)

    @property
    def precedence(self) -> tuple[bool, bool]:
        return not self.is_published, self.status == "ok"


def read_results(stores: Sequence[Store], metrics: Sequence[tuple[Configured, str]] = ()) -> Results:
    """Merge what the stores show. `metrics` come with their codes, and are computed where those differ."""
    merger = _Merger()
    for store in stores:
        with store.snapshot():
            if not (shown := store.requested()):
                raise InputError(f"{store.name} holds no runs yet")
            for requested in shown:
                merger.add(store, requested)
    return merger.results(metrics)


def read_requested(
    store: Store, requested: RequestedRuns, metrics: Sequence[tuple[Configured, str]] = ()
) -> Results:
    merger = _Merger()
    merger.add(store, requested)
    return merger.results(metrics)


class _Merger:
    """Two things of one name stay apart, the later as "name (2)", unless they are known to be the same."""

    def __init__(self) -> None:
        self.metrics: dict[str, MetricInfo] = {}
        self.metric_codes: dict[str, str] = {}
        self._methods: dict[str, MethodInfo] = {}
        self._method_codes: dict[str, str] = {}
        self._scenarios: dict[str, ScenarioInfo] = {}
        self._provenances: list[Provenance] = []
        self._rows: dict[Where, dict[tuple[int, str, int], _Row]] = {}
        self._data_ids: dict[tuple[Where, int], str] = {}
        self._example_cases: dict[str, str] = {}
        self._guesses: dict[str, Scored] = {}
        self._seeds: dict[tuple[Where, str, int], int] = defaultdict(int)
        self._unmade: dict[tuple[Where, int], str] = {}
        self._problems: dict[str, None] = {}
        self._batch_inputs: dict[Store, dict[tuple[str, str | None], dict[str, str]]] = {}
        # By label: each row that it has become, with what that row's runs read.
        self._variants: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
        self._batch_labels: dict[tuple[str, Store, str, str | None], str] = {}

    def add(self, store: Store, requested: RequestedRuns) -> None:
        self._provenances.append(requested.provenance)
        if store not in self._batch_inputs:
            self._batch_inputs[store] = store.inputs_by_batch()
        self.metrics = {**self.metrics, **{metric.name: metric for metric in requested.metrics}}
        self.metric_codes |= requested.metric_codes
        cases = defaultdict(list)
        for case in requested.cases:
            cases[case.scenario].append((case, _stored_data(store, case)))
        names = {info.name: self._add_scenario(info, cases[info.name]) for info in requested.scenarios}
        labels: dict[str, str] = {}
        for info in requested.methods:
            chosen = {names[name]: spec for name, spec in info.chosen.items()}
            renamed = replace(info, chosen=chosen, tuned_from=labels.get(info.tuned_from or ""))
            labels[info.label] = self._add_method(renamed, requested.method_codes[info.label])
        for name, members in cases.items():
            for case, data in members:
                self._add_case(store, case, self._where(names[name], case), data, labels, requested.timeouts)

    def results(self, metrics: Sequence[tuple[Configured, str]]) -> Results:
        at_hand = {str(metric): metric for metric, _ in metrics}
        self.metrics |= {name: metric_info(metric) for name, metric in at_hand.items()}
        self.metric_codes |= {str(metric): code for metric, code in metrics}
        published_on: dict[str, dict[str | None, None]] = defaultdict(dict)
        hardware: dict[str | None, None] = {}
        n_unasked = 0
        order = {label: position for position, label in enumerate(self._methods)}
        by_scenario = {name: position for position, name in enumerate(self._scenarios)}
        records, scored = [], []
        for where in sorted(self._rows, key=lambda where: by_scenario[where[0]]):
            rows = self._rows[where]
            for seed, label, repeat in sorted(rows, key=lambda slot: (slot[0], order[slot[1]], slot[2])):
                row = rows[seed, label, repeat]
                records.append((*where, seed, row.data_id, label, repeat, *row[1:5]))
                scored.append(row.scored)
                hardware[row.hardware] = None
                if row.is_published:
                    published_on[label][row.hardware] = None
                    n_unasked += seed >= self._seeds.get((where, label, repeat), 0)
        frame = pd.DataFrame(records, columns=list(COLUMNS)).astype(
            {"seed": int, "repeat": int, "seconds": float, "acceptance_rate": float}
        )
        names = list(self.metric_codes)
        values = score_table(scored, self.metric_codes, at_hand, self._problems)
        guessed = score_table(list(self._guesses.values()), self.metric_codes, at_hand, self._problems)
        labels, scenarios = set(frame["method"]), set(frame["scenario"])
        return Results(
            pd.concat([frame, pd.DataFrame(values, columns=names)], axis="columns"),
            {
                label: replace(info, published_on=_distinct(published_on[label], "; ") or None)
                for label, info in self._methods.items()
                if label in labels
            },
            {name: info for name, info in self._scenarios.items() if name in scenarios},
            self.metrics,
            _joined(self._provenances, hardware),
            pd.DataFrame(guessed, index=list(self._guesses), columns=names),
            StoredArchive(
                [each[:2] for each in scored], frame[(frame["seed"] == 0) & (frame["repeat"] == 0)]
            ),
            *self._all_problems(len(frame) - n_unasked),
            self._example_cases,
        )

    def _where(self, scenario: str, case: RequestedCase) -> Where:
        return scenario, self._scenarios[scenario].family, *(getattr(case, name) for name in CASE_COLUMNS[2:])

    def _add_scenario(self, info: ScenarioInfo, cases: list[tuple[RequestedCase, list[DatasetRow]]]) -> str:
        def fits(name: str) -> bool:
            return name not in self._scenarios or all(
                self._data_ids.get((self._where(name, case), each.replicate), each.data_id) == each.data_id
                for case, data in cases
                for each in data
                if each.data_id
            )

        name = next(filter(fits, _names_for(info.name)))
        if name != info.name:
            self._problems[
                f"the folders hold different data for {info.name!r}, so {name!r} is kept apart"
            ] = None
        self._scenarios.setdefault(name, replace(info, name=name))
        return name

    def _add_method(self, info: MethodInfo, code: str) -> str:
        label = next(name for name in _names_for(info.label) if self._method_codes.get(name, code) == code)
        if label != info.label:
            self._problems[
                f"the folders hold different code for {info.label!r}, so {label!r} is kept apart"
            ] = None
        self._method_codes[label] = code
        self._methods.setdefault(label, replace(info, label=label)).chosen.update(info.chosen)
        return label

    def _label_of(self, label: str, store: Store, run: RunRow) -> str:
        """Batches that read different versions of a file, such as a script, are different methods."""
        inputs = self._batch_inputs[store].get((run.method, run.batch))
        if not inputs or self._methods[label].imported:
            return label
        if (batch := (label, store, run.method, run.batch)) not in self._batch_labels:
            variants = self._variants[label]
            name = next((name for name, read in variants.items() if not contradict(read, inputs)), label)
            if name == label and contradict(variants.get(label, {}), inputs):
                name = next(each for each in _names_for(label) if each not in self._methods)
                self._methods[name], self._method_codes[name] = replace(self._methods[label], label=name), ""
                self._problems[
                    f"the runs of {label!r} read different versions of a file, so {name!r} is kept apart"
                ] = None
            variants.setdefault(name, {}).update(inputs)
            self._batch_labels[batch] = name
        return self._batch_labels[batch]

    def _add_case(
        self,
        store: Store,
        case: RequestedCase,
        where: Where,
        data: list[DatasetRow],
        labels: dict[str, str],
        timeouts: dict[str, float],
    ) -> None:
        rows = self._rows.setdefault(where, {})
        labels_of = defaultdict(list)
        for label, first in case.methods.items():
            for repeat, key in enumerate([first, *case.repeats.get(label, ())]):
                labels_of[key].append((labels[label], repeat))
                slot = (where, labels[label], repeat)
                self._seeds[slot] = max(self._seeds[slot], case.seeds)
        for label, key in case.published.items():
            labels_of[key].append((labels[label], 0))
        for each in data:
            if each.problem is not None:
                self._unmade[where, each.replicate] = without_private_paths(each.problem)
                continue
            self._data_ids[where, each.replicate] = each.data_id
            if each.replicate == 0 and where[0] not in self._example_cases and store.example(each.data_id):
                self._example_cases[where[0]] = _details(where)
            for key, run in store.runs(each.data_id, each.replicate).items():
                if run.stale:
                    continue
                if (run.seconds or 0) > timeouts.get(key, inf):
                    run = RunRow(
                        *run[:3], "timeout", timeout_reason(timeouts[key]), None, *run[6:8], batch=run.batch
                    )
                scored = (store, (each.data_id, each.replicate, key), run.metrics, run.scores)
                if key == GUESS or (key == PUBLISHED_GUESS and each.data_id not in self._guesses):
                    self._guesses[each.data_id] = scored
                for asked, repeat in labels_of.get(key, ()):
                    label = self._label_of(asked, store, run)
                    if run.problem:
                        self._problems[without_private_paths(run.problem)] = None
                    reason = run.reason and without_private_paths(run.reason)
                    machine = store.note(run.setup).get("hardware")
                    row = _Row(
                        each.data_id, run.status, reason, run.seconds, each.acceptance_rate, scored, machine
                    )
                    known = rows.get((each.replicate, label, repeat))
                    if known is None or known.precedence < row.precedence:
                        rows[each.replicate, label, repeat] = row

    def _all_problems(self, n_rows: int) -> tuple[list[str], bool]:
        """The problems, and whether runs are still to come."""
        unmade = defaultdict(list)
        for (where, seed), reason in self._unmade.items():
            if (where, seed) not in self._data_ids:
                unmade[where].append((seed, reason))
        problems = [
            f"{len(failed):,} data set(s) of {_described(where)} could not be made; "
            f"seed {failed[0][0]}: {failed[0][1]}"
            for where, failed in unmade.items()
        ]
        problems = abridged([*problems, *self._problems], _SHOWN_PROBLEMS, "more problems")
        wanted = sum(seeds - len(unmade.get(where, ())) for (where, *_), seeds in self._seeds.items())
        if unfinished := n_rows < wanted:
            there = f"{n_rows:,} of {wanted:,} runs are there"
            problems.append(f"the results are unfinished, or one shard of several: {there}")
        return problems, unfinished


def _stored_data(store: Store, case: RequestedCase) -> list[DatasetRow]:
    return [data for data in store.datasets(case.recipe) if 0 <= data.replicate < case.seeds]


def _names_for(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in count(2))


def _details(where: Where) -> str:
    case = dict(zip(CASE_COLUMNS, where, strict=True))
    level = case["parameter"] and f"{case['parameter']}={case['level']}"
    return ", ".join(filter(None, (case["data"], case["other_levels"], level, case["arm"])))


def _described(where: Where) -> str:
    return f"{where[0]} ({_details(where)})" if _details(where) else str(where[0])


def _distinct(values: Iterable[str | None], glue: str) -> str:
    return glue.join(dict.fromkeys(filter(None, values)))


def _joined(provenances: list[Provenance], hardware: Iterable[str | None]) -> Provenance:
    """`hardware` is that on which the runs were made, which may not be where they were planned."""
    names = dict.fromkeys(name for each in provenances for name in each.versions)
    return Provenance(
        _distinct((each.suite for each in provenances), " + "),
        _distinct((each.suite_version for each in provenances), ", "),
        _distinct((each.description for each in provenances), " "),
        max(each.seeds for each in provenances),
        {name: _distinct((each.versions.get(name, "") for each in provenances), ", ") for name in names},
        _distinct(hardware, "; ") or provenances[0].hardware,
        _distinct((each.command for each in provenances), "\n"),
    )
