"""Running all the checks, and the edges that survive them."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from lagbench.core.apply_method import apply_method
from lagbench.core.arrays import Bools, Floats, off_diagonal
from lagbench.core.errors import InputError, LagbenchWarning, NotApplicable
from lagbench.core.holes import without_holes
from lagbench.core.messages import warn
from lagbench.core.plugin import Configured
from lagbench.core.progress import tracked
from lagbench.core.seeding import stream
from lagbench.core.series import Series
from lagbench.diagnosis.character import Character, character_of
from lagbench.diagnosis.selection_check import contradicted
from lagbench.diagnosis.trials import Trial, halves
from lagbench.methods import surrogates

# Many variables give many pairs in each decoy, so they need fewer decoys.
_DECOYS, _DECOY_VARIABLES = (2, 9), 500
_AGREED_DIRECTION = 0.7


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """What the checks found.

    Attributes
    ----------
    series
        The data, with their holes filled.
    character
        What they are like.
    methods
        A row for each method: the number of its `top` edges, how many of them are `shared_by_halves`, how
        many pairs score as high `among_decoys`, and how many edges `passed`.
    declined
        The reason of each method that could not take part.
    agreement
        For two methods, the share of their top edges that they have in common.
    edges
        The edges that survive, the strongest first, with the `methods` in which each passed and the share
        of the votes that its `direction` got.
    unoriented
        The pairs that survive but for their direction, each once.
    contradicted
        The edges that `granger` finds and `selection_robust` contradicts. None with one realization.
    """

    series: Series
    character: Character
    methods: pd.DataFrame
    declined: dict[str, str]
    agreement: pd.DataFrame
    edges: pd.DataFrame
    unoriented: pd.DataFrame
    contradicted: pd.DataFrame | None


def examine(series: Series, methods: Mapping[str, Configured], seed: int) -> Findings:
    if series.has_holes:
        series, report = without_holes(series)
        warn(report)
    pairs = off_diagonal(series.n_variables) & series.source_mask[:, None]
    if not pairs.any():
        raise InputError("finding edges needs at least two variables, one of which may be a source")
    with warnings.catch_warnings():
        # The character says what the methods' warnings would, again for each run.
        warnings.simplefilter("ignore", LagbenchWarning)
        trials, declined = _trials(series, methods, pairs, seed)
        doubted = contradicted(series, pairs, stream(seed, "selection"))
        character = character_of(series, stream(seed, "character"))
    table = pd.DataFrame(
        [
            (each.n_top, each.shared_by_halves, each.among_decoys, each.passed.sum())
            for each in trials.values()
        ],
        pd.Index(trials, name="method"),
        ["top", "shared_by_halves", "among_decoys", "passed"],
    )
    tops = np.array([each.top_edges for each in trials.values()], np.float64)
    shared = tops @ tops.T / np.maximum(np.maximum.outer(*[tops.sum(axis=1)] * 2), 1)
    agreement = pd.DataFrame(shared, table.index, list(trials))
    verdicts = _verdicts(series, pairs, trials, doubted, character)
    return Findings(series, character, table, declined, agreement, *verdicts)


def _trials(
    series: Series, methods: Mapping[str, Configured], pairs: Bools, seed: int
) -> tuple[dict[str, Trial], dict[str, str]]:
    """Each version of the data is made once, and met by all methods that have not declined."""
    n_decoys = int(np.clip(_DECOY_VARIABLES // series.n_variables, *_DECOYS))
    versions = chain(
        [series], halves(series, stream(seed, "halves")), surrogates(series, stream(seed, "decoys"))
    )
    found: dict[str, list[tuple[Floats, Floats]]] = {label: [] for label in methods}
    declined = {}
    for place, version in zip(tracked(range(3 + n_decoys)), versions, strict=False):
        for label in list(found):
            try:
                scores = apply_method(methods[label], version, stream(seed, "method", place)).scores
            except NotApplicable as reason:
                declined[label] = "on half of the data, " * (place in (1, 2)) + str(reason)
                del found[label]
                continue
            lead = (scores > scores.T)[pairs].astype(np.float64) - (scores < scores.T)[pairs]
            found[label].append((scores[pairs], lead * methods[label].plugin.traits.directed))
        if not found:
            label, reason_text = next(iter(declined.items()))
            raise NotApplicable(f"no method can take these data; for {label}, {reason_text}")
    trials = {}
    for label, answers in found.items():
        scores, leads = (np.array(part) for part in zip(*answers, strict=True))
        trials[label] = Trial(scores[:3], leads[:3], scores[3:], series.n_variables)
    return trials, declined


def _verdicts(
    series: Series, pairs: Bools, trials: Mapping[str, Trial], doubted: Bools | None, character: Character
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame | None]:
    """An edge survives if it passes in half of the methods, and most of their runs agree on its direction.

    A method that passes no edge cannot see anything in these data, and so has no vote.
    """
    passed = np.array([each.passed for each in trials.values()])
    leads = np.concatenate([each.lead * each.passed.any() for each in trials.values()])
    source, target = np.nonzero(pairs)
    # Where only one end may be a cause, the direction is given.
    votes = ((leads > 0).sum(axis=0) + 1e-9) / (np.abs(leads).sum(axis=0) + 2e-9)
    votes = np.where(series.source_mask[target], votes, 1)
    names, labels = np.array(series.names, object), np.array(list(trials), object)
    rank = np.log(rankdata([-each.scores[0] for each in trials.values()], axis=1)).mean(axis=0)

    def frame(chosen: Bools) -> pd.DataFrame:
        at = np.flatnonzero(chosen)[np.argsort(rank[chosen], kind="stable")]
        columns = {"source": names[source[at]], "target": names[target[at]], "direction": votes[at].round(2)}
        return pd.DataFrame(columns | {"methods": [tuple(labels[each]) for each in passed.T[at]]})

    linked = passed.sum(axis=0) >= max(passed.any(axis=1).sum() / 2, min(len(trials), 2))
    if doubted is not None and character.family == "selection":
        linked &= ~doubted
    oriented, is_open = np.zeros((2, *pairs.shape), np.bool_)
    oriented[pairs], is_open[pairs] = linked & (votes > _AGREED_DIRECTION), linked
    if character.family == "coarse" and character.by_skew is not None:
        # There the lags may only tell which sensor is the quicker or the cleaner.
        oriented = is_open & (character.by_skew | ~series.source_mask)
    is_open &= ~oriented & ~oriented.T
    is_open &= ~np.triu(is_open).T
    return (
        frame(oriented[pairs]),
        frame(is_open[pairs]).drop(columns="direction"),
        None if doubted is None else frame(doubted)[["source", "target"]],
    )
