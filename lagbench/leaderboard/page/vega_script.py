"""What Vega makes: the script that draws the page's figures, and figures as files.

Its JavaScript engine reserves more addresses than `ulimit -v` usually allows, and then aborts the process.
So it runs in a process of its own.
"""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from lagbench.core.errors import LagbenchError
from lagbench.core.messages import warn
from lagbench.leaderboard.output_folder import replace_file
from lagbench.plot.style import DARK, styled

Call = tuple[str, dict[str, Any]]

_CHILD = """
import pickle, sys, vl_convert
made = [getattr(vl_convert, name)(**arguments) for name, arguments in pickle.load(sys.stdin.buffer)]
pickle.dump([each.encode() if isinstance(each, str) else each for each in made], sys.stdout.buffer)
"""
_WITHOUT_FIGURES = 'window.vegaEmbed = async (holder) => { holder.textContent = "Vega could not run."; };'


def vega_script() -> str:
    """Vega, Vega-Lite and Vega-Embed in one. Bundling them takes a second, so the user's cache keeps it."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 - never raises
    path = Path(cache, "lagbench", f"vega-{version('vl-convert-python')}.js")
    with suppress(OSError):
        return path.read_text("utf-8")
    try:
        (script,) = _converted([("javascript_bundle", {})])
    except LagbenchError as error:
        warn(f"the page has its tables but no figures: {error}")
        return _WITHOUT_FIGURES
    with suppress(OSError):
        replace_file(path, script)
    return script.decode()


def drawing_script() -> str:
    """The script, to follow Vega's, that gives a page `drawFigure`, which follows its width and theme."""
    script = files("lagbench.leaderboard.page").joinpath("templates/drawing.js").read_text("utf-8")
    return f"const CONFIG = {json.dumps(styled({})['config'])};\nconst DARK = {json.dumps(DARK)};\n{script}"


def figure_files(figures: Sequence[tuple[dict[str, Any], str]]) -> list[bytes]:
    """Draw each Vega-Lite spec in its format: "svg", "pdf" or "png"."""
    calls = [
        (f"vegalite_to_{suffix}", {"vl_spec": spec, **({"scale": 2} if suffix == "png" else {})})
        for spec, suffix in figures
    ]
    return _converted(calls) if calls else []


def _converted(calls: list[Call]) -> list[bytes]:
    done = subprocess.run(
        [sys.executable, "-P", "-c", _CHILD],
        input=pickle.dumps(calls),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, sys.path)))},
    )
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        cause = next((line.strip("# ") for line in lines if line.startswith("# ")), "".join(lines[-1:]))
        raise LagbenchError(f"Vega stopped ({cause}); run `lagbench report` where `ulimit -v` is unlimited")
    made: list[bytes] = pickle.loads(done.stdout)
    return made
