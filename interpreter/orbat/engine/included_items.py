"""Adds to a pick's roster items what it comes with (`has`) and what they bring, and applies swaps."""

from collections.abc import Callable, Iterator

from attrs import define, evolve

from orbat.base.findings import Finding
from orbat.engine.entries import Engine, Option
from orbat.engine.picks import Pick
from orbat.engine.roster_items import RosterItem
from orbat.model import clauses

# Whether a `has` or `brings` applies to the pick that is built from this roster item.
Holds = Callable[[clauses.Including, RosterItem], bool]


@define
class CountedItem:
    """How many of a roster item one holder has, and how many of those count as bought."""

    item: RosterItem
    count: int
    bought: int


def count_of(item: RosterItem, holder: Pick, models: int, findings: list[Finding]) -> CountedItem:
    option, number = item.option, item.number
    if option.resolved.sized:
        return CountedItem(item, item.copies, item.copies)
    number = item.copies * (number or 1) if number or item.copies > 1 else None
    if not option.per_model:
        return CountedItem(item, number or 1, number or 1)
    if number is None or number % models == 0:
        return CountedItem(item, number or models, (number or models) // models)
    if not option.included or (option.listings and number > models):
        message = (
            f"{option.name} is for all {models} models of {holder.compiled.name} or none, not for {number}."
        )
        findings.append(Finding("some-models", message, item.line, source=option.listings[0][0].span))
    return CountedItem(item, number, 1)


def contents_of(
    holder: Pick, own: RosterItem, engine: Engine, holds: Holds, findings: list[Finding]
) -> list[CountedItem]:
    """Everything directly inside the holder, starting with what it comes with. `own` is its roster item."""
    given = [
        RosterItem(option, holder.line, each.number)
        for each, option in holder.compiled.has
        if holds(each, own)
    ]
    items = _with_brought(own.items, given, holder, engine, holds)
    models = holder.size or 1
    if not holder.compiled.sized and any(item.option.per_model for item in items):
        # A unit that is not sized counts its model picks, so those have to be found first.
        others = _settled(holder, [item for item in items if not item.option.per_model], given, 1, [])
        picked = sum(each.count for each in others if each.item.option.compiled.sort == "model")
        models = holder.compiled.symbol.models or picked or 1
    return _settled(holder, items, given, models, findings)


def _settled(
    holder: Pick, items: list[RosterItem], given: list[RosterItem], models: int, findings: list[Finding]
) -> list[CountedItem]:
    compiled = holder.compiled
    wanted = [count_of(item, holder, models, findings) for item in items]
    firsts = {counted.item.option: counted for counted in reversed(wanted)}
    stock: dict[Option, int] = {}
    for item in given:
        each = 1 if item.option.resolved.sized else item.number or 1
        stock[item.option] = stock.get(item.option, 0) + each * holder.size
    _swap(stock, wanted, holder, findings)
    for counted in wanted:
        item, option = counted.item, counted.item.option
        if (
            firsts[option] is not counted
            and option.listings
            and stock.get(option) == 1
            and _is_bare(item)
            and _is_bare(firsts[option].item)
        ):
            message = f"{option.name} is named twice, and is counted once. For two, write `2 {option.name}`."
            findings.append(Finding("comes-with", message, item.line, "warning"))
    sizes = {item.option: item.number for item in given if item.option.resolved.sized}
    result = [
        part for counted in wanted for part in _from_stock(counted, stock, sizes, firsts[counted.item.option])
    ]
    for option, left in stock.items():
        repeats = [counted for counted in result if counted.item.option is option and not counted.bought]
        if left and repeats and repeats[0].item.number:
            total = left + sum(counted.count for counted in repeats)
            message = f"{compiled.name} comes with {total} {option.name}, so that is how many are counted."
            findings.append(Finding("comes-with", message, repeats[0].item.line, "warning"))
    rest = [
        CountedItem(RosterItem(option, holder.line, sizes.get(option)), left, 0)
        for option, left in stock.items()
        if left
    ]
    return [*rest, *result]


def _with_brought(
    items: list[RosterItem], given: list[RosterItem], holder: Pick, engine: Engine, holds: Holds
) -> list[RosterItem]:
    """Adds what the items bring, unless the roster names it already."""
    items = list(items)
    unclaimed: dict[Option, int] = {}
    for item in items:
        unclaimed[item.option] = unclaimed.get(item.option, 0) + item.times_bought
    bringers = [*given, *(item for item in items if not item.option.included)]
    for bringer in bringers:
        holder.frame.state.spend(1 + len(items) * bool(bringer.option.compiled.brings))
        for brought in bringer.option.compiled.brings:
            if not holds(brought, bringer):
                continue
            option = holder.compiled.stray(
                engine.ruleset.books[bringer.option.resolved.book].entries[brought.entry]
            )
            option = next(
                (named for named in unclaimed if named.resolved is option.resolved and not named.category),
                option,
            )
            needed = bringer.times_bought * RosterItem(option, None, brought.number).times_bought
            claimed = min(needed, unclaimed.get(option, 0))
            unclaimed[option] = unclaimed.get(option, 0) - claimed
            if missing := needed - claimed:
                size = brought.number if option.resolved.sized else None
                item = RosterItem(option, bringer.line, size, 1 if option.per_model else missing)
                items.append(item)
                bringers.append(item)
    return items


def _swap(stock: dict[Option, int], wanted: list[CountedItem], holder: Pick, findings: list[Finding]) -> None:
    taken: dict[Option, list[CountedItem]] = {}
    for counted in wanted:
        if counted.item.option.swap:
            taken.setdefault(counted.item.option, []).append(counted)
    had = dict(stock)
    for option, same in taken.items():
        assert option.swap
        offer, choice = option.swap
        assert offer.given_up
        given_up = holder.compiled.options[offer.given_up.symbol, None]
        count = sum(counted.count for counted in same) - had.get(option, 0)
        swaps, over = divmod(max(count, 0), choice.number)
        needed = (swaps + bool(over)) * offer.given_up.number
        left = stock.get(given_up, 0)
        message = ""
        if over:
            message = (
                f"{option.name} is swapped in {choice.number} at a time, "
                f"and {holder.compiled.name} has {count}."
            )
        elif needed > left:
            message = f"{count} {option.name} needs {needed} {given_up.name} to swap, not {left}."
        if message:
            findings.append(Finding("swap", message, same[0].item.line, source=offer.span))
        stock[given_up] = max(0, left - needed)


def _is_bare(item: RosterItem) -> bool:
    return item.number is None and item.copies == 1 and item.option.resolved.symbol.sort == "item"


def _from_stock(
    counted: CountedItem, stock: dict[Option, int], sizes: dict[Option, int | None], first: CountedItem
) -> Iterator[CountedItem]:
    """If a roster names what the pick comes with, only the number beyond that is bought."""
    item, option = counted.item, counted.item.option
    if option not in stock or item.number != sizes.get(option, item.number):
        yield counted
        return
    bare = _is_bare(item)
    if bare and first is not counted and not first.bought:
        first.item = evolve(first.item, items=[*first.item.items, *item.items])
        return
    count = counted.count
    free = stock[option] if bare else min(stock[option], count)
    stock[option] -= free
    if not free:
        yield counted
        return
    each = max(1, count // counted.bought)
    counted.count, counted.bought = free, 0
    yield counted
    if count > free and not bare:
        yield CountedItem(item, count - free, -((free - count) // each))
