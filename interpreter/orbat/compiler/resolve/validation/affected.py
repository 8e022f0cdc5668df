"""Finds the entries and the lines of indexed files that an author's own files could be at odds with.

An indexed file is taken to have no mistake by itself. So only these entries are validated, and of their
deferred blocks only these lines are resolved. A house rule for every unit then costs a check very little.
"""

from collections.abc import Iterable, Iterator

from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.compiler.resolve.statements.block_index import BlockIndex
from orbat.compiler.resolve.statements.blocks import DeferredFile, ResolvedBlock
from orbat.compiler.syntax.file_index import Mention, Topic
from orbat.model import clauses
from orbat.model.clauses import Clause, Including, Label
from orbat.model.symbols import Symbol


class Affected:
    """`targets` are the entries and kinds whose blocks must be validated."""

    def __init__(self, authored: list[ResolvedBlock], builders: Iterable[BookBuilder], index: BlockIndex):
        self.targets = dict.fromkeys(block.target for block in authored)
        self._index = index
        # Which kinds and category an entry has decides which offers list it, so these always matter.
        self._topics: set[Topic] = {"is", "in", "charged to"}
        self._lines: set[tuple[DeferredFile, int]] = set()
        self._names: set[tuple[Mention, str]] = set()
        self._followed: set[tuple[Mention, Symbol]] = set()
        for builder in builders:
            for block in authored:
                self._follow("is when", [block.target])
                for clause in clauses.with_blocks(_with_kinds_given(block.clauses, builder)):
                    self._add(clause, block.target, builder)

    def is_wanted(self, file: DeferredFile, line: int, topic: Topic) -> bool:
        return topic in self._topics or (file, line) in self._lines

    def _add(self, clause: Clause, target: Symbol, builder: BookBuilder) -> None:
        def groups(entries: Iterable[Symbol]) -> set[Symbol]:
            return {group for entry in entries for group in builder.membership.groups_of(entry)}

        def of_target() -> set[Symbol]:
            return groups(builder.reached_from([target]))

        match clause:
            case clauses.Rule() | clauses.RuleChange():
                self._want("rule", [clause.name])
            case clauses.Offer():
                named = [choice.symbol for choice in clause.choices]
                self._want_offers(groups(entry for each in named for entry in builder.members(each)))
                if clause.given_up:
                    self._topics |= {"has", "has no"}
                self._topics.add("may not take")
            case Label(word="may not take" | "has no"):
                self._want_offers({clause.symbol, *groups(builder.members(clause.symbol))})
                self._topics |= {"has", "has no"} if clause.word == "has no" else {"may not take"}
            case Label(word="is" | "is not"):
                self._follow("offer", builder.inheritance.kinds(clause.symbol))
                self._want_offers(of_target())
            case Label():
                self._follow("offer", of_target())
                self._follow("has", of_target())
            case Including(word="has" | "brings"):
                self._topics |= {"has", "has no", "brings", "cost"}
            case clauses.Cost():
                self._topics |= {"cost", "has", "has no", "brings", "offer"} if clause.sizes else {"cost"}
                self._follow("priced", of_target())
                self._follow("has", of_target() if clause.sizes else ())
            case clauses.Limit():
                self._topics.add("limit")
            case clauses.ProfileValue():
                self._topics.add("profile")
            case clauses.SetLimit():
                self._topics.add("set")
            case clauses.Dropping():
                self._topics |= {"aka", "brings", "default", "set", "show"}

    def _want_offers(self, symbols: Iterable[Symbol]) -> None:
        self._want("offer", (symbol.name for symbol in symbols))

    def _want(self, way: Mention, names: Iterable[str]) -> None:
        """The lines that have these names matter in any entry that is validated."""
        for name in names:
            if (way, name) not in self._names:
                self._names.add((way, name))
                for file in self._index.files:
                    self._lines.update((file, line) for line in file.lines_naming(way, name))

    def _follow(self, way: Mention, symbols: Iterable[Symbol]) -> None:
        """The lines that name these matter, and so do the entries that have those lines."""
        for symbol in symbols:
            if (way, symbol) not in self._followed:
                self._followed.add((way, symbol))
                self._want(way, [symbol.name])
                self.targets.update(dict.fromkeys(self._index.naming(way, symbol)))


def _with_kinds_given(found: Iterable[Clause], builder: BookBuilder) -> Iterator[Clause]:
    """To give or take away a kind is to add or remove all of its clauses."""
    inheritance = builder.inheritance
    for clause in found:
        yield clause
        if isinstance(clause, Label) and clause.word in ("is", "is not"):
            for kind in inheritance.kinds(clause.symbol):
                blocks = (block for block in inheritance.blocks(kind) if block.module.is_indexed)
                yield from (each for block in blocks for each in block.clauses)
