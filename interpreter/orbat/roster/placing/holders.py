"""Which pick of a unit an option is for. It may stand deeper than it is written, or further out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from orbat.engine.options import Option
from orbat.roster.matching import Route, is_imported
from orbat.roster.phrases import Link, Mention
from orbat.roster.placing.context import Context
from orbat.roster.placing.nodes import Node

# The penalties of a pick that stands between an option and what it is written under: one that is there
# anyway; the one that was named last; one named earlier; a free item; one of a compulsory choice; any other.
_COMPULSORY, _NAMED_LAST, _NAMED_EARLIER, _WRAPPER, _CHOSEN, _UNNAMED = 1, 2, 3, 4, 5, 8
# The penalties of being for what holds the name that it is written under.
_BESIDE, _BESIDE_IN_EXPORT, _OUTSIDE = 1, 1.5, 5

# Picks that an option may be for, each with its penalty.
Around = list[tuple[Node, float]]


class Place(NamedTuple):
    """The option goes at the end of `rest`, a route from `node`.

    It is `lifted` if that is outside what it is written under.
    """

    penalty: float
    node: Node
    rest: Route
    needs_proof: bool
    lifted: bool

    @property
    def holder(self) -> Option:
        return self.rest[-2] if self.rest[1:] else self.node.option


class Holders:
    """`nodes` are what the mentions so far became. For a label, that is the pick that it stands under."""

    def __init__(self, context: Context, head: Mention, unit: Node) -> None:
        self._context, self.head, self.unit = context, head, unit
        self.nodes = {head: unit}
        self.latest = unit

    def around(self, mention: Mention) -> Around:
        """What it is written under, and then the picks further out that it may be for."""
        found, penalty = Around(), 0.0
        while (parent := mention.parent) and (node := self.nodes.get(parent)):
            found.append((node, penalty))
            is_label = parent.parent is not None and self.nodes.get(parent.parent) is node
            step = 0 if is_label else self._lift(mention.link, node)
            if step is None or node is self.unit:
                break
            mention, penalty = parent, penalty + step
        return found

    def places(self, route: Route, around: Around) -> Iterator[Place]:
        seen = set[tuple[Node, int]]()
        for node, penalty in around:
            if route[: len(node.route)] == node.route and len(route) > len(node.route):
                place = self._descend(node, route[len(node.route) :], penalty, node is not around[0][0])
                if place and (place.node, len(place.rest)) not in seen:
                    seen.add((place.node, len(place.rest)))
                    yield place

    def _lift(self, link: Link, parent: Node) -> float | None:
        is_export, imported = self._context.is_export, is_imported(parent.option.entry)
        if link is Link.EITHER:
            # In a typed list it is as likely to be for either, so that is asked about.
            return _BESIDE_IN_EXPORT if is_export else -_COMPULSORY if imported else 0
        if link is not Link.INSIDE:
            return _BESIDE
        return _OUTSIDE if is_export or (imported and parent.option.entry.sort == "item") else None

    def _descend(self, node: Node, rest: Route, penalty: float, lifted: bool) -> Place | None:
        needs_proof = False
        while len(rest) > 1 and (inner := node.last(rest[0])):
            is_there_anyway = not inner.named or self._is_compulsory(node.option, inner.option)
            is_last = self.latest.is_within(inner)
            penalty += _COMPULSORY if is_there_anyway else _NAMED_LAST if is_last else _NAMED_EARLIER
            node, rest = inner, rest[1:]
        holder, beside = node.option, node.latest
        for option in rest[:-1]:
            if (step := self._unnamed(holder, option, beside)) is None:
                return None
            holder, beside, penalty = option, {}, penalty + step
            needs_proof |= step == _UNNAMED
        return Place(max(penalty, 0), node, rest, needs_proof, lifted)

    def _is_compulsory(self, holder: Option, option: Option) -> bool:
        need = self._context.needs.compulsory(holder.compiled).get(option)
        return option.included or bool(need and (need.minimum or not need.terms.when))

    def _unnamed(self, holder: Option, option: Option, beside: Iterable[Option]) -> int | None:
        """The penalty of adding a pick that the list does not name. None if only the list may add it."""
        if option.included:
            return _COMPULSORY
        groups = [need for need in self._context.needs.of(holder.compiled) if option in need.options]
        groups = [need for need in groups if not need.terms.when]
        has_rival = any(
            need.is_exact and need.minimum == 1 and each in need.options for need in groups for each in beside
        )
        if self._is_compulsory(holder, option) and not has_rival:
            return _COMPULSORY
        if not is_imported(option.entry):
            return None
        if option.entry.sort == "item" and option.prices[0] == 0 and not has_rival:
            return _WRAPPER
        is_open = any(not need.defaults or (need.minimum != 1 and option.prices[0] == 0) for need in groups)
        return _CHOSEN if is_open and not has_rival else _UNNAMED
