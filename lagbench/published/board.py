"""The scores that are published for a suite, and those of them that belong to one of its cases."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field

from lagbench.core.digests import digest
from lagbench.published.files import DataSet, Header, MethodFile, Run, read_data_sets, read_methods
from lagbench.results.store import PUBLISHED, PUBLISHED_GUESS, DatasetRow, RunRow, Store
from lagbench.suites.scenario import Case, Scenario
from lagbench.suites.suite import Suite


@dataclass(frozen=True, eq=False)
class Entry:
    """One method's runs on one case, by replicate, and their `key` in a store."""

    key: str
    header: Header
    runs: dict[int, Run]


@dataclass(frozen=True, eq=False)
class PublishedCase:
    """`data_sets` are by replicate, and `entries` by label. Each run was made on these very data sets."""

    data_sets: dict[int, DataSet] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)

    @property
    def recipe(self) -> str:
        """The key of its data sets in a store, apart from those that are made here."""
        return PUBLISHED + digest(*(each[:3] for each in self.data_sets.values()))

    def has(self, label: str, replicate: int) -> bool:
        return label in self.entries and replicate in self.entries[label].runs

    def copy_into(self, store: Store, case: Case) -> None:
        """With its own copy, a folder shows the same rows whatever a later release ships."""
        if not self.entries:
            return
        notes: dict[tuple[str, ...], str | None] = {}

        def scored(row: RunRow, by: DataSet | Run) -> RunRow:
            if by.metrics not in notes:
                notes[by.metrics] = store.add_note(dict.fromkeys(by.metrics, PUBLISHED))
            return row._replace(metrics=notes[by.metrics], scores=by.scores) if row.status == "ok" else row

        recipe = self.recipe
        with store.atomic():
            for number, data in self.data_sets.items():
                seed = case.data_seed(number)
                store.put_dataset(DatasetRow(recipe, number, data.data_id, seed, data.acceptance_rate))
                store.put_run(scored(RunRow(data.data_id, number, PUBLISHED_GUESS, "ok"), data))
            for entry in self.entries.values():
                header = entry.header
                setup = store.add_note({"hardware": header.info.published_on, "versions": header.versions})
                for number, run in entry.runs.items():
                    row = RunRow(run.data_id, number, entry.key, run.status, run.reason, run.seconds, setup)
                    store.put_run(scored(row, run), run.example)


class Board:
    """A built-in suite's published scores, with those of the suites that it is made of."""

    def __init__(self, suite: Suite | None = None) -> None:
        names = [suite.source, *suite.parts] if suite and suite.source == suite.name else []
        self.methods: list[MethodFile] = [method for name in names for method in read_methods(name)]
        # A part's own list counts, since it is renewed first.
        self.data_sets: dict[str, dict[int, DataSet]] = {}
        for data in (data for name in names for data in read_data_sets(name)):
            self.data_sets.setdefault(data.case, {})[data.replicate] = data

    @property
    def headers(self) -> dict[str, Header]:
        return {method.header.info.label: method.header for method in reversed(self.methods)}

    def of_case(self, case: Case, seeds: int, without: Collection[str] = ()) -> PublishedCase:
        """What it has on the first replicates, but for the methods with the labels in `without`."""
        if not self.methods:
            return PublishedCase()
        key = case_key(case)
        data_sets = {number: data for number, data in self.data_sets.get(key, {}).items() if number < seeds}
        entries: dict[str, Entry] = {}
        for method in self.methods:
            label = method.header.info.label
            runs = {
                number: run
                for number, run in method.runs.get(key, {}).items()
                if number in data_sets and data_sets[number].data_id == run.data_id
            }
            if label not in without and len(runs) > (len(entries[label].runs) if label in entries else 0):
                entries[label] = Entry(PUBLISHED + digest(method.digest, key), method.header, runs)
        return PublishedCase(data_sets, entries)


def example_case(scenario: Scenario) -> Case:
    """The case that the page shows. A level of 0 or false turns off what is swept, so it comes last."""
    return min(scenario.cases, key=lambda case: case.level in (0, "false"))


def case_key(case: Case) -> str:
    """A digest of what the suite's file says of a case. It is the same on every machine."""
    asked = [case.details, case.where, case.standardize, case.nominal, case.method_settings, case.seed_labels]
    return digest(json.dumps(asked, sort_keys=True, default=str))[:16]
