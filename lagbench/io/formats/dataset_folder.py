"""Writing a data set as plain tables, with a manifest from which it is read back exactly."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt, ValidationError

from lagbench.core.arrays import Floats, off_diagonal
from lagbench.core.dataset import Dataset
from lagbench.core.errors import InputError, unknown_name
from lagbench.core.fields import keyword_fields
from lagbench.core.names import Positions
from lagbench.core.series import Clock, Series
from lagbench.core.truth import Truth
from lagbench.io.files import FilePath, read_text
from lagbench.io.formats.beeline import EXPRESSION, NETWORKS, PSEUDOTIME
from lagbench.io.graphs.read import read_truth
from lagbench.io.options.table import TableOptions
from lagbench.io.tables.fields import label
from lagbench.io.tables.read import read_table
from lagbench.io.tables.table import require_size
from lagbench.io.tables.write import escaped, write_csv

if TYPE_CHECKING:
    import pandas as pd

FolderFormat = Literal["table", "beeline"]

MANIFEST = "dataset.json"
_DATA = "data.csv"
_TRUTH = "truth.csv"
_PLAIN = TableOptions.model_construct(delimiter=",", decimal=".", header=1)


class _Manifest(BaseModel):
    """What the tables cannot hold. Without it they still read as any other table does."""

    model_config = ConfigDict(ser_json_inf_nan="constants", defer_build=True)

    layout: FolderFormat
    names: list[str]
    named: bool
    lengths: list[PositiveInt]
    clock: Clock
    timed: bool
    times_checksum: int
    sources: list[str] | None
    outcomes: list[bool | int | float | str | None] | None
    acceptance_rate: float
    n_lags: NonNegativeInt | None
    truth_fields: dict[str, list[Any]] = {}


def write_dataset(dataset: Dataset, folder: FilePath, *, layout: FolderFormat = "table") -> Path:
    """Write a data set for other tools, such that `read(folder)` gives it back. No file is replaced.

    Parameters
    ----------
    dataset
        The data, with any truth.
    folder
        It is made if it does not exist.
    layout
        One "table" with time in rows, or the files of "beeline".
    """
    if layout not in get_args(FolderFormat):
        raise unknown_name("layout", layout, get_args(FolderFormat))
    series, truth, home = dataset.series, dataset.truth, Path(folder).expanduser()
    if len(set(_as_read(series.names)) - {""}) < series.n_variables:
        raise InputError("cannot write variables whose names are blank, or differ only in blanks or accents")
    tables = _tables(dataset, layout)
    manifest = _Manifest(
        layout=layout,
        names=list(series.names),
        named=not isinstance(series.names, Positions),
        lengths=series.lengths.tolist(),
        clock=series.clock,
        timed=series.times is not None,
        times_checksum=_checksum(series.sample_times()),
        sources=None if series.sources is None else list(series.sources),
        outcomes=None if dataset.outcomes is None else np.asarray(dataset.outcomes).tolist(),
        acceptance_rate=dataset.acceptance_rate,
        n_lags=None if truth is None or truth.lags is None else truth.lags.shape[2],
        truth_fields={
            name: array.tolist()
            for name in keyword_fields(Truth)
            if (array := getattr(truth, name, None)) is not None
        },
    )
    # A truth left by another data set would be read as this one's.
    for name in (*tables, MANIFEST, _TRUTH):
        if (home / name).exists():
            raise InputError(f"{home / name} exists already; choose another folder")
    try:
        home.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            with (home / name).open("x", encoding="utf-8", newline="") as stream:
                write_csv(table, stream)
        with (home / MANIFEST).open("x", encoding="utf-8") as stream:
            stream.write(manifest.model_dump_json() + "\n")
    except OSError as error:
        raise InputError(f"cannot write to {home}: {error.strerror}") from None
    return home


def read_folder(path: Path) -> Dataset:
    """Read what `write_dataset` wrote, given its manifest."""
    try:
        manifest = _Manifest.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {error.errors()[0]['msg']}") from None
    is_beeline = manifest.layout == "beeline"
    table = read_table(path.parent / (EXPRESSION if is_beeline else _DATA), _PLAIN)
    rows, names = np.arange(len(table)), _as_read(manifest.names)
    if is_beeline:
        found, values = table.texts(0), table.block(rows, range(1, len(table.names))).T
        clocks = read_table(path.parent / PSEUDOTIME, _PLAIN)
        times = np.fmax.reduce(clocks.block(np.arange(len(clocks)), range(1, len(clocks.names))), axis=1)
    else:
        found, times = table.names[2:], table.numbers(1).copy()
        values = table.block(rows, np.arange(2, len(table.names)))
    # A column of names that are all numbers is read as numbers, which loses their spelling.
    spelt = [label(table.number(name)) for name in names] if is_beeline and 0 not in table.fields else names
    expected = (sum(manifest.lengths), spelt, manifest.times_checksum)
    if (len(values), found, _checksum(times)) != expected:
        raise table.error(f"it no longer agrees with {MANIFEST}; read the file itself instead of its folder")
    series = Series.adopting(
        values,
        manifest.lengths,
        names=manifest.names if manifest.named else None,
        clock=manifest.clock,
        times=times if manifest.timed else None,
        sources=manifest.sources,
    )
    outcomes = None if manifest.outcomes is None else np.array(manifest.outcomes)
    truth = _stored_truth(path.parent / _TRUTH, names, manifest.n_lags)
    others: dict[str, Any] = {name: manifest.truth_fields.get(name) for name in keyword_fields(Truth)}
    truth = truth and replace(truth, names=series.names, **others)
    return Dataset(series, truth, outcomes, manifest.acceptance_rate)


def _checksum(times: Floats) -> int:
    """Shows whether rows were moved since they were written."""
    return zlib.crc32(times.astype("<f8").tobytes())


def _as_read(names: Sequence[str]) -> list[str]:
    return [label(escaped(name)) for name in names]


def _stored_truth(path: Path, names: list[str], n_lags: int | None) -> Truth | None:
    if not path.exists():
        return None
    truth = read_truth(path, names, tested="all", delimiter=",", decimal=".", header=1)
    if n_lags is None or truth.lags is None:
        return truth
    require_size(truth.adjacency.size * n_lags, path)
    return replace(
        truth, lags=np.pad(truth.lags, [(0, 0), (0, 0), (0, max(0, n_lags - truth.lags.shape[2]))])
    )


def _tables(dataset: Dataset, layout: FolderFormat) -> dict[str, "pd.DataFrame"]:
    import pandas as pd

    series, truth = dataset.series, dataset.truth
    tables = {} if truth is None else {_TRUTH: _truth_table(truth)}
    if series.sources is not None:
        tables["sources.csv"] = pd.DataFrame({"source": series.sources})
    if layout == "table":
        return tables | {_DATA: series.to_frame().reset_index(allow_duplicates=True)}
    cells = pd.Index([f"cell{index}" for index in range(series.n_samples)], name="")
    require_size(series.n_samples * series.n_realizations, f"{PSEUDOTIME}, with a column a realization,")
    clocks = np.full((series.n_samples, series.n_realizations), np.nan)
    clocks[np.arange(series.n_samples), series.sample_realizations()] = series.sample_times()
    titles = [f"PseudoTime{index + 1}" for index in range(series.n_realizations)]
    tables |= {
        EXPRESSION: pd.DataFrame(series.values.T, pd.Index(series.names, name=""), cells).reset_index(),
        PSEUDOTIME: pd.DataFrame(clocks, cells, titles).reset_index(),
    }
    if truth is not None:
        source, target = np.nonzero(truth.adjacency)
        names = np.array(truth.names, dtype=object)
        signs = np.zeros_like(source) if truth.signs is None else truth.signs[source, target]
        kinds = np.array(["?", "+", "-"])[signs]
        tables[NETWORKS[0]] = pd.DataFrame({"Gene1": names[source], "Gene2": names[target], "Type": kinds})
    return tables


def _truth_table(truth: Truth) -> "pd.DataFrame":
    """A row for each edge and lag, each pair that is not scored, and each node that no other row names."""
    import pandas as pd

    names = np.array(truth.names, dtype=object)
    unknown = ~truth.known & off_diagonal(len(names))
    listed = (truth.adjacency[:, :, None] if truth.lags is None else truth.lags).copy()
    listed[:, :, 0] |= unknown & ~truth.adjacency
    source, target, lag = np.nonzero(listed)
    numbers = {
        "sign": None if truth.signs is None else truth.signs[source, target],
        "lag": None if truth.lags is None else lag,
        "edge": truth.adjacency[source, target] if unknown.any() else None,
        "known": truth.known[source, target] if unknown.any() else None,
    }
    given = {name: pd.array(column * 1, "Int64") for name, column in numbers.items() if column is not None}
    table = pd.DataFrame({"source": names[source], "target": names[target], **given})
    isolated = names[np.setdiff1d(np.arange(len(names)), [source, target])]
    table = table.reindex(range(len(table) + len(isolated)))
    table["source"] = np.concatenate([names[source], isolated])
    return table
