"""Cuts a line, and a rulebook's name, into the same words, numbers and signs, to compare them."""

import re
from functools import lru_cache

from orbat.base.text import fold

_DASHES = "‐‑‒–—―−-"
_SIGNS = rf",:;()\[\]{{}}+&|/=@.…×*、،【】\"“”„{_DASHES}"
_LETTER = rf"[^\s\d{_SIGNS}]"
_TOKEN = re.compile(
    rf"\d+(?:[.,]\d+)*|p\.ti\b|(?<=\d)x(?=[A-Z][a-z])|[wW]/|{_LETTER}+(?:[‐‑-]{_LETTER}+)*"
    rf"|(?P<leader>[.…](?: ?[.…])+|…|[{_DASHES}]+>?|=+>?|@)|[^\s\"“”„]"
)
_SAME = {"×": "x", "*": "x", "、": ",", "،": ",", "w/": "with", "&": "and", "【": "[", "】": "]"}

# The token for a sign that leads to a price: a dash, a row of dots, `=` or `@`.
LEADER = "-"
END = ""
CLOSERS = {"(": ")", "[": "]", "{": "}"}
# After one of these, the names that follow are options of the one before.
OWNING = frozenset({":", "with", "on", "riding"})
SEPARATORS = frozenset({",", ";", "and", "+", "|", ".", LEADER}) | OWNING
BOUNDARIES = SEPARATORS | {END, *CLOSERS, *CLOSERS.values()}

# So that a reader may look a few tokens ahead without minding the end.
_PADDING = [END] * 8


class Tokens:
    """A text as tokens. `keys` has each in a folded form: `count` real ones, and then some padding."""

    __slots__ = ("_spans", "count", "keys", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.keys: list[str] = []
        self._spans: list[tuple[int, int]] = []
        for found in _TOKEN.finditer(text):
            key = LEADER if found.lastgroup else _key(found[0])
            if key:
                self.keys.append(_SAME.get(key, key))
                self._spans.append(found.span())
        self.count = len(self.keys)
        self.keys += _PADDING

    def written(self, start: int, end: int) -> str:
        """These tokens as they stand in the text."""
        end = min(end, self.count)
        return self.text[self._spans[start][0] : self._spans[end - 1][1]] if start < end else ""

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where these tokens stand in the text."""
        return self._spans[start][0], self._spans[min(end, self.count) - 1][1]

    def gap_before(self, at: int) -> str:
        return self.text[self._spans[at - 1][1] : self._spans[at][0]] if 0 < at < self.count else ""

    def may_end_name(self, at: int) -> bool:
        key = self.keys[at]
        return (
            key in BOUNDARIES
            or key[0].isdecimal()
            or (key == "x" and self.keys[at + 1][:1].isdecimal())
            or "\t" in self.gap_before(at)
        )


def _key(word: str) -> str:
    if word.isascii():
        return word.lower()
    key = fold(word.replace("\u200c", "").replace("\u200d", ""))
    # Folding makes digits of `²` and `½`, which are no counts.
    return word if key[:1].isdecimal() and not word[0].isdecimal() else key


@lru_cache(1 << 14)
def spelling(name: str) -> tuple[str, ...]:
    if name.isascii() and name.replace(" ", "").isalpha():
        return tuple(name.lower().split())
    tokens = Tokens(name)
    return tuple(tokens.keys[: tokens.count])
