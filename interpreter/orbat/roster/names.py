"""Finds a rulebook's names in a line, however they are spelt.

`knights of the realm` is found as `Knight of the Realm`. Each match has a distance, which says how far it is
from the rulebook's spelling.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from string import ascii_lowercase
from typing import Generic, NamedTuple, TypeVar

from orbat.roster.lines import plain_characters, without_emphasis
from orbat.roster.tokens import CLOSERS, LEADER, Tokens, spelling

T = TypeVar("T", bound=Hashable)

# How far what was written is from the rulebook's name: the same; its plural or singular; the same words
# with other signs or in another order; and the name without a prefix or a gloss.
EXACT, OTHER_NUMBER, RESPELT, SHORTENED = 0, 1, 2, 4

_NAMES_KEPT = 1 << 14
_NEAR_KEPT = 64
_NEAR = 0.8
_START_LENGTH = 8
# Stands in a key for a colon, a dash or an opening bracket, so that `Knight: Lance` is never one name.
_BREAK = "|"
_DEPTHS = {**dict.fromkeys(CLOSERS, 1), **dict.fromkeys(CLOSERS.values(), -1)}
_IGNORED_SIGNS = re.compile(r"['°†•✦❖۞.!)\]}]")
_SMALL_WORDS = frozenset({"", _BREAK, "the", "of", "and"})
_NUMBERING = re.compile(r"^(?:\d+[.)]\s+|[^\w\s+(\[\"'‘“-]+\s*)")
_PREFIX = re.compile(r"^[^:()\[\]]+?(?::| [-–]) +(?=\S)")
_GLOSS = re.compile(r"\s*(?:\(([^()]*(?:\([^()]*\))?[^()]*)\)|\[([^\[\]]*)\]|[*†]+)$")
# The forms of such a name may have words that the name itself lacks, or start with a sign.
_UNUSUAL = re.compile(r"^\W|[*_~`\\†]|(?::|[-–.)]) +[^\w\s(]|[:–-] +\(")

_ENDINGS = (
    *(("man", "men"), ("child", "children"), ("person", "people"), ("foot", "feet"), ("tooth", "teeth")),
    *(("goose", "geese"), ("mouse", "mice"), ("louse", "lice"), ("brother", "brethren"), ("die", "dice")),
    *(("lf", "lves"), ("rf", "rves"), ("af", "aves"), ("ief", "ieves"), ("oof", "ooves"), ("ife", "ives")),
    *(("staff", "staves"), ("ox", "oxen"), ("eau", "eaux"), ("trix", "trices"), ("dex", "dices")),
    *((ending, f"{ending}es") for ending in ("s", "x", "z", "ch", "sh", "o")),
    *((f"{letter}y", f"{letter}ies") for letter in "bcdfghklmnprstvxz"),
)
# One way only: `Samuraus` is not the singular of Samurai.
_LEARNED = (("us", "i"), ("um", "a"), ("a", "ae"), ("is", "es"))
_ALL_ENDINGS = (*_ENDINGS, *_LEARNED, *((many, one) for one, many in _ENDINGS))
# By the last letter of the first of the pair.
_OTHER_ENDINGS = {last: [pair for pair in _ALL_ENDINGS if pair[0][-1] == last] for last in ascii_lowercase}
# The noun of `Knight of the Realm` stands before one of these.
_AFTER_NOUN = frozenset(
    {"of", "with", "on", "in", "at", "as", "and", "from", "the", "errant", "(", ",", ":", "-"}
)
_COMPOUND = re.compile(r"([^-]+)(-(?:at|of|in|o')-.+)")


class NameMatch(NamedTuple, Generic[T]):
    """The token before which a name ends, and all that the name may stand for, each with its distance."""

    end: int
    meanings: dict[T, int]

    @property
    def distance(self) -> int:
        return min(self.meanings.values())

    @property
    def best(self) -> list[T]:
        nearest = self.distance
        return [meaning for meaning, distance in self.meanings.items() if distance == nearest]


class NameIndex(Generic[T]):
    """An index of names and what they stand for. A name is found even if it holds commas or brackets.

    An imported book has thousands of names, so a name's forms are made only once a text starts like it.
    """

    def __init__(self, named: Iterable[tuple[str, T]]) -> None:
        self.meanings: dict[str, list[T]] = {}
        for name, meaning in named:
            self.meanings.setdefault(name, []).append(meaning)
        self._places = {name: place for place, name in enumerate(self.meanings)}
        self._by_key: dict[str, dict[str, int]] = {}
        self._before_comma: set[str] = set()
        self._max_tokens = max(map(len, map(_tokens_of, self.meanings)), default=0)
        self._unusual = list(filter(_UNUSUAL.search, self.meanings))
        # The names that are not in `_by_key` yet, by how their keys can start.
        self._waiting: dict[str, list[str]] = {"": self._unusual}
        for name in self.meanings:
            for start in _starts_of(name):
                self._waiting.setdefault(start, []).append(name)
        self.near = lru_cache(_NEAR_KEPT)(self._near)

    def longest(self, tokens: Tokens, at: int, whole: bool = True) -> NameMatch[T] | None:
        """The longest name that starts at this token. Unless `whole`, further words may follow it."""
        keys, key, depth = tokens.keys, "", 0
        ends = []
        if self._waiting:
            self._add_names_starting(keys[at + (keys[at] == "the") : at + self._max_tokens + 3])
        for end in range(at + 1, min(tokens.count, at + self._max_tokens + 3) + 1):
            token = keys[end - 1]
            if token == "," and key not in self._before_comma:
                break
            if token != "the" or end > at + 1:
                key += _piece(token)
            depth += _DEPTHS.get(token, 0)
            if key in self._by_key and (not whole or tokens.may_end_name(end)):
                ends.append((end, key, depth))
        for end, key, depth in reversed(ends):
            written, meanings = tuple(keys[at:end]), dict[T, int]()
            is_tidy = not depth and _piece(written[0]) != "" and written[-1] != "."
            for name in self._in_order(self._by_key[key]):
                distance = _forms(name).spellings.get(written, self._by_key[key][name])
                if is_tidy or distance <= OTHER_NUMBER:
                    self._note(meanings, name, distance)
            if meanings:
                return NameMatch(end, meanings)
        return None

    def reordered(self, tokens: Tokens, at: int, end: int) -> NameMatch[T] | None:
        """A name with just these words in another order, as `Wizard Level 2` for `Level 2 Wizard`."""
        meanings: dict[T, int] = {}
        words = _words(tokens.keys[at:end])
        # The name has all of these words, except perhaps one that is the initials of its gloss.
        rarest = sorted((self._by_word.get(word, []) for word in set(words)), key=len)[:2]
        for name in self._in_order(chain(self._unusual, *rarest)):
            if (distance := _forms(name).words.get(words)) is not None:
                self._note(meanings, name, distance)
        return NameMatch(end, meanings) if meanings else None

    def whole(self, text: str) -> dict[T, int]:
        """What all of the text stands for."""
        tokens = Tokens(text)
        found = self.longest(tokens, 0)
        if not found or found.end < tokens.count:
            found = self.reordered(tokens, 0, tokens.count)
        return found.meanings if found else {}

    def _near(self, text: str) -> list[str]:
        """The names that the text nearly is, best first: by a slip, by a word, or as initials."""
        # Imported late for a quick start: only a name that is not found needs it.
        from difflib import SequenceMatcher

        words, key = frozenset(words_of(text)), key_of(text)
        names = dict.fromkeys(name for word in sorted(words) for name in self._with_start(word[:2]))
        likeness, compare = dict[str, float](), SequenceMatcher(None, "", key[:100])
        for name in names:
            theirs = _short_words(name)
            is_part = words <= theirs or (theirs < words and 2 * len(theirs) >= len(words))
            for each in _short_keys(name):
                compare.set_seq1(each)
                if is_part or (compare.real_quick_ratio() >= _NEAR and compare.quick_ratio() >= _NEAR):
                    ratio = compare.ratio()
                    if is_part or ratio >= _NEAR:
                        likeness[name] = max(ratio, likeness.get(name, 0))
        if text.isupper() and text.isalpha() and len(text) > 1:
            initials = {name: "".join(word[0] for word in name.split()).upper() for name in self.meanings}
            likeness |= {name: _NEAR for name in initials if initials[name] == text}
        return sorted(likeness, key=lambda name: -likeness[name])

    def _note(self, meanings: dict[T, int], name: str, distance: int) -> None:
        for meaning in self.meanings[name]:
            meanings[meaning] = min(distance, meanings.get(meaning, distance))

    def _in_order(self, names: Iterable[str]) -> list[str]:
        return sorted(set(names), key=self._places.__getitem__)

    def _add_names_starting(self, written: list[str]) -> None:
        key = ""
        for token in written:
            key += _piece(token)
            if len(key) >= _START_LENGTH:
                break
        for length in range(min(len(key), _START_LENGTH) + 1):
            for name in self._waiting.pop(key[:length], ()):
                self._before_comma.update(_forms(name).before_comma)
                for each, distance in _forms(name).keys.items():
                    self._by_key.setdefault(each, {})[name] = distance

    def _with_start(self, start: str) -> list[str]:
        """The names that have a word which starts so, outside their glosses."""
        possible = (names for word, names in self._by_word.items() if word[:2] == start)
        names = self._in_order(chain(self._unusual, *possible))
        return [name for name in names if any(word[:2] == start for word in _short_words(name))]

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        """The names by each word that one of their forms may have."""
        by_token: dict[str, list[str]] = {}
        for name in self.meanings:
            for token in _tokens_of(name):
                by_token.setdefault(token, []).append(name)
        by_word: dict[str, list[str]] = {}
        for token, names in by_token.items():
            for word in _words_of_token(token):
                by_word.setdefault(word, []).extend(names)
        return by_word


class ShortKeys(Generic[T]):
    """Finds meanings by a name's `short_key`, which is worked out only for names that start alike."""

    def __init__(self, named: Iterable[tuple[str, T]]) -> None:
        self._by_start: dict[str, list[tuple[str, T]]] = {}
        for name, meaning in named:
            start = name[:3].lower()
            if not (start.isascii() and start.isalpha() and len(start) == 3) or start == "the":
                start = short_key(name)[:3]
            self._by_start.setdefault(start, []).append((name, meaning))

    def get(self, key: str) -> list[T]:
        return [meaning for name, meaning in self._by_start.get(key[:3], ()) if short_key(name) == key]


def key_of(text: str) -> str:
    """The form in which two ways of writing one name are equal."""
    return _key(spelling(text))


@lru_cache(_NAMES_KEPT)
def short_key(name: str) -> str:
    """The key of a name without its numbering and glosses, so that `Ogre` and `Ogre (2)` are equal."""
    return key_of(without_gloss(name))


def without_gloss(name: str) -> str:
    """The name without a number in front, or a gloss: a remark in brackets at its end."""
    name = _NUMBERING.sub("", name)
    while (gloss := _GLOSS.search(name)) and gloss.start():
        name = name[: gloss.start()]
    return name


def words_of(text: str) -> tuple[str, ...]:
    """The words of a text in alphabetical order, without plurals, signs and small words such as `of`."""
    return tuple(word for word in _words(spelling(text)) if word != ",")


class _NameForms:
    """The ways in which one name may be written, each with its distance."""

    def __init__(self, name: str) -> None:
        self.spellings: dict[tuple[str, ...], int] = {}
        self.keys: dict[str, int] = {}
        self.words: dict[tuple[str, ...], int] = {}
        self.before_comma: set[str] = set()
        plain = plain_characters(name)
        for written in filter(None, map(spelling, dict.fromkeys([plain, without_emphasis(plain)]))):
            self.spellings[written] = EXACT
            for other in _other_numbers(written):
                self.spellings.setdefault(other, OTHER_NUMBER)
        for written in self.spellings:
            self._add(written, RESPELT)
        for written in filter(None, map(spelling, _shortened(plain))):
            for each in (written, *_other_numbers(written)):
                self._add(each, SHORTENED)

    def _add(self, written: tuple[str, ...], distance: int) -> None:
        key = _key(written)
        self.words.setdefault(_words(written), distance)
        for each in (key, key.replace(_BREAK, "")):
            self.keys.setdefault(each, distance)
            if "," in each:
                self.before_comma.update(each[:at] for at, sign in enumerate(each) if sign == ",")


_forms = lru_cache(_NAMES_KEPT)(_NameForms)


def _tokens_of(name: str) -> tuple[str, ...]:
    return spelling(plain_characters(name))


@lru_cache(_NAMES_KEPT)
def _starts_of(name: str) -> set[str]:
    """How the keys of its forms can start. A form may lack a number, a prefix or `the` at its front."""
    starts, may_be_first = set[str](), True
    for token in _tokens_of(name):
        if may_be_first:
            starts.update(_starts_of_token(token))
        may_be_first = token in ("the", ":", LEADER) or (may_be_first and not token[0].isalpha())
    return starts - {"", _BREAK}


@lru_cache(_NAMES_KEPT)
def _starts_of_token(token: str) -> set[str]:
    forms = _words_of_token(token) if token.isalpha() else map(_piece, _any_number(token))
    return {form[:_START_LENGTH] for form in forms}


@lru_cache(_NAMES_KEPT)
def _words_of_token(token: str) -> set[str]:
    forms = _any_number(token)
    return set(map(_without_s, forms) if token.isalpha() else chain(*map(_parts, forms)))


def _any_number(token: str) -> tuple[str, ...]:
    return (token, *_other_numbers_of(token)) if token[-1].isalpha() else (token,)


@lru_cache(_NAMES_KEPT)
def _short_words(name: str) -> frozenset[str]:
    return frozenset(words_of(without_gloss(plain_characters(name))))


def _short_keys(name: str) -> set[str]:
    plain = plain_characters(name)
    return {short_key(plain), short_key(_PREFIX.sub("", plain))}


def _shortened(name: str) -> Iterator[str]:
    """`1. CG: Ogre (Old Style)` may lose its number, its prefix and its gloss, or be `Ogre [OS]`."""
    unnumbered = _NUMBERING.sub("", name)
    for each in dict.fromkeys([name, unnumbered, _PREFIX.sub("", unnumbered)]):
        if each != name:
            yield each
        while (gloss := _GLOSS.search(each)) and gloss.start():
            each, words = each[: gloss.start()], (gloss[1] or gloss[2] or "").split()
            yield each
            if len(words) > 1 and all(map(str.isalpha, words)):
                yield f"{each} ({''.join(word[0] for word in words)})"


def _key(written: tuple[str, ...]) -> str:
    return "".join(map(_piece, written[1:] if written[:1] == ("the",) and written[1:] else written))


def _words(written: Iterable[str]) -> tuple[str, ...]:
    words = (word for token in written for word in _parts(token))
    return tuple(sorted(word for word in words if word not in _SMALL_WORDS))


@lru_cache(_NAMES_KEPT)
def _piece(token: str) -> str:
    return "".join(_parts(token))


@lru_cache(_NAMES_KEPT)
def _parts(token: str) -> tuple[str, ...]:
    if token.isalpha():
        return (_without_s(token),)
    if token in (":", LEADER, *CLOSERS):
        return (_BREAK,)
    if token == "+":
        return ("and",)
    if token[:1].isdecimal():
        return (token,)
    return tuple(map(_without_s, _IGNORED_SIGNS.sub("", token).split("-")))


def _without_s(word: str) -> str:
    return word if len(word) <= 3 or word.endswith("ss") else word.removesuffix("s")


def _other_numbers(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The singular and plural forms of a name. Endings are listed, so that a slip never passes for one."""
    for place, word in enumerate(words):
        if word[-1].isalpha() and (place + 1 == len(words) or words[place + 1] in _AFTER_NOUN):
            for form in _other_numbers_of(word):
                yield (*words[:place], form, *words[place + 1 :])


def _other_numbers_of(word: str) -> Iterator[str]:
    if "-" in word and (compound := _COMPOUND.fullmatch(word)):
        yield from (form + compound[2] for form in _other_numbers_of(compound[1]))
    if not word.endswith("s"):
        yield word + "s"
    elif len(word) > 2 and not word.endswith(("ss", "us")):
        yield word[:-1]
    for ending, other in _OTHER_ENDINGS.get(word[-1:], ()):
        if word.endswith(ending):
            yield word.removesuffix(ending) + other
