"""How many picks of some entries a legal army can have at most, going by their limits and the offers."""

import math
from collections.abc import Collection, Iterable
from itertools import chain

from orbat.base import limits
from orbat.base.numbers import Exact
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.model import expressions as model
from orbat.model.clauses import Choice, Clause, Including, Offer
from orbat.model.ruleset import ResolvedEntry
from orbat.model.shapes import unwrapped
from orbat.model.symbols import PLAIN, Symbol

# It is infinite wherever nothing certain sets a bound.
Count = Exact | float


def plain_number(amount: model.Quantity | None) -> Exact | None:
    """Its value, if it is written as a number with no dimension."""
    if not amount or amount.dimension != PLAIN:
        return None
    number = unwrapped(amount)
    return number.value if isinstance(number, model.Literal) and not isinstance(number.value, str) else None


def most_in_army(resolved: ResolvedEntry) -> Count:
    its_limits = list(chain(*resolved.limits))
    if not its_limits or its_limits[-1].when:
        return math.inf
    return max(_bound(each.maximum) for each in its_limits)


class MostInside:
    """Counts the picks of `counted` that can be inside one pick, at any depth."""

    def __init__(self, counted: Collection[Symbol], book: BookBuilder) -> None:
        self._counted, self._book = counted, book
        self._known: dict[Symbol, Count] = {}
        self._depth = 0

    def of(self, entry: Symbol) -> Count:
        if self._depth > limits.NESTING:
            return math.inf
        if entry not in self._known:
            # This is the answer for an entry that can be inside itself.
            self._known[entry] = math.inf
            resolved = self._book.entry(entry)
            self._depth += 1
            inside = self._through((*resolved.has, *resolved.offers), resolved.sized)
            self._depth -= 1
            self._known[entry] = math.inf if resolved.whole else inside
        return self._known[entry]

    def _through(self, found: Iterable[Clause], is_sized: bool) -> Count:
        total: Count = 0
        for clause in found:
            if isinstance(clause, Including):
                total += _times(math.inf if is_sized else clause.number or 1, self._with(clause.entry))
            elif isinstance(clause, Offer):
                each = [self._taken(choice, clause) for choice in clause.choices]
                most = math.inf if clause.each_model else _bound(clause.maximum)
                total += _times(most, sum(each) if clause.apart else max(each, default=0))
        return total

    def _taken(self, choice: Choice, offer: Offer) -> Count:
        if choice.book:
            return math.inf
        return choice.number * (self._with(choice.symbol) + self._through(offer.block, is_sized=True))

    def _with(self, entry: Symbol) -> Count:
        return (entry in self._counted) + self.of(entry)


def _bound(maximum: model.Quantity | None) -> Count:
    return math.inf if (number := plain_number(maximum)) is None else number


def _times(number: Count, each: Count) -> Count:
    return number * each if number and each else 0
