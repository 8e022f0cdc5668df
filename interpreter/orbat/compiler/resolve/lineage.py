"""For one book: which kinds each entry has, and every clause that reaches it, with how near it stands."""

from collections.abc import Mapping
from functools import cached_property
from typing import Generic, TypeVar

from attrs import frozen

from orbat.base import limits
from orbat.base.problems import Problems
from orbat.compiler.resolve.layers import Layer
from orbat.compiler.resolve.modules import Module
from orbat.model import clauses
from orbat.model.symbols import Symbol

C = TypeVar("C", bound=clauses.Clause, covariant=True)


@frozen(eq=False)
class Said(Generic[C]):
    """`distance` is 0 in the entry's own block, 1 in its kinds', and so on. A higher `rank` is later."""

    clause: C
    layer: Layer
    about: Symbol
    distance: int
    rank: int


class Lineage:
    def __init__(
        self,
        declarations: Mapping[Symbol, Layer],
        amendments: list[Layer],
        modules: list[Module],
        problems: Problems,
    ) -> None:
        self._declarations = declarations
        self._order = {module: place for place, module in enumerate(modules, 1)}
        self._problems = problems
        self._amendments: dict[tuple[Symbol, bool], list[Layer]] = {}
        for layer in sorted(amendments, key=self._rank):
            self._amendments.setdefault((layer.target, layer.each), []).append(layer)
        self._known: dict[Symbol, tuple[dict[Symbol, int], list[Layer]]] = {}

    def kinds(self, symbol: Symbol) -> dict[Symbol, int]:
        """The thing itself and all its kinds, nearest first, with the distance of each."""
        return self._trace(symbol)[0]

    def said(self, symbol: Symbol) -> list[Said[clauses.Clause]]:
        distances, own = self._trace(symbol)
        return [
            Said(clause, layer, about, distance, self._rank(layer))
            for about, distance in distances.items()
            for layer in (own if about is symbol else self.layers(about))
            for clause in layer.clauses
        ]

    def layers(self, symbol: Symbol) -> list[Layer]:
        declaration = self._declarations.get(symbol)
        return [*([declaration] if declaration else []), *self._amendments.get((symbol, False), ())]

    @cached_property
    def _amends_each(self) -> bool:
        return any(each for _, each in self._amendments)

    def _rank(self, layer: Layer) -> int:
        return 2 * self._order.get(layer.module, 0) + layer.amends

    def _trace(self, symbol: Symbol) -> tuple[dict[Symbol, int], list[Layer]]:
        if symbol not in self._known:
            own = self.layers(symbol)
            distances = self._distances(symbol, own)
            if symbol.is_entry and self._amends_each:
                each = [layer for kind in distances for layer in self._amendments.get((kind, True), ())]
                own = sorted([*own, *each], key=self._rank)
                distances = self._distances(symbol, own)
            self._known[symbol] = distances, own
        return self._known[symbol]

    def _distances(self, symbol: Symbol, own: list[Layer]) -> dict[Symbol, int]:
        distances, refused = {symbol: 0}, set()
        waiting = [symbol]
        for current in waiting:
            labels: dict[Symbol, clauses.Label] = {}
            for layer in own if current is symbol else self.layers(current):
                for clause in layer.clauses:
                    if (
                        isinstance(clause, clauses.Label)
                        and clause.word in ("is", "is not")
                        and not clause.when
                    ):
                        labels[clause.symbol] = clause
            for kind, label in labels.items():
                if label.word == "is not":
                    refused.add(kind)
                elif kind is symbol:
                    message = f"{symbol.name} is a kind of itself" + (
                        f", by way of {current.name}." if current is not symbol else "."
                    )
                    self._problems.error("cycle", label.span, message)
                elif distances[current] >= limits.NESTING:
                    self._problems.error(
                        "too-big", label.span, f"Kinds may be nested at most {limits.NESTING} deep."
                    )
                elif kind not in distances and kind not in refused:
                    distances[kind] = distances[current] + 1
                    waiting.append(kind)
        return distances
