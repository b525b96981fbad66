"""The sets of scenarios that the page lets its reader choose."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from lagbench.core.arrays import Bools
from lagbench.leaderboard.analysis.standings import Standings
from lagbench.leaderboard.page.figures import rounded
from lagbench.leaderboard.tables import text_table

_MOST_FAMILIES = 20
# Past this many scenarios × methods, a single scenario has only its means.
_MOST_CELLS = 6000


class Scope(NamedTuple):
    """A whole track, or a family or a scenario in it. `track` is that track's position."""

    kind: Literal["track", "family", "scenario"]
    name: str
    track: int
    within: Bools


class Scopes:
    """The page's data name a scope by its position in `all`, where the tracks come first."""

    def __init__(self, tracks: Sequence[Standings]) -> None:
        self.tracks, self.runs = tracks, tracks[0].runs
        runs = self.runs
        self.all = [Scope("track", each.track, at, each.within) for at, each in enumerate(tracks)]
        for at, track in enumerate(tracks):
            families = [
                Scope("family", name, at, rows)
                for name, members in runs.families.items()
                if (rows := members & track.within).any()
            ]
            self.all += families if 1 < len(families) <= _MOST_FAMILIES else []
            self.all += [
                Scope("scenario", name, at, runs.of_scenario(name))
                for name in runs.scenarios_of(track.within)
            ]
        self.of_scenario = {scope.name: at for at, scope in enumerate(self.all) if scope.kind == "scenario"}

    def analysed(self, singles: bool = True) -> dict[int, Scope]:
        """Those that get statistics of their own. Single scenarios do if asked, unless there are too many."""
        singles = singles and len(self.of_scenario) * len(self.runs.labels) <= _MOST_CELLS
        return {at: scope for at, scope in enumerate(self.all) if singles or scope.kind != "scenario"}

    def described(self) -> list[dict[str, Any]]:
        """With what holds there whatever the metric."""
        runs = self.runs
        found: list[dict[str, Any]] = [
            {
                "kind": scope.kind,
                "name": scope.name,
                "track": scope.track,
                "scenarios": [self.of_scenario[name] for name in runs.scenarios_of(scope.within)],
            }
            for scope in self.all
        ]
        for at, scope in self.analysed().items():
            seconds = runs.median_seconds(scope.within)
            found[at] |= {
                "failures": runs.failed[scope.within].sum(axis=0).tolist(),
                "milliseconds": rounded(1000 * seconds),
                "time": [*map(text_table.duration, seconds)],
            }
        methods = [runs.results.methods[label] for label in runs.labels]
        for name, at in self.of_scenario.items():
            info = runs.results.scenarios[name]
            own = np.flatnonzero([text_table.knows_simulator(method, info) for method in methods]).tolist()
            found[at] |= {
                "family": info.family,
                "about": info.description,
                "generator": info.generator,
                "own": own,
            }
        return found
