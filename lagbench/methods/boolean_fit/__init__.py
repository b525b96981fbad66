"""Boolean rules from the transitions between binarised states."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt

from lagbench.core.arrays import Floats, Ints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.fields import per_variable
from lagbench.core.progress import tracked
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.lags import lagged, require_rows, trailing_means
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.size_limits import require_room
from lagbench.methods.boolean_fit.monotone_rules import rule_text, unate_rules

_SHORTLIST = 10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BooleanRules(EdgeScores):
    """Edge scores with each variable's best rule, as text such as `a & !b | c`."""

    rules: NDArray[np.object_] = field(metadata=per_variable(np.nan))


@register.method(
    assumes=["on or off", "monotone", "no hidden causes"],
    paper="Moignard et al. (2015), Nature Biotechnology 33:269",
    departs="Rules are compared by likelihood, where the paper asks for strict consistency.",
    tune={"max_inputs": [2, 3, 4], "smooth": [None, 3]},
)
def boolean_fit(
    series: Series,
    *,
    max_inputs: Annotated[int, Field(ge=1, le=4)] = 3,
    horizon: PositiveInt | None = None,
    smooth: PositiveInt | None = None,
) -> BooleanRules:
    """Binarise the variables, and search for the Boolean rules that best explain where each one flips.

    A step that changes several variables counts as a one-variable transition for each. An edge's score is the
    log-likelihood of the best rule with it, less that of the best rule without it.

    Parameters
    ----------
    max_inputs
        The most inputs of a rule, from 1 to 4. They come from the ten best single sources and the target
        itself.
    smooth
        The starting state is the majority of this many samples. The default is a third of the series'
        horizon, and so one sample in true time.
    """
    series = at_common_level(series)
    size = series.n_variables
    require_room(size)
    binary = series.with_values(_binarised(series.standardized().values))
    past = lagged(trailing_means(binary, smooth), 1, horizon)[0] > 0.5
    present = lagged(binary, 1, horizon)[1]
    require_rows(len(present), 4, "fitting rules")
    states, state_of = np.unique(past[:, :, 0].T.astype(np.uint8), axis=1, return_inverse=True)
    # The spare row will hold the value of a rule in each state.
    states = np.vstack([states, states[:1]])
    visits = np.bincount(state_of.ravel())
    scores, signs = np.full((size, size), -np.inf), np.zeros((size, size))
    rules = np.empty(size, dtype=object)
    for target in tracked(range(size)):
        ends_on = np.bincount(state_of.ravel(), present[:, target]).astype(np.int64)
        allowed = np.flatnonzero(series.source_mask | (np.arange(size) == target))
        cost = np.log(2 * len(allowed)) + np.log(len(present)) / 2
        alone = _fits(states, visits, ends_on, target, allowed[:, None]).max(axis=1)
        # Sources that tie for the last place on the shortlist are all left out, whatever their order.
        bar = np.sort(alone[allowed != target])[:-_SHORTLIST].max(initial=-np.inf)
        shortlist = allowed[(alone > bar) | (allowed == target)]
        subsets = np.array(list(combinations(shortlist, min(max_inputs, len(shortlist)))))
        tables, effects = unate_rules(subsets.shape[1])
        fits = _fits(states, visits, ends_on, target, subsets) - cost * np.abs(effects).sum(axis=1)
        subset, rule = np.unravel_index(fits.argmax(), fits.shape)
        # An input beyond `max_inputs` or the shortlist still shows when it is joined to the best rule.
        states[-1] = tables[rule, _patterns(states, subsets[subset, None])[0]]
        joined = _fits(states, visits, ends_on, target, np.column_stack([allowed, np.full_like(allowed, -1)]))
        gains = joined.max(axis=1) - _fits(states, visits, ends_on, target, np.array([[-1]])).max()
        scores[allowed, target] = gains - cost
        for source in shortlist[shortlist != target]:
            uses = (subsets == source) @ (effects != 0).T
            scores[source, target] = max(scores[source, target], fits[uses].max() - fits[~uses].max())
        signs[subsets[subset], target] = effects[rule]
        rules[target] = rule_text(tables[rule], effects[rule], [series.names[at] for at in subsets[subset]])
    return BooleanRules(
        scores, series.names, graph=scores > 1e-9, signs=signs, rules=rules
    ).without_self_edges()


def _binarised(centred: Floats) -> Floats:
    """Split each variable where the two groups differ most, which is exact 2-means clustering."""
    ordered = np.sort(centred, axis=0)
    below = np.arange(1, len(ordered))[:, None]
    between = np.cumsum(ordered, axis=0)[:-1] ** 2 / (below * (len(ordered) - below))
    return (centred > np.take_along_axis(ordered, between.argmax(axis=0)[None], axis=0)).astype(np.float64)


def _patterns(states: NDArray[np.uint8], subsets: Ints) -> NDArray[np.uint8]:
    """`[subset, state]`: the inputs' values as the bits of one number."""
    bits = np.arange(subsets.shape[1], dtype=np.uint8)[:, None]
    patterns: NDArray[np.uint8] = (states[subsets] << bits).sum(axis=1, dtype=np.uint8)
    return patterns


def _fits(states: NDArray[np.uint8], visits: Ints, ends_on: Ints, target: int, subsets: Ints) -> Floats:
    """The log-likelihood ratio of each `[subset, rule]` against flips at random.

    Whether it is off or on, the target ends on with one probability where the rule is true, and with a
    lower one where it is false.
    """
    tables, _ = unate_rules(subsets.shape[1])
    n_cells = 2 * tables.shape[1]
    cells = _patterns(states, subsets) | states[target] << subsets.shape[1]
    counts = np.array(
        [[np.bincount(row, weights, n_cells) for row in cells] for weights in (visits, ends_on)]
    )
    counts = counts.reshape(2, len(subsets), 2, -1)
    true, whole = counts @ tables.T, counts.sum(axis=3, keepdims=True)
    ratio = _log_likelihood(*true) + _log_likelihood(*(whole - true)) - _log_likelihood(*whole)
    fits: Floats = (ratio * np.sign(true[1] * whole[0] - whole[1] * true[0])).sum(axis=1)
    return fits


def _log_likelihood(trials: Floats, successes: Floats) -> Floats:
    first, second, both = (n * np.log(np.maximum(n, 1)) for n in (successes, trials - successes, trials))
    return first + second - both
