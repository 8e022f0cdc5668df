"""Finds offers, limits and rules whose minimum can never be met."""

from collections.abc import Iterator, Sequence
from math import inf

from attrs import frozen

from orbat.analysis.availability import categories_everywhere, forbidden_by
from orbat.analysis.bounds import constant
from orbat.base.numbers import Exact, format_number
from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.base.text import listed
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Metric, Sign
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import PLAIN
from orbat.tools.lint.context import LintContext, with_blocks
from orbat.tools.lint.contradictions import demands


def empty_ranges(context: LintContext) -> Iterator[Problem]:
    for clause in context.written:
        if isinstance(clause, clauses.Offer | clauses.Limit) and clause.minimum and clause.maximum:
            minimum, maximum = clause.minimum, clause.maximum
            if context.certainty.decide(model.Comparison(clause.span, Sign.MORE, minimum, maximum)):
                message = f"The minimum, {minimum.span.text}, is above the maximum, {maximum.span.text}."
                yield context.warning(
                    "empty-range", minimum.span.to(maximum.span), message, "The minimum comes first."
                )


@frozen
class _Allowed:
    """The most that can be taken, and the clauses that make it so."""

    maximum: Exact | float = inf
    reasons: tuple[Span, ...] = ()


def unmeetable_offers(context: LintContext) -> Iterator[Problem]:
    book = context.ruleset.main
    maximums = _Maximums(context)
    for holder in (book.army, *book.entries.values()):
        blocks = [each.block for each in with_blocks(holder.offers) if isinstance(each, clauses.Offer)]
        for beside in (holder.offers, *blocks) if maximums.in_army(holder).maximum else ():
            offers = [each for each in beside if isinstance(each, clauses.Offer) and not each.when]
            for offer in offers:
                if offer.must and (problem := _unmet(offer, offers, maximums, context)):
                    yield problem


def unmeetable_rules(context: LintContext) -> Iterator[Problem]:
    """An army-wide rule that asks for more of an entry than its limit or a ban lets in."""
    maximums = _Maximums(context)
    # Each whole army of a team has limits of its own.
    for rule, claim in () if context.ruleset.main.teams else demands(context.ruleset.main.army, context):
        match [context.sums.figures[figure] for figure, _ in claim.unknown.terms]:
            case [model.Measure(what=Metric.COUNT, picks=model.Named(symbols=symbols))] if (
                claim.sign.sets_minimum
            ):
                entries = [resolved for symbol in symbols if (resolved := context.main_book_entry(symbol))]
                found = [maximums.in_army(resolved) for resolved in entries]
                maximum = sum(allowed.maximum for allowed in found)
                is_short = maximum <= claim.bound if claim.sign is Sign.MORE else maximum < claim.bound
                if is_short and len(entries) == len(symbols) and claim.unknown.share is None:
                    assert not isinstance(maximum, float)
                    names = listed(sorted(symbol.name for symbol in symbols), "or")
                    at_most = f"at most {format_number(maximum)}" if maximum else "no"
                    message = f'No army can keep "{rule.name}": {at_most} {names} can be taken.'
                    related = [("because of", span) for allowed in found for span in allowed.reasons]
                    yield context.warning("empty-range", rule.span, message, "", related)


def _unmet(
    offer: clauses.Offer, offers: list[clauses.Offer], maximums: "_Maximums", context: LintContext
) -> Problem | None:
    minimum = constant(offer.minimum)
    if not (minimum and offer.minimum) or (not offer.choices and not context.whole):
        return None
    others = [each for each in offers if each is not offer]
    apart = [[choice] for choice in offer.choices] if offer.apart else []
    for group, needed in [
        *((each, minimum) for each in apart),
        (list(offer.choices), minimum * (len(apart) or 1)),
    ]:
        allowed = maximums.under_holder(group, others)
        counts = offer.minimum.dimension == PLAIN and not offer.given_up
        if allowed.maximum < needed if counts else not allowed.maximum:
            assert not isinstance(allowed.maximum, float)
            names = listed((choice.symbol.name for choice in group), "or")
            if not group:
                why = "no entry is of the kind or category that it lists"
            elif allowed.maximum:
                why = (
                    f"it needs {format_number(needed)} of {names}, "
                    f"and at most {format_number(allowed.maximum)} can be taken"
                )
            else:
                why = f"no {names} can be taken"
            related = [("because of", span) for span in dict.fromkeys(allowed.reasons)]
            return context.warning(
                "cannot-be-met", offer.span, f"This offer cannot be met: {why}.", "", related
            )
    return None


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

    def under_holder(self, choices: Sequence[clauses.Choice], others: list[clauses.Offer]) -> _Allowed:
        """Every offer that lists an entry counts it, so another offer of the holder may lower the maximum."""
        each_alone = [self._one(choice, others) for choice in choices]
        together = _Allowed(
            sum(allowed.maximum for allowed in each_alone),
            tuple(span for allowed in each_alone for span in allowed.reasons),
        )
        shared = [
            self._bounded_by(offer)
            for offer in others
            if choices and not offer.apart and all(_counts(offer, choice) for choice in choices)
        ]
        return min([together, *shared], key=lambda allowed: allowed.maximum)

    def _one(self, choice: clauses.Choice, others: list[clauses.Offer]) -> _Allowed:
        book = self._context.ruleset.books[choice.book] if choice.book else self._book
        maximums = []
        for offer in (each for each in others if _counts(each, choice)):
            fit = self._context.affordable(choice, offer)
            maximums.append(self._bounded_by(offer) if fit is None else _Allowed(fit, (offer.span,)))
        return min(
            [self.in_army(book.entries[choice.symbol]), *maximums], key=lambda allowed: allowed.maximum
        )

    def _bounded_by(self, clause: clauses.Limit | clauses.Offer) -> _Allowed:
        maximum = constant(clause.maximum)
        if clause.maximum is None or maximum is None or clause.maximum.dimension != PLAIN:
            return _Allowed()
        return _Allowed(max(maximum, 0), (clause.span,))


def _counts(offer: clauses.Offer, choice: clauses.Choice) -> bool:
    return not offer.given_up and any(
        each.symbol is choice.symbol and each.category in (None, choice.category) for each in offer.choices
    )
