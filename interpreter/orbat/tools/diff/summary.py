"""Words a diff as lines for a player. What happens to a whole kind, or in several books, is said once."""

from collections.abc import Hashable, Iterable, Sequence

from orbat.base.text import listed
from orbat.describe.clauses import ClauseDescriber
from orbat.model import clauses
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import Symbol
from orbat.tools.diff.changes import Difference, RulesetDiff
from orbat.tools.diff.properties import Aspect, grouped

# With more exceptions than this, "every X except …" reads worse than a list of the entries themselves.
_MAX_EXCEPTIONS = 6


def summarise(diff: RulesetDiff, only: Iterable[Difference] | None = None) -> list[str]:
    groups = grouped(diff.changes if only is None else only, _edit_key)
    return list(dict.fromkeys(_line(group, diff) for group in groups.values()))


def describe_difference(change: Difference) -> str:
    """Without the entry's name: `4.5 → 4 points per model`, or `now has Shield`."""
    aspect, label, old, new = change.aspect, change.label, change.old, change.new
    if old is not None and new is not None:
        if aspect.has_verb:
            return f"{old} → {new}"
        if aspect is Aspect.COST:
            return _from_to(old, new)
        return f"{label}{'' if aspect in (Aspect.LIMIT, Aspect.CATEGORY) else ':'} {_from_to(old, new)}"
    state = "now" if old is None else "no longer"
    if aspect is Aspect.INCLUDED:
        return f"{state} {label} {old or new}"
    if aspect.has_verb:
        return f"{label} {state} {old or new}"
    if aspect is Aspect.ENTRY and change.entry:
        return f"new {change.entry.symbol.sort} ({new})" if old is None else "removed"
    return f"new {label}: {new}" if old is None else f"dropped {label}: {old}"


def _from_to(old: str, new: str) -> str:
    """`4.5 → 4 points per model`: what follows both numbers is said once."""
    number, _, rest = old.partition(" ")
    if rest and rest == new.partition(" ")[2] and number[-1].isdecimal() and new.split()[0][-1].isdecimal():
        return f"{number} → {new}"
    return f"{old} → {new}"


def _edit_key(change: Difference) -> Hashable:
    """It is equal for the differences that one edit of the rulebook made."""
    words = change.label, change.old, change.new
    cause = change.cause
    if change.aspect is Aspect.DEFINE or change.entry is None:
        return words
    # One new price or limit replaces old ones that may differ from entry to entry.
    if change.aspect in (Aspect.COST, Aspect.LIMIT) and isinstance(cause, clauses.Cost | clauses.Limit):
        return change.label, cause.span
    if change.aspect in (Aspect.ENTRY, Aspect.NAME):
        return *words, change.entry.symbol
    return *words, "of entries", cause.span if cause and change.new is not None else None


def _line(group: Sequence[Difference], diff: RulesetDiff) -> str:
    first = group[0]
    words = describe_difference(first)
    if first.cause and first.entry and len({(change.old, change.new) for change in group}) > 1:
        tiers = (*first.entry.costs, *first.entry.limits)
        state = "now" if any(first.cause in tier for tier in tiers) else "no longer"
        verb = "costs" if first.aspect is Aspect.COST else "has limit"
        figure = ClauseDescriber(diff.new).clause(first.cause).words
        words = f"{state} {verb} {figure} (for example {first.entry.symbol.name}: {words})"
    books = dict.fromkeys(change.book for change in group)
    where = "" if diff.new.main in books else f"{listed(book.symbol.name for book in books)}, "
    if first.aspect is Aspect.DEFINE or first.entry is None:
        return f"{where}the army: {words}" if first.aspect.has_verb else where + words
    if first.aspect is Aspect.NAME:
        return f"{where}{first.old}: renamed {first.new}"
    return f"{where}{_subject(group, diff)}: {words}"


def _subject(group: Sequence[Difference], diff: RulesetDiff) -> str:
    """The entries that changed: `every Regiment except Scouts` if that is short, or else their names."""
    entries = [change.entry for change in group if change.entry]
    symbols = dict.fromkeys(each.symbol for each in entries)
    if len(symbols) > 1 and (kinds := frozenset.intersection(*(_kept_kinds(each, diff) for each in entries))):
        books = dict.fromkeys(change.book for change in group)

        def unchanged(kind: Symbol) -> dict[Symbol, None]:
            members = (each.symbol for book in books for each in diff.kept_of_kind(kind, book))
            return dict.fromkeys(each for each in members if each not in symbols)

        spared = {kind: unchanged(kind) for kind in kinds}
        kind = min(spared, key=lambda kind: (len(spared[kind]), -_nearness(kind, group[0]), kind.name))
        if len(spared[kind]) <= min(len(symbols), _MAX_EXCEPTIONS):
            exceptions = listed(map(_name, spared[kind]))
            return f"every {kind.name}" + (f" except {exceptions}" if exceptions else "")
    return ", ".join(map(_name, symbols))


def _kept_kinds(resolved: ResolvedEntry, diff: RulesetDiff) -> frozenset[Symbol]:
    before = {diff.counterparts.key(kind) for kind in diff.kept[resolved].kinds}
    return frozenset(kind for kind in resolved.kinds if diff.counterparts.key(kind) in before)


def _nearness(kind: Symbol, change: Difference) -> int:
    """Of kinds with the same members, the one that was named last above the changed line is likely meant."""
    if change.cause is None:
        return -1
    span = change.cause.span
    return span.source.text.rfind(f" {kind.name}\n", 0, span.start)


def _name(entry: Symbol) -> str:
    return f"{entry.name} in {_name(entry.owner)}" if entry.owner else entry.name
