"""What the numbers on a unit's lines mean: copies, models, or a price as in `Samurai (190)`."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import filterfalse

from orbat.base.numbers import Exact, divide, format_number
from orbat.base.text import listed
from orbat.engine.entries import Option
from orbat.engine.picks import TICKS
from orbat.roster.counts_and_prices import WrittenCount, WrittenPrice
from orbat.roster.matching import is_imported
from orbat.roster.names import without_gloss, words_of
from orbat.roster.placing.compulsory import Needs
from orbat.roster.placing.readings import DraftItem, Meaning
from orbat.roster.placing.switches import symbols_in
from orbat.roster.questions import UnclearError, not_understood

SMALLEST_BARE_PRICE = 10
_FEW_UNITS = 5
_GROUPED_PRICE = 1000
_STEM = 4


def copies_and_number(
    counts: list[WrittenCount], in_front: int, name: str, has_size: bool
) -> tuple[int, int | None]:
    """The 2 and the 15 of `2x 15 Samurai`. The first `in_front` of the counts stand before the name."""
    if any(count.number == 0 for count in counts):
        raise UnclearError(f"0 {name} is nothing. Give a number, or take it out.")
    if not counts:
        return 1, None
    if len(counts) == 1:
        return (counts[0].number, None) if counts[0].units else (1, counts[0].number)
    first, second, *more = counts
    if not more and (first.units or (first.times and in_front == 2)):
        return first.number, second.number
    if not more and has_size and first.times != second.times:
        copies, size = (first, second) if first.times else (second, first)
        # In `20x Samurai (190)` the bracket is hardly the size of twenty units.
        if copies.number < min(size.number, _FEW_UNITS):
            return copies.number, size.number
    numbers = listed(str(count.number) for count in counts)
    several = f" For several units write `2x 10 {name}`." if has_size else ""
    advice = f"Write `pts` after a price.{several}"
    raise UnclearError(f"{name} has the numbers {numbers}. Which is how many? {advice}")


def basic_cost(option: Option, number: int | None) -> Exact | None:
    """The cost without any options. None where a number after the name could well be a count."""
    if option.per_model or (option.resolved.sized and number is None):
        return None
    return divide((option.prices[0] or 0) * (number or 1), TICKS)


def looks_like_price(number: Exact, cost: Exact | None) -> bool:
    """Whether a bare number is so near to the cost that it cannot be meant as a count."""
    if not isinstance(number, int):
        return True
    return cost is not None and number >= SMALLEST_BARE_PRICE and 2 * number >= cost


def check_price(price: WrittenPrice, cost: Exact | None, is_counted: bool) -> None:
    """Asks about a figure that stands as a price does, but is more likely to be a count, or to hold one."""
    points = price.points
    if points is None:
        return
    if not price.sure and not looks_like_price(points, cost):
        raise not_understood(format_number(points))
    if is_counted or not cost or not isinstance(points, int):
        return
    # The 3 of `Cannon - 3`, and of `Cannon 3,285`.
    is_small = 1 < points < SMALLEST_BARE_PRICE and 4 * points < cost and not price.named
    if is_small or (points >= _GROUPED_PRICE and points % _GROUPED_PRICE == points // _GROUPED_PRICE * cost):
        raise not_understood(format_number(points))


def holds_models(unit: Option) -> bool:
    """Whether it is an imported unit whose models are items inside it."""
    return is_imported(unit.entry) and not unit.resolved.sized and unit.entry.sort != "item"


def variable_models(unit: Option, needs: Needs) -> list[Option]:
    """The unit's models whose number a player chooses."""
    compiled = unit.compiled
    minimums = {option: need for need in reversed(needs.of(compiled)) for option in need.options}
    models = []
    for option in compiled.options.values():
        need = minimums.get(option)
        minimum = (need.minimum or 0) if need and len(need.options) == 1 else 0
        is_model = option.entry.sort != "item"
        # Some data has a unit's rank and file as items.
        is_member = bool((is_model and need) or (minimum > 1 and option.prices[0]))
        is_member = is_member or (bool(is_model or need) and _is_alike(unit, option))
        if is_member and option.offered_by and (needs.maximum(option) or minimum + 2) > max(minimum, 1):
            models.append(option)
    return models


def sizes(unit: DraftItem, number: int, needs: Needs, is_export: bool) -> Iterator[Meaning[None]]:
    """What the number before an imported unit may mean.

    Its models are items inside it, so `10 Pikemen` may be ten Pikeman, nine and a champion, or ten units.
    """
    option = unit.option
    models, compulsory = variable_models(option, needs), needs.compulsory(option.compiled)
    counted = Counter[Option]()
    for node in unit.inner:
        counted[node.option] += node.number or 0
    fixed = _fixed_models(option, needs, models)
    written = sum(number for each, number in counted.items() if each in models)
    every = _all_models(unit) + sum(n for each, n in fixed.items() if not unit.last(each))
    if written:
        sums = {written, every, written + sum(fixed.values()), *counted.values()}
        if number == 1 or number in sums:
            yield _as_models(-1, number)
            if not is_export and 1 < number < _FEW_UNITS:
                yield _as_units(-1, number, unit)
        else:
            yield _as_models(5, number) if is_export else _as_units(5, number, unit)
    for model in (each for each in models if not counted[each]):
        groups = [need.options for need in needs.of(option.compiled) if model in need.options]
        beside = sum(counted[each] for each in {each for group in groups for each in group})
        penalty = 2 * (not unit.last(model) and model not in compulsory) + (not _is_alike(option, model))
        others = sum(n for each, n in counted.items() if each not in fixed and each.entry.sort == "model")
        likely = number - beside - sum(fixed.values())
        for each in dict.fromkeys([likely, number - beside, number - sum(fixed.values()) - others, number]):
            if each > 0 and (_is_alike(option, model) or each <= (needs.maximum(model) or each)):
                is_likely = each == likely or (likely < 1 and not written)
                size, what = penalty + (0 if is_likely else 0.7), f"{each} {model.name}"
                items = _size_items(option, model, needs) if is_likely else []
                for item in (None, *filterfalse(unit.last, items)):
                    take = partial(_add_models, unit, model, each, item)
                    yield Meaning(size, what, take, needs_proof=not is_likely, namesake=what)
    if models:
        yield _as_units(6, number, unit, needs_proof=True)
    else:
        yield from _of_fixed_unit(unit, number, needs)


def _as_models(penalty: float, number: int, needs_proof: bool = False) -> Meaning[None]:
    """The number only repeats how many models the unit has anyway."""
    return Meaning(penalty, f"{number} models", lambda: None, needs_proof)


def _as_units(penalty: float, number: int, unit: DraftItem, needs_proof: bool = False) -> Meaning[None]:
    def take() -> None:
        unit.copies *= number

    return Meaning(penalty, f"{number} units", take, needs_proof)


def _add_models(unit: DraftItem, model: Option | None, number: int | None, item: Option | None) -> None:
    """Gives the unit so many of the `model`, and an `item` that sets its size."""
    if model:
        node = next((each for each in unit.inner if each.option is model and not each.number), None)
        (node or unit.add(model, unit.line)).number = number
    if item:
        unit.add(item, unit.line).named = True


def _of_fixed_unit(unit: DraftItem, number: int, needs: Needs) -> Iterator[Meaning[None]]:
    option, fixed = unit.option, _fixed_models(unit.option, needs, [])
    models = max(sum(fixed.values()), _all_models(unit))
    # A war machine and its crew are several models, but are counted by the machine.
    is_single = any(count == 1 and _is_alike(option, each) for each, count in fixed.items())
    is_single &= not any(count > 1 and _is_alike(option, each) for each, count in fixed.items())
    is_size = number in (models, *fixed.values()) and not is_single
    yield _as_models(0, number) if is_size or number == 1 else _as_models(3, number, needs_proof=True)
    if number > 1:
        yield _as_units(2, number, unit)
    for need in needs.of(option.compiled):
        for item in need.options if not any(map(unit.last, need.options)) else ():
            inside = sum(_fixed_models(item, needs, []).values()) if item.resolved.offers else 0
            if item.entry.sort == "item" and inside and inside + models == number:
                yield Meaning(1, item.name, partial(_add_models, unit, None, None, item))


def _fixed_models(unit: Option, needs: Needs, variable: list[Option]) -> dict[Option, int]:
    fixed = {option: each.number or 1 for each, option in unit.compiled.has if option.entry.sort == "model"}
    for need in needs.of(unit.compiled):
        first = need.defaults[0].option if need.defaults else need.options[0]
        is_apart = not any(each in variable or each in fixed for each in need.options)
        if need.minimum and is_apart and all(each.entry.sort == "model" for each in need.options):
            fixed[first] = need.minimum
    return fixed


def _size_items(unit: Option, model: Option, needs: Needs) -> list[Option]:
    """The options that the model's exact number depends on, such as one that doubles the unit."""
    exact = [need for need in needs.of(unit.compiled) if model in need.options and need.is_exact]
    named = symbols_in(*(need.offer.offer.minimum for need in exact))
    options = unit.compiled.options.values()
    return [each for each in options if each.entry in named and each.entry.sort == "item"] if named else []


def _all_models(holder: DraftItem) -> int:
    return sum(
        node.number or 1 if node.option.entry.sort == "model" else _all_models(node) for node in holder.inner
    )


def _is_alike(unit: Option, model: Option) -> bool:
    """Whether the model is named after the unit, as `State Trooper` is after `State Troops`."""
    ours, theirs = ({word[:_STEM] for word in words_of(without_gloss(each.name))} for each in (unit, model))
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)
