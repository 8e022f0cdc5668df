"""Which `model` picks add to `models of`. Imported data also has that type for mounts and promotions."""

from collections.abc import Iterable

from orbat.engine.entries import CompiledEntry, Option


def adds_a_model(option: Option, holders: Iterable[CompiledEntry]) -> bool:
    """`holders` are those of the picks around it, nearest first."""
    if not option.entry.span.source.imported:
        return True
    holder = next((each for each in holders if each.sort != "item"), None)
    if holder is None or holder.sized or not holder.symbol.span.source.imported:
        return True
    return holder.sort != "model" and not (holder.is_unit and _is_a_promotion(option, holder))


def _is_a_promotion(option: Option, unit: CompiledEntry) -> bool:
    """A single optional model with no equipment, in a unit whose own models have some, is one of those."""
    if not option.listings or option.included or _is_equipped(option):
        return False
    if not all(offer.apart and not offer.must for offer, _ in option.listings):
        return False
    required = (each for each in unit.options.values() if each.included or _must_be_taken(each))
    return any(each.entry.sort == "model" and _is_equipped(each) for each in required)


def _must_be_taken(option: Option) -> bool:
    return any(offer.must for offer, _ in option.listings)


def _is_equipped(option: Option) -> bool:
    return bool(option.resolved.has or option.compiled.required)
