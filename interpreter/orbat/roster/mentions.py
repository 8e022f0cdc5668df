"""One mention of an entry on a line: its name with the counts before and after it."""

from collections.abc import Callable, Sequence

from attrs import define

from orbat.common.words import listed
from orbat.roster.doubts import Doubt, quoted
from orbat.roster.figures import Count, count_at
from orbat.roster.matching import Match, told_apart
from orbat.roster.orders import Order
from orbat.roster.tokens import Tokens

_ARTICLES = ("a", "an", "the")
_MOST_IN_FRONT = 3


@define
class Mention:
    """The name is the tokens from `start` to the match's end, and `counts` stand before it."""

    start: int
    counts: list[Count]
    match: Match

    @property
    def fit(self) -> int:
        return self.match.end


def openings(tokens: Tokens, at: int) -> list[tuple[int, list[Count]]]:
    """Where the name may begin. A number is tried as part of a name before it is taken for a count."""
    found: list[tuple[int, list[Count]]] = [(at, [])]
    counts: list[Count] = []
    for _ in range(_MOST_IN_FRONT):
        if count := count_at(tokens, at, in_front=True):
            if count.end == at + 2 and tokens.keys[at] != "x":
                # The x of `2 X Wings` or the Strong of `5 Strong Men` may begin the name.
                found.append((at + 1, [*counts, Count(count.number, False, at + 1)]))
            at, counts = count.end, [*counts, count]
        elif tokens.keys[at] in _ARTICLES:
            at += 1
        else:
            break
        found.append((at, counts))
    return found


def mention(
    starts: Sequence[tuple[int, list[Count]]], look_up: Callable[[int], Match | None]
) -> Mention | None:
    for start, counts in starts:
        if match := look_up(start):
            return Mention(start, counts, match)
    return None


def order_for(found: Mention, tokens: Tokens, line: int) -> tuple[Order, int]:
    """Also gives the place after the last count."""
    options, at = found.match.options, found.match.end
    if len(options) > 1:
        names = told_apart(options)
        written = quoted(tokens.written(found.start, at))
        raise Doubt(f"{written} could be {listed(names, 'or')}. Which is meant?", "ambiguous")
    order, counts = Order(options[0], line), list(found.counts)
    while len(counts) < _MOST_IN_FRONT and (count := count_at(tokens, at, in_front=False)):
        at = count.end
        counts.append(count)
    if any(count.number == 0 for count in counts):
        raise Doubt(f"0 {order.option.name} is nothing. Give a number, or take it out.")
    if len(counts) == 1:
        order.number = counts[0].number
    elif counts:
        order.copies, order.number = _copies_and_number(counts, len(found.counts), order)
    return order, at


def _copies_and_number(counts: list[Count], in_front: int, order: Order) -> tuple[int, int]:
    first, second, *more = counts
    name = order.option.name
    if not more and first.times and in_front == 2:
        return first.number, second.number
    if not more and order.option.sheet.sized and first.times != second.times:
        copies, size = (first, second) if first.times else (second, first)
        # In `20x Samurai (190)` the bracket is hardly twenty units' size.
        if copies.number < min(size.number, 5):
            return copies.number, size.number
    numbers = listed(str(count.number) for count in counts)
    several = f" For several units write `2x 10 {name}`." if order.option.sheet.sized else ""
    raise Doubt(f"{name} has the numbers {numbers}. Which is how many? Write `pts` after a price.{several}")
