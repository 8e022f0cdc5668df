"""The orders that name an army's picks, so that a list can be written from a roster of any origin."""

from collections import Counter
from itertools import groupby

from orbat.base.numbers import Exact, divide
from orbat.check.outcome import cost_of, count_of
from orbat.engine.picks import Pick
from orbat.exchange.print.cards import has_card
from orbat.roster.items import RosterItem
from orbat.roster.writer import Wording


class Named:
    def __init__(self, army: Pick) -> None:
        self._prices: dict[RosterItem, Exact] = {}
        self.items = self._orders(army)

    def price(self, wording: Wording) -> Exact | None:
        """None for an option, which has no price of its own in a list."""
        price = self._prices.get(wording.item)
        return price and divide(price, wording.lines_alike)

    def _orders(self, holder: Pick) -> list[RosterItem]:
        made = {pick: self._order(pick) for pick in holder.children}
        repeats = Counter(pick.option for pick in made)
        # What comes with the holder is left out, unless more of it is bought or it is not all alike.
        named = {
            pick.option
            for pick, item in made.items()
            if pick.bought or item.items or repeats[pick.option] > 1
        }
        items: list[RosterItem] = []
        picks = (pick for pick in made if pick.option in named)
        for _, alike in groupby(
            picks, lambda pick: (_words(made[pick]), cost_of(pick), _is_separate(pick) or pick)
        ):
            first, *others = alike
            items.append(item := made[first])
            if others:
                item.number = 1 + len(others)
            if has_card(first):
                self._prices[item] = cost_of(first) * (1 + len(others))
        return items

    def _order(self, pick: Pick) -> RosterItem:
        implied = isinstance(pick.origin, RosterItem) and pick.origin.implied
        number = count_of(pick) if _is_counted(pick) else None
        return RosterItem(pick.option, None, number, items=self._orders(pick), implied=implied)


def _words(item: RosterItem) -> object:
    return item.option, item.number, list(map(_words, item.items))


def _is_separate(pick: Pick) -> bool:
    """Whether a number before its name means that many picks."""
    return (pick.compiled.is_unit or pick.compiled.is_force) and not _is_counted(pick)


def _is_counted(pick: Pick) -> bool:
    option = pick.option
    if pick.compiled.sized or (option.included and pick.compiled.sort == "item"):
        return True
    return pick.number > 1 and not (option.per_model and pick.bought == 1 and pick.number == _models(pick))


def _models(pick: Pick) -> int:
    holder = pick.parent
    assert holder
    models = sum(each.number for each in holder.children if each.compiled.sort == "model")
    return holder.size if holder.compiled.sized else models
