import pytest

import lagbench as lb
from lagbench.cli import main


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("run")
    scenario = {"name": "linear", "generator": "var[n_nodes=6]", "n_steps": 200}
    lb.run({"seeds": 6, "methods": ["granger[lags=2]", "random"], "scenario": [scenario]}, out=path, jobs=1)
    return path


def test_report_writes_elsewhere_by_another_metric(folder, tmp_path, capsys):
    options = ["--metric", "auroc", "--figures", "svg", "--manual", "manual/"]
    assert main(["report", str(folder), "--out", str(tmp_path), *options]) == 0
    assert b'<a href="manual/">' in (tmp_path / "index.html").read_bytes()
    assert "granger[lags=2]" in capsys.readouterr().out
    assert (tmp_path / "leaderboard.csv").read_text().startswith("rank,method,auroc,low,high")
    assert (tmp_path / "figures/heat_map.svg").exists()


def test_report_repeats_what_the_run_wrote(folder, tmp_path):
    assert main(["report", str(folder), "--out", str(tmp_path)]) == 0
    assert (tmp_path / "index.html").read_bytes() == (folder / "index.html").read_bytes()


def test_report_writes_a_table_for_a_paper(folder, tmp_path):
    options = (
        "--metric auroc --metric skill --method random --method granger[lags=2] --column linear --spread se"
    )
    more = ["--latex-name", "granger[lags=2]", "$G_2$", "--name", "random", "A, B", "--caption", "One, two."]
    assert main(["report", str(folder), "--out", str(tmp_path), *options.split(), *more]) == 0
    assert (tmp_path / "leaderboard.tex").read_text() == lb.rank(folder).to_latex(
        metrics=["auroc", "skill"],
        methods=["random", "granger[lags=2]"],
        columns="linear",
        spread="se",
        latex_names={"granger[lags=2]": "$G_2$"},
        names={"random": "A, B"},
        caption="One, two.",
    )
    assert (tmp_path / "leaderboard.csv").read_text().startswith("rank,method,auroc")


def test_compare_answers_in_words_or_names_the_mistake(folder, capsys):
    assert main(["compare", str(folder), "random", "granger[lags=2]"]) == 0
    assert "random is worse than granger[lags=2]" in capsys.readouterr().out
    assert main(["compare", str(folder), "random", "granger[lag=2]"]) == 2
    assert "did you mean 'granger[lags=2]'" in capsys.readouterr().err


def test_python_takes_a_function_for_its_label_and_refuses_a_frame(folder):
    def random(series): ...

    assert lb.compare(folder, random, "granger[lags=2]").overall.verdict == "worse"
    with pytest.raises(lb.InputError, match="got DataFrame"):
        lb.rank(lb.load(folder).to_frame())
