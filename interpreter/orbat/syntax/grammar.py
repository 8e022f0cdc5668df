"""The lark parser for one statement, fed with our own tokens."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from lark import Lark, Token, UnexpectedToken

from orbat.syntax.builder import Builder
from orbat.syntax.mistakes import unexpected
from orbat.syntax.tokens import Word
from orbat.syntax.tree import Statement

# Keywords only where the grammar can take them; elsewhere an author may use them as names.
SOFT_KEYWORDS = frozenset(
    {
        *("all", "as", "broken", "currency", "down", "expect", "for", "id", "illegal", "legal", "matches"),
        *("message", "set", "show", "swap", "test", "where", "whole"),
    }
)


def build(text: str, **options: Any) -> Lark:
    return Lark(text, parser="lalr", lexer="basic", start="statement", keep_all_tokens=True, **options)


def tables(text: str) -> bytes:
    """The parse tables, which take longer to work out than a rulebook takes to load."""
    saved = BytesIO()
    build(text, transformer=Builder()).save(saved)
    return saved.getvalue()


class Grammar:
    def __init__(self, saved_tables: bytes) -> None:
        self._lark: Lark = Lark.load(BytesIO(saved_tables))
        self.terminals = {terminal.pattern.value: terminal.name for terminal in self._lark.terminals}

    def statement(self, words: Iterable[Word]) -> Statement:
        """Raises `Misread` at the first word that does not fit."""
        parser = self._lark.parse_interactive()
        read: list[Word] = []
        word: Word | None = None
        try:
            for word in words:
                terminal = word.sort
                if terminal in ("word", "sign"):
                    terminal = self.terminals.get(word.text, "NAME" if terminal == "word" else "?")
                    if word.text in SOFT_KEYWORDS and terminal not in parser.choices():  # type: ignore[no-untyped-call]
                        terminal = "NAME"
                if terminal == "NAME" and word.sort != "NAME":
                    word = Word("NAME", word.text, word.span)
                token = Token(terminal, word.text)
                token.value = word
                parser.feed_token(token)
                read.append(word)
            word = None
            statement: Statement = parser.feed_token(Token("$END", ""))
        except UnexpectedToken as error:
            expected = {text for text, name in self.terminals.items() if name in error.expected}
            expected |= {"NAME", "STRING", "NUMBER", "$END"} & error.expected
            raise unexpected(read, word, expected, self.terminals.keys()) from None
        return statement
