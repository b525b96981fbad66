"""Information from nearest neighbours: algorithm 1 of Kraskov, Stögbauer and Grassberger."""

import numpy as np
from scipy.special import digamma

from lagbench.core.arrays import Floats, Ints
from lagbench.core.compiled import kernel
from lagbench.core.series import Series
from lagbench.core.threads import shares
from lagbench.methods._shared.lags import require_rows, standard_columns
from lagbench.methods._shared.neighbours.kd_tree import Tree, aligned, padded, search_seconds
from lagbench.methods._shared.neighbours.simd import WIDTH, count_less, gap, larger, load, spread

_JITTER = 1e-10
_VALUES_AT_ONCE = 10_000
_CONDITION_SCALE = 0.6
# Rounding error is not blown up to look like a signal.
_LEAST_RESIDUAL = 1e-6


class Ksg:
    """`columns[variable, sample]` are standardised, and jittered where a variable repeats a value."""

    def __init__(self, series: Series, k: int, rng: np.random.Generator) -> None:
        self.k = k
        self.columns = standard_columns(series)
        tied = (np.diff(np.sort(self.columns)) == 0).any(axis=1)
        self.columns[tied] += _JITTER * rng.standard_normal((tied.sum(), series.n_samples))
        self._digamma = digamma(np.maximum(np.arange(series.n_samples + 1.0), 1))

    def seconds(self, size: int, dimension: int) -> float:
        scanned = size * (self.k / size) ** (1 / dimension)
        return search_seconds(size, dimension, self.k) + float(size * scanned * dimension * 6e-11)

    def information(self, candidates: Floats, sources: Ints, target: Floats, given: Floats) -> Floats:
        size, shared = len(target), len(given) + 1
        require_rows(size, self.k + 1, f"{self.k} neighbours")
        fixed = np.vstack([given, target])
        order = np.argsort(fixed[0])
        table = _table(fixed.take(order, axis=1), candidates.shape[1])
        sums = np.empty(len(sources))
        for index, source in enumerate(sources):
            table[shared:, :size] = candidates[source].take(order, axis=1)
            radii = Tree(table[:, :size]).radii(self.k)
            if len(given):
                alone, with_target, with_source = _digamma_sums(table, shared - 1, radii, self._digamma)
            else:
                by_source = np.argsort(table[1, :size])
                alone = size * self._digamma[size]
                with_target = _digamma_sums(table[:1], 1, radii, self._digamma)[0]
                sorted_source = _table(table[1:, by_source])
                with_source = _digamma_sums(sorted_source, 1, radii[by_source], self._digamma)[0]
            sums[index] = alone - with_target - with_source
        return np.asarray(self._digamma[self.k] + sums / size)


class ResidualKsg(Ksg):
    """The same information, estimated in coordinates that suit several conditions.

    I(x; y | z) stays as it is if a function of z is taken off x or y, or if z is rescaled. With the linear
    part of z gone, neighbours need not be as close in z, and so can be closer in x and y.
    """

    def information(self, candidates: Floats, sources: Ints, target: Floats, given: Floats) -> Floats:
        size = len(target)
        require_rows(size, self.k + 1, f"{self.k} neighbours")
        basis = np.linalg.qr(np.vstack([np.ones(size), given]).T).Q

        def left(rows: Floats) -> Floats:
            rows = rows - rows @ basis @ basis.T
            return np.asarray(rows / np.maximum(rows.std(axis=-1, keepdims=True), _LEAST_RESIDUAL))

        estimate, fixed = super().information, (left(target), _CONDITION_SCALE * given)
        parts = (sources[share] for share in shares(len(sources), max(1, _VALUES_AT_ONCE // size)))
        found = [estimate(left(candidates[part]), np.arange(len(part)), *fixed) for part in parts]
        return np.concatenate([np.empty(0), *found])


def _table(columns: Floats, spare: int = 0) -> Floats:
    """The columns and some spare ones, filled up to whole lanes with points that are never counted."""
    table = aligned(len(columns) + spare, padded(columns.shape[1]))
    table.fill(np.inf)
    table[: len(columns), : columns.shape[1]] = columns
    return table


@kernel()
def _digamma_sums(table: Floats, given: int, radii: Floats, digammas: Floats) -> tuple[float, float, float]:
    """Sum ψ(points strictly within each radius) in three spaces, scanning along the sorted first coordinate.

    The spaces: the first `given` coordinates, these with the next one, and these with all after that.
    """
    dimension, stride = table.shape
    target, source = min(given, dimension - 1), min(given + 1, dimension - 1)
    sum_alone = sum_target = sum_source = 0.0
    for point in range(len(radii)):
        here, radius = table[0, point], radii[point]
        start = stop = point - point % WIDTH
        for jump in (16 * WIDTH, WIDTH):
            while start >= jump and here - table[0, start - jump + WIDTH - 1] < radius:
                start -= jump
            while stop + jump < stride and table[0, stop + jump] - here < radius:
                stop += jump
        alone = with_target = with_source = 0
        limit, at_target, at_source = (
            spread(radius),
            spread(table[target, point]),
            spread(table[source, point]),
        )
        step = WIDTH
        # Between the two outer blocks, all points are within the radius in the first coordinate.
        if dimension <= 3 and stop > start:
            step, alone = stop - start, stop - start - WIDTH
            for at in range(start + WIDTH, stop if dimension == 3 else 0, WIDTH):
                with_target += count_less(gap(load(table, stride + at), at_target), limit)
                with_source += count_less(gap(load(table, 2 * stride + at), at_source), limit)
        for at in range(start, stop + 1, step):
            in_given = gap(load(table, at), spread(here))
            in_source = gap(load(table, source * stride + at), at_source)
            for d in range(1, given):
                in_given = larger(in_given, gap(load(table, d * stride + at), spread(table[d, point])))
            for d in range(source + 1, dimension):
                in_source = larger(in_source, gap(load(table, d * stride + at), spread(table[d, point])))
            alone += count_less(in_given, limit)
            with_target += count_less(
                larger(in_given, gap(load(table, target * stride + at), at_target)), limit
            )
            with_source += count_less(larger(in_given, in_source), limit)
        sum_alone += digammas[alone]
        sum_target += digammas[with_target]
        sum_source += digammas[with_source]
    return sum_alone, sum_target, sum_source
