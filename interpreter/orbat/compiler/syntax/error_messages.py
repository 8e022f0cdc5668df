"""Turns "the grammar cannot take this word" into a message in an author's terms."""

import re
from collections.abc import Collection

from orbat.base.text import listed, nearest
from orbat.compiler.syntax.tokens import Misread, Word

_SORTS = {"NAME": "a name", "NUMBER": "a number", "STRING": "text in quotes", "$END": "the end of the line"}
_MOST_LISTED = 5

# A pattern for the statement up to and including the word that did not fit, and what to write instead.
_KNOWN_SLIPS = [
    (r"^\|", "A row belongs under a `table of …` line, indented."),
    (r'["“”]$', 'Text in quotes needs a closing quote on the same line. Write a quote inside it as \\".'),
    (r"^(replace |drop )?(rule|advice) [^\"“]*$", 'A rule starts with its name in quotes: rule "Allies": …'),
    (r"^(rulebook|variant|use|note|say|source|test|show|from) [^\"“]*$", "Put this text in double quotes."),
    (r"\d ?,( ?\d+)?$", "Write a decimal with a point, as in 4.5."),
    (r"\d ?(pts?|Points?)$", "Write `points` in full and in lower case."),
    (r"^profile .*\d ?\+$", 'Put a value that is no plain number in quotes, as in Save "5+".'),
    (r"(?<!\d) ?per model$|^(?!cost).*per model$", "Only `cost` ends in `per model`. To charge an option for "
     "each model write `each model may take …`; to count models write `1 per 1 model`."),
    (r"take .* or$", "Write `one of A, B`."),
    (r"^(each model )?(may|must) .* and$|^(has|brings|default|is) .* and$", "Put a comma between the names."),
    (r"\bper [\d.]+$", "Say what it is counted per: `1 per 1000 points`, or `1 per 5 models`."),
    (r": ?at$", "Write a comparison, as in `Giant ≤ 2`."),
    (r"^(?!.*\bper\b).* rounded$", "`rounded up` follows only a `per`. Write `round up (…)` around it."),
    (r"take \d+ \S+( \S+)?$", "Write `up to 2 of …`, or `must take 2 of …`."),
    (r"take up to \d+ \S+( \S+)?$", "Put `of` after the number: `up to 2 of …`."),
    (r"(= ?[=<>]|< ?>)$", "The comparisons are ≤ ≥ < > = and ≠, which may be typed <= >= and !=."),
    (r"[-+×*/] if$", "An `if` inside arithmetic needs brackets around it."),
]  # fmt: skip


def unexpected(read: list[Word], word: Word | None, expected: set[str], keywords: Collection[str]) -> Misread:
    if word is None:
        return Misread(read[-1].span, "This line ends too soon.", _hint(read, read[-1], expected, keywords))
    hint = _hint(read, word, expected, keywords)
    if not read:
        return Misread(word.span, f"A line cannot start with `{word.span.text}`.", hint)
    return Misread(word.span, f"`{word.span.text}` does not fit here.", hint)


def _hint(read: list[Word], word: Word, expected: set[str], keywords: Collection[str]) -> str:
    so_far = (read[0] if read else word).span.to(word.span).text
    for pattern, advice in _KNOWN_SLIPS:
        if re.search(pattern, so_far):
            return advice
    fitting = sorted(keyword for keyword in expected if keyword.islower())
    if word.sort == "NAME" and word not in read:
        first = word.text.split()[0]
        if first.lower() in fitting:
            return f"Keywords are lower case: write `{first.lower()}`."
        if meant := nearest(first, fitting):
            return f"Did you mean `{meant[0]}`?"
    if read and read[-1].sort == "NAME" and read[-1].text.islower():
        meant = nearest(read[-1].text, filter(str.islower, keywords))
        if meant and word is not read[-1]:
            return f"Did you mean `{meant[0]}` for `{read[-1].text}`?"
    if read and read[-1].sort == "NAME" and word not in read and word.text[:1].isalnum():
        return 'A name with a number or a lower-case word in it needs quotes, as in "Ring of Fire".'
    if "NAME" in expected and word.text in keywords and word.text.isalpha() and word not in read:
        return f"A name was expected, and `{word.text}` is a keyword. To use it as a name, put it in quotes."
    return (
        _what_fits(expected)
        if read
        else "Start with a keyword, such as `unit`, `rule`, `cost` or `may take`."
    )


def _what_fits(expected: set[str]) -> str:
    if {"NAME", "NUMBER", "("} <= expected:
        return "A name, a number or a bracket should come next."
    if "NAME" in expected:
        expected = expected - {"STRING"}
    if len(expected) > _MOST_LISTED:
        return (
            "Check the words just before this."
            if "$END" not in expected
            else "The line could end before this."
        )
    return f"Next should come {listed((_SORTS.get(text, f'`{text}`') for text in sorted(expected)), 'or')}."
