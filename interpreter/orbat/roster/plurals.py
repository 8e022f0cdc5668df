"""The singular and plural forms of a rulebook's name. They are listed, so a slip never passes for one."""

import re
from collections.abc import Iterator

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


def other_numbers(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for place, word in enumerate(words):
        if word[-1].isalpha() and (place + 1 == len(words) or words[place + 1] in _AFTER_NOUN):
            for form in _forms(word):
                yield (*words[:place], form, *words[place + 1 :])


def _forms(word: str) -> Iterator[str]:
    if compound := _COMPOUND.fullmatch(word):
        yield from (form + compound[2] for form in _forms(compound[1]))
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
