"""Changes single words of one line, so that the rest of it stays as the player typed it.

With one model more and no bows, `Samurai (x9) with spears and bows` becomes `Samurai (x10) with spears`. This
is a guess, so the caller reads the new line back.
"""

import re
from collections.abc import Mapping

from orbat.base.numbers import Exact, format_number
from orbat.engine.entries import Option
from orbat.engine.roster_items import RosterItem
from orbat.roster.counts_and_prices import amount
from orbat.roster.matching import Matcher
from orbat.roster.tokens import Tokens

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_JOINT = r"(?:\s*[,;+&]|\s+and\b)\s*"
_BEFORE = re.compile(
    rf"(?:(?P<joint>{_JOINT})|(?P<opens>\s*[:(\[]\s*|\s+with\s+)|^)(?:\d+\s?[x×]?\s*|an? )?$", re.IGNORECASE
)
_AFTER = re.compile(rf"(?P<joint>{_JOINT})|(?P<closes>\s*[)\]])|", re.IGNORECASE)


class UnpatchableError(Exception):
    """The change cannot be made word by word, so the whole line has to be written again."""


class LinePatch:
    """Collects edits to a line's `body`. `items` are those that it names, from left to right."""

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
            if found := self._matcher.itself(option, tokens, at):
                first, last = tokens.span(at, found.end)
                return start + first, start + last
        raise UnpatchableError

    def renumber(self, item: RosterItem, new: RosterItem) -> None:
        start, end = self._names[item]
        if new.copies != item.copies or not item.number:
            raise UnpatchableError
        numbers = [each for each in _NUMBER.finditer(self._body) if each[0] == str(item.number)]
        nearest = min(
            numbers,
            key=lambda each: abs(start - each.end()) if each.end() <= start else 1 + abs(each.start() - end),
            default=None,
        )
        if nearest is None:
            raise UnpatchableError
        if new.number:
            self._edits.append((*nearest.span(), str(new.number)))
        elif nearest.end() <= start and self._body[nearest.end() : start].strip() in ("", "x", "×"):
            self._edits.append((nearest.start(), start, ""))
        else:
            raise UnpatchableError

    def remove(self, item: RosterItem) -> None:
        start, end = self._names[item]
        before, after = _BEFORE.search(self._body, 0, start), _AFTER.match(self._body, end)
        if (
            not before
            or not after
            or item.stated is not None
            or any(each in self._names for each in item.items)
        ):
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
            free = (
                each
                for each in _NUMBER.finditer(self._body)
                if all(each.start() != edit[0] for edit in self._edits)
            )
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
