import pytest
from scipy import stats

from lagbench import InputError
from lagbench.leaderboard import rank
from tests.leaderboard.made_up import AWKWARD, full_suite, noisy, results_of, three_tracks
from tests.leaderboard.pdflatex import compiled

RESULTS = three_tracks()
BOARD = rank(RESULTS)


def cells(table):
    lines = table.split("\\midrule\n")[1].split("\\bottomrule")[0].splitlines()
    return {name: rest for name, *rest in (line.removesuffix(r" \\").split(" & ") for line in lines)}


def bold(table):
    return {name: ["textbf" in cell for cell in row] for name, row in cells(table).items()}


def test_rows_columns_and_metrics_come_in_the_chosen_order():
    metrics, columns = ["auroc", "skill"], ["real data", "hard", "theirs_1"]
    table = BOARD.to_latex(
        metrics=metrics, methods=["c", "a"], columns=columns, spread="none", bold=False, digits=3
    )
    means = [
        rank(RESULTS, by, where).to_frame().set_index("method")[by] for where in columns for by in metrics
    ]
    assert [*cells(table).items()] == [(name, [f"{each[name]:.3f}" for each in means]) for name in "ca"]


def test_the_spread_is_the_interval_or_the_standard_error():
    options = {"methods": "b", "columns": "easy", "digits": 4, "bold": False}
    found = rank(RESULTS, scenarios="easy").to_frame().set_index("method").loc["b"]
    assert f"{found['low']:.4f}, {found['high']:.4f}" in BOARD.to_latex(**options)
    error = stats.sem(RESULTS.frame.query("scenario == 'easy' and method == 'b'")["skill"])
    assert rf"$\pm$ {error:.4f}" in BOARD.to_latex(**options, spread="se")


def test_the_best_and_its_ties_are_bold_in_the_metrics_direction():
    rows = [row | {"shd": row["skill"]} for row in noisy({"a": 0.8, "b": 0.79, "c": 0.3})]
    board = rank(results_of(rows))
    assert bold(board.to_latex(metrics=["skill", "shd"])) == {
        "a": [True, False],
        "b": [True, False],
        "c": [False, True],
    }
    assert bold(board.to_latex(methods=["c", "b"])) == {"c": [False], "b": [True]}


def test_without_a_test_only_the_best_mean_is_bold():
    table = BOARD.to_latex(columns="real_0", methods=["a", "d"])
    assert bold(table) == {"a": [False], "d": [True]}
    assert "no spread and no test" in table


def test_ours_is_not_claimed_for_the_authors_of_a_paper():
    board = rank(results_of(noisy({"a": 0.5, "b": 0.4}), a={"ours": True}))
    assert "a (lagbench's own)" in board.to_latex(digits=2)
    for text in (str(board), board.to_markdown(), board.to_latex()):
        assert all(part in " ".join(text.split()) for part in ("a (ours)", "authors of this benchmark: a."))


def test_the_total_is_a_column_for_each_track():
    table = BOARD.to_latex(columns="total", spread="none", bold=False)
    assert all(f"{{c}}{{{track}}}" in table for track in BOARD.tracks)
    assert [cell == "--" for cell in cells(table)[r"variance\_order (baseline)"]] == [True, False, False]


@pytest.mark.parametrize(("packages", "columns"), [("booktabs", "null"), ("booktabs,graphicx", None)])
def test_it_compiles_and_only_latex_names_are_latex(tmp_path, packages, columns):
    board = rank(full_suite(AWKWARD, scenarios=4, seeds=3))
    table = board.to_latex(
        metrics="auroc" if columns else ["skill", "shd", "false_positive_rate"],
        columns=columns or ["total", "networks", "branching_1", "null"],
        caption=r"50% of \emph{all}.",
        label="tab:main_1",
        names={"a|b": r"\textsc{Plain}"},
        latex_names={"=1+1": r"\textit{Ours}$_2$"},
    )
    text = compiled(table, tmp_path, packages)
    assert all(part in text for part in ("50% of", "emph{all}", "textsc{Plain}", "Ours", "<script>alert(1)"))
    assert "textit" not in text
    assert "$_2$" in table
    assert "tab:main_1" in (tmp_path / "paper.aux").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "auroc"}, "did you mean 'metrics'"),
        ({"metrics": ["aurok"]}, "did you mean 'auroc'"),
        ({"metrics": "brier"}, "none of these methods has a value"),
        ({"methods": ["z"]}, "unknown method 'z'"),
        ({"methods": []}, "at least one method"),
        ({"columns": "eazy"}, "did you mean 'easy'"),
        ({"names": {"z": "Z"}}, "'z'"),
        ({"spread": "sd"}, "unknown spread"),
        ({"digits": -1}, "whole number"),
        ({"label": r"a}\input{b"}, "label should hold only"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(InputError, match=message):
        BOARD.to_latex(**options)
