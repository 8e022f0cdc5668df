"""Finds a house rule that counts a category, and so misses those of its entries that are mounts or allies."""

from collections.abc import Collection, Iterator

from orbat.base.problems import Problem
from orbat.base.text import fold
from orbat.compiler.resolve.entries.book_builder import BookBuilder, entries_inside
from orbat.model import expressions as model
from orbat.model.clauses import Clause, Rule
from orbat.model.operators import Connective, Metric, Narrowing
from orbat.model.symbols import Symbol, any_of


def missed_in_other_categories(
    clause: Clause, books: Collection[BookBuilder]
) -> Iterator[tuple[Problem, model.Condition]]:
    """Each warning comes with the test for a pick that would break the rule if those counted too."""
    if not (isinstance(clause, Rule) and clause.house_rule):
        return
    # A rule that takes the place of one about the same category counts as that one did.
    in_book = (
        {each for node in _counted(clause.replaces.test) for each in node.symbols} if clause.replaces else ()
    )
    for node in sorted(_counted(clause.test), key=lambda node: node.span.start):
        if node.span.source is not clause.house_rule.heading.source:
            continue
        for category in sorted(node.symbols.difference(in_book), key=lambda each: each.name):
            if category.sort == "category" and not category.span.source.imported:
                yield from _missed(category, node, clause, books)


def _counted(test: model.Condition) -> Iterator[model.Named]:
    """The names whose picks matter, and not only their points. After `own`, the author has said where."""
    waiting: list[model.Expression] = [test]
    seen = set()
    while waiting:
        if (node := waiting.pop()) in seen:
            continue
        seen.add(node)
        match node:
            case model.Named():
                yield node
            case model.Measure(what=Metric.COST) | model.Narrowed(how=Narrowing.OWN):
                pass
            case _:
                waiting += model.parts(node)


def _missed(
    category: Symbol, node: model.Named, rule: Rule, books: Collection[BookBuilder]
) -> Iterator[tuple[Problem, model.Condition]]:
    alike = [
        (book, each)
        for book in books
        for each in book.symbols
        if each.sort == "category" and fold(each.name) == fold(category.name)
    ]
    members = dict.fromkeys(entry for book, each in alike for entry in book.members(each))
    forces = [each for book in books for each in _forces_with_a_category(book)]
    if not (members and (forces or any(_can_be_ridden(members, book) for book in books))):
        return
    span = node.span
    holders = model.Named(span, frozenset([any_of("unit"), *forces]))
    elsewhere = model.Narrowed(span, Narrowing.IN, model.Named(span, frozenset(members)), holders)
    as_meant = model.Either(span, (node, elsewhere))
    test = model.substituted(rule.test, lambda each: as_meant if each is node else None)
    name = category.span.text
    message = f"This counts only the {category.name} whose points go to that category, so no mount or ally."
    kind = _kind_of_exactly(members, books)
    instead = f"write `{kind.span.text}`" if kind else "name their kinds or entries"
    hint = f"To count them all, {instead} instead. To count only the army's own units, write `own {name}`."
    problem = Problem("other-category", message, span, hint, severity="warning")
    yield problem, model.Logic(span, Connective.NOT, (test,))


def _forces_with_a_category(book: BookBuilder) -> Iterator[Symbol]:
    forces = (each for each in book.membership.places if each.sort == "force")
    return (each for each in forces if book.entry(each).categories or book.entry(each).charges)


def _can_be_ridden(members: Collection[Symbol], book: BookBuilder) -> bool:
    holders = (each for each in book.membership.places if each.sort in ("unit", "model"))
    written = (book.entry(each) for each in holders if not each.span.source.imported)
    seen: set[int] = set()
    return any(entry in members for holder in written for entry in entries_inside(holder, seen))


def _kind_of_exactly(members: Collection[Symbol], books: Collection[BookBuilder]) -> Symbol | None:
    kinds = (kind for book in books for kind in book.symbols if kind.sort == "kind")
    written = (kind for kind in kinds if not kind.span.source.imported)
    return next(
        (kind for kind in written if {each for book in books for each in book.members(kind)} == set(members)),
        None,
    )
