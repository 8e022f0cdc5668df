"""What a price or a limit is known to be without a roster."""

from fractions import Fraction

import pytest

from orbat.analysis.bounds import fixed_limit, fixed_price
from support.books import resolved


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
        ("limit 1 per 500 points", "", None),
    ],
)
def test_a_fixed_limit(own, inherited, expected):
    assert fixed_limit(levy(own, inherited)[0].limits) == expected
