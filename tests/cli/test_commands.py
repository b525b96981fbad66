import pytest
from numpy.testing import assert_array_equal

import lagbench as lb
from lagbench.cli import main


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out.strip() == lb.__version__


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ([], "switch_tree"),
        (["methods"], "assumes: linear"),
        (["methods"], "departs from its paper: "),
        (["pcmci"], "horizon=none: How many samples back"),
        (["coupling"], "developed on: "),
        (["coupling"], "role: directed; ours"),
        (["generator"], "n_nodes="),
        (["selections"], "corrected_control"),
        (["metrics"], "best: low"),
        (["suites"], "quick"),
        (["granger"], "conditional=true"),
        (["quick"], "scenarios: linear"),
    ],
)
def test_list(capsys, kind, expected):
    assert main(["list", *kind]) == 0
    assert expected in capsys.readouterr().out


def test_generate_writes_what_python_gives_and_overwrites_nothing(tmp_path, capsys):
    command = ["generate", "var[n_nodes=4]", "--out", str(tmp_path), "--seed", "3", "--n-steps", "9"]
    command += ["--select", "endpoint[fraction=0.5]", "--observe", "noise[ratio=0.2]", "--observe", "trend"]
    assert main(command) == 0
    assert "acceptance rate" in capsys.readouterr().err
    assert main([*command[:4], "--seed", "4"]) == 2
    observe = ["noise[ratio=0.2]", "trend"]
    data = lb.generate("var", seed=3, n_nodes=4, n_steps=9, select="endpoint[fraction=0.5]", observe=observe)
    assert_array_equal(lb.read(tmp_path).series.values, data.series.values)
    assert_array_equal(lb.read(tmp_path).truth.adjacency, data.truth.adjacency)


def test_export(tmp_path):
    assert main(["export", "quick", "--out", str(tmp_path), "--seeds", "2", "--scenario", "linear"]) == 0
    assert len((tmp_path / "datasets.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rnu"], "rnu"),
        (["list", "method5"], "did you mean 'methods'"),
        (["generate", "var"], "--out needs a value (see lagbench generate --help)"),
        (["list", "methods", "granger"], "unexpected argument 'granger'"),
        (["generate", "vra", "--out", "unused"], "did you mean 'var'"),
        (["generate", "var", "--out", "unused", "--n-steps", "0"], "n_steps should be"),
        (["export", "quik", "--out", "unused"], "did you mean 'quick'"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(capsys, arguments, message):
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
