"""Resolves the clauses in a block, and refuses those that mean nothing where they stand."""

import re
from collections.abc import Iterable, Iterator
from typing import cast

from attrs import evolve

from orbat.base.problems import Problem
from orbat.base.text import did_you_mean, listed, with_article
from orbat.compiler.resolve import dimensions, offers, rules
from orbat.compiler.resolve.conditions import text_for
from orbat.compiler.resolve.context import Context, TooBig
from orbat.compiler.resolve.droppings import droppings
from orbat.compiler.resolve.names import PICKABLE, SELECTABLE
from orbat.compiler.resolve.placement import check_placement
from orbat.compiler.resolve.settings import set_setting
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.tables import COLUMNS
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Connective
from orbat.model.symbols import ENTRY_SORTS, PLAIN, POINTS, Symbol

_LABELS = {
    "is": ("kind", "category"),
    "is not": ("kind", "category"),
    "in": ("category",),
    "charged to": ("category",),
    "has no": PICKABLE,
    "may not take": SELECTABLE,
}


def block(
    statements: Iterable[tree.Statement], holder: Symbol, context: Context, place: str = ""
) -> tuple[clauses.Clause, ...]:
    """`place` is what the clauses are about, where that is not the holder: `offer` or `top`."""
    found: list[clauses.Clause] = []
    for statement in statements:
        if isinstance(statement, tree.Unread) or not check_placement(
            statement, place or holder.sort, context
        ):
            continue
        context.shared.parts = 0
        try:
            when = _condition(statement, context)
            for clause in _clauses(statement, holder, context):
                found.append(_under(clause, when) if when else clause)
        except TooBig as error:
            context.fault(statement.span, str(error), code="too-big")
    return tuple(found)


def _condition(statement: tree.Statement, context: Context) -> model.Condition | None:
    if not statement.condition:
        return None
    if isinstance(statement, tree.Limit):
        context = evolve(context, holder="army")
    test = context.condition(statement.condition.test)
    return model.Logic(
        statement.condition.span, Connective.NOT if statement.condition.unless else Connective.DEFINE, (test,)
    )


def _under(clause: clauses.Clause, when: model.Condition) -> clauses.Clause:
    if isinstance(clause, clauses.Offer) and clause.block:
        # The block's clauses are worked out at the pick that is taken, but the condition at its parent.
        at_parent = model.at_parent(when)
        clause = evolve(clause, block=tuple(_under(inner, at_parent) for inner in clause.block))
    both = model.Logic(when.span, Connective.AND, (when, clause.when)) if clause.when else when
    return evolve(clause, when=both)


def _clauses(statement: tree.Statement, holder: Symbol, context: Context) -> Iterator[clauses.Clause]:
    span, scope = statement.span, context.scope
    match statement:
        case tree.Cost():
            _warn_of_a_sum_per_model(statement, context)
            yield clauses.Cost(
                span, offers.priced(statement.price, context), statement.per_model, statement.for_all_models
            )
        case tree.Naming(word="aka"):
            yield from (clauses.Text(name.span, "aka", name.text) for name in statement.names)
        case tree.Naming() if statement.word.startswith("drop "):
            yield from droppings(statement, context)
        case tree.Naming():
            yield from _labels(statement, holder, context)
        case tree.Including():
            for written in statement.choices:
                number = offers.whole_number(written.number, context)
                for entry in _included(statement.word, written.name, holder, context):
                    yield clauses.Including(
                        written.span, cast(clauses.IncludingWord, statement.word), entry, number
                    )
        case tree.Profile():
            yield from _profile(statement, context)
        case tree.Limit():
            yield _limit(statement, context)
        case tree.Remark():
            yield clauses.Text(span, cast(clauses.TextWord, statement.word), statement.text.text)
        case tree.Offer():
            inner = context.at_pick()
            yield from offers.offer(
                statement, holder, context, lambda at: block(at.block, holder, inner, "offer")
            )
        case tree.From():
            yield from offers.from_book(statement, context)
        case tree.Rule():
            yield rules.rule(statement, context)
        case tree.Ban():
            for target in statement.targets:
                if (symbols := scope.targets(target, SELECTABLE)) and not _is_shared(
                    target, symbols, context
                ):
                    yield clauses.Ban(target.span, model.Named(target.span, frozenset(symbols)))
        case tree.Show():
            yield clauses.Show(span, statement.label, dimensions.closed(statement.value, context))
        case tree.SetLimit():
            yield from _set_limit(statement, context)
        case tree.SetValue() if context.holder == "army" and statement.picks is None:
            yield from set_setting(statement, context)
        case tree.SetValue():
            yield from _stat_change(statement, context)


def _included(word: str, name: tree.Name, holder: Symbol, context: Context) -> list[Symbol]:
    """A `default` may also mean an entry that is declared inside a kind, since an offer can list that kind.

    The sheet keeps those of them that its offers do list.
    """
    scope = context.scope
    called = [each for each in scope.called(name.text) if each.is_entry] if word == "default" else []
    in_kinds = [each for each in called if each.owner and each.owner.sort == "kind"]
    around: list[Symbol | None] = [holder]
    while inner := around[-1]:
        around.append(inner.owner)
    if in_kinds and not any(each.owner in around for each in called):
        scope.references[name.span] = tuple(in_kinds)
        return in_kinds
    nearest = scope.one(name, ENTRY_SORTS, holder)
    return list(dict.fromkeys([nearest, *in_kinds])) if nearest else []


def _warn_of_a_sum_per_model(cost: tree.Cost, context: Context) -> None:
    terms = cost.price.operands if cost.per_model and isinstance(cost.price, tree.Chain) else ()
    if terms and all(re.fullmatch(r"[\d.]+( points?)?", term.span.text) for term in terms):
        message = "`per model` is said of the whole sum, so every model pays each part of it."
        hint = "Add them up, or write it as `cost 20 points + 5 points × models of this for all models`."
        context.shared.problems.add(Problem("meaning", message, cost.span, hint, severity="warning"))


def _is_shared(target: tree.Target, symbols: list[Symbol], context: Context) -> bool:
    """A ban is about the whole army, so `from` cannot keep it to one of the books that share a thing."""
    if not target.book:
        return False
    others = context.scope.other_books_with(symbols, target.book)
    if others:
        books = listed(each.symbol.name for each in others)
        message = f"{symbols[0].name} is also in {books}, where this would ban it too."
        context.fault(
            target.span,
            message,
            "Leave out `from`, or put a rule in the block of the allies' force.",
            "ambiguous",
        )
    return bool(others)


def _labels(statement: tree.Naming, holder: Symbol, context: Context) -> Iterator[clauses.Label]:
    if statement.word in ("in", "charged to") and len(statement.names) > 1:
        hint = f"To count in a second one as well, add `is {statement.names[1].text}`."
        context.fault(statement.span, "Points are charged to one category.", hint)
        return
    for name in statement.names:
        if symbol := context.scope.one(name, _LABELS[statement.word], holder):
            span = statement.span if len(statement.names) == 1 else name.span
            yield clauses.Label(span, cast(clauses.LabelWord, statement.word), symbol)


def _profile(statement: tree.Profile, context: Context) -> Iterator[clauses.ProfileValue]:
    for name, written in statement.values:
        # A table's cell has its stat's name from the heading, and an unknown one is reported there.
        in_table = name.span.start < statement.span.start
        if in_table and not any(symbol.sort == "stat" for symbol in context.scope.called(name.text)):
            continue
        if stat := context.scope.one(name, ("stat",)):
            stats = context.shared.stats
            value = written.value if isinstance(written, tree.Number) else stats.value(stat, written.text)
            assert value is not None
            yield clauses.ProfileValue(written.span, stat, value)


def check_columns(table: tree.Table, context: Context) -> None:
    scope = context.scope
    for column in table.stat_columns:
        sorts = [symbol.sort for symbol in scope.called(column.text)]
        if "stat" in sorts:
            scope.one(column, ("stat",))  # notes the reference, for editors
        if "stat" in sorts or "unread" in sorts or any(module.incomplete for module in scope.modules):
            continue
        hint = did_you_mean(
            column.text, [*COLUMNS, *(each.name for each in scope.symbols() if each.sort == "stat")]
        )
        if sorts:
            hint = (
                f"{column.text} is {with_article(sorts[0])}. A price in a currency goes in a `cost` column."
            )
        hint = hint or f"If it is a figure on a profile, declare it with `stat {column.text}`."
        context.fault(column.span, f"A table has no column called `{column.text}`.", hint, "table")


def _limit(statement: tree.Limit, context: Context) -> clauses.Limit:
    context = evolve(context, holder="army", usual=lambda span: model.Usual(span, PLAIN))
    bounds = (statement.minimum, statement.maximum)
    minimum, maximum = (dimensions.closed(bound, context) if bound else None for bound in bounds)
    if minimum and maximum:
        minimum, maximum = offers.same_dimension(statement.span, minimum, maximum, context)
    return clauses.Limit(statement.span, minimum, maximum)


def _set_limit(statement: tree.SetLimit, context: Context) -> Iterator[clauses.SetLimit]:
    currency = POINTS
    if isinstance(statement.currency, tree.Name):
        if not (symbol := context.scope.one(statement.currency, ("currency",))):
            return
        currency = symbol.name
    value = dimensions.quantity(statement.value, context)
    yield clauses.SetLimit(statement.span, dimensions.settle(value, currency, context))


def _stat_change(statement: tree.SetValue, context: Context) -> Iterator[clauses.StatChange]:
    span = statement.span
    picks = context.selection(statement.picks) if statement.picks else model.Place(span, Anchor.THIS)
    if stat := context.scope.one(statement.name, ("stat",)):
        context = evolve(context, usual=lambda at: model.Usual(at, PLAIN))
        value = text_for(model.Stat(span, PLAIN, stat, picks), statement.value, context)
        value = value or dimensions.settle(dimensions.quantity(statement.value, context), PLAIN, context)
        yield clauses.StatChange(span, stat, picks, value, next(context.shared.ranks))
