"""What is wrong with a text, and quick fixes. Each problem has a span in the text, wherever its cause is."""

import re
from collections.abc import Iterator

from attrs import evolve

from orbat.apps.lsp.mentions import files_named
from orbat.apps.lsp.rename import SpanEdit, as_rulebook_name
from orbat.apps.lsp.rosters import RosterText, books_in_header, whole_line
from orbat.apps.lsp.workspace import EditorDocument
from orbat.base.findings import Finding
from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Source, Span
from orbat.base.text import fold
from orbat.compiler.resolve.linking.modules import Module
from orbat.compiler.syntax.tokens import STRING
from orbat.describe.names import rule_title
from orbat.model.symbols import MODELS, POINTS, UNITS
from orbat.tools.lint.linter import lint
from orbat.workspace.author_files import LoadedFile
from orbat.workspace.uncached_load import parse_source

_QUOTED = re.compile(STRING)
_HEADER_KEY = re.compile(r"\w[^:*\[]*")


def diagnostics(document: EditorDocument) -> list[Problem]:
    source = document.source
    if document.unreadable:
        return [Problem("unreadable", document.unreadable, Span(source, 0, 0))]
    if not source.text.strip():
        return []
    return list(_of_roster(document) if document.is_roster else _of_rulebook(document))


def _of_rulebook(document: EditorDocument) -> Iterator[Problem]:
    loaded = document.load()
    document.games()  # This remembers the checkers, for when the text next has an error.
    for problem in lint(loaded, document.workspace.file_loader):
        is_here = problem.span and problem.span.source.place == document.source.place
        yield problem if is_here else _from_elsewhere(problem, _line_leading_to(problem, loaded))


def _from_elsewhere(problem: Problem, shown_at: Span) -> Problem:
    if problem.span is None:
        return evolve(problem, span=shown_at)
    message = f"In {problem.span.where}: {problem.message}"
    related = (("here", problem.span), *problem.related)
    # What it suggests is for the other file.
    return evolve(problem, message=message, span=shown_at, related=related, at_fault="", meant=())


def _line_leading_to(problem: Problem, loaded: LoadedFile) -> Span:
    """The line of this file that is involved in the problem, or that uses the file where the problem is."""
    own = loaded.file.source
    for _, span in problem.related:
        if span.source is own:
            return span
    modules = {each.file.source: each for resolution in loaded.resolutions for each in resolution.modules}
    by_stem = {_stem(source.place): module for source, module in modules.items()}
    for name in files_named(loaded.file):
        if problem.span and problem.span.source in _reached(by_stem.get(_stem(name.text))):
            return name.span
    return loaded.file.statements[0].span if loaded.file.statements else Span(own, 0, 0)


def _stem(path: str) -> str:
    return fold(re.split(r"[/\\]", path)[-1].removesuffix(".orbat"))


def _reached(start: Module | None) -> set[Source]:
    found = [start] if start else []
    for module in found:
        found += {*module.includes, *module.bases, *module.books.values()}.difference(found)
    return {module.file.source for module in found}


def _of_roster(document: EditorDocument) -> Iterator[Problem]:
    source = document.source
    game = document.game_named(source.text)
    if game is None:
        # `orbat check -r` can still check it, so this is no error.
        message = "No rulebook is named, so nothing is checked."
        hint = "Add a line `Rulebook: NAME` at the top."
        yield Problem("header", message, whole_line(source, 1), hint, severity="warning")
    elif isinstance(game, RulebookError):
        names = list(books_in_header(source))
        for problem in game.diagnostics:
            yield _from_elsewhere(problem, _header_name_at_fault(problem, names))
    else:
        roster = RosterText(source, source.text, 0, game)
        yield from (_as_problem(finding, roster) for finding in roster.outcome.findings)


def _header_name_at_fault(problem: Problem, names: list[Span]) -> Span:
    """The name in the header of the file that is missing or at fault, or else the rulebook's."""
    stem = _stem(problem.span.source.place if problem.span else problem.at_fault)
    return next((each for each in names if _stem(each.text) == stem), names[0])


def _as_problem(finding: Finding, roster: RosterText) -> Problem:
    span = roster.line(finding.line or 1)
    # `Spea` is also in `Spear`, so only whole words count.
    words = re.compile(rf"(?<![^\W\d]){re.escape(finding.at_fault)}(?![^\W\d])")
    if finding.at_fault and (found := words.search(span.source.text, span.start, span.end)):
        span = Span(span.source, *found.span())
    title, (first, below) = rule_title(finding), finding.sentences
    message = f"{title}: {first}" if title else first
    related = (("the rulebook says", finding.source),) if finding.source else ()
    problem = Problem(finding.code, message, span, below, related, finding.severity)
    # The meanings of an ambiguous word are not all names, so they cannot be offered untried.
    meant = () if finding.code == "ambiguous" else finding.meant
    return evolve(problem, at_fault=finding.at_fault, meant=meant)


def quick_fixes(document: EditorDocument, start: int, end: int) -> Iterator[tuple[Problem, SpanEdit]]:
    """Edits that could mend the problems on these lines of the text. Nothing is ever corrected unasked."""
    first, last = document.source.line_at(start), document.source.line_at(end)
    for problem in diagnostics(document):
        span = problem.span
        if span and first <= span.line <= last:
            edits = _in_roster(problem, span) if document.is_roster else _in_book(problem, span)
            yield from ((problem, edit) for edit in edits)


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
        elif problem.code in ("table", "slip"):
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


def _in_roster(problem: Problem, span: Span) -> Iterator[SpanEdit]:
    if problem.code == "header" and (key := _HEADER_KEY.search(span.source.text, span.start, span.end)):
        yield from (SpanEdit(Span(span.source, *key.span()), meant) for meant in problem.meant)
    elif problem.code == "unreadable" or problem.at_fault == span.text:
        yield from (SpanEdit(span, meant) for meant in problem.meant)
