"""Decides which currency each cost type becomes, which of them is the game's points, and which are hidden."""

from collections import Counter
from collections.abc import Callable, Iterator

from orbat.base.text import fold
from orbat.formats.text import tidy
from orbat.formats.xml import number
from orbat.model.symbols import MODELS, POINTS, UNITS

from ..quoting import format_name
from .read_nodes import DataNode, GameData, children_of
from .text_statements import format_list


class CurrencyPlan:
    """`by_id` has each cost type's currency. `name_currency` turns a wanted name into a unique one."""

    def __init__(self, game: GameData, name_currency: Callable[[str], str]) -> None:
        cost_types = children_of((file.root for file in game.files), "costType")
        names = _names_by_id(cost_types, name_currency)
        self._names = list(dict.fromkeys(names.values()))
        self._shown = {names[node.id] for node in cost_types if not node.flag("hidden")}
        self._main = POINTS if POINTS in self._names else self._most_used(game, names)
        self.by_id = {id: POINTS if name == self._main else name for id, name in names.items()}

    def _most_used(self, game: GameData, names: dict[str, str]) -> str:
        """The format marks no main cost type, so it is the visible one that prices most things."""
        costs = (each for each in game.all("cost") if number(each.get("value")))
        uses = Counter(names.get(each.get("typeId", "")) for each in costs)
        return max(self._names, key=lambda name: (name in self._shown, uses[name]), default=POINTS)

    def declarations(self) -> Iterator[str]:
        if self._main != POINTS:
            yield f"currency {format_name(self._main)} as points"
        others = [each for each in self._names if each != self._main]
        if shown := [format_name(each) for each in others if each in self._shown]:
            yield format_list("currency", shown)
        if hidden := [format_name(each) for each in others if each not in self._shown]:
            yield f"{format_list('currency', hidden)} as hidden"


def _names_by_id(cost_types: list[DataNode], name_currency: Callable[[str], str]) -> dict[str, str]:
    """Cost types of one name are one currency, unless one's file can see the other's."""
    found: dict[str, str] = {}
    by_name: dict[str, tuple[str, DataNode]] = {}
    for node in cost_types:
        wanted = POINTS if fold(node.name) in ("pts", POINTS) else tidy(node.name)
        currency, first = by_name.get(fold(wanted), ("", None))
        if node.id not in found and (first is None or first.file in node.file.visible):
            wanted = wanted.capitalize() if wanted in (MODELS, UNITS) else wanted
            currency = name_currency(wanted)
            by_name.setdefault(fold(wanted), (currency, node))
        found.setdefault(node.id, currency)
    return found
