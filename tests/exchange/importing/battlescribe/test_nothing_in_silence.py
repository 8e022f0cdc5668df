"""Wherever something strange stands in the data, a roster that takes that place is never called legal."""

from itertools import product

import pytest

from support.battlescribe_xml import (
    Imported,
    catalogue,
    category,
    category_link,
    condition,
    element,
    entry,
    force_entry,
    group,
    hide,
    link,
    maximum,
    minimum,
    modifier,
    pick,
    shared,
    system,
    unit,
)

STRANGE = {
    "an element": element("association", min=1),
    "a constraint": maximum(1, type="about", id="odd"),
    "a minimum": minimum(1, field="associations", id="odd"),
    "a field": modifier("set", "forbidden", True),
    "a condition": hide(condition("rhymesWith", 1, "force", "Lord")),
    "a price for groups": modifier("increment", "pts", 5, scope="force", affects="group.recursive"),
    "hiding for groups": modifier("set", "hidden", True, scope="force", affects="group.recursive"),
}
PLACES = [
    *("catalogue", "force", "slot", "category", "unit", "unit's category", "model", "group", "entry"),
    *("link", "shared entry", "group link", "shared group", "entry of a shared group"),
]


# Hiding a category that has no minimum changes no verdict, whatever the condition.
HARMLESS = [("a condition", "slot"), ("a condition", "category")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("what", "place"), [each for each in product(STRANGE, PLACES) if each not in HARMLESS]
)
def test_it_is_listed_and_the_roster_is_undecided(tmp_path, what, place):
    def at(here):
        return [STRANGE[what]] * (here == place)

    lord = unit(
        "Lord",
        *at("unit"),
        category_link("Holy", *at("unit's category")),
        entry("Man", minimum(1), *at("model"), type="model", points=1),
        group("Arms", *at("group"), entry("Axe", *at("entry"))),
        link("a", "Gem", *at("link")),
        link("b", "Relics", *at("group link")),
    )
    north = catalogue(
        *at("catalogue"),
        category("Holy", *at("category")),
        lord,
        unit("Hero", link("c", "Gem"), link("d", "Relics")),
        shared(entry("Gem", *at("shared entry"))),
        shared(group("Relics", *at("shared group"), entry("Orb", *at("entry of a shared group")))),
    )
    game = system(forces=[force_entry("Patrol", *at("force"), category_link("Core", *at("slot")), slots=[])])
    done = Imported(tmp_path, north, game=game)
    assert [line for line in done.log.left_out() if line.startswith("not converted")]
    assert done.verdict(pick("Lord", *map(pick, ["Man", "Axe", "a::Gem", "b::Orb"]))) == "undecided"
