"""Finds a house rule that counts a category, and so misses those of its entries that are mounts or allies."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from orbat.base.problems import Problem
from orbat.base.text import fold
from orbat.compiler.resolve.entries.book_builder import BookBuilder, entries_inside
from orbat.model import expressions as model
from orbat.model.clauses import Clause, Rule, Unlock
from orbat.model.operators import Connective, Metric, Narrowing
from orbat.model.symbols import Symbol, any_of


class _Missed(NamedTuple):
    """`as_meant` is the name in the rule, together with the picks that it misses `elsewhere`."""

    node: model.Named
    elsewhere: model.Selection
    problem: Problem

    @property
    def as_meant(self) -> model.Selection:
        return model.Either(self.node.span, (self.node, self.elsewhere))


def missed_in_other_categories(
    clause: Clause, books: Collection[BookBuilder]
) -> Iterator[tuple[Problem, model.Condition]]:
    """Each warning comes with the test for a pick that would break the rule if those counted too."""
    if isinstance(clause, Unlock) and clause.house_rule:
        yield from _missed_by_unlock(clause, books)
    elif isinstance(clause, Rule) and clause.house_rule:
        # A rule that takes the place of one about the same category counts as that one did.
        in_book = [clause.replaces.test] if clause.replaces else []
        for missed in _missed_in(clause.test, clause, in_book, books):
            yield missed.problem, _is_broken(clause.test, [missed])


def _missed_by_unlock(
    line: Unlock, books: Collection[BookBuilder]
) -> Iterator[tuple[Problem, model.Condition]]:
    """A pick may use a slot of any line, so all the variant's lines are read in the other way together."""
    main, *_ = books
    lines = [each.clause for each in main.unlocks]
    # A line for a category that the book's own lines name counts as those do.
    in_book = [picks for each in lines if each.grant and not each.house_rule for picks in each.grant.picks]
    missed = {
        each: list(_missed_in(each.grant, each, in_book, books))
        for each in lines
        if each.grant and each.house_rule
    }
    if not missed.get(line):
        return
    span = line.span
    all_unlocked = model.Logic(span, Connective.AND, tuple(_unlock_tests(main, books)))
    is_broken = _is_broken(all_unlocked, list(chain(*missed.values())))
    for _, elsewhere, problem in missed[line]:
        yield problem, model.Logic(span, Connective.AND, (model.Exists(span, elsewhere), is_broken))


def _unlock_tests(main: BookBuilder, books: Collection[BookBuilder]) -> Iterator[model.Condition]:
    """That of the roster, and that of each army of a team."""
    rules = {book.book: book.army.unlock_rule for book in books}
    if rule := rules[main.book]:
        yield rule.test
    for team, book in zip(main.teams, main.whole_books, strict=True):
        if rule := rules[book]:
            yield model.Each(rule.span, None, model.Named(rule.span, frozenset([team])), rule.test)


def _is_broken(test: model.Condition, missed: list[_Missed]) -> model.Condition:
    as_meant: dict[model.Expression, model.Expression] = {each.node: each.as_meant for each in missed}
    return model.Logic(test.span, Connective.NOT, (model.substituted(test, as_meant.get),))


def _missed_in(
    written: model.Expression,
    clause: Clause,
    in_book: Iterable[model.Expression],
    books: Collection[BookBuilder],
) -> Iterator[_Missed]:
    assert clause.house_rule
    known = {symbol for each in in_book for node in _counted(each) for symbol in node.symbols}
    for node in sorted(_counted(written), key=lambda node: node.span.start):
        if node.span.source is clause.house_rule.heading.source:
            named = sorted(node.symbols - known, key=lambda each: each.name)
            categories = (each for each in named if each.sort == "category" and not each.span.source.imported)
            found = [missed for each in categories for missed in _missed(each, node, books)]
            if found:
                elsewhere = model.Either(node.span, tuple(each.elsewhere for each in found))
                yield from (each._replace(elsewhere=elsewhere) for each in found)


def _counted(test: model.Expression) -> Iterator[model.Named]:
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


def _missed(category: Symbol, node: model.Named, books: Collection[BookBuilder]) -> Iterator[_Missed]:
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
    name = category.span.text
    message = f"This counts only the {category.name} whose points go to that category, so no mount or ally."
    kind = _kind_of_exactly(members, books)
    instead = f"write `{kind.span.text}`" if kind else "name their kinds or entries"
    hint = f"To count them all, {instead} instead. To count only the army's own units, write `own {name}`."
    yield _Missed(node, elsewhere, Problem("other-category", message, span, hint, severity="warning"))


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
