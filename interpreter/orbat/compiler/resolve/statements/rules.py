"""Resolves rules and advice, and the `replace` or `drop` of one."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from orbat.compiler.resolve.expressions.environment import Environment
from orbat.compiler.resolve.statements.forces import in_each_force
from orbat.compiler.resolve.statements.say_lines import say_and_source
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model import expressions as model


class UsualRule(model.Condition):
    """Stands for `usual` in a replacement, until it is known which rule is replaced."""


def resolve_rule(statement: tree.Rule, env: Environment) -> clauses.Rule | clauses.RuleChange:
    name, rule = statement.name.text, None
    if statement.book and not statement.changes:
        env.error(statement.book.span, "`from` belongs only with `replace rule` and `drop rule`.")
    if statement.test:
        inner = evolve(env, usual=UsualRule) if statement.changes else env
        if statement.in_each_force and env.holder != "army":
            hint = "Move the rule to the top of the file, or leave out `in each force`."
            env.error(
                statement.span, "Only a rule of the whole army can be for each force.", hint, "misplaced"
            )
        if statement.in_each_force:
            test = in_each_force(statement.test, inner)
        else:
            test = inner.condition(statement.test)
        rule = clauses.Rule(statement.span, name, statement.advice, test, *say_and_source(statement, env))
    if rule and not statement.changes:
        return rule
    return clauses.RuleChange(statement.span, name, statement.advice, rule)


def rules_among(found: Iterable[clauses.Clause]) -> Iterator[clauses.Rule]:
    """Includes the rules in the blocks of offers."""
    return (clause for clause in clauses.with_blocks(found) if isinstance(clause, clauses.Rule))
