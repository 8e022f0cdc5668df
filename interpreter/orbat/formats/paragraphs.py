"""Writes a document's paragraphs, lists and tables as roster text, whatever the document's format."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from orbat.base import limits
from orbat.base.text import LINE_BREAK
from orbat.formats.text import UnreadableError, too_large

BULLET = "- "
# Stands for a picture, which could show units. Above the first unit it is read as a title.
PICTURE = "[picture]"
# Distances are in typographic points. Indents that differ by less than a space look the same.
LIST_STEP = 36.0
_SPACE = 4.0
_UNITS = {"pt": 1.0, "px": 0.75, "in": 72.0, "cm": 28.35, "mm": 2.835, "em": 12.0, "rem": 12.0, "pc": 12.0}


class TextLine(NamedTuple):
    text: str
    indent: float = 0.0


def paragraph(text: str, indent: float = 0.0, bulleted: bool = False) -> list[TextLine]:
    """Splits a paragraph at its line breaks. A list item's later lines are indented under its first."""
    lines: list[TextLine] = []
    for line in LINE_BREAK.sub("\n", text).replace("\xa0", " ").replace("\xad", "").split("\n"):
        words = line.strip()
        if not bulleted:
            margin = line[: len(line) - len(line.lstrip())].expandtabs(9)
            lines.append(TextLine(words, indent + _SPACE * len(margin)))
        elif words:
            lines.append(TextLine(words, indent + _SPACE) if lines else TextLine(BULLET + words, indent))
    return lines


def table_row(cells: Sequence[Sequence[TextLine]]) -> list[TextLine]:
    """Joins the cells with tabs. A row that is only a frame around paragraphs gives their lines instead."""
    filled = [[line for line in cell if line.text] for cell in cells]
    if not any(filled):
        return [TextLine("")]
    is_frame = sum(map(bool, filled)) == 1 and (len(cells) == 1 or max(map(len, filled)) > 1)
    if is_frame or any(len(cell) > 1 and any("\t" in line.text for line in cell) for cell in filled):
        return [line for cell in cells for line in cell]
    texts = [", ".join(" ".join(line.text.split()).removeprefix(BULLET) for line in cell) for cell in filled]
    return [TextLine(re.sub("([,:;]),", r"\1", "\t".join(texts)), filled[0][0].indent if filled[0] else 0.0)]


def as_text(lines: Sequence[TextLine], name: str) -> str:
    """Joins the lines, with two spaces for each level of indent."""
    margins, level, last = {}, -1, float("-inf")
    for indent in sorted({line.indent for line in lines if line.text}):
        if indent - last >= _SPACE:
            level, last = min(level + 1, limits.NESTING), indent
        margins[indent] = "  " * level
    if all(line.text in ("", PICTURE) for line in lines):
        hint = "If the list is a picture in it, ask for the list as text."
        raise UnreadableError(f"{name} has no text.", hint)
    text = "\n".join(margins[line.indent] + line.text if line.text else "" for line in lines).rstrip("\n")
    # RTF spells a character above U+FFFF as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")
    if len(text.encode()) > limits.ROSTER_BYTES:
        raise too_large(f"The text of {name}", limits.ROSTER_BYTES)
    return text + "\n"


def length_in_points(length: str | None) -> float:
    """Converts a length as CSS and OpenDocument write it, such as `1.27cm`."""
    found = re.match(r"\s*(-?\d{0,6}\.?\d{1,20})([a-z]+)", length or "")
    return float(found[1]) * _UNITS.get(found[2], 0.0) if found else 0.0
