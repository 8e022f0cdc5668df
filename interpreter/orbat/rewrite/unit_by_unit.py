"""Writes again only the units that have changed, and corrects the sums that the list states.

This is for an app's export or a short list, in which an item need not have words of its own. `20 Pikemen [100
pts]` may become `18 Pikemen [90 pts]`, and the heading and the total above it then fall by 10.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from orbat.base.numbers import Exact, divide
from orbat.check.checker import Checker
from orbat.describe.picks import times
from orbat.engine.entries import CompiledEntry
from orbat.engine.roster_items import Roster, RosterItem, within
from orbat.rewrite import read_back
from orbat.rewrite.change import RosterChange
from orbat.rewrite.headings import place_by_heading
from orbat.rewrite.prices import PRICE, ArmyPrices, price_in, price_style_of, repriced
from orbat.rewrite.read_back import RewrittenRoster, WaySearch, terms_of, units_in, unread_lines, writer_of
from orbat.rewrite.text import ListText, blanked
from orbat.roster.lines import Role
from orbat.roster.writer import INDENT, PricePlace, PriceStyle, Way, WrittenLine, how_many

_COUNT = re.compile(r"^(\d+) (?!x )")
_TIMES = re.compile(r"\b\d+x ")


def rewrite_unit_by_unit(checker: Checker, change: RosterChange) -> RewrittenRoster | None:
    """None if no text is read back as the changed army. Raises `UnreadLineError`."""
    old, editor = change.text.roster, _UnitEditor(checker, change)
    change.refuse_unread(editor.touched)
    written = editor.write()
    if not written and not unread_lines(old) and editor.misread:
        written = _UnitEditor(checker, change, editor.misread).write()
    if not written or terms_of(written.roster) != terms_of(old):
        return None

    def wrong_prices(roster: Roster) -> int:
        findings = checker.check_roster(roster, change.points).findings
        return sum(each.code == "stated-price" for each in findings)

    # A typed list may keep a sum that has gone stale, as it is the player's own. An export may not.
    return None if old.layout and wrong_prices(written.roster) > wrong_prices(old) else written


class _UnitEditor:
    """`touched` has the numbers of the lines that are deleted or written again.

    An app's words for a unit may have been clear only beside something that has changed. After a failure,
    `misread` has such unchanged units. A second editor is given them as `doubted`, and writes them again.
    """

    def __init__(self, checker: Checker, change: RosterChange, doubted: Iterable[RosterItem] = ()) -> None:
        text, was = change.text, change.was
        self._checker, self._change, self._writer = checker, change, writer_of(checker)
        self._text, self._roster, self._was = text, text.roster, was
        self._units = [new for new, _ in units_in(change.army, text.matcher.army)]
        self._old_units = [old for old, _ in units_in(text.roster.items, text.matcher.army) if self._own(old)]
        self.misread: set[RosterItem] = set()
        # The first line of each old unit, and for a new unit the line that it is to follow.
        self._at = {new: own[0] for new, old in was.items() if (own := self._own(old))}
        self._ways: dict[RosterItem, list[list[str]]] = {}
        # What is written after a line or instead of it: a unit in its chosen way, or a finished line.
        self._after: dict[int, list[RosterItem | str]] = {}
        self._instead: dict[int, list[RosterItem | str]] = {}
        same = {was[new] for new in self._units if new in was and _is_same(new, was[new])}
        same -= {was[new] for new in doubted}
        forces = (new for new in was if new.option.compiled.is_force)
        same |= {was[new] for new in forces if how_many(new) == how_many(was[new])}
        self.touched = {n for old, own in self._roster.lines.items() if old not in same for n in own}
        self._users = Counter(number for own in self._roster.lines.values() for number in own)
        self._same = {old for old in same if self.touched.isdisjoint(self._own(old))}

    def write(self) -> RewrittenRoster | None:
        self._clear()
        self._place(self._change.army, None)
        self._reprice()
        search = WaySearch(self._checker, self._change.army, self._ways, self._change.points)

        def lines(parts: Mapping[int, list[RosterItem | str]]) -> dict[int, list[str]]:
            return {
                number: [line for p in each for line in ([p] if isinstance(p, str) else search.chosen(p))]
                for number, each in parts.items()
            }

        def compose() -> str:
            return self._text.changed(lines(self._instead), lines(self._after))

        kept = [new for new in self._units if self._was.get(new) in self._same]
        optional = {new for new in kept if not self._own(self._was[new])}
        found = search.run(compose, len(unread_lines(self._roster)), optional)
        self.misread = {new for new in kept if new not in search.read_as} - optional
        return found

    def _own(self, old: RosterItem) -> list[int]:
        """The numbers of an old unit's or force's own lines."""
        return self._roster.lines.get(old, [])

    def _clear(self) -> None:
        """Deletes the lines of all that goes or is written again. No blank line is doubled."""
        lines, kept = self._text.lines, set(self._was.values())
        for old, own in self._roster.lines.items():
            for number in own if old not in self._same else ():
                self._instead[number] = [] if old in kept else [*self._text.remains(number)]
            is_gone = old not in kept and own and own[-1] + 2 < len(lines)
            if is_gone and not (lines[own[0] - 1].strip() or lines[own[-1] + 1].strip()):
                self._instead[own[-1] + 1] = []

    def _place(self, items: Sequence[RosterItem], force: RosterItem | None) -> None:
        """Writes what has changed among the new `items` of an old force, or of the army."""
        holder = force.option.compiled if force else self._text.matcher.army
        for new in items:
            old = self._was.get(new)
            if old and new.option.compiled.is_force:
                if old not in self._same and old.line:
                    name = self._writer.counted(new, holder)
                    self._instead[old.line].append(self._text.reworded(old.line, name))
                self._place(new.items, old)
            elif old and old not in self._same and self._own(old):
                self._rewrite(new, old, holder)
            elif old not in self._same:
                self._add(new, holder, force)

    def _rewrite(self, new: RosterItem, old: RosterItem, holder: CompiledEntry) -> None:
        text, own, style = self._text, self._own(old), UnitStyle(self._text, old)
        span = range(own[0], own[-1] + 1)
        is_alone = all(self._users[number] == (number in own) for number in span)
        notes = [line for number in (span if is_alone else own) for line in self._notes(number, own)]
        ways = [style.lines(way, self._price(new)) for way in self._writer.ways(new, holder) if way]
        comment = text.decoration(own[0]).comment if is_alone else ""
        if comment and notes[0].strip() == comment.strip():
            ways = [[first + text.decoration(own[0]).tail, *others] for first, *others in ways]
            del notes[0]
        self._ways[new] = [[*way, *notes] for way in ways]
        if is_alone:
            self._instead.update((number, []) for number in span)
            before, after = (self._writer.shortest(each, holder) for each in (old, new))
            if how_many(new) == how_many(old) and (patched := style.patched(before, after, self._price(new))):
                self._ways[new].insert(0, patched)
        self._instead[own[0]].append(new)

    def _notes(self, number: int, own: list[int]) -> Iterator[str]:
        """What is kept of a line besides its unit. Words that were passed over become a comment."""
        text = self._text
        passed = [each.text for each in self._roster.passed_over if each.line == number and each.text]
        if number in own:
            yield from text.remains(number)
            if passed:
                yield f"{text.indent(own[0])}# {', '.join(passed)}"
        elif text.lines[number].strip():
            yield text.lines[number]

    def _add(self, new: RosterItem, holder: CompiledEntry, force: RosterItem | None) -> None:
        """Puts a new item under its heading, or after the last of its category or else of its sort."""
        text, compiled = self._text, new.option.compiled
        olds = force.items if force else self._roster.items
        lined = [each for each in olds if self._own(each)]
        alike = [each for each in lined if each.option.compiled.sort == compiled.sort]
        same_category = [each for each in alike if each.option.compiled.top_category is compiled.top_category]
        units = [each for each in lined if not each.option.compiled.is_force]
        last = next(reversed(lined if compiled.is_force else same_category or alike or units), None)
        by_heading = not self._change.fewest_lines and compiled.is_unit
        place = place_by_heading(text, new, units, self._price(new)) if by_heading else None
        if place:
            last = place.after or last
            at = self._end([place.after]) if place.after else place.line
        elif compiled.is_force:
            at = self._end(olds) or self._end([force] if force else [])
        else:
            at = self._end([last]) if last else (force.line or 0) if force else 0
        margin = text.indent(force.line) + INDENT if force and force.line else ""
        parts = self._after.setdefault(at or text.last_line, [])
        if place and place.heading:
            # The new heading has its own subtotal, so the unit counts towards no old one.
            parts += place.heading
        else:
            self._at.update(dict.fromkeys(within([new]), at or text.last_line))
        if last:
            first = self._own(last)[0]
            is_spaced = len(self._own(last)) > 1 or last.option.compiled.is_force
            is_first = place and (place.heading or not place.after)
            if is_spaced and not is_first and first > 1 and not text.lines[first - 1].strip():
                parts.append("")
        elif not (at or parts) and text.last_line:
            parts.append("")
        if compiled.is_force and alike:
            margin = text.indent(self._own(alike[-1])[0])
        parts += self._new_parts(new, holder, last, margin)

    def _new_parts(
        self, new: RosterItem, holder: CompiledEntry, example: RosterItem | None, margin: str
    ) -> Iterator[RosterItem | str]:
        """A new unit in the style of the `example`, or a new force's line and all that is in it."""
        if not new.option.compiled.is_force:
            style = UnitStyle(self._text, example, margin)
            self._ways[new] = [style.lines(way, self._price(new)) for way in self._writer.ways(new, holder)]
            yield new
            return
        yield margin + self._writer.counted(new, holder)
        exported = self._old_units if self._roster.layout else []
        example = next((each for each in exported if each.option.compiled.is_unit), None)
        for each in new.items:
            yield from self._new_parts(each, new.option.compiled, example, margin + INDENT)

    def _end(self, olds: list[RosterItem]) -> int:
        return max((number for each in within(olds) for number in self._own(each)), default=0)

    def _reprice(self) -> None:
        """Corrects each stated sum that was right before. An app's total is always corrected."""
        roster = self._roster
        sums: list[tuple[int | None, Exact, Exact | None]] = []
        for new, old in self._was.items():
            if old in self._same and old.stated is not None and old.stated == self._before.of(old):
                sums.append((old.line, old.stated, self._price(new)))
        for heading in () if roster.layout else roster.headings:
            if heading.stated is not None and heading.stated == self._before.under(heading):
                sums.append((heading.line, heading.stated, self._now.under(heading)))
        if roster.layout and self._has_prices:
            sums += self._subtotals()
        greatest = max((total.stated for total in roster.totals), default=None)
        for total in roster.totals:
            if total.stated == (greatest if roster.layout else self._before.total):
                sums.append((total.line, total.stated, self._now.total))
        for number, stated, price in sums:
            if number and number not in self.touched:
                (line,) = self._instead.get(number) or [self._text.lines[number]]
                self._instead[number] = [repriced(str(line), stated, price)]

    def _subtotals(self) -> Iterator[tuple[int, Exact, Exact]]:
        """The line of each of an app's headings, with the sum of the lines under it before and now."""
        headings = sorted({each.number for each in self._text.outline.lines if each.role is Role.HEADING})
        olds = [(self._own(old)[0], old.stated) for old in self._old_units]
        news = [
            (self._at[new], self._was[new].stated if self._was.get(new) in self._same else self._price(new))
            for new in self._units
            if new in self._at
        ]
        for start, end in pairwise([*headings, len(self._text.lines)]):
            before = sum(price or 0 for at, price in olds if start <= at < end)
            yield start, before, sum(price or 0 for at, price in news if start <= at < end)

    def _price(self, new: RosterItem) -> Exact | None:
        return self._now.of(new) if self._has_prices else None

    @cached_property
    def _has_prices(self) -> bool:
        return any(each.stated is not None for each in within(self._roster.items))

    @cached_property
    def _before(self) -> ArmyPrices:
        return ArmyPrices(self._checker, self._change, self._roster.items)

    @cached_property
    def _now(self) -> ArmyPrices:
        return ArmyPrices(self._checker, self._change, self._change.army)


def _is_same(new: RosterItem, old: RosterItem) -> bool:
    return how_many(new) == how_many(old) and read_back.contents(new) == read_back.contents(old)


class UnitStyle:
    """Writes a unit like the list's `example`. Without one, lines are plain and begin with `margin`.

    Beside `20x Pikemen [100 pts]` with `- Shield` below it, a unit also gets an `x`, a price and bullets.
    """

    def __init__(self, text: ListText, example: RosterItem | None, margin: str = "") -> None:
        self._text, roster = text, text.roster
        own = roster.lines[example] if example else []
        self.lead = text.lead(own[0]) if own else margin
        words = text.decoration(own[0]).body if own else ""
        self._prices: PriceStyle | None = None
        if example and example.stated is not None:
            place = PricePlace.AFTER_NAME if roster.layout else PricePlace.AT_END
            self._prices = price_style_of(words, example.stated, place)
        exported = roster.lines.items() if roster.layout else ()
        others = (lines for each, lines in exported if each.option.compiled.is_unit)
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
        count = _COUNT.match(words) if self._counts_have_x else None
        return times(int(count[1]), words[count.end() :]) if count else words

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
                lines.append(text.reworded(number, bodies[number]))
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
