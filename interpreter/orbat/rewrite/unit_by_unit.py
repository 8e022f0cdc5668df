"""Writes again only the units that have changed, and corrects the sums that the list states.

This is for an app's export or a short list, in which an item need not have words of its own. `20 Pikemen [100
pts]` may become `18 Pikemen [90 pts]`, and the heading and the total above it then fall by 10.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from itertools import pairwise

from orbat.base.numbers import Exact
from orbat.check.checker import Checker
from orbat.engine.entries import CompiledEntry
from orbat.engine.roster_items import Roster, RosterItem, within
from orbat.rewrite.change import RosterChange, UnreadLineError
from orbat.rewrite.prices import ArmyPrices, repriced
from orbat.rewrite.read_back import (
    RewrittenRoster,
    WaySearch,
    contents,
    terms_of,
    units_in,
    unread_lines,
    writer_of,
)
from orbat.rewrite.unit_style import UnitStyle
from orbat.roster.lines import Role
from orbat.roster.writer import INDENT, how_many


def rewrite_unit_by_unit(checker: Checker, change: RosterChange) -> RewrittenRoster | None:
    """None if no text is read back as the changed army. Raises `UnreadLineError`."""
    old, editor = change.text.roster, _UnitEditor(checker, change)
    for line in unread_lines(old):
        if line in editor.touched:
            raise UnreadLineError(line)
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

    def __init__(
        self, checker: Checker, change: RosterChange, doubted: Set[RosterItem] = frozenset()
    ) -> None:
        text, army, was = change.text, change.army, change.was
        self._checker, self._text, self._army, self._was, self._points = (
            checker,
            text,
            army,
            was,
            change.points,
        )
        self._writer, self._roster, self._top = writer_of(checker), text.roster, text.matcher.army
        self.misread: set[RosterItem] = set()
        # The first line of each old unit, and for a new unit the line that it is to follow.
        self._at = {new: own[0] for new, old in was.items() if (own := self._own(old))}
        self._ways: dict[RosterItem, list[list[str]]] = {}
        # What is written after a line or instead of it: a unit in its chosen way, or a finished line.
        self._after: dict[int, list[RosterItem | str]] = {}
        self._instead: dict[int, list[RosterItem | str]] = {}
        same = {was[new] for new, _ in units_in(army, self._top) if new in was and _is_same(new, was[new])}
        same -= {was[new] for new in doubted}
        same |= {
            was[new] for new in was if new.option.compiled.is_force and how_many(new) == how_many(was[new])
        }
        self.touched = {n for old, own in self._roster.lines.items() if old not in same for n in own}
        self._users = Counter(number for own in self._roster.lines.values() for number in own)
        self._same = {old for old in same if self.touched.isdisjoint(self._own(old))}

    def write(self) -> RewrittenRoster | None:
        self._clear()
        self._place(self._army, self._roster.items, self._top, None)
        self._reprice()
        search = WaySearch(self._checker, self._army, self._ways, self._points)

        def lines(parts: Mapping[int, list[RosterItem | str]]) -> dict[int, list[str]]:
            return {
                number: [line for p in each for line in ([p] if isinstance(p, str) else search.chosen(p))]
                for number, each in parts.items()
            }

        def compose() -> str:
            return self._text.changed(lines(self._instead), lines(self._after))

        kept = [new for new, _ in units_in(self._army, self._top) if self._was.get(new) in self._same]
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

    def _place(
        self,
        items: Sequence[RosterItem],
        olds: list[RosterItem],
        holder: CompiledEntry,
        force: RosterItem | None,
    ) -> None:
        for new in items:
            old, compiled = self._was.get(new), new.option.compiled
            if old and compiled.is_force:
                if old not in self._same and old.line:
                    decoration = self._text.decoration(old.line)
                    self._instead[old.line].append(
                        decoration.lead + self._writer.counted(new, holder) + decoration.tail
                    )
                self._place(new.items, old.items, compiled, old)
            elif old and old not in self._same and self._own(old):
                self._rewrite(new, old, holder)
            elif old not in self._same:
                self._add(new, olds, holder, force)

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

    def _add(
        self, new: RosterItem, olds: list[RosterItem], holder: CompiledEntry, force: RosterItem | None
    ) -> None:
        """Puts a new item after the last of its category, or else after the last of its sort."""
        text, compiled = self._text, new.option.compiled
        lined = [each for each in olds if self._own(each)]
        alike = [each for each in lined if each.option.compiled.sort == compiled.sort]
        same_category = [each for each in alike if each.option.compiled.top_category is compiled.top_category]
        units = [each for each in lined if not each.option.compiled.is_force]
        last = next(reversed(lined if compiled.is_force else same_category or alike or units), None)
        if compiled.is_force:
            at = self._end(olds) or self._end([force] if force else [])
        else:
            at = self._end([last]) if last else (force.line or 0) if force else 0
        margin = text.indent(force.line) + INDENT if force and force.line else ""
        parts = self._after.setdefault(at or text.last_line, [])
        self._at.update(dict.fromkeys(within([new]), at or text.last_line))
        if last:
            first = self._own(last)[0]
            is_spaced = len(self._own(last)) > 1 or last.option.compiled.is_force
            if is_spaced and first > 1 and not text.lines[first - 1].strip():
                parts.append("")
        elif not (at or parts) and text.last_line:
            parts.append("")
        if compiled.is_force:
            self._add_force(new, holder, text.indent(self._own(alike[-1])[0]) if alike else margin, parts)
        else:
            self._add_unit(new, holder, UnitStyle(text, last, margin), parts)

    def _add_force(
        self, new: RosterItem, holder: CompiledEntry, margin: str, parts: list[RosterItem | str]
    ) -> None:
        parts.append(margin + self._writer.counted(new, holder))
        priced = (each for each, _ in units_in(self._roster.items, self._top) if each.option.compiled.is_unit)
        example = next((each for each in priced if self._own(each) and self._roster.layout), None)
        for each in new.items:
            if each.option.compiled.is_force:
                self._add_force(each, new.option.compiled, margin + INDENT, parts)
            else:
                self._add_unit(
                    each, new.option.compiled, UnitStyle(self._text, example, margin + INDENT), parts
                )

    def _add_unit(
        self, new: RosterItem, holder: CompiledEntry, style: UnitStyle, parts: list[RosterItem | str]
    ) -> None:
        self._ways[new] = [style.lines(way, self._price(new)) for way in self._writer.ways(new, holder)]
        parts.append(new)

    def _end(self, olds: list[RosterItem]) -> int:
        return max((number for each in within(olds) for number in self._own(each)), default=0)

    def _reprice(self) -> None:
        """Corrects each stated sum that was right before. An app's total is always corrected."""
        roster = self._roster
        sums = [
            (old.line, old.stated, self._price(new))
            for new, old in self._was.items()
            if old in self._same and old.stated is not None and old.stated == self._before.of(old)
        ]
        sums += [
            (each.line, each.stated, self._now.under(each))
            for each in roster.headings
            if each.stated is not None and not roster.layout and each.stated == self._before.under(each)
        ]
        sums += self._subtotals() if roster.layout and self._has_prices else ()
        greatest = max((each.stated for each in roster.totals), default=None)
        sums += [
            (each.line, each.stated, self._now.total)
            for each in roster.totals
            if each.stated == (greatest if roster.layout else self._before.total)
        ]
        for number, stated, price in sums:
            if number and number not in self.touched:
                (line,) = self._instead.get(number) or [self._text.lines[number]]
                self._instead[number] = [repriced(str(line), stated, price)]

    def _subtotals(self) -> Iterator[tuple[int, Exact, Exact]]:
        """The line of each of an app's headings, with the sum of the lines under it before and now."""
        headings = sorted({each.number for each in self._text.outline.lines if each.role is Role.HEADING})
        olds = [
            (own[0], old.stated)
            for old, _ in units_in(self._roster.items, self._top)
            if (own := self._own(old))
        ]
        news = [
            (self._at[new], self._was[new].stated if self._was.get(new) in self._same else self._price(new))
            for new, _ in units_in(self._army, self._top)
            if new in self._at
        ]
        for start, end in pairwise([*headings, len(self._text.lines)]):
            before, now = (
                sum(price or 0 for at, price in side if start <= at < end) for side in (olds, news)
            )
            yield start, before, now

    def _price(self, new: RosterItem) -> Exact | None:
        return self._now.of(new) if self._has_prices else None

    @cached_property
    def _has_prices(self) -> bool:
        return any(each.stated is not None for each in within(self._roster.items))

    @cached_property
    def _before(self) -> ArmyPrices:
        return ArmyPrices(self._checker, self._roster, self._roster.items, self._points)

    @cached_property
    def _now(self) -> ArmyPrices:
        return ArmyPrices(self._checker, self._roster, self._army, self._points)


def _is_same(new: RosterItem, old: RosterItem) -> bool:
    return how_many(new) == how_many(old) and contents(new) == contents(old)
