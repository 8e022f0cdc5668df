"""A roster as a file for BattleScribe and New Recruit. It is read back before it is handed over."""

import hashlib
import io
import os
import re
import zipfile
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import count
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from attrs import frozen

from orbat.base.numbers import Exact
from orbat.base.text import listed
from orbat.check.checker import Checker
from orbat.check.outcome import Outcome
from orbat.engine import pricing
from orbat.engine.picks import unscaled
from orbat.exchange.print.army_identity import forced_limit, identity_of
from orbat.exchange.print.roster_sheet import UnprintableError, priced, settings
from orbat.exchange.print.saved_selections import Selection, SelectionBuilder, with_contents
from orbat.formats.detect import is_saved_roster
from orbat.formats.text import UnreadableError
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import Symbol
from orbat.workspace.imported.index import GameIndex, ImportedFile
from orbat.workspace.imported.saved_rosters import SavedRoster, parse_roster
from orbat.workspace.imported.source_tree import SourceTree
from orbat.workspace.imported_folders import is_imported_folder

_NAMESPACE = "http://www.battlescribe.net/schema/rosterSchema"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_FORMAT_VERSION = "2.03"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OTHER_FORMATS = "Print it to .html, .pdf or .txt."


@frozen
class SavedFile:
    """`text` is the content of a `.ros`. Each of the `warnings` names something that it does not hold."""

    text: str
    warnings: tuple[str, ...]

    def zipped(self, name: str) -> bytes:
        """The content of a `.rosz`. `name` has no suffix."""
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            # A bare `ZipInfo` has a fixed date, so the same roster always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(_xml_text(f"{name}.ros")), self.text, zipfile.ZIP_DEFLATED)
        return stream.getvalue()


def as_saved_roster(outcome: Outcome, text: str, untitled: str = "Roster") -> SavedFile:
    """`text` is what was checked, and `untitled` names a list without a title. Raises `UnprintableError`."""
    if outcome.verdict == "undecided":
        raise UnprintableError(
            "This roster is undecided, and a file made from it could pass for the whole army."
        )
    army, engine = priced(outcome)
    index, books = _imported_books(engine.ruleset)
    main = books[engine.ruleset.main.symbol]
    original = parse_roster(text) if is_saved_roster(text) else None
    try:
        tree = SourceTree(index.folder)
        forces = SelectionBuilder(engine, index, tree, books).forces(army)
        title, *notes = [*filter(None, (outcome.title, *outcome.other_titles))] or [untitled]
        writer = _RosterWriter(index, tree, main, f"{title}\n{text}")
        root = writer.roster(outcome, title, forces)
        _add_notes(root, "\n".join(notes) if original is None else _notes_of(original))
        indent(root)
        saved = _DECLARATION + _xml_text(tostring(root, encoding="unicode")) + "\n"
        again = SavedRoster(saved, index).check(Checker(engine.ruleset, engine), main, forced_limit(outcome))
    except UnreadableError as error:
        raise UnprintableError(error.full_message) from None
    if changed := [name for name, _ in settings(outcome)]:
        raise UnprintableError(f"The apps have no setting {listed(changed)}. {_OTHER_FORMATS}")
    if not again.army or identity_of(again) != identity_of(outcome):
        raise UnprintableError(f"In the apps' format, this would not be the same army. {_OTHER_FORMATS}")
    return SavedFile(saved, (*_house_rules_warning(outcome), *_lost_from(original, root)))


def _imported_books(ruleset: Ruleset) -> tuple[GameIndex, dict[Symbol, ImportedFile]]:
    """The game's index, and the file that each of the ruleset's imported books came from."""
    main = ruleset.main.symbol
    folder = os.path.dirname(main.span.source.place)
    if is_imported_folder(folder):
        index = GameIndex(folder)
        books = {each: book for each in ruleset.books if (book := index.book_at(each.span.source.place))}
        if main in books:
            return index, books
    raise UnprintableError(
        f"{main.name} was not imported from BattleScribe or New Recruit data, "
        f"so those apps would not know its entries. {_OTHER_FORMATS}"
    )


def _limits(outcome: Outcome) -> dict[str, Exact]:
    army, engine = priced(outcome)
    agreed = {it: pricing.agreed_limit(army.frame.army, it, army.frame) for it in engine.ruleset.currencies}
    return {currency: unscaled(limit, currency) for currency, limit in agreed.items() if limit is not None}


def _house_rules_warning(outcome: Outcome) -> Iterator[str]:
    _, engine = priced(outcome)
    if variants := [each.name for each in engine.ruleset.variants]:
        yield f"The apps lack the house rules {listed(variants)}, so their prices and verdict may differ."


def _lost_from(original: Element | None, written: Element) -> Iterator[str]:
    """What a player added in an app, and the new file does not have."""
    if original is None:
        return
    kept = set(custom_texts(written))
    if lost := [f"“{each}”" for each in dict.fromkeys(custom_texts(original)) if each not in kept]:
        yield f"These names and notes of yours are left out: {listed(lost)}."
    if any(len(each) for each in original.iterfind(".//{*}tags")):
        yield "The roster's tags are left out, so set them again in the app."


def custom_texts(root: Element) -> Iterator[str]:
    """The names and notes that a player gave to forces and picks."""
    texts = (text for each in root.iter() for text in (each.get("customName"), _notes_of(each)))
    return filter(None, texts)


def _notes_of(element: Element) -> str | None:
    return element.findtext("{*}customNotes") or element.get("customNotes")


class _RosterWriter:
    """The elements' ids are made from `seed`, so that they differ between rosters and not between runs."""

    def __init__(self, index: GameIndex, tree: SourceTree, main: ImportedFile, seed: str) -> None:
        self._index, self._tree, self._main = index, tree, main
        self._seed, self._serial = hashlib.sha256(seed.encode(errors="replace")).hexdigest(), count()
        self._cost_types = cache(self._cost_types_of)

    def roster(self, outcome: Outcome, title: str, forces: list[Selection]) -> Element:
        game = next(each for each in self._index.files if each.id == self._main.game)
        root = Element("roster", id=self._new_id(), name=title, battleScribeVersion=_FORMAT_VERSION)
        root.attrib |= {**_identifying(game, "gameSystem"), "xmlns": _NAMESPACE}
        books = dict.fromkeys([self._main, *(each.book for each in with_contents(forces))])
        types = {
            currency: type for book in reversed(books) for currency, type in self._cost_types(book).items()
        }
        _add_amounts(root, "cost", outcome.costs, types)
        _add_amounts(root, "costLimit", _limits(outcome), types)
        _add_list(root, "forces", list(map(self._force, forces)))
        return root

    def _cost_types_of(self, book: ImportedFile) -> dict[str, tuple[str, str]]:
        """The id and the name of the cost type of each currency."""
        currencies = self._index.currencies.get(book.game, {})
        files = map(self._tree.file, reversed(self._tree.file(book.file).visible))
        types = (type for file in files for type in file.cost_types.items())
        return {currencies[id]: (id, name) for id, name in types if id in currencies}

    def _force(self, force: Selection) -> Element:
        element = self._element("force", force)
        element.attrib |= _identifying(force.book, "catalogue")
        inner = [each for each in force.inside if each.place.node.type == "force"]
        _add_list(
            element, "selections", [self._selection(each) for each in force.inside if each not in inner]
        )
        # BattleScribe gives every force this category, for the entries that have none.
        uncategorised = self._category("(No Category)", "Uncategorised", is_primary=False)
        _add_list(element, "categories", [uncategorised, *self._categories(force)])
        _add_list(element, "forces", list(map(self._force, inner)))
        return element

    def _selection(self, selection: Selection) -> Element:
        element, place = self._element("selection", selection), selection.place
        if place.group_id:
            element.set("entryGroupId", place.group_id)
        element.set("number", str(selection.number))
        element.set("type", place.node.type if place.node.type in ("unit", "model") else "upgrade")
        _add_list(element, "selections", list(map(self._selection, selection.inside)))
        costs = {currency: cost for currency, cost in selection.costs.items() if cost}
        _add_amounts(element, "cost", costs, self._cost_types(selection.book))
        _add_list(element, "categories", self._categories(selection))
        return element

    def _element(self, tag: str, selection: Selection) -> Element:
        place, original = selection.place, selection.original
        element = Element(tag, id=self._new_id(), name=place.node.name, entryId=place.entry_id)
        if original is not None:
            if name := original.get("customName"):
                element.set("customName", name)
            _add_notes(element, _notes_of(original))
        return element

    def _categories(self, selection: Selection) -> list[Element]:
        return [self._category(it.id, it.name, it.id == selection.primary) for it in selection.categories]

    def _category(self, id: str, name: str, is_primary: bool) -> Element:
        return Element("category", id=self._new_id(), name=name, entryId=id, primary=str(is_primary).lower())

    def _new_id(self) -> str:
        digits = hashlib.sha256(f"{self._seed}{next(self._serial)}".encode()).hexdigest()
        return "-".join(digits[at : at + 4] for at in range(0, 16, 4))


def _identifying(file: ImportedFile, word: str) -> dict[str, str]:
    """The attributes that name a game system or a catalogue. The schema wants a revision to be a number."""
    revision = {f"{word}Revision": file.revision} if file.revision.isdecimal() else {}
    return {f"{word}Id": file.id, f"{word}Name": file.title, **revision}


def _add_list(parent: Element, wrapper: str, children: list[Element]) -> None:
    if children:
        SubElement(parent, wrapper).extend(children)


def _add_amounts(
    parent: Element, tag: str, amounts: Mapping[str, Exact], types: Mapping[str, tuple[str, str]]
) -> None:
    """A currency that house rules added has no cost type, and is covered by the warning about them."""
    elements = [
        Element(tag, name=name, typeId=id, value=_decimal(amounts[currency]))
        for currency, (id, name) in types.items()
        if currency in amounts
    ]
    _add_list(parent, f"{tag}s", elements)


def _add_notes(element: Element, notes: str | None) -> None:
    if notes:
        SubElement(element, "customNotes").text = notes


def _decimal(amount: Exact) -> str:
    """The schema allows neither a fraction nor an exponent."""
    return f"{float(amount):.8f}".rstrip("0").removesuffix(".")


def _xml_text(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
