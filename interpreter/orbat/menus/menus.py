"""The catalogue of units and the menu of a pick's options, with the price that each would have there."""

from collections import Counter
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import Literal

from attrs import evolve

from orbat.analysis.availability import Availability, available_options
from orbat.analysis.bounds import constant_count
from orbat.apps.workbench.edits import allows_only_one, is_open_to, new_item
from orbat.apps.workbench.replies import MenuChoice, MenuGroup, TakenOption
from orbat.apps.workbench.roster_tree import BUILD_ERRORS, RosterNode, RosterTree
from orbat.base.numbers import Exact
from orbat.describe.clauses import offer_opening
from orbat.describe.english_clauses import main_category
from orbat.describe.picks import format_costs
from orbat.engine.entries import CompiledEntry, CompiledOffer, Engine, Option
from orbat.engine.picks import NumberFn, unscaled
from orbat.engine.roster_items import RosterItem
from orbat.exchange.event.remarks import shortened
from orbat.model import expressions as model
from orbat.model.ruleset import ResolvedEntry

# A price that depends on the roster is found by building the army with the option added. To keep a click
# quick, one reply builds at most this many picks, and any further price is shown as "varies".
_MAX_TRIAL_PICKS = 6000
_MAX_NOTE_LENGTH = 160
# An offer with more choices than this is shown last.
_LONG_OFFER = 16

# Options are grouped by their offer, or under one of these titles.
_GroupKey = CompiledOffer | Literal["Comes with", "Options", "Not allowed here"]


class Menus:
    """The menus for one state of one roster."""

    def __init__(self, tree: RosterTree) -> None:
        self._tree, self._engine = tree, tree.engine
        self._trial_picks_left = _MAX_TRIAL_PICKS
        self._availability = cache(partial(Availability, engine=tree.engine))
        self._candidates = cache(self._available_options)

    def catalogue(self, parent: RosterNode) -> list[MenuGroup]:
        """What the army or a force may take, grouped by category in the rulebook's order."""
        order = {each.name: index for index, each in enumerate(self._engine.ruleset.main.categories)}
        groups: dict[str, list[MenuChoice]] = {}
        for option in parent.option.compiled.options.values():
            if self._offers(option, parent):
                category = option.category or main_category(option.resolved)
                title = category.name if category else f"{option.resolved.symbol.sort.capitalize()}s"
                groups.setdefault(title, []).append(self._choice(option, parent, []))
        titles = sorted(groups, key=lambda title: order.get(title, len(order)))
        return [MenuGroup(title, "", groups[title]) for title in titles]

    def offers_only_forces(self, parent: RosterNode) -> bool:
        options = self._candidates(parent)
        return bool(options) and all(option.compiled.is_force for option in options)

    def options(self, parent: RosterNode) -> list[MenuGroup]:
        """What a pick may take, grouped by offer. What it has is always listed, so that it can be removed."""
        taken: dict[Option, list[RosterNode]] = {}
        for node in parent.children:
            taken.setdefault(node.option, []).append(node)
        groups: dict[_GroupKey, MenuGroup] = {}
        for option in dict.fromkeys((*parent.option.compiled.options.values(), *taken)):
            offers, nodes = self._offers(option, parent), taken.get(option, [])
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
            if option in self._candidates(parent)
            and option not in taken
            and not any(is_open_to(offer, parent) for offer in option.offered_by)
        ]

    def _taken(self, node: RosterNode, offered: bool) -> TakenOption:
        count = node.count if offered and has_count(node) else None
        options = self.options(node) if node.option.compiled.offers or node.item.items else []
        return TakenOption(node.path, node.option.name, count, node.written, options)

    def _available_options(self, parent: RosterNode) -> frozenset[Option]:
        return _available_options(parent.option.compiled, self._engine)

    def _offers(self, option: Option, parent: RosterNode) -> list[CompiledOffer]:
        if option not in self._candidates(parent):
            return []
        return self._availability(parent.picks[0]).offers(option) if parent.picks else option.offered_by

    def _choice(self, option: Option, parent: RosterNode, taken: list[RosterNode]) -> MenuChoice:
        name = self._tree.writer.name(option, parent.option.compiled)
        return MenuChoice(name, option.name, self._price(option, parent, taken), _note(option.resolved))

    def _price(self, option: Option, parent: RosterNode, taken: list[RosterNode]) -> str:
        picks = [pick for node in taken for pick in node.picks]
        if picks and not any(pick.bought for pick in picks):
            return "included"
        per_model = option.resolved.sized or option.per_model
        item = RosterItem(option, None) if per_model else self._new_item(option, parent)
        if (ticks := _fixed_ticks(item)) is not None:
            return _format_fixed_price(tuple(ticks), option, self._engine)
        if option.resolved.sized and not picks:
            return "varies"
        if not picks and self._trial_picks_left > 0:
            self._trial_picks_left -= self._tree.size + 1
            picks = self._tree.try_adding(parent, item)
        costs = self._tree.costs(picks)
        if costs is None:
            return "varies"
        # A bundle is not called free, because the picks that it brings show their own prices.
        return format_costs(costs, self._engine.ruleset) or ("" if option.resolved.brings else "free")

    def _new_item(self, option: Option, parent: RosterNode) -> RosterItem:
        """Cached for the rulebook: it is slow to work out, and hardly ever differs between rosters."""
        known = _new_item_cache(self._engine)
        if option not in known:
            known[option] = new_item(self._tree, parent, option)
        return known[option]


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


@lru_cache(2000)
def _available_options(holder: CompiledEntry, engine: Engine) -> frozenset[Option]:
    return frozenset(available_options(holder, engine))


@lru_cache(8)
def _new_item_cache(engine: Engine) -> dict[Option, RosterItem]:
    return {}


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
