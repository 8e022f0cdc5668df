"""The catalogue of units and the menu of a pick's options, with the price that each would have there."""

from collections import Counter
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from attrs import evolve

from orbat.analysis.availability import is_open
from orbat.analysis.bounds import constant_count
from orbat.base.numbers import Exact
from orbat.describe.clauses import offer_opening
from orbat.describe.english_clauses import main_category
from orbat.describe.picks import format_costs
from orbat.engine.entries import CompiledOffer, Engine, Option
from orbat.engine.picks import NumberFn, unscaled
from orbat.engine.roster_items import RosterItem
from orbat.exchange.event.remarks import shortened
from orbat.menus.choices import MenuChoice, MenuGroup, TakenOption
from orbat.menus.roster_tree import BUILD_ERRORS, RosterNode, RosterTree
from orbat.menus.trials import Trials
from orbat.model import expressions as model
from orbat.model.ruleset import ResolvedEntry

_MAX_NOTE_LENGTH = 160
# An offer with more choices than this is shown last.
_LONG_OFFER = 16

# Options are grouped by their offer, or under one of these titles.
_GroupKey = CompiledOffer | Literal["Comes with", "Options", "Not allowed here"]


class Menus:
    """The menus for one state of one roster."""

    def __init__(self, tree: RosterTree) -> None:
        self._tree, self._engine = tree, tree.engine
        self._trials = Trials(tree)

    def catalogue(self, parent: RosterNode) -> list[MenuGroup]:
        """What the army or a force may take, grouped by category in the rulebook's order."""
        order = {each.name: index for index, each in enumerate(self._engine.ruleset.main.categories)}
        groups: dict[str, list[MenuChoice]] = {}
        for option in parent.option.compiled.options.values():
            if self._trials.offers(option, parent, []):
                category = option.category or main_category(option.resolved)
                title = category.name if category else f"{option.resolved.symbol.sort.capitalize()}s"
                groups.setdefault(title, []).append(self._choice(option, parent, []))
        titles = sorted(groups, key=lambda title: order.get(title, len(order)))
        return [MenuGroup(title, "", groups[title]) for title in titles]

    def offers_only_forces(self, parent: RosterNode) -> bool:
        options = self._trials.candidates(parent)
        return bool(options) and all(option.compiled.is_force for option in options)

    def options(self, parent: RosterNode) -> list[MenuGroup]:
        """What a pick may take, grouped by offer. What it has is always listed, so that it can be removed."""
        taken: dict[Option, list[RosterNode]] = {}
        for node in parent.children:
            taken.setdefault(node.option, []).append(node)
        groups: dict[_GroupKey, MenuGroup] = {}
        for option in dict.fromkeys((*parent.option.compiled.options.values(), *taken)):
            nodes = taken.get(option, [])
            offers = self._trials.offers(option, parent, [pick for node in nodes for pick in node.picks])
            if offers or nodes:
                key = _group_key(offers, nodes)
                if key not in groups:
                    groups[key] = _empty_group(key, option, parent)
                taken_options = [self._taken(node, offered=bool(offers)) for node in nodes]
                groups[key].choices.append(evolve(self._choice(option, parent, nodes), taken=taken_options))
        return [groups[key] for key in sorted(groups, key=_group_order)]

    def closed(self, parent: RosterNode) -> list[MenuChoice]:
        """What a pick is offered only under a condition that does not hold now."""
        taken = {node.option for node in parent.children}
        return [
            self._choice(option, parent, [])
            for option in parent.option.compiled.options.values()
            if not (option in taken or self._trials.is_ruled_out(option, parent))
            and not self._trials.offers(option, parent, [])
        ]

    def _taken(self, node: RosterNode, offered: bool) -> TakenOption:
        count = node.count if offered and has_count(node) else None
        options = self.options(node) if node.option.compiled.offers or node.item.items else []
        return TakenOption(node.path, node.option.name, count, node.written, options)

    def _choice(self, option: Option, parent: RosterNode, taken: list[RosterNode]) -> MenuChoice:
        name = self._tree.writer.name(option, parent.option.compiled)
        price = self._price(option, parent, taken)
        return MenuChoice(name, option.name, price, _note(option.resolved), _given_up(option))

    def _price(self, option: Option, parent: RosterNode, taken: list[RosterNode]) -> str:
        picks = [pick for node in taken for pick in node.picks]
        if picks and not any(pick.bought for pick in picks):
            return "included"
        # Models that are there already are in the unit's own price.
        if _has_varying_price(parent) and not (picks and option.entry.sort == "model"):
            change = self._trials.change_in_unit(option, parent, taken)
            if change is None:
                return "varies"
            if change != self._tree.costs(picks or self._trials.added(option, parent)):
                return format_costs(change, self._engine.ruleset) or "free"
        per_model = option.resolved.sized or option.per_model
        item = RosterItem(option, None) if per_model else self._trials.item(option, parent)
        if (ticks := _fixed_ticks(item)) is not None:
            return _format_fixed_price(tuple(ticks), option, self._engine)
        if option.resolved.sized and not picks:
            return "varies"
        costs = self._tree.costs(picks or self._trials.added(option, parent))
        if costs is None:
            return "varies"
        # A bundle is not called free, because the picks that it brings show their own prices.
        return format_costs(costs, self._engine.ruleset) or ("" if option.resolved.brings else "free")


def _has_varying_price(node: RosterNode) -> bool:
    """Whether an option may change the price of the unit or model that takes it."""
    holders = takewhile(lambda each: not each.holds_units, node.up_to_root())
    return bool(node.picks) and any(None in each.option.prices for each in holders)


def _given_up(option: Option) -> str:
    if not (option.swap and (given_up := option.swap[0].given_up)):
        return ""
    gained, lost = (f"{each.number} " if each.number > 1 else "" for each in (option.swap[1], given_up))
    return f"{gained}in place of {lost}{given_up.symbol.name}"


def allows_only_one(offer: CompiledOffer) -> bool:
    return constant_count(offer.offer.maximum) == 1


def is_open_to(offer: CompiledOffer, node: RosterNode) -> bool:
    """A node has no picks if the army cannot be built, and then every offer counts as open."""
    return not node.picks or is_open(offer, node.picks[0])


def has_count(node: RosterNode) -> bool:
    """Whether the player can choose how many there are."""
    option, limits = node.option, node.option.resolved.limits
    if option.per_model or option.compiled.is_force:
        return False
    unique = bool(limits and not limits[0][0].when and constant_count(limits[0][0].maximum) == 1)
    once = unique or any(allows_only_one(offer) and not offer.when for offer in option.counted_by)
    return option.resolved.sized or node.count > 1 or not once


def _group_key(offers: list[CompiledOffer], taken: list[RosterNode]) -> _GroupKey:
    """An option goes under the offer with the fewest choices, among those that need a heading."""
    if offers:
        headed = filter(_needs_heading, offers)
        return min(headed, key=lambda each: len(each.offer.choices), default=None) or "Options"
    return "Not allowed here" if any(pick.bought for node in taken for pick in node.picks) else "Comes with"


def _needs_heading(compiled: CompiledOffer) -> bool:
    """Whether there is more to say than that each of its choices may be taken."""
    offer = compiled.offer
    is_a_choice = not offer.apart and len(offer.choices) != 1
    return bool(offer.must or offer.given_up or _title(compiled) or is_a_choice)


def _group_order(key: _GroupKey) -> int:
    """First what the pick comes with, then what it must choose, then the rest, with long lists last."""
    if isinstance(key, str):
        return 0 if key == "Comes with" else 2
    if key.offer.must:
        return 1
    return 2 if len(key.offer.choices) <= _LONG_OFFER else 3


def _empty_group(key: _GroupKey, first: Option, parent: RosterNode) -> MenuGroup:
    if isinstance(key, str):
        return MenuGroup(key, "", [])
    bounds = [_bound(key, parent)]
    # A group of magic weapons may also count towards a wider allowance for all magic items.
    for wider in first.offered_by:
        if wider is not key and wider.maximum and _title(wider) and is_open_to(wider, parent):
            bounds.append(f"{_bound(wider, parent)} of {_title(wider)}")
    return MenuGroup(_title(key), "; ".join(bounds), [])


@lru_cache(20_000)
def _title(offer: CompiledOffer) -> str:
    """The one or two kinds by which the offer lists its choices, or else the kind of most of them."""
    kinds = Counter(choice.by.name if choice.by else "" for choice in offer.offer.choices)
    if all(kinds) and len(kinds) < 3:
        return ", ".join(kinds)
    return next((name for name, count in kinds.items() if 2 * count > kinds.total()), "")


def _bound(compiled: CompiledOffer, parent: RosterNode) -> str:
    """Such as `may take up to 3`, with any expression replaced by its value for this pick."""

    def evaluated(bound: model.Quantity | None, evaluate: NumberFn | None) -> model.Quantity | None:
        with suppress(*BUILD_ERRORS):
            if bound and evaluate and parent.picks:
                value = unscaled(evaluate(parent.picks[0], parent.picks[0].frame), bound.dimension)
                return model.Literal(bound.span, bound.dimension, value)
        return bound

    offer = compiled.offer
    minimum, maximum = evaluated(offer.minimum, compiled.minimum), evaluated(offer.maximum, compiled.maximum)
    return offer_opening(evolve(offer, minimum=minimum, maximum=maximum))


@lru_cache(20_000)
def _note(resolved: ResolvedEntry) -> str:
    return shortened(" ".join(note.text for note in resolved.notes), _MAX_NOTE_LENGTH)


@lru_cache(20_000)
def _format_fixed_price(ticks: tuple[Exact, ...], option: Option, engine: Engine) -> str:
    by_currency = zip(engine.ruleset.currencies, ticks, strict=True)
    price = format_costs(
        {currency: unscaled(amount, currency) for currency, amount in by_currency}, engine.ruleset
    )
    if not price:
        return "" if option.compiled.is_force else "free"
    return f"{price} a model" if option.resolved.sized or option.per_model else price


def _fixed_ticks(item: RosterItem) -> list[Exact] | None:
    """The price in each currency of the item with its options, or None if it depends on the roster."""
    parts = [None if item.option.resolved.brings else item.option.prices, *map(_fixed_ticks, item.items)]
    total: list[Exact] = [0] * len(item.option.prices)
    for part in parts:
        for index, ticks in enumerate(part or [None]):
            if ticks is None:
                return None
            total[index] += ticks * (item.number or 1)
    return total
