"""Looks names up among the files that one file can see."""

from collections.abc import Collection, Iterable, Iterator

from orbat.base.problems import Problems
from orbat.base.spans import Span
from orbat.base.text import did_you_mean, fold, listed, with_article
from orbat.compiler.resolve.modules import Module, all_statements
from orbat.compiler.syntax import tree
from orbat.model.symbols import ENTRY_SORTS, Symbol

PICKABLE = (*ENTRY_SORTS, "kind")
SELECTABLE = (*PICKABLE, "category")

# A suggestion is a search through every name, so a file full of mistakes gets only so many.
_MOST_SUGGESTIONS = 100


class Scope:
    """`elsewhere` are the other books that a variant is `of`; `everywhere` serves only for hints."""

    def __init__(
        self,
        module: Module,
        visible: list[Module],
        elsewhere: list[Module],
        everywhere: list[Module],
        problems: Problems,
    ) -> None:
        self.module = module
        self.visible = visible
        self.modules = list(dict.fromkeys([*visible, *elsewhere]))
        self.problems = problems
        self._everywhere = everywhere
        self._suggestions = 0
        self.currencies = [symbol.name for symbol in self.symbols() if symbol.sort == "currency"]
        self.references: dict[Span, tuple[Symbol, ...]] = {}

    def symbols(self) -> Iterator[Symbol]:
        return (symbol for module in self.modules for symbol in module.symbols.values())

    def called(self, text: str) -> list[Symbol]:
        key = fold(text)
        return [symbol for module in self.modules for symbol in module.names.get(key, ())]

    def all(self, name: tree.Name, sorts: Collection[str]) -> list[Symbol]:
        """Everything of these sorts that has the name. Where there is nothing, that is reported."""
        called = self.called(name.text)
        found = [symbol for symbol in called if symbol.sort in sorts]
        self.references[name.span] = tuple(found)
        if found or any(symbol.sort == "unread" for symbol in called):
            return found
        if called:
            message = f"{name.text} is {with_article(called[0].sort)}, but here it must be {_wanted(sorts)}."
            self.problems.error("wrong-sort", name.span, message, related=[("declared", called[0].span)])
        else:
            self.unknown(name, sorts)
        return []

    def one(self, name: tree.Name, sorts: Collection[str], inside: Symbol | None = None) -> Symbol | None:
        """The nearest thing of that name: one declared in the block of `inside` hides one outside it."""
        found = self.all(name, sorts)
        while inside and not any(symbol.owner is inside for symbol in found):
            inside = inside.owner
        nearest = [symbol for symbol in found if symbol.owner is inside]
        if found and not nearest and found[0].owner:
            message = f"{name.text} is declared inside {found[0].owner.name}, which alone can use it."
            self.problems.error(
                "unknown-name", name.span, message, "Move it to the top of the file to share it."
            )
            return None
        in_this_book = [
            symbol for symbol in nearest if any(symbol.span in each.symbols for each in self.visible)
        ]
        # Two in one book are reported where they are declared.
        chosen = in_this_book[0] if in_this_book else self.only(name.span, nearest)
        if chosen:
            self.references[name.span] = (chosen,)
        return chosen

    def only(self, span: Span, found: list[Symbol]) -> Symbol | None:
        if len(found) > 1:
            self.problems.error(
                "ambiguous",
                span,
                f"{span.text} could be {len(found)} different things.",
                'Say which, with `in` and the entry that it is declared in, or with `from "book"`.',
                [("it could be this", symbol.span) for symbol in found],
            )
            return None
        return found[0] if found else None

    def of_book(self, name: tree.Name) -> "Scope | None":
        """The names of a book that this file calls on with `from`."""
        if not (book := self.module.books.get(name.text)):
            return None
        scope = Scope(book, book.taken_in, [], self._everywhere, self.problems)
        scope.references = self.references
        return scope

    def other_books_with(self, symbols: list[Symbol], book: tree.Name) -> list[Module]:
        """The rulebooks that have one of these things other than by taking in that book."""
        named, sources = self.module.books[book.text], {symbol.span.source for symbol in symbols}
        return [
            other
            for other in self._everywhere
            if other.role == "rulebook"
            and named not in other.taken_in
            and other not in named.taken_in
            and any(module.file.source in sources for module in other.taken_in)
        ]

    def targets(self, target: tree.Target, sorts: Collection[str]) -> list[Symbol]:
        scope = self.of_book(target.book) if target.book else self
        found: list[Symbol] = []
        for depth, name in enumerate(reversed(target.path) if scope else ()):
            assert scope
            called = scope.all(name, sorts if name is target.path[0] else PICKABLE)
            inner = [symbol for symbol in called if not depth or symbol.owner in found]
            if found and called and not inner:
                message = f"No {name.text} is declared inside {found[0].name}."
                self.problems.error("unknown-name", name.span, message)
            found = inner
            self.references[name.span] = tuple(found)
        return found

    def unknown(self, name: tree.Name, sorts: Collection[str], also: Iterable[str] = ()) -> None:
        if any(module.incomplete for module in self.modules):
            return
        self._suggestions += 1
        hint = self._hint(name, sorts, also) if self._suggestions <= _MOST_SUGGESTIONS else ""
        self.problems.error("unknown-name", name.span, f"Nothing is called {name.span.text}.", hint)

    def _hint(self, name: tree.Name, sorts: Collection[str], also: Iterable[str]) -> str:
        for module in self._everywhere:
            if module not in self.modules and fold(name.text) in module.names:
                return (
                    f"{module.file.source.name} declares it, but this file does not `use` that one. "
                    '`amend` and `ban` can reach into an allied book with `from "book"`.'
                )
        statements = (each for module in self.modules for each in all_statements(module.file.statements))
        for holder in statements:
            akas = (each for each in holder.block if isinstance(each, tree.Naming) and each.word == "aka")
            if any(fold(each.text) == fold(name.text) for aka in akas for each in aka.names):
                return "That is an `aka`, which only a roster can use. Write the entry's own name."
        known = [*(symbol.name for symbol in self.symbols() if symbol.sort in sorts), *also]
        if "-" in name.text and self.called(name.text.split("-")[0]):
            return "A minus needs a space on each side."
        return (
            did_you_mean(name.text, known) or f"Declare it as {_wanted(sorts)}, or `use` the file that does."
        )


def _wanted(sorts: Collection[str]) -> str:
    names = dict.fromkeys("entry" if sort in ENTRY_SORTS else sort for sort in sorts)
    return listed(map(with_article, names), "or")


def report_twins(modules: Iterable[Module], problems: Problems) -> None:
    """Stats have names of their own, so a game may have both a stat and a troop type called T."""
    first: dict[tuple[str, bool, Symbol | None], Symbol] = {}
    for module in modules:
        for key, symbols in module.names.items():
            for symbol in symbols:
                twin = first.setdefault((key, symbol.sort == "stat", symbol.owner), symbol)
                if twin is not symbol and "unread" not in (twin.sort, symbol.sort):
                    name = symbol.name if fold(symbol.name) == key else f'The id "{key}"'
                    hint = "Give one of them another name, or use `amend` to change the first."
                    related = [("first declared", twin.span)]
                    problems.error("duplicate", symbol.span, f"{name} is declared twice.", hint, related)
