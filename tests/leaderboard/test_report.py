import csv
import json
from html import escape

import numpy as np
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from lagbench import InputError
from lagbench.leaderboard import check_folder, rank, write_report
from lagbench.leaderboard.analysis.diagnostics import calibration
from lagbench.leaderboard.analysis.paired_runs import Runs
from lagbench.leaderboard.report import FILES
from tests.leaderboard.made_up import AWKWARD, full_suite, noisy, results_of, specs_of, three_tracks
from tests.leaderboard.pdflatex import compiled


@pytest.fixture(scope="module")
def awkward():
    return full_suite(AWKWARD, scenarios=4, seeds=3)


@pytest.fixture(scope="module")
def folder(awkward, tmp_path_factory):
    path = tmp_path_factory.mktemp("report")
    write_report(awkward, path)
    return path


def test_a_report_is_the_same_every_time(awkward, folder, tmp_path):
    write_report(awkward, tmp_path)
    assert all((folder / name).read_bytes() == (tmp_path / name).read_bytes() for name in FILES)


def test_labels_stay_text_in_markdown_json_csv_and_notebooks(awkward, folder):
    rendered = MarkdownIt().enable("table").render((folder / "leaderboard.md").read_text("utf-8"))
    assert all(f"<td>{escape(label)}" in rendered for label in AWKWARD)
    assert {row["method"] for row in json.loads((folder / "leaderboard.json").read_bytes())["methods"]} == {
        *AWKWARD
    }
    for name in ("leaderboard.csv", "results.csv"):
        labels = {row["method"] for row in csv.DictReader((folder / name).read_text("utf-8").splitlines())}
        assert labels == {*AWKWARD, "'=1+1"} - {"=1+1"}
    assert "<script" not in rank(awkward)._repr_html_()


def test_the_latex_tables_compile_within_the_margins(folder, tmp_path):
    text = compiled(
        (folder / "leaderboard.tex").read_text("utf-8") + rank(three_tracks()).to_latex(), tmp_path
    )
    assert "Doe 2020, <b>50% & more</b>." in text
    assert all(label in text for label in ("<script>alert(1)</script>", "a|b", "50%", "=1+1", "[b]old*"))


@pytest.mark.parametrize("name", FILES)
def test_a_users_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="was not written by lagbench"):
        write_report(results_of(noisy({"a": 0.5})), tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_its_own_files_are_replaced_until_someone_edits_them(tmp_path):
    for label in ("first", "second"):
        write_report(results_of(noisy({label: 0.5})), tmp_path)
    page = tmp_path / "leaderboard.md"
    assert b"second" in page.read_bytes()
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    check_folder(tmp_path)
    page.write_bytes(page.read_bytes() + b"My notes.")
    with pytest.raises(InputError, match="has been changed"):
        check_folder(tmp_path)
    with pytest.raises(InputError, match="is not a folder"):
        check_folder(page / "below")


@pytest.mark.parametrize(
    "columns", [{"status": "failed"}, {"status": "not_applicable"}, {"seeds": 1}, {"arm": "control"}]
)
def test_results_with_little_in_them_still_report(tmp_path, columns):
    board = write_report(results_of(noisy({"lonely": 0.5}, **columns)), tmp_path)
    assert "lonely" in str(board)
    assert json.loads((tmp_path / "leaderboard.json").read_bytes())["methods"][0]["method"] == "lonely"


def test_calibrated_probabilities_lie_on_the_diagonal():
    runs = Runs(results_of(noisy({"a": 0.5}, seeds=300) + noisy({"a": 0.5}, scenario="other")))
    bins = calibration(runs, "a", runs.within("s"))
    assert sum(each["pairs"] for each in bins) == 300 * 56
    assert all(each["observed"] == pytest.approx(each["stated"], abs=0.06) for each in bins)


def test_figures_are_saved_in_each_format(tmp_path):
    write_report(results_of(noisy({"<b>": 0.5, "b": 0.2})), tmp_path, figures=["svg", "pdf", "png"])
    for suffix, start in {"svg": b"<svg", "pdf": b"%PDF", "png": b"\x89PNG"}.items():
        assert (tmp_path / f"figures/leaderboard.{suffix}").read_bytes().startswith(start)
    assert ">&lt;b&gt;</text>" in (tmp_path / "figures/leaderboard.svg").read_text("utf-8")


def test_no_figure_outlives_its_numbers_and_a_sweep_of_baselines_is_finite(tmp_path):
    old = results_of(noisy({"old": 0.5}, level=1, parameter="p"), old={"control": True})
    write_report(old, tmp_path, figures="svg")
    (tmp_path / "figures/time.svg").write_text("retouched")
    assert "e+308" not in (tmp_path / "figures/sweep_s.svg").read_text("utf-8")
    write_report(results_of(noisy({"new": 0.5})), tmp_path)
    figures = {path.name: path.read_text("utf-8") for path in (tmp_path / "figures").iterdir()}
    assert figures.pop("time.svg") == "retouched"
    assert {name: ">new<" in text for name, text in figures.items()} == {
        "leaderboard.svg": True,
        "heat_map.svg": True,
    }


def test_a_method_has_one_colour_in_every_saved_sweep():
    means = dict(zip("abcdefg", [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3], strict=True))
    rows = noisy(means, 2, 0, scenario="all", level=1, parameter="p")
    rows += noisy(
        dict.fromkeys("ceg", 0.05), 2, 0, metric="false_positive_rate", scenario="few", level=1, parameter="p"
    )
    rows += noisy(dict.fromkeys("abdf", np.nan), 2, scenario="few", level=1, parameter="p")
    figures = specs_of(results_of(rows))
    scales = (figures[name]["layer"][-1]["encoding"]["color"]["scale"] for name in ("sweep_all", "sweep_few"))
    every, few = (dict(zip(scale["domain"], scale["range"], strict=True)) for scale in scales)
    assert ([*every], sorted(few), len({*few.values()})) == ([*"abcde"], [*"ceg"], 3)
    assert (few["c"], few["e"]) == (every["c"], every["e"])


def test_a_folder_that_stands_for_shipped_scores_gets_no_copy_and_no_dead_link(tmp_path):
    (tmp_path / "published-suites.txt").write_text("core")
    write_report(results_of(noisy({"a": 0.5})), tmp_path)
    links = BeautifulSoup((tmp_path / "index.html").read_bytes(), "html.parser").select("a:not([href^='#'])")
    assert {link["href"] for link in links} == {*FILES} - {"results.csv", "index.html"}
    assert all((tmp_path / link["href"]).exists() for link in links)
    assert not (tmp_path / "results.csv").exists()


def test_the_manuals_address_runs_no_script(tmp_path):
    with pytest.raises(InputError, match="manual should be a web address"):
        write_report(results_of(noisy({"a": 0.5})), tmp_path, manual=" JavaScript:alert(1)")


def test_a_metric_without_values_replaces_no_report(tmp_path):
    with pytest.raises(InputError, match="no method has a value for brier"):
        write_report(results_of(noisy({"a": 0.5})), tmp_path, "brier")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("metric", "lines"),
    [("skill", [0]), ("auroc", [0.5]), ("precision", [0.25]), ("false_positive_rate", [0.05]), ("shd", [])],
)
def test_the_line_of_chance_follows_the_metric(metric, lines):
    rows = [row | {metric: row["skill"]} for row in noisy({"a": 0.7}, level=1, parameter="p")]
    results = results_of(rows)
    results.guesses["auroc"] = 0.5
    figures = specs_of(results, metric)
    for spec, axis in ((figures["leaderboard"]["hconcat"][0], "x"), (figures["sweep_s"], "y")):
        channels = [layer["encoding"][axis] for layer in spec["layer"]]
        assert [channel["datum"] for channel in channels if "datum" in channel] == lines


def test_tuned_settings_appear_in_every_format(tmp_path):
    tuned = {"tuned_from": "a", "n_settings": 6, "chosen": {"s": "lags=7"}}
    board = write_report(results_of(noisy({"a": 0.5, "b": 0.7}), b=tuned), tmp_path)
    texts = [(tmp_path / name).read_text("utf-8") for name in FILES if name != "results.csv"]
    assert all(
        "lags=7" in text for text in (*texts, str(board), board._repr_html_(), board.to_latex(digits=3))
    )
    assert [row["setting:s"] for row in csv.DictReader(board.to_csv().splitlines())] == ["lags=7", ""]
    assert "lags=7" not in board.to_latex(methods="a")


def test_every_figure_is_valid_vega_lite(awkward):
    figures = rank(awkward).figures()
    kinds = ["heat_map", "time", "selection", "selected_false_positives", "false_positives", "calibration"]
    assert {*kinds, "sweep_networks_0"} <= {*figures}
    assert all(figure.to_dict(validate=True)["datasets"]["rows"] for figure in figures.values())


@pytest.mark.slow
@pytest.mark.parametrize(("methods", "scenarios", "seeds"), [(30, 70, 21), (200, 28, 8), (50, 900, 1)])
def test_the_page_of_100_000_runs_stays_under_5_mb(tmp_path, methods, scenarios, seeds):
    results = full_suite([f"method_{index}" for index in range(methods)], scenarios, seeds)
    write_report(results, tmp_path)
    assert len(results.frame) >= 100_000
    assert (tmp_path / "index.html").stat().st_size < 5_000_000
