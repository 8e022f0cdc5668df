"""Decides whether lines above the first unit are a title, or a unit or header line gone wrong."""

import re

from attrs import define

from orbat.common.words import fold
from orbat.roster.doubts import Doubt, Doubts, quoted
from orbat.roster.figures import Price, amount, count_at, price_at, price_in_front
from orbat.roster.lines import Line
from orbat.roster.matching import Matcher, near, written_names
from orbat.roster.mentions import openings
from orbat.roster.orders import Roster, Total
from orbat.roster.outline import Branch
from orbat.roster.phrases import name_end
from orbat.roster.tokens import CLOSERS, SEPARATORS, Tokens

MOST_TITLE_LINES = 40
_LONGEST = 200
_NOT_FIGURES = re.compile(
    r"\b\d{1,4}([-/.])\d{1,2}\1\d{2,4}\b|\b\d+(?:st|nd|rd|th|k)\b|\b40,000\b|\bv\d[\d.]*"
    r"|\b(?:\d\d? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* (?:19|20)\d\d\b"
    r"|(?<=[a-z:] )(?:19|20)\d\d$|(?<=\b(?:game|list|week) )\d\d?$|(?<=\bround )\d\d?$",
    re.IGNORECASE,
)
_NUMBER_WORDS = frozenset(
    "two three four five six seven eight nine ten eleven twelve dozen thirteen fourteen fifteen sixteen "  # noqa: SIM905
    "seventeen eighteen nineteen twenty thirty forty fifty sixty hundred".split()
)
_ADVICE = " If this line is a title, write `Army:` in front of it, or `#` to leave it out."


@define
class Candidate:
    """`rules` and `breaks` are how many rules of `===`, and how many blank lines, came before it."""

    line: Line
    rules: int
    breaks: int
    under_heading: bool


class Title:
    def __init__(self, matcher: Matcher, roster: Roster, doubts: Doubts) -> None:
        self._matcher, self._roster, self._doubts = matcher, roster, doubts

    def read(self, candidates: list[Candidate], rules: int, breaks: int, units: list[Branch]) -> None:
        """`rules` and `breaks` are those before the first of the `units`."""
        for each in candidates:
            try:
                apart = each.breaks < breaks
                heads = each is candidates[-1] and not apart and _heads_options(each.line, units)
                listed = each.under_heading or heads or bool(each.line.bullet and ":" not in each.line.text)
                self._line(each.line, 0 < each.rules < rules, apart, listed)
            except Doubt as doubt:
                self._doubts.add(doubt, each.line.number)
            else:
                self._roster.title.append(each.line.text)

    def _line(self, line: Line, between_rules: bool, apart: bool, listed: bool) -> None:
        """`listed` is whether it stands where a unit would, and `apart` whether a gap follows it."""
        tokens, army = Tokens(_NOT_FIGURES.sub("", line.text[: 10 * _LONGEST])), self._matcher.army
        self._check_key(line.text)
        front = price_in_front(tokens, self._matcher.currencies)
        start, counts = openings(tokens, front.end if front else 0)[-1]
        name = tokens.written(start, name_end(tokens, start))
        price = front or self._price(tokens)
        counted = counts or any(count_at(tokens, at, in_front=False) for at in range(tokens.count))
        framed = line.framed or (between_rules and not counted)
        if (
            len(line.text) > _LONGEST * 10
            or (not framed and (counted or price or amount(tokens.keys[0]) is not None))
            or near(name, written_names(army))
            or (not framed and (listed or self._lists_entries(tokens)))
        ):
            raise self._doubts.unknown(name or line.text, [army], _ADVICE)
        if not framed and (named := self._unit_named(tokens)):
            unit, could_be_one = named
            if could_be_one and not apart:
                raise Doubt(f"Is `{quoted(line.text)}` a {unit}? Then write just that name.{_ADVICE}")
            self._doubts.warn(
                "title", f"`{quoted(line.text)}` is read as a title, not as {unit}.", line.number
            )
        if price and price.sure and price.points is not None:
            self._roster.totals.append(Total(price.points, line.number))

    def _check_key(self, text: str) -> None:
        keys = self._matcher.header_keys
        key, colon, value = text[:_LONGEST].replace("=", ":").partition(":")
        words = fold(key).split()
        if colon:
            within = (name for folded, name in keys.items() if words and set(words) <= set(folded.split()))
            likely = near(key, keys.values()) or next(within, None)
        else:
            names = [name for folded, name in keys.items() if folded != "army"]
            likely = near(key, names) or near(" ".join(words[:-1]).rstrip(" -"), names)
        if likely:
            raise Doubt(f"`{quoted(text)}` is not a header line. Did you mean `{likely}: …`?", "header")
        if fold(value) in ("yes", "no", "true", "false") or amount(value.strip()) is not None:
            known = ", ".join(keys.values())
            raise Doubt(
                f"There is no header line called {quoted(key.strip())}. There are: {known}.", "header"
            )

    def _price(self, tokens: Tokens) -> Price | None:
        prices = (price_at(tokens, at, self._matcher.currencies) for at in range(tokens.count))
        return next(filter(None, prices), None)

    def _lists_entries(self, tokens: Tokens) -> bool:
        """As in `Warlord: Lance` or `General - Daimyo`."""
        return any(
            self._matcher.entries.longest(tokens, start)
            for at, key in enumerate(tokens.keys)
            if key in SEPARATORS or key in CLOSERS
            for start, _ in openings(tokens, at + 1)
        )

    def _unit_named(self, tokens: Tokens) -> tuple[str, bool] | None:
        """A unit that the line may mean, and whether it has any number that it needs."""
        units = self._matcher.offered(self._matcher.army)
        numbered = any(amount(key) is not None or key in _NUMBER_WORDS for key in tokens.keys)
        for at in range(tokens.count):
            if found := units.longest(tokens, at, whole=False):
                end, _, (unit, *_) = found
                whole = numbered or not unit.sheet.sized
                if whole or tokens.count - (end - at) <= 1:
                    return unit.name, whole
        return None


def _heads_options(line: Line, units: list[Branch]) -> bool:
    """Whether the first pick stands under the line as an option would, and not as all the units do."""
    if not units or (units[0].indent, units[0].rank) <= (line.indent, line.rank):
        return False
    stray = units[0].order and not units[0].order.option.offered_by
    return bool(stray) or any((unit.indent, unit.rank) == (line.indent, line.rank) for unit in units)
