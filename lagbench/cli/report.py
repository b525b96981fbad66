"""`lagbench report`."""

import sys
from pathlib import Path
from typing import Literal


def report(
    folder: Path = Path("results"),
    /,
    *more: Path,
    out: Path | None = None,
    metric: list[str] | None = None,
    figures: list[Literal["svg", "pdf", "png"]] | None = None,
    manual: str | None = None,
    method: list[str] | None = None,
    column: list[str] | None = None,
    spread: Literal["interval", "se", "none"] | None = None,
    digits: int | None = None,
    plain: bool = False,
    caption: str | None = None,
    label: str | None = None,
    name: list[tuple[str, str]] | None = None,
    latex_name: list[tuple[str, str]] | None = None,
) -> None:
    """Write leaderboard.{md,csv,json,tex} and index.html from stored results.

    Several metrics, or any option from --method on, make leaderboard.tex one table for a paper.

    Parameters
    ----------
    folder
        A folder that `lagbench run` wrote.
    more
        Further folders, to report together with it. Each track keeps a ranking of its own.
    out
        Where to write. The default is the first folder.
    metric
        The metric to rank by; skill by default. Repeat it for further ones in the paper's table.
    figures
        Also save each figure in this format, under figures/. Repeat it for several.
    manual
        The address of the manual, for the page to link to: a web address, or a path from the page.
    method
        A row of the paper's table. Repeat it, in their order.
    column
        A scenario, a family, a track or "total", as a column of that table. Repeat it, in their order.
    spread
        Beside each mean: its 95% interval (the default), ± its standard error, or nothing.
    digits
        Decimal places; 2 by default.
    plain
        Do not set the best and its ties in bold.
    caption
        The table's caption, as text.
    label
        The table's key for references.
    name
        Two words: a method, column or metric, and the text to show for it. Repeat it for several.
    latex_name
        The same, with LaTeX in place of text.
    """
    import rich

    import lagbench as lb

    out = out or folder
    first, *further = metric or ["skill"]
    options = {
        "metrics": metric if further else None,
        "methods": method,
        "columns": column,
        "spread": spread,
        "digits": digits,
        "bold": False if plain else None,
        "caption": caption,
        "label": label,
        "names": name and dict(name),
        "latex_names": latex_name and dict(latex_name),
    }
    latex = {key: value for key, value in options.items() if value is not None}
    rich.print(
        lb.report(lb.load(folder, *more), out, first, figures=figures or (), latex=latex, manual=manual)
    )
    print(f"wrote the tables and {out / 'index.html'}", file=sys.stderr)
