"""Prints the named sizes of a unit as one entry, with a row of its profile for each size."""

from collections.abc import Hashable, Iterator, Sequence

from attrs import evolve

from orbat.exchange.print.book_entries import BookEntry, BookLine, EntryWriter, Rules
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import NamedSize


def with_sizes_together(
    entries: Sequence[ResolvedEntry], writer: EntryWriter, shared_rules: Rules
) -> Iterator[tuple[ResolvedEntry, BookEntry]]:
    """Each entry to print, with the first of those that it stands for."""
    groups: dict[Hashable, list[ResolvedEntry]] = {}
    for each in entries:
        groups.setdefault((each.symbol.in_any_size, each.categories), []).append(each)
    for group in groups.values():
        written = {each: writer.entry(each, shared_rules) for each in group}
        first = next(iter(written))
        yield first, _unit(written, writer) if first.symbol.size else written[first]


def _unit(written: dict[ResolvedEntry, BookEntry], writer: EntryWriter) -> BookEntry:
    """What is true of all the sizes is said once."""
    sizes = {resolved.symbol.size: entry for resolved, entry in written.items() if resolved.symbol.size}
    (size, first), every = next(iter(sizes.items())), sizes.values()
    common = [line for line in first.lines if all(line in each.lines for each in every)]
    notes = [note for note in first.notes if all(note in each.notes for each in every)]
    lines = []
    for each, entry in sizes.items():
        own = [line for line in entry.lines if line not in common]
        words = [entry.price and f"{entry.price}.", *map(_in_full, own)]
        words += (note for note in entry.notes if note not in notes)
        changed = bool(entry.changes) or any(line.changed for line in own)
        lines.append(BookLine(" ".join(filter(None, words)), _label(each), changed=changed, topic="Sizes"))
    kinds = (kind for each in written for kind in writer.notes[each].kinds)
    profile = writer.stat_block(row for each in written for row in writer.notes[each].rows)
    return BookEntry(
        size.unit.name,
        first.aka,
        writer.sorter.labels(tuple(kinds)),
        "",
        evolve(
            profile, remarks=tuple(dict.fromkeys(text for each in every for text in each.profile.remarks))
        ),
        (*lines, *common),
        tuple(notes),
        tuple(f"{each.name}: {change}" for each, entry in sizes.items() for change in entry.changes),
        tuple(inner for each in every for inner in each.inner),
    )


def _in_full(line: BookLine) -> str:
    return " ".join(filter(None, (line.name and f"{line.name}:", line.text, line.say)))


def _label(size: NamedSize) -> str:
    return f"{size.name} ({size.models} models)" if size.models else size.name
