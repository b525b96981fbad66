"""What `import lagbench` finds in a method's own environment: the parts that need only numpy.

This folder is put on that environment's path. The folder that holds lagbench itself cannot be, since it
holds all of lagbench's dependencies too.
"""

import sys
from pathlib import Path
from types import ModuleType

__path__ = [str(Path(__file__).parents[3])]
# The real package needs lazy_loader.
sys.modules["lagbench.methods"] = methods = ModuleType("lagbench.methods")
methods.__path__ = [str(Path(__path__[0], "methods"))]

from lagbench.core.edge_scores import EdgeScores  # noqa: E402
from lagbench.core.errors import InputError, LagbenchError, LagbenchWarning, NotApplicable  # noqa: E402
from lagbench.core.fields import per_pair, per_variable  # noqa: E402
from lagbench.core.progress import tracked  # noqa: E402
from lagbench.core.registry import register  # noqa: E402
from lagbench.core.series import Series  # noqa: E402
from lagbench.core.truth import Truth  # noqa: E402
from lagbench.methods._shared.lags import lagged  # noqa: E402

__all__ = [
    "EdgeScores",
    "InputError",
    "LagbenchError",
    "LagbenchWarning",
    "NotApplicable",
    "Series",
    "Truth",
    "lagged",
    "per_pair",
    "per_variable",
    "register",
    "tracked",
]


def __getattr__(name: str) -> object:
    raise AttributeError(f"in a method's own environment lagbench has no {name}, only {', '.join(__all__)}")
