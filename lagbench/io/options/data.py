"""The options of `read`, and how they are typed on a command line."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool

from lagbench.core.arguments import several
from lagbench.core.errors import unknown_name
from lagbench.core.spec import parse_spec
from lagbench.io.options.graph import GraphOptions
from lagbench.io.options.table import Column, Columns, Names, TableOptions, file_named


def _as_codes(given: Any) -> Any:
    return given if isinstance(given, bool) else tuple(map(str, several(given)))


class ReadOptions(GraphOptions):
    """The options of `read`. Those of a table describe the data, and `truth_table` the truth's file.

    Parameters
    ----------
    time, realization, variable, pseudotime, lineage, snapshots, genes, ignore, missing, prepare
        As for `read`.
    transpose, length, max_step, date_format, layer, key, truth_table
        As for `read`.
    """

    time: Columns | None = None
    realization: Columns | None = None
    variable: Column | None = None
    pseudotime: Column | None = None
    lineage: Columns | None = None
    length: Annotated[int, Field(ge=2)] | None = None
    max_step: Annotated[float, Field(gt=0, allow_inf_nan=True)] | None = None
    date_format: str | None = None
    transpose: StrictBool | None = None
    genes: Names | None = None
    ignore: Columns = ()
    missing: Annotated[tuple[str, ...] | Literal[False], BeforeValidator(_as_codes)] | None = None
    snapshots: StrictBool | None = None
    prepare: Any = ()
    layer: str | None = None
    key: str | None = None
    truth_table: TableOptions = TableOptions.model_construct()

    def relative_to(self, folder: Path) -> Self:
        """Look in `folder` for the files that the options name.

        Parameters
        ----------
        folder
            Usually that of the suite file.
        """
        files = {
            name: file
            for name in ("sources", "genes")
            if (file := file_named(getattr(self, name), folder)) is not None
        }
        return self.model_copy(update=files)


def parse_options(texts: Iterable[str], **flags: str | None) -> dict[str, Any]:
    """Read options typed as `name=value`, with values as in a spec, and add the flags that were given.

    Parameters
    ----------
    texts
        The options, such as "header=3".
    **flags
        Options that have a flag of their own. None is left out, and "false" is False.
    """
    options: dict[str, Any] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        # A shell takes the quotes off decimal=',', and a tab is hard to type.
        marks = {"tab": "\t", "\\t": "\t", "space": " "}
        if name in ("delimiter", "decimal", "date_format") and not value.startswith(("'", '"')):
            options[name] = marks.get(value, value)
        elif name == "missing" and value != "false" and not value.startswith(("'", '"', "[")):
            options[name] = value
        else:
            options |= parse_spec(f"read[{text}]").parameters
    if reserved := options.keys() & {"source", "truth", "seed", "data", "edges", "names", "edge_options"}:
        raise unknown_name("reading option", min(reserved), ReadOptions.model_fields)
    return options | {name: value != "false" and value for name, value in flags.items() if value is not None}
