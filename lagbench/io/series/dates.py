"""A column of dates as seconds since the first."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from lagbench.core.arrays import Floats, Ints
from lagbench.io.tables.fields import MISSING, words
from lagbench.io.tables.table import Table

DAY = 86_400
_DATE = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d\d?|\d{4}(?:[-/Mm]\d\d?$|-?W\d\d$)|\d\d?[-/]\d{4}$|\d\d?:\d\d|"
    r".{0,12}\b[A-Z][a-z]{2,8}\b.{1,5}\d{4}|(?i:(?:\d\d?-)?(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)-\d\d)"
)
_CLOCK = re.compile(r"(?:-?\d+ days?,? )?\d+:\d\d(:\d\d(?:\.\d+)?)?")
_QUARTER = re.compile(r"(\d{4})[-: ]?Q([1-4])|Q([1-4])[-/ ](\d{4})", re.IGNORECASE)
_PERIOD = re.compile(r"\d{4}-\d\d-\d\d/\d{4}-\d\d-\d\d")
# The spellings that pandas does not guess. A dash stands for the date's own mark.
_DAYS = words(
    "%m-%d-%y %d-%m-%y %m-%d-%Y %d-%m-%Y %Y-%m-%d %d-%b-%y %b-%y %b-%d %b-%Y %B-%Y %m-%Y %Y-%m %YM%m"
)
_HOURS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def looks_like_date(text: str) -> bool:
    return bool(_DATE.match(text) or _CLOCK.fullmatch(text) or _QUARTER.fullmatch(text))


def _in_seconds(spans: "pd.Series[pd.Timedelta]") -> Floats:
    return np.asarray(spans / pd.Timedelta(seconds=1), dtype=np.float64)


def seconds(table: Table, rows: Ints, texts: list[str], date_format: str | None) -> Floats:
    """Parse these rows' dates or times of day. Where day and month could be swapped, it takes a format."""
    if _QUARTER.fullmatch(texts[0]):
        texts = [
            _QUARTER.sub(lambda at: f"{at[1] or at[4]}-{3 * int(at[2] or at[3]) - 2:02}", t) for t in texts
        ]
    if re.fullmatch(r"\d{4}-?W\d\d", texts[0]):
        texts, date_format = [text.replace("-", "") for text in texts], "%GW%V"
    if date_format and date_format.endswith("%V"):
        texts, date_format = [f"{text}-1" for text in texts], f"{date_format}-%u"
    if _PERIOD.fullmatch(texts[0]):
        texts = [text.partition("/")[0] for text in texts]
    column = pd.Series([None if text in MISSING else text for text in texts], dtype=object)
    present = column.notna().to_numpy()
    first = int(present.argmax())
    if date_format is None and (clock := _CLOCK.fullmatch(texts[first])):
        spans = pd.to_timedelta(column if clock[1] else column + ":00", errors="coerce")
        readings = {"": _in_seconds(spans)}
    else:
        formats = [date_format] if date_format else _formats(texts[first])
        readings = {form: _parsed(table, column, form) for form in formats}
    failures = {form: np.isnan(values) & present for form, values in readings.items()}
    whole = [form for form in readings if not failures[form].any()]
    if not whole:
        odd = max((int(failed.argmax()) for failed in failures.values()), default=first)
        raise table.error(
            f"{texts[odd][:40]!r} is no time or date like the others; correct it, or set date_format=",
            rows[odd],
        )
    if not np.array_equal(readings[whole[0]], readings[whole[-1]], equal_nan=True):
        raise table.error(
            f"{texts[first]!r} can be read in two ways; set date_format={whole[0]!r} or {whole[-1]!r}",
            rows[first],
        )
    return readings[whole[0]]


def _formats(text: str) -> list[str]:
    if re.fullmatch(r"\d{4}-\d\d(?:-\d\d[^M]*)?", text):
        return ["ISO8601"]
    mark = re.sub(r"[^-/. ]", "", text)[:1] or "-"
    forms = (day.replace("-", mark) + hour for day in _DAYS for hour in _HOURS)
    if known := [form for form in forms if pd.notna(pd.to_datetime([text], format=form, errors="coerce")[0])]:
        return known
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        orders = [False] if text[:4].isdigit() else [False, True]
        return [form for first in orders if (form := guess_datetime_format(text, dayfirst=first))]


def _parsed(table: Table, column: "pd.Series[str]", form: str) -> Floats:
    try:
        stamps = pd.to_datetime(column, format=form, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise table.error(f"cannot use date_format={form!r}: {error}") from None
    return _in_seconds(stamps - stamps.min())
