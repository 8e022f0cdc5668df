"""Finds a symbol's declaration, and the blocks that name it, without resolving any deferred block."""

from collections.abc import Iterator, Sequence

from orbat.compiler.resolve.statements.blocks import (
    Block,
    DeferredBlock,
    DeferredFile,
    LineFilter,
    ResolvedBlock,
)
from orbat.compiler.syntax.file_index import Mention
from orbat.model import clauses
from orbat.model.symbols import Symbol


class BlockIndex:
    """`wanted` narrows the deferred blocks to some of their lines."""

    def __init__(
        self, resolved: list[ResolvedBlock], files: Sequence[DeferredFile], wanted: LineFilter | None = None
    ) -> None:
        self.resolved, self.files = resolved, files
        self._wanted = wanted
        self._by_source = {file.module.file.source: file for file in files}
        self._declarations: dict[Symbol, Block | None] = {
            block.target: block for block in resolved if not block.amends
        }
        self._naming: dict[tuple[Mention, Symbol | None], list[Symbol]] = {}
        # The books that some force takes as a whole army.
        self.whole_books: set[Symbol] = set()
        for block in resolved:
            for clause in clauses.with_blocks(block.clauses):
                if isinstance(clause, clauses.Whole):
                    self.whole_books.add(clause.book)
                for mention in _mentions(clause):
                    self._naming.setdefault(mention, []).append(block.target)

    def declaration(self, symbol: Symbol) -> Block | None:
        if symbol not in self._declarations:
            file = self._by_source.get(symbol.span.source)
            has_block = file and symbol in file.block_numbers
            block = DeferredBlock(file, symbol, self._wanted) if file and has_block else None
            self._declarations[symbol] = block
        return self._declarations[symbol]

    def naming(self, way: Mention, symbol: Symbol | None = None) -> list[Symbol]:
        """The targets of every block that names the symbol in this way, and perhaps of some others."""
        found = list(self._naming.get((way, symbol), ()))
        for file in self.files:
            if lines := file.lines_naming(way, symbol.name if symbol else ""):
                found += file.targets(lines)
        return found

    def deferred_naming(self, way: Mention, name: str) -> list[Block]:
        """The deferred blocks that may name this in this way, narrowed to the lines that do."""
        blocks: list[Block] = []
        for file in self.files:
            lines = frozenset(file.lines_naming(way, name))
            for target in dict.fromkeys(file.targets(sorted(lines))):
                blocks.append(DeferredBlock(file, target, _only(lines)))
        return blocks


def _only(lines: frozenset[int]) -> LineFilter:
    return lambda file, line, topic: line in lines


def _mentions(clause: clauses.Clause) -> Iterator[tuple[Mention, Symbol | None]]:
    match clause:
        case clauses.Label(word="is"):
            yield "is when" if clause.when else "is", clause.symbol
        case clauses.Label(word="in" | "charged to"):
            yield "in", clause.symbol
        case clauses.Including(word="has" | "brings"):
            yield "has", clause.entry
        case clauses.Limit() if clause.minimum:
            yield "minimum", None
        case clauses.Offer():
            for choice in clause.choices:
                yield "offer", choice.symbol
                if choice.price is not None:
                    yield "priced", choice.symbol
