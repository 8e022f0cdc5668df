"""Runs the stages that turn parsed files into a ruleset, and decides which files apply to which book."""

import hashlib
from collections.abc import Mapping, Sequence

from attrs import evolve, frozen

from orbat.base.problems import Problem, Problems
from orbat.base.spans import Span
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.compiler.resolve.entries.inheritance import Inheritance, report_unordered
from orbat.compiler.resolve.expressions.defines import declare_defines
from orbat.compiler.resolve.expressions.dispatch import resolve_expression
from orbat.compiler.resolve.expressions.environment import Environment, LoadState
from orbat.compiler.resolve.linking import modules as linking
from orbat.compiler.resolve.linking.modules import Linker, Module, OpenFile, base_books, included_by
from orbat.compiler.resolve.linking.name_lookup import NameScope, StatValues, report_duplicates
from orbat.compiler.resolve.statements import top_level
from orbat.compiler.resolve.statements.clauses import labels_among
from orbat.compiler.resolve.statements.top_level import ARMY, ResolvedBlock
from orbat.compiler.resolve.validation import always_zero, contradictions, no_effect
from orbat.compiler.syntax import tree
from orbat.model.clauses import Clause, Dropping, RuleChange, SetSetting
from orbat.model.ruleset import Book, Ruleset, Setting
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


def resolve(files: list[tree.File], open_file: OpenFile, companions: Sequence[tree.File] = ()) -> Resolution:
    """`files` are the book and then its variants. `companions` are further books that a roster draws on."""
    problems = Problems()
    linker = Linker(open_file, problems)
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
        self._state = LoadState(self._problems, StatValues(self._modules), resolve_expression)
        self._envs = {module: Environment(self._state, self._scope(module)) for module in self._modules}

    def run(self) -> Resolution:
        problems, envs = self._problems, self._envs.values()
        for book in self._books:
            report_duplicates([*book.includes, *(self._house_files if book is self._main else ())], problems)
        blocks = self._resolve_blocks()
        ruleset = self._ruleset(blocks)
        references = {span: symbols for env in envs for span, symbols in env.scope.references.items()}
        usable = None if problems.failed else ruleset
        return Resolution(usable, problems.in_order(), references, tuple(self._linker.modules), tuple(blocks))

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
        return NameScope(module, visible, included_by(base_books(module)), self._linker)

    def _resolve_blocks(self) -> list[ResolvedBlock]:
        for env in self._envs.values():
            declare_defines(env)
            top_level.declare_settings(env)
        blocks = [block for env in self._envs.values() for block in top_level.resolve_blocks(env)]
        book_files = [module for module in self._modules if not module.is_house_rules]
        changes: list[ResolvedBlock] = []
        for module, env in self._envs.items():
            allied = book_files if module.is_house_rules else []
            changes += top_level.resolve_rule_changes(env, blocks, allied)
        return blocks + changes

    def _build_books(self, blocks: list[ResolvedBlock]) -> dict[Symbol, Book]:
        # What an allied book changes in other books applies only when it is the roster's own.
        own_files = self._files_of([self._main])
        blocks = [block for block in blocks if not block.book or block.module in own_files]
        builders: dict[Symbol, BookBuilder] = {}
        for book in self._books:
            symbols, inheritance = self._symbols_of(book), self._inheritance(book, blocks)
            for kind in (symbol for symbol in symbols if symbol.sort == "kind"):
                inheritance.kinds(kind)  # This reports a cycle even among kinds that no entry has.
            builders[book.symbol] = BookBuilder(book.symbol, symbols, inheritance, builders)
        books = {symbol: builder.build() for symbol, builder in builders.items()}
        self._validate(list(books.values()), list(builders.values()), blocks)
        return books

    def _symbols_of(self, book: Module) -> list[Symbol]:
        """A variant's new units join only the roster's own book. Its items and models join every book."""
        return [
            symbol
            for module in self._files_of([book])
            for symbol in module.symbols.values()
            if book is self._main or module in book.includes or symbol.sort in ("item", "model")
        ]

    def _inheritance(self, book: Module, blocks: list[ResolvedBlock]) -> Inheritance:
        """The book's own files apply first, then other books that amend it, and then the house rules."""
        files = self._files_of([book])
        declarations = [block for block in blocks if not block.amends]
        amendments = []
        for block in blocks:
            if not block.amends or not (block.book in book.includes if block.book else block.module in files):
                continue
            if block.target is not ARMY or book is self._main or block.module in book.includes:
                amendments.append(block)
            elif for_every_book := tuple(filter(_applies_to_every_army, block.clauses)):
                amendments.append(evolve(block, clauses=for_every_book))
        others = [block.module for block in amendments if block.module not in files]
        order = list(dict.fromkeys([*book.includes, *others, *files]))
        return Inheritance(declarations + amendments, order, self._problems)

    def _validate(self, books: list[Book], builders: list[BookBuilder], blocks: list[ResolvedBlock]) -> None:
        problems = self._problems
        order = {module: index for index, module in enumerate(self._house_files)}
        house_blocks = [block for block in blocks if block.module in order and block.amends]
        house_rules = {clause: order[block.module] for block in house_blocks for clause in block.clauses}
        for book, builder in zip(books, builders, strict=True):
            contradictions.check_entries(book, builder.inheritance, problems)
        contradictions.check_conditional_kinds(blocks, problems)
        no_effect.check_changes(blocks, builders, problems)
        no_effect.check_new_categories(books, house_rules, problems)
        if not problems.failed:
            always_zero.warn_of_always_zero(books, problems)
        no_effect.check_missing_replace(books, house_rules, problems)
        no_effect.check_allied_rule_changes(blocks, self._main, books, problems)

    def _ruleset(self, blocks: list[ResolvedBlock]) -> Ruleset:
        tests = tuple(test for env in self._envs.values() for test in top_level.resolve_tests(env))
        books = self._build_books(blocks)
        needed = self._books_needed()
        symbols = [symbol for module in self._files_of(needed) for symbol in module.symbols.values()]
        stats = tuple(symbol for symbol in symbols if symbol.sort == "stat")
        currencies = (symbol.name for symbol in symbols if symbol.sort == "currency")
        labels = labels_among((clause for block in blocks for clause in block.clauses), "is")
        return Ruleset(
            main=books[self._main.symbol],
            books={book.symbol: books[book.symbol] for book in needed},
            variants=tuple(variant.symbol for variant in self._variants),
            settings=tuple(each for each in self._settings(blocks) if each.symbol in symbols),
            currencies=tuple(dict.fromkeys([POINTS, *currencies])),
            stats=stats,
            rolls=frozenset(filter(self._state.stats.is_roll, stats)),
            conditional_kinds=frozenset(label.symbol for label in labels if label.when),
            second_categories=frozenset(label.symbol for label in labels if label.symbol.sort == "category"),
            tests=tests,
            warnings=self._problems.in_order(),
            companions=tuple(book.symbol for book in self._companions),
            fingerprint=_fingerprint(self._modules),
        )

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
        found = Inheritance(army_blocks, files, self._problems).clauses(ARMY)
        every_set = [(each.clause.setting, each) for each in found if isinstance(each.clause, SetSetting)]
        settings = []
        for symbol, setting in self._state.settings.items():
            sets = [each for target, each in every_set if target is symbol]
            report_unordered(sets, self._problems)
            if sets and isinstance(last := sets[-1].clause, SetSetting):
                setting = evolve(setting, default=last.value, fixed=last.span)
            settings.append(setting)
        return settings


def _applies_to_every_army(clause: Clause) -> bool:
    """What a variant adds to the army is about the roster's own book. What it removes is about every book."""
    return isinstance(clause, Dropping) or (isinstance(clause, RuleChange) and clause.original is not None)


def _fingerprint(modules: list[Module]) -> str:
    digest = hashlib.sha256()
    for module in modules:
        digest.update(module.file.source.text.rstrip().encode() + b"\0")
    return digest.hexdigest()[:12]
