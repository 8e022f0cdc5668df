"""Reads a file as layers: each block that declares or amends something, with its clauses resolved."""

from collections.abc import Iterator

from attrs import evolve, frozen

from orbat.base.spans import Source, Span
from orbat.compiler.resolve.blocks import block, check_columns
from orbat.compiler.resolve.context import Context, TooBig
from orbat.compiler.resolve.expressions import check_define
from orbat.compiler.resolve.modules import Module
from orbat.compiler.resolve.names import PICKABLE
from orbat.compiler.resolve.placement import refuse_block
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model.symbols import Symbol

# The holder of whatever is said about a roster's top level, in every book.
ARMY = Symbol("army", "The army", Span(Source("", ""), 0, 0))


@frozen(eq=False)
class Layer:
    """With `each`, it amends every entry of the kind as if it stood in that entry's own block.

    A `lossy` layer has a line that could not be resolved, and so is missing from its clauses. `book` is the
    one after `from`, for which alone the change holds.
    """

    module: Module
    span: Span
    target: Symbol
    clauses: tuple[clauses.Clause, ...]
    amends: bool = False
    each: bool = False
    lossy: bool = False
    book: Module | None = None


def context_in(holder: Symbol, context: Context) -> Context:
    return evolve(context, holder=holder.sort if holder.sort in ("army", "force") else "pick")


def layers(context: Context) -> Iterator[Layer]:
    """Every layer of the file but its changes to rules at the top, which wait until all rules are known."""
    module = context.scope.module
    for place, statement in enumerate(module.file.statements):
        match statement:
            case tree.Language() | tree.Heading() | tree.Use() | tree.Setting():
                _check_once(statement, place, context)
                refuse_block(statement, context)
            case tree.Define():
                refuse_block(statement, context)
                _check_define(statement, context)
            case tree.Declaration(sort="category" | "stat" | "currency"):
                refuse_block(statement, context)
            case tree.Declaration() | tree.Table():
                yield from _declared(statement, context)
            case tree.Amend():
                yield from _amended(statement, context)
            case tree.Army():
                yield Layer(module, statement.span, ARMY, block(statement.block, ARMY, context), amends=True)
            case tree.Test() | tree.Rule(changes=True):
                pass
            case _:
                yield Layer(
                    module, statement.span, ARMY, block([statement], ARMY, context, "top"), amends=True
                )


def _check_once(statement: tree.Statement, place: int, context: Context) -> None:
    heading = context.scope.module.heading
    if isinstance(statement, tree.Language) and place:
        context.fault(statement.span, "`language` must be the first statement of its file.", code="misplaced")
    if isinstance(statement, tree.Heading) and heading and statement is not heading:
        message = f"This file is already a {heading.word}."
        context.shared.problems.error(
            "duplicate", statement.span, message, related=[("it says so", heading.span)]
        )


def _check_define(statement: tree.Define, context: Context) -> None:
    context.shared.parts = 0
    named = (each for each, (written, _) in context.shared.defines.items() if written is statement)
    define = next(named, None) if statement.replaces else context.scope.module.symbols[statement.name.span]
    try:
        if define and define not in context.shared.too_big:
            check_define(define, context)
    except TooBig as error:
        context.shared.too_big.update([define] if define else [])
        context.fault(statement.name.span, str(error), code="too-big")


def _declared(statement: tree.Statement, context: Context) -> Iterator[Layer]:
    module = context.scope.module
    if isinstance(statement, tree.Table):
        check_columns(statement, context)
    elif isinstance(statement, tree.Declaration) and statement.sort in PICKABLE:
        for name in statement.names:
            symbol = module.symbols[name.span]
            said = block(statement.block, symbol, context_in(symbol, context))
            yield Layer(module, statement.span, symbol, said, lossy=_loses_a_line(statement, said))
    else:
        return
    for inner in statement.block:
        yield from _declared(inner, context)


def _amended(statement: tree.Amend, context: Context) -> Iterator[Layer]:
    scope, written = context.scope, statement.target
    found = scope.targets(written, ("kind",) if statement.each else PICKABLE)
    target = scope.only(written.span, found)
    if not statement.block:
        context.fault(statement.span, "This amends nothing.", "Indent the changes under it.", "no-effect")
    for line in statement.block:
        if isinstance(line, tree.Remark) and line.word == "id":
            context.fault(line.span, "An `id` belongs where the entry is declared.", code="misplaced")
        yield from _declared(line, context)
    holder = target or Symbol("kind", written.span.text, written.span)
    changes = block(statement.block, holder, context_in(holder, context))
    if target:
        yield Layer(
            scope.module,
            statement.span,
            target,
            changes,
            True,
            statement.each,
            _loses_a_line(statement, changes),
            scope.module.books[written.book.text] if written.book else None,
        )


def _loses_a_line(statement: tree.Statement, said: tuple[clauses.Clause, ...]) -> bool:
    kept = {clause.span.line for clause in said}
    lines = (
        line for line in statement.block if not isinstance(line, tree.Declaration | tree.Table | tree.Remark)
    )
    return any(line.span.line not in kept for line in lines)
