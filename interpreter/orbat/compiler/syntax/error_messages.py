"""Words a syntax error for an author, with a hint about what was probably meant."""

import re

from attrs import evolve

from orbat.base.problems import Problem
from orbat.base.text import listed, nearest, suggesting
from orbat.compiler.syntax.keywords import KEYWORDS
from orbat.compiler.syntax.tokens import ParseError, SourceToken

_TOKEN_NAMES = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in quotes",
    "$END": "the end of the line",
}
_MAX_LISTED = 5

# A pattern for the statement up to and including the token that did not fit, and what to write instead.
_COMMON_MISTAKES = [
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


def syntax_error(read: list[SourceToken], token: SourceToken | None, expected: set[str]) -> ParseError:
    """`token` did not fit after those in `read`. It is None if the statement ended too soon."""
    if token is None:
        token, message = read[-1], "This line ends too soon."
    elif read:
        message = f"`{token.span.text}` does not fit here."
    else:
        message = f"A line cannot start with `{token.span.text}`."
    so_far = (read[0] if read else token).span.to(token.span).text
    advice = next((advice for pattern, advice in _COMMON_MISTAKES if re.search(pattern, so_far)), None)
    error = ParseError(token.span, message, advice or _general_hint(read, token, expected))
    if not advice and token not in read:
        error.problem = _with_keyword_meant(error.problem, read, token, expected)
    return error


def _with_keyword_meant(
    problem: Problem, read: list[SourceToken], token: SourceToken, expected: set[str]
) -> Problem:
    """Suggests a keyword for the name that did not fit, or for a lower-case name just before it."""
    if token.sort == "NAME":
        # A keyword that starts with a capital has run on into the name after it.
        first, fitting = token.text.split()[0], sorted(filter(str.islower, expected))
        if first.lower() in fitting:
            hint = f"Keywords are lower case: write `{first.lower()}`."
            return evolve(problem, hint=hint, at_fault=first, meant=(first.lower(),))
        if meant := nearest(first, fitting):
            return evolve(problem, hint=suggesting(meant, "`{}`"), at_fault=first, meant=tuple(meant))
    if read and read[-1].sort == "NAME" and read[-1].text.islower():
        last = read[-1].text
        if meant := nearest(last, KEYWORDS):
            return evolve(
                problem, hint=f"Did you mean `{meant[0]}` for `{last}`?", at_fault=last, meant=tuple(meant)
            )
    return problem


def _general_hint(read: list[SourceToken], token: SourceToken, expected: set[str]) -> str:
    if read and read[-1].sort == "NAME" and token not in read and token.text[:1].isalnum():
        return 'A name with a number or a lower-case word in it needs quotes, as in "Ring of Fire".'
    if "NAME" in expected and token.text in KEYWORDS and token.text.isalpha() and token not in read:
        return f"A name was expected, and `{token.text}` is a keyword. To use it as a name, put it in quotes."
    if not read:
        return "Start with a keyword, such as `unit`, `rule`, `cost` or `may take`."
    if {"NAME", "NUMBER", "("} <= expected:
        return "A name, a number or a bracket should come next."
    if "NAME" in expected:
        expected = expected - {"STRING"}
    if len(expected) > _MAX_LISTED:
        can_end = "$END" in expected
        return "The line could end before this." if can_end else "Check the words just before this."
    choices = (_TOKEN_NAMES.get(text, f"`{text}`") for text in sorted(expected))
    return f"Next should come {listed(choices, 'or')}."
