"""How far an army is from the draft, and so from what a player would field. No rule depends on it."""

from collections.abc import Iterator

from orbat.roster.writer import how_many
from orbat.tools.solve.draft.equipment import is_heading
from orbat.tools.solve.encode.candidates import holds_units
from orbat.tools.solve.encode.decision_variables import Wish
from orbat.tools.solve.encode.linear import ONE, ZERO, Amount, one_if, total
from orbat.tools.solve.encode.roster_model import Space
from orbat.tools.solve.layout import Layout
from orbat.tools.solve.search.edit_distance import Lines

# What each departure costs.
_ADVICE, _EDITED_LINE = 2000, 500
_MISSING_UNIT, _OTHER_UNIT, _FURTHER_COPY = 100, 120, 60
_MISSING_OPTION, _OTHER_OPTION = 12, 40
_WHOLE_SIZE = 100
_USUAL_SIZE = 15


def distaste(space: Space, layout: Layout) -> Amount:
    advice = total(one_if(~each) for each in space.advice) * _ADVICE
    return total(
        [advice, Lines(space, layout).changed * _EDITED_LINE, *_departures(space.wishes.root, space)]
    )


def _departures(holder: Wish, space: Space) -> Iterator[Amount]:
    algebra = space.algebra
    for wish in holder.inner:
        candidate, there = wish.candidate, one_if(wish.there)
        item, sized = candidate.item, candidate.option.resolved.sized
        is_unit = candidate.compiled.is_unit and holds_units(holder.candidate.compiled)
        if candidate.wanted and not candidate.compiled.is_force:
            yield (one_if(holder.there) - there) * (_MISSING_UNIT if is_unit else _MISSING_OPTION)
        elif candidate.apart:
            yield there * _EDITED_LINE
        elif not item:
            yield there * (_OTHER_UNIT if is_unit else _OTHER_OPTION)
        count = how_many(item) if item and not candidate.option.per_model else candidate.wanted or 1
        if count > 1:
            yield from _astray(wish.count, there, count, space)
        else:
            yield (_plain(wish.count) - there) * (_FURTHER_COPY + _OTHER_UNIT * is_unit)
        yield wish.place
        if sized:
            yield from _astray(
                wish.size, there, (item and item.number) or candidate.size or _USUAL_SIZE, space
            )
        if (candidate.compiled.is_force or is_heading(candidate.option)) and wish.inner and not item:
            yield one_if(algebra.all([wish.there, *(~each.there for each in wish.inner)])) * (
                _ADVICE if candidate.compiled.is_force else _OTHER_OPTION
            )
        yield from _departures(wish, space)


def _astray(number: Amount, there: Amount, wanted: int, space: Space) -> Iterator[Amount]:
    """A model or two matter little, and twice the size or half of it a great deal."""
    algebra, off = space.algebra, _plain(number) - there * wanted
    far = algebra.number(0, max(0, algebra.bounds(number)[1], wanted))
    algebra.insist(distance := algebra.distance(off), far + ONE * (wanted // 4))
    yield distance * max(3, _WHOLE_SIZE // wanted)
    yield far * max(10, 3 * _WHOLE_SIZE // wanted)


def _plain(amount: Amount) -> Amount:
    return Amount(amount.base, amount.terms) if amount is not ZERO else ZERO
