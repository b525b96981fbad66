"""Running a page's Python examples. `python -m docs.tools.examples` draws the tutorials' pictures again."""

import contextlib
import multiprocessing
import re
import runpy
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

TUTORIALS = Path(__file__).parents[1] / "tutorials"

# Imported once for all pages. lagbench is not among them, so each page meets it as a new user does.
_SLOW_TO_IMPORT = ["altair", "networkx", "numba", "pandas", "pydantic", "scipy.stats"]


def examples_of(page: Path) -> list[str]:
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def pictures_of(page: Path) -> list[str]:
    return re.findall(r"!\[[^\]]*\]\(([\w-]+\.svg)\)", page.read_text(encoding="utf-8"))


def run_examples(page: Path, folder: Path) -> str:
    """Run them as one script, in `folder` and in a process of their own. Return what they print."""
    script = folder / "example.py"
    script.write_text("\n".join(examples_of(page)), encoding="utf-8")
    can_fork = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if can_fork else "spawn")
    if can_fork:
        context.set_forkserver_preload(_SLOW_TO_IMPORT)
    with ProcessPoolExecutor(1, context) as process:
        process.submit(_run, script).result()
    return script.with_suffix(".out").read_text(encoding="utf-8")


def _run(script: Path) -> None:
    with (
        script.with_suffix(".out").open("w", encoding="utf-8") as printed,
        contextlib.redirect_stdout(printed),
        contextlib.chdir(script.parent),
    ):
        runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    for tutorial in sorted(TUTORIALS.glob("*.md")):
        with TemporaryDirectory() as scratch:
            print(f"# {tutorial.name}\n{run_examples(tutorial, Path(scratch))}")
            for picture in pictures_of(tutorial):
                shutil.copy(Path(scratch, picture), TUTORIALS)
