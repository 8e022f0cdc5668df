"""Works out the line that an author meant, from one that is written as people commonly get it wrong."""

import re
from collections.abc import Callable
from typing import NamedTuple

from orbat.compiler.syntax.keywords import KEYWORDS
from orbat.compiler.syntax.tokens import STRING

# One line may have several slips, as in `Cost: 8 pts each`.
_MAX_SLIPS = 4
_LONGEST_LINE = 300
_NUMBER = r"\d+(?:\.\d+)?"
_MINIMUM, _MAXIMUM = r"[Mm]in(?:imum)?\.?:?\s*", r"[Mm]ax(?:imum)?\.?:?\s*"
_SIZE = r"(?:unit size|[Ss]ize):?\s*"
_OFFER = r"^(?:each model )?(?:may|must) (?:take|swap) "
_CLAUSE_WORDS = "cost|aka|is|in|has|limit|profile|note|say|source|brings|default|category|stat|ban|take"
_QUOTED = re.compile(STRING)
# Stands for text in quotes, which is the author's own and has no slips.
_MASK = "\0"
_RULE = rf"^((?:replace )?(?:rule|advice) {_MASK}(?: in each force)?: )"
_BOUND = r"at (?:most|least) \d+"
_NAME = rf"(?:{_MASK}|[A-Z][\w'-]*(?: [A-Z][\w'-]*)*)"


class _Slip(NamedTuple):
    """A pattern, and each thing that it can have been meant as."""

    pattern: str
    meant: tuple[str | Callable[[re.Match[str]], str], ...]


def _size_rule(test: str) -> str:
    return f'rule "Unit size": {test} models'


def _shared_slot(slots: re.Match[str]) -> str:
    return slots[0].replace(" or 1 ", " or ")


_SLIPS = (
    _Slip(r"^(?://+|--|;+|/\*+)\s*(.*?)\s*(?:\*+/)?$", (r"# \1",)),
    _Slip(r"\s+(?://+|--|/\*+)\s*(.*?)\s*(?:\*+/)?$", (r"  # \1",)),
    _Slip(r"\s*[;.:]$", ("",)),
    _Slip(rf"\b({_CLAUSE_WORDS})\s*[:=]\s*", (r"\1 ",)),
    _Slip(r"^(?:costs|price|points)\b:?\s*", ("cost ",)),
    _Slip(r"^can (take|swap)\b", (r"may \1",)),
    _Slip(r"^(?:may|can) (?:have|buy)\b", ("may take",)),
    _Slip(r"^must (?:have|buy)\b", ("must take",)),
    _Slip(r"(?<=\d)\s*(?:pts?\.?|Points?)(?!\w)", (" points",)),
    _Slip(r"^(cost .*?)\s+each\b", (r"\1 per model", r"\1")),
    _Slip(r"^(cost .*?)\s*(?:\ba model|\bper figure|/\s*model)\b", (r"\1 per model",)),
    _Slip(rf"^cost \+\s*({_NUMBER}%)$", (r"cost usual + \1 of usual",)),
    _Slip(r"^cost \+\s*", ("cost ", "cost usual + ")),
    _Slip(rf"({_OFFER}.*?)\s*\(\s*\+?({_NUMBER}(?: points?)?)\s*\)", (r"\1 at \2",)),
    _Slip(rf"({_OFFER}.*?)\s*(?:\b(?:for|at) \+?|\+)\s*({_NUMBER} points?)", (r"\1 at \2",)),
    _Slip(rf"({_OFFER}.*?)\s*\+\s*({_NUMBER})(?=,|$)", (r"\1 at \2 points",)),
    _Slip(rf"({_OFFER}one) (?=[A-Z{_MASK}])", (r"\1 of ",)),
    _Slip(r"^(?:size )?([A-Z]\w* \(\d+\)):? (?=\d)", (r"size \1: ",)),
    _Slip(r"^(?:[Ee]ach|[Ee]very|[Aa]n?) (?=\D.* unlocks )", ("",)),
    _Slip(r"( unlocks .*?),? and (?=\d)", (r"\1, ",)),
    _Slip(r"(?:(?<= unlocks )|(?<=, ))1 [^,]* or 1 [^,]*", (_shared_slot,)),
    _Slip(r"^(profile .*?\w) (D\d+)(?=,|$)", (r'\1 "\2"',)),
    _Slip(r"^(?:limit )?0\s*[-–]\s*(\d+)", (r"limit \1",)),
    _Slip(rf"^{_SIZE}(\d+)\s*(?:[-–]|to)\s*(\d+)(?: models)?$", (_size_rule(r"\1 models ≤ unit ≤ \2"),)),
    _Slip(rf"^{_SIZE}(\d+)\+(?: models)?$", (_size_rule(r"unit at least \1"),)),
    _Slip(r"^(limit .*?|(?:may|must) take )(\d+)[-–](\d+)", (r"\1\2 to \3",)),
    _Slip(r"^limit (\d+)\+$", (r"limit at least \1",)),
    _Slip(rf"^{_MINIMUM}(\d+) models$", (_size_rule(r"unit at least \1"),)),
    _Slip(rf"^{_MAXIMUM}(\d+) models$", (_size_rule(r"unit at most \1"),)),
    _Slip(rf"^{_MINIMUM}(\d+)$", (_size_rule(r"unit at least \1"), r"limit at least \1")),
    _Slip(rf"^{_MAXIMUM}(\d+)$", (_size_rule(r"unit at most \1"), r"limit at most \1")),
    _Slip(rf"^{_MINIMUM}(?=\d+ per )", ("limit at least ",)),
    _Slip(rf"^{_MAXIMUM}(?=\d+ per )", ("limit at most ",)),
    _Slip(r" (?:(?:must|may|should) be|is|are) (?=at (?:most|least)\b)", (" ",)),
    _Slip(r" (?:max(?:imum)?|no more than|(?<!take )(?<!swap )up to) (?=\d)", (" at most ",)),
    _Slip(r" (?:min(?:imum)?|no (?:less|fewer) than) (?=\d)", (" at least ",)),
    _Slip(r" (?:exactly|==) ", (" = ",)),
    _Slip(rf"{_RULE}({_BOUND}) of (?:each|any|the same) unit$", (r"\1each unit in army: copies of unit \2",)),
    _Slip(rf"{_RULE}({_BOUND}) units? (with .*)$", (r"\1any unit \3 \2",)),
    _Slip(rf"{_RULE}({_BOUND}(?:%| points| models| units)?) (?:of )?({_NAME})$", (r"\1\3 \2",)),
    _Slip(rf"{_RULE}(?:each|every) unit ({_BOUND}.*)$", (r"\1each unit in army: unit \2",)),
    _Slip(
        rf"{_RULE}(?:each|every) ({_NAME}) ({_BOUND}(?:%| points| models))$",
        (r"\1each unit in \2: unit \3",),
    ),
    _Slip(rf"^(?:[Nn]o|[Ff]orbid|[Bb]anned:?) (?={_NAME}(?:, {_NAME})*$)", ("ban ",)),
    _Slip(rf"^((?:ban|amend|may not take) (?:{_NAME}, )*{_NAME}),? (?:and|or) (?={_NAME}$)", (r"\1, ",)),
    _Slip(rf"^limit ({_NAME}):? (\d+)$", (r'rule "Limit": \1 at most \2',)),
    _Slip(r"( (?:at most|at least|[≤≥=<>]) \d+)\+$", (r"\1",)),
    _Slip(rf"{_RULE}no ({_NAME}(?: in {_NAME})?)$", (r"\1count of \2 = 0",)),
)


def lines_meant(line: str, is_right: Callable[[str], bool]) -> list[str]:
    """The lines that are right once the slips in this one are mended. Empty if there is no such line."""
    if len(line) > _LONGEST_LINE or "\n" in line or _MASK in line:
        return []
    quoted, line = _QUOTED.findall(line), _QUOTED.sub(_MASK, line)
    first = re.split(r"\W", line)[0]
    is_capitalised = first.istitle() and first.lower() in KEYWORDS
    attempts = [line[0].lower() + line[1:] if is_capitalised else line]
    for _ in range(_MAX_SLIPS):
        attempts = [mended for each in attempts for mended in _with_one_mended(each)]
        lines = (_unmasked(each.strip(), quoted) for each in attempts if each.strip())
        if right := list(filter(is_right, lines)):
            return right
    return []


def _with_one_mended(line: str) -> list[str]:
    for slip in _SLIPS:
        mended = [re.sub(slip.pattern, each, line) for each in slip.meant]
        if line not in mended:
            return mended
    return []


def _unmasked(line: str, quoted: list[str]) -> str:
    for text in quoted:
        line = line.replace(_MASK, text, 1)
    return line
