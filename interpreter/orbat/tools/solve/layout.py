"""Which of a roster's lines say what, so that changes can be counted and made line by line."""

from orbat.rewrite.rewriter import is_spelt_out
from orbat.rewrite.text import ListText
from orbat.roster.items import RosterItem, within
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
        self.text, self.lines, self.matcher, self.items = text, text.lines, text.matcher, text.roster.items
        self.is_spelt_out = is_spelt_out(text)
        self._has_lines = not is_json(text.text)
        self.heads: dict[int, list[RosterItem]] = {}
        self.holder: dict[RosterItem, RosterItem | None] = {}
        self._lines: dict[RosterItem, int] = {}
        self._repeats: dict[RosterItem, int] = {}
        self._note(self.items, None)
        for item in self.holder:
            if item.option.resolved.sized and self._lines[item] > 0:
                self._find_repeat(item)

    def _note(self, items: list[RosterItem], holder: RosterItem | None) -> None:
        for item in items:
            self.holder[item] = holder
            inherited = holder and not holder.option.compiled.is_force and self._lines[holder]
            line = self._lines[item] = (self._has_lines and item.line) or inherited or -len(self.holder)
            if holder is None or self._lines[holder] != line:
                self.heads.setdefault(line, []).append(item)
            self._note(item.items, item)

    def line_of(self, item: RosterItem) -> int:
        return self._lines[item]

    def _find_repeat(self, item: RosterItem) -> None:
        """A sized unit may take its number from a line under it that repeats its name."""
        first = self.line_of(item)
        if self._counts(item, first) or self.heads.get(first, [None])[0] is not item:
            return
        own = set(within([item]))
        for line in range(first + 1, len(self.lines)):
            if not own.issuperset(self.heads.get(line, ())):
                return
            if self._counts(item, line) and all(
                each.option.resolved is not item.option.resolved for each in self.heads.get(line, ())
            ):
                self._repeats[item] = line
                return

    def _counts(self, item: RosterItem, line: int) -> bool:
        tokens = Tokens(strip_markup(self.lines[line], line, self.matcher.in_name).text)
        named = any(
            first_name(self.matcher.own(item.option), tokens, openings(tokens, at))
            for at in range(tokens.count)
        )
        return named and str(item.number) in tokens.keys

    def size_line(self, item: RosterItem) -> int:
        return self._repeats.get(item) or self.line_of(item)

    def hosts(self, item: RosterItem) -> list[int]:
        """The lines on which a further option of it can be written."""
        return list(dict.fromkeys([self.line_of(item), self.size_line(item), *map(self.line_of, item.items)]))

    def is_alone(self, item: RosterItem) -> bool:
        return (
            self.heads.get(self.line_of(item)) == [item] and self.line_of(item) not in self._repeats.values()
        )

    def last_line(self, item: RosterItem) -> int:
        """Also of the forum lists that close after it."""
        last = max(max(self.line_of(each), self.size_line(each)) for each in within([item]))
        depth = sum(
            strip_markup(self.lines[line], line).lists[1] for line in range(self.line_of(item), last + 1)
        )
        while (
            depth > 0
            and last + 1 < len(self.lines)
            and not (after := strip_markup(self.lines[last + 1], 0)).text
        ):
            last, depth = last + 1, depth + after.lists[1]
        return last
