"""Finds an unlock, a rule for each force or a house rule that misses an ally with names of its own."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.base.text import fold, listed
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.compiler.resolve.statements.blocks import ResolvedBlock
from orbat.compiler.resolve.statements.clauses import labels_among
from orbat.compiler.resolve.statements.top_level import ARMY
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Doubt
from orbat.model.symbols import ENTRY_SORTS, Symbol, any_of

_SHARE = "Declare the names that they share once, in a library that both books `use`"
_NAME_IT = "Name that book after `of` too."
_AMEND_IT = (
    'Amend theirs too, with `from "book"` after the name. To spare it, name your own book in that way.'
)
# `any force` is no name, though an import has a kind that is spelt so.
_SORTS = frozenset(map(any_of, ENTRY_SORTS))
_ONLY_WORDS = (clauses.Text, clauses.Print, clauses.Show)

# What some lines name, and the first place where they do.
_Names = Mapping[Symbol, Span]
_Books = Mapping[Symbol, BookBuilder]


def missed_allies(builders: Sequence[BookBuilder], authored: Iterable[ResolvedBlock]) -> list[Doubt]:
    """The first of the `builders` is that of the roster's own book."""
    main, books = builders[0], {each.book: each for each in builders}
    house_blocks = [block for block in authored if block.module.is_house_rules]
    hosts = dict.fromkeys([main, *(books[book] for each in builders for book in each.whole_books)])
    found = [doubt for host in hosts for doubt in _missed_by_lines_of(host, books)]
    found += _missed_by_house_rules(main, books, house_blocks)
    return list({(doubt.problem.span, doubt.problem.message): doubt for doubt in found}.values())


def _missed_by_lines_of(host: BookBuilder, books: _Books) -> Iterator[Doubt]:
    """The book's own `unlocks` lines, and its own rules for each force."""
    grants = [line.grant for line in host.army.unlocks if line.grant and not line.house_rule]
    rules = [rule for rule in host.army.rules if _is_for_each_force(rule) and not rule.house_rule]
    for book, forces in host.forces_by_ally.items() if grants else ():
        if not forces.issubset(host.teams) and all(line.clause.house_rule for line in books[book].unlocks):
            hint = f"{_SHARE}, or give that book `unlocks` lines of its own."
            yield from _missed(_names_in(grants), books[book], hint)
    for ally in _books_inside(host, books) if rules else ():
        for rule in rules:
            yield from _missed(_names_in([rule.test]), ally, f"{_SHARE}.")


def _missed_by_house_rules(main: BookBuilder, books: _Books, blocks: list[ResolvedBlock]) -> Iterator[Doubt]:
    grants = [line.grant for line in main.army.unlocks if line.grant and line.house_rule]
    rules = [rule for rule in main.army.rules if rule.house_rule and not rule.advice]
    amendments = [block for block in blocks if block.amends and block.target.sort == "kind"]
    amended = {block.target: block.span for block in amendments if _is_for_every_book(block)}
    of_army = (clause for block in blocks if block.target is ARMY for clause in block.clauses)
    removed = {label.symbol: label.span for label in labels_among(of_army, "may not take")}
    if not (grants or rules or amended or removed):
        return
    # A force of an imported game may be from any of its books.
    imported = (each for each in books.values() if each.book.span.source.imported and each is not main)
    for ally in dict.fromkeys([*_books_inside(main, books), *imported]):
        yield from _missed(_names_in(grants), ally, _NAME_IT)
        for rule in rules:
            # An ally's points go to the host's categories, and its entries are other units.
            only_kinds = not _is_for_each_force(rule)
            yield from _missed(_names_in([rule.test]), ally, _NAME_IT, only_kinds)
        reached = [*main.symbols, *(block.target for block in amendments)]
        yield from _missed(amended, ally, _AMEND_IT, only_kinds=True, reached=reached)
        if ally.book in main.inheritance.index.whole_books:
            yield from _missed(removed, ally, "Write `ban`, which covers every book.")


def _is_for_every_book(amendment: ResolvedBlock) -> bool:
    """Whether it could change a verdict, and its author has not said which book it is for."""
    changes = (each for each in amendment.clauses if not isinstance(each, _ONLY_WORDS))
    # A `replace rule` at the top of a file finds its rule in every book by itself.
    return amendment.book is None and any(
        not (isinstance(each, clauses.RuleChange) and each.original) for each in changes
    )


def _is_for_each_force(rule: clauses.Rule) -> bool:
    return isinstance(rule.test, model.EachForce) and not (rule.advice or rule.span.source.imported)


def _books_inside(host: BookBuilder, books: _Books) -> list[BookBuilder]:
    """The other books that its forces draw on, also by way of their own forces."""
    found = [host]
    for each in found:
        drawn_on = dict.fromkeys([*each.forces_by_ally, *each.whole_books])
        found += [books[book] for book in drawn_on if books[book] not in found]
    return found[1:]


def _names_in(parts: Iterable[model.Expression]) -> _Names:
    nodes = [node for node in model.everything_in(*parts) if isinstance(node, model.Named)]
    return {
        symbol: node.span
        for node in sorted(nodes, key=lambda node: -node.span.start)
        for symbol in node.symbols
        if symbol not in _SORTS
    }


def _missed(
    names: _Names, ally: BookBuilder, hint: str, only_kinds: bool = False, reached: Iterable[Symbol] = ()
) -> Iterator[Doubt]:
    """`reached` are further symbols that the author has seen to, or could have named."""
    if not names:
        return
    places = {fold(symbol.name): span for symbol, span in names.items()}
    named = {*names, *reached}
    twins = [each for each in ally.symbols if each not in named and fold(each.name) in places]
    twins = [each for each in twins if each.sort == "kind" or not only_kinds]
    entries = {twin: [each.symbol for each in ally.labelled(twin)] for twin in twins}
    if missed := [twin for twin in twins if entries[twin]]:
        span = min((places[fold(twin.name)] for twin in missed), key=lambda span: span.start)
        which = listed(sorted({twin.name for twin in missed}))
        message = f"{ally.book.name} declares its own {which}, so this does not reach allies from that book."
        picks = model.Named(span, frozenset(entry for twin in missed for entry in entries[twin]))
        yield Doubt(Problem("meaning", message, span, hint, severity="warning"), model.Exists(span, picks))
