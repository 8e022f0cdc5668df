"""Declares, replaces and checks `define`s, and expands each one where it is used."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from attrs import evolve

from orbat.base.problems import Problems
from orbat.base.spans import Span
from orbat.compiler.resolve.expressions import environment
from orbat.compiler.resolve.expressions.environment import (
    Environment,
    ExpandedDefine,
    ExpressionSizeError,
    Invalid,
    LoadState,
)
from orbat.compiler.resolve.expressions.quantities import arithmetic
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.file_index import Extent
from orbat.compiler.syntax.indexed_file import IndexedFile
from orbat.model import expressions as model
from orbat.model.clauses import HouseRule
from orbat.model.operators import Connective, Operator
from orbat.model.symbols import Symbol

_MAX_QUOTED_LENGTH = 200


class IndexTooCoarseError(Exception):
    """An index cannot tell which lines a change affects, so the load must be made again from whole files."""


def declare_defines(env: Environment, house_rule_of: Callable[[tree.Define], HouseRule | None]) -> None:
    module = env.scope.module
    if isinstance(module.file, IndexedFile):
        for number, extent in module.file.index.defines.items():
            define = module.indexed_symbols[number]
            env.state.deferred_defines[define] = partial(_parse_define, define, module.file, extent, env)
    statements = [each for each in module.file.statements if isinstance(each, tree.Define)]
    for statement in statements:
        if not statement.replaces:
            env.state.defines[module.symbols[statement.name.span]] = (statement, env.scope)
    for statement in statements:
        if statement.replaces:
            _replace(statement, house_rule_of(statement), env)


def _parse_define(define: Symbol, file: IndexedFile, extent: Extent, env: Environment) -> None:
    statement = file.statement(extent, env.state.parser_for(file))
    if isinstance(statement, tree.Define):
        env.state.defines[define] = (statement, env.scope)


def _replace(statement: tree.Define, house_rule: HouseRule | None, env: Environment) -> None:
    """The symbol gets the new body. The old body moves to a new symbol, which `usual` refers to."""
    state, scope = env.state, env.scope
    define = scope.only(statement.name.span, scope.all(statement.name, ("define",)))
    if define in state.deferred_defines:
        raise IndexTooCoarseError
    if define is None or define not in state.defines:
        return
    old, old_scope = state.defines[define]
    related = [("the one that it replaces", old.span)]
    if not house_rule:
        hint = "Give this one a name of its own."
        env.error(statement.span, "Only a variant can replace a `define`.", hint, "misplaced")
    elif old_scope is scope:
        message = f"Two lines say what {define.name} is."
        env.error(statement.span, message, "Keep one of them.", "clash", related)
    elif len(old.parameters) != len(statement.parameters):
        message = f"{define.name} takes {len(old.parameters)} in brackets, so its replacement must too."
        env.error(statement.name.span, message, related=related)
    else:
        usual = Symbol("define", define.name, old.name.span)
        if define in state.usual_defines:
            state.usual_defines[usual] = state.usual_defines[define]
            state.replacements[usual] = state.replacements[define]
        state.usual_defines[define], state.replacements[define] = usual, house_rule
        state.defines[usual], state.defines[define] = (old, old_scope), (statement, scope)


@contextmanager
def defines_as_before(file_rank: int, state: LoadState) -> Iterator[None]:
    """What is resolved meanwhile is only compared, so its mistakes and its size do not count."""
    problems, spare_parts = state.problems, state.spare_parts
    state.defines_before, state.problems, state.parts = file_rank, Problems(), 0
    try:
        yield
    finally:
        state.defines_before, state.problems, state.spare_parts = None, problems, spare_parts


def _version_in_force(define: Symbol, state: LoadState) -> Symbol:
    """If a variant wrote that version, this also records the use."""
    while house_rule := state.replacements.get(define):
        if state.defines_before is None or house_rule.order < state.defines_before:
            state.replacements_used.append(house_rule)
            break
        define = state.usual_defines[define]
    return define


def check_define(statement: tree.Define, env: Environment) -> None:
    """Reports the mistakes in a `define`, whether or not anything uses it."""
    state, span = env.state, statement.name.span
    state.parts = 0
    holding_it = (symbol for symbol, (written, _) in state.defines.items() if written is statement)
    define = next(holding_it, None) if statement.replaces else env.scope.module.symbols[span]
    if not define or define in state.oversized_defines:
        return
    current, _ = state.defines[define]
    unknown = {parameter.text: Invalid(parameter.span) for parameter in current.parameters}
    if len(unknown) < len(current.parameters):
        env.error(current.name.span, "Two of the names in its brackets are the same.", code="duplicate")
    try:
        evolve(env.at_pick(), bound=unknown, expanding=(define,)).resolve(current.body)
    except ExpressionSizeError as error:
        state.oversized_defines.add(define)
        env.error(span, str(error), code="too-big")


def expand_define(
    define: Symbol, use: Span, arguments: tuple[tree.Expression, ...], env: Environment
) -> model.Expression:
    state = env.state
    if parse := state.deferred_defines.pop(define, None):
        parse()
    if define not in state.defines:  # It is indented or unreadable, which is reported where it stands.
        return Invalid(use)
    define = _version_in_force(define, state)
    statement, scope = state.defines[define]
    parameters = [parameter.text for parameter in statement.parameters]
    if define in env.expanding:
        return _report_cycle(env.expanding[env.expanding.index(define) :], use, env)
    # Once one `define` is too large the load has failed, and expanding more would only repeat the message.
    if define in state.oversized_defines or (state.oversized_defines and arguments):
        return Invalid(use)
    if len(arguments) != len(parameters):
        message = f"{define.name} takes {len(parameters)} in brackets, and has {len(arguments)} here."
        form = ", ".join(parameters)
        hint = f"Write it as `{define.name}({form})`." if form else "Write it without brackets."
        return env.error(use, message, hint)
    key = (define, env.holder, env.army_wide, env.in_price, state.defines_before)
    if key in state.expanded:
        body, body_depth, replacements = state.expanded[key]
        state.replacements_used += replacements
        state.note_depth(state.depth + body_depth)
    else:
        given = dict(zip(parameters, arguments, strict=True))
        bound = {name: environment.DefineArgument(argument, env) for name, argument in given.items()}
        inner = evolve(env, scope=scope, bound=bound, usual=None, expanding=(*env.expanding, define))
        deepest_outside, state.deepest = state.deepest, state.depth
        used_outside = len(state.replacements_used)
        try:
            with state.problems.reached_from(use):
                body = inner.resolve(_quote_arguments(statement.body, given) if given else statement.body)
        except (ExpressionSizeError, RecursionError) as error:
            state.oversized_defines.add(define)
            message = environment.TOO_DEEP if isinstance(error, RecursionError) else str(error)
            raise ExpressionSizeError(message) from None
        if not arguments:
            state.expanded[key] = ExpandedDefine(
                body, state.deepest - state.depth, state.replacements_since(used_outside)
            )
        state.note_depth(deepest_outside)
    if isinstance(body, model.Selection):
        return body
    if isinstance(body, model.Condition):
        return model.Logic(use, Connective.DEFINE, (body,))
    assert isinstance(body, model.Quantity)
    return arithmetic(use, Operator.DEFINE, [body], env)


def _report_cycle(cycle: tuple[Symbol, ...], use: Span, env: Environment) -> Invalid:
    """Starts from the one declared first, so that the message is the same wherever the cycle was entered."""
    start = cycle.index(min(cycle, key=lambda define: define.span.start))
    first, *others = cycle[start:] + cycle[:start]
    chain = " → ".join(each.name for each in (first, *others, first))
    hint = "One of them has to be written without the others."
    related = [("the circle goes through", define.span) for define in others]
    env.error(first.span, f"{first.name} is defined in terms of itself: {chain}.", hint, "cycle", related)
    return Invalid(use)


def _quote_arguments(expression: tree.Expression, arguments: dict[str, tree.Expression]) -> tree.Expression:
    """Puts the arguments into the text of each span, so that a finding quotes `Hero ≤ 2` and not `S ≤ n`."""
    span = expression.span
    if isinstance(expression, tree.Name):
        if (argument := arguments.get(expression.text)) is None:
            return expression
        words = f"({argument.span.text})" if isinstance(argument, tree.Chain) else argument.span.text
        return evolve(expression, span=evolve(span, words=words))
    changes: dict[str, Any] = {}
    inner: list[tree.Expression] = []
    for name, value in vars(expression).items():
        if isinstance(value, tree.Expression):
            changes[name] = _quote_arguments(value, arguments)
            inner.append(changes[name])
        elif isinstance(value, tuple) and name != "operators":
            changes[name] = tuple(_quote_arguments(each, arguments) for each in value)
            inner += changes[name]
    text, position, pieces = span.source.text, span.start, []
    for part in (each.span for each in inner if each.span.words):
        pieces += [text[position : part.start], part.words]
        position = part.end
    if not pieces:
        return expression
    words = " ".join("".join([*pieces, text[position : span.end]]).split())
    quoted = evolve(span, words=words if len(words) <= _MAX_QUOTED_LENGTH else "")
    return evolve(expression, span=quoted, **changes)
