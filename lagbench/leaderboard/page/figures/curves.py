"""Figures with one curve a method: sweeps and calibration."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagbench.core.arrays import Bools
from lagbench.leaderboard.analysis import diagnostics
from lagbench.leaderboard.analysis.metric import FALSE_POSITIVES, Metric
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.page.figures._marks import (
    WIDTH,
    display_names,
    dots,
    records_of,
    reference_line,
    spans,
)
from lagbench.leaderboard.tables.text_table import one_line
from lagbench.plot.style import (
    COLOURS,
    GREY,
    PALE,
    SHAPES,
    Spec,
    category,
    layer,
    quantity,
    rows,
)

# How many curves have a colour to begin with.
MARKED = len(SHAPES) - 1

_HEIGHT = 240
_MOST_PANELS = 36
_MOST_POINTS = 12_000
_SUBTITLE_WIDTH = 54


class Sweep(NamedTuple):
    """`title` is the scenario, with the other levels of a grid."""

    scenario: str
    title: str
    spec: Spec


def sweeps(tracks: Sequence[Standings], favourites: list[str]) -> Iterator[Sweep]:
    """The first panels that have data, up to a limit on their number and their points."""
    points = 0
    for sweep in islice((each for track in tracks for each in _sweeps(track, favourites)), _MOST_PANELS):
        records = sweep.spec["datasets"]["rows"]
        if records and (points := points + len(records)) <= _MOST_POINTS:
            yield sweep


def panels(standings: Standings) -> pd.DataFrame:
    """A row for each sweep, and in a grid for each combination of the keys before the last."""
    swept = standings.runs.data_sets[standings.within].dropna(subset="parameter")
    return swept.drop_duplicates(["scenario", "other_levels"])[["scenario", "other_levels", "parameter"]]


def favourite_methods(tracks: Sequence[Standings]) -> list[str]:
    """In the order in which they get a colour: those of which a parameter is swept, and then the best."""
    runs = tracks[0].runs
    keys = (key for key in runs.data_sets["parameter"].dropna().unique() if key.startswith("method."))
    varied = {key.removeprefix("method.").rpartition(".")[0] for key in keys}
    methods = {at: runs.results.methods[runs.labels[at]] for each in tracks for at in each.shown}
    first = [at for at, method in methods.items() if {method.label, method.spec.partition("[")[0]} & varied]
    chosen = dict.fromkeys([*first, *(at for at, method in methods.items() if not method.control)])
    names = display_names(runs)
    return [names[at] for at in chosen]


def _curves(records: list[dict[str, Any]], x: Spec, y: Spec, favourites: list[str], *more: Spec) -> Spec:
    """A pale line a method. Those in the parameter `marked` get a colour and a shape.

    Each of the first `favourites` has the same look in every figure. Later ones stand in for those absent.
    """
    present = {record["method"] for record in records}
    spare = (name for name in favourites[MARKED:] if name in present)
    places = {
        name if name in present else next(spare, None): at for at, name in enumerate(favourites[:MARKED])
    }
    marked = {name: at for name, at in places.items() if name}
    chosen = "indexof(marked, datum.method) >= 0"
    colour, shape = (
        category(
            "method",
            scale={"domain": [*marked], "range": [looks[at] for at in marked.values()]},
            legend={"columns": 2} if marked else None,
        )
        for looks in (COLOURS, SHAPES)
    )
    told = [name for name in (records[0] if records else ()) if name not in ("method", "level", "coverage")]
    tooltip = {
        "tooltip": [category("method", "method"), *(quantity(name, name, format=".3~f") for name in told)]
    }
    layers = [
        layer("line", {"x": x, "y": y, "detail": category("method"), **tooltip}, color=PALE, strokeWidth=1),
        *more,
        layer("line", {"x": x, "y": y, "color": colour}, chosen, strokeWidth=2),
        dots({"x": x, "y": y, "color": colour, "shape": shape, **tooltip}, chosen),
    ]
    if y["field"] == "mean":
        band = {"x": x, "y": y | {"field": "low"}, "y2": {"field": "high"}, "color": colour}
        layers[1:1] = spans(records, layer("area", band, chosen, opacity=0.1, clip=True))
    parameters = [{"name": "marked", "value": [*marked]}]
    return rows(records) | {"params": parameters, "layer": layers, "width": WIDTH, "height": _HEIGHT}


def _sweeps(standings: Standings, favourites: list[str]) -> Iterator[Sweep]:
    """The panels of one grid share their vertical axis."""
    runs, null = standings.runs, standings.runs.null
    others = runs.data_sets["other_levels"].fillna("")
    for scenario, grid in panels(standings).fillna("").groupby("scenario", sort=False, observed=True):
        within = runs.of_scenario(str(scenario))
        metric = runs.metrics[FALSE_POSITIVES] if null[within].any() else standings.metric
        curves = {
            ", ".join(filter(None, (str(scenario), levels))): _points(
                standings, metric, within & others.eq(levels).to_numpy(np.bool_)
            )
            for levels in grid["other_levels"][:_MOST_PANELS]
        }
        chance = runs.chance(metric, within & runs.scored)
        # The axis stays near the means, since one wide band would flatten every curve.
        points = [record for _, records in curves.values() for record in records]
        top = 1.25 * max((record["mean"] for record in points), default=0)
        heights = [
            0,
            chance or 0,
            *(h for each in points for h in (each["mean"], min(each["high"] or 0, top))),
        ]
        y = quantity("mean", metric.words, scale={"domain": [min(heights), max(heights)]})
        about = textwrap.wrap(one_line(runs.results.scenarios[str(scenario)].description), _SUBTITLE_WIDTH)
        for title, (levels, records) in curves.items():
            x = category(
                "level",
                _in_words(grid["parameter"].iloc[0]),
                scale={"type": "point", "domain": levels, "padding": 0.2},
                axis={"labelAngle": 0, "labelOverlap": True},
            )
            spec = _curves(records, x, y, favourites, *reference_line("y", chance))
            heading = {"text": one_line(title), "subtitle": about or "", "frame": "bounds"}
            yield Sweep(str(scenario), title, spec | {"title": heading})


def _in_words(key: str) -> str:
    """`observe.noise.ratio` is the noise ratio, and `generator.n_nodes` the number of nodes."""
    *owners, name = key.split(".")
    owners = ["selection"] if owners == ["select"] else owners[1:]
    return " ".join([*owners, re.sub("^n_", "number of ", name).replace("_", " ")])


def _points(standings: Standings, metric: Metric, within: Bools) -> tuple[list[str], list[dict[str, Any]]]:
    """The levels in words, and a record for each level and method."""
    levels = {
        f"{level:g}" if isinstance(level, float) else str(level): found
        for level, found in diagnostics.sweep(standings.runs, metric, within).items()
    }
    return [*levels], [
        each for level, found in levels.items() for each in records_of(standings, found, level=level)
    ]


def calibration(standings: Standings, favourites: list[str]) -> Spec:
    runs, names = standings.runs, display_names(standings.runs)
    stating = [
        at for at in standings.order if not np.isnan(runs.values("brier")[standings.within, at]).all()
    ][:MARKED]
    records = [
        record | {"method": names[at]}
        for at in stating
        for record in diagnostics.calibration(runs, runs.labels[at], standings.within)
    ]
    x, y = (
        quantity(field, title, scale={"domain": [0, 1]})
        for field, title in (("stated", "stated probability"), ("observed", "share that are edges"))
    )
    ideal = {"data": {"values": [{"stated": end, "observed": end} for end in (0, 1)]}}
    diagonal = layer("line", {"x": x, "y": y}, color=GREY, strokeDash=[4, 3], strokeWidth=1) | ideal
    return _curves(records, x, y, [*dict.fromkeys([*favourites, *names])], diagonal)
