"""Answers questions about the files of a game that are not loaded, for a variant of the whole game.

Such a variant may name what only another army has. A search of the text finds the few files that could
declare it, so no other book has to be loaded.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from orbat.base.text import fold
from orbat.compiler.resolve.linking.modules import Module, declared_in
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.game_file import GameFile
from orbat.compiler.syntax.indexed_file import IndexedFile
from orbat.model.symbols import Symbol


class BookNeededError(Exception):
    """The variant needs more than the name of something in this book, such as the body of a `define`."""

    def __init__(self, game: GameFile, book: str) -> None:
        self.game, self.book = game, book


class UnloadedFiles:
    """The files of these games that are not among the `loaded`."""

    def __init__(self, games: Sequence[GameFile], loaded: Iterable[Module] = ()) -> None:
        texts = {module.file.source.text for module in loaded} if games else ()
        self._games = {each: game for game in games for each in game.sources if each.text not in texts}
        self._module = cache(lambda source: declared_in(self._games[source].read(source)))
        self._folded = cache(lambda source: source.text.casefold())

    def modules(self, text: str = "") -> Iterator[Module]:
        """Every file that may have this text, and perhaps some others."""
        words = re.findall(r"[a-z0-9]+", fold(text))
        for source in self._games:
            if all(word in self._folded(source) for word in words):
                yield self._module(source)

    def called(self, name: str) -> Iterator[Symbol]:
        return (each for module in self.modules(name) for each in module.names.get(fold(name), ()))

    def holds(self, symbol: Symbol) -> bool:
        return symbol.span.source in self._games

    def mentions(self, name: str) -> bool:
        return any(fold(name) in self._folded(source) for source in self._games)

    def has_rule(self, name: str, beside: str = "") -> bool:
        """With `beside`, only in a file that has that text too."""
        modules = self.modules(f"{name} {beside}")
        return any(fold(name) in map(fold, _rule_names(each.file)) for each in modules)

    def has_entry_of(self, name: str) -> bool:
        """Whether the name can stand for a pick: it is an entry or a category, or a kind that is given."""
        key = fold(name)
        return any(
            _gives(module.file, key) or any(each.sort != "kind" for each in module.names.get(key, ()))
            for module in self.modules(name)
        )

    def require_book_of(self, symbol: Symbol) -> None:
        game = self._games[symbol.span.source]
        for book in game.books_using(symbol.span.source):
            raise BookNeededError(game, book)


def _rule_names(file: tree.File) -> Iterator[str]:
    yield from file.index.rule_names if isinstance(file, IndexedFile) else ()
    rules = (each for each in tree.all_statements(file.statements) if isinstance(each, tree.Rule))
    yield from (rule.name.text for rule in rules if not rule.changes)


def _gives(file: tree.File, kind: str) -> bool:
    mentions = file.index.mentions if isinstance(file, IndexedFile) else {}
    lines = (each for each in tree.all_statements(file.statements) if isinstance(each, tree.NameList))
    given = (fold(name.text) for line in lines if line.word == "is" for name in line.names)
    return kind in mentions.get("is", ()) or kind in mentions.get("is when", ()) or kind in given
