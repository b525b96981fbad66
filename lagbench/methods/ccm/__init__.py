"""Convergent cross mapping."""

from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from lagbench.core.arrays import Floats, Ints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import InputError, TooShort
from lagbench.core.fields import per_pair, per_variable
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.core.threads import map_costly
from lagbench.methods._shared.lags import past_lags, require_rows, rows_with_context, standard_columns
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.neighbours.kd_tree import lane_table, search_seconds
from lagbench.methods._shared.size_limits import require_room
from lagbench.methods._shared.sources import from_sources
from lagbench.methods.ccm.cross_map import Embedding

_SIMPLEX_DIMENSIONS = range(2, 9)
_SIMPLEX_VECTORS = 2000
_SMALLEST_LIBRARY = 10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CrossMap(EdgeScores):
    """Also each variable's dimension, and the skill `curve[source, target, k]` at `libraries[k]`."""

    dimensions: Ints = field(metadata=per_variable(0))
    curve: Floats | None = field(default=None, metadata=per_pair(np.nan))
    libraries: tuple[int, ...] = ()


@register.method(
    assumes=["pairwise", "deterministic", "stationary"],
    paper="Sugihara et al. (2012), Science 338:496",
    tune={"dimension": [2, 3, 5, "auto"]},
)
def ccm(
    series: Series,
    *,
    dimension: PositiveInt | Literal["auto"] = 3,
    delay: PositiveInt = 1,
    exclusion: NonNegativeInt = 0,
    score: Literal["skill", "convergence"] = "skill",
    libraries: Annotated[int, Field(ge=2, le=100)]
    | Annotated[list[PositiveInt], Field(min_length=1, max_length=100)]
    | None = None,
    samples: PositiveInt = 20,
    horizon: PositiveInt | None = None,
    rng: np.random.Generator,
) -> CrossMap:
    """How well a source is rebuilt from the delay embedding of a target.

    The score of i → j is the correlation of i with its estimates from the nearest neighbours in the embedding
    of j.

    Parameters
    ----------
    dimension
        The coordinates of the embedding. "auto" takes, for each variable, the number from 2 to 8 with which
        simplex projection forecasts it best, judged on about 2,000 random vectors.
    delay
        The coordinates are this many horizons apart.
    exclusion
        Vectors of one realization within this many steps are no neighbours. Without it, smooth series show
        skill although they are unrelated.
    score
        "skill" at the full library, or "convergence": that skill minus the one at the smallest library.
    libraries
        Also compute the convergence curve. Give a list of library sizes, or a number of sizes that are spaced
        geometrically from 10. There may be 100, and the full library always comes last.
    samples
        The random libraries of each size, drawn without replacement. Every vector is estimated from each.
    horizon
        The samples in one step of `delay`, and how far "auto" forecasts. The default is the series' own.
    """
    series = at_common_level(series)
    ahead = int(past_lags(series, 1, horizon)[0])
    embedder = _Embedder(series, delay * ahead, exclusion, rng)
    size, targets = series.n_variables, range(series.n_variables)
    dimensions = embedder.best_dimensions(ahead) if dimension == "auto" else [dimension] * size
    counts = [len(embedder.rows(each)) for each in dimensions]
    if libraries is None and score == "convergence":
        libraries = 2
    sizes = _library_sizes(libraries, embedder.fewest_vectors(max(dimensions)), max(counts))
    require_room(size, len(sizes))
    values, seed = lane_table(embedder.columns[series.source_mask]), rng.integers(2**63)
    n_sources = int(series.source_mask.sum())

    def into(target: int) -> Floats:
        embedding = embedder.embed(target, dimensions[target], embedder.rows(dimensions[target]))
        if libraries is None:
            return embedding.skill(values)[:n_sources, None]
        return embedding.curve(values, sizes, samples, np.random.default_rng(seed))[:n_sources]

    once = sum(
        search_seconds(n, e, e + 1) + n_sources * n * e * 2e-10
        for n, e in zip(counts, dimensions, strict=True)
    )
    curve = np.stack(map_costly(into, targets, once * (1 + samples * (len(sizes) - 1) / 2)), axis=1)
    curve = from_sources(series.source_mask, curve, 0)
    curve[targets, targets] = np.nan
    return CrossMap(
        curve[..., -1] - (curve[..., 0] if score == "convergence" else 0),
        series.names,
        dimensions=np.array(dimensions),
        curve=None if libraries is None else curve,
        libraries=() if libraries is None else tuple(sizes.tolist()),
    )


def _library_sizes(wanted: int | list[int] | None, fewest: int, full: int) -> Ints:
    """Rising sizes that end with the full library."""
    if isinstance(wanted, int):
        smallest = max(fewest, min(_SMALLEST_LIBRARY, full // 2))
        wanted = [round(size) for size in np.geomspace(smallest, full, wanted).tolist()]
    if wanted and min(wanted) < fewest:
        raise InputError(f"ccm: libraries should hold {fewest} vectors or more; got {min(wanted)}")
    return np.array(sorted({min(int(size), full) for size in wanted or ()} | {full}))


class _Embedder:
    """What the embeddings of all variables share."""

    def __init__(self, series: Series, spacing: int, exclusion: int, rng: np.random.Generator) -> None:
        self.series, self.spacing = series, spacing
        self.longest = int(series.lengths.max())
        self.exclusion = min(exclusion, self.longest)
        self.columns = standard_columns(series)
        # A gap after each realization keeps the exclusion window within it.
        gaps = series.sample_realizations() * float(self.exclusion)
        self.times = np.arange(series.n_samples, dtype=np.float64) + gaps
        self._shuffled = rng.permutation(series.n_samples)
        self.rows = cache(self._rows)

    def fewest_vectors(self, dimension: int) -> int:
        return dimension + 1 + min(2 * self.exclusion + 1, self.longest)

    def embed(self, variable: int, dimension: int, rows: Ints) -> Embedding:
        lags = np.arange(dimension) * self.spacing
        return Embedding(self.columns[variable], rows, lags, self.times, self.exclusion)

    def best_dimensions(self, ahead: int) -> list[int]:
        """For each variable, the dimension in which simplex projection best forecasts it."""
        options = {}
        for dimension in _SIMPLEX_DIMENSIONS:
            try:
                options[dimension] = self.rows(dimension, ahead)[: _SIMPLEX_VECTORS + 2 * self.exclusion]
            except TooShort:
                break
        if len(options) < 2:
            return [_SIMPLEX_DIMENSIONS[0]] * self.series.n_variables

        def best(variable: int) -> int:
            own = lane_table(self.columns[variable, None, ahead:])
            return max(options, key=lambda each: self.embed(variable, each, options[each]).skill(own)[0])

        seconds = sum(search_seconds(len(rows), each, each + 1) for each, rows in options.items())
        return map_costly(best, range(self.series.n_variables), seconds * self.series.n_variables)

    def _rows(self, dimension: int, ahead: int = 0) -> Ints:
        """Shuffled, so that ties between neighbours do not go to those close in time."""
        rows = rows_with_context(self.series, (dimension - 1) * self.spacing, ahead)
        require_rows(len(rows), self.fewest_vectors(dimension), f"an embedding in {dimension} dimensions")
        usable = np.zeros(self.series.n_samples, np.bool_)
        usable[rows] = True
        return self._shuffled[usable[self._shuffled]]
