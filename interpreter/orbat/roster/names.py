"""Finds a rulebook's names in a line, however they are spelt.

`knights of the realm` is found as `Knight of the Realm`. Each match has a distance, which says how far it is
from the rulebook's spelling.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, lru_cache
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
# Stands in a key for a colon, a dash or an opening bracket, so that `Knight: Lance` is never one name.
_BREAK = "|"
_DEPTHS = {**dict.fromkeys(CLOSERS, 1), **dict.fromkeys(CLOSERS.values(), -1)}
_IGNORED_SIGNS = re.compile(r"['°†•✦❖۞.!)\]}]")
_SMALL_WORDS = frozenset({"", _BREAK, "the", "of", "and"})
_NUMBERING = re.compile(r"^(?:\d+[.)]\s+|[^\w\s+(\[\"'‘“-]+\s*)")
_PREFIX = re.compile(r"^[^:()\[\]]+?(?::| [-–]) +(?=\S)")
_GLOSS = re.compile(r"\s*(?:\(([^()]*(?:\([^()]*\))?[^()]*)\)|\[([^\[\]]*)\]|[*†]+)$")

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
    """An index of names and what they stand for. A name is found even if it holds commas or brackets."""

    def __init__(self, named: Iterable[tuple[str, T]]) -> None:
        self.meanings: dict[str, list[T]] = {}
        for name, meaning in named:
            self.meanings.setdefault(name, []).append(meaning)
        self._by_key: dict[str, list[tuple[_NameForms, int]]] = {}
        self._before_comma: set[str] = set()
        self._max_tokens = 0
        self.near = lru_cache(_NEAR_KEPT)(self._near)
        for name in self.meanings:
            forms = _forms(name)
            self._max_tokens = max(self._max_tokens, forms.max_tokens)
            self._before_comma.update(forms.before_comma)
            for key, distance in forms.keys.items():
                self._by_key.setdefault(key, []).append((forms, distance))

    def longest(self, tokens: Tokens, at: int, whole: bool = True) -> NameMatch[T] | None:
        """The longest name that starts at this token. Unless `whole`, further words may follow it."""
        keys, key, depth = tokens.keys, "", 0
        ends = []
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
            for forms, distance in self._by_key[key]:
                distance = forms.spellings.get(written, distance)
                if is_tidy or distance <= OTHER_NUMBER:
                    self._note(meanings, forms.name, distance)
            if meanings:
                return NameMatch(end, meanings)
        return None

    def reordered(self, tokens: Tokens, at: int, end: int) -> NameMatch[T] | None:
        """A name with just these words in another order, as `Wizard Level 2` for `Level 2 Wizard`."""
        meanings: dict[T, int] = {}
        for name, distance in self._by_words.get(_words(tokens.keys[at:end]), ()):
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
        names = dict.fromkeys(name for word in sorted(words) for name in self._by_start.get(word[:2], ()))
        likeness, compare = dict[str, float](), SequenceMatcher(None, "", key[:100])
        for name in names:
            theirs = _forms(name).short_words
            is_part = words <= theirs or (theirs < words and 2 * len(theirs) >= len(words))
            for each in _forms(name).short_keys:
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

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[tuple[str, int]]]:
        by_words: dict[tuple[str, ...], list[tuple[str, int]]] = {}
        for name in self.meanings:
            for words, distance in _forms(name).words.items():
                by_words.setdefault(words, []).append((name, distance))
        return by_words

    @cached_property
    def _by_start(self) -> dict[str, list[str]]:
        by_start: dict[str, list[str]] = {}
        for name in self.meanings:
            for start in {word[:2] for word in _forms(name).short_words}:
                by_start.setdefault(start, []).append(name)
        return by_start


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
        self.name = name
        self.spellings: dict[tuple[str, ...], int] = {}
        self.keys: dict[str, int] = {}
        self.words: dict[tuple[str, ...], int] = {}
        self.before_comma: set[str] = set()
        self.max_tokens = 0
        plain = plain_characters(name)
        self.short_words = frozenset(words_of(without_gloss(plain)))
        self.short_keys = {short_key(plain), short_key(_PREFIX.sub("", plain))}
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
        self.max_tokens = max(self.max_tokens, len(written))
        self.words.setdefault(_words(written), distance)
        for each in (key, key.replace(_BREAK, "")):
            self.keys.setdefault(each, distance)
            if "," in each:
                self.before_comma.update(each[:at] for at, sign in enumerate(each) if sign == ",")


_forms = lru_cache(_NAMES_KEPT)(_NameForms)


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
    if token in (":", LEADER, *CLOSERS):
        return (_BREAK,)
    if token == "+":
        return ("and",)
    if token[:1].isdecimal():
        return (token,)
    words = _IGNORED_SIGNS.sub("", token).split("-")
    return tuple(word if len(word) <= 3 or word.endswith("ss") else word.removesuffix("s") for word in words)


def _other_numbers(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The singular and plural forms of a name. Endings are listed, so that a slip never passes for one."""
    for place, word in enumerate(words):
        if word[-1].isalpha() and (place + 1 == len(words) or words[place + 1] in _AFTER_NOUN):
            for form in _other_numbers_of(word):
                yield (*words[:place], form, *words[place + 1 :])


def _other_numbers_of(word: str) -> Iterator[str]:
    if compound := _COMPOUND.fullmatch(word):
        yield from (form + compound[2] for form in _other_numbers_of(compound[1]))
    if not word.endswith("s"):
        yield word + "s"
    elif len(word) > 2 and not word.endswith(("ss", "us")):
        yield word[:-1]
    for one, many in (*_ENDINGS, *_LEARNED):
        if word.endswith(one):
            yield word.removesuffix(one) + many
    for one, many in _ENDINGS:
        if word.endswith(many):
            yield word.removesuffix(many) + one
