"""Writes a rule, a limit or an offer of a rulebook as a house rule that says the same, ready to be edited."""

import re
from collections.abc import Iterable, Iterator
from textwrap import dedent, indent

from orbat.base.spans import Span
from orbat.compiler.syntax.tokens import STRING
from orbat.exchange.importing.quoting import format_name, quoted
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Operator
from orbat.model.symbols import Symbol

Changeable = clauses.Rule | clauses.Limit | clauses.Offer

_INDENT = "  "
_RULE_OPENING = re.compile(rf"(replace\s+)?(rule|advice)\s*({STRING})(\s*from\s*({STRING}))?")
_HEADING = re.compile(rf"^variant\s*({STRING})\s*of\s*({STRING})(\s*,\s*({STRING}))*", re.MULTILINE)


def new_house_rules(title: str, book: str) -> str:
    return f"variant {quoted(title)} of {quoted(book)}\n\n# Write only what you change.\n"


def also_for(text: str, book: str) -> str:
    """The house rules with one more book after `of`, whose names they can then use."""
    return _HEADING.sub(lambda heading: f"{heading[0]}, {quoted(book)}", text, count=1)


def restated(clause: Changeable) -> str | None:
    """In the book's own words. None for a rule that other lines give rise to, as `unlocks` lines do."""
    if isinstance(clause, clauses.Rule):
        opening = _RULE_OPENING.match(words := _as_written(clause.span))
        return _replaced_rule(clause, words[opening.end() :]) if opening else None
    if isinstance(clause, clauses.Limit):
        # A table has the limit in a cell, without the keyword.
        return "limit " + re.sub(r"^limit\b\s*", "", _as_written(clause.span))
    return "replace " + re.sub(r"^replace\s+", "", _with_block(clause.span))


def with_figures(words: str, clause: Changeable) -> str:
    """The words with each named amount spelt out, since the names that an import gives hide the figures."""
    span = clause.span
    for node in model.everything_in(*clauses.expressions_of(clause)):
        if not (isinstance(node, model.Arithmetic) and node.operator is Operator.DEFINE):
            continue
        is_in_clause = node.span.source is span.source and span.start <= node.span.start < span.end
        if is_in_clause and re.fullmatch(STRING, node.span.text):
            words = words.replace(node.span.text, f"({node.operands[0].span.text})")
    return words


def as_usual(clause: Changeable) -> str | None:
    """For words that would mean something else in house rules. They are given as a comment."""
    comment = f"# The book says: {clause.span.text}\n"
    if isinstance(clause, clauses.Rule):
        return comment + _replaced_rule(clause, ": usual")
    if isinstance(clause, clauses.Limit):
        has_both = clause.minimum and clause.maximum
        return f"{comment}limit {'usual to ' if has_both else 'at least ' if clause.minimum else ''}usual"
    return None


def _replaced_rule(rule: clauses.Rule, after_name: str) -> str:
    lines = [f"replace {'advice' if rule.advice else 'rule'} {quoted(rule.name)}{after_name}"]
    own_words = (("say", rule.say), ("source", rule.citation))
    return "\n".join([*lines, *(f"{_INDENT}{word} {quoted(text)}" for word, text in own_words if text)])


def from_book(rule_text: str, book: str) -> str:
    """A `replace rule` that stands in no block, for the rule of just that book."""
    opening = re.compile(rf"^replace \w+ ({STRING})", re.MULTILINE)
    return opening.sub(lambda found: f"{found[0]} from {quoted(book)}", rule_text, count=1)


def withdrawn(entries: Iterable[Symbol]) -> str:
    return f"may not take {', '.join(format_name(each.name) for each in entries)}"


def amendments(target: Symbol, each: bool, book: str | None, lines: str) -> Iterator[str]:
    """The ways to put the lines under `amend`, plainest first. A kind's exceptions stay as they are."""
    path, owner = format_name(target.name), target.owner
    while owner:
        path, owner = f"{path} in {format_name(owner.name)}", owner.owner
    if target.sort == "kind" and not each:
        lines += "\nkeep exceptions"
    for name in (path, f"{path} in rulebook"):
        yield block(f"amend {'each ' * each}{name}" + (f" from {quoted(book)}" if book else ""), lines)


def block(heading: str, lines: str) -> str:
    return f"{heading}\n{indent(lines, _INDENT)}"


def _as_written(span: Span) -> str:
    """A statement's further lines are indented relative to its first."""
    first, newline, rest = span.source.text[span.start : span.end].partition("\n")
    return first + newline + indent(dedent(rest), 2 * _INDENT)


def _with_block(span: Span) -> str:
    """The statement, and all that is indented under it."""
    source, depth = span.source, span.column - 1
    last = source.line_at(span.end)
    for number in range(last + 1, len(source.line_starts) + 1):
        line = source.line_text(number)
        if line.strip() and not line.lstrip().startswith("#"):
            if line[: depth + 1].strip():
                break
            last = number
    inner = (source.line_text(number)[depth:] for number in range(source.line_at(span.end) + 1, last + 1))
    return "\n".join([_as_written(span), *(line.expandtabs(len(_INDENT)) for line in inner)])
