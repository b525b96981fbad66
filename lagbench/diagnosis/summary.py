"""The findings in sentences and tables, for the terminal and the page alike."""

import numpy as np
import pandas as pd

from lagbench.core.arrays import Bools
from lagbench.core.messages import counted, listing
from lagbench.diagnosis.findings import Findings
from lagbench.leaderboard.tables.text_table import Cell, TextTable

Parts = list[TextTable | str]

_TRENDING, _SEASONAL, _NONLINEAR = 0.3, 0.1, 0.25


def about_the_data(found: Findings) -> list[str]:
    traits, names = found.character, np.array(found.series.names)

    def named(chosen: Bools) -> str:
        return f"{counted(chosen.sum(), 'variable')} ({listing(names[chosen].tolist())})"

    lines = []
    if traits.trend is not None and traits.season is not None and traits.period is not None:
        trending, seasonal = traits.trend > _TRENDING, traits.season > _SEASONAL
        lines.append(
            f"Trends: in {named(trending)}. Shared trends make false edges; "
            "try --prepare detrend or difference."
            if trending.any()
            else "Trends: none that is strong."
        )
        period = np.sort(traits.period[seasonal])[seasonal.sum() // 2 :][:1].sum()
        lines.append(
            f"Seasons: in {named(seasonal)}, of about {period:.4g} samples. If that cycle comes from "
            f'outside the system, try --prepare "deseason[period={period:.0f}]".'
            if seasonal.any()
            else "Seasons: none that is strong."
        )
    if found.series.n_realizations > 1 and found.series.clock == "time":
        lines.append(
            "Levels: the realizations have levels of their own. The built-in methods take them off."
            if traits.levels_differ
            else "Levels: the realizations have no levels of their own."
        )
    if constant := names[np.ptp(found.series.values, axis=0) == 0].tolist():
        lines.append(f"Constant columns, which take no part: {listing(constant)}.")
    lines.append(
        f"Collinear columns: {listing(traits.collinear)}. The others nearly give each of these, so their "
        "edges are hard to tell apart."
        if traits.collinear
        else "Collinear columns: none."
    )
    if traits.nonlinear is not None:
        advice = " Linear methods will miss edges." * (traits.nonlinear > _NONLINEAR)
        lines.append(
            f"Nonlinearity: a linear fit misses {traits.nonlinear:.0%} of the lagged evidence.{advice}"
        )
    if traits.same_step is not None:
        lines.append(f"Same step: {traits.same_step:.0%} of the evidence lies within one step.")
    return [*lines, f"Read the family {traits.family} of the leaderboard, since {traits.reason}."]


def about_the_methods(found: Findings) -> Parts:
    agreement, n_top = found.agreement.to_numpy(), found.methods["top"].iloc[0]
    others = (agreement.sum(axis=1) - agreement.diagonal()) / max(len(agreement) - 1, 1)
    rows = [
        [
            Cell(str(label)),
            Cell(f"{shared:.0f}"),
            Cell(f"{decoys:.1f}"),
            Cell(f"{share:.0%}"),
            Cell(f"{passed:.0f}"),
        ]
        for label, (_, shared, decoys, passed), share in zip(
            found.methods.index, found.methods.to_numpy(), others, strict=True
        )
    ]
    notes = [
        f"Both halves: how many of the top {n_top} are the same in two halves of the data. In decoys: how "
        "many pairs score as high where each variable keeps its own dynamics but has lost its links. "
        "Agreement: the share that another method has too, on average. Passed: the edges that are near the "
        "top in both halves and clear of the decoys.",
        *(f"{label} took no part: {reason}." for label, reason in found.declined.items()),
    ]
    header = ["Method", "Both halves", "In decoys", "Agreement", "Passed"]
    return [TextTable(f"Each method's top {counted(n_top, 'edge')}", header, rows, notes)]


def about_the_edges(found: Findings, most: int) -> Parts:
    """Each table stops after `most` rows."""

    def table(title: str, edges: pd.DataFrame, arrow: str, note: str) -> TextTable:
        rows = [
            [Cell(f"{row['source']} {arrow} {row['target']}")]
            + ([Cell(f"{len(row['methods'])} of {len(found.methods)}")] if "methods" in row else [])
            + ([Cell(f"{row['direction']:.0%}")] if "direction" in row else [])
            for row in edges.head(most).to_dict("records")
        ]
        cut = [f"These are the first {most:,}."] * (len(edges) > most)
        header = ["Edge", "Methods", "Direction"][: len(rows[0])]
        return TextTable(f"{title} ({len(edges):,})", header, rows, [*cut, note])

    parts: Parts = ["No edge survives the checks."]
    if len(found.edges):
        note = (
            "They passed in at least half of the methods that pass any. Direction: the share of the runs "
            "that prefer it to the reverse. A hidden common cause can pass every check."
        )
        parts = [table("Edges that survive", found.edges, "→", note)]
    if len(found.unoriented):
        note = "The data do not settle the direction. It may be either, or both."
        parts.append(table("Pairs that survive without a direction", found.unoriented, "–", note))
    if found.contradicted is not None and len(found.contradicted):
        note = "granger finds these and selection_robust does not, as after a choice by outcome."
        if found.character.family != "selection":
            note += (
                " But on long or smooth realizations that test has little power, and misses true edges too."
            )
        parts.append(table("Edges that selection may have made", found.contradicted, "→", note))
    elif found.contradicted is not None:
        parts.append("selection_robust contradicts no edge that granger finds.")
    return parts
