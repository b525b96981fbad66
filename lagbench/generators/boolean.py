"""Any Boolean rules as Hill kinetics."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from lagbench.core.errors import InputError
from lagbench.core.names import indices_of
from lagbench.core.parameters import Share
from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._genes.hill_kinetics import (
    N_STEPS,
    Cells,
    Decoys,
    Exponent,
    Fates,
    Gene,
    Kinetics,
    Noise,
    RateSpread,
    TimeStep,
)
from lagbench.generators._genes.rule_files import parse_rules, read_rules

# Fates and the time span are found under these kinetics, so that a sweep changes neither.
_USUAL = Kinetics(exponent=10, noise=0.02, rate_spread=0.5)
_PILOT_CELLS = 500


@register.generator
def boolean(
    *,
    rng: np.random.Generator,
    rules: dict[str, str | bool] | Path,
    start: list[str] | dict[str, Share] | None = None,
    fates: list[list[str]] | None = None,
    decoys: Decoys = 0,
    exponent: Exponent = _USUAL.exponent,
    noise: Noise = _USUAL.noise,
    intrinsic_noise: Noise = 0.0,
    rate_spread: RateSpread = _USUAL.rate_spread,
    protein: bool = False,
    dt: TimeStep | None = None,
) -> System:
    """Your own Boolean rules, as a mapping or a BoolNet file, turned into Hill kinetics.

    Parameters
    ----------
    rules
        A mapping from each gene to its rule, such as "Signal & !B", or a file with one `gene, rule` on each
        line.
    start
        The genes that are on at first, or a mapping from genes to levels. The others are off. By default all
        start at 0.5.
    fates
        For each outcome, the genes that are on in it. By default they are the fixed points in which 500 pilot
        cells end, and those with the earliest genes on come first.
    noise
        The noise that every gene gets, whatever its level.
    dt
        Time between samples. By default 100 steps cover the transitions, or one and a half periods of an
        oscillation.
    """
    logic = parse_rules(rules.items()) if isinstance(rules, dict) else read_rules(rules)
    if start is None:
        start = dict.fromkeys(logic, 0.5)
    levels = start if isinstance(start, dict) else dict.fromkeys(start, 1.0)
    indices_of([*levels, *(name for fate in fates or () for name in fate)], list(logic), "gene")
    genes = {name: Gene(rule, start=levels.get(name, 0.0)) for name, rule in logic.items()}
    usual = Cells(genes, replace(_USUAL, protein=protein))
    duration = usual.transition_time() if dt is None or fates is None else 0.0
    patterns = _fixed_points(usual, 3 * duration) if fates is None else list(map(frozenset, fates))
    if len(set(patterns)) < len(patterns):
        raise InputError("boolean: the same fate is listed twice")
    cells = Cells(genes, Kinetics(exponent, noise, rate_spread, protein, intrinsic_noise))
    return cells.system(Fates(list(genes), patterns), dt or duration / N_STEPS, decoys, rng)


def _fixed_points(cells: Cells, duration: float) -> list[frozenset[str]]:
    """The fixed points of the rules in which pilot cells end. Those with the earliest genes on come first."""
    ends = np.unique(cells.pilot(_PILOT_CELLS, duration, n_steps=4)[:, -1] > 0.5, axis=0)[::-1]
    patterns = (frozenset(np.array(cells.names)[end].tolist()) for end in ends)
    return [
        on
        for on in patterns
        if all(gene.logic.holds(on) == (name in on) for name, gene in cells.genes.items())
    ]
