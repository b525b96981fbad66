"""Declining data that would fill the memory, and saying what would help."""

import math

from lagbench.core.errors import NotApplicable
from lagbench.core.limits import MAX_PAIR_VALUES

FEWER_VARIABLES = "keep fewer variables with genes= (--genes)"
FEWER_SOURCES = "name fewer candidate causes with sources= (--sources)"


def require_at_most(count: int, limit: int, what: str, remedy: str = FEWER_VARIABLES) -> None:
    if count > limit:
        raise NotApplicable(f"the method takes at most {limit:,} {what}; got {count:,}, so {remedy}")


def require_room(n_variables: int, values_per_pair: int = 1, remedy: str = FEWER_VARIABLES) -> None:
    most = math.isqrt(MAX_PAIR_VALUES // values_per_pair)
    require_at_most(n_variables, most, "variables with these settings", remedy)
