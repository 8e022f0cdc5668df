"""The two properties of reading, in every app's layout, over a written book and over an imported game."""

from functools import cache

import pytest
from attrs import frozen
from hypothesis import given, settings
from hypothesis import strategies as st

from orbat.base.numbers import format_number
from orbat.describe.picks import cost_of
from support import exported_game
from support.app_exports import WRITERS, Part, Unit, damaged
from support.typing_styles import Entry, clean, nippon

LIMIT = 9000


@frozen
class Game:
    """`units` makes pairs of a unit's long form and what an app shows of it."""

    faction: str
    check: object
    units: object
    force: str = ""

    def army(self, drawn):
        """The report on the long form, and the units with their prices."""
        entries = [entry for entry, _ in drawn]
        text = clean([Entry(self.force, None, tuple(entries))] if self.force else entries)
        outcome = self.check(f"Rulebook: {'north' if self.force else 'nippon'}\n{text}")
        picks = outcome.army.children[0].children if self.force else outcome.army.children
        units = [
            Unit(pick.compiled.name, format_number(cost_of(pick)), pick.compiled.top_category.name, *shown)
            for pick, (_, shown) in zip(picks, drawn, strict=True)
        ]
        return outcome, units


def some(*groups):
    """At most one of each group."""
    drawn = st.tuples(*(st.sampled_from([None, *group]) for group in groups))
    return drawn.map(lambda parts: tuple(each for each in parts if each))


def entries(parts):
    return tuple(Entry(each.name, None, entries(each.inside)) for each in parts)


def each_model(*names):
    return [Part(name, for_all=True) for name in names]


def holding(name, *inside):
    return [Part(name), *(Part(name, (Part(each),)) for each in inside)]


def written_unit(name, parts, size=None):
    return Entry(name, size, entries(parts)), (size, name, parts)


NIPPON_UNITS = st.one_of(
    some(holding("Lance"), [Part("Warhorse"), Part("Temple Dog")], [Part("Dawn Blade")]).map(
        lambda parts: written_unit("Daimyo", parts)
    ),
    st.builds(
        written_unit,
        st.just("Samurai"),
        some(
            each_model("Spear", "Halberd"),
            each_model("Yori"),
            holding("Champion", "Fox Charm"),
            holding("Musician"),
        ),
        st.integers(3, 60),
    ),
    st.builds(written_unit, st.just("Ashigaru"), some(each_model("Bow", "Sling")), st.integers(5, 40)),
    st.sampled_from(["Cannon", "Temple Dog", "Oni"]).map(lambda name: written_unit(name, ())),
)


def marshal(parts, armour, relics):
    inside = [*entries(parts), Entry(armour), *([Entry("Relics", None, entries(relics))] if relics else [])]
    shown = (*parts, *([Part(armour)] if armour != "Light Armour" else []), *relics)
    return Entry("Marshal", None, (Entry("Marshal", None, tuple(inside)),)), (None, "", shown)


def pikes(size, gear, command):
    inside = (Entry("Pikeman", size, entries(gear)), *entries(command))
    return Entry("Pike Company", None, inside), (size, "Pikeman", gear + command)


def bombard(parts):
    gun = Entry("Bombard", None, (Entry("Gun Crew", 3),))
    return Entry("Bombard", None, (gun, *entries(parts))), (None, "", parts)


IMPORTED_UNITS = st.one_of(
    st.builds(
        marshal,
        some(
            holding("General"),
            [Part("Lance"), Part("Great Axe")],
            [*holding("Courser", "Barding"), Part("Wyvern")],
        ),
        st.sampled_from(["Light Armour", "Plate Armour"]),
        some(holding("Ember Blade"), holding("Rune of Ice")),
    ),
    st.builds(
        pikes,
        st.integers(8, 42),
        some(each_model("Shield"), each_model("Halberd", "Long Spear")),
        some(holding("Sergeant", "Fox Charm"), holding("Ensign", "Reed Banner"), holding("Drummer")),
    ),
    some(holding("Limber")).map(bombard),
)


@pytest.fixture(scope="module", params=["written", "imported"])
def game(request, tmp_path_factory):
    if request.param == "written":
        return Game("Nippon", lambda text: nippon().check(text, LIMIT), NIPPON_UNITS)
    books = exported_game.books(exported_game.imported(tmp_path_factory.mktemp("marches")))
    return Game("Marsh Kingdoms", cache(lambda text: books.check(text, LIMIT)), IMPORTED_UNITS, "1. Open War")


def summary(outcome):
    return outcome.verdict, outcome.costs.get("points")


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.__name__)
@settings(max_examples=40)
@given(data=st.data())
def test_written_out_and_read_back_an_army_has_its_price_and_verdict(game, writer, data):
    wanted, units = game.army(data.draw(st.lists(game.units, min_size=2, max_size=5)))
    text = writer(units, game.faction)
    outcome = game.check(text)
    # A gun is in both of the imported game's books.
    if outcome.engine or any(each.name != "Bombard" for each in units):
        assert summary(outcome) == summary(wanted), (text, outcome.findings)
        assert not [each for each in outcome.findings if each.code in ("stated-price", "near-name")]


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.__name__)
@settings(max_examples=80)
@given(data=st.data())
def test_a_damaged_list_keeps_its_price_or_is_undecided(game, writer, data):
    wanted, units = game.army(data.draw(st.lists(game.units, min_size=2, max_size=5)))
    text = data.draw(damaged(writer(units, game.faction), writer))
    outcome = game.check(text)
    assert outcome.verdict == "undecided" or summary(outcome) == summary(wanted), (text, outcome.findings)
