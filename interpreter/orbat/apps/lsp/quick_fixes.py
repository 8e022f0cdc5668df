"""Turns the "Did you mean …?" of a problem into edits. Nothing is ever corrected unasked."""

import re
from collections.abc import Iterator

from orbat.apps.lsp.diagnostics import diagnostics
from orbat.apps.lsp.rename import SpanEdit, as_rulebook_name
from orbat.apps.lsp.rosters import rosters_in
from orbat.apps.lsp.workspace import EditorDocument, EditorWorkspace
from orbat.base.problems import Problem
from orbat.base.spans import Source, Span
from orbat.base.text import nearest
from orbat.compiler.syntax.tokens import STRING
from orbat.engine.entries import CompiledEntry
from orbat.model.symbols import MODELS, POINTS, UNITS
from orbat.roster.matching import Matcher, written_names
from orbat.workspace.rulebook_reader import parse_source

_MOST_NAMES = 3
_QUOTED = re.compile(STRING)
_HEADER_KEY = re.compile(r"\w[^:*\[]*")


def quick_fixes(
    workspace: EditorWorkspace, document: EditorDocument, start: int, end: int
) -> list[tuple[Problem, SpanEdit]]:
    """For the problems on the lines of this stretch of the text."""
    first, last = document.source.line_at(start), document.source.line_at(end)
    return [
        (problem, edit)
        for problem in diagnostics(workspace, document)
        if (span := problem.span) and first <= span.line <= last
        for edit in (
            _in_roster(workspace, document, problem, span) if document.is_roster else _in_book(problem, span)
        )
    ]


def _in_book(problem: Problem, span: Span) -> Iterator[SpanEdit]:
    source, at_fault = span.source, problem.at_fault
    for meant in problem.meant:
        if problem.code == "syntax":
            # The misspelt keyword starts the span, or comes before it.
            start = source.text.rfind(at_fault, 0, span.start + len(at_fault))
            edit = SpanEdit(Span(source, start, start + len(at_fault)), meant)
            if start >= 0 and _reads_further(edit, span):
                yield edit
        elif problem.code == "unknown-name":
            yield SpanEdit(span, meant if meant in (POINTS, MODELS, UNITS) else as_rulebook_name(meant))
        elif problem.code == "table":
            yield SpanEdit(span, meant)
        elif name := _QUOTED.search(source.text, span.start, span.end):  # It names a rule or a file.
            yield SpanEdit(Span(source, *name.span()), as_rulebook_name(meant, quoted=True))


def _reads_further(edit: SpanEdit, mistake: Span) -> bool:
    """A hint may name a keyword that looks alike and yet cannot stand there."""
    source, start = mistake.source, edit.span.start
    text = source.text[:start] + edit.text + source.text[edit.span.end :]
    last = mistake.start + (len(text) - len(source.text) if mistake.start > start else 0)
    problems = parse_source(Source(source.name, text)).problems
    return not any(each.span and start <= each.span.start <= last for each in problems)


def _in_roster(
    workspace: EditorWorkspace, document: EditorDocument, problem: Problem, span: Span
) -> Iterator[SpanEdit]:
    if problem.code == "unreadable":
        yield from (SpanEdit(span, meant) for meant in problem.meant)
    elif problem.code == "header" and (key := _HEADER_KEY.search(span.source.text, span.start, span.end)):
        yield from (SpanEdit(Span(span.source, *key.span()), meant) for meant in problem.meant)
    elif problem.at_fault == span.text:
        # The message misses names such as an ally's units, so look at what can be taken at this position.
        for roster in rosters_in(workspace, document):
            holder = next(iter(roster.holders_at(span.start)), None)
            yield from (SpanEdit(span, name) for name in _likely(span.text, holder, roster.matcher))


def _likely(name: str, holder: CompiledEntry | None, matcher: Matcher) -> list[str]:
    """Those that the holder is offered come first, then those that stand deeper, and then any."""
    deeper = matcher.inside(holder) if holder and holder.is_unit else matcher.units
    tiers = (written_names(holder) if holder else (), deeper.meanings, matcher.entries.meanings)
    return next(filter(None, (nearest(name, each, _MOST_NAMES) for each in tiers)), [])
