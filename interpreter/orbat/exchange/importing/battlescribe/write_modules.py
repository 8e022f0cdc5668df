"""Lays out the files of one game, as `orbat fmt` would."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from wcwidth import wcswidth

from orbat.base.spans import Source, Span
from orbat.exchange.importing.battlescribe.conversion_log import undecided
from orbat.exchange.importing.battlescribe.convert_entries import Entries
from orbat.exchange.importing.battlescribe.convert_offers import Bodies
from orbat.exchange.importing.battlescribe.convert_scopes import Standpoint
from orbat.exchange.importing.battlescribe.plan_game import Vocabulary
from orbat.exchange.importing.battlescribe.plan_modules import Part
from orbat.exchange.importing.battlescribe.plan_types import Body, Entry, Shape
from orbat.exchange.importing.battlescribe.read_nodes import INFOS, File, Node
from orbat.exchange.importing.battlescribe.text_statements import Block
from orbat.exchange.importing.phrases import listing, name, quoted, tidy
from orbat.formats.xml import number
from orbat.model.symbols import POINTS
from orbat.tools.format.tables import aligned

_LEAST_ROWS = 3
_WIDEST_CELL = 60


class Writer:
    """Every block is worked out before any is laid out, since any condition may give an entry a kind."""

    def __init__(self, words: Vocabulary) -> None:
        self._words, self._entries = words, Entries(words)
        self._bodies = Bodies(self._entries)
        self._blocks: dict[Entry | Shape, Block] = {}
        self._forces, self._army, self._top = (defaultdict[Part, Block](Block) for _ in range(3))

    def work_out(self, file: File) -> None:
        """Call it for each file, and then take the `texts`."""
        for shape in self._words.layout.shapes.values():
            if shape.node.file is file:
                for home in (entry.home for entry in shape.entries if isinstance(entry.home, Body)):
                    self._bodies.block(home)
                self._blocks[shape], own = self._entries.blocks(shape)
                self._blocks.update(zip(shape.entries, own, strict=True))

    def _finish(self) -> None:
        words, slots = self._words, self._entries.slots
        for body in words.layout.bodies:
            self._bodies.block(body)
        for body in words.layout.roots:
            (self._army if body.is_army else self._forces)[body.part].add(self._bodies.block(body))
            roots = [each.entry for each in body.top.all_members() if each.entry.is_root]
            self._forces[body.part].clauses[:0] = slots.other_offers(roots, body.part)
            homes = [slots.homes[each].name for each in roots if each in slots.homes]
            homes += [each.name for each in roots if each not in slots.homes and self._has_category(each)]
            self._army[body.part].clauses += [
                listing("may not take", map(name, dict.fromkeys(homes)))
            ] * bool(homes)
        for file, part in words.parts.shared.items():
            forces = Standpoint(words, part, words.reach.forces)
            for node in file.root.all("categoryEntry"):
                self._forces[part].clauses += slots.rules(node, forces)
                remarks = Block()
                self._entries.remarks.add(remarks, node, forces)
                self._forces[part].clauses += remarks.clauses
                self._top[part].notes += remarks.notes
            self._about(part, forces)
        for file in words.game.files:
            self._entries.remarks.unused(file.root)
        for node, what in words.tally.strays(words.game.files):
            for block in self._bearing(node):
                block.clauses.append(undecided(what))

    def _bearing(self, stray: Node) -> list[Block]:
        """The blocks of the picks that it could bind. A least binds even where its entry is not taken."""
        reach, around = self._words.reach, list(stray.upwards())
        if any(each.tag in (*INFOS, "infoLink") for each in around):
            return []
        entries = next(filter(None, map(reach.by_node.get, around)), 0)
        if stray.get("type") == "min":
            entries |= reach.parents(entries & reach.selections)
        # The forces are shared by all catalogues, so each speaks of them in its own file.
        is_own = not entries & reach.forces or any(each.tag.startswith("force") for each in around)
        if entries and is_own:
            return [self._blocks[entry] for entry in reach.each(entries)]
        return [self._forces[self._words.parts.shared[stray.file]]]

    def _has_category(self, entry: Entry) -> bool:
        """Any such unit could stand outside a force, if nothing said otherwise."""
        block = self._blocks[entry]
        return entry.sort == "unit" and any(
            [block.category, *(each.startswith("in ") for each in block.clauses)]
        )

    def _about(self, part: Part, forces: Standpoint) -> None:
        """What a file says of itself. Its rules text stands at the top, and what it links to on forces."""
        root, remarks, words = part.file.root, Block(), self._words
        for link in root.all("catalogueLink"):
            if link not in words.game.linked(part.file):
                words.tally.broken(link, "a link to a catalogue that is not among the files")
                # There is no knowing what it would have asked of an army.
                missing = link.name or link.get("targetId")
                remarks.clauses.append(undecided(f"a link to {missing}, which was not imported with it"))
        for cost in (each for each in part.file.nodes if each.tag == "cost"):
            if cost.get("typeId") not in words.currencies and number(cost.get("value", "0")) != 0:
                words.tally.broken(cost, f"a cost of {cost.get('value')} in a cost type that does not exist")
        for node in (root, *root.all("costType")):
            self._entries.remarks.add(remarks, node, forces)
        self._top[part].notes += remarks.notes
        self._forces[part].texts += remarks.texts
        self._forces[part].clauses += remarks.clauses

    def texts(self) -> dict[Part, str]:
        words = self._words
        self._finish()
        sections = defaultdict[Part, list[str]](list)
        on_top = [entry for entry in words.layout.entries if isinstance(entry.home, Part)]
        for entry in sorted(on_top, key=lambda each: (not each.is_force, not each.is_root)):
            sections[entry.part].append(self._entry(entry))
        for pool in words.layout.pools.values():
            sections[pool.part].append(self._pool(pool))
        for shape in (each for each in words.layout.shapes.values() if each.name):
            block = self._blocks[shape].add(self._bodies.block(shape.body))
            sections[shape.part].append(_laid_out(f"kind {name(shape.name)}", block, self._inner(shape.body)))
        for part, kinds in self._entries.remarks.kinds.items():
            sections[part] += [
                _laid_out(f"kind {kind}", block) for kind, block in sorted(kinds, key=lambda each: each[0])
            ]
        return {
            part: "\n\n".join(filter(None, [*self._opening(part), *sections[part]])) + "\n"
            for part in words.parts.all
        }

    def _opening(self, part: Part) -> Iterator[str]:
        words, file = self._words, part.file
        revision = f", revision {revision}" if (revision := file.root.get("revision")) else ""
        yield f"# Imported from {tidy(file.source + revision)}. House rules belong in a variant."
        indirect = {each for used in part.uses for each in used.sees if each is not used}
        uses = [f"use {quoted(each.slug)}" for each in part.uses if each not in indirect]
        yield "\n".join([*([f"rulebook {quoted(file.title)}"] if part.is_book else []), *uses])
        own = [each for each in words.categories.values() if each.part is part]
        declared = {
            "currency": [name(each) for each in dict.fromkeys(words.currencies.values()) if each != POINTS],
            "stat": list(map(name, self._entries.remarks.stats.values())),
            "category": [name(each.name) for each in own if each.takes_points],
            "kind": [*(name(each.name) for each in own if not each.takes_points), *words.labels[part]],
        }
        if part is words.parts.system:
            declared["kind"].insert(0, words.any_force)
        else:
            del declared["currency"], declared["stat"]
        yield "\n".join(listing(word, names) for word, names in declared.items() if names)
        if part is words.parts.system and words.apart:
            yield (
                "# The picks of a force, less those of the forces inside it.\n"
                f"define {words.apart}(picks, it): picks in it except (picks in (any force in it))"
            )
        yield "\n".join(dict.fromkeys([*self._entries.slots.army_rules[part], *self._top[part].notes]))
        self._forces[part].kinds += [words.armies[part]] if part in words.armies else []
        for heading, block in (("army", self._army[part]), (f"amend {words.any_force}", self._forces[part])):
            block.texts, block.kinds = [*block.kinds, *block.texts], []
            yield _laid_out(heading, block) if any(block.lists) else ""

    def _whole(self, entry: Entry) -> tuple[Block, list[Body]]:
        home, shape = entry.home, entry.shape
        block = Block([name(home.name)] if isinstance(home, Body) and home.pool_in else [])
        block.kinds += [self._words.any_force] * entry.is_force + [name(shape.name)] * bool(shape.name)
        bodies = [body for body in entry.bodies if not (shape.name and body is shape.body)]
        block.add(self._blocks[entry]).kinds += entry.labels
        offered = Block()
        for body in bodies:
            offered.add(self._bodies.block(body))
        block.texts[:0], offered.kinds = offered.kinds, []
        return block.add(offered), bodies

    def _entry(self, entry: Entry) -> str:
        block, bodies = self._whole(entry)
        return _laid_out(
            f"{entry.sort} {name(entry.name)}", block, (text for body in bodies for text in self._inner(body))
        )

    def _inner(self, body: Body) -> Iterator[str]:
        """Items that have no more than a price stand together in a table."""
        tables = defaultdict[tuple[str, ...], dict[Entry, str]](dict)
        for entry in body.declared:
            if entry.sort == "item" and _fits_a_cell(entry.name):
                block, _ = self._whole(entry)
                figure = block.cost.removesuffix(" points").removesuffix(" point") or "free"
                is_bare = not any(block.lists[1:]) and not any(each.declared for each in entry.bodies)
                if (
                    is_bare
                    and not entry.shape.name
                    and (figure == "free" or figure.replace(".", "").isdecimal())
                ):
                    tables[tuple(block.kinds)][entry] = figure
        tables = {kinds: rows for kinds, rows in tables.items() if len(rows) >= _LEAST_ROWS}  # type: ignore[assignment]
        for kinds, rows in tables.items():
            yield _table(
                kinds, [("name", "points"), *((entry.name, figure) for entry, figure in rows.items())]
            )
        yield from (
            self._entry(each) for each in body.declared if not any(each in rows for rows in tables.values())
        )

    def _pool(self, pool: Body) -> str:
        kind = f"kind {name(pool.name)}"
        if self._bodies.simple_bounds(pool):
            return _laid_out(kind, Block(), self._inner(pool))
        allowance = _laid_out(
            f"kind {name(self._bodies.allowance(pool))}", self._bodies.block(pool), self._inner(pool)
        )
        return f"{kind}\n{allowance}" if pool.declared else allowance

    def owner(self, entry: Entry) -> str:
        """The name of the entry or kind in whose block it is declared."""
        if not isinstance(home := entry.home, Body):
            return ""
        if home.pool_in:
            return home.name if self._bodies.simple_bounds(home) else self._bodies.allowance(home)
        return home.users[0].name if len(home.users) == 1 else home.users[0].shape.name


def _laid_out(heading: str, block: Block, inner: Iterable[str] = ()) -> str:
    if block.kinds:
        heading = listing(f"{heading} is", dict.fromkeys(block.kinds))
    lines = [
        *([f"cost {block.cost}"] if block.cost else []),
        *block.profile,
        *([listing("is", dict.fromkeys(block.texts))] if block.texts else []),
        *dict.fromkeys(block.clauses),
        *dict.fromkeys(block.notes),
        *inner,
    ]
    heading += f" in {block.category}" if block.category else ""
    return "\n  ".join([heading, *(line.replace("\n", "\n  ") for line in lines)])


def _fits_a_cell(text: str) -> bool:
    is_plain = text[0].isalnum() and set(text).isdisjoint('|#"“”„\\')
    return is_plain and 0 < wcswidth(text) <= _WIDEST_CELL


def _table(kinds: tuple[str, ...], rows: list[tuple[str, str]]) -> str:
    heading, *lines = (f"| {' | '.join(row)} |" for row in rows)
    spans = [Span(Source("", line), 0, len(line)) for line in (heading, "|-|-|", *lines)]
    opening = listing("table of items is", kinds) if kinds else "table of items"
    return "\n  ".join([opening, *aligned(spans, set())])
