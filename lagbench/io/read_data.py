"""`read`: choosing the reader for a source, and adding its truth."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Never

import numpy as np

from lagbench.core.arguments import several
from lagbench.core.dataset import Dataset
from lagbench.core.errors import InputError
from lagbench.core.resolve import PluginLike, resolve
from lagbench.core.seeding import stream
from lagbench.core.series import Series, upright
from lagbench.io.array_files import ARRAY_SUFFIXES
from lagbench.io.formats.beeline import EXPRESSION, beeline_samples, file_in, is_expression
from lagbench.io.formats.dataset_folder import MANIFEST, read_folder
from lagbench.io.formats.netcdf import NETCDF_SUFFIXES, load_netcdf, xarray_samples
from lagbench.io.formats.truth_files import truth_beside, truth_within
from lagbench.io.graphs.read import as_asked, limited, truth_for
from lagbench.io.options.data import ReadOptions
from lagbench.io.options.graph import GraphOptions
from lagbench.io.options.table import TableOptions
from lagbench.io.series.from_arrays import array_file_samples, array_samples, series_samples
from lagbench.io.series.missing_codes import with_holes
from lagbench.io.series.samples import Samples
from lagbench.io.tables.arrow_files import ARROW_SUFFIXES, as_frame, read_frame
from lagbench.io.tables.name_matching import chosen
from lagbench.io.tables.table import require_size

_TEXT = tuple(TableOptions.model_fields)
_ROLES = ("time", "realization", "pseudotime", "lineage")
_COLUMNS = (*_ROLES, "ignore", "length", "max_step", "date_format", "variable")
_OTHER_FORMATS = (".xls", ".ods", ".pkl", ".pickle", ".rds", ".loom", ".h5", ".zip")


def read(
    source: Any,
    *,
    truth: Any = None,
    seed: int = 0,
    time: str | Iterable[str] | bool | None = None,
    realization: str | Iterable[str] | bool | None = None,
    variable: str | bool | None = None,
    pseudotime: str | bool | None = None,
    lineage: str | Iterable[str] | bool | None = None,
    snapshots: bool | None = None,
    genes: Iterable[str] | Path | None = None,
    sources: Iterable[str] | Path | None = None,
    ignore: Iterable[str] | None = None,
    missing: float | Iterable[float | str] | None = None,
    prepare: PluginLike | Iterable[PluginLike] | None = None,
    transpose: bool | None = None,
    length: int | None = None,
    max_step: float | None = None,
    date_format: str | None = None,
    layer: str | None = None,
    key: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    truth_table: Mapping[str, Any] | None = None,
    ignore_unknown: bool | None = None,
    orientation: str | None = None,
    tested: str | None = None,
    targets: str | None = None,
    values: str | None = None,
    score: str | None = None,
    signed: bool | None = None,
    matrix: bool | None = None,
    first_index: int | None = None,
    first_lag: int | None = None,
    **misspelt: Never,
) -> Dataset:
    """Read a file, a folder, a frame, an xarray, an AnnData, an array, or a list of realizations.

    Most files need no option. Where a file can be read in two ways, an error names the option that settles
    it.

    Parameters
    ----------
    source
        The data, or their path. `lb.read` also takes a public name, such as "public:netsim/sim3".
    truth
        Anything that `read_truth` takes. The default is the one that a known layout has, and False reads
        none.
    seed
        Deals shared cells to lineages, and breaks ties in pseudotime.
    time
        The column or dimension of the times, or a list of the parts of a date. As for the next four, a column
        without a name is given by its number, and False looks for none.
    realization
        The column that says which run, trial or subject a row belongs to, or several that say so together.
    variable
        In a long table, the column that names each value's variable.
    pseudotime
        The column that orders single cells. In a BEELINE folder, the one lineage to keep.
    lineage
        A column of labels; a true-or-false column that picks one lineage; a list of columns of masks or
        probabilities; or a key of `obsm`. False gives one lineage.
    snapshots
        True if the samples have no order. False if rows that have names but no time are in order.
    genes
        The variables to keep, of any kind of data. They stay in the data's order. Give a list, names with
        commas between them, a text file of names, or a true-or-false column of an AnnData's `var`.
    sources
        The variables that may be causes, as a list, names with commas between them, or a text file. Only
        pairs that start at one are scored.
    ignore
        The columns to leave out. Those without any numbers are left out anyway.
    missing
        The codes for a missing value, such as -99 or "M". False takes every number as it is.
    prepare
        An observation step, or several to apply in order, such as ["log", "difference"].
    transpose
        True if the variables are in rows. Data that look so, such as over four times as many unnamed columns
        as rows, need True or False.
    length
        Start a new realization every so many rows.
    max_step
        The longest step in time that is no gap, in days for dates. Infinity never splits.
    date_format
        As for `strptime`, such as "%d/%m/%Y", where the dates can be read in two ways.
    layer
        A layer of an AnnData, or "raw", in place of `X`.
    key
        The array to take from a .npz, .mat or NetCDF file.
    delimiter
        A comma, a semicolon, `|`, a tab, or a space for any blanks. On the command line also `tab` and
        `space`.
    decimal
        The decimal mark: a point or a comma.
    header
        The line that holds the names, counted from 1, or 0 if none does.
    sheet
        The sheet of a workbook that has several tables.
    truth_table
        `delimiter`, `decimal`, `header` and `sheet` of the truth's file, as in `{"header": 0}`.
    ignore_unknown
        Drop the names in `genes`, `sources` or the truth that the data lack.
    orientation, tested, targets, values, score, signed, matrix, first_index, first_lag
        How to take the truth, as in `GraphOptions`.
    **misspelt
        Any other keyword is an error, which suggests the nearest option.
    """
    given = {name: value for name, value in locals().items() if name in ReadOptions.model_fields}
    settings = ReadOptions.checked({k: v for k, v in given.items() if v is not None} | misspelt)
    steps = [resolve("observation", step) for step in several(settings.prepare)]
    dataset = _read(source, truth, settings, stream(seed, "read"))
    for index, step in enumerate(steps):
        if not isinstance(dataset := step(dataset, rng=stream(seed, "prepare", index)), Dataset):
            raise InputError(f"the step {step} must return a Dataset; got {type(dataset).__name__}")
    return dataset


def _read(source: Any, truth: Any, settings: ReadOptions, rng: np.random.Generator) -> Dataset:
    graph = {name: getattr(settings, name) for name in GraphOptions.model_fields if name != "sources"}
    graph |= {name: getattr(settings.truth_table, name) for name in _TEXT}
    source, origin = _opened(source)
    if truth is None and (isinstance(source, Path) or hasattr(source, "data_vars")):
        truth, habits = truth_beside(source) if isinstance(source, Path) else truth_within(source)
        graph |= {name: value for name, value in habits.items() if graph[name] is None}
    stored = source if isinstance(source, Dataset) else None
    samples = _samples(source, settings, rng, origin)
    variables = samples.variables
    sources = None if stored is None else stored.series.sources
    if settings.sources is not None:
        allowed = chosen("sources", settings.sources, variables.offered, settings.ignore_unknown)
        sources = tuple(variables.offered[index] for index in allowed)
    series = samples.series(None if sources is None else [*set(sources).intersection(variables.names)])
    if stored is None or settings.missing:
        series = with_holes(series if settings.transpose is not None else upright(series), settings, origin)
    if settings.snapshots or (stored is None and series.clock == "pseudotime" and series.is_mostly_tied):
        series = Series.adopting(
            series.values, series.lengths, **series.joined_fields() | {"clock": "snapshots"}
        )
    if truth is None and stored is not None and stored.truth is not None:
        found = as_asked(stored.truth.take_variables(variables.kept), settings)
    elif truth is None or truth is False:
        found = None
    else:
        found = truth_for(truth, variables, GraphOptions.model_construct(**graph))
    if found is not None and (settings.sources is not None or settings.tested or truth is not None):
        found = limited(found, series.source_mask)
    dataset = Dataset(series, found, samples.order.outcomes)
    return dataset if stored is None else replace(dataset, acceptance_rate=stored.acceptance_rate)


def _opened(source: Any) -> tuple[Any, str]:
    """A source as the object that it holds or the file that says how to read it, and its name."""
    if not isinstance(source, str | PathLike):
        held = Dataset(source) if isinstance(source, Series) else as_frame(source)
        return held, f"the {type(source).__name__}"
    path = Path(source).expanduser()
    if path.is_dir():
        found = [file_in(path, MANIFEST, EXPRESSION)]
        found = found if found[0] else [*filter(is_expression, path.iterdir())]
        if len(found) != 1 or found[0] is None:
            raise InputError(f"the folder {path} has neither {EXPRESSION} nor {MANIFEST}; name a file in it")
        path = found[0]
    if path.suffix.lower() in NETCDF_SUFFIXES:
        return load_netcdf(path), str(path)
    return read_folder(path) if path.name == MANIFEST else path, str(path)


def _samples(source: Any, options: ReadOptions, rng: np.random.Generator, origin: str) -> Samples:
    if isinstance(source, Path):
        return _file_samples(source, options, rng)
    if isinstance(source, Dataset):
        return series_samples(source, _only(options, "a data set that lagbench made"))
    if hasattr(source, "dims") and hasattr(source, "coords"):
        usable = ("time", "realization", "variable", "max_step", "date_format", "key")
        return xarray_samples(source, _only(options, "xarray", *usable), rng, origin)
    if hasattr(source, "obs") and hasattr(source, "var_names"):
        from lagbench.io.formats.h5ad import anndata_samples

        return anndata_samples(source, _only(options, "AnnData", *_COLUMNS, "layer"), rng)
    if hasattr(source, "toarray"):
        require_size(math.prod(source.shape), "the sparse matrix")
        source = source.toarray()
    if hasattr(source, "read") or not isinstance(source, Iterable):
        raise InputError(
            f"cannot read a {type(source).__name__}; give a path, a DataFrame, AnnData or arrays"
        )
    if isinstance(source, list | tuple) and any(map(_has_labels, source)):
        parts = [_opened(item) for item in source]
        names = [
            name if isinstance(part, Path) else f"{name} at {at}" for at, (part, name) in enumerate(parts)
        ]
        return Samples.joined(
            [_samples(parts[at][0], options, rng, name) for at, name in enumerate(names)], names
        )
    if isinstance(source, Mapping) or (isinstance(source, np.ndarray) and source.dtype.names):
        import pandas as pd

        try:
            source = pd.DataFrame(source)
        except ValueError as error:
            raise InputError(f"cannot take these for the columns of a table: {error}") from None
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        from lagbench.io.series.from_table import frame_samples

        return frame_samples(source, _only(options, "a DataFrame", *_COLUMNS, "transpose"), rng, origin)
    return array_samples(source, None, _only(options, "arrays", "length", "transpose"))


def _has_labels(item: Any) -> bool:
    return isinstance(item, str | PathLike) or hasattr(item, "columns") or hasattr(item, "dims")


def _file_samples(path: Path, options: ReadOptions, rng: np.random.Generator) -> Samples:
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"cannot read {suffix} files; save {path.name} as CSV, .xlsx, .npy or .h5ad")
    if suffix in ARRAY_SUFFIXES:
        return array_file_samples(
            path, _only(options, "arrays", *_ROLES, "length", "max_step", "transpose", "key"), rng
        )
    if suffix == ".h5ad":
        from lagbench.io.formats.h5ad import h5ad_samples

        return h5ad_samples(path, _only(options, "AnnData", *_COLUMNS, "layer"), rng)
    if is_expression(path):
        return beeline_samples(path, _only(options, "BEELINE's files", *_TEXT, "pseudotime"), rng)
    from lagbench.io.series.from_table import file_samples, frame_samples

    if suffix in ARROW_SUFFIXES:
        options = _only(options, f"{suffix} files", *_COLUMNS, "transpose")
        return frame_samples(read_frame(path), options, rng, str(path))
    return file_samples(path, _only(options, "a table", *_TEXT, *_COLUMNS, "transpose"), rng)


def _only(options: ReadOptions, kind: str, *usable: str) -> ReadOptions:
    """Refuse an option that this kind of source would ignore."""
    for name in (*_TEXT, *_COLUMNS, "transpose", "layer", "key"):
        if name not in usable and getattr(options, name):
            raise InputError(f"the option {name} does not apply to {kind}")
    return options
