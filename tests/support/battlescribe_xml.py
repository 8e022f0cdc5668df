"""Builds the XML of small BattleScribe games and rosters, imports a game, and checks a roster against it."""

from xml.sax.saxutils import quoteattr

import orbat
from orbat.exchange.importing.battlescribe import conversion
from orbat.tools.format.formatter import formatted
from orbat.workspace import import_output
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.imported.index import GameIndex
from orbat.workspace.lookup import Reference

_PLURALS = {
    "selectionEntry": "selectionEntries",
    "forceEntry": "forceEntries",
    "categoryEntry": "categoryEntries",
}


def element(tag, *children, **attributes):
    """An XML element, with each child inside its plural wrapper, such as `<costs>` around `<cost>`."""
    said = "".join(
        f" {key}={quoteattr(str(value).lower() if isinstance(value, bool) else str(value))}"
        for key, value in attributes.items()
    )
    wrapped = {}
    for child in children:
        is_shared, text = child if isinstance(child, tuple) else (False, child)
        inner = text[1:].split(">")[0].split()[0]
        wrapper = _PLURALS.get(inner, f"{inner}s")
        wrapped.setdefault(f"shared{wrapper[0].upper()}{wrapper[1:]}" if is_shared else wrapper, []).append(
            text
        )
    inside = "".join(f"<{wrapper}>{''.join(texts)}</{wrapper}>" for wrapper, texts in wrapped.items())
    return f"<{tag}{said}>{inside}</{tag}>"


def shared(text):
    """Marks a child for the shared wrapper, such as `<sharedSelectionEntries>`."""
    return True, text


def entry(id, *children, type="upgrade", points=0, **more):
    costs = [cost(points)] if points else []
    return element("selectionEntry", *children, *costs, **{"id": id, "name": id, "type": type} | more)


def unit(id, *children, slot="Core", **more):
    return entry(id, category_link(slot, primary=True), *children, type="unit", **more)


def group(id, *children, **more):
    return element("selectionEntryGroup", *children, id=id, name=id, **more)


def link(id, target, *children, **more):
    return element("entryLink", *children, id=id, name=target, targetId=target, **more)


def cost(value, type="pts"):
    return element("cost", typeId=type, value=value)


def category(id, *children):
    return element("categoryEntry", *children, id=id, name=id)


def category_link(target, *children, primary=False):
    return element("categoryLink", *children, targetId=target, primary=primary)


def force_entry(id, *children, slots=("Core", "Rare")):
    return element("forceEntry", *map(category_link, slots), *children, id=id, name=id)


def maximum(value, scope="parent", type="max", **more):
    said = {"id": type, "field": "selections", "shared": True} | more
    return element("constraint", type=type, value=value, scope=scope, **said)


def minimum(value, scope="parent", **more):
    return maximum(value, scope, "min", **more)


def modifier(type, field, value, *children, **more):
    return element("modifier", *children, type=type, field=field, value=value, **more)


def hide(*conditions):
    return modifier("set", "hidden", True, *conditions)


def condition(type, value, scope, child, **more):
    said = {"field": "selections", "includeChildSelections": True} | more
    return element("condition", type=type, value=value, scope=scope, childId=child, **said)


def has(child, scope="parent", **more):
    return condition("atLeast", 1, scope, child, **more)


def is_a(child, scope):
    return condition("instanceOf", 1, scope, child)


def repeat(value, scope, child="any", **more):
    said = {"field": "selections", "repeats": 1} | more
    return element("repeat", value=value, scope=scope, childId=child, **said)


def system(*children, forces=None, **more):
    types = [element("costType", id=id, name=name) for id, name in (("pts", " pts"), ("cp", "CP"))]
    forces = forces or [force_entry("Patrol")]
    return element(
        "gameSystem", *types, category("Core"), category("Rare"), *forces, *children,
        id="game", name="Game", revision=1, battleScribeVersion="2.03", **more,
    )  # fmt: skip


def catalogue(*children, id="north", **more):
    said = {"id": id, "name": id.title(), "gameSystemId": "game", "revision": 1} | more
    return element("catalogue", *children, **said)


def pick(path, *children, number=1):
    return element("selection", *children, entryId=path, name=path.rpartition("::")[2], number=number)


def force(*children, id="Patrol", book="north", **more):
    return element("force", *children, entryId=id, name=id, catalogueId=book, **more)


def roster(*children, limit=None, **more):
    """A saved roster. If no force is given, the picks go into one called Patrol."""
    loose = [each for each in children if each.startswith("<selection")]
    rest = [each for each in children if each not in loose]
    forces = [] if any(each.startswith("<force") for each in rest) else [force(*loose)]
    limits = [] if limit is None else [element("costLimit", typeId="pts", name="pts", value=limit)]
    return element("roster", *limits, *forces, *rest, gameSystemId="game", name="Test", **more)


def write_data(folder, *catalogues, game=None):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "game.gst").write_text(game or system(), "utf-8")
    for text in catalogues:
        (folder / f"{text.split(chr(34))[1]}.cat").write_text(text, "utf-8")
    return folder


class Imported:
    """An imported game. Its files must already be formatted, and must load without a warning."""

    def __init__(self, folder, *catalogues, game=None):
        done = conversion.convert([write_data(folder / "data", *catalogues, game=game)])
        self.folder, self.log = folder / "out", done.log
        self.texts = {name: text for name, text in done.files.items() if name.endswith(".orbat")}
        assert {name: formatted(text) for name, text in self.texts.items()} == self.texts
        import_output.write_files(self.folder, done.files, overwrite=False)
        # A check resolves only what it uses, so each book is also loaded whole.
        for book in GameIndex(str(self.folder)).books:
            assert load_ruleset([Reference(book.file, str(self.folder))]).warnings == ()
        self.book = orbat.load(self.folder)

    def report(self, *children, **more):
        report = self.book.check(roster(*children, **more)).to_dict()
        assert [each for each in report["findings"] if each["code"] == "rulebook"] == []
        return report

    def verdict(self, *children, **more):
        return self.report(*children, **more)["verdict"]

    def points(self, *children, **more):
        return self.report(*children, **more)["costs"]["points"]
