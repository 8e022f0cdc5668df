"""An index of what a file declares and which lines name what, made by a scan that parses nothing.

Parsing an imported game takes a hundred times as long as checking a roster, which needs few of its lines.
The scan does not look for mistakes, so it is only for text that `orbat import` wrote. It knows the forms that
make up most of such text. A statement in any other form is left, with all of its block, for the parser.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from attrs import define, field

from orbat.base import limits
from orbat.base.spans import Source, Span
from orbat.base.text import fold
from orbat.compiler.syntax import tables
from orbat.compiler.syntax.line_structure import NEW_STATEMENT, cells
from orbat.compiler.syntax.tokens import SIGNS, unquoted
from orbat.model.symbols import Sort

# What a line of a block is about. "is" includes `is not`, and a "change" is a `replace` or `drop` of a rule.
Topic = Literal[
    "is", "is when", "is one unit", "in", "charged to", "cost", "limit", "has", "has no", "brings", "default",
    "offer", "may not take", "rule", "change", "profile", "set", "show", "print", "aka", "note",
]  # fmt: skip
# The ways in which a line can name something. An offer's name is also "priced" if the offer has an `at`.
# "in" includes `charged to`, and "has" includes `brings`. A `limit` with a "minimum" is filed under no name.
Mention = Literal["is", "is when", "in", "offer", "priced", "has", "rule", "minimum"]

# These are plain tuples because an index has many thousands, and those are the quickest to unpickle.
# A statement's start and end, and the statements in its block.
Extent = tuple[int, int, tuple["Extent", ...]]
# A line is a statement, only the "names" of an `is` or `in`, or a "cell" whose heading stands in for a block.
Form = Literal["statement", "names", "cell"]
# A line, and the number of the block that it is in.
IndexedLine = tuple[Topic, Extent, int, Form]
# A name's sort, text, start and end, and the numbers of its owner and of its block. Each may be `NONE`.
IndexedName = tuple[Sort, str, int, int, int, int]
# The numbers of the names that a declaration declares, and those of its lines.
IndexedBlock = tuple[range, range]

NONE = -1


class StatValue(NamedTuple):
    """A stat's value in a `profile`, or in a `set` if `is_set`. `text` is None for any number."""

    start: int
    stat: str
    text: str | None
    is_set: bool = False


@define
class FileIndex:
    """`others` are the statements at the top of the file that the index does not cover."""

    names: list[IndexedName] = field(factory=list)
    blocks: list[IndexedBlock] = field(factory=list)
    lines: list[IndexedLine] = field(factory=list)
    # The numbers of the lines that may name something, by its folded name.
    mentions: dict[Mention, dict[str, list[int]]] = field(factory=dict)
    # By the number of the name.
    defines: dict[int, Extent] = field(factory=dict)
    rule_names: list[str] = field(factory=list)
    stat_values: list[StatValue] = field(factory=list)
    others: list[Extent] = field(factory=list)


_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_WORD = rf"[^\W\d_a-z][^\s{SIGNS}]*"
_NAME = rf"(?:{_STRING}|{_WORD}(?: {_WORD})*)"
_NAMES = rf"{_NAME}(?:,\s+{_NAME})*"
_END_OR_GUARD = r"(?:\Z|\s(?:when|unless)\b)"

NAME = re.compile(_NAME)
_DECLARATION = re.compile(
    rf"(unit|model|item|force|kind|category|stat|currency) ({_NAMES})"
    rf"(?: is (?P<kinds>{_NAMES}))?(?: in (?P<category>{_NAME}))?"
)
_TABLE = re.compile(rf"table of (unit|model|item)s(?: is (?P<kinds>{_NAMES}))?(?: in (?P<category>{_NAME}))?")
_DEFINE = re.compile(rf"define ({_NAME})[:(]")
_LABELS = re.compile(rf"(?:is not|is|in) {_NAMES}")
_GUARDED_LABELS = re.compile(rf"is {_NAMES}\s+(?:when|unless)\b")
_RULE = re.compile(rf"(?:replace |drop )?(?:rule|advice) ({_STRING})(?::|\Z)")
_STAT_VALUE = re.compile(rf"(?:profile |,\s+)({_NAME}) (?:({_STRING})|-?[0-9][0-9.]*)")
_AFTER_PROFILE = re.compile(_END_OR_GUARD)
_SET_TO_TEXT = re.compile(rf'set ({_NAME})(?: of (?:{_STRING}|[^"])*?)?:\s+({_STRING}){_END_OR_GUARD}')
_LIST_PIECE = re.compile(rf"{_NAME}|[()]|\b(?:when|unless|at(?! least))\b")
_TOPICS: dict[str, Topic] = {
    **{"is": "is", "is one unit": "is one unit", "in": "in", "charged to": "charged to", "cost": "cost"},
    **{"limit": "limit", "has": "has", "has no": "has no", "brings": "brings", "default": "default"},
    **{"may": "offer", "must": "offer", "may not take": "may not take"},
    **{"each model may": "offer", "each model must": "offer", "each model has": "has"},
    **{"rule": "rule", "advice": "rule", "profile": "profile", "set": "set", "show": "show", "aka": "aka"},
    **{"replace rule": "change", "replace advice": "change", "drop rule": "change", "drop advice": "change"},
    **{"print": "print", "hide": "print", "note": "note"},
}
_OPENING = re.compile(rf"({'|'.join(sorted(_TOPICS, key=len, reverse=True))})(?!\S)")
_SORTS: dict[str, Sort] = {
    sort: sort for sort in ("unit", "model", "item", "force", "kind", "category", "stat", "currency")
}
_MENTIONS: dict[Topic, Mention] = {
    **{"is": "is", "is when": "is when", "in": "in", "charged to": "in"},
    **{"offer": "offer", "has": "has", "brings": "has"},
}


class _UnknownFormError(Exception):
    """The scan cannot be sure what the parser would make of this."""


def name_text(written: str) -> str:
    """The text of a match of `NAME`, as the parser gives it."""
    if written[0] != '"':
        return unicodedata.normalize("NFC", written)
    return unquoted(written) if "\\" in written else written[1:-1]


def index_of(text: str) -> FileIndex | None:
    """None if even the structure of the lines needs the parser."""
    try:
        statements = _statements(text)
    except _UnknownFormError:
        return None
    indexer = _Indexer(text)
    for statement in statements:
        indexer.add(statement)
    return indexer.finished()


@define
class _Statement:
    indent: int
    start: int
    end: int
    block: list["_Statement"]

    def extent(self) -> Extent:
        return self.start, self.end, tuple([each.extent() for each in self.block])


def _statements(text: str) -> list[_Statement]:
    """Does what `line_structure.split_statements` does, for tidy text only, and ten times as quickly."""
    parents = [_Statement(-1, 0, 0, [])]
    position, open_brackets, continues = 0, 0, False
    for line in text.split("\n"):
        position += len(line) + 1
        words = line.lstrip(" ")
        if not words or words[0] == "#":
            continue
        start, indent = position - 1 - len(words), len(line) - len(words)
        is_row = words[0] == "|"
        bare = "" if is_row else _without_strings(words)
        if words[0].isspace() or "#" in bare or words.startswith("test"):
            raise _UnknownFormError
        words = words.rstrip()
        if not continues:
            _nest(_Statement(indent, start, start + len(words), []), parents)
        elif is_row or NEW_STATEMENT.match(words):
            raise _UnknownFormError
        parents[-1].end = start + len(words)
        open_brackets += bare.count("(") - bare.count(")")
        continues = open_brackets != 0 or (words[-1] == "," and not is_row)
    if continues:
        raise _UnknownFormError
    return parents[0].block


def _without_strings(line: str) -> str:
    if "\\" in line:
        line = line.replace("\\\\", "").replace('\\"', "")
    pieces = line.split('"')
    bare = "".join(pieces[::2])
    if len(pieces) % 2 == 0 or "“" in bare or "„" in bare:
        raise _UnknownFormError
    return bare


def _nest(statement: _Statement, parents: list[_Statement]) -> None:
    while parents[-1].indent >= statement.indent:
        parents.pop()
    block = parents[-1].block
    expected = 0 if len(parents) == 1 else block[0].indent if block else statement.indent
    if statement.indent != expected or len(parents) > limits.NESTING:
        raise _UnknownFormError
    block.append(statement)
    parents.append(statement)


class _LineFacts(NamedTuple):
    topic: Topic
    form: Form = "statement"
    mentions: tuple[tuple[Mention, str], ...] = ()
    rule_name: str | None = None
    stat_values: tuple[tuple[str, str | None, bool], ...] = ()


class _Indexer:
    def __init__(self, text: str) -> None:
        self._text, self._source = text, Source("", text)
        self._index = FileIndex()
        # Most lines and names of an imported file are in it many times.
        self._facts_of, self._key_of = cache(self._facts), cache(lambda name: fold(name_text(name)))
        # What each of the index's lines says, followed by what the lines under it say.
        self._said: list[list[_LineFacts]] = []

    def add(self, statement: _Statement) -> None:
        """Adds a statement at the top of the file: either all of it, or else only to `others`."""
        index = self._index
        names, blocks, lines = len(index.names), len(index.blocks), len(index.lines)
        try:
            if found := self._match(_DEFINE, statement):
                index.defines[names] = statement.extent()
                index.names.append(("define", name_text(found[1]), *found.span(1), NONE, NONE))
            else:
                self._declare(statement, NONE)
        except _UnknownFormError:
            del index.names[names:], index.blocks[blocks:], index.lines[lines:], self._said[lines:]
            index.others.append(statement.extent())

    def finished(self) -> FileIndex:
        index = self._index
        stat_starts: dict[tuple[str, str | None, bool], int] = {}
        by_mention: dict[tuple[Mention, str], list[int]] = {}
        for number, said in enumerate(self._said):
            for facts in said:
                for mention in facts.mentions:
                    by_mention.setdefault(mention, []).append(number)
                for value in facts.stat_values:
                    start = index.lines[number][1][0]
                    stat_starts[value] = min(start, stat_starts.get(value, start))
        for (way, name), numbers in by_mention.items():
            index.mentions.setdefault(way, {})[name] = numbers
        index.stat_values = [StatValue(start, *value) for value, start in stat_starts.items()]
        rule_names = (facts.rule_name for said in self._said for facts in said)
        index.rule_names = [name for name in dict.fromkeys(rule_names) if name is not None]
        return index

    def _match(self, pattern: re.Pattern[str], statement: _Statement) -> re.Match[str] | None:
        return pattern.match(self._text, statement.start, statement.end)

    def _declare(self, statement: _Statement, owner: int) -> None:
        heading = self._match(_DECLARATION, statement) or self._match(_TABLE, statement)
        if not heading or heading.end() != statement.end:
            raise _UnknownFormError
        if heading.re is _TABLE:
            self._declare_rows(heading, statement.block, owner)
            return
        first_name, first_line, nested = len(self._index.names), self._add_labels(heading), []
        for inner in statement.block:
            if self._text.startswith(("item ", "model ", "unit ", "kind ", "force ", "table "), inner.start):
                nested.append(inner)
            else:
                said = list(self._said_by(inner))
                self._add_line(said, inner.extent(), "statement" if inner.block else said[0].form)
        names = [(name_text(name[0]), *name.span()) for name in NAME.finditer(self._text, *heading.span(2))]
        self._add_names(_SORTS[heading[1]], names, owner, first_line)
        for inner in nested:
            self._declare(inner, first_name)

    def _declare_rows(self, heading: re.Match[str], rows: list[_Statement], owner: int) -> None:
        spans = [Span(self._source, row.start, row.end) for row in rows]
        ruled = tables.ruled_lines(spans)
        if len(ruled) == len(rows) or any(self._text[row.start] != "|" or row.block for row in rows):
            raise _UnknownFormError
        first, *others = (cells(row) for place, row in enumerate(spans) if place not in ruled)
        columns = [tables.cell_text(cell) for cell in first]
        for row in others:
            if len(row) != len(columns) or columns[0].text != "name" or not row[0].text:
                raise _UnknownFormError
            first_line = self._add_labels(heading)
            for column, cell in zip(columns[1:], row[1:], strict=True):
                if cell.start < cell.end:
                    extent = cell.start, cell.end, ((column.span.start, column.span.end, ()),)
                    self._add_line([self._cell_facts(column.text, cell)], extent, "cell")
            name = tables.cell_text(row[0]).text, row[0].start, row[0].end
            self._add_names(_SORTS[heading[1]], [name], owner, first_line)

    def _add_names(self, sort: Sort, names: list[tuple[str, int, int]], owner: int, first_line: int) -> None:
        """The lines from `first_line` on are their block."""
        index = self._index
        first_name, lines = len(index.names), range(first_line, len(index.lines))
        index.names += [(sort, *name, owner, len(index.blocks) if lines else NONE) for name in names]
        if lines:
            index.blocks.append((range(first_name, len(index.names)), lines))

    def _add_labels(self, heading: re.Match[str]) -> int:
        """Starts a block with the `is` and `in` of a declaration's line. Gives its first line's number."""
        first_line = len(self._index.lines)
        for word, group in (("is", "kinds"), ("in", "category")):
            if heading[group]:
                self._add_line(
                    [self._facts_of(f"{word} {heading[group]}")], (*heading.span(group), ()), "names"
                )
        return first_line

    def _add_line(self, said: list[_LineFacts], extent: Extent, form: Form) -> None:
        self._index.lines.append((said[0].topic, extent, len(self._index.blocks), form))
        self._said.append(said)

    def _cell_facts(self, heading: str, cell: Span) -> _LineFacts:
        column = fold(heading)
        if column in (*tables.CLAUSE_COLUMNS, "note"):
            return self._facts_of(f"{column} {cell.text}")
        if column in tables.COLUMNS:
            return _LineFacts("cost")
        text = None if tables.NUMBER.fullmatch(cell.text) else tables.cell_text(cell).text
        return _LineFacts("profile", stat_values=((heading, text, False),))

    def _said_by(self, line: _Statement) -> Iterator[_LineFacts]:
        facts = self._facts_of(self._text[line.start : line.end])
        yield facts
        for inner in line.block if facts.topic == "offer" else ():
            yield from self._said_by(inner)

    def _facts(self, line: str) -> _LineFacts:
        if not (opening := _OPENING.match(line)):
            raise _UnknownFormError
        topic = _TOPICS[opening[1]]
        only_names = topic in ("is", "in") and _LABELS.fullmatch(line) is not None
        if topic == "is" and not only_names:
            if not _GUARDED_LABELS.match(line):
                raise _UnknownFormError
            topic = "is when"
        if topic in _MENTIONS:
            return _LineFacts(
                topic, "names" if only_names else "statement", self._listed(line, _MENTIONS[topic])
            )
        if topic in ("rule", "change"):
            if not (rule := _RULE.match(line)):
                raise _UnknownFormError
            return _LineFacts(
                topic, mentions=(("rule", self._key_of(rule[1])),), rule_name=name_text(rule[1])
            )
        if topic == "limit" and re.search(r"\b(?:to|least)\b", line):
            return _LineFacts(topic, mentions=(("minimum", ""),))
        if topic == "profile":
            return _LineFacts(topic, stat_values=tuple(_profile(line)))
        if topic == "set" and (change := _SET_TO_TEXT.match(line)):
            return _LineFacts(topic, stat_values=((name_text(change[1]), name_text(change[2]), True),))
        return _LineFacts(topic)

    def _listed(self, line: str, way: Mention) -> tuple[tuple[Mention, str], ...]:
        """The names that are outside any brackets, up to the line's `when` or `unless`."""
        names, ways, depth = [], {way}, 0
        for found in _LIST_PIECE.finditer(line):
            piece = found[0]
            if piece in ("(", ")"):
                depth += 1 if piece == "(" else -1
            elif depth:
                continue
            elif piece in ("when", "unless"):
                break
            elif piece == "at":
                ways.add("priced")
            else:
                names.append(self._key_of(piece))
        return tuple([(each, name) for each in ways for name in names])


def _profile(line: str) -> Iterator[tuple[str, str | None, bool]]:
    position = 0
    while value := _STAT_VALUE.match(line, position):
        position = value.end()
        yield name_text(value[1]), name_text(value[2]) if value[2] else None, False
    if not _AFTER_PROFILE.match(line, position):
        raise _UnknownFormError
