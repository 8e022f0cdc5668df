"""Knows the attributes and children of each element that can change a price or a verdict.

The converters ask for what they understand, and would pass over the rest. This finds the rest. Scopes,
fields and the types of conditions and modifiers are not listed here, since their converters refuse others.
"""

from attrs import frozen

from orbat.formats.xml import number

from .read_nodes import GROUP, DataNode

# These only name a thing, say where it is printed, or steer an app's editor.
_DESCRIPTIVE = """id name comment publicationId book page sortIndex noAlphabeticalSort noindex flatten
    collapsible exportable showTracker childForcesLabel childName automatic"""
_QUERY = "field scope childId value shared percentValue includeChildSelections includeChildForces"
_COUNT = f"{_QUERY} traverseAssociationGroup"
# Editors leave a query's attributes on an entry that was pasted over a condition, and the apps ignore them.
_OPTION = f"type hidden import collective defaultAmount defaultSelectionEntryId {_QUERY}"
_TEXTS = "alias description readme rule profile infoGroup infoLink"
_MODIFIED = f"{_TEXTS} modifier modifierGroup"
_HOLDER = f"{_MODIFIED} constraint cost categoryLink selectionEntry {GROUP} entryLink association"
_FORCE = f"{_MODIFIED} constraint cost categoryLink forceEntry forceEntryLink"
_CONDITIONS = "condition conditionGroup localConditionGroup"

_TRUTHS = frozenset({"true", "false", "True", "False", "1", "0"})
_FLAGS = """hidden import collective primary shared percentValue includeChildSelections includeChildForces
    roundUp negative importRootEntries traverseAssociationGroup"""
_ENTRY_TYPES = frozenset({"upgrade", "model", "unit", "mount", "crew"})


@frozen
class _Shape:
    """`attributes` has the values that each may have, or None if its converter judges the value."""

    attributes: dict[str, frozenset[str] | None]
    children: frozenset[str]


def _shape(attributes: str, children: str = "", **values: frozenset[str]) -> _Shape:
    names = f"{_DESCRIPTIVE} {attributes}".split()
    allowed = {name: _TRUTHS if name in _FLAGS.split() else None for name in names}
    return _Shape(allowed | values, frozenset(children.split()))


_SUB_TYPES = _ENTRY_TYPES | {"unit-group"}
_SHAPES = {
    "selectionEntry": _shape(f"{_OPTION} step", _HOLDER, type=_ENTRY_TYPES, subType=_SUB_TYPES),
    GROUP: _shape(_OPTION, _HOLDER),
    "entryLink": _shape(f"{_OPTION} step targetId", _HOLDER),
    "forceEntry": _shape("hidden", _FORCE),
    "forceEntryLink": _shape("type hidden import targetId", _FORCE),
    "categoryEntry": _shape("hidden", f"{_MODIFIED} constraint cost"),
    "categoryLink": _shape("type hidden import targetId primary", f"{_MODIFIED} constraint cost"),
    "catalogueLink": _shape("type hidden import targetId targetRevision importRootEntries"),
    "costType": _shape("hidden defaultCostLimit", "modifier modifierGroup"),
    "cost": _shape("typeId value hidden"),
    "constraint": _shape(f"{_COUNT} type negative message"),
    "modifier": _shape(
        "type field value scope affects arg join position skipIfPresent", f"{_CONDITIONS} repeat"
    ),
    "modifierGroup": _shape("", f"{_CONDITIONS} repeat modifier modifierGroup", type=frozenset({"and"})),
    "condition": _shape(f"{_COUNT} type"),
    "conditionGroup": _shape("type min max", _CONDITIONS),
    "localConditionGroup": _shape(f"{_COUNT} type roundUp", _CONDITIONS, repeats=frozenset({"1"})),
    "repeat": _shape(f"{_COUNT} repeats roundUp"),
}


def unknown_in(node: DataNode) -> str:
    """Words for the first thing on the node that Orbat does not know. Empty if there is none."""
    if (shape := _SHAPES.get(node.tag)) is None:
        return ""
    for name, value in node.attributes.items():
        allowed = shape.attributes.get(name, ())
        # An empty value says nothing, and a name with a namespace belongs to some other tool.
        if allowed is not None and value and value not in allowed and not name.startswith("{"):
            return f'the attribute {name}="{value[:40]}" on a {node.tag}'
    for child in node.children:
        if child.tag not in shape.children:
            return f"the element {child.tag} in a {node.tag}"
    return _unknown_use(node)


def _unknown_use(node: DataNode) -> str:
    """Something that is known, in a place where its meaning is not."""
    if node.tag == "costType":
        fields = (each.get("field") for each in node.modifiers())
        return next(
            (f"a modifier of {it} on a costType" for it in fields if it not in ("hidden", "name")), ""
        )
    if node.tag in ("cost", "repeat") and not node.get("value"):
        # JSON has `null` where an editor could not read the figure.
        return f"a {node.tag} without a value"
    is_entry_category = node.tag == "categoryLink" and node.parent and not node.parent.tag.startswith("force")
    if is_entry_category and any(number(each.get("value")) for each in node.all("cost")):
        return "a cost on an entry's link to a category"
    return ""
