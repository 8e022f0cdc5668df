"""What holds for every roster and every text. For a long search: `pytest --hypothesis-profile thorough`."""

import json
import re
import shutil
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import orbat
from support import random_books
from support.fuzzing import KEYWORDS, NAMES, ROSTER_WORDS, damage, random_words, real_files
from support.nippon_armies import armies, random_army, roster_text
from support.paths import CHECKOUT

BOOKS = [path.relative_to(CHECKOUT) for path in real_files("rulebooks/*/*.orbat")]
ROSTERS = [path.read_text("utf-8") for path in real_files("rulebooks/**/*.roster")]
# Damage drawn choice by choice would cluster on a file's first line, so hypothesis only picks the seed.
randoms = st.integers().map(Random)


@pytest.fixture(scope="module")
def nippon():
    return orbat.load("nippon")


@pytest.fixture(scope="module")
def copied_books(tmp_path_factory):
    """A copy of the bundled books, so that a damaged one finds the files that it uses."""
    folder = tmp_path_factory.mktemp("shelf")
    shutil.copytree(CHECKOUT / "rulebooks", folder / "rulebooks")
    return folder


def assert_answers(book, text):
    report = book.check(text).to_dict()
    json.dumps(report, allow_nan=False)
    assert report["picks"] or report["verdict"] != "legal"
    assert all(finding["message"] for finding in report["findings"])
    if report["picks"]:
        assert sum(report["categories"].values()) == pytest.approx(report["costs"]["points"], abs=1e-3)


def assert_loads_or_explains(path, text, rosters, under=()):
    """Says whether it loaded."""
    path.write_bytes(text.encode(errors="surrogatepass"))
    try:
        book = orbat.load(*under, path)
    except orbat.RulebookError as error:
        said = str(error)
    else:
        for roster in rosters:
            assert_answers(book, roster)
        return True
    assert "error: " in said
    return False


@given(armies(), randoms)
def test_the_order_of_units_and_options_changes_nothing(nippon, army, random):
    def mixed(items):
        return random.sample(list(items), len(items))

    def reordered(units):
        return [replace(unit, options=mixed(unit.options)) for unit in mixed(units)]

    def answer(army):
        report = nippon.check(roster_text(army)).to_dict()
        broken = {finding["rule"] for finding in report["findings"]}
        return report["verdict"], report["costs"], report["categories"], broken

    allies = {name: reordered(units) for name, units in mixed(army.allies.items())}
    assert answer(replace(army, units=reordered(army.units), allies=allies)) == answer(army)


@given(armies())
def test_the_categories_and_the_picks_each_add_up_to_the_total(nippon, army):
    report = nippon.check(roster_text(army)).to_dict()
    assert sum(report["categories"].values()) == report["costs"]["points"]
    assert sum(pick["costs"]["points"] for pick in report["picks"]) == report["costs"]["points"]


@given(st.text(st.characters()) | random_words(ROSTER_WORDS))
def test_any_text_gets_a_verdict(nippon, text):
    assert_answers(nippon, text)


@given(randoms)
def test_a_damaged_roster_gets_a_verdict(nippon, random):
    for text in (random.choice(ROSTERS), roster_text(random_army(random))):
        assert_answers(nippon, damage(text, random, ROSTER_WORDS))


@given(
    st.sampled_from(["", 'rulebook "B"\n', 'rulebook "B"\nrule "R": ']),
    st.text() | random_words(KEYWORDS + NAMES),
)
def test_any_text_loads_or_is_explained(copied_books, start, text):
    assert_loads_or_explains(copied_books / "book.orbat", start + text, ROSTERS[:1])


@given(randoms)
def test_a_damaged_rulebook_or_variant_loads_or_is_explained(copied_books, random):
    original = copied_books / random.choice(BOOKS)
    text = original.read_text("utf-8")
    first_of_several_books = re.findall(r'(?m)^variant ".*" of "([^"]*)",', text)
    rosters = [path.read_text("utf-8") for path in sorted(original.parent.glob("**/*.roster"))[:6]]
    rosters.append(roster_text(random_army(random)))
    assert_loads_or_explains(
        original.with_name("damaged.orbat"), damage(text, random, KEYWORDS), rosters, first_of_several_books
    )


@pytest.mark.slow
def test_a_random_rulebook_loads_or_is_explained(copied_books):
    loaded = []

    @given(randoms)
    def attempt(random):
        text = random_books.random_book(random)
        loaded.append(assert_loads_or_explains(copied_books / "book.orbat", text, random_books.ROSTERS))

    attempt()
    assert sum(loaded) > len(loaded) / 5, "too few books load for the engine to be tried"


@pytest.mark.parametrize("line", ["  limit number", "  may take any 5 of Spear"])
def test_the_word_number_is_not_a_numeral(tmp_path, line):
    text = f'rulebook "B"\ncategory Core\nitem Spear\nunit Levy in Core\n{line}\n'
    assert assert_loads_or_explains(tmp_path / "book.orbat", text.replace(line, "  limit 5"), [])
    assert not assert_loads_or_explains(tmp_path / "book.orbat", text, [])
