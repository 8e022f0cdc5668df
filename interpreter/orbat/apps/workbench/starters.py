"""A pick as it is first added: at its least size, with whatever it must take and has no choice about."""

from contextlib import suppress

from orbat.apps.workbench.ranks import FAILURES, Parade, Rank
from orbat.engine.options import Option
from orbat.engine.picks import Pick
from orbat.model.symbols import MODELS, PLAIN
from orbat.roster.items import RosterItem

_LARGEST = 30
_DEEPEST = 4


def starter(parade: Parade, holder: Rank, option: Option) -> RosterItem:
    item = RosterItem(option, None)
    if option.resolved.sized:
        item.number = _least_size(parade, holder, item)
    # A least may depend on the army, so each level is mustered before the next is filled in.
    newest = [item]
    for _ in range(_DEEPEST):
        if any(each.option.compiled.required for each in newest):
            picks = [pick for pick in parade.trial(holder, item) if pick.option is option]
            newest = _filled(item, picks[0]) if picks else []
    return item


def _filled(item: RosterItem, pick: Pick) -> list[RosterItem]:
    """Gives the orders that it added."""
    added = []
    for inner in item.items:
        made = [child for child in pick.children if child.option is inner.option]
        added += _filled(inner, made[-1]) if made else []
    for terms in pick.compiled.required:
        offer, minimum = terms.offer, 0
        is_settled = offer.apart or len(offer.choices) == 1
        if is_settled and terms.minimum and offer.minimum and offer.minimum.dimension in (PLAIN, MODELS):
            with suppress(*FAILURES):
                if terms.when is None or terms.when(pick, pick.frame):
                    minimum = -(-terms.minimum(pick, pick.frame) // 1)
        for choice in offer.choices if minimum > 0 else ():
            option = pick.compiled.options[choice.symbol, choice.category]
            if not (option.resolved.sized or any(child.option is option for child in pick.children)) and all(
                each.option is not option for each in item.items
            ):
                item.items.append(
                    RosterItem(option, None, minimum if minimum > 1 and not option.per_model else None)
                )
                added.append(item.items[-1])
    return added


def _least_size(parade: Parade, holder: Rank, item: RosterItem) -> int:
    """The smallest at which the unit breaks the fewest of its own rules."""
    broken: dict[int, int] = {}
    for size in range(1, _LARGEST + 1):
        item.number = size
        broken[size] = sum(map(_broken_rules, parade.trial(holder, item)))
        if not broken[size]:
            break
    return min(broken, key=broken.__getitem__)


def _broken_rules(pick: Pick) -> int:
    with suppress(*FAILURES):
        return sum(
            (when is None or when(pick, pick.frame)) and not test(pick, pick.frame)
            for _, when, test in pick.compiled.rules
        )
    return 0
