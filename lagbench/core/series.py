"""The data that a method sees."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lagbench.core.arrays import Bools, Floats, Ints, as_floats, over_observed, read_only
from lagbench.core.errors import InputError, unknown_name
from lagbench.core.fields import marks_of, per_sample
from lagbench.core.names import Positions, Unordered, by_name, checked_names, column_names, indices_of

if TYPE_CHECKING:
    import pandas as pd

Clock = Literal["time", "pseudotime", "snapshots"]

# Neighbouring cells in pseudotime differ by noise, so methods look this share of a lineage ahead.
PSEUDOTIME_HORIZON = 0.05


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Series:
    """Realizations of one system: read-only `(time, variable)` arrays of any lengths.

    `values` holds all realizations one below the other, and realization r is `values[bounds[r]:bounds[r +
    1]]`. `has_holes` says whether any value is missing.

    Parameters
    ----------
    realizations
        One array or several. NaN marks a value that was not observed.
    names
        The variables' names.
    clock
        "time"; "pseudotime" for cells in an estimated order; "snapshots" for cells in no order.
    times
        Each sample's time, pseudotime or time of capture, as one array for each realization.
    sources
        The variables that may be causes.
    **others
        Any further field of the class, by name.
    """

    realizations: tuple[Floats, ...] = field(metadata=per_sample(np.nan, by_variable=True))
    names: tuple[str, ...]
    clock: Clock
    times: tuple[Floats, ...] | None = field(metadata=per_sample(np.nan))
    sources: tuple[str, ...] | None
    _: KW_ONLY

    if TYPE_CHECKING:

        @property
        def values(self) -> Floats:
            """All realizations, one below the other. `realizations` are views of it."""

        @property
        def bounds(self) -> Ints:
            """Realization r is `values[bounds[r]:bounds[r + 1]]`."""

        @property
        def has_holes(self) -> bool:
            """Whether any value is missing."""

        @property
        def _joined(self) -> dict[str, NDArray[Any]]:
            """The other fields that run over the samples, joined like `values`."""

    def __init__(
        self,
        realizations: ArrayLike | Iterable[ArrayLike],
        names: Iterable[str] | None = None,
        clock: Clock = "time",
        times: Iterable[ArrayLike] | None = None,
        sources: Iterable[str] | None = None,
        **others: Any,
    ) -> None:
        parts = _as_parts(realizations)
        names = column_names(parts[0]) if names is None and len(parts) else names
        if isinstance(parts, np.ndarray):
            values, lengths = parts.copy().reshape(-1, parts.shape[2]), [parts.shape[1]] * len(parts)
        else:
            if any(hasattr(part, "dims") for part in parts):
                raise InputError(
                    "an xarray names its axes, which a Series cannot use; use lb.read(array).series"
                )
            if hasattr(parts[0], "columns"):
                names = checked_names(names, len(parts[0].columns))
                parts = [_frame_values(part, names) for part in parts]
            values, lengths = _joined(parts)
        given = {"names": names, "clock": clock, "times": times, "sources": sources, **others}
        for name, mark in marks_of(Series).items():
            if given.get(name) is not None:
                given[name] = _joined_field(given[name], name, lengths, values.shape[1:] * mark.axes)
        self._hold(values, lengths, given)
        if times is not None and clock != "snapshots":
            _require_order(self)

    @classmethod
    def adopting(cls, values: Floats, lengths: Sequence[int] | Ints, **others: Any) -> "Series":
        """Take over realizations that lie one below the other, without a copy. Nobody may change them.

        Parameters
        ----------
        values
            `[sample, variable]`.
        lengths
            The samples in each realization.
        **others
            The remaining fields, as `joined_fields` gives them.
        """
        series = object.__new__(cls)
        series._hold(values, lengths, others)
        return series

    def joined_fields(self) -> dict[str, Any]:
        """All fields but the realizations. One with an array for each realization is joined like `values`."""
        return {name: self._joined.get(name, getattr(self, name)) for name in _OTHER_FIELDS}

    def _hold(self, values: Floats, lengths: Sequence[int] | Ints, given: dict[str, Any]) -> None:
        for name in given.keys() - _OTHER_FIELDS:
            raise unknown_name("field of a series:", name, _OTHER_FIELDS)
        state = {**dict.fromkeys(_OTHER_FIELDS), "clock": "time", **given}
        if state["clock"] not in get_args(Clock):
            raise unknown_name("clock", str(state["clock"]), get_args(Clock))
        values = read_only(np.ascontiguousarray(values, dtype=np.float64))
        bounds = read_only(np.append(0, np.cumsum(lengths, dtype=np.int64)))
        if values.ndim != 2 or not values.size or bounds[-1] != len(values) or np.min(lengths) < 1:
            raise InputError(f"cannot cut values of shape {values.shape} into these realizations")
        names = tuple(state["names"]) if isinstance(state["names"], Unordered) else state["names"]
        state["names"] = names = checked_names(names, values.shape[1])
        state["has_holes"] = not np.isfinite([values.min(), values.max()]).all()
        if state["has_holes"]:
            _refuse_infinity(values, bounds, names)
            # A NaN has many spellings in bits, and the data id reads the bits.
            values = read_only(np.where(np.isnan(values), np.nan, values))
        if state["sources"] is not None:
            state["sources"] = tuple(
                names[at] for at in np.unique(indices_of(state["sources"], names, "source"))
            )
        joined = {}
        for name, mark in marks_of(Series).items():
            if state.get(name) is not None:
                joined[name] = read_only(np.ascontiguousarray(state[name], type(mark.absent)))
                if not np.isfinite(joined[name]).all():
                    raise InputError(f"{name} must be finite")
                state[name] = _split(joined[name], bounds)
        vars(self).update(
            state, realizations=_split(values, bounds), values=values, bounds=bounds, _joined=joined
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Series.adopting, **self.joined_fields()), (self.values, self.lengths)

    def __repr__(self) -> str:
        return (
            f"Series({self.n_variables} variables, {self.n_realizations} realizations, "
            f"{self.n_samples} samples, clock={self.clock!r})"
        )

    @property
    def n_variables(self) -> int:
        """The number of variables."""
        return len(self.names)

    @property
    def n_realizations(self) -> int:
        """The number of realizations."""
        return len(self.realizations)

    @property
    def n_samples(self) -> int:
        """The number of samples in all realizations together."""
        return len(self.values)

    @property
    def lengths(self) -> Ints:
        """The number of samples in each realization."""
        return np.diff(self.bounds)

    @property
    def horizon(self) -> int:
        """The automatic look-ahead in samples: 1 in true time, 5% of the mean lineage in pseudotime."""
        if self.clock != "pseudotime":
            return 1
        return max(1, round(PSEUDOTIME_HORIZON * self.n_samples / self.n_realizations))

    @property
    def is_mostly_tied(self) -> bool:
        """Whether most samples lie in ties of more than `horizon`, within which a lag would stay."""
        begins = np.flatnonzero((self.sample_steps() == 0) | (np.diff(self.sample_times(), prepend=0) != 0))
        sizes = np.diff(begins, append=self.n_samples)
        return bool(2 * sizes[sizes > self.horizon].sum() > self.n_samples)

    @cached_property
    def observed(self) -> Bools:
        """Which of `values` are there. The others are NaN."""
        return read_only(~np.isnan(self.values))

    @cached_property
    def source_mask(self) -> Bools:
        """Which variables may be causes."""
        allowed = set(self.names if self.sources is None else self.sources)
        return read_only(np.array([name in allowed for name in self.names]))

    def with_values(self, values: Floats) -> "Series":
        """Return the same series with other numbers in place of `values`.

        Parameters
        ----------
        values
            `[sample, variable]`, of the same shape.
        """
        return self._with(np.array(as_floats(values, "a series"), order="C"))

    def standardized(self) -> "Series":
        """Give each variable mean 0 and variance 1 over all realizations together. Constants become 0."""
        # Starting from a sample makes a constant exactly 0, and the rescaling keeps squares in range.
        first = self.observed.argmax(axis=0) if self.has_holes else 0
        values = self.values - self.values[first, np.arange(self.n_variables)]
        reach = np.fmax.reduce(np.abs(values), axis=0)
        values /= np.where(reach > 0, reach, 1.0)
        values -= over_observed(np.mean, values)
        values /= np.where(reach > 0, over_observed(np.std, values), 1.0)
        return self._with(values)

    def take_variables(self, indices: Sequence[int] | Ints) -> "Series":
        """Keep these variables, in this order.

        Parameters
        ----------
        indices
            Their positions.
        """
        names = tuple(self.names[index] for index in indices)
        sources = None if self.sources is None else tuple(set(names).intersection(self.sources))
        columns = {
            name: array.take(indices, axis=1) for name, array in self._joined.items() if array.ndim > 1
        }
        return self._with(self.values.take(indices, axis=1), names=names, sources=sources, **columns)

    def take_realizations(self, indices: Sequence[int] | Ints) -> "Series":
        """Keep these realizations, in this order.

        Parameters
        ----------
        indices
            Their positions.
        """
        at = np.asarray(indices, dtype=np.int64)
        lengths = self.lengths[at]
        shifts = self.bounds[:-1][at] - (np.cumsum(lengths) - lengths)
        return self.take_samples(np.arange(lengths.sum()) + np.repeat(shifts, lengths), lengths)

    def take_samples(self, rows: Ints, lengths: Sequence[int] | Ints | None = None) -> "Series":
        """Keep some samples.

        Parameters
        ----------
        rows
            Their rows in `values`.
        lengths
            Cut them into realizations of these lengths. By default each stays in its own realization.
        """
        if lengths is None:
            lengths = np.unique(self.sample_realizations()[rows], return_counts=True)[1]
        kept = {name: array[rows] for name, array in self._joined.items()}
        return Series.adopting(self.values.take(rows, axis=0), lengths, **self.joined_fields() | kept)

    def sample_realizations(self) -> Ints:
        """The realization of each row of `values`."""
        return np.repeat(np.arange(self.n_realizations, dtype=np.int64), self.lengths)

    def sample_steps(self) -> Ints:
        """The step of each row of `values` within its realization."""
        return np.arange(self.n_samples, dtype=np.int64) - np.repeat(self.bounds[:-1], self.lengths)

    def sample_times(self) -> Floats:
        """The time of each row of `values`: `times`, or else its step, which for snapshots is 0."""
        if self.times is not None:
            return np.array(self._joined["times"])
        return (
            np.zeros(self.n_samples) if self.clock == "snapshots" else self.sample_steps().astype(np.float64)
        )

    def to_frame(self) -> "pd.DataFrame":
        """One row per sample and one column per variable, indexed by realization and time."""
        import pandas as pd

        levels = ["realization", "capture_time" if self.clock == "snapshots" else self.clock]
        index = pd.MultiIndex.from_arrays([self.sample_realizations(), self.sample_times()], names=levels)
        return pd.DataFrame(self.values, index=index, columns=list(self.names), copy=True)

    def _with(self, values: Floats, **changes: Any) -> "Series":
        return Series.adopting(values, self.lengths, **self.joined_fields() | changes)


def upright(series: Series) -> Series:
    """Refuse unnamed data with so many more columns than rows that they seem to lie on their side."""
    if isinstance(series.names, Positions) and series.n_variables > 4 * series.lengths.max():
        raise InputError(
            "the rows of the data seem to be variables, not times; "
            "read them with transpose=true or transpose=false"
        )
    return series


_OTHER_FIELDS = tuple(spec.name for spec in fields(Series))[1:]


def _split(values: Floats, bounds: Ints) -> tuple[Floats, ...]:
    lengths = np.diff(bounds)
    if (lengths == lengths[0]).all():
        return tuple(values.reshape(len(lengths), -1, *values.shape[1:]))
    return tuple([values[start:stop] for start, stop in pairwise(bounds.tolist())])


def _as_parts(data: Any) -> list[Any] | Floats:
    """A list of realizations that are yet to be checked, or a filled array of three dimensions."""
    if hasattr(data, "columns") or hasattr(data, "dims"):
        return [data]
    if not hasattr(data, "__array__") and isinstance(data, Iterable):
        parts = data = list(data)
        if not parts:
            raise InputError("a series needs at least one realization")
        is_row = isinstance(parts[0], list | tuple) and all(map(np.isscalar, parts[0]))
        if not is_row:
            return parts
    array = as_floats(data, "a series")
    return array if array.ndim == 3 and array.size else [array]


def _frame_values(frame: Any, names: tuple[str, ...]) -> Any:
    """Every column becomes a variable, so a frame that says more than that needs the reader."""
    if not hasattr(frame, "iloc") and hasattr(frame, "__arrow_c_stream__"):
        import pyarrow as pa

        frame = pa.table(frame).to_pandas()
    clocks = {"time", "date", "timestamp", "pseudotime", "capture_time", "realization", "subject", "trial"}
    kinds = {dtype.kind for dtype in getattr(frame, "dtypes", ())}
    is_stacked = getattr(getattr(frame, "index", None), "nlevels", 1) > 1
    if clocks.intersection(name.lower() for name in names) or kinds & {"M", "m"} or is_stacked:
        raise InputError("this DataFrame holds times or realizations too; use lb.read(frame).series")
    return by_name(frame, names)


def _joined(given: list[Any]) -> tuple[Floats, list[int]]:
    parts = _each_as_floats(given, "a realization")
    first = parts[0].shape[1:]
    for index, part in enumerate(parts):
        if part.ndim != 2 or part.size == 0:
            raise InputError(
                f"realization {index} must be a filled (time, variable) array; got shape {part.shape}"
            )
        if part.shape[1] != first[0]:
            raise InputError(f"realization {index} has {part.shape[1]} variables; the first has {first[0]}")
    lengths = list(map(len, parts))
    return np.concatenate(parts, out=np.empty((sum(lengths), *first))), lengths


def _joined_field(given: Iterable[ArrayLike], name: str, lengths: list[int], rest: tuple[int, ...]) -> Floats:
    parts = _each_as_floats(given, name)
    if [part.shape for part in parts] != [(length, *rest) for length in lengths]:
        raise InputError(f"{name} must hold one array per realization, with one value per sample")
    return np.concatenate(parts)


def _each_as_floats(parts: Iterable[Any], what: str) -> list[Floats]:
    plain = np.dtype(np.float64)
    return [
        part if type(part) is np.ndarray and part.dtype is plain else as_floats(part, what) for part in parts
    ]


def _refuse_infinity(values: Floats, bounds: Ints, names: tuple[str, ...]) -> None:
    for row, column in np.argwhere(np.isinf(values))[:1]:
        realization = np.searchsorted(bounds, row, side="right") - 1
        raise InputError(
            f"variable {names[column]!r} is infinite at step {row - bounds[realization]} of realization "
            f"{realization}; give NaN for a value that is missing"
        )


def _require_order(series: Series) -> None:
    steps = series.sample_steps()
    for row in np.flatnonzero((np.diff(series.sample_times()) < 0) & (steps[1:] > 0))[:1] + 1:
        raise InputError(
            f"the times go back at step {steps[row]} of realization {series.sample_realizations()[row]}; "
            "sort the samples by time, or start a new realization there"
        )
    if series.is_mostly_tied:
        raise InputError(
            'most samples share their time with others, so they have no order; set clock="snapshots"'
        )
