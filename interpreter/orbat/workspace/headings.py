"""Reads a file's `rulebook` or `variant` line without the parser, so that a repeated check is quick."""

import re
from typing import Literal, NamedTuple

from orbat.base.spans import Source
from orbat.compiler.syntax.tokens import STRING, unquoted

# A statement goes on in the next line after a comma.
_HEADING = re.compile(r"(rulebook|variant)\b((?:.*,[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*)*.*)")
_STRING_OR_COMMENT = re.compile(rf"({STRING})|#.*")


class FileHeading(NamedTuple):
    """`word` is empty for a library. `bases` are the names after `of`."""

    word: Literal["rulebook", "variant", ""] = ""
    title: str = ""
    bases: tuple[str, ...] = ()


def heading_of(source: Source) -> FileHeading:
    text = f"\n{source.text}"
    for at in sorted(text.find(f"\n{word}") for word in ("rulebook", "variant")):
        if at >= 0 and (found := _HEADING.match(text, at + 1)):
            title, *bases = [unquoted(each) for each in _STRING_OR_COMMENT.findall(found[2]) if each] or [""]
            return FileHeading("rulebook" if found[1] == "rulebook" else "variant", title, tuple(bases))
    return FileHeading()
