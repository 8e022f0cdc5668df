"""For one book: the kinds of each entry, and every clause that reaches the entry from them."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from attrs import frozen

from orbat.base import limits
from orbat.base.problems import Problems
from orbat.compiler.resolve.linking.modules import Module
from orbat.compiler.resolve.statements.clauses import labels_among
from orbat.compiler.resolve.statements.top_level import ResolvedBlock
from orbat.model.clauses import Clause
from orbat.model.symbols import Symbol

C = TypeVar("C", bound=Clause, covariant=True)


@frozen(eq=False)
class RankedClause(Generic[C]):
    """A clause as one entry gets it, with what decides whether it wins over another."""

    clause: C
    block: ResolvedBlock
    # The entry itself, or the kind that the clause comes from.
    about: Symbol
    # 0 for the entry's own clauses, 1 for those of its kinds, 2 for those of their kinds, and so on.
    distance: int
    # The place of its file in the order, and whether it amends. A higher rank applies later.
    rank: tuple[int, bool]

    @property
    def file_order(self) -> int:
        return self.rank[0]


class Inheritance:
    def __init__(
        self,
        declarations: Mapping[Symbol, ResolvedBlock],
        amendments: list[ResolvedBlock],
        modules: list[Module],
        problems: Problems,
    ) -> None:
        self._declarations = declarations
        self._file_order = {module: index for index, module in enumerate(modules, 1)}
        self._problems = problems
        self._amend: dict[Symbol, list[ResolvedBlock]] = {}
        self._amend_each: dict[Symbol, list[ResolvedBlock]] = {}
        for block in sorted(amendments, key=self._rank):
            (self._amend_each if block.each else self._amend).setdefault(block.target, []).append(block)
        self._known: dict[Symbol, tuple[dict[Symbol, int], list[ResolvedBlock]]] = {}

    def kinds(self, symbol: Symbol) -> dict[Symbol, int]:
        """The symbol itself and all its kinds, nearest first, with the distance of each."""
        return self._kinds_and_own_blocks(symbol)[0]

    def clauses(self, symbol: Symbol) -> list[RankedClause[Clause]]:
        """Nearest first, and at one distance from the earliest to the latest."""
        distances, own = self._kinds_and_own_blocks(symbol)
        return [
            RankedClause(clause, block, about, distance, self._rank(block))
            for about, distance in distances.items()
            for block in (own if about is symbol else self.blocks(about))
            for clause in block.clauses
        ]

    def blocks(self, symbol: Symbol) -> list[ResolvedBlock]:
        """Its declaration, and then the amendments that name it."""
        declaration = self._declarations.get(symbol)
        return [*([declaration] if declaration else []), *self._amend.get(symbol, ())]

    def _rank(self, block: ResolvedBlock) -> tuple[int, bool]:
        return self._file_order.get(block.module, 0), block.amends

    def _kinds_and_own_blocks(self, symbol: Symbol) -> tuple[dict[Symbol, int], list[ResolvedBlock]]:
        if symbol not in self._known:
            own = self.blocks(symbol)
            distances = self._distances(symbol, own)
            if symbol.is_entry and self._amend_each:
                # An `amend each` counts as the entry's own block, and may give it further kinds.
                each = [block for kind in distances for block in self._amend_each.get(kind, ())]
                own = sorted([*own, *each], key=self._rank)
                distances = self._distances(symbol, own)
            self._known[symbol] = distances, own
        return self._known[symbol]

    def _distances(self, symbol: Symbol, own: list[ResolvedBlock]) -> dict[Symbol, int]:
        """Searches breadth first, so that a nearer `is not` keeps out a kind that a farther `is` gives."""
        distances, excluded = {symbol: 0}, set()
        waiting = [symbol]
        for current in waiting:
            blocks = own if current is symbol else self.blocks(current)
            labels = (label for block in blocks for label in labels_among(block.clauses, "is", "is not"))
            latest = {label.symbol: label for label in labels if not label.when}
            for kind, label in latest.items():
                if label.word == "is not":
                    excluded.add(kind)
                elif kind is symbol:
                    route = "" if current is symbol else f", through {current.name}"
                    self._problems.error("cycle", label.span, f"{symbol.name} is a kind of itself{route}.")
                elif distances[current] >= limits.NESTING:
                    message = f"Kinds may be nested at most {limits.NESTING} deep."
                    self._problems.error("too-big", label.span, message)
                elif kind not in distances and kind not in excluded:
                    distances[kind] = distances[current] + 1
                    waiting.append(kind)
        return distances
