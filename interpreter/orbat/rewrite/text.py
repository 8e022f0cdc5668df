"""A list's text line by line, beside what it is read as."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from orbat.roster.decoration import Decoration, decoration_of
from orbat.roster.items import Roster
from orbat.roster.layouts.outline import Outline
from orbat.roster.layouts.recognition import outline_of
from orbat.roster.matching import Matcher

_ENDINGS = re.compile("(\r\n?|[\n\x85\u2028\u2029])")


class ListText:
    """Lines count from 1."""

    def __init__(self, text: str, roster: Roster, matcher: Matcher) -> None:
        self.text, self.roster, self.matcher = text, roster, matcher
        self._mark = "\ufeff" * text.startswith("\ufeff")
        parts = _ENDINGS.split(text.removeprefix(self._mark))
        self.lines, self._endings = ["", *parts[::2]], ["", *parts[1::2], ""]
        self._newline = self._endings[1] or "\n"

    @cached_property
    def outline(self) -> Outline:
        return outline_of(self.text, self.matcher.header_keys, self.matcher.in_name)

    def decoration(self, number: int) -> Decoration:
        return decoration_of(self.lines[number], self.matcher)

    def indent(self, number: int) -> str:
        raw = self.lines[number]
        return raw[: len(raw) - len(raw.lstrip(" \t>"))]

    def lead(self, number: int) -> str:
        """What a further line like this one begins with. A numeral or a tag is not to be repeated."""
        lead = self.decoration(number).lead
        return self.indent(number) if "[" in lead or any(map(str.isalnum, lead)) else lead

    def remains(self, number: int) -> list[str]:
        """What a line that goes leaves behind: its comment, and the tags of the list that it was in."""
        decoration = self.decoration(number)
        tags = (
            decoration.lead.replace("[*]", "").replace("[li]", "").strip() if "[" in decoration.lead else ""
        )
        left = f"{tags}{decoration.tail.replace('[/*]', '').replace('[/li]', '').replace('<br>', '')}".strip()
        return [self.indent(number) + left] if left else []

    @property
    def last_line(self) -> int:
        """The last that is not blank."""
        return max((number for number, line in enumerate(self.lines) if line.strip()), default=0)

    def changed(self, instead: Mapping[int, Sequence[str]], after: Mapping[int, Sequence[str]]) -> str:
        """With other lines in the place of some, and new ones after others. Line endings stay."""
        parts = [(line, self._newline) for line in after.get(0, ())]
        for number, (raw, ending) in enumerate(zip(self.lines, self._endings, strict=True)):
            if number:
                lines = [*instead.get(number, [raw]), *after.get(number, ())]
                parts += [(line, ending or self._newline) for line in lines]
        # The player's last line has no ending, be it empty or not. A new one after it has.
        unended = parts[-1][1] if parts and len(self.lines) - 1 not in after else ""
        return self._mark + "".join(part for pair in parts for part in pair).removesuffix(unended)

    def replaced(self, lines: Iterable[str]) -> str:
        return self._mark + "".join(line + self._newline for line in lines)
