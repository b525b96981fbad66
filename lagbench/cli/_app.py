"""The commands, and how errors and warnings reach the terminal."""

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import Any

from cyclopts import App, CycloptsError, MissingArgumentError, Parameter, UnusedCliTokensError

from lagbench import __version__
from lagbench.core.errors import LagbenchError, LagbenchWarning

BAD_USAGE = 2

# Each is a function of that name in the module of that name, in the order of the help.
_COMMANDS = (
    "run",
    "report",
    "compare",
    "list",
    "generate",
    "discover",
    "diagnose",
    "score",
    "export",
    "merge",
    "repeat",
    "publish",
)


def main(arguments: Sequence[str] | None = None) -> int:
    # As under `python -m`, a `module:function` spec may name a module in the current folder.
    if "" not in sys.path:
        sys.path.append("")
    for stream in (sys.stdout, sys.stderr):
        # Windows would encode a pipe or file in a code page that lacks most names and symbols.
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.simplefilter("default", LagbenchWarning)
        warnings.showwarning = _show_warning
        try:
            status = _app()(arguments)
            sys.stdout.flush()
        except CycloptsError as error:
            return _complain(_usage(error))
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough. This keeps the flush at exit from complaining.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        except (LagbenchError, OSError) as error:
            return _complain(error)
    return status or 0


def _app() -> App:
    app = App(
        name="lagbench",
        help="Fair benchmarks for causal discovery in time series.",
        version=__version__,
        default_parameter=Parameter(negative=()),
        help_format="plaintext",
        print_error=False,
        exit_on_error=False,
        result_action="return_value",
    )
    for position, name in enumerate(_COMMANDS):
        module = import_module(f"lagbench.cli.{name}")
        app.command(getattr(module, name, None) or getattr(module, f"{name}_"), name=name, sort_key=position)
    return app


def _usage(error: CycloptsError) -> str:
    """The parser's message in plainer words, and where to read on."""
    message = str(error)
    if isinstance(error, UnusedCliTokensError) and error.unused_tokens:
        message = f"unexpected argument {error.unused_tokens[0]!r}"
    elif isinstance(error, MissingArgumentError) and error.argument:
        message = f"{error.argument.name} needs a value"
    return f"{message} (see {' '.join(['lagbench', *(error.command_chain or ()), '--help'])})"


def _complain(error: Exception | str) -> int:
    print(f"lagbench: error: {error}", file=sys.stderr)
    return BAD_USAGE


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"lagbench: warning: {message}", file=sys.stderr)
