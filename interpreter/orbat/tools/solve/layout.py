"""Which of a roster's lines say what, so that changes can be counted and made line by line."""

from orbat.rewrite.rewriter import is_spelt_out
from orbat.rewrite.text import ListText
from orbat.roster.items import Order, within
from orbat.roster.lines import strip_markup
from orbat.roster.phrases import first_name, openings
from orbat.roster.tokens import Tokens
from orbat.workspace.imported.index import is_json


class Layout:
    """Lines count from 1. A line's `heads` are the orders on it whose holder is not.

    What is implied and stands on no line counts as if it had one of its own, with a number below 0. So does
    each unit of a list in JSON.
    """

    def __init__(self, text: ListText) -> None:
        self.text, self.lines, self.matcher, self.orders = text, text.lines, text.matcher, text.roster.orders
        self.is_spelt_out = is_spelt_out(text)
        self._has_lines = not is_json(text.text)
        self.heads: dict[int, list[Order]] = {}
        self.holder: dict[Order, Order | None] = {}
        self._lines: dict[Order, int] = {}
        self._repeats: dict[Order, int] = {}
        self._note(self.orders, None)
        for order in self.holder:
            if order.option.sheet.sized and self._lines[order] > 0:
                self._find_repeat(order)

    def _note(self, orders: list[Order], holder: Order | None) -> None:
        for order in orders:
            self.holder[order] = holder
            inherited = holder and not holder.option.plan.is_force and self._lines[holder]
            line = self._lines[order] = (self._has_lines and order.line) or inherited or -len(self.holder)
            if holder is None or self._lines[holder] != line:
                self.heads.setdefault(line, []).append(order)
            self._note(order.orders, order)

    def line_of(self, order: Order) -> int:
        return self._lines[order]

    def _find_repeat(self, order: Order) -> None:
        """A sized unit may take its number from a line under it that repeats its name."""
        first = self.line_of(order)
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
            first_name(self.matcher.own(order.option), tokens, openings(tokens, at))
            for at in range(tokens.count)
        )
        return named and str(order.number) in tokens.keys

    def size_line(self, order: Order) -> int:
        return self._repeats.get(order) or self.line_of(order)

    def hosts(self, order: Order) -> list[int]:
        """The lines on which a further option of it can be written."""
        return list(
            dict.fromkeys([self.line_of(order), self.size_line(order), *map(self.line_of, order.orders)])
        )

    def is_alone(self, order: Order) -> bool:
        return (
            self.heads.get(self.line_of(order)) == [order]
            and self.line_of(order) not in self._repeats.values()
        )

    def last_line(self, order: Order) -> int:
        """Also of the forum lists that close after it."""
        last = max(max(self.line_of(each), self.size_line(each)) for each in within([order]))
        depth = sum(
            strip_markup(self.lines[line], line).lists[1] for line in range(self.line_of(order), last + 1)
        )
        while (
            depth > 0
            and last + 1 < len(self.lines)
            and not (after := strip_markup(self.lines[last + 1], 0)).text
        ):
            last, depth = last + 1, depth + after.lists[1]
        return last
