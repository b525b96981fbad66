"""Tables of text, and the words and numbers in them, before any one format."""

from collections.abc import Sequence
from math import isnan
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from lagbench.results.types import MethodInfo, ScenarioInfo

ABSENT = "–"
OURS = "ours"


class Cell(NamedTuple):
    """`aside` is set smaller or dimmer."""

    text: str
    aside: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.aside}".strip()


class TextTable(NamedTuple):
    """Columns up to `names` say what a row is; the rest hold numbers. Rows from `apart` on are set off."""

    title: str
    header: list[str]
    rows: list[list[Cell]]
    notes: Sequence[str] = ()
    names: int = 0
    apart: int | None = None

    def columns(self, chosen: Sequence[int]) -> "TextTable":
        """The part with these columns of numbers."""
        kept = [*range(self.names + 1), *chosen]
        return self._replace(
            header=[self.header[at] for at in kept], rows=[[row[at] for at in kept] for row in self.rows]
        )


class Passage(NamedTuple):
    """Sentences under a heading."""

    title: str
    lines: Sequence[str]


def number(value: float, digits: int = 2) -> str:
    return ABSENT if isnan(value) else f"{value:z.{digits}f}"


def estimated(mean: float, low: float, high: float, digits: int = 2, mark: str = "") -> Cell:
    interval = "" if isnan(low) else f"[{number(low, digits)}, {number(high, digits)}]"
    return Cell(ABSENT if isnan(mean) else number(mean, digits) + mark, interval)


def percent(share: float) -> str:
    """Rounded down, so that only full coverage reads 100%."""
    return f"{int(share * 100 + 1e-9)}%"


def duration(seconds: float) -> str:
    if isnan(seconds):
        return ABSENT
    if seconds < 0.0001:
        return "<0.1 ms"
    value, unit = (1000 * seconds, "ms") if seconds < 0.9995 else (seconds, "s")
    return f"{value:.{1 if value < 9.95 else 0}f} {unit}"


def tags(method: "MethodInfo") -> str:
    words = {
        OURS: method.ours,
        "baseline": method.control,
        "imported": method.imported,
        "published": method.published_on is not None,
        f"best of {method.n_settings}": method.tuned_from is not None,
    }
    return ", ".join(word for word, applies in words.items() if applies)


def named(method: "MethodInfo") -> Cell:
    return Cell(method.label, f"({tags(method)})" if tags(method) else "")


def knows_simulator(method: "MethodInfo", scenario: "ScenarioInfo") -> bool:
    """Whether a method fits the very model that made a scenario's data."""
    simulator, generator = ((spec or "").partition("[")[0] for spec in (method.simulator, scenario.generator))
    return bool(simulator) and simulator == generator


def one_line(text: str) -> str:
    """Line breaks and terminal escapes in a label would break out of its cell."""
    return "".join(character if character.isprintable() else " " for character in text)
