"""Feature importances of extremely randomised regression trees (Geurts et al. 2006).

The trees themselves are never stored, which makes this many times faster than a general forest.
"""

import numpy as np

from lagbench.core.arrays import Floats, Ints
from lagbench.core.compiled import kernel

# Cuts that part a node alike differ only by rounding, which depends on the processor. So the first one wins.
_TIE = 1e-9


@kernel()
def importances(
    features: Floats,
    usable: Ints,
    response: Floats,
    n_trees: int,
    n_tried: int,
    min_split: int,
    rng: np.random.Generator,
) -> Floats:
    """The sum of squares that the splits on each of `features[feature, row]` remove, as a mean over trees.

    Each node of `min_split` rows or more takes the best of `n_tried` random cuts on `usable` features,
    whose order is shuffled in place.
    """
    n_rows = len(response)
    least_gain = _TIE**2 * np.sum(response * response)
    removed = np.zeros(len(features))
    rows = np.empty(n_rows, np.uint32)
    pending = np.empty(n_rows + 1, np.int64)
    column, best_column, local = np.empty(n_rows), np.empty(n_rows), np.empty(n_rows)
    for _ in range(n_trees):
        for row in range(n_rows):
            rows[row] = row
        # Nodes are adjacent ranges of `rows`, taken from left to right, so a stack of their ends is enough.
        start, depth, pending[0] = 0, 0, n_rows
        while depth >= 0:
            size = pending[depth] - start
            node = rows[start : start + size]
            best_gain, best_cut, best = 0.0, 0.0, -1
            total, tried = 0.0, 0
            for at in range(size):
                local[at] = response[node[at]]
                total += local[at]
            for drawn in range(len(usable) if size >= min_split else 0):
                pick = drawn + int(rng.random() * (len(usable) - drawn))
                usable[drawn], usable[pick] = usable[pick], usable[drawn]
                values = features[usable[drawn]]
                low, high = np.inf, -np.inf
                for at in range(size):
                    column[at] = value = values[node[at]]
                    low, high = min(low, value), max(high, value)
                cut = low + rng.random() * (high - low)
                count, below = _count_and_sum(column, local, size, cut)
                if count == size:
                    continue
                gain = (below - total * count / size) ** 2 * size / (count * (size - count))
                if gain > best_gain * (1 + _TIE) + least_gain:
                    best_gain, best_cut, best = gain, cut, usable[drawn]
                    column, best_column = best_column, column
                tried += 1
                if tried == n_tried:
                    break
            if best < 0:
                start, depth = start + size, depth - 1
                continue
            removed[best] += best_gain / n_trees
            left = 0
            for at in range(size):
                node[left], node[at] = node[at], node[left]
                left += best_column[at] <= best_cut
            depth += 1
            pending[depth] = start + left
    return removed


@kernel(fastmath=True)
def _count_and_sum(column: Floats, response: Floats, size: int, cut: float) -> tuple[float, float]:
    count, below = 0.0, 0.0
    for at in range(size):
        inside = 1.0 if column[at] <= cut else 0.0
        count += inside
        below += inside * response[at]
    return count, below
