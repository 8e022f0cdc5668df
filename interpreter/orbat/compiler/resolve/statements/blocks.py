"""The clauses of one declaration or amendment: resolved already, or deferred until they are asked for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from attrs import frozen

from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.compiler.resolve.expressions.environment import Environment
from orbat.compiler.resolve.linking.modules import Module
from orbat.compiler.resolve.statements.clauses import labels_among, resolve_clauses, resolve_labels
from orbat.compiler.syntax.file_index import NONE, Mention, Topic
from orbat.compiler.syntax.indexed_file import IndexedFile
from orbat.model import clauses
from orbat.model.clauses import Clause, Including, Label, Text
from orbat.model.symbols import Symbol

ClauseWord = clauses.LabelWord | clauses.IncludingWord | clauses.TextWord | None
# A clause's class, and its keyword if the class stands for several.
ClauseKey = tuple[type[Clause], ClauseWord]

# The lines that can give each type of clause. No indexed block has a clause of any other type.
_TOPICS: dict[ClauseKey, tuple[Topic, ...]] = {
    (Label, "is"): ("is", "is when"),
    (Label, "is not"): ("is",),
    (Label, "in"): ("in",),
    (Label, "charged to"): ("charged to",),
    (Label, "has no"): ("has no",),
    (Label, "may not take"): ("may not take",),
    (Including, "has"): ("has",),
    (Including, "brings"): ("brings",),
    (Including, "default"): ("default",),
    (Text, "aka"): ("aka",),
    (Text, "note"): ("note",),
    (clauses.OneUnit, None): ("is one unit",),
    (clauses.Cost, None): ("cost",),
    (clauses.Limit, None): ("limit",),
    (clauses.Offer, None): ("offer",),
    (clauses.Rule, None): ("rule",),
    (clauses.RuleChange, None): ("change",),
    (clauses.ProfileValue, None): ("profile",),
    (clauses.StatChange, None): ("set",),
    (clauses.SetLimit, None): ("set",),
    (clauses.Show, None): ("show",),
    (clauses.Print, None): ("print",),
}


def _key_of(clause: Clause) -> ClauseKey:
    return type(clause), clause.word if isinstance(clause, Label | Including | Text) else None


@frozen(eq=False, slots=False)
class ResolvedBlock:
    """The clauses of one declaration or amendment of `target`."""

    module: Module
    span: Span
    target: Symbol
    clauses: tuple[Clause, ...]
    amends: bool = False
    # It is an `amend each`, whose clauses count as if they stood in the own block of each entry of the kind.
    each: bool = False
    # One of its lines could not be resolved, and so is missing from its clauses.
    incomplete: bool = False
    # The book after `from`. The amendment then applies only to that book.
    book: Module | None = None

    @property
    def is_empty(self) -> bool:
        return not self.clauses

    @cached_property
    def kind_labels(self) -> list[Label]:
        """Each `is` and `is not` that has no condition."""
        return [label for label in labels_among(self.clauses, "is", "is not") if not label.when]

    def of_type(self, key: ClauseKey) -> Sequence[Clause]:
        return self._by_type.get(key, ())

    @cached_property
    def _by_type(self) -> dict[ClauseKey, list[Clause]]:
        by_type: dict[ClauseKey, list[Clause]] = {}
        for clause in self.clauses:
            by_type.setdefault(_key_of(clause), []).append(clause)
        return by_type


class DeferredFile:
    """Resolves the lines of an indexed file, each at most once for each entry or kind that it is about."""

    def __init__(self, file: IndexedFile, env: Environment) -> None:
        self.module, self.index = env.scope.module, file.index
        self._file, self._env = file, env
        self._symbols = self.module.indexed_symbols
        self._resolved: dict[tuple[int, Symbol], Sequence[Clause]] = {}

    @cached_property
    def block_numbers(self) -> dict[Symbol, int]:
        names = zip(self._symbols, self.index.names, strict=True)
        return {symbol: name[-1] for symbol, name in names if name[-1] != NONE}

    def lines_naming(self, way: Mention, name: str) -> Sequence[int]:
        return self.index.mentions.get(way, {}).get(fold(name), ())

    def targets(self, lines: Iterable[int]) -> Iterator[Symbol]:
        """The entries and kinds in whose blocks these lines stand."""
        for line in lines:
            names, _ = self.index.blocks[self.index.lines[line][2]]
            yield from self._symbols[names.start : names.stop]

    def clauses(self, line: int, holder: Symbol) -> Sequence[Clause]:
        if (line, holder) not in self._resolved:
            self._resolved[line, holder] = self._resolve(line, holder)
        return self._resolved[line, holder]

    def _resolve(self, line: int, holder: Symbol) -> Sequence[Clause]:
        file, state = self._file, self._env.state
        topic, extent, _, form = self.index.lines[line]
        if form != "names":
            is_cell = form == "cell"
            statement = (
                file.cell(extent, state.problems)
                if is_cell
                else file.statement(extent, state.parser_for(file))
            )
            return resolve_clauses([statement], holder, self._env.inside(holder))
        span = Span(self._file.source, extent[0], extent[1])
        is_not = span.source.text.startswith("is not ", span.start)
        word: clauses.LabelWord = "in" if topic == "in" else "is not" if is_not else "is"
        return list(resolve_labels(span, word, self._file.names_in(extent), holder, self._env))


# Whether a line is wanted, given its file, its number and its topic.
LineFilter = Callable[[DeferredFile, int, Topic], bool]


class DeferredBlock:
    """A declaration in an indexed file. With a filter, it seems to have only the lines that are wanted."""

    amends = each = incomplete = is_empty = False

    def __init__(self, file: DeferredFile, target: Symbol, wanted: LineFilter | None) -> None:
        self.module, self.target = file.module, target
        self._file = file
        self._lines: dict[Topic, list[int]] = {}
        for line in file.index.blocks[file.block_numbers[target]][1]:
            topic = file.index.lines[line][0]
            if wanted is None or wanted(file, line, topic):
                self._lines.setdefault(topic, []).append(line)

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return tuple(self._about(self._lines))

    @cached_property
    def kind_labels(self) -> list[Label]:
        return labels_among(self._about(["is"]), "is", "is not")

    def of_type(self, key: ClauseKey) -> Sequence[Clause]:
        topics = _TOPICS.get(key, ())
        if self._lines.keys().isdisjoint(topics):
            return ()
        return [clause for clause in self._about(topics) if _key_of(clause) == key]

    def _about(self, topics: Iterable[Topic]) -> list[Clause]:
        lines = (line for topic in topics for line in self._lines.get(topic, ()))
        return [clause for line in lines for clause in self._file.clauses(line, self.target)]


Block = ResolvedBlock | DeferredBlock
