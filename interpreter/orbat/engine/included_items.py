"""Works what comes with a pick, what other picks bring and what is swapped into its orders."""

from collections.abc import Callable, Iterator

from attrs import define, evolve

from orbat.base.findings import Finding
from orbat.engine.options import Option
from orbat.engine.picks import Pick
from orbat.engine.plans import Planner
from orbat.model import clauses
from orbat.roster.items import Order

# Whether a `has` or `brings` holds for the pick that this order makes.
Holds = Callable[[clauses.Including, Order], bool]


@define
class Supply:
    """`count` of an order under one holder: separate picks if they are units, and otherwise one pick."""

    order: Order
    count: int
    bought: int


def count_of(order: Order, holder: Pick, models: int, findings: list[Finding]) -> Supply:
    option, number = order.option, order.number
    if option.sheet.sized:
        return Supply(order, order.copies, order.copies)
    number = order.copies * (number or 1) if number or order.copies > 1 else None
    if not option.per_model:
        return Supply(order, number or 1, number or 1)
    if number is None or number % models == 0:
        return Supply(order, number or models, (number or models) // models)
    if not option.included or (option.listings and number > models):
        message = f"{option.name} is for all {models} models of {holder.plan.name} or none, not for {number}."
        findings.append(Finding("some-models", message, order.line, source=option.listings[0][0].span))
    return Supply(order, number, 1)


def supplies(
    holder: Pick, own: Order, planner: Planner, holds: Holds, findings: list[Finding]
) -> list[Supply]:
    """`own` is the order that made the holder. What comes with it stands first."""
    given = [Order(option, holder.line, each.number) for each, option in holder.plan.has if holds(each, own)]
    orders = _with_brought(own.orders, given, holder, planner, holds)
    models = holder.size or 1
    if not holder.plan.sized and any(order.option.per_model for order in orders):
        # Its models are its model picks, which are known only once all else is settled.
        others = _settled(holder, [order for order in orders if not order.option.per_model], given, 1, [])
        models = sum(each.count for each in others if each.order.option.plan.sort == "model") or 1
    return _settled(holder, orders, given, models, findings)


def _settled(
    holder: Pick, orders: list[Order], given: list[Order], models: int, findings: list[Finding]
) -> list[Supply]:
    plan = holder.plan
    wanted = [count_of(order, holder, models, findings) for order in orders]
    firsts = {supply.order.option: supply for supply in reversed(wanted)}
    stock: dict[Option, int] = {}
    for order in given:
        each = 1 if order.option.sheet.sized else order.number or 1
        stock[order.option] = stock.get(order.option, 0) + each * holder.size
    _swap(stock, wanted, holder, findings)
    for supply in wanted:
        order, option = supply.order, supply.order.option
        if (
            firsts[option] is not supply
            and option.listings
            and stock.get(option) == 1
            and _is_bare(order)
            and _is_bare(firsts[option].order)
        ):
            message = f"{option.name} is named twice, and is counted once. For two, write `2 {option.name}`."
            findings.append(Finding("comes-with", message, order.line, "warning"))
    sizes = {order.option: order.number for order in given if order.option.sheet.sized}
    result = [
        part for supply in wanted for part in _from_stock(supply, stock, sizes, firsts[supply.order.option])
    ]
    for option, left in stock.items():
        repeats = [supply for supply in result if supply.order.option is option and not supply.bought]
        if left and repeats and repeats[0].order.number:
            total = left + sum(supply.count for supply in repeats)
            message = f"{plan.name} comes with {total} {option.name}, so that is how many are counted."
            findings.append(Finding("comes-with", message, repeats[0].order.line, "warning"))
    rest = [
        Supply(Order(option, holder.line, sizes.get(option)), left, 0)
        for option, left in stock.items()
        if left
    ]
    return [*rest, *result]


def _with_brought(
    orders: list[Order], given: list[Order], holder: Pick, planner: Planner, holds: Holds
) -> list[Order]:
    """A roster that names a brought pick as well means that same pick."""
    orders = list(orders)
    unclaimed: dict[Option, int] = {}
    for order in orders:
        unclaimed[order.option] = unclaimed.get(order.option, 0) + order.times_bought
    bringers = [*given, *(order for order in orders if not order.option.included)]
    for bringer in bringers:
        holder.frame.muster.spend(1 + len(orders) * bool(bringer.option.plan.brings))
        for brought in bringer.option.plan.brings:
            if not holds(brought, bringer):
                continue
            option = holder.plan.stray(planner.ruleset.books[bringer.option.sheet.book].sheets[brought.entry])
            option = next(
                (named for named in unclaimed if named.sheet is option.sheet and not named.category), option
            )
            needed = bringer.times_bought * Order(option, None, brought.number).times_bought
            claimed = min(needed, unclaimed.get(option, 0))
            unclaimed[option] = unclaimed.get(option, 0) - claimed
            if missing := needed - claimed:
                size = brought.number if option.sheet.sized else None
                order = Order(option, bringer.line, size, 1 if option.per_model else missing)
                orders.append(order)
                bringers.append(order)
    return orders


def _swap(stock: dict[Option, int], wanted: list[Supply], holder: Pick, findings: list[Finding]) -> None:
    taken: dict[Option, list[Supply]] = {}
    for supply in wanted:
        if supply.order.option.swap:
            taken.setdefault(supply.order.option, []).append(supply)
    had = dict(stock)
    for option, same in taken.items():
        assert option.swap
        offer, choice = option.swap
        assert offer.given_up
        given_up = holder.plan.options[offer.given_up.thing, None]
        count = sum(supply.count for supply in same) - had.get(option, 0)
        swaps, over = divmod(max(count, 0), choice.number)
        needed = (swaps + bool(over)) * offer.given_up.number
        left = stock.get(given_up, 0)
        message = ""
        if over:
            message = (
                f"{option.name} is swapped in {choice.number} at a time, and {holder.plan.name} has {count}."
            )
        elif needed > left:
            message = f"{count} {option.name} needs {needed} {given_up.name} to swap, not {left}."
        if message:
            findings.append(Finding("swap", message, same[0].order.line, source=offer.span))
        stock[given_up] = max(0, left - needed)


def _is_bare(order: Order) -> bool:
    return order.number is None and order.copies == 1 and order.option.sheet.thing.sort == "item"


def _from_stock(
    supply: Supply, stock: dict[Option, int], sizes: dict[Option, int | None], first: Supply
) -> Iterator[Supply]:
    """What a roster repeats is not bought; only what it asks for beyond that."""
    order, option = supply.order, supply.order.option
    if option not in stock or order.number != sizes.get(option, order.number):
        yield supply
        return
    bare = _is_bare(order)
    if bare and first is not supply and not first.bought:
        first.order = evolve(first.order, orders=[*first.order.orders, *order.orders])
        return
    count = supply.count
    free = stock[option] if bare else min(stock[option], count)
    stock[option] -= free
    if not free:
        yield supply
        return
    each = max(1, count // supply.bought)
    supply.count, supply.bought = free, 0
    yield supply
    if count > free and not bare:
        yield Supply(order, count - free, -((free - count) // each))
