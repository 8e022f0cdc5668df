"""Runs every check on one file, and leaves out the warnings that a `# lint: allow` comment silences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from orbat.analysis.linear_sums import identity
from orbat.base.problems import Problem, Problems
from orbat.base.spans import Source
from orbat.compiler.resolve.reach import entries_reached
from orbat.compiler.resolve.resolver import Resolution
from orbat.compiler.syntax.line_structure import StatementLine, comments, every_line, split_statements
from orbat.tools.lint import contradictions, ineffective_house_rules, unused
from orbat.tools.lint.context import LintContext
from orbat.workspace.author_files import FileLoader, LoadedFile

_CHECKS = (
    unused.never_offered,
    unused.unused_names,
    unused.unused_defaults,
    unused.ambiguous_aliases,
    contradictions.empty_ranges,
    contradictions.unmeetable_offers,
    contradictions.unmeetable_rules,
    contradictions.constant_rules,
    contradictions.impossible_shares,
    contradictions.clashing_bounds,
)
# A variant of several books may have a line for only one, so these are reported only if true in all.
_NEED_EVERY_BOOK = ("always-true", "ambiguous-alias", "never-offered", "no-change", "unused")


def lint(loaded: LoadedFile, file_loader: FileLoader, further: Iterable[Problem] = ()) -> tuple[Problem, ...]:
    """Why the file does not load, or else its warnings, with `further` ones. Silenced ones are left out."""
    loading = loaded.problems
    if any(problem.severity == "error" for problem in loading):
        return tuple(loading)
    each_book = [_findings(loaded, resolution, file_loader) for resolution in loaded.resolutions]
    books = Counter(place for found in each_book for place in {(each.code, each.span) for each in found})
    gathered, reported = Problems(), set()
    for problem in (each for found in each_book for each in found):
        place = problem.code, problem.span
        if problem.code not in _NEED_EVERY_BOOK or (books[place] == len(each_book) and place not in reported):
            gathered.add(problem)
            reported.add(place)
    for problem in (*loading, *further):
        gathered.add(problem)
    return tuple(unsilenced(gathered.in_order()))


def _findings(loaded: LoadedFile, resolution: Resolution, file_loader: FileLoader) -> list[Problem]:
    if loaded.role == "variant" and (before := file_loader.resolve_without_last(resolution)).ruleset:
        return _findings_in_variant(loaded, before, resolution)
    found = _checked(LintContext(loaded, resolution, whole=loaded.role != "library"))
    if found and loaded.role == "rulebook" and file_loader.is_used_as_library(loaded):
        return _checked(LintContext(loaded, resolution, whole=False))
    return found


def _findings_in_variant(loaded: LoadedFile, before: Resolution, after: Resolution) -> list[Problem]:
    """A variant is not blamed for what is wrong in the book itself."""
    only = None
    if after.is_lazy:
        only = {identity(each) for entries in entries_reached(after, before).values() for each in entries}
    old, new = (LintContext(loaded, each, whole=True, only=only) for each in (before, after))
    found = _checked(new)
    known = {(each.span, each.message) for each in _checked(old)} if found else set()
    added = [each for each in found if (each.span, each.message) not in known]
    return [*added, *ineffective_house_rules.ineffective_changes(new, old)]


def _checked(context: LintContext) -> list[Problem]:
    # Finding where an alias is ambiguous would resolve all of a book that was loaded lazily.
    checks = (
        each for each in _CHECKS if not (context.resolution.is_lazy and each is unused.ambiguous_aliases)
    )
    return [problem for check in checks for problem in check(context)]


_ALLOW = re.compile(r"#\s*lint:\s*allow\s+([a-z0-9-]+(?:\s*,\s*[a-z0-9-]+)*)", re.IGNORECASE)


def unsilenced(problems: Iterable[Problem]) -> Iterator[Problem]:
    allowed_in = cache(lambda source: set(_allowed(source)))
    for problem in problems:
        if not problem.span or (problem.span.line, problem.code) not in allowed_in(problem.span.source):
            yield problem


def _allowed(source: Source) -> Iterator[tuple[int, str]]:
    """The lines on which each code is allowed.

    The comment ends a line of a statement, or is just above it, and covers the statement's block too.
    """
    if not _ALLOW.search(source.text):
        return
    lines = split_statements(source, Problems())
    remarks = comments(source, lines)
    for line in every_line(lines):
        first = line.span.line
        while first > 1 and source.line_text(first - 1).lstrip().startswith("#"):
            first -= 1
        for number in range(first, source.line_at(line.span.end) + 1):
            for found in _ALLOW.finditer(remarks.get(number, "")):
                covered = range(line.span.line, _last_line(line) + 1)
                yield from ((each, code.strip().lower()) for code in found[1].split(",") for each in covered)


def _last_line(line: StatementLine) -> int:
    return _last_line(line.block[-1]) if line.block else line.span.source.line_at(line.span.end)
