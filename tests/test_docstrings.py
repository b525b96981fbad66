from functools import partial
from pathlib import Path
from types import ModuleType

import pytest

import lagbench as lb
from docs.tools.reference import MARKER, items_of
from lagbench.core.docstrings import docstring_of, plugin_docstring
from lagbench.core.plugin import KINDS
from lagbench.core.registry import plugin_from

PAGES = (Path(__file__).parent.parent / "docs/reference").glob("*.md")
SHOWN = sorted(what for page in PAGES for what in MARKER.findall(page.read_text(encoding="utf-8")))


def faults(docstring, parameters):
    described = [name for names, _ in docstring.own for name in names]
    return [
        *["no summary"] * (not docstring.paragraphs),
        *(f"lacks {names[0]}" for names, text in docstring.entries_for(parameters) if not text),
        *(f"has no {name}" for name in described if name not in parameters),
    ]


@pytest.mark.parametrize("what", SHOWN)
def test_each_docstring_describes_exactly_its_parameters(what):
    found = {item.title: faults(item.docstring, item.parameters) for item in items_of(what)}
    assert found
    assert {title: fault for title, fault in found.items() if fault} == {}


def test_the_reference_shows_every_kind_and_every_public_name():
    assert set(KINDS) <= set(SHOWN)
    for module in (getattr(lb, name) for name in lb.__all__):
        if isinstance(module, ModuleType) and module.__name__ not in SHOWN:
            assert not hasattr(module, "__all__"), module


@pytest.mark.parametrize("kind", KINDS)
def test_a_shared_description_is_used(kind):
    for names, text in items_of(kind)[0].docstring.shares:
        assert any((names, text) in item.docstring.entries_for(item.parameters) for item in items_of(kind))


def mine(series, *, low=0, high=1, horizon=1):
    """A summary
    on two lines.

    More.

    Parameters
    ----------
    low, high : float
        The two
        ends.
    gone
        No longer there.
    """


@pytest.mark.parametrize("function", [mine, partial(mine, low=1)])
def test_a_users_docstring_is_read_and_borrows_nothing(function):
    docstring = plugin_docstring(plugin_from("method", function))
    assert docstring.paragraphs == ["A summary on two lines.", "More."]
    assert docstring.entries_for(["high", "low"]) == [(("high", "low"), "The two ends.")]
    assert faults(docstring, ["low", "high", "horizon"]) == ["lacks horizon", "has no gone"]


def test_no_docstring_is_a_fault():
    assert faults(docstring_of(lambda series: None), []) == ["no summary"]
