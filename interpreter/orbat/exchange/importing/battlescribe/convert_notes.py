"""What a player reads: profiles, rules text, messages, and modifiers that change only what is shown."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from orbat.base.numbers import format_number
from orbat.base.text import fold
from orbat.exchange.importing.battlescribe import associations, convert_modifiers
from orbat.exchange.importing.battlescribe.categories import is_remote
from orbat.exchange.importing.battlescribe.conversion_log import Unconvertible, undecided
from orbat.exchange.importing.battlescribe.convert_scopes import Standpoint
from orbat.exchange.importing.battlescribe.plan_game import Vocabulary
from orbat.exchange.importing.battlescribe.plan_modules import Part
from orbat.exchange.importing.battlescribe.read_nodes import INFOS, Node, is_id
from orbat.exchange.importing.battlescribe.text_statements import Block
from orbat.exchange.importing.phrases import figure, name, negated, quoted, said, tidy, when
from orbat.formats.xml import number

_LONGEST_STAT = 40
_LONGEST_TITLE = 60
_NUMBER = re.compile(r"-?[0-9]{1,6}(\.[0-9]{1,4})?")
_MESSAGES = {"error": "rule", "warning": "advice"}
_SHOWN = (
    "name",
    "annotation",
    "description",
    "page",
    "readme",
    "info",
    "defaultAmount",
    "defaultSelectionEntryId",
)
_VERBS = {
    "set": "is",
    "increment": "rises by",
    "decrement": "falls by",
    "append": "gains",
    "prepend": "gains",
}


class Remarks:
    """`kinds` are the shared texts of each part, each written once as a kind with a note."""

    def __init__(self, words: Vocabulary) -> None:
        self._words, self._tally = words, words.tally
        self.stats: dict[str, str] = {}
        self.kinds = defaultdict[Part, list[tuple[str, Block]]](list)
        self._in_profiles: set[Node] = set()
        self._kinds: dict[Node, str] = {}
        self._currencies = set(map(fold, words.currencies.values()))
        self._anywhere = cache(lambda part: Standpoint(words, part, words.reach.selections))
        nodes = [node for file in words.game.files for node in file.nodes]
        self._limits = {node.id for node in nodes if node.tag == "constraint"}
        self._fields = {node.id: node.name for node in nodes if node.tag == "characteristicType"}

    def add(self, block: Block, node: Node, at: Standpoint, *, has_stats: bool = False) -> None:
        """All that the node has to say to a reader, and what in it is unknown."""
        is_entry = node.tag in ("selectionEntry", "entryLink") and not at.is_holder
        for unknown in node.unknown():
            if unknown.tag == "association" and is_entry:
                block.clauses += self._tally.attempt(lambda: associations.rule(unknown, at))  # noqa: B023
                continue
            self._tally.missed(unknown, what := f"the element {unknown.tag}")
            block.clauses.append(undecided(what))
        for modifier in node.modifiers():
            field = modifier.get("field", "")
            if field in _MESSAGES:
                block.clauses += self._tally.attempt(lambda: self._message(modifier, at))  # noqa: B023
            elif (
                field in _SHOWN
                or node.tag == "costType"
                or field in self._fields
                or ".profiles" in f".{modifier.get('affects')}"
            ):
                block.notes += self._changed(modifier, "", at)
            elif field in ("hidden", "category", *self._words.currencies):
                continue
            elif is_id(field) or field in self._limits:
                self._tally.broken(modifier, "a modifier of something that is not there")
            else:
                self._tally.missed(modifier, what := f"a modifier of {field or 'nothing'}")
                block.clauses.append(undecided(what))
        for info in node.all(*INFOS, "infoLink"):
            if not info.shared:
                self._info(block, info, at, has_stats, ())

    def unused(self, root: Node) -> None:
        """Shared texts that nothing links to are kept too."""
        for info in root.all(*INFOS):
            if info.shared and info not in self._in_profiles:
                self._kind(info, ())

    def _message(self, modifier: Node, at: Standpoint) -> Iterator[str]:
        text = tidy(modifier.get("value", "")).replace("{this}", "This") or "This is not allowed."
        if (test := convert_modifiers.effect(modifier, at).applies) is not False:
            title = text if len(text) <= _LONGEST_TITLE else text[:_LONGEST_TITLE].rpartition(" ")[0] + "…"
            rule = f"{_MESSAGES[modifier.get('field', '')]} {quoted(title)}: {said(negated(test))}"
            yield rule + (f"\n  say {quoted(text)}" if title != text else "")

    def _info(
        self, block: Block, node: Node, at: Standpoint, has_stats: bool, trail: tuple[Node, ...]
    ) -> None:
        info = self._words.game.target(node) if node.tag == "infoLink" else node
        if info is None or info in trail or len(trail) > 8:
            self._tally.broken(node, "a link to a rule or a profile that does not exist, or to itself")
            return
        links = [node] if info is not node else []
        if has_stats and not block.profile and self._is_stats(info) and not node.flag("hidden"):
            self._in_profiles.add(info)
            self._profile(block, info, [(each, at) for each in (info, *links)])
            return
        if links:
            block.texts.append(self._kind(info, trail))
        else:
            self._text(block, info, at, trail)
        for modifier in (each for link in links for each in link.modifiers()):
            block.notes += self._changed(modifier, info.name, at)

    def _kind(self, info: Node, trail: tuple[Node, ...]) -> str:
        if info not in self._kinds:
            part, block = self._words.parts.shared[info.file], Block()
            self._text(block, info, self._anywhere(part), trail)
            word = "profile" if info.tag == "profile" else "rule"
            self._kinds[info] = name(self._words.names.for_kind(info.name, part, word))
            self.kinds[part].append((self._kinds[info], block))
        return self._kinds[info]

    def _text(self, block: Block, info: Node, at: Standpoint, trail: tuple[Node, ...]) -> None:
        values = [each for each in info.all("characteristic") if each.text]
        parts = [each.text if len(values) == 1 else f"{each.name} {each.text}" for each in values]
        text = "; ".join([*parts, *(each.text for each in info.all("description") if each.text)])
        if text or info.tag != "infoGroup":
            block.notes.append(f"note {quoted(f'{info.name}: {text}' if text else info.name)}")
        for modifier in info.modifiers():
            block.notes += self._changed(modifier, info.name, at)
        for inner in info.all(*INFOS, "infoLink"):
            self._info(block, inner, at, False, (*trail, info))

    def _is_stats(self, info: Node) -> bool:
        values = info.all("characteristic")
        names = {fold(each.name) for each in values}
        return (
            len(names) == len(values) > 1
            and "" not in names
            and any(each.text for each in values)
            and all(len(each.text) <= _LONGEST_STAT for each in values)
            and not info.flag("hidden")
        )

    def _profile(self, block: Block, info: Node, sources: convert_modifiers.Sources) -> None:
        figures, changes, done = [], [], set()
        for each in info.all("characteristic"):
            wanted = tidy(each.name) + " (stat)" * (fold(each.name) in self._currencies)
            stat, text = name(self.stats.setdefault(fold(wanted), wanted)), tidy(each.text)
            figures += [f"{stat} {text if _NUMBER.fullmatch(text) else quoted(text)}"] if fold(text) else []
            field = each.get("typeId", "")
            found = [one for node, _ in sources for one in node.modifiers() if one.get("field") == field]
            if found and _NUMBER.fullmatch(text) and all(map(_is_arithmetic, found)):
                try:
                    amount = convert_modifiers.amount(
                        number(text) or 0, convert_modifiers.effects(sources, field)
                    )
                except Unconvertible:
                    continue
                changes += (
                    [f"set {stat}: {figure(amount)}"]
                    if figure(amount) != format_number(number(text) or 0)
                    else []
                )
                done.update(found)
        block.profile.append("\n".join([f"profile {', '.join(figures)}", *changes]))
        for node, at in sources:
            for modifier in (each for each in node.modifiers() if each not in done):
                block.notes += self._changed(modifier, info.name, at)

    def _changed(self, modifier: Node, subject: str, at: Standpoint) -> list[str]:
        """Never a reason to leave a roster undecided, since no verdict depends on it."""
        field, value = modifier.get("field", ""), modifier.get("value", "")
        try:
            effect = convert_modifiers.effect(modifier, at, is_counted=False)
            test, times = effect.test, f", {figure(effect.times(1))}" if effect.times else ""
        except Unconvertible as error:
            self._tally.missed(error.node, error.what)
            return []
        self._tally.noted(modifier)
        if field == "defaultSelectionEntryId" and (entry := self._words.game.everywhere.get(value)):
            value = entry.name
        what = self._fields.get(field) or re.sub("([A-Z])", r" \1", field.removesuffix("EntryId")).lower()
        verb = _VERBS.get(modifier.get("type", ""), f"({modifier.get('type')} {modifier.get('arg', '')})")
        text = f"{subject}: {what}" if subject else what[:1].upper() + what[1:]
        text = f"{text} {verb} {value}"
        if field == "hidden":
            text = f"{subject or 'It'} {'does not apply' if modifier.flag('value') else 'applies'}"
        elif field == "info":
            text = value
        if is_remote(modifier) and (targets := modifier.get("affects", "").partition("profiles.")[2]):
            text += f" for {targets}"
        condition = when(test).replace('"', "")
        return [] if test is False else [f"note {quoted(f'{text}{times}{condition}.')}"]


def _is_arithmetic(modifier: Node) -> bool:
    is_known = modifier.get("type") in ("set", "increment", "decrement") and not is_remote(modifier)
    return is_known and bool(_NUMBER.fullmatch(modifier.get("value", "")))
