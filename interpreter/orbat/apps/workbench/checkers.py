"""The checker with which the workbench reads and writes the text of a roster."""

from functools import lru_cache

from orbat.check.checker import Checker
from orbat.engine.entries import Engine

_TEXTS_KEPT = 2


@lru_cache(8)
def checker_for(engine: Engine) -> Checker:
    """It is too slow to make for each click. A click reads a text several times, so that is remembered."""
    checker = Checker(engine.ruleset, engine)
    checker.reader.remember(_TEXTS_KEPT)
    return checker
