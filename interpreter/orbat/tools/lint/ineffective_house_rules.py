"""Finds house rules that only repeat what the book already says."""

from collections.abc import Hashable, Iterator
from itertools import filterfalse

from orbat.analysis.linear_sums import Sums, identity
from orbat.base.problems import Problem
from orbat.compiler.resolve.statements.blocks import ResolvedBlock
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import with_blocks
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import Symbol
from orbat.tools.lint.context import LintContext

# The field of a resolved entry in which each sort of clause ends up. In the first, it replaces the old one.
_REPLACING = {"Cost": "costs", "Limit": "limits", "in": "categories", "charged to": "charges"}
_ADDING = {"Offer": "offers", "Rule": "rules", "Ban": "bans", "Show": "shows", "note": "notes"}


def ineffective_changes(context: LintContext, before: LintContext) -> Iterator[Problem]:
    changes = _Amendments(context, before)
    for block in changes.blocks:
        for clause in block.clauses:
            if changes.has_no_effect(clause, block.target):
                message = f"This changes nothing: {before.ruleset.main.symbol.name} says the same without it."
                yield context.warning("no-change", clause.span, message, "Check its figures, or take it out.")


class _Amendments:
    def __init__(self, context: LintContext, before: LintContext) -> None:
        self.blocks = [each for each in context.resolution.blocks if each.amends and context.owns(each.span)]
        self._before, self._sums = before.ruleset, Sums()
        self._old = {_key(resolved): resolved for resolved in before.entries}
        self._reached: dict[Symbol, list[ResolvedEntry]] = {}
        for resolved in context.entries:
            if resolved.symbol.is_entry or resolved is context.ruleset.main.army:
                for symbol in (resolved.symbol, *resolved.kinds):
                    self._reached.setdefault(symbol, []).append(resolved)
        self._amending: dict[Symbol, list[ResolvedBlock]] = {}
        for block in self.blocks:
            self._amending.setdefault(block.target, []).append(block)

    def has_no_effect(self, clause: clauses.Clause, target: Symbol) -> bool:
        pairs = [(resolved, self._old.get(_key(resolved))) for resolved in self._reached.get(target, ())]
        answers = [self._repeats(clause, new, old) if old else False for new, old in pairs]
        return True in answers and False not in answers

    def _repeats(self, clause: clauses.Clause, new: ResolvedEntry, old: ResolvedEntry) -> bool | None:
        """Whether the clause says what the old entry did. None if it does not apply to this entry."""
        aspect, signature = _aspect(clause), self._sums.signature
        match clause:
            case clauses.RuleChange(replacement=clauses.Rule(span=span)):
                found = [each for each in with_blocks((*new.rules, *new.offers)) if each.span == span]
                return all(map(self._restates, found)) if found else None
            case clauses.SetSetting():
                fixed = {identity(each.symbol): each.default for each in self._before.settings if each.fixed}
                return fixed.get(identity(clause.setting)) == clause.value
            case clauses.Text(word="aka"):
                return clause.text in old.akas
            case clauses.Label(word="is", when=None):
                had = identity(clause.symbol) in map(identity, old.kinds)
                return had and all(self._same(part, new, old) for part in _REPLACING.values())
            case clauses.Limit(minimum=None, maximum=None) if not old.limits:
                return self._is_only_change(clause, new)
            case clauses.Rule() if self._is_said_already(clause, new, old):
                return True
            case clauses.SetLimit():
                return list(map(signature, new.set_limits)) == list(map(signature, old.set_limits))
            case clauses.ProfileValue() if self._is_only_change(clause, new):
                now = [signature(each) for each in new.profile if _aspect(each) == aspect]
                return now == [signature(each) for each in old.profile if _aspect(each) == aspect]
        if aspect in _REPLACING:
            return self._is_only_change(clause, new) and self._same(_REPLACING[aspect], new, old)
        if aspect in _ADDING:
            added = {signature(each) for each in getattr(new, _ADDING[aspect]) if each.span == clause.span}
            return added <= set(map(signature, getattr(old, _ADDING[aspect]))) if added else None
        return False

    def _is_said_already(self, rule: clauses.Rule, new: ResolvedEntry, old: ResolvedEntry) -> bool:
        """Whether the book already has the same rule under another name."""
        signature = self._sums.signature
        kept = set(map(signature, old.rules))
        return any(
            signature(each) in kept and not each.when and each.advice == rule.advice
            for each in new.rules
            if signature(each.test) == signature(rule.test)
        )

    def _restates(self, rule: clauses.Clause) -> bool:
        if not (isinstance(rule, clauses.Rule) and (old := rule.replaces)):
            return False
        same_words = rule.say in ("", old.say) and rule.citation in ("", old.citation)
        same_test = self._sums.signature(rule.test) == self._sums.signature(old.test)
        return same_words and same_test and rule.advice == old.advice

    def _is_only_change(self, clause: clauses.Clause, resolved: ResolvedEntry) -> bool:
        """Whether no other amendment changes the same thing. If one does, this may be an exception to it."""
        return not any(
            other is not clause and _aspect(other) in (_aspect(clause), "is", "is not")
            for symbol in (resolved.symbol, *resolved.kinds)
            for block in self._amending.get(symbol, ())
            for other in block.clauses
        )

    def _same(self, part: str, new: ResolvedEntry, old: ResolvedEntry) -> bool:
        def said(resolved: ResolvedEntry) -> list[list[int]]:
            tiers = (list(filterfalse(self._says_usual, tier)) for tier in getattr(resolved, part))
            return [list(map(self._sums.signature, tier)) for tier in tiers if tier]

        return said(new) == said(old)

    def _says_usual(self, clause: clauses.Clause) -> bool:
        if not isinstance(clause, clauses.Cost) or len(clause.price) != len(self._before.currencies):
            return False
        return all(
            self._sums.of(price) == self._sums.of(model.Usual(price.span, currency))
            for currency, price in clause.price.items()
        )


def _aspect(clause: clauses.Clause) -> str:
    if isinstance(clause, clauses.ProfileValue):
        return f"stat {clause.stat.name}"
    return getattr(clause, "word", type(clause).__name__)


def _key(resolved: ResolvedEntry) -> Hashable:
    return identity(resolved.book), identity(resolved.symbol)
