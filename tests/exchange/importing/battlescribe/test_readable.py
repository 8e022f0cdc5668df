"""The text of an import says things once, and names them for what they are."""

import orbat
from support import battlescribe_xml as xml
from support.battlescribe_xml import Imported, pick, unit
from support.commands import run_in_process

GRAND_MELEE = "Grand Melee of the Border Marches"
FORCES = [xml.force_entry(each) for each in ("Patrol", GRAND_MELEE)]
IN_MELEE = xml.is_a(GRAND_MELEE, "force")
ELSEWHERE = xml.element("conditionGroup", IN_MELEE, type="not")


def imported(folder, *children):
    return Imported(folder, xml.catalogue(*children), game=xml.system(forces=FORCES))


def capped_unit(name, points=30):
    """In a grand melee it may cost a quarter of the limit and be taken twice, as published data says that."""
    quarter = xml.repeat(4, "roster", field="limit::pts")
    return unit(
        name,
        xml.maximum(-1, "self", id="share", field="pts"),
        xml.modifier("set", "share", 0, IN_MELEE),
        xml.modifier("increment", "share", 1, IN_MELEE, quarter),
        xml.maximum(-1, "roster", id="most"),
        xml.modifier("set", "most", 2, IN_MELEE),
        points=points,
    )


def test_a_rule_under_every_unit_is_written_once(tmp_path):
    done = imported(tmp_path, *map(capped_unit, ("Levy", "Guard", "Scouts")))
    text = done.texts["north.orbat"]
    assert text.count(f'rule "Maximum cost": points of this ≤ 25% when force is "{GRAND_MELEE}"') == 1
    assert text.count(f'rule "Maximum in army": copies of this ≤ 2 when force is "{GRAND_MELEE}"') == 1
    one, three = (xml.force(*[pick("Levy")] * number, id=GRAND_MELEE) for number in (1, 3))
    verdicts = [done.verdict(one, limit=120), done.verdict(one, limit=119), done.verdict(three, limit=900)]
    assert verdicts == ["legal", "illegal", "illegal"]


def test_a_share_is_rounded_down_where_a_price_has_a_fraction(tmp_path):
    done = imported(tmp_path, capped_unit("Levy", points=30.25))
    assert done.verdict(xml.force(pick("Levy"), id=GRAND_MELEE), limit=123) == "illegal"


def test_a_made_up_name_lasts_when_a_unit_is_added(tmp_path):
    names = ("Levy", "Guard", "Scouts")
    before = imported(tmp_path / "old", *map(capped_unit, names)).texts["north.orbat"]
    after = imported(tmp_path / "new", *map(capped_unit, ("Archers", *names))).texts["north.orbat"]
    assert set(before.splitlines()) < set(after.splitlines())


def test_a_house_rule_can_exempt_one_unit_from_a_rule_that_moved_to_a_kind(tmp_path):
    done = imported(tmp_path, *map(capped_unit, ("Levy", "Guard", "Scouts")))
    club = done.folder / "club.orbat"
    club.write_text('variant "Club" of "north"\namend Levy\n  drop rule "Maximum cost"\n', "utf-8")
    rosters = (f"Points: 100\n{GRAND_MELEE}\n  {name}\n" for name in ("Levy", "Guard"))
    assert [orbat.load(club).check(each).verdict for each in rosters] == ["legal", "illegal"]


def test_a_category_that_is_given_either_way_replaces_the_usual_one(tmp_path):
    moves = [xml.modifier("set-primary", "category", "Rare", test) for test in (IN_MELEE, ELSEWHERE)]
    done = imported(tmp_path, unit("Ogres", *moves, points=50))
    assert done.report(pick("Ogres"))["categories"] == {"Core": 0, "Rare": 50}


def test_a_unit_in_two_categories_is_one_to_a_house_rule(tmp_path):
    links = [xml.link(slot + "1", "Mob", xml.category_link(slot, primary=True)) for slot in ("Core", "Rare")]
    twins = [unit(f"guard {slot}", slot=slot, name="Guard") for slot in ("Core", "Rare")]
    done = imported(tmp_path, xml.shared(xml.entry("Mob", type="unit")), *links, *twins)
    club = done.folder / "club.orbat"
    club.write_text('variant "Club" of "north"\nrule "One": each unit in army: copies of unit ≤ 1\n', "utf-8")
    armies = {"Mob\n  Guard": "legal", "Mob\n  Mob (Rare)": "illegal", "Guard\n  Guard (Rare)": "illegal"}
    assert {each: orbat.load(club).check(f"Patrol\n  {each}").verdict for each in armies} == armies


def test_a_long_condition_is_broken_into_lines_or_named(tmp_path):
    relics = [
        xml.entry(f"Relic of the {word} Age")
        for word in ["First", "Second", "Third", "Fourth", "Fifth", "Last"]
    ]
    counts = [xml.condition("atLeast", 2, "force", f"Relic of the {word} Age") for word in ("First", "Last")]
    test = xml.element("conditionGroup", *counts, IN_MELEE, xml.has("Lord", "roster"), type="or")
    groups = [xml.group(name, xml.hide(test), xml.entry(f"{name} 1", xml.maximum(2))) for name in "ABC"]
    units = [unit(f"Unit {index}", group) for index, group in enumerate(groups)]
    text = imported(tmp_path, unit("Lord", *relics), *units).texts["north.orbat"]
    assert text.count('"Relic of the Last Age" in force') == 1
    assert "\ndefine " in text
    assert max(map(len, text.splitlines())) <= 120


def test_a_count_that_leaves_out_inner_forces_reads_plainly(tmp_path):
    game = xml.system(forces=[xml.force_entry("Patrol", xml.force_entry("Allies"))])
    north = xml.catalogue(unit("Lord", xml.entry("Flag", xml.maximum(1, "force"))))
    done = Imported(tmp_path, north, game=game)
    assert "In This Force(Flag) ≤ 1" in done.texts["north.orbat"]
    lord = pick("Lord", pick("Flag"))
    assert done.verdict(xml.force(lord, xml.force(lord, id="Allies"))) == "legal"
    assert done.verdict(lord, lord) == "illegal"


def test_the_priced_list_leaves_out_only_a_number_that_the_import_added(tmp_path):
    gun = xml.entry("gun", xml.minimum(1), xml.link("a", "Bombard"), name="Bombard", type="model", points=9)
    done = imported(tmp_path, unit("Battery", gun, xml.entry("Fly (9)")), xml.shared(xml.entry("Bombard")))
    assert '"Bombard (2)"' in done.texts["north.orbat"]
    (tmp_path / "army.ros").write_text(xml.roster(pick("Battery", pick("gun"), pick("Fly (9)"))), "utf-8")
    printed = run_in_process(["check", "army.ros", "-r", "out", "--explain"], tmp_path).stdout
    assert "9 Bombard + 0 Fly (9)" in printed
    assert "(2)" not in printed


def test_a_house_rule_can_tell_a_unit_from_its_only_model(tmp_path):
    one = xml.minimum(1), xml.maximum(1)
    parts = xml.category_link("Fly"), xml.entry("Lance")
    model = xml.entry("man", *one, *parts, name="Captain", type="model", points=45)
    links = (xml.link(f"in {it}", "Captain", xml.category_link(it, primary=True)) for it in ("Core", "Rare"))
    imported(tmp_path, xml.category("Fly"), xml.shared(xml.entry("Captain", model, type="unit")), *links)
    (tmp_path / "club.orbat").write_text(
        'variant "Club" of "out/north"\n'
        "amend Captain in Any Captain\n  cost 50 points\n"
        'rule "Lances": count of (any model with Lance) = 1\n'
        'rule "Flyers": count of (any unit with Fly) = 1\n',
        "utf-8",
    )
    (tmp_path / "army.ros").write_text(
        xml.roster(pick("in Core::Captain", pick("man", pick("Lance")))), "utf-8"
    )
    done = run_in_process(["check", "army.ros", "-r", "out", "--with", "club"], tmp_path)
    assert done.stdout.splitlines()[-1].startswith("LEGAL: 50 points")
