"""A rulebook means the same however it was typed."""

import pytest

from orbat import RulebookError
from support.books import broken, checker

CLEAN = """rulebook "T"
category Core
unit Levy in Core
  cost 2 × 2 points per model
  may take one of Spear, "Ring of Fire"
  rule "Size": unit ≥ 5 models and unit ≠ 7 models
item Spear
item "Ring of Fire"
  cost 9 - 2
"""


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("≥", ">=").replace("≠", "!=").replace("×", "*"),
        CLEAN.replace("  ", "\t"),
        CLEAN.replace("  ", "        "),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("\n", '   # why (really, "why"\n\n'),
        CLEAN.replace('"T"', "“T”").replace('"Ring of Fire"', "“Ring of Fire”"),
        CLEAN.replace(" - ", " – "),
        CLEAN.replace("Spear, ", "Spear,\n      "),
        CLEAN.replace(
            "unit ≥ 5 models and unit ≠ 7 models", "(unit ≥ 5 models  # least\nand unit ≠ 7 models)"
        ),
        CLEAN.replace("in Core", "in core").replace("of Spear", "of SPEAR"),
        "language 1\n" + CLEAN.rstrip(),
    ],
)
def test_spellings_change_nothing(typed):
    outcome = checker(typed).check("Points: 100\n7 Levy: Ring of Fire")
    assert (outcome.costs["points"], broken(outcome)) == (35, ["Size"])


@pytest.mark.parametrize(
    "name", ["Élite Garde", "足軽", "Дружина", "Daimyo’s Guard", "T-34", "हाथी सवार", "Mk2"]
)
def test_names_in_any_script(name):
    book = checker(f'rulebook "T"\ncategory Core\nunit {name} in Core\n  cost 3 points\n  limit 1')
    assert book.check(f"Points: 9\n{name.upper()}").costs["points"] == 3


def test_a_table_is_the_blocks_it_stands_for():
    book = checker("""
        rulebook "T"
        category Core
        kind Foot
        stat Range
        item Bow
        table of units is Foot in Core
          | Name        | aka       | points per model | has | limit  | Range | note      |
          |:------------|-----------|-----------------:|-----|--------|-------|-----------|
          | Men of Lune | Lune, Men | 4.5              | Bow | 1 to 2 | 24"   | Rank #1   |  # why
          | "A | B"     |           | free             |     |        | 6"    |           |
    """)
    outcome = book.check("Points: 50\n4 Lune")
    levy = outcome.army.children[0]
    assert (outcome.verdict, outcome.costs["points"], levy.children[0].number) == ("legal", 18, 4)
    assert [note.text for note in levy.compiled.resolved.notes] == ["Rank #1"]
    assert [value.value for value in levy.compiled.resolved.profile] == ['24"']
    assert broken(book.check("Points: 50\n4 A | B")) == ["limit"]


@pytest.mark.parametrize("ruled", ["|---|---|  # ruled", "|---|---  # ruled", "|---|---|  # name | note"])
def test_a_ruled_line_with_a_comment_is_no_entry(ruled):
    book = checker(f'rulebook "T"\ntable of units\n  | name | note |\n  {ruled}\n  | Levy | poor |\n')
    assert [resolved.symbol.name for resolved in book.ruleset.main.entries.values()] == ["Levy"]


@pytest.mark.parametrize("row", ["| #1 Squad | 5 |", "| #1 Squad | 5", "| - | #1 Squad |"])
def test_a_row_cut_short_by_a_comment_is_not_taken_for_a_ruled_line(row):
    with pytest.raises(RulebookError, match="cells, but the table has 2 columns"):
        checker(f'rulebook "T"\ntable of units\n  | name | points |\n  {row}\n')
