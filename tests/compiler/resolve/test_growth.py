"""The work of loading a book grows in step with it, although each of its units offers each of its items."""

import cProfile
import pstats

import pytest

from support.books import resolved
from support.large_offers import OFFERS, book_of


def calls_to_load(block, count):
    """Unlike the time, this is the same on a busy machine."""
    with cProfile.Profile() as profile:
        resolved(book_of(block, count))
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("block", OFFERS.values(), ids=OFFERS)
def test_ten_times_the_units_and_items_take_about_ten_times_the_calls(block):
    resolved(book_of(block, 2))
    assert calls_to_load(block, 200) < 12 * calls_to_load(block, 20)
