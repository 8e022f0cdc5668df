"""Looks up names among the files that one file can see, and the texts that a stat can have."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from attrs import evolve

from orbat.base.problems import Problem, Problems
from orbat.base.spans import Span
from orbat.base.text import fold, listed, suggesting, with_article
from orbat.compiler.resolve.linking.games import UnloadedFiles
from orbat.compiler.resolve.linking.modules import Linker, Module, games_of
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.file_index import StatValue
from orbat.compiler.syntax.indexed_file import IndexedFile
from orbat.model.symbols import ENTRY_SORTS, Sort, Symbol, Value

Sorts = tuple[Sort, ...]
PICKABLE: Sorts = (*ENTRY_SORTS, "kind")
SELECTABLE: Sorts = (*PICKABLE, "category")

# Each suggestion searches through every name, so a file full of mistakes gets a limited number of them.
_MAX_SUGGESTIONS = 100
_ROLL = re.compile(r"[0-9]{1,3}\+")


class NameScope:
    """The names that one file can use. Every lookup but `called` reports its own failure.

    A variant may also use the names in `others`, the books that it is `of` but that are not being played.
    A variant of a game may use those in its `unloaded` files too, where no loaded file has the name.
    `references` records what each name turned out to mean.
    """

    def __init__(self, module: Module, visible: list[Module], others: list[Module], linker: Linker) -> None:
        self.module = module
        self.modules = list(dict.fromkeys([*visible, *others]))
        self._visible = {each.file.source for each in visible}
        self._linker = linker
        self._problems = linker.problems
        self._suggestions = 0
        self._called: dict[str, list[Symbol]] = {}
        self._by_owner: dict[tuple[str, Sorts], dict[Symbol | None, list[Symbol]]] = {}
        self.currencies = [name for each in self.modules for name in each.currencies]
        self.references: dict[Span, tuple[Symbol, ...]] = {}
        self.unloaded = UnloadedFiles([game for game, _ in games_of(module)], self.modules)

    @property
    def incomplete(self) -> bool:
        return any(module.incomplete for module in self.modules)

    def statements(self) -> Iterator[tree.Statement]:
        return (each for module in self.modules for each in tree.all_statements(module.file.statements))

    def names_of(self, sorts: Sorts) -> list[str]:
        modules = (*self.modules, *self.unloaded.modules())
        symbols = (symbol for module in modules for symbol in module.symbols.values())
        return [symbol.name for symbol in symbols if symbol.sort in sorts]

    def called(self, text: str) -> list[Symbol]:
        if text not in self._called:
            key = fold(text)
            self._called[text] = [symbol for module in self.modules for symbol in module.names.get(key, ())]
        return self._called[text]

    def all(self, name: tree.Name, sorts: Sorts) -> list[Symbol]:
        """Every symbol of these sorts that has the name.

        What only an unloaded file declares is in no roster, so a kind with no entries stands for it.
        """
        found = self._declared_or_copied(name, sorts)
        if not (found and self.unloaded.holds(found[0])):
            return found
        if found[0].sort in SELECTABLE:
            return [Symbol("kind", found[0].name, name.span)]
        if sorts == ("setting",):
            return []
        self.unloaded.require_book_of(found[0])
        self.report_unknown(name, sorts)
        return []

    def copies_of(self, text: str) -> list[Symbol]:
        """The units such as `Levy (Core)`, which is how an import names Levy in a further category."""
        return [] if self.module.file.source.imported else self._copies.get(fold(text), [])

    @cached_property
    def _copies(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        imported = (module for module in self.modules if module.file.source.imported)
        for key, symbols in (item for module in imported for item in module.names.items() if "(" in item[0]):
            name, _, brackets = key.rpartition(" (")
            units = [each for each in symbols if each.sort == "unit"]
            if units and any(each.sort == "category" for each in self.called(brackets.removesuffix(")"))):
                found.setdefault(name, []).extend(units)
        return found

    def _declared_or_copied(self, name: tree.Name, sorts: Sorts) -> list[Symbol]:
        """To an author, the name of an imported unit means it in every category."""
        if not (copies := self.copies_of(name.text) if "unit" in sorts else []):
            return self._declared(name, sorts)
        found = [*(each for each in self.called(name.text) if each.sort in sorts), *copies]
        self.references[name.span] = tuple(found)
        return found

    def _declared(self, name: tree.Name, sorts: Sorts) -> list[Symbol]:
        """Those in the loaded files, or else the first in an unloaded one."""
        called = self.called(name.text)
        found = [symbol for symbol in called if symbol.sort in sorts]
        found = found or list(
            islice((each for each in self.unloaded.called(name.text) if each.sort in sorts), 1)
        )
        called = called or found or list(self.unloaded.called(name.text))
        self.references[name.span] = tuple(found)
        if found or any(symbol.sort == "unread" for symbol in called):
            return found
        if called:
            message = f"{name.text} is {with_article(called[0].sort)}, but here it must be {_any_of(sorts)}."
            hint = ""
            if called[0].sort == "category" and "kind" in sorts:
                hint = self._instead_of_category(name)
            self._problems.error("wrong-sort", name.span, message, hint, [("declared", called[0].span)])
        else:
            self.report_unknown(name, sorts)
        return []

    def _instead_of_category(self, name: tree.Name) -> str:
        singulars = (fold(name.text).removesuffix(ending) for ending in ("s", "es"))
        if kinds := [each.name for text in singulars for each in self.called(text) if each.sort == "kind"]:
            return suggesting(kinds[:1], "the kind {}")
        return f"Name its entries, or write a rule that starts with `each unit in {name.span.text}:`."

    def one(self, name: tree.Name, sorts: Sorts, inside: Symbol | None = None) -> Symbol | None:
        """The nearest symbol of that name. One declared in the block of `inside` hides one outside it."""
        if inside and self.unloaded.holds(inside):
            # The block is for another army, so it is enough that the name exists.
            return next(iter(self._declared(name, sorts)), None)
        if not (by_owner := self._by_owner.get((name.text, sorts))):
            by_owner = self._by_owner[name.text, sorts] = {}
            for symbol in self._declared(name, sorts):
                if self.unloaded.holds(symbol):
                    self.unloaded.require_book_of(symbol)
                    self.report_unknown(name, sorts)
                    return None
                by_owner.setdefault(symbol.owner, []).append(symbol)
        while inside and inside not in by_owner:
            inside = inside.size.unit if inside.size else inside.owner or _kind_with_parts(inside, by_owner)
        nearest = by_owner.get(inside, [])
        if by_owner and len(nearest) != 1:
            self.all(name, sorts)  # This records all that the name could mean.
        if not nearest and (owner := next(iter(by_owner), None)):
            message = f"{name.text} is declared inside {owner.name}, which alone can use it."
            hint = "Move it to the top of the file to share it."
            if owner.span.source.imported and not name.span.source.imported:
                hint = f'A rule can name it anywhere, as in `rule "Required": army has {name.span.text}`.'
            self._problems.error("unknown-name", name.span, message, hint)
            return None
        in_this_book = [each for each in nearest if each.span.source in self._visible]
        # If one book has two, `report_duplicates` has said so already.
        chosen = in_this_book[0] if in_this_book else self.only(name.span, nearest)
        if chosen:
            self.references[name.span] = (chosen,)
        return chosen

    def only(self, span: Span, found: list[Symbol]) -> Symbol | None:
        if len(found) > 1:
            message = f"{span.text} could be {len(found)} different things."
            hint = 'Say which, with `in` and the entry that it is declared in, or with `from "book"`.'
            if paths := [f"`{each.span.text} in {each.owner.span.text}`" for each in found if each.owner]:
                hint += f" One of them is {paths[0]}."
            if sum(symbol.owner is None for symbol in found) == 1:
                hint += " For the one that is declared inside nothing, add `in rulebook`."
            related = [("it could be this", symbol.span) for symbol in found]
            self._problems.error("ambiguous", span, message, hint, related)
        return found[0] if len(found) == 1 else None

    def one_in_each_book(self, span: Span, found: list[Symbol]) -> list[Symbol]:
        """Like `only`, but a variant of a game means each book's own."""
        if self.are_in_different_books([symbol.span for symbol in found]):
            return found
        return list(filter(None, [self.only(span, found)]))

    def are_in_different_books(self, spans: list[Span]) -> bool:
        """Whether this is a variant of a game, and no book has two of them."""
        if not games_of(self.module):
            return False
        books = ({each.file.source for each in module.includes} for module in self.modules)
        return all(sum(span.source in sources for span in spans) <= 1 for sources in books)

    def of_book(self, name: tree.Name) -> "NameScope | None":
        """The scope of a book that this file names after `from`."""
        if not (book := self.module.books.get(name.text)):
            return None
        scope = NameScope(book, book.includes, [], self._linker)
        scope.references = self.references
        return scope

    def other_books_with(self, symbols: list[Symbol], book: tree.Name) -> list[Module]:
        """The rulebooks that share one of these symbols with `book`, without either including the other."""
        named, sources = self.module.books[book.text], {symbol.span.source for symbol in symbols}
        return [
            other
            for other in self._linker.modules
            if other.role == "rulebook"
            and named not in other.includes
            and other not in named.includes
            and any(module.file.source in sources for module in other.includes)
        ]

    def targets(self, target: tree.Target, sorts: Sorts) -> list[Symbol]:
        """What the path after `amend` or `ban` means, as in `Shield in Guards from "book"`."""
        scope = self.of_book(target.book) if target.book else self
        if scope is None:
            return []
        if scope.unloaded_target(target, sorts):
            return []
        found: list[Symbol] = []
        for depth, name in enumerate(reversed(target.path)):
            called = scope._declared_or_copied(name, sorts if name is target.path[0] else PICKABLE)
            inner = [symbol for symbol in called if not depth or symbol.owner in found]
            if target.is_whole and not depth:
                inner = [symbol for symbol in called if symbol.owner is None]
                if called and not inner:
                    message = f"{name.text} is declared only inside other entries."
                    self._problems.error("unknown-name", name.span, message)
            elif found and called and not inner:
                message = f"No {name.text} is declared inside {found[0].name}."
                holder = target.path[1].span.text
                hint = (
                    f"To forbid it only there, indent `may not take {name.span.text}` under `amend {holder}`."
                )
                is_a_ban = "category" in sorts and name is target.path[0]
                self._problems.error("unknown-name", name.span, message, hint if is_a_ban else "")
            found = inner
            self.references[name.span] = tuple(found)
        return found

    def unloaded_target(self, target: tree.Target, sorts: Sorts) -> Symbol | None:
        """What the path means, if only an unloaded file has that."""

        def fits(symbol: Symbol | None) -> bool:
            for name in target.path:
                if not symbol or symbol.sort not in (sorts if name is target.path[0] else PICKABLE):
                    return False
                if name is not target.path[0] and fold(symbol.name) != fold(name.text):
                    return False
                symbol = symbol.owner
            return True

        name = target.path[0]
        if target.book or any(map(fits, (*self.called(name.text), *self.copies_of(name.text)))):
            return None
        if found := next(filter(fits, self.unloaded.called(name.text)), None):
            self.references[name.span] = (found,)
        return found

    def report_unknown(self, name: tree.Name, sorts: Sorts, also_suggest: Iterable[str] = ()) -> None:
        if self.incomplete:
            return
        self._suggestions += 1
        problem = Problem("unknown-name", f"Nothing is called {name.span.text}.", name.span)
        if self._suggestions > _MAX_SUGGESTIONS:
            self._problems.add(problem)
        elif reason := self._why_unknown(name):
            self._problems.add(evolve(problem, hint=reason))
        else:
            problem = evolve(problem, hint=f"Declare it as {_any_of(sorts)}, or `use` the file that does.")
            self._problems.add(problem.with_suggestion(name.text, [*self.names_of(sorts), *also_suggest]))

    def _why_unknown(self, name: tree.Name) -> str | None:
        for module in self._linker.modules:
            if module not in self.modules and fold(name.text) in module.names:
                return (
                    f"{module.file.source.name} declares it, but this file does not `use` that one. "
                    '`amend` and `ban` can reach into an allied book with `from "book"`.'
                )
        if any(fold(aka.text) == fold(name.text) for module in self.modules for aka in _akas(module.file)):
            return "That is an `aka`, which only a roster can use. Write the entry's own name."
        if "-" in name.text and self.called(name.text.split("-")[0]):
            return "A minus needs a space on each side."
        return None


def _kind_with_parts(unit: Symbol, owners: Iterable[Symbol | None]) -> Symbol | None:
    """An import declares the models of a unit that several books share in a kind such as `Any Levy`."""
    if unit.sort != "unit" or not unit.span.source.imported:
        return None
    kinds = (each for each in owners if each and each.sort == "kind")
    found = [each for each in kinds if imported_unit_name(each) == imported_unit_name(unit)]
    return found[0] if len(found) == 1 else None


def imported_unit_name(symbol: Symbol) -> str:
    """`Levy` for the unit `Levy (Core)`, and for the kind `Any Levy (North)`."""
    return symbol.name.removeprefix("Any ").partition(" (")[0]


def _akas(file: tree.File) -> Iterator[tree.Name]:
    for statement in tree.all_statements(file.statements):
        if isinstance(statement, tree.NameList) and statement.word == "aka":
            yield from statement.names
    if isinstance(file, IndexedFile):
        lines = (extent for topic, extent, _, _ in file.index.lines if topic == "aka")
        yield from (name for extent in lines for name in file.names_in(extent))


def _any_of(sorts: Sorts) -> str:
    names = dict.fromkeys("entry" if sort in ENTRY_SORTS else sort for sort in sorts)
    return listed(map(with_article, names), "or")


def report_duplicates(modules: Iterable[Module], problems: Problems) -> None:
    """Reports a name that is declared twice. A stat may share its name with something that is no stat."""
    seen: dict[tuple[str, bool, Symbol | None], Symbol] = {}
    for module in modules:
        for key, symbols in module.names.items():
            for symbol in symbols:
                first = seen.setdefault((key, symbol.sort == "stat", symbol.owner), symbol)
                if first is not symbol and "unread" not in (first.sort, symbol.sort):
                    name = symbol.name if fold(symbol.name) == key else f'The id "{key}"'
                    hint = "Give one of them another name, or use `amend` to change the first."
                    if symbol.size and first.size:
                        hint = f"To change that size, indent its `cost` or `profile` under `amend {name}`."
                    related = [("first declared", first.span)]
                    problems.error("duplicate", symbol.span, f"{name} is declared twice.", hint, related)


class StatValues:
    """The texts that each stat has in any profile, so that a misspelt one in a rule can be reported."""

    def __init__(self, modules: Iterable[Module]) -> None:
        self._texts: dict[str, dict[str, str]] = {}
        self._with_numbers: set[str] = set()
        for module in modules:
            for _, stat, text, is_set in sorted(_stat_values(module.file), key=lambda each: each.start):
                if text is None:
                    self._with_numbers.add(fold(stat))
                elif not (is_set and fold(text) in module.names):
                    self._texts.setdefault(fold(stat), {}).setdefault(fold(text), text)
        with_rolls = {stat for stat, texts in self._texts.items() if any(map(_ROLL.fullmatch, texts))}
        self._rolls = with_rolls - self._with_numbers

    def is_roll(self, stat: Symbol) -> bool:
        """Whether its values are written like `5+`, and so are kept as numbers."""
        return fold(stat.name) in self._rolls

    def texts(self, stat: Symbol) -> list[str]:
        return list(self._texts.get(fold(stat.name), {}).values())

    def value(self, stat: Symbol, text: str) -> Value | None:
        """The text as it was first spelt, whatever its letter case here. None if no profile has it."""
        if self.is_roll(stat) and _ROLL.fullmatch(text):
            return int(text[:-1])
        return self._texts.get(fold(stat.name), {}).get(fold(text))


def _stat_values(file: tree.File) -> Iterator[StatValue]:
    if isinstance(file, IndexedFile):
        yield from file.index.stat_values
    for statement in tree.all_statements(file.statements):
        start = statement.span.start
        match statement:
            case tree.Profile():
                for stat, value in statement.values:
                    yield StatValue(start, stat.text, value.text if isinstance(value, tree.Name) else None)
            case tree.SetValue(value=tree.Name(quoted=True) as text):
                yield StatValue(start, statement.name.text, text.text, is_set=True)
