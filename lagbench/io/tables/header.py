"""Telling a table's header from the titles above it and the data below it."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np

from lagbench.core.errors import InputError
from lagbench.core.messages import warn
from lagbench.io.tables.fields import is_number, is_text, keyword
from lagbench.io.tables.fields import number as value_of
from lagbench.io.tables.known_column_names import HEADER, NAMES_OF_FIRST_COLUMNS

SNIFFED_COLUMNS = 32
SNIFFED_ROWS = 24


class Head:
    """A table's first rows by line number. The later ones are surely data, and show what data look like."""

    def __init__(self, rows: dict[int, list[str]], ragged: bool, origin: str) -> None:
        self.rows, self.ragged, self.origin = rows, ragged, origin
        body = list(rows.values())[len(rows) // 2 :]
        widths = Counter(map(len, body))
        self.width = max(widths) if ragged else max(widths, key=lambda width: (widths[width], width))
        self.used = min(self.width, max(map(_extent, rows.values())))
        self.numeric = []
        for column in range(min(self.width, SNIFFED_COLUMNS)):
            fields = [row[column] for row in body[-5:] if column < len(row)]
            if sum(map(is_number, fields)) > sum(map(is_text, fields)):
                self.numeric.append(column)
        # A word that recurs where nodes stand is a node, even if it is called gene1.
        ends = Counter(field.strip() for row in rows.values() for field in row[: 2 * ragged])
        self.nodes = {field for field, count in ends.items() if count > 1}

    def header(self) -> int:
        """The line of the header, or 0: the fullest line of text above the data."""
        numbers = list(self.rows)[:SNIFFED_ROWS]
        if len(numbers) > 1 and self._numbers_columns(*(self.rows[number] for number in numbers)):
            return numbers[0]
        best, most = 0, 0
        for number in numbers:
            row = self.rows[number]
            filled = _filled(row)
            if not self._is_data(row):
                if filled > most and self._could_name(row):
                    best, most = number, filled
            elif filled >= self.used or (best and most >= self.used - 1):
                break
            else:
                most = max(most, filled)
        below = [number for number in numbers if number > best]
        if best and below and self._is_words(self.rows[below[0]]):
            texts = [best, *takewhile(lambda number: self._is_words(self.rows[number]), below)]
            names = max(texts, key=lambda n: (len({*self.rows[n]}), keyword(self.rows[n][0]) in HEADER))
            raise InputError(
                f"{self.origin}: lines {best} and {below[0]} both hold text above the numbers; "
                f"say which has the names, as in header={names}"
            )
        below = [number for number in below if self._is_data(self.rows[number])]
        if not best and not self.ragged and self._may_be_names([self.rows[number] for number in below]):
            raise InputError(
                f"{self.origin}, line {below[0]}: its numbers may be names or a sample; "
                f"set header={below[0]} or header=0"
            )
        return best

    def rows_below(self, header: int, given: bool) -> dict[int, list[str]]:
        """The rows of data. Titles are skipped, and so are units below a header that the user has `given`."""
        numbers = [number for number in self.rows if number > header]
        if not header:
            numbers = numbers[next((at for at, n in enumerate(numbers) if self._is_data(self.rows[n])), 0) :]
        while header and given and not self.ragged and numbers[1:] and self._is_words(self.rows[numbers[0]]):
            warn(f"{self.origin}: skipped line {numbers.pop(0)}, which holds no numbers")
        if not numbers:
            raise InputError(f"{self.origin} holds no rows of data")
        return {number: self.rows[number] for number in numbers}

    def has_row_names(self, names: list[str], data: list[list[str]]) -> bool:
        """Whether a header that is one field short leaves out the first, as R's does."""
        first = [row[0].strip() for row in data]
        if len(set(first)) < len(first):
            return False
        if all(field.isdigit() for field in first):
            return self.used == self.width
        return not any(map(is_number, first)) and (
            keyword(names[0]) not in HEADER or (self.used == self.width and not self.ragged)
        )

    def report_title_above(self, start: int) -> None:
        """Where no header was found, what lies above the data may have been meant as one."""
        above = max((number for number in self.rows if number < start), default=0)
        if above and _filled(self.rows[above]) > 1:
            raise InputError(
                f"{self.origin}, line {above}: its {len(self.rows[above])} fields cannot name "
                f"{self.width} columns; correct it, or set header=0 if it is a title"
            )
        if above:
            warn(f"{self.origin}: took line {above} for a title, and found no header")

    def _is_data(self, row: list[str]) -> bool:
        if _extent(row) == 1:
            is_node = self.ragged and len(row[0].split()) == 1
            return is_node or is_number(row[0]) or not is_text(row[0])
        fields = [row[column].strip() for column in self.numeric if column < len(row)]
        words = (
            keyword(field) in HEADER and field.strip() not in self.nodes for field in row[:SNIFFED_COLUMNS]
        )
        if self.ragged and 0 in self.numeric and not row[0].strip():
            return False
        if sum(words) > 1 if self.ragged else keyword(row[0]) in NAMES_OF_FIRST_COLUMNS:
            return False
        if any(is_number(field) and not field.lstrip("+-").isdigit() for field in fields):
            return True
        if any(is_text(field) and field not in self.nodes for field in fields):
            return False
        return bool(self.numeric and fields) or self.ragged

    def _is_words(self, row: list[str]) -> bool:
        """Whether a row has words, and no number, where the data have numbers. Nodes may be either."""
        fields = [row[column] for column in self.numeric if 2 * self.ragged <= column < len(row)]
        if not self.ragged and _filled(row) == 1:
            # Below several rows of names, pandas writes the name of the index alone.
            return self.width > 1 and is_text(row[0]) and not re.search(r"\d", row[0])
        words = any(
            is_text(field) and not re.search(r"[\d#]" if self.ragged else "#", field) for field in fields
        )
        return words and not any(map(is_number, fields)) and _filled(row) > 1

    def _may_be_names(self, rows: list[list[str]]) -> bool:
        """Whether the first row's numbers are distinct, and count up or do not lead on to those below."""
        table = np.array(
            [[value_of(row[at]) for at in self.numeric] for row in rows if len(row) == self.width], float
        )
        if len(table) < 3 or len({*table[0]}) < max(2, len(self.numeric)):
            return False
        steps = np.nan_to_num(np.diff(table.clip(-1e300, 1e300), axis=0))
        is_far = (abs(steps[0]) > 5 * abs(steps[1:]).max(axis=0)) & (len(table) > 7)
        is_whole = np.array(
            [rows[0][at].strip().isdecimal() for at in self.numeric if at < len(rows[0])]
        ).all()
        # A solver may start from whole numbers, but then goes on smoothly.
        is_odd = (steps % 1 > 0).any(axis=0) & (abs(steps[0] - steps[1]) > abs(steps[1]))
        counts_up = len(table[0]) > 2 and (np.diff(table[0]) == 1).all()
        return bool(np.mean(is_far | (is_whole & (is_odd | counts_up))) > 0.5)

    def _could_name(self, row: list[str]) -> bool:
        if _extent(row) < self.used - 1 and len(row) < self.width:
            return False
        if _filled(row) > 1:
            return _filled(row) <= self.width or not self.numeric
        return self.used == 1 or (self.used == 2 and (0 not in self.numeric or _extent(row) == 2))

    def _numbers_columns(self, top: list[str], *below: list[str]) -> bool:
        """Whether the first row is a header of numbers, as pandas writes for an array."""
        fields = [field.strip() for field in top[: self.used]]
        if len(fields) > 2 and not fields[0] and all(field.isdigit() for field in fields[1:]):
            return all(row[0].strip() for row in below)
        counts = ([str(first + index) for index in range(len(fields))] for first in range(1 + self.ragged))
        whole = all(field.strip().lstrip("-").isdigit() for row in below for field in row[:2])
        # No list of edges has the empty diagonal of a matrix.
        hollow = len(below) == len(fields) and all(row[at : at + 1] == ["0"] for at, row in enumerate(below))
        if len(fields) < 2 or fields not in counts or (whole and len(fields) < 4 and not hollow):
            return False
        warn(f"{self.origin}: took the first line, which counts up, for a header; header=0 keeps it as data")
        return True


def _filled(row: list[str]) -> int:
    return len(row) - list(map(str.strip, row)).count("")


def _extent(row: list[str]) -> int:
    """The number of fields up to the last that is filled."""
    return next((count for count in range(len(row), 1, -1) if row[count - 1].strip()), 1)
