"""Unlocks, and the plainer cases of rules for each force."""

from collections import Counter
from functools import cache
from random import Random

import pytest

from orbat.base import limits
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
KEYS_THAT_NEED_SLOTS = (*KEYS, "Hero", "Monster", "Titan", "Thane", "Dragon Lord")
KINDS = {"Thane": {"Hero"}, "Wyvern": {"Monster"}, "Colossus": {"Titan"}, "Dragon Lord": {"Hero", "Monster"}}


def random_line(random, keys):
    """Its key, its types with the room for each, and how many of different types, if it says that."""
    types = [
        random.sample(["Hero", "Monster", "Titan"], random.randint(1, 2)) for _ in range(random.randint(1, 3))
    ]
    different = random.choice([None, 1, 2])
    return (
        random.choice(keys),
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
    """Tries every order in which to give each unit one slot of a unit that is already unlocked."""
    named = {kind for _, slots, _ in lines for _, kinds in slots for kind in kinds}
    slots = [
        ((unit, line, different), place, room, set(kinds))
        for line, (key, listed, different) in enumerate(lines)
        for unit, name in enumerate(force)
        if key == name or key in KINDS.get(name, ())
        for place, (room, kinds) in enumerate(listed)
    ]

    @cache
    def fits(waiting, used):
        given = Counter(slots[each][0] for each in used)
        return not waiting or any(
            fits(waiting - {unit}, tuple(sorted((*used, number))))
            for number, (giver, _, room, kinds) in enumerate(slots)
            if giver[0] not in waiting and used.count(number) < room and given[giver] < (giver[2] or 99)
            for unit in waiting
            if kinds & KINDS[force[unit]]
        )

    return fits(frozenset(unit for unit, name in enumerate(force) if KINDS.get(name, set()) & named), ())


def generated(seed, books, armies, keys=KEYS):
    random = Random(seed)
    for _ in range(books):
        lines = [random_line(random, keys) for _ in range(random.randint(2, 4))]
        book = checker(UNITS + "".join(written(*line) for line in lines))
        for _ in range(armies):
            forces = [
                random.choices(KEYS, k=random.randint(1, 3))
                + random.choices(list(KINDS), k=random.randint(0, 4))
                for _ in range(random.randint(1, 2))
            ]
            main, *allies = (roster_lines(each, random) for each in forces)
            text = "\n".join(main) + "".join("\nAllies\n  " + "\n  ".join(each) for each in allies)
            yield book, text, all(fits_by_brute_force(lines, each) for each in forces)


def roster_lines(force, random):
    """To the solver, the copies on one line are one candidate."""
    return random.choice([force, [f"{number} {name}" for name, number in Counter(force).items()]])


@pytest.mark.parametrize("keys", [KEYS, KEYS_THAT_NEED_SLOTS])
def test_the_matching_agrees_with_brute_force(keys):
    answers = []
    for book, text, fits in generated(14, books=30, armies=20, keys=keys):
        assert book.check(text, 1000).verdict == ("legal" if fits else "illegal"), text
        answers.append(fits)
    assert min(answers.count(True), answers.count(False)) > 150


@pytest.mark.parametrize("keys", [KEYS, KEYS_THAT_NEED_SLOTS])
def test_the_solver_agrees_with_brute_force(keys):
    for book, text, fits in generated(15, books=10, armies=6, keys=keys):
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


RELIC = "item Relic\namend Thane\n  may take Relic\n"
TWO_CHAINS = "Horde unlocks 1 Hero or Monster\nThane unlocks 1 Hero\nWyvern unlocks 1 Monster"


@pytest.mark.parametrize(
    ("lines", "roster", "without_a_slot"),
    [
        ("Hero unlocks 1 Hero", "Thane", [1]),
        ("Hero unlocks 1 Monster\nMonster unlocks 1 Hero", "Thane\nWyvern", [1, 2]),
        (
            "Hero unlocks 1 Monster\nMonster unlocks 1 Hero\nHorde unlocks 1 Hero",
            "Wyvern\n2 Thane\nHorde",
            [],
        ),
        (TWO_CHAINS, "Horde\n30 Thane", []),
        (TWO_CHAINS, "Horde\n30 Thane\nWyvern", [3]),
        (TWO_CHAINS, "2 Horde\n30 Thane\n30 Wyvern", []),
        (RELIC + "Relic unlocks 1 Hero", "Thane: Relic", [1]),
        (RELIC + "Relic unlocks 1 Hero\nHorde unlocks 1 Relic", "Horde\nThane: Relic", [2]),
        (RELIC + "Relic unlocks 1 Hero\nHorde unlocks 1 Relic, 1 Hero", "Thane\nThane: Relic\nHorde", []),
        (RELIC + "Hero unlocks 1 Relic\nHorde unlocks 1 Hero", "Horde\nThane: Relic", []),
        ("Horde unlocks 1 Allies", "Legion\nAllies\n  Horde", [2]),
        ("Horde unlocks 1 Allies", "Horde\nAllies\n  Legion\n  Allies\n    Horde", [4]),
        ("Horde unlocks 1 Allies", "Horde\nAllies\n  Horde\n  Allies\n    Legion", []),
        (
            "item Map\namend Allies\n  may take Map\narmy\n  may take Map\nHorde unlocks 1 Map",
            "Map\nAllies\n  Horde",
            [1],
        ),
    ],
)
def test_every_slot_comes_in_the_end_from_something_that_needs_none(lines, roster, without_a_slot):
    book = checker(UNITS + lines)
    assert [each.line for each in book.check(roster, 1000).findings] == without_a_slot
    assert as_modelled(book.ruleset, roster, 1000)[0] == (not without_a_slot)


def test_the_search_for_an_order_does_not_shuffle_units_that_have_no_choice():
    names = [f"Captain {letter}" for letter in "ABCDEFGHIJKL"]
    captains = "".join(
        f"unit {name} in Troops\nHorde unlocks 1 {name}\n{name} unlocks 1 Titan\n" for name in names
    )
    roster = "\n".join(["Horde", "Thane", "Wyvern", *names])
    assert [line for line, _ in messages(roster, UNITS + captains + TWO_CHAINS)] == [3]


def test_a_search_for_an_order_that_is_too_long_leaves_the_roster_undecided(monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 100_000)
    book = checker(f"{UNITS}{RELIC}{TWO_CHAINS}\nRelic unlocks 1 Hero\nHorde unlocks 8 Relic")
    thanes = "Thane: Relic\n" * 8
    assert book.check(f"2 Horde\n{thanes}Wyvern", 1000).verdict == "legal"
    assert book.check(f"Horde\n{thanes}Wyvern", 1000).verdict == "undecided"


def test_the_finding_says_that_nothing_unlocks_itself():
    [(_, message)] = messages("Thane", UNITS + "Hero unlocks 1 Hero\nHorde unlocks 1 Hero")
    assert message == (
        "Thane has no slot in the army, as nothing can unlock itself, even by way of others. "
        "It is unlocked by a Hero or Horde."
    )


def test_fix_does_not_let_units_unlock_each_other():
    book = checker(UNITS + "Hero unlocks 1 Monster\nMonster unlocks 1 Hero\nHorde unlocks 1 Hero")
    answer = fix(book.ruleset, "Thane\nWyvern\nThane\nWyvern\n", 1000, AMPLE_TIME)
    assert "Horde" in answer.text
    assert answer.proved


def test_a_line_can_have_its_own_words():
    book = (
        UNITS + 'Horde unlocks 1 Hero\n  say "Heroes lead hordes."\n  source "Page 4"\nLegion unlocks 1 Titan'
    )
    findings = checker(book).check("Thane\nColossus", 1000).findings
    assert [(each.say, each.citation) for each in findings] == [("Heroes lead hordes.", "Page 4"), ("", "")]
    change = 'variant "Club"\nreplace Horde unlocks 1 Hero\n  say "One each."'
    changes, selection, *_ = army_book(checker(book, change).ruleset, checker(book).ruleset).chapters
    assert changes.sections[0].lines[0].text.startswith('Wording of Horde unlocks: "Heroes lead hordes."')
    assert "One each." in [line.say for line in selection.sections[0].lines]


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


@pytest.mark.parametrize("source", ['from "friends": Troops', 'from "friends" whole'])
def test_a_line_that_both_a_variant_and_an_ally_use_gives_its_slots_once(source):
    host, change = f'rulebook "Host"\nforce Friends\n  {source}', 'variant "Club"\nuse "core"'
    files = {"core": BOOK.replace('rulebook "Slots"', ""), "friends": 'rulebook "Friends"\nuse "core"'}
    roster = "Friends\n  Regiment\n  Thane\n  Wyvern"
    assert [line for line, _ in messages(roster, host, change, **files)] == [4]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Legion unlocks 1 Hero, Monster", "Put a number before each slot"),
        ("Legion unlocks 2 of Hero, Monster", "2 of different types"),
        ("Legion unlocks 0.5 Hero", "whole number"),
        ("Legion unlocks 1 Heroe", "Hero"),
        ("Legion unlocks 1 Hero\n  limit 1", "Only `say` and `source`"),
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


@pytest.mark.parametrize(
    ("roster", "says_so"), [("Allies\n  Thane\n", True), ("Spearmen Horde\n2 Thane\n", False)]
)
def test_fix_says_when_it_removes_every_unit(roster, says_so):
    answer = fix(checker(GAME).ruleset, roster, 1000, AMPLE_TIME)
    assert ("only by removing every unit that you had" in answer.summary) == says_so


def test_fill_unlocks_what_the_roster_has():
    book = checker(GAME)
    answer = fill(book.ruleset, "Colossus\nColossus\n", 1500, control=AMPLE_TIME)
    outcome = book.check(answer.text, 1500)
    assert outcome.verdict == "legal"
    assert answer.text.count("Colossus") >= 2
    assert outcome.costs["points"] >= 1450
