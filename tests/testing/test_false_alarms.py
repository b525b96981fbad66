import numpy as np
import pandas as pd
import pytest

import lagbench as lb
from lagbench import testing
from lagbench.leaderboard.statistics import Design, falls_short
from lagbench.testing._falls import shown_falls

SUITE = {"seeds": 6, "scenario": [{"name": "linear", "generator": "var[n_nodes=6]", "n_steps": 300}]}


def plain(series):
    path = series.realizations[0]
    return np.abs(np.linalg.lstsq(path[:-1], path[1:])[0])


def noisy(series, *, rng, wasted: int = 0, noise: float = 0.2):
    rng.random(wasted)
    return plain(series) + noise * rng.random((6, 6))


@pytest.mark.slow
def test_one_more_random_number_passes_and_much_more_noise_does_not(tmp_path):
    settings = {f"wasted{count}": {"wasted": count} for count in range(4)} | {"worse": {"noise": 9.0}}
    lb.register.method(noisy, name="noisy_fit")
    try:
        methods = [
            {"use": f"noisy_fit[{key}={value}]", "label": label}
            for label, setting in settings.items()
            for key, value in setting.items()
        ]
        results = lb.run(SUITE | {"methods": methods}, jobs=1)
    finally:
        del lb.core.registry._registered["method"]["noisy_fit"]
    best, *others = (label for label in lb.rank(results).to_frame()["method"] if label != "worse")
    testing.write_baseline(results, best, file := tmp_path / "baseline.json")
    with pytest.raises(testing.Regression):
        testing.assert_no_regression(results, others[-1], file, exact=True)
    for label in others:
        testing.assert_no_regression(results, label, file)
    with pytest.raises(testing.Regression):
        testing.assert_no_regression(results, "worse", file)


def pairs_of(changes):
    return {
        str(index): pd.DataFrame(
            {
                "skill": change,
                "before": 0.0,
                "seed": range(len(change)),
                "status": "ok",
                "data": None,
                "track": "",
            }
        )
        for index, change in enumerate(changes)
    }


@pytest.mark.parametrize(
    ("changes", "deterministic", "caught"),
    [([-0.4, 0, 0, 0], True, True), ([-0.4, 0, 0, 0], False, False), ([-0.4, 0.2, -0.1, 0.1], True, False)],
)
def test_a_deterministic_method_that_only_loses_needs_no_test(changes, deterministic, caught):
    assert bool(shown_falls(pairs_of([changes]), 0.01, False, lambda _: deterministic)) == caught


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [5, 20])
def test_the_table_of_false_alarms_and_power(seeds):
    """With -s it prints the figures in the manual. The changes have a standard deviation of 0.1."""
    rng, rates = np.random.default_rng(0), []
    for falls in ([0] * 4, [0.1, 0, 0, 0], [0.2, 0, 0, 0], [0.1] * 4):
        changes = rng.normal(0, 0.1, (400, 4, seeds)) - np.array(falls)[:, None]
        rates.append(np.mean([bool(shown_falls(pairs_of(c), 0.01, False, lambda _: False)) for c in changes]))
    noise = rng.normal(0, 0.1, (seeds, 20_000))
    single = [falls_short(noise - miss, Design([seeds], [0])).mean() for miss in (0, 0.1, 0.2)]
    print(f"\n{seeds} seeds: baseline {np.round(rates, 2)}, other gates {np.round(single, 2)}")
    assert rates[0] <= 0.05
    assert single[0] == pytest.approx(0.05, abs=0.005)
    assert min(rates[3], single[2]) >= 0.8


def test_a_gain_in_one_track_hides_no_fall_in_another():
    """No scenario alone shows its fall, and over all eight the changes cancel."""
    noise = np.array([-0.1, -0.05, 0, 0.05, 0.1])
    pairs = pairs_of([noise - 0.08] * 4 + [noise + 0.08] * 4)
    assert not shown_falls(pairs, 0.01, False, lambda _: False)
    for name in [*pairs][:4]:
        pairs[name]["track"] = "real"
    (fall,) = shown_falls(pairs, 0.01, False, lambda _: False)
    assert fall.startswith("over all scenarios of the track real")
