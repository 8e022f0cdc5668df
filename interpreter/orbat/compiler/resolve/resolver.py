"""From parsed files to a ruleset. Every mistake on the way is gathered; none stops the rest."""

import hashlib
from collections.abc import Mapping, Sequence
from itertools import pairwise

from attrs import evolve, frozen

from orbat.base.problems import Problem, Problems
from orbat.base.spans import Span
from orbat.compiler.resolve import advisories, blanks, books, overshadowed, rivals, settings
from orbat.compiler.resolve.context import Context, Shared
from orbat.compiler.resolve.defines import declare_defines
from orbat.compiler.resolve.effects import report_idle_changes
from orbat.compiler.resolve.expressions import dispatch
from orbat.compiler.resolve.layers import ARMY, Layer, layers
from orbat.compiler.resolve.lineage import Lineage
from orbat.compiler.resolve.modules import Linker, Module, Opener
from orbat.compiler.resolve.names import Scope, report_twins
from orbat.compiler.resolve.rule_changes import rule_changes
from orbat.compiler.resolve.sheets import Binder
from orbat.compiler.resolve.stacking import Stack, books_under, stack
from orbat.compiler.resolve.stats import StatValues
from orbat.compiler.resolve.tests import tests
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model.ruleset import Book, Ruleset, Setting
from orbat.model.symbols import POINTS, Symbol


@frozen
class Resolution:
    """There is a ruleset only if no problem is an error. `references` leads from each name to its things."""

    ruleset: Ruleset | None
    problems: tuple[Problem, ...]
    references: Mapping[Span, tuple[Symbol, ...]]
    modules: tuple[Module, ...] = ()
    layers: tuple[Layer, ...] = ()


def resolve(files: list[tree.File], open_file: Opener, companions: Sequence[tree.File] = ()) -> Resolution:
    """`files` are the book and then its variants."""
    problems = Problems()
    linker = Linker(open_file, problems)
    linked = linker.link([*files, *companions])
    asked = linked[: len(files)]
    if not (stacked := stack(asked, problems)):
        return Resolution(None, problems.in_order(), {}, tuple(linker.modules))
    resolver = _Resolver(stacked, linked[len(files) :], linker.modules, problems)
    ruleset = resolver.ruleset()
    references = {
        span: symbols
        for each in resolver.contexts.values()
        for span, symbols in each.scope.references.items()
    }
    return Resolution(
        None if problems.failed else ruleset,
        problems.in_order(),
        references,
        tuple(linker.modules),
        tuple(resolver.layers),
    )


class _Resolver:
    def __init__(
        self, stacked: Stack, companions: list[Module], linked: list[Module], problems: Problems
    ) -> None:
        self._companions = companions
        self._main, self._variants, self._problems = stacked.book, stacked.variants, problems
        laid_over = dict.fromkeys(module for variant in self._variants for module in variant.taken_in)
        self._house = [module for module in laid_over if module not in self._main.taken_in]
        for module in self._house:
            module.changes_all = True
        self.layers: list[Layer] = []
        self._books = self._with_allies([book for variant in self._variants for book in books_under(variant)])
        self._modules = list(
            dict.fromkeys([*(m for book in self._books for m in book.taken_in), *self._house])
        )
        self._shared = Shared(problems, StatValues(self._modules), dispatch)
        self.contexts = {
            module: Context(self._shared, self._scope(module, linked)) for module in self._modules
        }

    def _with_allies(self, books: list[Module]) -> list[Module]:
        """The roster's book, these, and every book that one of them or a variant calls on."""
        found = [self._main, *self._companions, *books]
        found += [book for module in self._house for book in module.books.values()]
        for book in found:
            found += [
                other for module in book.taken_in for other in module.books.values() if other not in found
            ]
        return list(dict.fromkeys(found))

    def _books_needed(self) -> list[Module]:
        """A variant's other books stay out of the ruleset, unless it names something that only they have."""
        own = {module for book in self._with_allies([]) for module in book.taken_in}
        references = (self.contexts[module].scope.references.values() for module in self._house)
        named = {symbol.span.source for each in references for symbols in each for symbol in symbols}
        return self._with_allies(
            [
                book
                for book in self._books
                if any(each not in own and each.file.source in named for each in book.taken_in)
            ]
        )

    def _scope(self, module: Module, linked: list[Module]) -> Scope:
        if module not in self._variants:
            return Scope(module, module.taken_in, [], linked, self._problems)
        beneath = self._house[: self._house.index(module)]
        visible = list(dict.fromkeys([*self._main.taken_in, *beneath, *module.taken_in]))
        elsewhere = [each for book in books_under(module) for each in book.taken_in]
        return Scope(module, visible, elsewhere, linked, self._problems)

    def ruleset(self) -> Ruleset:
        for book in self._books:
            report_twins([*book.taken_in, *(self._house if book is self._main else ())], self._problems)
        self._declare()
        found = self.layers = [layer for context in self.contexts.values() for layer in layers(context)]
        declared = list(found)
        for module, context in self.contexts.items():
            allied = [each for each in self._modules if not each.changes_all] if module.changes_all else []
            found += rule_changes(context, declared, allied)
        all_tests = tuple(test for context in self.contexts.values() for test in tests(context))
        bound = self._bind(found)
        needed = self._books_needed()
        modules = dict.fromkeys([*(module for book in needed for module in book.taken_in), *self._house])
        symbols = [symbol for module in modules for symbol in module.symbols.values()]
        stats = tuple(symbol for symbol in symbols if symbol.sort == "stat")
        labels = [
            each
            for layer in found
            for each in layer.clauses
            if isinstance(each, clauses.Label) and each.word == "is"
        ]
        return Ruleset(
            main=bound[self._main.symbol],
            books={book.symbol: bound[book.symbol] for book in needed},
            variants=tuple(variant.symbol for variant in self._variants),
            settings=tuple(each for each in self._settings(found) if each.symbol in symbols),
            currencies=tuple(
                dict.fromkeys([POINTS, *(each.name for each in symbols if each.sort == "currency")])
            ),
            stats=stats,
            rolls=frozenset(filter(self._shared.stats.is_roll, stats)),
            conditional_kinds=frozenset(label.symbol for label in labels if label.when),
            second_categories=frozenset(label.symbol for label in labels if label.symbol.sort == "category"),
            tests=all_tests,
            warnings=self._problems.in_order(),
            companions=tuple(book.symbol for book in self._companions),
            fingerprint=_fingerprint(self._modules),
        )

    def _declare(self) -> None:
        for module, context in self.contexts.items():
            declare_defines(context)
            for statement in module.file.statements:
                if isinstance(statement, tree.Setting):
                    symbol = module.symbols[statement.name.span]
                    self._shared.settings[symbol] = settings.setting(statement, symbol, context)

    def _bind(self, found: list[Layer]) -> dict[Symbol, Book]:
        problems = self._problems
        # What an allied book changes in other books holds only when it is the roster's own.
        own = {*self._main.taken_in, *self._house}
        found = [layer for layer in found if not layer.book or layer.module in own]
        declarations = {layer.target: layer for layer in found if not layer.amends}
        binders: dict[Symbol, Binder] = {}
        reached: set[clauses.Clause] = set()
        categories: dict[Symbol, tuple[Symbol, ...]] = {}
        for book in self._books:
            modules = list(dict.fromkeys([*book.taken_in, *self._house]))
            amendments = list(filter(None, (self._reaching(layer, book, modules) for layer in found)))
            outside = [layer.module for layer in amendments if layer.module not in modules]
            order = list(
                dict.fromkeys(
                    [*book.taken_in, *outside, *(each for each in modules if each not in book.taken_in)]
                )
            )
            lineage = Lineage(declarations, amendments, order, problems)
            symbols = [
                symbol
                for module in modules
                for symbol in module.symbols.values()
                if self._can_name(book, module, symbol)
            ]
            for kind in (symbol for symbol in symbols if symbol.sort == "kind"):
                lineage.kinds(kind)  # finds a circle also among kinds that no entry has
            entries = [symbol for symbol in symbols if symbol.is_entry]
            binders[book.symbol] = Binder(book.symbol, entries, lineage, binders, reached, problems)
            categories[book.symbol] = tuple(symbol for symbol in symbols if symbol.sort == "category")
        bound = {book: books.bind(binder, categories[book], problems) for book, binder in binders.items()}
        books.check_conditional_kinds(found, problems)
        # After a mistake, a change may look idle only because the line that it changes was lost.
        certain = (
            [layer for layer in found if not _rests_on_mistakes(layer, binders)] if problems.failed else found
        )
        report_idle_changes(certain, list(binders.values()), reached, problems)
        house = [layer for layer in found if layer.module.changes_all and layer.amends]
        changes = {clause: self._house.index(layer.module) for layer in house for clause in layer.clauses}
        advisories.warn_of_hidden_prices(bound.values(), changes, problems)
        advisories.refuse_idle_categories(bound.values(), changes, problems)
        advisories.refuse_idle_charges(bound.values(), changes, problems)
        if not problems.failed:
            blanks.warn_of_blanks(bound.values(), problems)
        overshadowed.report(bound.values(), changes, problems)
        self._refuse_changes_to_rules_out_of_play(found, bound)
        return bound

    def _reaching(self, layer: Layer, book: Module, modules: list[Module]) -> Layer | None:
        """The part of an amendment that holds for this book, whose files are `modules`."""
        if not layer.amends or not (layer.book in book.taken_in if layer.book else layer.module in modules):
            return None
        if layer.target is not ARMY or book is self._main or layer.module in book.taken_in:
            return layer
        # What a variant adds to the army is about the roster's own; what it takes away, about every book.
        removals = tuple(
            clause
            for clause in layer.clauses
            if isinstance(clause, clauses.Dropping)
            or (isinstance(clause, clauses.RuleChange) and clause.original)
        )
        return evolve(layer, clauses=removals) if removals else None

    def _refuse_changes_to_rules_out_of_play(self, found: list[Layer], bound: dict[Symbol, Book]) -> None:
        whole = {book.entries[team].whole for book in bound.values() for team in book.teams}
        for layer in found:
            served = [*self._main.taken_in, *books_under(layer.module)]
            if (
                layer.target is ARMY
                and layer.book
                and layer.book not in served
                and layer.book.symbol not in whole
            ):
                message = "An allied book's army-wide rules do not apply, so this changes nothing."
                self._problems.error(
                    "no-effect", layer.span, message, "Put a rule in the block of the allies' force."
                )

    def _can_name(self, book: Module, module: Module, symbol: Symbol) -> bool:
        """A variant's new units join the roster's own book; its new items are open to allies as well."""
        return book is self._main or module in book.taken_in or symbol.sort in ("item", "model")

    def _settings(self, found: list[Layer]) -> tuple[Setting, ...]:
        modules = [*self._main.taken_in, *self._house]
        army = [layer for layer in found if layer.target is ARMY and layer.module in modules]
        said = Lineage({}, army, modules, self._problems).said(ARMY)
        agreed = dict(self._shared.settings)
        for symbol, setting in agreed.items():
            sets = [
                each
                for each in said
                if isinstance(each.clause, clauses.SetSetting) and each.clause.setting is symbol
            ]
            for earlier, later in pairwise(sets):
                if rivals.clash(earlier, later):
                    rivals.report_clash(earlier, later, symbol.name, self._problems)
            if sets and isinstance(last := sets[-1].clause, clauses.SetSetting):
                agreed[symbol] = evolve(setting, default=last.value, fixed=last.span)
        return tuple(agreed.values())


def _rests_on_mistakes(layer: Layer, binders: Mapping[Symbol, Binder]) -> bool:
    blocks = [
        each
        for binder in binders.values()
        for kind in binder.lineage.kinds(layer.target)
        for each in binder.lineage.layers(kind)
    ]
    return any(each.module.incomplete or each.lossy for each in (layer, *blocks)) or any(
        symbol.sort == "unread" for module in layer.module.taken_in for symbol in module.symbols.values()
    )


def _fingerprint(modules: list[Module]) -> str:
    digest = hashlib.sha256()
    for module in modules:
        digest.update(module.file.source.text.rstrip().encode() + b"\0")
    return digest.hexdigest()[:12]
