"""Offers and limits whose bounds cannot be met."""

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
from orbat.tools.lint.rules import demands
from orbat.tools.lint.survey import Survey, with_blocks


def empty_ranges(survey: Survey) -> Iterator[Problem]:
    for clause in survey.written:
        if isinstance(clause, clauses.Offer | clauses.Limit) and clause.minimum and clause.maximum:
            minimum, maximum = clause.minimum, clause.maximum
            if survey.certainty.decide(model.Comparison(clause.span, Sign.MORE, minimum, maximum)):
                message = f"The least, {minimum.span.text}, is above the most, {maximum.span.text}."
                yield survey.warning(
                    "empty-range", minimum.span.to(maximum.span), message, "The least comes first."
                )


@frozen
class _Room:
    """How many can be taken at most, and the lines that make it so."""

    maximum: Exact | float = inf
    reasons: tuple[Span, ...] = ()


def unmeetable_offers(survey: Survey) -> Iterator[Problem]:
    book = survey.ruleset.main
    rooms = _Rooms(survey)
    for holder in (book.army, *book.entries.values()):
        blocks = [each.block for each in with_blocks(holder.offers) if isinstance(each, clauses.Offer)]
        for beside in (holder.offers, *blocks) if rooms.in_army(holder).maximum else ():
            offers = [each for each in beside if isinstance(each, clauses.Offer) and not each.when]
            for offer in offers:
                if offer.must and (problem := _unmet(offer, offers, rooms, survey)):
                    yield problem


def unmeetable_rules(survey: Survey) -> Iterator[Problem]:
    """An army-wide rule that asks for more of an entry than its limit or a ban lets in."""
    rooms = _Rooms(survey)
    # Each whole army of a team has limits of its own.
    for rule, claim in () if survey.ruleset.main.teams else demands(survey.ruleset.main.army, survey):
        match [survey.sums.figures[figure] for figure, _ in claim.unknown.terms]:
            case [model.Measure(what=Metric.COUNT, picks=model.Named(symbols=symbols))] if (
                claim.sign.sets_minimum
            ):
                sheets = [resolved for symbol in symbols if (resolved := survey.sole_sheet(symbol))]
                found = [rooms.in_army(resolved) for resolved in sheets]
                maximum = sum(room.maximum for room in found)
                is_short = maximum <= claim.bound if claim.sign is Sign.MORE else maximum < claim.bound
                if is_short and len(sheets) == len(symbols) and claim.unknown.share is None:
                    assert not isinstance(maximum, float)
                    names = listed(sorted(symbol.name for symbol in symbols), "or")
                    allowed = f"at most {format_number(maximum)}" if maximum else "no"
                    message = f'No army can keep "{rule.name}": {allowed} {names} can be taken.'
                    related = [("because of", span) for room in found for span in room.reasons]
                    yield survey.warning("empty-range", rule.span, message, "", related)


def _unmet(
    offer: clauses.Offer, offers: list[clauses.Offer], rooms: "_Rooms", survey: Survey
) -> Problem | None:
    minimum = constant(offer.minimum)
    if not (minimum and offer.minimum) or (not offer.choices and not survey.whole):
        return None
    others = [each for each in offers if each is not offer]
    apart = [[choice] for choice in offer.choices] if offer.apart else []
    for group, needed in [
        *((each, minimum) for each in apart),
        (list(offer.choices), minimum * (len(apart) or 1)),
    ]:
        room = rooms.under_holder(group, others)
        counts = offer.minimum.dimension == PLAIN and not offer.given_up
        if room.maximum < needed if counts else not room.maximum:
            assert not isinstance(room.maximum, float)
            names = listed((choice.symbol.name for choice in group), "or")
            if not group:
                why = "no entry is of the kind or category that it lists"
            elif room.maximum:
                why = (
                    f"it needs {format_number(needed)} of {names}, "
                    f"and at most {format_number(room.maximum)} can be taken"
                )
            else:
                why = f"no {names} can be taken"
            related = [("because of", span) for span in dict.fromkeys(room.reasons)]
            return survey.warning(
                "cannot-be-met", offer.span, f"This offer cannot be met: {why}.", "", related
            )
    return None


class _Rooms:
    def __init__(self, survey: Survey) -> None:
        self._survey, self._book = survey, survey.ruleset.main
        self._categories = categories_everywhere(survey.ruleset)

    def in_army(self, resolved: ResolvedEntry) -> _Room:
        if cause := forbidden_by(resolved, self._survey.ruleset, self._categories[resolved]):
            return _Room(0, (cause,))
        if resolved.limits and not (limit := resolved.limits[0][0]).when:
            return self._bounded_by(limit)
        return _Room()

    def under_holder(self, choices: Sequence[clauses.Choice], others: list[clauses.Offer]) -> _Room:
        """Every offer that lists a pick counts it, so another of the holder's offers may leave less room."""
        each_alone = [self._one(choice, others) for choice in choices]
        together = _Room(
            sum(room.maximum for room in each_alone),
            tuple(span for room in each_alone for span in room.reasons),
        )
        shared = [
            self._bounded_by(offer)
            for offer in others
            if choices and not offer.apart and all(_counts(offer, choice) for choice in choices)
        ]
        return min([together, *shared], key=lambda room: room.maximum)

    def _one(self, choice: clauses.Choice, others: list[clauses.Offer]) -> _Room:
        book = self._survey.ruleset.books[choice.book] if choice.book else self._book
        rooms = []
        for offer in (each for each in others if _counts(each, choice)):
            fit = self._survey.affordable(choice, offer)
            rooms.append(self._bounded_by(offer) if fit is None else _Room(fit, (offer.span,)))
        return min([self.in_army(book.entries[choice.symbol]), *rooms], key=lambda room: room.maximum)

    def _bounded_by(self, clause: clauses.Limit | clauses.Offer) -> _Room:
        maximum = constant(clause.maximum)
        if clause.maximum is None or maximum is None or clause.maximum.dimension != PLAIN:
            return _Room()
        return _Room(max(maximum, 0), (clause.span,))


def _counts(offer: clauses.Offer, choice: clauses.Choice) -> bool:
    return not offer.given_up and any(
        each.symbol is choice.symbol and each.category in (None, choice.category) for each in offer.choices
    )
