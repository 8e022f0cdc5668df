"""Reports clauses that make sense alone, but not together with the rest of their entry."""

from itertools import chain

from attrs import evolve

from orbat.base import limits
from orbat.base.problems import Problems
from orbat.compiler.resolve.entries.inheritance import Inheritance, uses_usual
from orbat.compiler.resolve.statements.clauses import labels_among
from orbat.compiler.resolve.statements.top_level import ARMY, ResolvedBlock
from orbat.model import clauses
from orbat.model.ruleset import Book, ResolvedEntry
from orbat.model.symbols import PLAIN, POINTS, Symbol


def check_entries(book: Book, inheritance: Inheritance, problems: Problems) -> None:
    for resolved in (book.army, *book.entries.values()):
        _check_costs_and_limits(resolved, problems)
        _check_contents(resolved, book, problems)
        for label in resolved.conditional_kinds:
            kind = label.symbol
            if any(block.clauses for block in inheritance.blocks(kind)):
                message = f"{kind.name} has clauses of its own, so nothing can be it under a condition."
                hint = "Declare a kind with no block, and put the condition on those clauses."
                problems.error("meaning", label.span, message, hint, [("declared", kind.span)])
    _check_cycles(book, problems)


def _check_costs_and_limits(resolved: ResolvedEntry, problems: Problems) -> None:
    name = resolved.symbol.name
    if resolved.symbol.sort == "force" and not (resolved.categories or resolved.charges):
        for cost in (cost for cost in chain(*resolved.costs) if POINTS in cost.price):
            message = f"{name} has no category, so there is nowhere to charge its points."
            hint = f"Write `force {name} in …`, or leave out the cost."
            problems.error("meaning", cost.span, message, hint)
    if resolved.symbol is not ARMY and not resolved.whole:
        for set_limit in resolved.set_limits:
            message = f"{name} is not a whole army, so it has no limit of its own."
            hint = 'Write a rule such as `force ≤ 500 points`, or give it `from "book" whole`.'
            problems.error("misplaced", set_limit.span, message, hint)
    if any(map(uses_usual, chain(*resolved.limits))):
        for limit in chain(*resolved.limits):
            if any(bound and bound.dimension != PLAIN for bound in (limit.minimum, limit.maximum)):
                message = "`usual` works only among limits that are plain numbers."
                problems.error("dimension", limit.span, message)


def _check_contents(resolved: ResolvedEntry, book: Book, problems: Problems) -> None:
    """Checks what it has and offers, and then each entry as the block of an offer extends it."""
    for included in (*resolved.has, *resolved.brings):
        if book.entries[included.entry].sized and included.number is None:
            hint = f"Say how many models, as in `{included.word} 10 {included.entry.name}`."
            problems.error("meaning", included.span, f"{included.entry.name} is priced per model.", hint)
    _check_each_model(resolved, problems)
    _check_swaps(resolved, problems)
    for offer in resolved.offers:
        has = tuple(clause for clause in offer.block if isinstance(clause, clauses.Including))
        offers = tuple(clause for clause in offer.block if isinstance(clause, clauses.Offer))
        for choice in offer.choices if has or offers else ():
            taken = book.entries[choice.symbol]
            # The blocks of its own offers are checked in their turn. Following them here might never end.
            own = tuple(evolve(each, block=()) for each in taken.offers)
            _check_contents(evolve(taken, has=taken.has + has, offers=own + offers), book, problems)


def _check_swaps(resolved: ResolvedEntry, problems: Problems) -> None:
    swap_giving: dict[Symbol, clauses.Offer] = {}
    for offer in resolved.offers:
        if not (given_up := offer.given_up):
            continue
        if not any(included.entry is given_up.symbol for included in resolved.has):
            message = f"{resolved.symbol.name} has no {given_up.symbol.name} to swap."
            problems.error("no-target", given_up.span, message, f"Add `has {given_up.symbol.name}`.")
        for choice in offer.choices:
            if (other := swap_giving.setdefault(choice.symbol, offer)) is not offer:
                message = f"Two swaps give {choice.symbol.name}, and a roster could not say which it means."
                problems.error("clash", choice.span, message, related=[("the other", other.span)])


def _check_each_model(resolved: ResolvedEntry, problems: Problems) -> None:
    """A roster's `Bow` must mean one bow, or one for every model, whichever offer it is taken through."""
    per_model: dict[Symbol, clauses.Offer] = {}
    for offer in (offer for offer in resolved.offers if offer.each_model):
        per_model |= {choice.symbol: offer for choice in offer.choices}
        if resolved.symbol.sort != "unit":
            message = f"{resolved.symbol.name} is not a unit, so it has no models to buy for."
            problems.error("misplaced", offer.span, message, related=[("declared", resolved.symbol.span)])
    if not per_model:
        return
    for choice in (choice for offer in resolved.offers if not offer.each_model for choice in offer.choices):
        # An offer of a whole kind, such as an allowance of points, only counts what each model buys.
        if (other := per_model.get(choice.symbol)) and (other.when or choice.by is None):
            name = choice.symbol.name
            message = f"{name} is offered once for the unit here, but also for each of its models."
            hint = "Start both lines with `each model`, or neither."
            problems.error("clash", choice.span, message, hint, [("for each model", other.span)])


def _check_cycles(book: Book, problems: Problems) -> None:
    """An entry may not come with itself, through any chain of `has` and `brings`."""
    done: set[Symbol] = set()

    def follow(entry: Symbol, trail: tuple[Symbol, ...]) -> None:
        if entry in done:
            return
        for included in (*book.entries[entry].has, *book.entries[entry].brings):
            inner = included.entry
            if inner in trail:
                cycle = " → ".join(each.name for each in (*trail[trail.index(inner) :], inner))
                problems.error("cycle", included.span, f"{inner.name} comes with itself: {cycle}.")
            elif len(trail) > limits.NESTING:
                problems.error("too-big", included.span, limits.PICKS_TOO_DEEP)
            else:
                follow(inner, (*trail, inner))
        done.add(entry)

    for entry in book.entries:
        follow(entry, (entry,))


def check_conditional_kinds(blocks: list[ResolvedBlock], problems: Problems) -> None:
    """No offer may list a kind that has an `is … when`, or what is offered would depend on the roster."""
    found = [clause for block in blocks for clause in block.clauses]
    conditional = {label.symbol: label for label in labels_among(found, "is") if label.when}
    for clause in found:
        if isinstance(clause, clauses.Offer):
            found += clause.block
            for choice in clause.choices:
                if choice.symbol.sort == "kind" and (label := conditional.get(choice.symbol)):
                    message = f"{choice.symbol.name} is given under a condition, so no offer can list it."
                    problems.error("meaning", choice.span, message, related=[("the condition", label.span)])
