"""Applies a click to a roster: take, drop, count, copy or remove."""

from collections.abc import Callable
from typing import assert_never

from attrs import evolve

from orbat.apps.workbench.checkers import checker_for
from orbat.apps.workbench.requests import RequestError, RosterEdit, required
from orbat.base import limits
from orbat.base.text import fold
from orbat.check.checker import Checker
from orbat.engine.entries import Engine, Option
from orbat.engine.roster_items import Roster, RosterItem
from orbat.menus.menus import allows_only_one, is_open_to
from orbat.menus.new_items import new_item
from orbat.menus.roster_tree import RosterNode, RosterTree
from orbat.model.symbols import POINTS
from orbat.rewrite.change import UnreadLineError
from orbat.rewrite.headers import with_header
from orbat.rewrite.read_back import RewrittenRoster, unread_lines, writer_of
from orbat.rewrite.rewriter import RosterDocument
from orbat.rewrite.stated import with_sums_corrected, with_total_named, without_verdict
from orbat.rewrite.text import ListText
from orbat.roster.writer import INDENT


def set_header(text: str, engine_of: Callable[[str], Engine | None], key: str, value: str) -> str:
    """Only the rulebook can tell where the units begin, below which `Points:` is no header line."""
    first_unit = None
    if fold(key) == POINTS and (engine := engine_of(text)):
        checker = checker_for(engine)
        read = _read(text, checker)
        first_unit = min((line for own in read.roster.lines.values() for line in own), default=None)
        text = with_total_named(checker, read)
    return without_verdict(with_header(text, key, value, above=first_unit))


def with_first_force(text: str, roster: Roster, checker: Checker) -> tuple[str, list[int]] | None:
    """An empty imported army with the force that its first unit goes in, and the path to that force."""
    reader = checker.reader
    if roster.items or unread_lines(roster) or not reader.matcher.imported:
        return None
    lines, holder = [], reader.matcher.army
    for depth, force in enumerate(reader.stages.first_forces(roster.header)):
        lines.append(INDENT * depth + writer_of(checker).name(force, holder))
        holder = force.compiled
    longer = "\n".join([text.rstrip(), "", *lines, ""]).lstrip("\n")
    path, items = [], reader.read(longer).items
    while force_item := next((each for each in items if each.option.compiled.is_force), None):
        path.append(items.index(force_item))
        items = force_item.items
    return (longer, path) if path else None


def apply_edit(
    text: str, checker: Checker, edit: RosterEdit, focus: list[int] | None
) -> tuple[str, list[int] | None]:
    """Returns the new text, and the path to the pick that should then be open, if there is one."""
    assert edit.do != "header", "A header edit changes the text alone, and needs no rulebook."
    document = RosterDocument(checker, text)
    begun = with_first_force(text, document.roster, checker) if edit.do == "take" and edit.at else None
    if (prepared := begun[0] if begun else with_total_named(checker, document.text)) != text:
        document = RosterDocument(checker, prepared)
    tree = RosterTree(document.roster, checker)
    node = tree.root.find(edit.at)
    # For take and drop, the name is that of an option of the node. Otherwise it is the node's own.
    if list(node.path) != edit.at or (edit.do not in ("take", "drop") and node.option.name != edit.name):
        raise RequestError("The roster has changed since that was shown. Please try again.", 409)
    # The first of these that is still there afterwards gets the focus.
    to_focus = [each.item for each in tree.root.find(focus or ()).up_to_root()]
    if edit.do in ("take", "drop", "count"):
        _part_from_copies(node)
    if edit.do == "take":
        item = _take(tree, node, _option_named(tree, node, edit.name))
        if node.holds_units:
            to_focus.insert(0, item)
        if checker.reader.matcher.imported and document.roster.items == [item]:
            inner = checker.reader.stages.first_forces(document.roster.header, item.option)[1:]
            item.items += (added := [RosterItem(force, None) for force in inner])
            to_focus[:0] = added
    elif edit.do == "drop":
        _drop(tree, node, edit.name)
    elif node.parent is None or not (node.written or edit.do == "count"):
        raise RequestError(f"{edit.name} comes with the army or another pick, so it stays as it is.", 422)
    elif edit.do == "count":
        _set_count(node, required(edit.count, "count"))
    elif edit.do == "copy":
        copy = _copy_without_lines(node.item)
        node.parent.item.items.insert(node.path[-1] + 1, copy)
        to_focus.insert(0, copy)
    elif edit.do == "remove":
        node.parent.item.items.remove(node.item)
    else:
        assert_never(edit.do)
    written = _rewrite(document)
    army = RosterItem(tree.root.option, None, items=written.roster.items)
    paths = (_path_to(written.read_as[item], army) for item in to_focus if item in written.read_as)
    after = ListText(written.text, written.roster, checker.reader.matcher)
    text = without_verdict(with_sums_corrected(checker, document.text, after))
    return text, next((path for path in paths if path is not None), None)


def _read(text: str, checker: Checker) -> ListText:
    return ListText(text, checker.reader.read(text), checker.reader.matcher)


def _rewrite(document: RosterDocument) -> RewrittenRoster:
    try:
        written = document.rewritten()
    except UnreadLineError as error:
        where = f"Line {error.line}" if error.line else "This roster"
        raise RequestError(f"{where} is not understood yet. Correct it in the text first.", 422) from None
    if not written:
        message = "That cannot be written into this roster for sure. Please type it in the text."
        raise RequestError(message, 422)
    return written


def _option_named(tree: RosterTree, parent: RosterNode, name: str) -> Option:
    compiled = parent.option.compiled
    for option in compiled.options.values():
        if fold(tree.writer.name(option, compiled)) == fold(name):
            return option
    raise RequestError(f"{compiled.name} is not offered {name}.", 422)


def _drop(tree: RosterTree, parent: RosterNode, name: str) -> None:
    """It is sought among what the pick has, since the text may name something that is not offered."""
    compiled, items = parent.option.compiled, parent.item.items
    named = {each.option for each in items if fold(tree.writer.name(each.option, compiled)) == fold(name)}
    named = named or {_option_named(tree, parent, name)}
    items[:] = [each for each in items if each.option not in named]


def _take(tree: RosterTree, parent: RosterNode, option: Option) -> RosterItem:
    """Under `may take one of`, the new item replaces the one that was chosen before."""
    item = new_item(tree, parent, option)
    shared = [] if parent.holds_units else [each for each in option.counted_by if not each.offer.apart]
    exclusive = {offer for offer in shared if allows_only_one(offer) and is_open_to(offer, parent)}
    _write_out(parent)
    items = parent.item.items
    items[:] = [*(each for each in items if exclusive.isdisjoint(each.option.counted_by)), item]
    return item


def _set_count(node: RosterNode, count: int) -> None:
    if not 1 <= count <= limits.PICKS:
        raise RequestError(f"A number must be from 1 to {limits.PICKS:,}.", 422)
    _write_out(node)
    if node.option.resolved.sized:
        _give_to_every_model(node, node.count)
        node.item.number = count
        return
    if node.parent and node.option.compiled.sort == "model":
        models = (each for each in node.parent.children if each.option.compiled.sort == "model")
        _give_to_every_model(node.parent, sum(each.count for each in models))
    node.item.number = count if count > 1 else None
    node.item.copies = 1


def _give_to_every_model(unit: RosterNode, models: int) -> None:
    """`5 Archers: 5 Bow` becomes `5 Archers: Bow`, so that all still have a Bow when the size changes."""
    for child in unit.children:
        if child.option.per_model and child.item.number == models:
            child.item.number = None


def _part_from_copies(node: RosterNode) -> None:
    """A click on `2x 10 Samurai` changes one unit, since no other click could tell the two apart."""
    unit = next((each for each in node.up_to_root() if each.parent and each.parent.holds_units), None)
    if unit and unit.parent and unit.option.resolved.sized and unit.item.copies > 1:
        others = evolve(_copy_without_lines(unit.item), copies=unit.item.copies - 1)
        unit.item.copies = 1
        unit.parent.item.items.insert(unit.path[-1] + 1, others)


def _write_out(node: RosterNode) -> None:
    """A pick that came with another must be named in the text before it can be changed."""
    for parent, child in node.unwritten_links():
        parent.items.append(child)


def _copy_without_lines(item: RosterItem) -> RosterItem:
    return evolve(item, line=None, stated=None, items=list(map(_copy_without_lines, item.items)))


def _path_to(item: RosterItem, start: RosterItem) -> list[int] | None:
    if item is start:
        return []
    for index, child in enumerate(start.items):
        if (path := _path_to(item, child)) is not None:
            return [index, *path]
    return None
