"""The moves of a series from one sample to the next, in groups on which a selection acts alike."""

from dataclasses import dataclass

import numpy as np

from lagbench.core.arrays import Floats, Ints
from lagbench.core.series import Series
from lagbench.methods._shared.lags import past_lags, rows_with_context

FEWEST_AT_A_STEP = 10


@dataclass(frozen=True)
class Transitions:
    """Each of `rows` ends a move that began `ahead` rows before. Group g is `rows[bounds[g]:bounds[g + 1]]`.

    A group is one step of all realizations, in random order. The steps that few reach form the last one.
    """

    values: Floats
    ahead: int
    rows: Ints
    bounds: Ints

    @classmethod
    def of(cls, series: Series, horizon: int | None, rng: np.random.Generator) -> "Transitions":
        ahead = int(past_lags(series, 1, horizon)[0])
        rows = rng.permutation(rows_with_context(series, ahead))
        steps = series.sample_steps()[rows]
        groups = np.where(np.bincount(steps)[steps] < FEWEST_AT_A_STEP, steps.max() + 1, steps)
        counts = np.bincount(groups)
        bounds = np.append(0, counts[counts > 0].cumsum())
        return cls(series.standardized().values, ahead, rows[np.argsort(groups, kind="stable")], bounds)

    def groups(self, first: int, stop: int) -> "Transitions":
        bounds = self.bounds[first : stop + 1]
        return Transitions(self.values, self.ahead, self.rows[bounds[0] : bounds[-1]], bounds - bounds[0])

    def thinned(self, most: int) -> "Transitions":
        """About `most` moves: the same share of each group."""
        sizes = np.diff(self.bounds)
        kept = np.ceil(sizes * min(1, most / len(self.rows))).astype(np.int64)
        places = np.arange(len(self.rows)) - self.bounds[:-1].repeat(sizes)
        return Transitions(
            self.values, self.ahead, self.rows[places < kept.repeat(sizes)], np.append(0, kept.cumsum())
        )

    def before(self, variables: Ints) -> Floats:
        return self._centred(self.rows - self.ahead, variables)

    def after(self, variables: Ints) -> Floats:
        return self._centred(self.rows, variables)

    def _centred(self, rows: Ints, variables: Ints) -> Floats:
        """`[move, variable]`, less the mean of each group."""
        states, sizes = self.values[np.ix_(rows, variables)], np.diff(self.bounds)
        states -= (np.add.reduceat(states, self.bounds[:-1]) / sizes[:, None]).repeat(sizes, axis=0)
        return np.asarray(states)
