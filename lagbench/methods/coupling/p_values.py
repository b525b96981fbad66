"""P-values for `coupling`: are the residuals of a source and a target, given the conditions, related?"""

from functools import reduce

import numpy as np
from scipy import special

from lagbench.core.arrays import Floats, Ints
from lagbench.core.threads import map_costly
from lagbench.methods._shared.blas import cross_products
from lagbench.methods._shared.lags import trailing_sums
from lagbench.methods._shared.sources import from_sources
from lagbench.methods.coupling.state_pairs import StatePairs

_MEMORY = 10
_FEWEST_BLOCKS, _WANTED_BLOCKS = 8, 40
_LONGEST_BLOCK = 25
_ROWS_PER_TERM = 8
_RIDGE = 1e-9
_SHORTEST_STRETCH, _VALUES_AT_ONCE = 5000, 2_000_000
_SECONDS_PER_PRODUCT = 1e-10


def p_values(pairs: StatePairs, conditions: Ints) -> Floats:
    """`[source, target]`, from the products of both residuals, summed within blocks of rows.

    `conditions[target]` numbers sources. A long series is fitted in stretches, whose blocks count together.
    """
    n_rows, size = len(pairs.rows), len(pairs.sources)
    count = max(1, n_rows // max(_SHORTEST_STRETCH, _VALUES_AT_ONCE // (size * pairs.width)))
    moments = (_block_moments(pairs, conditions, part) for part in np.array_split(np.arange(n_rows), count))
    totals, scatter, n_blocks = reduce(lambda a, b: (a[0] + b[0], a[1] + b[1], a[2] + b[2]), moments)
    return from_sources(pairs.sources, _zero_mean_test(totals, scatter, n_blocks, len(pairs.back)).T, 1)


def _block_moments(pairs: StatePairs, conditions: Ints, stretch: Ints) -> tuple[Floats, Floats, int]:
    """`[target, source, term, …]`: the total and the scatter of the block sums, and their number."""
    columns, steps, horizon = pairs.columns(pairs.rows[stretch]), pairs.steps[stretch], int(pairs.back[0])
    size, width, n_rows = len(columns), pairs.width, len(stretch)
    terms, later = columns[:, :-1].reshape(-1, n_rows), columns[:, -1]
    terms -= terms.mean(axis=1, keepdims=True)
    sources = np.flatnonzero(pairs.sources)
    of_sources = _columns_of(sources, width)
    probes = terms[of_sources]
    if pairs.true_time:
        probes = _recent_change(probes, np.minimum(steps, np.arange(n_rows)), _MEMORY * horizon)
        groups, block = _time_groups(steps), min(n_rows // _WANTED_BLOCKS, _LONGEST_BLOCK * horizon)
    else:
        groups, block = np.zeros_like(steps), min(n_rows // _FEWEST_BLOCKS, 2 * horizon)
    terms, probes, later = (_centred(rows, groups) for rows in (terms, probes, later))
    free_rows = n_rows - len(np.unique(groups))
    on_sources, on_probes = cross_products(terms, terms[of_sources]), cross_products(terms, probes)
    starts = np.flatnonzero(steps % max(block, 1) == 0)

    def test(target: int) -> tuple[Floats, Floats]:
        others = conditions[target, sources[conditions[target]] != target]
        others = others[: max(0, free_rows // (_ROWS_PER_TERM * width) - 1)]
        given = _columns_of(np.append(sources[others], target), width)
        known = terms[given]
        gram = np.hstack([on_sources[np.ix_(given, _columns_of(others, width))], known @ known[-width:].T])
        inverse = np.linalg.inv(gram + _RIDGE * n_rows * np.eye(len(gram)))
        for_probes = inverse @ on_probes[given]
        for_target = np.tile(inverse @ (known @ later[target]), (len(others) + 1, 1))
        # A source is never its own condition: its block is swept out of both fits.
        for place, source in enumerate(others):
            own, probe = (slice(at * width, (at + 1) * width) for at in (place, source))
            sweep = np.linalg.solve(inverse[own, own], inverse[own]).T
            for_probes[:, probe] -= sweep @ for_probes[own, probe]
            for_target[place] -= sweep @ for_target[place, own]
        residual_of = np.full(len(sources), len(others))
        residual_of[others] = np.arange(len(others))
        products = (probes - for_probes.T @ known).reshape(len(sources), width, n_rows)
        products *= (later[target] - for_target @ known)[residual_of, None]
        sums = np.add.reduceat(products, starts, axis=2)
        # The fit has taken some of the variance.
        return sums.sum(axis=2), sums @ sums.mT * (n_rows / max(free_rows - len(given), 1))

    seconds = _SECONDS_PER_PRODUCT * size * (conditions.shape[1] + 10) * width * probes.size
    totals, scatter = zip(*map_costly(test, range(size), seconds), strict=True)
    return np.array(totals), np.array(scatter), len(starts)


def _columns_of(variables: Ints, width: int) -> Ints:
    return (variables[:, None] * width + np.arange(width)).ravel()


def _recent_change(rows: Floats, steps: Ints, memory: int) -> Floats:
    """Each value less its trailing mean. Slow drifts correlate by chance, and this does not."""
    return rows - trailing_sums(rows, np.minimum(steps + 1, memory)) / memory


def _time_groups(steps: Ints) -> Ints:
    """The rows at one step of several realizations: there, unlinked variables may switch together."""
    return np.where(np.bincount(steps)[steps] > 1, steps + 1, 0)


def _centred(rows: Floats, groups: Ints) -> Floats:
    counts = np.maximum(np.bincount(groups), 1)
    return np.array([row - (np.bincount(groups, row) / counts)[groups] for row in rows])


def _zero_mean_test(totals: Floats, scatter: Floats, n_blocks: int, n_linear: int) -> Floats:
    """Hotelling's test on the block sums: the lags, then the curves, joined by Fisher's rule.

    Two steps keep the curves from drowning a linear effect. The blocks supply the variance, so it may
    change over time and need not be white.
    """
    width = totals.shape[-1]
    scatter += (1e-10 * np.linalg.trace(scatter) + 1e-20)[..., None, None] * np.eye(width)
    squares = np.linalg.solve(np.linalg.cholesky(scatter), totals[..., None])[..., 0] ** 2
    linear, curved = squares[..., :n_linear].sum(axis=-1), squares[..., n_linear:].sum(axis=-1)
    p = special.betaincc(n_linear / 2, (n_blocks - n_linear) / 2, np.minimum(linear / n_blocks, 1))
    if width > n_linear and n_blocks > width:
        share = np.minimum(curved / np.maximum(n_blocks - linear, 1e-300), 1)
        both = p * special.betaincc((width - n_linear) / 2, (n_blocks - width) / 2, share)
        p = both - special.xlogy(both, both)
    return np.asarray(np.minimum(p, 1))
