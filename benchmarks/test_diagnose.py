"""The speed of `diagnose`, and the tables of docs/diagnose.md: pytest benchmarks/test_diagnose.py -s"""

import os

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lagbench as lb
from lagbench.api.diagnosing import METHODS
from lagbench.suites.loading import load_suite

pytestmark = pytest.mark.filterwarnings("ignore::lagbench.LagbenchWarning")

SPECS = {spec.partition("[")[0]: spec for spec in METHODS}
# Of each case. The rule for surviving was chosen on replicates from 1,000 on.
REPLICATES = {"standard": 2, "coarse": 5, "rivers": 30, "netsim": 10}


def count(suite, scenario):
    return next((REPLICATES[key] for key in (scenario.name, scenario.family, suite) if key in REPLICATES), 1)


def test_speed(race, tmp_path):
    data = lb.generate("nonlinear_var", n_nodes=30, n_steps=5000)
    found, _ = race("diagnose, 30 × 5,000", lambda: lb.diagnose(data, out=tmp_path / "page.html"))
    assert len(found.edges) > 10


def judged(trial):
    """How many of the surviving edges are true, and of as many from each single method."""
    found, truth = lb.diagnose(trial.series), trial.truth
    names = pd.Index(trial.series.names)

    def are_true(edges):
        at = names.get_indexer(edges["source"]), names.get_indexer(edges["target"])
        return truth.adjacency[at][truth.known[at]]

    survivors = are_true(found.edges)
    row = {"named": found.character.family, "edges": len(survivors)}
    ends = names.get_indexer(found.unoriented["source"]), names.get_indexer(found.unoriented["target"])
    linked = (truth.adjacency | truth.adjacency.T)[ends][truth.known[ends]]
    row |= {"pairs": len(linked), "pairs, linked": linked.sum()}
    if found.contradicted is not None:
        doubted = are_true(found.contradicted)
        kind = "short" if found.character.family == "selection" else "other"
        row |= {f"contradicted, {kind}": len(doubted), f"contradicted, {kind}, true": doubted.sum()}
    if len(survivors):
        row["survivors"] = survivors.mean()
        for method in found.methods.index:
            scores = lb.discover(SPECS[method], trial.series).scores[truth.known]
            cut = np.sort(scores)[-len(survivors)]
            true, above, tied = truth.adjacency[truth.known], scores > cut, scores == cut
            row[method] = (true[above].sum() + (len(survivors) - above.sum()) * true[tied].mean()) / len(
                survivors
            )
    return row


@pytest.mark.parametrize("name", ["standard", "public"])
def test_survivor_table(name):
    if name == "public" and "LAGBENCH_DATA" not in os.environ:
        pytest.skip("needs the public data sets")
    suite = load_suite(name)
    frame = pd.DataFrame(
        {"group": scenario.name if name == "public" else scenario.family} | judged(case.trial(replicate))
        for scenario in suite.scenarios
        for case in scenario.cases
        if case.where["arm"] in (None, "selected")
        for replicate in list(suite.replicates(scenario, case))[: count(name, scenario)]
    )
    methods = list(SPECS)
    with_edges = frame[frame["group"] != "null"]
    for group, rows in [*frame.groupby("group", sort=False), ("all with edges", with_edges)]:
        some = rows.dropna(subset="survivors")
        best = some[methods].mean().idxmax() if len(some) else methods[0]
        lead = some["survivors"] - some[best]
        cells = [
            f"{len(some)} of {len(rows)}",
            f"{rows['edges'].mean():.1f}",
            f"{some['survivors'].mean():.2f}",
            f"{some[best].mean():.2f} ({best})",
            f"{lead.mean():+.3f} ± {1.96 * stats.sem(lead) if len(lead) > 1 else np.nan:.3f}",
            f"coupling {some['coupling'].mean():.2f}",
            f"{rows['pairs, linked'].sum()} of {rows['pairs'].sum()} pairs linked",
            str(rows["named"].value_counts().to_dict()),
            str({key: int(n) for key, n in rows.filter(like="contradicted").sum().items() if n}),
        ]
        print(f"\n| {group} | {' | '.join(cells)} |", end="")
    assert with_edges["survivors"].mean() > 0.5
