"""Writes a solution into a list that spells out every pick. A line that need not change is never touched."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from attrs import evolve

from orbat.base.numbers import Exact
from orbat.roster.items import RosterItem, within
from orbat.roster.writer import INDENT, with_brackets, with_options
from orbat.tools.solve.candidates import holds_units
from orbat.tools.solve.layout import Layout
from orbat.tools.solve.patching import Patch, Unpatchable
from orbat.tools.solve.picked import Picked, every

# From the most faithful to the player's way of typing, to the surest to be read as meant.
Style = Literal["patched", "rewritten", "plain"]
STYLES: tuple[Style, ...] = ("patched", "rewritten", "plain")


class LineWriter:
    """With `ordered`, new lines stand last under their holder, because that is where the model has them."""

    def __init__(self, layout: Layout, army: list[Picked], style: Style, ordered: bool) -> None:
        self._layout, self._style, self._ordered = layout, style, ordered
        self.kept = {each.old: each for each in every(army) if each.old}
        self.changed: set[int] = set()
        self._hosted: dict[tuple[RosterItem, int], list[Picked]] = {}
        self._instead: dict[int, list[str]] = {}
        self._after: dict[int, list[str]] = {}
        for item in layout.holder:
            new = self.kept.get(item)
            if new is None or new.copies != item.copies:
                self.changed.add(self._layout.line_of(item))
            if new is None or new.number != item.number:
                self.changed.add(layout.size_line(item))
        for item, new in reversed(self.kept.items()):
            added = [each for each in new.inner if not each.old]
            if added and holds_units(item.option.compiled):
                self._add_lines(added, item.items, item)
            elif added:
                host = next(
                    (line for line in layout.hosts(item) if line in self.changed),
                    self._layout.line_of(item),
                )
                self._hosted[item, host] = added
                self.changed.add(host)
        self._add_lines([each for each in army if not each.old], layout.items, None)

    def _add_lines(self, added: list[Picked], siblings: list[RosterItem], holder: RosterItem | None) -> None:
        layout = self._layout
        below = [each for each in siblings if holder is None or each.line != holder.line]
        freed = [
            each for each in below if each not in self.kept and layout.is_alone(each) and not self._ordered
        ]
        for heir in (each for each in added if each.wish.candidate.replaces):
            self._take_over(heir, holder)
        freed = [each for each in freed if self._layout.line_of(each) not in self._instead]
        for new in (each for each in added if not each.wish.candidate.replaces):
            alike = [
                each
                for each in below
                if each.option.compiled.top_category is new.option.compiled.top_category
            ]
            if freed:
                freed.remove(model := next((each for each in freed if each in alike), freed[0]))
                self._instead[self._layout.line_of(model)] = self._like(model, new, holder)
            elif below:
                model = alike[-1] if alike and not self._ordered else below[-1]
                self._after.setdefault(layout.last_line(model), []).extend(self._like(model, new, holder))
            elif holder:
                self._after.setdefault(layout.last_line(holder), []).extend(self._like(None, new, holder))
            else:
                last = layout.text.last_line
                self._after.setdefault(last, [""] * bool(last)).extend(new.lines)

    def _take_over(self, heir: Picked, holder: RosterItem | None) -> None:
        old, added = heir.wish.candidate.replaces, [each for each in heir.inner if not each.old]
        assert old
        if holds_units(heir.option.compiled):
            self._add_lines(added, old.items, old)
            added = []
        self._instead[self._layout.line_of(old)] = self._like(old, evolve(heir, inner=added), holder)

    def _like(self, sibling: RosterItem | None, new: Picked, holder: RosterItem | None) -> list[str]:
        text, line_of = self._layout.text, self._layout.line_of
        if sibling and self._style != "plain":
            lead = text.lead(line_of(sibling))
        else:
            lead = text.indent(line_of(holder)) + INDENT if holder else ""
        spaces = lead[: len(lead) - len(lead.lstrip(" \t>"))]
        first, *others = new.lines
        return [lead + first, *(spaces + line for line in others)]

    def text(self, prices: Mapping[RosterItem, Exact]) -> str:
        """`prices` are put in place of those that the player wrote on a changed line."""
        instead = {number: self._lines(number, prices) for number in self.changed}
        return self._layout.text.changed(instead, self._after)

    def _lines(self, number: int, prices: Mapping[RosterItem, Exact]) -> list[str]:
        decoration = self._layout.text.decoration(number)
        if number in self._instead:
            first, *others = self._instead[number]
            if decoration.comment:
                return [f"{first}  # was: {decoration.body} {decoration.comment}", *others]
            return [*self._layout.text.remains(number), first, *others]
        if not (body := self._afresh(number)):
            return self._layout.text.remains(number)
        if self._style == "patched":
            with suppress(Unpatchable):
                body = self._patched(number, decoration.body, prices)
        top = self._style == "plain" and any(
            self._layout.holder[each] is None for each in self._layout.heads.get(number, ())
        )
        return [(decoration.lead.lstrip() if top else decoration.lead) + body + decoration.tail]

    def _repeated(self, number: int) -> RosterItem | None:
        layout = self._layout
        return next(
            (each for each in layout.holder if each.line != number and layout.size_line(each) == number), None
        )

    def _afresh(self, number: int) -> str:
        layout = self._layout
        heads = layout.heads.get(number, [])
        repeated = self._repeated(number)
        holder = repeated or layout.holder[heads[0]]
        here = [self.kept[each] for each in heads if each in self.kept]
        here += self._hosted.get((holder, number), ()) if holder else ()
        if repeated:
            unit = self.kept.get(repeated)
            return with_options(f"{unit.number}x {unit.name}", self._words(here, number)) if unit else ""
        if len(here) == 1 and (old := here[0].old) and old.option.compiled.sort != "item":
            named = here[0].counted if layout.size_line(old) == number else here[0].name
            return with_options(named, self._words(self._on_line(here[0], number), number))
        return ", ".join(self._words(here, number))

    def _on_line(self, holder: Picked, number: int) -> list[Picked]:
        assert holder.old
        kept = [each for each in holder.inner if each.old and each.old.line == number]
        return [*kept, *self._hosted.get((holder.old, number), ())]

    def _words(self, options: list[Picked], number: int) -> list[str]:
        return [
            with_brackets(each.counted, self._words(self._on_line(each, number), number))
            if each.old
            else each.bracketed
            for each in options
        ]

    def _patched(self, number: int, body: str, prices: Mapping[RosterItem, Exact]) -> str:
        layout, repeated = self._layout, self._repeated(number)
        items = [
            *([repeated] if repeated else []),
            *(each for each in within(layout.heads.get(number, ())) if each.line == number),
        ]
        patch = Patch(body, items, layout.matcher)
        for item in items:
            if item not in self.kept:
                patch.remove(item)
            elif self.kept[item].renumbered and layout.size_line(item) == number:
                patch.renumber(item, self.kept[item])
        for (holder, line), added in self._hosted.items():
            if line == number:
                if holder in items[1:] or (
                    holder in items and len(layout.heads.get(number, ())) > 1 and not repeated
                ):
                    raise Unpatchable
                listed = holder not in items or any(each in self.kept for each in items[1:])
                patch.append(f"{', ' if listed else ': '}{', '.join(each.bracketed for each in added)}")
        patch.reprice(prices)
        return patch.text()
