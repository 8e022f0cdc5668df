from textwrap import dedent

import pytest

from orbat.base.problems import RulebookError
from orbat.tools.format import formatter
from orbat.tools.format.formatter import formatted


def assert_layout(before, after):
    before, after = (dedent(text).lstrip("\n") for text in (before, after))
    assert formatted(before) == after
    assert formatted(after) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('rule  "a  <= b" :A<=3*2  and A!=1 or A>=0', 'rule "a  <= b": A ≤ 3 × 2 and A ≠ 1 or A ≥ 0'),
        ("category   War   Machines ,Heroes", "category War Machines, Heroes"),
        ("define slots ( S,n ) : S ≤ 25 % - - n", "define slots(S, n): S ≤ 25% - -n"),
        ('rule "r": slots (A,B)and not( A has(B,C) )', 'rule "r": slots(A, B) and not (A has (B, C))'),
        ('show "s": sum   of(W)in A where(W>1)', 'show "s": sum of (W) in A where (W > 1)'),
        ("setting Edge:- 1", "setting Edge: -1"),
        ("cost 1 point −(2)/3 per   model", "cost 1 point - (2) / 3 per model"),
        ('profile M  - 1,Save"5+"', 'profile M -1, Save "5+"'),
        ("note “Curly  quotes” #  as  typed  ", "note “Curly  quotes”  #  as  typed"),
        ('note "a # b"#c', 'note "a # b"  #c'),
    ],
)
def test_words(before, after):
    assert_layout(before, after + "\n")


def test_blocks_and_blank_lines():
    before = "\n\n\nunit A\n\tmay take B\n\t\t\thas C  \n \n\n\n\tlimit 1\nitem B\n     cost 1\n\n\n"
    assert formatted(before) == "unit A\n  may take B\n    has C\n\n  limit 1\nitem B\n  cost 1\n"


@pytest.mark.parametrize("text", ["", "\n \n"])
def test_nothing_stays_nothing(text):
    assert formatted(text) == ""


def test_a_long_statement_keeps_its_line_breaks():
    assert_layout(
        """
        unit A
            may take B, # first
          # second
                           C
            rule "r": (B = 1 or (
        C = 1
        and C = B
                 )
          )
        """,
        """
        unit A
          may take B,  # first
              # second
              C
          rule "r": (B = 1 or (
              C = 1
              and C = B
          )
          )
        """,
    )


def test_a_comment_stays_in_its_block():
    assert_layout(
        """
           # Top
        unit A
        # before a clause
            may take B
                has C
                # ends the offer
            # ends the unit


        # before B
        item B
            # all that it has
        """,
        """
        # Top
        unit A
          # before a clause
          may take B
            has C
            # ends the offer
          # ends the unit

        # before B
        item B
          # all that it has
        """,
    )


def test_tables():
    assert_layout(
        """
        table of items
            |name|cost|note
            |:-|-:|
            |Bow #2|2*1 point|Range 24" <= far|  # kept
            # between
            ||
            | "A | B" ||"x"   # no last bar
        """,
        """
        table of items
          | name    | cost        | note             |
          |---------|-------------|------------------|
          | Bow #2  | 2 × 1 point | Range 24" <= far |  # kept
          # between
          |         |             |                  |
          | "A | B" |             | "x"              |  # no last bar
        """,
    )


def test_columns_line_up_by_width_on_a_screen():
    rows = formatted("table of items\n |name|points|\n |足軽槍|1|\n |Cafe\u0301|2|\n |🐉|3|\n").split("\n")
    assert rows[1:5] == [
        "  | name   | points |",
        "  | 足軽槍 | 1      |",
        "  | Cafe\u0301   | 2      |",
        "  | 🐉     | 3      |",
    ]


def test_one_huge_cell_does_not_pad_every_row():
    text = f"table of items\n |name|note|\n |A|{'x' * 5000}|\n |B|y|\n"
    assert formatted(text).endswith("  | B    | y    |\n")


def test_a_roster_keeps_its_own_layout():
    assert_layout(
        """
        test   "t"
              Lord:  Sword*2 #why
                 # his steed
                 Horse


              10   Levy
                 expect  Levy>=1


        # next
        item B
        """,
        """
        test "t"
          Lord:  Sword*2 #why
             # his steed
             Horse


          10   Levy
          expect Levy ≥ 1

        # next
        item B
        """,
    )


def test_a_product_of_any_length():
    assert formatted("cost " + "*".join("1" * 3000)).count("×") == 2999


@pytest.mark.parametrize(
    "text", ["unit", "unit A\n    limit 1\n  limit 2", "table of items\n |name|\n |A|1|"]
)
def test_a_syntax_error_is_refused(text):
    with pytest.raises(RulebookError) as error:
        formatted(text)
    assert error.value.diagnostics[0].span


@pytest.mark.parametrize(
    ("old", "new"),
    [("1", "2"), ("≤", "≥"), ("# why", "# how"), ("# why", ""), ("  limit", "limit"), ("    Bow", "  Bow")],
)
def test_a_layout_that_changes_the_meaning_is_caught(monkeypatch, old, new):
    text = 'unit A\n  limit 1  # why\nrule "r": A ≤ 3\ntest "t"\n  A\n    Bow\n  expect legal'
    monkeypatch.setattr(formatter._Formatter, "lines", lambda _: text.replace(old, new).split("\n"))
    with pytest.raises(RulebookError, match="would change what it says"):
        formatted(text)


def test_a_ruled_line_keeps_its_comment():
    assert_layout(
        """
        table of items
          |name|points|
          |-|-| # ruled
          |Bow|1|
        """,
        """
        table of items
          | name | points |
          |------|--------|  # ruled
          | Bow  | 1      |
        """,
    )
