"""Data in the shapes that people bring. Each reads as the clean table does, or says which option it needs."""

import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

import lagbench as lb
from lagbench import InputError, LagbenchWarning
from lagbench.io import parse_options

CASES = Path(__file__).parent / "data_cases"
CLEAN = pd.read_csv(CASES / "false-gaps/monthly.csv", index_col=0).reset_index(drop=True)
STEPS = np.arange(48)
MONTHS = pd.date_range("2018-01", periods=48, freq="MS")
HOURS = pd.date_range("2021-12-31", periods=48, freq="h")
MINUTES = pd.date_range("2021-12-31 23:00", periods=48, freq="10min")
DAYS = pd.date_range("2020-12-10", periods=48)


def text_of(frame=CLEAN, **ahead):
    return pd.concat([pd.DataFrame(ahead), frame], axis="columns").to_csv(index=False)


def quietly(source, **options):
    with warnings.catch_warnings(action="ignore", category=LagbenchWarning):
        return lb.read(source, **options).series


def following(source, option, **options):
    """Read with the value that the message gives for this option, typed as on a command line."""
    with pytest.raises(InputError) as refusal:
        quietly(source, **options)
    advice = re.search(rf"\b{option}=('[^']*'|[^\s,;]+)", str(refusal.value))
    return quietly(source, **options, **parse_options([advice[0]]))


def assert_clean(series, lengths=(48,)):
    assert (series.names, series.clock, tuple(series.lengths)) == (tuple(CLEAN), "time", lengths)
    assert np.array_equal(series.values, CLEAN)


@pytest.mark.parametrize(
    "name",
    [
        "calendar-columns-as-variables/index.txt",
        "calendar-columns-as-variables/tower.csv",
        "false-gaps/halfhour.csv",
        "false-gaps/monthly.csv",
        "false-gaps/weekdays.csv",
        "year-and-quarter/macro.csv",
        "long-table/by_date.csv",
        "long-table/by_variable.csv",
        "matlab-files/struct.mat",
    ],
)
def test_files_that_need_no_option(name):
    series = lb.read(CASES / name).series
    assert_clean(series)
    assert lb.discover("granger", series, lags=1).scores[0, 1] == pytest.approx(51.97, abs=0.005)


@pytest.mark.parametrize(
    ("columns", "step"),
    [
        ({"Year": MONTHS.year, "Month": MONTHS.month_name()}, 31 * 86400),
        ({"mo": MONTHS.month, "yr": MONTHS.year}, 31 * 86400),
        ({"period": MONTHS.strftime("%YM%m")}, 31 * 86400),
        ({"date": MONTHS.strftime("%b %Y")}, 31 * 86400),
        ({"date": MONTHS.strftime("%m/%Y")}, 31 * 86400),
        ({"date": [f"{2001 + step // 4}q{step % 4 + 1}" for step in STEPS]}, 90 * 86400),
        ({"quarter": [f"Q{step % 4 + 1} {2001 + step // 4}" for step in STEPS]}, 90 * 86400),
        ({"week": pd.date_range("2020-06", periods=48, freq="7D").strftime("%G-W%V")}, 7 * 86400),
        ({"year": 2001 + STEPS // 4, "Qtr": [f"Q{step % 4 + 1}" for step in STEPS]}, 90 * 86400),
        ({"year": 2001 + (STEPS + 30) // 52, "week": (STEPS + 30) % 52 + 1}, 7 * 86400),
        ({"year": MONTHS.year, "period": MONTHS.strftime("M%m")}, 31 * 86400),
        ({"year": 2001 + STEPS // 4, "period": [f"Q0{step % 4 + 1}" for step in STEPS]}, 90 * 86400),
        ({"date": MINUTES.date, "hhmm": MINUTES.strftime("%H%M")}, 600),
        ({"year": MINUTES.year, "doy": MINUTES.dayofyear, "hour": MINUTES.strftime("%H%M")}, 600),
        ({"YEAR": DAYS.year, "DOY": DAYS.dayofyear}, 86400),
        ({"date": DAYS, "year": DAYS.year, "month": DAYS.month, "weekday": DAYS.weekday}, 86400),
        ({"date": DAYS.strftime("%Y%j")}, 86400),
        ({"date": HOURS.date, "hour": HOURS.hour}, 3600),
        ({"date": HOURS.strftime("%Y%m%d"), "hr": HOURS.hour}, 3600),
        ({"datetime": HOURS, "hour": HOURS.hour}, 3600),
        ({"day": STEPS // 24, "hour": STEPS % 24}, 3600),
        ({"time": HOURS.strftime("%Y%m%d%H")}, 3600),
        ({"year": HOURS.year, "month": HOURS.month, "day": HOURS.day, "time": HOURS.strftime("%H:%M")}, 3600),
        (
            {
                "YY": MINUTES.year,
                "MM": MINUTES.month,
                "DD": MINUTES.day,
                "hh": MINUTES.hour,
                "mm": MINUTES.minute,
            },
            600,
        ),
        ({"timestamp": MINUTES.strftime("%Y%m%d%H%M%S")}, 600),
        ({"timestamp": 1_638_884_583 + 60 * STEPS}, 60),
        ({"Date": pd.bdate_range("2021-12-01", periods=50).delete([17, 18])}, 86400),
        ({"Date": pd.bdate_range("2022-03-01", periods=48, tz="Europe/London")}, 86400),
    ],
    ids=lambda value: ",".join(value) if isinstance(value, dict) else "",
)
def test_calendars(saved, columns, step):
    warnings.filterwarnings("ignore", ".*uneven, from 7 to 8 days")
    series = lb.read(saved(text_of(**columns))).series
    assert_clean(series)
    seconds = series.sample_times() * (1 if step == 60 else 86400)
    assert seconds[1] - seconds[0] == pytest.approx(step)


def test_parts_of_a_date_under_other_names(saved):
    path = saved(text_of(Jahr=MONTHS.year, Monat=MONTHS.month))
    assert_clean(lb.read(path, time=["Jahr", "Monat"]).series)


def test_parts_of_a_date_in_the_wrong_order_are_refused(saved):
    with pytest.raises(InputError, match="'Jahr' is no month"):
        lb.read(saved(text_of(Jahr=MONTHS.year, Monat=MONTHS.month)), time=["Monat", "Jahr"])


@pytest.mark.parametrize(
    ("form", "start", "step"),
    [
        ("%Y.%m", "2018-03", "MS"),
        ("%G%V", "2020-06", "W-MON"),
        ("%G.%V", "2021-06", "W-MON"),
        ("%m%d", "2021-03-10", "D"),
        ("%H%M", "2021-01-01 00:00", "5min"),
        ("%H.%M", "2021-01-01 08:00", "10min"),
        ("%H%M%S", "2021-01-01 08:00", "5s"),
        ("%H%M%S", "2021-01-01 08:30", "min"),
    ],
)
def test_digits_that_carry_are_not_taken_for_gaps(saved, form, start, step):
    dates = pd.date_range(start, periods=48, freq=step)
    path = saved(text_of(time=dates.strftime(form)))
    assert_clean(following(path, "max_step"))
    series = lb.read(path, date_format=form).series
    assert_clean(series)
    np.testing.assert_allclose(series.sample_times(), (dates - dates[0]) / pd.Timedelta(days=1))


def test_quarters_as_digits_are_not_taken_for_gaps(saved):
    for times in (1990.1 + STEPS // 4 + STEPS % 4 / 10, 19901 + STEPS // 4 * 10 + STEPS % 4):
        assert_clean(following(saved(text_of(date=times.round(1))), "max_step"))


@given(st.integers(0, 10_000), st.sampled_from([0.01, 1, 5, 10, 100]), st.integers(1, 30))
def test_a_gap_in_a_plain_count_is_still_a_gap(start, step, skipped):
    times = (start + np.r_[0:100, 100 + skipped : 120 + skipped]) * step
    assert quietly(pd.DataFrame({"time": times, "x": np.sin(times)})).lengths.tolist() == [100, 20]


def test_a_label_within_each_time_is_asked_about(saved):
    path = saved(text_of(year=MONTHS.year, Monat=MONTHS.month))
    with pytest.raises(InputError, match=r"time=\['year', 'Monat'\]"):
        lb.read(path)
    assert_clean(lb.read(path, **parse_options(["time=['year', 'Monat']"])).series)
    assert quietly(path, snapshots=True).clock == "snapshots"
    path = saved(text_of(date=MINUTES.date, Uhr=MINUTES.strftime("%H%M")))
    assert_clean(lb.read(path, time=["date", "Uhr"], date_format="%Y-%m-%d %H%M").series)


@pytest.mark.parametrize("order", [["sensor_id", "date"], ["date", "sensor_id"]])
def test_a_long_table_whose_variables_are_numbered(saved, order):
    long = CLEAN.set_axis([101, 102, 103], axis=1).assign(date=DAYS).melt("date", var_name="sensor_id")
    series = following(saved(long.sort_values(order).to_csv(index=False)), "variable")
    assert series.names == ("101", "102", "103")
    assert np.array_equal(series.values, CLEAN)


def test_a_week_without_business_is_a_gap(saved):
    days = pd.bdate_range("2022-03-07", periods=53).delete(range(10, 15))
    with pytest.warns(LagbenchWarning, match="1 gap"):
        assert_clean(lb.read(saved(text_of(date=days))).series, (10, 38))
    assert_clean(quietly(saved(text_of(date=days)), max_step=10))


@pytest.mark.parametrize(
    ("name", "code"), [("missing-value-code/data.csv", ",-9999.0,"), ("dot-for-missing/rates.csv", ",.,")]
)
def test_a_sure_code_is_an_empty_field(saved, name, code):
    with pytest.warns(LagbenchWarning, match=r"\d missing values? of 144"):
        series = lb.read(CASES / name).series
    emptied = quietly(saved((CASES / name).read_text().replace(code, ",,")))
    np.testing.assert_array_equal(series.values, emptied.values)
    assert series.lengths.tolist() == [48]


@pytest.mark.parametrize(
    "code", [-999, -9999.9, -99999, -99, -99.99, 9999, 999.9, 1e20, -32768, -6999, "M", "--"]
)
def test_other_codes(saved, code):
    holes = CLEAN.mask(np.eye(48, 3, -5, dtype=bool))
    path = saved(text_of(holes.astype(object).where(holes.notna(), code)))
    if isinstance(code, str):
        with pytest.raises(InputError, match="missing="):
            lb.read(path)
        series = quietly(path, **parse_options([f"missing={code}"]))
    else:
        series = quietly(path) if str(code).startswith("-999") else following(path, "missing")
        assert not lb.read(path, missing=False).series.has_holes
    np.testing.assert_array_equal(series.values, holes)


def test_nines_among_their_like_are_numbers():
    values = np.column_stack([np.linspace(0, 999, 48), np.linspace(-999, 0, 48)])
    assert np.array_equal(lb.read(values).series.values, values)


def test_scattered_holes_keep_their_rows():
    data = CASES / "scattered-missing"
    with pytest.warns(LagbenchWarning):
        found = lb.score(lb.discover("granger", data / "gauges.csv"), data / "truth.csv", "skill")
    assert found["skill"] == pytest.approx(1)


def test_the_units_of_a_panel(saved):
    path = CASES / "panel-units-joined/panel.csv"
    countries = [rows[list(CLEAN)] for _, rows in pd.read_csv(path).groupby("country")]
    assert np.array_equal(lb.read(path).series.realizations, countries)
    for name, labels in (("Land", np.repeat(["u", "v"], 24)), ("site", STEPS // 24), ("unit", STEPS // 24)):
        path = saved(text_of(**{name: labels}, year=1970 + STEPS))
        assert_clean(following(path, "realization"), (24, 24))
    assert_clean(following(saved(text_of(state=np.repeat(["u", "v"], 24))), "ignore"))
    assert_clean(lb.read(saved(text_of(site=STEPS // 24, year=STEPS % 24))).series, (24, 24))


def test_a_species_is_no_label(saved):
    path = CASES / "variable-taken-as-label/counts.csv"
    with pytest.raises(InputError, match="realization=false"):
        lb.read(path)
    assert lb.read(path, realization=False).series.values.shape == (12, 3)
    counts = pd.read_csv(path)
    plots = saved(pd.concat([counts.assign(site="u"), counts.assign(site="v")]).to_csv(index=False))
    with pytest.raises(InputError, match="'mouse' may label"):
        lb.read(plots)
    assert lb.read(plots, realization="site").series.names == ("mouse", "owl", "fox")


def test_numbers_as_names(saved):
    path = CASES / "numeric-names-as-data/gauges.csv"
    counts = (CLEAN.abs() * 3).astype(int).set_axis([412, 870, 230], axis="columns")
    dated = text_of(CLEAN.set_axis([412, 87, 230], axis="columns"), Datum=DAYS)
    for text in (path.read_text(), "Gauges\n" + path.read_text(), text_of(counts), dated):
        series = following(saved(text), "header")
        assert (series.names[0], series.n_samples) == ("412", 48)
    assert lb.read(path, header=0).series.n_samples == 49


@pytest.mark.parametrize("name", ["prices.csv", "gauge.txt"])
def test_several_rows_above_the_numbers(name):
    assert_clean(following(CASES / "extra-header-rows" / name, "header"))


@settings(max_examples=15)
@given(st.integers(0, 99), st.booleans())
def test_a_long_table_in_any_order_with_absent_rows(seed, labelled):
    wide = CLEAN.assign(date=DAYS, subject="u")
    wide = pd.concat([wide, wide.assign(subject="v")]) if labelled else wide
    long = wide.melt(["date", "subject"]).drop(index=7).sample(frac=1, random_state=seed)
    found = quietly(long)
    frame = found.to_frame()[list(CLEAN)]
    assert (frame.isna().sum().tolist(), {*found.lengths}) == ([1, 0, 0], {48})
    assert all(np.array_equal(part.fillna(CLEAN.rain[7]), CLEAN) for _, part in frame.groupby("realization"))


def test_other_long_tables(saved):
    long = CLEAN.assign(date=DAYS).melt("date")
    for name in ("what", "station"):
        assert_clean(
            following(saved(long.set_axis(["date", name, "y"], axis=1).to_csv(index=False)), "variable")
        )
    assert_clean(lb.read(long.set_index(["date", "variable"])).series)
    assert_clean(lb.read(saved(CLEAN.melt().to_csv())).series)
    with pytest.raises(InputError, match="row 144: 'rain' has several values"):
        lb.read(pd.concat([long, long[:1]], ignore_index=True))


def test_a_bad_date_in_a_long_table_is_named_with_its_own_row():
    long = CLEAN.assign(date=DAYS.strftime("%Y-%m-%d")).melt("date")
    long.loc[100, "date"] = "2021-13-45"
    with pytest.raises(InputError, match="row 100: '2021-13-45' is no time"):
        lb.read(long)


def test_matlab(tmp_path):
    with pytest.raises(InputError, match=r"v73\.mat .* '-v7'"):
        lb.read(CASES / "matlab-files/v73.mat")
    inner = {"time": STEPS, **{name: CLEAN[name].to_numpy() for name in CLEAN}, "net": np.eye(3, k=1)}
    savemat(tmp_path / "a.mat", {"study": {"inner": inner}})
    data = lb.read(tmp_path / "a.mat")
    assert_clean(data.series)
    assert data.truth.n_edges == 2


def test_genes_in_rows():
    series = lb.read(CASES / "genes-in-rows/run1-ExpressionData.csv").series
    assert (series.values.shape, series.clock) == ((40, 6), "pseudotime")
    series = following(CASES / "genes-in-rows/matrix.csv", "transpose")
    assert (series.names[0], series.n_samples, series.clock) == ("Gene0", 40, "snapshots")
    assert lb.read(CASES / "genes-in-rows/matrix.csv", transpose=True, snapshots=False).series.clock == "time"


@pytest.mark.parametrize("name", ["pseudotime", "time", "day", "capture_time"])
def test_capture_times(saved, name):
    cells = pd.read_csv(CASES / "capture-times/cells.csv").rename(columns={"pseudotime": name})
    answers = []
    for seed in (0, 1):
        series = quietly(saved(cells.sample(frac=1, random_state=seed).to_csv(index=False)), seed=seed)
        assert (series.clock, series.values.shape, len({*series.sample_times()})) == (
            "snapshots",
            (240, 4),
            4,
        )
        answers.append(lb.discover("correlation", series, seed=seed).scores)
    np.testing.assert_array_equal(*answers)
    with pytest.raises(lb.NotApplicable, match="snapshots"):
        lb.discover("granger", series)


def test_samples_without_a_time(saved):
    assert quietly(saved(text_of(barcode=[f"AC{step}" for step in STEPS]))).clock == "snapshots"
    assert following(saved(text_of(time=STEPS // 2)), "snapshots").clock == "snapshots"
    assert lb.read(CLEAN.to_numpy(), snapshots=True).series.clock == "snapshots"


@pytest.mark.parametrize("columns", [{"X": STEPS + 1}, {"Unnamed: 0": STEPS, "Zeit": STEPS / 10}])
def test_a_column_that_counts_up(saved, columns):
    assert_clean(following(saved(text_of(**columns)), "time"))


def test_a_solver_may_start_from_whole_numbers(saved):
    values = np.array([10, 5, 40]) * np.exp(-0.03 * STEPS[:, None])
    path = saved(pd.DataFrame(values).to_csv(header=False, index=False, float_format="%.17g"))
    assert np.array_equal(lb.read(path).series.values, values)


def test_counts_under_the_name_of_a_category(saved):
    path = saved(text_of(group=np.random.default_rng(0).poisson(9, 48), date=DAYS))
    with pytest.raises(InputError, match="realization=false"):
        lb.read(path)
    assert lb.read(path, realization=False).series.names == ("group", *CLEAN)
