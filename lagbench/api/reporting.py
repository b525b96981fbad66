"""`lb.rank`, `lb.compare` and `lb.report`."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any

from lagbench import leaderboard
from lagbench.api.running import Folder, load
from lagbench.core.errors import InputError
from lagbench.core.registry import plugin_from
from lagbench.leaderboard import Comparison, Leaderboard
from lagbench.results.types import Results


def rank(
    results: Results | Folder, metric: str = "skill", *, scenarios: str | Iterable[str] | None = None
) -> Leaderboard:
    """Rank the methods of some results, or of a folder of them, in each track.

    Parameters
    ----------
    results
        What `lb.run` or `lb.load` returns, or a folder of results.
    metric
        The metric to rank by. Where no scenario has an edge, the false-positive rate stands in for skill.
    scenarios
        The scenarios, families or tracks to keep. The default is all.
    """
    return leaderboard.rank(_loaded(results), metric, scenarios)


def compare(
    results: Results | Folder,
    first: str | Callable[..., Any],
    second: str | Callable[..., Any],
    metric: str = "skill",
    *,
    scenarios: str | Iterable[str] | None = None,
) -> Comparison:
    """Say where one method is better than another, worse or not distinguishable, and what would settle it.

    Parameters
    ----------
    results
        What `lb.run` or `lb.load` returns, or a folder of results.
    first, second
        Each is a label, as in the leaderboard, or the function that was run.
    metric
        The metric to compare by.
    scenarios
        The scenarios, families or tracks to keep. The default is all.
    """
    one, other = (
        each if isinstance(each, str) else plugin_from("method", each).name for each in (first, second)
    )
    return leaderboard.compare(_loaded(results), one, other, metric, scenarios)


def report(
    results: Results | Folder,
    out: Folder,
    metric: str = "skill",
    *,
    figures: str | Iterable[str] = (),
    latex: Mapping[str, Any] | None = None,
    manual: str | None = None,
) -> Leaderboard:
    """Write the tables and the page into `out`.

    Parameters
    ----------
    results
        What `lb.run` or `lb.load` returns, or a folder of results.
    out
        The folder to write into. Only files that lagbench wrote there are replaced.
    metric
        The metric to rank by.
    figures
        Also save the figures in these formats: "svg", "pdf", "png".
    latex
        Options of `Leaderboard.to_latex`, which make `leaderboard.tex` one table for a paper.
    manual
        The address of the manual, for the page to link to: a web address, or a path from the page.
    """
    return leaderboard.write_report(_loaded(results), out, metric, figures, latex, manual)


def _loaded(results: Results | Folder) -> Results:
    if isinstance(results, Results):
        return results
    if not isinstance(results, str | PathLike | list | tuple):
        raise InputError(
            f"expected what lb.run or lb.load returns, or a folder; got {type(results).__name__}"
        )
    return load(results)
