"""Opens every file that a rulebook needs, notes what each declares, and puts the variants in order."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal

from attrs import define, evolve, field

from orbat.base import limits
from orbat.base.advice import advice
from orbat.base.problems import Problem, Problems, RulebookError
from orbat.base.spans import Source, Span
from orbat.base.text import fold, listed
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.file_index import NONE
from orbat.compiler.syntax.game_file import GameFile
from orbat.compiler.syntax.indexed_file import IndexedFile
from orbat.model.symbols import NamedSize, Sort, Symbol

# Finds the file that another file names. Raises RulebookError if there is none.
OpenFile = Callable[[str, Source], tree.File]
ModuleRole = Literal[tree.HeadingWord, "library", "game"]

# For each keyword that names a file: what that file may be, and how to say so.
_FileKeyword = Literal["use", "of", "from"]
_ALLOWED: dict[_FileKeyword, tuple[tuple[ModuleRole, ...], str]] = {
    "use": (("library", "rulebook"), "`use` takes a library or a rulebook"),
    "of": (("rulebook", "variant", "game"), "A variant is `of` a rulebook, a game or another variant"),
    "from": (("rulebook",), "`from` takes a rulebook"),
}


@define(eq=False)
class Module:
    """One file, with the files that it names and the symbols that it declares."""

    file: tree.File
    symbol: Symbol
    heading: tree.Heading | None
    # Every file that it reaches through `use`, each before its users. The file itself comes last.
    includes: list["Module"] = field(factory=list)
    # The files that it names after `of`, and after `from`.
    bases: list["Module"] = field(factory=list)
    books: dict[str, "Module"] = field(factory=dict)
    # The games that it names after `of`, each with its name. Their books are not among its `bases`.
    games: list[tuple[GameFile, tree.Name]] = field(factory=list)
    symbols: dict[Span, Symbol] = field(factory=dict)
    names: dict[str, list[Symbol]] = field(factory=dict)
    currencies: list[str] = field(factory=list)
    # In an indexed file, the symbol for each of the index's names.
    indexed_symbols: list[Symbol] = field(factory=list)
    # A file that it needs is missing or unreadable, so a name that seems unknown may be declared there.
    incomplete: bool = False
    # It is a variant, or only a variant includes it. Its changes then apply to allied books too.
    is_house_rules: bool = False

    @property
    def is_indexed(self) -> bool:
        return isinstance(self.file, IndexedFile)

    @property
    def role(self) -> ModuleRole:
        if isinstance(self.file, GameFile):
            return "game"
        return self.heading.word if self.heading else "library"


# The files that are being opened, outermost first, each with the place where it names the next.
_Trail = tuple[tuple[Module, Span], ...]


class Linker:
    """`wanted` has, by the place of a game, those of its books that its variants need."""

    def __init__(self, open_file: OpenFile, problems: Problems, wanted: Mapping[str, list[str]]) -> None:
        self._open_file, self._wanted = open_file, wanted
        self.problems = problems
        self._by_place: dict[str, Module] = {}
        self.modules: list[Module] = []

    def link(self, files: list[tree.File]) -> list[Module]:
        """The modules of these files. `modules` then also holds those of every file that they lead to."""
        linked = [self._module(file, ()) for file in files]
        # Two books may name each other with `from`. That is not a cycle, so they are opened afterwards.
        for module in self.modules:
            for name in _books_named(module.file):
                if book := self._open(module, "from", name, ()):
                    module.books[name.text] = book
        return linked

    def _module(self, file: tree.File, trail: _Trail) -> Module:
        if known := self._by_place.get(file.source.place):
            return known
        module = self._by_place[file.source.place] = declared_in(file)
        self.modules.append(module)
        for problem in file.problems:
            self.problems.add(problem)
        names = list(module.heading.bases if module.heading else ())
        for name in names:
            base = self._open(module, "of", name, trail)
            if base and isinstance(base.file, GameFile):
                module.games.append((base.file, name))
                books = self._wanted.get(base.file.source.place, ())
                names += (evolve(name, text=f"{name.text}/{book}") for book in books)
            elif base:
                module.bases.append(base)
            module.incomplete |= base is None
        includes: list[Module] = []
        for statement in file.statements:
            if isinstance(statement, tree.Use):
                used = self._open(module, "use", statement.path, trail)
                includes += used.includes if used else ()
                module.incomplete |= used is None
            elif isinstance(statement, tree.Unread):
                module.incomplete |= statement.first_word in ("use", "variant", "language")
        module.includes = [*dict.fromkeys(includes), module]
        return module

    def _open(self, user: Module, keyword: _FileKeyword, name: tree.Name, trail: _Trail) -> Module | None:
        if len(trail) >= limits.NESTING:
            message = f"Files that name one another may be nested at most {limits.NESTING} deep."
            self.problems.error("too-big", name.span, message)
            return None
        try:
            file = self._open_file(name.text, user.file.source)
        except RulebookError as error:
            for problem in error.diagnostics:
                self.problems.add(evolve(problem, span=name.span))
            return None
        trail = (*trail, (user, name.span))
        module = self._module(file, trail)
        if not module.includes:  # It is still being opened.
            cycle = trail[[step for step, _ in trail].index(module) :]
            chain = " → ".join(step.file.source.name for step, _ in (*cycle, cycle[0]))
            message = f"These files need each other in a circle: {chain}."
            hint = "Move what these files share into a library that each of them uses."
            related = [("the circle goes through", span) for _, span in cycle[:-1]]
            self.problems.error("cycle", name.span, message, hint, related)
            return None
        roles, expected = _ALLOWED[keyword]
        if module.role not in roles and not module.file.problems:
            message = f"{expected}, and {name.span.text} is a {module.role}."
            self.problems.error("wrong-file", name.span, message)
            return None
        return module


def declared_in(file: tree.File) -> Module:
    """The file with its own symbols, before it is linked to any other."""
    if heading := file.heading:
        symbol = Symbol("book", heading.title, heading.span)
    else:
        symbol = Symbol("book", file.source.name, Span(file.source, 0, 0))
    module = Module(file, symbol, heading)
    _declare(module, file.statements, None)
    if isinstance(file, IndexedFile):
        _declare_indexed(module, file)
    module.currencies = [each.dimension for each in module.symbols.values() if each.sort == "currency"]
    return module


def _books_named(file: tree.File) -> Iterator[tree.Name]:
    for statement in tree.all_statements(file.statements):
        match statement:
            case tree.From(book=book) | tree.Rule(book=book):
                yield from [book] if book else []
            case tree.Ban(targets=targets) | tree.Amend(targets=targets):
                yield from (target.book for target in targets if target.book)


def _declare(module: Module, statements: Iterable[tree.Statement], owner: Symbol | None) -> None:
    def add(symbol: Symbol) -> Symbol:
        module.symbols[symbol.span] = symbol
        module.names.setdefault(fold(symbol.name), []).append(symbol)
        return symbol

    def add_name(sort: Sort, name: tree.Name) -> None:
        add(Symbol(sort, name.text, name.span, owner))

    for statement in statements:
        match statement:
            case tree.Declaration():
                symbols = [add(_symbol(statement, name, owner)) for name in statement.names]
                _declare(module, statement.block, symbols[0])
            case tree.Setting():
                add_name("setting", statement.name)
            case tree.Define(replaces=False):
                add_name("define", statement.name)
            case tree.QuotedText(word="id") if owner and fold(statement.text.text) != fold(owner.name):
                module.names.setdefault(fold(statement.text.text), []).append(owner)
            case tree.Unread():
                for name in statement.names:
                    add_name("unread", name)
                _declare(module, statement.block, owner)
            case _:
                _declare(module, statement.block, owner)


def _symbol(declaration: tree.Declaration, name: tree.Name, owner: Symbol | None) -> Symbol:
    if owner and (written := declaration.size):
        # A size is not private to its unit, as other entries that are declared inside it are.
        return Symbol("unit", name.text, name.span, owner.owner, size=size_of(owner, written))
    return Symbol(declaration.sort, name.text, name.span, owner, declaration.role, declaration.has_sizes)


def size_of(unit: Symbol, written: tree.SizeName) -> NamedSize:
    return NamedSize(unit, written.name.text, int(written.models.value) if written.models else None)


def _declare_indexed(module: Module, file: IndexedFile) -> None:
    """Adds the index's names, and leaves the symbols in the order in which the file declares them."""
    source, symbols, parsed = file.source, module.indexed_symbols, list(module.symbols.values())
    for sort, text, start, end, owner, _ in file.index.names:
        symbols.append(
            Symbol(sort, text, Span(source, start, end), None if owner == NONE else symbols[owner])
        )
        module.names.setdefault(fold(text), []).append(symbols[-1])
    module.symbols = {symbol.span: symbol for symbol in sorted([*parsed, *symbols], key=_start)}
    for symbol in parsed:
        module.names[fold(symbol.name)].sort(key=_start)


def _start(symbol: Symbol) -> int:
    return symbol.span.start


def included_by(modules: Iterable[Module]) -> list[Module]:
    """These files and all that they include, each once."""
    return list(dict.fromkeys(each for module in modules for each in module.includes))


def base_books(module: Module) -> list[Module]:
    """The rulebooks that a variant is `of`, also through other variants. Any other file is its own base."""
    if module.role != "variant":
        return [module]
    return list(dict.fromkeys(book for base in module.bases for book in base_books(base)))


def games_of(module: Module) -> list[tuple[GameFile, tree.Name]]:
    """The games that a variant is `of`, also through other variants."""
    return [*module.games, *(game for base in module.bases for game in games_of(base))]


def in_games_of(variant: Module, modules: Iterable[Module]) -> list[Module]:
    """Those that are files of a game that the variant is `of`. As in the cache, only content counts."""
    texts = {source.text for game, _ in games_of(variant) for source in game.sources}
    return [module for module in modules if texts and module.file.source.text in texts]


def main_book(first: Module, problems: Problems) -> Module | None:
    """The rulebook that is played. The user may have named it, or a variant of exactly one rulebook."""
    books, file_name = base_books(first), first.file.source.name
    if first.role == "library" and not first.file.problems:
        hint = 'To make it an army list, give it a line such as `rulebook "My army"`.'
        message = f"{file_name} is a library, not a rulebook."
        problems.add(Problem("wrong-file", message, hint=hint, at_fault=file_name))
    games = [f"all of {name.text}" for _, name in games_of(first)]
    if len(books) == 1 and not games:
        return books[0]
    if not first.incomplete:
        name = file_name.removesuffix(".orbat")
        serves = listed([*(book.symbol.name for book in books), *games]) or "any rulebook"
        message = f"This variant serves {serves}, and none is chosen."
        line = f"`House rules: {name}`"
        how = advice(f"`-r BOOK --with {name}`, or {line}", line)
        hint = f"Name the rulebook, and add this to it: {how}."
        problems.error("wrong-file", first.symbol.span, message, hint)
    return None


def ordered_variants(named: list[Module], book: Module, problems: Problems) -> list[Module]:
    """The variants in the order in which they apply: as named, but each after those that it is `of`."""
    variants: list[Module] = []

    def suits_the_book(variant: Module) -> bool:
        # A book that includes another with `use` can have that one's variants.
        books = [
            *base_books(variant),
            *(each for each in in_games_of(variant, book.includes) if each.heading),
        ]
        return any(each in book.includes for each in books) or not (books or games_of(variant))

    def add(variant: Module) -> None:
        if variant not in variants:
            for base in variant.bases:
                if base.role == "variant" and suits_the_book(base):
                    add(base)
            variants.append(variant)

    for module in named:
        if module.role == "variant" and suits_the_book(module):
            add(module)
        elif module.role == "variant":
            books = (each.file.source.name for each in base_books(module))
            names = listed([*books, *(name.text for _, name in games_of(module))], "or")
            message = f"This is a variant of {names}, not of {book.file.source.name}."
            hint = "Add that book after `of`, or leave out `of` to allow any book."
            problems.error("wrong-file", module.symbol.span, message, hint)
        elif not module.file.problems:
            message = f"{module.file.source.name} is a {module.role}, not a variant."
            hint = 'House rules start with a line such as `variant "Club night"`.'
            problems.add(Problem("wrong-file", message, hint=hint, at_fault=module.file.source.name))
    return variants
