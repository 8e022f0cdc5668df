"""Reads a new text back, to see whether it says the army that it was written for."""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from orbat.base.numbers import Exact
from orbat.check.checker import Checker
from orbat.engine.entries import CompiledEntry, Option
from orbat.engine.roster_items import Roster, RosterItem
from orbat.roster.writer import RosterWriter, how_many, is_unwritten

T = TypeVar("T")

# The entries that lead from a unit down to one inside it.
_EntryPath = tuple[Hashable, ...]


class RewrittenRoster(NamedTuple):
    """`roster` is what `text` is read as. `read_as` maps the items of the changed army to those in it.

    Where whole units were written, `read_as` has only the units and the forces.
    """

    text: str
    roster: Roster
    read_as: Mapping[RosterItem, RosterItem]
    is_afresh: bool = False


class WaySearch(Generic[T]):
    """Finds, for each unit that has to be written, the first of its `ways` that is read back as meant.

    Afterwards, `read_as` has the units that were read as meant in the last try.
    """

    def __init__(
        self,
        checker: Checker,
        army: Sequence[RosterItem],
        ways: Mapping[RosterItem, Sequence[T]],
        points: Exact | None,
    ) -> None:
        self._reader, self._army, self._points = checker.reader, army, points
        self._left = {item: list(each) for item, each in ways.items()}
        self.read_as: Mapping[RosterItem, RosterItem] = {}

    def chosen(self, item: RosterItem) -> T:
        """The way that is being tried for this unit."""
        return self._left[item][0]

    def run(
        self, compose: Callable[[], str], unread: int = 0, optional: Container[RosterItem] = ()
    ) -> RewrittenRoster | None:
        """`compose` makes the text from the chosen ways. It must have just `unread` lines with a question.

        An `optional` unit was only supplied by the reader, which may now supply something else.
        """
        while True:
            text = compose()
            roster = self._reader.read(text, self._points)
            lines = unread_lines(roster)
            self.read_as, is_whole = _pair_units(self._army, roster.items, optional=optional)
            if is_whole and len(lines) == unread:
                return RewrittenRoster(text, roster, self.read_as)
            asked = (each for each, own in roster.lines.items() if not set(own).isdisjoint(lines))
            unsure = {each for each in asked if not each.option.compiled.is_force}
            sure, _ = _pair_units(self._army, roster.items, unsure)
            misread = [each for each in self._left if each not in sure]
            # While the reader has a question about a unit, it supplies nothing to the forces.
            misread = [each for each in misread if not each.implied] or misread
            if not misread or any(len(self._left[each]) == 1 for each in misread):
                return None
            for item in misread:
                del self._left[item][0]


def _pair_units(
    wanted: Sequence[RosterItem],
    read: Sequence[RosterItem],
    unsure: Container[RosterItem] = (),
    optional: Container[RosterItem] = (),
) -> tuple[dict[RosterItem, RosterItem], bool]:
    """Pairs each wanted unit and force with one that was read as meant, and says whether none is left over.

    Units that were read but are `unsure` pair with nothing. Wanted ones that are `optional` may be missing.
    """
    pairs: dict[RosterItem, RosterItem] = {}
    left, is_whole = {each: how_many(each) for each in read}, True
    for item in wanted:
        missing = how_many(item)
        for other in read:
            if not left[other] or other in unsure or _entry(item.option) != _entry(other.option):
                continue
            if item.option.compiled.is_force:
                inner_pairs, is_inner_whole = _pair_units(item.items, other.items, unsure, optional)
                pairs |= inner_pairs
                is_whole &= is_inner_whole
            elif not is_read_as(item, other):
                continue
            taken = min(missing, left[other])
            missing, left[other] = missing - taken, left[other] - taken
            if not missing:
                pairs[item] = other
                break
        is_whole &= not missing or item in optional
    extra = (each for each, number in left.items() if number)
    return pairs, is_whole and all(is_unwritten(each) and not each.option.compiled.is_force for each in extra)


def is_read_as(wanted: RosterItem, read: RosterItem) -> bool:
    """Whether it is the same unit with the same options, apart from any more that the reader supplied."""
    return contents(wanted) == contents(read, set(_paths(wanted)))


def pair_exactly(
    wanted: Sequence[RosterItem], read: Sequence[RosterItem]
) -> dict[RosterItem, RosterItem] | None:
    """Pairs the items at every depth. None unless both have the same names and numbers, in any order."""
    if sorted(map(_exact_key, wanted)) != sorted(map(_exact_key, read)):
        return None
    pairs = dict(zip(sorted(wanted, key=_exact_key), sorted(read, key=_exact_key), strict=True))
    for item, other in list(pairs.items()):
        pairs |= pair_exactly(item.items, other.items) or {}
    return pairs


def _exact_key(item: RosterItem) -> tuple[int, str, int, int, list[object]]:
    inside = sorted(map(_exact_key, item.items))
    return id(item.option.resolved), item.option.name, item.number or 0, item.copies, list(inside)


def contents(item: RosterItem, paths: Container[_EntryPath] | None = None, path: _EntryPath = ()) -> Hashable:
    """A value that is equal for items that have the same things, however those are ordered and counted.

    With `paths`, what the reader supplied is left out unless it is on one of them.
    """
    inside: Counter[Hashable] = Counter()
    for each in item.items:
        option, own_path = each.option, (*path, _entry(each.option))
        if paths is not None and own_path not in paths and is_unwritten(each):
            continue
        is_bare = each.number is None and each.copies == 1
        if not (option.included and is_bare and not each.items):
            # With no number, such an option is for every model, or is all that comes with its holder.
            is_all = is_bare and (option.per_model or (option.included and bool(option.listings)))
            inside[contents(each, paths, own_path), is_all] += how_many(each)
    return _entry(item.option), item.option.resolved.sized and item.number, frozenset(inside.items())


def _entry(option: Option) -> Hashable:
    return option.entry, option.name


def _paths(item: RosterItem, path: _EntryPath = ()) -> Iterator[_EntryPath]:
    for each in item.items:
        yield (*path, _entry(each.option))
        yield from _paths(each, (*path, _entry(each.option)))


def units_in(
    items: Sequence[RosterItem], holder: CompiledEntry
) -> Iterator[tuple[RosterItem, CompiledEntry]]:
    """The units of every force, and the items that a force takes, each with what holds it."""
    for item in items:
        if item.option.compiled.is_force:
            yield from units_in(item.items, item.option.compiled)
        else:
            yield item, holder


def unread_lines(roster: Roster) -> list[int | None]:
    return [finding.line for finding in roster.findings if finding.severity == "error"]


def terms_of(roster: Roster) -> dict[str, str]:
    """The header's values, by key."""
    return {key: each.value for key, each in roster.header.items()}


@lru_cache(8)
def writer_of(checker: Checker) -> RosterWriter:
    return RosterWriter(checker.reader.matcher, checker.reader.stages.needs)
