"""Sentences of the army book that a player could take for another rule, if they were worded as written."""

import pytest

from orbat.exchange.print.army_book import army_book
from support.books import checker

BOOK = """\
rulebook "B"
category Core, Rare
setting Siege: no
define Big: points limit ≥ 2000
kind Archers
unit Lord in Core
  cost 50 points
  may take Bow
unit Levy is Archers in Core
  cost 1 point per model
item Bow
"""
BIG = "the points limit is at least 2000 points"


def sections(more):
    book = army_book(checker(BOOK + more).ruleset)
    return [section for chapter in book.chapters for section in chapter.sections]


def entry(more, name):
    [found] = (each for part in sections(more) for each in (*part.entries, *part.items) if each.name == name)
    return found


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("Levy ≤ 3", "There must be at most 3 units of Levy."),
        ("Archers ≥ 1", "There must be at least 1 unit of Archers."),
        ("Lord ≤ 3", "There must be at most 3 Lord."),
        ("Lord ≤ 1 per 2 Levy", "The number of Lord must be at most 1 for each full 2 units of Levy."),
        ("Lord ≤ Levy - 3", "The number of Lord must be at most the number of units of Levy minus 3."),
        ("models of Levy ≥ models of Lord - 3", "at least the number of models in Lord minus 3."),
        ("5 models ≤ Levy ≤ 30 models", "The number of models in Levy must be 5 to 30."),
        (
            "count of Core except Lord with Bow = 1",
            "There must be exactly 1 (Core other than Lord) with Bow.",
        ),
        ("(Lord = 1 or Siege) and Big", "(Either there must be exactly 1 Lord, or"),
    ],
)
def test_an_army_rule(test, words):
    [line] = sections(f'rule "R": {test}')[0].lines
    assert words in line.text


@pytest.mark.parametrize(
    ("name", "clause", "words"),
    [
        ("Lord", "limit 2 when Big", f"At most 2 in the army if {BIG}; otherwise any number."),
        ("Lord", "limit 1\n  limit none when Big", f"Any number if {BIG}; otherwise at most 1 in the army."),
        ("Lord", "limit 1 per 1000 points", "At most 1 per 1000 points in the army."),
        ("Lord", "limit 2 to 2", "Exactly 2 in the army."),
        ("Levy", "limit 1 per 1000 points", "At most 1 unit per 1000 points in the army."),
        ("Levy", "limit 1", "At most 1 unit in the army."),
        ("Levy", "limit 2 to 4", "2 to 4 units in the army."),
        ("Lord", "in Rare when Big", f"Rare if {BIG}; otherwise Core."),
        (
            "Bow",
            "charged to Rare when Big",
            f"Its points are charged to Rare if {BIG}; otherwise the same category as its holder's.",
        ),
        (
            "Bow",
            "cost 2 × price of parent",
            "2 times the price of its holder (of one model, if it is priced by the model).",
        ),
        (
            "Levy",
            "may take up to 1 per 5 models of Bow",
            "May take Bow: at most 1 for each full 5 models in the unit.",
        ),
    ],
)
def test_a_clause(name, clause, words):
    assert [
        line.text for line in entry(f"amend {name}\n  {clause}", name).lines if "Bow." not in line.text
    ] == [words]


def test_a_ban_with_a_condition_does_not_read_as_leave():
    ban = "ban Bow when Siege"
    assert sections(ban)[0].lines[0].text == "No Bow may be taken if “Siege” is yes."
    assert entry(ban, "Bow").lines[0].text == "May not be taken if “Siege” is yes."


def test_a_price_that_rests_on_a_setting_is_not_given_as_one_figure():
    duke = entry("unit Duke in Core\n  cost 80 points\n  cost 100 points when Siege", "Duke")
    assert (duke.price, duke.lines[0].text) == ("", "100 points if “Siege” is yes; otherwise 80 points.")
