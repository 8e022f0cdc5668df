"""Finds which part of a unit an option is for, and adds it there with its count and price.

An option may belong deeper than it is written, or further out. In `10 Pikemen: Champion, Charm` the charm may
be the champion's. Each position gets a penalty, and a lower one is likelier.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from orbat.base.numbers import divide
from orbat.engine.entries import Option
from orbat.engine.picks import TICKS
from orbat.roster.matching import Route, is_imported
from orbat.roster.names import short_key
from orbat.roster.phrases import Link, NameMention
from orbat.roster.placing.compulsory import is_for_few
from orbat.roster.placing.context import ReadingContext
from orbat.roster.placing.counts import SMALLEST_BARE_PRICE, basic_cost, check_price, copies_and_number
from orbat.roster.placing.readings import DraftItem, Meaning, Reading, ask_which
from orbat.roster.questions import UnclearError

# The penalty for each holder between an option and the name that it is written under. The holder may be
# there anyway, be the one named last, or one named earlier. If it has to be added, it may be a free item, one
# of a compulsory choice, or anything else.
_COMPULSORY, _NAMED_LAST, _NAMED_EARLIER, _WRAPPER, _CHOSEN, _UNNAMED = 1, 2, 3, 4, 5, 8
# The penalties for an option that belongs further out than the name that it is written under.
_BESIDE, _BESIDE_IN_EXPORT, _OUTSIDE = 1, 1.5, 5

# The items that an option may be for, each with its penalty.
PossibleHolders = list[tuple[DraftItem, float]]

_OTHER_BEARERS = 3


class OptionPosition(NamedTuple):
    """The option goes at the end of `rest`, which is a route from `node`.

    It is `lifted` if that is outside the name that it is written under.
    """

    penalty: float
    node: DraftItem
    rest: Route
    needs_proof: bool
    lifted: bool

    @property
    def holder(self) -> Option:
        return self.rest[-2] if self.rest[1:] else self.node.option


class OptionPlacer:
    """`nodes` has the item that each name so far became. For a label, that is the item that it is under.

    `size` is the count before an imported unit's own name, where a line under it repeats that name.
    """

    def __init__(self, context: ReadingContext, reading: Reading, head: NameMention, unit: DraftItem) -> None:
        self._context, self._reading, self._head, self._unit = context, reading, head, unit
        self.nodes = {head: unit}
        self.size: int | None = None
        self._latest = unit

    def around(self, mention: NameMention) -> PossibleHolders:
        """The item that the name is written under, and then those further out that it may be for."""
        found, penalty = PossibleHolders(), 0.0
        while (parent := mention.parent) and (node := self.nodes.get(parent)):
            found.append((node, penalty))
            is_label = parent.parent is not None and self.nodes.get(parent.parent) is node
            step = 0 if is_label else self._lift(mention.link, node)
            if step is None or node is self._unit:
                break
            mention, penalty = parent, penalty + step
        return found

    def places(self, route: Route, around: PossibleHolders) -> Iterator[OptionPosition]:
        seen = set[tuple[DraftItem, int]]()
        for node, penalty in around:
            if route[: len(node.route)] == node.route and len(route) > len(node.route):
                place = self._descend(node, route[len(node.route) :], penalty, node is not around[0][0])
                if place and (place.node, len(place.rest)) not in seen:
                    seen.add((place.node, len(place.rest)))
                    yield place

    def _lift(self, link: Link, parent: DraftItem) -> float | None:
        """The penalty for taking a name to be for what holds its parent. None if it cannot be."""
        is_export, imported = self._context.is_export, is_imported(parent.option.entry)
        if link is Link.EITHER:
            # In a typed list it is as likely to be for either, so that is asked about.
            return _BESIDE_IN_EXPORT if is_export else -_COMPULSORY if imported else 0
        if link is not Link.INSIDE:
            return _BESIDE
        return _OUTSIDE if is_export or (imported and parent.option.entry.sort == "item") else None

    def _descend(self, node: DraftItem, rest: Route, penalty: float, lifted: bool) -> OptionPosition | None:
        needs_proof = False
        while len(rest) > 1 and (inner := node.last(rest[0])):
            is_there_anyway = not inner.named or self._is_compulsory(node.option, inner.option)
            is_last = self._latest.is_within(inner)
            penalty += _COMPULSORY if is_there_anyway else _NAMED_LAST if is_last else _NAMED_EARLIER
            node, rest = inner, rest[1:]
        holder, beside = node.option, node.latest
        for option in rest[:-1]:
            if (step := self._unnamed(holder, option, beside)) is None:
                return None
            holder, beside, penalty = option, {}, penalty + step
            needs_proof |= step == _UNNAMED
        return OptionPosition(max(penalty, 0), node, rest, needs_proof, lifted)

    def _is_compulsory(self, holder: Option, option: Option) -> bool:
        need = self._context.needs.compulsory(holder.compiled).get(option)
        return option.included or bool(need and (need.minimum or not need.offer.when))

    def _unnamed(self, holder: Option, option: Option, beside: Iterable[Option]) -> int | None:
        """The penalty for adding a holder that the list does not name. None if only the list may add it."""
        if option.included:
            return _COMPULSORY
        needs = self._context.needs.of(holder.compiled)
        groups = [need for need in needs if option in need.options and not need.offer.when]
        only_one = (need for need in groups if need.is_exact and need.minimum == 1)
        has_rival = any(each in need.options for need in only_one for each in beside)
        if self._is_compulsory(holder, option) and not has_rival:
            return _COMPULSORY
        if not is_imported(option.entry):
            return None
        if option.entry.sort == "item" and option.prices[0] == 0 and not has_rival:
            return _WRAPPER
        is_open = any(not need.defaults or (need.minimum != 1 and option.prices[0] == 0) for need in groups)
        return _CHOSEN if is_open and not has_rival else _UNNAMED

    def add(self, mention: NameMention, place: OptionPosition, is_given: bool) -> DraftItem:
        """With `is_given`, the option comes with its holder anyway."""
        option, holder = place.rest[-1], place.node.reach(place.rest[:-1], mention.line)
        if is_given and place.rest[1:] and self._is_chosen_model(holder):
            # Equipment that only one sort of model has stands for those models.
            holder.named, holder.number = True, mention.count
        elif (mention.count or 1) > 1 and (not self._context.is_export or self._is_single(holder)):
            # The checker says so if that is more than it comes with.
            is_given = False
        if not self._context.is_export:
            self._check_bearer(mention, place, holder)
            self._check_not_another(mention)
        same = holder.last(option)
        is_same = same and (not same.named or (is_given and same.is_given))
        node = same if same and is_same else holder.add(option, mention.line)
        node.named, node.is_given, node.line = True, is_given, mention.line
        holder.has_combination |= place.lifted and mention.link in (Link.WITH, Link.INSIDE)
        self._latest = node
        self._count(mention, node, holder)
        self._share(mention, node, holder, place.lifted)
        self._share_with_namesake(node, holder)
        # An export's prices for options are for one model in some apps, and for all in others.
        if mention.price and not (self._context.is_export and self._context.matcher.imported):
            is_counted = bool(mention.counts) or option.resolved.sized
            check_price(mention.price, basic_cost(option, node.number), is_counted)
            node.stated = mention.price.points
        return node

    def repeat(self, mention: NameMention, node: DraftItem) -> DraftItem:
        """Reads the item's own name again, which can give its size."""
        name, count, is_export = node.option.name, mention.count, self._context.is_export
        again = f"Is this the {name} of line {node.line} again, or another"
        if node.option.resolved.sized:
            is_known = node.number is not None and not (is_export and node.number in (1, count))
            if is_known or count is None or len(mention.counts) > 1:
                advice = f"Give each unit one line with all its models, as in `10 {name}`."
                raise UnclearError(f"{again} unit? {advice}")
            node.number = copies_and_number(mention.counts, mention.in_front, name, True)[1]
        elif not is_export and not (mention.gloss and count is None):
            raise UnclearError(f"{again}? Give another a line of its own, with no bullet.")
        elif node is self._unit and count:
            self.size = (self.size or 0) + count
        if mention.price and node.stated is None:
            node.stated = mention.price.points
        return node

    def _count(self, mention: NameMention, node: DraftItem, holder: DraftItem) -> None:
        option, numbers, head = node.option, list(mention.counts), self._head
        price = None if option.prices[0] is None else divide(option.prices[0], TICKS)
        if numbers and not numbers[-1].sure and not mention.price and numbers[-1].number == price:
            # A small one, as in `Lance (2)`, is a price only if the unit's price is written so too.
            is_style = bool(head.counts) and self._unit.stated == head.count
            if is_style or numbers[-1].number >= SMALLEST_BARE_PRICE:
                node.stated = numbers.pop().number
        is_sized = option.resolved.sized
        node.copies, node.number = copies_and_number(numbers, mention.in_front, option.name, is_sized)
        is_beyond = node.number and node.number > (self._context.needs.maximum(option) or node.number)
        if node.number and is_beyond and holder.number in (None, 1) and is_imported(option.entry):
            # One of them may come with the holder, as another entry of the same name.
            key, has = short_key(option.name), holder.option.compiled.has
            given = (each for each, other in has if other is not option and short_key(other.name) == key)
            node.number = max(1, node.number - sum(each.number or 1 for each in given))

    def _share(self, mention: NameMention, node: DraftItem, holder: DraftItem, lifted: bool) -> None:
        """Settles whether its number is for each of the holder's models, or for all of them together."""
        totals, group = self._context.layout.totals, mention.parent
        assert group
        node.is_total = totals or not holder.named or (holder is not self.nodes[group] and not lifted)
        if not group.text and group is not self._head:
            # `3 with 2x Claw` is six claws.
            node.number = (node.number or 1) * (group.count or 1)
        elif node.number is not None:
            return
        elif totals and holder.named and (holder.number or 1) > 1:
            node.number = None if node.option.per_model or holder is self._unit else 1
        elif not node.is_given and self._may_be_several(holder) and self._is_for_one(mention, node):
            node.number, node.is_total = 1, True

    def _share_with_namesake(self, node: DraftItem, holder: DraftItem) -> None:
        """`2x Gun` may be two entries of that name, each of which may be taken once."""
        option, maximum = node.option, self._context.needs.maximum
        if not (node.number and is_imported(option.entry) and (not node.is_total or self._is_single(holder))):
            return
        if (over := node.number - (maximum(option) or node.number)) <= 0:
            return
        for other in holder.option.compiled.options.values():
            is_alike = short_key(other.name) == short_key(option.name) and other.prices == option.prices
            if is_alike and other.offered_by and not holder.last(other) and over <= (maximum(other) or 0):
                node.number -= over
                rest = holder.add(other, node.line)
                rest.named, rest.number, rest.is_total = True, over, node.is_total
                return

    def _is_single(self, holder: DraftItem) -> bool:
        """Whether the unit has just one of this holder, so that a number for all of them is its own."""
        if holder.option.resolved.sized or holder.copies > 1 or (holder.number or 1) > 1:
            return False
        if holder.parent is None:
            return not any(each.entry.sort == "model" for each in holder.option.compiled.options.values())
        return holder.number == 1 and holder.parent is self._unit

    def _is_for_one(self, mention: NameMention, node: DraftItem) -> bool:
        """An option with no count is for every model, unless only a few may have it."""
        is_few = is_for_few(node.option)
        meanings = [
            Meaning(_OTHER_BEARERS * is_few, "for every model", lambda: False, is_few),
            Meaning(_OTHER_BEARERS * (not is_few), "for one model", lambda: True, not is_few),
        ]
        return self._reading.choose((mention, "bearers"), meanings, partial(ask_which, mention))

    def _may_be_several(self, holder: DraftItem) -> bool:
        if holder.parent is not self._unit or not is_imported(holder.option.entry):
            return False
        if holder.number is not None:
            return holder.number > 1 and self._context.is_export
        return self._context.needs.maximum(holder.option) != 1

    def _is_chosen_model(self, holder: DraftItem) -> bool:
        is_model = holder.parent is self._unit and holder.option.entry.sort == "model"
        return is_model and holder.option not in self._context.needs.compulsory(self._unit.option.compiled)

    def _check_bearer(self, mention: NameMention, place: OptionPosition, holder: DraftItem) -> None:
        assert mention.parent
        option, model = place.rest[-1], self.nodes[mention.parent]
        is_after_model = place.lifted and mention.link is Link.WITH and model.option.entry.sort == "model"
        is_for_others = holder.option.entry.sort == "model" and not model.is_within(holder)
        if is_after_model and (is_for_others or (option.per_model and option.listings)):
            name = model.option.name
            question = f"Is {option.name} for {name} alone, who may not take it, or for every model?"
            raise UnclearError(f"{question} For every model, put it before {name}.", "ambiguous")

    def _check_not_another(self, mention: NameMention) -> None:
        """Imported data has a model inside a unit of the same name, so `Gun, Gun` could be one or two."""
        head, unit = self._head, self._unit.option
        is_listed = mention.parent is head and mention.line == head.line and not (head.label or mention.gloss)
        is_again = is_imported(unit.entry) and short_key(mention.text) == short_key(unit.name)
        if is_listed and is_again and not mention.counts:
            raise UnclearError(f"Is this one {unit.name} or two? Give each a line of its own.", "ambiguous")
