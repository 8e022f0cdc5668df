"""`orbat lint`."""

import json
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click
from attrs import evolve, frozen

from orbat.apps.cli.console import Console, counted, require_extra
from orbat.apps.cli.flags import json_flag, points_flag, variants_flag
from orbat.base.numbers import Exact
from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Span
from orbat.base.text import listed
from orbat.tools.lint import linter
from orbat.workspace.author_files import FileLoader, LoadedFile
from orbat.workspace.lookup import Reference, named_variants, references_under

_SECONDS = 30
_STATUS = {"clean": 0, "warnings": 1, "errors": 2}


@frozen
class _LintedFile:
    """A variant that names no book cannot be resolved, so its check is `syntax_only`."""

    name: str
    problems: Sequence[Problem]
    syntax_only: bool = False

    @property
    def verdict(self) -> str:
        severities = {problem.severity for problem in self.problems}
        if "error" in severities:
            return "errors"
        return "warnings" if severities else "clean"


@click.command("lint")
@click.argument("books", metavar="BOOK...", nargs=-1, required=True)
@variants_flag("Also lint these house rules over it. May be repeated.")
@points_flag
@json_flag
def lint(books: tuple[str, ...], variants: tuple[str, ...], points: Exact | None, as_json: bool) -> None:
    """Find likely mistakes in a rulebook, such as an item that nobody may take.

    A BOOK is a rulebook, a variant, a library, or a folder of them.

    The exit status is 0 if nothing is found, 1 if there are warnings, and 2 if a file does not load. A
    comment such as `# lint: allow unused` silences a warning where it stands.

    \b
    Examples:
      orbat lint my-army.orbat
      orbat lint nippon --with my-club.orbat
      orbat lint nippon --points 500
      orbat lint my-rulebooks/ --json
    """
    if points is not None:
        require_extra("solve", "orbat lint --points")
    console, status, files = Console(), 0, 0
    printed: set[str] = set()
    for linted in _lint_all(books, named_variants(variants), points):
        status, files = max(status, _STATUS[linted.verdict]), files + 1
        if as_json:
            print(json.dumps(_to_dict(linted)))
            continue
        for problem in linted.problems:
            coded = evolve(problem, message=f"{problem.message} [{problem.code}]")
            if (text := str(coded if problem.severity == "warning" else problem)) not in printed:
                printed.add(text)
                console.lines(f"{text}\n")
        if linted.syntax_only:
            console.line(
                f"{linted.name} names no book, so only its syntax was checked. Lay it over one with --with."
            )
    if not as_json:
        problems = counted(len(printed), "problem") if printed else "No problems"
        console.line((f"{problems} in {counted(files, 'file')}", ("good", "doubt", "bad")[status]))
    sys.exit(status)


def _lint_all(books: Sequence[str], variants: Sequence[str], points: Exact | None) -> Iterator[_LintedFile]:
    loader = FileLoader()
    for name in books:
        try:
            references = references_under(name)
        except RulebookError as error:
            yield _LintedFile(name, error.diagnostics)
            continue
        for book in references:
            stack = [book, *map(Reference, variants)]
            for place, reference in enumerate(stack):
                try:
                    loaded = loader.load(reference, stack[:place])
                except RulebookError as error:
                    yield _LintedFile(reference.name, error.diagnostics)
                    break
                wanted = reference is stack[-1] and loaded.role != "library"
                further = _never_fielded(loaded, points) if wanted and points is not None else ()
                problems = linter.lint(loaded, loader, further)
                yield _LintedFile(loaded.file.source.name, problems, not loaded.resolutions)


def _never_fielded(loaded: LoadedFile, points: Exact) -> Iterator[Problem]:
    # Imported here, because the solver is an optional extra.
    from orbat.apps.cli.solve import watched
    from orbat.tools.solve.unfieldable import find_unfieldable

    for ruleset in filter(None, (each.ruleset for each in loaded.resolutions)):
        with watched(_SECONDS) as control:
            found = find_unfieldable(ruleset, points, control)
        if control.stop.is_set():
            raise KeyboardInterrupt
        yield from found.warnings
        if found.unsettled:
            names = listed(dict.fromkeys(entry.name for entry in found.unsettled))
            Console(sys.stderr).line(
                f"In {ruleset.main.symbol.name}, no army was found with {names}, but none is ruled out."
            )


def _to_dict(linted: _LintedFile) -> dict[str, Any]:
    findings = [
        {"severity": each.severity, "code": each.code, **_place(each.span), "message": each.message}
        | {"hint": each.hint or None, "related": [_place(span) for _, span in each.related]}
        for each in linted.problems
    ]
    return {"rulebook": linted.name, "verdict": linted.verdict, "findings": findings}


def _place(span: Span | None) -> dict[str, Any]:
    return {"file": span and span.source.name, "line": span and span.line, "column": span and span.column}
