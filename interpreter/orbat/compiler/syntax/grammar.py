"""The lark parser for one statement, fed with our own tokens."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from lark import Lark, Token, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from orbat.compiler.syntax.error_messages import unexpected
from orbat.compiler.syntax.tokens import Misread, Word
from orbat.compiler.syntax.tree import Statement
from orbat.compiler.syntax.tree_builder import Builder

# Keywords only where the grammar can take them; elsewhere an author may use them as names.
SOFT_KEYWORDS = frozenset(
    {
        *("all", "as", "broken", "currency", "default", "down", "expect", "for", "id", "illegal"),
        *("legal", "matches", "message", "set", "show", "swap", "test", "where", "whole"),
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
                word = self._feed(parser, word)
                read.append(word)
            word = None
            statement: Statement = parser.feed_token(Token("$END", ""))
        except UnexpectedToken as error:
            if word and word.sort == "word" and error.token.type == "NAME":
                word = Word("NAME", word.text, word.span)
            raise unexpected(read, word, self._texts(error.expected), self.terminals.keys()) from None
        return statement

    def following(self, words: Iterable[Word]) -> set[str]:
        """What may come after these words: keywords, signs, NAME, STRING, NUMBER or $END."""
        parser = self._lark.parse_interactive()
        try:
            for word in words:
                self._feed(parser, word)
        except (UnexpectedToken, Misread):
            return set()
        return self._texts(parser.accepts())  # type: ignore[no-untyped-call]

    def _texts(self, terminals: set[str]) -> set[str]:
        texts = {text for text, name in self.terminals.items() if name in terminals}
        return texts | ({"NAME", "STRING", "NUMBER", "$END"} & terminals)

    def _feed(self, parser: InteractiveParser, word: Word) -> Word:
        terminal = word.sort
        if terminal in ("word", "sign"):
            terminal = self.terminals.get(word.text, "NAME" if terminal == "word" else "?")
            if word.text in SOFT_KEYWORDS and terminal not in parser.choices():  # type: ignore[no-untyped-call]
                terminal = "NAME"
            if terminal == "NAME":
                word = Word("NAME", word.text, word.span)
        token = Token(terminal, word.text)
        token.value = word
        parser.feed_token(token)
        return word
