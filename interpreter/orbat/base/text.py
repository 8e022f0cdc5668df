"""How names are compared, suggested and listed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_TYPOGRAPHY = str.maketrans("’‘ʼ`´“”„‐‑", "'''''\"\"\"--", "\u00ad\u200b\ufeff\u2060\u200e\u200f")
_CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_LIST = 12

# A roster's header has these keys, so no setting may.
HEADER_KEYS = ("army", "rulebook", "house rules", "points")
LINE_BREAK = re.compile("\r\n?|[\x85\u2028\u2029]")


def fold(name: str) -> str:
    """The form in which two spellings of one name are equal."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name.translate(_TYPOGRAPHY))
    return " ".join(name.casefold().split())


def nearest(name: str, known: Iterable[str], maximum: int = 1) -> list[str]:
    """The known names that `name` may be a misspelling of, best first."""
    from difflib import get_close_matches

    by_folded = {fold(candidate): candidate for candidate in known}
    return [by_folded[match] for match in get_close_matches(fold(name)[:100], by_folded, maximum, 0.65)]


def did_you_mean(name: str, known: Iterable[str]) -> str:
    return suggesting(nearest(name, known))


def suggesting(meant: Sequence[str], form: str = "{}") -> str:
    """`Did you mean A or B?`, with each written in the given form. Empty if there are none."""
    return f"Did you mean {listed(map(form.format, meant), 'or')}?" if meant else ""


def listed(words: Iterable[str], last: str = "and") -> str:
    """`A, B and C`, cut short if there are many."""
    words = list(words)
    if len(words) > _LONGEST_LIST:
        words[_LONGEST_LIST - 1 :] = [f"{len(words) - _LONGEST_LIST + 1} more"]
    return joined(words, last)


def joined(words: Sequence[str], last: str) -> str:
    """`A, B and C`, with all of them, however many."""
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[:1].lower() in "aeio" else f"a {noun}"


def printable(line: str) -> str:
    """One line of a user's text with nothing in it that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", line)
