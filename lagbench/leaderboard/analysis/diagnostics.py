"""What the headline number hides: selection, false positives, calibration, sweeps and repeats."""

from typing import Any, NamedTuple

import numpy as np

from lagbench.core.arrays import Bools
from lagbench.core.seeding import stream
from lagbench.leaderboard.analysis.metric import FALSE_POSITIVES, SELECTED_FALSE_POSITIVES, Metric
from lagbench.leaderboard.analysis.paired_runs import Means, Runs
from lagbench.leaderboard.statistics import variance_components
from lagbench.metrics.probabilities import CALIBRATION_BINS

NO_EDGES, NO_EDGES_SELECTED, WITH_EDGES = "without edges", "without edges, selected", "with edges"

_MOST_ANSWERS = 400


class SelectionCost(NamedTuple):
    """`cost` is positive where selection does harm. `selected` and `control` are the arms' means."""

    metric: Metric
    cost: Means
    selected: Means
    control: Means
    scenarios: list[str]


class AbsentEdges(NamedTuple):
    """The absent edges on which false positives are counted: the figure's `name`, and `where` they are."""

    name: str
    where: str


AMONG_SELECTED = AbsentEdges("selected_false_positives", "among selected variables")
WITHOUT_EDGES = AbsentEdges("selection_false_positives", "in scenarios without edges")


def selection_cost(runs: Runs, metric: Metric, within: Bools, corrected: bool = False) -> SelectionCost:
    """The paired difference between an arm and its control. For a metric with a target, it is the rise."""
    arms = ("corrected", "corrected_control") if corrected else ("selected", "control")
    rows, twins = runs.twins(*arms)
    rows, twins = rows[within[rows]], twins[within[rows]]
    if not len(rows):
        absent = np.full(len(runs.labels), np.nan)
        none = Means(absent, absent, absent, np.zeros(len(absent)))
        return SelectionCost(metric, none, none, none, [])
    values, answered = runs.counted(metric), runs.answered(metric.name)
    selected, control = np.full((2, *values.shape), np.nan)
    # Two guesses would show that selection costs nothing.
    either = answered[rows] + answered[twins] > 0
    selected[rows], control[rows] = (np.where(either, values[arm], np.nan) for arm in (rows, twins))
    both = np.zeros_like(answered)
    both[rows] = np.minimum(answered[rows], answered[twins])
    cost = control - selected if metric.best == "high" else selected - control
    paired = ~np.isnan(cost)
    chosen = paired.any(axis=1)
    kept, unselected = (
        runs.sample(np.where(paired, arm, np.nan), chosen, metric, both).means()
        for arm in (selected, control)
    )
    costs = runs.sample(cost, chosen, metric, both).of_differences()
    return SelectionCost(metric, costs.means(), kept, unselected, runs.scenarios_of(chosen))


def correction(runs: Runs, metric: Metric, within: Bools) -> tuple[SelectionCost, SelectionCost]:
    """The cost before and after correction, both in the scenarios that have a corrected arm."""
    after = selection_cost(runs, metric, within, corrected=True)
    return selection_cost(
        runs, metric, within & runs.data_sets["scenario"].isin(after.scenarios).to_numpy()
    ), after


def selection_false_positives(runs: Runs, within: Bools) -> dict[AbsentEdges, SelectionCost]:
    """Selected data against their matched controls, for each kind of absent edges that has values."""
    kinds = {
        AMONG_SELECTED: (SELECTED_FALSE_POSITIVES, within),
        WITHOUT_EDGES: (FALSE_POSITIVES, within & runs.null),
    }
    found = {
        kind: selection_cost(runs, runs.metrics[name], rows)
        for kind, (name, rows) in kinds.items()
        if name in runs.metrics
    }
    return {kind: rates for kind, rates in found.items() if rates.scenarios}


def plainest(rates: dict[str, Means]) -> str | None:
    """The kind of data on which a test most clearly claims its level."""
    return next((kind for kind in (NO_EDGES, WITH_EDGES) if kind in rates), None)


def false_positives(runs: Runs, within: Bools) -> dict[str, Means]:
    """By kind of data, where there are any. No test claims its level under selection, so that is apart."""
    null, arm = runs.null, runs.data_sets["arm"]
    unselected = (arm.isna() | arm.isin(["control"])).to_numpy(np.bool_)
    kinds = {
        NO_EDGES: null & unselected,
        NO_EDGES_SELECTED: null & runs.scored & ~unselected,
        WITH_EDGES: runs.defined(FALSE_POSITIVES) & ~null & unselected,
    }
    return {
        kind: runs.scores(runs.metrics[FALSE_POSITIVES], within & rows).means()
        for kind, rows in kinds.items()
        if (within & rows).any()
    }


class Spread(NamedTuple):
    """The variances of a method's score, within a scenario and level."""

    repeats: int
    between_repeats: float
    between_data_sets: float

    @property
    def share_of_repeats(self) -> float:
        return self.between_repeats / (self.between_repeats + self.between_data_sets or np.nan)


def spreads(runs: Runs, metric: Metric, within: Bools) -> dict[int, Spread]:
    """For each method that answered some data set more than once."""
    rows = within & runs.scored
    repeats = runs.repeats[rows].max(axis=0, initial=0)
    found = {
        at: Spread(int(repeats[at]), *variance_components(*runs.repeated(metric.name, at, rows)))
        for at in np.flatnonzero(repeats > 1).tolist()
    }
    return {at: spread for at, spread in found.items() if not np.isnan(spread.between_repeats)}


def sweep(runs: Runs, metric: Metric, within: Bools) -> dict[Any, Means]:
    """The estimate at each level of one scenario's last key."""
    level = runs.data_sets["level"]
    rows = within & runs.scored & runs.defined(metric.name)
    return {
        each: runs.scores(metric, rows & level.isin([each]).to_numpy()).means()
        for each in level[within].dropna().unique().tolist()
    }


def calibration(runs: Runs, label: str, within: Bools) -> list[dict[str, Any]]:
    """For each bin of stated probability: its mean, how often the edge was true, and the number of pairs."""
    # Published runs have no answers.
    if runs.results.methods[label].published_on:
        return []
    sums = np.zeros((3, CALIBRATION_BINS))
    frame = runs.frame[(within & runs.scored)[runs.frame["row"]]]
    answered = frame.index[(frame["method"] == label) & (frame["status"] == "ok")]
    chosen = stream(0, "calibration").permutation(answered)[:_MOST_ANSWERS]
    for edges, truth in map(runs.results.archive.answer, chosen.tolist()):
        if edges.probabilities is not None:
            stated = edges.probabilities[truth.known]
            bins = np.minimum((stated * CALIBRATION_BINS).astype(np.int64), CALIBRATION_BINS - 1)
            sums += [
                np.bincount(bins, of, CALIBRATION_BINS) for of in (stated, truth.adjacency[truth.known], None)
            ]
    return [
        {"stated": round(stated / pairs, 4), "observed": round(true / pairs, 4), "pairs": int(pairs)}
        for stated, true, pairs in sums.T.tolist()
        if pairs
    ]
