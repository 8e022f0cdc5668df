"""What the number before an imported unit may mean.

Such a unit's models are items inside it, so `10 Pikemen` may be ten of Pikeman, nine and a champion, or ten
units.
"""

from collections.abc import Iterator

from attrs import frozen

from orbat.engine.entries import Option
from orbat.roster.matching import is_imported
from orbat.roster.names import without_gloss, words_of
from orbat.roster.placing.compulsory import Needs, symbols_in
from orbat.roster.placing.draft_items import DraftItem

_FEW_UNITS = 5
_STEM = 4


@frozen
class SizeMeaning:
    """So many `copies` of the unit, each with a `number` of one `model`, or an `item` that sets its size.

    `penalty`, `what` and `needs_proof` are as in `Meaning`.
    """

    penalty: float
    what: str
    copies: int = 1
    model: Option | None = None
    number: int | None = None
    item: Option | None = None
    needs_proof: bool = False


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


def sizes(unit: DraftItem, number: int, needs: Needs, is_export: bool) -> Iterator[SizeMeaning]:
    option = unit.option
    models, compulsory = variable_models(option, needs), needs.compulsory(option.compiled)
    counted = {each: _counted(unit, each) for each in dict.fromkeys(node.option for node in unit.inner)}
    fixed = _fixed_models(option, needs, models)
    listed = sum(number for each, number in counted.items() if each in models)
    every = _all_models(unit) + sum(n for each, n in fixed.items() if not unit.last(each))
    units = SizeMeaning(0, f"{number} units", number)
    if listed:
        sums = {listed, every, listed + sum(fixed.values()), *counted.values()}
        if number == 1 or number in sums:
            yield SizeMeaning(-1, f"{number} models")
            if not is_export and 1 < number < _FEW_UNITS:
                yield SizeMeaning(-1, units.what, number)
        else:
            yield SizeMeaning(5, f"{number} models") if is_export else SizeMeaning(5, units.what, number)
    for model in (each for each in models if not counted.get(each)):
        groups = [need.options for need in needs.of(option.compiled) if model in need.options]
        beside = sum(counted.get(each, 0) for each in {each for group in groups for each in group})
        penalty = 2 * (not unit.last(model) and model not in compulsory) + (not _is_alike(option, model))
        singles = (
            sum(fixed.values())
            + sum(n for each, n in counted.items() if each not in fixed and each.entry.sort == "model")
            - beside
        )
        likely = number - beside - sum(fixed.values())
        for each in dict.fromkeys([likely, number - beside, number - beside - singles, number]):
            if each > 0 and (_is_alike(option, model) or each <= (needs.maximum(model) or each)):
                is_likely = each == likely or (likely < 1 and not listed)
                size = penalty + (0 if is_likely else 0.7)
                yield SizeMeaning(size, f"{each} {model.name}", 1, model, each, needs_proof=not is_likely)
                for item in _size_items(option, model, needs) if is_likely else ():
                    if not unit.last(item):
                        yield SizeMeaning(size, f"{each} {model.name}", 1, model, each, item)
    if models:
        yield SizeMeaning(6, units.what, number, needs_proof=True)
    else:
        yield from _of_fixed_unit(unit, number, needs, fixed)


def _of_fixed_unit(
    unit: DraftItem, number: int, needs: Needs, fixed: dict[Option, int]
) -> Iterator[SizeMeaning]:
    option = unit.option
    models = max(sum(fixed.values()), _all_models(unit))
    # A war machine and its crew are several models, but are counted by the machine.
    is_single = any(count == 1 and _is_alike(option, each) for each, count in fixed.items())
    is_single &= not any(count > 1 and _is_alike(option, each) for each, count in fixed.items())
    is_size = number in (models, *fixed.values()) and not is_single
    yield SizeMeaning(
        0 if is_size or number == 1 else 3, f"{number} models", needs_proof=not is_size and number > 1
    )
    if number > 1:
        yield SizeMeaning(2, f"{number} units", number)
    for need in needs.of(option.compiled):
        for item in need.options if not any(map(unit.last, need.options)) else ():
            inside = sum(_fixed_models(item, needs, []).values()) if item.resolved.offers else 0
            if item.entry.sort == "item" and inside and inside + models == number:
                yield SizeMeaning(1, item.name, item=item)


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
    named = symbols_in(*(need.terms.offer.minimum for need in exact))
    options = unit.compiled.options.values()
    return [each for each in options if each.entry in named and each.entry.sort == "item"] if named else []


def _counted(unit: DraftItem, option: Option) -> int:
    return sum(node.number or 0 for node in unit.inner if node.option is option)


def _all_models(holder: DraftItem) -> int:
    return sum(
        node.number or 1 if node.option.entry.sort == "model" else _all_models(node) for node in holder.inner
    )


def _is_alike(unit: Option, model: Option) -> bool:
    """Whether the model is named after the unit, as `State Trooper` is after `State Troops`."""
    ours, theirs = ({word[:_STEM] for word in words_of(without_gloss(each.name))} for each in (unit, model))
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)
