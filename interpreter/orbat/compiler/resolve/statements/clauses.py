"""Resolves the lines of a block into the model's clauses."""

import re
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve

from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.base.text import fold, listed
from orbat.compiler.resolve.expressions.conditions import text_value
from orbat.compiler.resolve.expressions.defines import defines_as_before
from orbat.compiler.resolve.expressions.dimensions import quantity, standalone_quantity, to_dimension
from orbat.compiler.resolve.expressions.environment import Environment, ExpressionSizeError
from orbat.compiler.resolve.linking.name_lookup import PICKABLE, SELECTABLE, Sorts
from orbat.compiler.resolve.statements.exception_lines import with_exceptions, without_exception_lines
from orbat.compiler.resolve.statements.forces import resolve_unlock
from orbat.compiler.resolve.statements.offers import (
    in_one_dimension,
    resolve_from,
    resolve_offer,
    resolve_price,
    whole_number,
)
from orbat.compiler.resolve.statements.placement import Location, check_placement
from orbat.compiler.resolve.statements.printing import resolve_print
from orbat.compiler.resolve.statements.rules import resolve_rule
from orbat.compiler.resolve.statements.settings import resolve_set, with_former_settings
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Connective
from orbat.model.symbols import ENTRY_SORTS, PLAIN, POINTS, Symbol

# What the names after each keyword may be. `drop aka` and `drop show` are followed by text instead.
_SORTS_AFTER: dict[clauses.LabelWord | clauses.DropWord, Sorts] = {
    "is": ("kind", "category"),
    "is not": ("kind", "category"),
    "in": ("category",),
    "charged to": ("category",),
    "has no": PICKABLE,
    "may not take": SELECTABLE,
    "ban": SELECTABLE,
    "brings": ENTRY_SORTS,
    "default": ENTRY_SORTS,
    "set": ("stat",),
}


def resolve_clauses(
    statements: Iterable[tree.Statement], holder: Symbol, env: Environment, location: Location | None = None
) -> tuple[clauses.Clause, ...]:
    """`holder` is what the block is about. Give `location` if the lines are not directly in its block."""
    found: list[clauses.Clause] = []
    for written in statements:
        fixes_a_setting = isinstance(written, tree.SetValue) and holder.sort == "army" and not written.picks
        statement = without_exception_lines(written) if fixes_a_setting else written
        if isinstance(statement, tree.Unread) or not check_placement(statement, location or holder.sort, env):
            continue
        env.state.parts = 0
        try:
            line = _line_with_former_meanings(statement, holder, env)
            found += (with_former_settings(clause, env) for clause in line)
        except ExpressionSizeError as error:
            env.error(statement.span, str(error), code="too-big")
    return tuple(found)


def _line(statement: tree.Statement, holder: Symbol, env: Environment) -> list[clauses.Clause]:
    when, house_rule = _guard(statement, env), env.house_rule
    if isinstance(statement, tree.Rule) and statement.changes:
        house_rule = with_exceptions(house_rule, statement.block, env)
    found = (
        evolve(each, house_rule=house_rule) if house_rule else each
        for each in _clauses(statement, holder, env)
    )
    return [guarded(each, when) if when else each for each in found]


def _line_with_former_meanings(
    statement: tree.Statement, holder: Symbol, env: Environment
) -> list[clauses.Clause]:
    """If the line uses a `define` that a later file replaces, it is resolved again as it was before that."""
    state = env.state
    start = len(state.replacements_used)
    line = _line(statement, holder, env)
    by = tuple(each for each in state.replacements_since(start) if each.order > env.file_rank)
    if not by or state.defines_before is not None:
        return line
    earlier = []
    for rank in sorted({each.order for each in state.replacements.values() if each.order > env.file_rank}):
        with defines_as_before(rank, state):
            earlier.append(_line(statement, holder, env))
    if any(len(each) != len(line) for each in earlier):
        # There is no telling which clause became which.
        earlier = []
    return [
        evolve(clause, redefined=clauses.Redefined(by, tuple(formerly)))
        for clause, *formerly in zip(line, *earlier, strict=True)
    ]


def labels_among(found: Iterable[clauses.Clause], *words: clauses.LabelWord) -> list[clauses.Label]:
    return [each for each in found if isinstance(each, clauses.Label) and each.word in words]


def _guard(statement: tree.Statement, env: Environment) -> model.Condition | None:
    if not (guard := statement.guard) or isinstance(statement, tree.Unlock):
        return None
    if isinstance(statement, tree.Limit):
        env = evolve(env, holder="army")
    connective = Connective.NOT if guard.unless else Connective.DEFINE
    return model.Logic(guard.span, connective, (env.condition(guard.test),))


def guarded(clause: clauses.Clause, when: model.Condition) -> clauses.Clause:
    if isinstance(clause, clauses.Offer) and clause.block:
        # The block's clauses are evaluated at the pick that is taken, but the guard is about its parent.
        at_parent = model.at_parent(when)
        clause = evolve(clause, block=tuple(guarded(inner, at_parent) for inner in clause.block))
    both = model.Logic(when.span, Connective.AND, (when, clause.when)) if clause.when else when
    return evolve(clause, when=both)


def _clauses(statement: tree.Statement, holder: Symbol, env: Environment) -> Iterator[clauses.Clause]:
    """One line may give several clauses. A declaration gives none, because it has a block of its own."""
    span = statement.span
    match statement:
        case tree.Cost():
            _warn_of_a_sum_per_model(statement, env)
            price = resolve_price(statement.price, env)
            yield clauses.Cost(span, price, statement.per_model, statement.for_all_models, statement.each)
        case tree.NameList():
            yield from _name_list(statement, holder, env)
        case tree.OneUnit():
            yield clauses.OneUnit(span, holder)
        case tree.EntryList():
            for choice in statement.choices:
                number = whole_number(choice.number, env)
                for entry in _entries_meant(statement.word, choice.name, holder, env):
                    yield clauses.Including(choice.span, statement.word, entry, number, statement.each_model)
        case tree.Profile():
            yield from _profile(statement, env)
        case tree.Limit():
            yield _limit(statement, env)
        case tree.QuotedText(word="note" | "id" as word):
            yield clauses.Text(span, word, statement.text.text)
        case tree.Offer():
            offer = resolve_offer(statement, holder, env)
            block = resolve_clauses(statement.block, holder, env.at_pick(), "offer")
            if offer:
                yield evolve(offer, block=block) if block else offer
        case tree.From():
            yield from resolve_from(statement, env)
        case tree.Rule():
            yield resolve_rule(statement, env)
        case tree.Unlock():
            yield resolve_unlock(statement, env)
        case tree.Drop():
            for name in statement.names:
                sorts = _SORTS_AFTER.get(statement.word)
                if dropped := env.scope.all(name, sorts) if sorts else [fold(name.text)]:
                    yield clauses.Dropping(name.span, statement.word, frozenset(dropped))
        case tree.Ban():
            yield from _bans(statement, env)
        case tree.Show():
            yield clauses.Show(span, statement.label, standalone_quantity(statement.value, env))
        case tree.Print():
            yield resolve_print(statement, env)
        case tree.SetLimit():
            yield from _set_limit(statement, env)
        case tree.SetValue() if env.holder == "army" and statement.picks is None:
            yield from resolve_set(statement, env)
        case tree.SetValue():
            yield from _stat_change(statement, env)


def _entries_meant(
    word: clauses.IncludingWord, name: tree.Name, holder: Symbol, env: Environment
) -> list[Symbol]:
    """A `default` may also mean an entry that is declared inside a kind, since an offer can list that kind.

    Those that no offer lists are left out later, when the entry is built.
    """
    scope = env.scope
    called = [each for each in scope.called(name.text) if each.is_entry] if word == "default" else []
    in_kinds = [each for each in called if each.owner and each.owner.sort == "kind"]
    enclosing: list[Symbol | None] = [holder]
    while inner := enclosing[-1]:
        enclosing.append(inner.owner)
    if in_kinds and not any(each.owner in enclosing for each in called):
        scope.references[name.span] = tuple(in_kinds)
        return in_kinds
    nearest = scope.one(name, ENTRY_SORTS, holder)
    return list(dict.fromkeys([nearest, *in_kinds])) if nearest else []


def _warn_of_a_sum_per_model(cost: tree.Cost, env: Environment) -> None:
    terms = cost.price.operands if cost.per_model and isinstance(cost.price, tree.Chain) else ()
    if terms and all(re.fullmatch(r"[\d.]+( points?)?", term.span.text) for term in terms):
        message = "`per model` applies to the whole sum, so every model pays each part of it."
        hint = "Add them up, or write it as `cost 20 points + 5 points × models of this for all models`."
        env.state.problems.add(Problem("meaning", message, cost.span, hint, severity="warning"))


def _bans(statement: tree.Ban, env: Environment) -> Iterator[clauses.Ban]:
    for target in statement.targets:
        symbols = env.scope.targets(target, SELECTABLE)
        # A ban is about the whole army, so `from` cannot restrict it to one of the books that share a name.
        if symbols and target.book and (others := env.scope.other_books_with(symbols, target.book)):
            books = listed(each.symbol.name for each in others)
            message = f"{symbols[0].name} is also in {books}, where this would ban it too."
            hint = "Leave out `from`, or put a rule in the block of the allies' force."
            env.error(target.span, message, hint, "ambiguous")
        elif symbols:
            if env.house_rule and not target.book:
                symbols = [*symbols, *_namesakes(symbols, env)]
            yield clauses.Ban(target.span, model.Named(target.span, frozenset(symbols)))


def _namesakes(symbols: Sequence[Symbol], env: Environment) -> Iterator[Symbol]:
    """To a variant's author, an ally's category or kind of the same name is the same one."""
    for name, sort in {(fold(each.name), each.sort) for each in symbols if not each.is_entry}:
        for module in env.state.modules:
            yield from (each for each in module.names.get(name, ()) if each.sort == sort)


def _name_list(statement: tree.NameList, holder: Symbol, env: Environment) -> Iterator[clauses.Clause]:
    if statement.word == "aka":
        return (clauses.Text(name.span, "aka", name.text) for name in statement.names)
    return resolve_labels(statement.span, statement.word, statement.names, holder, env)


def resolve_labels(
    span: Span, word: clauses.LabelWord, names: Sequence[tree.Name], holder: Symbol, env: Environment
) -> Iterator[clauses.Label]:
    if word in ("in", "charged to") and len(names) > 1:
        hint = f"To count in a second one as well, add `is {names[1].text}`."
        env.error(span, "Points are charged to one category.", hint)
        return
    for name in names:
        for symbol in _labels_meant(word, name, holder, env):
            yield clauses.Label(span if len(names) == 1 else name.span, word, symbol)


def _labels_meant(word: clauses.LabelWord, name: tree.Name, holder: Symbol, env: Environment) -> list[Symbol]:
    """What an imported entry offers is often declared inside a group, or has namesakes that are."""
    if word == "may not take" and env.house_rule and holder.span.source.imported:
        called = [each for each in env.scope.called(name.text) if each.sort in SELECTABLE]
        if any(each.owner for each in called):
            env.scope.references[name.span] = tuple(called)
            return called
    return list(filter(None, [env.scope.one(name, _SORTS_AFTER[word], holder)]))


def _profile(statement: tree.Profile, env: Environment) -> Iterator[clauses.ProfileValue]:
    for name, written in statement.values:
        # In a table the stat's name is in the heading, and an unknown one is reported there only once.
        in_table = name.span.start < statement.span.start
        if in_table and not any(symbol.sort == "stat" for symbol in env.scope.called(name.text)):
            continue
        if stat := env.scope.one(name, ("stat",)):
            stats = env.state.stats
            value = written.value if isinstance(written, tree.Number) else stats.value(stat, written.text)
            assert value is not None
            yield clauses.ProfileValue(written.span, stat, value)


def _limit(statement: tree.Limit, env: Environment) -> clauses.Limit:
    env = evolve(env, holder="army", usual=lambda span: model.Usual(span, PLAIN))
    bounds = (statement.minimum, statement.maximum)
    minimum, maximum = (standalone_quantity(bound, env) if bound else None for bound in bounds)
    if minimum and maximum:
        minimum, maximum = in_one_dimension(statement.span, minimum, maximum, env)
    return clauses.Limit(statement.span, minimum, maximum)


def _set_limit(statement: tree.SetLimit, env: Environment) -> Iterator[clauses.SetLimit]:
    currency = POINTS
    if isinstance(statement.currency, tree.Name):
        if not (symbol := env.scope.one(statement.currency, ("currency",))):
            return
        currency = symbol.dimension
    yield clauses.SetLimit(statement.span, to_dimension(quantity(statement.value, env), currency, env))


def _stat_change(statement: tree.SetValue, env: Environment) -> Iterator[clauses.StatChange]:
    span = statement.span
    picks = env.selection(statement.picks) if statement.picks else model.Place(span, Anchor.THIS)
    if stat := env.scope.one(statement.name, ("stat",)):
        env = evolve(env, usual=lambda at: model.Usual(at, PLAIN))
        value = text_value(model.Stat(span, PLAIN, stat, picks), statement.value, env)
        value = value or to_dimension(quantity(statement.value, env), PLAIN, env)
        rank = env.file_rank, span.start if env.block_rank is None else env.block_rank, span.start
        yield clauses.StatChange(span, stat, picks, value, rank)
