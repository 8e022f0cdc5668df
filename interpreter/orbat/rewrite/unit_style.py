"""Writes a unit the way that the list writes its others, with the same bullets, counts and prices.

Beside `20x Pikemen [100 pts]` with `- Shield` below it, a new unit also has an `x`, a price and bulleted
options.
"""

import re
from collections import Counter
from collections.abc import Iterator

from orbat.base.numbers import Exact, divide
from orbat.engine.roster_items import RosterItem, within
from orbat.rewrite.prices import PRICE, price_in, price_style_of, repriced
from orbat.rewrite.text import ListText, blanked
from orbat.roster.writer import INDENT, PricePlace, PriceStyle, Way, WrittenLine

_COUNT = re.compile(r"^(\d+) (?!x )")
_TIMES = re.compile(r"\b\d+x ")


class UnitStyle:
    """The style of one `example` unit of the list. Without one, lines are plain and begin with `margin`."""

    def __init__(self, text: ListText, example: RosterItem | None, margin: str = "") -> None:
        self._text, roster = text, text.roster
        own = roster.lines[example] if example else []
        self.lead = text.lead(own[0]) if own else margin
        words = text.decoration(own[0]).body if own else ""
        self._prices: PriceStyle | None = None
        if example and example.stated is not None:
            place = PricePlace.AFTER_NAME if roster.layout else PricePlace.AT_END
            self._prices = price_style_of(words, example.stated, place)
        others = (
            lines for each, lines in roster.lines.items() if roster.layout and each.option.compiled.is_unit
        )
        # An option's bullet must differ from its unit's, or it would not show whose the option is.
        leads = ((text.lead(lines[0]), text.lead(lines[1])) for lines in (own, *others) if len(lines) > 1)
        self._bullet = next((second for first, second in leads if first != second), None)
        heads = (text.decoration(lines[0]).body for lines in roster.lines.values() if lines)
        self._counts_have_x = bool(roster.layout) and any(map(_TIMES.search, heads))

    def lines(self, way: Way, price: Exact | None) -> list[str]:
        return [line for each in way for line in self._lines(each, price and divide(price, each.lines_alike))]

    def _lines(self, written: WrittenLine, price: Exact | None) -> Iterator[str]:
        options = list(map(self._count, written.options))
        style, beside = self._prices or PriceStyle(), options if self._bullet is None else []
        yield self.lead + style.line(self._count(written.name), beside, price if self._prices else None)
        lead = blanked(self.lead) + INDENT
        if self._bullet is not None:
            lead = self._bullet
            yield from (lead + each for each in options)
        for line in (line for each in written.below for line in each.lines()):
            words = line.lstrip()
            yield line.removesuffix(words) + lead + self._count(words)

    def _count(self, words: str) -> str:
        return _COUNT.sub(r"\1x ", words) if self._counts_have_x else words

    def patched(self, old: WrittenLine, new: WrittenLine, price: Exact | None) -> list[str] | None:
        """The unit's own lines, with only its size, price and whole options changed. It may be misread."""
        text, unit = self._text, old.item
        numbers = text.roster.lines[unit]
        bodies = {number: text.decoration(number).body for number in numbers}
        if len(PRICE.findall(" ".join(bodies.values()))) > (unit.stated is not None):
            return None
        if old.name != new.name and not self._resize(bodies, old, new):
            return None
        options = {each.option for each in within([new.item])}
        named = [each for each in within([unit]) if not each.implied]
        gone = {each.line for each in named if each.option not in options}
        if any(each.line in gone for each in named if each.option in options):
            return None
        head, added = numbers[0], list((Counter(new.options) - Counter(old.options)).elements())
        if added and self._bullet is None:
            bodies[head] = self._extended(bodies[head], unit, ", ".join(added))
        bodies[head] = repriced(bodies[head], unit.stated, price)
        lines = []
        for number in range(head, numbers[-1] + 1):
            if number in gone:
                lines += text.remains(number)
            elif number in bodies:
                lines.append(text.decoration(number).lead + bodies[number] + text.decoration(number).tail)
            else:
                lines.append(text.lines[number])
        return lines + [self._bullet + self._count(each) for each in added if self._bullet is not None]

    @staticmethod
    def _resize(bodies: dict[int, str], old: WrittenLine, new: WrittenLine) -> bool:
        """Changes the unit's size in the first of its lines that has it. Gives whether one did."""
        was, now = _COUNT.match(old.name), _COUNT.match(new.name)
        if not (was and now):
            return False
        for number, body in bodies.items():
            bodies[number], done = re.subn(rf"(?<![\w.,]){was[1]}(?=x? [^\W\d])", now[1], body, count=1)
            if done:
                return True
        return False

    def _extended(self, body: str, unit: RosterItem, words: str) -> str:
        """The unit's first line with further options, which go before a price that ends it."""
        end = len(body)
        if self._prices and unit.stated is not None and (found := price_in(body, unit.stated)):
            is_last = body[found.end() :] == self._prices.after and not self._text.roster.layout
            end = found.start() - len(self._prices.before) if is_last else end
        is_in_front = self._prices and self._prices.place is PricePlace.IN_FRONT
        has_list = any(sign in body[:end] for sign in ":,") or is_in_front
        return f"{body[:end]}{', ' if has_list else ': '}{words}{body[end:]}"
