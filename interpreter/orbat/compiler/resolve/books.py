"""Binds each rulebook in play into a book, and checks what only shows once its sheets are whole."""

from collections.abc import Iterator, Mapping

from attrs import evolve

from orbat.base import limits
from orbat.base.problems import Problems
from orbat.compiler.resolve.layers import ARMY, Layer
from orbat.compiler.resolve.rivals import uses_usual
from orbat.compiler.resolve.sheets import Binder
from orbat.model import clauses
from orbat.model.ruleset import Book, ResolvedEntry
from orbat.model.symbols import PLAIN, POINTS, Symbol


def bind(binder: Binder, categories: tuple[Symbol, ...], problems: Problems) -> Book:
    army = binder.resolved(ARMY)
    sheets = {entry: binder.resolved(entry) for entry in binder.entries}
    # A variant for several books can hand this book an entry from another of them.
    waiting = [army, *sheets.values()]
    for resolved in waiting:
        for entry in entries_named((*resolved.has, *resolved.brings, *resolved.offers)):
            if entry not in sheets:
                sheets[entry] = binder.resolved(entry)
                waiting.append(sheets[entry])
    for resolved in waiting:
        _check_sheet(resolved, sheets, binder, problems)
    _check_circles(sheets, problems)
    top_level = binder.left_at_top(_top_level(army, [sheets[entry] for entry in binder.entries], binder.book))
    required = tuple(
        entry
        for entry, resolved in sheets.items()
        if any(each.minimum for tier in resolved.limits for each in tier)
    )
    teams = tuple(entry for entry, resolved in sheets.items() if resolved.whole)
    return Book(
        binder.book, evolve(army, offers=(*army.offers, top_level)), sheets, categories, required, teams
    )


def entries_named(said: tuple[clauses.Clause, ...]) -> Iterator[Symbol]:
    for clause in said:
        if isinstance(clause, clauses.Including):
            yield clause.entry
        elif isinstance(clause, clauses.Offer):
            yield from (choice.symbol for choice in clause.choices if choice.book is None)
            yield from entries_named(clause.block)


def _top_level(army: ResolvedEntry, sheets: list[ResolvedEntry], book: Symbol) -> clauses.Offer:
    """Units that have a category and forces that no offer lists, unless the `army` block speaks of them."""
    spoken_of = {choice.symbol for offer in army.offers for choice in offer.choices if not choice.category}
    spoken_of |= {included.entry for included in army.has}
    offered = set(entries_named(tuple({offer for resolved in sheets for offer in resolved.offers})))
    free = [
        resolved.symbol
        for resolved in sheets
        if (
            resolved.categories
            if resolved.symbol.sort == "unit"
            else resolved.symbol.sort == "force" and resolved.symbol not in offered
        )
    ]
    choices = (
        clauses.Choice(entry.span, entry) for entry in free if entry not in spoken_of and not entry.owner
    )
    return clauses.Offer(book.span, tuple(choices))


def _check_sheet(
    resolved: ResolvedEntry, sheets: Mapping[Symbol, ResolvedEntry], binder: Binder, problems: Problems
) -> None:
    name = resolved.symbol.name
    for included in (*resolved.has, *resolved.brings):
        if sheets[included.entry].sized and included.number is None:
            hint = f"Say how many models, as in `{included.word} 10 {included.entry.name}`."
            problems.error("meaning", included.span, f"{included.entry.name} is priced per model.", hint)
    for cost in (cost for tier in resolved.costs for cost in tier):
        if (
            resolved.symbol.sort == "force"
            and not (resolved.categories or resolved.charges)
            and POINTS in cost.price
        ):
            message = f"{name} has no category, so there is nowhere to charge its points."
            problems.error(
                "meaning", cost.span, message, f"Write `force {name} in …`, or leave out the cost."
            )
    for agreed in resolved.set_limits if resolved.symbol is not ARMY and not resolved.whole else ():
        message = f"{name} is not a whole army, so it has no limit of its own."
        hint = 'Write a rule such as `force ≤ 500 points`, or give it `from "book" whole`.'
        problems.error("misplaced", agreed.span, message, hint)
    limits_in_force = [limit for tier in resolved.limits for limit in tier]
    if any(map(uses_usual, limits_in_force)):
        for limit in limits_in_force:
            if any(bound and bound.dimension != PLAIN for bound in (limit.minimum, limit.maximum)):
                problems.error(
                    "dimension", limit.span, "`usual` works only among limits that are plain numbers."
                )
    _check_offers(resolved, problems)
    for offer in resolved.offers:
        has = tuple(clause for clause in offer.block if isinstance(clause, clauses.Including))
        offers = tuple(clause for clause in offer.block if isinstance(clause, clauses.Offer))
        for taken in (sheets[choice.symbol] for choice in offer.choices) if has or offers else ():
            # Its own offers' blocks are checked in their turn; following them here could go round for ever.
            own = tuple(evolve(each, block=()) for each in taken.offers)
            _check_sheet(evolve(taken, has=taken.has + has, offers=own + offers), sheets, binder, problems)
    for label in resolved.conditional_kinds:
        if any(layer.clauses for layer in binder.lineage.layers(label.symbol)):
            message = f"{label.symbol.name} has clauses of its own, so nothing can be it under a condition."
            hint = "Declare a kind with no block, and put the condition on those clauses."
            problems.error("meaning", label.span, message, hint, [("declared", label.symbol.span)])


def _check_offers(resolved: ResolvedEntry, problems: Problems) -> None:
    _check_each_model(resolved, problems)
    swapped_in: dict[Symbol, clauses.Offer] = {}
    for offer in resolved.offers:
        if offer.each_model and resolved.symbol.sort != "unit":
            message = f"{resolved.symbol.name} is not a unit, so it has no models to buy for."
            problems.error("misplaced", offer.span, message, related=[("declared", resolved.symbol.span)])
        if offer.given_up is None:
            continue
        if not any(included.entry is offer.given_up.symbol for included in resolved.has):
            message = f"{resolved.symbol.name} has no {offer.given_up.symbol.name} to swap."
            problems.error(
                "no-target", offer.given_up.span, message, f"Add `has {offer.given_up.symbol.name}`."
            )
        for choice in offer.choices:
            if (other := swapped_in.setdefault(choice.symbol, offer)) is not offer:
                message = f"Two swaps give {choice.symbol.name}, and a roster could not say which it means."
                problems.error("clash", choice.span, message, related=[("the other", other.span)])


def _check_each_model(resolved: ResolvedEntry, problems: Problems) -> None:
    """A roster's `Bow` must mean one bow, or one for every model, whichever offer it is taken through."""
    for_each = {
        choice.symbol: offer for offer in resolved.offers if offer.each_model for choice in offer.choices
    }
    for offer in resolved.offers if for_each else ():
        for choice in () if offer.each_model else offer.choices:
            # An offer of a whole kind, such as an allowance of points, only counts what is bought for each.
            if (other := for_each.get(choice.symbol)) and (other.when or choice.by is None):
                message = (
                    f"{choice.symbol.name} is offered once for the unit here, "
                    "but also for each of its models."
                )
                hint = "Start both lines with `each model`, or neither."
                problems.error("clash", choice.span, message, hint, [("for each model", other.span)])


def _check_circles(sheets: Mapping[Symbol, ResolvedEntry], problems: Problems) -> None:
    done: set[Symbol] = set()

    def follow(entry: Symbol, trail: tuple[Symbol, ...]) -> None:
        for included in () if entry in done else (*sheets[entry].has, *sheets[entry].brings):
            if included.entry in trail:
                chain = " → ".join(
                    each.name for each in (*trail[trail.index(included.entry) :], included.entry)
                )
                problems.error("cycle", included.span, f"{included.entry.name} comes with itself: {chain}.")
            elif len(trail) > limits.NESTING:
                problems.error("too-big", included.span, limits.PICKS_TOO_DEEP)
            else:
                follow(included.entry, (*trail, included.entry))
        done.add(entry)

    for entry in sheets:
        follow(entry, (entry,))


def check_conditional_kinds(layers: list[Layer], problems: Problems) -> None:
    """What may be picked must never depend on what is picked."""
    said = [clause for layer in layers for clause in layer.clauses]
    conditional = {
        each.symbol: each
        for each in said
        if isinstance(each, clauses.Label) and each.when and each.word == "is"
    }
    for clause in said:
        if isinstance(clause, clauses.Offer):
            said += clause.block
            for choice in clause.choices:
                if choice.symbol.sort == "kind" and (label := conditional.get(choice.symbol)):
                    message = f"{choice.symbol.name} is given under a condition, so no offer can list it."
                    problems.error("meaning", choice.span, message, related=[("the condition", label.span)])
