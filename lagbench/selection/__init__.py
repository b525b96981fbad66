"""Which realizations are kept, by their outcome, and the exact bias that this causes."""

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
