"""A comment such as `# lint: allow unused` silences a check for one statement and its block."""

import re
from collections.abc import Iterable, Iterator

from orbat.base.problems import Problem, Problems
from orbat.base.spans import Source
from orbat.compiler.syntax.comments import comments, every_line
from orbat.compiler.syntax.indentation import Line, outline

_ALLOW = re.compile(r"#\s*lint:\s*allow\s+([a-z0-9-]+(?:\s*,\s*[a-z0-9-]+)*)", re.IGNORECASE)


def unsilenced(problems: Iterable[Problem]) -> Iterator[Problem]:
    allowed: dict[Source, set[tuple[int, str]]] = {}
    for problem in problems:
        if problem.span and problem.span.source not in allowed:
            allowed[problem.span.source] = set(_allowed(problem.span.source))
        if not problem.span or (problem.span.line, problem.code) not in allowed[problem.span.source]:
            yield problem


def _allowed(source: Source) -> Iterator[tuple[int, str]]:
    """Lines, each with a code. The comment ends a line of the statement, or is among those just above it."""
    if not _ALLOW.search(source.text):
        return
    lines = outline(source, Problems())
    remarks = comments(source, lines)
    for line in every_line(lines):
        first = line.span.line
        while first > 1 and source.line_text(first - 1).lstrip().startswith("#"):
            first -= 1
        for number in range(first, source.line_at(line.span.end) + 1):
            for found in _ALLOW.finditer(remarks.get(number, "")):
                covered = range(line.span.line, _last_line(line) + 1)
                yield from ((each, code.strip().lower()) for code in found[1].split(",") for each in covered)


def _last_line(line: Line) -> int:
    return _last_line(line.block[-1]) if line.block else line.span.source.line_at(line.span.end)
