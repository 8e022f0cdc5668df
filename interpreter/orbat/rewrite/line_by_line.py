"""Changes a typed roster in which every item has words of its own. No other line is touched.

To give the Samurai a bow in `9 samurai: spears  # front rank`, only that line changes, and its comment stays.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto

from attrs import evolve

from orbat.base.numbers import Exact, format_number
from orbat.check.checker import Checker
from orbat.describe.picks import times
from orbat.engine.entries import Option
from orbat.engine.roster_items import RosterItem, within
from orbat.rewrite.change import RosterChange
from orbat.rewrite.headings import place_by_heading
from orbat.rewrite.line_map import LineMap
from orbat.rewrite.prices import ArmyPrices
from orbat.rewrite.read_back import RewrittenRoster, pair_exactly, terms_of, unread_lines, writer_of
from orbat.rewrite.text import blanked
from orbat.roster.counts_and_prices import amount
from orbat.roster.matching import Matcher
from orbat.roster.tokens import Tokens
from orbat.roster.writer import INDENT, RosterWriter, with_brackets, with_options

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_JOINT = r"(?:\s*[,;+&]|\s+and\b)\s*"
_BEFORE = re.compile(
    rf"(?:(?P<joint>{_JOINT})|(?P<opens>\s*[:(\[]\s*|\s+with\s+)|^)(?:\d+\s?[x×]?\s*|an? )?$", re.IGNORECASE
)
_AFTER = re.compile(rf"(?P<joint>{_JOINT})|(?P<closes>\s*[)\]])|", re.IGNORECASE)


class LineStyle(Enum):
    """How a changed line is written, from the closest to the player's own to the surest to be read right."""

    # Only the words that change are replaced.
    PATCHED = auto()
    # The words are in the plain form, and the bullet and the comment stay.
    RESPELT = auto()
    # Units also lose their indentation, and new lines have no bullet.
    PLAIN = auto()


def rewrite_line_by_line(checker: Checker, change: RosterChange) -> RewrittenRoster | None:
    """None if no style is read back as the changed army. Raises `UnreadLineError`."""
    lines, old = LineMap(change.text), change.text.roster
    for style in LineStyle if change.fewest_lines else (LineStyle.RESPELT, LineStyle.PLAIN):
        editor = LineEditor(writer_of(checker), change, lines, style)
        change.refuse_unread(editor.changed)
        prices = editor.new_prices(checker) if style is LineStyle.PATCHED else {}
        for text in dict.fromkeys([editor.text(prices), editor.text({})]):
            new = checker.reader.read(text, change.points)
            is_sound = terms_of(new) == terms_of(old) and len(unread_lines(new)) == len(unread_lines(old))
            if is_sound and (read_as := pair_exactly(change.army, new.items)) is not None:
                return RewrittenRoster(text, new, read_as)
    return None


class LineEditor:
    """Works out which lines change, and what they then say.

    `kept` maps each old item that stays to the new one, and `changed` has the numbers of the changed lines.
    """

    def __init__(self, writer: RosterWriter, change: RosterChange, lines: LineMap, style: LineStyle) -> None:
        self._writer, self._change, self._map, self._style = writer, change, lines, style
        self._text = change.text
        self.kept = {change.was[new]: new for new in within(change.army) if new in change.was}
        self.changed: set[int] = set()
        self._holder = dict.fromkeys(change.army, self._text.matcher.army)
        self._holder |= {inner: each.option.compiled for each in within(change.army) for inner in each.items}
        # New options, by the old item that takes them and the line that they are appended to.
        self._appended: dict[tuple[RosterItem, int], list[RosterItem]] = {}
        # New lines, by the line that they replace or follow.
        self._instead: dict[int, list[str]] = {}
        self._after: dict[int, list[str]] = {}

        for old in lines.holder:
            new = self.kept.get(old)
            if new is None or new.copies != old.copies:
                self.changed.add(lines.line_of(old))
            if new is None or new.number != old.number:
                self.changed.add(lines.size_line(old))
        for old, new in reversed(self.kept.items()):
            appended = self._append_options(old, new)
            self._add_lines([each for each in new.items if each not in appended], old)
        self._add_lines(change.army, None)
        if not change.fewest_lines:
            self._move_sizes_up()

    def new_prices(self, checker: Checker) -> dict[RosterItem, Exact]:
        """The real price of each old item for which the player wrote one on a line that changes."""
        stale = [old for old in self.kept if old.stated is not None and old.line in self.changed]
        if not stale:
            return {}
        prices = ArmyPrices(checker, self._change, self._change.army)
        return {old: price for old in stale if (price := prices.of(self.kept[old])) is not None}

    def text(self, prices: Mapping[RosterItem, Exact]) -> str:
        """The whole new text. `prices` take the place of those that the player wrote on a patched line."""
        instead = {number: self._changed_lines(number, prices) for number in self.changed}
        return self._text.changed(instead, self._after)

    def _append_options(self, old: RosterItem, new: RosterItem) -> list[RosterItem]:
        """Puts the item's new options on a line that is there already, as far as they fit. Gives those."""
        added, line = [each for each in new.items if each not in self._change.was], self._map.line_of(old)
        if old.option.compiled.is_force:
            return []
        if self._change.fewest_lines:
            line = next((each for each in self._map.hosts(old) if each in self.changed), line)
        elif old in self._map.heads[line]:
            added = [] if self._has_line_per_option(old) else list(filter(_is_simple, added))
        if added:
            self._appended[old, line] = added
            self.changed.add(line)
        return added

    def _has_line_per_option(self, old: RosterItem) -> bool:
        options = [each for each in old.items if each in self.kept]
        return any(map(_is_simple, options)) and all(each.line != old.line for each in options)

    def _move_sizes_up(self) -> None:
        """Where a unit's first line or the one with its size changes, the size goes to the first line."""
        for old in self._map.holder:
            both = {self._map.line_of(old), self._map.size_line(old)}
            if both & self.changed:
                self.changed |= both

    def _add_lines(self, items: Sequence[RosterItem], holder: RosterItem | None) -> None:
        """Gives lines of their own to the new ones among the `items` of an old holder, or of the army."""
        change, lines = self._change, self._map
        siblings = holder.items if holder else self._text.roster.items
        below = [each for each in siblings if holder is None or each.line != holder.line]
        for new in filter(change.replaces.__contains__, items):
            self._take_over(new, holder)
        # The lines of units that go, which new units may have instead.
        alone = [] if change.keeps_order else filter(lines.is_alone, below)
        freed = [each for each in alone if each not in self.kept and lines.line_of(each) not in self._instead]
        previous, with_line = None, set(below)
        for new in items:
            if old := change.was.get(new) or change.replaces.get(new):
                previous = old if old in with_line else previous
                continue
            category = new.option.compiled.top_category
            alike = [each for each in below if each.option.compiled.top_category is category]
            is_appended = not change.fewest_lines and new is items[-1]
            if place := is_appended and place_by_heading(self._text, new, below):
                added = [*place.heading, *self._new_lines(new, place.after or below[-1], holder)]
                if place.after:
                    self._add_after(place.after, added)
                else:
                    self._after.setdefault(place.line, []).extend(added)
            elif freed:
                gone = next((each for each in freed if each in alike), freed[0])
                freed.remove(gone)
                self._instead[lines.line_of(gone)] = self._new_lines(new, gone, holder)
            elif below:
                sibling = (previous or below[-1]) if change.keeps_order else (alike or below)[-1]
                self._add_after(sibling, self._new_lines(new, sibling, holder))
            elif holder:
                self._add_after(holder, self._new_lines(new, None, holder))
            else:
                last = self._text.last_line
                self._after.setdefault(last, [""] if last else []).extend(self._new_lines(new, None, None))

    def _add_after(self, old: RosterItem, lines: list[str]) -> None:
        """A comment or an unread line that is indented under the old item stays with it."""
        text, at = self._text, self._map.last_line(old)
        depth = len(text.decoration(self._map.line_of(old)).lead)
        for number in range(at + 1, len(text.lines)):
            is_indented = text.lines[number].strip() and len(text.indent(number)) > depth
            if number in self._map.heads or not is_indented:
                break
            at = number
        self._after.setdefault(at, []).extend(lines)

    def _take_over(self, new: RosterItem, holder: RosterItem | None) -> None:
        old, options = self._change.replaces[new], []
        if new.option.compiled.is_force:
            self._add_lines(new.items, old)
        else:
            options = [each for each in new.items if each not in self._change.was]
        first_line = evolve(new, items=options)
        self._holder[first_line] = self._holder[new]
        self._instead[self._map.line_of(old)] = self._new_lines(first_line, old, holder)

    def _new_lines(self, new: RosterItem, sibling: RosterItem | None, holder: RosterItem | None) -> list[str]:
        """The lines of a new item, which begin like the sibling's, or else are indented under the holder."""
        text, line_of, lead = self._text, self._map.line_of, ""
        if sibling and self._style is not LineStyle.PLAIN:
            lead = text.lead(line_of(sibling))
        elif holder:
            lead = blanked(text.lead(line_of(holder))) + INDENT
        if self._change.fewest_lines:
            first, *others = self._writer.on_one_line(new, self._holder[new]).lines()
        else:
            first, *others = self._writer.in_full(new, self._holder[new], _is_simple).lines()
        return [lead + first, *(blanked(lead) + line for line in others)]

    def _changed_lines(self, number: int, prices: Mapping[RosterItem, Exact]) -> list[str]:
        decoration = self._text.decoration(number)
        if number in self._instead:
            first, *others = self._instead[number]
            if decoration.comment:
                return [f"{first}  # was: {decoration.body} {decoration.comment}", *others]
            return [*self._text.remains(number), first, *others]
        if not (body := self._respelt(number)):
            return self._text.remains(number)
        if self._style is LineStyle.PATCHED:
            with suppress(UnpatchableError):
                body = self._patched(number, decoration.body, prices)
        is_top = any(self._map.holder[each] is None for each in self._map.heads.get(number, ()))
        lead = decoration.lead.lstrip() if is_top and self._style is LineStyle.PLAIN else decoration.lead
        return [lead + body + decoration.tail]

    def _respelt(self, number: int) -> str:
        """What the line now says, in the plain form. It is empty if nothing is left on the line."""
        heads, unit = self._map.heads.get(number, []), self._map.unit_sized_on(number)
        holder = unit or self._map.holder[heads[0]]
        items = [self.kept[each] for each in heads if each in self.kept]
        if holder:
            items += self._appended.get((holder, number), ())
        if unit and self._change.fewest_lines:
            if not (new := self.kept.get(unit)):
                return ""
            name = times(new.number or 1, self._writer.name(new.option, self._holder[new]))
        elif len(items) == 1 and (old := self._change.was.get(items[0])):
            new, items = items[0], self._options_on(number, items[0])
            name = self._writer.counted(new, self._holder[new])
            if self._change.fewest_lines and self._map.size_line(old) != number:
                name = self._writer.name(new.option, self._holder[new])
        else:
            return ", ".join(self._as_option(number, each) for each in items)
        return with_options(name, [self._as_option(number, each) for each in items])

    def _options_on(self, number: int, new: RosterItem) -> list[RosterItem]:
        was = self._change.was
        if new not in was:
            return new.items
        kept = [each for each in new.items if each in was and was[each].line == number]
        return [*kept, *self._appended.get((was[new], number), ())]

    def _as_option(self, number: int, new: RosterItem) -> str:
        inner = [self._as_option(number, each) for each in self._options_on(number, new)]
        return with_brackets(self._writer.counted(new, self._holder[new]), inner)

    def _patched(self, number: int, body: str, prices: Mapping[RosterItem, Exact]) -> str:
        heads, unit = self._map.heads.get(number, []), self._map.unit_sized_on(number)
        olds = [unit] if unit else []
        olds += [each for each in within(heads) if each.line == number]
        patch = LinePatch(body, olds, self._text.matcher)
        for old in olds:
            if not (new := self.kept.get(old)):
                patch.remove(old)
            elif (new.number, new.copies) != (old.number, old.copies) and self._map.size_line(old) == number:
                patch.renumber(old, new)
        for (holder, line), added in self._appended.items():
            if line != number:
                continue
            # At the end of the line, an option would be read as another item's.
            if holder in olds[1:] or (holder in olds and len(heads) > 1 and not unit):
                raise UnpatchableError
            has_list = holder not in olds or any(each in self.kept for each in olds[1:])
            options = ", ".join(self._as_option(number, each) for each in added)
            patch.append(f", {options}" if has_list else f": {options}")
        patch.reprice(prices)
        return patch.text()


def _is_simple(item: RosterItem) -> bool:
    """Whether it can never have options of its own."""
    return not (item.items or item.option.compiled.offers or item.option.compiled.is_force)


class UnpatchableError(Exception):
    """The change cannot be made word by word, so the whole line has to be written again."""


class LinePatch:
    """Changes single words of a line's `body`. `items` are those that it names, from left to right.

    With one model more and no bows, `Samurai (x9) with spears and bows` becomes `Samurai (x10) with spears`.
    This is a guess, so the new line has to be read back.
    """

    def __init__(self, body: str, items: list[RosterItem], matcher: Matcher) -> None:
        self._body, self._matcher = body, matcher
        self._edits: list[tuple[int, int, str]] = []
        self._names: dict[RosterItem, tuple[int, int]] = {}
        at = 0
        for item in items:
            self._names[item] = _, at = self._find(item.option, at)

    def _find(self, option: Option, start: int) -> tuple[int, int]:
        """Where the option's name next stands in the line."""
        tokens = Tokens(self._body[start:].replace("*", " ").replace("_", " "))
        for at in range(tokens.count):
            if found := self._matcher.own(option).longest(tokens, at):
                first, last = tokens.span(at, found.end)
                return start + first, start + last
        raise UnpatchableError

    def renumber(self, item: RosterItem, new: RosterItem) -> None:
        start, end = self._names[item]
        numbers = [each for each in _NUMBER.finditer(self._body) if each[0] == str(item.number)]
        if new.copies != item.copies or not item.number or not numbers:
            raise UnpatchableError

        def distance(each: re.Match[str]) -> int:
            return start - each.end() if each.end() <= start else 1 + abs(each.start() - end)

        nearest = min(numbers, key=distance)
        if new.number:
            self._edits.append((*nearest.span(), str(new.number)))
        elif nearest.end() <= start and self._body[nearest.end() : start].strip() in ("", "x", "×"):
            self._edits.append((nearest.start(), start, ""))
        else:
            raise UnpatchableError

    def remove(self, item: RosterItem) -> None:
        start, end = self._names[item]
        before, after = _BEFORE.search(self._body, 0, start), _AFTER.match(self._body, end)
        has_options = any(each in self._names for each in item.items)
        if not before or not after or item.stated is not None or has_options:
            raise UnpatchableError
        if before["joint"]:
            self._edits.append((before.start(), end, ""))
        elif after["joint"]:
            self._edits.append((before.start() + len(before["opens"] or ""), after.end(), ""))
        else:
            bracket = (before["opens"] or "").strip() in ("(", "[")
            self._edits.append((before.start(), after.end() if bracket else end, ""))

    def append(self, words: str) -> None:
        priced = any(item.stated is not None for item in self._names)
        end = max(end for _, end in self._names.values()) if priced else len(self._body)
        end += len(self._body[end:]) - len(self._body[end:].lstrip("*_"))
        self._edits.append((end, end, words))

    def reprice(self, prices: Mapping[RosterItem, Exact]) -> None:
        for item, price in prices.items():
            edited = {start for start, _, _ in self._edits}
            free = (each for each in _NUMBER.finditer(self._body) if each.start() not in edited)
            if item in self._names and (same := [each for each in free if amount(each[0]) == item.stated]):
                figure = format_number(price)
                comma = re.search(r",\d{1,2}$", same[-1][0])
                self._edits.append((*same[-1].span(), figure.replace(".", ",") if comma else figure))

    def text(self) -> str:
        parts, at = [], 0
        for start, end, words in sorted(self._edits):
            if start < at:
                raise UnpatchableError
            parts += [self._body[at:start], words]
            at = end
        return "".join([*parts, self._body[at:]])
