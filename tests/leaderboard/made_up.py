"""Results with known answers, made without running anything."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from lagbench import Dataset, EdgeScores, Series, Truth
from lagbench.leaderboard.analysis.paired_runs import Runs
from lagbench.leaderboard.analysis.standings import by_track
from lagbench.leaderboard.page.figures import figure_specs
from lagbench.metrics import default_metrics
from lagbench.results.types import COLUMNS, Credit, MethodInfo, Provenance, Results, ScenarioInfo, metric_info

AWKWARD = [
    "<script>alert(1)</script>",
    "a|b",
    "50%_x",
    "=1+1",
    "[b]old*",
    "\\input{x} α é 中 ~^&#$",
    "</script><!--",
]

_METRICS = {str(metric): metric_info(metric) for metric in default_metrics()}
DENSITY = 0.25


@dataclass
class Archive:
    labels: list
    size: int = 8

    def answer(self, row):
        """Calibrated: each pair is an edge with the stated probability."""
        rng = np.random.default_rng(row)
        stated = rng.random((self.size, self.size)) ** 4
        return EdgeScores(stated, probabilities=stated), Truth(rng.random(stated.shape) < stated)

    def example(self, scenario):
        paths = np.random.default_rng(0).normal(size=(4, 100, self.size)).cumsum(axis=1)
        data = Dataset(Series(paths), self.answer(0)[1], np.arange(4) % 2)
        return data, {label: self.answer(row)[0] for row, label in enumerate(self.labels)}


def results_of(rows, **methods):
    """Rows need only what differs from an ok run. Keywords give the `MethodInfo` fields of a label."""
    frame = pd.DataFrame(rows).reindex(columns=[*COLUMNS, *_METRICS])
    defaults = {"scenario": "s", "status": "ok", "seconds": 0.01, "seed": 0, "repeat": 0}
    for column, default in defaults.items():
        frame[column] = (
            frame[column].where(frame[column].notna(), default) if frame[column].notna().any() else default
        )
    frame["family"] = frame["family"] if frame["family"].notna().any() else frame["scenario"]
    frame["data_id"] = (
        frame.groupby(["scenario", "data", "other_levels", "level", "arm", "seed"], dropna=False)
        .ngroup()
        .astype(str)
    )
    frame.loc[frame["status"] != "ok", list(_METRICS)] = np.nan
    has_edges = frame.groupby("data_id")["skill"].count() > 0
    has_edges |= (frame["status"] != "ok").groupby(frame["data_id"]).all()
    tied = {"skill": 0.0, "average_precision": DENSITY}
    guesses = pd.DataFrame(tied, has_edges.index).where(has_edges, axis=0).reindex(columns=list(_METRICS))
    labels = frame["method"].unique().tolist()
    scenarios = {
        row.scenario: ScenarioInfo(row.scenario, row.family, "Made up.", "var[n_nodes=8]", pd.notna(row.data))
        for row in frame.drop_duplicates("scenario").itertuples()
    }
    infos = {
        label: replace(MethodInfo(label, label, "A method.", ("linear",)), **methods.get(label, {}))
        for label in labels
    }
    provenance = Provenance(
        "made-up", "1", "For tests.", 10, {"lagbench": "0.1.0"}, "2 cores", "lagbench run made-up"
    )
    return Results(frame, infos, scenarios, _METRICS, provenance, guesses, Archive(labels))


def described(results, **scenarios):
    """Keywords give the `ScenarioInfo` fields of a scenario."""
    infos = {name: replace(info, **scenarios.get(name, {})) for name, info in results.scenarios.items()}
    return replace(results, scenarios=infos)


def specs_of(results, metric="skill"):
    """The figures as plain Vega-Lite, since Altair takes most of a second to wrap them."""
    return figure_specs(by_track(Runs(results), metric))


def noisy(means, seeds=10, spread=0.05, seed=0, metric="skill", **columns):
    """Rows of one scenario, in which each method scatters about its mean."""
    rng = np.random.default_rng([seed, *str(columns).encode()])
    return [
        {"method": label, "seed": replicate, metric: mean + spread * rng.normal(), **columns}
        for label, mean in means.items()
        for replicate in range(seeds)
    ]


def three_tracks():
    """The real data reverse the order of `a` to `d`. One control was run on outside data only."""
    forward = {"a": 0.8, "b": 0.6, "c": 0.4, "d": 0.2, "random": 0.0}
    backward = {"a": 0.2, "b": 0.4, "c": 0.6, "d": 0.75, "random": 0.0}
    rows = [row for name in ("easy", "hard") for row in noisy(forward, 5, 0.02, scenario=name, family=name)]
    infos = {}
    for family, stem, track, means in (
        ("measured", "real", "real data", backward | {"variance_order": 0.0}),
        ("borrowed", "theirs", "others' simulators", forward | {"variance_order": 0.0}),
    ):
        for at, file in [(0, "f"), (1, "f"), (1, "g"), (2, "f"), (2, "g")]:
            rows += noisy(means, 2, 0.02, scenario=f"{stem}_{at}", family=family, data=file)
            infos[f"{stem}_{at}"] = {"track": track}
    for row in rows:
        row["auroc"] = 0.95 if row["method"] == "variance_order" else (1 + row["skill"]) / 2
    infos["real_0"]["credit"] = Credit(
        "Doe 2020, <b>50% & more</b>.", "CC0", "By subject.", "Fair.", {"auroc": {"Theirs": 0.9}}, "Table 2."
    )
    return described(results_of(rows, random={"control": True}, variance_order={"control": True}), **infos)


def full_suite(labels, scenarios=8, seeds=5):
    """Sweeps, selection, a null family, every metric, failures, a control and a method that skips."""
    families = ["networks", "branching", "selection", "null", "robustness", "scaling", "bistable"]
    cases = []
    for index in range(scenarios):
        family = families[index % len(families)]
        levels = [0.0, 0.5, 1.0] if index % 2 == 0 else [None]
        arms = ["selected", "control"] if family == "selection" else [None]
        for level, arm, seed, place in product(levels, arms, range(seeds), range(len(labels))):
            parameter = None if level is None else "observe.noise.ratio"
            cases.append(
                (f"{family}_{index}", family, parameter, level, arm, seed, labels[place], place, index)
            )
    columns = ["scenario", "family", "parameter", "level", "arm", "seed", "method", "place", "index"]
    frame, rng = pd.DataFrame(cases, columns=columns), np.random.default_rng(0)
    talent = 1 - frame["place"] / (len(labels) - 1)
    fit = rng.uniform(0.6, 0.95, (scenarios, len(labels)))[frame["index"], frame["place"]]
    mean = talent * (fit - 0.3 * frame["level"].fillna(0) - 0.15 * (frame["arm"] == "selected"))
    for name in _METRICS:
        frame[name] = np.clip(mean + rng.normal(0, 0.06, len(frame)), -1 if name == "skill" else 0, 1)
    frame["false_positive_rate"] = rng.uniform(0, 0.1 + 0.1 * (frame["place"] % 3))
    frame["selected_false_positive_rate"] = (
        frame["arm"].map({"selected": 4, "control": 1}) * frame["false_positive_rate"]
    )
    frame.loc[frame["family"] == "null", "skill"] = np.nan
    frame.loc[frame["place"] > 1, "brier"] = np.nan
    frame["seconds"] = rng.lognormal(-4, 2, len(labels))[frame["place"]]
    frame["status"] = "ok"
    frame.loc[(frame["place"] == 2) & (frame["seed"] == 0) & (frame["index"] == 1), "status"] = "timeout"
    frame.loc[(frame["place"] == 1) & (frame["family"] == "branching"), "status"] = "not_applicable"
    return results_of(frame, **{labels[-1]: {"control": True}})
