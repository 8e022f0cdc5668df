"""Checks each entry's `limit`, and the bans, over one army."""

from collections.abc import Iterator

from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.check.workings import Workings
from orbat.describe.values import against, so_many
from orbat.engine import measures
from orbat.engine.arithmetic import constant
from orbat.engine.picks import Army, Pick
from orbat.engine.plans import Planner
from orbat.engine.precedence import Rivals, decide
from orbat.model import clauses
from orbat.model.ruleset import Sheet
from orbat.model.symbols import PLAIN, Thing

Bound = Rivals[clauses.Limit, Exact | None]


class Limits:
    """The limits of a ruleset, compiled as each is first needed."""

    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._bounds: dict[Sheet, tuple[Bound, Bound]] = {}

    def to_check(self, army: Army) -> Iterator[tuple[Sheet, list[Pick]]]:
        """Each entry whose limit the army could break, with all its picks under whichever book."""
        by_entry: dict[Thing, list[Pick]] = {}
        sheets: dict[Sheet, None] = {}
        books = {_book_of(army)}
        for plan, picks in army.by_plan.items():
            own = [pick for pick in picks if _army_of(pick) is army] if self._planner.has_teams else picks
            by_entry[plan.thing] = by_entry[plan.thing] + own if plan.thing in by_entry else own
            if own and plan.sheet.limits:
                sheets[plan.sheet] = None
            if own and plan.is_force:
                books.update(
                    choice.book for offer in plan.sheet.offers for choice in offer.choices if choice.book
                )
        for book in self._planner.ruleset.books.values():
            for entry in book.required if book.thing in books else ():
                sheets[book.sheets[entry]] = None
        for sheet in sheets:
            picks, limit = by_entry.get(sheet.thing, []), sheet.limits[0][0]
            most = constant(limit.most) if limit.most and limit.most.dimension == PLAIN else None
            if (
                limit.when
                or limit.least
                or (limit.most and (most is None or sum([each.total for each in picks]) > most))
            ):
                yield sheet, picks

    def check(self, sheet: Sheet, picks: list[Pick], army: Army) -> Iterator[Finding]:
        planner, root = self._planner, army.root
        if sheet not in self._bounds:
            self._bounds[sheet] = (
                planner.figures(sheet.limits, lambda limit: limit.least, None),
                planner.figures(sheet.limits, lambda limit: limit.most, None),
            )
        for sign, rivals in zip("≥≤", self._bounds[sheet], strict=True):
            limit, allowed = decide(rivals, root, root.frame, None)
            if limit is None or allowed is None:
                continue
            bound = limit.least if sign == "≥" else limit.most
            assert bound
            found = self._amount(picks, bound.dimension, root)
            if found < allowed if sign == "≥" else found > allowed:
                measured = f"{root.plan.name} has {so_many(found, bound.dimension, sheet.thing.name)}"
                place = next(place for place, tier in enumerate(sheet.limits) if limit in tier)
                usual = decide(rivals[place + 1 :], root, root.frame, None)[1]
                working = Workings(planner.compiler).working(bound, root, root.frame.replacing(usual))
                line = max((pick.line or 0 for pick in picks), default=0) or root.line
                message = against(measured, found, sign, allowed, bound.dimension, working)
                yield Finding("limit", message, line, source=limit.span)

    def _amount(self, picks: list[Pick], dimension: str, root: Pick) -> Exact:
        taken = {pick: pick.total for pick in picks}
        if dimension == PLAIN:
            return sum(taken.values())
        return measures.amount(taken, dimension, self._planner.ruleset.currencies, root.frame)


def bans(army: Army, planner: Planner) -> Iterator[tuple[clauses.Ban, Thing | None]]:
    """The army's own bans hold for allies too; an allied book's hold for the picks made under it."""
    own, books = _book_of(army), planner.ruleset.books
    yield from ((ban, None) for ban in books[own].army.bans)
    for book in books.values():
        if book.army.bans and book.thing is not own:
            yield from ((ban, book.thing) for ban in book.army.bans)


def check_ban(ban: clauses.Ban, book: Thing | None, army: Army, planner: Planner) -> Iterator[Finding]:
    root = army.root
    picks = planner.compiler.selection(ban.picks)(root, root.frame)
    banned = [
        pick for pick in picks if book is None or (pick.plan.sheet.book is book and _army_of(pick) is army)
    ]
    if not banned or ((when := planner.test(ban)) and not when(root, root.frame)):
        return
    for pick in banned:
        name = ban.span.text.strip('"')
        why = "" if name.casefold().startswith(pick.plan.name.casefold()) else f", like all {name}"
        yield Finding(
            "ban",
            f"{pick.plan.name} is banned{why}{f' {ban.when.span.text}' if ban.when else ''}.",
            pick.line,
            source=ban.span,
        )


def _book_of(army: Army) -> Thing:
    sheet = army.root.plan.sheet
    return sheet.whole or sheet.book


def _army_of(pick: Pick) -> Army:
    assert pick.parent
    return pick.parent.frame.army
