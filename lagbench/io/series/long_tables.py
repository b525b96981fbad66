"""Long tables, in which each row holds one value and the name of its variable."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from lagbench.core.errors import InputError
from lagbench.core.messages import listing
from lagbench.io.options.data import ReadOptions
from lagbench.io.series.column_roles import Roles
from lagbench.io.series.time_columns import read_times
from lagbench.io.tables.known_column_names import VARIABLE
from lagbench.io.tables.table import Table, require_size


def variable_column(table: Table, options: ReadOptions) -> str | Literal[False] | None:
    """The column that names the variables: as given, or by a sure name beside one called value."""
    if options.variable is not None or "value" not in table.keywords:
        return options.variable
    found = [table.names[at] for at in table.fields if table.keywords[at] in VARIABLE]
    return found[0] if len(found) == 1 else None


def seems_long(table: Table, at: int) -> InputError:
    return table.error(f"it seems to be a long table; set variable={table.name(at)!r} or variable=false")


def widened(table: Table, roles: Roles, numeric: list[int], options: ReadOptions) -> tuple[Table, list[int]]:
    """Give each variable of a long table a column. Return the table and the columns of its variables."""
    if not options.variable:
        if options.variable is None and len(numeric) == 1 and options.genes is None:
            texts = [at for at in table.fields if at not in (*roles.time, *numeric)]
            if labels := [at for at in texts if 1 < len(table.labels(at)[1]) <= len(table) / 2]:
                raise seems_long(table, labels[-1])
        return table, numeric
    numeric = [at for at in numeric if table.keywords[at] == "value"] or numeric
    if len(numeric) > 1:
        found = listing([table.name(at) for at in numeric])
        raise table.error(
            f"a long table has one column of values; leave all but one of {found} out with ignore="
        )
    variable, names = table.groups(table.find(options.variable, "variable"))
    if "" in names:
        raise table.error("the variable has no name", np.argmax(variable == names.index("")))
    # An index that numbers the long rows says nothing about the wide ones.
    index = [at for at in roles.index if len(table.labels(at)[1]) < len(table)]
    roles.time = [at for at in roles.time if at in index or at not in roles.index]
    row, first = table.combinations(
        [*roles.time, *roles.pseudotime, *roles.realization, *roles.lineage, *index]
    )
    if pd.Index(cell := row * len(names) + variable).has_duplicates:
        repeat = pd.Series(cell).groupby(cell).cumcount().to_numpy()
        if roles.time or roles.pseudotime:
            problem = f"{names[variable[repeat.argmax()]]!r} has several values for this time"
            raise table.error(
                f"{problem}; name the column that tells them apart with realization=", repeat.argmax()
            )
        _, first, row = np.unique(row * len(table) + repeat, return_index=True, return_inverse=True)
    require_size(len(first) * len(names), table.origin)
    values = np.full((len(first), len(names)), np.nan)
    values[row, variable] = table.numbers(numeric[0], "; correct it, or declare it with missing=")
    times = read_times(table, roles.time, options.date_format)[0] if roles.time else np.zeros(len(table))
    order = np.lexsort((first, times[first]))
    wide = table.take(first[order])
    wide = replace(wide, names=[*table.names, *names], values=np.hstack([wide.values, values[order]]))
    return wide, list(range(len(table.names), len(wide.names)))
