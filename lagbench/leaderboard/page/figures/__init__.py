"""The report's figures, as Vega-Lite. The page and the saved files draw the same ones."""

import re
from collections.abc import Iterator, Sequence

from lagbench.leaderboard.analysis import diagnostics
from lagbench.leaderboard.analysis.metric import FALSE_POSITIVES
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.page.figures._marks import display_names, rounded
from lagbench.leaderboard.page.figures.curves import calibration, favourite_methods, sweeps
from lagbench.leaderboard.page.figures.selection import against_controls
from lagbench.leaderboard.page.figures.time import against_time
from lagbench.leaderboard.page.figures.totals import false_positives, heat_map, overview
from lagbench.leaderboard.tables import contents
from lagbench.plot.style import Spec

__all__ = ["display_names", "figure_specs", "file_name", "rounded"]


def figure_specs(tracks: Sequence[Standings]) -> dict[str, Spec]:
    """By a name that suits a file. A figure without data is left out."""
    shown, found = [standings for standings in tracks if len(standings.shown)], dict[str, Spec]()
    favourites = favourite_methods(tracks)
    figures = [
        (file_name(kind, standings.track if len(standings.runs.tracks) > 1 else ""), spec)
        for standings in shown
        for kind, spec in _of_track(standings, favourites)
    ]
    figures += [(file_name("sweep", sweep.title), sweep.spec) for sweep in sweeps(shown, favourites)]
    for name, spec in figures:
        if spec["datasets"]["rows"]:
            found[f"{name}_{len(found)}" if name in found else name] = spec
    return found


def file_name(kind: str, about: str) -> str:
    return "_".join(filter(None, (kind, re.sub(r"[^a-z0-9]+", "_", about.lower())[:60])))


def _of_track(standings: Standings, favourites: list[str]) -> Iterator[tuple[str, Spec]]:
    runs, within = standings.runs, standings.within
    yield "leaderboard", overview(standings)
    yield "heat_map", heat_map(standings, standings.by_scenario, contents.scenario_table(standings))
    yield "time", against_time(standings)
    yield "selection", against_controls(standings, diagnostics.selection_cost(runs, standings.metric, within))
    for kind, found in diagnostics.selection_false_positives(runs, within).items():
        if found.metric.name != FALSE_POSITIVES or found.metric != standings.metric:
            yield kind.name, against_controls(standings, found, kind.where)
    yield "false_positives", false_positives(standings)
    yield "calibration", calibration(standings, favourites)
