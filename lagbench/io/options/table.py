"""The options of any table."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from lagbench.core.validation import checked_fields


def as_texts(value: Any) -> Any:
    """Let a set, an array or an index stand for a list of names."""
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        return value
    return tuple(sorted(map(str, value)) if isinstance(value, set | frozenset) else map(str, value))


Names = Annotated[tuple[str, ...] | str | Path, BeforeValidator(as_texts)]
Column = Annotated[
    str | Literal[False], BeforeValidator(lambda name: str(name) if type(name) is int else name)
]
Columns = Annotated[tuple[str, ...] | Column, BeforeValidator(as_texts)]


class TableOptions(BaseModel):
    """How a table is written.

    Parameters
    ----------
    delimiter
        A comma, a semicolon, `|`, a tab, or a space for any blanks.
    decimal
        The decimal mark: a point or a comma.
    header
        The line that holds the names, counted from 1, or 0 if none does.
    sheet
        The sheet of a workbook that has several tables.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    delimiter: Literal[",", ";", "\t", "|", " "] | None = None
    decimal: Literal[".", ","] | None = None
    header: Annotated[int, Field(ge=0)] | None = None
    sheet: str | None = None

    @classmethod
    def checked(cls, options: Mapping[str, Any]) -> Self:
        """Build the options, or say in one line which of them is wrong."""
        return checked_fields(cls, options, "reading option")


def file_named(names: Names | None, folder: Path = Path()) -> Path | None:
    """The file that an option stands for, unless it gives the names themselves."""
    if not isinstance(names, str | Path):
        return None
    file = folder / Path(names).expanduser()
    is_file = isinstance(names, Path) or file.suffix.lower() in (".txt", ".csv", ".tsv", ".gz")
    return file if is_file or (len(str(names)) < 255 and file.is_file()) else None
