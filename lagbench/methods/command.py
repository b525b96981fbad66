"""A method in another language."""

import os
import shlex
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import InputError, NotApplicable
from lagbench.core.registry import register
from lagbench.core.series import Series

DECLINED = 77

_SHOWN_BYTES = 2000


@register.method
def command(
    series: Series, *, run: str | list[str], script: Path | None = None, rng: np.random.Generator
) -> EdgeScores:
    """Run a program that reads a CSV file and writes ranked edges.

    Exit status 0 is success, 77 means "not applicable", and any other is a failure.

    Parameters
    ----------
    run
        A list of words, or a line that is split as a shell would split it. No shell runs it. `{input}` and
        `{output}` stand for the two files. `{script}`, `{seed}`, `{clock}` and `{horizon}` are filled in too.
    script
        The file that `{script}` stands for, relative to the suite file.
    """
    from lagbench.io import read_edges, write_csv

    try:
        words = _words(run, backslash_escapes=os.name == "posix") if isinstance(run, str) else run
    except ValueError as error:
        raise InputError(f"command: cannot split run into words: {error}") from None
    for needed in ("{input}", "{output}", *["{script}"] * (script is not None)):
        if not any(needed in word for word in words):
            raise InputError(f"command: run must hold {needed}, as in 'Rscript mine.R {{input}} {{output}}'")
    with TemporaryDirectory(prefix="lagbench-") as folder:
        given, answer = Path(folder, "series.csv"), Path(folder, "edges.csv")
        write_csv(series.to_frame().rename_axis(["realization", "time"]).reset_index(), given)
        fillings = {"input": given, "output": answer, "script": script, "seed": rng.integers(2**31)}
        for name, value in {**fillings, "clock": series.clock, "horizon": series.horizon}.items():
            words = [word.replace(f"{{{name}}}", str(value)) for word in words]
        status, said = _call(words)
        if status == DECLINED:
            raise NotApplicable(said or f"{words[0]} declined the data")
        if status:
            raise InputError(f"{words[0]} exited with status {status}: {said or 'it printed nothing'}")
        if not answer.is_file():
            raise InputError(f"{words[0]} wrote nothing to {{output}}")
        return read_edges(answer, series.names)


def _words(line: str, backslash_escapes: bool) -> list[str]:
    """Split as a shell does. On Windows a backslash is part of a path."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "\\" * backslash_escapes
    return list(lexer)


def _call(words: list[str]) -> tuple[int, str]:
    """The exit status, and the last lines that the program printed."""
    try:
        process = subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    except OSError as error:
        raise InputError(f"cannot run {words[0]}: {error.strerror}") from None
    tail = b""
    with process:
        assert process.stdout
        while chunk := process.stdout.read(1 << 16):
            tail = (tail + chunk)[-_SHOWN_BYTES:]
    return process.returncode, " ".join(
        " ".join(tail.decode(errors="replace").strip().splitlines()[-3:]).split()
    )
