"""Reads an imported game's text just far enough to know which clauses each entry has.

It relies on the importer's layout, and so takes a fraction of the time that loading the game would. What an
entry inherits from its kinds counts as its own, since the importer may move a clause from one to the other.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from attrs import define, field

from orbat.model.symbols import POINTS
from orbat.workspace.imported_folders import INDEX
from orbat.workspace.lookup import SUFFIX

QUOTED = r'"(?:[^"\\]|\\.)*"'
_POINTS_NAME = re.compile(r"\ncurrency (.+) as points\n")
_NAME = rf'{QUOTED}|[^\s",](?:(?! (?:is|in|when|unless) )[^",])*'
_DECLARATION = re.compile(rf"(unit|model|item|force|kind|amend) ({_NAME}) ?(.*)")
_KINDS = re.compile(rf"is ((?:{_NAME})(?:, (?:{_NAME}))*)(?: (in .*))?")
# The kind `Any Sword` holds what the several entries called Sword have in common.
_SHARED_ENTRY = "Any "
_IGNORED = ("#", "use ", "language ")

# The names of an entry and of the entries that it is declared in. The army's own path is empty.
EntryPath = tuple[str, ...]


@define(eq=False)
class Block:
    """All the declarations with one path. `kinds` are the names after `is`."""

    sort: str = ""
    clauses: list[str] = field(factory=list)
    kinds: list[str] = field(factory=list)


@define
class CatalogueOutline:
    title: str
    entries: defaultdict[EntryPath, Block] = field(factory=lambda: defaultdict(Block))
    kinds: defaultdict[str, Block] = field(factory=lambda: defaultdict(Block))


class ReleaseOutline:
    """`files` are texts by name. `catalogues` are by file name, and `kinds` are those of all of them."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self.catalogues: dict[str, CatalogueOutline] = {}
        with suppress(ValueError, LookupError, TypeError):
            volumes = json.loads(files[INDEX])["volumes"]
            self.catalogues = {each["file"]: CatalogueOutline(each["title"]) for each in volumes}
        for name in sorted(name for name in files if name.endswith(SUFFIX)):
            # A catalogue may be split over further files, whose names start with its own.
            owner = stem = name.removesuffix(SUFFIX)
            while owner and owner not in self.catalogues:
                owner = owner.rpartition("-")[0]
            _read(files[name], self.catalogues.setdefault(owner or stem, CatalogueOutline(stem)))
        named = (found[1] for text in files.values() if (found := _POINTS_NAME.search(text)))
        self.points_name = next(named, POINTS).strip('"')
        self.kinds = {name: kind for each in self.catalogues.values() for name, kind in each.kinds.items()}

    def clauses(self, block: Block, catalogue: CatalogueOutline) -> tuple[set[str], set[str]]:
        """The block's clauses with those that it inherits, and the names of all its kinds."""
        clauses, kinds, waiting = set(block.clauses), set[str](), list(block.kinds)
        is_priced = any(map(_is_fixed_price, block.clauses))
        for name in waiting:
            if name not in kinds:
                kinds.add(name)
                if kind := catalogue.kinds.get(name) or self.kinds.get(name):
                    clauses.update(each for each in kind.clauses if not (is_priced and _is_fixed_price(each)))
                    waiting += kind.kinds
        return clauses, kinds


def _is_fixed_price(clause: str) -> bool:
    """Such a price replaces that of a kind."""
    return clause.startswith("cost ") and not re.search(r" (when|unless|usual) ", clause)


def _read(text: str, catalogue: CatalogueOutline) -> None:
    open_blocks: list[tuple[int, EntryPath, Block]] = [(-1, (), catalogue.entries[()])]
    for indent, line in _statements(text):
        while open_blocks[-1][0] >= indent:
            open_blocks.pop()
        _, path, block = open_blocks[-1]
        if declared := _DECLARATION.fullmatch(line):
            sort, name, line = declared[1], declared[2].strip('"'), declared[3]
            if sort != "kind" or name.startswith(_SHARED_ENTRY):
                path = (*path, name.removeprefix(_SHARED_ENTRY) if sort == "kind" else name)
            block = catalogue.kinds[name] if sort == "kind" else catalogue.entries[path]
            block.sort = block.sort or sort
            open_blocks.append((indent, path, block))
        if kinds := _KINDS.fullmatch(line):
            block.kinds += (name.strip('"') for name in re.findall(_NAME, kinds[1]))
            line = kinds[2]
        if line:
            block.clauses.append(line)


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """A block is indented by two spaces. A line that is indented further continues the one above."""
    indent, parts = 0, list[str]()
    for line in text.splitlines():
        if not (words := line.strip()) or words.startswith(_IGNORED):
            continue
        own = len(line) - len(line.lstrip())
        if parts and own <= indent + 2:
            yield indent, " ".join(parts)
            parts = []
        indent = indent if parts else own
        parts.append(words)
    if parts:
        yield indent, " ".join(parts)
