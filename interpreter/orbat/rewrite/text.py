"""A roster's text as lines that can be replaced, with what stands around each line's words kept as typed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from orbat.engine.roster_items import Roster, within
from orbat.roster.layouts.old_world_builder import is_json
from orbat.roster.layouts.outline import Outline
from orbat.roster.layouts.recognition import outline_of
from orbat.roster.lines import strip_markup
from orbat.roster.matching import Matcher

_ENDINGS = re.compile("(\r\n?|[\n\x85\u2028\u2029])")
_BLOCK = r"(?:list|[ou]l|li|\*|indent|quote|code|spoiler|center|centre)(?:=[^\[\]]*)?\]"
_LEAD = re.compile(rf"[\s>]*(?:\[{_BLOCK}\s*)*", re.IGNORECASE)
_CLOSING = re.compile(rf"\[/?{_BLOCK}|<br ?/?>", re.IGNORECASE)


class Decoration(NamedTuple):
    """A line in three parts: ` - ` is the `lead`, `Cannon` the `body`, and `[/list] # loud` the `tail`.

    `comment` is the part of the tail from the `#` on.
    """

    lead: str
    body: str
    tail: str
    comment: str


class ListText:
    """The text, with the `roster` that it is read as. `lines[1]` is its first line."""

    def __init__(self, text: str, roster: Roster, matcher: Matcher) -> None:
        self.text, self.roster, self.matcher = text, roster, matcher
        self.is_json = is_json(text)
        self._byte_order_mark = "\ufeff" if text.startswith("\ufeff") else ""
        parts = _ENDINGS.split(text.removeprefix(self._byte_order_mark))
        self.lines, self._endings = ["", *parts[::2]], ["", *parts[1::2], ""]
        self._newline = self._endings[1] or "\n"

    @property
    def is_spelt_out(self) -> bool:
        """Whether it is a typed list in which each item has words of its own, which can change one by one."""
        has_supplied = any(each.implied for each in within(self.roster.items))
        return not (self.roster.layout or self.matcher.imported or has_supplied)

    @cached_property
    def outline(self) -> Outline:
        return outline_of(self.text, self.matcher.header_keys, self.matcher.in_name)

    def decoration(self, number: int) -> Decoration:
        raw = self.lines[number]
        line = strip_markup(raw, 0, self.matcher.in_name)
        before = raw.rsplit("#", line.comment.count("#"))[0] if line.comment.startswith("#") else raw
        end = len(before.rstrip())
        while tag := next((each for each in _CLOSING.finditer(raw, 0, end) if each.end() == end), None):
            end = len(raw[: tag.start()].rstrip())
        lead = _LEAD.match(raw)
        start = lead.end() if lead else 0
        if line.bullet and (at := raw.find(line.bullet)) >= 0:
            start = max(start, at + len(line.bullet))
        return Decoration(raw[:start], raw[start:end], raw[end:], raw[len(before) :])

    def reworded(self, number: int, body: str) -> str:
        """The line with other words, and all that stands around them."""
        lead, _, tail, _ = self.decoration(number)
        return lead + body + tail

    def indent(self, number: int) -> str:
        raw = self.lines[number]
        return raw[: len(raw) - len(raw.lstrip(" \t>"))]

    def lead(self, number: int) -> str:
        """What a further line like this one begins with. A numeral or a forum's tag is not repeated."""
        lead = self.decoration(number).lead
        return self.indent(number) if "[" in lead or any(map(str.isalnum, lead)) else lead

    def remains(self, number: int) -> list[str]:
        """What is left of a deleted line: its comment, and the tags of the forum list that it was in."""
        lead, _, tail, _ = self.decoration(number)
        tags = lead.replace("[*]", "").replace("[li]", "").strip() if "[" in lead else ""
        left = (tags + tail.replace("[/*]", "").replace("[/li]", "").replace("<br>", "")).strip()
        return [self.indent(number) + left] if left else []

    @property
    def last_line(self) -> int:
        """The number of the last line that is not blank."""
        return max((number for number, line in enumerate(self.lines) if line.strip()), default=0)

    def changed(self, instead: Mapping[int, Sequence[str]], after: Mapping[int, Sequence[str]]) -> str:
        """The text with other lines `instead` of some, and new ones `after` others. Line endings stay."""
        parts = [(line, self._newline) for line in after.get(0, ())]
        for number, (raw, ending) in enumerate(zip(self.lines, self._endings, strict=True)):
            if number:
                lines = [*instead.get(number, [raw]), *after.get(number, ())]
                parts += [(line, ending or self._newline) for line in lines]
        # The player's last line has no ending, be it empty or not. A new one after it has.
        unended = parts[-1][1] if parts and len(self.lines) - 1 not in after else ""
        return self._byte_order_mark + "".join(part for pair in parts for part in pair).removesuffix(unended)

    def replaced(self, lines: Iterable[str]) -> str:
        """A wholly new text, with this one's line endings."""
        return self._byte_order_mark + "".join(line + self._newline for line in lines)


def blanked(lead: str) -> str:
    """The lead with spaces for its bullet, to indent a line under one that has that lead."""
    return re.sub(r"[^\s>]", " ", lead)
