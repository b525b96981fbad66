"""The tables of docs/selection-robust.md: pytest benchmarks/test_selection_robust.py -s"""

import numpy as np
import pytest

import lagbench as lb
from lagbench.selection import RuleOn

METRIC = "selected_false_positive_rate"
# No seed from here on was used to develop the method.
FIRST_SEED = 2000


def best_twentieth(merit):
    """A selection by `merit`, a function of the first three variables' `[realization, time, variable]`."""

    def select(pilot):
        least = np.quantile(merit(pilot.values[:, :, :3]), 0.95)
        return RuleOn([0, 1, 2], lambda batch: merit(batch.values[:, :, :3]) > least)

    return select


RULES = {
    "`endpoint`": "endpoint",
    "`survival`": "survival",
    "`soft`": "soft[strength=16]",
    "The sum stays high": best_twentieth(lambda x: x.sum(axis=2).min(axis=1)),
    "The sum stays far from 0": best_twentieth(lambda x: np.abs(x.sum(axis=2)).min(axis=1)),
    "The final product is high": best_twentieth(lambda x: x[:, -1].prod(axis=1)),
    "The sum peaks high, at any time": best_twentieth(lambda x: x.sum(axis=2).max(axis=1)),
}


@pytest.mark.parametrize(("n_realizations", "seeds"), [(20, 100), (100, 100), (1000, 40), (10_000, 24)])
def test_false_positive_table(n_realizations, seeds):
    for name, rule in RULES.items():
        rates = []
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            sizes = {"alpha": (0.9, 1)[seed % 2], "n_steps": 10, "n_realizations": n_realizations}
            data = lb.generate("ar1", select=rule, seed=seed, **sizes)
            answers = [lb.discover(each, data, nominal=True) for each in ("selection_robust", "granger")]
            rates.append([lb.score(edges, data, METRIC)[METRIC] for edges in answers])
        ours, granger = np.mean(rates, axis=0)
        print(f"\n| {name} | {n_realizations:,} | {ours:.1%} | {granger:.0%} |", end="")
        assert ours < 0.12 or "peaks" in name
