"""What the likelihood-free methods share: simulating data like the observed, and summarising each pair."""

from typing import Annotated

import numpy as np

from lagbench.core.arrays import Bools, Floats, Ints, off_diagonal
from lagbench.core.errors import InputError, NotApplicable
from lagbench.core.limits import MAX_VALUES
from lagbench.core.parameters import PluginOf
from lagbench.core.plugin import Configured
from lagbench.core.progress import tracked
from lagbench.core.resolve import PluginLike, resolve
from lagbench.core.series import Series
from lagbench.methods._shared.blas import covariance_of
from lagbench.methods._shared.lags import require_rows, rows_with_context
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.size_limits import require_at_most

Simulator = Annotated[PluginLike, PluginOf("generator")]

_RIDGE = 1e-9


class Experiment:
    """Repeats of the observed experiment on a generator, as `[pair, summary]` for each possible edge."""

    def __init__(
        self, series: Series, simulator: PluginLike, n_simulations: int, lags: int, horizon: int | None
    ) -> None:
        generator = resolve("generator", simulator)
        if series.clock != "time":
            raise NotApplicable("the simulator runs in true time, and this series is in pseudotime")
        size, lengths, horizon = series.n_variables, series.lengths, horizon or series.horizon
        self._present = rows_with_context(series, horizon + lags - 1)
        self._back = horizon + np.arange(lags)
        require_rows(len(self._present), size * (lags + 1) + 4, "the summaries")
        n_values = n_simulations * len(lengths) * int(lengths.max()) * size
        require_at_most(
            n_values, MAX_VALUES, "simulated values", "keep fewer samples, or simulate less often"
        )
        self._seen = np.arange(lengths.max()) < lengths[:, None]
        self.pairs = off_diagonal(size) & series.source_mask[:, None]
        self.observed = self._summaries(at_common_level(series).standardized().values)
        self._generator = _sized(generator, size)
        self.takes_graph = _graph_is_open(generator) and self._generator.settings.get("n_nodes", size) == size

    def simulate(self, chances: Floats, count: int, rng: np.random.Generator) -> tuple[Bools, Floats]:
        """`edges[simulation, pair]` and their summaries, for graphs with these edge probabilities.

        A generator that takes no graph, or was given one, draws its own, and its variables are shuffled.
        """
        simulations = [self._simulate_one(chances, rng) for _ in tracked(range(count))]
        edges, summaries = (np.array(part) for part in zip(*simulations, strict=True))
        if edges.all() or not edges.any():
            raise NotApplicable(
                f"the simulator {self._generator} must give both pairs with edges and pairs without; "
                f"{count} simulations did not"
            )
        return edges, summaries

    def _simulate_one(self, chances: Floats, rng: np.random.Generator) -> tuple[Bools, Floats]:
        import networkx as nx

        size, plugin = len(self.pairs), self._generator.plugin
        settings = {**self._generator.parameters}
        if self.takes_graph:
            settings["graph"] = graph = nx.empty_graph(size, nx.DiGraph)
            graph.add_edges_from(np.argwhere(self.pairs)[rng.random(len(chances)) < chances].tolist())
        system = Configured(plugin, settings)(rng=rng)
        if len(system.truth.names) != size:
            raise NotApplicable(
                f"the simulator {plugin.name} has {len(system.truth.names)} variables; the series has {size}"
            )
        order = np.arange(size) if self.takes_graph else rng.permutation(size)
        values = system.simulate(*self._seen.shape, rng).values[self._seen]
        return system.truth.adjacency[order][:, order][self.pairs], self._summaries(values[:, order])

    def matrix(self, values: np.ndarray, absent: float) -> np.ndarray:
        """Spread values that are indexed by pair over `[source, target]`."""
        spread = np.full(self.pairs.shape + values.shape[1:], absent, dtype=values.dtype)
        spread[self.pairs] = values
        return spread

    def _summaries(self, values: Floats) -> Floats:
        """Sizes of correlations and partial correlations, which no change of units or sign affects."""
        size = values.shape[1]
        centred = np.subtract(values.T, values.mean(axis=0)[:, None], order="C")
        n_past = size * len(self._back)

        def table(rows: Ints) -> Floats:
            past = np.concatenate([centred.take(rows - lag, axis=1) for lag in self._back])
            return np.concatenate([past, past[:size] ** 2, centred.take(rows, axis=1)])

        gram = covariance_of(table, self._present)
        spread = np.sqrt(gram.diagonal()) + 1e-100
        gram = gram / np.outer(spread, spread) + _RIDGE * np.eye(len(gram))
        linear, noise = _partial_squares(gram, n_past, size)
        curved = _partial_squares(gram, n_past + size, size)[0][-size:]
        linear = linear.reshape(-1, size, size).sum(axis=0)
        squares = gram[:, -size:] ** 2
        own = np.broadcast_to(squares[:size].diagonal(), (size, size))
        directed = [linear, curved, squares[:size], own]
        columns = [*directed, *(summary.T for summary in directed), squares[-size:], noise]
        return np.sqrt(np.abs(np.array(columns)[:, self.pairs].T))


def _graph_is_open(generator: Configured) -> bool:
    return "graph" in generator.plugin.signature.parameters.keys() - generator.parameters


def _sized(generator: Configured, size: int) -> Configured:
    """Set `n_nodes` so that the system has `size` variables, with those that it adds, such as decoys."""
    import networkx as nx

    if "n_nodes" not in generator.plugin.signature.parameters:
        return generator
    try:
        graph = {"graph": nx.path_graph(size, nx.DiGraph)} if _graph_is_open(generator) else {}
        settings = {**resolve("generator", generator, {"n_nodes": size}).parameters, **graph}
        trial = Configured(generator.plugin, settings)(rng=np.random.default_rng(0))
        return resolve("generator", generator, {"n_nodes": 2 * size - len(trial.truth.names)})
    except InputError as error:
        raise NotApplicable(f"the simulator cannot have {size} variables: {error}") from None


def _partial_squares(gram: Floats, n_inputs: int, size: int) -> tuple[Floats, Floats]:
    """Squared partial correlations of the first columns with the last `size`, and among the residuals."""
    inverse = np.linalg.inv(gram[:n_inputs, :n_inputs])
    weights = inverse @ gram[:n_inputs, -size:]
    left = gram[-size:, -size:] - gram[-size:, :n_inputs] @ weights
    explained, noise = weights**2 / inverse.diagonal()[:, None], np.maximum(left.diagonal(), _RIDGE)
    return explained / (explained + noise), left**2 / np.outer(noise, noise)
