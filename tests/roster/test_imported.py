"""Lists for an imported game: the short form, exports, and finding the book."""

import pytest

from orbat.workspace.game_checker import GameChecker
from orbat.workspace.lookup import Reference
from support import exported_game
from support.battlescribe_xml import Imported, catalogue, entry, maximum, minimum, unit

ARMY = "Rulebook: north\nPoints: 2000\nOpen War\n"


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    return exported_game.books(exported_game.imported(tmp_path_factory.mktemp("marches"))).check


def shape(pick):
    inside = ", ".join(shape(each) for each in pick.children if each.bought)
    return f"{pick.number} " * (pick.number > 1) + pick.compiled.name + (f"({inside})" if inside else "")


def units(outcome):
    return "; ".join(map(shape, outcome.army.children[0].children))


def errors(outcome):
    return [each.message for each in outcome.findings if each.severity == "error"]


@pytest.mark.parametrize(
    ("text", "read_as", "points"),
    [
        ("25 Pike Company: halberds", "Pike Company(25 Pikeman(Halberd))", 175),
        ("20 Pike Company: 5 shields", "Pike Company(5 Pikeman(Shield), 15 Pikeman)", 105),
        ("2x 10 Pike Company", "Pike Company(10 Pikeman); Pike Company(10 Pikeman)", 100),
        ("2 Pike Company\n  12 Pikeman", "Pike Company(12 Pikeman); Pike Company(12 Pikeman)", 120),
        ("10 Pike Company, Sergeant, Fox Charm", "Pike Company(Sergeant(Fox Charm), 10 Pikeman)", 65),
        ("10 Pike Company, full command", "Pike Company(Sergeant, Ensign, Drummer, 10 Pikeman)", 65),
        (
            "10 Pike Company: Ensign (Rune of Ash)",
            "Pike Company(Ensign(Rune of Ash), 10 Pikeman, Runes Allowed)",
            65,
        ),
        ("Bombard", "Bombard(Bombard(3 Gun Crew))", 125),
        ("2 Bombards", "Bombard(Bombard(3 Gun Crew)); Bombard(Bombard(3 Gun Crew))", 250),
        ("Bombard\n  Bombard: 3 Gun Crew", "Bombard(Bombard(3 Gun Crew))", 125),
        ("Marshal", "Marshal(Marshal(Light Armour))", 90),
        ("Marshal: Plate Armour, Barding, Courser", "Marshal(Marshal(Plate Armour, Courser(Barding)))", 112),
        ("Marshal: 2 Runes of Ice", "Marshal(Marshal(Relics(2 ° Rune of Ice), Light Armour))", 120),
        ("7 Raiders: 2 flails", "Raiders(2 Raider w/ flail, 4 Raider, Raider Chief)", 110),
    ],
)
def test_a_unit_is_typed_as_its_army_book_has_it(check, text, read_as, points):
    outcome = check(ARMY + text)
    assert (units(outcome), outcome.costs["points"], outcome.findings) == (read_as, points, ())


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("9 Pike Company", "at least 10"),
        ("10 Pike Company: Halberd, Long Spear", "at most 1"),
        ("10 Pike Company: Lance", "may not take Lance"),
        ("Bombard: 2 Gun Crew", "at least 3"),
        ("Marshal: 3 Hand Weapons", "comes with 1"),
        ("3 Bombards", "at most 2"),
    ],
)
def test_what_is_supplied_hides_no_fault(check, text, says):
    outcome = check(ARMY + text)
    assert outcome.verdict == "illegal"
    assert says in " ".join(errors(outcome))


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Pike Company: halberds", "How many models has Pike Company?"),
        ("10 Pike Company: spears", "Did you mean Long Spear?"),
        ("Marshal: Ember Blad - 130", "Did you mean Ember Blade?"),
        ("10 Pike Company: Sergeant with Shield", "for Sergeant alone"),
        ("10 Pikemen", "Pikeman is a model, not a unit."),
        ("Bombard, Bombard", "one Bombard or two?"),
        ("Bombard 10 Pike Company", "Have two lines run together?"),
    ],
)
def test_a_typed_line_that_is_unclear_gets_one_question(check, text, asks):
    outcome = check(ARMY + text)
    (question,) = errors(outcome)
    assert (outcome.verdict, asks in question) == ("undecided", True), question


def test_with_no_force_named_it_is_the_first_that_fits_and_a_warning_says_so(check):
    outcome = check("Marshal\n10 Pike Company", 500)
    assert outcome.army.children[0].compiled.name == "1. Open War"
    assert [each.code for each in outcome.findings] == ["assumed"]


def test_a_title_above_a_named_force_adds_no_other(check):
    outcome = check("Night Watch\nPoints: 500\n\nSiege\n10 Pike Company")
    assert ([each.compiled.name for each in outcome.army.children], outcome.findings) == (["2. Siege"], ())


def test_a_named_force_is_kept_though_the_army_is_illegal_in_it(check):
    assert errors(check("Siege\nMarshal", 500))[0].startswith("2. Siege may not take Marshal")


@pytest.mark.parametrize(
    ("text", "book"),
    [
        ("Marshal\nBombard", "Order - Marsh Kingdoms"),
        ("3 Ash Hounds\nBombard", "Chaos - Ash Raiders"),
        ("Ash Raiders\nBombard", "Chaos - Ash Raiders"),
        ("Aiko - Marsh Kingdoms\n125 - Bombard\n125 - Bombard", "Order - Marsh Kingdoms"),
        ("Ash Raiders - [215 pts]\nMarshal [90 pts]\n10 Pike Company [50 pts]", "Order - Marsh Kingdoms"),
        ("Rulebook: south\nBombard", "Chaos - Ash Raiders"),
    ],
)
def test_the_book_is_found(check, text, book):
    assert check(text, 500).to_dict()["rulebook"] == book


@pytest.mark.parametrize(("text", "says"), [("Bombard", "with north or south"), ("Trolls", "none of them")])
def test_a_list_that_fits_several_books_or_none_is_asked_about(check, text, says):
    (question,) = errors(check(text, 500))
    assert says in question


def test_a_list_for_another_book_gets_one_finding(check):
    (question,) = errors(
        check("Rulebook: south\n" + "".join(f"{n}0 - {n} Trolls of {n}\n" for n in range(2, 40)))
    )
    assert "Is the list for another rulebook?" in question


def export(line):
    return f"Points: 500\nOpen War\n{line}\n50 - 10 Pike Company\n"


def test_an_exports_near_name_is_taken_only_if_its_price_agrees(check):
    outcome = check(export("130 - Marshal, Embers Blade of Fire"))
    assert (outcome.verdict, outcome.costs["points"]) == ("legal", 180)
    assert [each.code for each in outcome.findings] == ["near-name"]
    assert check(export("135 - Marshal, Embers Blade of Fire")).verdict == "undecided"


def test_an_exports_label_is_passed_over_only_if_its_price_agrees(check):
    report = check(export("94 - Marshal, Parent Unit, Lance")).to_dict()
    assert (report["verdict"], report["passed_over"]) == ("legal", [{"line": 3, "text": "Parent Unit"}])
    assert report["layout"] == "New Recruit, one line a unit"
    assert check(export("99 - Marshal, Parent Unit, Lance")).verdict == "undecided"


def test_another_books_entry_is_never_passed_over(check):
    (question,) = errors(check("Rulebook: north\n" + export("90 - Marshal, Ash Hound")))
    assert "Chaos - Ash Raiders has" in question


def test_more_equipment_than_any_loadout_has_is_asked_about(check):
    body = "Raiders (110 points)\n  • 1x Raider Chief\n  • 6x Raider\n    • 4x Axe\n      3x Flail"
    body += "\n      6x Pistol"
    (question,) = errors(check(f"+ FACTION KEYWORD: Marsh Kingdoms\n+ TOTAL ARMY POINTS: 110pts\n{body}"))
    assert "Raiders has 3 Flail" in question


def test_an_option_is_never_dropped_to_make_a_price_agree(check):
    outcome = check(export("90 - Marshal, Lance"))
    assert (outcome.verdict, outcome.costs["points"]) == ("undecided", 144)
    assert "Marshal costs 94 points, not 90" in errors(outcome)[0]


def test_a_house_rules_price_is_no_reason_to_doubt_an_export(tmp_path):
    game = exported_game.imported(tmp_path)
    (tmp_path / "club.orbat").write_text(
        'variant "Club" of "out/north"\namend Limber\n  cost 9 points\n', "utf-8"
    )
    outcome = GameChecker([Reference(str(game.folder)), Reference(str(tmp_path / "club"))]).check(
        export("130 - Bombard, Limber")
    )
    assert (outcome.verdict, outcome.costs["points"]) == ("legal", 184)


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("90 - Marshal\n125 - Bombard\nTotal: 340", "its lines come to 215"),
        ("90 - Marshal\n125 - Bombard\n125 - Bombard\n215", "Is a line there twice?"),
        ("++ Rare [90 pts] ++\nMarshal [90 pts]\n### Bombard", "written as a heading"),
    ],
)
def test_a_unit_that_an_export_may_have_lost_or_gained_is_asked_about(check, text, asks):
    (question,) = errors(check(text))
    assert asks in question


def test_many_prices_that_differ_are_one_question(check):
    (question,) = errors(check(export("100 - Marshal\n140 - Bombard\n60 - 10 Pike Company")))
    assert "Marshal costs 90 points, not 100" in question
    assert "Bombard costs 125 points, not 140" in question


def test_only_the_name_that_spoils_the_price_is_asked_about(check):
    (question,) = errors(check(export("160 - Marshal, Embers Blade of Fire, Doom Ring")))
    assert "Doom Ring" in question


RAIDERS = "Raiders(Raider Chief, 4 Raider, 2 Raider w/ flail)"


@pytest.mark.parametrize(
    "body",
    [
        "Raiders (110 points)\n  • 1x Raider Chief\n    • 1x Axe\n      1x Pistol\n"
        "  • 6x Raider\n    • 4x Axe\n      2x Flail\n      6x Pistol",
        "7x Raiders (110 pts)\n• 1x Raider Chief: Axe, Pistol\n• 6x Raider\n"
        "    4 with Axe, Pistol\n    2 with Flail, Pistol",
    ],
)
def test_the_datas_loadouts_are_found_from_the_equipment(check, body):
    outcome = check(f"+ FACTION KEYWORD: Order - Marsh Kingdoms\n+ TOTAL ARMY POINTS: 110pts\n\n{body}", 500)
    assert (units(outcome), outcome.verdict) == (RAIDERS, "legal")


def test_an_export_without_its_prices_and_items_is_refused(check):
    (question,) = errors(check('++ Rare ++\nMarshal\n(Lance)\n\n---\nCreated with "Old World Builder"'))
    assert "Hide items" in question


def test_an_ambiguous_unit_cannot_make_the_search_explode(check):
    assert check(export("1 - Marshal" + ", Rune of Ise, Lanse" * 200)).verdict == "undecided"


def test_an_export_may_leave_out_a_free_item_that_one_of_a_units_models_must_have(tmp_path):
    gun = entry("Gun", maximum(1), minimum(1, scope="Ogres", id="one gun"))
    ogres = unit("Ogres", entry("Ogre", minimum(3), maximum(3), gun, type="model", points=10))
    export = '++ Core [30 pts] ++\n\nOgres [30 pts]\n\nCreated with "Old World Builder"\n'
    outcome = exported_game.books(Imported(tmp_path, catalogue(ogres))).check(export)
    assert (units(outcome), errors(outcome)) == ("Ogres(2 Ogre, Ogre(Gun))", [])


@pytest.mark.parametrize(
    "body",
    [
        "Marshal - 90\nBombard, Limber\nBombard, Limber",
        "Marshal - 90\nBombard, Limber - 130\nBombard, Limber",
        "Marshal [90 pts]\n\nBombard [130 pts]\n- Limber\n\nBombard\n- Limber",
        "Marshal [90 pts]\nBombard\n- Limber\nBombard\n- Limber",
    ],
)
def test_a_second_unit_that_has_lost_its_price_is_not_part_of_the_first(check, body):
    outcome = check(f'Marsh Kingdoms [350 pts]\n{body}\n\nCreated with "Old World Builder"')
    assert units(outcome).count("Bombard(Limber") == 2
    assert outcome.costs["points"] == 350
