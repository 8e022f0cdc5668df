"""Finds every file that a rulebook reaches, and what each of them declares."""

from collections.abc import Callable, Iterable, Iterator
from typing import cast

from attrs import define, field

from orbat.base import limits
from orbat.base.problems import Problems, RulebookError
from orbat.base.spans import Source, Span
from orbat.base.text import fold
from orbat.compiler.syntax import tree
from orbat.model.symbols import Sort, Symbol

# Gives the file that a name stands for, seen from another file. Raises RulebookError if there is none.
Opener = Callable[[str, Source], tree.File]


@define(eq=False)
class Module:
    """One file. `taken_in` is all that it uses, each before its users, and last itself."""

    file: tree.File
    symbol: Symbol
    heading: tree.Heading | None
    taken_in: list["Module"] = field(factory=list)
    bases: list["Module"] = field(factory=list)
    books: dict[str, "Module"] = field(factory=dict)
    symbols: dict[Span, Symbol] = field(factory=dict)
    names: dict[str, list[Symbol]] = field(factory=dict)
    # A file that it needs is missing or unreadable, so an unknown name proves nothing.
    incomplete: bool = False
    # It is a variant, or only a variant takes it in, so its changes hold for allies too.
    changes_all: bool = False

    @property
    def role(self) -> str:
        return self.heading.word if self.heading else "library"


def all_statements(statements: Iterable[tree.Statement]) -> Iterator[tree.Statement]:
    for statement in statements:
        yield statement
        yield from all_statements(statement.block)


class Linker:
    def __init__(self, open_file: Opener, problems: Problems) -> None:
        self._open_file = open_file
        self._problems = problems
        self._by_place: dict[str, Module] = {}
        self.modules: list[Module] = []

    def link(self, files: list[tree.File]) -> list[Module]:
        asked = [self._module(file, ()) for file in files]
        # Books may name each other, so they are opened only once the file that names them is whole.
        for module in self.modules:
            for name in _books_named(module.file):
                if book := self._reach(module, name, (), ("rulebook",), "`from` takes a rulebook"):
                    module.books[name.text] = book
        return asked

    def _module(self, file: tree.File, trail: tuple[tuple[Module, Span], ...]) -> Module:
        if known := self._by_place.get(file.source.place):
            return known
        heading = file.heading
        title, span = (
            (heading.title, heading.span) if heading else (file.source.name, Span(file.source, 0, 0))
        )
        module = self._by_place[file.source.place] = Module(file, Symbol("book", title, span), heading)
        self.modules.append(module)
        for problem in file.problems:
            self._problems.add(problem)
        _declare(module, file.statements, None)
        for name in heading.bases if heading else ():
            wanted = "A variant is `of` a rulebook or another variant"
            if base := self._reach(module, name, trail, ("rulebook", "variant"), wanted):
                module.bases.append(base)
            module.incomplete |= base is None
        taken_in: list[Module] = []
        for statement in file.statements:
            if isinstance(statement, tree.Use):
                wanted = "`use` takes a library or a rulebook"
                used = self._reach(module, statement.path, trail, ("library", "rulebook"), wanted)
                taken_in += used.taken_in if used else ()
                module.incomplete |= used is None
            elif isinstance(statement, tree.Unread):
                module.incomplete |= statement.first_word in ("use", "variant", "language")
        module.taken_in = [*dict.fromkeys(taken_in), module]
        return module

    def _reach(
        self,
        user: Module,
        name: tree.Name,
        trail: tuple[tuple[Module, Span], ...],
        roles: tuple[str, ...],
        wanted: str,
    ) -> Module | None:
        if len(trail) >= limits.NESTING:
            message = f"Files may take one another in at most {limits.NESTING} deep."
            self._problems.error("too-big", name.span, message)
            return None
        try:
            file = self._open_file(name.text, user.file.source)
        except RulebookError as error:
            for problem in error.diagnostics:
                self._problems.error(problem.code, name.span, problem.message, problem.hint)
            return None
        trail = (*trail, (user, name.span))
        module = self._module(file, trail)
        if not module.taken_in:
            loop = trail[[step for step, _ in trail].index(module) :]
            chain = " → ".join(step.file.source.name for step, _ in (*loop, loop[0]))
            hint = "Move what these files share into a library that each of them uses."
            related = [("the circle goes through", span) for _, span in loop[:-1]]
            self._problems.error(
                "cycle", name.span, f"These files need each other in a circle: {chain}.", hint, related
            )
            return None
        if module.role not in roles and not module.file.problems:
            self._problems.error(
                "wrong-file", name.span, f"{wanted}, and {name.span.text} is a {module.role}."
            )
            return None
        return module


def _books_named(file: tree.File) -> Iterator[tree.Name]:
    for statement in all_statements(file.statements):
        match statement:
            case tree.From(book=book) | tree.Rule(book=book) | tree.Amend(target=tree.Target(book=book)):
                yield from [book] if book else []
            case tree.Ban(targets=targets):
                yield from (target.book for target in targets if target.book)


def _declare(module: Module, statements: Iterable[tree.Statement], owner: Symbol | None) -> None:
    def add(sort: Sort, name: tree.Name) -> Symbol:
        symbol = module.symbols[name.span] = Symbol(sort, name.text, name.span, owner)
        module.names.setdefault(fold(name.text), []).append(symbol)
        return symbol

    for statement in statements:
        match statement:
            case tree.Declaration():
                symbols = [add(cast(Sort, statement.sort), name) for name in statement.names]
                _declare(module, statement.block, symbols[0])
            case tree.Setting():
                add("setting", statement.name)
            case tree.Define(replaces=False):
                add("define", statement.name)
            case tree.Remark(word="id") if owner and fold(statement.text.text) != fold(owner.name):
                module.names.setdefault(fold(statement.text.text), []).append(owner)
            case tree.Unread():
                for name in statement.names:
                    add("unread", name)
                _declare(module, statement.block, owner)
            case _:
                _declare(module, statement.block, owner)
