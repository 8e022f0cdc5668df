"""Checks each entry's `limit`, and the bans, in one army."""

from collections.abc import Iterator

from orbat.analysis.availability import bans_in_army
from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.describe.measurements import Measurements
from orbat.describe.values import compare_with_bound, format_amount_of
from orbat.engine import measures
from orbat.engine.arithmetic import literal_value
from orbat.engine.entries import Engine
from orbat.engine.picks import Army, Pick
from orbat.engine.precedence import CompiledTiers, decide
from orbat.model import clauses
from orbat.model.operators import Sign
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import PLAIN, Symbol

_CompiledBound = CompiledTiers[clauses.Limit, Exact | None]


class LimitChecker:
    """It compiles each entry's limit when that is first needed."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._bounds: dict[ResolvedEntry, tuple[_CompiledBound, _CompiledBound]] = {}

    def to_check(self, army: Army) -> Iterator[tuple[ResolvedEntry, list[Pick]]]:
        """Each entry whose limit the army could break, with all its picks, from whichever book."""
        by_entry: dict[Symbol, list[Pick]] = {}
        limited: dict[ResolvedEntry, None] = {}
        books = {_book_of(army)}
        for compiled, picks in army.by_entry.items():
            own = [pick for pick in picks if _army_of(pick) is army] if self._engine.has_teams else picks
            by_entry[compiled.symbol] = (
                by_entry[compiled.symbol] + own if compiled.symbol in by_entry else own
            )
            if own and compiled.resolved.limits:
                limited[compiled.resolved] = None
            if own and compiled.is_force:
                books.update(
                    choice.book
                    for offer in compiled.resolved.offers
                    for choice in offer.choices
                    if choice.book
                )
        for book in self._engine.ruleset.books.values():
            for entry in book.required if book.symbol in books else ():
                limited[book.entries[entry]] = None
        for resolved in limited:
            picks, limit = by_entry.get(resolved.symbol, []), resolved.limits[0][0]
            # Most limits are a plain maximum that is kept, and need not be compiled.
            maximum = (
                literal_value(limit.maximum) if limit.maximum and limit.maximum.dimension == PLAIN else None
            )
            if (
                limit.when
                or limit.minimum
                or (limit.maximum and (maximum is None or sum([each.total for each in picks]) > maximum))
            ):
                yield resolved, picks

    def check(self, resolved: ResolvedEntry, picks: list[Pick], army: Army) -> Iterator[Finding]:
        engine, root = self._engine, army.root
        if resolved not in self._bounds:
            self._bounds[resolved] = (
                engine.figures(resolved.limits, lambda limit: limit.minimum, None),
                engine.figures(resolved.limits, lambda limit: limit.maximum, None),
            )
        for sign, tiers in zip((Sign.AT_LEAST, Sign.AT_MOST), self._bounds[resolved], strict=True):
            limit, allowed = decide(tiers, root, root.frame, None)
            if limit is None or allowed is None:
                continue
            bound = limit.minimum if sign is Sign.AT_LEAST else limit.maximum
            assert bound
            found = self._amount(picks, bound.dimension, root)
            if not sign.holds(found, allowed):
                amount = format_amount_of(found, bound.dimension, resolved.symbol.name)
                measured = f"{root.compiled.name} has {amount}"
                place = next(place for place, tier in enumerate(resolved.limits) if limit in tier)
                usual = decide(tiers[place + 1 :], root, root.frame, None)[1]
                working = Measurements(engine.compiler, root, root.frame.replacing(usual)).working(bound)
                line = max((pick.line or 0 for pick in picks), default=0) or root.line
                message = compare_with_bound(measured, found, sign, allowed, bound.dimension, working)
                yield Finding("limit", message, line, source=limit.span)

    def _amount(self, picks: list[Pick], dimension: str, root: Pick) -> Exact:
        taken = {pick: pick.total for pick in picks}
        if dimension == PLAIN:
            return sum(taken.values())
        return measures.amount(taken, dimension, self._engine.ruleset.currencies, root.frame)


def bans_in(army: Army, engine: Engine) -> Iterator[tuple[clauses.Ban, Symbol | None]]:
    return bans_in_army(engine.ruleset, _book_of(army))


def check_ban(ban: clauses.Ban, book: Symbol | None, army: Army, engine: Engine) -> Iterator[Finding]:
    root = army.root
    picks = engine.compiler.selection(ban.picks)(root, root.frame)
    banned = [
        pick
        for pick in picks
        if book is None or (pick.compiled.resolved.book is book and _army_of(pick) is army)
    ]
    if not banned or ((when := engine.test(ban)) and not when(root, root.frame)):
        return
    for pick in banned:
        name = ban.span.text.strip('"')
        why = "" if name.casefold().startswith(pick.compiled.name.casefold()) else f", like all {name}"
        guard = f" {ban.when.span.text}" if ban.when else ""
        yield Finding("ban", f"{pick.compiled.name} is banned{why}{guard}.", pick.line, source=ban.span)


def _book_of(army: Army) -> Symbol:
    resolved = army.root.compiled.resolved
    return resolved.whole or resolved.book


def _army_of(pick: Pick) -> Army:
    assert pick.parent
    return pick.parent.frame.army
