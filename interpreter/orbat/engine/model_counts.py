"""Which `model` picks add to `models of`. Imported data also has that type for mounts and promotions."""

from collections.abc import Iterable

from orbat.engine.entries import CompiledEntry, Option
from orbat.engine.quantities import literal_value


def adds_a_model(option: Option, holders: Iterable[CompiledEntry]) -> bool:
    """`holders` are those of the picks around it, nearest first."""
    if not option.entry.span.source.imported:
        return True
    holder = next((each for each in holders if each.sort != "item"), None)
    if holder is None or holder.sized or not holder.symbol.span.source.imported:
        return True
    return holder.sort != "model" and not (holder.is_unit and _is_a_promotion(option, holder))


def may_be_a_promotion(option: Option, unit: CompiledEntry) -> bool:
    """For a pick that adds a model. A promotion with its own weapons looks just like an extra model."""
    is_imported = option.entry.span.source.imported and unit.symbol.span.source.imported
    if (
        not (is_imported and option.entry.sort == "model" and option.listings)
        or option.included
        or unit.sized
    ):
        return False
    offers = (offer for offer, _ in option.listings)
    return all(not each.must and literal_value(each.maximum) == 1 for each in offers) and bool(
        own_models(unit)
    )


def own_models(unit: CompiledEntry) -> list[Option]:
    """Those that the unit comes with or must take."""
    required = (each for each in unit.options.values() if each.included or _must_be_taken(each))
    return [each for each in required if each.entry.sort == "model"]


def _is_a_promotion(option: Option, unit: CompiledEntry) -> bool:
    """A single optional model with no equipment, in a unit whose own models have some, is one of those."""
    if not option.listings or option.included or _is_equipped(option):
        return False
    if not all(offer.apart and not offer.must for offer, _ in option.listings):
        return False
    return any(map(_is_equipped, own_models(unit)))


def _must_be_taken(option: Option) -> bool:
    return any(offer.must for offer, _ in option.listings)


def _is_equipped(option: Option) -> bool:
    return bool(option.resolved.has or option.compiled.required)
