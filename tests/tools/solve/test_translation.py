"""The model mirrors the interpreter. The rosters are those of the bundled books' own tests."""

from random import Random

import pytest

from orbat.check.checker import Checker
from orbat.model import expressions as model
from orbat.tools.solve.space import _TRANSLATORS
from support.books import resolved
from support.nonsense import ROSTERS, nonsense_book
from support.places import CHECKOUT
from support.solved import as_modelled, is_within_the_loose_model, own_tests


@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("rulebooks/*/*.orbat")), ids=lambda path: path.stem)
def test_the_model_gives_the_interpreters_verdict_and_price(path):
    for book, text in own_tests(path):
        outcome = Checker(book).check(text)
        if outcome.verdict == "legal":
            assert as_modelled(book, text) == (True, outcome.costs["points"]), text
            assert is_within_the_loose_model(book, text, outcome, room=0), text
            assert is_within_the_loose_model(book, text, outcome, room=60), text
        elif outcome.verdict == "illegal":
            assert as_modelled(book, text) == (False, None), text


def test_every_sort_of_expression_has_a_translator():
    sorts = (model.Selection, model.Quantity, model.Condition)
    assert set(_TRANSLATORS) == {
        each for sort in sorts for each in sort.__subclasses__() if each.__module__ == model.__name__
    }


def test_no_legal_roster_of_a_nonsense_book_is_ruled_out():
    tried = 0
    for book in filter(None, (resolved(nonsense_book(Random(seed))).ruleset for seed in range(60))):
        for text in ROSTERS:
            if (outcome := Checker(book).check(text)).verdict == "legal":
                assert as_modelled(book, text)[0], text
                assert is_within_the_loose_model(book, text, outcome, room=0), text
                tried += 1
    assert tried > 20
