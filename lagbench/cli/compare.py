"""`lagbench compare`."""

from pathlib import Path


def compare(
    folder: Path, first: str, second: str, /, *, metric: str = "skill", scenario: list[str] | None = None
) -> None:
    """Say where one method is better than another, and how surely.

    Parameters
    ----------
    folder
        A folder that `lagbench run` wrote, or the project's `leaderboard`.
    first
        A method's label, as in the leaderboard.
    second
        The method to compare it with.
    metric
        The metric to compare by.
    scenario
        A scenario, a family or a track to keep. Repeat it for several.
    """
    import rich

    import lagbench as lb

    rich.print(lb.compare(folder, first, second, metric, scenarios=scenario))
