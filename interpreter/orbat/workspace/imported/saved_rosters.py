"""Turns a saved BattleScribe roster into orders. The costs that it records are only ever compared."""

import os
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from attrs import evolve

from orbat.base import limits
from orbat.base.findings import Finding
from orbat.base.numbers import Exact, format_number
from orbat.base.text import fold
from orbat.check.outcome import Outcome
from orbat.engine.options import Option
from orbat.engine.plans import CompiledEntry
from orbat.formats import json_roster, xml
from orbat.formats.detect import is_json
from orbat.formats.text import UnreadableError
from orbat.model.ruleset import Ruleset
from orbat.roster.items import HeaderLine, Roster, RosterItem
from orbat.roster.numbering import shared_out
from orbat.workspace.imported.game import Library
from orbat.workspace.imported.id_paths import is_own_model, misplaced, offered
from orbat.workspace.imported.index import Volume
from orbat.workspace.loader import without_collection
from orbat.workspace.lookup import SUFFIX


@without_collection()
def check_saved(text: str, points: Exact | None, library: Library) -> Outcome:
    if len(text) > limits.SAVED_ROSTER_BYTES:
        raise UnreadableError(
            f"This roster is larger than the limit of {limits.SAVED_ROSTER_BYTES // 1_000_000} MB."
        )
    return _Saved(_tree(text), library).check(points)


def book_of_saved(text: str, library: Library) -> Volume:
    return _Saved(_tree(text), library).books[0]


def _tree(text: str) -> Element:
    return json_roster.parse(text) if is_json(text) else xml.parse(text, "This roster")


class _Saved:
    def __init__(self, root: Element, library: Library) -> None:
        if not root.tag.endswith("roster"):
            raise UnreadableError("This XML is not a BattleScribe roster.", "Data goes to `orbat import`.")
        self._root, self._library, self._space = root, library, root.tag.removesuffix("roster")
        self._roster = Roster()
        self._room = limits.PICKS
        self._ruleset: Ruleset | None = None
        self._game = self._volume(root, "gameSystem", library.volumes)
        self._currencies = library.currencies.get(self._game.id, {})
        self._books = {force: self._book(force) for force in root.iter(f"{self._space}force")}
        self.books = list(dict.fromkeys(self._books.values()))
        if not self.books:
            raise UnreadableError("This roster is empty: it lists no forces.")

    def check(self, points: Exact | None) -> Outcome:
        books, main = self.books, self._library.main
        if main and main not in books:
            raise UnreadableError(f"This roster is for {books[0].title}, not for {main.title}.")
        checker = self._library.checker(tuple(dict.fromkeys([main, *books] if main else books)))
        self._ruleset = checker.ruleset
        self._read_header()
        self._roster.items = self._forces(self._root, checker.engine.army.compiled, main or books[0], 0)
        outcome = checker.check_roster(self._roster, points)
        return evolve(outcome, findings=(*outcome.findings, *self._differences(outcome)))

    def _inside(self, element: Element, wrapper: str) -> Element | tuple[()]:
        found = element.find(self._space + wrapper)
        return () if found is None else found

    def _volume(self, element: Element, word: str, volumes: list[Volume]) -> Volume:
        wanted, name = element.get(f"{word}Id"), element.get(f"{word}Name") or element.get(f"{word}Id")
        alike = [each for each in volumes if each.id == wanted]
        volume = next(
            (each for each in alike if fold(each.title) == fold(name or "")), alike[0] if alike else None
        )
        if volume is None:
            raise UnreadableError(
                f"This roster uses {name or 'a catalogue without a name'}, which was not imported here."
            )
        revision = element.get(f"{word}Revision")
        if revision and volume.revision and revision != volume.revision:
            message = (
                f"This roster was made with revision {revision} of {volume.title}, "
                f"and is checked against revision {volume.revision}."
            )
            self._roster.findings.append(Finding("revision", message, severity="warning"))
        return volume

    def _book(self, force: Element) -> Volume:
        books = [each for each in self._library.books if each.game == self._game.id]
        if force.get("catalogueId") in (None, "", self._game.id) and len(books) == 1:
            return books[0]
        return self._volume(force, "catalogue", books)

    def _read_header(self) -> None:
        header = self._roster.header
        header["army"] = HeaderLine("Army", self._root.get("name", ""), 1)
        for currency, limit in self._amounts("costLimits").items():
            if self._is_limit(limit):
                # Six places, as three would be read as thousands.
                header[fold(currency)] = HeaderLine(currency, f"{float(limit):f}".removesuffix(".000000"), 1)

    def _is_limit(self, amount: Exact) -> bool:
        """For no limit BattleScribe saves -1, and New Recruit may also save 0."""
        if amount == 0:
            return "newrecruit" not in fold(self._root.get("generatedBy", "")).replace(" ", "")
        return amount > 0

    def _amounts(self, wrapper: str) -> dict[str, Exact]:
        amounts = {}
        for cost in self._inside(self._root, wrapper):
            currency = self._currencies.get(cost.get("typeId") or cost.get("costTypeId", ""))
            value, name = xml.number(cost.get("value")), cost.get("name", "").strip()
            if currency and value is not None:
                amounts[currency] = value
            elif wrapper == "costLimits" and (value is None or self._is_limit(value)):
                self._doubt("header", f"The roster's limit of {cost.get('value')} {name} cannot be applied.")
        return amounts

    def _forces(self, element: Element, holder: CompiledEntry, outer: Volume, depth: int) -> list[RosterItem]:
        items = []
        for force in self._inside(element, "forces"):
            book = self._books.get(force, outer)
            suffix = "" if book is outer else f" from {book.title}"
            if option := self._option(force, holder, book, suffix, depth):
                inner = self._selections(force, option.compiled, book, depth + 1)[0]
                inner += self._forces(force, option.compiled, book, depth + 1)
                items.append(RosterItem(option, None, items=inner))
        return items

    def _selections(
        self, element: Element, holder: CompiledEntry, book: Volume, depth: int
    ) -> tuple[list[RosterItem], int]:
        """The orders, with their numbers as saved, and how many own models a sized holder has."""
        items, size = list[RosterItem](), 0
        for selection in self._inside(element, "selections"):
            given = selection.get("number", "1")
            total = 1 if given == "1" else xml.number(given)
            if not isinstance(total, int) or total < 0:
                self._doubt("unclear", f"{selection.get('name')} has the number {given}, which is no count.")
            elif total and holder.sized and is_own_model(selection.get("entryId", ""), self._library, book):
                self._spend(1, depth)
                size += total
                items += self._selections(selection, holder, book, depth + 1)[0]
            elif total and (option := self._option(selection, holder, book, "", depth)):
                items += self._orders(selection, option, total, book, depth + 1)
            elif not total and any(
                xml.number(each.get("number", "1")) for each in selection.iter(selection.tag)
            ):
                name = selection.get("name") or "A pick"
                self._doubt("unclear", f"{name} has the number 0, but has something under it.")
        return items, size

    def _orders(
        self, element: Element, option: Option, total: int, book: Volume, depth: int
    ) -> list[RosterItem]:
        compiled = option.compiled
        inner, size = self._selections(element, compiled, book, depth)
        if compiled.has:
            self._ask_for_gear(compiled, inner, size if compiled.sized else total, book)
        if compiled.sized and not size and (gear := [each for each in inner if each.option.per_model]):
            self._doubt("unclear", f"{compiled.name} has no models to carry {gear[0].option.name}.")
            inner = [each for each in inner if not each.option.per_model]
        if size % total:
            self._doubt("unclear", f"{size} models cannot be shared evenly among {total} {compiled.name}.")
        if total == 1:
            return [
                RosterItem(
                    option, None, size if compiled.sized else 1 if option.per_model else None, items=inner
                )
            ]
        if inner:
            self._spend(total, depth)
        items = shared_out(RosterItem(option, None), total, inner)
        if compiled.sized:
            return [evolve(each, number=size // total, copies=each.number or 1) for each in items]
        return items

    def _ask_for_gear(
        self, compiled: CompiledEntry, items: list[RosterItem], holders: int, book: Volume
    ) -> None:
        """What a typed roster may leave out because it comes with its holder, a saved one has to list."""
        for included, option in compiled.has:
            found = sum([each.number or 1 for each in items if each.option is option])
            if found < holders and not included.when:
                file = os.path.basename(included.span.source.place).removesuffix(SUFFIX)
                if file in (book.file, *book.uses):
                    message = f"{compiled.name} has {found or 'no'} {option.name}, and must have {holders}."
                    self._roster.findings.append(Finding("offer", message, source=included.span))

    def _spend(self, picks: int, depth: int) -> None:
        self._room -= picks
        if self._room < 0 or depth >= limits.NESTING:
            raise UnreadableError(
                f"This roster is past the limit of {limits.PICKS:,} picks, {limits.NESTING} deep."
            )

    def _option(
        self, element: Element, holder: CompiledEntry, book: Volume, suffix: str, depth: int
    ) -> Option | None:
        self._spend(1, depth)
        option = offered(holder, element.get("entryId", ""), self._library, book, suffix)
        if option is None and holder.is_force and self._ruleset:
            option = misplaced(holder, element.get("entryId", ""), self._library, book, self._ruleset)
        if option is None:
            where = f"under {holder.name} " if depth else ""
            name = element.get("name") or element.get("entryId") or "A pick"
            self._doubt(
                "unknown-name", f"{name} no longer exists {where}in {book.title}, or was not converted."
            )
        return option

    def _doubt(self, code: str, message: str) -> None:
        self._roster.findings.append(Finding(code, message))

    def _differences(self, outcome: Outcome) -> Iterator[Finding]:
        for currency, recorded in self._amounts("costs").items():
            cost = outcome.costs.get(currency)
            if cost is not None and round(cost - recorded, 6):
                message = (
                    f"The roster records {format_number(recorded)} {currency}, "
                    f"but it costs {format_number(cost)}."
                )
                yield Finding("stated-total", message, severity="warning")
