"""Each mistake gives one message, at the right words, with a hint in an author's terms."""

import re

import pytest

from support.books import resolved

START = """rulebook "T"
category Core, Allies
kind Gear
stat Save
item Spear is Gear
unit Levy in Core
  cost 4 points per model
"""

# What is added to START, the text that is underlined, and words of the message or its hint.
MISTAKES = [
    ('rule "R": Levvy ≤ 1', "Levvy", "Did you mean Levy?"),
    ('rule "R": allies ≤ 25', "allies", "`25%`, `25 points`"),
    ('rule "R": points of Levy ≤ 5 models', "points of Levy ≤ 5 models", "mixes points"),
    ('rule "R": Levy + 3 units ≤ 5 models', "Levy + 3 units ≤ 5 models", "mixes units"),
    ('rule "R": Core ≤ Allies + 0 × 1 points × 1 points', "0 × 1 points × 1 points", "cannot be multiplied"),
    ('rule "R": unit ≥ 5 models', "unit", "each unit in army"),
    ('rule "R": points of army except Levy ≤ 9', "army except Levy", "whole picks"),
    ('  rule "R": each other in Gear: other matches this', "this", "the same pick"),
    ('rule "R": Levy', "Levy", "Levy ≥ 1"),
    ('rule "R": Levy ≤ 2 Spear', "Spear", "not a currency"),
    ('rule "R": Levy ≤ 5 modles', "modles", "Did you mean models?"),
    ('rule "R": 1 ≤ Levy ≥ 3', "1 ≤ Levy ≥ 3", "Join them with `and`"),
    ('rule "R": each model in Levy: this has Spear', "model", "each unit in"),
    ('rule "R": Levy ≤ 1 per 0 points', "1 per 0 points", "per 0"),
    ('rule "R": Levy ≤ 1 per 1,000 points', "1,000", "comma"),
    ('rule "R": Levy ≤ 1234567890123', "1234567890123", "12 digits"),
    ('rule "R": Levy =< 1', "<", "<= >="),
    ('rule "R": Levy ≤', "≤", "ends too soon"),
    ('rule "R": (Levy ≤ 1\nitem Axe', "(", "never closed"),
    ('rule "R": Levy ≤ 1 + if yes then 1 else 2', "if", "brackets"),
    ('rule "R": Levy ≤ usual', "usual", "nothing is replaced"),
    ('rule "R": Save ≤ 1', "Save", "Say whose"),
    ("rule Allies: allies ≤ 25%", "Allies", "in quotes"),
    ('rule "Allies: allies ≤ 25%', '"', "closing quote"),
    ('rule "R": Levy ≤ 1\n  cost 4', "cost 4", "Only `say` and `source`"),
    ('say "Hello"', 'say "Hello"', "under its rule"),
    ("  cots 4 points", "cots", "Did you mean `cost`?"),
    ("  may tkae Spear", "tkae", "Did you mean `take`?"),
    ("  may take anny of Spear", "of", "Did you mean `any`"),
    ("  limit 0-1", "limit 0-1", "`limit 1`"),
    ('rule "R": Levy = 2-3', "2-3", "`0 to 1`"),
    ("  may take 2 of Spear", "2 of", "up to 2 of"),
    ("  may take 2 Spear", "Spear", "up to 2 of"),
    ("  must take Gear", "Gear", "must take one of Gear"),
    ("  may swap Spear for Levy", "Spear", "no Spear to swap"),
    ("  has Gear", "Gear", "is a kind"),
    ("  has 10 Levy", "10 Levy", "comes with itself"),
    ("  is Spear", "Spear", "is an item"),
    ("  in Allies", "in Allies", "Two lines set the category"),
    ("  cost 5 points per model", "cost 5 points per model", "Two lines set the cost"),
    ("  profile Svae 5", "Svae", "Did you mean Save?"),
    ('  drop rule "Size"', 'drop rule "Size"', 'no rule called "Size"'),
    ("  may not take Spear", "may not take Spear", "No offer of Levy lists Spear"),
    ("  aka Mob when yes", "when yes", "cannot have a condition"),
    ("    limit 1", "limit 1", "takes no block"),
    (" limit 1", "limit 1", "matches no block"),
    ("\tlimit 1\nitem Axe", "limit 1", "Tabs and spaces"),
    ("limit 1", "limit 1", "Indent it under"),
    ("  category Rare", "category Rare", "top of the file"),
    ("item Axe\n  cost 4,5 points", ",", "4.5"),
    ("item Axe\n  cost 4 pts", "pts", "points"),
    ("item Axe\n  cost 2 models", "2 models", "must be points"),
    ("item Axe\n  cost 2 points per model", "cost 2 points per model", "each model may take"),
    ("item Ring of Fire", "of", "needs quotes"),
    ("item spear", "spear", "declared twice"),
    ('Unit Mob in Core\nrule "R": Mob ≤ 1', "Unit Mob", "lower case"),
    ('unti Mob in Core\n  cost 3\nrule "R": Mob ≤ 1', "unti", "Did you mean `unit`?"),
    ("unit list in Core", "list", "is a keyword"),
    ("  may take Spear\n    may swap Levy for Spear", "Levy", "no Levy to swap"),
    ("kind A is B\nkind B is A\n", "B", "kind of itself"),
    ("kind A\n  cost 1\nkind B\n  cost 2\nitem Axe is A, B", "Axe", "equally near"),
    ("define a: b + 1\ndefine b: a + 1", "a", "a → b → a"),
    ("define a: Levvy", "Levvy", "Did you mean Levy?"),
    ('define a(n): n + 1\nrule "R": a ≤ 1', "a", "a(n)"),
    ("table of items\n  | name | ponits |\n  | Axe | 1 |", "ponits", "Did you mean points?"),
    ("table of items\n  | name | points |\n  | Axe | 1,5 |", "1,5", "4.5"),
    ("table of items\n  | name | aka | points |\n  | Axe | 1 |", "| Axe | 1 |", "2 cells"),
    ("table of items\n  | points |\n  | 1 |", "| points |", "must be `name`"),
    ('use "std/rank-and-fiel"\nrule "R": Regiment ≥ 1', '"std/rank-and-fiel"', "std/rank-and-file"),
    ('use "book"', '"book"', "circle"),
    ("force Band\n  cost 5", "cost 5", "no category"),
    ('setting Foe: one of Orcs, Elves\nrule "R": Foe is Orks', "Orks", "Did you mean Orcs?"),
    ('currency Gold\nrule "R": 1 Gold + 1 point ≤ 3', "1 Gold + 1 point", "Only a price"),
    ('test "T"\n  5 Levy', 'test "T"', "expects nothing"),
    ("  may take Spear or Bow", "or", "one of A, B"),
    ("  has Spear and Bow", "and", "comma"),
    ('rule "R": Allies ≤ 0.25', "Allies", "`25%`"),
    ('rule "R": Levy ≤ 1 per 1000', "1000", "1 per 1000 points"),
    ('rule "R": at most half Levy', "at", "`Giant at most 2`"),
    ('rule "R": Levy ≤ 50% of count of Levy rounded up', "rounded", "round up (…)"),
    ("  may take Spear at usual - 10%", "10%", "10% of usual"),
    ("  aka Militia\nban Militia", "Militia", "only a roster"),
    ('test "T"\n  Expect illegal\n  5 Levy\n  expect legal', "Expect", "lower case"),
    ('rulebook "U"', 'rulebook "U"', "already a rulebook"),
    ('army\n  define a: 1\nrule "R": a ≤ 1', "define a: 1", "top of the file"),
    ("  drop ban Spear", "drop ban Spear", "top of the file"),
    ('kind Beast\n  id "beast"', 'id "beast"', "the entry that it names"),
    ("language 1", "language 1", "first statement"),
    ("  is Gear when yes\nunit Mob\n  may take Gear", "Gear", "no offer can list it"),
]


@pytest.mark.parametrize(("added", "underlined", "words"), MISTAKES, ids=[each[0] for each in MISTAKES])
def test_a_mistake_gives_one_clear_message(added, underlined, words):
    resolution = resolved(START + added)
    assert resolution.ruleset is None
    first, *others = resolution.problems
    assert (first.span.text, words in f"{first.message} {first.hint}") == (underlined, True), str(first)
    assert not others or {each.code for each in resolution.problems} == {"cycle"}, "\n".join(map(str, others))
    assert not re.search(r"\b(NAME|STRING|NUMBER|LPAR|ANON)\b|\$END", str(first))


@pytest.mark.parametrize(
    ("added", "words"),
    [
        ('  rule "R": Levy ≤ 20 models', "`Levy in army`, or `this`"),
        ('  rule "R": Core ≤ 10%', "no Core can be inside Levy"),
        ("  may take Spear when Lord ≥ 1\nunit Lord in Core", "no Lord can be inside Levy"),
        ('rule "R": Spear ≤ 10 models', "`count of Spear`"),
        ("  may take Spear at 2 points × models of Gear", "has no models"),
        ('rule "R": units of Gear ≤ 2', "has no units"),
        ("unit Mob in Core\n  cost 20 points + 5 points per model", "for all models"),
        ('  rule "R": Levy in army ≤ 20 models and Spear ≤ 1', None),
        ('  may take Lord\n  rule "R": Lord ≤ 1\nunit Lord', None),
        ('item Cart\n  has Driver\nmodel Driver\nrule "R": Cart ≤ 3 models', None),
    ],
)
def test_what_cannot_mean_what_it_says_is_warned_of(added, words):
    resolution = resolved(START + added)
    assert resolution.ruleset
    assert [words in f"{each.message} {each.hint}" for each in resolution.problems] == [True] * bool(words)


def test_replacing_an_indented_define_reports_only_the_indent():
    (problem,) = resolved(START + "  define a: 1", 'variant "V"\nreplace define a: 2').problems
    assert (problem.code, problem.span.text) == ("misplaced", "define a: 1")


def test_every_mistake_is_reported_in_one_run():
    text = START + '  cots 4\nrule "A": allies ≤ 25\nitem Axe iz Gear\nrule "B": Axe + Levvy ≤ 1\n'
    assert [problem.span.line for problem in resolved(text).problems] == [8, 9, 10, 11]


def test_a_problem_shows_its_place_and_underlines_it():
    (problem,) = resolved(START + 'rule "R": Levvy ≤ 1').problems
    assert str(problem).splitlines() == [
        "book.orbat:8:11: error: Nothing is called Levvy.",
        '    8 | rule "R": Levvy ≤ 1',
        "      |           ^^^^^",
        "  hint: Did you mean Levy?",
    ]


def test_a_newer_language_is_refused_and_nothing_else_is_said():
    (problem,) = resolved("language 2\nrulebook 'T'\nwhatever is new").problems
    assert "language 2" in problem.message


def test_a_circle_of_files_names_each():
    (problem,) = resolved('rulebook "T"\nuse "a"', a='use "b"', b='use "a"').problems
    assert "a.orbat → b.orbat → a.orbat" in problem.message


def test_a_file_reached_twice_is_read_once():
    files = {"a": 'use "common"', "b": 'use "common"', "common": "category Core"}
    assert resolved('rulebook "T"\nuse "a"\nuse "b"', **files).problems == ()


def test_a_library_sees_only_what_it_uses():
    (problem,) = resolved('rulebook "T"\nuse "a"\nkind Gear', a="item Axe is Gear").problems
    assert "does not `use`" in problem.hint
