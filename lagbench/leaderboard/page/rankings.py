"""For each metric, what the page shows of it in each scope."""

from collections.abc import Iterator
from math import isnan, isqrt
from typing import Any

import numpy as np

from lagbench.core.arrays import Floats
from lagbench.leaderboard.analysis.duels import Duels, Leads
from lagbench.leaderboard.analysis.metric import FALSE_POSITIVES, SKILL, Metric
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.page import exhibits
from lagbench.leaderboard.page.figures import rounded
from lagbench.leaderboard.page.scopes import Scopes
from lagbench.leaderboard.tables import contents

# These keep the page small and quick however many runs there are. The page says what they leave out.
_IN_FULL = (SKILL, FALSE_POSITIVES, "auroc")
_FULL_BYTES = 2_000_000
_ALL_BYTES = 2_500_000
_PAIRED_VALUES = 60_000_000
_MOST_DUELLISTS = 40
_MOST_LEADS = 40_000


def metric_views(scopes: Scopes, favourites: list[str]) -> list[dict[str, Any]]:
    """The report's metric comes first. It and a few more are there in full, the rest by track and family."""
    runs, views, work = scopes.runs, list[dict[str, Any]](), 0
    own = [each.metric.name for each in scopes.tracks]
    sizes: list[int] = []
    for name in dict.fromkeys([*own, *filter(runs.metrics.__contains__, _IN_FULL), *runs.metrics]):
        if views and not runs.defined(name).any():
            continue
        full = name in own or (name in _IN_FULL and sum(sizes) + max(sizes) <= _FULL_BYTES)
        if name not in own and work > _PAIRED_VALUES:
            break
        metric = runs.metrics[name]
        tracks = [
            each if each.metric == metric else Standings(runs, metric, each.within) for each in scopes.tracks
        ]
        view = _view(scopes, metric, tracks, favourites, full)
        sizes.append(exhibits.size_of(view))
        if name not in own and sum(sizes) > _ALL_BYTES:
            break
        views.append(view)
        work += sum(len(each.sample.values) * len(each.ranked) ** 2 for each in tracks)
    return views


def _view(
    scopes: Scopes, metric: Metric, tracks: list[Standings], favourites: list[str], full: bool
) -> dict[str, Any]:
    runs = scopes.runs
    valued = runs.scored & runs.defined(metric.name)
    standings = {
        at: tracks[at] if scope.kind == "track" else Standings(runs, metric, scope.within)
        for at, scope in scopes.analysed(singles=full).items()
        if scope.kind == "track" or (scope.within & valued).any()
    }
    view = {
        "name": metric.name,
        "title": metric.title,
        "words": metric.words,
        "about": f"{metric.summary} {metric.direction.capitalize()}.",
        "best": metric.best,
        "lone": [*map(contents.lone_files, tracks)],
        "cells": {
            scopes.of_scenario[name]: {"mean": rounded(means), "gaps": np.flatnonzero(gaps).tolist()}
            for track in tracks
            if track.rows.any()
            for name, means, gaps in zip(
                track.sample.scenarios, track.scenario_means, track.gaps, strict=True
            )
        },
        "rankings": {at: _ranking(each) for at, each in standings.items()},
    }
    if not full:
        return view
    return view | {
        "duels": dict(each for at, track in enumerate(tracks) for each in _duels(scopes, at, track)),
        "costs": {at: found for at, each in standings.items() if (found := exhibits.selection_costs(each))},
        "sweeps": exhibits.sweep_panels(scopes, tracks, favourites),
        "repeats": [exhibits.tables(contents.repeat_table(track)) for track in tracks],
    }


def _ranking(standings: Standings) -> dict[str, Any]:
    total = standings.total
    return {
        "chance": standings.runs.chance(standings.metric, standings.rows),
        "places": contents.places(standings) if standings.sample.design.by_source else None,
        "order": standings.shown.tolist(),
        **{name: rounded(getattr(total, name)) for name in ("mean", "low", "high")},
        "rank": _whole(standings.rank),
        "beats": _whole(standings.beats),
        "coverage": _whole(np.floor(standings.coverage * 100 + 1e-9)),
        "notes": [*contents.notes(standings)],
    }


def _duels(scopes: Scopes, track: int, standings: Standings) -> Iterator[tuple[int, dict[str, Any]]]:
    """By scope, the leads of all pairs in the order of `np.triu_indices`. The track names the methods."""
    most = min(_MOST_DUELLISTS, max(isqrt(2 * _MOST_LEADS // len(scopes.of_scenario)), 2))
    entrants = [at for at in standings.shown.tolist() if not np.isnan(standings.total.mean[at])]
    methods = np.array(entrants[:most], dtype=np.int64)
    if len(methods) < 2:
        return
    first, second = np.triu_indices(len(methods), 1)
    duels = Duels(scopes.runs, standings.metric, methods[first], methods[second])
    for at, scope in enumerate(scopes.all):
        if scope.track != track or not (scope.within & standings.rows).any():
            continue
        total, parts = duels.judged(scope.within)
        found: dict[str, Any] = {
            name: _whole(1000 * getattr(total, name)) for name in ("difference", "low", "high")
        }
        found |= {"wins": _whole(100 * total.p_better), "verdicts": _verdicts(total)}
        # A scenario's verdict depends on the tests that it is corrected with, and its lead does not.
        if len(parts) > 1:
            found["parts"] = {scopes.of_scenario[name]: _verdicts(part) for name, part in parts.items()}
        if scope.kind == "track":
            found |= {"methods": methods.tolist(), "left_out": len(entrants) - len(methods)}
        yield at, found


def _verdicts(leads: Leads) -> str:
    return "".join(np.array([*"=+-"])[leads.verdicts].tolist())


def _whole(values: Floats) -> list[int | None]:
    return [None if isnan(value) else round(value) for value in values.tolist()]
