"""One method's scores on the data, on their halves and on decoys."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lagbench.core.arrays import Bools, Floats
from lagbench.core.series import Series

_FEWEST_TO_DEAL = 4
# Per variable: the top edges of all the data, and of each half, that an edge must be among.
_TOP, _TOP_OF_A_HALF = 1.5, 2.5
_MOST_FROM_DECOYS = 0.1


def halves(series: Series, rng: np.random.Generator) -> list[Series]:
    """Cells and many realizations are dealt at random. A few realizations are cut in the middle."""
    if series.clock != "time":
        half = rng.permutation(series.n_samples) % 2
    elif series.n_realizations >= _FEWEST_TO_DEAL:
        half = (rng.permutation(series.n_realizations) % 2)[series.sample_realizations()]
    else:
        half = 2 * series.sample_steps() // series.lengths.repeat(series.lengths)
    return [series.take_samples(np.flatnonzero(half == each)) for each in np.unique(half)]


def top(scores: Floats, count: float) -> Bools:
    """Pairs that tie across the cut are all left out."""
    return scores > (np.sort(scores)[-int(count) - 1] if int(count) < len(scores) else -np.inf)


@dataclass(frozen=True)
class Trial:
    """Arrays run over the candidate pairs. `scores` are from all the data, and then from each half.

    `lead` is the sign of each of those less that of the reverse pair, and 0 for an undirected method.
    """

    scores: Floats
    lead: Floats
    decoys: Floats
    n_variables: int

    @property
    def n_top(self) -> int:
        return max(1, min(self.n_variables, self.scores.shape[1] // 2))

    @cached_property
    def top_edges(self) -> Bools:
        return top(self.scores[0], self.n_top)

    @property
    def shared_by_halves(self) -> int:
        return int((top(self.scores[1], self.n_top) & top(self.scores[2], self.n_top)).sum())

    @property
    def among_decoys(self) -> float:
        """The pairs of one decoy that score as high as the weakest of the top edges."""
        return float((self.decoys >= np.sort(self.scores[0])[-self.n_top]).sum() / len(self.decoys))

    @cached_property
    def passed(self) -> Bools:
        """Near the top on all the data and on both halves, and where few decoys score as high."""
        whole, first, second = self.scores
        order = np.argsort(-whole)
        as_high = self.decoys.size - np.searchsorted(np.sort(self.decoys, axis=None), whole[order])
        # The data count as one more decoy, so that a lone high score needs nine that fall short.
        share = (as_high + 1) / (len(self.decoys) + 1) / np.arange(1, len(whole) + 1)
        clear = np.empty(len(whole), np.bool_)
        clear[order] = np.minimum.accumulate(share[::-1])[::-1] <= _MOST_FROM_DECOYS
        stable = top(first, _TOP_OF_A_HALF * self.n_variables) & top(
            second, _TOP_OF_A_HALF * self.n_variables
        )
        return clear & stable & top(whole, _TOP * self.n_variables)
