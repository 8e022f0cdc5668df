"""Writes what an entry says of itself: its categories, its price, its limits, and when it is hidden."""

from collections.abc import Iterator
from functools import cache

from orbat.base.text import fold
from orbat.exchange.importing.battlescribe import convert_constraints, convert_modifiers
from orbat.exchange.importing.battlescribe.aliases import printed_names
from orbat.exchange.importing.battlescribe.categories import linked
from orbat.exchange.importing.battlescribe.conversion_log import Unconvertible
from orbat.exchange.importing.battlescribe.convert_categories import Slots
from orbat.exchange.importing.battlescribe.convert_conditions import value_of
from orbat.exchange.importing.battlescribe.convert_cross_entry import Remote
from orbat.exchange.importing.battlescribe.convert_modifiers import Effect, Sources
from orbat.exchange.importing.battlescribe.convert_notes import Remarks
from orbat.exchange.importing.battlescribe.convert_queries import LIMIT, Wanted
from orbat.exchange.importing.battlescribe.convert_scopes import Standpoint
from orbat.exchange.importing.battlescribe.memberships import Memberships
from orbat.exchange.importing.battlescribe.plan_game import Vocabulary
from orbat.exchange.importing.battlescribe.plan_names import called
from orbat.exchange.importing.battlescribe.plan_nesting import bits
from orbat.exchange.importing.battlescribe.plan_sized_units import EACH_MODEL
from orbat.exchange.importing.battlescribe.plan_types import Body, Entry, Member, Shape, is_local
from orbat.exchange.importing.battlescribe.read_nodes import Node
from orbat.exchange.importing.battlescribe.text_statements import Block, share_out
from orbat.exchange.importing.phrases import figure, name, negated, quoted, said, term, when
from orbat.model.symbols import MODELS, POINTS


class Entries:
    """`gated` are those whose holder's offer says when they are hidden, so holders are written first."""

    def __init__(self, words: Vocabulary) -> None:
        self.words, self._reach, self._tally = words, words.reach, words.tally
        self._remote, self.slots, self.remarks = Remote(words), Slots(words), Remarks(words)
        self.gated: set[Entry] = set()
        self._in_kind = cache(lambda shape: Standpoint(words, shape.part, bits(shape.entries)))
        self._in_entry = cache(lambda entry: Standpoint(words, entry.part, entry.bit))

    def blocks(self, shape: Shape) -> tuple[Block, list[Block]]:
        """What its entries have in common, and then the rest of each."""
        own = [self._block(shape, entry) for entry in shape.entries]
        if len(own) == 1:
            return Block(), own
        common = self._block(shape, None)
        share_out(common, own)
        return common, own

    def _sources(self, shape: Shape, entry: Entry | None) -> Sources:
        """What the shape says is worded for all its entries alike, so that it can be written once."""
        at = self._in_kind(shape) if len(shape.entries) > 1 else self._in_entry(shape.entries[0])
        return [
            (shape.node, at),
            *((link, self._in_entry(entry)) for link in (entry.nodes[1:] if entry else ())),
        ]

    def _sent(self, entry: Entry | None, field: str) -> Iterator[Effect]:
        return self._remote.effects(entry, field, self._in_entry(entry)) if entry else iter(())

    def _block(self, shape: Shape, entry: Entry | None) -> Block:
        block, sources, attempt = Block(), self._sources(shape, entry), self._tally.attempt
        passed = [(group, self._in_entry(entry)) for group in (entry.groups if entry else ())]
        block.clauses += self._aliases(entry) if entry else ()

        def categories_and_price() -> list[str]:
            if shape.node.tag != "forceEntry":
                found = Memberships(self.words, linked(entry) if entry else shape.node.all("categoryLink"))
                found.change([*passed, *sources], self._sent(entry, "category"))
                home = found.write(block, bool(entry and entry.is_root))
                self.slots.homes.update({entry: home} if entry and home and entry.sort == "unit" else {})
            block.cost = self._price([*sources, *passed], entry)
            if shape.node in self.words.layout.models:
                block.cost = f"{block.cost or 'free'} per model"
            if shape.node.tag == "forceEntry" and block.cost:
                return [f"charged to {name(self.words.for_forces.name)}"]
            return []

        block.clauses += attempt(categories_and_price)
        if model := self.words.layout.models.get(shape.node):
            block.clauses += attempt(lambda: self._size(model, sources[0][1]))
        if entry not in self.gated:
            block.clauses += attempt(lambda: self._availability(shape, entry, sources))
        for node, at in sources:
            for each in node.all("constraint"):
                block.clauses += attempt(lambda: self._limit(each, block, shape, entry, sources))  # noqa: B023
            for link in node.all("categoryLink") if shape.node.tag == "forceEntry" else ():
                block.clauses += self.slots.rules(link, at)
                self.remarks.add(block, link, at)
            block.clauses += self._remote.failed.get(node, ())
            self.remarks.add(block, node, at, has_stats=True)
        block.clauses += (each for group, _ in passed for each in self._remote.failed.get(group, ()))
        if shape.node.tag == "forceEntry":
            block.clauses[:0] = self.slots.offers(tuple(node for node, _ in sources))
        return block

    def _aliases(self, entry: Entry) -> Iterator[str]:
        seen = {"", fold(entry.name)}
        for alias in printed_names(entry):
            if fold(alias) not in seen and not self.words.is_outranked(entry, alias):
                seen.add(fold(alias))
                yield f"aka {name(alias)}"

    def _size(self, model: Node, unit: Standpoint) -> Iterator[str]:
        at = Standpoint(self.words, unit.part, unit.entries, is_group=True)
        for node in model.all("constraint"):
            if bound := convert_constraints.bound(node, [(model, at)]):
                word, sign = ("Least", "≥") if bound.is_least else ("Greatest", "≤")
                yield f'rule "{word} size": unit {sign} {term(bound.amount, MODELS)}{when(bound.test)}'

    def _price(self, sources: Sources, entry: Entry | None) -> str:
        """Empty if it is free. A link's cost takes the place of its target's."""
        costs = {each.get("typeId", ""): each for node, _ in sources for each in node.all("cost")}
        amounts = []
        for id, currency in self.words.currencies.items():
            base = value_of(costs[id], default="0") if id in costs else 0
            amount = convert_modifiers.amount(
                base, (*convert_modifiers.effects(sources, id), *self._sent(entry, id))
            )
            amounts += [(amount, currency if currency == POINTS else name(currency))] if amount != 0 else []
        if len(amounts) == 1:
            return figure(*amounts[0])
        terms = [term(*each) for each in amounts]
        return "".join(
            [*terms[:1], *(f" - {each[1:]}" if each[0] == "-" else f" + {each}" for each in terms[1:])]
        )

    def price_here(self, member: Member, body: Body) -> str:
        """For an offer's `at`, where a plain link changes the price."""
        entry, link = member.entry, member.nodes[-1]
        if not link.all("cost") and not any(
            each.get("field") in self.words.currencies for each in link.modifiers()
        ):
            return ""
        usual = self._sources(entry.shape, entry)
        here = Standpoint(self.words, body.part, entry.bit, parents=self._reach.holders(body))
        price = self._price([*usual, (link, here)], entry)
        return "" if price == self._price(usual, entry) else price or "free"

    def _availability(self, shape: Shape, entry: Entry | None, sources: Sources) -> Iterator[str]:
        if (shown := negated(convert_modifiers.hidden(sources, self._sent(entry, "hidden")))) is not True:
            # BattleScribe lets a hidden force stand.
            word = "advice" if shape.node.tag == "forceEntry" else "rule"
            why = f"\n  say {quoted(f'{called(shape.entries[0])} cannot be chosen here.')}" * (shown is False)
            yield f'{word} "Availability": {said(shown)}{why}'

    def _limit(
        self, node: Node, block: Block, shape: Shape, entry: Entry | None, sources: Sources
    ) -> Iterator[str]:
        first = entry or shape.entries[0]
        is_shared = node.flag("shared") and node.parent is shape.node
        if entry is None and not is_shared and not self.is_inward(first, node):
            return
        at = (
            sources[0][1] if node.parent is shape.node and (is_shared or not entry) else self._in_entry(first)
        )
        if self._is_holders(node, first):
            if first.holders:
                return
            if node.get("type") == "min" and node.get("scope") == "parent":
                # Nothing offers it, so there is no parent to ask for it.
                convert_constraints.bound(node, sources)
                return
        if not (bound := convert_constraints.bound(node, sources, self._sent(entry, node.id))):
            return
        wanted = self.counted(first, node)
        has_limit = any(each.startswith("limit") for each in block.clauses)
        if wanted.entries == first.bit and not (has_limit or bound.is_least) and _is_army_wide(node, sources):
            yield f"limit {figure(bound.amount, bound.currency)}{when(bound.test)}"
        else:
            yield from convert_constraints.rule(bound, wanted, called(first), at)

    def _is_holders(self, constraint: Node, entry: Entry) -> bool:
        """Bounds that an offer says, and any least that needs no pick to be broken, are written there."""
        if constraint.get("type") == "min":
            return not self.is_inward(entry, constraint)
        if not is_local(constraint) or entry.is_root:
            return False
        return entry is entry.shape.common or not self.has_twins(
            entry, constraint, self._reach.parents(entry.bit)
        )

    def counted(self, entry: Entry, constraint: Node) -> Wanted:
        """A shared constraint counts every route to the entry, and any other only its own."""
        node = entry.shape.node
        if constraint.flag("shared") or entry.is_force:
            return Wanted("", self._reach.by_id[node.id] if node.id else self._reach.by_node[node], node)
        return Wanted("", entry.bit, entry.nodes[-1])

    def is_inward(self, entry: Entry, constraint: Node) -> bool:
        """Whether it is about a pick that is there, and not about how many there are."""
        field, scope = constraint.get("field", "selections"), constraint.get("scope")
        is_of_force = entry.is_force and (scope == "force" or field not in ("forces", "selections"))
        return (
            scope == "self"
            or is_of_force
            or (field.startswith(LIMIT) and not constraint.flag("percentValue"))
        )

    def has_twins(self, entry: Entry, constraint: Node, holders: int) -> bool:
        """Whether the constraint counts other picks in the holder than those that the offer does."""
        near = self._reach.children(holders)
        far = self._reach.below(near) if constraint.flag("includeChildSelections") else 0
        counted = self.counted(entry, constraint).entries
        return constraint.parent is entry.shape.node and bool(counted & (near & ~entry.bit | far))

    def remote_for_holder(self, entry: Entry, constraint: Node) -> tuple[Effect, ...]:
        for effect in self._sent(entry, constraint.id):
            raise Unconvertible(effect.modifier, "a modifier of another entry's least or most")
        return ()

    def can_gate(self, entry: Entry) -> bool:
        is_shared = len(entry.shape.entries) > 1 and any(True for _ in entry.shape.node.modifiers())
        return not is_shared and not self._remote.reaches(entry, "hidden")

    def can_come_with(self, member: Member, body: Body) -> bool:
        """`has` makes a thing free, so only what is free anyway can come with its holder."""
        entry, currencies = member.entry, self.words.currencies
        return (
            entry.sort == "item"
            # In a sized unit, every model has what the unit `has`.
            and (body.node in self.words.layout.models)
            == any(each.get(EACH_MODEL) for each in member.nodes[-1].upwards())
            and not any(
                user.shape.node in self.words.layout.models and user.body is body for user in body.users
            )
            and not any(self._remote.reaches(entry, each) for each in currencies)
            and not any(each.get("field") in currencies for node in member.nodes for each in node.modifiers())
            and not any(value_of(each, default="0") for node in member.nodes for each in node.all("cost"))
            and not entry.groups
        )


def _is_army_wide(constraint: Node, sources: Sources) -> bool:
    """Whether a `limit`, which is worked out for the army and at no pick, can say it."""
    changes = [each for node, _ in sources for each in node.modifiers() if each.get("field") == constraint.id]
    around = [above for each in changes for above in each.upwards() if above.tag.startswith("modifier")]
    asked = [each for node in around for each in node.children if not each.tag.startswith("modifier")]
    for node in asked:
        asked += node.children
    return (
        (constraint.get("scope"), constraint.get("childId", "any")) == ("roster", "any")
        and not (constraint.flag("percentValue") or constraint.get("field", "").startswith(LIMIT))
        and all(
            node.tag == "conditionGroup"
            or node.get("scope") == "roster"
            or node.get("field", "").startswith(LIMIT)
            for node in asked
        )
    )
