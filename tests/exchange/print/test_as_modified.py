"""The sheet of an imported game has only what applies to the army, as the data's modifiers leave it."""

import pytest

import orbat
from orbat.exchange.print.army_book import army_book
from orbat.exchange.print.roster_sheet import roster_sheet
from orbat.workspace.check_files import FileChecker
from support.battlescribe_xml import (
    Imported,
    catalogue,
    element,
    entry,
    has,
    hide,
    modifier,
    shared,
    system,
    unit,
)
from support.books import checker
from support.printed_pages import says, words_of

TYPES = {"Troop": ("M", "S", "A"), "Gun": ("Range", "S", "AP", "Rules")}
LONG_RULES = "Armour Piercing (2), Cumbersome, Move or Shoot, Multiple Wounds (D3)"


def rule(name, *children):
    opening = element("rule", *children, id=name, name=name).removesuffix("</rule>")
    return f"{opening}<description>What {name} does.</description></rule>"


def profile(name, type, *values):
    cells = "".join(
        f'<characteristic name="{stat}" typeId="{type}-{stat}-1">{value}</characteristic>'
        for stat, value in zip(TYPES[type], values, strict=True)
    )
    opening = f'<profile id="{name}-profile" name="{name}" typeId="{type}" typeName="{type}">'
    return f"{opening}<characteristics>{cells}</characteristics></profile>"


def profile_type(name):
    stats = (element("characteristicType", id=f"{name}-{stat}-1", name=stat) for stat in TYPES[name])
    return element("profileType", *stats, id=name, name=name)


def info_link(target, *children):
    return element("infoLink", *children, id=f"to-{target}", targetId=target, name=target)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    stronger = modifier(
        "increment", "Gun-S-1", 2, scope="parent", affects="self.entries.recursive.profiles.Gun"
    )
    riders = unit(
        "Riders",
        profile("Riders", "Troop", '8"', 3, 1),
        info_link("Fly", modifier("append", "name", "(9)")),
        info_link("Fear", hide(has("Powder", "self"))),
        rule("Drilled", hide(has("Gun", "self"))),
        modifier("append", "name", "(armed)", has("Gun", "self")),
        entry("Gun", profile("Gun", "Gun", '24"', 4, -1, LONG_RULES), points=5),
        entry("Powder", stronger),
        entry(
            "Spear", profile("Spear", "Gun", "Combat", 3, 0, "-"), profile("Thrown", "Gun", '6"', 3, 0, "-")
        ),
        points=50,
    )
    book = catalogue(riders, shared(rule("Fly")), shared(rule("Fear")))
    return Imported(
        tmp_path_factory.mktemp("game"), book, game=system(*map(profile_type, TYPES), type="gameSystem")
    )


def card_of(game, line):
    path = game.folder.parent / "army.txt"
    path.write_text(f"Points: 100\nPatrol\n  {line}\n", "utf-8")
    sheet = roster_sheet(FileChecker(str(game.folder), (), None).check(str(path)).outcome)
    assert sheet.verdict == "legal"
    return sheet.groups[-1].cards[0]


def test_rules_are_renamed_and_hidden(game):
    plain, armed = card_of(game, "Riders"), card_of(game, "Riders: Gun, Powder")
    assert (plain.name, {each.name for each in plain.profile.remarks}) == (
        "Riders",
        {"Fly (9)", "Fear", "Drilled"},
    )
    assert (armed.name, {each.name for each in armed.profile.remarks}) == ("Riders (armed)", {"Fly (9)"})


def test_an_upgrade_changes_the_weapon_and_not_its_bearer(game):
    troops, guns = card_of(game, "Riders: Gun, Powder").profile.tables
    assert troops.rows[0][1:] == ('8"', "3", "1")
    assert guns.rows == (("Gun", '24"', "6", "-1", LONG_RULES),)


def test_rules_read_the_range_of_a_weapon_that_can_also_strike(game):
    assert 'profile Range "6\\""' in game.texts["north.orbat"]
    assert [row[:2] for row in card_of(game, "Riders: Spear").profile.tables[1].rows] == [
        ("Thrown", '6"'),
        ("Spear", "Combat"),
    ]


def test_the_book_lists_what_can_change_and_leaves_out_what_never_applies():
    book = checker("""
        rulebook "T"
        category Core
        kind Orcs
        item Wings
        unit Riders in Core
          may take Wings
          note "Fly: It flies."
          note "Waaagh: It shouts." when army has Orcs
          hide "Fly" unless this has Wings
    """)
    words = words_of("book", army_book(book.ruleset), "html")
    assert says(words, "Fly does not apply if it does not have Wings")
    assert not says(words, "Waaagh")


def test_a_house_rule_can_cap_what_has_a_range(game):
    pack = game.folder.parent / "pack.orbat"
    pack.write_text(
        'variant "Pack"\nrule "Shooting": points of any unit with stat Range ≤ 100 points\n', "utf-8"
    )
    book = orbat.load(game.folder, pack)
    armies = ("Patrol\n  Riders: Gun\n  Riders", "Patrol\n  Riders: Gun\n  Riders: Gun")
    assert [book.check(army).verdict for army in armies] == ["legal", "illegal"]
