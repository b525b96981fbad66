"""The speed of `coupling`, and the tables of docs/coupling.md: pytest benchmarks/test_coupling.py -s"""

import os
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import lagbench as lb

SHAPES = ["linear", "cyclic", "bifurcating", "trifurcating", "converging"]
METHODS = ["coupling", "granger", "tree_ensemble", "bayesian_var"]
# None of these seeds was used to develop the method.
SEEDS = range(2000, 2050)


def measured(method, datasets, metric):
    return np.array([lb.score(lb.discover(method, data), data, metric)[metric] for data in datasets])


def row(name, columns):
    cells = (f"{np.mean(values):.3f} ± {1.96 * stats.sem(values):.3f}" for values in columns)
    print(f"\n| {name} | {' | '.join(cells)} |", end="")


def circuits(shapes=SHAPES, error=0.05, **settings):
    observe = [f"pseudotime[error={error}]", "noise[ratio=0.2]"]
    sizes = {"n_realizations": 1000, "observe": observe, **settings}
    return [lb.generate("circuit", seed=seed, shape=shapes[seed % len(shapes)], **sizes) for seed in SEEDS]


@pytest.mark.parametrize(("n_nodes", "n_steps"), [(10, 1000), (100, 5000)])
def test_speed(race, n_nodes, n_steps):
    data = lb.generate("var", n_nodes=n_nodes, n_steps=n_steps)
    edges, _ = race(f"coupling, {n_nodes} × {n_steps:,}", lambda: lb.discover("coupling", data), {})
    assert lb.score(edges, data)["skill"] > 0.9


def test_speed_in_pseudotime(race):
    data = lb.generate("circuit", n_nodes=100, n_realizations=5000, observe="pseudotime[error=0.03]")
    edges, _ = race("coupling in pseudotime, 100 × 5,000", lambda: lb.discover("coupling", data), {})
    assert lb.score(edges, data)["auroc"] > 0.7


def test_directness_table():
    datasets = circuits(decoys=4)
    row("Direct against indirect", [measured(method, datasets, "direct_auroc") for method in METHODS])
    against_decoys = []
    for data in datasets:
        from_decoys = np.array(["decoy" in name for name in data.truth.names])[:, None]
        truth = lb.Truth(data.truth.adjacency, data.truth.names, known=data.truth.adjacency | from_decoys)
        against_decoys.append(lb.Dataset(data.series, truth))
    aurocs = [measured(method, against_decoys, "auroc") for method in METHODS]
    row("Direct against decoys", aurocs)
    assert aurocs[0].mean() > 0.5


def test_branching_table():
    for shape in ("bifurcating", "trifurcating"):
        whole, single = circuits([shape]), circuits([shape], select="fate")
        for method in METHODS[:2]:
            both = [measured(method, datasets, "skill") for datasets in (whole, single)]
            row(f"{shape}, {method}", [*both, both[0] - both[1]])
        assert {data.series.n_samples for data in whole + single} == {1000}


@pytest.mark.skipif("LAGBENCH_DATA" not in os.environ, reason="needs the public data sets")
def test_beeline_table():
    folders = sorted(Path(os.environ["LAGBENCH_DATA"]).glob("beeline_2019/inputs/*/*/*_2000_1"))
    assert len(folders) == 10
    readings = [[lb.read(folder, seed=seed) for seed in range(10)] for folder in folders]
    table = np.array(
        [[measured(method, each, "average_precision") for method in METHODS] for each in readings]
    )
    for name, scores in [
        *zip([folder.parent.name for folder in folders], table, strict=True),
        ("Mean", table.mean(0)),
    ]:
        row(name, scores)


def cells(n_genes, n_cells, n_regulators):
    """Regulators that switch along two lineages, and genes that follow three of them each."""
    rng = np.random.default_rng(0)
    values = 0.6 * rng.normal(size=(n_cells, n_genes))
    times = np.tile(np.linspace(0, 1, n_cells // 2), 2)[:, None]
    values[:, :n_regulators] += np.tanh(8 * (times - rng.random(n_regulators)))
    for gene in range(n_regulators, n_genes):
        values[:, gene] += np.tanh(values[:, rng.integers(n_regulators, size=3)] @ rng.normal(size=3))
    names = [f"g{gene}" for gene in range(n_genes)]
    return lb.Series(np.split(values, 2), names, "pseudotime", sources=names[:n_regulators])


@pytest.mark.filterwarnings("ignore::lagbench.LagbenchWarning")
def test_speed_on_single_cells(race):
    series = cells(1200, 2500, 150)
    # GRNBoost2 fits each target apart, so it gets an eighth of them, and its time is multiplied.
    some = series.take_variables(range(150))
    race(
        "coupling, 1,200 genes × 2,500 cells, 150 regulators",
        lambda: lb.discover("coupling", series),
        {"GRNBoost2": lambda: lb.discover("grnboost2", some)},
        goal=30,
        peer_share=1 / 8,
    )
