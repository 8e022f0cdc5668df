"""Takes the markup off a line: bullets, bold marks, frames, comments and characters that do not show."""

import re
from collections.abc import Callable
from enum import Enum, auto

from attrs import define

from orbat.base.text import LINE_BREAK

_PLAIN_CHARACTERS: dict[int, str | None] = {
    **{wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)},
    **dict.fromkeys([0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " "),
    **dict.fromkeys([0xAD, 0x61C, 0x200B, 0x200E, 0x200F, 0x2060, 0xFE0F, 0xFEFF]),
    **dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)]),
}
# Joiners are part of the spelling in some scripts, but never beside a Latin letter.
_JOINERS = re.compile("(?<![^ -~])[\u200c\u200d]+|[\u200c\u200d](?![^ -~])")

# Struck-out text is left marked, so that it is asked about.
_TAGS = re.compile(
    r"\[/?(?:[biu]|center|centre|code|colou?r|font|indent|left|list|[ou]l|quote|size|spoiler|url|h[1-6])"
    r"(?:=[^\[\]]{0,200})?\]|\[/(?:\*|li)\]|</?(?:[biu]|strong|em)>|^<p>|<(?:/p|br ?/?)>$",
    re.IGNORECASE,
)
_LIST_TAGS = re.compile(r"\[(/?)(?:list|[ou]l|indent)(?:=[^\[\]]{0,200})?\]", re.IGNORECASE)
_ESCAPE_OR_EMPHASIS = re.compile(
    r"\\([\[\]\\*_#`<>()|~&!+-])|(?<=\d)(\*)(?=\d)|(?<=\d)\\(?=\.)|`+"
    r"|(?P<opens>\*\*+|(?<![\w*])(?:__+|[*_]+(?=[^\s\d*_])))|(?P<closes>(?<=[^\s*_])[*_]+(?![\w*]))"
)
_WRAPPED = re.compile(r"([*_])(\d[^*_]*)\1")
_SUB_BULLETS = "◦○▫□§\uf0a7"
# Arrows, shapes, dingbats and emoji.
_PICTURES = "\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
_BULLET = re.compile(
    rf"(?P<number>\d{{1,3}}(?:\)|\.(?![\d.]))|[a-z][.)](?=\s)|[①-⒛❶-➓])\s*"
    rf"|(?P<sub>[{_SUB_BULLETS}]|o(?=\t))\s*"
    rf"|(?:-#(?=\s)|[-=]+>|[-‐-―−•‣⁃∙·・»\uf0b7]|[{_PICTURES}][{_PICTURES}\u200d]*"
    r"|[*+.](?=\s)|\+(?=[^\W\d])|\[(?:\*|li)\])\s*(?:\[[ x]\]\s)?"
)
_RULE_MARKS = " \t=-‐‑‒–—―_*~+.·•|:`─━═"
_COMMENT = re.compile(r"(?<!\\)#")
# Discord shows a line that starts with `-# ` in small print. It is no comment.
_SMALL_PRINT = re.compile(r"[\s>]*-# ")
_QUOTED = re.compile(r">(?: ?>)* ?")
# `Samurai #2: Spear` numbers a unit; as a comment it would lose the spears.
_LABEL = re.compile(r"#\d{1,12}\b\s{0,3}\S")
_ALL_IN_BRACKETS = re.compile(r"\(([^\W\d][^()]*)\)")
_MAX_BULLETS = 64


class Role(Enum):
    """What a line is for, as far as its layout can tell without the rulebook."""

    # No mark says what it is, so the rulebook's names decide.
    UNMARKED = auto()
    # `Points: 2000` and the like.
    HEADER = auto()
    TITLE = auto()
    # One term of an app's header: the faction, the force, or something that the whole army takes.
    TERM = auto()
    FORCE = auto()
    HEADING = auto()
    UNIT = auto()
    # The models and options of the unit above.
    DETAIL = auto()
    # What an app prints that buys nothing: its footer, stats and special rules.
    NOTE = auto()


@define
class RosterLine:
    """One line without its markup. `text` is empty for a blank line, a comment, or a `rule` such as `=====`.

    `bullet` is the last one, as written. `rank` is 0 with no bullet, and grows as the bullet looks more
    subordinate: `1.`, then `•`, then `◦`. `framed` is `++ Like this ++`. `lists` says how many forum `[list]`
    tags the line has opened, less those it has closed: before its text, and by its end.

    A layout sets the rest. `level` is how deep a detail is nested in its unit, or a force or heading in
    the main force. `book` is the rulebook that a force is said to be from.
    """

    number: int
    text: str = ""
    indent: int = 0
    rank: int = 0
    framed: bool = False
    rule: str = ""
    comment: str = ""
    bullet: str = ""
    lists: tuple[int, int] = (0, 0)
    role: Role = Role.UNMARKED
    level: int = 0
    book: str = ""


def split_lines(text: str) -> list[str]:
    if "\r" in text or not text.isascii():
        text = LINE_BREAK.sub("\n", text)
    return text.split("\n")


def plain_characters(text: str) -> str:
    """The text with ordinary spaces and signs for their variants, and without invisible characters."""
    return text if text.isascii() else _JOINERS.sub("", text.translate(_PLAIN_CHARACTERS))


def strip_markup(raw: str, number: int, in_name: Callable[[str, int], bool] | None = None) -> RosterLine:
    """`in_name` tells whether the `#` at some place in a text is part of a name."""
    text, line = plain_characters(raw), RosterLine(number)
    if "[" in text or "<" in text:
        text = _without_tags(text, line)
    if "#" in text:
        text, line.comment = _without_comment(text, in_name)
    if quoted := _QUOTED.match(text):
        text = text[quoted.end() :]
    body = text.lstrip()
    line.indent = len(text[: len(text) - len(body)].expandtabs(4))
    body = body.rstrip()
    if not body.strip(_RULE_MARKS):
        line.rule = body
        return line
    if not body[0].isalpha() or body[1:2] in ".)\t":
        body = _without_bullets(_without_frame(body, line), line)
    if "*" in body or "_" in body or "`" in body or "\\" in body:
        body = _without_bullets(_without_frame(without_emphasis(body), line), line)
    if found := _ALL_IN_BRACKETS.fullmatch(body):
        # Some apps put a unit's options in brackets on the line below it.
        body, line.rank = found[1], line.rank + 2
    line.text = body
    return line


def without_emphasis(text: str) -> str:
    if wrapped := _WRAPPED.match(text):
        text = wrapped[2] + text[wrapped.end() :]
    opened = False

    def kept(found: re.Match[str]) -> str:
        # A star that closes nothing may be part of a name.
        nonlocal opened
        opened |= bool(found["opens"])
        return found[1] or found[2] or (found["closes"] if found["closes"] and not opened else "")

    return _ESCAPE_OR_EMPHASIS.sub(kept, text).strip()


def _without_tags(text: str, line: RosterLine) -> str:
    start, before, after = 0, 0, 0
    while tag := _TAGS.match(text, start + (text[start : start + 1] == " ")):
        start = tag.end()
    for tag in _LIST_TAGS.finditer(text):
        after += -1 if tag[1] else 1
        before = after if tag.start() < start else before
    line.lists = before, after
    # With nothing to close it, the `[U]` of `Ogre [U]` is no tag.
    closed = "[/" in text or "</" in text
    bare = _TAGS.sub(lambda tag: "" if closed or len(tag[0]) != 3 or tag.start() <= start else tag[0], text)
    line.comment = "" if bare.strip() else text
    return bare


def _without_comment(text: str, in_name: Callable[[str, int], bool] | None) -> tuple[str, str]:
    indent = len(text) - len(text.lstrip())
    small_print = _SMALL_PRINT.match(text)
    for found in _COMMENT.finditer(text, small_print.end() if small_print else 0):
        at = found.start()
        # Small print may have been joined to the line above it.
        if text.startswith("-# (", at - 1):
            continue
        if at == indent or not (_LABEL.match(text, at) or (in_name and in_name(text, at))):
            return text[:at], text[at:]
    return text, ""


def _without_frame(text: str, line: RosterLine) -> str:
    mark = text[:1]
    if mark and mark in "+=-—|" and text.endswith(mark) and (mark not in "-—" or text[1:2] == mark):
        line.framed = mark != "|"
        return text.strip(mark).strip()
    return text


def _without_bullets(text: str, line: RosterLine) -> str:
    at = 0
    while line.rank < _MAX_BULLETS and (bullet := _BULLET.match(text, at)) and bullet.end() < len(text):
        if bullet["number"] and line.rank:
            break
        line.rank += 1 if bullet["number"] else 3 if bullet["sub"] else 2
        at, line.bullet = bullet.end(), bullet[0]
    return text[at:].lstrip()
