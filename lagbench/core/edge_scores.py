"""A method's answer."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lagbench.core.arrays import Bools, Floats, Ints, as_floats, off_diagonal, square
from lagbench.core.edge_marks import claims_of
from lagbench.core.errors import InputError
from lagbench.core.fields import Mark, marked_arrays, marks_of, per_pair, per_variable, taken
from lagbench.core.names import Positions, checked_names, column_names, indices_of, require_order
from lagbench.core.tool_graphs import in_order, links_in, tool_graph

if TYPE_CHECKING:
    from typing import Self

    import networkx as nx
    import pandas as pd

# The field that keeps each matrix's diagonal.
SELF_FIELDS = {name: f"self_{name}" for name in ("scores", "p_values", "probabilities", "graph")}


@dataclass(frozen=True, eq=False, repr=False)
class EdgeScores:
    """A method's answer: the evidence for each edge.

    Matrices are `[source, target]`, and arrays by lag `[source, target, lag]`, from lag 0. A `graph` or
    `p_values` given by lag moves to `lag_graph` or `lag_p_values`, and leaves a matrix: a pair is an edge if
    any lag is, and its p-value is its least, times the number of its tests.

    A subclass that marks its own arrays with `per_pair` or `per_variable` has them reordered and stored along
    with the scores.

    Parameters
    ----------
    scores
        Higher is more evidence, and `-inf` ranks last. In place of the matrix it may be an array by lag, an
        xarray, a networkx graph, tigramite's results, a fitted lingam model or a graph of causal-learn.
    names
        The variables' names. Without them, variables are matched by position.
    p_values
        For the hypothesis that there is no edge.
    probabilities
        That there is an edge.
    graph
        The method's own yes or no, as truth values or as marks such as `-->`, `<->` and `o-o`.
    signs
        Above 0 where the source raises the target, and below 0 where it lowers it.
    lag_scores, lag_p_values, lag_graph
        The same by lag. In `lag_p_values`, NaN is a lag that was not tested.
    confounded
        The pairs that are said to have a hidden common cause.
    unoriented
        The pairs that are linked in an unknown direction. They are in `graph` both ways.
    self_scores, self_p_values, self_probabilities, self_graph
        What the diagonals held, which themselves read NaN or False. It counts only where self-edges are
        scored.
    """

    scores: Floats = field(metadata=per_pair(-np.inf))
    names: tuple[str, ...] = ()
    _: KW_ONLY
    p_values: Floats | None = field(default=None, metadata=per_pair(1.0, holds="share"))
    probabilities: Floats | None = field(default=None, metadata=per_pair(0.0, holds="share"))
    graph: Bools | None = field(default=None, metadata=per_pair(False))
    signs: Floats | None = field(default=None, metadata=per_pair(0.0, holds="sign"))
    lag_scores: Floats | None = field(default=None, metadata=per_pair(-np.inf, ndim=3))
    lag_p_values: Floats | None = field(default=None, metadata=per_pair(np.nan, ndim=3, holds="share"))
    lag_graph: Bools | None = field(default=None, metadata=per_pair(False, ndim=3))
    confounded: Bools | None = field(default=None, metadata=per_pair(False, holds="mutual"))
    unoriented: Bools | None = field(default=None, metadata=per_pair(False, holds="mutual"))
    self_scores: Floats | None = field(default=None, metadata=per_variable(-np.inf))
    self_p_values: Floats | None = field(default=None, metadata=per_variable(1.0))
    self_probabilities: Floats | None = field(default=None, metadata=per_variable(0.0))
    self_graph: Bools | None = field(default=None, metadata=per_variable(False))

    def __post_init__(self) -> None:
        state = vars(self)
        if graph := tool_graph(self.scores, "scores"):
            given = {name: array for name, array in state.items() if array is not None and name != "scores"}
            state.update(graph.ordered(self.names).score_fields(), **given)
            if graph.names and isinstance(checked_names(self.names, len(graph.values)), Positions):
                state["names"] = graph.names
        size = len(square(self.scores, "scores"))
        names = checked_names(self.names, size)
        state["names"] = column_names(self.scores) or names if isinstance(names, Positions) else names
        if (links := links_in(self.graph)) is not None:
            state.update({name: said for name, said in claims_of(links).items() if said is not None})
        for name, over_lags in (("graph", _any_lag), ("p_values", _bonferroni)):
            self._summarize(name, over_lags, size)
        if self.unoriented is not None and self.graph is None:
            state["graph"] = np.zeros((size, size))
        for name, mark in marks_of(EdgeScores).items():
            if mark.axes == 2 and state[name] is not None:
                state[name] = self._checked(name, mark, size)
            elif name in SELF_FIELDS:
                state[SELF_FIELDS[name]] = None
        if self.unoriented is not None:
            state["graph"] |= self.unoriented
            if self.lag_graph is not None:
                self.lag_graph[:, :, 0] |= self.unoriented

    def _summarize(self, name: str, over_lags: Callable[[Floats], Floats], size: int) -> None:
        """Move an array by lag to its own field, and fill in a missing matrix from it."""
        state, by_lag = vars(self), f"lag_{name}"
        if (given := state[name]) is not None and (
            getattr(given, "ndim", 0) or as_floats(given, name).ndim
        ) == 3:
            state[name], state[by_lag] = None, given
        if state[name] is None and state[by_lag] is not None:
            state[name] = over_lags(self._array(by_lag, marks_of(EdgeScores)[by_lag], size))

    def _array(self, name: str, mark: Mark, size: int) -> Floats:
        array = square(in_order(getattr(self, name), self.names, name, mark.absent), name, size, mark.ndim)
        if not array.shape[-1] and mark.ndim == 3:
            raise InputError(f"{name} has no lags")
        return array

    def _checked(self, name: str, mark: Mark, size: int) -> NDArray[Any]:
        array = self._array(name, mark, size)
        diagonal = array.reshape(size * size, *array.shape[2:])[:: size + 1]
        if name in SELF_FIELDS:
            self._keep_diagonal(SELF_FIELDS[name], diagonal, mark)
        diagonal[:] = 0
        wrong = _is_wrong(array, mark)
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0])
            rule = "not be NaN off the diagonal (-inf ranks a pair last)"
            rule = "lie between 0 and 1" if mark.holds == "share" else rule
            pair = f"{self.names[at[0]]} → {self.names[at[1]]}"
            raise InputError(f"{name} must {rule}; got {array[at]} for {pair}")
        if mark.absent is False:
            marked = array.astype(np.bool_)
            return marked | marked.T if mark.holds == "mutual" else marked
        if mark.holds == "sign":
            return np.sign(array)
        diagonal[:] = np.nan
        return array

    def _keep_diagonal(self, name: str, diagonal: Floats, mark: Mark) -> None:
        """A diagonal is never an error. Where it says nothing, the field `name` stays as it is."""
        kept = mark.absent
        if (given := getattr(self, name)) is not None:
            kept = as_floats(given, name)
            if kept.shape != diagonal.shape or _is_wrong(kept, mark).any():
                raise InputError(
                    f"{name} must hold one {mark.holds} for each of the {len(diagonal)} variables"
                )
        if mark.absent is False:
            kept = (diagonal > 0) | (kept != 0)
        else:
            kept = np.where(_is_wrong(diagonal, mark), kept, diagonal)
        vars(self)[name] = kept if (kept != mark.absent).any() else None

    def __repr__(self) -> str:
        held = ", ".join(name for name, _, _ in marked_arrays(self))
        return f"{type(self).__name__}({len(self.names)} variables: {held})"

    def reindexed(self, names: Sequence[str]) -> "Self":
        """Put the answer in the order of `names`. Variables that it does not cover rank last.

        Where either side has no names of its own, the variables are matched by position.

        Parameters
        ----------
        names
            The variables of the new answer.
        """
        if isinstance(self.names, Positions) or (
            isinstance(names, Positions) and not set(self.names) <= set(names)
        ):
            require_order(self.names, names)
            if len(names) != len(self.names):
                raise InputError(f"expected scores of shape {(len(names),) * 2}; got {self.scores.shape}")
            return self._renamed(names)
        if self.names == tuple(names):
            return self._renamed(names)
        at = indices_of(self.names, names)
        moved: dict[str, Any] = {}
        for name, mark, array in marked_arrays(self):
            moved[name] = np.full(
                (len(names),) * mark.axes + array.shape[mark.axes :], mark.absent, array.dtype
            )
            moved[name][np.ix_(*[at] * mark.axes)] = array
        return replace(self, names=checked_names(names, len(names)), **moved)

    def take_variables(self, indices: Sequence[int] | Ints) -> "Self":
        """Keep these variables, in this order.

        Parameters
        ----------
        indices
            Their positions.
        """
        return replace(self, **taken(self, indices))

    def restricted_to(self, sources: Bools) -> "Self":
        """Rank last every edge that does not start at one of `sources`.

        Parameters
        ----------
        sources
            True for each variable that may be a cause.
        """
        masked: dict[str, Any] = {}
        for name, mark, array in marked_arrays(self):
            if mark.axes == 2 or name in SELF_FIELDS.values():
                masked[name] = array.copy()
                masked[name][~sources] = mark.absent
        if self.unoriented is not None:
            # If only one end may be a source, that gives the direction.
            masked["unoriented"][:, ~sources] = False
        return replace(self, **masked)

    def without_self_edges(self) -> "Self":
        """The same answer without its diagonals, for a method whose diagonal means nothing."""
        twin = copy(self)
        vars(twin).update(dict.fromkeys(SELF_FIELDS.values()))
        return twin

    def to_frame(self) -> "pd.DataFrame":
        """One row per ordered pair, strongest first."""
        import pandas as pd

        source, target = np.nonzero(off_diagonal(len(self.names)))
        names = np.array(self.names, dtype=object)
        columns = {"source": names[source], "target": names[target]}
        optional = {
            "score": self.scores,
            "p_value": self.p_values,
            "probability": self.probabilities,
            "edge": self.graph,
            "confounded": self.confounded,
            "unoriented": self.unoriented,
            "sign": self.signs,
            "lag": None if self.lag_scores is None else self.lag_scores.argmax(axis=2),
        }
        columns |= {name: array[source, target] for name, array in optional.items() if array is not None}
        return pd.DataFrame(columns).sort_values("score", ascending=False, kind="stable", ignore_index=True)

    def to_networkx(self, top: int | None = None) -> "nx.DiGraph[str]":
        """The answer as a graph, with the columns of `to_frame` on its edges.

        Parameters
        ----------
        top
            Keep this many of the strongest edges. The default is all that are not ranked last.
        """
        import networkx as nx

        frame = self.to_frame()
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.names)
        rows = frame[frame["score"] > -np.inf][:top].to_dict("records")
        graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in rows)  # type: ignore[misc]
        return graph

    def _renamed(self, names: Sequence[str]) -> "Self":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), names=checked_names(names, len(names)))
        return twin


def _is_wrong(array: Floats, mark: Mark) -> Bools:
    if mark.holds != "share":
        return np.isnan(array)
    # By lag, NaN is a test that was not made.
    return (array < 0) | (array > 1) if mark.ndim == 3 else ~((array >= 0) & (array <= 1))


def _any_lag(graph: Floats) -> Floats:
    return np.asarray(np.abs(graph).max(axis=2))


def _bonferroni(p_values: Floats) -> Floats:
    """A valid p-value for "no lag acts", however the tests depend on each other."""
    return np.asarray(np.fmin(np.fmin.reduce(p_values, axis=2) * (~np.isnan(p_values)).sum(axis=2), 1))
