"""Resolves `rule` and `advice`, and the `replace` or `drop` of one."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from attrs import evolve

from orbat.compiler.resolve.expressions.environment import Environment
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model import expressions as model


class _UsualRule(model.Condition):
    """Stands for `usual` in a replacement, until it is known which rule is replaced."""


def resolve_rule(statement: tree.Rule, env: Environment) -> clauses.Rule | clauses.RuleChange:
    name, rule = statement.name.text, None
    if statement.book and not statement.changes:
        env.error(statement.book.span, "`from` belongs only with `replace rule` and `drop rule`.")
    if statement.test:
        test = (evolve(env, usual=_UsualRule) if statement.changes else env).condition(statement.test)
        rule = clauses.Rule(statement.span, name, statement.advice, test, *_say_and_source(statement, env))
    if rule and not statement.changes:
        return rule
    return clauses.RuleChange(statement.span, name, statement.advice, rule)


def _say_and_source(statement: tree.Rule, env: Environment) -> tuple[str, str]:
    texts: dict[tree.QuotedTextWord, str] = {}
    for line in statement.block:
        if isinstance(line, tree.Unread):
            continue
        if not isinstance(line, tree.QuotedText) or line.word not in ("say", "source") or line.guard:
            hint = "Indent it as far as the rule itself."
            env.error(line.span, "Only `say` and `source` can stand under a rule.", hint, "indentation")
        elif line.block:
            env.error(line.block[0].span, f"Nothing can stand under `{line.word}`.", code="indentation")
        elif line.word in texts:
            env.error(line.span, f"This rule already has a `{line.word}`.", code="duplicate")
        else:
            texts[line.word] = line.text.text
    return texts.get("say", ""), texts.get("source", "")


def rules_among(found: Iterable[clauses.Clause]) -> Iterator[clauses.Rule]:
    """Includes the rules in the blocks of offers."""
    for clause in found:
        if isinstance(clause, clauses.Rule):
            yield clause
        elif isinstance(clause, clauses.Offer):
            yield from rules_among(clause.block)


def replace_rule(old: clauses.Rule, new: clauses.Rule) -> clauses.Rule:
    """The new rule, with the old one's test in the place of each `usual`."""

    @cache
    def with_usual(node: Any) -> Any:
        if isinstance(node, _UsualRule):
            return old.test
        changes = {
            name: tuple(map(with_usual, value)) if isinstance(value, tuple) else with_usual(value)
            for name, value in vars(node).items()
            if isinstance(value, model.Expression | tuple)
        }
        return evolve(node, **changes)

    has_usual = any(isinstance(node, _UsualRule) for node in model.everything_in(new.test))
    return evolve(new, test=with_usual(new.test) if has_usual else new.test, replaces=old)
