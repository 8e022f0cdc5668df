"""An app's number is for all of a pick's holders together, and an order's is for each of them."""

from attrs import evolve

from orbat.roster.items import Order


def shared_out(holder: Order, total: int, inner: list[Order]) -> list[Order]:
    """Three models with one sword between them are one model with it, and two without."""
    shares = [
        divmod(order.copies if order.option.sheet.sized else order.number or 1, total) for order in inner
    ]
    if not any(over for _, over in shares):
        orders = [_times(order, each) for order, (each, _) in zip(inner, shares, strict=True)]
        return [evolve(holder, number=total, orders=orders)]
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
            orders=[_times(order, each).copy() for order, each in zip(inner, hand, strict=True) if each],
        )
        for hand, number in alike.items()
    ]


def _times(order: Order, number: int) -> Order:
    if order.option.sheet.sized:
        return evolve(order, copies=number)
    return evolve(order, number=None if number == 1 and not order.option.per_model else number)
