"""Supplies a unit's switches: free items that make an app show further options, and are not printed."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from orbat.engine.entries import CompiledEntry, Engine, Option
from orbat.engine.picks import EvaluationError, Pick
from orbat.engine.roster_items import RosterItem
from orbat.model import expressions
from orbat.model.symbols import Symbol

# The category by which data keeps an entry out of exports.
_UNPRINTED = "NO EXPORT"


class HiddenSwitches:
    def __init__(self, engine: Engine) -> None:
        # The rules of a kind are in many entries.
        self._symbols_in = cache(symbols_in)
        self._books = engine.ruleset.books
        self.of = cache(self._of)

    def turn_on(self, pick: Pick) -> bool:
        """Adds a switch that one of the pick's options needs. Gives whether it did."""
        with suppress(EvaluationError):
            for switch in self._needed(pick) if self.of(pick.compiled) else ():
                holder: Pick | None = pick
                while holder and holder.unit and not _route_to(switch, holder.compiled):
                    holder = holder.parent
                if holder and holder.unit and isinstance(item := holder.origin, RosterItem):
                    route = _route_to(switch, holder.compiled)
                    if all(each.prices[0] == 0 for each in route) and _add_missing(item, route):
                        return True
        return False

    def _needed(self, pick: Pick) -> Iterator[Symbol]:
        switches = self.of(pick.compiled)
        for rule, when, test in pick.compiled.rules:
            if rule.test in switches and (not when or when(pick, pick.frame)) and not test(pick, pick.frame):
                yield from switches[rule.test]
        for each in (offer for inner in pick.children if inner.bought for offer in inner.option.offered_by):
            if each.when and each.offer.when in switches and not each.when(pick, pick.frame):
                yield from switches[each.offer.when]

    def _of(self, compiled: CompiledEntry) -> dict[expressions.Condition | None, list[Symbol]]:
        """The conditions of the entry's rules and offers that ask for switches."""
        entries = self._books[compiled.resolved.book].entries

        def is_switch(symbol: Symbol) -> bool:
            is_item = symbol.span.source.imported and symbol.sort == "item" and symbol in entries
            return is_item and any(kind.name == _UNPRINTED for kind in entries[symbol].kinds)

        switches = {each: list(filter(is_switch, self._symbols_in(each))) for each in conditions_of(compiled)}
        return {condition: symbols for condition, symbols in switches.items() if symbols}


def _route_to(switch: Symbol, holder: CompiledEntry) -> tuple[Option, ...]:
    """The switch among the holder's options, or inside one such as `Unit Options`. Empty if it is neither."""
    if option := holder.options.get((switch, None)):
        return (option,)
    for outer in holder.options.values():
        is_wrapper = outer.entry.sort == "item" and bool(outer.resolved.offers)
        if is_wrapper and (option := outer.compiled.options.get((switch, None))):
            return outer, option
    return ()


def _add_missing(holder: RosterItem, route: tuple[Option, ...]) -> bool:
    """Adds the items of the route that are missing, one inside the other. Gives whether it did."""
    added = False
    for option in route:
        if not (item := next((each for each in holder.items if each.option is option), None)):
            holder.items.append(item := RosterItem(option, holder.line, implied=True))
            added = True
        holder = item
    return added


def conditions_of(compiled: CompiledEntry) -> list[expressions.Condition]:
    """What the entry's rules test, and when its offers are open."""
    conditions = [rule.test for rule, _, _ in compiled.rules]
    return conditions + [each.offer.when for each in compiled.offers if each.offer.when]


def symbols_in(*nodes: expressions.Expression | None) -> list[Symbol]:
    """All the symbols that the expressions name, sorted by name."""
    parts = expressions.everything_in(*nodes)
    symbols = {symbol for part in parts if isinstance(part, expressions.Named) for symbol in part.symbols}
    return sorted(symbols, key=lambda symbol: symbol.name)
