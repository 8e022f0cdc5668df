"""The ways in which players write a unit of a named size, and what a number beside it means."""

from collections.abc import Iterable, Iterator

from orbat.base.text import listed
from orbat.describe.picks import numbered_name
from orbat.engine.entries import Option
from orbat.model.symbols import NamedSize
from orbat.roster.counts_and_prices import WrittenCount
from orbat.roster.names import words_of
from orbat.roster.questions import UnclearError

# A number in front that is this large is hardly a number of units.
_MANY = 10


def names_of_size(option: Option, size: NamedSize) -> Iterator[str]:
    """The reader may leave out a bracket, so the unit's own name then stands for each of its sizes."""
    for unit in (size.unit.name, *option.resolved.akas):
        forms = (f"{unit} ({size.name})", f"{size.name} of {unit}", f"{unit}, {size.name}")
        for name in (f"{unit} {size.name}", *forms):
            yield name + option.suffix
        if size.models:
            yield f"{size.name} of {size.models} {unit}{option.suffix}"
            yield f"{unit} ({size.name}, {size.models}){option.suffix}"


def units_of_size(number: int, name: str) -> str:
    """That many units, written so that the number cannot be taken for their models."""
    return numbered_name(name, None, number) if number < _MANY else f"{number} units of {name}"


def _counts_units(count: WrittenCount) -> bool:
    return count.units or (count.times and count.number < _MANY)


def of_that_many_models(options: list[Option], counts: list[WrittenCount]) -> list[Option]:
    """In `40 Shield Wall`, the number says which size is meant. If it fits none, all of them remain."""
    numbers = {count.number for count in counts if not _counts_units(count)}
    fitting = [each for each in options if each.entry.models in numbers]
    return [each for each in options if each in fitting or not (fitting and each.entry.size)]


def without_models(
    counts: list[WrittenCount], in_front: int, written: str, option: Option
) -> list[WrittenCount]:
    """The counts that say how many units there are. One that gives the models must fit the size.

    The first `in_front` of them stand before the name, which was `written` so.
    """
    size = option.entry.size
    assert size
    names_size = set(words_of(size.name)) <= set(words_of(written))
    kept = []
    for place, count in enumerate(counts):
        is_few = names_size and place < in_front and count.number < _MANY
        if _counts_units(count) or (is_few and count.number != size.models):
            kept.append(count._replace(units=False))
        elif count.number != size.models or (is_few and count.number > 1 and len(counts) == 1):
            has = f"{option.name} is {size.models} models. " if size.models else ""
            advice = (
                f"For one unit, leave it out. For several, write `{count.number} units of {option.name}`."
            )
            raise UnclearError(f"{has}What is the {count.number}? {advice}")
    return kept


def refuse_other_size(unit: Option, written: str, others: Iterable[Option]) -> None:
    """Raises if the words name another size, as in `Scouts (Horde)`. `others` are the book's units."""
    if not (own := unit.entry.size) or words_of(own.name) == words_of(written):
        return
    sizes = [each.entry.size for each in others if each.entry.size]
    if any(words_of(size.name) == words_of(written) for size in sizes):
        names = listed(dict.fromkeys(size.name for size in sizes if size.unit is own.unit), "or")
        raise UnclearError(f"{own.unit.name} comes as {names}. Write one of those.")
