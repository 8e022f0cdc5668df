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
    repeat,
    shared,
    system,
    unit,
)

STRANGE = {
    "an attribute": maximum(9, perThousand=True, id="odd"),
    "an element": element("association", min=1),
    "a constraint": maximum(1, type="about", id="odd"),
    "a minimum": minimum(1, field="associations", id="odd"),
    "a field": modifier("set", "forbidden", True),
    "a condition": hide(condition("rhymesWith", 1, "force", "Lord")),
    "the scope group": hide(condition("atLeast", 1, "group", "Lord")),
    "a catalogue in the scope link": hide(condition("instanceOf", 1, "link", "north")),
    "a maximum in the scope link": maximum(1, "link", id="odd"),
    "a price for groups": modifier("increment", "pts", 5, scope="force", affects="group.recursive"),
    "hiding for groups": modifier("set", "hidden", True, scope="force", affects="group.recursive"),
}
PLACES = [
    *("catalogue", "force", "slot", "category", "unit", "unit's category", "model", "group", "entry"),
    *("link", "shared entry", "group link", "shared group", "entry of a shared group"),
]


# Hiding a category that has no minimum changes no verdict, whatever the condition.
HARMLESS = list(
    product(("a condition", "the scope group", "a catalogue in the scope link"), ("slot", "category"))
)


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


def priced(*guards, **more):
    return modifier("increment", "pts", 5, *guards, **more)


def axe_in_force(**more):
    return condition("atLeast", 1, "force", "Axe", **more)


UNKNOWN = {
    "an entry's attribute": entry("Axe", pairs=True),
    "an entry's type": entry("Axe", type="vehicle"),
    "an entry's sub-type": entry("Axe", type="model", subType="ghost"),
    "a flag's value": entry("Axe", hidden="sometimes"),
    "a step's value": entry("Axe", step="many"),
    "a cost's attribute": entry("Axe", element("cost", typeId="pts", value=1, perModel=True)),
    "a cost without a value": entry("Axe", element("cost", typeId="pts")),
    "a repeat without a value": entry("Axe", priced(repeat("", "force"))),
    "a constraint's attribute": entry("Axe", maximum(1, perThousand=True)),
    "a modifier's attribute": entry("Axe", priced(once=True)),
    "a group of modifiers": entry("Axe", element("modifierGroup", priced(), type="or")),
    "a condition's attribute": entry("Axe", priced(axe_in_force(inverted=True))),
    "a condition's keyword": entry("Axe", priced(condition("atLeast", 1, "force", "sibling"))),
    "a count of associated picks": entry("Axe", priced(axe_in_force(traverseAssociationGroup=True))),
    "a repeat's attribute": entry("Axe", priced(repeat(1, "force", upTo=3))),
    "a repeat among conditions": entry("Axe", priced(element("conditionGroup", repeat(1, "force")))),
    "repeated conditions": entry("Axe", priced(element("conditionGroup", axe_in_force(), repeats=2))),
    "a condition on an entry": entry("Axe", axe_in_force()),
    "a word in affects": entry("Axe", priced(scope="force", affects="self.associations")),
    "a price for forces": entry("Axe", priced(scope="roster", affects="forces")),
    "a cost on a category": entry("Axe", category_link("Rare", element("cost", typeId="pts", value=1))),
}


@pytest.mark.parametrize("what", UNKNOWN)
def test_an_unknown_attribute_or_value_leaves_only_the_rosters_that_meet_it_undecided(tmp_path, what):
    done = Imported(tmp_path, catalogue(unit("Lord", UNKNOWN[what])), game=system(type="gameSystem"))
    assert [line for line in done.log.left_out() if line.startswith("not converted")]
    assert done.verdict(pick("Lord", pick("Axe"))) == "undecided"
    assert done.verdict(pick("Lord")) == "legal"


def test_an_unknown_attribute_can_change_a_minimum_and_so_the_roster_without_the_option(tmp_path):
    axe = entry("Axe", minimum(0), modifier("set", "min", 1, axe_in_force(inverted=True)))
    done = Imported(tmp_path, catalogue(unit("Lord", axe), unit("Levy")))
    assert (done.verdict(pick("Lord")), done.verdict(pick("Levy"))) == ("undecided", "legal")


def test_an_unknown_attribute_of_a_text_changes_nothing(tmp_path):
    text = element("rule", modifier("set", "hidden", True, axe_in_force(odd=True)), name="Bold", colour="red")
    done = Imported(tmp_path, catalogue(unit("Lord", text, sortIndex=1, unset="")))
    assert (done.log.left_out(), done.verdict(pick("Lord"))) == ([], "legal")


def is_second_lord():
    earlier = (condition("before", 1, "self", "any"), condition("instanceOf", 1, "self", "Lord"))
    return element(
        "localConditionGroup", *earlier, type="atLeast", value=1, scope="force", field="selections"
    )


UNKNOWN_TESTS = {
    "before": is_second_lord(),
    "group": condition("atLeast", 1, "group", "Lord"),
    "link": condition("atLeast", 1, "link", "Lord"),
}


@pytest.mark.parametrize("test", UNKNOWN_TESTS)
@pytest.mark.parametrize("bound", ["min", "max"])
@pytest.mark.parametrize("place", ["entry", "link", "group", "shared group", "entry of a shared group"])
def test_a_bound_that_cannot_be_worked_out_makes_no_roster_legal(tmp_path, test, bound, place):
    def at(here):
        # It binds only once it is modified.
        loose, strict = (minimum(0), 1) if bound == "min" else (maximum(1), 0)
        return [loose, modifier("set", bound, strict, UNKNOWN_TESTS[test])] * (here == place)

    options = (group("Arms", *at("group"), entry("Axe", *at("entry"))), link("a", "Gem", *at("link")))
    north = catalogue(
        unit("Lord", *options, link("b", "Relics")),
        unit("Hero", link("c", "Gem"), link("d", "Relics")),
        shared(entry("Gem")),
        shared(group("Relics", *at("shared group"), entry("Orb", *at("entry of a shared group")))),
    )
    lord = pick("Lord", *map(pick, ["Axe", "a::Gem", "b::Orb"] if bound == "max" else []))
    assert Imported(tmp_path, north).verdict(lord, lord) == "undecided"
