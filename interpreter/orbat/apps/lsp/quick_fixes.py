"""Turns the "Did you mean …?" of a problem into edits. Nothing is ever corrected unasked."""

import re
from collections.abc import Iterator

from orbat.apps.lsp.diagnostics import ELSEWHERE, diagnostics
from orbat.apps.lsp.rename import SpanEdit, as_rulebook_name
from orbat.apps.lsp.rosters import rosters_in
from orbat.apps.lsp.workspace import EditorDocument, EditorWorkspace
from orbat.base.problems import Problem
from orbat.base.spans import Source, Span
from orbat.base.text import nearest
from orbat.engine.entries import CompiledEntry
from orbat.roster.matching import Matcher, written_names
from orbat.workspace.rulebook_reader import parse_source

_MOST_NAMES = 3
_MEANT = re.compile(r"Did you mean (.+)\?")
_KEYWORD = re.compile(r"(?:Did you mean|Keywords are lower case: write) `([a-z ]+)`(?: for `(.+)`)?[?.]")
_HEADER_KEY = re.compile(r"Did you mean `(.+): …`\?")


def quick_fixes(
    workspace: EditorWorkspace, document: EditorDocument, start: int, end: int
) -> list[tuple[Problem, SpanEdit]]:
    """For the problems on the lines of this stretch of the text."""
    first, last = document.source.line_at(start), document.source.line_at(end)
    return [
        (problem, edit)
        for problem in diagnostics(workspace, document)
        if (span := problem.span) and first <= span.line <= last
        if not any(label == ELSEWHERE for label, _ in problem.related)
        for edit in (
            _in_roster(workspace, document, problem, span) if document.is_roster else _in_book(problem, span)
        )
    ]


def _in_book(problem: Problem, span: Span) -> Iterator[SpanEdit]:
    source = span.source
    if problem.code == "syntax" and (keyword := _KEYWORD.fullmatch(problem.hint)):
        if not keyword[2]:
            # One that starts with a capital has run on into the name after it.
            slip = Span(source, span.start, span.start + len(span.text.split()[0]))
        else:
            at = source.text.rfind(keyword[2], 0, span.start)
            slip = Span(source, at, at + len(keyword[2]))
        if _reads_further(edit := SpanEdit(slip, keyword[1]), span):
            yield edit
    elif meant := _MEANT.fullmatch(problem.hint):
        name = meant[1]
        if problem.code == "table" or (
            problem.code == "unknown-name" and name in ("points", "models", "units")
        ):
            yield SpanEdit(span, name)
        elif problem.code == "unknown-name":
            yield SpanEdit(span, as_rulebook_name(name))
        elif problem.code in ("no-target", "unreadable"):
            yield SpanEdit(
                span, as_rulebook_name(name[1:-1] if problem.code == "no-target" else name, quoted=True)
            )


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
    if problem.code == "unreadable" and (meant := _MEANT.fullmatch(problem.hint)):
        yield SpanEdit(span, meant[1])
    elif problem.code == "header" and (meant := _HEADER_KEY.search(problem.message)):
        if key := re.compile(r"\w[^:*\[]*").search(span.source.text, span.start, span.end):
            yield SpanEdit(Span(span.source, *key.span()), meant[1])
    elif problem.code == "unknown-name" and f"called {span.text}." in problem.message:
        # A name may itself hold a comma, so the likely ones are worked out afresh, not cut from the message.
        for roster in rosters_in(workspace, document):
            holder = next(iter(roster.holders_at(span.start)), None)
            yield from (SpanEdit(span, name) for name in _likely(span.text, holder, roster.matcher))


def _likely(name: str, holder: CompiledEntry | None, matcher: Matcher) -> list[str]:
    """Those that the holder is offered come first, then those that stand deeper, and then any."""
    deeper = matcher.inside(holder) if holder and holder.is_unit else matcher.units
    tiers = (written_names(holder) if holder else (), deeper.meanings, matcher.entries.meanings)
    return next(filter(None, (nearest(name, each, _MOST_NAMES) for each in tiers)), [])
