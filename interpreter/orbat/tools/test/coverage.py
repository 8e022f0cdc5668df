"""Tracks the rules that no test has broken. Such a rule could be wrong without any test failing."""

from collections.abc import Iterable, Iterator

from orbat.base.spans import Span
from orbat.check.outcome import Outcome
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Connective
from orbat.model.ruleset import Ruleset

# A rule's file and its offset there, which stay the same however often the file is loaded.
_Place = tuple[str, int]


class Coverage:
    def __init__(self) -> None:
        self._rules: dict[_Place, clauses.Rule] = {}
        self._broken: set[_Place] = set()

    def add_rules(self, own: str, ruleset: Ruleset) -> None:
        """Counts the rules in the file at `own`, and for a rulebook those it uses from outside `std/`."""
        alone = ruleset.main.symbol.span.source.place == own and not ruleset.variants
        for book in ruleset.books.values():
            entries = (book.army, *book.entries.values())
            for rule in _rules_in(clause for each in entries for clause in (*each.rules, *each.offers)):
                source = rule.span.source
                used = alone and book is ruleset.main and not source.name.startswith("std/")
                if (used or source.place == own) and _can_break(rule.test):
                    self._rules.setdefault(_place(rule.span), rule)

    def add_outcome(self, outcome: Outcome) -> None:
        broken = (each.source for each in outcome.findings if each.code in ("rule", "advice"))
        self._broken.update(map(_place, filter(None, broken)))

    def unbroken(self) -> list[clauses.Rule]:
        return [self._rules[place] for place in sorted(self._rules.keys() - self._broken)]


def _place(span: Span) -> _Place:
    return span.source.place, span.start


def _can_break(test: model.Condition) -> bool:
    """`undecided` stands for a rule that is not written yet, which no roster could break."""
    while isinstance(test, model.Logic) and test.operator in (
        Connective.WHEN,
        Connective.UNLESS,
        Connective.DEFINE,
    ):
        test = test.operands[0]
    return not (isinstance(test, model.Truth) and test.value is None)


def _rules_in(block: Iterable[clauses.Clause]) -> Iterator[clauses.Rule]:
    for clause in clauses.with_blocks(block):
        if isinstance(clause, clauses.Rule):
            yield clause
        elif isinstance(clause, clauses.RuleChange) and clause.replacement:
            yield clause.replacement
