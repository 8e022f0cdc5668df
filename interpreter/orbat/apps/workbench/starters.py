"""A pick as it is first added: at its least size, with whatever it must take and has no choice about."""

from contextlib import suppress

from orbat.apps.workbench.ranks import FAILURES, Parade, Rank
from orbat.engine.options import Option
from orbat.engine.picks import Pick
from orbat.model.symbols import MODELS, PLAIN
from orbat.roster.items import Order

_LARGEST = 30
_DEEPEST = 4


def starter(parade: Parade, holder: Rank, option: Option) -> Order:
    order = Order(option, None)
    if option.sheet.sized:
        order.number = _least_size(parade, holder, order)
    # A least may depend on the army, so each level is mustered before the next is filled in.
    newest = [order]
    for _ in range(_DEEPEST):
        if any(each.option.plan.required for each in newest):
            picks = [pick for pick in parade.trial(holder, order) if pick.option is option]
            newest = _filled(order, picks[0]) if picks else []
    return order


def _filled(order: Order, pick: Pick) -> list[Order]:
    """Gives the orders that it added."""
    added = []
    for inner in order.orders:
        made = [child for child in pick.children if child.option is inner.option]
        added += _filled(inner, made[-1]) if made else []
    for terms in pick.plan.required:
        offer, least = terms.offer, 0
        is_settled = offer.apart or len(offer.choices) == 1
        if is_settled and terms.least and offer.least and offer.least.dimension in (PLAIN, MODELS):
            with suppress(*FAILURES):
                if terms.when is None or terms.when(pick, pick.frame):
                    least = -(-terms.least(pick, pick.frame) // 1)
        for choice in offer.choices if least > 0 else ():
            option = pick.plan.options[choice.thing, choice.category]
            if not (option.sheet.sized or any(child.option is option for child in pick.children)) and all(
                each.option is not option for each in order.orders
            ):
                order.orders.append(
                    Order(option, None, least if least > 1 and not option.per_model else None)
                )
                added.append(order.orders[-1])
    return added


def _least_size(parade: Parade, holder: Rank, order: Order) -> int:
    """The smallest at which the unit breaks the fewest of its own rules."""
    broken: dict[int, int] = {}
    for size in range(1, _LARGEST + 1):
        order.number = size
        broken[size] = sum(map(_broken_rules, parade.trial(holder, order)))
        if not broken[size]:
            break
    return min(broken, key=broken.__getitem__)


def _broken_rules(pick: Pick) -> int:
    with suppress(*FAILURES):
        return sum(
            (when is None or when(pick, pick.frame)) and not test(pick, pick.frame)
            for _, when, test in pick.plan.rules
        )
    return 0
