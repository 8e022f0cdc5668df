"""Offers and limits whose bounds cannot be met."""

from collections.abc import Iterator, Sequence
from math import inf

from attrs import frozen

from orbat.common.numbers import Exact, written
from orbat.common.problems import Problem
from orbat.common.spans import Span
from orbat.common.words import listed
from orbat.linting.survey import Survey, with_blocks
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Book, Sheet
from orbat.model.things import PLAIN, Thing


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
    banned = {
        thing: ban.span
        for ban in book.army.bans
        if not ban.when and isinstance(ban.picks, model.Named)
        for thing in ban.picks.things
    }
    rooms = _Rooms(survey, book, banned)
    for holder in (book.army, *book.sheets.values()):
        blocks = [each.block for each in with_blocks(holder.offers) if isinstance(each, clauses.Offer)]
        for beside in (holder.offers, *blocks) if rooms.in_army(holder).most else ():
            offers = [each for each in beside if isinstance(each, clauses.Offer) and not each.when]
            for offer in offers:
                if offer.must and (problem := _unmet(offer, offers, rooms, survey)):
                    yield problem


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
    def __init__(self, survey: Survey, book: Book, banned: dict[Thing, Span]) -> None:
        self._survey, self._book, self._banned = survey, book, banned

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
        rooms = [self._bounded_by(offer) for offer in others if _counts(offer, choice)]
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
