import io
import json
import re

import numpy as np
import pytest

import lagbench as lb

CHAIN = lb.Truth([[0, 1, 0], [0, 0, 1], [0, 0, 0]], ["<a>", "b.c", "d[0]"])


def svg(chart):
    chart.save(stream := io.StringIO(), format="svg")
    return stream.getvalue()


def links(chart):
    return {(row["source"], row["target"]): row["kind"] for row in chart.datasets["rows"]}


def test_time_courses_and_portraits_are_coloured_by_outcome():
    paths = np.random.default_rng(0).normal(size=(4, 20, 3))
    data = lb.Dataset(lb.Series(paths, CHAIN.names), CHAIN, np.array(["red cell", "white cell"] * 2))
    portrait = lb.plot.phase_portrait(data, "d[0]", 0)
    np.testing.assert_allclose(portrait.datasets["rows"][1]["x"], paths[1, :, 2], atol=1e-3)
    for picture in map(svg, (portrait, lb.plot.time_courses(data))):
        assert all(f">{text}</text>" in picture for text in ("&lt;a&gt;", "d[0]", "white cell"))


@pytest.mark.parametrize("shape", [(1, 500_000, 2), (20_000, 5, 2), (1, 50, 1000)])
def test_large_data_are_thinned(shape):
    series = lb.Series(np.random.default_rng(0).normal(size=shape))
    for chart in (lb.plot.time_courses(series), lb.plot.phase_portrait(series)):
        assert len(json.dumps(chart.datasets)) < 500_000


def test_edges_are_found_false_or_missed_by_name():
    answer = lb.EdgeScores(np.array([[0, 0, 8], [0, 0, 1], [2, 9, 0]]), ("d[0]", "b.c", "<a>"))
    chart = lb.plot.edges(answer, CHAIN)
    assert links(chart) == {(0, 1): "found", (2, 0): "false", (1, 2): "missed"}
    assert "cause: &lt;a&gt;; effect: b.c" in svg(chart)


def test_data_and_answers_without_a_truth_are_drawn():
    scores = np.arange(9.0).reshape(3, 3)
    assert links(lb.plot.edges(scores, top=2)) == {(2, 0): "edge", (2, 1): "edge"}
    assert lb.plot.time_courses(scores).datasets["rows"][0]["value"] == [0, 3, 6]


def test_without_true_edges_no_method_looks_perfect_by_saying_less():
    empty, scores = lb.Truth(np.zeros((3, 3))), np.arange(9.0).reshape(3, 3)
    tested = lb.EdgeScores(scores, p_values=np.where(scores == 1, 0.01, 0.5))
    assert links(lb.plot.edges(tested, empty)) == {(0, 1): "false"}
    assert links(lb.plot.edges(lb.EdgeScores(scores, graph=scores == 2), empty)) == {(0, 2): "false"}
    assert links(lb.plot.edges(scores, empty)) == dict.fromkeys([(1, 2), (2, 0), (2, 1)], "false")


def test_edges_that_are_not_scored_are_set_apart():
    truth = lb.Truth(CHAIN.adjacency, known=np.eye(3)[[1, 0, 0]], signs=CHAIN.adjacency)
    assert links(lb.plot.graph(truth)) == {(0, 1): "activates", (1, 2): "not scored"}


def test_a_tie_finds_nothing():
    assert set(links(lb.plot.edges(np.ones((3, 3)), CHAIN)).values()) == {"missed"}


@pytest.mark.parametrize("size", [1, 10, 1000])
def test_a_graph_of_any_size_is_drawn(size):
    chart = lb.plot.graph(lb.Truth(np.eye(size, k=1), signs=-np.eye(size, k=1)))
    assert links(chart) == {(index, index + 1): "represses" for index in range(size - 1)}
    assert 300 < int(re.match(r'<svg [^>]*? width="(\d+)"', svg(chart))[1]) < 1000


@pytest.mark.parametrize("size", [5, 50])
def test_a_graph_without_edges_has_a_finite_picture(size):
    assert "e+308" not in svg(lb.plot.graph(lb.Truth(np.zeros((size, size)))))


def test_the_drunkards_apparent_steps_follow_the_prediction():
    chart = lb.plot.drunkard(5, n_walks=2000)
    chances = {
        kind: [row["chance"] for row in chart.datasets["rows"] if row["kind"] == kind]
        for kind in ("apparent", "predicted", "true")
    }
    assert chances["true"] == [0.5] * 5
    assert chances["predicted"] == pytest.approx([(i + 1) / (2 * i) for i in range(1, 6)])
    assert chances["apparent"] == pytest.approx(chances["predicted"], abs=0.04)
    assert ">apparent</text>" in svg(chart)


def test_bad_input_names_its_cause():
    series = lb.Series(np.eye(3), ["alpha", "beta", "gamma"])
    with pytest.raises(lb.InputError, match="did you mean 'beta'"):
        lb.plot.phase_portrait(series, "alpha", "betta")
    with pytest.raises(lb.InputError, match="no variable 3"):
        lb.plot.time_courses(series, [3])
    with pytest.raises(lb.InputError, match="expected a Truth"):
        lb.plot.graph(lb.Dataset(series))
