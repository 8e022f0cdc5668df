"""Reads Rich Text with striprtf.

striprtf drops indents, bullets, table cells and strike-throughs. To keep them, their control words are turned
into text between two NUL characters beforehand, and looked for in its result.
"""

import re

from striprtf.striprtf import rtf_to_text

from orbat.base import limits
from orbat.formats.paragraphs import PICTURE, TextLine, paragraph, table_row
from orbat.formats.text import damaged, not_read, struck_out, too_complex

_WORD = re.compile(r"\\(?:([a-z]{1,32})(-?\d{1,9})? ?|.)", re.DOTALL)
_PICTURE = re.compile(r"(?<=\s)[0-9a-fA-F]{64}[0-9a-fA-F\s]*")
_PICTURE_GROUP = re.compile(r"(?=\{(?:\\\*\\shppict|\\pict)\b)")
_BULLETS = ("listtext", "pntext")
_STRIKES = ("strike", "striked", "deleted", "v")
_KEPT = ("pard", "li", "fi", "intbl", "line", "cell", "row", *_STRIKES)
_NOT_READ = {
    "shptxt": "a text box",
    "footnote": "a footnote",
    "nestcell": "a table inside a table",
    "object": "embedded content",
}


def read(data: bytes, name: str) -> list[TextLine]:
    def marked(found: re.Match[str]) -> str:
        word, mark = found[1], f"\\plain \0{found[1]} {found[2] or 1}\0"
        if word in _NOT_READ:
            raise not_read(name, _NOT_READ[word])
        # `\*` skips the rest of a group. striprtf can take minutes over a font table or a link's address.
        if word in (*_BULLETS, "fonttbl", "fldinst"):
            return mark * (word in _BULLETS) + "\\*"
        return mark if word in _KEPT else found[0]

    source = _PICTURE.sub("", data.decode("cp1252", "replace").replace("\0", ""))
    if len(source) > limits.RTF_BYTES:
        raise too_complex(name)
    source = _PICTURE_GROUP.sub(lambda _: f"\\line {PICTURE}\\line ", source)
    braces = re.sub(r"\\.", "", source)
    if braces.count("{") != braces.count("}"):
        raise damaged(name)
    text = rtf_to_text(_WORD.sub(marked, source), errors="replace")  # type: ignore[no-untyped-call]
    return _lines(text, name)


def _lines(marked: str, name: str) -> list[TextLine]:
    lines, cell, row = list[TextLine](), list[TextLine](), list[list[TextLine]]()
    settings, text, bulleted = dict[str, int](), "", False
    for found in re.finditer(r"\0([a-z]+) (-?\d+)\0|\n|[^\0\n]+", marked + "\n"):
        word = found[1]
        if word == "cell" or found[0] == "\n":
            # In twentieths of a point.
            indent = (settings.get("li", 0) + (0 if bulleted else settings.get("fi", 0))) / 20
            (cell if word or "intbl" in settings else lines).extend(paragraph(text, indent, bulleted))
            text, bulleted = "", False
            if word:
                row.append(cell)
                cell = []
        elif word == "row":
            lines += table_row(row)
            row = []
        elif word in _STRIKES and found[2] != "0":
            raise struck_out(name, re.sub(r"\0.*?\0", "", marked[found.end() :]).partition("\n")[0])
        elif word == "pard":
            settings = {}
        elif word in _BULLETS:
            bulleted = True
        elif word in (None, "line"):
            text += "\n" if word else found[0]
        else:
            settings[word] = int(found[2])
    return lines + table_row([*row, cell])
