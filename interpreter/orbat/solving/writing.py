"""Writes a solution into the player's own text. A line that need not change is never touched."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from attrs import evolve

from orbat.common.numbers import Exact
from orbat.roster.orders import Order, within
from orbat.solving.candidates import holds_units
from orbat.solving.layout import Layout, line_of
from orbat.solving.patching import Patch, Unpatchable
from orbat.solving.picked import Picked, as_lines, bracketed, every

# From the most faithful to the player's way of typing, to the surest to be read as meant.
Style = Literal["patched", "rewritten", "plain"]
STYLES: tuple[Style, ...] = ("patched", "rewritten", "plain")


class Writer:
    """With `ordered`, new lines stand last under their holder, because that is where the model has them."""

    def __init__(self, layout: Layout, army: list[Picked], style: Style, ordered: bool) -> None:
        self._layout, self._style, self._ordered = layout, style, ordered
        self.kept = {each.old: each for each in every(army) if each.old}
        self.changed: set[int] = set()
        self._hosted: dict[tuple[Order, int], list[Picked]] = {}
        self._instead: dict[int, list[str]] = {}
        self._after: dict[int, list[str]] = {}
        for order in layout.holder:
            new = self.kept.get(order)
            if new is None or new.copies != order.copies:
                self.changed.add(line_of(order))
            if new is None or new.number != order.number:
                self.changed.add(layout.size_line(order))
        for order, new in reversed(self.kept.items()):
            added = [each for each in new.inner if not each.old]
            if added and holds_units(order.option.plan):
                self._add_lines(added, order.orders, order)
            elif added:
                host = next((line for line in layout.hosts(order) if line in self.changed), line_of(order))
                self._hosted[order, host] = added
                self.changed.add(host)
        self._add_lines([each for each in army if not each.old], layout.orders, None)

    def _add_lines(self, added: list[Picked], siblings: list[Order], holder: Order | None) -> None:
        layout = self._layout
        below = [each for each in siblings if holder is None or each.line != holder.line]
        freed = [
            each for each in below if each not in self.kept and layout.is_alone(each) and not self._ordered
        ]
        for heir in (each for each in added if each.wish.candidate.replaces):
            self._take_over(heir, holder)
        freed = [each for each in freed if line_of(each) not in self._instead]
        for new in (each for each in added if not each.wish.candidate.replaces):
            alike = [each for each in below if each.option.plan.top_category is new.option.plan.top_category]
            if freed:
                freed.remove(model := next((each for each in freed if each in alike), freed[0]))
                self._instead[line_of(model)] = self._like(model, new, holder)
            elif below:
                model = alike[-1] if alike and not self._ordered else below[-1]
                self._after.setdefault(layout.last_line(model), []).extend(self._like(model, new, holder))
            elif holder:
                self._after.setdefault(layout.last_line(holder), []).extend(self._like(None, new, holder))
            else:
                last = max((place for place, line in enumerate(layout.lines) if line.strip()), default=0)
                self._after.setdefault(last, [""] * bool(last)).extend(as_lines(new))

    def _take_over(self, heir: Picked, holder: Order | None) -> None:
        old, added = heir.wish.candidate.replaces, [each for each in heir.inner if not each.old]
        assert old
        if holds_units(heir.option.plan):
            self._add_lines(added, old.orders, old)
            added = []
        self._instead[line_of(old)] = self._like(old, evolve(heir, inner=added), holder)

    def _like(self, sibling: Order | None, new: Picked, holder: Order | None) -> list[str]:
        if sibling and self._style != "plain":
            lead = self._layout.dress(line_of(sibling)).lead
        else:
            lead = f"{self._indent(line_of(holder))}  " if holder else ""
        spaces = lead[: len(lead) - len(lead.lstrip(" \t>"))]
        first, *others = as_lines(new)
        plain = "[" in lead or any(map(str.isalnum, lead))
        return [(spaces if plain else lead) + first, *(spaces + line for line in others)]

    def _indent(self, line: int) -> str:
        raw = self._layout.lines[line]
        return raw[: len(raw) - len(raw.lstrip(" \t>"))]

    def text(self, prices: Mapping[Order, Exact]) -> str:
        """`prices` are put in place of those that the player wrote on a changed line."""
        layout = self._layout
        parts = [(line, layout.newline) for line in self._after.get(0, ())]
        for number, (raw, ending) in enumerate(zip(layout.lines, layout.endings, strict=True)):
            if number:
                lines = [
                    *(self._lines(number, prices) if number in self.changed else [raw]),
                    *self._after.get(number, ()),
                ]
                parts += [(line, ending or layout.newline) for line in lines]
        # The player's last line has no ending, be it empty or not. A new one after it has.
        unended = parts[-1][1] if parts and len(layout.lines) - 1 not in self._after else ""
        return layout.mark + "".join(part for pair in parts for part in pair).removesuffix(unended)

    def _lines(self, number: int, prices: Mapping[Order, Exact]) -> list[str]:
        dress = self._layout.dress(number)
        if number in self._instead:
            first, *others = self._instead[number]
            if dress.comment:
                return [f"{first}  # was: {dress.body} {dress.comment}", *others]
            return [*self._remains(number), first, *others]
        if not (body := self._afresh(number)):
            return self._remains(number)
        if self._style == "patched":
            with suppress(Unpatchable):
                body = self._patched(number, dress.body, prices)
        top = self._style == "plain" and any(
            self._layout.holder[each] is None for each in self._layout.heads.get(number, ())
        )
        return [(dress.lead.lstrip() if top else dress.lead) + body + dress.tail]

    def _remains(self, number: int) -> list[str]:
        """What a line that goes leaves behind: its comment, and the tags of the list that it was in."""
        dress = self._layout.dress(number)
        tags = dress.lead.replace("[*]", "").replace("[li]", "").strip() if "[" in dress.lead else ""
        left = f"{tags}{dress.tail.replace('[/*]', '').replace('[/li]', '').replace('<br>', '')}".strip()
        return [self._indent(number) + left] if left else []

    def _repeated(self, number: int) -> Order | None:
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
            return _with_options(f"{unit.number}x {unit.name}", self._words(here, number)) if unit else ""
        if len(here) == 1 and (old := here[0].old) and old.option.plan.sort != "item":
            named = here[0].counted if layout.size_line(old) == number else here[0].name
            return _with_options(named, self._words(self._on_line(here[0], number), number))
        return ", ".join(self._words(here, number))

    def _on_line(self, holder: Picked, number: int) -> list[Picked]:
        assert holder.old
        kept = [each for each in holder.inner if each.old and each.old.line == number]
        return [*kept, *self._hosted.get((holder.old, number), ())]

    def _words(self, options: list[Picked], number: int) -> list[str]:
        words = []
        for each in options:
            inner = ", ".join(self._words(self._on_line(each, number), number)) if each.old else ""
            words.append(
                f"{each.counted} ({inner})" if inner else each.counted if each.old else bracketed(each)
            )
        return words

    def _patched(self, number: int, body: str, prices: Mapping[Order, Exact]) -> str:
        layout, repeated = self._layout, self._repeated(number)
        orders = [
            *([repeated] if repeated else []),
            *(each for each in within(layout.heads.get(number, ())) if each.line == number),
        ]
        patch = Patch(body, orders, layout.matcher)
        for order in orders:
            if order not in self.kept:
                patch.remove(order)
            elif self.kept[order].renumbered and layout.size_line(order) == number:
                patch.renumber(order, self.kept[order])
        for (holder, line), added in self._hosted.items():
            if line == number:
                if holder in orders[1:] or (
                    holder in orders and len(layout.heads.get(number, ())) > 1 and not repeated
                ):
                    raise Unpatchable
                listed = holder not in orders or any(each in self.kept for each in orders[1:])
                patch.append(f"{', ' if listed else ': '}{', '.join(map(bracketed, added))}")
        patch.reprice(prices)
        return patch.text()


def _with_options(named: str, options: list[str]) -> str:
    return f"{named}: {', '.join(options)}" if options else named
