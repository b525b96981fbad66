"""Transition probabilities estimated from kept trajectories, beside the true and the predicted ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from lagbench.core.arrays import Floats, Ints, as_floats, square
from lagbench.core.chains import checked_chain
from lagbench.core.dataset import Dataset
from lagbench.core.errors import InputError
from lagbench.core.series import Series

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class TransitionBias:
    """A chain as kept trajectories show it, beside the true one. Matrices are `[from, to]`.

    Attributes
    ----------
    counts
        The transitions that were seen.
    exposure
        The steps, or the time, spent in each state.
    estimated
        The chain that the counts give. Rows of states that were never left are NaN.
    true, predicted
        The true chain, and the prediction if one was given.
    """

    counts: Ints
    exposure: Floats
    estimated: Floats
    true: Floats
    predicted: Floats | None

    @property
    def distance(self) -> float:
        """The total variation distance between estimated and true rows, averaged over the visits."""
        return self._distance_from(self.true)

    @property
    def distance_from_predicted(self) -> float | None:
        """The same distance from the prediction. Only sampling error remains in it."""
        return None if self.predicted is None else self._distance_from(self.predicted)

    def __repr__(self) -> str:
        rest = "" if self.predicted is None else f", {self.distance_from_predicted:.4f} from the prediction"
        return f"TransitionBias({self.counts.sum():,} transitions: {self.distance:.4f} from the truth{rest})"

    def to_frame(self) -> "pd.DataFrame":
        """One row for each move that is possible, or was seen, from a visited state."""
        import pandas as pd

        moves = np.nonzero(((self.true > 0) | (self.counts > 0)) & (self.exposure > 0)[:, None])
        matrices = {
            "count": self.counts,
            "estimated": self.estimated,
            "true": self.true,
            "predicted": self.predicted,
        }
        columns = {name: matrix[moves] for name, matrix in matrices.items() if matrix is not None}
        return pd.DataFrame({"from": moves[0], "to": moves[1], **columns})

    def _distance_from(self, other: Floats) -> float:
        visited = self.exposure > 0
        gaps = np.abs(self.estimated - other)[visited].sum(axis=1) / 2
        return float(np.average(gaps, weights=self.exposure[visited]))


def transition_bias(
    kept: Dataset | Series | Iterable[ArrayLike],
    transitions: ArrayLike,
    *,
    predicted: ArrayLike | None = None,
    rates: bool = False,
) -> TransitionBias:
    """Estimate a chain from trajectories of state indices, and compare it with the true `transitions`.

    Parameters
    ----------
    kept
        The trajectories. Several variables are pooled as copies of the chain.
    transitions
        The true matrix `[from, to]`.
    predicted
        The matrix that the trajectories should follow, such as `h_transform` gives.
    rates
        The matrices hold rates. `kept` must then have the times of the jumps.
    """
    true = checked_chain(transitions, rates)
    series = kept.series if isinstance(kept, Dataset) else kept
    if not isinstance(series, Series):
        series = _as_series(series)
    size, states = len(true), series.values.astype(np.int64)
    if (states != series.values).any() or states.min() < 0 or states.max() >= size:
        raise InputError(f"the trajectories must hold state indices, whole numbers from 0 to {size - 1}")
    if rates and series.times is None:
        raise InputError("estimating rates needs a Series with the times of the jumps")
    rows = np.delete(np.arange(series.n_samples), series.bounds[1:] - 1)
    if not len(rows):
        raise InputError("the trajectories hold no transition")
    origins, ends = states[rows].ravel(), states[rows + 1].ravel()
    counts = np.bincount(origins * size + ends, minlength=size * size).reshape(size, size)
    stays = np.diff(series.sample_times())[rows] if rates else np.ones(len(rows))
    exposure = np.bincount(origins, np.repeat(stays, series.n_variables), minlength=size).astype(np.float64)
    if rates:
        np.fill_diagonal(counts, 0)
    flows = counts - np.diag(counts.sum(axis=1)) if rates else counts
    estimated = flows / np.where(exposure > 0, exposure, np.nan)[:, None]
    expected = None if predicted is None else square(predicted, "the predicted matrix", size)
    return TransitionBias(counts, exposure, estimated, true, expected)


def _as_series(kept: Iterable[ArrayLike]) -> Series:
    """A flat list of states is one trajectory."""
    if not isinstance(kept, Iterable):
        raise InputError(f"kept must be a Dataset, a Series or trajectories; got {type(kept).__name__}")
    paths = [as_floats(path, "a trajectory") for path in kept]
    if not any(path.ndim for path in paths):
        paths = [np.array(paths)]
    return Series([path[:, None] if path.ndim == 1 else path for path in paths])
