"""The graph that a method should find."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lagbench.core.arrays import Bools, Floats, Ints, as_floats, off_diagonal, read_only, square
from lagbench.core.errors import InputError
from lagbench.core.fields import Mark, marked_arrays, per_pair, per_variable, taken
from lagbench.core.messages import warn
from lagbench.core.names import checked_names, column_names
from lagbench.core.tool_graphs import in_order, tool_graph

if TYPE_CHECKING:
    from typing import Self

    import networkx as nx


@dataclass(frozen=True, eq=False, repr=False)
class Truth:
    """The graph that a method should find. Matrices are `[source, target]`.

    Parameters
    ----------
    adjacency
        The direct edges. It may also be whatever `EdgeScores` takes, such as an array by lag. Its diagonal
        moves to `self_edges`.
    names
        The variables' names. Without them, variables are matched by position.
    known
        The pairs to score. The default is all pairs of distinct variables.
    lags
        `[source, target, lag]`, from lag 0: when each edge acts.
    signs
        +1 or −1, and 0 where there is no edge, or its sign is unknown or changes with the state.
    confounded
        The pairs with a hidden common cause.
    last_known_lag
        For each pair, the lag beyond which lags are not scored.
    self_edges
        The variables whose own past acts on them.
    self_known
        The variables whose self-edge is scored: none, until `scoring_self_edges`.
    selected
        The variables that an outcome selection looks at, in its control too.
    """

    adjacency: Bools = field(metadata=per_pair(False))
    names: tuple[str, ...] = field(default=None)  # type: ignore[arg-type]
    known: Bools = field(default=None, metadata=per_pair(False))  # type: ignore[arg-type]
    lags: Bools | None = field(default=None, metadata=per_pair(False, ndim=3))
    signs: NDArray[np.int8] | None = field(default=None, metadata=per_pair(0, holds="sign"))
    _: KW_ONLY
    confounded: Bools | None = field(default=None, metadata=per_pair(False, holds="mutual"))
    last_known_lag: Floats | None = field(default=None, metadata=per_pair(np.inf))
    self_edges: Bools | None = field(default=None, metadata=per_variable(False))
    self_known: Bools | None = field(default=None, metadata=per_variable(False))
    selected: Bools | None = field(default=None, metadata=per_variable(False))

    if TYPE_CHECKING:

        def __init__(
            self,
            adjacency: ArrayLike,
            names: Iterable[str] | None = None,
            *arrays: ArrayLike | None,
            **named: ArrayLike | None,
        ) -> None: ...

    def __post_init__(self) -> None:
        state = vars(self)
        if graph := tool_graph(self.adjacency, "the true adjacency"):
            state["names"] = (
                graph.names if state["names"] is None else checked_names(self.names, len(graph.values))
            )
            found = graph.ordered(self.names).truth_fields()
            state.update({name: found[name] for name in found if name == "adjacency" or state[name] is None})
        if self.lags is None:
            state["last_known_lag"] = None
        size = len(square(self.adjacency, "the true adjacency"))
        names = checked_names(column_names(self.adjacency) if state["names"] is None else self.names, size)
        loops = np.diagonal(in_order(self.adjacency, names, "the true adjacency", False)).astype(np.float64)
        if self.self_edges is None and (loops := np.isfinite(loops) & (loops != 0)).any():
            state["self_edges"] = loops
        arrays = {"known": off_diagonal(size)}
        for name, mark, given in marked_arrays(self):
            arrays[name] = _checked(given, f"the true {name}", mark, names)
        if "lags" in arrays and not np.array_equal(arrays["lags"].any(axis=2), arrays["adjacency"]):
            raise InputError("the true lags must mark at least one lag of each edge, and no other pair")
        if "signs" in arrays:
            arrays["signs"] *= arrays["adjacency"]
        state.update({name: read_only(array) for name, array in arrays.items()}, names=names)

    def __repr__(self) -> str:
        return f"Truth({len(self.names)} variables, {self.n_edges} edges, {self.known.sum()} known pairs)"

    @property
    def n_edges(self) -> int:
        """The number of edges between distinct variables."""
        return int(self.adjacency.sum())

    def take_variables(self, indices: Sequence[int] | Ints) -> "Self":
        """Keep these variables, in this order, with the direct edges among them.

        Parameters
        ----------
        indices
            Their positions.
        """
        return replace(self, **taken(self, indices))

    def scoring_self_edges(self) -> "Self":
        """The same truth, with the self-edge of each variable that is scored as a source scored too."""
        if self.self_edges is None:
            warn("the truth marks no self-edge, so all count as absent")
        present = np.zeros(len(self.names), np.bool_) if self.self_edges is None else self.self_edges
        return replace(self, self_edges=present, self_known=np.asarray(self.known.any(axis=1)))

    def to_networkx(self) -> "nx.DiGraph[str]":
        """The graph, with `sign` and `lags` on its edges where they are known."""
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.names)
        for source, target in np.argwhere(self.adjacency):
            attributes: dict[str, Any] = {}
            if self.signs is not None:
                attributes["sign"] = int(self.signs[source, target])
            if self.lags is not None:
                attributes["lags"] = np.flatnonzero(self.lags[source, target]).tolist()
            graph.add_edge(self.names[source], self.names[target], **attributes)
        return graph


def _checked(values: ArrayLike, what: str, mark: Mark, names: Sequence[str]) -> NDArray[Any]:
    if mark.axes == 1:
        if np.shape(values)[:1] != (len(names),):
            raise InputError(f"{what} must have one entry for each of the {len(names)} variables")
        return as_floats(values, what) != 0 if mark.absent is False else np.array(values)
    array = square(in_order(values, names, what, mark.absent), what, len(names), mark.ndim)
    diagonal = np.arange(len(array))
    array[diagonal, diagonal] = 0
    if not (np.isfinite(array) | (array == mark.absent)).all():
        raise InputError(f"{what} must not hold NaN or infinity; mark untested pairs with `known`")
    if mark.holds == "sign":
        return np.asarray(np.sign(array), np.int8)
    if mark.holds == "mutual":
        return np.asarray((array != 0) | (array.T != 0))
    return array.astype(np.bool_) if mark.absent is False else array
