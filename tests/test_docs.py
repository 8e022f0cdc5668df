"""The examples in the README and the manual run, and their links lead somewhere.

`support.doc_examples` says how to write an example.
"""

import re
import shutil

import pytest

from support.battlescribe_xml import catalogue, entry, maximum, minimum, system, unit
from support.doc_examples import broken_links, fits, run_examples
from support.paths import CHECKOUT

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def made_up_old_world():
    """Stands in for the published game. Only the names that the pages use are the real ones."""
    options = (entry(name, maximum(1), points=3) for name in ("General", "Pegasus", "Lance"))
    troops = (
        unit(name, entry(f"Soldier {at}", minimum(10), entry("Halberd", maximum(1)), type="model", points=2))
        for at, name in enumerate(("State Troops", "State Missile Troops", "Free Company Militia"))
    )
    book = catalogue(unit("Captain of the Empire", *options, points=30), *troops, name="The Empire of Man")
    return {"game.gst": system(), "The Empire of Man.cat": book, "south.cat": catalogue(id="south")}


@pytest.mark.slow
@each_page
def test_the_examples_run(page, tmp_path, request):
    if "$ orbat get" in page.read_text("utf-8"):
        request.getfixturevalue("github").publish("vflam/Warhammer-The-Old-World", made_up_old_world())
    if page.name == "README.md":
        # The README is followed from the checkout, which its examples must not litter.
        shutil.copytree(CHECKOUT / "rulebooks", tmp_path / "rulebooks")
    run_examples(page, tmp_path)


@each_page
def test_the_links_resolve(page):
    assert broken_links(page) == []


@pytest.mark.parametrize(
    ("fence", "said"),
    [
        ("console\n$ orbat --version\norbat 0.0.0 ...", "but it prints"),
        ("console\n$ orbat --version", "but it prints"),
        ("console\n$ ls", "only orbat"),
        ("console\norbat --version", "starts with"),
        ('orbat title="a.orbat"\nrulebook "A"\nunit Levy in Nowhere', "Nowhere"),
        ('orbat title="a.orbat"\nvariant "A" of "nippon"\nban Nobody', "Nobody"),
        ('orbat title="a.orbat"\nitme Spear', "itme"),
        ('orbat title="a.orbat" fails\nitem Spear', "meant to fail"),
        ('python\nassert 1 == 2, "sums"', "sums"),
    ],
)
def test_a_wrong_example_is_caught(tmp_path, fence, said):
    page = tmp_path / "page.md"
    page.write_text(f"# Page\n\n```{fence}\n```\n")
    with pytest.raises(AssertionError, match=said):
        run_examples(page, tmp_path)


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("a\n...\nc", True),
        ("a\nb\n...\nc", True),
        ("...\nc", True),
        ("a\n...\nb", False),
        ("a ...... c", False),
    ],
)
def test_dots_stand_for_any_text(shown, expected):
    assert fits(shown, "a\nb \nc\n") == expected


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`\n[1](page.md#a-b) [2](#c) ![3](gone.png) [4](https://example.org) `[5](code)`\n")
    assert broken_links(page) == ["#c", "gone.png"]


def test_the_files_that_the_architecture_page_names_exist():
    page = (CHECKOUT / "docs/architecture.md").read_text("utf-8")
    paths = re.findall(r"`([a-z][\w/]*(?:/|\.py|\.lark|\.json))`", page)
    assert len(paths) > 40
    homes = (CHECKOUT, CHECKOUT / "interpreter/orbat")
    assert [path for path in paths if not any((home / path).exists() for home in homes)] == []
