"""Writes a unit the way that the list writes its others: with their bullets, counts and prices."""

import re
from collections import Counter
from collections.abc import Iterator

from orbat.base.numbers import Exact, divide
from orbat.rewrite.prices import PRICE, Marks, marks_in, price_in, repriced
from orbat.rewrite.text import ListText
from orbat.roster.items import RosterItem, within
from orbat.roster.writer import INDENT, Way, Wording

_COUNT = re.compile(r"^(\d+) (?!x )")
_TIMES = re.compile(r"\b\d+x ")


class Style:
    """That of one unit of the list, the `model`. Without one, lines are plain and begin with `margin`."""

    def __init__(self, text: ListText, model: RosterItem | None, margin: str = "") -> None:
        self._text, roster = text, text.roster
        own = roster.lines[model] if model else []
        self.lead = text.lead(own[0]) if own else margin
        words = text.decoration(own[0]).body if own else ""
        self._marks = marks_in(words, model.stated) if model and model.stated is not None else None
        others = (
            lines for each, lines in roster.lines.items() if roster.layout and each.option.compiled.is_unit
        )
        # A line that is set like the unit's first would not show whose its option is.
        leads = ((text.lead(lines[0]), text.lead(lines[1])) for lines in (own, *others) if len(lines) > 1)
        self._bullet = next((second for first, second in leads if first != second), None)
        heads = (text.decoration(lines[0]).body for lines in roster.lines.values() if lines)
        self._times = bool(roster.layout) and any(map(_TIMES.search, heads))

    def lines(self, way: Way, price: Exact | None) -> list[str]:
        return [line for each in way for line in self._lines(each, price and divide(price, each.lines_alike))]

    def _lines(self, wording: Wording, price: Exact | None) -> Iterator[str]:
        marks, name = self._marks or Marks(), self._count(wording.name)
        stated = marks.around(price) if self._marks and price else ""
        options = "" if self._bullet is not None else ", ".join(map(self._count, wording.options))
        if marks.in_front:
            yield self.lead + stated + name + (options and f", {options}")
        elif self._text.roster.layout:
            yield self.lead + name + stated + (options and f": {options}")
        else:
            yield self.lead + name + (options and f": {options}") + stated
        lead = self._bullet if self._bullet is not None else re.sub(r"[^\s>]", " ", self.lead) + INDENT
        if self._bullet is not None:
            yield from (lead + self._count(each) for each in wording.options)
        for line in (line for each in wording.below for line in each.lines()):
            words = line.lstrip()
            yield line.removesuffix(words) + lead + self._count(words)

    def _count(self, words: str) -> str:
        return _COUNT.sub(r"\1x ", words) if self._times else words

    def patched(self, old: Wording, new: Wording, price: Exact | None) -> list[str] | None:
        """The unit's own lines, with only its size, its price and whole options changed. It is a guess."""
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
    def _resize(bodies: dict[int, str], old: Wording, new: Wording) -> bool:
        was, now = _COUNT.match(old.name), _COUNT.match(new.name)
        if not (was and now):
            return False
        for number, body in bodies.items():
            bodies[number], done = re.subn(rf"(?<![\w.,]){was[1]}(?=x? [^\W\d])", now[1], body, count=1)
            if done:
                return True
        return False

    def _extended(self, body: str, unit: RosterItem, words: str) -> str:
        end = len(body)
        if self._marks and unit.stated is not None and (found := price_in(body, unit.stated)):
            is_last = body[found.end() :] == self._marks.after and not self._text.roster.layout
            end = found.start() - len(self._marks.before) if is_last else end
        has_list = any(sign in body[:end] for sign in ":,") or (self._marks and self._marks.in_front)
        return f"{body[:end]}{', ' if has_list else ': '}{words}{body[end:]}"
