"""`lb.diagnose`."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

from lagbench.api.discovering import as_series
from lagbench.core.arguments import several
from lagbench.core.errors import InputError
from lagbench.core.progress import showing_progress
from lagbench.core.resolve import PluginLike, resolve
from lagbench.diagnosis.findings import examine
from lagbench.diagnosis.report import Diagnosis, checked_page

# An estimated shrinkage would be far stronger on the decoys, and so make them too easy to beat.
_UNORDERED = ("partial_correlation[shrinkage=0.05]", "correlation")
METHODS = ("coupling", "bayesian_var[n_draws=100]", "granger", "pcmci", *_UNORDERED)
_FOR_SNAPSHOTS = ("tree_ensemble", *_UNORDERED)


def diagnose(
    data: Any,
    /,
    *,
    methods: Iterable[PluginLike] | None = None,
    out: str | PathLike[str] | None = None,
    seed: int = 0,
) -> Diagnosis:
    """Say what data without a known truth are like, and which edges withstand every check.

    Parameters
    ----------
    data
        A `Series` or `Dataset`, a `(time, variable)` array, a list of them, or whatever `read` takes.
    methods
        Specs or functions. The default is six quick built-in methods, or three for snapshots.
    out
        A file for the page. The default is to write none.
    seed
        For the halves, the decoys and the methods.
    """
    page, series = out and checked_page(out), as_series(data, seed)
    usual = _FOR_SNAPSHOTS if series.clock == "snapshots" else METHODS
    configured = [resolve("method", each) for each in (usual if methods is None else several(methods))]
    labels = [each.plugin.name for each in configured]
    labels = [
        str(each) if labels.count(name) > 1 else name for name, each in zip(labels, configured, strict=True)
    ]
    if not labels or len(set(labels)) < len(labels):
        raise InputError(f"diagnose needs one method or more, each with a name of its own; got {labels}")
    with showing_progress("diagnose"):
        found = Diagnosis(**vars(examine(series, dict(zip(labels, configured, strict=True)), seed)))
    if page:
        found.write(page)
    return found
