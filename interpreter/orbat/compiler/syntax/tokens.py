"""Cuts a statement into words. Letter case tells a name from a keyword, in any script."""

import re
import unicodedata
from collections.abc import Iterator

from attrs import frozen

from orbat.base import limits
from orbat.base.problems import Problem
from orbat.base.spans import Source, Span

STRING = r'"(?:[^"\\\n]|\\.)*"|[“„](?:[^“”\\\n]|\\.)*[”“]|“[^"”\n]*"|"[^"”\n]*”'
_SIGNS = '≤≥≠×−–<>=!*/%:,()+"“”„#|;.?&$@^~`{}\\[\\]\\\\'
_PIECE = re.compile(
    rf"""(?P<gap>\s+|\#.*)
      | (?P<STRING>{STRING})
      | (?P<NUMBER>[0-9]+(?:\.[0-9]+)?)
      | (?P<word>[^\W\d_][^\s{_SIGNS}]*)
      | (?P<sign><=|>=|!=|.)""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(rf"[^\S\n]+([^\W\d_][^\s{_SIGNS}]*)")
_SPELLINGS = {"<=": "≤", ">=": "≥", "!=": "≠", "*": "×", "−": "-", "–": "-"}
_DIMENSIONS = {"point": "points", "model": "models", "unit": "units"}
_PHRASES = {"per": "model", "sum": "of", "copies": "of"}
_RUN_ON = re.compile(r"[-–−][0-9]|,[0-9]{3}(?![0-9])")


@frozen(slots=False)
class Word:
    """`sort` is NAME, STRING, NUMBER, `word` for one in lower case, or `sign`."""

    sort: str
    text: str
    span: Span


class Misread(Exception):
    """Ends the reading of one statement."""

    def __init__(self, span: Span, message: str, hint: str = "", code: str = "syntax") -> None:
        self.problem = Problem(code, message, span, hint)


def words(statement: Span) -> Iterator[Word]:
    source, position, after_number = statement.source, statement.start, False
    while piece := _PIECE.match(source.text, position, statement.end):
        sort, text, start, position = piece.lastgroup or "", piece[0], piece.start(), piece.end()
        if sort == "gap":
            continue
        if sort == "word":
            sort, text, position = _word(source, text, start, statement.end)
            text = _DIMENSIONS.get(text, text) if after_number else text
        elif sort == "STRING":
            text = unquoted(text)
        elif sort == "NUMBER":
            _check_number(Span(source, start, position))
        else:
            text = _SPELLINGS.get(text, text)
        after_number = sort == "NUMBER"
        yield Word(sort, text, Span(source, start, position))


def unquoted(string: str) -> str:
    return re.sub(r'\\(["\\“”])', r"\1", string[1:-1])


def is_plain_name(text: str) -> bool:
    """Whether a name can be written without quotes because each of its words starts with a capital."""
    try:
        found = list(words(Span(Source("", text), 0, len(text))))
    except Misread:
        return False
    return len(found) == 1 and (found[0].sort, found[0].text) == ("NAME", text)


def _word(source: Source, first: str, start: int, stop: int) -> tuple[str, str, int]:
    end = start + len(first)
    following = _NEXT_WORD.match(source.text, end, stop)
    if first[0].islower():
        if following and _PHRASES.get(first) == following[1]:
            return "word", f"{first} {following[1]}", following.end()
        return "word", first, end
    while following and not following[1][0].islower():
        end = following.end()
        following = _NEXT_WORD.match(source.text, end, stop)
    return "NAME", unicodedata.normalize("NFC", " ".join(source.text[start:end].split())), end


def _check_number(number: Span) -> None:
    if len(number.text.replace(".", "")) > limits.DIGITS:
        raise Misread(number, f"A number may have at most {limits.DIGITS} digits.", code="too-big")
    if not (run_on := _RUN_ON.match(number.source.text, number.end)):
        return
    whole = Span(number.source, number.start, run_on.end())
    if run_on[0].startswith(","):
        hint = "Write thousands without one, as in 1000. In a list, put a space after the comma."
        raise Misread(whole, "This number has a comma in it.", hint)
    hint = "Write a range with `to`, as in `0 to 1`. A minus needs a space on each side."
    raise Misread(whole, "This could be a range or a subtraction.", hint)
