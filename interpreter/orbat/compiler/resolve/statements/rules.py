"""Resolves rules and advice, and the `replace` or `drop` of one."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from orbat.compiler.resolve.expressions.environment import Environment
from orbat.compiler.resolve.statements.forces import in_each_force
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
        rule = clauses.Rule(statement.span, name, statement.advice, test, *_say_and_source(statement, env))
    if rule and not statement.changes:
        return rule
    return clauses.RuleChange(statement.span, name, statement.advice, rule)


def _say_and_source(statement: tree.Rule, env: Environment) -> tuple[str, str]:
    texts: dict[tree.QuotedTextWord, str] = {}
    for line in statement.block:
        if isinstance(line, tree.Unread) or (statement.changes and isinstance(line, tree.Exceptions)):
            continue
        if not isinstance(line, tree.QuotedText) or line.word not in ("say", "source") or line.guard:
            hint = "Indent it as far as the rule itself."
            env.error(line.span, "Only `say` and `source` can be indented under a rule.", hint, "indentation")
        elif line.block:
            env.error(line.block[0].span, f"Nothing can be indented under `{line.word}`.", code="indentation")
        elif line.word in texts:
            env.error(line.span, f"This rule already has a `{line.word}`.", code="duplicate")
        else:
            texts[line.word] = line.text.text
    return texts.get("say", ""), texts.get("source", "")


def rules_among(found: Iterable[clauses.Clause]) -> Iterator[clauses.Rule]:
    """Includes the rules in the blocks of offers."""
    return (clause for clause in clauses.with_blocks(found) if isinstance(clause, clauses.Rule))
