"""Reading a text table or a workbook. Arrow parses the rows, and rounds every number correctly."""

import csv
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from lagbench.core.arrays import Ints
from lagbench.core.errors import InputError
from lagbench.core.messages import counted
from lagbench.core.threads import shares
from lagbench.io.files import MAX_FILE_BYTES, read_utf8
from lagbench.io.options.table import TableOptions
from lagbench.io.tables.dialect import Dialect, sniff, split
from lagbench.io.tables.excel import sheet_text
from lagbench.io.tables.fields import MISSING, keyword
from lagbench.io.tables.lines import Line, Lines
from lagbench.io.tables.table import Table, require_size

_HEAD_LINES = 60
_HEAD_CHARACTERS = 100_000
_WIDE, _FIELDS_AT_ONCE = 400, 50_000


def read_table(path: Path, options: TableOptions, *, ragged: bool = False) -> Table:
    """Read a table. In a `ragged` one, rows may stop short."""
    origin = str(path)
    if is_workbook := path.suffix.lower() in (".xlsx", ".xlsm"):
        options = options.model_copy(update={"delimiter": "\t"})
    lines = Lines.with_content(
        sheet_text(path, options.sheet).encode() if is_workbook else read_utf8(path, MAX_FILE_BYTES), origin
    )
    try:
        dialect = sniff(_head(lines, options.header or 0), options, origin, ragged)
        if not (lines := lines.rows_from(dialect.start)):
            raise InputError(f"{origin} holds no rows of data")
        require_size(len(lines) * len(dialect.names), origin)
        table, numbers = _wide(lines, dialect, origin), lines.numbers
        columns = [] if table else _columns(lines, dialect, origin, ragged)
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}") from None
    del lines
    table = _without_margin(table or _as_table(columns, numbers, dialect, origin), ragged)
    if _ends_in_totals(table):
        raise table.error("this row is the total of the others; remove it", len(table) - 1)
    return table


def _wide(lines: Lines, dialect: Dialect, origin: str) -> Table | None:
    """Long rows, each of a name and plain numbers, are parsed as one column, since Arrow pays for each."""
    width, mark = len(dialect.names) - 1, dialect.delimiter.encode()
    if width < _WIDE or dialect.text_columns != [0] or dialect.decimal != ".":
        return None
    import pyarrow as pa
    import pyarrow.compute as pc

    values, names = np.full((len(lines), width + 1), np.nan), list[bytes]()
    for share in shares(len(lines), 1 + _FIELDS_AT_ONCE // width):
        spans = zip(lines.starts[share].tolist(), lines.ends[share].tolist(), strict=True)
        heads, _, rows = zip(*(lines.data[start:end].partition(mark) for start, end in spans), strict=True)
        fields = pc.split_pattern(pa.array(rows, pa.binary()), mark)
        if not all(heads) or b'"' in b"".join(heads) or (fields.value_lengths().to_numpy() != width).any():
            return None
        try:
            values[share, 1:] = fields.flatten().cast(pa.float64()).to_numpy().reshape(-1, width)
        except pa.ArrowInvalid:
            return None
        names += heads
    labels = np.array([name.decode() for name in names], dtype=object)
    return Table(origin, dialect.names, values, {0: labels}, lines.numbers)


def _columns(lines: Lines, dialect: Dialect, origin: str, ragged: bool) -> list[Any]:
    """Arrow's columns: of floats where they hold only numbers, and else of text."""
    text_columns, has_blanks = dialect.text_columns, dialect.delimiter == " "
    # Arrow takes a quote after a blank for text, and a run of blanks for empty fields.
    if not (text_columns and (has_blanks or (b'"' in lines.data and b' "' in lines.data))):
        with suppress(ValueError):
            columns = _parsed(lines.joined(), lines, dialect, text_columns)
            if not (has_blanks and any(column.null_count for column in columns)):
                return columns
    data = b"".join(_regular(line, dialect, origin, ragged).encode() + b"\n" for line in lines)
    with suppress(ValueError):
        return _parsed(data, lines, dialect, text_columns)
    return [
        column if at in text_columns else _floats_or_text(column, dialect.decimal)
        for at, column in enumerate(_parsed(data, lines, dialect, range(len(dialect.names))))
    ]


def _regular(line: Line, dialect: Dialect, origin: str, ragged: bool) -> str:
    """The line as plain CSV of the table's width."""
    fields, width = split(line.text, dialect.delimiter), len(dialect.names)
    if len(fields) != width:
        if "".join(fields[width:]).strip() or (len(fields) < width and not ragged):
            raise InputError(
                f"{origin}, line {line.number}: {counted(len(fields), 'field')} in a table of {width}; "
                "correct the line, or set delimiter= or header="
            )
        fields = [*fields, *[""] * width][:width]
    if '"' in line.text:
        fields = ['"' + field.replace('"', '""') + '"' for field in fields]
    return dialect.delimiter.join(fields)


def _parsed(
    data: bytes | memoryview, lines: Lines, dialect: Dialect, text_columns: Iterable[int]
) -> list[Any]:
    """Raises a ValueError if a row has another width, or text outside the `text_columns`."""
    import pyarrow as pa
    from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

    types = dict.fromkeys(map(str, range(len(dialect.names))), pa.float64())
    types |= dict.fromkeys(map(str, text_columns), pa.string())
    # A block must hold any row, and each column costs time in each block.
    block_size = min(2**30, 2**20 + 100 * int((lines.ends - lines.starts).max()))
    table = read_csv(
        pa.BufferReader(data),
        ReadOptions(column_names=list(types), block_size=block_size, use_threads=False),
        ParseOptions(delimiter=dialect.delimiter, newlines_in_values=True),
        ConvertOptions(column_types=types, null_values=list(MISSING), decimal_point=dialect.decimal),
    )
    if len(table) != len(lines):
        raise ValueError("a stray quote has joined rows")
    return list(table.columns)


def _floats_or_text(column: Any, decimal: str) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    texts = pc.utf8_trim_whitespace(column)
    texts = pc.if_else(pc.is_in(texts, pa.array(MISSING)), "nan", texts)
    if decimal == ",":
        texts = pc.replace_substring(pc.replace_substring(texts, ".", "no number"), ",", ".")
    try:
        return texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return column


def _as_table(columns: list[Any], numbers: Ints, dialect: Dialect, origin: str) -> Table:
    import pyarrow as pa

    fields = {}
    for at, column in enumerate(columns):
        if pa.types.is_string(column.type):
            # Equal texts share one object.
            coded = column.dictionary_encode().combine_chunks()
            fields[at] = np.array(coded.dictionary.to_pylist(), dtype=object)[coded.indices.to_numpy()]
            columns[at] = pa.nulls(len(column), pa.float64())
    values, start = np.empty((len(numbers), len(columns))), 0
    for batch in pa.table(columns, names=[""] * len(columns)).to_batches():
        values[start : start + len(batch)] = batch.to_tensor(null_to_nan=True)
        start += len(batch)
    return Table(origin, dialect.names, values, fields, numbers, dialect.decimal)


def _without_margin(table: Table, ragged: bool) -> Table:
    """A table need not begin in a sheet's first column, and each of its lines may end in a delimiter."""

    def is_used(at: int) -> bool:
        return bool(table.names[at]) or not table.is_empty(at)

    columns = range(len(table.names))
    first, last = next(filter(is_used, columns), 0), next(filter(is_used, columns[::-1]), columns[-1])
    # In a graph's matrix, an empty last column may stand for no edges.
    return table.with_columns(first, len(columns) if ragged else last + 1)


def _ends_in_totals(table: Table) -> bool:
    if len(table) < 3 or not any(
        keyword(str(fields[-1])) in ("total", "sum") for fields in table.fields.values()
    ):
        return False
    given = np.isfinite(table.values).all(axis=0)
    return bool(np.any(given)) and np.allclose(
        table.values[:-1, given].sum(axis=0), table.values[-1, given], 1e-3
    )


def _head(lines: Iterable[Line], header: int) -> list[Line]:
    """Enough lines to see past any comments and titles, but fewer where they are long."""
    head: list[Line] = []
    seen = size = 0
    for line in lines:
        head.append(line)
        size += len(line.text)
        seen += line.number > header and not line.is_comment
        if seen >= _HEAD_LINES or (seen >= 8 and size > _HEAD_CHARACTERS):
            break
    return head
