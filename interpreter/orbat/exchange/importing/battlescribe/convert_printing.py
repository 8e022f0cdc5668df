"""Converts the modifiers of names, characteristics and texts into `print` and `hide` clauses.

No price or verdict depends on them, so one that cannot be converted is logged and makes no roster undecided.
"""

from collections.abc import Iterable, Iterator

from orbat.formats.text import tidy
from orbat.formats.xml import number

from ..quoting import format_name, quoted
from .conversion_log import UnconvertibleError
from .convert_modifiers import Modified, ModifierEffect, effect_of, when_shown
from .convert_scopes import QueryContext
from .plan_game import GamePlan
from .read_nodes import DataNode
from .text_amounts import format_factor
from .text_conditions import BoolExpr, format_union, format_when

NAME_FIELDS = ("name", "annotation")
_ANY_SELECTION = "(any item, any model, any unit)"
_AFFECTS_KEYWORDS = ("", "self", "entries", "recursive", "forces", "group")


class PrintConverter:
    def __init__(self, plan: GamePlan) -> None:
        self._plan, self._log = plan, plan.log
        self.stat_names = {node.id: tidy(node.name) for node in plan.game.all("characteristicType")}
        types = plan.game.all("profileType")
        self._stats_of_type = {
            each.name: [tidy(one.name) for one in each.all("characteristicType")] for each in types
        }

    def clauses(
        self, modifiers: Iterable[DataNode], subject: str, at: QueryContext, *, is_text: bool = False
    ) -> Iterator[str]:
        """`subject` is what they change, as `print` writes it. With `is_text`, it has a text and no stats."""
        for modifier in modifiers:
            field = modifier.get("field", "")
            if field in NAME_FIELDS:
                yield from self._print(modifier, subject, at)
            elif field in self.stat_names or field == "description":
                part = "text" if is_text or field == "description" else format_name(self.stat_names[field])
                yield from self._print(modifier, f"{part} of {subject}", at)
            elif field != "hidden":
                self._log.noted(modifier)

    def of_profiles(self, modifier: DataNode, at: QueryContext) -> Iterator[str]:
        """For a modifier on an entry that changes the profiles which its `scope` and `affects` lead to."""
        path, _, type = modifier.get("affects", "").partition("profiles")
        field = modifier.get("field", "")
        part = (
            "name"
            if field in NAME_FIELDS
            else field in self.stat_names and format_name(self.stat_names[field])
        )
        try:
            picks = part and self._receivers(modifier, path.split("."), at)
        except UnconvertibleError as error:
            self._log.missed(error.node, error.what)
            return
        if picks:
            beside = self._telling_stat(type.removeprefix("."), self.stat_names.get(field, ""))
            yield from self._print(
                modifier, f"{part}{beside and f' beside {format_name(beside)}'} of {picks}", at
            )
        else:
            self._log.noted(modifier)

    def shown(self, modified: Modified) -> BoolExpr:
        """When a rule or a profile is not hidden. If that cannot be said, it is always shown."""
        try:
            return when_shown(modified)
        except UnconvertibleError as error:
            self._log.missed(error.node, error.what)
            return True

    def effect(self, modifier: DataNode, at: QueryContext) -> ModifierEffect | None:
        """None if the modifier never applies here, or cannot be converted."""
        try:
            effect = effect_of(modifier, at, is_logged=False)
            applies = effect.applies
        except UnconvertibleError as error:
            self._log.missed(error.node, error.what)
            return None
        self._log.noted(modifier)
        return None if applies is False else effect

    def with_fixed_changes(self, text: str, modifiers: list[DataNode]) -> tuple[str, list[DataNode]]:
        """The text after the modifiers that always set or lengthen it, and the other modifiers."""
        waiting = sorted(modifiers, key=DataNode.rank)
        for modifier in list(waiting):
            type = "append" if modifier.get("field") == "annotation" else modifier.get("type")
            if modifier.guards() or type not in ("set", "append", "prepend"):
                break
            added = _added_text(modifier)
            text = text + added if type == "append" else added + text if type == "prepend" else added
            waiting.remove(modifier)
            self._log.noted(modifier)
        return tidy(text), waiting

    def _print(self, modifier: DataNode, what: str, at: QueryContext) -> Iterator[str]:
        if not (effect := self.effect(modifier, at)):
            return
        type, value = modifier.get("type"), number(modifier.get("value", ""))
        text, test = _quoted_with_spaces(_added_text(modifier)), effect.applies
        match "append" if modifier.get("field") == "annotation" else type:
            case "set":
                wording = text
            case "append":
                wording = f"usual + {text}"
            case "prepend":
                wording = f"{text} + usual"
            case "replace":
                wording = f"usual with {text} for {quoted(modifier.get('arg', ''))}"
            case "increment" | "decrement" if value is not None:
                amount = format_factor(effect.times(value) if effect.times else value)
                wording, test = f"usual {'+' if type == 'increment' else '-'} {amount}", effect.test
            case "floor" | "ceil" if value is not None:
                wording = f"{'at least' if type == 'floor' else 'up to'} {modifier.get('value')}"
            case _:
                # A player can still work it out by hand.
                wording = "usual + " + _quoted_with_spaces(f" ({type} {modifier.get('value', '')})")
        yield f"print {what} as {wording}{format_when(test)}"

    def _receivers(self, modifier: DataNode, path: list[str], at: QueryContext) -> str:
        """The picks whose profiles are changed, or nothing if there can be none."""
        if (scope := at.scope(modifier)) is None:
            return ""
        selections = [scope.text] if "self" in path or "entries" not in path else []
        if "entries" in path:
            selections.append(f"{'' if 'recursive' in path else 'own '}{_ANY_SELECTION} in {scope.text}")
        picks = format_union(selections)
        if id := next((word for word in path if word not in _AFFECTS_KEYWORDS), ""):
            nesting = self._plan.nesting
            among = (scope.entries | nesting.below(scope.entries)) or nesting.selections
            if not (
                names := self._plan.selector_for_id(id, among & nesting.loaded_with(at.module), at.module)
            ):
                return ""
            picks = f"{picks} where (this is {format_union(names)})"
        return picks if picks in ("this", "parent", "unit", "force", "army") else f"({picks})"

    def _telling_stat(self, type: str, changed: str) -> str:
        """A stat that tells this type of profile from others with the `changed` stat, if there are any."""
        others = [stats for name, stats in self._stats_of_type.items() if name != type]
        if not (rivals := [stats for stats in others if not changed or changed in stats]):
            return ""
        own = self._stats_of_type.get(type, [])
        return min(own, key=lambda stat: sum(stat in stats for stats in rivals), default="")


def _added_text(modifier: DataNode) -> str:
    """The modifier's value, with what joins it to the text that is there."""
    value, join = modifier.get("value", ""), modifier.get("join", " ")
    if modifier.get("field") == "annotation":
        return f" ({value})" if value.strip() else ""
    match modifier.get("type"):
        case "append":
            return join + value
        case "prepend":
            return value + join
    return value


def _quoted_with_spaces(text: str) -> str:
    before, after = (" " * end.isspace() for end in (text[:1], text[-1:]))
    return f'"{before}{quoted(text)[1:-1]}{after}"'
