"""Building the manual as a site: `python -m docs.tools.site FOLDER`.

The pages are written to be read in the repository. Sphinx gets copies, with the reference filled in.
"""

import posixpath
import re
import shutil
import sys
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from docs.tools.reference import expanded
from lagbench import __version__

ROOT = Path(__file__).parents[2]
NAVIGATION = {
    "Start": "getting-started tutorials/paper-table tutorials/selection tutorials/own-data glossary",
    "Guides: your method": "adding-a-method running reports pytest published clusters plugins",
    "Guides: your data": "data-files preparation diagnose graph-files",
    "Guides: your benchmark": "suites experiments adding-a-system",
    "Results": "results performance",
    "Background: methods": "methods core-methods coupling selection-robust rivals",
    "Background: data": "generators selection observation coarse incomplete-data public-data",
    "Background: scores": "metrics statistics",
    "Reference: plug-ins": "reference/methods reference/generators reference/graphs reference/selections "
    "reference/observations reference/metrics",
    "Reference: interfaces": "reference/commands reference/api reference/api-io reference/api-plot "
    "reference/api-methods reference/api-generators reference/api-selection reference/api-metrics "
    "reference/api-testing",
    "Reference: exact rules": "reference/suite-file reference/data-formats reference/runner reference/store",
    "Project": "CONTRIBUTING architecture CHANGELOG",
}

_ROOT_PAGES = ("CONTRIBUTING.md", "CHANGELOG.md")
_LINK = re.compile(r"(!?)\[([^\]]*)\]\((?!\w+:|#)([^)#\s]+)([^)\s]*)\)")
_SETTINGS = {
    "project": "lagbench",
    "release": __version__,
    "extensions": ["myst_parser"],
    "myst_enable_extensions": ["deflist"],
    "myst_heading_anchors": 3,
    "highlight_language": "text",
    "smartquotes": False,
    "html_theme": "furo",
    "html_title": f"lagbench {__version__}",
    "html_static_path": ["tools/site.css"],
    "html_css_files": ["site.css"],
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_use_index": False,
}


def build(out: Path) -> int:
    """Return Sphinx's exit status. Any warning, such as of a broken link, is a failure."""
    from sphinx.cmd.build import build_main

    with TemporaryDirectory() as scratch:
        source = shutil.copytree(ROOT / "docs", Path(scratch, "docs"))
        for path in (
            *(page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")),
            *_ROOT_PAGES,
        ):
            text = expanded(relinked(path)) + (_contents() if path == "docs/index.md" else "")
            (source / path.removeprefix("docs/")).write_text(text, encoding="utf-8")
        (source / "conf.py").write_text(f"globals().update({_SETTINGS!r})", encoding="utf-8")
        return build_main(["-q", "-W", "--keep-going", "-d", f"{scratch}/doctrees", str(source), str(out)])


def relinked(path: str) -> str:
    """The text of a page, with its links as the site needs them, inside the leaderboard's folder."""
    here = posixpath.dirname(path.removeprefix("docs/")) or "."

    def on_site(link: re.Match[str]) -> str:
        image, text, written, anchor = link.groups()
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), written))
        if not (ROOT / target).exists():
            raise SystemExit(f"{path} links to {written}, which does not exist")
        if target.startswith("docs/") or target in _ROOT_PAGES:
            return f"{image}[{text}]({posixpath.relpath(target.removeprefix('docs/'), here)}{anchor})"
        if target.split("/")[0] != "leaderboard":
            # The site holds no other file of the repository.
            return text
        file = f"{target}/index.html" if (ROOT / target).is_dir() else target
        address = posixpath.relpath(file, posixpath.join("leaderboard/manual", here))
        # Sphinx would look for the file of a Markdown link among its own pages.
        return f'<img src="{address}" alt="{escape(text)}">' if image else f'<a href="{address}">{text}</a>'

    return _LINK.sub(on_site, (ROOT / path).read_text(encoding="utf-8"))


def _contents() -> str:
    return "".join(
        "\n".join(["", "```{toctree}", ":hidden:", f':caption: "{caption}"', "", *pages.split(), "```", ""])
        for caption, pages in NAVIGATION.items()
    )


if __name__ == "__main__":
    sys.exit(build(Path(sys.argv[1])))
