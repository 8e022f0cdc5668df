"""The model mirrors the interpreter. The rosters are those of the bundled books' own tests."""

from collections import Counter
from random import Random

import pytest

from orbat.check.checker import Checker
from orbat.engine.picks import TICKS
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.encode.task import SolveTask
from orbat.tools.solve.interface import RefusedInputError
from orbat.tools.solve.search.cp_sat import run_solver
from support.books import resolved
from support.paths import CHECKOUT
from support.random_books import ROSTERS, random_book
from support.solver import AMPLE_TIME, as_modelled, is_within_the_relaxed_model, own_tests

SMALL_BOOK = """\
rulebook "Small"
category Troops
unit Levy in Troops
  cost 5 points
unit Lord in Troops
  cost 9 points
"""


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("rulebooks/*/*.orbat")), ids=lambda path: path.stem)
def test_the_model_gives_the_interpreters_verdict_and_price(path):
    rosters = list(own_tests(path))
    assert rosters, "the file has no `test` blocks"
    for book, text in rosters:
        outcome = Checker(book).check(text)
        if outcome.verdict == "legal":
            assert as_modelled(book, text) == (True, outcome.costs["points"]), text
            assert is_within_the_relaxed_model(book, text, outcome, room=0), text
            assert is_within_the_relaxed_model(book, text, outcome, room=60), text
        else:
            # An undecided roster would give the model nothing to agree with.
            assert outcome.verdict == "illegal", text
            assert as_modelled(book, text) == (False, None), text


@pytest.mark.parametrize("text", ["Levvy", "Levy: Lance"])
def test_a_roster_with_a_line_that_cannot_be_read_is_refused(text):
    book = resolved(SMALL_BOOK).ruleset
    assert Checker(book).check(text).verdict == "undecided"
    with pytest.raises(RefusedInputError):
        as_modelled(book, text)


def test_a_rule_that_cannot_be_worked_out_does_not_hold_in_the_model():
    book = resolved(SMALL_BOOK + 'rule "Led": Levy / Lord ≤ 9\n').ruleset
    assert Checker(book).check("Levy").verdict == "undecided"
    assert as_modelled(book, "Levy") == (False, None)
    assert as_modelled(book, "Levy\nLord") == (True, 14)


@pytest.mark.slow
def test_in_a_random_book_the_model_allows_just_the_legal_rosters():
    verdicts = Counter()
    for book in filter(None, (resolved(random_book(Random(seed))).ruleset for seed in range(60))):
        for text in ROSTERS:
            outcome = Checker(book).check(text)
            verdicts[outcome.verdict] += 1
            allowed, _ = as_modelled(book, text)
            assert allowed == (outcome.verdict == "legal"), text
            if allowed:
                assert is_within_the_relaxed_model(book, text, outcome, room=0), text
    assert verdicts["legal"] > 20
    assert verdicts["illegal"] > 20
    assert verdicts["undecided"] < 10


def test_a_search_can_start_from_an_earlier_solution():
    model = RosterModel(SolveTask(resolved(SMALL_BOOK).ruleset, "3 Levy\nLord", None, AMPLE_TIME))
    strict = [~model.builder.relaxed]
    dearest = run_solver(model, strict, model.spent * -1)
    assert run_solver(model, strict, model.spent, hint=dearest.values).value(model.spent) == 5 * TICKS
