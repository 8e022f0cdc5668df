"""Runs the stages that turn parsed files into a ruleset, and decides which files apply to which book."""

import hashlib
from collections.abc import Mapping, Sequence

from attrs import evolve, field, frozen

from orbat.base.problems import Problem, Problems
from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.compiler.resolve.entries.inheritance import Inheritance, report_unordered
from orbat.compiler.resolve.expressions.defines import IndexTooCoarseError
from orbat.compiler.resolve.expressions.dispatch import resolve_expression
from orbat.compiler.resolve.expressions.environment import Environment, LoadState
from orbat.compiler.resolve.linking import modules as linking
from orbat.compiler.resolve.linking.added_sizes import added_sizes, tie_to_units
from orbat.compiler.resolve.linking.games import BookNeededError
from orbat.compiler.resolve.linking.modules import (
    Linker,
    Module,
    OpenFile,
    base_books,
    in_games_of,
    included_by,
)
from orbat.compiler.resolve.linking.name_lookup import NameScope, StatValues, report_duplicates
from orbat.compiler.resolve.statements import top_level
from orbat.compiler.resolve.statements.block_index import BlockIndex
from orbat.compiler.resolve.statements.blocks import DeferredFile, ResolvedBlock
from orbat.compiler.resolve.statements.clauses import labels_among
from orbat.compiler.resolve.statements.settings import note_sets
from orbat.compiler.resolve.statements.top_level import ARMY
from orbat.compiler.resolve.validation.validator import Validator
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.indexed_file import IndexedFile
from orbat.model.clauses import Clause, Dropping, Label, Offer, RuleChange, SetSetting
from orbat.model.ruleset import Book, Doubt, Ruleset, Setting
from orbat.model.symbols import POINTS, Symbol


@frozen
class Resolution:
    """There is a ruleset only if no problem is an error. The other fields are for editors and the linter."""

    ruleset: Ruleset | None
    problems: tuple[Problem, ...]
    # The symbols that each name in the text refers to.
    references: Mapping[Span, tuple[Symbol, ...]]
    modules: tuple[Module, ...] = ()
    blocks: tuple[ResolvedBlock, ...] = ()
    # By book.
    builders: Mapping[Symbol, BookBuilder] = field(factory=dict)

    @property
    def is_lazy(self) -> bool:
        return any(module.is_indexed for module in self.modules)


def resolve(files: list[tree.File], open_file: OpenFile, companions: Sequence[tree.File] = ()) -> Resolution:
    """`files` are the book and then its variants. `companions` are further books that a roster draws on.

    If some files are indexed, the ruleset's entries are resolved as they are used, and the other fields of
    the result are incomplete. That may raise `IndexTooCoarseError`.
    """
    wanted: dict[str, list[str]] = {}
    while True:
        try:
            return _resolve(files, companions, Linker(open_file, Problems(), wanted))
        except BookNeededError as error:
            books = wanted.setdefault(error.game.source.place, [])
            if error.book in books:
                message = f"The variant needs {error.book}, which cannot be loaded with it."
                return Resolution(None, (Problem("wrong-file", message),), {})
            books.append(error.book)


def _resolve(files: list[tree.File], companions: Sequence[tree.File], linker: Linker) -> Resolution:
    problems = linker.problems
    linked = linker.link([*files, *companions])
    named, companion_books = linked[: len(files)], linked[len(files) :]
    if not (main := linking.main_book(named[0], problems)):
        return Resolution(None, problems.in_order(), {}, tuple(linker.modules))
    variants = linking.ordered_variants(named[1:] if named[0] is main else named, main, problems)
    return _Resolver(main, variants, companion_books, linker).run()


class _Resolver:
    def __init__(
        self, main: Module, variants: list[Module], companions: list[Module], linker: Linker
    ) -> None:
        self._main, self._variants, self._companions = main, variants, companions
        self._linker, self._problems = linker, linker.problems
        self._house_files = [module for module in included_by(variants) if module not in main.includes]
        for module in self._house_files:
            module.is_house_rules = True
        self._books = self._with_allies([book for variant in variants for book in base_books(variant)])
        self._modules = self._files_of(self._books)
        for module in filter(added_sizes, self._modules):
            tie_to_units(self._scope(module), self._problems)
        self._state = LoadState(self._problems, StatValues(self._modules), resolve_expression, self._modules)
        self._envs = {
            module: Environment(self._state, self._scope(module), rank)
            for rank, module in enumerate(self._modules)
        }
        self._book_builders: dict[Symbol, BookBuilder] = {}
        self._deferred = [
            DeferredFile(module.file, env)
            for module, env in self._envs.items()
            if isinstance(module.file, IndexedFile)
        ]

    def run(self) -> Resolution:
        problems, envs = self._problems, self._envs.values()
        if any(_is_edited(each) for file in self._deferred for each in file.module.includes):
            raise IndexTooCoarseError
        for book in self._books:
            files = [*book.includes, *(self._house_files if book is self._main else ())]
            report_duplicates(files, problems)
        blocks = self._resolve_blocks()
        ruleset = self._ruleset(blocks)
        references = {span: symbols for env in envs for span, symbols in env.scope.references.items()}
        usable = None if problems.failed else ruleset
        modules = tuple(self._linker.modules)
        return Resolution(
            usable, problems.in_order(), references, modules, tuple(blocks), self._book_builders
        )

    def _with_allies(self, books: list[Module]) -> list[Module]:
        """The roster's books, these, and every book that one of them or a variant names after `from`."""
        found = [self._main, *self._companions, *books]
        found += [book for module in self._house_files for book in module.books.values()]
        for book in found:
            found += [ally for module in book.includes for ally in module.books.values() if ally not in found]
        return list(dict.fromkeys(found))

    def _files_of(self, books: list[Module]) -> list[Module]:
        return list(dict.fromkeys([*included_by(books), *self._house_files]))

    def _scope(self, module: Module) -> NameScope:
        """A variant sees the roster's book and the house rules before it, even without `use`."""
        if module not in self._variants:
            return NameScope(module, module.includes, [], self._linker)
        earlier = self._house_files[: self._house_files.index(module)]
        visible = [*self._main.includes, *earlier, *module.includes]
        others = included_by([*base_books(module), *in_games_of(module, self._books)])
        return NameScope(module, visible, others, self._linker)

    def _resolve_blocks(self) -> list[ResolvedBlock]:
        for env in self._envs.values():
            top_level.declare_defines_of(env)
            top_level.declare_settings(env)
        for module in self._files_of([self._main]):
            note_sets(self._envs[module])
        blocks = [block for env in self._envs.values() for block in top_level.resolve_blocks(env)]
        book_files = [module for module in self._modules if not module.is_house_rules]
        changes: list[ResolvedBlock] = []
        index = BlockIndex(blocks, self._deferred)
        for module, env in self._envs.items():
            allied = book_files if module.is_house_rules else []
            changes += top_level.resolve_rule_changes(env, index, allied)
        return blocks + changes

    def _build_books(
        self, blocks: list[ResolvedBlock], needed: list[Module]
    ) -> tuple[dict[Symbol, Book], tuple[Doubt, ...]]:
        # What an allied book changes in other books applies only when it is the roster's own.
        own_files = self._files_of([self._main])
        blocks = [block for block in blocks if not block.book or block.module in own_files]
        index = BlockIndex(blocks, self._deferred)
        builders = self._builders(index, self._problems, is_lazy=bool(self._deferred))
        self._book_builders = {each.book: each for each in builders}
        books = {
            book.symbol: builder.build()
            for book, builder in zip(self._books, builders, strict=True)
            if book in needed or not book.is_indexed
        }
        unloaded = {module: env.scope.unloaded for module, env in self._envs.items()}
        validator = Validator(self._main, self._house_files, builders, index, unloaded)
        if self._deferred:
            validator.check_affected(self._builders, self._problems)
        else:
            validator.check_all(self._problems)
        return books, validator.doubts

    def _builders(self, index: BlockIndex, problems: Problems, is_lazy: bool = False) -> list[BookBuilder]:
        builders: dict[Symbol, BookBuilder] = {}
        for book in self._books:
            symbols, inheritance = self._symbols_of(book), self._inheritance(book, index, problems)
            for block in index.resolved:
                if block.target.sort == "kind" and block.kind_labels:
                    # This reports a cycle even among kinds that no entry has.
                    inheritance.kinds(block.target)
            builders[book.symbol] = BookBuilder(book.symbol, symbols, inheritance, builders, is_lazy)
        return list(builders.values())

    def _symbols_of(self, book: Module) -> list[Symbol]:
        """A variant's new units join only the roster's own book. Its items and models join every book.

        A new size joins the books that have its unit.
        """
        files = self._files_of([book])
        own = {module.file.source for module in (files if book is self._main else book.includes)}
        return [
            symbol
            for module in files
            for symbol in module.symbols.values()
            if symbol.in_any_size.span.source in own or symbol.sort in ("item", "model")
        ]

    def _inheritance(self, book: Module, index: BlockIndex, problems: Problems) -> Inheritance:
        """The book's own files apply first, then other books that amend it, and then the house rules."""
        files = self._files_of([book])
        amendments = []
        is_whole = book.symbol in index.whole_books

        def applies(clause: Clause) -> bool:
            return _applies_to_every_army(clause) or (is_whole and _applies_to_a_whole_army(clause, book))

        for block in index.resolved:
            if not block.amends or not (block.book in book.includes if block.book else block.module in files):
                continue
            if block.target is not ARMY or book is self._main or block.module in book.includes:
                amendments.append(block)
            elif for_this_book := tuple(filter(applies, block.clauses)):
                amendments.append(evolve(block, clauses=for_this_book))
        others = [block.module for block in amendments if block.module not in files]
        order = list(dict.fromkeys([*book.includes, *others, *files]))
        return Inheritance(index, amendments, order, problems)

    def _ruleset(self, blocks: list[ResolvedBlock]) -> Ruleset:
        tests = tuple(test for env in self._envs.values() for test in top_level.resolve_tests(env))
        needed = self._books_needed()
        books, doubts = self._build_books(blocks, needed)
        symbols = [symbol for module in self._files_of(needed) for symbol in module.symbols.values()]
        stats = tuple(symbol for symbol in symbols if symbol.sort == "stat")
        currencies = [symbol for symbol in symbols if symbol.sort == "currency"]
        conditional_kinds, second_categories = self._given_with_is(blocks)
        return Ruleset(
            main=books[self._main.symbol],
            books={book.symbol: books[book.symbol] for book in needed},
            variants=tuple(variant.symbol for variant in self._variants),
            settings=tuple(each for each in self._settings(blocks) if each.symbol in symbols),
            currencies=tuple(dict.fromkeys([POINTS, *(each.dimension for each in currencies)])),
            points_name=next((each.name for each in currencies if each.role == "points"), POINTS),
            hidden_currencies=frozenset(each.name for each in currencies if each.role == "hidden"),
            stats=stats,
            rolls=frozenset(filter(self._state.stats.is_roll, stats)),
            conditional_kinds=conditional_kinds,
            second_categories=second_categories,
            tests=tests,
            warnings=self._problems.in_order(),
            companions=tuple(book.symbol for book in self._companions),
            doubts=doubts,
            fingerprint=_fingerprint(self._texts()),
        )

    def _texts(self) -> list[str]:
        """All that decides a verdict. Under a variant of several books, it is the same for each of them."""
        games = [game for variant in self._variants for game, _ in variant.games]
        if not games and all(len(base_books(variant)) <= 1 for variant in self._variants):
            return [module.file.source.text for module in self._modules]
        in_games = {each for variant in self._variants for each in in_games_of(variant, self._modules)}
        others = sorted(module.file.source.text for module in self._modules if module not in in_games)
        return [
            *(each.source.text for each in (*games, *(variant.file for variant in self._variants))),
            *others,
        ]

    def _given_with_is(self, blocks: list[ResolvedBlock]) -> tuple[frozenset[Symbol], frozenset[Symbol]]:
        """All that is given under a condition, and the categories that are given with or without one."""
        labels = labels_among((clause for block in blocks for clause in block.clauses), "is")
        conditional = {label.symbol for label in labels if label.when}
        given = {label.symbol for label in labels}
        categories = [
            each for module in self._modules for each in module.symbols.values() if each.sort == "category"
        ]
        for file in self._deferred:
            called, mentions = self._envs[file.module].scope.called, file.index.mentions
            named = (symbol for name in mentions.get("is when", ()) for symbol in called(name))
            conditional.update(symbol for symbol in named if symbol.sort in ("kind", "category"))
            given.update(
                each
                for each in categories
                if fold(each.name) in mentions.get("is", ()) and each in called(each.name)
            )
        return frozenset(conditional), frozenset((given | conditional).intersection(categories))

    def _books_needed(self) -> list[Module]:
        """A variant's other books stay out of the ruleset, unless it names something that only they have."""
        references = (self._envs[module].scope.references.values() for module in self._house_files)
        named = {symbol.span.source for each in references for symbols in each for symbol in symbols}
        named -= {module.file.source for module in included_by(self._with_allies([]))}
        needed = [book for book in self._books if any(each.file.source in named for each in book.includes)]
        return self._with_allies(needed)

    def _settings(self, blocks: list[ResolvedBlock]) -> list[Setting]:
        """Every setting, fixed at the value of the latest `set` if it has one."""
        files = self._files_of([self._main])
        army_blocks = [block for block in blocks if block.target is ARMY and block.module in files]
        inheritance = Inheritance(BlockIndex([], []), army_blocks, files, self._problems)
        every_set = inheritance.clauses(ARMY).ranked(SetSetting)
        settings = []
        for symbol, setting in self._state.settings.items():
            sets = [each for each in every_set if each.clause.setting is symbol]
            report_unordered(sets, self._problems)
            if sets:
                setting = evolve(setting, default=sets[-1].clause.value, fixed=sets[-1].clause.span)
            settings.append(setting)
        return settings


def _is_edited(module: Module) -> bool:
    """Whether a file that an indexed one uses may differ from what that one was written for."""
    return not module.is_indexed and not module.file.source.name.startswith("std/")


def _applies_to_every_army(clause: Clause) -> bool:
    """What a variant adds to the army is about the roster's own book. What it removes is about every book."""
    return isinstance(clause, Dropping) or (isinstance(clause, RuleChange) and clause.original is not None)


def _applies_to_a_whole_army(clause: Clause, book: Module) -> bool:
    """An army of a team follows a variant's changes to its rules, and to what it may take of its own book.

    What the roster must take, and which forces it may have, are about the team.
    """
    if not isinstance(clause, Offer):
        return isinstance(clause, RuleChange | Label)
    own = {module.file.source for module in book.includes}
    is_own = all(each.symbol.span.source in own and each.symbol.sort != "force" for each in clause.choices)
    return is_own and (clause.replaces or not clause.must)


def _fingerprint(texts: list[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.rstrip().encode() + b"\0")
    return digest.hexdigest()[:12]
