"""Rules that decide nothing, and shares of the points that cannot all be kept."""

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
from orbat.tools.lint.survey import Survey


def foregone_rules(survey: Survey) -> Iterator[Problem]:
    """A library's rule may well be idle in one book, so it counts only if it fails every army."""
    own = [each.replacement if isinstance(each, clauses.RuleChange) else each for each in survey.written]
    taken_in = [rule for rule in survey.ruleset.main.army.rules if not survey.owns(rule.span)]
    for rule in (*own, *taken_in):
        if not isinstance(rule, clauses.Rule):
            continue
        answer = survey.certainty.decide(rule.test)
        if answer and survey.owns(rule.span):
            message = f'"{rule.name}" is always true, so no roster can break it.'
            yield survey.warning("always-true", rule.span, message, _hint(rule, survey))
        elif answer is False and not rule.when:
            message = f'"{rule.name}" is always false, so it is broken wherever it applies.'
            yield survey.warning("always-false", rule.span, message, _hint(rule, survey))


def _hint(rule: clauses.Rule, survey: Survey) -> str:
    named = (node.symbols for node in model.everything_in(rule.test) if isinstance(node, model.Named))
    empty = sorted({symbol.name for symbols in named for symbol in symbols if survey.is_empty(symbol)})
    return f"No entry is of the kind {listed(empty, 'or')}." if empty else "Check its signs and its figures."


@frozen
class _Bound:
    rule: clauses.Rule
    claim: Claim
    categories: frozenset[Symbol]


def impossible_shares(survey: Survey) -> Iterator[Problem]:
    """Every point is charged to one category, so the least shares of separate categories add up."""
    leasts = [
        _Bound(rule, claim, _categories(claim, survey))
        for rule, claim in demands(survey.ruleset.main.army, survey)
        if claim.sign.sets_minimum and claim.bound > 0
    ]
    counted: list[_Bound] = []
    taken = set(survey.ruleset.second_categories)
    for bound in sorted(leasts, key=lambda each: -each.claim.bound):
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
        message = f"The least shares add up to more than the whole army: {parts}."
        related = [("and this", rule.span) for rule in dict.fromkeys(each.rule for each in counted)]
        yield survey.warning("shares", related[0][1], message, "Lower one of them.", related[1:])


def clashing_bounds(survey: Survey) -> Iterator[Problem]:
    """Two rules of the army or of one entry, with a least and a smaller most for the same figure."""
    book, told = survey.ruleset.main, set()
    for resolved in (each for each in (book.army, *book.entries.values()) if len(each.rules) > 1):
        earlier: dict[object, list[tuple[clauses.Rule, Claim]]] = {}
        for rule, claim in demands(resolved, survey):
            for other, said in earlier.setdefault(claim.unknown, []):
                cases = claim.unknown.cases({claim.bound, said.bound})
                can_agree = any(claim.holds_at(value) and said.holds_at(value) for value in cases)
                if other is not rule and not can_agree and (rule.span, other.span) not in told:
                    told.add((rule.span, other.span))
                    who = "army" if resolved is book.army else resolved.symbol.name
                    message = f'No {who} can keep both "{rule.name}" and "{other.name}".'
                    yield survey.warning("empty-range", rule.span, message, "", [("the other", other.span)])
            earlier[claim.unknown].append((rule, claim))


def demands(resolved: ResolvedEntry, survey: Survey) -> Iterator[tuple[clauses.Rule, Claim]]:
    """What its rules ask for in every roster."""
    for rule in resolved.rules:
        for test, guards in () if rule.advice or rule.when else requirements(rule.test):
            if not guards and isinstance(claim := survey.certainty.claim(test), Claim):
                yield rule, claim


def _categories(claim: Claim, survey: Survey) -> frozenset[Symbol]:
    """The categories, if the claim is about their share of the points."""
    match [survey.sums.figures[figure] for figure, _ in claim.unknown.terms]:
        case [model.Measure(what=Metric.COST, picks=model.Named(symbols=symbols)) as cost]:
            is_share = claim.unknown.share is not None and cost.dimension == POINTS
            if is_share and all(symbol.sort == "category" for symbol in symbols):
                return symbols
    return frozenset()


def _percent(share: Exact) -> str:
    return f"{format_number(share * 100)}%"
