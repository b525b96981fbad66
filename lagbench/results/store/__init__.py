"""The SQLite file that holds a folder's runs, and every query on it. See docs/reference/store.md."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import ValidationError

from lagbench.core.digests import digest
from lagbench.core.errors import InputError
from lagbench.core.locks import locked
from lagbench.results.requested_runs import REQUESTED_JSON, RequestedRuns
from lagbench.results.store._connection import Connection

FILE_NAME = "results.sqlite"
FORMAT_VERSION = 2
# The method under which a data set's all-tied answer is scored.
GUESS = "guess"
# Begins the keys of what came with the package. Such a run has scores, but no answer to score again.
PUBLISHED = "published:"
PUBLISHED_GUESS = PUBLISHED + GUESS

_APPLICATION_ID = int.from_bytes(b"lagb")
_RUN = "data_id TEXT NOT NULL, replicate INTEGER NOT NULL, method TEXT NOT NULL"
_FORMAT_1 = f"""
CREATE TABLE views (view TEXT NOT NULL);
CREATE TABLE notes (id TEXT PRIMARY KEY, note TEXT NOT NULL);
CREATE TABLE datasets (
    recipe TEXT NOT NULL, replicate INTEGER NOT NULL, data_id TEXT NOT NULL, seed INTEGER,
    acceptance_rate REAL, setup TEXT, inputs TEXT, problem TEXT, PRIMARY KEY (recipe, replicate)
) WITHOUT ROWID;
CREATE TABLE truths (data_id TEXT PRIMARY KEY, truth BLOB NOT NULL);
CREATE TABLE examples (data_id TEXT PRIMARY KEY, example BLOB NOT NULL);
CREATE TABLE runs (
    {_RUN}, status TEXT NOT NULL, reason TEXT, seconds REAL, setup TEXT, inputs TEXT,
    stale INTEGER NOT NULL DEFAULT 0, metrics TEXT, scores BLOB, problem TEXT,
    PRIMARY KEY (data_id, replicate, method)
) WITHOUT ROWID;
CREATE TABLE answers ({_RUN}, edges BLOB, traceback TEXT, PRIMARY KEY (data_id, replicate, method));
PRAGMA application_id = {_APPLICATION_ID};
"""
_TO_FORMAT_2 = """
ALTER TABLE runs ADD COLUMN batch TEXT;
CREATE TABLE pieces (owner TEXT NOT NULL, number INTEGER NOT NULL, piece BLOB, PRIMARY KEY (owner, number));
PRAGMA user_version = 2;
"""
_SCHEMA = f"BEGIN; {_FORMAT_1} {_TO_FORMAT_2} COMMIT;"
_MADE_HERE = f"status = 'ok' AND method NOT LIKE '{PUBLISHED}%'"
_ONE_DATASET = "recipe = ? AND replicate = ?"
_ONE_RUN = "data_id = ? AND replicate = ? AND method = ?"

RunId = tuple[str, int, str]


class DatasetRow(NamedTuple):
    """`data_id` is empty if the data could not be made. `setup` and `inputs` are ids of notes."""

    recipe: str
    replicate: int
    data_id: str
    seed: int
    acceptance_rate: float | None = None
    setup: str | None = None
    inputs: str | None = None
    problem: str | None = None


class RunRow(NamedTuple):
    """`batch` names the command that made the run, or that last confirmed it."""

    data_id: str
    replicate: int
    method: str
    status: str
    reason: str | None = None
    seconds: float | None = None
    setup: str | None = None
    inputs: str | None = None
    stale: bool = False
    metrics: str | None = None
    scores: bytes | None = None
    problem: str | None = None
    batch: str | None = None


class Store(Connection):
    def __init__(self, location: str, name: str) -> None:
        super().__init__(location, name)
        self._notes: dict[str, Any] = {}
        # The notes written through this connection.
        self.fresh_notes: set[str] = set()

    @classmethod
    def in_memory(cls, content: bytes | None = None) -> Self:
        store = cls(":memory:", "the results")
        if content is None:
            store._db.executescript(_SCHEMA)
        else:
            store._db.deserialize(content)
        return store

    @classmethod
    def open(cls, folder: Path, *, create: bool = False) -> Self:
        """With `create` it is opened for writing, and an older format is brought up to date."""
        file = folder / FILE_NAME
        if not create and not file.is_file():
            raise InputError(f"{folder} holds no results: there is no {FILE_NAME} in it")
        store = cls(str(file.absolute()), str(file))
        # Reading comes first, since it undoes a write that a crash cut short.
        owner, version = store._value("PRAGMA application_id"), store._value("PRAGMA user_version")
        if create and file.stat().st_size == 0:
            with store._explained():
                store._db.executescript(_SCHEMA)
        elif owner != _APPLICATION_ID:
            raise InputError(f"{file} was not written by lagbench; move it, or choose another folder")
        elif not 1 <= version <= FORMAT_VERSION:
            raise InputError(
                f"{file} has format {version}, but this lagbench reads {FORMAT_VERSION}; upgrade it"
            )
        elif create and version == 1:
            with store._explained():
                store._db.executescript(f"BEGIN IMMEDIATE; {_TO_FORMAT_2} COMMIT;")
        return store

    def requested(self) -> list[RequestedRuns]:
        try:
            texts = self._query("SELECT view FROM views ORDER BY rowid")
            return [REQUESTED_JSON.validate_json(text) for (text,) in texts]
        except ValidationError:
            raise InputError(f"{self.name} is damaged: its list of runs cannot be read") from None

    def note(self, key: str | None) -> dict[str, Any]:
        if key and key not in self._notes:
            self._notes[key] = json.loads(self._value("SELECT note FROM notes WHERE id = ?", key))
        return self._notes[key] if key else {}

    def recipes(self) -> list[str]:
        return [recipe for (recipe,) in self._query("SELECT DISTINCT recipe FROM datasets")]

    def datasets(self, recipe: str) -> list[DatasetRow]:
        return [DatasetRow(*row) for row in self._query("SELECT * FROM datasets WHERE recipe = ?", recipe)]

    def dataset(self, recipe: str, replicate: int) -> DatasetRow | None:
        rows = self._query(f"SELECT * FROM datasets WHERE {_ONE_DATASET}", recipe, replicate)
        return DatasetRow(*rows[0]) if rows else None

    def truth(self, data_id: str) -> bytes:
        return self._whole(self._value("SELECT truth FROM truths WHERE data_id = ?", data_id))

    def example(self, data_id: str) -> bytes:
        return self._whole(self._value("SELECT example FROM examples WHERE data_id = ?", data_id))

    def runs(self, data_id: str, replicate: int) -> dict[str, RunRow]:
        """The runs on one data set, by their method's key."""
        rows = self._query("SELECT * FROM runs WHERE data_id = ? AND replicate = ?", data_id, replicate)
        return {row[2]: RunRow(*row) for row in rows}

    def edges(self, run: RunId) -> bytes:
        """A run's encoded answer, which is empty for a guess."""
        return self._whole(self._value(f"SELECT edges FROM answers WHERE {_ONE_RUN}", *run))

    def traceback(self, run: RunId) -> str | None:
        return self._value(f"SELECT traceback FROM answers WHERE {_ONE_RUN}", *run)  # type: ignore[no-any-return]

    def not_scored_by(self, metric_codes: Mapping[str, str]) -> Iterator[list[RunId]]:
        """Batches of the ok runs whose scores are of other metrics, or incomplete."""
        last: RunId = ("", 0, "")
        while batch := self._query(
            "SELECT data_id, replicate, method FROM runs WHERE (data_id, replicate, method) > (?, ?, ?) "
            f"AND {_MADE_HERE} AND (metrics != ? OR problem IS NOT NULL) ORDER BY 1, 2, 3 LIMIT 200",
            *last,
            digest(json.dumps(metric_codes)),
        ):
            last = batch[-1]
            yield batch

    def some_scored_by(self, metric_codes: Mapping[str, str], count: int) -> list[RunRow]:
        """The first runs by data id, which is as good as at random, with a real answer and these scores."""
        query = "SELECT * FROM runs WHERE metrics = ? AND problem IS NULL AND method != ? LIMIT ?"
        return [RunRow(*row) for row in self._query(query, digest(json.dumps(metric_codes)), GUESS, count)]

    def inputs_by_batch(self) -> dict[tuple[str, str | None], dict[str, str]]:
        """All that the runs of each method and batch used."""
        batch = "batch" if self._value("PRAGMA user_version") > 1 else "NULL"
        found: dict[tuple[str, str | None], dict[str, str]] = {}
        for method, name, note in self._query(
            f"SELECT DISTINCT method, {batch}, inputs FROM runs WHERE inputs IS NOT NULL AND NOT stale"
        ):
            found.setdefault((method, name), {}).update(self.note(note))
        return found

    def show(self, requests: Sequence[RequestedRuns]) -> None:
        """Make these runs, and no others, the folder's results."""
        self._query("DELETE FROM views")
        for requested in requests:
            self._put("views", REQUESTED_JSON.dump_json(requested).decode())
        self.commit()

    def add_note(self, note: Mapping[str, Any]) -> str | None:
        """Keep a mapping that many rows share, and return its id."""
        if not note:
            return None
        key = digest(text := json.dumps(note))
        self._query("INSERT OR IGNORE INTO notes VALUES (?, ?)", key, text)
        self.fresh_notes.add(key)
        return key

    def copy_notes(self, source: "Store") -> None:
        for row in source._query("SELECT * FROM notes"):
            self._put("notes", *row)

    def put_dataset(self, data: DatasetRow, truth: bytes = b"", example: bytes | None = None) -> None:
        self._put("datasets", *data)
        for table, content in (("truths", truth), ("examples", example)):
            if content:
                self._put(table, data.data_id, self._in_pieces(content, table, data.data_id))

    def drop_dataset(self, recipe: str, replicate: int) -> None:
        """Its runs stay, in case the same data are made again."""
        self._query(f"DELETE FROM datasets WHERE {_ONE_DATASET}", recipe, replicate)

    def put_run(self, run: RunRow, edges: bytes | None = None, traceback: str | None = None) -> None:
        self._put("runs", *run)
        if edges or not run.method.startswith((GUESS, PUBLISHED)):
            self._put("answers", *run[:3], edges and self._in_pieces(edges, *run[:3]), traceback)

    def set_stale(self, run: RunId, stale: bool) -> None:
        self._query(f"UPDATE runs SET stale = ? WHERE {_ONE_RUN}", stale, *run)

    def set_scores(self, run: RunId, metrics: str | None, scores: bytes, problem: str | None) -> None:
        change = f"UPDATE runs SET metrics = ?, scores = ?, problem = ? WHERE {_ONE_RUN}"
        self._query(change, metrics, scores, problem, *run)

    def move_batch(self, method: str, batch: str | None, new: str, *, stale: bool) -> None:
        change = "UPDATE runs SET batch = ?, stale = stale OR ? WHERE method = ? AND batch IS ?"
        self._query(change, new, stale, method, batch)

    def doubt_scores(self, problem: str) -> None:
        """Make every answer count as not scored."""
        self._query(f"UPDATE runs SET problem = ? WHERE {_MADE_HERE}", problem)

    def _in_pieces(self, content: bytes, *place: object) -> bytes | str:
        """What is too long for a row is kept in pieces, and their owner's name takes its place."""
        if len(content) <= (size := self.longest_row // 4):
            return content
        owner, view = digest(*place), memoryview(content)
        self._query("DELETE FROM pieces WHERE owner = ?", owner)
        for number, start in enumerate(range(0, len(content), size)):
            self._put("pieces", owner, number, view[start : start + size])
        return owner

    def _whole(self, value: bytes | str | None) -> bytes:
        if not isinstance(value, str):
            return value or b""
        rows = self._query("SELECT piece FROM pieces WHERE owner = ? ORDER BY number", value)
        return b"".join(piece for (piece,) in rows)

    def _put(self, table: str, *row: Any) -> None:
        self._query(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", *row)


def open_or_empty(folder: Path) -> Store:
    """For reading what a folder has, if anything."""
    file = folder / FILE_NAME
    return Store.open(folder) if file.is_file() and file.stat().st_size else Store.in_memory()


@contextmanager
def writing(folder: Path | None) -> Iterator[Store]:
    """Open a folder's store as its only writer."""
    if folder is None:
        yield Store.in_memory()
        return
    with locked(folder):
        store = Store.open(folder, create=True)
        try:
            yield store
        finally:
            store.commit()
