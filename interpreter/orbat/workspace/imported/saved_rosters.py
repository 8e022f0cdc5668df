"""Reads a roster that BattleScribe or New Recruit saved, and checks it.

It names each entry by a path of ids: the links that lead to the entry, and then the entry's own. The costs
that it records are never used, only compared with the real ones.
"""

import os
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element

from attrs import evolve

from orbat.base import limits
from orbat.base.advice import advice
from orbat.base.findings import Finding
from orbat.base.numbers import Exact, format_number
from orbat.base.text import fold
from orbat.check.checker import Checker
from orbat.check.outcome import Outcome
from orbat.engine.entries import CompiledEntry, Option
from orbat.engine.roster_items import HeaderLine, Roster, RosterItem
from orbat.formats import json_roster, xml
from orbat.formats.detect import is_json
from orbat.formats.text import UnreadableError, too_large
from orbat.model.ruleset import Ruleset
from orbat.roster.totals_per_model import shared_out
from orbat.workspace.imported.index import GameIndex, ImportedFile
from orbat.workspace.lookup import SUFFIX

_OPTIONS_KEPT = 4096


def parse_roster(text: str) -> Element:
    """The XML tree of a saved roster, which may also be JSON. Raises `UnreadableError`."""
    if len(text) > limits.SAVED_ROSTER_BYTES:
        raise too_large("This roster", limits.SAVED_ROSTER_BYTES)
    root = json_roster.parse(text) if is_json(text) else xml.parse(text, "This roster")
    if not root.tag.endswith("roster"):
        raise UnreadableError(
            "This XML is not a BattleScribe roster.",
            advice("Data goes to `orbat import`.", "If it is a game's data, drop its files."),
        )
    return root


class SavedRoster:
    """`books` are those that its forces are from. Raises `UnreadableError`."""

    def __init__(self, text: str, index: GameIndex) -> None:
        root = parse_roster(text)
        self._root, self._index, self._namespace = root, index, root.tag.removesuffix("roster")
        self._roster = Roster()
        self._picks_left = limits.PICKS
        self._ruleset: Ruleset | None = None
        self._game = self._imported_file(root, "gameSystem", index.files)
        self._currencies = index.currencies.get(self._game.id, {})
        self._books = {force: self._book(force) for force in root.iter(f"{self._namespace}force")}
        self.books = list(dict.fromkeys(self._books.values()))
        if not self.books:
            raise UnreadableError("This roster is empty: it lists no forces.")

    @property
    def is_of_another_release(self) -> bool:
        return any(each.code == "revision" for each in self._roster.findings)

    def check(self, checker: Checker, main: ImportedFile, points: Exact | None) -> Outcome:
        """`checker` has all of `books`, with `main` as its own."""
        self._ruleset = checker.ruleset
        self._read_header()
        if next(self._root.iter(f"{self._namespace}association"), None) is not None:
            message = "This roster joins picks to each other. Orbat does not check which is joined to which."
            self._report("unclear", f"{message} To check the rest, export the list as text.")
        self._roster.items = self._forces(self._root, checker.engine.army.compiled, main, 0)
        outcome = checker.check_roster(self._roster, points)
        return evolve(outcome, findings=(*outcome.findings, *self._cost_differences(outcome)))

    def _children(self, element: Element, wrapper: str) -> Element | tuple[()]:
        found = element.find(self._namespace + wrapper)
        return () if found is None else found

    def _imported_file(self, element: Element, word: str, files: list[ImportedFile]) -> ImportedFile:
        wanted, name = element.get(f"{word}Id"), element.get(f"{word}Name") or element.get(f"{word}Id")
        alike = [each for each in files if each.id == wanted]
        if not alike:
            name = name or "a catalogue without a name"
            raise UnreadableError(f"This roster uses {name}, which was not imported here.")
        file = next((each for each in alike if fold(each.title) == fold(name or "")), alike[0])
        revision = element.get(f"{word}Revision")
        if revision and file.revision and revision != file.revision:
            message = (
                f"This roster was made with revision {revision} of {file.title}, "
                f"and is checked against revision {file.revision}."
            )
            self._roster.findings.append(Finding("revision", message, severity="warning"))
        return file

    def _book(self, force: Element) -> ImportedFile:
        books = [each for each in self._index.books if each.game == self._game.id]
        if force.get("catalogueId") in (None, "", self._game.id) and len(books) == 1:
            return books[0]
        return self._imported_file(force, "catalogue", books)

    def _read_header(self) -> None:
        header = self._roster.header
        header["army"] = HeaderLine("Army", self._root.get("name", ""), 1)
        for currency, limit in self._amounts("costLimits").items():
            if self._is_limit(limit):
                # With three decimal places, the header's reader could take the point for a thousands mark.
                header[fold(currency)] = HeaderLine(currency, f"{float(limit):f}".removesuffix(".000000"), 1)

    def _is_limit(self, amount: Exact) -> bool:
        """For no limit BattleScribe saves -1, and New Recruit may also save 0."""
        if amount == 0:
            return "newrecruit" not in fold(self._root.get("generatedBy", "")).replace(" ", "")
        return amount > 0

    def _amounts(self, wrapper: str) -> dict[str, Exact]:
        amounts = {}
        for cost in self._children(self._root, wrapper):
            currency = self._currencies.get(cost.get("typeId") or cost.get("costTypeId", ""))
            value, name = xml.number(cost.get("value")), cost.get("name", "").strip()
            if currency and value is not None:
                amounts[currency] = value
            elif wrapper == "costLimits" and (value is None or self._is_limit(value)):
                self._report("header", f"The roster's limit of {cost.get('value')} {name} cannot be applied.")
        return amounts

    def _forces(
        self, element: Element, holder: CompiledEntry, outer: ImportedFile, depth: int
    ) -> list[RosterItem]:
        items = []
        for force in self._children(element, "forces"):
            book = self._books.get(force, outer)
            suffix = "" if book is outer else f" from {book.title}"
            if option := self._option(force, holder, book, suffix, depth):
                inner = self._selections(force, option.compiled, book, depth + 1)[0]
                inner += self._forces(force, option.compiled, book, depth + 1)
                items.append(RosterItem(option, None, items=inner, element=force))
        return items

    def _selections(
        self, element: Element, holder: CompiledEntry, book: ImportedFile, depth: int
    ) -> tuple[list[RosterItem], int]:
        """The items under an element, and for a unit with a size, how many of its own models it has."""
        items, size = list[RosterItem](), 0
        for selection in self._children(element, "selections"):
            given = selection.get("number", "1")
            total = 1 if given == "1" else xml.number(given)
            if not isinstance(total, int) or total < 0:
                self._report("unclear", f"{selection.get('name')} has the number {given}, which is no count.")
            elif total and is_own_model(holder, selection.get("entryId", ""), self._index, book):
                self._spend(1, depth)
                size += total
                items += self._selections(selection, holder, book, depth + 1)[0]
            elif total and (option := self._option(selection, holder, book, "", depth)):
                items += self._items(selection, option, total, book, depth + 1)
            elif not total and any(
                xml.number(each.get("number", "1")) for each in selection.iter(selection.tag)
            ):
                name = selection.get("name") or "A pick"
                self._report("unclear", f"{name} has the number 0, but has something under it.")
        return items, size

    def _items(
        self, element: Element, option: Option, total: int, book: ImportedFile, depth: int
    ) -> list[RosterItem]:
        compiled = option.compiled
        inner, size = self._selections(element, compiled, book, depth)
        if compiled.has:
            self._require_included_items(compiled, inner, size if compiled.sized else total, book)
        if compiled.sized and not size and (gear := [each for each in inner if each.option.per_model]):
            self._report("unclear", f"{compiled.name} has no models to carry {gear[0].option.name}.")
            inner = [each for each in inner if not each.option.per_model]
        if size % total:
            self._report("unclear", f"{size} models cannot be shared evenly among {total} {compiled.name}.")
        if total == 1:
            number = 1 if option.per_model else None
            return [
                RosterItem(option, None, size if compiled.sized else number, items=inner, element=element)
            ]
        if inner:
            self._spend(total, depth)
        items = shared_out(RosterItem(option, None, element=element), total, inner)
        if compiled.sized:
            return [evolve(each, number=size // total, copies=each.number or 1) for each in items]
        return items

    def _require_included_items(
        self, compiled: CompiledEntry, items: list[RosterItem], holders: int, book: ImportedFile
    ) -> None:
        """A typed roster may leave out what an entry always has, but a saved roster must list it."""
        for included, option in compiled.has:
            found = sum([each.number or 1 for each in items if each.option is option])
            if found < holders and not included.when:
                file = os.path.basename(included.span.source.place).removesuffix(SUFFIX)
                if file in (book.file, *book.uses):
                    message = f"{compiled.name} has {found or 'no'} {option.name}, and must have {holders}."
                    self._roster.findings.append(Finding("offer", message, source=included.span))

    def _spend(self, picks: int, depth: int) -> None:
        self._picks_left -= picks
        if self._picks_left < 0 or depth >= limits.NESTING:
            raise UnreadableError(
                f"This roster is past the limit of {limits.PICKS:,} picks, {limits.NESTING} deep."
            )

    def _option(
        self, element: Element, holder: CompiledEntry, book: ImportedFile, suffix: str, depth: int
    ) -> Option | None:
        self._spend(1, depth)
        path = element.get("entryId", "")
        option = option_at_path(holder, path, self._index, book, suffix)
        if option is None and holder.is_force and self._ruleset:
            option = _misplaced_option(holder, path, self._index, book, self._ruleset)
        if option is None:
            where = f"under {holder.name} " if depth else ""
            name = element.get("name") or path or "A pick"
            message = f"{name} no longer exists {where}in {book.title}, or was not converted."
            self._report("unknown-name", message)
        return option

    def _report(self, code: str, message: str) -> None:
        self._roster.findings.append(Finding(code, message))

    def _cost_differences(self, outcome: Outcome) -> Iterator[Finding]:
        for currency, recorded in self._amounts("costs").items():
            cost = outcome.costs.get(currency)
            if cost is not None and round(cost - recorded, 6):
                stated, actual = format_number(recorded), format_number(cost)
                message = f"The roster records {stated} {currency}, but it costs {actual}."
                yield Finding("stated-total", message, severity="warning")


def entries_at_path(path: str, index: GameIndex, book: ImportedFile) -> list[list[str]]:
    """The name and the owner of each entry that a path can mean. Its longest known ending comes first."""
    ids, names = path.split("::")[-limits.NESTING :], index.names(book)
    return [entry for start in range(len(ids)) for entry in names.get("::".join(ids[start:]), ())]


@lru_cache(_OPTIONS_KEPT)
def option_at_path(
    holder: CompiledEntry, path: str, index: GameIndex, book: ImportedFile, suffix: str
) -> Option | None:
    """The holder's option for a path of ids."""
    candidates = entries_at_path(path, index, book)
    if option := _option_named(holder, candidates, suffix) or _option_renamed(holder, candidates, suffix):
        return option
    # A new revision may reach the same entry through another link.
    id = path.rpartition("::")[2]
    relinked = (named for key, named in index.names(book).items() if key.rpartition("::")[2] == id)
    found = {option for named in relinked if (option := _option_named(holder, named, suffix))}
    return found.pop() if len(found) == 1 else None


def _misplaced_option(
    force: CompiledEntry, path: str, index: GameIndex, book: ImportedFile, ruleset: Ruleset
) -> Option | None:
    """A top-level entry that the book has, but that this force may not take."""
    wanted = {name for name, owner in index.names(book).get(path, ()) if name and not owner}
    entries = ruleset.books[force.resolved.book].entries
    for symbol in entries if wanted else ():
        if symbol.name in wanted and not symbol.owner:
            return force.stray(entries[symbol])
    return None


def is_own_model(holder: CompiledEntry, path: str, index: GameIndex, book: ImportedFile) -> bool:
    """Whether the path is that of the model which a unit with a size is made of. It has no entry or name."""
    return holder.sized and any(not name for name, _ in index.names(book).get(path.rpartition("::")[2], ()))


def _option_named(holder: CompiledEntry, candidates: list[list[str]], suffix: str) -> Option | None:
    options = [each for each in holder.options.values() if each.suffix == suffix] if candidates else []
    for name, owner in candidates:
        for option in options:
            if (entry := option.entry).name == name and owner == (entry.owner.name if entry.owner else ""):
                return option
    return None


def _option_renamed(holder: CompiledEntry, candidates: list[list[str]], suffix: str) -> Option | None:
    """An entry that has been renamed since the import keeps its old name as an `id` or an `aka`."""
    names = {name for name, _ in candidates}
    for option in holder.options.values() if names else ():
        known_as = (option.resolved.symbol.name, *option.resolved.ids, *option.resolved.akas)
        if option.suffix == suffix and not names.isdisjoint(known_as):
            return option
    return None
