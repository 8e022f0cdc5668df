"""Turns an army's picks into the forces and selections of a saved roster.

The reader of saved rosters says which entry a path of ids stands for. So a pick is written by going through
the paths that the data has in its holder, until one would be read as that pick.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from xml.etree.ElementTree import Element

from attrs import define, evolve, field

from orbat.base.numbers import Exact, divide
from orbat.engine import pricing
from orbat.engine.entries import Engine
from orbat.engine.picks import EvaluationError, Pick, StepLimitError, unscaled
from orbat.engine.roster_items import RosterItem
from orbat.exchange.print.roster_sheet import UnprintableError
from orbat.model.symbols import Symbol
from orbat.workspace.imported.index import GameIndex, ImportedFile
from orbat.workspace.imported.saved_rosters import entries_at_path, is_own_model, option_at_path
from orbat.workspace.imported.source_tree import Place, SourceCategory, SourceTree


@define(eq=False)
class Selection:
    """A selection or a force. `number` and `costs` are for the whole army, and costs leave out `inside`.

    `costs` are by currency. `original` is the element of a saved roster that it was read from.
    """

    place: Place
    book: ImportedFile
    number: int
    costs: dict[str, Exact] = field(factory=dict)
    categories: list[SourceCategory] = field(factory=list)
    primary: str = ""
    inside: list["Selection"] = field(factory=list)
    original: Element | None = None


class SelectionBuilder:
    """`books` are the imported files by the symbols of their rulebooks. Raises `UnprintableError`."""

    def __init__(
        self, engine: Engine, index: GameIndex, tree: SourceTree, books: Mapping[Symbol, ImportedFile]
    ) -> None:
        self._ruleset, self._index, self._tree, self._books = engine.ruleset, index, tree, books
        self._categories = cache(self._categories_of_book)

    def forces(self, army: Pick) -> list[Selection]:
        book = self._books[self._ruleset.main.symbol]
        return [self._force(pick, None, book) for pick in army.children]

    def _force(self, pick: Pick, outer: Place | None, book: ImportedFile) -> Selection:
        book = self._books.get(pick.option.resolved.book, book)
        forces = self._tree.inside(outer) if outer else self._tree.roots(book.file)
        place = self._place_of(pick, [each for each in forces if each.node.type == "force"], book)
        slots = self._linked_categories(place, book)
        force = Selection(place, book, 1, categories=slots, original=_original(pick))
        roots = [each for each in self._tree.roots(book.file) if each.node.type != "force"]
        self._fill(force, pick, roots)
        force.inside += [self._force(each, place, book) for each in pick.children if each.compiled.is_force]
        return force

    def _selection(self, pick: Pick, place: Place, book: ImportedFile) -> Selection:
        costs = {
            currency: unscaled(pricing.price(pick, at) * pick.size * pick.total, currency)
            for at, currency in enumerate(self._ruleset.currencies)
        }
        selection = Selection(place, book, pick.total, costs, original=_original(pick))
        self._categorise(selection, pick)
        self._fill(selection, pick, self._tree.inside(place))
        return selection

    def _fill(self, selection: Selection, pick: Pick, places: list[Place]) -> None:
        """Adds the pick's children. Those that each model of a sized unit takes go inside that model."""
        book, holders = selection.book, dict[Place, Selection]()
        for place in places:
            if not is_own_model(pick.compiled, place.entry_id, self._index, book):
                holders[place] = selection
            elif pick.size:
                # The price of a sized unit is that of its models.
                model = Selection(place, book, pick.size * pick.total, selection.costs)
                selection.costs, selection.inside = {}, [model]
                holders |= dict.fromkeys(self._tree.inside(place), model)
        # The engine adds what a pick always has, but a saved roster that lacks it is to stay as it is.
        is_saved = _original(pick) is not None
        for child in pick.children:
            if not child.compiled.is_force and (_original(child) is not None or not is_saved):
                place = self._place_of(child, holders, book)
                holders[place].inside.append(self._selection(child, place, book))
        for holder in dict.fromkeys(holders.values()):
            holder.inside = [copy for each in _merged(holder.inside) for copy in self._separated(each)]

    def _place_of(self, pick: Pick, places: Iterable[Place], book: ImportedFile) -> Place:
        assert pick.parent
        holder, option = pick.parent.compiled, pick.option
        names = {option.entry.name, *option.resolved.ids, *option.resolved.akas}
        suffix = option.suffix if pick.compiled.is_force else ""
        for place in places:
            if any(name in names for name, _ in entries_at_path(place.entry_id, self._index, book)):
                read_as = option_at_path(holder, place.entry_id, self._index, book, suffix)
                # A root entry in a force that may not take it has no option there.
                if read_as is option or read_as is None:
                    return place
        raise UnprintableError(self._not_in_data(pick, book))

    def _not_in_data(self, pick: Pick, book: ImportedFile) -> str:
        assert pick.parent
        line = f" (line {pick.line})" if pick.line else ""
        where = f"under {pick.parent.compiled.name}" if pick.parent.parent else "outside a force"
        message = f"The apps' data for {book.title} has no {pick.option.name} {where}{line}."
        offers = (offer.span for offer, _ in pick.option.listings)
        included = (clause.span for clause, option in pick.parent.compiled.has if option is pick.option)
        given_by = {span.source for span in (pick.option.entry.span, *offers, *included)}
        if variant := next((each for each in self._ruleset.variants if each.span.source in given_by), None):
            message += f" It comes from the house rules {variant.name}."
        return f"{message} Take it out of the list, or print the list to .html, .pdf or .txt."

    def _separated(self, selection: Selection) -> list[Selection]:
        """In BattleScribe, copies of an entry share a selection only if all its options are collective."""
        number, place = selection.number, selection.place
        if (
            number < 2
            or self._tree.file(selection.book.file).is_for_new_recruit
            or all(any(node.is_collective for node in each.route) for each in self._tree.inside(place))
            or any(each.number % number for each in with_contents(selection.inside))
        ):
            return [selection]
        return [_divided(selection, number) for _ in range(number)]

    def _categories_of_book(self, book: ImportedFile) -> dict[str, SourceCategory]:
        files = map(self._tree.file, reversed(self._tree.file(book.file).visible))
        return {category.id: category for file in files for category in file.categories}

    def _linked_categories(self, place: Place, book: ImportedFile) -> list[SourceCategory]:
        known = self._categories(book)
        ids = dict.fromkeys(id for node in (*place.groups, *place.route) for id in node.categories)
        return [known[id] for id in ids if id in known]

    def _categorise(self, selection: Selection, pick: Pick) -> None:
        """The data's links give the categories, except where a modifier can change them."""
        known = self._categories(selection.book).values()
        selection.categories = self._linked_categories(selection.place, selection.book)
        selection.primary = _linked_primary(selection.place)
        # The apps work categories out again, so those of the links will do for a condition without an answer.
        with suppress(EvaluationError, StepLimitError):
            kinds = {each.name for each in pick.compiled.labels}
            tests = pick.compiled.conditional_kinds
            kinds |= {label.symbol.name for label, test in tests if test(pick, pick.frame)}
            if pick.parent is pick.force and (charged := pricing.category(pick, pick.frame)):
                kinds.add(charged.name)
                ids = (each.id for each in known if each.kind == charged.name)
                selection.primary = next(ids, selection.primary)
            kept = [each for each in selection.categories if not each.is_modified or each.kind in kinds]
            added = (each for each in known if each.is_modified and each.kind in kinds)
            selection.categories = list(dict.fromkeys([*kept, *added]))


def with_contents(selections: list[Selection]) -> Iterator[Selection]:
    for selection in selections:
        yield selection
        yield from with_contents(selection.inside)


def _original(pick: Pick) -> Element | None:
    return pick.origin.element if isinstance(pick.origin, RosterItem) else None


def _linked_primary(place: Place) -> str:
    return next((node.primary for node in reversed(place.route) if node.primary), "")


def _merged(selections: list[Selection]) -> list[Selection]:
    """Joins like upgrades, such as the one that a model comes with and the second that it buys."""
    alike = defaultdict[object, list[Selection]](list)
    for each in selections:
        is_bare = each.place.node.type == "upgrade" and not each.inside and not each.primary
        alike[(each.place, each.original) if is_bare else each].append(each)
    merged = []
    for first, *others in alike.values():
        for other in others:
            first.number += other.number
            first.costs = {name: cost + other.costs[name] for name, cost in first.costs.items()}
        merged.append(first)
    return merged


def _divided(selection: Selection, by: int) -> Selection:
    costs = {currency: divide(cost, by) for currency, cost in selection.costs.items()}
    inside = [_divided(each, by) for each in selection.inside]
    return evolve(selection, number=selection.number // by, costs=costs, inside=inside)
