"""EdgeList from a table, which is either a matrix or a list of edges."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from lagbench.core.arrays import Floats
from lagbench.core.edge_marks import link_of
from lagbench.core.messages import listing
from lagbench.core.names import indices_of
from lagbench.io.graphs.edge_list import EdgeList
from lagbench.io.options.graph import GraphOptions
from lagbench.io.tables.fields import MISSING, keyword, words
from lagbench.io.tables.graph_column_names import ROLES, SOURCE, TARGET
from lagbench.io.tables.known_column_names import INDEX, UNNAMED
from lagbench.io.tables.name_matching import Matcher, are_numbers, natural
from lagbench.io.tables.table import Table

_SIGNS = {
    **dict.fromkeys(words("+ activation activates activator positive up"), 1.0),
    **dict.fromkeys(words("- − -| repression represses repressor inhibition inhibits negative down"), -1.0),
    **dict.fromkeys([*words("+- +/- ? unknown dual -> --> → pp pd"), *map(str.lower, MISSING)], 0.0),
}


def table_edge_list(table: Table, options: GraphOptions, n_variables: int | None) -> EdgeList:
    if _has_row_numbers(table):
        table = table.with_columns(1, len(table.names))
    used = [at for at, name in enumerate(table.names) if name or not table.is_empty(at)]
    if len(used) < 2:
        raise table.error("it is neither a square matrix nor a list of sources and targets")
    # A square's labels may stand in any column, and beside other words.
    if len(numeric := [at for at in used if at not in table.fields]) == len(table) > 1:
        names = {table.names[at] for at in numeric}
        used = next(([at, *numeric] for at in table.fields if {*table.texts(at)} == names), used)
    if matrix := _labelled_matrix(table, used, options.matrix):
        # The corner of a pivot table says what its rows are.
        corner = keyword(re.split(r"[\\/]", table.names[used[0]])[0])
        if corner not in TARGET or options.orientation is not None:
            return replace(matrix, title=table.names[used[0]] * (corner not in (*INDEX, *SOURCE, *TARGET)))
        table.warn("took the rows for targets, as the corner says; orientation= overrides that")
        return matrix.reversed()
    return _bare_matrix(table, used, n_variables) or _edge_list(table, used, options)


def _has_row_numbers(table: Table) -> bool:
    """Whether the first column is the index that pandas and R write, unless it labels a matrix."""
    names = table.names[1:]
    if len(names) < 2 or table.keywords[0] not in UNNAMED or 0 in table.fields or not all(names):
        return False
    return len(table) != len(names) or 1 in table.fields or set(names) != set(table.texts(0))


def _first(table: Table, words: Collection[str], columns: list[int]) -> int | None:
    """The column named by the earliest of `words`."""
    present = {table.keywords[at]: at for at in reversed(columns)}
    return next((present[word] for word in words if word in present), None)


def _labelled_matrix(table: Table, used: list[int], is_matrix: bool) -> EdgeList | None:
    """A matrix whose rows name some or all of its columns. If it `is_matrix`, they may name other nodes."""
    nodes = names = [table.names[at] for at in used[1:]]
    is_named = used[0] in table.fields or (
        len(table) == len(names) and table.keywords[used[0]] in (*INDEX, *SOURCE, *TARGET)
    )
    if not all(names) or not (is_matrix or (is_named and 0 < len(table) <= len(names))):
        return None
    matcher, labels = Matcher(names), table.texts(used[0])
    if is_matrix:
        matcher = Matcher(nodes := [*names, *(name for name in labels if matcher.get(name) < 0)])
    rows = np.array([matcher.get(name) for name in labels], dtype=np.int64)
    if (rows < 0).any() or len(set(rows)) < len(rows):
        return None
    values = np.full((len(nodes),) * 2, np.nan)
    values[rows, : len(names)] = table.block(np.arange(len(table)), used[1:])
    numbered = nodes == [str(index) for index in range(len(nodes))]
    matrix = EdgeList.of_matrix(table.origin, values, None if numbered else nodes)
    matrix = matrix.where(np.isin(matrix.source, rows) & (matrix.target < len(names)))
    return replace(matrix, ordered=nodes == names)


def _bare_matrix(table: Table, used: list[int], n_variables: int | None) -> EdgeList | None:
    """A square of numbers, with names above it or none."""
    names, words = [table.names[at] for at in used], {table.keywords[at] for at in used}
    names_ends = words & {*SOURCE} and words & {*TARGET} and len(used) < 8
    if len(table) != len(used) or table.fields.keys() & {*used[:2]} or names_ends:
        return None
    values = table.block(np.arange(len(table)), used)
    ends = values[:, :2]
    could_be_list = len(used) <= 3 and np.isfinite(ends).all() and not (ends % 1).any() and ends.min() >= 0
    if could_be_list and not any(names) and table.lines is not None:
        distinct = len(np.unique(ends, axis=0)) == len(ends) and (ends[:, 0] != ends[:, -1]).all()
        if distinct and (n_variables not in (None, len(used)) or (ends.max() > 1 and np.diag(values).any())):
            return None
    return EdgeList.of_matrix(table.origin, values, names if all(names) else None)


def _ends(table: Table, used: list[int], options: GraphOptions) -> list[int]:
    """The columns of the source and the target. With `target_source` they are in the table's order."""
    named = [_first(table, words, used) for words in (SOURCE, TARGET)]
    # As in Cytoscape's SIF, the kind of edge may stand between its ends.
    if len(used) > 2 and None in named and used[1] in table.fields and _kinds(table, used[1]):
        used = [used[0], *used[2:]]
    if None not in named or {*named} & {*used[:2]}:
        ends = [min({*used} - {*named}) if at is None else at for at in named]
    else:
        ends, named = used[:2], [None]
    if None in named and len(used) > 2 and table.fields.keys() & {*used[:2]} == {used[0]}:
        odd = sorted({*table.texts(used[0])} ^ {table.names[at] for at in used[1:]})
        raise table.error(
            f"a matrix must have the same names along its rows and columns; see {listing(odd)}, "
            "or set matrix=true if they are meant to differ"
        )
    # V1 and V2 say no more than no header does.
    stems = {table.keywords[at].rstrip("012") for at in ends if table.names[at]}
    if {*named} == {None} and len(stems) > 1 and options.orientation is None:
        raise table.error(
            f"the names {listing([table.names[at] for at in ends])} do not say which is the source; set "
            "orientation=source_target if it is the first, or orientation=target_source"
        )
    return sorted(ends) if options.orientation == "target_source" else ends


def _edge_list(table: Table, used: list[int], options: GraphOptions) -> EdgeList:
    ends = _ends(table, used, options)
    labels = [table.labels(at) for at in ends]
    nodes = tuple(sorted({name for _, names in labels for name in names} - {""}, key=natural))
    if not nodes:
        raise table.error("it lists no edges")
    sources, targets = (indices_of(names, ("", *nodes))[codes] - 1 for codes, names in labels)
    if (sources < 0).any():
        raise table.error("the source is missing", np.argmax(sources < 0))
    # An empty column says nothing, but one of lags or signs may belong to a graph without edges.
    others = [at for at in used if table.keywords[at] in ("lag", "sign") or not table.is_empty(at)]
    others = [at for at in others if at not in ends]
    columns, title = _edge_columns(table, others, options)
    said = sum(np.nan_to_num(columns[key]) != 0 for key in columns.keys() & {"value", "sign", "link"})
    if (stray := (targets < 0) & (said > 0)).any():
        raise table.error("the target is missing", stray.argmax())
    if (stray := (targets >= 0) & (columns.get("link", 1) == 0)).any():
        raise table.error("the kind of edge is missing", stray.argmax())
    first = [nodes[at] for at in (sources[0], targets[0]) if at >= 0]
    is_bare = options.header is None and table.lines is not None and not any(table.names) and not columns
    is_apart = is_bare and not np.isin([sources[1:], targets[1:]], indices_of(first, nodes)).any()
    heading = tuple(first) if is_apart and len(table) > 1 and not are_numbers(first) else ()
    if table.lines is not None:
        columns["line"] = table.lines.astype(np.float64)
    is_beeline = {table.keywords[at] for at in used} >= {"gene1", "gene2", "edgeweight"}
    is_tigramite = "timelagofi" in table.keywords
    signed = is_beeline or is_tigramite
    edges = EdgeList(table.origin, nodes, sources, targets, columns, title, signed, is_tigramite, heading)
    # A row without a target names an isolated node.
    return edges.where(targets >= 0).oriented()


def _edge_columns(table: Table, others: list[int], options: GraphOptions) -> tuple[dict[str, Floats], str]:
    """The columns by their roles, and the name of the value's."""
    chosen = {"value": table.find(options.score, "score")} if options.score else {}
    kinds = {at: kind for at in others if at in table.fields and (kind := _kinds(table, at))}
    rest = [at for at in others if at not in (*kinds, *chosen.values())]
    found = {role: at for role, words in ROLES.items() if (at := _first(table, words, rest)) is not None}
    found |= chosen
    for role in ("sign", "edge"):
        if found.get(role) in table.fields and not _has_numbers(table, found[role]):
            table.warn(f"{table.title(found.pop(role))} holds other words than signs, so it was left out")
    if not found.keys() & {"value", "p_value", "probability", "edge"}:
        rest = [at for at in rest if at not in found.values() and _has_numbers(table, at)]
        rest = [at for at in rest if table.keywords[at] not in INDEX or (at and not table.names[at])]
        if len(rest) > 1 and not any(table.names):
            raise table.error("it is no square matrix, and a list with several numbers a row needs a header")
        if len(rest) > 1:
            names = listing([table.names[at] for at in rest])
            raise table.error(f"several columns could be the score; choose one of {names} with score=")
        if not rest and not any(table.names) and {*others} - {*kinds}:
            raise table.error(f"{table.title(min({*others} - {*kinds}))} holds neither numbers nor signs")
        found |= {"value": rest[0]} if rest else {}
    columns = {role: column for kind in reversed(kinds.values()) for role, column in kind.items()}
    columns |= {role: table.numbers(at) for role, at in found.items()}
    return columns, table.names[found["value"]] if "value" in found else ""


def _has_numbers(table: Table, at: int) -> bool:
    return at not in table.fields or any(table.number(text or "x") is not None for text in table.texts(at))


def _kinds(table: Table, column: int) -> dict[str, Floats]:
    """What a column of signs or of marks such as `<--` says, or nothing if it holds other words."""
    codes, labels = table.labels(column)
    signs, links = [_SIGNS.get(text.lower()) for text in labels], [link_of(text) for text in labels]
    if None not in links and any(links):
        return {"link": np.array(links, dtype=np.float64)[codes]}
    if None in signs and np.array(links, dtype=np.bool_)[codes].mean() >= 0.5:
        odd = links.index(None)
        advice = "correct it, or set header= if that line is no edge"
        raise table.error(f"{labels[odd][:40]!r} is no mark such as <--; {advice}", np.argmax(codes == odd))
    return {} if None in signs else {"sign": np.array(signs)[codes]}
