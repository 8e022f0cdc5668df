"""Gives everything a name that is its own wherever it can be seen, as near as can be to the source's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from orbat.base.text import fold
from orbat.exchange.importing.battlescribe.plan_entries import Layout
from orbat.exchange.importing.battlescribe.plan_modules import Part
from orbat.exchange.importing.battlescribe.plan_types import Body, Entry
from orbat.exchange.importing.battlescribe.read_nodes import Game
from orbat.exchange.importing.phrases import tidy


class Names:
    """Entries in different blocks may share a name. A kind shares its name with nothing."""

    def __init__(self) -> None:
        self._on_top = defaultdict[str, set[Part]](set)
        self._anywhere = defaultdict[str, set[Part]](set)
        self._currencies: set[str] = set()

    def for_currency(self, wanted: str, part: Part) -> str:
        name = self.for_kind(wanted, part, "cost")
        self._currencies.add(fold(name))
        return name

    def for_kind(self, wanted: str, part: Part, *qualifiers: str) -> str:
        free = (
            each
            for each in _attempts(wanted, qualifiers)
            if part.company.isdisjoint(self._anywhere[fold(each)])
        )
        return self._take(next(free), part, True)

    def name_entries(self, layout: Layout, game: Game) -> None:
        """What a player looks for first keeps its name: forces and root entries, then the shared entries."""
        on_top = [entry for entry in layout.entries if isinstance(entry.home, Part)]
        for entry in sorted(on_top, key=lambda each: (not each.is_force, not each.is_root, not each.holders)):
            links = [
                link for node in entry.nodes for link in node.all("categoryLink") if link.flag("primary")
            ]
            slots = filter(None, (game.everywhere.get(link.get("targetId", "")) for link in links[-1:]))
            attempts = _attempts(called(entry), [*(each.name for each in slots), entry.part.file.title])
            free = (each for each in attempts if entry.part.company.isdisjoint(self._on_top[fold(each)]))
            entry.name = self._take(next(free), entry.part, True)
        # A link's body comes after its shape's, and adds to the same offers.
        for body in sorted(layout.bodies, key=lambda each: bool(each.users and each.users[0].body is each)):
            if body.declared:
                self._name_inside(body)

    def _name_inside(self, body: Body) -> None:
        beside = [each for user in body.users[:1] for each in user.bodies if each is not body] or []
        taken = self._currencies | {fold(name) for each in (body, *beside) for name in _shared_below(each)}
        taken |= {fold(entry.name) for each in beside for entry in each.declared}
        for group in body.top.with_inner():
            for entry in (member.entry for member in group.members if not member.is_common):
                attempts = _attempts(called(entry), [each.name for each in group.nodes[:1]])
                entry.name = self._take(
                    next(each for each in attempts if fold(each) not in taken), body.part, False
                )
                taken.add(fold(entry.name))

    def _take(self, name: str, part: Part, on_top: bool) -> str:
        self._anywhere[fold(name)].add(part)
        if on_top:
            self._on_top[fold(name)].add(part)
        return name


def called(entry: Entry) -> str:
    """Its name in the source, where a link shows the name of its target."""
    return _usable(next((node.name for node in entry.nodes if node.name), ""))


def _usable(name: str) -> str:
    return tidy(name) if fold(name) else "Unnamed"


def _attempts(wanted: str, qualifiers: Iterable[str]) -> Iterator[str]:
    yield (wanted := _usable(wanted))
    yield from (f"{wanted} ({tidy(each)})" for each in qualifiers if fold(each) not in ("", fold(wanted)))
    yield from (f"{wanted} ({number})" for number in count(2))


def _shared_below(body: Body) -> Iterator[str]:
    """The shared entries that this block and those inside it offer, which a name declared here would hide."""
    yield from (member.entry.name for member in body.top.all_members() if member.is_common)
    for entry in body.declared:
        for inner in entry.bodies:
            yield from _shared_below(inner) if len(inner.users) == 1 else ()
