"""The page in a browser. Most tests share one loaded page, and each makes the choices that it depends on."""

import csv
import json
import re
from dataclasses import replace
from itertools import pairwise, product
from math import isnan

import numpy as np
import pandas as pd
import pytest

from lagbench import EdgeScores, Truth
from lagbench.leaderboard import compare, rank, write_report
from lagbench.plot.style import DARK, INK, PALE
from tests.leaderboard.browser import (
    choose,
    click,
    each,
    resize,
    rows,
    settle,
    show,
    start_chromium,
    texts,
    wait_for,
)
from tests.leaderboard.made_up import AWKWARD, Archive, described, full_suite, noisy, results_of, three_tracks

OURS, DECLINES, ADAPTED, FORMULA, PARTIAL, OTHER, BASELINE = AWKWARD
WITH_P_VALUES = AWKWARD[:4]


class Examples(Archive):
    def example(self, scenario):
        """Without edges: one is there but not scored, and three methods answer, each in its own way."""
        data, answers = super().example(scenario)
        if scenario != "null_3":
            return data, answers
        scores = np.arange(64.0).reshape(8, 8)
        return replace(data, truth=Truth(scores == 1, known=scores != 1)), {
            OURS: EdgeScores(scores, p_values=np.where(scores == 2, 0.01, 0.5)),
            OTHER: EdgeScores(scores, graph=np.isin(scores, range(2, 12))),
            BASELINE: EdgeScores(scores),
        }


def varied_results():
    """Two families have two scenarios, one of them null and selected. One method lacks some data sets."""
    frame = full_suite(AWKWARD, scenarios=4, seeds=4).frame.replace({"family": {"branching": "networks"}})
    null = frame[frame["scenario"] == "null_3"]
    walks = [
        null.assign(scenario="walks", arm=arm, false_positive_rate=rate, selected_false_positive_rate=rate)
        for arm, rate in {"selected": 0.12, "control": 0.06}.items()
    ]
    frame = pd.concat([frame, *walks], ignore_index=True)
    frame.loc[(frame["scenario"] == "null_3") & (frame["method"] == OURS), "false_positive_rate"] += 0.7
    frame.loc[~frame["method"].isin(WITH_P_VALUES), frame.filter(like="false_positive").columns] = np.nan
    lacking = (frame["scenario"] == "branching_1") | (
        (frame["scenario"] == "networks_0") & (frame["seed"] == 0)
    )
    # Each further metric costs time and tests nothing new.
    unused = frame.columns[frame.columns.get_loc("acceptance_rate") + 1 :].difference(
        ["skill", "auroc", "shd", "brier", "false_positive_rate", "selected_false_positive_rate"]
    )
    results = results_of(
        frame[~(lacking & (frame["method"] == PARTIAL))].drop(columns=unused).reset_index(drop=True),
        **{
            OURS: {"ours": True, "developed_on": "Other <b>seeds</b>."},
            ADAPTED: {"departs": "It skips a step."},
            OTHER: {"developed_on": "Three rivers."},
            BASELINE: {"control": True},
        },
    )
    results.guesses["average_precision"] = np.nan
    results = replace(results, archive=Examples(AWKWARD), example_cases={"networks_0": "noise=0.5"})
    return described(results, networks_0={"description": "Ever more noise."})


RESULTS = varied_results()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("page")
    write_report(RESULTS, path, manual="manual/")
    return path


@pytest.fixture(scope="module")
def chromium(folder):
    with start_chromium(folder) as browser:
        yield browser


@pytest.fixture
def quiet(chromium):
    """Whatever a test does, the console stays empty and nothing is fetched but a page."""
    yield chromium
    assert chromium.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in chromium.get_log("performance")]
    asked = [
        each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"
    ]
    assert all(re.match(r"data:|blob:|chrome|file:.*/index\.html(\?|$)", url) for url in asked)


@pytest.fixture
def browser(quiet, folder):
    if not quiet.current_url.startswith((folder / "index.html").as_uri()):
        show(quiet, folder / "index.html")
    return quiet


def estimate(mean, low, high, digits=3):
    interval = "" if isnan(low) else f" [{low:z.{digits}f}, {high:z.{digits}f}]"
    return f"{mean:z.{digits}f}{interval}".replace("-", "−")


def said(browser, section):
    return texts(browser, f"#{section} > .applies")[0].strip()


def saved(browser, folder, button, name):
    file = folder / name
    file.unlink(missing_ok=True)
    click(browser, button)
    wait_for(browser, lambda: file.exists() and file.stat().st_size)
    return file.read_text("utf-8-sig")


def numbers(browser, figure):
    click(browser, f"[data-figure={figure}] summary")
    return wait_for(browser, lambda: rows(browser, f"[data-figure={figure}] table"))


def colours(browser, figure):
    """By name, as the figure's own legend has them."""
    names = texts(browser, f"[data-figure={figure}] .role-legend-label text")
    fills = each(
        browser,
        f"[data-figure={figure}] .role-legend-symbol path",
        "n.getAttribute('fill') + n.getAttribute('d')",
    )
    return dict(zip(names, fills, strict=True))


def assert_as_compare(browser, results, first, second, metric, scenarios):
    choose(browser, first=first, second=second)
    found = compare(results, first, second, metric, scenarios)
    expected = {"Total": found.overall, **found.scenarios}
    shown = {name: (lead.replace("*", ""), *rest) for name, lead, _, *rest in rows(browser, "#pair")}
    assert shown.keys() == expected.keys() - ({"Total"} if scenarios in found.scenarios else set())
    for name, row in shown.items():
        one = expected[name]
        assert row[:2] == (estimate(one.difference, one.low, one.high), one.verdict)
        assert int(row[2][:-1]) == pytest.approx(100 * one.p_better, abs=0.501)
    assert texts(browser, "#verdict")[0].startswith(f"{first} is {found.overall.verdict} ")
    return {row[1] for row in shown.values()}


def test_every_figure_is_drawn_and_labels_stay_text(browser):
    choose(browser, scope="All", metric="Skill")
    settle(browser)
    assert len(texts(browser, "figure svg")) == len(texts(browser, "figure")) >= 11
    assert {DECLINES, FORMULA, f"{OURS} (ours)", f"{BASELINE} (baseline)"} <= set(
        texts(browser, "#time text")
    )


def test_the_table_shows_the_leaderboard_and_sorts_by_keyboard(browser):
    choose(browser, scope="All", metric="Skill")
    frame = rank(RESULTS).to_frame()
    assert texts(browser, "#board a") == frame["method"].tolist()
    assert texts(browser, "#board td.mean") == [*map(estimate, frame["skill"], frame["low"], frame["high"])]
    assert texts(browser, "#board .apart ~ tr a") == [PARTIAL]
    by_time = frame.dropna(subset="rank").sort_values("seconds")["method"].tolist()
    browser.find_element("xpath", "//table[@id='board']//button[.='Time']").send_keys("\n")
    assert texts(browser, "#board a")[:-1] == by_time
    browser.switch_to.active_element.send_keys("\n")
    assert texts(browser, "#board a")[:-1] == by_time[::-1]
    click(browser, "#board button")


def test_ours_and_departures_are_declared_and_the_words_explained(browser):
    choose(browser, scope="All", metric="Skill")
    tags = dict(
        each(
            browser, "#board tr:has(.tag)", "[n.querySelector('a').text, n.querySelector('.tag').textContent]"
        )
    )
    assert tags == {OURS: "ours", ADAPTED: "adapted", OTHER: "developed on data", BASELINE: "baseline"}
    assert texts(browser, "#ranking .disclosure") == [
        f"{OURS} is ours: it is by the authors of this benchmark. Developed on: Other <b>seeds</b>."
    ]
    assert {"Departs from its paper: It skips a step.", "Developed on: Three rivers."} <= {
        *texts(browser, "#methods p")
    }
    assert each(browser, "nav a:not([href^='#'])", "[n.text, n.getAttribute('href')]") == [
        ["Manual", "manual/"]
    ]
    assert {"Coverage", "Beats", "ours", "adapted", "developed on data"} <= {*texts(browser, "#words dt")}
    assert set(re.findall(r"\w+ controls?\b", texts(browser, "main")[0])) == {"matched control"}


def test_a_cell_tells_its_interval_and_scenario_to_a_tap_and_to_keys(browser):
    choose(browser, scope="All", metric="Skill")
    cells = rank(RESULTS).by_scenario().query("scenario == 'networks_0'")
    click(browser, "#heat tbody td")
    for cell in cells.head(2).itertuples():
        skill = estimate(cell.skill, cell.low, cell.high)
        expected = f"{cell.method} in networks_0: skill {skill}. Ever more noise."
        assert texts(browser, "#heat-readout") == [expected]
        browser.switch_to.active_element.send_keys("\ue015")  # The arrow down.
    click(browser, "#heat th[scope=col][title]")
    assert texts(browser, "#heat-readout")[0].endswith("Ever more noise.")


def test_sweeps_explain_themselves_and_a_method_keeps_its_colour(browser):
    choose(browser, scope="networks_0", metric="Skill")
    settle(browser)
    assert {"networks_0", "Ever more noise.", "noise ratio"} <= set(texts(browser, "#panels text"))
    chips, looks = texts(browser, "#chips button"), [colours(browser, "sweep_networks_0")]
    assert (len(chips), len(looks[0])) == (7, 5)
    # Two are added, the second when all places are taken, and then the first is removed.
    for chip in ("[aria-pressed=false]", "[aria-pressed=false]", "[aria-pressed=true]"):
        click(browser, f"#chips {chip}")
        settle(browser)
        looks.append(colours(browser, "sweep_networks_0"))
    assert [len({*look.values()}) for look in looks] == [5, 6, 6, 5]
    assert all(
        one[name] == other[name] for one, other in pairwise(looks) for name in one.keys() & other.keys()
    )
    at_half = RESULTS.frame.query("scenario == 'networks_0' and level == 0.5 and method == @FORMULA")
    (row,) = (row for row in numbers(browser, "sweep_networks_0") if row[0] == FORMULA)
    assert row[2].startswith(f"{at_half['skill'].mean():.2f} [")


def test_false_positives_are_set_against_the_matched_control_alone(browser):
    choose(browser, scope="All", metric="Skill")
    settle(browser)
    found = rank(RESULTS).selection_false_positives()
    for figure, metric in {
        "selected_false_positives": "selected_false_positive_rate",
        "selection_false_positives": "false_positive_rate",
    }.items():
        rates = found[found["metric"] == metric]
        assert set(rates["method"]) == set(WITH_P_VALUES)
        expected = rates[["control", "selected"]].to_numpy()
        table = [[float(cell.split()[0]) for cell in row[1:3]] for row in numbers(browser, figure)]
        marks = each(browser, f"[data-figure={figure}] .role-mark.mark-symbol path", "n.__data__.datum.value")
        np.testing.assert_allclose(table, expected, atol=0.005)
        np.testing.assert_allclose(marks, expected.ravel(), atol=1e-6)
        line = f"[data-figure={figure}] .role-mark line[stroke-dasharray]"
        (at,), ticks = (
            each(browser, line, "n.__data__.x"),
            each(browser, f"[data-figure={figure}] .role-mark.mark-symbol path", "n.__data__.x"),
        )
        assert np.polyval(np.polyfit(ticks, marks, 1), at) == pytest.approx(0.05, abs=0.002)
    assert table == [[0.06, 0.12]] * len(WITH_P_VALUES)
    assert {len(row) for row in numbers(browser, "false_positives")} == {2}


@pytest.mark.parametrize(
    ("scope", "title", "metric"),
    [
        ("All", "Skill", "skill"),
        ("networks", "AUROC", "auroc"),
        ("selection_2", "Skill", "skill"),
        ("null", "Skill", "skill"),
    ],
)
def test_head_to_head_is_what_compare_gives(browser, scope, title, metric):
    choose(browser, scope=scope, metric=title)
    pairs = [(OURS, FORMULA), (FORMULA, ADAPTED), (ADAPTED, DECLINES), (OTHER, PARTIAL)][
        : 3 + (scope != "null")
    ]
    verdicts = [
        assert_as_compare(browser, RESULTS, *pair, metric, None if scope == "All" else scope)
        for pair in pairs
    ]
    assert len(set.union(*verdicts)) > 1


def test_a_cell_of_the_matrix_chooses_its_pair(browser):
    choose(browser, scope="All", metric="Skill")
    first, _, third, *_ = texts(browser, "#duel a")
    found = compare(RESULTS, third, first).overall
    cell = "#duel tbody tr:nth-child(3) td"
    assert float(texts(browser, cell)[0]) == pytest.approx(found.difference, abs=0.0055)
    assert each(browser, cell, "n.dataset.verdict")[0] == found.verdict
    click(browser, cell)
    assert texts(browser, "#duels option:checked") == [third, first]


def test_each_section_follows_the_choices_or_says_that_it_does_not(browser):
    choose(browser, scope="selection_2", metric="AUROC")
    settle(browser)
    sections = each(browser, "section", "n.id")
    following = [
        name for name in sections if said(browser, name).startswith("AUROC, in the scenario selection_2.")
    ]
    assert following == ["ranking", "scenarios", "duels", "sweeps", "selection", "time"]
    assert all("not apply" in said(browser, name) for name in {*sections} - {*following})
    frame = rank(RESULTS, "auroc", "selection_2").to_frame()
    assert texts(browser, "#board td.mean") == [*map(estimate, frame["auroc"], frame["low"], frame["high"])]
    assert texts(browser, "#board td:first-child") == frame["rank"].astype(str).tolist()
    assert texts(browser, "#heat th[scope=col] span") == texts(browser, "#example option") == ["selection_2"]
    assert each(browser, "#panels figure", "n.dataset.figure") == ["sweep_selection_2"]
    for figure in ("sweep_selection_2", "selection", "time"):
        assert "AUROC" in texts(browser, f"[data-figure={figure}] .role-axis-title text")
    means = each(browser, "#time .role-mark.mark-symbol path", "n.__data__.datum.mean")
    assert sorted(means) == pytest.approx(sorted(frame["auroc"]), abs=1e-6)

    choose(browser, metric="SHD")
    assert texts(browser, "#board a") == rank(RESULTS, "shd", "selection_2").to_frame()["method"].tolist()
    assert "only the means" in said(browser, "ranking")
    for name in ("duels", "sweeps", "selection"):
        assert said(browser, name).startswith(
            "Skill, in the scenario selection_2. The chosen metric does not"
        )
    choose(browser, scope="networks")
    assert texts(browser, "#board a") == rank(RESULTS, "shd", "networks").to_frame()["method"].tolist()
    choose(browser, scope="null", metric="Skill")
    assert (
        said(browser, "ranking")
        == "False-positive rate, in the family null. There are no edges here, and so no skill."
    )


def test_tables_and_figures_are_saved_as_they_are_shown(browser, folder):
    choose(browser, scope="networks_0", metric="AUROC")
    frame = rank(RESULTS, "auroc", "networks_0").to_frame()
    table = [*csv.DictReader(saved(browser, folder, "#ranking .save", "ranking.csv").splitlines())]
    assert [row["Method"] for row in table] == frame["method"].replace(FORMULA, f"'{FORMULA}").tolist()
    assert [float(row["AUROC"]) for row in table] == frame["auroc"].round(3).tolist()
    assert table[0]["AUROC 95% interval"] == "[{low:.3f}, {high:.3f}]".format(**frame.iloc[0])
    assert saved(browser, folder, "#scenarios .save", "scenarios.csv").startswith(
        '"Method","Method tags","networks_0"\n'
    )
    picture = saved(browser, folder, "#panels .save", "sweep_networks_0.svg")
    assert picture.count("</text>") == len(texts(browser, "#panels text"))
    assert ">AUROC</text>" in picture
    assert all(each(browser, "table", "n.parentNode.nextElementSibling.matches('.save')"))
    assert all(each(browser, ".chart", "n.nextElementSibling.matches('.save')"))


def test_examples_do_not_mislead(browser):
    choose(browser, scope="networks_0")
    assert "Shown here: noise=0.5." in texts(browser, "#example-about")[0]
    choose(browser, scope="null_3")
    for method, words, count in [
        (OURS, "p ≤ 0.05", 1),
        (OTHER, "that it claims", 9),
        (BASELINE, "decides nothing", 8),
    ]:
        choose(browser, answerer=method)
        settle(browser)
        assert f"{words}: 0 found, {count} false" in texts(browser, "#answer-about")[0]
        assert each(browser, "#answer .role-mark line", "n.__data__.datum.kind") == ["false"] * count
    assert each(browser, "#truth .role-mark line", "n.getAttribute('stroke')") == [PALE]
    assert "not scored" in texts(browser, "#truth text")
    assert texts(browser, "#truth-about")[0].startswith("No edge to find.")
    choose(browser, answerer=FORMULA)
    assert texts(browser, "#answer-title, #answer figure") == [f"No answer from {FORMULA}"]


def test_the_dark_theme_follows_the_system_unless_one_is_chosen(browser):
    def look():
        settle(browser)
        (ground,) = each(browser, "body", "getComputedStyle(n).backgroundColor")
        return ground, {*each(browser, "#time .role-mark text", "n.getAttribute('fill')")}

    def prefer(scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    choose(browser, scope="branching_1", metric="Skill", theme="System theme")
    prefer("dark")
    assert look() == ("rgb(18, 23, 29)", {DARK[INK]})
    choose(browser, theme="Light")
    assert look() == ("rgb(255, 255, 255)", {INK})
    prefer("light")


def test_a_phone_shows_whole_numbers_beside_their_names(browser):
    choose(browser, scope="All", metric="Skill")
    resize(browser, 390)
    settle(browser)
    assert each(browser, "html", "n.scrollWidth")[0] <= 390
    assert sum(each(browser, ".scroll", "n.scrollWidth > n.clientWidth")) >= 2
    faults = """{
        const frame = n.getBoundingClientRect();
        return [...n.querySelectorAll("tbody tr:has(th[scope=row])")].flatMap((row) => {
            const name = row.querySelector("th").getBoundingClientRect();
            const isCut = (cell) => {
                const text = new Range();
                text.selectNodeContents(cell);
                const {left, right} = text.getBoundingClientRect();
                const edges = [frame.left, name.right, frame.right];
                const crosses = edges.some(x => left < x - 1 && right > x + 1);
                return crosses && getComputedStyle(cell).color !== "rgba(0, 0, 0, 0)";
            };
            const cut = [...row.querySelectorAll("td")].filter(isCut).map(cell => cell.textContent);
            return name.left < frame.left - 1 ? ["the name", ...cut] : cut;
        });
    }"""
    for position in (0, 25, 70, 1000):
        each(browser, ".scroll", f"n.scrollLeft = {position}")
        settle(browser)
        assert not any(each(browser, ".scroll", faults))
    assert each(browser, "#board td:last-child", "n.matches('.cut')") == [False] * len(AWKWARD)
    resize(browser, 1280)


def test_the_view_survives_a_reload(browser, folder):
    def view():
        settle(browser)
        shown = "option:checked, #board a, #verdict, #chips [aria-pressed=true], #answer-title, .applies"
        return texts(browser, shown), each(browser, "body", "getComputedStyle(n).backgroundColor")

    choose(browser, scope="networks", metric="AUROC", first=OTHER, second=OURS, theme="Dark")
    choose(browser, example="branching_1", answerer=BASELINE)
    click(browser, "#chips [aria-pressed=true]")
    click(browser, "#board th:last-child button")
    click(browser, "nav [href='#duels']")
    before = view()
    browser.refresh()
    wait_for(browser, lambda: each(browser, "body", "n.dataset.ready")[0])
    assert view() == before
    assert {"networks", "AUROC", "Dark", "branching_1"} <= {*before[0]}
    browser.get("data:,")


def test_each_track_has_its_ranking_and_sources_are_credited(quiet, tmp_path):
    results = three_tracks()
    board = write_report(results, tmp_path)
    show(
        quiet,
        tmp_path / "index.html",
        360,
        "?track=gone&scenario=gone&metric=gone&a=gone&sort=-gone&theme=gone",
    )
    assert said(quiet, "ranking") == "Skill, in all scenarios of the track simulators."
    for track, alone in board.tracks.items():
        choose(quiet, track=track)
        assert texts(quiet, "#board a") == texts(quiet, "#duel a") == alone.to_frame()["method"].tolist()
        assert texts(quiet, "#heat th[scope=col] span") == alone.by_scenario()["scenario"].unique().tolist()
        assert_as_compare(quiet, results, "d", "c", "skill", track)
    settle(quiet)
    assert texts(quiet, "#agreement tbody tr:first-child td") == ["–", "1.00", "−1.00", "1.00"]
    assert "Doe 2020, <b>50% & more</b>." in texts(quiet, "#sources p")
    assert len(texts(quiet, "#time .role-mark text")) == len(texts(quiet, "#board a")) == 6
    assert (texts(quiet, "#manual a"), texts(quiet, "#manual code")) == ([], ["docs", "make docs"])
    assert each(quiet, "html", "n.scrollWidth")[0] <= 360


def test_a_track_without_edges_or_without_answers_is_shown_too(quiet, tmp_path):
    rates = {"a": 0.05, "b": 0.5}
    null = [noisy(rates, 3, 0.01, metric="false_positive_rate", scenario="null", repeat=at) for at in (0, 1)]
    results = results_of([*null[0], *null[1], *noisy(rates, 1, scenario="lost", status="failed")])
    write_report(described(results, lost={"track": "lost"}), tmp_path)
    show(quiet, tmp_path / "index.html")
    assert said(quiet, "duels").startswith("False-positive rate, in all")
    assert texts(quiet, "#verdict")[0].startswith("a is better than b.")
    click(quiet, "#repeats summary")
    assert [row[:2] for row in wait_for(quiet, lambda: rows(quiet, "#repeats"))] == [["a", "2"], ["b", "2"]]
    choose(quiet, track="lost", metric="Skill")
    settle(quiet)
    assert [row[-3:-1] for row in rows(quiet, "#board")] == [["0%", "1"]] * 2


@pytest.mark.parametrize(("seeds", "width"), [(1, 1280), (3, 360)])
def test_equal_methods_are_drawn_without_warnings_or_covered_names(quiet, tmp_path, seeds, width):
    labels = [f"method_{index}" for index in range(30)]
    equal = [
        row | {"false_positive_rate": 0.05, "parameter": "p"}
        for level, arm in product((1, 2), ("selected", "control"))
        for row in noisy(dict.fromkeys(labels, 0.5), seeds, spread=0.001, level=level, arm=arm)
    ]
    write_report(results_of(equal), tmp_path)
    show(quiet, tmp_path / "index.html", width)
    for other in (width, 1640 - width):
        resize(quiet, other)
        settle(quiet)
        frame, *names = each(quiet, "#time svg, #time .role-mark text", "n.getBoundingClientRect()")
        names.sort(key=lambda box: box["top"])
        assert len(names) == len(labels)
        assert all(above["bottom"] <= below["top"] + 0.5 for above, below in pairwise(names))
        assert all(box["right"] <= frame["right"] <= other for box in names)
