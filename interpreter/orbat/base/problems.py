"""Mistakes in a rulebook, as values that are gathered and shown together."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

from attrs import evolve, frozen

from orbat.base.spans import Span
from orbat.base.text import nearest, printable, suggesting

Severity = Literal["error", "warning"]
# Other places that a problem involves, each with a label.
Related = Iterable[tuple[str, Span]]

_EXCERPT_WIDTH = 160


@frozen(slots=False)
class Problem:
    """`meant` are the replacements that the hint suggests for the span, or else for the words `at_fault`."""

    code: str
    message: str
    span: Span | None = None
    hint: str = ""
    related: tuple[tuple[str, Span], ...] = ()
    severity: Severity = "error"
    at_fault: str = ""
    meant: tuple[str, ...] = ()

    def with_suggestion(self, name: str, known: Iterable[str], form: str = "{}") -> "Problem":
        """If `name` is nearly a known one, a suggestion of that takes the place of the hint."""
        meant = tuple(nearest(name, known))
        return evolve(self, hint=suggesting(meant, form) or self.hint, meant=meant)

    def __str__(self) -> str:
        place = f"{self.span.where}:{self.span.column}: " if self.span else ""
        lines = [f"{place}{self.severity}: {self.message}"]
        if self.span:
            lines += underlined(self.span)
        for label, span in self.related:
            lines += [f"  {label}, {span.where}:{span.column}:", *underlined(span)]
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(map(printable, lines))


class RulebookError(Exception):
    """A rulebook that cannot be loaded. `diagnostics` holds every problem, in the order of the files."""

    def __init__(self, diagnostics: Iterable[Problem]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class Problems:
    """Collects problems, each once: a clause of a kind is met again in every entry of that kind."""

    def __init__(self) -> None:
        self._found: dict[tuple[Span | None, str], Problem] = {}
        self._use: Span | None = None

    def add(self, problem: Problem) -> None:
        if self._use and problem.code != "cycle":
            problem = evolve(problem, related=(*problem.related, ("used", self._use)))
        self._found.setdefault((problem.span, problem.message), problem)

    @contextmanager
    def reached_from(self, use: Span) -> Iterator[None]:
        """A mistake inside a `define` may be the fault of the line that uses it, so that is shown too."""
        outer, self._use = self._use, self._use or use
        try:
            yield
        finally:
            self._use = outer

    def error(
        self, code: str, span: Span | None, message: str, hint: str = "", related: Related = ()
    ) -> None:
        self.add(Problem(code, message, span, hint, tuple(related)))

    @property
    def failed(self) -> bool:
        return any(problem.severity == "error" for problem in self._found.values())

    def in_order(self) -> tuple[Problem, ...]:
        return in_file_order(self._found.values())


def in_file_order(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    def position(problem: Problem) -> tuple[str, int]:
        return (problem.span.source.name, problem.span.start) if problem.span else ("", 0)

    return tuple(sorted(problems, key=position))


def underlined(span: Span) -> list[str]:
    """The span's first line, and a row of marks beneath the span."""
    text = span.source.line_text(span.line).replace("\t", " ")
    column = span.column - 1
    cut = max(0, column - _EXCERPT_WIDTH // 2) if len(text) > _EXCERPT_WIDTH else 0
    text, column = text[cut : cut + _EXCERPT_WIDTH], column - cut
    width = max(1, min(span.end - span.start, len(text) - column))
    gutter = f"{span.line:>5}"
    return [f"{gutter} | {text}", f"{' ' * len(gutter)} | {' ' * column}{'^' * width}"]
