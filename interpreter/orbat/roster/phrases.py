"""Cuts a line into names, counts and prices, and notes which name each one follows.

`9 Samurai: Spear, Champion (Charm)` has four names, with Charm inside Champion. The longest known name wins
over a comma, a bracket or `and`, so `Sword and Shield` may be one name.
"""

from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple, TypeVar

from attrs import define, field

from orbat.base import limits
from orbat.engine.entries import Option
from orbat.roster.counts_and_prices import POINT_WORDS, WrittenCount, WrittenPrice, amount, count_at, price_at
from orbat.roster.matching import Matcher, Route
from orbat.roster.names import NameIndex, NameMatch
from orbat.roster.questions import UnclearError, not_understood, quoted
from orbat.roster.tokens import BOUNDARIES, CLOSERS, END, LEADER, OWNING, SEPARATORS, Tokens

T = TypeVar("T", bound=Hashable)

_ARTICLES = ("a", "an", "the")
_BEFORE_NAME = frozenset({*_ARTICLES, "x", "unit"})
_AFTER_NUMBER = POINT_WORDS | {"x"}
_MAX_COUNTS = 3
_JOINING_WORDS = ("and", "with", "on")
_COLUMN_SIGNS = (",", ";", "|")


class Link(Enum):
    """How a name is tied to the one that it follows."""

    # In its brackets, after its colon or indented under it.
    INSIDE = auto()
    # After `with` or `on`: for that one if it may take it.
    WITH = auto()
    # On a bulleted line below it.
    BULLET = auto()
    # After a comma or `and`: for that one, or for whatever holds it.
    EITHER = auto()


@define(eq=False)
class NameMention:
    """One name as it was written, with the routes that it may stand for, each with its distance.

    The first `in_front` of its counts stand before it. `text` is empty in `3 with Fangs`, which is three
    models. A `label` has a colon after it, and a `gloss` stands in round brackets.
    """

    text: str
    line: int
    routes: dict[Route, int] = field(factory=dict)
    counts: list[WrittenCount] = field(factory=list)
    in_front: int = 0
    price: WrittenPrice | None = None
    parent: "NameMention | None" = None
    link: Link = Link.INSIDE
    inner: list["NameMention"] = field(factory=list)
    label: bool = False
    gloss: bool = False

    @property
    def count(self) -> int | None:
        return self.counts[-1].number if self.counts else None

    def adopt(self, inner: "NameMention", link: Link) -> None:
        inner.parent, inner.link = self, link
        self.inner.append(inner)


class NameStart(NamedTuple):
    """A token at which a name may begin, and the counts before it."""

    start: int
    counts: list[WrittenCount]


def openings(tokens: Tokens, at: int) -> list[NameStart]:
    """Where a name may begin. A number is tried as part of a name before it is taken for a count."""
    found, counts = [NameStart(at, [])], list[WrittenCount]()
    if tokens.keys[at].isalpha() and tokens.keys[at] not in _BEFORE_NAME:
        return found
    for _ in range(_MAX_COUNTS):
        if count := count_at(tokens, at, in_front=True):
            if count.end == at + 2 and tokens.keys[at] != "x":
                # The x of `2 X Wings` or the Strong of `5 Strong Men` may begin the name.
                found.append(NameStart(at + 1, [*counts, WrittenCount(count.number, False, at + 1)]))
            at, counts = count.end, [*counts, count]
        elif tokens.keys[at] in _ARTICLES:
            at += 1
        elif tokens.keys[at : at + 2] == ["unit", "of"]:
            at += 2
        else:
            break
        found.append(NameStart(at, counts))
    return found


def first_name(
    names: NameIndex[T], tokens: Tokens, starts: list[NameStart]
) -> tuple[NameStart, NameMatch[T]] | None:
    for opening in starts:
        if found := names.longest(tokens, opening.start):
            return opening, found
    opening = starts[-1]
    for end in possible_ends(tokens, opening.start):
        if found := names.reordered(tokens, opening.start, end):
            return opening, found
    return None


def possible_ends(tokens: Tokens, at: int) -> list[int]:
    """Where a name that is not spelt as in the rulebook might stop, furthest first."""
    ends, depth = list[int](), 0
    for end in range(at + 1, min(tokens.count, at + 20) + 1):
        key = tokens.keys[end - 1]
        depth += (key in CLOSERS) - (key in CLOSERS.values())
        if depth < 0 or len(ends) > 5:
            break
        if not depth and key not in SEPARATORS and tokens.may_end_name(end):
            ends.append(end)
    return ends[::-1]


def name_end(tokens: Tokens, at: int) -> int:
    """Where a name that the rulebook does not know seems to stop."""
    keys, end = tokens.keys, at
    while keys[end] not in BOUNDARIES and (end == at or "\t" not in tokens.gap_before(end)):
        end += 1
    while end > at and (keys[end - 1][0].isdecimal() or (end > at + 1 and keys[end - 1] in _AFTER_NUMBER)):
        end -= 1
    return end


def mention_with_counts(tokens: Tokens, line: int, opening: NameStart, end: int) -> tuple[NameMention, int]:
    """The name from the opening to `end`, with the counts on both sides, and the token after those."""
    counts, keys, at = list(opening.counts), tokens.keys, end
    while len(counts) < _MAX_COUNTS and (count := _count_after(tokens, at, first=not counts)):
        at = count.end
        counts.append(count)
        # `3x15` is three times fifteen.
        if count.times and keys[at - 1] == "x" and keys[at].isdecimal() and not tokens.gap_before(at):
            counts.append(WrittenCount(int(keys[at]), False, at := at + 1, sure=False))
    return NameMention(tokens.written(opening.start, end), line, {}, counts, len(opening.counts)), at


def _count_after(tokens: Tokens, at: int, first: bool) -> WrittenCount | None:
    keys = tokens.keys
    if keys[at] == END:
        return None
    if count := count_at(tokens, at, in_front=False):
        return count
    if not first:
        return None
    # `Samurai, 30 models`
    if keys[at] in (",", ":") and (count := count_at(tokens, at + 1, in_front=False)):
        return count if keys[at + 1] != "(" and not count.times and keys[count.end] in BOUNDARIES else None
    # A spreadsheet's row, where a number with a further column after it is likely the count.
    start = at + (keys[at] in (*_COLUMN_SIGNS, LEADER))
    if keys[start].isdecimal() and (start > at or "\t" in tokens.gap_before(start)):
        after = start + 1 + (keys[start + 1] in _COLUMN_SIGNS)
        is_column = after > start + 1 or "\t" in tokens.gap_before(after)
        if is_column and keys[after] != END and (amount(keys[after]) is not None or start == at):
            return WrittenCount(int(keys[start]), False, after, sure=False)
    return None


@define
class _Attachment:
    """What the next name is tied to. `closer` ends a bracket, and `used` is whether a name has followed."""

    mention: NameMention
    link: Link
    closer: str = ""
    used: bool = False


class PhraseParser:
    """Cuts the lines of one unit into phrases, by its own names and all those that may stand in it."""

    def __init__(self, matcher: Matcher, unit: Option) -> None:
        self._matcher, self._unit, self._currencies = matcher, unit, matcher.currencies
        self._own = matcher.own(unit)

    @property
    def _names(self) -> NameIndex[Route]:
        """They are slow to list for an imported unit, and a line with no options needs none."""
        return self._matcher.inside(self._unit.compiled)

    def detail(self, tokens: Tokens, at: int, line: int, parent: NameMention, link: Link) -> NameMention:
        """Reads a line under the unit, and gives its first name."""
        first, at = self._mention(tokens, at, line)
        parent.adopt(first, link)
        self.rest(tokens, at, first, Link.EITHER)
        return first

    def rest(self, tokens: Tokens, at: int, head: NameMention, link: Link = Link.INSIDE) -> None:
        """Reads what follows the line's first name. `link` is for names that only a comma ties to it."""
        keys, owners = tokens.keys, [_Attachment(head, link)]
        last, parts_priced, after_name = head, False, at if head.text else -1
        while (key := keys[at]) != END:
            # A name may begin like a price or a sign: `10 Point Harness`, `+1 Attack`, `On Foot`.
            is_word = key not in BOUNDARIES and not key[0].isdecimal()
            if is_word or (key not in (",", ":", *CLOSERS) and self._names.longest(tokens, at)):
                key = ""
            elif price := price_at(tokens, at, self._currencies):
                # In `@ 9.5 = 285` the first figure is for one model.
                if tokens.written(at, at + 1) != "@" or not price_at(tokens, price.end, self._currencies):
                    ends_line = keys[price.end] == END and not parts_priced
                    parts_priced |= _give_price(price, head, last, ends_line) is not head
                at = price.end
                continue
            if key in CLOSERS:
                _open(owners, _Attachment(last, Link.INSIDE, CLOSERS[key]))
            elif key in CLOSERS.values():
                last = _close(owners, key)
            elif key in OWNING and keys[at + 1] != "foot":
                _attach_to_last(owners, last, head, key)
            elif key not in SEPARATORS or key in OWNING:
                follows_bracket = keys[at - 1] in CLOSERS.values() and keys[at] not in OWNING
                follows_name = at == after_name or follows_bracket
                last, at = self._mention(tokens, at, head.line)
                if follows_name and last.text and not last.routes:
                    advice = f"Give {quoted(last.text)} a line of its own."
                    raise UnclearError(f"Have two lines run together? {advice}")
                after_name = at
                owner = owners[-1]
                is_later = owner.used and owner.link is Link.WITH and owner.mention is not head
                owner.mention.adopt(last, Link.EITHER if is_later else owner.link)
                owner.used, last.gloss = True, owner.closer == ")"
                continue
            at += 1
        if any(owner.closer for owner in owners):
            raise UnclearError("A bracket on this line is never closed. Where should it end?")

    def _mention(self, tokens: Tokens, at: int, line: int) -> tuple[NameMention, int]:
        starts, keys = openings(tokens, at), tokens.keys
        known = first_name(self._names, tokens, starts)
        own = None if known and known[1].end == tokens.count else first_name(self._own, tokens, starts)
        if known and not (own and own[1].end > known[1].end):
            mention, end = mention_with_counts(tokens, line, known[0], known[1].end)
            mention.routes = known[1].meanings
            return mention, end
        opening = own[0] if own else starts[-1]
        if opening.counts and keys[opening.start] == "with":
            return NameMention("", line, {}, opening.counts, len(opening.counts)), opening.start
        end = own[1].end if own else self._unknown_end(tokens, opening.start)
        if end == opening.start or keys[opening.start] in POINT_WORDS:
            raise not_understood(tokens.written(at, max(end, name_end(tokens, at), opening.start + 1)))
        return mention_with_counts(tokens, line, opening, end)

    def _unknown_end(self, tokens: Tokens, at: int) -> int:
        """An unknown name runs on over `and`, unless a known one follows."""
        keys = tokens.keys
        end = name_end(tokens, at + (keys[at] == "on"))
        while end > at and keys[end] in _JOINING_WORDS:
            further = name_end(tokens, end + 1)
            if further == end + 1 or first_name(self._names, tokens, openings(tokens, end + 1)):
                break
            end = further
        # The 4 of `Level 4` is too small for a price, and a count would stand in front.
        if end > at and len(keys[end]) == 1 and keys[end].isdecimal() and keys[end + 1] in BOUNDARIES:
            end += 1
        # A chariot's armour is written as just `4+`.
        is_roll = keys[at - 1].isdecimal() and keys[at] == "+" and not tokens.gap_before(at)
        return at + 1 if end == at and is_roll else end


def _attach_to_last(owners: list[_Attachment], last: NameMention, head: NameMention, word: str) -> None:
    """After `:`, `with` or `on`, the names that follow are for the last one."""
    last.label |= word == ":"
    if last is not owners[-1].mention:
        _open(owners, _Attachment(last, Link.WITH))
    elif word == ":":
        owners[-1].link = Link.INSIDE
    elif last is head and owners[-1].link is Link.EITHER:
        owners[-1].link = Link.WITH


def _open(owners: list[_Attachment], owner: _Attachment) -> None:
    if len(owners) > limits.NESTING:
        raise UnclearError(f"Brackets and options may be nested at most {limits.NESTING} deep.", "too-big")
    owners.append(owner)


def _close(owners: list[_Attachment], closer: str) -> NameMention:
    while owners and not owners[-1].closer:
        owners.pop()
    if not owners or owners[-1].closer != closer:
        raise UnclearError(f"The `{closer}` on this line closes no bracket. Where should it begin?")
    return owners.pop().mention


def _give_price(price: WrittenPrice, head: NameMention, last: NameMention, ends_line: bool) -> NameMention:
    """Gives the price to a name, and returns that name.

    A price that ends the line is the whole line's, unless its parts are priced one by one.
    """
    if price.points is None:
        return head
    owner = head if head.price is None and (ends_line or last.price) else last
    if owner.price and owner.price.points != price.points:
        raise UnclearError(f"{quoted(owner.text)} has two prices on this line. Keep one.")
    owner.price = price
    return owner
