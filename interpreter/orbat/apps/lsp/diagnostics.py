"""What is wrong with a text. Every problem has a span in that text, wherever its cause may be."""

import re
from collections.abc import Iterator

from attrs import evolve

from orbat.apps.lsp.rosters import RosterText, books_in_header, whole_line
from orbat.apps.lsp.workspace import EditorDocument, EditorWorkspace
from orbat.base.findings import Finding
from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Source, Span
from orbat.base.text import fold
from orbat.compiler.resolve.linking.modules import Module
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.tree import all_statements
from orbat.tools.lint.linter import lint
from orbat.workspace.file_loader import LoadedFile


def diagnostics(workspace: EditorWorkspace, document: EditorDocument) -> list[Problem]:
    source = document.source
    if document.unreadable:
        return [Problem("unreadable", document.unreadable, Span(source, 0, 0))]
    if not source.text.strip():
        return []
    if document.is_roster:
        return list(_of_roster(workspace, document))
    loaded = workspace.load_file(document)
    workspace.games(document)
    return [
        problem
        if problem.span and problem.span.source.place == source.place
        else _from_elsewhere(problem, _line_leading_to(problem, loaded))
        for problem in lint(loaded, workspace.file_loader)
    ]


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


def files_named(file: tree.File) -> Iterator[tree.Name]:
    for statement in all_statements(file.statements):
        match statement:
            case tree.Heading():
                yield from statement.bases
            case tree.Use(path=name) | tree.From(book=name):
                yield name


def _of_roster(workspace: EditorWorkspace, document: EditorDocument) -> Iterator[Problem]:
    source = document.source
    game = workspace.game_named(document, source.text)
    if game is None:
        # `orbat check -r` can still check it, so this is no error.
        message, hint = (
            "No rulebook is named, so nothing is checked.",
            "Add a line `Rulebook: NAME` at the top.",
        )
        yield Problem("header", message, whole_line(source, 1), hint, severity="warning")
    elif isinstance(game, RulebookError):
        names = list(books_in_header(source))
        yield from (
            _from_elsewhere(problem, _header_name_at_fault(problem, names)) for problem in game.diagnostics
        )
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
    message = f"{finding.rule}: {finding.message}" if finding.rule else finding.message
    related = (("the rulebook says", finding.source),) if finding.source else ()
    return Problem(
        finding.code, message, span, finding.say, related, finding.severity, finding.at_fault, finding.meant
    )
