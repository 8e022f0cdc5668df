"""Which line of a roster's text names which item, so that changes can be counted and made line by line."""

from orbat.engine.roster_items import RosterItem, within
from orbat.rewrite.text import ListText
from orbat.roster.lines import strip_markup
from orbat.roster.phrases import first_name, openings
from orbat.roster.tokens import Tokens


class LineMap:
    """`heads` has the outermost items of each line: `Spear` and `Champion` in `Spear, Champion (Charm)`.

    `holder` maps every item to the one that holds it, or to None at the top level. An item that the reader
    supplied counts as if it had a line of its own, with a negative number. So does each unit of a JSON list.
    """

    def __init__(self, text: ListText) -> None:
        self.text, self.lines = text, text.lines
        self.is_spelt_out = text.is_spelt_out
        self.heads: dict[int, list[RosterItem]] = {}
        self.holder: dict[RosterItem, RosterItem | None] = {}
        self._lines: dict[RosterItem, int] = {}
        self._size_lines: dict[RosterItem, int] = {}
        self._note(text.roster.items, None)
        for item in self.holder:
            if item.option.resolved.sized and self._lines[item] > 0:
                self._find_size_line(item)

    def line_of(self, item: RosterItem) -> int:
        return self._lines[item]

    def size_line(self, item: RosterItem) -> int:
        """The line with the item's number. Under `Archers`, that may be a line `. 5x Archers: 5x Bow`."""
        return self._size_lines.get(item) or self.line_of(item)

    def unit_sized_on(self, line: int) -> RosterItem | None:
        """The unit further up whose name this line repeats to give its size, if there is one."""
        return next((unit for unit, own in self._size_lines.items() if own == line), None)

    def hosts(self, item: RosterItem) -> list[int]:
        """The lines on which a further option of the item can be written."""
        return list(dict.fromkeys([self.line_of(item), self.size_line(item), *map(self.line_of, item.items)]))

    def is_alone(self, item: RosterItem) -> bool:
        """Whether its line has nothing but the item and its own options."""
        line = self.line_of(item)
        return self.heads.get(line) == [item] and not self.unit_sized_on(line)

    def last_line(self, item: RosterItem) -> int:
        """The last line of the item and all inside it, with any `[/list]` tags that close after it."""
        last = max(self.size_line(each) for each in within([item]))
        own = range(self.line_of(item), last + 1)
        open_lists = sum(strip_markup(self.lines[line], line).lists[1] for line in own)
        for raw in self.lines[last + 1 :] if open_lists > 0 else ():
            after = strip_markup(raw, 0)
            if after.text or open_lists <= 0:
                break
            last, open_lists = last + 1, open_lists + after.lists[1]
        return last

    def _note(self, items: list[RosterItem], holder: RosterItem | None) -> None:
        for item in items:
            self.holder[item] = holder
            own = None if self.text.is_json else item.line
            inherited = holder and not holder.option.compiled.is_force and self._lines[holder]
            line = self._lines[item] = own or inherited or -len(self.holder)
            if holder is None or self._lines[holder] != line:
                self.heads.setdefault(line, []).append(item)
            self._note(item.items, item)

    def _find_size_line(self, unit: RosterItem) -> None:
        first = self.line_of(unit)
        if self._gives_size(unit, first) or self.heads.get(first, [None])[0] is not unit:
            return
        own = set(within([unit]))
        for line in range(first + 1, len(self.lines)):
            heads = self.heads.get(line, ())
            if not own.issuperset(heads):
                return
            is_another = any(each.option.resolved is unit.option.resolved for each in heads)
            if self._gives_size(unit, line) and not is_another:
                self._size_lines[unit] = line
                return

    def _gives_size(self, unit: RosterItem, line: int) -> bool:
        matcher = self.text.matcher
        tokens = Tokens(strip_markup(self.lines[line], line, matcher.in_name).text)
        names = matcher.own(unit.option)
        is_named = any(first_name(names, tokens, openings(tokens, at)) for at in range(tokens.count))
        return is_named and str(unit.number) in tokens.keys
