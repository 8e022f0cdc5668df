"""Tells a count from a price where the layout does not, as in `Cannon - 3` and `Samurai (190)`."""

from orbat.base.numbers import Exact, divide, format_number
from orbat.base.text import listed
from orbat.engine.entries import Option
from orbat.engine.picks import TICKS
from orbat.roster.counts_and_prices import WrittenCount, WrittenPrice
from orbat.roster.questions import UnclearError, not_understood

SMALLEST_BARE_PRICE = 10
_FEW_UNITS = 5
_GROUPED_PRICE = 1000


def copies_and_number(
    counts: list[WrittenCount], in_front: int, name: str, has_size: bool
) -> tuple[int, int | None]:
    """The 2 and the 15 of `2x 15 Samurai`. The first `in_front` of the counts stand before the name."""
    if any(count.number == 0 for count in counts):
        raise UnclearError(f"0 {name} is nothing. Give a number, or take it out.")
    if not counts:
        return 1, None
    if len(counts) == 1:
        return (counts[0].number, None) if counts[0].units else (1, counts[0].number)
    first, second, *more = counts
    if not more and (first.units or (first.times and in_front == 2)):
        return first.number, second.number
    if not more and has_size and first.times != second.times:
        copies, size = (first, second) if first.times else (second, first)
        # In `20x Samurai (190)` the bracket is hardly the size of twenty units.
        if copies.number < min(size.number, _FEW_UNITS):
            return copies.number, size.number
    numbers = listed(str(count.number) for count in counts)
    several = f" For several units write `2x 10 {name}`." if has_size else ""
    raise UnclearError(
        f"{name} has the numbers {numbers}. Which is how many? Write `pts` after a price.{several}"
    )


def basic_cost(option: Option, number: int | None) -> Exact | None:
    """The cost without any options. None where a number after the name could well be a count."""
    if option.per_model or (option.resolved.sized and number is None):
        return None
    return divide((option.prices[0] or 0) * (number or 1), TICKS)


def looks_like_price(number: Exact, cost: Exact | None) -> bool:
    """Whether a bare number is so near to the cost that it cannot be meant as a count."""
    if not isinstance(number, int):
        return True
    return cost is not None and number >= SMALLEST_BARE_PRICE and 2 * number >= cost


def check_price(price: WrittenPrice, cost: Exact | None, is_counted: bool) -> None:
    """Asks about a figure that stands as a price does, but is more likely to be a count, or to hold one."""
    points = price.points
    if points is None:
        return
    if not price.sure and not looks_like_price(points, cost):
        raise not_understood(format_number(points))
    if is_counted or not cost or not isinstance(points, int):
        return
    # The 3 of `Cannon - 3`, and of `Cannon 3,285`.
    is_small = 1 < points < SMALLEST_BARE_PRICE and 4 * points < cost and not price.named
    if is_small or (points >= _GROUPED_PRICE and points % _GROUPED_PRICE == points // _GROUPED_PRICE * cost):
        raise not_understood(format_number(points))
