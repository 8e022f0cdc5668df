"""What is printed for a pick: its name, its profile and the notes that apply, after `print` and `hide`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, assert_never

from attrs import evolve, frozen

from orbat.base.numbers import Exact, format_number
from orbat.base.text import fold
from orbat.describe.picks import stats_of
from orbat.engine.entries import Engine
from orbat.engine.picks import EvaluationError, Pick, StepLimitError
from orbat.engine.quantities import literal_value
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import Edit, PrintedPart
from orbat.model.operators import Anchor
from orbat.model.ruleset import ResolvedEntry

Stats = Sequence[tuple[str, str]]
# Gives the answer that a condition has in every roster, or None.
Decider = Callable[[model.Condition], bool | None]

_TITLED = re.compile(r"(.{1,70}?): (.+)", re.DOTALL)
# The last number, unless it is the size of a die. A minus counts only at the start, since `3-5` is a range.
_LAST_NUMBER = re.compile(r"(^-|(?<![Dd0-9.]))[0-9]{1,9}(\.[0-9]{1,9})?(?=[^0-9]*$)")
_DIE = re.compile(r"[Dd][0-9]+")
_BLANKS = ("", "-", "–")


@frozen
class Note:
    """A note or a profile. It has a `text` or `stats`, and a note without a colon has no `title`."""

    title: str
    text: str = ""
    stats: Stats = ()

    def __str__(self) -> str:
        text = self.text or "; ".join(map(" ".join, self.stats))
        return ": ".join(filter(None, (self.title, text)))


@frozen
class Printed:
    name: str
    profile: Note
    notes: tuple[Note, ...]


class _Change(NamedTuple):
    """A `print` or a `hide` that applies, with the value of its amount."""

    clause: clauses.Print
    amount: Exact = 0


def format_note(title: str, values: Stats) -> str:
    """The text of a note, which `read_note` takes apart again. A single value needs no name."""
    cells = [f"{name} = {value.replace('|', '/')}" for name, value in values]
    text = values[0][1] if len(values) == 1 else " | ".join(cells)
    return f"{title}: {text}" if text else title


def read_note(text: str) -> Note:
    cells = [part.partition(" = ") for part in text.split(" | ")]
    title, _, first = cells[0][0].rpartition(": ")
    if title and len(cells) > 1 and all(value for _, _, value in cells):
        return Note(title, stats=((first, cells[0][2]), *((name, value) for name, _, value in cells[1:])))
    titled = _TITLED.fullmatch(text)
    return Note(titled[1], titled[2]) if titled else Note("", text)


def printed_picks(army: Pick, engine: Engine, only: Iterable[Pick] | None = None) -> dict[Pick, Printed]:
    """For every pick of the army, or for `only` some of them."""
    changes: defaultdict[Pick, list[_Change]] = defaultdict(list)
    for source in army.inside:
        for clause in source.compiled.resolved.prints:
            for target, change in _changes(clause, source, engine):
                changes[target].append(change)
    printed = {}
    for pick in army.inside if only is None else only:
        resolved = pick.compiled.resolved
        notes = [note.text for note in resolved.notes if _applies(note, pick, engine)]
        printed[pick] = _printed(resolved, stats_of(pick, engine), notes, changes[pick])
    return printed


def printed_entry(resolved: ResolvedEntry, stats: Stats, decide: Decider = lambda test: None) -> Printed:
    """The same for an entry in any roster, without what is `changeable`."""
    fixed = (each for each in resolved.prints if _is_own(each) and _applies_always(each, decide))
    changes = [_Change(each, literal_value(each.amount) or 0) for each in fixed]
    notes = [note.text for note in resolved.notes if _applies_always(note, decide)]
    return _printed(resolved, stats, notes, changes)


def changeable(resolved: ResolvedEntry, decide: Decider) -> Iterator[clauses.Clause]:
    """The entry's notes and changes that depend on the roster, or that reach other picks."""
    for clause in (*resolved.notes, *resolved.prints):
        applies = _applies_always(clause, decide)
        if applies is None or (applies and isinstance(clause, clauses.Print) and not _is_own(clause)):
            yield clause


def _applies_always(clause: clauses.Clause, decide: Decider) -> bool | None:
    """False if it never does, and None if that depends on the roster."""
    return decide(clause.when) if clause.when else True


def _is_own(clause: clauses.Print) -> bool:
    """Whether it changes only its own entry, and by a fixed amount."""
    subject = clause.subject
    is_this = isinstance(subject, model.Place) and subject.word is Anchor.THIS
    return (is_this or not isinstance(subject, model.Selection)) and isinstance(
        clause.amount, model.Literal | None
    )


def _applies(note: clauses.Text, pick: Pick, engine: Engine) -> bool:
    """In doubt a note is printed, since a player can ignore it but could not guess it."""
    try:
        return (when := engine.test(note)) is None or when(pick, pick.frame)
    except (EvaluationError, StepLimitError):
        return True


def _changes(clause: clauses.Print, source: Pick, engine: Engine) -> Iterator[tuple[Pick, _Change]]:
    compiler, frame, subject = engine.compiler, source.frame, clause.subject
    try:
        if (when := engine.test(clause)) and not when(source, frame):
            return
        amount = compiler.number(clause.amount)(source, frame) if clause.amount else 0
        targets = (
            list(compiler.selection(subject)(source, frame))
            if isinstance(subject, model.Selection)
            else [source]
        )
    except (EvaluationError, StepLimitError):
        return
    yield from ((target, _Change(clause, amount)) for target in targets)


def _printed(resolved: ResolvedEntry, stats: Stats, notes: Iterable[str], changes: list[_Change]) -> Printed:
    changes = sorted(changes, key=lambda change: change.clause.edit.value)
    of_pick = [each for each in changes if isinstance(each.clause.subject, model.Selection)]
    name = resolved.symbol.name
    for change in (each for each in of_pick if each.clause.part is None):
        name = _edited(name, change)
    profile = _changed(Note(name, stats=stats), changes, None) or Note(name)
    kept = []
    for text in notes:
        subjects = (each.clause.subject for each in changes)
        titles = (
            each
            for each in subjects
            if isinstance(each, str) and fold(f"{text}: ").startswith(fold(f"{each}:"))
        )
        note, title = read_note(text), max(titles, key=len, default="")
        if title and not note.stats:
            note = Note(text[: len(title)], text[len(title) + 1 :].lstrip())
        kept.append(_changed(note, changes, title))
    return Printed(name, profile, tuple(filter(None, kept)))


def _changed(note: Note, changes: list[_Change], subject: str | None) -> Note | None:
    """The note after the changes that name it as their `subject`, and those to all the pick's rows."""
    for change in changes:
        clause, names = change.clause, [fold(name) for name, _ in note.stats]
        is_named = clause.subject == subject
        is_row = isinstance(clause.subject, model.Selection) and clause.part is not None and bool(names)
        if not (is_named or is_row) or (clause.beside and fold(clause.beside) not in names):
            continue
        if clause.edit is Edit.HIDE:
            return None
        if clause.part is PrintedPart.TEXT:
            note = evolve(note, text=_edited(note.text, change))
        elif not isinstance(part := clause.part, str):
            note = evolve(note, title=_edited(note.title, change))
        elif fold(part) in names:
            stats = [
                (name, _edited(value, change) if fold(name) == fold(part) else value)
                for name, value in note.stats
            ]
            note = evolve(note, stats=stats)
        elif (is_named or clause.beside) and (value := _edited("", change)) and clause.texts:
            note = evolve(note, stats=(*note.stats, (part, value)))
    return note


def _edited(text: str, change: _Change) -> str:
    edit, texts, amount = change.clause.edit, change.clause.texts, change.amount
    match edit:
        case Edit.HIDE:
            return ""
        case Edit.SET:
            return texts[0]
        case Edit.APPEND | Edit.PREPEND if text in _BLANKS:
            return texts[0].strip(" ,")
        case Edit.APPEND:
            # Two sources of one keyword give it once.
            return text if text.endswith(texts[0].lstrip(" ,")) and texts[0][:1] in " ," else text + texts[0]
        case Edit.PREPEND:
            return texts[0] + text
        case Edit.REPLACE:
            new, old = texts
            return text.replace(old, new) if old else text or new
        case Edit.ADD | Edit.SUBTRACT:
            return _plus(text, amount if edit is Edit.ADD else -amount)
        case Edit.AT_LEAST | Edit.AT_MOST:
            bounded = max if edit is Edit.AT_LEAST else min
            return _LAST_NUMBER.sub(lambda found: format_number(bounded(Fraction(found[0]), amount)), text, 1)
    assert_never(edit)


def _plus(text: str, amount: Exact) -> str:
    if not amount:
        return text
    if _LAST_NUMBER.search(text):
        return _LAST_NUMBER.sub(lambda found: format_number(Fraction(found[0]) + amount), text, 1)
    if dice := list(_DIE.finditer(text)):
        end = dice[-1].end()
        return f"{text[:end]}{'+' if amount > 0 else ''}{format_number(amount)}{text[end:]}"
    return format_number(amount) if text in _BLANKS else text
