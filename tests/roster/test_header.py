from fractions import Fraction

import pytest

from orbat.roster.header import books_named, number_in


@pytest.mark.parametrize(
    "text",
    [
        "Rulebook: my_book\nHouse rules: a, b",
        "\ufeffRULEBOOK : my_book # ours\rhouse  rules: a,b\r",
        "- **Rulebook:** my_book\r\n[b]House\u00a0rules[/b]： a, b",
    ],
)
def test_the_books_are_found_however_the_header_is_dressed(text):
    assert books_named(text) == ("my_book", ["a", "b"])


@pytest.mark.parametrize(
    ("value", "number"),
    [
        *((value, 2000) for value in ("2000", "2,000 pts", "2\u00a0000 points", "２０００")),
        ("253,5", Fraction(507, 2)),
        ("0.125", Fraction(1, 8)),
        ("-3", -3),
        *((value, None) for value in ("2.000", "1.500", "lots", "20 00", "1" * 13, "")),
    ],
)
def test_numbers(value, number):
    assert number_in(value) == number
