"""A series together with what is known about it."""

from dataclasses import dataclass, field, replace
from typing import Any

from numpy.typing import NDArray

from lagbench.core.errors import InputError
from lagbench.core.names import Positions, Unordered, indices_of, require_order
from lagbench.core.series import Series
from lagbench.core.truth import Truth


@dataclass(frozen=True, eq=False)
class Dataset:
    """A series, together with what is known about it.

    Parameters
    ----------
    series
        The data. This is all that a method sees.
    truth
        The graph to find, if there is one. It is put in the order of the series.
    outcomes
        A label for each realization, such as its fate.
    acceptance_rate
        The share of the simulated realizations that a selection kept.
    """

    series: Series
    truth: Truth | None = None
    outcomes: NDArray[Any] | None = field(default=None, repr=False)
    acceptance_rate: float = 1.0

    def __post_init__(self) -> None:
        if self.outcomes is not None and len(self.outcomes) != self.series.n_realizations:
            raise InputError(
                f"got {len(self.outcomes)} outcomes for {self.series.n_realizations} realizations"
            )
        if self.truth is not None:
            object.__setattr__(self, "truth", _in_order_of(self.series, self.truth))


def _in_order_of(series: Series, truth: Truth) -> Truth:
    if len(truth.names) != series.n_variables:
        raise InputError(
            f"the truth has {len(truth.names)} variables, but the series has {series.n_variables}"
        )
    if truth.names == series.names:
        return replace(truth, names=series.names) if isinstance(truth.names, Unordered) else truth
    if isinstance(truth.names, Positions) or isinstance(series.names, Positions):
        require_order(truth.names)
        return replace(truth, names=series.names)
    return truth.take_variables(indices_of(series.names, truth.names))
