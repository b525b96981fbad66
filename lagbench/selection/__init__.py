"""Which realizations are kept, by their outcome, and the exact bias that this causes.

These parameters mean the same in every built-in selection whose own docstring does not describe them.

Parameters
----------
variables
    The variables whose sum decides, by name or position. The default is the first three.
"""

from lagbench.selection._bias import TransitionBias, transition_bias
from lagbench.selection._h_transform import (
    h_transform,
    h_transform_at,
    h_transform_survival,
    inverse_h_transform,
    outcome_probability,
)
from lagbench.selection.sampler import Rule, RuleOn, SoftRule

__all__ = [
    "Rule",
    "RuleOn",
    "SoftRule",
    "TransitionBias",
    "h_transform",
    "h_transform_at",
    "h_transform_survival",
    "inverse_h_transform",
    "outcome_probability",
    "transition_bias",
]
