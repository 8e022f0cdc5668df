"""A roster in a document, either a whole roster file or one `test` block, and where each name is in it."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from attrs import frozen

from orbat.apps.lsp.workspace import EditorDocument
from orbat.base import limits
from orbat.base.spans import Source, Span
from orbat.base.text import fold
from orbat.check.checker import Checker
from orbat.check.game_setup import file_stem
from orbat.check.outcome import Outcome
from orbat.compiler.syntax import tree
from orbat.engine.entries import CompiledEntry, Option
from orbat.engine.roster_items import Roster, RosterItem, within
from orbat.model.symbols import Symbol
from orbat.roster.header import books_named
from orbat.roster.lines import RosterLine, strip_markup
from orbat.roster.matching import Matcher
from orbat.roster.named_sizes import names_of_size
from orbat.roster.names import NameIndex
from orbat.roster.tokens import CLOSERS, OWNING, Tokens


@frozen
class Mention:
    """A name and the symbols that it refers to. In a roster, `option` is the entry in its holder."""

    span: Span
    symbols: tuple[Symbol, ...]
    option: Option | None = None
    by_alias: bool = False


class RosterText:
    """A roster within a source. `above` is how many lines of the source come before it."""

    def __init__(self, source: Source, text: str, above: int, game: Checker) -> None:
        self.source, self.text, self.above, self.game = source, text, above, game

    @cached_property
    def roster(self) -> Roster:
        return self.game.reader.read(self.text)

    @cached_property
    def outcome(self) -> Outcome:
        return self.game.check_roster(self.roster)

    @property
    def matcher(self) -> Matcher:
        return self.game.reader.matcher

    def line(self, number: int) -> Span:
        return whole_line(self.source, self.above + number)

    def mentions(self) -> Iterator[Mention]:
        for item, mention in self.item_mentions().items():
            yield mention
            if category := item.option.category:
                yield from self._named(item.line or 0, [category], mention.span.end)
        for heading in self.roster.headings:
            yield from self._named(heading.line, heading.categories)
        for setting in self.game.ruleset.settings:
            if line := self.roster.header.get(fold(setting.symbol.name)):
                yield from self._named(line.line, [setting.symbol])

    def item_mentions(self) -> dict[RosterItem, Mention]:
        """Where each roster item is named. Each is looked for after the one before it."""
        found: dict[RosterItem, Mention] = {}
        reached: dict[int, int] = {}
        for item in within(self.roster.items):
            if item.implied:
                continue
            symbol, line = item.option.resolved.symbol, item.line or 0
            own = [symbol.name, *(names_of_size(item.option, symbol.size) if symbol.size else ())]
            akas = item.option.resolved.akas
            names = NameIndex([*((name, False) for name in own), *((aka, True) for aka in akas)])
            if located := self._locate(line, names, reached.get(line, 0)):
                reached[line] = located[0].end
                found[item] = Mention(located[0], (symbol,), item.option, located[1])
        return found

    def _named(self, line: int, symbols: list[Symbol], after: int = 0) -> Iterator[Mention]:
        if located := self._locate(line, NameIndex([(symbols[0].name, False)]), after):
            yield Mention(located[0], tuple(symbols))

    def _locate(self, number: int, names: NameIndex[bool], after: int) -> tuple[Span, bool] | None:
        line = self.line(number)
        start = max(line.start, after)
        tokens = Tokens(self.source.text[start : line.end])
        for at in range(tokens.count):
            if found := names.longest(tokens, at, whole=False):
                end = start + tokens.text.find(tokens.written(0, 1)) + len(tokens.written(0, found.end))
                return Span(self.source, end - len(tokens.written(at, found.end)), end), all(found.best)
        return None

    def holders_at(self, offset: int) -> list[CompiledEntry]:
        """The entry whose options can be typed here, then those around it. The line may be unfinished."""
        number = self.source.line_at(offset)
        typed = self.source.text[self.source.line_starts[number - 1] : offset]
        lines = [strip_markup(each, 0) for each in self.text.split("\n")[: number - self.above - 1]]
        # A placeholder letter gives an unfinished line its indentation and bullet.
        here = strip_markup(typed + "x", 0)
        margin = self._margin if self.above else 0
        depth, chain = (here.indent - margin, here.rank), list[str]()
        for line in reversed(lines):
            if line.text and (line.indent, line.rank) < depth:
                depth = line.indent, line.rank
                chain.insert(0, line.text)
        holders, tokens = [self.matcher.army], Tokens(here.text)
        for above in map(Tokens, chain):
            # A bullet or an indent only counts where the line above may take what follows it.
            holders += islice(filter(None, (self._first_under(each, above) for each in holders[::-1])), 1)
        holders.reverse()
        if not chain:
            holders += self._unit_above(lines)
        holder = next((each for each in holders if self._opens(each, tokens)), holders[0])
        innermost = self._within_line(holder, tokens)
        return [innermost, *holders] if innermost else []

    def _unit_above(self, lines: list[RosterLine]) -> list[CompiledEntry]:
        """The unit above, which takes an unindented option unless a blank line comes between."""
        above = takewhile(lambda line: line.text or line.comment, reversed(lines))
        units = (self._first_under(self.matcher.army, Tokens(line.text)) for line in above)
        return list(islice(filter(None, units), 1))

    def _opens(self, holder: CompiledEntry, tokens: Tokens) -> bool:
        """Whether the holder may take the line's first name. The last token is the cursor's."""
        typed = tokens.keys[: max(0, tokens.count - 1)]
        words = (at for at, key in enumerate(typed) if key[0].isalpha() and key != "x")
        return any(self.matcher.under(holder, tokens, at) for at in islice(words, 1))

    @cached_property
    def _margin(self) -> int:
        """How far a test's roster is indented."""
        for number, text in enumerate(self.text.split("\n"), self.above + 1):
            if text:
                return strip_markup(self.source.line_text(number), 0).indent - strip_markup(text, 0).indent
        return 2

    def _first_under(self, holder: CompiledEntry, tokens: Tokens) -> CompiledEntry | None:
        matches = (self.matcher.under(holder, tokens, at) for at in range(tokens.count))
        return next((match.best[0].compiled for match in matches if match), None)

    def _within_line(self, holder: CompiledEntry, tokens: Tokens) -> CompiledEntry | None:
        owners: list[CompiledEntry | None] = [holder]
        last: CompiledEntry | None = None
        at = 0
        while at < tokens.count - 1:
            key, owner = tokens.keys[at], owners[-1]
            if owner and (match := self.matcher.under(owner, tokens, at)):
                last, at = match.best[0].compiled, match.end
                continue
            opens_list = key in (",", "and") and len(owners) == 1 and last is not None and last.is_unit
            if key in OWNING or key in CLOSERS or opens_list:
                owners.append(last)
            elif key in CLOSERS.values() and len(owners) > 1:
                last = owners.pop()
            at += 1
        return owners[-1]


def whole_line(source: Source, number: int) -> Span:
    """The line, without the space around it."""
    number = max(1, min(number, len(source.line_starts)))
    text, start = source.line_text(number), source.line_starts[number - 1]
    end = start + len(text.rstrip())
    return Span(source, end - len(text.strip()), end)


def books_in_header(source: Source) -> Iterator[Span]:
    """Where a roster names its rulebook, and then each of its house rules."""
    book, variants = books_named(source.text)
    named = [("rulebook", book), *(("house rules", each) for each in variants[: limits.NESTING])]
    for key, name in named if book else ():
        whole_name = rf"(?<![^\W_]|-)({re.escape(name or '')})(?![^\W_]|-)"
        found = re.search(rf"(?im)^[^#\n]*?{key}.*?{whole_name}", source.text)
        yield Span(source, *found.span(1)) if found else whole_line(source, 1)


def rosters_in(document: EditorDocument, offset: int | None = None) -> Iterator[RosterText]:
    """The document's rosters whose rulebook loads. With an `offset`, only the one at that position."""
    source = document.source
    if document.is_roster:
        if isinstance(game := document.game_named(source.text), Checker):
            yield RosterText(source, source.text, 0, game)
        return
    for test in document.load().file.statements:
        if not isinstance(test, tree.Test):
            continue
        above = test.span.line
        if offset is None or above < source.line_at(offset) <= above + test.roster.count("\n") + 1:
            own, named = document.games(), document.game_named(test.roster)
            # In a variant of a game, a book's name is not that of a file beside the variant.
            name = file_stem(books_named(test.roster)[0] or "")
            in_game = [each for each in own if file_stem(_book(each)) == name]
            games = [named] if isinstance(named, Checker) else in_game
            # A variant's test names only the book, but is checked with the variant as well.
            games = [each for each in own if not games or _book(each) == _book(games[0])] or games
            yield from (RosterText(source, test.roster, above, each) for each in games[:1])


def _book(game: Checker) -> str:
    return game.ruleset.main.symbol.span.source.place
