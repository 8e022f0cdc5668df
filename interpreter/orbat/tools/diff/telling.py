"""Changes as lines for a player. What happens to a whole kind, or in several books, is told once."""

import re
from collections.abc import Hashable

from orbat.base.text import listed
from orbat.describe.phrasing import clause_words
from orbat.model import clauses
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import Symbol
from orbat.tools.diff.changes import Change, Comparison

_DUTY = re.compile("may|must")
_SHORT = ("limit", "category", "charged to")
_VERBS = ("is", "has", "brings")
# More exceptions than this read worse than the names of the entries themselves.
_MOST_EXCEPTIONS = 6


def told(comparison: Comparison) -> list[str]:
    groups: dict[Hashable, list[Change]] = {}
    for change in comparison.changes:
        groups.setdefault(_occasion(change), []).append(change)
    return list(dict.fromkeys(_line(group, comparison) for group in groups.values()))


def change_words(change: Change) -> str:
    """Without the entry's name: `4.5 → 4 points per model`, or `now has Shield`."""
    aspect, old, new = change.aspect, change.old, change.new
    if old is not None and new is not None:
        if aspect == "cost":
            return _arrow(old, new)
        if aspect == "offer" or aspect in _VERBS:
            verb = "" if aspect == "offer" else f"{aspect} "
            return f"{verb}{old} → {verb}{new}"
        return f"{aspect}{'' if change.entry and aspect in _SHORT else ':'} {_arrow(old, new)}"
    state = "now" if old is None else "no longer"
    if aspect == "offer":
        return _DUTY.sub(rf"\g<0> {state}", old or new or "", count=1)
    if aspect in _VERBS:
        return f"is {state} {old or new}" if aspect == "is" else f"{state} {aspect} {old or new}"
    if aspect == "entry" and change.entry:
        return f"new {change.entry.symbol.sort} ({new})" if old is None else "removed"
    return f"new {aspect}: {new}" if old is None else f"dropped {aspect}: {old}"


def _arrow(old: str, new: str) -> str:
    """`4.5 → 4 points per model`: what follows both numbers is said once."""
    number, _, rest = old.partition(" ")
    if rest and rest == new.partition(" ")[2] and number[-1].isdecimal() and new.split()[0][-1].isdecimal():
        return f"{number} → {new}"
    return f"{old} → {new}"


def _occasion(change: Change) -> Hashable:
    """The same for changes that one edit made."""
    words = change.aspect, change.old, change.new
    if change.defined or change.entry is None:
        return words
    if change.cause and _is_rival(change):
        return change.aspect, change.cause.span
    if change.aspect in ("entry", "name"):
        return *words, change.entry.symbol
    withdrawn = change.new is None
    return *words, "of entries", None if withdrawn or not change.cause else change.cause.span


def _is_rival(change: Change) -> bool:
    """Whether its cause takes the place of something that may differ from entry to entry."""
    return change.aspect in ("cost", "limit") and isinstance(change.cause, clauses.Cost | clauses.Limit)


def _line(group: list[Change], comparison: Comparison) -> str:
    first = group[0]
    words = change_words(first)
    if first.cause and first.entry and len({(change.old, change.new) for change in group}) > 1:
        tiers = (*first.entry.costs, *first.entry.limits)
        state = "now" if any(first.cause in tier for tier in tiers) else "no longer"
        example = f"{first.entry.symbol.name}: {words}"
        verb = "costs" if first.aspect == "cost" else "has limit"
        figure = clause_words(first.cause, comparison.new).removeprefix(first.aspect)
        words = f"{state} {verb}{figure} (for example {example})"
    books = dict.fromkeys(change.book for change in group)
    where = "" if comparison.new.main in books else f"{listed(book.symbol.name for book in books)}, "
    if first.defined or first.entry is None:
        return where + "the army: " * (first.aspect == "offer" or first.aspect in _VERBS) + words
    if first.aspect == "name":
        return f"{where}{first.old}: renamed {first.new}"
    return f"{where}{_subject(group, comparison)}: {words}"


def _subject(group: list[Change], comparison: Comparison) -> str:
    sheets = [change.entry for change in group if change.entry]
    entries = dict.fromkeys(resolved.symbol for resolved in sheets)
    if len(entries) > 1:
        books = {resolved.book for resolved in sheets}
        kinds = frozenset.intersection(*(_lasting_kinds(resolved, comparison) for resolved in sheets))
        around = [
            resolved
            for resolved in comparison.kept
            if resolved.book in books and resolved.symbol not in entries
        ]
        spared = {
            kind: list(dict.fromkeys(resolved.symbol for resolved in around if kind in resolved.kinds))
            for kind in kinds
        }
        if spared:
            kind = min(spared, key=lambda kind: (len(spared[kind]), -_nearness(kind, group[0]), kind.name))
            if len(spared[kind]) <= min(len(entries), _MOST_EXCEPTIONS):
                exceptions = listed(map(_name, spared[kind]))
                return f"every {kind.name}" + (f" except {exceptions}" if exceptions else "")
    return ", ".join(map(_name, entries))


def _lasting_kinds(resolved: ResolvedEntry, comparison: Comparison) -> frozenset[Symbol]:
    before = {comparison.identities.key(kind) for kind in comparison.kept[resolved].kinds}
    return frozenset(kind for kind in resolved.kinds if comparison.identities.key(kind) in before)


def _nearness(kind: Symbol, change: Change) -> int:
    """Of kinds with the same members, the one that was named last above the changed line is likely meant."""
    if change.cause is None:
        return -1
    span = change.cause.span
    return span.source.text.rfind(f" {kind.name}\n", 0, span.start)


def _name(entry: Symbol) -> str:
    return f"{entry.name} in {_name(entry.owner)}" if entry.owner else entry.name
