"""The options with which commands read a user's data."""

import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import Parameter

if TYPE_CHECKING:
    from lagbench.core.series import Series


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a file.

    Parameters
    ----------
    time
        The column of times or dates.
    realization
        The column that says which run, trial or subject a row belongs to.
    pseudotime
        The column that orders single cells.
    lineage
        The column, or the obsm key, of each cell's lineage.
    layer
        The AnnData layer to use instead of X.
    genes
        The variables to keep: names with commas between them, or a file of names.
    sources
        The variables that may be causes, given as for --genes.
    prepare
        A step such as log, difference or "resample[every='6h']". Repeat it for several, in order.
    read
        Any other reading option, such as "length=21" or "header=3". May be repeated.
    """

    time: str | None = None
    realization: str | None = None
    pseudotime: str | None = None
    lineage: str | None = None
    layer: str | None = None
    genes: str | None = None
    sources: str | None = None
    prepare: list[str] | None = None
    read: list[str] | None = None


def read_series(file: Path, reading: Reading | None, seed: int) -> "Series":
    """Also say what was read, so that a misreading shows."""
    import lagbench as lb
    from lagbench.io import describe, parse_options

    named = asdict(reading or Reading())
    prepare = named.pop("prepare")
    options = parse_options(named.pop("read") or [], **named) | ({"prepare": prepare} if prepare else {})
    data = lb.read(file, truth=False, seed=seed, **options)
    print(f"read {file}: {describe(data)}", file=sys.stderr)
    return data.series
