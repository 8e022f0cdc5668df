"""Parses one statement with lark and grammar/orbat.lark, from our own tokens."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from lark import Lark, Token, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from orbat.compiler.syntax.error_messages import syntax_error
from orbat.compiler.syntax.keywords import SOFT_KEYWORDS
from orbat.compiler.syntax.tokens import ParseError, SourceToken
from orbat.compiler.syntax.tree import Statement
from orbat.compiler.syntax.tree_builder import TreeBuilder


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
            raise syntax_error(read, token, self._texts(error.expected)) from None
        return statement

    def following(self, tokens: Iterable[SourceToken]) -> set[str]:
        """What may come after these tokens: keywords, signs, NAME, STRING, NUMBER or $END."""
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
