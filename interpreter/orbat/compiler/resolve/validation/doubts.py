"""Warns of clauses that cannot do what they seem to say.

None is an error, because a rulebook that once loaded must go on loading. But a warning alone would let an
illegal army pass, so each comes with a test for the rosters that it leaves undecided.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.compiler.resolve.entries.strictness import is_proportional
from orbat.compiler.resolve.linking.games import UnloadedFiles
from orbat.compiler.resolve.linking.modules import Module, base_books, games_of
from orbat.compiler.resolve.statements.blocks import ResolvedBlock
from orbat.compiler.resolve.statements.top_level import ARMY
from orbat.compiler.resolve.validation.charged_elsewhere import missed_in_other_categories
from orbat.compiler.resolve.validation.no_effect import is_unused_kind
from orbat.compiler.resolve.validation.own_kinds import missed_own_kinds
from orbat.compiler.resolve.validation.unlikely_counts import UnlikelyCounts
from orbat.model import expressions as model
from orbat.model.clauses import (
    Clause,
    Cost,
    Including,
    Limit,
    Rule,
    Show,
    Unlock,
    expressions_of,
    uses_usual,
    with_blocks,
)
from orbat.model.operators import Anchor, Connective, Metric, Narrowing, Sign
from orbat.model.ruleset import Doubt, ResolvedEntry
from orbat.model.symbols import PLAIN, POINTS, Symbol


class DoubtFinder:
    """`books` has the entries that are validated, and its first book is the roster's own."""

    def __init__(
        self,
        books: Mapping[BookBuilder, list[ResolvedEntry]],
        blocks: list[ResolvedBlock],
        main: Module,
        unloaded: Mapping[Module, UnloadedFiles],
    ) -> None:
        self._books, self._main, self._unloaded = books, main, unloaded
        # The standard library is written for any game, and an import says what its data says.
        self._blocks = [
            block
            for block in blocks
            if not (block.span.source.imported or block.span.source.name.startswith("std/"))
        ]
        self._modules = {block.span.source: block.module for block in self._blocks}
        # Each of the author's clauses that is in force, and the entries that have it.
        self._holders: defaultdict[Clause, list[ResolvedEntry]] = defaultdict(list)
        for resolved in chain(*books.values()) if self._blocks else ():
            if resolved.symbol is not ARMY or resolved.book is main.symbol:
                found = chain(
                    resolved.rules,
                    resolved.unlocks,
                    resolved.offers,
                    resolved.has,
                    *resolved.costs,
                    *resolved.limits,
                )
                for clause in with_blocks(found):
                    if clause.span.source in self._modules:
                        self._holders[clause].append(resolved)

    def find(self) -> Iterator[Doubt]:
        for block in self._blocks:
            if block.target.sort == "kind" and not block.each:
                yield from self._hidden_in_every_entry(block)
                yield from self._rules_of_unused_kind(block)
            for show in (each for each in block.clauses if isinstance(each, Show)):
                yield from (
                    Doubt(problem, _never(show)) for problem, _ in missed_own_kinds(show, self._books)
                )
        unlikely_counts = UnlikelyCounts(self._books)
        for clause, holders in self._holders.items():
            if isinstance(clause, Including):
                yield from _model_for_each_model(clause, holders)
            elif isinstance(clause, Cost):
                yield from self._discount_as_price(clause, holders)
            elif isinstance(clause, Rule | Unlock):
                yield from self._unused_kinds_in(clause, holders)
            for problem, test in chain(
                unlikely_counts.find(clause, holders),
                missed_own_kinds(clause, self._books),
                missed_in_other_categories(clause, self._books),
            ):
                yield Doubt(problem, _anywhere(test, clause, holders))
            yield from self._missing_limits(clause, holders)

    def _hidden_in_every_entry(self, block: ResolvedBlock) -> Iterator[Doubt]:
        """A plain default that no entry needs is harmless. A surcharge or a special case is not."""
        kind = block.target
        for clause in block.clauses if not (block.amends and block.module.is_house_rules) else ():
            is_cost = isinstance(clause, Cost) and not clause.each and (clause.when or uses_usual(clause))
            if not (is_cost or (isinstance(clause, Limit) and clause.when)):
                continue
            if clause.house_rule and clause.house_rule.exceptions:
                continue
            members = [
                book.entry(each)
                for book in self._books
                for each in book.members(kind)
                if clause.house_rule or not _is_left_to_house_rules(clause, block, book.entry(each), book)
            ]
            reached = [each for each in members if _has_clause_at(clause.span, each)]
            # Doubling the price of an entry that is free does not count as reaching it.
            if len(reached) == len(members) or any(not _is_free(each, clause) for each in reached):
                continue
            test = _anywhere(None, clause, (each for each in members if each not in reached))
            # A roster is checked again without the exceptions to a variant's clause, which is more exact.
            yield Doubt(_hidden(clause, kind), _never(clause) if clause.house_rule else test)

    def _discount_as_price(self, cost: Cost, holders: list[ResolvedEntry]) -> Iterator[Doubt]:
        """A house rule's `cost -20 points`, for an entry whose price the book does not make negative."""
        if not (cost.house_rule and _is_negative(cost)):
            return
        builders = {book.book: book for book in self._books}
        for resolved in holders:
            older = builders[resolved.book].inheritance.clauses(resolved.symbol).all(Cost)
            in_book = [each for each in older if not each.house_rule]
            if in_book and not any(map(_is_negative, in_book)):
                amount = cost.price[POINTS].span.text.lstrip("-− ")
                message = "This makes the price negative. It does not take anything off the old one."
                hint = f"Write `usual - {amount}`. For a negative price, write `0 points - {amount}`."
                yield Doubt(_warning("meaning", message, cost.span, hint), _anywhere(None, cost, [resolved]))

    def _rules_of_unused_kind(self, block: ResolvedBlock) -> Iterator[Doubt]:
        rules = [each for each in block.clauses if isinstance(each, Rule)]
        if rules and self._is_unused(block.target, block.module):
            for rule in rules:
                test = model.Truth(rule.span, not rule.advice)
                yield Doubt(_unused_kind(block.target, rule.span), test)

    def _unused_kinds_in(self, rule: Rule | Unlock, holders: list[ResolvedEntry]) -> Iterator[Doubt]:
        """Any pick may be one that should have had the kind, so all that the rule is about is in doubt."""
        module = self._modules[rule.span.source]
        test = rule.test if isinstance(rule, Rule) else rule.grant
        named = (node for node in model.everything_in(test) if isinstance(node, model.Named))
        for node in sorted(named, key=lambda node: node.span.start):
            kinds = [each for each in node.symbols if each.span.source.name]
            is_written_here = kinds and node.span.source is rule.span.source
            if is_written_here and all(self._is_unused(each, module) for each in kinds):
                yield Doubt(_unused_kind(kinds[0], node.span), _anywhere(None, rule, holders))

    def _is_unused(self, kind: Symbol, module: Module) -> bool:
        return self._knows_every_entry(module) and is_unused_kind(kind, self._books, self._unloaded[module])

    def _knows_every_entry(self, module: Module) -> bool:
        """A library, or a variant for books that are not loaded, may be about entries of another book."""
        loaded = {book.book for book in self._books}
        bases = base_books(module) if module.role == "variant" else []
        return module is self._main or bool(
            (bases or games_of(module)) and all(each.symbol in loaded for each in bases)
        )

    def _missing_limits(self, clause: Clause, holders: list[ResolvedEntry]) -> Iterator[Doubt]:
        """Without a limit, what is spent stands in for it, and an army is always within that."""
        limits = (
            each
            for each in model.everything_in(*expressions_of(clause))
            if isinstance(each, model.AgreedLimit)
        )
        for currency in sorted({each.dimension for each in limits} - {POINTS}):
            set_limits = (each for resolved in chain(*self._books.values()) for each in resolved.set_limits)
            if any(each.value.dimension == currency for each in set_limits):
                continue
            span = clause.span
            message = f"This needs the {currency} limit, which the rulebook does not set."
            hint = (
                f"Write `set {currency} limit: …` in the rulebook, or `{currency}: …` in the roster's header."
            )
            spent = model.Measure(span, currency, Metric.COST, model.Place(span, Anchor.ARMY))
            spends = model.Comparison(span, Sign.UNEQUAL, spent, model.Literal(span, currency, 0))
            yield Doubt(
                _warning("no-limit", message, span, hint), _anywhere(spends, clause, holders), currency
            )


def _model_for_each_model(has: Including, holders: list[ResolvedEntry]) -> Iterator[Doubt]:
    """Each of them would count as a model of the unit, and so help it to its minimum size."""
    sized = [each for each in holders if each.sized and has in each.has]
    if sized and has.entry.sort in ("model", "unit") and not has.each_model:
        name, unit = has.entry.name, sized[0].symbol.name
        message = f"{unit} is priced per model, so this gives every one of its models a {name}."
        hint = (
            f"For one in the unit, write `must take {name} at 0 points` and `default {name}`. "
            f"For one each, write `each model has {name}`."
        )
        this = model.Place(has.span, Anchor.THIS)
        count = model.Measure(
            has.span,
            PLAIN,
            Metric.COUNT,
            model.Narrowed(has.span, Narrowing.OWN, model.Named(has.span, frozenset([has.entry])), this),
        )
        several = model.Comparison(
            has.span, Sign.MORE, count, model.Literal(has.span, PLAIN, has.number or 1)
        )
        yield Doubt(_warning("meaning", message, has.span, hint), _anywhere(several, has, sized))


def _is_negative(cost: Cost) -> bool:
    """Whether its points are a number with a minus sign in front."""
    return POINTS in cost.price and bool(
        re.fullmatch(r"[-−] ?[\d.]+( points?)?", cost.price[POINTS].span.text)
    )


def _has_clause_at(span: Span, resolved: ResolvedEntry) -> bool:
    return any(each.span == span for each in chain(*resolved.costs, *resolved.limits))


def _is_left_to_house_rules(
    clause: Clause, block: ResolvedBlock, resolved: ResolvedEntry, book: BookBuilder
) -> bool:
    """It is no fault of the book if a variant gave the entry the kind, or has overruled the clause."""
    tiers = resolved.costs if isinstance(clause, Cost) else resolved.limits
    if not tiers or _has_clause_at(clause.span, resolved):
        return False
    deciding = tiers[-1][0]
    is_overruled = deciding.house_rule or deciding in block.clauses
    return bool(is_overruled or book.inheritance.house_rule_giving(resolved.symbol, block.target))


def _is_free(resolved: ResolvedEntry, clause: Clause) -> bool:
    if not (isinstance(clause, Cost) and is_proportional(clause) and clause in chain(*resolved.costs)):
        return False
    return all(map(is_proportional, chain(*resolved.costs)))


def _anywhere(
    test: model.Condition | None, clause: Clause, holders: Iterable[ResolvedEntry]
) -> model.Condition:
    """Whether the clause applies, and the test holds, at some pick of the holders. Advice decides nothing."""
    span, symbols = clause.span, frozenset(each.symbol for each in holders)
    if isinstance(clause, Rule) and clause.advice:
        return _never(clause)
    parts = tuple(filter(None, (clause.when, test)))
    holds = model.Logic(span, Connective.AND, parts) if parts else model.Truth(span, True)
    return (
        holds if ARMY in symbols else model.Exists(span, model.Where(span, model.Named(span, symbols), holds))
    )


def _never(clause: Clause) -> model.Condition:
    return model.Truth(clause.span, False)


def _hidden(clause: Clause, kind: Symbol) -> Problem:
    if isinstance(clause, Cost):
        line = f"each costs {clause.span.text.removeprefix('cost').strip()}"
        message = f"Every {kind.name} that has a price has its own, which comes before this."
        return _warning("no-effect", message, clause.span, f"To make it apply to them all, write `{line}`.")
    message = f"Every {kind.name} has its own limit, which comes before this."
    return _warning("no-effect", message, clause.span, f"Put it under `amend each {kind.name}`.")


def _unused_kind(kind: Symbol, span: Span) -> Problem:
    message = f"No entry is of the kind {kind.name}, so this rule cannot do what it says."
    hint = f"Add `is {kind.name}` to the entries that are meant, or take {kind.name} out of the rule."
    return _warning("always-0", message, span, hint)


def _warning(code: str, message: str, span: Span, hint: str) -> Problem:
    return Problem(code, message, span, hint, severity="warning")
