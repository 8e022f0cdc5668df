"""A unit that only holds so many of one model becomes a sized unit, wherever that changes no answer.

The model's node is taken out of the data. Its price and its text go to the unit, and its options, which
every model takes alike, go to a group that is offered to each model.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from orbat.base import limits
from orbat.exchange.importing.battlescribe.plan_types import is_local
from orbat.exchange.importing.battlescribe.read_nodes import GROUP, INFOS, Game, Node
from orbat.formats.xml import number

EACH_MODEL = "each model"

_HOLDING = ("selectionEntry", "entryLink", GROUP)
_QUERIES = ("condition", "repeat", "constraint")
_FAR_SCOPES = ("roster", "force", "primary-catalogue", "root-entry", "unit")
_PRESENCE = {("atLeast", 1), ("greaterThan", 0), ("equalTo", 0), ("atMost", 0), ("lessThan", 1)}


class Sizing:
    """`models` holds the model's node by that of its unit."""

    def __init__(self, game: Game) -> None:
        self._game = game
        nodes = [node for file in game.files for node in file.nodes]
        self._links: dict[str, list[Node]] = {}
        self._asking: dict[str, list[Node]] = {}
        for node in nodes:
            self._links.setdefault(node.get("targetId", ""), []).append(node)
            for id in {node.get("childId", ""), node.get("scope", "")} if node.tag in _QUERIES else ():
                self._asking.setdefault(id, []).append(node)
        self._holds_models: dict[Node, bool] = {}
        self.models: dict[Node, Node] = {}
        # These could tell a model from its unit, wherever they stand.
        is_seen = any("entries" in node.get("affects", "") and self._changes_price(node) for node in nodes)
        if not is_seen and all(map(_counts_picks, self._asking.get("model", ()))):
            units = [node for node in nodes if (node.tag, node.get("type")) == ("selectionEntry", "unit")]
            self.models = {unit: model for unit in units if (model := self._sole_model(unit))}
        for unit, model in self.models.items():
            _absorb(unit, model)

    def _sole_model(self, unit: Node) -> Node | None:
        holding = [each for each in unit.all(*_HOLDING) if self._has_models(each)]
        if len(holding) != 1 or (holding[0].tag, holding[0].get("type")) != ("selectionEntry", "model"):
            return None
        model, links = holding[0], self._links.get(unit.id, [])
        bounds = {each.get("type"): number(each.get("value")) for each in model.all("constraint")}
        fields = {each.id for each in model.all("constraint")}
        inside = set(_below(model))
        is_simple = (
            model.id
            and model.id not in self._links
            and not (model.flag("hidden") or model.all("categoryLink") or model.unknown())
            and (bounds.get("min") or 0) >= 1
            and bounds.get("max") != 1
            and all(is_local(each) and _counts_picks(each) for each in model.all("constraint"))
            and all(each.get("field") in fields for each in model.modifiers())
            and _is_priced(model)
            and not _is_priced(unit)
            and not any(self._changes_price(each) for node in (unit, *links) for each in node.modifiers())
            and not any(self._has_models(each) for link in links for each in link.all(*_HOLDING))
            and not any(link.all("cost") for link in links)
            and all(self._is_for_all(each) for each in model.all(*_HOLDING))
            and all(self._looks_out(each, model, inside) for each in inside if each.tag in _QUERIES[:2])
            and all(each in inside or _is_head_count(each, model) for each in self._asking.get(model.id, ()))
        )
        return model if is_simple else None

    def _changes_price(self, modifier: Node) -> bool:
        field = self._game.everywhere.get(modifier.get("field", ""))
        return bool(field and field.tag == "costType")

    def _has_models(self, node: Node, depth: int = 0) -> bool:
        if depth > limits.NESTING:
            return True
        if node not in self._holds_models:
            self._holds_models[node] = False
            route = self._game.route(node)
            inner = (each for one in route for each in one.all(*_HOLDING))
            is_one = any(each.get("type") in ("model", "unit") for each in route[:1])
            self._holds_models[node] = is_one or any(self._has_models(each, depth + 1) for each in inner)
        return self._holds_models[node]

    def _is_for_all(self, node: Node) -> bool:
        """Whether it is an option that a model can only take together with all the others."""
        route = self._game.route(node)
        inner = [each for one in route for each in one.all(*_HOLDING)]
        limits = (each for one in route for each in one.all("constraint"))
        if not route or not all(is_local(each) and _counts_picks(each) for each in limits):
            return False
        if route[0].tag == GROUP:
            return len(route) == 1 and node.id not in self._links and all(map(self._is_for_all, inner))
        is_collective = any(each.flag("collective") for each in route)
        is_fixed = len(route) == 1 or not any(route[0].modifiers())
        return is_collective and is_fixed and not inner and route[0].get("type") not in ("model", "unit")

    def _looks_out(self, query: Node, model: Node, inside: set[Node]) -> bool:
        """Whether it has the same answer asked from the unit: about something far, or for a fellow option."""
        scope = query.get("scope")
        if scope in _FAR_SCOPES or (model.parent and scope == model.parent.id):
            return True
        if scope == "parent" and not any(
            each.parent is model and each.tag in _HOLDING for each in query.upwards()
        ):
            return True
        return (
            scope in ("parent", model.id)
            and _counts_picks(query)
            and (query.get("type"), number(query.get("value"))) in _PRESENCE
            and any(each.id == query.get("childId") and each.id not in self._links for each in inside)
        )


def _below(node: Node) -> Iterator[Node]:
    for child in node.children:
        yield child
        yield from _below(child)


def _counts_picks(query: Node) -> bool:
    return query.get("field", "selections") == "selections" and not query.flag("percentValue")


def _is_head_count(query: Node, model: Node) -> bool:
    return (
        query.get("scope") != model.id and _counts_picks(query) and "nstanceOf" not in query.get("type", "")
    )


def _is_priced(node: Node) -> bool:
    return any(number(each.get("value")) for each in node.all("cost"))


def _absorb(unit: Node, model: Node) -> None:
    """The model keeps only its constraints and their modifiers, which become the unit's size."""
    group = Node(Element(GROUP, {EACH_MODEL: "true", "name": model.name}), unit.file, unit, False)
    group.children = model.all(*_HOLDING)
    moved = model.all("cost", "infoLink", *INFOS)
    model.children = [each for each in model.children if each not in (*group.children, *moved)]
    unit.children = [
        *moved,
        group,
        *(each for each in unit.children if each is not model and each.tag != "cost"),
    ]
    for each in group.children:
        each.parent = group
    for query in _below(group):
        if query.get("scope") == model.id:
            query.attributes["scope"] = unit.id
