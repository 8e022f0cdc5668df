"""Reads the lines that name a unit or an option, and hangs their orders in the outline."""

import re
from functools import partial

from orbat.common import limits
from orbat.roster.doubts import Doubt, Doubts, GivenUp
from orbat.roster.figures import Count, Price, price_in_front
from orbat.roster.lines import Line
from orbat.roster.matching import Matcher, near, written_names
from orbat.roster.mentions import mention, openings, order_for
from orbat.roster.orders import Order
from orbat.roster.outline import Branch, Outline, Place
from orbat.roster.phrases import Phrase, check_small_price, looks_like_price, name_end, stray_number
from orbat.roster.tokens import Tokens

_PLAIN = re.compile(r"( *)(?:([1-9][0-9]{0,5}) )?([a-z][a-z '-]*)(?:: ([a-z][a-z ,'-]*))?")
_RUNNING_ON = (",", "and", "with", "on", "+")


class Entries:
    def __init__(self, matcher: Matcher, orders: list[Order], doubts: Doubts) -> None:
        self._matcher, self._doubts = matcher, doubts
        self.outline = Outline(matcher, orders)
        self.last_line = 0
        self._room = limits.PICKS
        self._sizeless: list[tuple[Order, list[Order]]] = []
        # The indentation of the last line with a price in front, and the column where that price ends.
        self._price_column = (0, 0)

    def read_plain(self, raw: str, line: int) -> bool:
        """The quick way for `19 Samurai: Spear, Yori`. It does nothing unless sure of the whole line."""
        if not (found := _PLAIN.fullmatch(raw.lower())):
            return False
        spaces, digits, name, listed = found.groups()
        outline, plain_names = self.outline, self._matcher.plain_names
        holder = outline.holder_at(len(spaces))
        if (
            not holder.plan
            or outline.branches[-1].runs_on
            or not (option := plain_names(holder.plan).get(name))
        ):
            return False
        if f"{digits} {name}" in holder.plan.names if digits else option.sheet.sized:
            return False
        if holder.order and holder.order.number is None and holder.plan.sized:
            return False
        orders = []
        if listed:
            names = plain_names(option.plan)
            for each in listed.split(", "):
                if not (inner := names.get(each)) or inner.sheet.sized:
                    return False
                orders.append(Order(inner, line))
        order = Order(option, line, int(digits) if digits else None, 1, orders)
        holder.orders.append(order)
        outline.grow(holder, Branch(option.plan, orders, order, len(spaces), 0, outline.breaks))
        self._count(line, 1 + len(orders))
        return True

    def read(self, line: Line, tokens: Tokens, exact: bool) -> bool:
        """Whether the line's first name is one that something above it is offered."""
        price, starts = self._opening(tokens)
        if price:
            self._align(line, tokens)
        if not self.outline.holder_at(line.indent).plan:
            # The line that it stands under has been reported, and nothing says what that may take.
            return True
        place = self.outline.place(line, tokens, starts)
        if not place or (exact and not place.mention.match.exact):
            return False
        self._take(place, line, tokens, price)
        return True

    def read_stray(self, line: Line, tokens: Tokens) -> bool:
        """Whether its first name is in the rulebook at all."""
        price, starts = self._opening(tokens)
        lesser = [each for each in self.outline.level_with(line) if each.rank < line.rank]
        holder = lesser[-1] if lesser else self.outline.holder_at(line.indent)
        assert holder.plan
        if found := mention(starts, partial(self._matcher.anywhere, holder.plan, tokens)):
            self._take(Place(holder, found), line, tokens, price)
        return bool(found)

    def names_unit(self, tokens: Tokens) -> bool:
        found = mention(self._opening(tokens)[1], partial(self._matcher.under, self._matcher.army, tokens))
        if found or self._matcher.categories.longest(tokens, 0, whole=False):
            return bool(found and (found.counts or not self._matcher.categories.longest(tokens, 0)))
        start, counts = self._opening(tokens)[1][-1]
        name, army = tokens.written(start, name_end(tokens, start)), self._matcher.army
        if counts and (
            self._matcher.offered(army).longest(tokens, start, whole=False)
            or self._matcher.likely(name, [army])
        ):
            return True
        return bool(near(name, written_names(army)))

    def unknown(self, line: Line, tokens: Tokens) -> Doubt:
        holder, start = self.outline.holder_at(line.indent), self._opening(tokens)[1][-1][0]
        plans = [branch.plan for branch in (holder, *self.outline.level_with(line)) if branch.plan]
        self._unread(line)
        name = tokens.written(start, name_end(tokens, start))
        return self._doubts.unknown(name, plans) if name else stray_number(line.text)

    def finish(self) -> None:
        sizeless = {order: siblings for order, siblings in self._sizeless if order.number is None}
        for order, siblings in sizeless.items():
            name = order.option.name
            message = f"How many models has {name}? Write the number in front, as in `10 {name}`."
            self._doubts.add(Doubt(message), order.line)
            siblings.remove(order)

    def _opening(self, tokens: Tokens) -> tuple[Price | None, list[tuple[int, list[Count]]]]:
        price = price_in_front(tokens, self._matcher.currencies)
        if price and self._matcher.entries.longest(tokens, 0):
            price = None
        return price, openings(tokens, price.end if price else 0)

    def _align(self, line: Line, tokens: Tokens) -> None:
        """In a column of prices lined up on the right, a shorter one is not indented."""
        indent, column = self._price_column
        end = line.indent + len(re.split("[.,]", tokens.keys[0])[0])
        if end == column:
            line.indent = min(indent, line.indent)
        self._price_column = line.indent, end

    def _take(self, place: Place, line: Line, tokens: Tokens, price: Price | None) -> None:
        holder, outline = place.holder, self.outline
        self._count(line.number, 1)
        try:
            order, at = order_for(place.mention, tokens, line.number)
            _check_first_column(order, place, tokens)
            if price:
                check_small_price(price, tokens, order)
            if place.repeat:
                assert holder.order
                self._resize(holder.order, order)
        except Doubt:
            self._unread(line)
            raise
        order.stated = price.points if price else None
        if place.repeat:
            order.orders, holder.repeated = holder.orders, True
        else:
            holder.orders.append(order)
        runs_on = tokens.keys[tokens.count - 1] in _RUNNING_ON
        for branch in outline.branches:
            branch.runs_on = runs_on and branch.runs_on
        branch = Branch(
            order.option.plan, order.orders, order, line.indent, line.rank, outline.breaks, runs_on
        )
        outline.grow(holder, branch)
        phrase = Phrase(tokens, line.number, self._matcher, self._doubts)
        try:
            phrase.read(order, at, None if holder.holds_units or place.repeat else holder.order)
        finally:
            made = [(order, holder.orders), *phrase.made]
            self._sizeless += [pair for pair in made if pair[0].option.sheet.sized and not pair[0].number]
        self._count(line.number, len(phrase.made))
        if place.repeat and holder.order and holder.order.stated is None:
            holder.order.stated = order.stated

    def _resize(self, unit: Order, repeat: Order) -> None:
        name = unit.option.name
        if not unit.option.sheet.sized:
            raise Doubt(f"Is this the {name} of line {unit.line} again, or another? Give another no bullet.")
        if unit.number is not None or repeat.number is None or repeat.copies > 1:
            raise Doubt(
                f"Is this the {name} of line {unit.line} again, or another unit? "
                f"Give each unit one line with all its models, as in `10 {name}`."
            )
        unit.number = repeat.number

    def _unread(self, line: Line) -> None:
        self.last_line = line.number
        self.outline.grow(self.outline.holder_at(line.indent), Branch(None, [], None, line.indent))

    def _count(self, line: int, orders: int) -> None:
        self.last_line = line
        self._room -= orders
        if self._room < 0:
            raise GivenUp(limits.TOO_MANY_PICKS)


def _check_first_column(order: Order, place: Place, tokens: Tokens) -> None:
    """A spreadsheet's row `95<tab>Cannon` may begin with the price."""
    if (
        place.mention.start == 1
        and order.number
        and "\t" in tokens.gap_before(1)
        and not order.option.sheet.sized
        and looks_like_price(order.number, Order(order.option, None))
    ):
        raise stray_number(tokens.keys[0])
