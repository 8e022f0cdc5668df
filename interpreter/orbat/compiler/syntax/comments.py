"""Finds a file's comments, which the syntax tree leaves out."""

from collections.abc import Iterator

from orbat.base.spans import Source, Span
from orbat.compiler.syntax.indentation import Line, without_comment
from orbat.compiler.syntax.tables import cells


def every_line(lines: list[Line]) -> Iterator[Line]:
    for line in lines:
        yield line
        yield from every_line(line.block)


def is_row(line: Line) -> bool:
    return line.span.source.text.startswith("|", line.span.start)


def comments(source: Source, lines: list[Line]) -> dict[int, str]:
    """Each comment from its `#` on, by the number of its line. `lines` are the source's outline."""
    rows = {line.span.line: line.span for line in every_line(lines) if is_row(line)}
    found = {}
    for number, (start, text) in enumerate(zip(source.line_starts, source.text.split("\n"), strict=True), 1):
        if "#" not in text:
            continue
        if row := rows.get(number):
            words_end = max((cell.end for cell in cells(row)), default=start)
        else:
            words_end = without_comment(Span(source, start, start + len(text))).end
        if (mark := text.find("#", words_end - start)) >= 0:
            found[number] = text[mark:].rstrip()
    return found
