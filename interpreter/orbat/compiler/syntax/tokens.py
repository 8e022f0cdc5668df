"""Cuts a statement into tokens. Letter case tells a name from a keyword, in any script."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal

from attrs import frozen

from orbat.base import limits
from orbat.base.problems import Problem
from orbat.base.spans import Source, Span

STRING = r'"(?:[^"\\\n]|\\.)*"|[“„](?:[^“”\\\n]|\\.)*[”“]|“[^"”\n]*"|"[^"”\n]*”'
# The characters that end a word, escaped for use in a regular expression's character class.
SIGNS = '≤≥≠×−–<>=!*/%:,()+"“”„#|;.?&$@^~`{}\\[\\]\\\\'
_PIECE = re.compile(
    rf"""(?P<gap>\s+|\#.*)
      | (?P<STRING>{STRING})
      | (?P<NUMBER>[0-9]+(?:\.[0-9]+)?)
      | (?P<word>[^\W\d_][^\s{SIGNS}]*)
      | (?P<sign><=|>=|!=|.)""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(rf"[^\S\n]+([^\W\d_][^\s{SIGNS}]*)")
_SPELLINGS = {"<=": "≤", ">=": "≥", "!=": "≠", "*": "×", "−": "-", "–": "-"}
# After a number, the singular means the same as the plural: `1 point`.
_PLURALS = {"point": "points", "model": "models", "unit": "units"}
# Pairs of words that make one token.
_PHRASES = {"per": "model", "sum": "of", "copies": "of"}
_RUN_ON = re.compile(r"[-–−][0-9]|,[0-9]{3}(?![0-9])")

# A `word` starts in lower case, so it may be a keyword. A `sign` is punctuation or an operator.
TokenSort = Literal["NAME", "STRING", "NUMBER", "word", "sign", "UNLOCK_LINE"]


@frozen(slots=False)
class SourceToken:
    sort: TokenSort
    text: str
    span: Span


class ParseError(Exception):
    """A mistake that ends the parsing of one statement."""

    def __init__(self, span: Span, message: str, hint: str = "", code: str = "syntax") -> None:
        self.problem = Problem(code, message, span, hint)


def tokenize(statement: Span) -> Iterator[SourceToken]:
    source, position, after_number = statement.source, statement.start, False
    while piece := _PIECE.match(source.text, position, statement.end):
        sort: TokenSort
        text, start, position = piece[0], piece.start(), piece.end()
        match piece.lastgroup:
            case "gap":
                continue
            case "word":
                sort, text, position = _word_or_name(source, text, start, statement.end)
                text = _PLURALS.get(text, text) if after_number else text
            case "STRING":
                sort, text = "STRING", unquoted(text)
            case "NUMBER":
                sort = "NUMBER"
                _check_number(Span(source, start, position))
            case _:
                sort, text = "sign", _SPELLINGS.get(text, text)
        after_number = sort == "NUMBER"
        yield SourceToken(sort, text, Span(source, start, position))


def unquoted(string: str) -> str:
    return re.sub(r'\\(["\\“”])', r"\1", string[1:-1])


def is_plain_name(text: str) -> bool:
    """Whether a name can be written without quotes because each of its words starts with a capital."""
    try:
        found = list(tokenize(Span(Source("", text), 0, len(text))))
    except ParseError:
        return False
    return len(found) == 1 and (found[0].sort, found[0].text) == ("NAME", text)


def _word_or_name(source: Source, first: str, start: int, stop: int) -> tuple[TokenSort, str, int]:
    """The token's sort, text and end. A name goes on until a word starts in lower case."""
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


def check_digits(number: Span) -> None:
    if sum(map(str.isdecimal, number.text)) > limits.DIGITS:
        raise ParseError(number, f"A number may have at most {limits.DIGITS} digits.", code="too-big")


def _check_number(number: Span) -> None:
    """Refuses `1,000` and `2-3`, which could each be read in two ways."""
    check_digits(number)
    if not (run_on := _RUN_ON.match(number.source.text, number.end)):
        return
    whole = Span(number.source, number.start, run_on.end())
    if run_on[0].startswith(","):
        hint = "Write thousands without one, as in 1000. In a list, put a space after the comma."
        raise ParseError(whole, "This number has a comma in it.", hint)
    hint = "Write a range with `to`, as in `0 to 1`. A minus needs a space on each side."
    raise ParseError(whole, "This could be a range or a subtraction.", hint)
