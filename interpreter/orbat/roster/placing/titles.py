"""Decides whether unknown words above the units are a title, or a unit or a header line gone wrong.

`The Northern Watch` is a title. `20 Samuria` and `Pionts: 2000` must not pass for one.
"""

import re
from collections.abc import Iterable

from attrs import define

from orbat.base.text import fold, nearest, suggesting
from orbat.engine.roster_items import Total
from orbat.roster.counts_and_prices import WrittenPrice, amount, count_at, first_price, price_in_front
from orbat.roster.header import CONVERSION_KEYS
from orbat.roster.lines import Role, RosterLine
from orbat.roster.names import NameIndex, words_of
from orbat.roster.phrases import first_name, name_end, openings
from orbat.roster.placing.context import ReadingContext
from orbat.roster.placing.line_tree import OpenLine
from orbat.roster.questions import UnclearError, quoted
from orbat.roster.tokens import CLOSERS, SEPARATORS, Tokens

MAX_TITLE_LINES = 40
_LONGEST = 200
_NEAR = 0.75
_ROUND_LIMIT = 50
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
# Words that any title may hold, though an entry's name has them too.
_COMMON_WORDS = frozenset(
    {"a", "an", "army", "as", "at", "by", "for", "from", "in", "list", "my", "on", "to", "with"}
)
_LABELLED = re.compile(
    r"(?i)(?:player(?: name)?|name|list(?: name)?|title|club|team|event|tournament|date|e-?mail|subject"
    r"|from|to|faction|game|country)\s*:"
)
_RULES_KEY = re.compile(r"(?i)\b(?:rules?|pack|comp|composition|restrictions?|variant|format)\b")
_ADVICE = " If this line is a title, write `Army:` in front of it, or `#` to leave it out."


@define
class PossibleTitle:
    """`rules` and `breaks` are how many lines of `===`, and how many blank lines, came before it."""

    line: RosterLine
    rules: int
    breaks: int
    under_heading: bool


class TitleChecker:
    def __init__(self, context: ReadingContext) -> None:
        self._context, self._matcher, self._roster = context, context.matcher, context.roster
        # The round figure in a title that is just the rulebook's name.
        self.limit: Total | None = None
        # Titles in an app's place for one, which could also be units.
        self.like_units: list[RosterLine] = []

    def starts_with_unit(self, text: str) -> bool:
        tokens = Tokens(text[:_LONGEST])
        found = first_name(self._matcher.units, tokens, openings(tokens, 0))
        if not found or found[1].best[0].entry.sort != "unit":
            return False
        return not names_book(tokens.written(0, found[1].end), self._context)

    def read(self, candidates: list[PossibleTitle], rules: int, breaks: int, units: list[OpenLine]) -> None:
        """Accepts each title or asks about it. `rules` and `breaks` are those before the first unit."""
        for each in candidates:
            try:
                apart = each.breaks < breaks
                heads = each is candidates[-1] and not apart and _heads_options(each.line, units)
                listed = each.under_heading or heads or bool(each.line.bullet and ":" not in each.line.text)
                if each.line.role is not Role.TITLE:
                    self._check(each.line, 0 < each.rules < rules, listed)
                elif self.starts_with_unit(each.line.text):
                    self.like_units.append(each.line)
            except UnclearError as error:
                self._context.questions.ask(error, each.line.number)
            else:
                self._roster.title.append(each.line.text)

    def unit_in(self, text: str) -> str | None:
        """A unit that a heading, a comment or a remark starts with, or counts, or nearly is."""
        tokens, units = Tokens(text[:_LONGEST]), self._matcher.units
        front = price_in_front(tokens, self._matcher.currencies)
        starts = openings(tokens, front.end if front else 0)
        category = self._matcher.categories.longest(tokens, 0, whole=False)
        found = first_name(units, tokens, starts)
        if category and not (found and (found[0].counts or found[1].end > category.end)):
            return None
        for at in range(tokens.count):
            if (named := units.longest(tokens, at, whole=False)) and named.best[0].entry.sort == "unit":
                return named.best[0].name
        name = tokens.written(starts[-1].start, name_end(tokens, starts[-1].start))
        likely = nearest(name, units.meanings) if starts[-1].counts else []
        return _near_name(name, units.meanings) or next(iter(likely), None)

    def _check(self, line: RosterLine, between_rules: bool, listed: bool) -> None:
        """Raises `UnclearError` unless it is a title. `listed` is whether it stands where a unit would."""
        tokens = Tokens(_NOT_FIGURES.sub("", line.text[: 10 * _LONGEST]))
        offered, questions = self._matcher.units.meanings, self._context.questions
        units = [name for name in offered if not names_book(name, self._context)]
        self._check_key(line.text)
        front = price_in_front(tokens, self._matcher.currencies)
        start, counts = openings(tokens, front.end if front else 0)[-1]
        name = tokens.written(start, name_end(tokens, start))
        price = front or self._price(tokens)
        if names_book(name, self._context) and not counts and self._only_figures(tokens, name):
            self._note_size(tokens, line)
            return
        if names_book(name, self._context) and self._context.is_export and not (counts or price):
            return
        counted = counts or any(count_at(tokens, at, in_front=False) for at in range(tokens.count))
        framed = line.framed or (between_rules and not counted)
        has_figures = counted or price or amount(tokens.keys[0]) is not None
        if _LABELLED.match(line.text) and not has_figures:
            return
        # An app puts the player's name and the list's above the units, and gives every unit a price.
        framed |= self._context.is_export and not (has_figures or listed)
        if (
            len(line.text) > _LONGEST * 10
            or (has_figures and not framed)
            or _near_name(name, units)
            or (not framed and (listed or self._lists_entries(tokens)))
        ):
            raise questions.unknown(name or line.text, units, _ADVICE)
        if not framed:
            self._check_words(line, tokens)
        if price and price.sure and price.points is not None:
            self._roster.totals.append(Total(price.points, line.number))

    def _check_words(self, line: RosterLine, tokens: Tokens) -> None:
        own = _COMMON_WORDS.union(words_of(self._matcher.ruleset.main.symbol.name))
        words = [word for word in words_of(tokens.text) if word not in own]
        names = [self._matcher.words[word] for word in words if word in self._matcher.words]
        if names or any(word in _NUMBER_WORDS or word.isdecimal() for word in words):
            unit = self.unit_in(line.text) or next(iter(names), None)
            like = f" It reads like {unit}." if unit else " It holds a number."
            raise UnclearError(
                f"Is `{quoted(line.text)}` part of the army?{like} Write a unit as the rulebook names it, "
                f"with any number in figures.{_ADVICE}"
            )

    def _only_figures(self, tokens: Tokens, name: str) -> bool:
        rest = Tokens(tokens.text.replace(name, "", 1))
        price = self._price(rest)
        return not any(map(str.isalpha, rest.written(price.end if price else 0, rest.count)))

    def _note_size(self, tokens: Tokens, line: RosterLine) -> None:
        if size := next(filter(None, map(amount, tokens.keys)), None):
            if size % _ROUND_LIMIT:
                self._roster.totals.append(Total(size, line.number))
            else:
                self.limit = Total(size, line.number)

    def _check_key(self, text: str) -> None:
        """Raises `UnclearError` if the text looks like a misspelt header line."""
        keys = {key: name for key, name in self._matcher.header_keys.items() if name not in CONVERSION_KEYS}
        key, colon, value = text[:_LONGEST].replace("=", ":").partition(":")
        words = fold(key).split()
        if colon:
            within = (name for folded, name in keys.items() if words and set(words) <= set(folded.split()))
            likely = _near_name(key, keys.values()) or next(within, None)
            likely = likely or (keys["house rules"] if len(words) < 4 and _RULES_KEY.search(key) else None)
        else:
            names = [name for folded, name in keys.items() if folded != "army"]
            likely = _near_name(key, names) or _near_name(" ".join(words[:-1]).rstrip(" -"), names)
        if likely:
            message = f"`{quoted(text)}` is not a header line. {suggesting([likely], '`{}: …`')}"
            raise UnclearError(message, "header", meant=[likely])
        if fold(value) in ("yes", "no", "true", "false") or amount(value.strip()) is not None:
            known = ", ".join(keys.values())
            message = f"There is no header line called {quoted(key.strip())}. There are: {known}."
            raise UnclearError(message, "header")

    def _price(self, tokens: Tokens) -> WrittenPrice | None:
        return first_price(tokens, self._matcher.currencies)[1]

    def _lists_entries(self, tokens: Tokens) -> bool:
        """Whether an entry's name follows a separator, as in `Leader: Lance`."""
        return any(
            self._matcher.entries.longest(tokens, opening.start)
            for at, key in enumerate(tokens.keys)
            if key in SEPARATORS or key in CLOSERS
            for opening in openings(tokens, at + 1)
        )


def names_book(text: str, context: ReadingContext) -> bool:
    """Whether the text is the main rulebook's title, or a part of it such as the faction."""
    title = context.matcher.ruleset.main.symbol.name
    parts = NameIndex((part, part) for part in (title, *title.split(" - ")))
    words = set(words_of(text))
    return bool(words and (words <= set(words_of(title)) or parts.whole(text)))


def _near_name(text: str, names: Iterable[str]) -> str | None:
    """A name that differs from the text by at most about one letter in four."""
    # Imported late for a quick start: most lists have no title to check.
    from difflib import SequenceMatcher

    for name in nearest(text, names):
        if SequenceMatcher(None, fold(text)[:100], fold(name)).ratio() >= _NEAR or len(name) <= 3:
            return name
    return None


def _heads_options(line: RosterLine, units: list[OpenLine]) -> bool:
    """Whether the first pick is indented under the line like an option, unlike the other units."""
    if not units or (units[0].indent, units[0].rank) <= (line.indent, line.rank):
        return False
    stray = units[0].block and not any(option.offered_by for option in units[0].block.options)
    return bool(stray) or any((unit.indent, unit.rank) == (line.indent, line.rank) for unit in units)
