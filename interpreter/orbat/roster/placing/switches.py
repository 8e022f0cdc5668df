"""Supplies a unit's switches: free items that make an app show further options, and that it never prints."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from orbat.engine.picks import EvaluationError, Pick
from orbat.engine.plans import CompiledEntry, Engine
from orbat.model import expressions
from orbat.model.symbols import Symbol
from orbat.roster.items import RosterItem

# The name that `orbat import` gives to a rule that hides an entry, and the end of one that hides a group.
AVAILABILITY = "Availability"
# The category by which data keeps an entry out of exports.
_UNPRINTED = "NO EXPORT"


class Switches:
    def __init__(self, engine: Engine) -> None:
        self._books = engine.ruleset.books
        self.of = cache(self._of)

    def turn_on(self, pick: Pick) -> bool:
        """Adds one that an option of the pick needs, to the order that may take it. Gives whether it did."""
        with suppress(EvaluationError):
            for switch in self._needed(pick) if self.of(pick.compiled) else ():
                holder: Pick | None = pick
                while holder and holder.unit and (switch, None) not in holder.compiled.options:
                    holder = holder.parent
                if holder and holder.unit and isinstance(item := holder.origin, RosterItem):
                    option = holder.compiled.options[switch, None]
                    if option.prices[0] == 0 and not any(each.option is option for each in item.items):
                        item.items.append(RosterItem(option, item.line, implied=True))
                        return True
        return False

    def _needed(self, pick: Pick) -> Iterator[Symbol]:
        switches = self.of(pick.compiled)
        for rule, when, test in pick.compiled.rules:
            if rule.test in switches and (not when or when(pick, pick.frame)) and not test(pick, pick.frame):
                yield from switches[rule.test]
        for terms in (terms for inner in pick.children if inner.bought for terms in inner.option.offered_by):
            if terms.when and terms.offer.when in switches and not terms.when(pick, pick.frame):
                yield from switches[terms.offer.when]

    def _of(self, compiled: CompiledEntry) -> dict[expressions.Condition, list[Symbol]]:
        """The conditions of the entry's rules and offers that ask for switches."""
        sheets = self._books[compiled.resolved.book].entries
        conditions = [rule.test for rule, _, _ in compiled.rules if rule.name.endswith(AVAILABILITY.lower())]
        conditions += [terms.offer.when for terms in compiled.terms if terms.offer.when]
        switches = {
            condition: [
                symbol
                for symbol in things_in(condition)
                if symbol.span.source.imported and symbol.sort == "item" and symbol in sheets
                if any(kind.name == _UNPRINTED for kind in sheets[symbol].kinds)
            ]
            for condition in conditions
        }
        return {condition: symbols for condition, symbols in switches.items() if symbols}


def things_in(*nodes: expressions.Expression | None) -> list[Symbol]:
    """All that the expressions name, in the order of their names."""
    parts = expressions.everything_in(*nodes)
    symbols = {symbol for part in parts if isinstance(part, expressions.Named) for symbol in part.symbols}
    return sorted(symbols, key=lambda symbol: symbol.name)
