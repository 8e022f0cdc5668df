"""Makes the item that is added when a player picks something from a menu."""

import math
from contextlib import suppress

from orbat.engine.entries import CompiledOffer, Option
from orbat.engine.picks import Pick
from orbat.engine.roster_items import RosterItem, within
from orbat.menus.roster_tree import BUILD_ERRORS, RosterNode, RosterTree
from orbat.model.symbols import MODELS, PLAIN
from orbat.roster.matching import is_imported

# How far `new_item` searches for a unit's size, and how many levels of compulsory options it fills in.
_MAX_SIZE = 30
_MAX_DEPTH = 4


def new_item(tree: RosterTree, parent: RosterNode, option: Option) -> RosterItem:
    """The item as it is first added: at its minimum size, with the options that it has no choice about."""
    item = RosterItem(option, None)
    if option.resolved.sized:
        item.number = _minimum_size(tree, parent, item)
    if option.swap and (gained := option.swap[1].number) > 1 and not option.per_model:
        item.number, item.copies = (item.number, gained) if option.resolved.sized else (gained, 1)
    if is_imported(option.entry) and not option.compiled.is_force:
        # Where the data lets a unit choose its models or weapons, it also says which it starts with.
        tree.reader.stages.needs.supply(item, is_export=False)
    # A minimum may depend on the army, so the army is built again before each level is filled in.
    newest = list(within([item]))
    for _ in range(_MAX_DEPTH):
        if any(each.option.compiled.required for each in newest):
            picks = [pick for pick in tree.try_adding(parent, item) if pick.option is option]
            newest = _add_compulsory(item, picks[0]) if picks else []
    return item


def _add_compulsory(item: RosterItem, pick: Pick) -> list[RosterItem]:
    """Returns the items that it added, at any depth."""
    added = []
    for inner in item.items:
        if made := [child for child in pick.children if child.option is inner.option]:
            added += _add_compulsory(inner, made[-1])
    for offer in pick.compiled.required:
        minimum = _compulsory_number(offer, pick)
        for choice in offer.offer.choices if minimum > 0 else ():
            option = pick.compiled.options[choice.symbol, choice.category]
            present = [child.option for child in pick.children] + [each.option for each in item.items]
            if not option.resolved.sized and option not in present:
                number = minimum if minimum > 1 and not option.per_model else None
                item.items.append(RosterItem(option, None, number))
                added.append(item.items[-1])
    return added


def _compulsory_number(compiled: CompiledOffer, pick: Pick) -> int:
    """How many of each choice the pick must take, or 0 if the player has to choose between them."""
    offer = compiled.offer
    no_choice = offer.apart or len(offer.choices) == 1
    if no_choice and compiled.minimum and offer.minimum and offer.minimum.dimension in (PLAIN, MODELS):
        with suppress(*BUILD_ERRORS):
            if compiled.when is None or compiled.when(pick, pick.frame):
                return math.ceil(compiled.minimum(pick, pick.frame))
    return 0


def _minimum_size(tree: RosterTree, parent: RosterNode, item: RosterItem) -> int:
    """The smallest size at which the unit breaks the fewest of its own rules."""
    broken: dict[int, int] = {}
    for size in range(1, _MAX_SIZE + 1):
        item.number = size
        broken[size] = sum(map(_count_broken_rules, tree.try_adding(parent, item)))
        if not broken[size]:
            break
    return min(broken, key=broken.__getitem__)


def _count_broken_rules(pick: Pick) -> int:
    with suppress(*BUILD_ERRORS):
        return sum(
            (when is None or when(pick, pick.frame)) and not test(pick, pick.frame)
            for _, when, test in pick.compiled.rules
        )
    return 0
