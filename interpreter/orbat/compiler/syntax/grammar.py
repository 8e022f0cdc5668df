"""Parses one statement with lark and grammar/orbat.lark, and words a syntax error for its author."""

import re
from collections.abc import Iterable
from io import BytesIO
from itertools import chain
from typing import Any

from attrs import evolve
from lark import Lark, Token, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.base.text import listed, nearest, suggesting
from orbat.compiler.syntax.keywords import KEYWORDS, SOFT_KEYWORDS
from orbat.compiler.syntax.tokens import ParseError, SourceToken, tokenize
from orbat.compiler.syntax.tree import Statement
from orbat.compiler.syntax.tree_builder import TreeBuilder

_TOKEN_NAMES = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in quotes",
    "$END": "the end of the line",
}
_MAX_LISTED = 5
_OPENING_UNLOCKS = ("replace", "drop", "any", "force", "army")

# A pattern for the statement up to and including the token that did not fit, and what to write instead.
_COMMON_MISTAKES = [
    (r"^[^:]* unlocks (.*, )?[^\d\s][^,]*$", "Put a number before each slot, and `or` between those that "
     "share one: `1 Hero, 1 Monster or Titan`."),
    (r"^[^:]* unlocks \d+ of\b", "Write it as `2 of different types: Hero, Monster or Titan`."),
    (r"^unlocks$", "Start with what unlocks, at the top of the file: `Horde unlocks 1 Hero`."),
    (r"^(each|every) \d+$", "For one in every two, write a rule such as `Giant at most 1 per 2 Horde`."),
    (r'^from ".+"$', 'Say what may be taken: `from "elves": Infantry, Heroes` or `from "elves" whole`.'),
    (r"^\|", "A row belongs under a `table of …` line, indented."),
    (r'["“”]$', 'Text in quotes needs a closing quote on the same line. Write a quote inside it as \\".'),
    (r"^(replace |drop )?(rule|advice) [^\"“]*$", 'A rule starts with its name in quotes: rule "Allies": …'),
    (r"^(rulebook|variant|use|note|say|source|test|show|from) [^\"“]*$", "Put this text in double quotes."),
    (r"\d ?,( ?\d+)?$", "Write a decimal with a point, as in 4.5."),
    (r"\d ?(pts?|Points?)$", "Write `points` in full and in lower case."),
    (r"(?<!\d) ?per model$|^(?!cost).*per model$", "Only `cost` ends in `per model`. To charge an option for "
     "each model write `each model may take …`; to count models write `1 per 1 model`."),
    (r"take .* or$", "Write `one of A, B`."),
    (r"^(each model )?(may|must) .* and$|^(has|brings|default|is) .* and$", "Put a comma between the names."),
    (r"\bper [\d.]+$", "Say what it is counted per: `1 per 1000 points`, or `1 per 5 models`."),
    (r": ?at$", "Put what is counted first, as in `Giant at most 2`."),
    (r"^(?!.*\bper\b).* rounded$", "`rounded up` follows only a `per`. Write `round up (…)` around it."),
    (r"take \d+ \S+( \S+)?$", "Write `up to 2 of …`, or `must take 2 of …`."),
    (r"take up to \d+ \S+( \S+)?$", "Put `of` after the number: `up to 2 of …`."),
    (r"(= ?[=<>]|< ?>)$", "The comparisons are ≤ ≥ < > = and ≠, which may be typed <= >= and !=."),
    (r"[-+×*/] if$", "An `if` inside arithmetic needs brackets around it."),
]  # fmt: skip


def build(text: str, **options: Any) -> Lark:
    return Lark(text, parser="lalr", lexer="basic", start="statement", keep_all_tokens=True, **options)


def parse_tables(text: str) -> bytes:
    """What `Grammar` is made from. Computing it takes longer than loading a rulebook, so it is cached."""
    saved = BytesIO()
    build(text, transformer=TreeBuilder()).save(saved)
    return saved.getvalue()


class Grammar:
    def __init__(self, saved_tables: bytes) -> None:
        self._lark: Lark = Lark.load(BytesIO(saved_tables))
        self.terminals = {terminal.pattern.value: terminal.name for terminal in self._lark.terminals}

    def line(self, span: Span) -> Statement:
        """Like `statement`, but a line of a file may also be about unlocks, and then start with a name."""
        try:
            return self.statement(tokenize(span))
        except ParseError:
            if not _is_about_unlocks(tokenize(span)):
                raise
        return self.statement(chain([_unlock_marker(span)], tokenize(span)))

    def statement(self, tokens: Iterable[SourceToken]) -> Statement:
        """Raises `ParseError` at the first token that does not fit."""
        parser = self._lark.parse_interactive()
        read: list[SourceToken] = []
        token: SourceToken | None = None
        try:
            for token in tokens:
                read.append(self._feed(parser, token))
            token = None
            statement: Statement = parser.feed_token(Token("$END", ""))
        except UnexpectedToken as error:
            if token and error.token.type == "NAME":
                token = SourceToken("NAME", token.text, token.span)
            raise _syntax_error(read, token, self._texts(error.expected)) from None
        return statement

    def following(self, tokens: Iterable[SourceToken]) -> set[str]:
        """What may come after these tokens: keywords, signs, NAME, STRING, NUMBER or $END."""
        typed = list(tokens)
        found = self._following(typed)
        return found if found or not typed else self._following([_unlock_marker(typed[0].span), *typed])

    def _following(self, tokens: list[SourceToken]) -> set[str]:
        parser = self._lark.parse_interactive()
        try:
            for token in tokens:
                self._feed(parser, token)
        except (UnexpectedToken, ParseError):
            return set()
        return self._texts(parser.accepts())  # type: ignore[no-untyped-call]

    def _texts(self, terminals: set[str]) -> set[str]:
        texts = {text for text, name in self.terminals.items() if name in terminals}
        return texts | ({"NAME", "STRING", "NUMBER", "$END"} & terminals)

    def _feed(self, parser: InteractiveParser, token: SourceToken) -> SourceToken:
        """Returns the token as it was fed: a lower-case word that is not a keyword here becomes a name."""
        terminal: str = token.sort
        if token.sort in ("word", "sign"):
            terminal = self.terminals.get(token.text, "NAME" if token.sort == "word" else "?")
            if token.text in SOFT_KEYWORDS and terminal not in parser.choices():  # type: ignore[no-untyped-call]
                terminal = "NAME"
            if terminal == "NAME":
                token = SourceToken("NAME", token.text, token.span)
        lark_token = Token(terminal, token.text)
        lark_token.value = token
        parser.feed_token(lark_token)
        return token


def _is_about_unlocks(tokens: Iterable[SourceToken]) -> bool:
    """Whether it starts as `Horde unlocks` or `replace Horde unlocks` does."""
    before = list[SourceToken]()
    for token in tokens:
        if before and (token.sort, token.text) == ("word", "unlocks"):
            first = before[0]
            return first.sort != "word" or first.text in _OPENING_UNLOCKS or first.text not in KEYWORDS
        if (token.sort, token.text) == ("sign", ":") or (token.sort, token.text) == ("word", "define"):
            break
        before.append(token)
    return False


def _unlock_marker(line: Span) -> SourceToken:
    return SourceToken("UNLOCK_LINE", "", Span(line.source, line.start, line.start))


def _syntax_error(read: list[SourceToken], token: SourceToken | None, expected: set[str]) -> ParseError:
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
        if len(first) > 1 and (meant := nearest(first, fitting)):
            return evolve(problem, hint=suggesting(meant, "`{}`"), at_fault=first, meant=tuple(meant))
    if read and read[-1].sort == "NAME" and read[-1].text.islower():
        last = read[-1].text
        if meant := nearest(last, KEYWORDS):
            hint = f"Did you mean `{meant[0]}` for `{last}`?"
            return evolve(problem, hint=hint, at_fault=last, meant=tuple(meant))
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
