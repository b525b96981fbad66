"""Reading files, beside the few lines of pandas or anndata that one would write instead."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import lagbench as lb
from lagbench.io import read_edges


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "digits"), [(500, 10, 17), (100_000, 20, 17), (100_000, 20, 6)]
)
def test_table(race, tmp_path, n_rows, n_columns, digits):
    path, values = tmp_path / "table.csv", np.random.default_rng(0).normal(size=(n_rows, n_columns))
    pd.DataFrame(values).add_prefix("v").to_csv(path, index_label="time", float_format=f"%.{digits}g")

    def with_pandas(precision):
        return lambda: pd.read_csv(path, index_col=0, float_precision=precision).sort_index().to_numpy()

    ours, theirs = race(
        f"read a {n_rows:,} × {n_columns} table of {digits} digits",
        lambda: lb.read(path),
        {"pandas, exact": with_pandas("round_trip"), "pandas, last digit inexact": with_pandas(None)},
    )
    assert np.array_equal(ours.series.values, theirs["pandas, exact"])


@pytest.mark.parametrize("n_dates", [400, 50_000])
def test_long_table(race, tmp_path, n_dates):
    path, values = tmp_path / "long.csv", np.random.default_rng(0).normal(size=(n_dates, 20))
    dates = pd.date_range("2001", periods=n_dates, freq="h", name="date")
    pd.DataFrame(values, dates).add_prefix("v").reset_index().melt("date").to_csv(path, index=False)

    def with_pandas():
        long = pd.read_csv(path, parse_dates=["date"], float_precision="round_trip")
        return long.pivot(index="date", columns="variable", values="value")

    ours, theirs = race(
        f"read a long table of {n_dates:,} dates × 20", lambda: lb.read(path), {"pandas, exact": with_pandas}
    )
    assert np.array_equal(ours.series.values, theirs["pandas, exact"][list(ours.series.names)])


@pytest.mark.parametrize(("n_genes", "n_cells"), [(20, 2000), (500, 5000)])
def test_beeline(race, tmp_path, n_genes, n_cells):
    rng = np.random.default_rng(0)
    cells = [f"cell{index}" for index in range(n_cells)]
    expression = pd.DataFrame(
        rng.random((n_genes, n_cells)), [f"g{index}" for index in range(n_genes)], cells
    )
    expression.to_csv(tmp_path / "ExpressionData.csv")
    pd.DataFrame({"PseudoTime": rng.random(n_cells)}, cells).to_csv(tmp_path / "PseudoTime.csv")

    def with_pandas():
        order = pd.read_csv(tmp_path / "PseudoTime.csv", index_col=0).sort_values("PseudoTime").index
        return pd.read_csv(tmp_path / "ExpressionData.csv", index_col=0)[order].to_numpy().T

    ours, theirs = race(
        f"read BEELINE's files, {n_genes} genes × {n_cells:,} cells",
        lambda: lb.read(tmp_path),
        {"pandas": with_pandas},
    )
    assert np.allclose(ours.series.values, theirs["pandas"])


def test_h5ad(race, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "cells.h5ad"
    counts = sparse.random_array((20_000, 5000), density=0.05, format="csr", dtype=np.float32, rng=rng)
    data = anndata.AnnData(counts, layers={"spliced": counts, "unspliced": counts})
    data.obs["dpt_pseudotime"] = rng.random(20_000)
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad(path)
    genes = list(data.var_names[::100])

    def with_anndata():
        loaded = anndata.read_h5ad(path)
        return loaded.X[:, loaded.var_names.get_indexer(genes)].toarray()[
            np.argsort(loaded.obs["dpt_pseudotime"])
        ]

    ours, theirs = race(
        "read 50 of 5,000 genes × 20,000 cells, three layers",
        lambda: lb.read(path, genes=genes),
        {"anndata": with_anndata},
    )
    assert np.array_equal(ours.series.values, theirs["anndata"])


def test_ranking(race, tmp_path):
    path, names = tmp_path / "edges.csv", [f"g{index}" for index in range(500)]
    lb.EdgeScores(np.random.default_rng(0).random((500, 500)), tuple(names)).to_frame().to_csv(
        path, index=False
    )

    def with_pandas():
        return pd.read_csv(path).pivot(index="source", columns="target", values="score").loc[names, names]

    ours, theirs = race("read 249,500 ranked edges", lambda: read_edges(path, names), {"pandas": with_pandas})
    assert np.allclose(ours.scores, theirs["pandas"], equal_nan=True)
