"""Messages between the runner and a worker: plain data, pickled one after the other on a pipe."""

import pickle
from dataclasses import dataclass
from typing import IO, Any

# Written once before the first message, since Python's start-up may print.
READY = b"lagbench worker ready\n"
# Written to the worker's output after a failure, so that the runner knows when it has read all of it.
END_OF_OUTPUT = b"\0lagbench\0"


@dataclass(frozen=True)
class Failure:
    status: str
    reason: str
    traceback: str = ""


def send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    return pickle.load(pipe)
