"""The truth marks the variables that a selection looks at, and one metric counts among them."""

import numpy as np
import pytest

import lagbench as lb
from lagbench.selection import RuleOn


def walks(select, **settings):
    return lb.generate("ar1", alpha=1, n_steps=10, n_realizations=1500, select=select, **settings)


@pytest.mark.parametrize("arm", ["selected", "control"])
@pytest.mark.parametrize("name", ["endpoint", "survival", "soft"])
def test_the_built_in_selections_mark_their_variables(name, arm):
    truth = walks(f"{name}[variables=[1,4]]", arm=arm).truth
    assert np.flatnonzero(truth.selected).tolist() == [1, 4]
    assert np.flatnonzero(truth.take_variables([4, 0, 1]).selected).tolist() == [0, 2]


def test_a_rule_of_ones_own_marks_variables_only_if_it_names_them():
    def silent(pilot):
        return lambda batch: batch.values[:, -1, 2] > 0

    def naming(pilot):
        return RuleOn([pilot.names[2], 0], silent(pilot))

    assert walks(silent).truth.selected is None
    assert np.flatnonzero(walks(naming).truth.selected).tolist() == [0, 2]


def test_the_rate_among_the_selected_variables_shows_what_the_rate_over_all_hides():
    data = walks("endpoint[fraction=0.01]")
    scores = lb.score(lb.discover("granger[nominal=true]", data), data)
    assert scores["selected_false_positive_rate"] > 0.8
    assert scores["false_positive_rate"] < 0.35


def test_true_edges_and_other_variables_do_not_count():
    truth = lb.Truth([[0, 1, 0], [0, 0, 0], [0, 0, 0]], selected=[True, True, False])
    p_values = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 1]])
    edges = lb.EdgeScores(1 - p_values, p_values=p_values)
    assert lb.score(edges, truth)["selected_false_positive_rate"] == 0
