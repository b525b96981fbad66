"""`lagbench discover`."""

import sys
from pathlib import Path

from lagbench.cli._reading import Reading, read_series


def discover(
    file: Path, /, *, method: str = "granger", seed: int = 0, reading: Reading | None = None
) -> None:
    """Run one method on your data, and print the ranked edges as CSV.

    Parameters
    ----------
    file
        A table, a BEELINE folder, or a .h5ad, .npy, .npz, .mat or .nc file.
    method
        A spec, such as "granger[lags=2]" or "mine.py:my_method".
    seed
        For the method, and for dealing cells to lineages.
    """
    import lagbench as lb
    from lagbench.io import write_csv

    write_csv(lb.discover(method, read_series(file, reading, seed), seed=seed).to_frame(), sys.stdout)
