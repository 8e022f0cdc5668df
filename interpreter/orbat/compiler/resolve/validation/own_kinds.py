"""Finds an `any unit with Fly` that misses the units which are Fly themselves, since `with` looks inside."""

from collections.abc import Collection, Iterator
from itertools import chain

from attrs import evolve

from orbat.base.problems import Problem
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.compiler.resolve.validation.always_zero import named_symbols
from orbat.model import expressions as model
from orbat.model.clauses import Clause, Rule, expressions_of
from orbat.model.operators import Anchor, Connective, Narrowing, Relation
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import Symbol, any_of

_LOOKS_INSIDE = (Narrowing.WITH, Narrowing.WITHOUT)


def missed_own_kinds(
    clause: Clause, books: Collection[BookBuilder]
) -> Iterator[tuple[Problem, model.Condition]]:
    """Each warning comes with the test for a pick at which the other meaning could change the verdict."""
    nodes = model.everything_in(*expressions_of(clause))
    inside = [each for each in nodes if isinstance(each, model.Narrowed) and each.how in _LOOKS_INSIDE]
    # A clause that also names the kind in another way has dealt with it, as in `(Fly, any unit with Fly)`.
    others = nodes - {each.by for each in inside}
    handled = {symbol for each in others if isinstance(each, model.Named) for symbol in each.symbols}
    for node in sorted(inside, key=lambda node: node.span.start):
        source = node.span.source
        if not isinstance(node.by, model.Named) or source.imported or source.name.startswith("std/"):
            continue
        kinds = (each for each in node.by.symbols - handled if each.sort == "kind" and each.span.source.name)
        subjects = _subjects(node, nodes)
        missed = (
            (resolved.symbol, kind)
            for kind in sorted(kinds, key=lambda kind: kind.name)
            for book in (books if subjects else ())
            for resolved in book.labelled(kind)
            if _is_one_of(resolved, subjects)
        )
        if found := next(missed, None):
            is_condition = any(isinstance(each, model.Exists) and each.picks is node for each in nodes)
            yield _warning(node, *found, is_condition), _could_matter(clause, node, subjects)


def _subjects(node: model.Narrowed, nodes: set[model.Expression]) -> frozenset[Symbol]:
    """What it looks inside. For `unit has Fly`, that is what an `each unit in` around it visits."""
    if not (isinstance(node.picks, model.Place) and node.picks.word is Anchor.UNIT):
        return named_symbols(node.picks)
    for each in nodes:
        match each:
            case model.Each(picks=model.Related(how=Relation.UNIT, picks=among)):
                if node in model.everything_in(each.test):
                    return named_symbols(among) or frozenset([any_of("unit")])
    return frozenset()


def _is_one_of(resolved: ResolvedEntry, symbols: frozenset[Symbol]) -> bool:
    names = resolved.symbol, any_of(resolved.symbol.sort), *resolved.kinds
    return not symbols.isdisjoint(chain(names, (label.symbol for label in chain(*resolved.categories))))


def _could_matter(clause: Clause, node: model.Narrowed, subjects: frozenset[Symbol]) -> model.Condition:
    span = node.span
    if not isinstance(clause, Rule):
        return model.Exists(span, model.Narrowed(span, Narrowing.IS, model.Named(span, subjects), node.by))
    if node.how is Narrowing.WITHOUT:
        as_meant = model.Narrowed(span, Narrowing.EXCEPT, node, node.by)
    else:
        # A ridden monster has been counted already, as its rider.
        counted = model.Narrowed(span, Narrowing.IN, node.by, node)
        as_meant = model.Narrowed(span, Narrowing.EXCEPT, evolve(node, how=Narrowing.IS_OR_HAS), counted)
    test = model.substituted(clause.test, lambda each: as_meant if each is node else None)
    return model.Logic(span, Connective.NOT, (test,))


def _warning(node: model.Narrowed, entry: Symbol, kind: Symbol, is_condition: bool) -> Problem:
    picks, by = node.picks.span.text, node.by.span.text
    message = f"This looks only inside each pick, so it misses {entry.name}, which is {kind.name} itself."
    wider = f"{picks} that is or has {by}"
    if is_condition:
        hint = (
            f"Use `count of ({wider})`. To look only inside, write `this has {by}` after `where` or `each`."
        )
    elif node.how is Narrowing.WITH:
        hint = f"Write `{wider}`. To look only inside, write `{picks} where (this has {by})`."
    else:
        hint = f"Write `{picks} except ({wider})`, or else `{picks} where (this has no {by})`."
    return Problem("meaning", message, node.span, hint, severity="warning")
