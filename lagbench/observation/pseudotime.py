"""A destructive measurement: each cell is seen once, and time has to be pieced together."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeFloat, NonNegativeInt

from lagbench.core.arrays import Bools, Floats, Ints
from lagbench.core.dataset import Dataset
from lagbench.core.errors import InputError
from lagbench.core.lineages import deal_cells
from lagbench.core.parameters import Share
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.core.system import Batches

_MIN_CELLS = 10
# Two lineages share their cells until they are about this share of their greatest distance apart.
_TRUNK_WIDTH = 0.3


@register.observation
def pseudotime(
    data: Dataset | Batches,
    *,
    rng: np.random.Generator,
    error: NonNegativeFloat = 0.0,
    mislabel: Share = 0.0,
    shuffle: bool = False,
) -> Dataset:
    """See each realization once, as a cell, and order the cells of each lineage by their time plus an error.

    `n_realizations` is so the number of cells. Each fate gives one lineage, which becomes one realization.

    Parameters
    ----------
    error
        The standard deviation of the error in a cell's time, as a share of the time span.
    mislabel
        The share of the cells that goes to a wrong lineage.
    shuffle
        Permute all lineage labels, as the control for grouping cells by fate.
    """
    seen, courses = _Cells(data, "pseudotime"), _Courses()
    for batch in seen.batches:
        series = batch.series
        if series.has_holes or np.ptp(series.sample_times()[series.bounds[:-1]]):
            raise InputError(
                "pseudotime needs whole realizations that start at the same time; "
                "apply it before anything that splits them or loses values, such as missing"
            )
        seen.take(batch, rng.integers(series.lengths))
        courses.add(series, seen.outcomes[-1], data.n_steps if isinstance(data, Batches) else seen.longest)
    cells, steps, outcomes = seen.joined()
    n_cells = len(cells)
    # The fraction of a step breaks ties.
    times = (steps + rng.random(n_cells)) / seen.longest + error * rng.standard_normal(n_cells)

    fates, sizes = np.unique(
        outcomes[outcomes != -1] if (outcomes != -1).any() else outcomes, return_counts=True
    )
    means = [
        courses.totals.pop(fate)[: seen.longest] / size
        for fate, size in zip(fates.tolist(), sizes, strict=True)
    ]
    lineages = deal_cells(sizes * _fitting_lineages(means, cells, steps), rng)
    wrong = (lineages + 1 + rng.integers(max(len(fates) - 1, 1), size=n_cells)) % len(fates)
    lineages = np.where(rng.random(n_cells) < mislabel, wrong, lineages)
    if shuffle:
        lineages = rng.permutation(lineages)

    order = np.argsort(times, kind="stable")
    present = np.unique(lineages)
    members = [order[lineages[order] == lineage] for lineage in present]
    ordered = Series(
        [cells[rows] for rows in members],
        series.names,
        "pseudotime",
        [times[rows] for rows in members],
        series.sources,
    )
    return seen.dataset(ordered, fates[present])


@register.observation
def snapshots(data: Dataset | Batches, *, rng: np.random.Generator, n_times: NonNegativeInt = 4) -> Dataset:
    """See each realization once, as a cell of which only the time of capture is known.

    Parameters
    ----------
    n_times
        The number of evenly spaced capture times. With 0, cells are taken at any time, and that is not known.
    """

    def captured(longest: int, rng: np.random.Generator) -> _Cells:
        seen = _Cells(data, "snapshots")
        for batch in seen.batches:
            count = batch.series.n_realizations
            progress = (1 + rng.integers(n_times, size=count)) / n_times if n_times else rng.random(count)
            seen.take(batch, np.rint(progress * (longest - 1)).astype(np.int64))
        return seen

    longest = data.n_steps if isinstance(data, Batches) else int(data.series.lengths.max())
    again = deepcopy(rng)
    seen = captured(longest, rng)
    # Only a whole pass shows that every realization ends early.
    if seen.longest < longest:
        seen = captured(seen.longest, again)
    cells, steps, _ = seen.joined()
    series = seen.last.series
    return seen.dataset(
        Series(cells, series.names, "snapshots", [steps] if n_times else None, series.sources)
    )


class _Cells:
    """One sample of each realization, gathered batch by batch so that the others need not be held."""

    last: Dataset

    def __init__(self, data: Dataset | Batches, name: str) -> None:
        self.batches: Iterable[Dataset] = data if isinstance(data, Batches) else [data]
        self.outcomes: list[NDArray[Any]] = []
        self.longest = 0
        self._data, self._name = data, name
        self._cells: list[Floats] = []
        self._steps: list[Ints] = []

    def take(self, batch: Dataset, steps: Ints) -> None:
        series, self.last = batch.series, batch
        self._cells.append(series.values[series.bounds[:-1] + np.minimum(steps, series.lengths - 1)])
        self._steps.append(steps)
        self.outcomes.append(np.zeros_like(steps) if batch.outcomes is None else batch.outcomes)
        self.longest = max(self.longest, int(series.lengths.max()))

    def joined(self) -> tuple[Floats, Ints, NDArray[Any]]:
        """The cells, the step at which each was seen, and its outcome."""
        cells, self._cells = np.concatenate(self._cells), []
        if len(cells) < _MIN_CELLS:
            raise InputError(
                f"{self._name} sees each realization once, as one cell, and got only {len(cells)}; "
                "set n_realizations to the number of cells, such as 1000"
            )
        return cells, np.concatenate(self._steps), np.concatenate(self.outcomes)

    def dataset(self, series: Series, outcomes: NDArray[Any] | None = None) -> Dataset:
        return replace(
            self.last,
            series=series,
            truth=self.last.truth and replace(self.last.truth, lags=None),
            outcomes=None if self.last.outcomes is None else outcomes,
            acceptance_rate=self._data.acceptance_rate,
        )


class _Courses:
    """For each outcome, the sum of its realizations. One that ends early stays at its last state."""

    def __init__(self) -> None:
        self.totals: dict[Any, Floats] = {}

    def add(self, series: Series, outcomes: NDArray[Any], n_steps: int) -> None:
        for path, outcome in zip(series.realizations, outcomes.tolist(), strict=True):
            if outcome not in self.totals:
                self.totals[outcome] = np.zeros((n_steps, series.n_variables))
            total = self.totals[outcome]
            total[: len(path)] += path
            total[len(path) :] += path[-1]


def _fitting_lineages(courses: list[Floats], cells: Floats, steps: Ints) -> Bools:
    """`[cell, lineage]`: where a cell could belong, by its state alone. Its future fate would leak."""
    distances = np.transpose([((cells - course[steps]) ** 2).sum(axis=1) for course in courses])
    # Pair by pair, since with many fates the courses are the largest thing held.
    widest = np.zeros((len(courses), len(courses)))
    for i, j in combinations(range(len(courses)), 2):
        widest[i, j] = widest[j, i] = ((courses[i] - courses[j]) ** 2).sum(axis=1).max()
    excess = distances - distances.min(axis=1, keepdims=True)
    fitting: Bools = excess <= _TRUNK_WIDTH**2 * widest[distances.argmin(axis=1)]
    return fitting
