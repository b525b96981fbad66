"""The files of a report."""

import re
from collections.abc import Callable, Iterable, Mapping
from io import StringIO
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from lagbench.core.arguments import several
from lagbench.core.errors import InputError, unknown_name
from lagbench.io import write_csv
from lagbench.leaderboard.analysis.metric import SKILL
from lagbench.leaderboard.analysis.paired_runs import Runs
from lagbench.leaderboard.analysis.standings import by_track
from lagbench.leaderboard.output_folder import check_replaceable, own_files, write_files
from lagbench.leaderboard.page.html import page
from lagbench.leaderboard.page.vega_script import figure_files
from lagbench.leaderboard.ranking import Leaderboard
from lagbench.published.folder import published_suites

if TYPE_CHECKING:
    from lagbench.results.types import Results

FigureFormat = Literal["svg", "pdf", "png"]

EVERY_RUN = "results.csv"
FILES = (
    EVERY_RUN,
    "leaderboard.md",
    "leaderboard.csv",
    "leaderboard.json",
    "leaderboard.tex",
    "index.html",
)


def check_folder(folder: str | PathLike[str]) -> None:
    """Refuse a folder in which a report cannot be written, or would replace someone else's file.

    Parameters
    ----------
    folder
        It need not exist yet.
    """
    path = Path(folder).expanduser()
    check_replaceable(path, _files_for(path))


def write_report(
    results: "Results",
    folder: str | PathLike[str],
    metric: str = SKILL,
    figures: str | Iterable[str] = (),
    latex: Mapping[str, Any] | None = None,
    manual: str | None = None,
) -> Leaderboard:
    """Write the tables and the page, and into `figures/` each figure in the formats that are named.

    Figures of an earlier report are renewed or removed, so that none shows other numbers than the tables.

    Parameters
    ----------
    results
        What `lb.run` or `lb.load` returns.
    folder
        Where to write.
    metric
        The metric to rank by.
    figures
        Any of "svg", "pdf" and "png".
    latex
        Options of `Leaderboard.to_latex`, which make `leaderboard.tex` one table for a paper.
    manual
        The address of the manual, for the page to link to: a web address, or a path from the page.
    """
    if manual and not re.fullmatch(r"https?://.+|[^:]+", manual):
        raise InputError(f"manual should be a web address, or a path from the page; got {manual!r}")
    formats = several(figures)
    for suffix in formats:
        if suffix not in get_args(FigureFormat):
            raise unknown_name("figure format", suffix, get_args(FigureFormat))
    check_folder(folder)
    tracks = by_track(Runs(results), metric)
    if metric != SKILL and not any(len(standings.shown) for standings in tracks):
        raise InputError(f"no method has a value for {metric} in these results")
    board, path = Leaderboard(tracks), Path(folder).expanduser()
    names = _files_for(path)
    writers: tuple[Callable[[], str], ...] = (
        lambda: _every_run(results),
        board.to_markdown,
        board.to_csv,
        board.to_json,
        lambda: board.to_latex(**latex or {}),
        lambda: page(tracks, manual, has_runs=EVERY_RUN in names),
    )
    files = {name: write().encode() for name, write in zip(FILES, writers, strict=True) if name in names}
    earlier = own_files(path, "figures")
    wanted = {
        file: (figure.to_dict(validate=False), suffix)
        for name, figure in (board.figures().items() if formats or earlier else ())
        for suffix in get_args(FigureFormat)
        if (file := f"figures/{name}.{suffix}") in earlier or suffix in formats
    }
    try:
        files.update(zip(wanted, figure_files(list(wanted.values())), strict=True))
    finally:
        write_files(path, files, stale=earlier - files.keys())
    return board


def _files_for(folder: Path) -> list[str]:
    """A folder that stands for the shipped scores needs no copy of them."""
    return [name for name in FILES if name != EVERY_RUN or not published_suites(folder)]


def _every_run(results: "Results") -> str:
    rows = StringIO()
    write_csv(results.to_frame(), rows)
    return rows.getvalue()
