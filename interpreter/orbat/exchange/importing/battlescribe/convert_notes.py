"""Converts what a player reads: profiles, rules text, messages, and modifiers of what is shown.

Every entry, group and category passes through here, so this is also where anything unknown on it is reported.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from orbat.base.numbers import Exact, format_number
from orbat.base.text import fold
from orbat.describe.notes import format_note
from orbat.formats.text import tidy
from orbat.formats.xml import number

from ..quoting import format_name, quoted
from .conversion_log import UnconvertibleError
from .convert_associations import association_as_rule
from .convert_modifiers import Modified, effect_of, effects_on, modified_amount
from .convert_printing import NAME_FIELDS, PrintConverter
from .convert_scopes import QueryContext
from .plan_game import GamePlan
from .plan_modules import OutputModule
from .read_nodes import INFOS, INFOS_AND_LINKS, DataNode, Nodes, is_id, modifiers_of
from .text_amounts import format_amount
from .text_conditions import BoolExpr, all_of, format_test, format_when, negated
from .text_statements import BlockText, format_list, format_say, undecided_rule

# A profile is a row of stats if none of its values is long, or if several are no more than a figure.
_MAX_SHORT_LENGTH = 40
_MAX_FIGURE_LENGTH = 8
_MIN_FIGURES = 3
# A longer value in such a row is prose, and becomes a note.
_MAX_STAT_LENGTH = 80
_MAX_TITLE_LENGTH = 60
_MAX_INFO_DEPTH = 8
_NUMBER = re.compile(r"-?[0-9]{1,6}(\.[0-9]{1,4})?")
_MESSAGE_KEYWORDS = {"error": "rule", "warning": "advice"}
_TEXT_FIELDS = ("description", "page", "readme", "add-info")
_DEFAULT_FIELDS = ("defaultAmount", "defaultSelectionEntryId")


class NoteConverter:
    """Text that entries link to is written once, as a kind with a note. `text_kinds` holds those by name."""

    def __init__(self, plan: GamePlan) -> None:
        self._plan, self._log = plan, plan.log
        self.stats: dict[str, str] = {}
        self.text_kinds = defaultdict[OutputModule, dict[str, BlockText]](dict)
        self._used_as_profile: set[DataNode] = set()
        self._kind_by_info: dict[DataNode, str] = {}
        self._currencies = set(map(fold, plan.currencies.values()))
        self._any_pick = cache(lambda module: QueryContext(plan, module, plan.nesting.selections))
        self._constraint_ids = {node.id for node in plan.game.all("constraint")}
        self._prints = PrintConverter(plan)
        self._is_stat_line, self._title = cache(_is_stat_line), cache(self._title_of)

    def add(self, block: BlockText, node: DataNode, at: QueryContext, *, with_profile: bool = False) -> None:
        is_entry = node.tag in ("selectionEntry", "entryLink") and not at.is_holder
        for unknown in node.unknown_children():
            if unknown.tag == "association" and is_entry:
                block.clauses += self._log.attempt(partial(association_as_rule, unknown, at))
            else:
                self._add_unconverted(block, unknown, f"the element {unknown.tag}")
        is_pick = node.tag.endswith(("Entry", "entryLink", "EntryLink")) and node.tag != "categoryEntry"
        # What a file says outside its entries is put at its top, where there is no pick to test or change.
        printed = block.clauses if node.tag in ("categoryEntry", node.file.root.tag) else block.notes
        for modifier in sorted(node.modifiers(), key=DataNode.rank):
            field = modifier.get("field", "")
            if field in _MESSAGE_KEYWORDS:
                block.clauses += self._log.attempt(partial(_message_rule, modifier, at))
            elif field == "info":
                if effect := self._prints.effect(modifier, at):
                    printed.append(f"note {quoted(_message(modifier))}{format_when(effect.applies)}")
            elif field in self._prints.stat_names or "profiles" in modifier.affects:
                printed += self._prints.of_profiles(modifier, at)
            elif field in NAME_FIELDS and is_pick and not (at.is_holder or modifier.is_cross_entry):
                printed += self._prints.clauses([modifier], "this", at)
            elif field in (*NAME_FIELDS, *_TEXT_FIELDS, *_DEFAULT_FIELDS) or node.tag == "costType":
                self._log.noted(modifier)
            elif field in ("hidden", "category", *self._plan.currencies):
                continue
            elif is_id(field) or field in self._constraint_ids:
                # The log takes this back if the modifier is converted together with its constraint.
                self._log.broken(modifier, "a modifier of something that is not there")
            else:
                self._add_unconverted(block, modifier, f"a modifier of {field or 'nothing'}")
        infos = [info for info in node.all(*INFOS_AND_LINKS) if not info.shared]
        rows = self._stat_lines(infos) if with_profile and not block.profile else {}
        own = _own_row(node, rows)
        for info in infos:
            if info is own:
                has_rivals = sum(each.get("typeId") == rows[own].get("typeId") for each in rows.values()) > 1
                self._add_profile(block, rows[own], own, at, is_named=has_rivals)
            else:
                self._add_info(block, printed, info, at, ())

    def keep_unlinked_text(self, root: DataNode) -> None:
        for info in root.all(*INFOS):
            if info.shared and info not in self._used_as_profile:
                self._text_kind(info, ())

    def _add_unconverted(self, block: BlockText, node: DataNode, what: str) -> None:
        self._log.missed(node, what)
        block.clauses.append(undecided_rule(what))

    def _target(self, node: DataNode) -> DataNode | None:
        return self._plan.game.target(node) if node.tag == "infoLink" else node

    def _stat_lines(self, nodes: list[DataNode]) -> dict[DataNode, DataNode]:
        """The profiles, or links to them, that could be an entry's `profile`, each with its target."""
        targets = {node: self._target(node) for node in nodes if not node.flag("hidden")}
        return {node: info for node, info in targets.items() if info and self._is_stat_line(info)}

    def _add_info(
        self,
        block: BlockText,
        printed: list[str],
        node: DataNode,
        at: QueryContext,
        trail: Nodes,
        around: BoolExpr = True,
    ) -> None:
        """Adds a rule's text, a profile, a group of those, or a link to one.

        Clauses with a condition go to `printed`. `around` is when the groups that it is in are shown.
        """
        info = self._target(node)
        if info is None or info in trail or len(trail) > _MAX_INFO_DEPTH:
            self._log.broken(node, "a link to a rule or a profile that does not exist, or to itself")
        elif info is node or (node.modifiers_on("hidden") and info.flag("hidden")):
            self._add_text(
                block, printed, [(each, at) for each in dict.fromkeys((info, node))], trail, around
            )
        else:
            shown, title = all_of(around, self._prints.shown([(node, at)])), self._title(info)
            renamed, others = self._prints.with_fixed_changes(title, _name_modifiers(node))
            others += (each for each in node.modifiers() if each.get("field") not in NAME_FIELDS)
            changes = list(self._prints.clauses(others, quoted(title), at, is_text=len(_values(info)) < 2))
            kind = self._text_kind(info, trail)
            if shown is False:
                return
            block.body_kinds.append(kind)
            if renamed != title:
                printed.append(f"print {quoted(title)} as {quoted(renamed)}")
            printed += changes
            if shown is not True:
                printed += (
                    f"hide {quoted(each)}{format_when(negated(shown))}" for each in self._titles(info, ())
                )

    def _title_of(self, info: DataNode) -> str:
        return self._prints.with_fixed_changes(info.name, _name_modifiers(info))[0]

    def _titles(self, info: DataNode, trail: Nodes) -> Iterator[str]:
        """Those of the notes that a rule, a profile or a group of them becomes."""
        if info.tag != "infoGroup":
            yield self._title(info)
        for inner in filter(None, map(self._target, info.all(*INFOS_AND_LINKS))):
            if inner not in trail and len(trail) < _MAX_INFO_DEPTH:
                yield from self._titles(inner, (*trail, info))

    def _text_kind(self, info: DataNode, trail: Nodes) -> str:
        if info not in self._kind_by_info:
            module, block = self._plan.modules.shared[info.file], BlockText()
            self._add_text(block, block.notes, [(info, self._any_pick(module))], trail, True)
            qualifier = "profile" if info.tag == "profile" else "rule"
            kind = format_name(self._plan.names.name_kind(info.name, module, qualifier))
            self._kind_by_info[info], self.text_kinds[module][kind] = kind, block
        return self._kind_by_info[info]

    def _add_text(
        self, block: BlockText, printed: list[str], modified: Modified, trail: Nodes, around: BoolExpr
    ) -> None:
        """`modified` is the rule, profile or group, and then any link to it."""
        info, at = modified[0]
        shown = all_of(around, self._prints.shown(modified))
        modifiers = modifiers_of(node for node, _ in modified)
        names = [each for each in modifiers if each.get("field") in NAME_FIELDS]
        title, others = self._prints.with_fixed_changes(info.name, names)
        others += (each for each in modifiers if each not in names)
        values = _values(info)
        changes = list(self._prints.clauses(others, quoted(title), at, is_text=len(values) < 2))
        if shown is not False and (values or info.tag != "infoGroup"):
            note = f"note {quoted(format_note(title, values))}{format_when(shown)}"
            (block.notes if shown is True else printed).append(note)
            printed += changes
        for inner in info.all(*INFOS_AND_LINKS):
            self._add_info(block, printed, inner, at, (*trail, info), shown)

    def _add_profile(
        self, block: BlockText, info: DataNode, node: DataNode, at: QueryContext, is_named: bool
    ) -> None:
        """`node` is the profile, or the link to it. With `is_named`, its row needs the profile's own name.

        Arithmetic on a numeric stat becomes a `set` clause, so that rules can read the result.
        """
        self._used_as_profile.add(info)
        modified = [(each, at) for each in dict.fromkeys((info, node))]
        modifiers = modifiers_of(each for each, _ in modified)
        names = [each for each in modifiers if each.get("field") in NAME_FIELDS]
        title, others = self._prints.with_fixed_changes(info.name, names)
        values, set_clauses = [], []
        for each in info.all("characteristic"):
            name = f"{tidy(each.name)} (stat)" if fold(each.name) in self._currencies else tidy(each.name)
            field = each.get("typeId", "")
            on_it = [modifier for modifier in modifiers if modifier.get("field") == field]
            text, rest = self._prints.with_fixed_changes(each.text, on_it)
            if len(text) > _MAX_STAT_LENGTH:
                block.notes.append(f"note {quoted(f'{title}: {text}')}")
                block.notes += self._prints.clauses(rest, quoted(title), at, is_text=True)
                continue
            stat = format_name(self.stats.setdefault(fold(name), name))
            if rest and _NUMBER.fullmatch(each.text) and all(map(_is_arithmetic, on_it)):
                with suppress(UnconvertibleError):
                    amount = modified_amount(number(each.text) or 0, effects_on(modified, field))
                    if isinstance(amount, Exact):
                        text = format_number(amount)
                    else:
                        set_clauses.append(f"set {stat}: {format_amount(amount)}")
                    rest = []
            if fold(text):
                values.append(f"{stat} {text if _NUMBER.fullmatch(text) else quoted(text)}")
            others += rest
        if values:
            block.profile.append("\n".join([format_list("profile", values), *set_clauses]))
        fields = {*NAME_FIELDS, *(each.get("typeId") for each in info.all("characteristic"))}
        others += (each for each in modifiers if each.get("field") not in fields)
        if is_named:
            block.notes.append(f"print profile as {quoted(title)}")
        block.notes += self._prints.clauses(others, "profile", at)
        if (shown := self._prints.shown(modified)) is not True:
            block.notes.append(f"hide profile{format_when(negated(shown))}")


def _own_row(entry: DataNode, rows: dict[DataNode, DataNode]) -> DataNode | None:
    """The one that becomes the entry's `profile`, and so the only one that a rule can read.

    It is of the type of the row with the entry's name, or else of the first. Of a weapon that can both strike
    and shoot, it is the one that starts with a figure, which is its range.
    """
    by_name = sorted(rows, key=lambda each: fold(each.name) != fold(entry.name))
    alike = [each for each in by_name if rows[each].get("typeId") == rows[by_name[0]].get("typeId")]
    is_item = entry.entry_type == "upgrade"
    with_figure = (
        each for each in alike if is_item and rows[each].all("characteristic")[0].text[:1].isdigit()
    )
    return next(with_figure, next(iter(alike), None))


def _name_modifiers(node: DataNode) -> list[DataNode]:
    return [each for each in node.modifiers() if each.get("field") in NAME_FIELDS]


def _values(info: DataNode) -> list[tuple[str, str]]:
    """The name and the text of each part of a rule or a profile that is not empty."""
    parts = info.all("characteristic", "description")
    return [(each.name or "Description", each.text) for each in parts if each.text]


def _message(modifier: DataNode) -> str:
    return tidy(modifier.get("value", "")).replace("{this}", "This")


def _message_rule(modifier: DataNode, at: QueryContext) -> Iterator[str]:
    """A modifier that adds an error or a warning becomes a rule that its conditions do not hold."""
    text = _message(modifier) or "This is not allowed."
    if (test := effect_of(modifier, at).applies) is not False:
        title = text if len(text) <= _MAX_TITLE_LENGTH else text[:_MAX_TITLE_LENGTH].rpartition(" ")[0] + "…"
        rule = f"{_MESSAGE_KEYWORDS[modifier.get('field', '')]} {quoted(title)}: {format_test(negated(test))}"
        yield rule if title == text else rule + format_say(text)


def _is_stat_line(info: DataNode) -> bool:
    """Whether a profile is a row of short values. The data also uses profiles for paragraphs of text."""
    values = info.all("characteristic")
    names = {fold(each.name) for each in values}
    lengths = [len(each.text) for each in values]
    figures = sum(0 < length <= _MAX_FIGURE_LENGTH for length in lengths)
    return (
        len(names) == len(values) > 1
        and "" not in names
        and any(each.text for each in values)
        and (max(lengths) <= _MAX_SHORT_LENGTH or figures >= _MIN_FIGURES)
        and not info.flag("hidden")
    )


def _is_arithmetic(modifier: DataNode) -> bool:
    is_simple = modifier.get("type") in ("set", "increment", "decrement") and not modifier.is_cross_entry
    return is_simple and bool(_NUMBER.fullmatch(modifier.get("value", "")))
