"""What passes between lagbench and a method's own environment, whose Python and numpy may be others."""

import io
import pickle
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np

from lagbench.core.sent_modules import Source

# Written once before the first message, since Python's start-up may print.
READY = b"lagbench method ready\n"

_PROTOCOL = 5


@dataclass(frozen=True)
class Load:
    """The first request. `source` is that of the target's file, and `modules` those of its neighbours."""

    target: str
    base: Path
    source: bytes | None
    modules: dict[str, Source]


@dataclass(frozen=True)
class Describe:
    """Asks for the `Description`."""


@dataclass(frozen=True)
class Description:
    """A parameter is its name, kind, default and annotation. The last two are each packed on their own."""

    name: str
    docstring: str
    traits: bytes
    parameters: list[tuple[str, int, bytes, bytes]]


@dataclass(frozen=True)
class Call:
    """`seed` is for the global generators, if they are due for one."""

    series: bytes
    parameters: bytes
    rng: dict[str, Any] | None
    seed: int | None


@dataclass(frozen=True)
class Answer:
    edges: bytes
    rng: dict[str, Any] | None


@dataclass(frozen=True)
class Debug:
    """Asks for a debugger where the last call raised."""


@dataclass(frozen=True)
class Raised:
    """`classes` names the error's class and its bases."""

    classes: list[str]
    message: str | int | None
    traceback: str


@dataclass(frozen=True)
class Audited:
    """An audit event, such as that a file is opened."""

    event: str
    arguments: tuple[Any, ...]


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(packed(message))
    pipe.flush()


def packed(value: object) -> bytes:
    stream = io.BytesIO()
    _Pickler(stream, _PROTOCOL).dump(value)
    return stream.getvalue()


def state_of(rng: np.random.Generator) -> dict[str, Any]:
    """With the seed, from which `spawn` derives its children."""
    bits: Any = rng.bit_generator
    return {"bits": bits.state, "seed": bits._seed_seq.state}


def generator_from(state: dict[str, Any]) -> np.random.Generator:
    bits = getattr(np.random, state["bits"]["bit_generator"])(np.random.SeedSequence(**state["seed"]))
    bits.state = state["bits"]
    return np.random.Generator(bits)


class _Pickler(pickle.Pickler):
    """numpy and pathlib pickle under the names of private modules, which differ between releases."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return _array, (value.ravel().tolist(), value.dtype.str, value.shape)
        if isinstance(value, np.generic):
            return type(value.item()), (value.item(),)
        if isinstance(value, PurePath):
            return Path, (str(value),)
        return (_path_class, ()) if value is Path else NotImplemented


def _array(items: list[Any], dtype: str, shape: tuple[int, ...]) -> Any:
    return np.array(items, dtype).reshape(shape)


def _path_class() -> type:
    return Path
