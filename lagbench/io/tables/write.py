"""Writing CSV whose text stays text in a spreadsheet, and undoing that on reading."""

import re
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from lagbench.core.errors import InputError
from lagbench.io.files import FilePath

if TYPE_CHECKING:
    import pandas as pd

# Leading apostrophes are matched too, so that adding one can always be undone. A bare sign is harmless.
_ACTIVE = re.compile(r"['\s]*(?:[=@#]|[+-].)|'*[\t\r]", re.DOTALL)


def write_csv(frame: "pd.DataFrame", destination: FilePath | TextIO) -> None:
    """Write a frame without its index. Text that could start a formula gets a leading `'`.

    Parameters
    ----------
    frame
        The table.
    destination
        A path or an open text file. A file at that path is replaced.
    """
    safe = frame.set_axis([escaped(name) for name in frame.columns], axis="columns")
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU":
            safe.isetitem(position, frame.iloc[:, position].astype(object).map(escaped).to_numpy())
    if not isinstance(destination, str | PathLike):
        safe.to_csv(destination, index=False, lineterminator="\n")
        return
    try:
        with Path(destination).expanduser().open("w", encoding="utf-8", newline="") as stream:
            safe.to_csv(stream, index=False, lineterminator="\n")
    except OSError as error:
        raise InputError(f"cannot write {destination}: {error.strerror}") from None


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _ACTIVE.match(text, 1) else text


def escaped(field: Any) -> Any:
    if not isinstance(field, str):
        return field
    # The csv module leaves a lone carriage return unquoted, where it would start a new row.
    text = field.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _ACTIVE.match(text) else text
