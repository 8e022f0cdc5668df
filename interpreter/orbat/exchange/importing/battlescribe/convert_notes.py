"""Converts what a player reads: profiles, rules text, messages, and modifiers of what is shown.

Every entry, group and category passes through here, so this is also where anything unknown on it is reported.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

from orbat.base.numbers import format_number
from orbat.base.text import fold
from orbat.formats.text import tidy
from orbat.formats.xml import number

from ..quoting import format_name, quoted
from .conversion_log import UnconvertibleError
from .convert_constraints import association_as_rule
from .convert_modifiers import Modified, effect_of, effects_on, modified_amount
from .convert_queries import QueryContext
from .plan_game import GamePlan
from .plan_modules import OutputModule
from .read_nodes import INFOS, INFOS_AND_LINKS, DataNode, Nodes, is_id
from .text_amounts import format_amount
from .text_conditions import format_test, format_when, negated
from .text_statements import BlockText, format_say, undecided_rule

_MAX_STAT_LENGTH = 40
_MAX_TITLE_LENGTH = 60
_MAX_INFO_DEPTH = 8
_NUMBER = re.compile(r"-?[0-9]{1,6}(\.[0-9]{1,4})?")
_MESSAGE_KEYWORDS = {"error": "rule", "warning": "advice"}
_TEXT_FIELDS = ("name", "annotation", "description", "page", "readme", "info")
_DEFAULT_FIELDS = ("defaultAmount", "defaultSelectionEntryId")
_VERBS = {
    "set": "is",
    "increment": "rises by",
    "decrement": "falls by",
    "append": "gains",
    "prepend": "gains",
}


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
        self._stat_names = {node.id: node.name for node in plan.game.all("characteristicType")}

    def add(self, block: BlockText, node: DataNode, at: QueryContext, *, with_profile: bool = False) -> None:
        is_entry = node.tag in ("selectionEntry", "entryLink") and not at.is_holder
        for unknown in node.unknown_children():
            if unknown.tag == "association" and is_entry:
                block.clauses += self._log.attempt(partial(association_as_rule, unknown, at))
            else:
                self._add_unconverted(block, unknown, f"the element {unknown.tag}")
        for modifier in node.modifiers():
            field = modifier.get("field", "")
            is_of_profile = field in self._stat_names or ".profiles" in f".{modifier.get('affects')}"
            if field in _MESSAGE_KEYWORDS:
                block.clauses += self._log.attempt(partial(_message_rule, modifier, at))
            elif is_of_profile or field in _TEXT_FIELDS or field in _DEFAULT_FIELDS or node.tag == "costType":
                block.notes += self._describe(modifier, "", at)
            elif field in ("hidden", "category", *self._plan.currencies):
                continue
            elif is_id(field) or field in self._constraint_ids:
                # The log takes this back if the modifier is converted together with its constraint.
                self._log.broken(modifier, "a modifier of something that is not there")
            else:
                self._add_unconverted(block, modifier, f"a modifier of {field or 'nothing'}")
        for info in node.all(*INFOS_AND_LINKS):
            if not info.shared:
                self._add_info(block, info, at, with_profile, ())

    def keep_unlinked_text(self, root: DataNode) -> None:
        for info in root.all(*INFOS):
            if info.shared and info not in self._used_as_profile:
                self._text_kind(info, ())

    def _add_unconverted(self, block: BlockText, node: DataNode, what: str) -> None:
        self._log.missed(node, what)
        block.clauses.append(undecided_rule(what))

    def _add_info(
        self, block: BlockText, node: DataNode, at: QueryContext, with_profile: bool, trail: Nodes
    ) -> None:
        """Adds a rule's text, a profile, a group of those, or a link to one."""
        info = self._plan.game.target(node) if node.tag == "infoLink" else node
        if info is None or info in trail or len(trail) > _MAX_INFO_DEPTH:
            self._log.broken(node, "a link to a rule or a profile that does not exist, or to itself")
        elif with_profile and not block.profile and _is_stat_line(info) and not node.flag("hidden"):
            self._used_as_profile.add(info)
            self._add_profile(block, info, [(info, at)] if info is node else [(info, at), (node, at)])
        elif info is node:
            self._add_text(block, info, at, trail)
        else:
            block.body_kinds.append(self._text_kind(info, trail))
            for modifier in node.modifiers():
                block.notes += self._describe(modifier, info.name, at)

    def _text_kind(self, info: DataNode, trail: Nodes) -> str:
        if info not in self._kind_by_info:
            module, block = self._plan.modules.shared[info.file], BlockText()
            self._add_text(block, info, self._any_pick(module), trail)
            qualifier = "profile" if info.tag == "profile" else "rule"
            kind = format_name(self._plan.names.name_kind(info.name, module, qualifier))
            self._kind_by_info[info], self.text_kinds[module][kind] = kind, block
        return self._kind_by_info[info]

    def _add_text(self, block: BlockText, info: DataNode, at: QueryContext, trail: Nodes) -> None:
        values = [each for each in info.all("characteristic") if each.text]
        parts = [each.text if len(values) == 1 else f"{each.name} {each.text}" for each in values]
        text = "; ".join([*parts, *(each.text for each in info.all("description") if each.text)])
        if text or info.tag != "infoGroup":
            block.notes.append(f"note {quoted(f'{info.name}: {text}' if text else info.name)}")
        for modifier in info.modifiers():
            block.notes += self._describe(modifier, info.name, at)
        for inner in info.all(*INFOS_AND_LINKS):
            self._add_info(block, inner, at, False, (*trail, info))

    def _add_profile(self, block: BlockText, info: DataNode, modified: Modified) -> None:
        """Arithmetic on a numeric stat becomes a `set` clause, and any other modifier a note."""
        values, set_clauses, converted = [], [], set()
        for each in info.all("characteristic"):
            name = f"{tidy(each.name)} (stat)" if fold(each.name) in self._currencies else tidy(each.name)
            stat, text = format_name(self.stats.setdefault(fold(name), name)), tidy(each.text)
            if fold(text):
                values.append(f"{stat} {text if _NUMBER.fullmatch(text) else quoted(text)}")
            field = each.get("typeId", "")
            modifiers = [modifier for node, _ in modified for modifier in node.modifiers_on(field)]
            if modifiers and _NUMBER.fullmatch(text) and all(map(_is_arithmetic, modifiers)):
                base = number(text) or 0
                try:
                    amount = format_amount(modified_amount(base, effects_on(modified, field)))
                except UnconvertibleError:
                    continue
                if amount != format_number(base):
                    set_clauses.append(f"set {stat}: {amount}")
                converted.update(modifiers)
        block.profile.append("\n".join([f"profile {', '.join(values)}", *set_clauses]))
        for node, at in modified:
            for modifier in (each for each in node.modifiers() if each not in converted):
                block.notes += self._describe(modifier, info.name, at)

    def _describe(self, modifier: DataNode, subject: str, at: QueryContext) -> list[str]:
        """A note for a modifier of what is shown. No verdict depends on it, so a failure is only logged."""
        field, value = modifier.get("field", ""), modifier.get("value", "")
        try:
            effect = effect_of(modifier, at, is_logged=False)
            times = f", {format_amount(effect.repeats)}" if effect.times else ""
        except UnconvertibleError as error:
            self._log.missed(error.node, error.what)
            return []
        self._log.noted(modifier)
        if field == "hidden":
            text = f"{subject or 'It'} {'does not apply' if modifier.flag('value') else 'applies'}"
        elif field == "info":
            text = value
        else:
            if field == "defaultSelectionEntryId" and (entry := self._plan.game.by_id.get(value)):
                value = entry.name
            field_in_words = re.sub("([A-Z])", r" \1", field.removesuffix("EntryId")).lower()
            what = self._stat_names.get(field) or field_in_words
            what = f"{subject}: {what}" if subject else what[:1].upper() + what[1:]
            verb = _VERBS.get(modifier.get("type", ""), f"({modifier.get('type')} {modifier.get('arg', '')})")
            text = f"{what} {verb} {value}"
        if modifier.is_cross_entry and (targets := modifier.get("affects", "").partition("profiles.")[2]):
            text += f" for {targets}"
        condition = format_when(effect.test).replace('"', "")
        return [] if effect.test is False else [f"note {quoted(f'{text}{times}{condition}.')}"]


def _message_rule(modifier: DataNode, at: QueryContext) -> Iterator[str]:
    """A modifier that adds an error or a warning becomes a rule that its conditions do not hold."""
    text = tidy(modifier.get("value", "")).replace("{this}", "This") or "This is not allowed."
    if (test := effect_of(modifier, at).applies) is not False:
        title = text if len(text) <= _MAX_TITLE_LENGTH else text[:_MAX_TITLE_LENGTH].rpartition(" ")[0] + "…"
        rule = f"{_MESSAGE_KEYWORDS[modifier.get('field', '')]} {quoted(title)}: {format_test(negated(test))}"
        yield rule if title == text else rule + format_say(text)


def _is_stat_line(info: DataNode) -> bool:
    """Whether a profile is a row of short values. The data also uses profiles for paragraphs of text."""
    values = info.all("characteristic")
    names = {fold(each.name) for each in values}
    return (
        len(names) == len(values) > 1
        and "" not in names
        and any(each.text for each in values)
        and all(len(each.text) <= _MAX_STAT_LENGTH for each in values)
        and not info.flag("hidden")
    )


def _is_arithmetic(modifier: DataNode) -> bool:
    is_simple = modifier.get("type") in ("set", "increment", "decrement") and not modifier.is_cross_entry
    return is_simple and bool(_NUMBER.fullmatch(modifier.get("value", "")))
