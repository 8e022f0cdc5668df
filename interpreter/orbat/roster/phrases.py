"""Reads what follows the first name on a line: options, their own options, and prices."""

from functools import partial

from attrs import define

from orbat.common import limits
from orbat.common.numbers import Exact, written
from orbat.engine.picks import TICKS
from orbat.roster.doubts import Doubt, Doubts, quoted
from orbat.roster.figures import POINT_WORDS, Count, Price, price_at
from orbat.roster.matching import Matcher
from orbat.roster.mentions import Mention, mention, openings, order_for
from orbat.roster.orders import Order
from orbat.roster.tokens import BOUNDARIES, CLOSERS, END, OWNING, SEPARATORS, Tokens

_LEAST_BARE_PRICE = 10


@define
class _Owner:
    """A `loose` owner lets what it may not take fall to the one before it. `closer` ends a bracket."""

    order: Order
    loose: bool = False
    closer: str = ""


class Phrase:
    def __init__(self, tokens: Tokens, line: int, matcher: Matcher, doubts: Doubts) -> None:
        self._tokens, self._line = tokens, line
        self._matcher, self._doubts = matcher, doubts
        self._owners: list[_Owner] = []
        self._options_priced = False
        self._bearer: Order | None = None
        self.made: list[tuple[Order, list[Order]]] = []

    def read(self, head: Order, at: int, beside: Order | None) -> None:
        """`beside` is the unit that the head is an option of, so the line may list more of its options."""
        keys, owners = self._tokens.keys, self._owners
        owners += [_Owner(beside), _Owner(head, loose=True)] if beside else [_Owner(head)]
        last, named_owner = head, False
        while (key := keys[at]) != END:
            # A name may begin like a price or a sign: `10 Point Harness`, `+1 Attack`, `On Foot`.
            named = self._matcher.offered(owners[-1].order.option.plan).longest(self._tokens, at)
            if named or (key not in BOUNDARIES and not key[0].isdecimal()):
                key = ""
            elif price := price_at(self._tokens, at, self._matcher.currencies):
                self._state(price, head, last)
                at = price.end
                continue
            if key in CLOSERS:
                self._open(_Owner(last, closer=CLOSERS[key]))
            elif key in CLOSERS.values():
                last = self._close(key)
            elif key in OWNING:
                named_owner = True
                self._bearer = last if last.option.sheet.thing.sort == "model" else None
                if last is not owners[-1].order:
                    self._open(_Owner(last, loose=True))
                elif key == ":":
                    owners[-1].loose = False
            elif key not in SEPARATORS:
                order, at = self._option(at, named_owner)
                last, named_owner = order or last, False
                # On its own line, all that follows a model's `with` may be meant for that model.
                self._bearer = self._bearer if self._bearer is head else None
                continue
            at += 1
        if any(owner.closer for owner in owners):
            raise Doubt("A bracket on this line is never closed. Where should it end?")

    def _open(self, owner: _Owner) -> None:
        if len(self._owners) > limits.NESTING:
            raise Doubt(f"Brackets and options may be nested at most {limits.NESTING} deep.", "too-big")
        self._owners.append(owner)

    def _close(self, closer: str) -> Order:
        while self._owners and not self._owners[-1].closer:
            self._owners.pop()
        if not self._owners or self._owners[-1].closer != closer:
            raise Doubt(f"The `{closer}` on this line closes no bracket. Where should it begin?")
        return self._owners.pop().order

    def _option(self, at: int, named_owner: bool) -> tuple[Order | None, int]:
        tokens, owners = self._tokens, self._owners
        starts = openings(tokens, at)
        reach = len(owners) - 1
        while owners[reach].loose:
            reach -= 1
        takers: list[tuple[int, Mention]] = []
        for place in range(len(owners) - 1, reach - 1, -1):
            if found := mention(
                starts, partial(self._matcher.under, owners[place].order.option.plan, tokens)
            ):
                takers.append((place, found))
        if takers and self._bearer and owners[takers[0][0]].order is not self._bearer:
            option, model = takers[0][1].match.options[0], self._bearer.option.name
            if option.per_model and option.listings:
                raise Doubt(
                    f"Is {option.name} for {model} alone, who may not take it, or for every model? "
                    f"For every model, put it before {model}.",
                    "ambiguous",
                )
        if not takers and (end := self._size(owners[0].order, starts)):
            return None, end
        if len(takers) > 1 and not named_owner:
            inner, outer = (owners[place].order.option.name for place, _ in takers[:2])
            name = takers[0][1].match.options[0].name
            raise Doubt(
                f"Is {name} for {inner} or for {outer}? Write `{inner} ({name})`, or put it before {inner}.",
                "ambiguous",
            )
        if not takers:
            plan = owners[reach].order.option.plan
            if not (found := mention(starts, partial(self._matcher.anywhere, plan, tokens))):
                return None, self._unknown(at, starts[-1][0], reach)
            takers.append((len(owners) - 1 if named_owner else reach, found))
        place, found = takers[0]
        del owners[place + 1 :]
        order, at = order_for(found, tokens, self._line)
        owners[place].order.orders.append(order)
        self.made.append((order, owners[place].order.orders))
        return order, at

    def _size(self, unit: Order, starts: list[tuple[int, list[Count]]]) -> int | None:
        """In `Levy: 30x Levy, 30x Spear` the unit's name again gives its size. This is where that ends."""
        if unit.option.sheet.sized and unit.number is None:
            found = mention(starts, partial(self._matcher.itself, unit.option, self._tokens))
            if found and len(found.counts) == 1:
                repeat, end = order_for(found, self._tokens, self._line)
                if repeat.copies == 1:
                    unit.number = repeat.number
                    return end
        return None

    def _unknown(self, at: int, start: int, reach: int) -> int:
        end = name_end(self._tokens, start)
        if end == start or self._tokens.keys[start] in POINT_WORDS:
            raise stray_number(self._tokens.written(at, max(end, at + 1)))
        plans = [owner.order.option.plan for owner in self._owners[reach:]]
        doubt = self._doubts.unknown(self._tokens.written(start, end), plans)
        if self._tokens.keys[end] not in (",", "and"):
            raise doubt
        self._doubts.add(doubt, self._line)
        return end

    def _state(self, price: Price, head: Order, last: Order) -> None:
        """A price that ends the line is the whole line's, unless its parts are priced one by one."""
        if price.points is None:
            return
        of_line = self._tokens.keys[price.end] == END and head.stated is None and not self._options_priced
        order = head if of_line else last
        if not price.sure and not looks_like_price(price.points, order):
            raise stray_number(written(price.points))
        check_small_price(price, self._tokens, order)
        if order.stated is not None and order is not head and head.stated is None:
            order = head
        if order.stated not in (None, price.points):
            raise Doubt(f"{order.option.name} has two prices on this line. Keep one.")
        order.stated = price.points
        self._options_priced |= order is not head


def looks_like_price(number: Exact, order: Order) -> bool:
    """Whether a bare number is near enough to what the order costs that it cannot be meant as a count."""
    option = order.option
    if not isinstance(number, int):
        return True
    if option.per_model or (option.sheet.sized and order.number is None):
        return False
    least = (option.prices[0] or 0) * (order.number or 1)
    return number >= _LEAST_BARE_PRICE and 2 * number * TICKS >= least


def check_small_price(price: Price, tokens: Tokens, order: Order) -> None:
    """The 3 of `Cannon - 3` stands as a price does, but is far more likely a count."""
    points, real = price.points, order.option.prices[0] or 0
    is_small = isinstance(points, int) and 1 < points < _LEAST_BARE_PRICE and 4 * points * TICKS < real
    is_named = not POINT_WORDS.isdisjoint(tokens.keys[max(0, price.end - 3) : price.end])
    if (
        is_small
        and not is_named
        and order.number is None
        and not (order.option.sheet.sized or order.option.per_model)
    ):
        raise stray_number(str(points))


def name_end(tokens: Tokens, at: int) -> int:
    """Where a name that the rulebook does not know seems to stop."""
    keys, end = tokens.keys, at
    while keys[end] not in BOUNDARIES:
        end += 1
    while end > at and (
        keys[end - 1][0].isdecimal() or (end > at + 1 and keys[end - 1] in ("x", *POINT_WORDS))
    ):
        end -= 1
    return end


def stray_number(text: str) -> Doubt:
    return Doubt(
        f"What is `{quoted(text)}` on this line? Put a count in front of its name, and `pts` after a price."
    )
