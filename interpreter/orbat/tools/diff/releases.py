"""Says what changed between two imports of a game, without loading either.

Loading every book twice, as `orbat diff` does, takes minutes in a large game. So this compares the text of
each entry's clauses, and says an edit once however many entries have it.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from enum import Enum
from functools import cache

from attrs import frozen

from orbat.tools.diff.release_outline import QUOTED, CatalogueOutline, EntryPath, ReleaseOutline

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_PRICE = re.compile(r"\bat -?\d+(?:\.\d+)?")
_POINTS = re.compile(r"(?<=\d )points\b")
_LABEL = re.compile(rf'(?:rule|advice) {QUOTED}|note "[^:"]{{1,70}}:|(?:define|profile) \S+|cost|limit|in\b')
_TEXT = re.compile(r"(note|profile|aka|say|source|id|print|hide|stats?)\b")
_CONTEXT_WORDS = 4
_MAX_WORDS = 24
_MAX_NAMES = 3
_SEVERAL = "Several rulebooks"


class Topic(Enum):
    BOOKS = "Rulebooks"
    PRICES = "Prices"
    ENTRIES = "New and removed"
    RULES = "Rules and options"
    TEXTS = "Profiles and texts"


@frozen
class ReleaseChange:
    """`book` is a catalogue's title. `words` name the entry, and then say what happened to it."""

    topic: Topic
    book: str
    words: str


_Edit = tuple[Topic, str]


def compare_releases(old: Mapping[str, str], new: Mapping[str, str]) -> list[ReleaseChange]:
    """Each release is the text of its files, by name. The changes are sorted by topic, and then by book."""
    before, after = ReleaseOutline(old), ReleaseOutline(new)
    changes = [
        ReleaseChange(Topic.BOOKS, "", f"{each.title} ({file}) {words}")
        for these, those, words in ((after, before, "is new"), (before, after, "was removed"))
        for file, each in these.catalogues.items()
        if file not in those.catalogues
    ]
    # For each edit, the entries that have it and their books. Each entry's price gets a line of its own.
    groups: defaultdict[tuple[_Edit, str], list[tuple[str, str]]] = defaultdict(list)
    comparison = _Comparison(before, after)
    for file, now in after.catalogues.items():
        for path, edit in comparison.edits(before.catalogues[file], now) if file in before.catalogues else ():
            name = " in ".join(dict.fromkeys(reversed(path))) or "the army"
            groups[edit, name if edit[0] in (Topic.PRICES, Topic.ENTRIES) else ""].append((name, now.title))
    for ((topic, words), _), places in groups.items():
        names, titles = (list(dict.fromkeys(column)) for column in zip(*places, strict=True))
        more = f" and {len(names) - _MAX_NAMES} more" if names[_MAX_NAMES:] else ""
        book = _SEVERAL if titles[1:] else titles[0]
        changes.append(ReleaseChange(topic, book, f"{', '.join(names[:_MAX_NAMES])}{more}: {words}"))
    order = list(Topic)
    return sorted(changes, key=lambda change: (order.index(change.topic), change.book))


def release_report(heading: str, changes: Sequence[ReleaseChange]) -> str:
    lines = [line for topic in Topic for line in topic_lines(topic, changes)]
    return "".join(f"{line}\n" for line in (heading, *(lines or ["No changes."])))


def topic_lines(topic: Topic, changes: Sequence[ReleaseChange], most: int | None = None) -> Iterator[str]:
    """The topic's heading, and under it at `most` so many of its changes, book by book."""
    own, book = [change for change in changes if change.topic is topic], ""
    if own:
        yield f"{topic.value}: {len(own):,} change{'s' if own[1:] else ''}"
    for change in own[:most]:
        if change.book != book:
            yield f"  {(book := change.book)}"
        yield f"    {change.words}" if book else f"  {change.words}"
    if most and own[most:]:
        yield f"  and {len(own) - most:,} more"


class _Comparison:
    def __init__(self, before: ReleaseOutline, after: ReleaseOutline) -> None:
        self._before, self._after = before, after
        self._clause_edits = cache(_clause_edits)

    def edits(self, old: CatalogueOutline, new: CatalogueOutline) -> Iterator[tuple[EntryPath, _Edit]]:
        old_paths, new_paths = _paths_by_name(old), _paths_by_name(new)
        for path, block in new.entries.items():
            namesakes = old_paths[path[-1:]]
            namesakes = [each for each in namesakes if old.entries[each].sort == block.sort] or namesakes
            # An entry may only have moved, such as from one unit to a list that several share.
            was = path if path in old.entries else namesakes[0] if len(namesakes) == 1 else None
            if was is not None:
                had, had_kinds = self._before.clauses(old.entries[was], old)
                has, has_kinds = self._after.clauses(block, new)
                # A kind that only one release has is the importer's own doing, or else shows in its clauses.
                had.update(f"is {each}" for each in had_kinds - has_kinds if each in self._after.kinds)
                has.update(f"is {each}" for each in has_kinds - had_kinds if each in self._before.kinds)
                edits = self._clause_edits(self._as_priced(had - has), self._as_priced(has - had))
                yield from ((path, edit) for edit in edits)
            elif not namesakes and path[:-1] in old.entries:
                yield path, (Topic.ENTRIES, f"new {block.sort}")
        for path in old.entries:
            if not new_paths[path[-1:]] and path[:-1] in new.entries:
                yield path, (Topic.ENTRIES, "removed")

    def _as_priced(self, clauses: set[str]) -> frozenset[str]:
        """An import writes `5 points`, whatever the game calls them."""
        return frozenset(_POINTS.sub(lambda _: self._after.points_name, clause) for clause in clauses)


def _paths_by_name(catalogue: CatalogueOutline) -> defaultdict[EntryPath, list[EntryPath]]:
    paths = defaultdict(list)
    for path in catalogue.entries:
        paths[path[-1:]].append(path)
    return paths


def _clause_edits(gone: frozenset[str], come: frozenset[str]) -> list[_Edit]:
    """Pairs the clauses that are most alike first. What is left over was dropped or is new."""
    old, new, edits = sorted(gone), sorted(come), []
    keys: tuple[Callable[[str], str], ...] = (lambda clause: _NUMBER.sub("0", clause), _opening)
    for key in keys:
        waiting: defaultdict[str, deque[str]] = defaultdict(deque)
        for clause in old:
            waiting[key(clause)].append(clause)
        unpaired = []
        for clause in new:
            if same := waiting[key(clause)]:
                was = same.popleft()
                is_repriced = _PRICE.sub("", was) == _PRICE.sub("", clause)
                edits.append((Topic.PRICES if is_repriced else _topic(clause), _edits(was, clause)))
            else:
                unpaired.append(clause)
        old, new = [clause for same in waiting.values() for clause in same], unpaired
    edits += ((_topic(clause), f"dropped `{_shortened(clause.split())}`") for clause in old)
    return edits + [(_topic(clause), f"new `{_shortened(clause.split())}`") for clause in new]


def _opening(clause: str) -> str:
    """The words by which a clause is known, whatever it goes on to say."""
    return found[0] if (found := _LABEL.match(clause)) else " ".join(clause.split()[:4])


def _topic(clause: str) -> Topic:
    if clause.startswith("cost "):
        return Topic.PRICES
    return Topic.TEXTS if _TEXT.match(clause) else Topic.RULES


def _edits(old: str, new: str) -> str:
    """The new text with `5 → 6` at each change, and with long unchanged stretches left out."""
    was, now, parts = old.split(), new.split(), list[str]()
    for tag, old_start, old_end, start, end in SequenceMatcher(None, was, now).get_opcodes():
        gone, come = _shortened(was[old_start:old_end]), _shortened(now[start:end])
        if tag == "equal":
            same, first = now[start:end], _CONTEXT_WORDS * (2 if start == 0 else 1)
            last = same[-_CONTEXT_WORDS:] if end < len(now) else []
            parts += same if len(same) <= first + 2 * _CONTEXT_WORDS else [*same[:first], "…", *last]
        elif old_end - old_start == end - start == 1:
            parts.append(f"{gone} → {come}")
        else:
            parts.append(
                f"[{gone} → {come}]" if gone and come else f"[{'+' if come else '-'} {come or gone}]"
            )
    return " ".join(parts)


def _shortened(words: Sequence[str]) -> str:
    return " ".join(words if len(words) <= _MAX_WORDS else [*words[:_MAX_WORDS], "…"])
