"""The orders that name an army's picks, so that a list can be written from a roster of any origin."""

from collections import Counter
from itertools import groupby

from orbat.base.numbers import Exact, divide
from orbat.check.outcome import cost_of, count_of
from orbat.engine.picks import Pick
from orbat.exchange.print.cards import has_card
from orbat.roster.items import Order
from orbat.roster.writer import Wording


class Named:
    def __init__(self, army: Pick) -> None:
        self._prices: dict[Order, Exact] = {}
        self.orders = self._orders(army)

    def price(self, wording: Wording) -> Exact | None:
        """None for an option, which has no price of its own in a list."""
        price = self._prices.get(wording.order)
        return price and divide(price, wording.lines_alike)

    def _orders(self, holder: Pick) -> list[Order]:
        made = {pick: self._order(pick) for pick in holder.children}
        repeats = Counter(pick.option for pick in made)
        # What comes with the holder is left out, unless more of it is bought or it is not all alike.
        named = {
            pick.option
            for pick, order in made.items()
            if pick.bought or order.orders or repeats[pick.option] > 1
        }
        orders: list[Order] = []
        picks = (pick for pick in made if pick.option in named)
        for _, alike in groupby(
            picks, lambda pick: (_words(made[pick]), cost_of(pick), _is_separate(pick) or pick)
        ):
            first, *others = alike
            orders.append(order := made[first])
            if others:
                order.number = 1 + len(others)
            if has_card(first):
                self._prices[order] = cost_of(first) * (1 + len(others))
        return orders

    def _order(self, pick: Pick) -> Order:
        implied = isinstance(pick.origin, Order) and pick.origin.implied
        number = count_of(pick) if _is_counted(pick) else None
        return Order(pick.option, None, number, orders=self._orders(pick), implied=implied)


def _words(order: Order) -> object:
    return order.option, order.number, list(map(_words, order.orders))


def _is_separate(pick: Pick) -> bool:
    """Whether a number before its name means that many picks."""
    return (pick.plan.is_unit or pick.plan.is_force) and not _is_counted(pick)


def _is_counted(pick: Pick) -> bool:
    option = pick.option
    if pick.plan.sized or (option.included and pick.plan.sort == "item"):
        return True
    return pick.number > 1 and not (option.per_model and pick.bought == 1 and pick.number == _models(pick))


def _models(pick: Pick) -> int:
    holder = pick.parent
    assert holder
    models = sum(each.number for each in holder.children if each.plan.sort == "model")
    return holder.size if holder.plan.sized else models
