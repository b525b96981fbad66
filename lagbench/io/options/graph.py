"""The options of a truth or a prediction."""

from typing import Literal

from pydantic import StrictBool

from lagbench.io.options.table import Names, TableOptions


class GraphOptions(TableOptions):
    """How to take a truth or a prediction.

    Parameters
    ----------
    orientation
        "source_target"; "target_source" for a matrix whose rows are targets, or a list with the target first;
        or "lag_target_source" for signed weights laid out as lingam's. An array whose three axes are equally
        long needs it.
    first_index
        0 or 1, where numbered nodes could start at either.
    ignore_unknown
        Drop the names that the data lack.
    tested
        Which pairs of a truth are scored: "all"; "sources", those from a regulator that it lists, as for ChIP
        data; or "listed". The default is "all". It is "listed" for a matrix that leaves variables out, and
        for a list with a 1 or 0 for each of its regulators and targets.
    targets
        "listed" scores only the pairs that end at a variable that the truth links to another.
    sources
        The variables that may be causes. Only pairs that start at one are scored.
    score
        The column that holds the value, or the array in a file of several.
    values
        What the numbers are: "scores" (in a truth, weights), "p_values", "ranks", "lags" or "endpoints".
    matrix
        True for a matrix whose rows name other variables than its columns.
    first_lag
        1 for an array by lag that leaves out lag 0.
    signed
        Whether a prediction's values rank by their size. An array by lag with negative values needs it.
    """

    orientation: Literal["source_target", "target_source", "lag_target_source"] | None = None
    first_index: Literal[0, 1] | None = None
    ignore_unknown: StrictBool = False
    tested: Literal["all", "sources", "listed"] | None = None
    targets: Literal["all", "listed"] = "all"
    sources: Names | None = None
    score: str | None = None
    values: Literal["scores", "p_values", "ranks", "lags", "endpoints"] | None = None
    matrix: StrictBool = False
    first_lag: Literal[0, 1] = 0
    signed: StrictBool | None = None
