"""Runs the converters over one game, and arranges their blocks in Orbat files."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from wcwidth import wcswidth

from orbat.formats.text import tidy
from orbat.formats.xml import number

from ..quoting import format_name, quoted
from .convert_entries import EntryConverter
from .convert_force_minimums import ForceMinimums
from .convert_offers import OfferConverter
from .convert_queries import without_subforces
from .convert_scopes import QueryContext
from .plan_game import GamePlan
from .plan_layout import PlannedBody, PlannedEntry, SourceEntry
from .plan_modules import OutputModule
from .read_nodes import DataFile, DataNode
from .text_lines import wrapped
from .text_statements import ONE_UNIT, BlockText, format_item_table, format_list, undecided_rule
from .write_repeats import ModuleBlock, RepeatHoister, renamings

_MIN_TABLE_ROWS = 3
_MAX_CELL_WIDTH = 60
_MADE_UP_ENDINGS = (' (profile)"', ' (rule)"')


class ModuleWriter:
    """Call `convert_file` for each file, and then `texts`.

    Nothing is formatted until all is converted, since any condition may add a kind to any entry.
    """

    def __init__(self, plan: GamePlan) -> None:
        self._plan, self._entries = plan, EntryConverter(plan)
        self._offers = OfferConverter(self._entries)
        self._force_minimums = ForceMinimums(self._entries)
        self._slots, self._notes = self._entries.slots, self._entries.notes
        self._blocks: dict[PlannedEntry | SourceEntry, BlockText] = {}
        # Each module's `army` block, its `amend Any Force` block, and the notes at its top.
        self._army = defaultdict[OutputModule, BlockText](BlockText)
        self._any_force = defaultdict[OutputModule, BlockText](BlockText)
        self._top_notes = defaultdict[OutputModule, list[str]](list)
        self._hoister = RepeatHoister(plan)
        self._sources = defaultdict[DataFile, list[SourceEntry]](list)
        for source in plan.layout.sources.values():
            self._sources[source.node.file].append(source)

    def convert_file(self, file: DataFile) -> None:
        for source in self._sources[file]:
            for home in (entry.home for entry in source.entries if isinstance(entry.home, PlannedBody)):
                self._offers.block(home)
            self._blocks[source], own = self._entries.blocks(source)
            self._blocks.update(zip(source.entries, own, strict=True))

    def _convert_the_rest(self) -> None:
        plan = self._plan
        for body in plan.layout.bodies:
            self._offers.block(body)
        for body in plan.layout.roots:
            self._offer_root_entries(body)
        for module in plan.modules.shared.values():
            self._convert_top_level(module)
        for file in plan.game.files:
            self._notes.keep_unlinked_text(file.root)
        for node, what in plan.log.find_overlooked(plan.game.nodes):
            for block in self._blocks_affected_by(node):
                block.clauses.append(undecided_rule(what))

    def _offer_root_entries(self, body: PlannedBody) -> None:
        army, any_force = self._army[body.module], self._any_force[body.module]
        (army if body.is_army else any_force).add(self._offers.block(body))
        roots = [each.entry for each in body.top.all_members() if each.entry.is_root]
        any_force.clauses[:0] = self._slots.offers_by_name(roots, body.module)
        any_force.clauses += self._force_minimums.rules(body)
        # Orbat lets an army take any unit that has a category, but in BattleScribe only a force can.
        headings = self._slots.heading_category
        names = [headings[each].name for each in roots if each in headings]
        names += [each.name for each in roots if each not in headings and self._has_category(each)]
        if names:
            army.clauses.append(format_list("may not take", map(format_name, dict.fromkeys(names))))

    def _has_category(self, entry: PlannedEntry) -> bool:
        return entry.sort == "unit" and any(each.startswith("in ") for each in self._blocks[entry].clauses)

    def _convert_top_level(self, module: OutputModule) -> None:
        """Converts what a file says outside its entries. Notes go at its top, and rules on its forces."""
        plan, root, any_force = self._plan, module.file.root, self._any_force[module]
        at = QueryContext(plan, module, plan.nesting.forces)
        for category in root.all("categoryEntry"):
            any_force.clauses += self._slots.rules(category, at)
            self._notes.add(block := BlockText(), category, at)
            any_force.clauses += block.clauses
            self._top_notes[module] += block.notes
        for link in root.all("catalogueLink"):
            if link not in plan.game.linked_files(module.file):
                plan.log.broken(link, "a link to a catalogue that is not among the files")
                # The missing catalogue could have asked anything of an army.
                what = f"a link to {link.name or link.get('targetId')}, which was not imported with it"
                any_force.clauses.append(undecided_rule(what))
        for cost in (each for each in module.file.nodes if each.tag == "cost"):
            if cost.get("typeId") not in plan.currencies and number(cost.get("value", "0")) != 0:
                plan.log.broken(cost, f"a cost of {cost.get('value')} in a cost type that does not exist")
        block = BlockText()
        for node in (root, *root.all("costType")):
            self._notes.add(block, node, at)
        any_force.clauses += block.clauses
        any_force.body_kinds += block.body_kinds
        self._top_notes[module] += block.notes

    def _blocks_affected_by(self, node: DataNode) -> list[BlockText]:
        """The blocks of the picks whose price or legality could depend on a node that was overlooked."""
        nesting, around = self._plan.nesting, list(node.upwards())
        if node.is_in_info:
            return []
        entries = next(filter(None, map(nesting.by_node.get, around)), 0)
        if node.is_minimum:
            # A minimum binds even where its entry is not taken.
            entries |= nesting.parents(entries & nesting.selections)
        # All catalogues share the forces, so a catalogue must amend them in its own file.
        is_own = not entries & nesting.forces or any(each.tag.startswith("force") for each in around)
        if entries and is_own:
            return [self._blocks[entry] for entry in nesting.each(entries)]
        return [self._any_force[self._plan.modules.shared[node.file]]]

    def _statements(self) -> set[str]:
        """All that has been converted, except for the kinds that entries are given."""
        texts = (block for kinds in self._notes.text_kinds.values() for block in kinds.values())
        offers = map(self._offers.block, self._plan.layout.bodies)
        found = set(chain(*self._slots.army_rules.values(), *self._top_notes.values()))
        for block in chain(
            self._blocks.values(), offers, texts, self._any_force.values(), self._army.values()
        ):
            found.update([block.cost], block.profile, block.clauses, block.notes)
        return found

    def _complete_blocks(self) -> None:
        """Adds to each block its offers, and the kinds that were made while other blocks were converted."""
        for entry in self._plan.layout.entries:
            self._blocks[entry] = self._whole_block(entry)
        for source in (each for each in self._plan.layout.sources.values() if each.kind):
            self._blocks[source].add(self._offers.block(source.body))
            if source in self._plan.one_unit_sources:
                self._blocks[source].clauses.insert(0, ONE_UNIT)

    def _hoist_repeats(self) -> None:
        layout, hoister = self._plan.layout, self._hoister
        blocks = [(entry.module, self._blocks[entry]) for entry in layout.entries]
        for source in (each for each in layout.sources.values() if each.kind):
            blocks.append(kind := (source.module, self._blocks[source]))
            entries = [(entry.module, self._blocks[entry]) for entry in source.entries]
            hoister.into_common_kind(kind, entries, format_name(source.kind))
        offering = (body for body in layout.shared_bodies.values() if not self._offers.simple_opening(body))
        blocks += [(body.module, self._offers.block(body)) for body in offering]
        self._inline_own_texts(blocks)
        hoister.into_new_kinds(blocks)
        # Where both an entry and its kind change the name, a further kind would upset their order.
        after_kind = (it for it in layout.entries if it.source.kind and renamings(self._blocks[it.source]))
        fixed = {id(self._blocks[entry]) for entry in after_kind}
        hoister.renamings_into_kinds(each for each in blocks if id(each[1]) not in fixed)
        hoister.into_defines([*blocks, *self._any_force.items()])

    def _inline_own_texts(self, blocks: list[ModuleBlock]) -> None:
        """Text that only one entry links to is written there, unless a house rule could know its name."""
        layout, text_kinds = self._plan.layout, self._notes.text_kinds
        homes = {
            (module, kind): block for module, kinds in text_kinds.items() for kind, block in kinds.items()
        }
        users = (*(block for _, block in blocks), *homes.values(), *self._any_force.values())
        uses = Counter(kind for block in users for kind in set(block.body_kinds))
        for source in layout.sources.values():
            block = self._blocks[source if source.kind else source.entries[0]]
            for kind in [each for each in dict.fromkeys(block.body_kinds) if uses[each] == 1]:
                module = next((each for each in source.module.visible if (each, kind) in homes), None)
                if module and kind.endswith(_MADE_UP_ENDINGS) and homes[module, kind].is_only_notes:
                    block.notes += text_kinds[module].pop(kind).notes
                    block.body_kinds = [each for each in block.body_kinds if each != kind]

    def texts(self) -> dict[OutputModule, str]:
        self._convert_the_rest()
        self._plan.drop_unused_kinds(self._statements())
        self._complete_blocks()
        if self._plan.simplifier.is_on:
            self._hoist_repeats()
        layout, sections = self._plan.layout, defaultdict[OutputModule, list[str]](list)
        kinds_left = {source: None for source in layout.sources.values() if source.kind}
        at_top = [entry for entry in layout.entries if isinstance(entry.home, OutputModule)]
        for entry in sorted(at_top, key=lambda each: (not each.is_force, not each.is_root)):
            # The kind has most of what there is to say of the entry, so it stands beside it if it can.
            if entry.source in kinds_left and entry.source.module is entry.module:
                del kinds_left[entry.source]
                sections[entry.module].append(self._format_source_kind(entry.source))
            sections[entry.module].append(self._format_entry(entry))
        for body in layout.shared_bodies.values():
            sections[body.module].append(self._format_shared_group(body))
        for source in kinds_left:
            sections[source.module].append(self._format_source_kind(source))
        for module, defines in self._hoister.defines.items():
            sections[module] += [wrapped(f"define {name}: {defines[name]}") for name in sorted(defines)]
        for module, kinds in (*self._hoister.kinds.items(), *self._notes.text_kinds.items()):
            sections[module] += [kinds[kind].format(f"kind {kind}") for kind in sorted(kinds)]
        return {
            module: "\n\n".join(filter(None, [*self._format_preamble(module), *sections[module]])) + "\n"
            for module in self._plan.modules.all
        }

    def _format_preamble(self, module: OutputModule) -> Iterator[str]:
        """The paragraphs before the entries. Some of them may be empty."""
        plan, file, is_system = self._plan, module.file, module is self._plan.modules.system
        revision = f", revision {revision}" if (revision := file.root.get("revision")) else ""
        yield f"# Imported from {tidy(file.file_name + revision)}. House rules belong in a variant."
        indirect = {each for used in module.uses for each in used.visible if each is not used}
        uses = [f"use {quoted(each.slug)}" for each in module.uses if each not in indirect]
        yield "\n".join([f"rulebook {quoted(file.title)}", *uses] if module.is_rulebook else uses)

        declared: dict[str, list[str]] = {"stat": [], "category": [], "kind": []}
        if is_system:
            declared["stat"] += map(format_name, self._notes.stats.values())
            declared["kind"].append(plan.any_force)
        for category in (each for each in plan.categories.values() if each.module is module):
            declared["category" if category.takes_points else "kind"].append(format_name(category.name))
        declared["kind"] += plan.added_kinds[module]
        lists = (format_list(keyword, names) for keyword, names in declared.items() if names)
        yield "\n".join([*(plan.currency_plan.declarations() if is_system else ()), *lists])

        yield from (f"kind {kind}\n  {ONE_UNIT}" for kind in plan.one_unit_kinds[module])

        if is_system and plan.subforce_filter:
            yield (
                "# The picks of this force, less those of the forces inside it.\n"
                f"define {plan.subforce_filter}(picks): {without_subforces('picks', 'force')}"
            )
        yield "\n".join(dict.fromkeys([*self._slots.army_rules[module], *self._top_notes[module]]))
        army, any_force = self._army[module], self._any_force[module]
        if module in plan.force_kinds:
            any_force.kinds.append(plan.force_kinds[module])
        for heading, block in (("army", army), (f"amend {plan.any_force}", any_force)):
            block.body_kinds, block.kinds = [*block.kinds, *block.body_kinds], []
            yield block.format(heading) if any(block.lists) else ""

    def _whole_block(self, entry: PlannedEntry) -> BlockText:
        block, home, source = BlockText(), entry.home, entry.source
        if isinstance(home, PlannedBody) and home.shared_in:
            block.kinds.append(format_name(home.kind))
        if entry.is_force:
            block.kinds.append(self._plan.any_force)
        if source.kind:
            block.kinds.append(format_name(source.kind))
        block.add(self._blocks[entry]).kinds += entry.added_kinds
        offers = BlockText()
        for body in _bodies_written_in(entry):
            offers.add(self._offers.block(body))
        block.body_kinds[:0], offers.kinds = offers.kinds, []
        return block.add(offers)

    def _format_entry(self, entry: PlannedEntry) -> str:
        inner = (text for body in _bodies_written_in(entry) for text in self._format_declared(body))
        return self._blocks[entry].format(f"{entry.sort} {format_name(entry.name)}", inner)

    def _format_source_kind(self, source: SourceEntry) -> str:
        heading = f"kind {format_name(source.kind)}"
        return self._blocks[source].format(heading, self._format_declared(source.body))

    def _format_declared(self, body: PlannedBody) -> Iterator[str]:
        """The entries that are declared in a body. Items that have no more than a price go in tables."""
        tables = defaultdict[tuple[str, ...], dict[PlannedEntry, str]](dict)
        for entry in body.declared:
            if entry.sort == "item" and not entry.source.kind and _fits_in_cell(entry.name):
                block = self._blocks[entry]
                price = block.cost.removesuffix(" points").removesuffix(" point") or "free"
                is_bare = not any(block.lists[1:]) and not any(each.declared for each in entry.bodies)
                if is_bare and (price == "free" or price.replace(".", "").isdecimal()):
                    tables[tuple(block.kinds)][entry] = price
        in_tables: set[PlannedEntry] = set()
        for kinds, rows in tables.items():
            if len(rows) >= _MIN_TABLE_ROWS:
                in_tables.update(rows)
                yield format_item_table(kinds, ((entry.name, price) for entry, price in rows.items()))
        yield from (self._format_entry(each) for each in body.declared if each not in in_tables)

    def _format_shared_group(self, body: PlannedBody) -> str:
        kind, inner = f"kind {format_name(body.kind)}", self._format_declared(body)
        if self._offers.simple_opening(body):
            return BlockText().format(kind, inner)
        heading = f"kind {format_name(self._offers.offering_kind(body))}"
        offering = self._offers.block(body).format(heading, inner)
        return f"{kind}\n{offering}" if body.declared else offering

    def declarer_of(self, entry: PlannedEntry) -> str:
        """The name of the entry or kind in whose block an entry is declared. Empty at the top of a file."""
        if not isinstance(home := entry.home, PlannedBody):
            return ""
        if home.shared_in:
            return home.kind if self._offers.simple_opening(home) else self._offers.offering_kind(home)
        return home.owners[0].name if len(home.owners) == 1 else home.owners[0].source.kind


def _bodies_written_in(entry: PlannedEntry) -> list[PlannedBody]:
    return [body for body in entry.bodies if not (entry.source.kind and body is entry.source.body)]


def _fits_in_cell(text: str) -> bool:
    is_plain = text[0].isalnum() and set(text).isdisjoint('|#"“”„\\')
    return is_plain and 0 < wcswidth(text) <= _MAX_CELL_WIDTH
