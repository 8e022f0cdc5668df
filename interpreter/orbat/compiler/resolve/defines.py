"""Gathers the `define`s of a file, and puts a variant's `replace define` in the place of the old one."""

from orbat.compiler.resolve.context import Context
from orbat.compiler.syntax import tree
from orbat.model.symbols import Symbol


def declare_defines(context: Context) -> None:
    shared, scope = context.shared, context.scope
    statements = [each for each in scope.module.file.statements if isinstance(each, tree.Define)]
    for statement in statements:
        if not statement.replaces:
            shared.defines[scope.module.symbols[statement.name.span]] = (statement, scope)
    for statement in statements:
        if statement.replaces:
            _replace(statement, context)


def _replace(statement: tree.Define, context: Context) -> None:
    shared, scope = context.shared, context.scope
    define = scope.only(statement.name.span, scope.all(statement.name, ("define",)))
    if define is None:
        return
    old, old_scope = shared.defines[define]
    related = [("the one that it replaces", old.span)]
    if not scope.module.changes_all:
        hint = "Give this one a name of its own."
        shared.problems.error("misplaced", statement.span, "Only a variant can replace a `define`.", hint)
    elif old_scope is scope:
        message = f"Two lines say what {define.name} is."
        shared.problems.error("clash", statement.span, message, "Keep one of them.", related)
    elif len(old.parameters) != len(statement.parameters):
        message = f"{define.name} takes {len(old.parameters)} in brackets, so its replacement must too."
        shared.problems.error("meaning", statement.name.span, message, related=related)
    else:
        usual = Symbol("define", define.name, old.name.span)
        if define in shared.usual_defines:
            shared.usual_defines[usual] = shared.usual_defines[define]
        shared.usual_defines[define] = usual
        shared.defines[usual], shared.defines[define] = (old, old_scope), (statement, scope)
