"""What lint calls always true or always false, the checker must find so on real rosters."""

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from support.books import broken, checker
from support.lint import codes

BOOK = """\
rulebook "B"
category Troops, Heroes
item Bow
  cost 0.5 points
unit Lord in Heroes
  cost 10 points
  may take Bow
unit Levy in Troops
  cost 1 point per model
  may take Bow
rule "r": """
ROSTERS = [
    "\n".join(lords + levies)
    for lords in ([], ["Lord"], ["Lord: Bow"], ["3 Lord: Bow"])
    for levies in (["1 Levy"], ["2 Levy: Bow"], ["1 Levy", "9 Levy"], ["Lord"])
]

signs = st.sampled_from("≤≥<>=≠")
counts = st.sampled_from(
    ["Lord", "Levy", "Bow in Lord", "Bow in Levy", "Lord - Levy", "2 × Lord", "0", "1", "2.5"]
)
costs = st.sampled_from(["Troops", "Heroes", "points spent", "25%", "100%", "10 points", "0.5 points"])
claims = st.one_of(
    st.builds("{} {} {}".format, counts, signs, counts),
    st.builds("{} {} {}".format, costs, signs, costs),
    st.sampled_from(["Lord has Bow", "Levy has Bow", "army has Lord", "army has no Lord"]),
)
conditions = st.recursive(
    claims,
    lambda inner: st.one_of(
        st.builds("({}) {} ({})".format, inner, st.sampled_from(["and", "or", "when", "unless"]), inner),
        st.builds("not ({})".format, inner),
        st.builds("if {} then {} else {}".format, inner, inner, inner),
    ),
    max_leaves=4,
)


@settings(max_examples=120)
@given(conditions)
def test_a_foregone_rule_is_so_on_every_roster(test):
    found = [code for code in codes(BOOK + test) if code.startswith("always")]
    assume(found)
    book = checker(BOOK + test)
    expected = ["r"] if found == ["always-false"] else []
    for roster in ROSTERS:
        assert broken(book.check(roster, 50)) == expected, roster
