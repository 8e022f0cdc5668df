"""Reports house rules and other changes that change nothing, so that nobody relies on one by mistake."""

from collections.abc import Collection, Iterable
from itertools import chain

from orbat.base.problems import Problem, Problems
from orbat.compiler.resolve.entries.book_builder import BookBuilder, entries_inside
from orbat.compiler.resolve.entries.precedence import uses_usual
from orbat.compiler.resolve.linking.modules import Module, base_books
from orbat.compiler.resolve.statements.clauses import labels_among
from orbat.compiler.resolve.statements.rules import rules_among
from orbat.compiler.resolve.statements.top_level import ARMY, ResolvedBlock
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import Clause
from orbat.model.ruleset import Book
from orbat.model.symbols import Symbol


def check_changes(
    blocks: list[ResolvedBlock], builders: list[BookBuilder], effective: set[Clause], problems: Problems
) -> None:
    """Reports each house rule, and each clause that removes something, that found nothing to change."""
    if problems.failed:
        blocks = [block for block in blocks if not _depends_on_mistakes(block, builders)]
    bans: dict[tuple[Module, frozenset[Symbol]], clauses.Ban] = {}
    for block in blocks:
        target = block.target
        is_house_rule = block.amends and (block.module.is_house_rules or block.book is not None)
        for clause in block.clauses:
            if clause in effective or not (is_house_rule or _removes_something(clause)):
                continue
            if isinstance(clause, clauses.Ban) and isinstance(clause.picks, model.Named):
                name, symbols = clause.span.text, clause.picks.symbols
                first = clause if clause.when else bans.setdefault((block.module, symbols), clause)
                if first is not clause:
                    related = [("first", first.span)]
                    problems.error("clash", clause.span, f"{name} is banned twice.", related=related)
                elif all(_is_unused_kind(symbol, builders) for symbol in symbols):
                    message = f"No entry is of the kind {name}, so this bans nothing."
                    problems.error("no-effect", clause.span, message)
            elif isinstance(clause, clauses.Label) and clause.word == "is not":
                if not any(_would_be(clause.symbol, target, builder) for builder in builders):
                    message = f"{target.name} is no {clause.symbol.name} anyway."
                    problems.error("no-target", clause.span, message)
            elif target.sort == "kind" and not any(builder.members(target) for builder in builders):
                if is_house_rule and not (isinstance(clause, clauses.RuleChange) and clause.original):
                    message = f"No entry is of the kind {target.name}, so this changes nothing."
                    problems.error("no-effect", block.span, message)
            elif isinstance(clause, clauses.RuleChange):
                found = (each.clause for builder in builders for each in builder.inheritance.clauses(target))
                problem = Problem(
                    "no-target", f'{target.name} has no rule called "{clause.name}".', clause.span
                )
                problems.add(
                    problem.with_suggestion(clause.name, (rule.name for rule in rules_among(found)), '"{}"')
                )
            else:
                problems.error("no-target", clause.span, *_message_and_hint(clause, target))


def _depends_on_mistakes(block: ResolvedBlock, builders: list[BookBuilder]) -> bool:
    """Its changes may seem to do nothing only because the line that they change could not be read."""
    related = [block]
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


def _is_unused_kind(symbol: Symbol, builders: list[BookBuilder]) -> bool:
    """No entry has this kind, not even under a condition."""
    if symbol.sort != "kind" or any(builder.members(symbol) for builder in builders):
        return False
    found = (each.clause for b in builders for entry in b.entries for each in b.inheritance.clauses(entry))
    return not any(isinstance(each, clauses.Label) and each.symbol is symbol for each in found)


def _would_be(kind: Symbol, target: Symbol, builder: BookBuilder) -> bool:
    """Whether the target or one of its entries would be of that kind, if there were no `is not`."""
    waiting = [target, *builder.members(target)]
    for symbol in waiting:
        for block in builder.inheritance.blocks(symbol):
            labels = labels_among(block.clauses, "is")
            waiting += [label.symbol for label in labels if not label.when and label.symbol not in waiting]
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


def check_new_categories(books: Collection[Book], house_rules: Iterable[Clause], problems: Problems) -> None:
    """`in` applies only to a pick at the top level or directly in a force, and `charged to` to the others."""
    if not (labels := set(labels_among(house_rules, "in", "charged to"))):
        return
    entries = [resolved for book in books for resolved in book.entries.values()]
    nested = {entry for each in entries if each.symbol.sort != "force" for entry in entries_inside(each)}
    reached: set[clauses.Label] = set()
    effective: set[clauses.Label] = set()
    for book in books:
        forces = [book.army, *(each for each in book.entries.values() if each.symbol.sort == "force")]
        at_top = {choice.symbol for force in forces for offer in force.offers for choice in offer.choices}
        at_top |= {included.entry for force in forces for included in force.has}
        for entry, resolved in book.entries.items():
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
    blocks: list[ResolvedBlock], main: Module, books: Collection[Book], problems: Problems
) -> None:
    whole_armies = {book.entries[team].whole for book in books for team in book.teams}
    for block in blocks:
        if block.target is not ARMY or not block.book or block.book.symbol in whole_armies:
            continue
        if block.book not in (*main.includes, *base_books(block.module)):
            message = "An allied book's army-wide rules do not apply, so this changes nothing."
            problems.error("no-effect", block.span, message, "Put a rule in the block of the allies' force.")
