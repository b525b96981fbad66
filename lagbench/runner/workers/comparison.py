"""Whether a method still gives its stored answer."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import Any, Literal

import numpy as np

from lagbench.core.codec import decode_parts
from lagbench.core.edge_scores import SELF_FIELDS

# Of the spread of an array's values. Sums in another order stay well below it, in single precision too.
ROUNDING = 1e-5
# A method that never repeats itself has changed if its stored answer is this much further off than its next.
_NOISE_MARGIN = 100
# As a share of the values, so that a constant may round too.
_SMALLEST_SPREAD = 1e-9


@dataclass(frozen=True)
class Verdict:
    """`unchecked` comes with the reason why the method gave no answer."""

    kind: Literal["same", "changed", "unrepeatable", "unchecked"]
    reason: str = ""


def distance(one: bytes, other: bytes) -> float:
    """How far two encoded answers are apart, in the array in which they differ most."""
    if one == other:
        return 0.0
    ours, theirs = _arrays(one), _arrays(other)
    if ours.keys() != theirs.keys():
        return inf
    return max(_distance(ours[name], theirs[name]) for name in ours)


def is_noise(change: float, repetitions: Iterable[float]) -> bool:
    """Whether a method differs from itself enough to explain a change. It stops at the first that does."""
    return any(noise > 0 and noise * _NOISE_MARGIN >= min(change, 1) for noise in repetitions)


def ties_all_pairs(answer: bytes) -> bool:
    scores = decode_parts(answer)["scores"]
    return len(np.unique(scores[~np.eye(len(scores), dtype=bool)])) == 1


def _arrays(answer: bytes) -> dict[str, Any]:
    """The standard fields. Those that a method adds may hold anything, such as a timing."""
    parts = decode_parts(answer)
    added = parts.pop("added fields", ("", ()))[1]
    arrays = {
        name: part.astype(float)
        for name, part in parts.items()
        if name not in added and isinstance(part, np.ndarray) and part.dtype.kind in "biuf"
    }
    # A diagonal is often constant, and alone it would have no spread to measure rounding by.
    for name, diagonal in SELF_FIELDS.items():
        if diagonal in arrays:
            np.fill_diagonal(arrays[name], arrays.pop(diagonal))
    return arrays


def _distance(one: Any, other: Any) -> float:
    finite = np.isfinite(one)
    if not np.array_equal(finite, np.isfinite(other)):
        return inf
    if not np.array_equal(one[~finite], other[~finite], equal_nan=True):
        return inf
    one, other = one[finite], other[finite]
    if np.array_equal(one, other):
        return 0.0
    # One huge score must not hide a change in the order of the others, so no value's scale is far above it.
    sizes = np.maximum(np.abs(one), np.abs(other))
    scales = np.minimum(np.ptp(one) + _SMALLEST_SPREAD * sizes, sizes + np.median(sizes[sizes > 0]))
    return float(np.max(np.abs(one - other) / np.maximum(scales, np.finfo(float).tiny)))
