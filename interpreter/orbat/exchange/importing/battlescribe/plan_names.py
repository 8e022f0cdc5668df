"""Gives names to entries and kinds. A name lasts from one release of the data to the next where it can."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import count, islice

from orbat.base.text import fold
from orbat.formats.text import tidy

from .plan_layout import EntryLayout, PlannedBody, PlannedEntry
from .plan_modules import OutputModule
from .read_nodes import DataNode, GameData, children_of

_DIGEST_LENGTH = 4


class NameRegistry:
    """Gives out unique names, as close as possible to those in the data.

    Entries in different blocks may have the same name, but a kind's name must differ from all others.
    """

    def __init__(self) -> None:
        # By folded name: the modules that declare it at the top of the file, and those that do at any depth.
        self._at_top = defaultdict[str, set[OutputModule]](set)
        self._anywhere = defaultdict[str, set[OutputModule]](set)
        self._currencies: set[str] = set()
        self._of_entries: set[str] = set()

    def declarers(self, name: str) -> Iterable[OutputModule]:
        return self._anywhere.get(fold(name), ())

    def is_kind(self, name: str) -> bool:
        """Whether no entry has the name, in any file."""
        return fold(name) not in self._of_entries

    def name_currency(self, wanted: str, module: OutputModule) -> str:
        name = self.name_kind(wanted, module, "cost")
        self._currencies.add(fold(name))
        return name

    def name_kind(self, wanted: str, module: OutputModule, *qualifiers: str) -> str:
        return self._take_at_top(_candidates(wanted, qualifiers), module, self._anywhere)

    def name_qualified(self, wanted: str, module: OutputModule, *qualifiers: str) -> str:
        """For a kind or a `define` whose name says too little without something in brackets."""
        return self._take_at_top(islice(_candidates(wanted, qualifiers), 1, None), module, self._anywhere)

    def name_entries(self, layout: EntryLayout, game: GameData) -> None:
        """Forces and root entries choose first, since players look for those. Then come shared entries."""
        at_top = [entry for entry in layout.entries if isinstance(entry.home, OutputModule)]
        for entry in sorted(at_top, key=lambda each: (not each.is_force, not each.is_root, not each.holders)):
            links = [link for link in children_of(entry.nodes, "categoryLink") if link.flag("primary")]
            primary = filter(None, (game.by_id.get(link.get("targetId", "")) for link in links[-1:]))
            qualifiers = [*(each.name for each in primary), entry.module.file.title]
            candidates = _candidates(source_name(entry), qualifiers)
            entry.name = self._take_at_top(candidates, entry.module, self._at_top)
        # What a link adds goes into the same block as what its target has, so the target chooses first.
        for body in sorted(layout.bodies, key=lambda it: bool(it.owners and it.owners[0].link_body is it)):
            if body.declared:
                self._name_nested(body)
        self._of_entries = {fold(entry.name) for entry in layout.entries}

    def _take_at_top(
        self, candidates: Iterator[str], module: OutputModule, taken: dict[str, set[OutputModule]]
    ) -> str:
        name = next(each for each in candidates if module.loaded_with.isdisjoint(taken[fold(each)]))
        self._anywhere[fold(name)].add(module)
        self._at_top[fold(name)].add(module)
        return name

    def _name_nested(self, body: PlannedBody) -> None:
        siblings = [each for owner in body.owners[:1] for each in owner.bodies if each is not body]
        taken = self._currencies | {fold(name) for each in (body, *siblings) for name in _shared_names(each)}
        taken |= {fold(entry.name) for each in siblings for entry in each.declared}
        for group in body.top.all_groups():
            for entry in (member.entry for member in group.members if not member.is_shared):
                candidates = _candidates(source_name(entry), [each.name for each in group.nodes[:1]])
                entry.name = next(each for each in candidates if fold(each) not in taken)
                self._anywhere[fold(entry.name)].add(body.module)
                taken.add(fold(entry.name))


def source_name(entry: PlannedEntry) -> str:
    """The entry's name in the data, where a link shows the name of its target."""
    return _usable(next((node.name for node in entry.nodes if node.name), ""))


def digest(*texts: str) -> str:
    """The last resort for telling two names apart. Unlike a number, it stays when a third is added."""
    return sha256("\n".join(texts).encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]


def describe_entries(entries: Sequence[PlannedEntry]) -> str:
    """`Lance`, `Lance or Spear`, or `Lance and others`."""
    first, *others = sorted(set(map(source_name, entries)))
    return f"{first} and others" if len(others) > 1 else " or ".join([first, *others])


@lru_cache(1 << 14)
def _usable(name: str) -> str:
    return tidy(name) if fold(name) else "Unnamed"


def _candidates(wanted: str, qualifiers: Iterable[str]) -> Iterator[str]:
    """`Lance`, then `Lance (Knights)` for each qualifier, then `Lance (2)`, `Lance (3)` and so on."""
    yield (wanted := _usable(wanted))
    yield from (f"{wanted} ({tidy(each)})" for each in qualifiers if fold(each) not in ("", fold(wanted)))
    yield from (f"{wanted} ({number})" for number in count(2))


def _shared_names(body: PlannedBody) -> Iterator[str]:
    """The shared entries that this block and those inside it offer. A name declared here would hide them."""
    yield from (member.entry.name for member in body.top.all_members() if member.is_shared)
    for inner in (inner for entry in body.declared for inner in entry.bodies if len(inner.owners) == 1):
        yield from _shared_names(inner)


def printed_names(entry: PlannedEntry) -> list[str]:
    """The names that the apps may print for an entry: as it is, as modifiers leave it, and its aliases.

    Conditional modifiers are tried one at a time, since their combinations can be very many.
    """
    modifiers = [each for node in entry.nodes for each in node.own_modifiers("name")]
    modifiers.sort(key=DataNode.rank)
    # The roster reader ignores a bracket after a name, and some games add one to every unit.
    optional = [each for each in modifiers if each.guards() and not _adds_bracket(each)]
    names = [source_name(entry)]
    for tried in (None, *optional):
        text = names[0]
        for modifier in (each for each in modifiers if each is tried or not each.guards()):
            text = _modified_name(text, modifier)
        names.append(tidy(text))
    return names + [tidy(alias.text) for alias in children_of(entry.nodes, "alias")]


def _adds_bracket(modifier: DataNode) -> bool:
    text = modifier.get("value", "").strip()
    return modifier.get("type") == "append" and text.startswith("(") and text.endswith(")")


def _modified_name(text: str, modifier: DataNode) -> str:
    value, separator = modifier.get("value", ""), modifier.get("join", " ")
    match modifier.get("type"):
        case "set":
            return value
        case "append":
            return text + separator + value
        case "prepend":
            return value + separator + text
        case "replace" if old := modifier.get("arg"):
            return text.replace(old, value)
    return text
