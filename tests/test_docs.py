import re
from functools import cache
from pathlib import Path

import pytest

from docs.tools.examples import TUTORIALS, examples_of, pictures_of, run_examples
from docs.tools.reference import expanded
from docs.tools.site import NAVIGATION, relinked

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/").removesuffix(".md")


@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)], ids=name_of)
def test_the_examples_run(page, tmp_path):
    printed = run_examples(page, tmp_path)
    if page.parent == TUTORIALS:
        assert pictures_of(page)
        assert sorted(pictures_of(page)) == sorted(file.name for file in tmp_path.glob("*.svg"))
        for shown in re.findall(r"^```text\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL):
            assert " ".join(shown.split()) in " ".join(printed.split())


def test_an_example_that_raises_fails(tmp_path):
    (page := tmp_path / "page.md").write_text("```python\nx = 0\n```\n\n```python\n1 / x\n```\n")
    with pytest.raises(ZeroDivisionError):
        run_examples(page, tmp_path)


@cache
def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", expanded(page.read_text(encoding="utf-8")), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in anchors_of(target.resolve()), f"{path}#{anchor}"


def test_the_sites_navigation_has_every_page():
    assert {name_of(page) for page in PAGES} - {"README", "index"} == set(
        " ".join(NAVIGATION.values()).split()
    )


def test_the_site_reaches_the_leaderboard_above_it_and_the_pages_of_the_root():
    assert '<a href="../index.html">leaderboard</a>' in relinked("docs/index.md")
    assert "](adding-a-method.md)" in relinked("CONTRIBUTING.md")
