"""Finds what a name in a roster stands for: first among what its parent has or may take."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from orbat.common.words import HEADER_KEYS, fold, nearest
from orbat.engine.options import Option
from orbat.engine.plans import Plan, Planner
from orbat.model.ruleset import Sheet
from orbat.model.things import POINTS, Thing
from orbat.roster.lines import plain_characters, without_emphasis
from orbat.roster.plurals import other_numbers
from orbat.roster.tokens import Tokens, spelling

T = TypeVar("T")

_NEAR = 0.75


class Match(NamedTuple):
    """`exact` is false for a plural of a name, or a singular."""

    end: int
    exact: bool
    options: list[Option]


class Names(Generic[T]):
    """Names as tokens, so that one is found whatever commas, digits or brackets it holds."""

    def __init__(self, named: Iterable[tuple[str, T]]) -> None:
        self._exact: dict[tuple[str, ...], list[T]] = {}
        self._loose: dict[tuple[str, ...], list[T]] = {}
        for name, meant in named:
            name = plain_characters(name)
            for words in filter(None, map(spelling, {name, without_emphasis(name)})):
                self._exact.setdefault(words, []).append(meant)
        for words, meanings in self._exact.items():
            for form in other_numbers(words):
                self._loose.setdefault(form, []).extend(meanings)
        lengths: dict[str, set[int]] = {}
        for words in (*self._exact, *self._loose):
            lengths.setdefault(words[0], set()).add(len(words))
        self._lengths = {first: sorted(each, reverse=True) for first, each in lengths.items()}

    def longest(self, tokens: Tokens, at: int, whole: bool = True) -> tuple[int, bool, list[T]] | None:
        """Its end, whether it is exact, and its meanings. Unless `whole`, more words may follow it."""
        for length in self._lengths.get(tokens.keys[at], ()):
            words = tuple(tokens.keys[at : at + length])
            meanings = self._exact.get(words) or self._loose.get(words)
            if meanings and (not whole or tokens.may_end_name(at + len(words))):
                return at + len(words), words in self._exact, list(dict.fromkeys(meanings))
        return None


class Matcher:
    def __init__(self, planner: Planner) -> None:
        self.army = planner.army.plan
        self._ruleset = ruleset = planner.ruleset
        keys = (*map(str.capitalize, HEADER_KEYS), *(each.thing.name for each in ruleset.settings))
        self.header_keys = {fold(key): key for key in (*ruleset.currencies, *keys)}
        self.currencies = [spelling(name) for name in ruleset.currencies if name != POINTS]
        self._offered: dict[Plan, Names[Option]] = {}
        self._own: dict[Option, Names[Option]] = {}
        self._plain: dict[Plan, dict[str, Option]] = {}

    def plain_names(self, holder: Plan) -> dict[str, Option]:
        """The names that mean one thing under the holder, whatever stands after them on a line."""
        if holder not in self._plain:
            starts = {name.replace(":", ",").partition(",")[0].strip() for name in holder.names if _cut(name)}
            self._plain[holder] = {
                name: options[0]
                for name, options in holder.names.items()
                if len(options) == 1 and name not in starts and name not in self.header_keys
            }
        return self._plain[holder]

    def offered(self, holder: Plan) -> Names[Option]:
        if holder not in self._offered:
            named = [(name, option) for name, options in holder.names.items() for option in options]
            paths = [(name, option) for option in holder.options.values() for name in _paths(option)]
            self._offered[holder] = Names([*named, *paths])
        return self._offered[holder]

    def under(self, holder: Plan, tokens: Tokens, at: int) -> Match | None:
        if not (found := self.offered(holder).longest(tokens, at)):
            return None
        end, exact, options = found
        if len(options) > 1:
            options = holder.names.get(fold(tokens.written(at, end)), options)
        return Match(end, exact, options)

    def itself(self, option: Option, tokens: Tokens, at: int) -> Match | None:
        if option not in self._own:
            names = (option.name, option.sheet.thing.name, *option.sheet.akas)
            self._own[option] = Names((name, option) for name in names)
        found = self._own[option].longest(tokens, at)
        return found and Match(*found)

    def anywhere(self, holder: Plan, tokens: Tokens, at: int) -> Match | None:
        """An entry that the holder is not offered, which makes the roster illegal later."""
        if not (found := self.entries.longest(tokens, at)):
            return None
        end, exact, sheets = found
        books = {holder.sheet.book, *(option.sheet.book for option in holder.options.values())}
        sheets = [sheet for sheet in sheets if sheet.book in books] or sheets
        distinct = {sheet.thing: sheet for sheet in reversed(sheets)}.values()
        # Entries that share a name are all equally out of place, so there is nothing to ask.
        by_name = {fold(sheet.thing.name): sheet for sheet in distinct}.values()
        return Match(end, exact, [holder.stray(sheet) for sheet in by_name])

    def likely(self, name: str, holders: Iterable[Plan]) -> list[str]:
        offered = [each for holder in holders for each in written_names(holder)]
        return nearest(name, offered, 3) or nearest(name, (each for each, _ in self._entries()), 3)

    def in_name(self, text: str, at: int) -> bool:
        """Whether the `#` at this place belongs to one of the rulebook's names."""
        return any(
            at >= place and text[at - place : at - place + len(name)].lower() == name
            for name, place in self._hashed
        )

    @cached_property
    def entries(self) -> Names[Sheet]:
        return Names(self._entries())

    @cached_property
    def categories(self) -> Names[Thing]:
        books = self._ruleset.books.values()
        return Names((category.name, category) for book in books for category in book.categories)

    @cached_property
    def _hashed(self) -> set[tuple[str, int]]:
        names = {name.lower() for name, _ in self._entries() if "#" in name}
        return {(name, place) for name in names for place, sign in enumerate(name) if sign == "#"}

    def _entries(self) -> Iterator[tuple[str, Sheet]]:
        for book in self._ruleset.books.values():
            for sheet in book.sheets.values():
                for name in (sheet.thing.name, *sheet.akas):
                    yield name, sheet


def written_names(holder: Plan) -> list[str]:
    return [name for option in holder.options.values() for name in (option.name, *option.sheet.akas)]


def told_apart(options: list[Option]) -> list[str]:
    """A way to write each, such as `Shield in Halberdiers` where they share a name."""
    ways = {option: [option.name, *_paths(option)] for option in options}
    uses = Counter(fold(way) for each in ways.values() for way in each)
    return sorted({next((way for way in each if uses[fold(way)] == 1), each[0]) for each in ways.values()})


def _paths(option: Option) -> Iterator[str]:
    if owner := option.sheet.thing.owner:
        yield f"{option.name} in {owner.name}"
    if option.sheet.thing.sort == "unit":
        yield f"{option.name} from {option.sheet.book.name}"


def _cut(name: str) -> bool:
    return "," in name or ":" in name


def near(text: str, names: Iterable[str]) -> str | None:
    """Stricter than a suggestion: it takes a slip of about one letter in four."""
    from difflib import SequenceMatcher

    for name in nearest(text, names):
        if SequenceMatcher(None, fold(text)[:100], fold(name)).ratio() >= _NEAR or len(name) <= 3:
            return name
    return None
