"""Writes a changed roster back into its text. Only the lines that change are touched, and comments stay.

The new text is read back before it is handed over, so a click can never come to mean something else.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import lru_cache

from attrs import evolve

from orbat.apps.workbench.asking import Refusal
from orbat.check.checker import Checker
from orbat.engine.plans import Plan, Planner
from orbat.model.ruleset import Ruleset
from orbat.rewrite.rewriter import UnreadLineError, is_spelt_out, rewritten
from orbat.rewrite.text import ListText
from orbat.rewrite.trying import Written, unread_lines, writer_of
from orbat.roster.decoration import decoration_of
from orbat.roster.items import Order, within
from orbat.roster.lines import strip_markup
from orbat.roster.tokens import Tokens
from orbat.roster.writer import INDENT, with_brackets, with_options

_MARGIN = re.compile(r"\s*(?:[-*+.•◦]\s+)?")


class Notation:
    """How one ruleset's rosters are read and written."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.checker = checker = Checker(ruleset)
        self.planner, self.reader, self.matcher = checker.planner, checker.reader, checker.reader.matcher
        self.writer = writer_of(checker)

    def block(self, order: Order, holder: Plan, margin: str, plain: bool) -> list[str]:
        """An order on lines of its own. A `plain` one has a line for each option."""
        wording = (
            self.writer.plainly(order, holder) if plain else self.writer.in_full(order, holder, _is_short)
        )
        first, *others = wording.lines()
        return [margin + first, *(_blank(margin) + line for line in others)]

    def lines(self, orders: list[Order]) -> dict[int, str]:
        """What each line that has orders says, in the plain form."""
        heads: dict[int, list[tuple[Order, Plan]]] = defaultdict(list)
        for order, holder in every_order(Order(self.planner.army, None, orders=orders)):
            if order.line and order.line != holder.line:
                heads[order.line].append((order, holder.option.plan))
        return {
            line: ", ".join(self._phrase(*head, alone=len(found) == 1) for head in found)
            for line, found in heads.items()
        }

    def _phrase(self, order: Order, holder: Plan, alone: bool = False) -> str:
        beside = (each for each in order.orders if each.line == order.line)
        options = [self._phrase(each, order.option.plan) for each in beside]
        return (with_options if alone else with_brackets)(self.writer.counted(order, holder), options)


@lru_cache(8)
def notation_of(planner: Planner) -> Notation:
    return Notation(planner.ruleset)


class Manuscript:
    """A roster's text. Change `roster.orders`, giving new ones no line, and ask for it `rewritten`."""

    def __init__(self, text: str, notation: Notation) -> None:
        read = notation.reader.read(text)
        self.notation, self.roster = notation, evolve(read, orders=[each.copy() for each in read.orders])
        self._text = ListText(text, read, notation.matcher)
        self._was = dict(zip(within(self.roster.orders), within(read.orders), strict=True))
        self._lines = text.split("\n")
        self._unread = unread_lines(self.roster)
        self._said = self.notation.lines(self.roster.orders)
        self._shapes = {order.line: _shape(order) for order in self.roster.orders}
        self._repeats = dict(self._repeated_names())

    def rewritten(self) -> Written:
        if is_spelt_out(self._text) and (written := self._line_by_line()):
            return written
        orders = self.roster.orders
        was = {each: self._was[each] for each in within(orders) if each in self._was}
        try:
            written = rewritten(self.notation.checker, self._text, orders, was)
        except UnreadLineError as error:
            raise _not_understood(error.line) from None
        if not written:
            raise Refusal(
                "That cannot be written into this roster for sure. Please type it in the text.", 422
            )
        return written

    def _line_by_line(self) -> Written | None:
        army, orders = self.notation.planner.army, self.roster.orders
        # Options on a line join those that are there, so their order is settled first.
        root = Order(army, None, orders=orders)
        _join_lines(root, None)
        changed = {order.line for order in orders if self._shapes.get(order.line) != _shape(order)}
        # A list from elsewhere may have a layout in which one changed line reads wrongly.
        for anew in (None, changed, {order.line for order in orders}):
            text = "\n".join(self._draft(root, anew))
            again = self.notation.reader.read(text)
            same = list(map(_shape, again.orders)) == list(map(_shape, orders))
            if same and len(unread_lines(again)) == len(self._unread):
                return Written(text, again, dict(zip(within(orders), within(again.orders), strict=True)))
        return None

    def _draft(self, root: Order, anew: set[int | None] | None) -> Iterator[str]:
        """`anew` are the first lines of the units to write out plainly."""
        kept = [order for order in root.orders if order.line not in (anew or ())]
        said, added = self.notation.lines(kept), defaultdict[int, list[str]](list)
        self._place(root, anew, added)
        yield from added[0]
        for number, raw in enumerate(self._lines, 1):
            repeat_is_idle = number in self._repeats and self._repeats[number] not in said
            if said.get(number) == self._said.get(number) and not repeat_is_idle:
                yield raw
            elif number in self._unread:
                raise _not_understood(number)
            else:
                decoration = decoration_of(raw, self.notation.matcher)
                if number in said:
                    yield decoration.lead + said[number] + decoration.tail
                elif decoration.tail.strip():
                    yield _blank(_margin(raw)) + decoration.tail.lstrip()
            yield from added[number]

    def _place(self, holder: Order, anew: set[int | None] | None, added: dict[int, list[str]]) -> None:
        """Notes the lines to add, by the line that they follow."""
        own = [each.line for each in holder.orders if each.line and each.line != holder.line]
        margin = _blank(_margin(self._lines[holder.line - 1])) + INDENT if holder.line else ""
        margin = _margin(self._lines[own[-1] - 1]) if own and anew is None else margin
        after = holder.line
        for order in holder.orders:
            if order.line and not (holder.line is None and order.line in (anew or ())):
                self._place(order, anew, added)
                after = max(after or 0, last_line(order))
                continue
            if order.line:
                at, after = order.line, last_line(order)
            elif after:
                at = self._past_deeper(after, len(margin))
            else:
                at = max((at for at, raw in enumerate(self._lines, 1) if raw.strip()), default=0)
                added[at] += [""] * (at > 0 and not added[at])
            added[at] += self.notation.block(order, holder.option.plan, margin, anew is not None)

    def _past_deeper(self, line: int, indent: int) -> int:
        """A comment or an unread line that is indented under the last unit stays with it."""
        for raw in self._lines[line:]:
            if not raw.strip() or len(raw) - len(raw.lstrip()) <= indent:
                break
            line += 1
        return line

    def _repeated_names(self) -> Iterator[tuple[int, int]]:
        """Lines like `. 5x Archers` that only give the size of the unit above, with that unit's line."""
        for order, _ in every_order(Order(self.notation.planner.army, None, orders=self.roster.orders)):
            if order.option.sheet.sized and order.line and order.line < len(self._lines):
                tokens = Tokens(strip_markup(self._lines[order.line], 0).text)
                named = (self.notation.matcher.itself(order.option, tokens, at) for at in range(tokens.count))
                if order.line + 1 not in self._said and order.line + 1 not in self._unread and any(named):
                    yield order.line + 1, order.line


def every_order(holder: Order) -> Iterator[tuple[Order, Order]]:
    """All that are inside it, each with the one that holds it."""
    for order in holder.orders:
        yield order, holder
        yield from every_order(order)


def last_line(order: Order) -> int:
    return max([order.line or 0, *map(last_line, order.orders)])


def unplaced(order: Order) -> Order:
    """A copy that stands on no line yet."""
    return evolve(order, line=None, stated=None, orders=list(map(unplaced, order.orders)))


def _join_lines(holder: Order, outer_line: int | None) -> None:
    """Puts new options on their holder's line, where they are short or it has no line of its own."""
    apart = [each for each in holder.orders if each.line and each.line != holder.line]
    one_a_line = any(map(_is_short, apart)) and all(each.line != holder.line for each in holder.orders)
    takes_short = not (one_a_line or holder.option.plan.is_force)
    for order in list(holder.orders) if holder.line else ():
        if order.line is None and (holder.line == outer_line or (takes_short and _is_short(order))):
            holder.orders.remove(order)
            holder.orders.insert(sum(each.line == holder.line for each in holder.orders), order)
            order.line = holder.line
    for order in holder.orders:
        _join_lines(order, holder.line)


def _is_short(order: Order) -> bool:
    """Whether it can never have options of its own."""
    return not (order.orders or order.option.plan.terms or order.option.plan.is_force)


def _shape(order: Order) -> Hashable:
    option = order.option
    return option.sheet.thing, option.name, order.copies, order.number, tuple(map(_shape, order.orders))


def _not_understood(line: int | None) -> Refusal:
    return Refusal(
        f"{f'Line {line}' if line else 'This roster'} is not understood yet. Correct it in the text first.",
        422,
    )


def _margin(raw: str) -> str:
    found = _MARGIN.match(raw)
    return found[0] if found else ""


def _blank(margin: str) -> str:
    return re.sub(r"\S", " ", margin)
