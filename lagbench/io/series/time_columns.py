"""Finding the columns that hold the time, and reading them."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from lagbench.core.arrays import Floats
from lagbench.core.messages import listing
from lagbench.io.series.dates import DAY, looks_like_date, seconds
from lagbench.io.series.time_order import ticks
from lagbench.io.tables.fields import words
from lagbench.io.tables.known_column_names import CALENDAR, MAYBE_TIME, TIME
from lagbench.io.tables.table import Table, labels_of

# Each part of a date: its names, its highest value, and the parts that may come next.
_PARTS = {
    "year": ("year yr yyyy yy", 9999, "doy month day week quarter"),
    "quarter": ("quarter qtr q", 4, ""),
    "month": ("month mon mo mm", 12, "day"),
    "week": ("week wk", 53, ""),
    "doy": ("doy dayofyear jday", 366, "hour hhmm"),
    "day": ("day dy dd", 366, "hour hhmm"),
    "hour": ("hour hr hh time", 24, "minute"),
    "hhmm": ("hhmm hrmn hrmin hourminute hour hr", 2400, ""),
    "minute": ("minute min mn mm", 59, "second"),
    "second": ("second sec ss", 60, ""),
    "date": ("", 0, "hour hhmm"),
}
_SECONDS = {"week": 7 * DAY, "doy": DAY, "day": DAY, "hour": 3600, "minute": 60, "second": 1}
_MONTHS = words("jan feb mar apr may jun jul aug sep oct nov dec")
_DIGITS = {6: "%Y%m", 7: "%Y%j", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


def time_columns(table: Table, free: list[int]) -> list[int]:
    """The columns that may say when a row was measured."""
    return [
        at for at in free if _is_named(table, at) or (table.keywords[at] in MAYBE_TIME and _runs(table, at))
    ]


def one_clock(table: Table, found: list[int], free: list[int]) -> list[int]:
    """The one column among those `found`, or the several that are the parts of one date."""
    by_word = {table.keywords[at]: at for at in found}
    named = [at for at in found if _is_named(table, at)]
    if set(by_word) >= {"date", "time"} and _holds_dates(table, by_word["time"]):
        return [by_word["date"], by_word["time"]]
    for first in [*[by_word[word] for word in CALENDAR if word in by_word][:1], *named]:
        if len(parts := [*_parts(table, first, free).values()]) > 1 and {*named} <= {*parts}:
            return parts
    if len(named or found) == 1:
        return named or found
    names = listing([table.names[at] for at in named or found])
    raise table.error(f"several columns could be the time; choose one of {names} with time=")


def read_times(table: Table, columns: list[int], date_format: str | None) -> tuple[Floats, bool]:
    """Each row's time, and whether it was a date and so is in seconds."""
    first, parts = columns[0], _parts(table, columns[0], columns)
    if len(parts) < len(columns) and first not in table.fields and not date_format:
        parts = dict(zip(("year", "month", "day", "hour", "minute", "second"), columns, strict=False))
        for kind, at in parts.items():
            if not _fits(_part(table, at), kind):
                raise table.error(
                    f"{table.title(at)} is no {kind}; list the parts of the date from the year on, "
                    "or set date_format="
                )
    if len(parts) == len(columns) > 1 and not (first in table.fields and _holds_dates(table, columns[1])):
        return _joined(table, parts, date_format), True
    if len(columns) == 1:
        date_format = date_format or _compact_format(table, first)
        if not (date_format or _holds_dates(table, first)):
            if table.keywords[first] in CALENDAR and np.isfinite(values := _part(table, first)).all():
                return values, False
            return table.numbers(first, "; if it is a date, set date_format="), False
    codes, rows = table.combinations(columns)
    forms = words(date_format or "")
    spelt = [
        _spelt(table.column(at)[rows].tolist(), forms[place] if len(forms) == len(columns) else "")
        for place, at in enumerate(columns)
    ]
    texts = [" ".join(part).strip() for part in zip(*spelt, strict=True)]
    return seconds(table, rows, texts, date_format)[codes], True


def _spelt(fields: list[Any], form: str) -> list[str]:
    """A number gets back the zeros of its format: 0030 was read as 30, and 2015.10 as 2015.1."""
    with suppress(ValueError):
        model = datetime(2000, 10, 10).strftime(form)
        if re.fullmatch(r"\d+(\.\d+)?", model):
            digits = f"0{len(model)}.{len(model.partition('.')[2])}f"
            fields = [_padded(field, digits) for field in fields]
    return labels_of(fields)


def _padded(field: Any, digits: str) -> Any:
    return text if isinstance(field, float) and float(text := format(field, digits)) == field else field


def _is_named(table: Table, at: int) -> bool:
    return table.keywords[at] in TIME or _holds_dates(table, at)


def _holds_dates(table: Table, at: int) -> bool:
    texts = [text for text in labels_of(table.fields.get(at, ())[:20]) if text]
    return sum(map(looks_like_date, texts)) > len(texts) / 2


def _runs(table: Table, at: int) -> bool:
    """Whether a column with a doubtful name behaves like a clock. T is as often a temperature or a gene."""
    values = _part(table, at)
    if len(values := values[np.isfinite(values)]) < max(2, len(table) / 2):
        return False
    if (table.keywords[at] in CALENDAR and not (values % 1).any()) or ticks(values, 0.6):
        return True
    (distinct, counts), steps = np.unique(values, return_counts=True), np.diff(values)
    if counts.min() == counts.max() and ticks(distinct, 0.6) and len(distinct) > 2:
        return True
    is_capital = table.keywords[at] == "t" and table.names[at].startswith("T")
    return not is_capital and bool(np.mean(steps > 0) >= 0.9 or (steps.min() >= 0 and len(distinct) > 2))


def _compact_format(table: Table, at: int) -> str | None:
    """The format of dates that are written as one number, such as 201812."""
    values = table.values[:, at]
    if not (low := values.min()) >= 180_000 or not np.isfinite(high := values.max()) or (values % 1).any():
        return None
    form = _DIGITS.get(size := len(str(int(low))))
    if not form or not 1800 <= low / 10 ** (size - 4) <= high / 10 ** (size - 4) < 2100:
        return None
    return None if pd.to_datetime(pd.Series(table.texts(at)), format=form, errors="coerce").hasnans else form


def _parts(table: Table, first: int, free: list[int]) -> dict[str, int]:
    """The column `first`, and those that go on to ever finer parts of its date."""
    is_date = _holds_dates(table, first) or table.keywords[first] == "date"
    kinds = [kind for kind, (names, _, _) in _PARTS.items() if table.keywords[first] in words(names)]
    parts = {
        "date" if is_date else kinds[0] if kinds and table.keywords[first] != "time" else "second": first
    }
    while finer := [
        (kind, at)
        for kind in words(_PARTS[[*parts][-1]][2])
        for at in free
        if (table.keywords[at] in words(_PARTS[kind][0]) or _lettered_kind(table, at) == kind)
        and at not in parts.values()
        and (table.keywords[at] != "time" or at in table.fields)
        and _fits(_part(table, at), kind)
    ]:
        parts.update(finer[:1])
    return parts


def _lettered_kind(table: Table, at: int) -> str | None:
    """Under the name period, Q1, M01 and W01 say themselves what they count."""
    first = "".join(labels_of(table.fields.get(at, ())[:1])).lower()
    is_lettered = table.keywords[at] == "period" and first[1:].isdigit()
    return {"q": "quarter", "m": "month", "w": "week"}.get(first[0]) if is_lettered else None


def _fits(values: Floats, kind: str) -> bool:
    is_whole = kind in ("hour", "second") or not (values % 1 > 0).any()
    return (
        is_whole
        and not ((values < 0) | (values > _PARTS[kind][1])).any()
        and not (kind == "hhmm" and (values % 100 >= 60).any())
        and np.isfinite(values).mean() > 0.5
    )


def _part(table: Table, at: int) -> Floats:
    """A part of a date as numbers, also if it is written as March, Q1 or 10:30."""
    if at not in table.fields:
        return table.values[:, at]
    codes, labels = table.labels(at)
    values = np.full(len(labels), np.nan)
    for place, text in enumerate(map(str.lower, labels)):
        if found := re.fullmatch(r"[qmw]?(\d+)(?::(\d\d))?(?::(\d\d))?", text):
            values[place] = np.dot([float(part or 0) for part in found.groups()], [1, 1 / 60, 1 / 3600])
        elif text[:3] in _MONTHS and text.isalpha():
            values[place] = _MONTHS.index(text[:3]) + 1
    return values[codes]


def _joined(table: Table, parts: dict[str, int], date_format: str | None) -> Floats:
    values = {kind: _part(table, at) for kind, at in parts.items() if kind != "date"}
    if "hhmm" in parts:
        values["hour"], values["minute"] = np.divmod(values["hhmm"], 100)
    if "date" in parts:
        start = read_times(table, [parts["date"]], date_format)[0]
        if (start % DAY > 0).any():
            # The date has its hour already.
            return start
    else:
        month = values.get("month", 3 * values.get("quarter", np.ones(len(table))) - 2)
        months = 12 * (values.get("year", 2000) - 1970) + month - 1
        start = (months.astype("M8[M]") - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    times = start + sum(values[kind] * size for kind, size in _SECONDS.items() if kind in values)
    return np.asarray(times - np.fmin.reduce(times), np.float64).round(6)
