"""Which columns of a table say when and where a row was measured, and so are no variables."""

import re
from dataclasses import dataclass, field

import numpy as np

from lagbench.core.arrays import Ints
from lagbench.core.errors import InputError
from lagbench.core.messages import listing
from lagbench.io.options.data import ReadOptions
from lagbench.io.series.dates import DAY
from lagbench.io.series.pseudotime_order import order_cells
from lagbench.io.series.samples import Order
from lagbench.io.series.time_columns import one_clock, read_times, time_columns
from lagbench.io.series.time_order import order_in_time, ticks
from lagbench.io.tables import known_column_names as known
from lagbench.io.tables.table import Table

# Fewer rows could count up, or stay the same, by chance.
FEWEST_ROWS = 5


@dataclass
class Roles:
    """Positions of columns. Several `time` columns are the parts of one date."""

    time: list[int] = field(default_factory=list)
    realization: list[int] = field(default_factory=list)
    pseudotime: list[int] = field(default_factory=list)
    lineage: list[int] = field(default_factory=list)
    index: list[int] = field(default_factory=list)
    unused: set[int] = field(default_factory=set)

    @property
    def taken(self) -> set[int]:
        return {*self.time, *self.realization, *self.pseudotime, *self.lineage, *self.index, *self.unused}

    def order(self, table: Table, options: ReadOptions, rng: np.random.Generator) -> Order:
        if self.pseudotime:
            return order_cells(table, self.pseudotime, self.lineage or self.realization[:1], rng)
        times, dated = read_times(table, self.time, options.date_format) if self.time else (None, False)
        times = times / DAY if dated and times is not None else times
        if options.snapshots is None and self.time and table.keywords[self.time[0]] == "capturetime":
            options = options.model_copy(update={"snapshots": True})
        return order_in_time(table, times, dated, _groups(table, self.realization + self.lineage), options)


def find_roles(table: Table, options: ReadOptions, n_index: int = 0) -> Roles:
    """Take the roles that the options give, and find the others. The first `n_index` columns are an index."""
    roles = Roles(unused={table.find(name, "ignored") for name in _listed(options.ignore)})
    roles.unused.update(table.find(name, "variable") for name in _listed(options.variable))
    for role in ("time", "realization", "pseudotime", "lineage"):
        setattr(roles, role, [table.find(name, role) for name in _listed(getattr(options, role))])
    if roles.time and roles.pseudotime:
        raise table.error("give time= or pseudotime=, not both")
    taken = roles.taken
    free = {at: word for at, word in enumerate(table.keywords) if at not in taken}
    n_index = n_index or next((at for at, word in enumerate(table.keywords) if word not in known.UNNAMED), 0)
    index = [
        at
        for at, word in free.items()
        if at < n_index or (table.names[at] and word in known.INDEX and _is_index(table, at, options))
    ]
    if options.pseudotime is not False:
        found = [at for at, word in free.items() if "pseudotime" in word or word == "latenttime"]
        roles.unused.update(found)
        if not roles.time and not roles.pseudotime:
            # Bins of a pseudotime are labels.
            numeric = [at for at in found if at not in table.fields]
            roles.pseudotime = _one_pseudotime(table, numeric or found)
    if options.lineage is not False:
        found = [at for at, word in free.items() if word in known.LINEAGE and is_label(table, at)]
        roles.unused.update(found)
        roles.lineage = roles.lineage or found
    if options.time is not False:
        others = [at for at in free if at not in roles.unused]
        found = time_columns(table, others)
        roles.unused.update(found, (at for at in others if free[at] in known.BESIDE_TIME))
        if not roles.time and not roles.pseudotime:
            counting = [at for at in index if at in others and ticks(table.values[:, at], 0.5)]
            roles.time = one_clock(table, found, others) if found else counting[-1:]
            if not any(table.names) and 0 in others and counts_rows(table, 0):
                table.warn("took column 1, which counts up, for the time; time=false keeps it as a variable")
                roles.time = [0]
    if options.realization is not False:
        _find_labels(table, roles, [at for at in free if at not in roles.taken], index)
    roles.index = index
    return roles


def _find_labels(table: Table, roles: Roles, free: list[int], index: list[int]) -> None:
    """Words under a label's name are labels. Numbers must behave so too, since they may be counts."""
    names = {*known.REALIZATION, *known.MAYBE_REALIZATION}
    named = [at for at in free if table.keywords[at] in names and is_label(table, at)]
    sure = [at for at in named if table.keywords[at] in known.REALIZATION or at in table.fields]
    roles.unused.update(sure)
    if roles.realization:
        return
    if not sure and not roles.pseudotime:
        sure = [at for at in index if at in free and _repeats(table, at)]
    roles.realization = sorted({*sure, *named})
    for at in (at for at in roles.realization if at not in table.fields):
        codes, labels = table.labels(at)
        n_times = len(table.combinations(roles.time)[1]) if roles.time else len(table)
        if at in sure:
            fits = roles.pseudotime or n_times < len(table) or 2 * np.sum(np.diff(codes) != 0) <= len(table)
        else:
            fits = len(roles.realization) == 1 and 2 * len(table) > len(labels) * n_times
        if not fits:
            raise doubt(table, at, "realization")


def doubt(table: Table, at: int, role: str) -> InputError:
    """The one question about a column that has no sure name, and behaves like a clock or a label."""
    name, does = table.name(at), "be a clock" if role == "time" else "label realizations"
    return table.error(
        f"{table.title(at)} may {does}; set {role}={name!r} if so, {role}=false if not, or "
        f"ignore={name!r}. A list in time= joins the parts of a date"
    )


def counts_rows(table: Table, at: int) -> bool:
    return len(table) >= FEWEST_ROWS and ticks(table.values[:, at], 0.75)


def _listed(option: tuple[str, ...] | str | bool | None) -> tuple[str, ...]:
    return option if isinstance(option, tuple) else (option,) if isinstance(option, str) else ()


def is_label(table: Table, column: int) -> bool:
    return column in table.fields or not (np.nan_to_num(table.values[:, column]) % 1).any()


def _is_index(table: Table, at: int, options: ReadOptions) -> bool:
    """Numbers under such a name may be counts too, unless they number the rows or label groups of them."""
    if at in table.fields or not is_label(table, at):
        return at in table.fields
    if _repeats(table, at):
        return options.realization is not False or counts_rows(table, at)
    return ticks(np.sort(table.values[:, at]), 0.9) or bool((np.diff(table.values[:, at]) > 0).all())


def _repeats(table: Table, column: int) -> bool:
    """Whether an index names groups of rows, and not single rows."""
    return len(table.labels(column)[1]) <= len(table) / 2


def _one_pseudotime(table: Table, found: list[int]) -> list[int]:
    """Several pseudotimes are those of the lineages if they differ only by a number, and some lack cells."""
    stems = {re.sub(r"\d", "", table.keywords[at]) for at in found}
    if len(stems) > 1 or (len(found) > 1 and np.isfinite(table.values[:, found]).all()):
        names = listing([table.names[at] for at in found])
        raise table.error(f"there are several pseudotimes; choose one of {names} with pseudotime=")
    return found


def _groups(table: Table, columns: list[int]) -> Ints | None:
    groups = None
    for column in columns:
        codes, labels = table.groups(column)
        if "" in labels:
            named = codes != labels.index("")
            if not named[0] or named.sum() >= len(labels) or named.mean() > 0.5:
                raise table.error(f"{table.title(column)} is empty", named.argmin())
            # Each label stands once, atop its rows, as merged cells leave it.
            codes = np.cumsum(named)
        groups = codes if groups is None else np.unique(groups * len(labels) + codes, return_inverse=True)[1]
    return groups
