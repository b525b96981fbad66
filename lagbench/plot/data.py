"""Pictures of a data set."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lagbench import io
from lagbench.core.arguments import several
from lagbench.core.arrays import Floats, Ints
from lagbench.core.dataset import Dataset
from lagbench.core.errors import InputError
from lagbench.core.names import indices_of
from lagbench.core.series import Series
from lagbench.plot.style import BLUE, COLOURS, Spec, category, chart, layer, quantity, rows

if TYPE_CHECKING:
    import altair as alt

_VARIABLES = 12
_REALIZATIONS = 40
_POINTS = 20_000


def time_courses(data: Any, variables: Sequence[str | int] | None = None) -> "alt.TopLevelMixin":
    """Draw one panel a variable, coloured by outcome. Large data are thinned.

    Parameters
    ----------
    data
        A data set, a series, or anything that `lb.read` takes.
    variables
        Names or positions. The default is the first twelve.
    """
    data = _as_dataset(data)
    if variables is None:
        variables = range(min(data.series.n_variables, _VARIABLES))
    return chart(time_courses_spec(data, _columns(data.series, variables), _REALIZATIONS, _POINTS))


def phase_portrait(data: Any, x: str | int = 0, y: str | int = 1) -> "alt.TopLevelMixin":
    """Draw one variable against another, coloured by outcome. Large data are thinned.

    Parameters
    ----------
    data
        A data set, a series, or anything that `lb.read` takes.
    x, y
        The variables across and up, by name or position.
    """
    data = _as_dataset(data)
    series = data.series
    across, up = _columns(series, [x, y])
    shown, step, note = _thinned(data, 5 * _REALIZATIONS, _POINTS // 2)
    records = [
        {
            **_identity(data, index),
            "x": _rounded(series.realizations[index][::step, across]),
            "y": _rounded(series.realizations[index][::step, up]),
        }
        for index in shown
    ]
    encoding = {
        "x": quantity("x", series.names[across], scale={"zero": False}),
        "y": quantity("y", series.names[up], scale={"zero": False}),
        "order": quantity("step"),
    }
    steps = [{"flatten": ["x", "y"]}, {"window": [{"op": "row_number", "as": "step"}]}]
    marks = _paths(data, encoding, len(shown), joined=step == 1)
    return chart(rows(records) | marks | note | {"transform": steps, "width": 360, "height": 360})


def time_courses_spec(
    data: Dataset, columns: list[int], realizations: int, points: int, wrap: int = 3
) -> Spec:
    series = data.series
    shown, step, note = _thinned(data, realizations, points // len(columns))
    times = np.split(series.sample_times(), series.bounds[1:-1])
    records = [
        {
            **_identity(data, index),
            "variable": series.names[column],
            "time": _rounded(times[index][::step]),
            "value": _rounded(series.realizations[index][::step, column]),
        }
        for column in columns
        for index in shown
    ]
    encoding = {
        "x": quantity("time", series.clock, scale={"zero": False, "nice": False}),
        "y": quantity("value", scale={"zero": False}, axis={"tickCount": 3, "minExtent": 28}),
    }
    return {
        **rows(records),
        **note,
        "transform": [{"flatten": ["time", "value"]}],
        "facet": category("variable", sort=None, header={"labelAnchor": "start", "labelPadding": 2}),
        "columns": wrap,
        "spacing": 10,
        "spec": _paths(data, encoding, len(shown)) | {"width": 260, "height": 72},
        "resolve": {"scale": {"y": "independent"}},
    }


def _as_dataset(data: Any) -> Dataset:
    if isinstance(data, Dataset | Series):
        return data if isinstance(data, Dataset) else Dataset(data)
    return io.read(data, truth=False)


def _columns(series: Series, variables: Sequence[str | int]) -> list[int]:
    columns = []
    for variable in several(variables):
        if not isinstance(variable, str) and variable not in range(series.n_variables):
            raise InputError(f"there is no variable {variable}; the last is {series.n_variables - 1}")
        columns.append(indices_of([variable], series.names)[0] if isinstance(variable, str) else variable)
    if not columns:
        raise InputError("name at least one variable")
    return [int(column) for column in columns]


def _thinned(data: Dataset, realizations: int, points: int) -> tuple[Ints, int, Spec]:
    """The realizations to draw, the step between their drawn samples, and a title that owns up to both."""
    series = data.series
    shown = np.arange(series.n_realizations)
    if len(shown) > realizations:
        # Evenly through the outcomes, which keeps their proportions.
        order = shown if data.outcomes is None else np.argsort(data.outcomes.astype(str), kind="stable")
        shown = np.sort(order[np.linspace(0, len(order) - 1, realizations).astype(np.int64)])
    step = -(-int(series.lengths[shown].sum()) // max(points, 1))
    left_out = {
        f"{len(shown)} of {series.n_realizations:,} realizations": len(shown) < series.n_realizations,
        f"one sample in {step:,}": step > 1,
    }
    note = ", ".join(words for words, applies in left_out.items() if applies)
    return shown, step, {"title": {"text": note, "fontSize": 12, "fontWeight": 400}} if note else {}


def _identity(data: Dataset, index: int) -> dict[str, Any]:
    return {
        "realization": int(index),
        "outcome": None if data.outcomes is None else str(data.outcomes[index]),
    }


def _paths(data: Dataset, encoding: Spec, count: int, joined: bool = True) -> Spec:
    """Cells in pseudotime are separate cells, so no line joins them."""
    encoding = encoding | {"detail": category("realization")}
    if data.outcomes is not None and len(set(data.outcomes.tolist())) <= len(COLOURS):
        encoding["color"] = category("outcome", "outcome")
    if joined and data.series.clock == "time":
        return layer("line", encoding, color=BLUE, strokeWidth=1, opacity=1 if count < 3 else 0.6, aria=False)
    return layer("circle", encoding, color=BLUE, size=9, opacity=0.6, aria=False)


def _rounded(values: Floats) -> list[float | None]:
    """To a ten-thousandth of the range, which is finer than any picture."""
    seen = values[~np.isnan(values)]
    reach = (np.ptp(seen) or np.abs(seen).max() if len(seen) else 0) or 1.0
    digits = 4 - int(np.ceil(np.log10(reach)))
    return [None if np.isnan(value) else round(value, digits) for value in values.tolist()]
