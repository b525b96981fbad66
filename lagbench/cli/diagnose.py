"""`lagbench diagnose`."""

from pathlib import Path

from lagbench.cli._reading import Reading, read_series


def diagnose(
    file: Path,
    /,
    *,
    method: list[str] | None = None,
    out: Path = Path("diagnosis.html"),
    seed: int = 0,
    reading: Reading | None = None,
) -> None:
    """Check your data, which need no truth: what they are like, and which edges withstand every check.

    Parameters
    ----------
    file
        A table, a BEELINE folder, or a .h5ad, .npy, .npz, .mat or .nc file.
    method
        A method to use in place of the usual six. Repeat it for several.
    out
        The page to write.
    seed
        For the halves, the decoys and the methods.
    """
    import lagbench as lb
    from lagbench.diagnosis.report import checked_page

    page = checked_page(out)
    found = lb.diagnose(read_series(file, reading, seed), methods=method, seed=seed)
    print(found)
    found.write(page, title=file.name)
    print(f"\nThe page, with the pictures, is {out}")
