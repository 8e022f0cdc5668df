"""Turns a unit that holds only copies of one model into a sized unit, such as `20 Spearmen`.

This is done only where it changes no price and no verdict. The model's node is taken out of the data. Its
price and text move to the unit, and its options move to a new group that is offered to each model.
"""

from collections import defaultdict
from xml.etree.ElementTree import Element

from orbat.base import limits
from orbat.formats.xml import number

from .read_nodes import GROUP, INFOS_AND_LINKS, DataNode, GameData, children_of, modifiers_of

# The attribute that marks the new group.
EACH_MODEL = "each model"

_OPTIONS = ("selectionEntry", "entryLink", GROUP)
_QUERIES = ("condition", "repeat", "constraint")
_OUTER_SCOPES = ("roster", "force", "primary-catalogue", "root-entry", "unit")
# Conditions that ask only whether there is any.
_PRESENCE_TESTS = {("atLeast", 1), ("greaterThan", 0), ("equalTo", 0), ("atMost", 0), ("lessThan", 1)}


class SizedUnits:
    """Finds such units and rewrites their nodes. `models` holds each one's former model."""

    def __init__(self, game: GameData) -> None:
        self._game = game
        self._links_to = defaultdict[str, list[DataNode]](list)
        self._queries_about = defaultdict[str, list[DataNode]](list)
        for node in game.nodes:
            self._links_to[node.get("targetId", "")].append(node)
            for id in {node.get("childId", ""), node.get("scope", "")} if node.tag in _QUERIES else ():
                self._queries_about[id].append(node)
        self._holds_models: dict[DataNode, bool] = {}
        self.models: dict[DataNode, DataNode] = {}
        # A price for other entries, or a query for what models cost, could tell any model from its unit.
        of_others = (node for node in game.nodes if "entries" in node.get("affects", ""))
        prices_others = any(map(self._is_of_price, of_others))
        if not prices_others and all(map(_counts_picks, self._queries_about["model"])):
            units = [node for node in game.all("selectionEntry") if node.get("type") == "unit"]
            self.models = {unit: model for unit in units if (model := self._absorbable_model(unit))}
        self.option_groups = [_absorb(unit, model) for unit, model in self.models.items()]

    def _absorbable_model(self, unit: DataNode) -> DataNode | None:
        holding = [each for each in unit.all(*_OPTIONS) if self._has_models(each)]
        if len(holding) != 1 or (holding[0].tag, holding[0].get("type")) != ("selectionEntry", "model"):
            return None
        model, links = holding[0], self._links_to.get(unit.id, [])
        constraints = model.all("constraint")
        bounds = {each.get("type"): number(each.get("value")) for each in constraints}
        constraint_ids = {each.id for each in constraints}
        inside = set(model.descendants())
        is_absorbable = (
            model.id
            and model.id not in self._links_to
            and not (model.flag("hidden") or model.all("categoryLink") or model.unknown_children())
            and not model.get("step")
            and (bounds.get("min") or 0) >= 1
            and bounds.get("max") != 1
            and all(map(_is_plain_count, constraints))
            and all(each.get("field") in constraint_ids for each in model.modifiers())
            and _is_priced(model)
            and not _is_priced(unit)
            and not any(map(self._is_of_price, modifiers_of([unit, *links])))
            and not any(map(self._has_models, children_of(links, *_OPTIONS)))
            and not children_of(links, "cost")
            and all(map(self._is_collective, model.all(*_OPTIONS)))
            and all(self._survives_move(each, model, inside) for each in inside if each.tag in _QUERIES[:2])
            and all(each in inside or _counts_models(each, model) for each in self._queries_about[model.id])
        )
        return model if is_absorbable else None

    def _is_of_price(self, modifier: DataNode) -> bool:
        field = self._game.by_id.get(modifier.get("field", ""))
        return bool(field and field.tag == "costType")

    def _has_models(self, node: DataNode, depth: int = 0) -> bool:
        if depth > limits.NESTING:
            return True
        if node not in self._holds_models:
            # A first answer, so that a cycle of links ends here.
            self._holds_models[node] = False
            route = self._game.route(node)
            is_model = any(each.get("type") in ("model", "unit") for each in route[:1])
            inner = [*node.all(*_OPTIONS), *route[:-1]] if route else []
            self._holds_models[node] = is_model or any(self._has_models(each, depth + 1) for each in inner)
        return self._holds_models[node]

    def _is_collective(self, option: DataNode) -> bool:
        """Whether a model can take the option only if all the others do."""
        route = self._game.route(option)
        inner = children_of(route, *_OPTIONS)
        if not route or not all(map(_is_plain_count, children_of(route, "constraint"))):
            return False
        if route[0].tag == GROUP:
            is_linked = len(route) > 1 or option.id in self._links_to
            return not is_linked and all(map(self._is_collective, inner))
        is_collective = any(each.flag("collective") for each in route)
        is_fixed = len(route) == 1 or not any(route[0].modifiers())
        return is_collective and is_fixed and not inner and route[0].get("type") not in ("model", "unit")

    def _survives_move(self, query: DataNode, model: DataNode, inside: set[DataNode]) -> bool:
        """Whether a query inside the model has the same answer when it is asked from the unit."""
        scope = query.get("scope")
        if scope in _OUTER_SCOPES or (model.parent and scope == model.parent.id):
            return True
        is_on_option = any(each.parent is model and each.tag in _OPTIONS for each in query.upwards())
        if scope == "parent" and not is_on_option:
            return True
        # It may also ask whether the model has another of its options, since all the models are alike.
        return (
            scope in ("parent", model.id)
            and _counts_picks(query)
            and (query.get("type"), number(query.get("value"))) in _PRESENCE_TESTS
            and any(each.id == query.get("childId") and each.id not in self._links_to for each in inside)
        )


def is_option_of_each_model(node: DataNode) -> bool:
    return any(each.get(EACH_MODEL) for each in node.upwards())


def _counts_picks(query: DataNode) -> bool:
    return query.get("field", "selections") == "selections" and not query.is_percent


def _is_plain_count(constraint: DataNode) -> bool:
    return constraint.fits_offer() and _counts_picks(constraint)


def _counts_models(query: DataNode, model: DataNode) -> bool:
    is_instance_test = "nstanceOf" in query.get("type", "")
    return query.get("scope") != model.id and _counts_picks(query) and not is_instance_test


def _is_priced(node: DataNode) -> bool:
    return any(number(each.get("value")) for each in node.all("cost"))


def _absorb(unit: DataNode, model: DataNode) -> DataNode:
    """Returns the new group. The model keeps only its constraints and modifiers, which give the size."""
    group = DataNode(Element(GROUP, {EACH_MODEL: "true", "name": model.name}), unit.file, unit, False)
    group.set_children(model.all(*_OPTIONS))
    moved = model.all("cost", *INFOS_AND_LINKS)
    model.set_children([each for each in model.children if each not in (*group.children, *moved)])
    kept = [each for each in unit.children if each is not model and each.tag != "cost"]
    unit.set_children([*moved, group, *kept])
    for each in group.children:
        each.parent = group
    for query in group.descendants():
        if query.get("scope") == model.id:
            query.attributes["scope"] = unit.id
    return group
