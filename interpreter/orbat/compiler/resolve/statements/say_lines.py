"""Reads the `say` and the `source` under a rule or an `unlocks` line."""

from orbat.compiler.resolve.expressions.environment import Environment
from orbat.compiler.syntax import tree


def say_and_source(statement: tree.Rule | tree.Unlock, env: Environment) -> tuple[str, str]:
    what, under = ("rule", "a rule") if isinstance(statement, tree.Rule) else ("line", "`unlocks`")
    takes_exceptions = isinstance(statement, tree.Rule) and statement.changes
    texts: dict[tree.QuotedTextWord, str] = {}
    for line in statement.block:
        if isinstance(line, tree.Unread) or (takes_exceptions and isinstance(line, tree.Exceptions)):
            continue
        if not isinstance(line, tree.QuotedText) or line.word not in ("say", "source") or line.guard:
            hint = f"Indent it as far as the {what} itself."
            message = f"Only `say` and `source` can be indented under {under}."
            env.error(line.span, message, hint, "indentation")
        elif line.block:
            env.error(line.block[0].span, f"Nothing can be indented under `{line.word}`.", code="indentation")
        elif line.word in texts:
            env.error(line.span, f"This {what} already has a `{line.word}`.", code="duplicate")
        else:
            texts[line.word] = line.text.text
    return texts.get("say", ""), texts.get("source", "")
