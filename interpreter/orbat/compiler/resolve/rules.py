"""Resolves rules, and changes to them."""

from attrs import evolve

from orbat.compiler.resolve.context import Context
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model import expressions as model


class _UsualRule(model.Condition):
    """`usual` in a replacement, until it is known which rule is replaced."""


def rule(statement: tree.Rule, context: Context) -> clauses.Rule | clauses.RuleChange:
    name, declared = statement.name.text, None
    if statement.book and not statement.changes:
        context.fault(statement.book.span, "`from` belongs only with `replace rule` and `drop rule`.")
    if statement.test:
        test = (evolve(context, usual=_UsualRule) if statement.changes else context).condition(statement.test)
        remarks = _remarks(statement, context)
        declared = clauses.Rule(
            statement.span, name, statement.advice, test, remarks.get("say", ""), remarks.get("source", "")
        )
    if declared and not statement.changes:
        return declared
    return clauses.RuleChange(statement.span, name, statement.advice, declared)


def _remarks(statement: tree.Rule, context: Context) -> dict[str, str]:
    remarks: dict[str, str] = {}
    for line in statement.block:
        if isinstance(line, tree.Unread):
            continue
        if not isinstance(line, tree.Remark) or line.word not in ("say", "source") or line.condition:
            hint = "Indent it as far as the rule itself."
            context.fault(line.span, "Only `say` and `source` can stand under a rule.", hint, "indentation")
        elif line.block:
            context.fault(line.block[0].span, f"Nothing can stand under `{line.word}`.", code="indentation")
        elif line.word in remarks:
            context.fault(line.span, f"This rule already has a `{line.word}`.", code="duplicate")
        else:
            remarks[line.word] = line.text.text
    return remarks


def replaced(old: clauses.Rule, new: clauses.Rule) -> clauses.Rule:
    done: dict[model.Expression, model.Expression] = {}

    def with_usual(node: model.Expression) -> model.Expression:
        if isinstance(node, _UsualRule):
            return old.test
        if node not in done:
            changes = {
                name: tuple(map(with_usual, value)) if isinstance(value, tuple) else with_usual(value)
                for name, value in vars(node).items()
                if isinstance(value, model.Expression | tuple)
            }
            done[node] = evolve(node, **changes)  # type: ignore[arg-type]
        return done[node]

    test = new.test
    if any(isinstance(node, _UsualRule) for node in model.everything_in(test)):
        whole = with_usual(test)
        assert isinstance(whole, model.Condition)
        test = whole
    return evolve(new, test=test, replaces=old)
