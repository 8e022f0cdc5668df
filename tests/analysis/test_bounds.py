"""What a price or a limit is known to be without a roster."""

from fractions import Fraction

import pytest

from orbat.analysis.bounds import fixed_limit, fixed_price
from support.books import resolved
from support.lint import codes
from support.solver import as_modelled


def levy(own, inherited=""):
    book = f'rulebook "B"\ncategory Troops\nkind Foot\n  {inherited}\nunit Levy is Foot in Troops\n  {own}\n'
    ruleset = resolved(book).ruleset
    [entry] = ruleset.main.entries.values()
    return entry, ruleset


@pytest.mark.parametrize(
    ("own", "inherited", "points"),
    [
        ("cost 4 points + 0.5 points", "", Fraction(9, 2)),
        ("cost usual / 3", "cost 10 points", Fraction(10, 3)),
        ("cost round (usual / 4)", "cost 10 points", 3),
        ("cost 6 points / -2", "", -3),
        ("cost 5 points when Levy in army ≥ 2", "cost 5 points", 5),
        ("cost 5 points", "cost 1 point × count of Levy in army", 5),
        ("cost 4 points when Levy in army ≥ 2", "cost 5 points", None),
        ("cost 10%", "", None),
    ],
)
def test_a_fixed_price(own, inherited, points):
    entry, ruleset = levy(own, inherited)
    assert fixed_price(entry.costs, ruleset) == (None if points is None else [(points, "points")])


@pytest.mark.parametrize(
    ("own", "inherited", "expected"),
    [
        ("limit 1 to 3", "", ((1, ""), (3, ""))),
        ("limit usual + 1", "limit 2", (None, (3, ""))),
        ("limit least of (usual, 3)", "", (None, None)),
        ("limit 2 when Levy ≥ 1", "", None),
        ("limit 2 models when Levy ≥ 1", "limit 2", None),
        ("limit least of (usual, 2)", "limit 5 when Levy ≥ 9", None),
        ("limit 1 per 500 points", "", None),
    ],
)
def test_a_fixed_limit(own, inherited, expected):
    assert fixed_limit(levy(own, inherited)[0].limits) == expected


def doubling(first, step):
    """Forty `define`s, each of which uses the one before it twice."""
    return f"define d0: {first}\n" + "".join(
        f"define d{n + 1}: {step.format(f'd{n}', n)}\n" for n in range(40)
    )


def test_a_fraction_that_is_squared_again_and_again_has_no_fixed_price():
    entry, ruleset = levy("cost d40 × 1 points\n" + doubling("2 / 3", "{0} × {0}"))
    assert fixed_price(entry.costs, ruleset) is None


def test_a_rule_that_is_reached_under_many_guards_is_linted_and_solved():
    defines = doubling("Levy ≤ 3", "({0} when Levy ≥ {1}) and ({0} when Lord ≥ {1})").split("define d21")[0]
    book = f'rulebook "B"\ncategory Core\nunit Levy in Core\nunit Lord in Core\n{defines}rule "R": d20\n'
    assert codes(book) == []
    assert as_modelled(resolved(book).ruleset, "Levy")[0]
    assert not as_modelled(resolved(book).ruleset, "20 Levy")[0]
