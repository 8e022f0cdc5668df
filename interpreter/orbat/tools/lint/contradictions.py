"""Finds rules that are always true or always false, and rules that contradict each other."""

from collections.abc import Iterator

from attrs import frozen

from orbat.analysis.certainty import Claim
from orbat.analysis.conditions import requirements
from orbat.base.numbers import Exact, format_number
from orbat.base.problems import Problem
from orbat.base.text import listed
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Metric, Sign
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import POINTS, Symbol
from orbat.tools.lint.context import LintContext


def constant_rules(context: LintContext) -> Iterator[Problem]:
    """A library's rule may have no effect in one book, so it is reported only if every army breaks it."""
    own = [each.replacement if isinstance(each, clauses.RuleChange) else each for each in context.written]
    taken_in = [rule for rule in context.ruleset.main.army.rules if not context.owns(rule.span)]
    for rule in (*own, *taken_in):
        if not isinstance(rule, clauses.Rule):
            continue
        answer = context.certainty.decide(rule.test)
        if answer and context.owns(rule.span):
            message = f'"{rule.name}" is always true, so no roster can break it.'
            yield context.warning("always-true", rule.span, message, _hint(rule, context))
        elif answer is False and not rule.when:
            message = f'"{rule.name}" is always false, so it is broken wherever it applies.'
            yield context.warning("always-false", rule.span, message, _hint(rule, context))


def _hint(rule: clauses.Rule, context: LintContext) -> str:
    named = (node.symbols for node in model.everything_in(rule.test) if isinstance(node, model.Named))
    empty = sorted({symbol.name for symbols in named for symbol in symbols if context.is_empty(symbol)})
    return f"No entry is of the kind {listed(empty, 'or')}." if empty else "Check its signs and its figures."


@frozen
class _MinimumShare:
    rule: clauses.Rule
    claim: Claim
    categories: frozenset[Symbol]


def impossible_shares(context: LintContext) -> Iterator[Problem]:
    """Each point is charged to one category, so the minimum shares of different categories add up."""
    minimums = [
        _MinimumShare(rule, claim, _categories(claim, context))
        for rule, claim in demands(context.ruleset.main.army, context)
        if claim.sign.sets_minimum and claim.bound > 0
    ]
    counted: list[_MinimumShare] = []
    taken = set(context.ruleset.second_categories)
    for bound in sorted(minimums, key=lambda each: -each.claim.bound):
        if bound.categories and taken.isdisjoint(bound.categories):
            counted.append(bound)
            taken |= bound.categories
    total = sum(bound.claim.bound for bound in counted)
    if len(counted) > 1 and (
        total > 1 or (total == 1 and any(each.claim.sign is Sign.MORE for each in counted))
    ):
        parts = " + ".join(
            f"{'more than ' * (each.claim.sign is Sign.MORE)}{_percent(each.claim.bound)} "
            + listed(sorted(symbol.name for symbol in each.categories))
            for each in counted
        )
        message = f"The minimum shares add up to more than the whole army: {parts}."
        related = [("and this", rule.span) for rule in dict.fromkeys(each.rule for each in counted)]
        yield context.warning("shares", related[0][1], message, "Lower one of them.", related[1:])


def clashing_bounds(context: LintContext) -> Iterator[Problem]:
    """Two rules of the army or of one entry, where one's minimum is above the other's maximum."""
    book, reported = context.ruleset.main, set()
    for resolved in (each for each in (book.army, *book.entries.values()) if len(each.rules) > 1):
        earlier: dict[object, list[tuple[clauses.Rule, Claim]]] = {}
        for rule, claim in demands(resolved, context):
            for other, said in earlier.setdefault(claim.unknown, []):
                cases = claim.unknown.cases({claim.bound, said.bound})
                can_agree = any(claim.holds_at(value) and said.holds_at(value) for value in cases)
                if other is not rule and not can_agree and (rule.span, other.span) not in reported:
                    reported.add((rule.span, other.span))
                    who = "army" if resolved is book.army else resolved.symbol.name
                    message = f'No {who} can keep both "{rule.name}" and "{other.name}".'
                    yield context.warning("empty-range", rule.span, message, "", [("the other", other.span)])
            earlier[claim.unknown].append((rule, claim))


def demands(resolved: ResolvedEntry, context: LintContext) -> Iterator[tuple[clauses.Rule, Claim]]:
    """The comparisons that its rules require of every roster."""
    for rule in resolved.rules:
        for test, guards in () if rule.advice or rule.when else requirements(rule.test):
            if not guards and isinstance(claim := context.certainty.claim(test), Claim):
                yield rule, claim


def _categories(claim: Claim, context: LintContext) -> frozenset[Symbol]:
    """The categories, if the claim is about their share of the points."""
    match [context.sums.figures[figure] for figure, _ in claim.unknown.terms]:
        case [model.Measure(what=Metric.COST, picks=model.Named(symbols=symbols)) as cost]:
            is_share = claim.unknown.share is not None and cost.dimension == POINTS
            if is_share and all(symbol.sort == "category" for symbol in symbols):
                return symbols
    return frozenset()


def _percent(share: Exact) -> str:
    return f"{format_number(share * 100)}%"
