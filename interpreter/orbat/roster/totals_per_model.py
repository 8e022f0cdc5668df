"""Turns an app's totals into numbers for each model.

In an export, `6x Axe` under `3x Raider` is six axes in all. In a roster item, it is two for each Raider.
"""

from collections import Counter

from attrs import evolve

from orbat.engine.roster_items import RosterItem


def shared_out(holder: RosterItem, total: int, inner: list[RosterItem]) -> list[RosterItem]:
    """Shares the `inner` items among `total` holders, and groups the holders that come out alike.

    Three models with one sword between them are one model with it, and two without.
    """
    numbers = (item.copies if item.option.resolved.sized else item.number or 1 for item in inner)
    shares = [divmod(number, total) for number in numbers]
    if not any(over for _, over in shares):
        items = [_times(item, each) for item, (each, _) in zip(inner, shares, strict=True)]
        return [evolve(holder, number=total, items=items)]
    # What does not divide evenly is given out in turn, so that alternatives go to different holders.
    holders: list[list[int]] = [[each for each, _ in shares] for _ in range(total)]
    turn = 0
    for place, (_, over) in enumerate(shares):
        for _ in range(over):
            holders[turn % total][place] += 1
            turn += 1
    groups = []
    for share, number in Counter(map(tuple, holders)).items():
        items = [_times(item, each).copy() for item, each in zip(inner, share, strict=True) if each]
        groups.append(evolve(holder, number=number, items=items))
    return groups


def _times(item: RosterItem, number: int) -> RosterItem:
    if item.option.resolved.sized:
        return evolve(item, copies=number)
    return evolve(item, number=None if number == 1 and not item.option.per_model else number)
