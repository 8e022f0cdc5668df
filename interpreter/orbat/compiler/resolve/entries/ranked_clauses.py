"""The clauses that reach one entry, each with what decides whether it wins over another."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from attrs import frozen

from orbat.compiler.resolve.statements.blocks import Block, ClauseKey, ClauseWord
from orbat.model.clauses import Clause
from orbat.model.symbols import Symbol

C = TypeVar("C", bound=Clause, covariant=True)


@frozen(eq=False)
class RankedClause(Generic[C]):
    """A clause as one entry gets it, with what decides whether it wins over another."""

    clause: C
    block: Block
    # The entry itself, or the kind that the clause comes from.
    about: Symbol
    # 0 for the entry's own clauses, 1 for those of its kinds, 2 for those of their kinds, and so on.
    distance: int
    # The place of its file in the order, and whether it amends. A higher rank applies later.
    rank: tuple[int, ...]

    @property
    def file_order(self) -> int:
        return self.rank[0]


def overrides(change: RankedClause[Clause], other: RankedClause[Clause]) -> bool:
    """A nearer clause is an exception to the change and stays, unless the change amends from a later file."""
    if change.distance == other.distance:
        return change.rank >= other.rank
    return change.distance < other.distance or (change.block.amends and change.file_order > other.file_order)


# A block that reaches an entry, followed by the `about`, `distance` and `rank` of its clauses there.
RankedBlock = tuple[Block, Symbol, int, tuple[int, ...]]
_Filter = Callable[[ClauseKey, list[RankedClause[Any]]], list[RankedClause[Any]]]


@frozen
class ClausesByType:
    """An entry's clauses by class and keyword: nearest first, and at one distance the earliest first."""

    blocks: list[RankedBlock]
    _filters: tuple[_Filter, ...] = ()

    def ranked(self, clause_type: type[C], word: ClauseWord = None) -> list[RankedClause[C]]:
        key = clause_type, word
        found: list[RankedClause[Any]] = [
            RankedClause(clause, *ranked) for ranked in self.blocks for clause in ranked[0].of_type(key)
        ]
        for apply in self._filters:
            found = apply(key, found)
        return found

    def all(self, clause_type: type[C], word: ClauseWord = None) -> tuple[C, ...]:
        return tuple([each.clause for each in self.ranked(clause_type, word)])

    def filtered(self, keep: _Filter) -> "ClausesByType":
        return ClausesByType(self.blocks, (*self._filters, keep))
