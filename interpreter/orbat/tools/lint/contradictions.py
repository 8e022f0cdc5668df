"""Finds rules, offers and limits that no roster can meet, and rules that no roster can break."""

from collections.abc import Iterator, Sequence
from math import inf

from attrs import field, frozen

from orbat.analysis.always_true_or_false import Claim
from orbat.analysis.availability import categories_everywhere, forbidden_by
from orbat.analysis.bounds import constant
from orbat.analysis.conditions import required_parts
from orbat.base.numbers import Exact, format_number
from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.base.text import listed
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import with_blocks
from orbat.model.operators import Metric, Sign
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import PLAIN, POINTS, Symbol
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


def impossible_shares(context: LintContext) -> Iterator[Problem]:
    """Each point is charged to one category, so the minimum shares of different categories add up."""
    counted: list[tuple[clauses.Rule, Claim]] = []
    parts, taken = [], set(context.ruleset.second_categories)
    for rule, claim in sorted(_demands(context.ruleset.main.army, context), key=lambda each: -each[1].bound):
        named = _minimum_of(claim, Metric.COST, POINTS, context)
        is_share = claim.unknown.share is not None and claim.bound > 0
        if is_share and named and taken.isdisjoint(named) and all(each.sort == "category" for each in named):
            counted.append((rule, claim))
            taken |= named
            share = f"{format_number(claim.bound * 100)}% {listed(sorted(each.name for each in named))}"
            parts.append(f"more than {share}" if claim.sign is Sign.MORE else share)
    total = sum(claim.bound for _, claim in counted)
    is_strict = any(claim.sign is Sign.MORE for _, claim in counted)
    if len(counted) > 1 and (total > 1 or (total == 1 and is_strict)):
        message = f"The minimum shares add up to more than the whole army: {' + '.join(parts)}."
        related = [("and this", rule.span) for rule in dict.fromkeys(rule for rule, _ in counted)]
        yield context.warning("shares", related[0][1], message, "Lower one of them.", related[1:])


def clashing_bounds(context: LintContext) -> Iterator[Problem]:
    """Two rules of the army or of one entry, where one's minimum is above the other's maximum."""
    book, reported = context.ruleset.main, set()
    for resolved in (each for each in context.main_entries if len(each.rules) > 1):
        earlier: dict[object, list[tuple[clauses.Rule, Claim]]] = {}
        for rule, claim in _demands(resolved, context):
            for other, said in earlier.setdefault(claim.unknown, []):
                cases = claim.unknown.cases({claim.bound, said.bound})
                can_agree = any(claim.holds_at(value) and said.holds_at(value) for value in cases)
                if other is not rule and not can_agree and (rule.span, other.span) not in reported:
                    reported.add((rule.span, other.span))
                    who = "army" if resolved is book.army else resolved.symbol.name
                    message = f'No {who} can keep both "{rule.name}" and "{other.name}".'
                    yield context.warning("empty-range", rule.span, message, "", [("the other", other.span)])
            earlier[claim.unknown].append((rule, claim))


def _demands(resolved: ResolvedEntry, context: LintContext) -> Iterator[tuple[clauses.Rule, Claim]]:
    """The comparisons that its rules require of every roster."""
    for rule in resolved.rules:
        for test in () if rule.advice or rule.when else required_parts(rule.test):
            if isinstance(claim := context.certainty.claim(test), Claim):
                yield rule, claim


def _minimum_of(claim: Claim, metric: Metric, dimension: str, context: LintContext) -> frozenset[Symbol]:
    """The names that it is about, if it sets a minimum for just this measure of them."""
    match [context.certainty.sums.figures[figure] for figure, _ in claim.unknown.terms]:
        case [model.Measure(picks=model.Named() as named) as measure] if claim.sign.sets_minimum:
            if (measure.what, measure.dimension) == (metric, dimension):
                return named.symbols
    return frozenset()


def empty_ranges(context: LintContext) -> Iterator[Problem]:
    for clause in context.written:
        if isinstance(clause, clauses.Offer | clauses.Limit) and clause.minimum and clause.maximum:
            minimum, maximum = clause.minimum, clause.maximum
            if context.certainty.decide(model.Comparison(clause.span, Sign.MORE, minimum, maximum)):
                message = f"The minimum, {minimum.span.text}, is above the maximum, {maximum.span.text}."
                span = minimum.span.to(maximum.span)
                yield context.warning("empty-range", span, message, "The minimum comes first.")


@frozen(order=True)
class _Allowed:
    """The most that can be taken, and the clauses that make it so."""

    maximum: Exact | float = inf
    reasons: tuple[Span, ...] = field(default=(), order=False)


def unmeetable_offers(context: LintContext) -> Iterator[Problem]:
    maximums = _Maximums(context)
    for holder in context.main_entries:
        blocks = [each.block for each in with_blocks(holder.offers) if isinstance(each, clauses.Offer)]
        for beside in (holder.offers, *blocks) if maximums.in_army(holder).maximum else ():
            offers = [each for each in beside if isinstance(each, clauses.Offer) and not each.when]
            for offer in offers:
                if offer.must and (problem := maximums.why_unmet(offer, offers)):
                    yield problem


def unmeetable_rules(context: LintContext) -> Iterator[Problem]:
    """An army-wide rule that asks for more of an entry than its limit or a ban lets in."""
    maximums = _Maximums(context)
    # Each whole army of a team has limits of its own.
    for rule, claim in () if context.ruleset.main.teams else _demands(context.ruleset.main.army, context):
        symbols = _minimum_of(claim, Metric.COUNT, PLAIN, context)
        found = [maximums.in_army(entry) for symbol in symbols if (entry := context.main_book_entry(symbol))]
        maximum = sum(allowed.maximum for allowed in found)
        is_short = maximum <= claim.bound if claim.sign is Sign.MORE else maximum < claim.bound
        if symbols and is_short and len(found) == len(symbols) and claim.unknown.share is None:
            assert not isinstance(maximum, float)
            names = listed(sorted(symbol.name for symbol in symbols), "or")
            at_most = f"at most {format_number(maximum)}" if maximum else "no"
            message = f'No army can keep "{rule.name}": {at_most} {names} can be taken.'
            related = [("because of", span) for allowed in found for span in allowed.reasons]
            yield context.warning("empty-range", rule.span, message, "", related)


class _Maximums:
    def __init__(self, context: LintContext) -> None:
        self._context, self._book = context, context.ruleset.main
        self._categories = categories_everywhere(context.ruleset)

    def in_army(self, resolved: ResolvedEntry) -> _Allowed:
        if cause := forbidden_by(resolved, self._context.ruleset, self._categories[resolved]):
            return _Allowed(0, (cause,))
        if resolved.limits and not (limit := resolved.limits[0][0]).when:
            return self._bounded_by(limit)
        return _Allowed()

    def why_unmet(self, offer: clauses.Offer, offers: list[clauses.Offer]) -> Problem | None:
        minimum = constant(offer.minimum)
        if not (minimum and offer.minimum) or (not offer.choices and not self._context.whole):
            return None
        others = [each for each in offers if each is not offer]
        apart = [([choice], minimum) for choice in offer.choices] if offer.apart else []
        for group, needed in [*apart, (list(offer.choices), minimum * (len(apart) or 1))]:
            allowed = self._under_holder(group, others)
            counts = offer.minimum.dimension == PLAIN and not offer.given_up
            if allowed.maximum < needed if counts else not allowed.maximum:
                assert not isinstance(allowed.maximum, float)
                names = listed((choice.symbol.name for choice in group), "or")
                if not group:
                    why = "no entry is of the kind or category that it lists"
                elif allowed.maximum:
                    at_most = format_number(allowed.maximum)
                    why = f"it needs {format_number(needed)} of {names}, and at most {at_most} can be taken"
                else:
                    why = f"no {names} can be taken"
                related = [("because of", span) for span in dict.fromkeys(allowed.reasons)]
                message = f"This offer cannot be met: {why}."
                return self._context.warning("cannot-be-met", offer.span, message, "", related)
        return None

    def _under_holder(self, choices: Sequence[clauses.Choice], others: list[clauses.Offer]) -> _Allowed:
        """Every offer that lists an entry counts it, so another offer of the holder may lower the maximum."""
        each_alone = [self._one(choice, others) for choice in choices]
        reasons = tuple(span for allowed in each_alone for span in allowed.reasons)
        together = _Allowed(sum(allowed.maximum for allowed in each_alone), reasons)
        shared = [
            self._bounded_by(offer)
            for offer in others
            if choices and not offer.apart and all(_counts(offer, choice) for choice in choices)
        ]
        return min([together, *shared])

    def _one(self, choice: clauses.Choice, others: list[clauses.Offer]) -> _Allowed:
        book = self._context.ruleset.books[choice.book] if choice.book else self._book
        maximums = [self.in_army(book.entries[choice.symbol])]
        for offer in (each for each in others if _counts(each, choice)):
            fit = self._context.affordable(choice, offer)
            maximums.append(self._bounded_by(offer) if fit is None else _Allowed(fit, (offer.span,)))
        return min(maximums)

    def _bounded_by(self, clause: clauses.Limit | clauses.Offer) -> _Allowed:
        maximum = constant(clause.maximum)
        if clause.maximum is None or maximum is None or clause.maximum.dimension != PLAIN:
            return _Allowed()
        return _Allowed(max(maximum, 0), (clause.span,))


def _counts(offer: clauses.Offer, choice: clauses.Choice) -> bool:
    return not offer.given_up and any(
        each.symbol is choice.symbol and each.category in (None, choice.category) for each in offer.choices
    )
