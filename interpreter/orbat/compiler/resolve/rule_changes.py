"""Finds the rule that a `replace rule` or `drop rule` at the top of a file means.

Once found, the change is an amendment to whatever holds that rule, so it needs no mechanism of its own.
"""

from collections.abc import Collection, Iterator

from attrs import evolve

from orbat.base.text import did_you_mean, fold
from orbat.compiler.resolve.blocks import block
from orbat.compiler.resolve.context import Context
from orbat.compiler.resolve.layers import ARMY, Layer, context_in
from orbat.compiler.resolve.modules import Module, all_statements
from orbat.compiler.syntax import tree
from orbat.model import clauses


def rule_changes(context: Context, layers: list[Layer], allied: Collection[Module]) -> Iterator[Layer]:
    """`allied` are the further files whose entries' rules a variant can reach."""
    scope = context.scope
    for statement in scope.module.file.statements:
        if not (isinstance(statement, tree.Rule) and statement.changes):
            continue
        seen = scope.of_book(statement.book) if statement.book else scope
        if seen is None:
            continue
        declared = [
            (layer, rule)
            for layer in layers
            if layer.module in seen.modules
            or (seen is scope and layer.module in allied and layer.target is not ARMY)
            for rule in declared_rules(layer.clauses)
        ]
        found = [(layer, rule) for layer, rule in declared if fold(rule.name) == fold(statement.name.text)]
        places = list(dict.fromkeys(rule.span for _, rule in found))
        if len(places) != 1:
            _report(statement, [rule for _, rule in found or declared], len(places), seen.modules, context)
            block([statement], ARMY, context.at_pick(), "top")
            continue
        for layer, rule in found:
            inside = context_in(layer.target, context) if rule in layer.clauses else context.at_pick()
            for change in block([statement], layer.target, inside, "top"):
                assert isinstance(change, clauses.RuleChange)
                changes = (evolve(change, original=rule),)
                yield Layer(
                    scope.module,
                    statement.span,
                    layer.target,
                    changes,
                    amends=True,
                    each=layer.each,
                    book=None if seen is scope else seen.module,
                )


def declared_rules(said: tuple[clauses.Clause, ...]) -> Iterator[clauses.Rule]:
    for clause in said:
        if isinstance(clause, clauses.Rule):
            yield clause
        elif isinstance(clause, clauses.Offer):
            yield from declared_rules(clause.block)


def _report(
    statement: tree.Rule, rules: list[clauses.Rule], count: int, modules: list[Module], context: Context
) -> None:
    name, problems = statement.name, context.shared.problems
    if count:
        hint = 'Say which with `from "book"` after the name, or make the change under `amend` or `army`.'
        related = [("it could be this", rule.span) for rule in rules]
        problems.error("ambiguous", name.span, f"{count} rules are called {name.span.text}.", hint, related)
        return
    unread = (
        isinstance(line, tree.Unread) and any(fold(each.text) == fold(name.text) for each in line.names)
        for module in modules
        for line in all_statements(module.file.statements)
    )
    if not any(unread) and not any(module.incomplete for module in modules):
        hint = (
            did_you_mean(name.text, (rule.name for rule in rules), '"')
            or "To add a new one, leave out `replace`."
        )
        problems.error("no-target", name.span, f"No rule is called {name.span.text}.", hint)
