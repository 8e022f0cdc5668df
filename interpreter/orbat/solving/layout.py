"""Which of a roster's lines say what, so that changes can be counted and made line by line."""

import re
from functools import partial

from orbat.roster.decoration import Decoration, decoration_of
from orbat.roster.lines import strip_markup
from orbat.roster.matching import Matcher
from orbat.roster.mentions import mention, openings
from orbat.roster.orders import Order, within
from orbat.roster.tokens import Tokens

_ENDINGS = re.compile("(\r\n?|[\n\x85\u2028\u2029])")


class Layout:
    """Lines count from 1. A line's `heads` are the orders on it whose holder is not."""

    def __init__(self, text: str, orders: list[Order], matcher: Matcher) -> None:
        self.mark = "\ufeff" * text.startswith("\ufeff")
        parts = _ENDINGS.split(text.removeprefix(self.mark))
        self.lines, self.endings = ["", *parts[::2]], ["", *parts[1::2], ""]
        self.newline = self.endings[1] or "\n"
        self.matcher, self.orders = matcher, orders
        self.heads: dict[int, list[Order]] = {}
        self.holder: dict[Order, Order | None] = {}
        self._repeats: dict[Order, int] = {}
        self._note(orders, None)
        for order in self.holder:
            if order.option.sheet.sized:
                self._find_repeat(order)

    def _note(self, orders: list[Order], holder: Order | None) -> None:
        for order in orders:
            self.holder[order] = holder
            if holder is None or holder.line != order.line:
                self.heads.setdefault(line_of(order), []).append(order)
            self._note(order.orders, order)

    def _find_repeat(self, order: Order) -> None:
        """A sized unit may take its number from a line under it that repeats its name."""
        first = line_of(order)
        if self._counts(order, first) or self.heads.get(first, [None])[0] is not order:
            return
        own = set(within([order]))
        for line in range(first + 1, len(self.lines)):
            if not own.issuperset(self.heads.get(line, ())):
                return
            if self._counts(order, line) and all(
                each.option.sheet is not order.option.sheet for each in self.heads.get(line, ())
            ):
                self._repeats[order] = line
                return

    def _counts(self, order: Order, line: int) -> bool:
        tokens = Tokens(strip_markup(self.lines[line], line, self.matcher.in_name).text)
        named = any(
            mention(openings(tokens, at), partial(self.matcher.itself, order.option, tokens))
            for at in range(tokens.count)
        )
        return named and str(order.number) in tokens.keys

    def size_line(self, order: Order) -> int:
        return self._repeats.get(order) or line_of(order)

    def hosts(self, order: Order) -> list[int]:
        """The lines on which a further option of it can be written."""
        return list(dict.fromkeys([line_of(order), self.size_line(order), *map(line_of, order.orders)]))

    def is_alone(self, order: Order) -> bool:
        return self.heads.get(line_of(order)) == [order] and line_of(order) not in self._repeats.values()

    def last_line(self, order: Order) -> int:
        """Also of the forum lists that close after it."""
        last = max(max(line_of(each), self.size_line(each)) for each in within([order]))
        depth = sum(strip_markup(self.lines[line], line).lists[1] for line in range(line_of(order), last + 1))
        while (
            depth > 0
            and last + 1 < len(self.lines)
            and not (after := strip_markup(self.lines[last + 1], 0)).text
        ):
            last, depth = last + 1, depth + after.lists[1]
        return last

    def dress(self, number: int) -> Decoration:
        return decoration_of(self.lines[number], self.matcher)


def line_of(order: Order) -> int:
    assert order.line
    return order.line
