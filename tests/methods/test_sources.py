"""Where only some variables may be causes, a target is fitted on those and on itself."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import lagbench as lb
from lagbench.core.fields import marked_arrays
from lagbench.methods._shared import sources

pytestmark = pytest.mark.filterwarnings("ignore::lagbench.LagbenchWarning")

SOURCES = ("x1", "x4", "x6")
EXACT = [
    "granger[lags=2]",
    "granger[lags=2,conditional=false]",
    "transfer_entropy[estimator=gaussian,conditional=true]",
    "pcmci",
    "bayesian_var[lags=2]",
    "timino[lags=2,model=additive]",
    "lasso_granger[lags=2]",
    "partial_correlation",
    "selection_robust",
]
PAIRWISE = ["correlation", "coherence", "mutual_information", "ccm", "coupling_z", EXACT[1]]


def series_of(n_nodes=12, names=SOURCES):
    return replace(lb.generate("var", n_nodes=n_nodes, n_steps=400).series, sources=names)


@pytest.mark.parametrize("method", EXACT)
def test_other_targets_change_nothing(method):
    series, kept = series_of(), [1, 4, 6, 9]
    whole, alone = (lb.discover(method, each) for each in (series, series.take_variables(kept)))
    np.testing.assert_allclose(whole.take_variables(kept).scores, alone.scores, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("method", ["granger[lags=2]", "pcmci", "partial_correlation[shrinkage=0.1]"])
def test_a_target_is_scored_as_if_it_were_the_one_other_source(method):
    series = series_of().take_variables([1, 4, 6, 9])
    named, free = (lb.discover(method, each) for each in (series, replace(series, sources=None)))
    if method == "pcmci":
        # Its tests also condition on the parents of the source, which now cannot include the target.
        np.testing.assert_array_equal(named.parents[:3, 3], free.parents[:3, 3])
    else:
        np.testing.assert_allclose(named.scores[:3, 3], free.scores[:3, 3], rtol=1e-7)
    if method.startswith("granger"):
        np.testing.assert_allclose(named.lag_p_values[:3, 3], free.lag_p_values[:3, 3], rtol=1e-6)


@pytest.mark.parametrize("method", PAIRWISE)
def test_a_pairwise_method_scores_a_source_as_before(method):
    series = series_of()
    named, free = (lb.discover(method, each).scores for each in (series, replace(series, sources=None)))
    np.testing.assert_allclose(named[series.source_mask], free[series.source_mask], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    "method", ["granger", "granger[horizon=3]", "pcmci", "bayesian_var", "timino", "coupling"]
)
def test_parts_join_to_the_whole_answer(method, monkeypatch):
    series = series_of(30)
    whole = lb.discover(method, series)
    monkeypatch.setattr(sources, "_FEWEST_IN_A_PART", 1)
    joined = lb.discover(method, series)
    assert type(joined) is type(whole)
    for name, _, array in marked_arrays(whole):
        if name != "draws":
            np.testing.assert_allclose(getattr(joined, name), array, rtol=1e-5, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("method", ["granger", "bayesian_var", "timino", "pcmci", "lasso_granger"])
def test_more_genes_than_cells_need_only_few_sources(method):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(120, 200))
    values[2:, 5:] += 0.8 * values[:-2, np.arange(195) % 5]
    edges = lb.discover(method, lb.Series(values, sources=[f"x{at}" for at in range(5)]), lags=2)
    assert (edges.scores[:5, 5:].argmax(axis=0) == np.arange(195) % 5).mean() > 0.98


def test_automatic_lags_look_at_the_targets_too():
    values = np.random.default_rng(0).normal(size=(1000, 60))
    values[3:, 1:] += values[:-3, :1]
    assert lb.discover("granger", lb.Series(values, sources=["x0"])).lag_scores.shape[2] > 3


@pytest.mark.parametrize("method", ["granger", "timino", "selection_robust"])
def test_a_refusal_names_the_remedy(method):
    with pytest.raises(lb.NotApplicable, match="--sources"):
        lb.discover(method, lb.Series(np.random.default_rng(0).normal(size=(40, 60))))


@pytest.mark.slow
@pytest.mark.parametrize(
    "method",
    [
        *("coupling", "timino", "lasso_granger", "tree_ensemble[n_trees=1]", "selection_robust", "pcmci"),
        *("granger", "bayesian_var", "correlation", "partial_correlation", "coherence", "ccm", "coupling_z"),
    ],
)
def test_a_long_series_needs_at_most_ten_times_its_memory(method):
    series = lb.generate("var", n_steps=1_000_000, lags=5).series
    tracemalloc.start()
    try:
        lb.discover(method, series)
        assert tracemalloc.get_traced_memory()[1] < 10 * series.values.nbytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("names", [["x0"], []])
def test_without_a_usable_source_every_pair_ranks_last(names):
    values = np.random.default_rng(0).normal(size=(50, 4))
    values[:, 0] = 1
    assert np.nanmax(lb.discover("granger", lb.Series(values, sources=names)).scores) == -np.inf
