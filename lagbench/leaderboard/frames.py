"""The standings of one track as data frames."""

from typing import Any

import numpy as np
import pandas as pd

from lagbench.leaderboard.analysis import diagnostics
from lagbench.leaderboard.analysis.metric import FALSE_POSITIVES
from lagbench.leaderboard.analysis.paired_runs import Means
from lagbench.leaderboard.analysis.standings import Standings


def methods(standings: Standings) -> pd.DataFrame:
    runs = standings.runs
    infos = [runs.results.methods[label] for label in runs.labels]
    columns = {
        "rank": pd.Series(standings.rank).astype("Int64"),
        "method": runs.labels,
        **_columns(standings, standings.total),
        "beats": pd.Series(standings.beats).astype("Int64"),
        "coverage": standings.coverage,
        "failures": standings.failures,
        "seconds": standings.seconds,
        "control": [method.control for method in infos],
        "tuned_from": [method.tuned_from for method in infos],
        "settings_tried": [method.n_settings if method.tuned_from else 1 for method in infos],
    }
    return pd.DataFrame(columns).iloc[standings.order].reset_index(drop=True)


def wide(standings: Standings) -> pd.DataFrame:
    """`methods`, with three more columns for each scenario, and a fourth if a setting was tuned for it."""
    columns = {
        f"{column}:{scenario}": values[standings.order]
        for scenario, estimate in standings.by_scenario.items()
        for column, values in _columns(standings, estimate).items()
    }
    frame = pd.concat([methods(standings), pd.DataFrame(columns)], axis=1)
    settings = tuned(standings).pivot(index="method", columns="scenario", values="setting")
    return frame.join(settings.add_prefix("setting:"), on="method")


def tuned(standings: Standings) -> pd.DataFrame:
    return pd.DataFrame(standings.tuned, columns=["method", "scenario", "setting"])


def scenarios(standings: Standings) -> pd.DataFrame:
    return _long(standings, "scenario", standings.by_scenario, standings.metric.name)


def families(standings: Standings) -> pd.DataFrame:
    return _long(standings, "family", standings.by_family, standings.metric.name)


def pairwise(standings: Standings) -> pd.DataFrame:
    ranked, labels = standings.ranked, np.array(standings.runs.labels, dtype=object)
    first, second = np.triu_indices(len(ranked), 1)
    chances = [standings.win_probabilities(at, ranked[place + 1 :]) for place, at in enumerate(ranked)]
    columns = {
        "method": labels[ranked[first]],
        "other": labels[ranked[second]],
        "difference": standings.total.mean[ranked[first]] - standings.total.mean[ranked[second]],
        "p_value": standings.p_values[first, second],
        "p_better": np.concatenate([np.empty(0), *chances]),
    }
    return pd.DataFrame(columns)


def selection_cost(standings: Standings) -> pd.DataFrame:
    scope = (standings.runs, standings.metric, standings.within)
    before, after = diagnostics.correction(*scope)
    costs = {"selected": diagnostics.selection_cost(*scope), "before correction": before, "corrected": after}
    return _long(standings, "arm", {arm: found.cost for arm, found in costs.items()}, "cost")


def false_positives(standings: Standings) -> pd.DataFrame:
    rates = diagnostics.false_positives(standings.runs, standings.within)
    return _long(standings, "data", rates, FALSE_POSITIVES)


def selection_false_positives(standings: Standings) -> pd.DataFrame:
    labels, found = (
        standings.runs.labels,
        diagnostics.selection_false_positives(standings.runs, standings.within),
    )
    rows = [
        (
            each.metric.name,
            labels[at],
            each.control.mean[at],
            each.selected.mean[at],
            *np.transpose(each.cost)[at],
        )
        for each in found.values()
        for at in standings.order
        if not np.isnan(each.cost.mean[at])
    ]
    return pd.DataFrame(rows, columns=["metric", "method", "control", "selected", "rise", *Means._fields[1:]])


def repeat_variance(standings: Standings) -> pd.DataFrame:
    found = diagnostics.spreads(standings.runs, standings.metric, standings.within)
    rows = [
        (standings.runs.labels[at], *spread, spread.share_of_repeats)
        for at in standings.order
        if (spread := found.get(at))
    ]
    return pd.DataFrame(rows, columns=["method", *diagnostics.Spread._fields, "share_of_repeats"])


def _columns(standings: Standings, means: Means) -> dict[str, Any]:
    return {standings.metric.name: means.mean, "low": means.low, "high": means.high}


def _long(standings: Standings, key: str, parts: dict[str, Means], name: str) -> pd.DataFrame:
    order, labels, fields = standings.order, standings.runs.labels, [name, *Means._fields[1:]]
    stacked = np.array([*parts.values()]).reshape(len(parts), len(fields), len(labels))[:, :, order]
    columns = {
        key: np.repeat(np.array([*parts], dtype=object), len(order)),
        "method": [labels[at] for at in order] * len(parts),
        **{field: stacked[:, at].ravel() for at, field in enumerate(fields)},
    }
    return pd.DataFrame(columns).dropna(subset=name, ignore_index=True)
