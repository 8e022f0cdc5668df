"""Places in a text, for messages and editors."""

import re
from bisect import bisect_right
from functools import cached_property

from attrs import field, frozen


@frozen(eq=False, slots=False)
class Source:
    """One file. `name` is what messages call it, and `place` identifies it however it was reached.

    `imported` is true if `orbat import` wrote it from BattleScribe data. `game` is the name of the installed
    game that it belongs to, if any. `link` is what a front end opens it by, if that is not its name.
    """

    name: str
    text: str = field(repr=False)
    place: str = ""
    imported: bool = False
    game: str = ""
    link: str = ""

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def line_text(self, line: int) -> str:
        start = self.line_starts[line - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]


@frozen(slots=False)
class Span:
    """Characters `start` to `end` of a source. Lines and columns count from 1.

    Inside a `define`, `words` is the text with the arguments filled in.
    """

    source: Source
    start: int
    end: int
    words: str = field(default="", eq=False)

    @property
    def line(self) -> int:
        return self.source.line_at(self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.line_starts[self.line - 1] + 1

    @property
    def text(self) -> str:
        """The words as written, on one line."""
        return self.words or " ".join(self.source.text[self.start : self.end].split())

    @property
    def where(self) -> str:
        return f"{self.source.name}:{self.line}"

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)
