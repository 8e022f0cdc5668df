"""Reports house rules and other changes that change nothing, so that nobody relies on one by mistake.

That includes a new rule, offer or price that lacks `replace`, so that an older one goes on applying instead.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import Literal

from orbat.base.numbers import Exact
from orbat.base.problems import Problem, Problems
from orbat.base.spans import Span
from orbat.base.text import fold, listed
from orbat.compiler.resolve.entries.book_builder import BookBuilder, entries_inside
from orbat.compiler.resolve.linking.games import UnloadedFiles
from orbat.compiler.resolve.linking.modules import Module, base_books, in_games_of
from orbat.compiler.resolve.statements.blocks import Block, ResolvedBlock
from orbat.compiler.resolve.statements.clauses import labels_among
from orbat.compiler.resolve.statements.rules import rules_among
from orbat.compiler.resolve.statements.top_level import ARMY
from orbat.compiler.resolve.validation.inner_options import options_changed
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import Choice, Clause, Cost, Offer, choice_groups, may_ignore_usual, uses_usual
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import Symbol

# Each clause of the house rules, with the place of its file in their order.
_HouseRules = Mapping[Clause, int]
_Order = Mapping[Span, int]
# For each book, its army and the entries that are validated.
_Books = Mapping[BookBuilder, list[ResolvedEntry]]

# What a new offer tries to do, which an older offer prevents.
_Attempt = Literal["raise the maximum", "list fewer", "change the price"]
_MESSAGES: dict[_Attempt, tuple[str, str]] = {
    "raise the maximum": (
        "An older offer still gives {names} a lower maximum than this.",
        "Offers add up. Write `replace` in front, to take that one's place.",
    ),
    "list fewer": (
        "An older offer already gives {names} all of this, and more.",
        "Offers add up. Write `replace` in front, or `may not take` for the rest.",
    ),
    "change the price": (
        "This price does not reach {names}, where a nearer offer sets its own.",
        "Add the line `no exceptions` to change it there too, or `keep exceptions` to leave it.",
    ),
}


def check_changes(
    blocks: list[ResolvedBlock],
    builders: list[BookBuilder],
    effective: set[Clause],
    unloaded: Mapping[Module, UnloadedFiles],
    problems: Problems,
) -> None:
    """Reports each house rule, and each clause that removes something, that found nothing to change."""
    if problems.failed:
        blocks = [block for block in blocks if not _depends_on_mistakes(block, builders)]
    bans: dict[tuple[Module, frozenset[Symbol]], clauses.Ban] = {}
    for block in blocks:
        target, elsewhere = block.target, unloaded[block.module]
        is_house_rule = block.amends and (block.module.is_house_rules or block.book is not None)
        # One name after `may not take` can stand for several entries, and it is enough that one is offered.
        withdrawn = {each.span for each in labels_among(block.clauses, "may not take") if each in effective}
        for clause in block.clauses:
            if clause in effective or not (is_house_rule or _removes_something(clause)):
                continue
            if clause.span in withdrawn:
                continue
            if isinstance(clause, clauses.Ban) and isinstance(clause.picks, model.Named):
                name, symbols = clause.span.text, clause.picks.symbols
                first = clause if clause.when else bans.setdefault((block.module, symbols), clause)
                if first is not clause:
                    related = [("first", first.span)]
                    problems.error("clash", clause.span, f"{name} is banned twice.", related=related)
                elif all(is_unused_kind(symbol, builders, elsewhere) for symbol in symbols):
                    message = f"No entry is of the kind {name}, so this bans nothing."
                    problems.error("no-effect", clause.span, message)
            elif _may_change_another_book(clause, target, elsewhere):
                continue
            elif isinstance(clause, clauses.Label) and clause.word == "is not":
                if not any(_would_be(clause.symbol, target, builder) for builder in builders):
                    message = f"{target.name} is no {clause.symbol.name} anyway."
                    problems.error("no-target", clause.span, message)
            elif target.sort == "kind" and not any(builder.members(target) for builder in builders):
                if is_house_rule and not (isinstance(clause, clauses.RuleChange) and clause.original):
                    message = f"No entry is of the kind {target.name}, so this changes nothing."
                    problems.error("no-effect", block.span, message)
            elif isinstance(clause, clauses.RuleChange):
                found = (builder.inheritance.clauses(target) for builder in builders)
                holding = (one for each in found for one in (*each.all(clauses.Rule), *each.all(Offer)))
                names = (rule.name for rule in rules_among(holding))
                message = f'{target.name} has no rule called "{clause.name}".'
                problem = Problem("no-target", message, clause.span)
                problems.add(problem.with_suggestion(clause.name, names, '"{}"'))
            else:
                problems.error("no-target", clause.span, *_message_and_hint(clause, target))


def _depends_on_mistakes(block: ResolvedBlock, builders: list[BookBuilder]) -> bool:
    """Its changes may seem to do nothing only because the line that they change could not be read."""
    related: list[Block] = [block]
    for inheritance in (builder.inheritance for builder in builders):
        related += [each for kind in inheritance.kinds(block.target) for each in inheritance.blocks(kind)]
    symbols = (symbol for module in block.module.includes for symbol in module.symbols.values())
    is_incomplete = any(each.module.incomplete or each.incomplete for each in related)
    return is_incomplete or any(symbol.sort == "unread" for symbol in symbols)


def _removes_something(clause: Clause) -> bool:
    match clause:
        case clauses.Label(word="is not" | "has no" | "may not take") | clauses.Offer(replaces=True):
            return True
    return isinstance(clause, clauses.RuleChange | clauses.Dropping)


def _may_change_another_book(clause: Clause, target: Symbol, unloaded: UnloadedFiles) -> bool:
    """A variant of a game is loaded with few of its books, and a line may be meant for one of the others."""
    # Several books of an import often share one unit, so another file with its name proves nothing.
    is_imported = target.is_entry and target.span.source.imported
    if isinstance(clause, clauses.RuleChange):
        return unloaded.has_rule(clause.name, target.name if is_imported else "")
    if is_imported:
        named = [clause.symbol] if isinstance(clause, clauses.Label) else options_changed(clause)
        if not any(any(unloaded.modules(f"{target.name} {each.name}")) for each in named):
            return False
    if target is not ARMY:
        return unloaded.has_entry_of(target.name)
    return unloaded.mentions(clause.symbol.name if isinstance(clause, clauses.Label) else "")


def is_unused_kind(symbol: Symbol, builders: Iterable[BookBuilder], unloaded: UnloadedFiles) -> bool:
    if symbol.sort != "kind" or any(each.membership.is_ever_given(symbol) for each in builders):
        return False
    return not unloaded.has_entry_of(symbol.name)


def _would_be(kind: Symbol, target: Symbol, builder: BookBuilder) -> bool:
    """Whether the target or one of its entries would be of that kind, if there were no `is not`."""
    waiting = [target, *builder.members(target)]
    for symbol in waiting:
        for block in builder.inheritance.blocks(symbol):
            labels = labels_among(block.kind_labels, "is")
            waiting += [label.symbol for label in labels if label.symbol not in waiting]
    return kind in waiting


def _message_and_hint(clause: Clause, target: Symbol) -> tuple[str, str]:
    name = "the army" if target is ARMY else target.name
    match clause:
        case clauses.Dropping():
            return f"{target.name} has no `{clause.word} {clause.span.text}` to drop.", ""
        case clauses.Limit() if uses_usual(clause):
            return f"{target.name} has no usual limit, so this changes nothing.", "Give it a number."
        case clauses.Label(word="may not take"):
            return f"No offer of {name} lists {clause.symbol.name}.", "To forbid it everywhere, use `ban`."
        case clauses.Label(word="has no"):
            return f"{target.name} does not come with {clause.symbol.name}.", ""
        case clauses.Offer():
            return f"No offer of {name} lists any of these.", "To add an offer, leave out `replace`."
    hint = f"To change every one of them, write `amend each {target.name}`."
    return f"Every {target.name} sets this in a nearer block, so this changes nothing.", hint


def check_new_categories(
    books: Collection[list[ResolvedEntry]], house_rules: Iterable[Clause], problems: Problems
) -> None:
    """`in` applies only to a pick at the top level or directly in a force, and `charged to` to the others."""
    if not (labels := set(labels_among(house_rules, "in", "charged to"))):
        return
    holders, seen = (each for each in chain(*books) if each.symbol.sort not in ("army", "force")), set[int]()
    nested = {entry for each in holders for entry in entries_inside(each, seen)}
    reached: set[clauses.Label] = set()
    effective: set[clauses.Label] = set()
    for book in books:
        forces = [each for each in book if each.symbol.sort in ("army", "force")]
        at_top = {choice.symbol for force in forces for offer in force.offers for choice in offer.choices}
        at_top |= {included.entry for force in forces for included in force.has}
        for resolved in book:
            entry = resolved.symbol
            reached.update(*resolved.categories, *resolved.charges)
            if entry.sort in ("unit", "force") or entry in at_top:
                effective.update(*resolved.categories)
            # At the top level, `charged to` also applies to an entry that may have no category.
            if entry in nested or all(label.when for label in chain(*resolved.categories)):
                effective.update(*resolved.charges)
    for label in (labels & reached) - effective:
        if label.word == "in":
            message = "`in` applies only to a pick at a roster's top level, so this changes nothing."
            problems.error("no-effect", label.span, message, f"Write `charged to {label.symbol.name}`.")
        else:
            message = "`charged to` applies only to a pick inside another pick, so this changes nothing."
            problems.error("no-effect", label.span, message, f"Write `in {label.symbol.name}`.")


def check_allied_rule_changes(
    blocks: list[ResolvedBlock], main: Module, books: list[BookBuilder], problems: Problems
) -> None:
    whole_armies = {book.entry(team).whole for book in books for team in book.teams}
    for block in blocks:
        if block.target is not ARMY or not block.book or block.book.symbol in whole_armies:
            continue
        if block.book not in (
            *main.includes,
            *base_books(block.module),
            *in_games_of(block.module, [block.book]),
        ):
            message = "An allied book's army-wide rules do not apply, so this changes nothing."
            problems.error("no-effect", block.span, message, "Put a rule in the block of the allies' force.")


def check_missing_replace(books: _Books, house_rules: _HouseRules, problems: Problems) -> None:
    if not house_rules:
        return
    # An entry holds copies of its offers, so those are recognised by their spans.
    order = {clause.span: place for clause, place in house_rules.items()}
    entries = list(chain(*books.values()))
    _check_new_costs(books, house_rules, order, problems)
    _check_new_offers(entries, order, problems)
    for resolved in entries:
        _check_new_rules(resolved, house_rules, problems)


def _check_new_rules(resolved: ResolvedEntry, house_rules: _HouseRules, problems: Problems) -> None:
    added = [rule for rule in resolved.rules if rule in house_rules]
    older = {fold(rule.name): rule for rule in resolved.rules if rule not in house_rules} if added else {}
    for rule in added:
        if old := older.get(fold(rule.name)):
            word, what = ("advice", "advice") if old.advice else ("rule", "a rule")
            message = f'There is already {what} called "{old.name}", which would still apply.'
            hint = f"Write `replace {word}` to take its place, or give this one another name."
            problems.error("duplicate", rule.span, message, hint, [("it is declared", old.span)])


def _check_new_costs(books: _Books, house_rules: _HouseRules, order: _Order, problems: Problems) -> None:
    """A new `cost` does not apply where an older offer gives the entry a price with `at`."""
    hidden: defaultdict[tuple[Cost, Symbol], list[tuple[Symbol, Choice]]] = defaultdict(list)
    if not any(isinstance(clause, Cost) for clause in house_rules):
        return
    for book, entries in books.items():
        for holder, offer in ((each.symbol, offer) for each in entries for offer in each.offers):
            is_priced = any(choice.price for choice, _ in choice_groups(offer))
            for choice in offer.choices if is_priced else ():
                costs = book.entry(choice.symbol).costs if choice.price and not choice.book else ()
                new = next(
                    (cost for cost in chain(*costs) if cost in house_rules and _is_unsettled(cost)), None
                )
                if new and order.get(offer.span, -1) < house_rules[new] and may_ignore_usual(choice.price):
                    hidden[new, choice.symbol].append((holder, choice))
    for (cost, entry), places in hidden.items():
        holders = listed(dict.fromkeys(holder.name for holder, _ in places))
        message = f"The new cost of {entry.name} does not reach {holders}, where an offer sets its own price."
        hint = "Add the line `no exceptions` to change it there too, or `keep exceptions` to leave it."
        related = tuple(dict.fromkeys(("the price is set", choice.span) for _, choice in places))
        problems.add(Problem("hidden-price", message, cost.span, hint, related, "warning"))


def _is_unsettled(clause: Clause) -> bool:
    return not (clause.house_rule and clause.house_rule.exceptions) and not (
        isinstance(clause, Cost) and clause.each
    )


def _check_new_offers(entries: list[ResolvedEntry], order: _Order, problems: Problems) -> None:
    """It is an error if the new offer is useless in every entry that has it, and otherwise a warning."""
    holders: defaultdict[Span, set[ResolvedEntry]] = defaultdict(set)
    prevented: defaultdict[tuple[Span, _Attempt], dict[ResolvedEntry, Span]] = defaultdict(dict)
    for resolved in entries:
        for offer in (offer for offer in resolved.offers if offer.span in order):
            holders[offer.span].add(resolved)
            for attempt, older in _prevented_attempts(offer, resolved, order):
                prevented[offer.span, attempt].setdefault(resolved, older.span)
    for (span, attempt), places in prevented.items():
        template, hint = _MESSAGES[attempt]
        message = template.format(names=listed(dict.fromkeys(each.symbol.name for each in places)))
        related = tuple(("the other offer", other) for other in dict.fromkeys(places.values()))
        if attempt == "change the price":
            problems.add(Problem("hidden-price", message, span, hint, related, "warning"))
        elif len(places) == len(holders[span]):
            problems.error("no-effect", span, message, hint, related)
        elif attempt == "raise the maximum":
            problems.add(Problem("no-effect", message, span, hint, related, "warning"))


def _prevented_attempts(new: Offer, holder: ResolvedEntry, order: _Order) -> Iterator[tuple[_Attempt, Offer]]:
    is_nearer = True
    for old in holder.offers:
        is_nearer &= old is not new
        if not old.when and order.get(old.span, -1) < order[new.span]:
            if attempt := _adds_nothing(new, old):
                yield attempt, old
            if is_nearer and _is_unsettled(new) and _hides_a_price(old, new):
                yield "change the price", old


def _adds_nothing(new: Offer, old: Offer) -> _Attempt | None:
    entries, old_entries = ({choice.symbol for choice in offer.choices} for offer in (new, old))
    priced = any(each.price or each.category for each in new.choices)
    if new.replaces or new.minimum or new.block or new.given_up or priced or not entries <= old_entries:
        return None
    if new.maximum and old.maximum and new.maximum.dimension != old.maximum.dimension:
        return None
    wanted, allowed = _total_maximum(new, len(entries)), _total_maximum(old, len(entries))
    if wanted is None or allowed is None:
        return None
    if wanted > allowed:
        return "raise the maximum"
    return "list fewer" if wanted == allowed and entries < old_entries else None


def _total_maximum(offer: Offer, entries: int) -> Exact | float | None:
    """Its maximum for this many of its entries together. None unless that is written as a number."""
    if offer.maximum is None:
        return math.inf
    if not isinstance(offer.maximum, model.Literal) or isinstance(offer.maximum.value, str):
        return None
    return offer.maximum.value * (entries if offer.apart else 1)


def _hides_a_price(nearer: Offer, new: Offer) -> bool:
    fixed = {(each.symbol, each.category) for each in nearer.choices if may_ignore_usual(each.price)}
    return any(each.price and (each.symbol, each.category) in fixed for each in new.choices)
