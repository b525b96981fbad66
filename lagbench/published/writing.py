"""From the runs in folders of results to published scores."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from lagbench.core.codec import encode_edges
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import InputError, unknown_name
from lagbench.core.plugin import Configured
from lagbench.core.registry import plugins
from lagbench.core.truth import Truth
from lagbench.published.board import Board, case_key, example_case
from lagbench.published.files import (
    DataSet,
    Header,
    Run,
    read_data_sets,
    read_methods,
    write_data_sets,
    write_method,
)
from lagbench.results.examples import MAX_VARIABLES
from lagbench.results.load import read_requested
from lagbench.results.requested_runs import RequestedRuns
from lagbench.results.scoring import SCORE_TYPE
from lagbench.results.store import Store
from lagbench.results.stored_answers import places_of
from lagbench.suites.loading import load_suite, suite_names

Metrics = Sequence[tuple[Configured, str]]
# A case's key and a replicate.
Place = tuple[str, int]


def publish(
    stores: Sequence[Store], metrics: Metrics, labels: Collection[str] = (), varies: bool = False
) -> list[str]:
    """Write the scores of the methods that ran there, or of those with these `labels`, and say what was done.

    `metrics` come with their codes. Nothing is written unless every suite can be.
    """
    drafts: dict[str, _Draft] = {}
    for store in stores:
        with store.snapshot():
            for requested in store.requested():
                name = requested.provenance.suite
                if name not in suite_names():
                    raise InputError(f"{store.name} holds the suite {name}; only a built-in one is published")
                if name not in drafts:
                    drafts[name] = _Draft(name, labels, varies)
                drafts[name].add(store, requested, metrics)
    found = [label for draft in drafts.values() for label in draft.runs]
    for label in set(labels).difference(found):
        raise unknown_name("method with runs to publish:", label, found)
    if not found:
        raise InputError(
            "there is nothing to publish: that takes runs of a method of lagbench/methods, made in the "
            "folder on a suite's own data"
        )
    for draft in drafts.values():
        draft.check()
    return [line for draft in drafts.values() for line in draft.write()]


class _Draft:
    """What the folders hold of one suite as it is today."""

    def __init__(self, name: str, labels: Collection[str], varies: bool) -> None:
        self._name, self._labels, self._varies = name, labels, varies
        self._suite = suite = load_suite(name)
        self._board = Board(suite)
        self._cases = {
            (scenario.name, *case.where.values()): (scenario, case)
            for scenario in suite.scenarios
            for case in scenario.cases
        }
        self._places = [(case_key(case), replicate) for case, replicate in suite.datasets()]
        self._data_sets: dict[Place, DataSet] = {}
        self._headers: dict[str, Header] = {}
        self._codes: dict[str, str] = {}
        self._hardware: dict[str, dict[str, None]] = defaultdict(dict)
        self._left_out: dict[str, None] = {}
        self.runs: dict[str, dict[Place, Run]] = defaultdict(dict)

    def add(self, store: Store, requested: RequestedRuns, metrics: Metrics) -> None:
        results = read_requested(store, requested, metrics)
        names = tuple(str(metric) for metric, _ in metrics)
        scores = np.ascontiguousarray(results.frame[list(names)], SCORE_TYPE)
        outcomes = results.frame[["status", "reason", "seconds"]].astype(object)
        ends = outcomes.where(outcomes.notna(), None).to_numpy().tolist()
        row_of = {run: row for row, (_, run) in enumerate(places_of(results))}
        guesses = dict(zip(results.guesses.index, results.guesses[list(names)].to_numpy(), strict=True))
        labels = self._add_methods(requested)
        for asked in requested.cases:
            where = (asked.scenario, asked.data, asked.other_levels, asked.parameter, asked.level, asked.arm)
            scenario, case = self._cases.get(where, (None, None))
            for data in store.datasets(asked.recipe):
                if not (data.data_id and data.setup and 0 <= data.replicate < asked.seeds):
                    continue
                if not (
                    scenario
                    and case
                    and data.replicate in self._suite.replicates(scenario, case)
                    and data.seed == case.data_seed(data.replicate)
                    and case.details.items() <= store.note(data.setup).items()
                ):
                    self._left_out[f"data of {asked.scenario} that are not the suite's own"] = None
                    continue
                place = case_key(case), data.replicate
                guess = guesses[data.data_id].astype(SCORE_TYPE).tobytes()
                made = DataSet(*place, data.data_id, data.acceptance_rate, names, guess)
                if self._data_sets.setdefault(place, made).data_id != data.data_id:
                    raise InputError(f"the folders hold different data for {asked.scenario}")
                stored = store.runs(data.data_id, data.replicate)
                for label in labels:
                    key = asked.methods.get(label) or ""
                    if (row := row_of.get((data.data_id, data.replicate, key))) is None:
                        continue
                    status, reason, seconds = ends[row]
                    shown = case is example_case(scenario) and data.replicate == 0 and status == "ok"
                    example = _for_the_page(*results.archive.answer(row)) if shown else None
                    run = Run(
                        *place, data.data_id, status, reason, seconds, example, names, bytes(scores[row])
                    )
                    self.runs[label].setdefault(place, run)
                    self._hardware[label][store.note(stored[key].setup)["hardware"]] = None

    def check(self) -> None:
        """Other data would orphan the published runs, so they come only with all the suite's own methods."""
        other = [
            place
            for place, data in self._data_sets.items()
            if self._board.data_sets.get(place[0], {}).get(place[1], data).data_id != data.data_id
        ]
        if other and not all(entry.label in self.runs for entry in self._suite.methods):
            raise InputError(
                f"{len(other):,} data set(s) of {self._name} differ from the published ones, so these scores "
                "would not pair with the others; if the data were meant to change, run `make scores`"
            )
        for method in self._board.methods:
            label = method.header.info.label
            if label in self.runs and method.header.info.spec != self._headers[label].info.spec:
                raise InputError(f"{label!r} is the label of {method.header.info.spec}; choose another")

    def write(self) -> Iterator[str]:
        known = {each[:2]: each for each in read_data_sets(self._name)} | self._data_sets
        if self.runs:
            write_data_sets(self._name, [known[place] for place in self._places if place in known])
        for label, runs in self.runs.items():
            counted = f"{label}: {len(runs):,} of the {len(self._places):,} data sets of {self._name}"
            if len(runs) < self._n_published(label, known):
                yield f"{counted}; more are published already, so it is left as it is"
                continue
            header = self._headers[label]
            info = replace(header.info, published_on="; ".join(self._hardware[label]))
            ordered = [runs[place] for place in self._places if place in runs]
            file = write_method(self._name, replace(header, info=info), ordered)
            yield f"{counted}, in {file} ({file.stat().st_size / 1000:,.0f} kB)"
        yield from (f"left out: {what}" for what in self._left_out)

    def _n_published(self, label: str, data_sets: dict[Place, DataSet]) -> int:
        """How many of the runs in the method's file still hold."""
        return sum(
            run.data_id == data_sets[place].data_id
            for method in read_methods(self._name, label)
            for place in self._places
            if place in data_sets and (run := method.runs.get(place[0], {}).get(place[1]))
        )

    def _add_methods(self, requested: RequestedRuns) -> list[str]:
        """Return the labels whose runs can be published: anyone must be able to make them again."""
        labels = []
        for info in requested.methods:
            label = info.label
            keys = [key for case in requested.cases if (key := case.methods.get(label))]
            if not keys or (self._labels and label not in self._labels):
                continue
            if info.tuned_from or info.spec.partition("[")[0] not in plugins("method"):
                self._left_out[f"{label}, which is not a method of lagbench/methods at one setting"] = None
                continue
            if self._codes.setdefault(label, requested.method_codes[label]) != requested.method_codes[label]:
                raise InputError(f"the folders hold different code for {label!r}")
            versions = {
                name: version
                for name, version in requested.provenance.versions.items()
                if " for " not in name or name.endswith(f" for {label}")
            }
            self._headers[label] = Header(info, requested.timeouts.get(keys[0]), versions, self._varies)
            labels.append(label)
        return labels


def _for_the_page(edges: EdgeScores, truth: Truth) -> bytes | None:
    """The order of the pairs, which packs far smaller than the scores. Without true edges, the claims too."""
    if len(edges.scores) > MAX_VARIABLES:
        return None
    ranks = np.unique(edges.scores, return_inverse=True)[1].reshape(edges.scores.shape)
    p_values, graph = (None, None) if (truth.adjacency & truth.known).any() else (edges.p_values, edges.graph)
    return encode_edges(EdgeScores(ranks.astype(np.float64), p_values=p_values, graph=graph))
