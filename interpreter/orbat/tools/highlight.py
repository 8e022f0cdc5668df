"""Pygments lexers for rulebooks and rosters. The TextMate grammars in grammar/ colour the same things."""

# mypy: allow-untyped-calls

from typing import ClassVar

from pygments.lexer import RegexLexer, bygroups, include, using, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

from orbat.base.text import HEADER_KEYS
from orbat.compiler.syntax.keywords import KEYWORDS
from orbat.compiler.syntax.tokens import SIGNS, STRING

_IN_WORD = rf"[^\s{SIGNS}]"
_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_GAP = r"[^\S\n]"


class RosterLexer(RegexLexer):
    name = "Orbat roster"
    aliases = ("roster", "orbat-roster")
    filenames = ("*.roster",)

    tokens: ClassVar = {
        "root": [
            (rf"(?i)^({_GAP}*)({'|'.join(HEADER_KEYS)})(?={_GAP}*:)", bygroups(Whitespace, Keyword)),
            (rf"^({_GAP}*)(#.*)", bygroups(Whitespace, Comment.Single)),
            (rf"\n|{_GAP}+", Whitespace),
            # In `Samurai #2: Spear`, the `#` numbers a unit and does not start a comment.
            (r"\\#|#\d+(?=\s{0,3}(?:[:,(\[]|with\b))", Text),
            (r"#.*", Comment.Single),
            (r"\d+(?:[.,]\d+)*", Number),
            (r"[:,;()\[\]]", Punctuation),
            (r"[^\W\d][\w'’-]*", Name),
            (r".", Text),
        ]
    }


class OrbatLexer(RegexLexer):
    name = "Orbat"
    aliases = ("orbat",)
    filenames = ("*.orbat",)

    tokens: ClassVar = {
        "root": [
            (rf'^test(?={_GAP}*["“„])', Keyword, ("test", "line")),
            (rf"^({_GAP}*)(\|)", bygroups(Whitespace, Punctuation), "row"),
            (r"\n", Whitespace),
            include("words"),
        ],
        "words": [
            (rf"{_GAP}+", Whitespace),
            (r"#.*", Comment.Single),
            (STRING, String),
            (rf"({_NUMBER})({_GAP}*)(point)(?!{_IN_WORD})", bygroups(Number, Whitespace, Keyword)),
            (_NUMBER, Number),
            (words(KEYWORDS, suffix=f"(?!{_IN_WORD})"), Keyword),
            (rf"[^\W\d_]{_IN_WORD}*", Name),
            (r"[-≤≥≠×−–<>=!*/%+]", Operator),
            (r"[:,()]", Punctuation),
            (r".", Text),
        ],
        "line": [(r"\n", Whitespace, "#pop"), include("words")],
        "test": [
            (r"(?=[^\s#])", Text, "#pop"),
            (rf"{_GAP}+(?=expect\b)", Whitespace, "line"),
            (r".+\n?|\n", using(RosterLexer)),
        ],
        # A cell is plain text: `Ring of Fire` holds no keyword, and `24"` opens no string.
        "row": [
            (r"\n", Whitespace, "#pop"),
            (rf"(?<=\|)({_GAP}*)(#.*)", bygroups(Whitespace, Comment.Single)),
            (r"#[^|\n]*$", Comment.Single),
            (rf"(?<=\|)({_GAP}*)([-−]?{_NUMBER})(?={_GAP}*(?:\||$))", bygroups(Whitespace, Number)),
            (r"\||(?<=\|)[-:]{2,}", Punctuation),
            (rf"(?<![^\s|,])(?:{STRING})", String),
            (rf"{_GAP}+", Whitespace),
            (r"[^\s|#,]+|.", Text),
        ],
    }
