"""A table in memory, whether it came from text, a workbook or a DataFrame."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lagbench.core.arrays import Floats, Ints
from lagbench.core.errors import InputError
from lagbench.core.limits import MAX_VALUES
from lagbench.core.messages import warn
from lagbench.io.tables.fields import is_number, keyword, label, number
from lagbench.io.tables.name_matching import Matcher, lookalikes

if TYPE_CHECKING:
    import pandas as pd


@dataclass(eq=False)
class Table:
    """Columns of numbers in one array, and in `fields` those that hold anything else.

    `names` are empty where there is no header. `lines` gives each row's line, if it came from a file.
    `masks` are the columns that held true and false before they became numbers.
    """

    origin: str
    names: list[str]
    values: Floats
    fields: dict[int, NDArray[Any]] = dataclasses.field(default_factory=dict)
    lines: Ints | None = None
    decimal: str = "."
    masks: frozenset[int] = frozenset()

    @classmethod
    def of(cls, frame: "pd.DataFrame", origin: str) -> "Table":
        """The numbers may be the frame's own."""
        plain = np.array([dtype.kind in "fiub" for dtype in frame.dtypes], dtype=np.bool_)
        masks = frozenset(at for at, dtype in enumerate(frame.dtypes) if dtype.kind == "b")
        if plain.all():
            return cls(
                origin, labels_of(frame.columns), frame.to_numpy(np.float64, na_value=np.nan), masks=masks
            )
        values = np.full(frame.shape, np.nan)
        values[:, plain] = frame.iloc[:, plain].to_numpy(np.float64, na_value=np.nan)
        fields = {}
        for position in np.flatnonzero(~plain).tolist():
            column = frame.iloc[:, position]
            # Dates are slow to spell, and a long table repeats each. Other objects may have no hash.
            codes, distinct = (column if column.dtype.kind in "mM" else column.astype(str)).factorize()
            texts = np.array([*distinct.astype(str), None], dtype=object)
            fields[position] = texts[np.where(column.isna(), -1, codes)]
        return cls(origin, labels_of(frame.columns), values, fields, masks=masks)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def keywords(self) -> list[str]:
        return [keyword(name) for name in self.names]

    def find(self, name: str, what: str) -> int:
        """The column that an option names."""
        return Matcher([*map(self.name, range(len(self.names)))]).index(name, f"{what} column")

    def name(self, position: int) -> str:
        """What an option calls a column. One without a name goes by its number."""
        return self.names[position] or str(position + 1)

    def take(self, rows: Ints) -> "Table":
        fields = {at: column[rows] for at, column in self.fields.items()}
        lines = None if self.lines is None else self.lines[rows]
        return replace(self, values=self.values[rows], fields=fields, lines=lines)

    def column(self, position: int) -> NDArray[Any]:
        return self.fields[position] if position in self.fields else self.values[:, position]

    def is_empty(self, position: int) -> bool:
        if position in self.fields:
            return not any(map(label, self.fields[position]))
        return bool(np.isnan(self.values[:1, position]).all() and np.isnan(self.values[:, position]).all())

    def with_columns(self, start: int, stop: int) -> "Table":
        fields = {at - start: column for at, column in self.fields.items() if start <= at < stop}
        return replace(self, names=self.names[start:stop], values=self.values[:, start:stop], fields=fields)

    def labels(self, position: int) -> tuple[Ints, list[str]]:
        """Each row's number in a list of the column's distinct names, which are in order of appearance."""
        codes, raw = _numbered(self.column(position))
        clean: dict[str, int] = {}
        merged = np.array([clean.setdefault(label(field), len(clean)) for field in raw], dtype=np.int64)
        return merged[codes], list(clean)

    def combinations(self, positions: Sequence[int]) -> tuple[Ints, Ints]:
        """Each row's number among the combinations of these columns' labels, and the first row of each."""
        import pandas as pd

        codes = np.zeros(len(self), dtype=np.int64)
        for position in positions:
            codes = pd.factorize(codes * len(self) + self.labels(position)[0])[0]
        return codes, np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))

    def groups(self, position: int) -> tuple[Ints, list[str]]:
        """Like `labels`, but a rare spelling of a common label is refused as a slip."""
        codes, labels = self.labels(position)
        sizes = dict(zip(labels, np.bincount(codes), strict=True))
        for pair in lookalikes(labels):
            rare, common = sorted(pair, key=sizes.__getitem__)
            if 4 * sizes[rare] <= sizes[common]:
                row = np.argmax(codes == labels.index(rare))
                raise self.error(f"{rare!r} in {self.title(position)} is elsewhere spelt {common!r}", row)
        return codes, labels

    def texts(self, position: int) -> list[str]:
        return labels_of(self.column(position).tolist())

    def numbers(self, position: int, advice: str = "") -> Floats:
        """A column as numbers, with NaN where one is missing."""
        if position not in self.fields:
            return self.values[:, position]
        fields = self.fields[position].tolist()
        parsed = list(map({field: self.number(field) for field in set(fields)}.__getitem__, fields))
        if None in parsed:
            row = parsed.index(None)
            text = str(self.fields[position][row])
            if number(text) is not None:
                advice = f"; if that is a decimal mark, set decimal={',' if ',' in text else '.'!r}"
            elif is_number("".join(text.replace(",", "").replace(".", "").split())):
                advice = "; save the numbers without thousands separators"
            raise self.error(f"{text[:40]!r} in {self.title(position)} is not a number{advice}", row)
        return np.array(parsed, dtype=np.float64)

    def number(self, field: Any) -> float | None:
        if isinstance(field, float):
            return field
        return np.nan if field is None else number(str(field), self.decimal)

    def block(self, rows: Ints, columns: Sequence[int] | Ints, advice: str = "") -> Floats:
        """A copy of these rows and columns, as numbers."""
        columns = np.asarray(columns, dtype=np.int64)
        block = self.values[np.ix_(rows, columns)]
        for place in np.flatnonzero(np.isin(columns, list(self.fields))):
            block[:, place] = self.numbers(int(columns[place]), advice)[rows]
        return block

    def title(self, position: int) -> str:
        return f"column {self.names[position]!r}" if self.names[position] else f"column {position + 1}"

    def place(self, row: int) -> str:
        return f"row {row}" if self.lines is None else f"line {self.lines[row]}"

    def error(self, message: str, row: int | np.integer[Any] | None = None) -> InputError:
        place = "" if row is None else f", {self.place(int(row))}"
        return InputError(f"{self.origin}{place}: {message}")

    def warn(self, message: str) -> None:
        warn(f"{self.origin}: {message}")


def _numbered(column: NDArray[Any]) -> tuple[Ints, Iterable[Any]]:
    """Number the fields as they first appear, without a call to Python for each."""
    seen: defaultdict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(seen.__getitem__, column.tolist()), np.int64, len(column)), seen


def labels_of(fields: Iterable[Any]) -> list[str]:
    return [label(field) for field in fields]


def require_size(n_values: int, origin: object) -> None:
    if n_values > MAX_VALUES:
        raise InputError(
            f"{origin} holds {n_values:,} values or more; the limit is {MAX_VALUES:,}, so take a subset"
        )
