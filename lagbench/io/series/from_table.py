"""Samples from a table with time in its rows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lagbench.core.arrays import Ints
from lagbench.core.messages import listing
from lagbench.core.names import checked_names, column_names
from lagbench.io.options.data import ReadOptions
from lagbench.io.series.column_roles import FEWEST_ROWS, Roles, counts_rows, doubt, find_roles, is_label
from lagbench.io.series.long_tables import seems_long, variable_column, widened
from lagbench.io.series.samples import Order, Samples, Variables
from lagbench.io.tables.fields import MISSING, number
from lagbench.io.tables.known_column_names import CATEGORY, CELL, COUNTER
from lagbench.io.tables.read import read_table
from lagbench.io.tables.table import Table, labels_of

_ADVICE = "; correct it, declare it with missing=, or leave the column out with ignore="
_AMOUNT = re.compile(r"\W{0,3}\d[\d\s.,']*\W{0,3}$")
_DREAM_LENGTH = 21
_PROBED_ROWS = 200


def file_samples(path: Path, options: ReadOptions, rng: np.random.Generator) -> Samples:
    table = read_table(path, options)
    if not (options.length or options.transpose) and _is_bare_dream_table(table, path):
        table.warn(f"a DREAM table without times, so cut every {_DREAM_LENGTH} rows; length= overrides that")
        options = options.model_copy(update={"length": _DREAM_LENGTH})
    return _table_samples(table, options, rng)


def frame_samples(
    frame: pd.DataFrame, options: ReadOptions, rng: np.random.Generator, origin: str
) -> Samples:
    frame = frame.T if options.transpose else frame
    index, unnamed = frame.index, column_names(frame) is None
    n_index = 0 if index.name is None and index.equals(pd.RangeIndex(len(frame))) else index.nlevels
    table = Table.of(frame.reset_index(allow_duplicates=True) if n_index else frame, origin)
    table.names = labels_of(index.names[:n_index]) + ["" if unnamed else str(name) for name in frame.columns]
    if not table.values.size:
        raise table.error("it is empty")
    return _table_samples(table, options, rng, n_index)


def _table_samples(table: Table, options: ReadOptions, rng: np.random.Generator, n_index: int = 0) -> Samples:
    for at, fields in table.fields.items() if options.missing else ():
        table.fields[at] = np.where(np.isin(labels_of(fields), options.missing or ()), "", fields)
    if options.transpose and table.lines is not None:
        table = _transposed(table)
    options = options.model_copy(update={"variable": variable_column(table, options)})
    roles = find_roles(table, options, n_index)
    if not (roles.time or roles.pseudotime or roles.realization or options.length or options.variable):
        options = _without_a_clock(table, roles, options)
    taken = roles.taken
    others = [at for at in range(len(table.names)) if at not in taken]
    offered = _holding_numbers(table, others, report=options.genes is None)
    texts = [at for at in others if at in table.fields and at not in offered]
    table, offered = widened(table, roles, offered, options)
    if roles.time and options.snapshots is None and table.keywords[roles.time[0]] != "capturetime":
        _refuse_a_finer_label(table, roles, texts + offered)
    order = roles.order(table, options, rng)
    strays = [*_strays(table, roles, texts if options.genes else sorted(texts + offered), order, options)]
    if len(strays) == len(offered) - 1 > 0 and options.variable is None and len(order.cuts):
        raise seems_long(table, strays[-1])
    if 0 < len(strays) < len(offered):
        names = listing([table.name(at) for at in strays])
        table.warn(f"left out {names}, which only number or label the rows; genes= names the variables")
        offered = [at for at in offered if at not in strays]
    variables = Variables.among(_names(table, offered), options)
    columns = np.array(offered)[variables.kept]
    for column in _suspects(table, columns).tolist():
        if (infinite := np.isinf(table.numbers(column, _ADVICE))).any():
            raise table.error(f"{table.title(column)} is infinite", infinite.argmax())
    return Samples(table.block(order.rows, columns), variables, order)


def _without_a_clock(table: Table, roles: Roles, options: ReadOptions) -> ReadOptions:
    """The rows are in order of time, unless they are named by words."""
    first = table.texts(0)[:_PROBED_ROWS] if 0 in table.fields else []
    is_named = len({*first}) > len(first) / 2 and not any(
        table.number(name) or _AMOUNT.match(name) for name in first
    )
    if is_named and options.snapshots is None and options.time is None:
        if options.transpose is None and table.keywords[0] not in CELL:
            raise table.error(
                "its rows have names but no time; set transpose=true if they are variables, snapshots=true "
                "if they are samples in no order, or snapshots=false if they are in order of time"
            )
        table.warn("named samples without a time are snapshots; snapshots=false keeps their order")
        return options.model_copy(update={"snapshots": True})
    for at in () if options.snapshots else roles.index:
        if (np.diff(table.values[:, at]) < 0).any():
            table.warn(
                f"{table.title(at)} is an index out of order; the rows stay as they come unless time= is set"
            )
    if table.lines is not None and (skips := np.diff(table.lines) > 1).any() and not skips.all():
        table.warn(
            f"read on past the empty rows above {table.place(int(skips.argmax()) + 1)}; "
            "if they part realizations, set length= or add a column of times"
        )
    return options


def _refuse_a_finer_label(table: Table, roles: Roles, columns: list[int]) -> None:
    """Rows of one time would pass for snapshots, though a column with recurring labels tells them apart."""
    known = [*roles.time, *roles.realization, *roles.lineage]
    if len(table) < 2 or any(table.column(at)[0] != table.column(at)[1] for at in known):
        return
    top = table.take(np.arange(min(len(table), _PROBED_ROWS)))
    n_tied = np.append(top.combinations(known)[1], len(top))[1]
    # Among thousands of genes, few have whole numbers that differ in all of these rows.
    values = np.sort(top.values[:n_tied], axis=0)
    differ = (np.diff(values, axis=0) > 0).all(axis=0) & (values == values.round()).all(axis=0)
    for at in (at for at in columns if differ[at] or at in table.fields):
        if 2 * len(table.labels(at)[1]) <= len(table) == len(table.combinations([*known, at])[1]):
            name, parts = table.name(at), [*map(table.name, [*roles.time, at])]
            raise table.error(
                f"{table.title(at)} tells apart the rows of one time; set time={parts} if it is a part "
                f"of the date, realization={name!r}, in a long table variable={name!r}, or snapshots=true"
            )


def _strays(
    table: Table, roles: Roles, columns: list[int], order: Order, options: ReadOptions
) -> Iterator[int]:
    """The columns that number or label the rows. If one would change their order or cuts, ask."""
    clock, in_time = {*roles.time, *roles.pseudotime} - {*roles.index}, order.clock == "time"
    top = table.values[order.rows[:FEWEST_ROWS]]
    stays = (top == top[0]).all(axis=0) & (len(top) == FEWEST_ROWS)
    # Among the variables, a count may be a ramp and a block a stimulus. Ahead of them, they hardly are.
    varying = (at for at in columns if at not in table.fields and len(np.unique(table.values[:, at])) > 1)
    ahead = min(clock) if clock else next(varying, 0) + 1
    for at in columns:
        word = table.keywords[at]
        if options.time is not False and (word in COUNTER or at < ahead) and counts_rows(table, at):
            if in_time and not clock:
                raise doubt(table, at, "time")
            yield from [at] * is_label(table, at)
        elif (word in CATEGORY or stays[at] or at in table.fields) and is_label(table, at):
            codes, labels = table.labels(at)
            changes = np.flatnonzero(np.diff(codes[order.rows])) + 1
            is_cut = np.isin(changes, order.cuts).all()
            in_blocks = len(changes) < len(labels) <= len(table) / FEWEST_ROWS and "" not in labels
            may_label = (in_blocks and at < ahead) or word in CATEGORY
            if in_time and options.realization is None and not is_cut:
                if in_blocks if at in table.fields else may_label:
                    raise doubt(table, at, "realization")
            elif options.realization is not False and (word in CATEGORY or (is_cut and len(changes))):
                yield from [at] * (at not in table.fields)


def _suspects(table: Table, columns: Ints) -> Ints:
    """The columns that hold anything but finite numbers."""
    return columns[~np.asarray(np.isfinite(table.values).all(axis=0))[columns]]


def _holding_numbers(table: Table, columns: list[int], report: bool) -> list[int]:
    """Set aside the columns that are empty or plain text. One with some numbers is meant as a variable."""
    aside = set()
    for column in _suspects(table, np.array(columns, dtype=np.int64)).tolist():
        if column in table.fields:
            texts = [text for text in labels_of(table.fields[column]) if text not in MISSING][:_PROBED_ROWS]
            amounts = sum(table.number(text) is not None or bool(_AMOUNT.match(text)) for text in texts)
            if amounts <= len(texts) / 4:
                aside.add(column)
        elif np.isnan(table.values[:, column]).all():
            aside.add(column)
    named = [table.name(at) for at in sorted(aside) if table.names[at] or at in table.fields]
    if len(aside) == len(columns):
        raise table.error("no column of numbers is left to be a variable; check delimiter= and header=")
    if named and report:
        table.warn(f"left out the columns without numbers: {listing(named)}")
    return [column for column in columns if column not in aside]


def _names(table: Table, columns: list[int]) -> tuple[str, ...]:
    names = [table.names[column] for column in columns]
    if not any(names) or names == [str(index) for index in range(len(names))]:
        return checked_names(None, len(names))
    if "" in names:
        raise table.error(f"{table.title(columns[names.index('')])} has numbers but no name; name it")
    return tuple(names)


def _transposed(table: Table) -> Table:
    """Turn a table with a variable in each row. Its header becomes the index."""
    named = 0 in table.fields or (any(table.names) and not table.names[0])
    values = table.block(np.arange(len(table)), range(named, len(table.names))).T
    names = table.texts(0) if named else [""] * len(table)
    if not any(table.names):
        return Table(table.origin, names, values)
    frame = pd.DataFrame(values)
    index = [number(name, table.decimal) for name in table.names[named:]]
    frame.insert(0, "", np.array(table.names[named:] if None in index else index))
    return replace(Table.of(frame, table.origin), names=["", *names], decimal=table.decimal)


def _is_bare_dream_table(table: Table, path: Path) -> bool:
    genes = [f"g{number}" for number in range(1, len(table.names) + 1)]
    return "timeseries" in path.name.lower() and table.keywords == genes and len(table) % _DREAM_LENGTH == 0
