"""What stands around a line's words, exactly as typed, so that the words can be changed and the rest kept."""

import re

from attrs import frozen

from orbat.roster.lines import strip_markup
from orbat.roster.matching import Matcher

_BLOCK = r"(?:list|[ou]l|li|\*|indent|quote|code|spoiler|center|centre)(?:=[^\[\]]*)?\]"
_LEAD = re.compile(rf"[\s>]*(?:\[{_BLOCK}\s*)*", re.IGNORECASE)
_CLOSING = re.compile(rf"\[/?{_BLOCK}|<br ?/?>", re.IGNORECASE)


@frozen
class Decoration:
    """A line is its `lead` of spaces and bullets, its `body`, and a `tail` of closing tags and comment."""

    lead: str
    body: str
    tail: str
    comment: str


def decoration_of(raw: str, matcher: Matcher) -> Decoration:
    line = strip_markup(raw, 0, matcher.in_name)
    before = raw.rsplit("#", line.comment.count("#"))[0] if line.comment.startswith("#") else raw
    end = len(before.rstrip())
    while tag := next((each for each in _CLOSING.finditer(raw, 0, end) if each.end() == end), None):
        end = len(raw[: tag.start()].rstrip())
    lead = _LEAD.match(raw)
    start = lead.end() if lead else 0
    if line.bullet and (at := raw.find(line.bullet)) >= 0:
        start = max(start, at + len(line.bullet))
    return Decoration(raw[:start], raw[start:end], raw[end:], raw[len(before) :])
