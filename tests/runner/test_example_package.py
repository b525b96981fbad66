import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from tests.runner.helpers import start, write

PACKAGE = Path(__file__).parents[2] / "examples" / "lagbench-example"


@pytest.mark.slow
def test_an_installed_package_adds_every_kind_and_a_broken_one_spoils_nothing(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=PACKAGE, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    write(site / "broken-1.dist-info" / "METADATA", "Name: broken\nVersion: 1\n")
    write(site / "broken-1.dist-info" / "entry_points.txt", "[lagbench.metrics]\nbroken = missing_module:f\n")
    process = start(tmp_path, "run", "relays", "--jobs", 1, env=os.environ | {"PYTHONPATH": str(site)})
    said = process.communicate()[1]
    assert process.returncode == 0, said
    assert "the installed metric 'broken'" in said
    means = pd.read_csv(tmp_path / "results" / "results.csv").groupby("method")[["skill", "top_edge"]].mean()
    assert means.loc["rank_correlation"].min() > 0.9
    assert means.loc["random"].max() < 0.6
    assert "lagbench-example" in (tmp_path / "results" / "leaderboard.json").read_text()
