"""An app's number is for all of a pick's holders together, and an order's is for each of them."""

from attrs import evolve

from orbat.roster.items import RosterItem


def shared_out(holder: RosterItem, total: int, inner: list[RosterItem]) -> list[RosterItem]:
    """Three models with one sword between them are one model with it, and two without."""
    shares = [
        divmod(item.copies if item.option.resolved.sized else item.number or 1, total) for item in inner
    ]
    if not any(over for _, over in shares):
        items = [_times(item, each) for item, (each, _) in zip(inner, shares, strict=True)]
        return [evolve(holder, number=total, items=items)]
    # What is left over is dealt out in turn, so that alternatives go to different holders.
    hands: list[list[int]] = [[each for each, _ in shares] for _ in range(total)]
    turn = 0
    for place, (_, over) in enumerate(shares):
        for _ in range(over):
            hands[turn % total][place] += 1
            turn += 1
    alike: dict[tuple[int, ...], int] = {}
    for hand in map(tuple, hands):
        alike[hand] = alike.get(hand, 0) + 1
    return [
        evolve(
            holder,
            number=number,
            items=[_times(item, each).copy() for item, each in zip(inner, hand, strict=True) if each],
        )
        for hand, number in alike.items()
    ]


def _times(item: RosterItem, number: int) -> RosterItem:
    if item.option.resolved.sized:
        return evolve(item, copies=number)
    return evolve(item, number=None if number == 1 and not item.option.per_model else number)
