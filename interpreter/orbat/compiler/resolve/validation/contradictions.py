"""Reports clauses that make sense alone, but not together with the rest of their entry."""

from itertools import chain

from attrs import evolve

from orbat.base import limits
from orbat.base.problems import Problem, Problems
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.compiler.resolve.statements.block_index import BlockIndex
from orbat.compiler.resolve.statements.blocks import ResolvedBlock
from orbat.compiler.resolve.statements.clauses import labels_among
from orbat.compiler.resolve.statements.top_level import ARMY
from orbat.model import clauses
from orbat.model.clauses import uses_usual
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import PLAIN, POINTS, Symbol


def check_entries(entries: list[ResolvedEntry], book: BookBuilder, problems: Problems) -> None:
    for resolved in entries:
        _check_costs_and_limits(resolved, problems)
        _check_contents(resolved, book, problems)
        for label in resolved.conditional_kinds:
            kind = label.symbol
            blocks = [block for block in book.inheritance.blocks(kind) if not block.is_empty]
            if blocks and isinstance(first := blocks[0], ResolvedBlock) and first.amends:
                message = f"Some entries are {kind.name} only under a condition, which rules this out."
                hint = f"Write `amend each {kind.name}`."
                problems.error("meaning", first.span, message, hint, [("the condition", label.span)])
            elif blocks:
                message = f"{kind.name} has clauses of its own, so nothing can be it under a condition."
                hint = "Declare a kind with no block, and put the condition on those clauses."
                problems.error("meaning", label.span, message, hint, [("declared", kind.span)])
    _check_indented_units(entries, problems)
    _check_cycles([each.symbol for each in entries if each.symbol is not ARMY], book, problems)


def _check_indented_units(entries: list[ResolvedEntry], problems: Problems) -> None:
    """Warns of a unit that is declared inside another only because it is indented too far."""
    by_symbol = {each.symbol: each for each in entries}
    for resolved in entries:
        unit, owner = resolved.symbol, resolved.symbol.owner
        if not (owner and owner in by_symbol and unit.sort == owner.sort == "unit" and resolved.categories):
            continue
        if not any(_may_hold(holder, unit) for holder in chain([by_symbol[owner]], entries)):
            name = unit.span.text
            message = f"No roster can have {unit.name}, because it is indented under {owner.name}."
            hint = f"Start `unit {name}` at the left edge. If it is an option, add `may take {name}`."
            problems.add(Problem("never-offered", message, unit.span, hint, severity="warning"))


def _may_hold(holder: ResolvedEntry, entry: Symbol) -> bool:
    found = list(clauses.with_blocks((*holder.has, *holder.brings, *holder.offers)))
    offers = tuple(each for each in found if isinstance(each, clauses.Offer))
    is_included = any(isinstance(each, clauses.Including) and each.entry is entry for each in found)
    return is_included or evolve(holder, offers=offers).lists(entry)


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


def _check_contents(resolved: ResolvedEntry, book: BookBuilder, problems: Problems) -> None:
    """Checks what it has and offers, and then each entry as the block of an offer extends it."""
    for included in (*resolved.has, *resolved.brings):
        if book.entry(included.entry).sized and included.number is None:
            hint = f"Say how many models, as in `{included.word} 10 {included.entry.name}`."
            problems.error("meaning", included.span, f"{included.entry.name} is priced per model.", hint)
    _check_each_model(resolved, problems)
    _check_swaps(resolved, problems)
    for offer in resolved.offers:
        has = tuple(clause for clause in offer.block if isinstance(clause, clauses.Including))
        offers = tuple(clause for clause in offer.block if isinstance(clause, clauses.Offer))
        for choice in offer.choices if has or offers else ():
            taken = book.entry(choice.symbol)
            # The blocks of its own offers are checked in their turn. Following them here might never end.
            own = tuple(evolve(each, block=()) for each in taken.offers)
            _check_contents(evolve(taken, has=taken.has + has, offers=own + offers), book, problems)


def _check_swaps(resolved: ResolvedEntry, problems: Problems) -> None:
    swap_giving: dict[Symbol, clauses.Offer] = {}
    overlap = clauses.lists_an_entry_twice(offer for offer in resolved.offers if offer.given_up)
    for offer in resolved.offers:
        if not (given_up := offer.given_up):
            continue
        if not any(included.entry is given_up.symbol for included in resolved.has):
            message = f"{resolved.symbol.name} has no {given_up.symbol.name} to swap."
            problems.error("no-target", given_up.span, message, f"Add `has {given_up.symbol.name}`.")
        for choice in offer.choices if overlap else ():
            if (other := swap_giving.setdefault(choice.symbol, offer)) is not offer:
                message = f"Two swaps give {choice.symbol.name}, and a roster could not say which it means."
                problems.error("clash", choice.span, message, related=[("the other", other.span)])


def _check_each_model(resolved: ResolvedEntry, problems: Problems) -> None:
    """A roster's `Bow` must mean one bow, or one for every model, whichever offer it is taken through."""
    for_each_model = [offer for offer in resolved.offers if offer.each_model]
    for offer in for_each_model:
        if resolved.symbol.sort != "unit":
            message = f"{resolved.symbol.name} is not a unit, so it has no models to buy for."
            problems.error("misplaced", offer.span, message, related=[("declared", resolved.symbol.span)])
    if not for_each_model or not clauses.lists_an_entry_twice(resolved.offers):
        return
    per_model = {choice.symbol: offer for offer in for_each_model for choice in offer.choices}
    for choice in (choice for offer in resolved.offers if not offer.each_model for choice in offer.choices):
        # An offer of a whole kind, such as an allowance of points, only counts what each model buys.
        if (other := per_model.get(choice.symbol)) and (other.when or choice.by is None):
            name = choice.symbol.name
            message = f"{name} is offered once for the unit here, but also for each of its models."
            hint = "Start both lines with `each model`, or neither."
            problems.error("clash", choice.span, message, hint, [("for each model", other.span)])


def _check_cycles(entries: list[Symbol], book: BookBuilder, problems: Problems) -> None:
    """An entry may not come with itself, through any chain of `has` and `brings`."""
    done: set[Symbol] = set()

    def follow(entry: Symbol, trail: dict[Symbol, clauses.Including]) -> None:
        """`trail` has the entries that lead here, each with its clause that does so."""
        if entry in done:
            return
        for included in (*book.entry(entry).has, *book.entry(entry).brings):
            longer = trail | {entry: included}
            if included.entry in longer:
                _report_cycle(included.entry, longer, problems)
            elif len(longer) > limits.NESTING:
                problems.error("too-big", included.span, limits.PICKS_TOO_DEEP)
            else:
                follow(included.entry, longer)
        done.add(entry)

    for entry in entries:
        follow(entry, {})


def _report_cycle(entry: Symbol, trail: dict[Symbol, clauses.Including], problems: Problems) -> None:
    """Starts from the one declared first, so that the message is the same wherever the cycle was entered."""
    cycle = list(trail)[list(trail).index(entry) :]
    start = cycle.index(min(cycle, key=lambda each: each.span.start))
    cycle = cycle[start:] + cycle[:start]
    names = " → ".join(each.name for each in (*cycle, cycle[0]))
    problems.error("cycle", trail[cycle[-1]].span, f"{cycle[0].name} comes with itself: {names}.")


def check_conditional_kinds(index: BlockIndex, problems: Problems) -> None:
    """No offer may list a kind that has an `is … when`, or what is offered would depend on the roster."""
    found = [clause for block in index.resolved for clause in block.clauses]
    found += _deferred_counterparts(found, index)
    conditional = {label.symbol: label for label in labels_among(found, "is") if label.when}
    for clause in found:
        if isinstance(clause, clauses.Offer):
            found += clause.block
            for choice in clause.choices:
                if choice.symbol.sort == "kind" and (label := conditional.get(choice.symbol)):
                    message = f"{choice.symbol.name} is given under a condition, so no offer can list it."
                    problems.error("meaning", choice.span, message, related=[("the condition", label.span)])


def _deferred_counterparts(found: list[clauses.Clause], index: BlockIndex) -> list[clauses.Clause]:
    """The deferred lines that offer a kind which these give under a condition, or the other way round."""
    given = [label.symbol for label in labels_among(found, "is") if label.when]
    offers = (each for each in clauses.with_blocks(found) if isinstance(each, clauses.Offer))
    offered = [choice.symbol for offer in offers for choice in offer.choices if choice.symbol.sort == "kind"]
    blocks = [block for kind in dict.fromkeys(given) for block in index.deferred_naming("offer", kind.name)]
    blocks += [
        block for kind in dict.fromkeys(offered) for block in index.deferred_naming("is when", kind.name)
    ]
    return [clause for block in blocks for clause in block.clauses]
