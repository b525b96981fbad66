"""The option that a message asks for can be given in `lb.score` and in a suite."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lagbench as lb
from lagbench import InputError
from lagbench.io import read_edges
from tests.runner.helpers import run

CASES = Path(__file__).parent / "graph_cases"
CHAIN = np.eye(3, k=1, dtype=int)
FLATTERED = CASES / "unscored-pairs-flatter"


def test_an_endpoint_matrix_in_memory():
    endpoints = CHAIN.T - CHAIN
    with pytest.raises(InputError, match=r"values=endpoints.*edge_options"):
        lb.score(endpoints, CHAIN)
    assert lb.score(endpoints, CHAIN, edge_options={"values": "endpoints"})["auroc"] == 1
    with pytest.raises(InputError, match="values=endpoints"):
        lb.score(CHAIN, endpoints)
    assert lb.score(CHAIN, endpoints, values="endpoints")["auroc"] == 1
    with pytest.raises(InputError, match="return its graph"):
        lb.discover(lambda series: endpoints, np.random.default_rng(0).normal(size=(9, 3)))


def test_lingams_matrices_in_memory():
    matrices = np.stack([0 * CHAIN, -0.5 * CHAIN.T])
    with pytest.raises(InputError, match="lag_target_source"):
        lb.score(matrices, CHAIN)
    assert lb.score(matrices, CHAIN, edge_options={"orientation": "lag_target_source"})["auroc"] == 1


def test_unscored_pairs_in_the_library():
    data = lb.read(FLATTERED / "data.csv", truth=FLATTERED / "truth.csv")
    for edges in (FLATTERED / "pred.csv", read_edges(FLATTERED / "pred.csv", data.series.names)):
        with pytest.raises(InputError, match="sources="):
            lb.score(edges, data)
        for options in ({"sources": "g0,g1"}, {"tested": "sources"}):
            assert lb.score(edges, data, **options)["auroc"] == pytest.approx(0.508, abs=1e-3)


@pytest.mark.slow
def test_a_suite(tmp_path):
    flipped = pd.read_csv(FLATTERED / "pred.csv").rename(columns={"score": "Sig."})
    flipped.to_csv(tmp_path / "pred.csv", index=False)
    scenario = {"name": "s", "data": FLATTERED / "data.csv", "truth": FLATTERED / "truth.csv"}
    scenario["predictions"] = {"tool": tmp_path / "pred.csv"}

    def row(**keys):
        frame = run(
            {"methods": ["random"], "seeds": 1, "scenario": [scenario | keys]}, out=tmp_path / "out"
        ).to_frame()
        return frame.set_index("method").loc["tool"]

    assert "under read_edges.tool" in row()["reason"]
    assert "tested=sources" in row(read_edges={"tool": {"values": "scores"}})["reason"]
    for values, auroc in (("scores", 0.508), ("p_values", 0.492)):
        found = row(read_edges={"tool": {"values": values}}, read={"tested": "sources"})
        assert found["auroc"] == pytest.approx(auroc, abs=1e-3)
