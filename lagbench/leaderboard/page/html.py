"""The one self-contained page. Every number on it is computed here; its script only shows them."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps

from lagbench.core.messages import listed
from lagbench.leaderboard.analysis.paired_runs import Means, Runs
from lagbench.leaderboard.analysis.published import credits_of
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.page.figures import HEAT, details, display_name, marked_methods, panels, rounded
from lagbench.leaderboard.page.vega_script import vega_script
from lagbench.leaderboard.statistics import ALPHA
from lagbench.leaderboard.tables import contents, markup, outside, text_table
from lagbench.plot.data import time_courses_spec
from lagbench.plot.graphs import graph_spec, judged_links, true_links
from lagbench.plot.style import COLOURS, styled
from lagbench.results.types import FAILURES

# These keep the page small and quick however many runs there are. The page says what they leave out.
_VIEW_BYTES = 1_200_000
_EXAMPLE_BYTES = 1_400_000
_PAIRED_VALUES = 60_000_000
_MOST_FAMILIES = 20
_MOST_HEAD_TO_HEAD = 40


def page(tracks: Sequence[Standings]) -> str:
    runs, results = tracks[0].runs, tracks[0].runs.results
    views, figures, examples = _views(tracks), details(tracks), _examples(runs)
    order = dict.fromkeys(at for standings in tracks for at in standings.order.tolist())
    duels = [_duels(standings) for standings in tracks]
    methods = [results.methods[label] for label in runs.labels]
    data = {
        "methods": [
            {"label": method.label, "tags": text_table.tags(method), "name": display_name(runs, at)}
            | {"control": method.control}
            for at, method in enumerate(methods)
        ],
        "scenarios": {name: _scenario(runs, name) for name in runs.scenarios},
        "metrics": views,
        "intervals": {
            name: _bounds(found)
            for standings in tracks
            if standings.metric == tracks[0].metric
            for name, found in standings.by_scenario.items()
        },
        "order": [*order],
        "duels": duels,
        "figures": {name: drawing.spec for name, drawing in figures.items()},
        "examples": examples,
        "marked": marked_methods(tracks),
        "heat": HEAT,
        "colours": COLOURS,
        **styled({}),
    }
    tables = {
        "ranking": map(contents.main_table, tracks),
        "costs": [*map(contents.selection_table, tracks), *map(contents.correction_table, tracks)],
        "rates": map(contents.false_positive_table, tracks),
        "repeats": map(contents.repeat_table, tracks),
        "agreement": [outside.agreement_table(tracks)],
    }
    environment = Environment(
        loader=PackageLoader("lagbench.leaderboard.page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template("page.html").render(
        provenance=results.provenance,
        extent=contents.extent(*tracks),
        n_runs=len(runs.frame),
        tracks=[standings.track for standings in tracks],
        views=views,
        fewer_metrics=len(views) < sum(runs.defined(name).any() for name in runs.metrics),
        figures=figures,
        kinds=Counter(drawing.kind for drawing in figures.values()),
        n_sweeps=sum(len(panels(standings)) for standings in tracks),
        examples=examples,
        n_scenarios=len(runs.scenarios),
        duels=any(duels),
        methods=[(at, methods[at]) for at in order],
        tags=text_table.tags,
        reasons=_reasons(runs),
        tables={name: markup.html(table for table in each if table.rows) for name, each in tables.items()},
        published=[markup.html([table]) for table in outside.published_tables(tracks)],
        credits=credits_of(tracks),
        data=htmlsafe_json_dumps(data, separators=(",", ":"), allow_nan=False),
        vega=vega_script(),
    )


def _scenario(runs: Runs, name: str) -> dict[str, Any]:
    info, methods = runs.results.scenarios[name], runs.results.methods
    own = [at for at, label in enumerate(runs.labels) if text_table.knows_simulator(methods[label], info)]
    return {"family": info.family, "description": info.description, "generator": info.generator, "own": own}


def _bounds(means: Means) -> dict[str, list[Any]]:
    return {"mean": rounded(means.mean), "low": rounded(means.low), "high": rounded(means.high)}


def _views(headlines: Sequence[Standings]) -> list[dict[str, Any]]:
    """For each metric, the standings in each track."""
    runs, size, work = headlines[0].runs, 0, 0
    views: list[dict[str, Any]] = []
    for name in dict.fromkeys([*(each.metric.name for each in headlines), *runs.metrics]):
        metric = runs.metrics[name]
        if views and not runs.defined(name).any():
            continue
        tracks = [
            each if each.metric == metric else Standings(runs, metric, each.within) for each in headlines
        ]
        view = {
            "title": metric.title,
            "about": f"{metric.summary} {metric.direction.capitalize()}.",
            "best": metric.best,
            "tracks": [*map(_track, tracks)],
        }
        size += len(json.dumps(view))
        work += sum(len(each.sample.values) * len(each.ranked) ** 2 for each in tracks)
        if views and size > _VIEW_BYTES:
            break
        views.append(view)
        if work > _PAIRED_VALUES:
            break
    return views


def _track(whole: Standings) -> dict[str, Any]:
    """The standings on all its scenarios and in each family."""
    runs = whole.runs
    families = {
        name: rows for name, members in runs.families.items() if (rows := members & whole.within).any()
    }
    parts = {
        name: Standings(runs, whole.metric, rows)
        for name, rows in (families.items() if 1 < len(families) <= _MOST_FAMILIES else ())
    }
    return {
        "scenarios": whole.sample.scenarios if whole.rows.any() else [],
        "cells": [rounded(means) for means in whole.scenario_means],
        "gaps": [np.flatnonzero(gaps).tolist() for gaps in whole.gaps],
        "lone": contents.lone_files(whole),
        "all": _view(whole),
        "families": [{"family": name, **_view(part)} for name, part in parts.items() if part.rows.any()],
    }


def _view(standings: Standings) -> dict[str, Any]:
    return {
        "chance": standings.runs.chance(standings.metric, standings.rows),
        "places": contents.places(standings) if standings.sample.design.by_source else None,
        "order": standings.shown.tolist(),
        **_bounds(standings.total),
        "rank": rounded(standings.rank),
        "beats": rounded(standings.beats),
        "coverage": rounded(np.floor(standings.coverage * 100 + 1e-9)),
        "failures": standings.failures.tolist(),
        "seconds": rounded(1000 * standings.seconds),
        "time": [text_table.duration(seconds) for seconds in standings.seconds],
        "notes": [*contents.notes(standings)],
    }


def _duels(standings: Standings) -> dict[str, Any] | None:
    ranked = standings.ranked[:_MOST_HEAD_TO_HEAD]
    if len(ranked) < 2:
        return None
    return {
        "metric": standings.metric.words,
        "order": ranked.tolist(),
        "chance": [rounded(standings.win_probabilities(at, ranked)) for at in ranked],
        "better": np.triu(standings.p_values[: len(ranked), : len(ranked)] < ALPHA).astype(int).tolist(),
    }


def _examples(runs: Runs) -> list[dict[str, Any]]:
    examples, size = [], 0
    for name in runs.scenarios:
        data, answers = runs.results.example(name) or (None, {})
        if data is None or (truth := data.truth) is None:
            continue
        links = {
            at: judged_links(answers[label], truth)[0]
            for at, label in enumerate(runs.labels)
            if label in answers
        }
        example = {
            "scenario": name,
            "courses": time_courses_spec(data, list(range(min(len(truth.names), 3))), 8, 1500, wrap=1),
            "truth": graph_spec(truth.names, true_links(truth)),
            "answer": graph_spec(
                truth.names, dict.fromkeys(("found", "false", "missed"), truth.known & False)
            ),
            # Each pair is source × variables + target.
            "links": {
                str(at): {kind: np.flatnonzero(pairs).tolist() for kind, pairs in kinds.items()}
                for at, kinds in links.items()
            },
        }
        if (size := size + len(json.dumps(example, separators=(",", ":")))) > _EXAMPLE_BYTES:
            break
        examples.append(example)
    return examples


def _reasons(runs: Runs) -> dict[str, list[tuple[str, int]]]:
    """By method: how many runs went wrong or did not apply, by status. Reasons may hold private paths."""
    others = runs.frame[runs.frame["status"].isin([*FAILURES, "not_applicable"])]
    found: dict[str, list[tuple[str, int]]] = {}
    for (label, status), group in others.groupby(["method", "status"], observed=True):
        scenarios = listed(group["scenario"].unique().tolist())
        found.setdefault(str(label), []).append(
            (f"{str(status).replace('_', ' ')}, in {scenarios}", len(group))
        )
    return found
