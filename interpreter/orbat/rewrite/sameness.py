"""Whether a list that was written for an army is read as that army."""

from collections import Counter
from collections.abc import Container, Hashable, Iterator, Sequence

from orbat.engine.options import Option
from orbat.engine.plans import CompiledEntry
from orbat.roster.items import RosterItem
from orbat.roster.writer import how_many, is_unwritten

# The entries that lead from a unit down to one inside it.
_Route = tuple[Hashable, ...]


def units_in(
    items: Sequence[RosterItem], holder: CompiledEntry
) -> Iterator[tuple[RosterItem, CompiledEntry]]:
    """The units of every force, and the items that a force takes, each with what holds it."""
    for item in items:
        if item.option.compiled.is_force:
            yield from units_in(item.items, item.option.compiled)
        else:
            yield item, holder


def is_same_unit(wanted: RosterItem, read: RosterItem) -> bool:
    """However many there are of each. What the reader supplied may be there besides."""
    return _entry(wanted.option) == _entry(read.option) and shape(wanted) == shape(read, set(_routes(wanted)))


class Pairing:
    """`read_as` has what each wanted unit and force is read as, and lacks those that are misread.

    Read orders that are `unsure` pair with nothing. Wanted ones that are `spare` need not be there.
    """

    def __init__(
        self,
        wanted: Sequence[RosterItem],
        read: Sequence[RosterItem],
        unsure: Container[RosterItem] = (),
        spare: Container[RosterItem] = (),
    ) -> None:
        self.read_as: dict[RosterItem, RosterItem] = {}
        self._unsure, self._spare = unsure, spare
        self.is_whole = self._pair(wanted, read)

    def _pair(self, wanted: Sequence[RosterItem], read: Sequence[RosterItem]) -> bool:
        left, is_whole = {each: how_many(each) for each in read}, True
        for item in wanted:
            missing = how_many(item)
            for other in (each for each in read if left[each] and each not in self._unsure):
                if item.option.compiled.is_force and _entry(item.option) == _entry(other.option):
                    is_whole &= self._pair(item.items, other.items)
                elif item.option.compiled.is_force or not is_same_unit(item, other):
                    continue
                taken = min(missing, left[other])
                missing, left[other] = missing - taken, left[other] - taken
                if not missing:
                    self.read_as[item] = other
                    break
            is_whole &= not missing or item in self._spare
        others = (each for each, number in left.items() if number)
        return is_whole and all(is_unwritten(each) and not each.option.compiled.is_force for each in others)


def shape(item: RosterItem, routes: Container[_Route] | None = None, route: _Route = ()) -> Hashable:
    """What one of the order has, in any order. With `routes`, what is implied must be on one to count."""
    inside: Counter[Hashable] = Counter()
    for each in item.items:
        option, way = each.option, (*route, _entry(each.option))
        if routes is not None and way not in routes and is_unwritten(each):
            continue
        is_bare = each.number is None and each.copies == 1
        if not (option.included and is_bare and not each.items):
            # With no number, such an option is for every model, or is all that comes with its holder.
            is_all = is_bare and (option.per_model or (option.included and bool(option.listings)))
            inside[shape(each, routes, way), is_all] += how_many(each)
    return _entry(item.option), item.option.resolved.sized and item.number, frozenset(inside.items())


def _entry(option: Option) -> Hashable:
    return option.entry, option.name


def _routes(item: RosterItem, route: _Route = ()) -> Iterator[_Route]:
    for each in item.items:
        yield (*route, _entry(each.option))
        yield from _routes(each, (*route, _entry(each.option)))
