"""The public Python interface. It is small, because it must stay the same in later releases."""

import os
from decimal import Decimal
from fractions import Fraction
from typing import Any

from orbat.base.numbers import simplest
from orbat.base.problems import RulebookError as RulebookError
from orbat.check.outcome import Outcome, Verdict
from orbat.workspace.game_checker import GameChecker
from orbat.workspace.lookup import Reference, find
from orbat.workspace.named_rules import NamedRules


class Report:
    """The answer for one roster."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome

    @property
    def verdict(self) -> Verdict:
        """`legal`, `illegal` or `undecided`."""
        return self._outcome.verdict

    def to_dict(self) -> dict[str, Any]:
        """What `orbat check --json` prints, with None for the roster's file name."""
        return self._outcome.to_dict()

    def __repr__(self) -> str:
        return f"<Report: {self.verdict}>"


class Rulebook:
    """A rulebook with its variants, ready to check any number of rosters. `load` makes one."""

    def __init__(self, checker: GameChecker) -> None:
        self._checker = checker

    def check(self, text: str, points: int | float | Fraction | Decimal | None = None) -> Report:
        """Price and judge a roster. `points` wins over its header. A bad roster never raises."""
        limit = None if points is None else simplest(Fraction(str(points)))
        if limit is not None and limit < 0:
            raise ValueError("points must not be negative")
        return Report(self._checker.check(text, limit))

    def __repr__(self) -> str:
        return f"<Rulebook: {self._checker.title}>"


def load(rulebook: str | os.PathLike[str], *variants: str | os.PathLike[str]) -> Rulebook:
    """Load a rulebook and lay variants over it, each a path or a bundled name. Raises `RulebookError`."""
    book, *others = (Reference(os.fspath(name)) for name in (rulebook, *variants))
    rules = NamedRules(book, others, find)
    return Rulebook(GameChecker([rules.book_for(None) or book, *rules.variants]))
