"""The bivariate implicit-function statistic."""

import numpy as np
from pydantic import PositiveInt

from lagbench.core.arrays import Floats, Ints
from lagbench.core.compiled import kernel
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.core.threads import map_costly
from lagbench.methods._shared.lags import past_lags, require_rows, rows_with_context, standard_columns
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.neighbours.kd_tree import Tree, lane_table, search_seconds
from lagbench.methods._shared.neighbours.simd import WIDTH, gap, load, spread, store
from lagbench.methods._shared.size_limits import require_room
from lagbench.methods._shared.sources import from_sources


@register.method(
    assumes=["pairwise", "deterministic", "no hidden causes"],
    paper='Wolf (2016), "Causality in branching time series", a talk',
    departs="The talk gives no neighbourhood and no distance, so those are our reading.",
    tune={"k": [3, 5, 10, 20]},
)
def coupling_z(
    series: Series, *, k: PositiveInt = 5, horizon: PositiveInt | None = None, rng: np.random.Generator
) -> EdgeScores:
    """Whether a target's step pins down the source's value about as closely as the source's own steps do.

    The score is −z. z compares how much the source differs among the nearest neighbours of the target's step
    with the size of the source's own steps. It is no p-value.

    Parameters
    ----------
    k
        The nearest neighbours of each step.
    horizon
        The samples in the target's step. The default is the series' own.
    """
    series = at_common_level(series)
    (ahead,) = past_lags(series, 1, horizon)
    # Shuffled, so that ties between neighbours do not go to those close in time.
    rows = rng.permutation(rows_with_context(series, 1, ahead))
    size, n = series.n_variables, len(rows)
    require_rows(n, k + 1, f"{k} neighbours")
    require_room(size)
    columns = standard_columns(series)
    sources, step_mean, step_variance = _sources(columns[series.source_mask], rows)

    def into(target: int) -> Floats:
        tree = Tree(np.stack([columns[target].take(rows + ahead), columns[target].take(rows)]))
        sums = np.empty((2, len(sources) * WIDTH))
        _sum_spreads(sources, tree.order, tree.nearest(k)[1], sums)
        mean, square = sums[:, : len(step_mean)] / n
        variance = np.maximum(square - mean**2 + step_variance, np.finfo(float).eps ** 2)
        return np.asarray((step_mean - mean) / np.sqrt(variance / n))

    seconds = size * (search_seconds(n, 2, k) + len(step_mean) * n * k * 2e-10)
    scores = from_sources(series.source_mask, np.column_stack(map_costly(into, range(size), seconds)))
    return EdgeScores(scores, series.names).without_self_edges()


def _sources(columns: Floats, rows: Ints) -> tuple[Floats, Floats, Floats]:
    """Their values in lanes, and the mean and variance of δ: the mean step into and out of a sample."""
    here = columns.take(rows, axis=1)
    steps = np.abs(here - columns.take(rows - 1, axis=1))
    steps += np.abs(columns.take(rows + 1, axis=1) - here)
    return lane_table(here), steps.mean(axis=1) / 2, steps.var(axis=1) / 4


@kernel()
def _sum_spreads(sources: Floats, queries: Ints, neighbours: Ints, sums: Floats) -> None:
    """Per source, the sums of Δ and Δ²: its mean absolute difference between a point and its neighbours."""
    for block in range(len(sources)):
        values = sources[block]
        total = squares = spread(0.0)
        for query in range(len(queries)):
            here, delta = load(values, queries[query] * WIDTH), spread(0.0)
            for rank in range(len(neighbours)):
                delta = delta + gap(load(values, neighbours[rank, query] * WIDTH), here)
            delta = delta * spread(1 / len(neighbours))
            total, squares = total + delta, squares + delta * delta
        store(sums[0], block * WIDTH, total)
        store(sums[1], block * WIDTH, squares)
