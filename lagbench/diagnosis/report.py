"""A diagnosis as its user gets it: the findings, a summary for the terminal, and a page."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps

from lagbench.core.dataset import Dataset
from lagbench.core.errors import InputError
from lagbench.diagnosis import summary
from lagbench.diagnosis.figures import figures
from lagbench.diagnosis.findings import Findings
from lagbench.io import describe
from lagbench.leaderboard.output_folder import replace_file
from lagbench.leaderboard.page.vega_script import drawing_script, vega_script
from lagbench.leaderboard.tables import markup, terminal

_MARK = '<meta name="generator" content="lagbench diagnose">'
_ROWS_IN_TERMINAL, _ROWS_ON_PAGE = 15, 500


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Findings):
    """What `lb.diagnose` found. As text, it is a summary."""

    def __repr__(self) -> str:
        return terminal.as_text(
            [
                *summary.about_the_data(self),
                *summary.about_the_methods(self),
                *summary.about_the_edges(self, _ROWS_IN_TERMINAL),
            ]
        )

    def write(self, path: str | PathLike[str], title: str = "your data") -> None:
        """Write one self-contained page, with the pictures.

        Parameters
        ----------
        path
            The file. One that exists is replaced only if it is a diagnosis too.
        title
            What the page calls the data.
        """
        file, drawings = checked_page(path), figures(self)
        loader = ChoiceLoader(
            [PackageLoader(f"lagbench.{each}") for each in ("diagnosis", "leaderboard.page")]
        )
        environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
        specs = [spec for section in drawings.values() for spec in section.values()]
        page = environment.get_template("diagnosis.html").render(
            mark=_MARK,
            title=title,
            extent=describe(Dataset(self.series)),
            character=summary.about_the_data(self),
            methods=markup.html(summary.about_the_methods(self)),
            edges=[markup.html([part]) for part in summary.about_the_edges(self, _ROWS_ON_PAGE)],
            figures=drawings,
            specs=htmlsafe_json_dumps(specs, separators=(",", ":"), allow_nan=False),
            vega=vega_script(),
            drawing=drawing_script(),
        )
        replace_file(file, page.encode())


def checked_page(path: str | PathLike[str]) -> Path:
    """Refuse to replace a file that is no diagnosis, such as the data."""
    file = Path(path).expanduser()
    if file.is_dir():
        raise InputError(f"{file} is a folder; name a file for the page, such as {file / 'diagnosis.html'}")
    if file.exists():
        with file.open("rb") as opened:
            if _MARK.encode() not in opened.read(1000):
                raise InputError(f"{file} exists and is no diagnosis; move it away or choose another name")
    return file
