"""Offers and limits whose bounds cannot be met."""

from collections.abc import Iterator, Sequence
from math import inf

from attrs import frozen

from orbat.base.numbers import Exact, written
from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.base.text import listed
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Sheet
from orbat.model.symbols import PLAIN
from orbat.tools.lint.rules import demands
from orbat.tools.lint.survey import Survey, with_blocks


def empty_ranges(survey: Survey) -> Iterator[Problem]:
    for clause in survey.written:
        if isinstance(clause, clauses.Offer | clauses.Limit) and clause.least and clause.most:
            least, most = clause.least, clause.most
            if survey.certainty.decide(model.Comparison(clause.span, ">", least, most)):
                message = f"The least, {least.span.text}, is above the most, {most.span.text}."
                yield survey.warning(
                    "empty-range", least.span.to(most.span), message, "The least comes first."
                )


@frozen
class _Room:
    """How many can be taken at most, and the lines that make it so."""

    most: Exact | float = inf
    reasons: tuple[Span, ...] = ()


def unmeetable_offers(survey: Survey) -> Iterator[Problem]:
    book = survey.ruleset.main
    rooms = _Rooms(survey)
    for holder in (book.army, *book.sheets.values()):
        blocks = [each.block for each in with_blocks(holder.offers) if isinstance(each, clauses.Offer)]
        for beside in (holder.offers, *blocks) if rooms.in_army(holder).most else ():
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
            case [model.Measure(what="count", picks=model.Named(things=things))] if claim.sign in "≥>=":
                sheets = [sheet for thing in things if (sheet := survey.sole_sheet(thing))]
                found = [rooms.in_army(sheet) for sheet in sheets]
                most = sum(room.most for room in found)
                is_short = most <= claim.bound if claim.sign == ">" else most < claim.bound
                if is_short and len(sheets) == len(things) and claim.unknown.share is None:
                    assert not isinstance(most, float)
                    names = listed(sorted(thing.name for thing in things), "or")
                    allowed = f"at most {written(most)}" if most else "no"
                    message = f'No army can keep "{rule.name}": {allowed} {names} can be taken.'
                    related = [("because of", span) for room in found for span in room.reasons]
                    yield survey.warning("empty-range", rule.span, message, "", related)


def _unmet(
    offer: clauses.Offer, offers: list[clauses.Offer], rooms: "_Rooms", survey: Survey
) -> Problem | None:
    least = survey.sums.constant(offer.least)
    if not (least and offer.least) or (not offer.choices and not survey.whole):
        return None
    others = [each for each in offers if each is not offer]
    apart = [[choice] for choice in offer.choices] if offer.apart else []
    for group, needed in [
        *((each, least) for each in apart),
        (list(offer.choices), least * (len(apart) or 1)),
    ]:
        room = rooms.under_holder(group, others)
        counts = offer.least.dimension == PLAIN and not offer.given_up
        if room.most < needed if counts else not room.most:
            assert not isinstance(room.most, float)
            names = listed((choice.thing.name for choice in group), "or")
            if not group:
                why = "no entry is of the kind or category that it lists"
            elif room.most:
                why = f"it needs {written(needed)} of {names}, and at most {written(room.most)} can be taken"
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
        self._banned = {
            thing: ban.span
            for ban in self._book.army.bans
            if not ban.when and isinstance(ban.picks, model.Named)
            for thing in ban.picks.things
        }

    def in_army(self, sheet: Sheet) -> _Room:
        for thing in (sheet.thing, *sheet.kinds):
            if thing in self._banned:
                return _Room(0, (self._banned[thing],))
        if sheet.limits and not (limit := sheet.limits[0][0]).when:
            return self._bounded_by(limit)
        return _Room()

    def under_holder(self, choices: Sequence[clauses.Choice], others: list[clauses.Offer]) -> _Room:
        """Every offer that lists a pick counts it, so another of the holder's offers may leave less room."""
        each_alone = [self._one(choice, others) for choice in choices]
        together = _Room(
            sum(room.most for room in each_alone), tuple(span for room in each_alone for span in room.reasons)
        )
        shared = [
            self._bounded_by(offer)
            for offer in others
            if choices and not offer.apart and all(_counts(offer, choice) for choice in choices)
        ]
        return min([together, *shared], key=lambda room: room.most)

    def _one(self, choice: clauses.Choice, others: list[clauses.Offer]) -> _Room:
        book = self._survey.ruleset.books[choice.book] if choice.book else self._book
        rooms = []
        for offer in (each for each in others if _counts(each, choice)):
            fit = self._survey.affordable(choice, offer)
            rooms.append(self._bounded_by(offer) if fit is None else _Room(fit, (offer.span,)))
        return min([self.in_army(book.sheets[choice.thing]), *rooms], key=lambda room: room.most)

    def _bounded_by(self, clause: clauses.Limit | clauses.Offer) -> _Room:
        most = self._survey.sums.constant(clause.most)
        if clause.most is None or most is None or clause.most.dimension != PLAIN:
            return _Room()
        return _Room(max(most, 0), (clause.span,))


def _counts(offer: clauses.Offer, choice: clauses.Choice) -> bool:
    return not offer.given_up and any(
        each.thing is choice.thing and each.category in (None, choice.category) for each in offer.choices
    )
