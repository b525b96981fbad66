import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_equal
from scipy import signal, stats
from statsmodels.tsa.seasonal import seasonal_decompose

import lagbench as lb
from lagbench.core.resolve import resolve

PATHS = np.exp(np.random.default_rng(0).normal(size=(2, 48, 3)))
STEPS = ["log", "ranks", "difference", "detrend", "deseason[period=4]"]


def prepared(step, *arguments, **settings):
    return resolve("observation", step)(lb.Dataset(lb.Series(*arguments, **settings))).series


def test_each_step_equals_its_textbook_form_within_each_realization():
    expected = {
        "log[offset=1]": np.log1p(PATHS),
        "ranks": (stats.rankdata(PATHS.reshape(-1, 3), axis=0) / 97).reshape(PATHS.shape),
        "difference[lag=2]": PATHS[:, 2:] - PATHS[:, :-2],
        "detrend": signal.detrend(PATHS, axis=1),
        "deseason[period=6]": [path - seasonal_decompose(path, period=6).seasonal for path in PATHS],
        "resample[every=4]": PATHS.reshape(2, 12, 4, 3).mean(axis=2),
    }
    for step, paths in expected.items():
        assert_allclose(prepared(step, PATHS).realizations, paths, atol=1e-12, err_msg=step)


@given(st.sampled_from(STEPS), st.integers(1, 46))
def test_a_hole_stays_where_it_is(step, row):
    holed = PATHS[0].copy()
    holed[row, 1] = np.nan
    missing = np.argwhere(~prepared(step, holed).observed).tolist()
    assert missing == ([[row - 1, 1], [row, 1]] if step == "difference" else [[row, 1]])


def test_a_season_and_a_trend_run_on_through_gaps():
    hours = np.r_[0:100, 107:130, 141:400]
    cuts = [100, 123]
    wave, line = np.sin(2 * np.pi * hours / 24)[:, None], hours[:, None] / 100
    times = np.split(hours / 24, cuts)
    assert np.abs(prepared('deseason[period="1D"]', np.split(wave, cuts), times=times).values).max() < 0.05
    assert_allclose(prepared("detrend", np.split(line, cuts), times=times).values, 0, atol=1e-9)


def test_resampling_by_a_duration_equals_pandas_and_splits_only_at_empty_stretches():
    quarters = np.r_[0:10, 12:24, 40:48]
    stamps = pd.Timestamp("2020-01-01") + pd.to_timedelta(15 * quarters, "min")
    values, cuts = PATHS[0, :30], [10, 22]
    got = prepared("resample[every=1h]", np.split(values, cuts), times=np.split(quarters / 96, cuts))
    assert_allclose(got.values, pd.DataFrame(values, stamps).resample("1h").mean().dropna())
    assert_equal(got.lengths, [6, 2])


@pytest.mark.parametrize(
    ("step", "settings", "message"),
    [
        ("log[offset=-1]", {}, "'x0' goes down to .*offset"),
        ("difference[lag=48]", {}, "no realization has more than 48"),
        ("deseason[period=30]", {}, "two periods are 60 steps; a record has 48"),
        ("resample[every=6h]", {}, "the data have no dates"),
        ("resample[every=36h]", {"times": [np.arange(48)]}, "1.5 steps"),
        ("resample[every=often]", {"times": [np.arange(48)]}, "duration like 6h"),
        ("detrend", {"times": [np.r_[0:47, 1e9]]}, "too thinly"),
        ("detrend", {"clock": "snapshots"}, "snapshots"),
    ],
)
def test_a_step_that_cannot_be_done_names_the_cause(step, settings, message):
    with pytest.raises(lb.InputError, match=message):
        prepared(step, PATHS[0], **settings)


@given(
    st.sampled_from(["detrend[order=2]", "deseason[period=4]"]),
    st.lists(st.integers(8, 11), min_size=2, max_size=6),
)
def test_each_realization_is_prepared_as_if_it_were_alone(step, lengths):
    rng = np.random.default_rng(lengths)
    paths = [
        np.where(rng.random((length, 3)) < 0.05, np.nan, rng.normal(size=(length, 3))) for length in lengths
    ]
    for together, path in zip(prepared(step, paths).realizations, paths, strict=True):
        assert_allclose(together, prepared(step, path).values, atol=1e-10)
