"""On rulebooks small enough to try every army, the solver gives the answers that doing so gives."""

import re

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from orbat.tools.solve.fill import fill
from orbat.tools.solve.fix import fix
from orbat.tools.solve.unfieldable import find_unfieldable
from support.books import checker
from support.small_books import books, distance, itemised
from support.solver import AMPLE_TIME

EXAMPLES = settings().max_examples // 3


def every_legal_army(book):
    rules = checker(book.text)
    outcomes = {army: rules.check(book.roster(army)) for army in book.armies()}
    # With an army that cannot be judged, "there is none" has no one right answer.
    assume(all(each.verdict != "undecided" for each in outcomes.values()))
    return rules, {army: each for army, each in outcomes.items() if each.verdict == "legal"}


@settings(max_examples=EXAMPLES)
@given(books(), st.integers(0, 9))
def test_fill_spends_as_much_as_any_army_can(book, seed):
    rules, legal = every_legal_army(book)
    answer = fill(rules.ruleset, book.roster([]), seed=seed, control=AMPLE_TIME)
    assert answer.status == ("found" if legal else "none")
    if legal:
        outcome = rules.check(answer.text)
        assert outcome.verdict == "legal"
        assert outcome.costs["points"] == max(each.costs["points"] for each in legal.values())
    else:
        assert answer.reasons


def keeps(new, old):
    options = {*new.options, *(each.removeprefix("2 ") for each in new.options)}
    return new.name == old.name and (new.size or 1) >= (old.size or 1) and options >= set(old.options)


@settings(max_examples=EXAMPLES)
@given(books(), st.data())
def test_fill_spends_as_much_as_any_army_that_keeps_the_roster(book, data):
    assume(not book.ordered)
    unit = data.draw(
        st.sampled_from([each for each in book.units if each.name != "Band" and each.minimum < 14])
    )
    copies = data.draw(st.sampled_from([2, 1, 3]))
    rules, legal = every_legal_army(book)
    costs = [
        each.costs["points"]
        for army, each in legal.items()
        if sum(keeps(new, unit) for new in army) >= copies
    ]
    answer = fill(
        rules.ruleset, book.roster([f"{copies}x {unit}" if copies > 1 else unit]), control=AMPLE_TIME
    )
    assert answer.status == ("found" if costs else "none")
    if costs:
        assert rules.check(answer.text).costs["points"] == max(costs)


@settings(max_examples=EXAMPLES)
@given(books(), st.data())
def test_fix_finds_the_nearest_army(book, data):
    old = data.draw(st.lists(st.sampled_from(book.units), min_size=1, max_size=3))
    rules, legal = every_legal_army(book)
    before = rules.check(book.roster(old))
    assume(before.verdict == "illegal")
    answer = fix(rules.ruleset, book.roster(old), control=AMPLE_TIME)
    assert answer.status == ("found" if legal else "none")
    if legal:
        assert rules.check(answer.text).verdict == "legal"
    # `distance` knows nothing of the order of lines, or of those under a force.
    if legal and not book.ordered and "Band" not in book.text:
        nearest = min(distance(old, itemised(before), new, itemised(each)) for new, each in legal.items())
        lines, points = re.search(r"(\d+) lines? and ([\d.]+) point", answer.summary).groups()
        assert (int(lines), float(points)) == nearest


@settings(max_examples=EXAMPLES)
@given(books())
def test_lint_names_just_the_entries_that_no_army_has(book):
    rules, legal = every_legal_army(book)
    found = find_unfieldable(rules.ruleset, book.limit, AMPLE_TIME)
    if not legal:
        assert [each.code for each in found.warnings] == ["no-army"]
        return
    fielded = {pick.compiled.name for each in legal.values() for pick in each.army.inside}
    named = {each.message.split()[0] for each in found.warnings}
    assert not found.unsettled
    offers = "".join(re.findall(r"(?m)^  (?:may|must|each|has) .*?(?= when|$)", book.text))
    reachable = {
        "Foot",
        "Horse",
        *re.findall(
            "Bow|Axe|Kit|Boss|Band|Scout", offers.replace("Gear", "Bow Axe").replace("Scout", "Scout Band")
        ),
    }
    assert named == reachable - fielded
