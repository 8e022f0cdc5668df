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
from orbat.engine.plans import CompiledEntry, Engine
from orbat.model.ruleset import Ruleset
from orbat.rewrite.rewriter import UnreadLineError, is_spelt_out, rewritten
from orbat.rewrite.text import ListText
from orbat.rewrite.trying import Written, unread_lines, writer_of
from orbat.roster.decoration import decoration_of
from orbat.roster.items import RosterItem, within
from orbat.roster.lines import strip_markup
from orbat.roster.tokens import Tokens
from orbat.roster.writer import INDENT, with_brackets, with_options

_MARGIN = re.compile(r"\s*(?:[-*+.•◦]\s+)?")


class Notation:
    """How one ruleset's rosters are read and written."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.checker = checker = Checker(ruleset)
        self.engine, self.reader, self.matcher = checker.engine, checker.reader, checker.reader.matcher
        self.writer = writer_of(checker)

    def block(self, item: RosterItem, holder: CompiledEntry, margin: str, plain: bool) -> list[str]:
        """An order on lines of its own. A `plain` one has a line for each option."""
        wording = self.writer.plainly(item, holder) if plain else self.writer.in_full(item, holder, _is_short)
        first, *others = wording.lines()
        return [margin + first, *(_blank(margin) + line for line in others)]

    def lines(self, items: list[RosterItem]) -> dict[int, str]:
        """What each line that has orders says, in the plain form."""
        heads: dict[int, list[tuple[RosterItem, CompiledEntry]]] = defaultdict(list)
        for item, holder in every_order(RosterItem(self.engine.army, None, items=items)):
            if item.line and item.line != holder.line:
                heads[item.line].append((item, holder.option.compiled))
        return {
            line: ", ".join(self._phrase(*head, alone=len(found) == 1) for head in found)
            for line, found in heads.items()
        }

    def _phrase(self, item: RosterItem, holder: CompiledEntry, alone: bool = False) -> str:
        beside = (each for each in item.items if each.line == item.line)
        options = [self._phrase(each, item.option.compiled) for each in beside]
        return (with_options if alone else with_brackets)(self.writer.counted(item, holder), options)


@lru_cache(8)
def notation_of(engine: Engine) -> Notation:
    return Notation(engine.ruleset)


class Manuscript:
    """A roster's text. Change `roster.orders`, giving new ones no line, and ask for it `rewritten`."""

    def __init__(self, text: str, notation: Notation) -> None:
        read = notation.reader.read(text)
        self.notation, self.roster = notation, evolve(read, items=[each.copy() for each in read.items])
        self._text = ListText(text, read, notation.matcher)
        self._was = dict(zip(within(self.roster.items), within(read.items), strict=True))
        self._lines = text.split("\n")
        self._unread = unread_lines(self.roster)
        self._said = self.notation.lines(self.roster.items)
        self._shapes = {item.line: _shape(item) for item in self.roster.items}
        self._repeats = dict(self._repeated_names())

    def rewritten(self) -> Written:
        if is_spelt_out(self._text) and (written := self._line_by_line()):
            return written
        items = self.roster.items
        was = {each: self._was[each] for each in within(items) if each in self._was}
        try:
            written = rewritten(self.notation.checker, self._text, items, was)
        except UnreadLineError as error:
            raise _not_understood(error.line) from None
        if not written:
            raise Refusal(
                "That cannot be written into this roster for sure. Please type it in the text.", 422
            )
        return written

    def _line_by_line(self) -> Written | None:
        army, items = self.notation.engine.army, self.roster.items
        # Options on a line join those that are there, so their order is settled first.
        root = RosterItem(army, None, items=items)
        _join_lines(root, None)
        changed = {item.line for item in items if self._shapes.get(item.line) != _shape(item)}
        # A list from elsewhere may have a layout in which one changed line reads wrongly.
        for anew in (None, changed, {item.line for item in items}):
            text = "\n".join(self._draft(root, anew))
            again = self.notation.reader.read(text)
            same = list(map(_shape, again.items)) == list(map(_shape, items))
            if same and len(unread_lines(again)) == len(self._unread):
                return Written(text, again, dict(zip(within(items), within(again.items), strict=True)))
        return None

    def _draft(self, root: RosterItem, anew: set[int | None] | None) -> Iterator[str]:
        """`anew` are the first lines of the units to write out plainly."""
        kept = [item for item in root.items if item.line not in (anew or ())]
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

    def _place(self, holder: RosterItem, anew: set[int | None] | None, added: dict[int, list[str]]) -> None:
        """Notes the lines to add, by the line that they follow."""
        own = [each.line for each in holder.items if each.line and each.line != holder.line]
        margin = _blank(_margin(self._lines[holder.line - 1])) + INDENT if holder.line else ""
        margin = _margin(self._lines[own[-1] - 1]) if own and anew is None else margin
        after = holder.line
        for item in holder.items:
            if item.line and not (holder.line is None and item.line in (anew or ())):
                self._place(item, anew, added)
                after = max(after or 0, last_line(item))
                continue
            if item.line:
                at, after = item.line, last_line(item)
            elif after:
                at = self._past_deeper(after, len(margin))
            else:
                at = max((at for at, raw in enumerate(self._lines, 1) if raw.strip()), default=0)
                added[at] += [""] * (at > 0 and not added[at])
            added[at] += self.notation.block(item, holder.option.compiled, margin, anew is not None)

    def _past_deeper(self, line: int, indent: int) -> int:
        """A comment or an unread line that is indented under the last unit stays with it."""
        for raw in self._lines[line:]:
            if not raw.strip() or len(raw) - len(raw.lstrip()) <= indent:
                break
            line += 1
        return line

    def _repeated_names(self) -> Iterator[tuple[int, int]]:
        """Lines like `. 5x Archers` that only give the size of the unit above, with that unit's line."""
        for item, _ in every_order(RosterItem(self.notation.engine.army, None, items=self.roster.items)):
            if item.option.resolved.sized and item.line and item.line < len(self._lines):
                tokens = Tokens(strip_markup(self._lines[item.line], 0).text)
                named = (self.notation.matcher.itself(item.option, tokens, at) for at in range(tokens.count))
                if item.line + 1 not in self._said and item.line + 1 not in self._unread and any(named):
                    yield item.line + 1, item.line


def every_order(holder: RosterItem) -> Iterator[tuple[RosterItem, RosterItem]]:
    """All that are inside it, each with the one that holds it."""
    for item in holder.items:
        yield item, holder
        yield from every_order(item)


def last_line(item: RosterItem) -> int:
    return max([item.line or 0, *map(last_line, item.items)])


def unplaced(item: RosterItem) -> RosterItem:
    """A copy that stands on no line yet."""
    return evolve(item, line=None, stated=None, items=list(map(unplaced, item.items)))


def _join_lines(holder: RosterItem, outer_line: int | None) -> None:
    """Puts new options on their holder's line, where they are short or it has no line of its own."""
    apart = [each for each in holder.items if each.line and each.line != holder.line]
    one_a_line = any(map(_is_short, apart)) and all(each.line != holder.line for each in holder.items)
    takes_short = not (one_a_line or holder.option.compiled.is_force)
    for item in list(holder.items) if holder.line else ():
        if item.line is None and (holder.line == outer_line or (takes_short and _is_short(item))):
            holder.items.remove(item)
            holder.items.insert(sum(each.line == holder.line for each in holder.items), item)
            item.line = holder.line
    for item in holder.items:
        _join_lines(item, holder.line)


def _is_short(item: RosterItem) -> bool:
    """Whether it can never have options of its own."""
    return not (item.items or item.option.compiled.terms or item.option.compiled.is_force)


def _shape(item: RosterItem) -> Hashable:
    option = item.option
    return option.resolved.symbol, option.name, item.copies, item.number, tuple(map(_shape, item.items))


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
