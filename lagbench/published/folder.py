"""A folder that has no store of its own, and stands for the shipped scores of some suites."""

from pathlib import Path

from lagbench.core.errors import InputError, unknown_name
from lagbench.results.store import FILE_NAME
from lagbench.suites.loading import suite_names

SUITES_FILE = "published-suites.txt"


def published_suites(folder: Path) -> list[str]:
    """The suites that the folder stands for. A folder with a store stands for none."""
    file = folder / SUITES_FILE
    if not file.is_file() or (folder / FILE_NAME).exists():
        return []
    try:
        names = file.read_text("utf-8-sig", "replace").split()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    if not names:
        raise InputError(f"{file} names no suite")
    for name in names:
        if name not in suite_names():
            raise unknown_name(f"suite in {file}:", name, suite_names())
    return [*dict.fromkeys(names)]
