"""What an export leaves unsaid or says in its own way is supplied, and hides no fault."""

import pytest

from support import exported_game
from support.battlescribe_xml import (
    Imported,
    catalogue,
    category,
    category_link,
    condition,
    entry,
    group,
    has,
    hide,
    link,
    maximum,
    minimum,
    modifier,
    shared,
    unit,
)


@pytest.fixture
def game(tmp_path):
    return lambda *children: exported_game.books(Imported(tmp_path, catalogue(*children))).check


def shape(pick):
    inside = ", ".join(shape(each) for each in pick.children if each.bought)
    return f"{pick.number} " * (pick.number > 1) + pick.compiled.name + (f"({inside})" if inside else "")


def read_as(outcome):
    return "; ".join(map(shape, outcome.army.children[0].children)), outcome.verdict


def warnings(outcome):
    return " ".join(each.message for each in outcome.findings if each.severity == "warning")


def one_line(*units):
    """New Recruit's export with a line for each unit."""
    return "\n".join([*units, str(sum(int(each.split()[0]) for each in units))])


def tournament(points, body):
    return f"+ FACTION KEYWORD: North\n+ TOTAL ARMY POINTS: {points}pts\n\n{body}"


def given(id, name):
    return entry(id, minimum(1), maximum(1), name=name)


def without(child, scope="parent"):
    return condition("lessThan", 1, scope, child)


def test_a_default_gives_way_to_an_option_that_another_choice_makes_compulsory(game):
    bare = entry("Bare", minimum(0, id="bare"), modifier("set", "bare", 1, has("Wild")))
    armour = group("Armour", entry("Mail"), bare, minimum(1), maximum(1), defaultSelectionEntryId="Mail")
    check = game(unit("Seer", entry("Wild", maximum(1)), armour, points=50))
    assert read_as(check(one_line("50 - Seer, Wild"))) == ("Seer(Wild, Bare)", "legal")
    assert read_as(check(one_line("50 - Seer"))) == ("Seer(Mail)", "legal")
    assert check(one_line("50 - Seer, Wild, Mail")).verdict == "illegal"


def test_a_switch_is_found_inside_a_wrapper_whose_own_limit_then_holds(game):
    switch = entry("Runes Allowed", category_link("NO EXPORT"), maximum(1))
    options = entry("Unit Options", switch, maximum(1), maximum(1, "roster", id="once"))
    rune = entry("Rune", maximum(1), hide(without("Runes Allowed", "Guard")), points=10)
    check = game(category("NO EXPORT"), unit("Guard", options, entry("Ensign", rune, maximum(1)), points=50))
    line = "60 - Guard, Ensign, Rune"
    assert read_as(check(one_line(line))) == ("Guard(Ensign(Rune), Unit Options(Runes Allowed))", "legal")
    assert check(one_line(line, line)).verdict == "illegal"


def test_a_free_choice_of_the_army_is_known_from_the_option_that_needs_it(game):
    clans = group("Clans", entry("Wolf Clan"), entry("Bear Clan"), minimum(1), maximum(1))
    pelts = [entry(f"{each} Pelt", hide(without(f"{each} Clan", "roster"))) for each in ("Wolf", "Bear")]
    check = game(entry("Clan", clans, maximum(1, "roster")), unit("Chief", *pelts, points=50))
    outcome = check(one_line("50 - Chief, Bear Pelt"))
    assert read_as(outcome) == ("Clan(Bear Clan); Chief(Bear Pelt)", "legal")
    assert "checked with Bear Clan" in warnings(outcome)
    assert read_as(check(one_line("50 - Chief"))) == ("Chief", "legal")
    assert check(one_line("50 - Chief, Bear Pelt", "50 - Chief, Wolf Pelt")).verdict == "illegal"
    assert check("Wolf Clan\n" + one_line("50 - Chief, Bear Pelt")).verdict == "illegal"


def crew():
    barred = modifier("set", "max", 0, has("Champion"))
    pike = entry("Pike", maximum(1), maximum(2, "Crew", id="two", includeChildSelections=True), barred)
    options = pike, entry("Champion", maximum(1)), entry("Net", maximum(1))
    return unit("Crew", entry("Sailor", minimum(3), maximum(3), *options, type="model"), points=80)


def regiment(*options, terms="North"):
    bullets = "".join(f"• {each}\n" for each in options)
    return f"Raid 80/500 pts\n\n{terms}\nGeneral's Regiment\nCrew (80)\n{bullets}Created with Sigdex"


@pytest.mark.parametrize(("pikes", "verdict"), [(1, "legal"), (2, "legal"), (3, "illegal")])
def test_special_weapons_go_to_different_models_than_the_champion(game, pikes, verdict):
    assert game(crew())(regiment("1x Champion", f"{pikes} Pike")).verdict == verdict


def test_options_that_a_list_puts_on_one_model_stay_together(game):
    check = game(crew())
    assert check("Crew: Champion with 1 Pike").verdict == "illegal"
    lines = "++ Patrol (North) [80pts] ++\n\n+ Core +\n\nCrew [80pts]\n" + ". Sailor: Champion, Net\n" * 3
    outcome = check(lines + "\n++ Total: [80pts] ++\n\nCreated with BattleScribe")
    assert read_as(outcome) == (f"Crew({', '.join(['Sailor(Champion, Net)'] * 3)})", "legal")


def test_an_unknown_choice_in_an_exports_header_gets_a_warning(game):
    outcome = game(crew())(regiment(terms="Grand Alliance Order | North | Storm Fleet"))
    assert [each.message for each in outcome.findings] == [
        "`Storm Fleet` is passed over, because this army has no such choice."
    ]


def wagon():
    guns = link("a", "Gun", maximum(1, shared=False)), group("Pintle", link("b", "Gun"), maximum(1))
    horn = entry("Horn", maximum(1))
    return shared(entry("Gun")), unit("Wagon", *guns, horn, given("Wheels", "Wheels"), points=85)


@pytest.mark.parametrize(
    ("gear", "verdict"),
    [
        ("Wheels, 2x Gun", "legal"),
        ("Wheels, 3x Gun", "illegal"),
        ("3x Wheels", "illegal"),
        ("Horn, Horn", "illegal"),
    ],
)
def test_a_count_may_cover_two_entries_of_one_name_but_no_more(game, gear, verdict):
    export = f"North - Raid - [85 pts]\n\n# ++ Patrol ++ [85 pts]\nWagon [85 pts]: {gear}\n"
    assert game(*wagon())(export).verdict == verdict


@pytest.mark.parametrize(
    ("gear", "verdict"),
    [("Gun, Horn, Gun", "legal"), ("Gun, Gun, Gun", "undecided"), ("Horn, Wheels, Horn", "undecided")],
)
def test_an_option_that_is_named_again_is_not_dropped(game, gear, verdict):
    assert game(*wagon())(tournament(85, f"1x Wagon (85 pts): {gear}")).verdict == verdict


@pytest.mark.parametrize(("flamers", "verdict"), [(2, "legal"), (3, "undecided")])
def test_loadouts_are_found_where_the_data_differs_a_little_from_the_app(game, flamers, verdict):
    def trooper(name, *gear, most=()):
        return entry(name, *(given(name + each, each) for each in gear), *most, type="model")

    two_in_a_war = maximum(1), modifier("set", "max", 2, has("Squad", "roster"))
    troopers = group(
        "Troopers",
        trooper("Trooper", "Rifle"),
        trooper("Trooper w/ Aid Kit", "Rifle", "Field Surgery", most=[maximum(1)]),
        trooper("Trooper w/ Mortar", "Rifle", "Mortar", most=[maximum(1)]),
        trooper("Trooper w/ Flamer", "Flamer", most=two_in_a_war),
        minimum(9),
        maximum(9),
    )
    gear = f"    • {8 - flamers}x Rifle\n      1x Aid Kit\n      1x Mortar\n      {flamers}x Flamer"
    outcome = game(unit("Squad", troopers, points=60))(
        tournament(60, f"Squad (60 points)\n  • 9x Trooper\n{gear}")
    )
    assert outcome.verdict == verdict
    assert sum(each.number for each in outcome.army.children[0].children[0].children) == 9


def test_a_weapon_that_is_read_as_a_label_gets_a_warning(game):
    check = game(unit("Duke", entry("Flame Charm", points=10), points=50), unit("Archers", entry("Crossbow")))
    outcome = check(one_line("60 - Duke, Crossbow (Flame Charm)"))
    assert "`Crossbow` is passed over" in warnings(outcome)
