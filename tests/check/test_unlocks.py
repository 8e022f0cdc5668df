"""Unlocks, and rules for each force."""

from itertools import product
from random import Random

import pytest

from orbat.exchange.print.army_book import army_book
from orbat.tools.solve.fill import fill
from orbat.tools.solve.fix import fix
from support.books import broken, checker, resolved
from support.paths import CHECKOUT
from support.solver import AMPLE_TIME, as_modelled

GAME = (CHECKOUT / "rulebooks/cookbook/shield-wall.orbat").read_text("utf-8").split("\ntest ")[0]
UNITS = """rulebook "Slots"
category Troops
kind Hero, Monster, Titan
unit Regiment, Horde, Legion in Troops
unit Thane is Hero in Troops
unit Wyvern is Monster in Troops
unit Colossus is Titan in Troops
unit Dragon Lord is Hero, Monster in Troops
force Allies
  may take any number of Troops, Allies
army
  may take any number of Allies
"""
BOOK = UNITS + "Regiment unlocks 1 Hero or Monster\nHorde unlocks 1 Hero, 1 Monster or Titan\n"
KEYS = ("Regiment", "Horde", "Legion")
KINDS = {"Thane": {"Hero"}, "Wyvern": {"Monster"}, "Colossus": {"Titan"}, "Dragon Lord": {"Hero", "Monster"}}


def random_line(random):
    """Its key, its types with the room for each, and how many of different types, if it says that."""
    types = [
        random.sample(["Hero", "Monster", "Titan"], random.randint(1, 2)) for _ in range(random.randint(1, 3))
    ]
    different = random.choice([None, 1, 2])
    return (
        random.choice(KEYS),
        [(1 if different else random.randint(1, 2), each) for each in types],
        different,
    )


def written(key, slots, different):
    if different:
        return (
            f"{key} unlocks {different} of different types: {', '.join(' or '.join(t) for _, t in slots)}\n"
        )
    return f"{key} unlocks {', '.join(f'{number} ' + ' or '.join(t) for number, t in slots)}\n"


def fits_by_brute_force(lines, force):
    """Tries every way to give each unit one slot of one unlocking unit."""
    named = {kind for _, slots, _ in lines for _, kinds in slots for kind in kinds}
    slots = [
        ((unit, line, different), place, room, set(kinds))
        for line, (key, listed, different) in enumerate(lines)
        for unit, name in enumerate(force)
        if name == key
        for place, (room, kinds) in enumerate(listed)
    ]
    needy = [KINDS[name] for name in force if KINDS.get(name, set()) & named]
    for way in product(*([slot for slot in slots if slot[3] & kinds] for kinds in needy)):
        givers = [slot[0] for slot in way]
        if all(way.count(slot) <= slot[2] and givers.count(slot[0]) <= (slot[0][2] or 99) for slot in way):
            return True
    return False


def generated(seed, books, armies):
    random = Random(seed)
    for _ in range(books):
        lines = [random_line(random) for _ in range(random.randint(2, 4))]
        book = checker(UNITS + "".join(written(*line) for line in lines))
        for _ in range(armies):
            forces = [
                random.choices(KEYS, k=random.randint(1, 3))
                + random.choices(list(KINDS), k=random.randint(0, 4))
                for _ in range(random.randint(1, 2))
            ]
            text = "\n".join(forces[0]) + "".join("\nAllies\n  " + "\n  ".join(each) for each in forces[1:])
            yield book, text, all(fits_by_brute_force(lines, each) for each in forces)


def test_the_matching_agrees_with_brute_force():
    answers = []
    for book, text, fits in generated(14, books=30, armies=20):
        assert book.check(text, 1000).verdict == ("legal" if fits else "illegal"), text
        answers.append(fits)
    assert min(answers.count(True), answers.count(False)) > 150


def test_the_solver_agrees_with_brute_force():
    for book, text, fits in generated(15, books=10, armies=6):
        assert as_modelled(book.ruleset, text, 1000)[0] == fits, text


def messages(roster, book=BOOK, *variants, **others):
    outcome = checker(book, *variants, **others).check(roster, 1000)
    return [(each.line, each.message) for each in outcome.findings]


def test_the_finding_names_the_unit_and_what_took_its_slot():
    assert messages("Regiment\nThane\nWyvern") == [
        (
            3,
            "Wyvern has no slot in the army: those that fit it are taken by Thane. "
            "Another Regiment or Horde would unlock one.",
        )
    ]


def test_a_force_inside_another_has_its_own_slots():
    assert messages("Allies\n  Horde\n  Allies\n    Thane") == [
        (4, "Thane has no slot in Allies. It is unlocked by a Regiment or Horde.")
    ]
    assert [line for line, _ in messages("Allies\n  Thane\n  Allies\n    Horde")] == [2]


@pytest.mark.parametrize(
    ("change", "legal", "illegal"),
    [
        ("Legion unlocks 2 Titan", "Legion\n2 Colossus", "Legion\nThane"),
        ("replace Horde unlocks 2 Titan", "Horde\n2 Colossus", "Horde\nThane"),
        ("drop Regiment unlocks", "Horde\nThane", "Regiment\nThane"),
        ("force unlocks 1 Hero unless this has Legion", "Thane", "Legion\nThane"),
    ],
)
def test_house_rules_change_unlocks(change, legal, illegal):
    book = checker(BOOK, f'variant "Club"\n{change}')
    assert book.check(legal, 1000).verdict == "legal"
    assert broken(book.check(illegal, 1000)) == ["Unlocks"]


def test_allies_follow_the_unlocks_of_their_own_book():
    host = BOOK + 'force Elves\n  from "elves": Kin'
    elves = 'rulebook "Elves"\ncategory Kin\nunit Spears, Mage in Kin\nSpears unlocks 1 Mage'
    assert messages("Elves\n  Spears\n  Mage", host, elves=elves) == []
    assert [line for line, _ in messages("Horde\nElves\n  Mage", host, elves=elves)] == [3]


@pytest.mark.parametrize("line", ["Horde unlocks 1 Hero", 'rule "Led" in each force: Hero at most 0'])
def test_an_ally_with_its_own_kind_of_that_name_is_not_let_through(line):
    host = f'{UNITS}{line}\nforce Elves\n  from "elves": Kin'
    elves = 'rulebook "Elves"\ncategory Kin\nkind Hero\nunit Spears in Kin\nunit Mage is Hero in Kin'
    book = checker(host, elves=elves)
    assert book.check("Elves\n  Spears", 100).verdict == "legal"
    outcome = book.check("Elves\n  Mage", 100)
    assert outcome.verdict == "undecided"
    assert any("Elves declares its own Hero" in each.message for each in outcome.findings)


def test_a_house_rule_that_misses_an_ally_with_unlocks_of_its_own_is_reported():
    host = BOOK + 'force Elves\n  from "elves": Kin'
    elves = 'rulebook "Elves"\ncategory Kin\nunit Spears, Mage, Legion in Kin\nSpears unlocks 1 Mage'
    book = checker(host, 'variant "Club"\nRegiment unlocks 1 Legion', elves=elves)
    assert book.check("Elves\n  Spears\n  Mage", 100).verdict == "legal"
    assert book.check("Elves\n  Legion", 100).verdict == "undecided"


def test_a_force_that_mixes_two_books_follows_both():
    host = BOOK + 'force Elves\n  from "elves": Kin\n  may take Thane'
    elves = 'rulebook "Elves"\ncategory Kin\nunit Spears, Mage in Kin\nSpears unlocks 1 Mage'
    assert [line for line, _ in messages("Elves\n  Spears\n  Thane", host, elves=elves)] == [3]


def test_each_army_of_a_team_follows_its_own_book():
    team = 'rulebook "Team"\nforce Partner\n  from "slots" whole'
    roster = "Partner\n  Horde\n  Thane\nPartner\n  Thane"
    assert [line for line, _ in messages(roster, team, slots=BOOK)] == [5]


def test_a_house_rule_reaches_allies_that_share_the_line():
    host = 'rulebook "Host"\nuse "core"\nforce Friends\n  from "friends": Troops'
    files = {"core": BOOK.replace('rulebook "Slots"', ""), "friends": 'rulebook "Friends"\nuse "core"'}
    roster, change = "Friends\n  Regiment\n  Thane", 'variant "Club"\nreplace Regiment unlocks 1 Monster'
    assert messages(roster, host, **files) == []
    assert [line for line, _ in messages(roster, host, change, **files)] == [3]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Legion unlocks 1 Hero, Monster", "Put a number before each slot"),
        ("Legion unlocks 2 of Hero, Monster", "2 of different types"),
        ("Legion unlocks 0.5 Hero", "whole number"),
        ("Legion unlocks 1 Heroe", "Hero"),
        ('drop rule "Unlocks"', "drop Horde unlocks"),
        ("replace Legion unlocks 1 Hero", "No line of another file"),
        ("amend Legion\n  unlocks 1 Hero", "Start with what unlocks"),
        ("amend Legion\n  Legion unlocks 1 Hero", "top of the file"),
        ('amend Legion\n  rule "R" in each force: Hero at most 1', "Only a rule of the whole army"),
    ],
)
def test_a_mistake_is_explained(line, words):
    [problem] = resolved(BOOK + line).problems
    assert words in f"{problem.message} {problem.hint}"


def test_a_slot_for_a_kind_that_nothing_has_leaves_rosters_undecided():
    outcome = checker(BOOK + "kind Wizard\nLegion unlocks 1 Wizard").check("Legion", 1000)
    assert outcome.verdict == "undecided"


def test_diff_shows_the_lines_and_the_army_book_prints_them():
    old, new = checker(BOOK).ruleset, checker(BOOK, 'variant "Club"\nreplace Horde unlocks 2 Titan').ruleset
    changes, selection, *_ = army_book(new, old).chapters
    assert [line.text for line in changes.sections[0].lines] == [
        "Horde unlocks: 1 Hero, 1 Monster or Titan → 2 Titan."
    ]
    assert "Each Horde unlocks 2 Titan." in [line.text for line in selection.sections[0].lines]


def test_the_new_keywords_are_still_names():
    book = """rulebook "Old"
category types
currency size
stat sizes
kind different
define unlocks(a): a ≤ 1
unit Horde is different in types
  cost 5 size
  profile sizes 2
rule "R": unlocks(different) and size of types ≤ 5 size
"""
    assert checker(book).check("Horde", 100).verdict == "legal"


def test_a_rule_in_each_force_skips_only_a_main_force_that_is_not_there():
    book = UNITS + 'rule "Led" in each force: Hero at least 1'
    assert messages("Allies\n  Thane", book) == []
    [(_, message)] = messages("Horde\nAllies\n  Thane", book)
    assert message.startswith("The main force has")
    assert broken(checker(book).check("Thane\nAllies\n  Horde", 1000)) == ["Led"]


def test_fix_finds_a_slot_or_removes_the_unit():
    book = checker(GAME)
    answer = fix(book.ruleset, "Spearmen Regiment\nThane\nOnager\nAllies\n  Seer\n", 1000, AMPLE_TIME)
    assert answer.changes
    assert book.check(answer.text, 1000).verdict == "legal"


def test_fill_unlocks_what_the_roster_has():
    book = checker(GAME)
    answer = fill(book.ruleset, "Colossus\nColossus\n", 1500, control=AMPLE_TIME)
    outcome = book.check(answer.text, 1500)
    assert outcome.verdict == "legal"
    assert answer.text.count("Colossus") >= 2
    assert outcome.costs["points"] >= 1450
