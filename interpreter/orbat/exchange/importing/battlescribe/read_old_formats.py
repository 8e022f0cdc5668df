"""Rewrites a file of BattleScribe's formats 2.00 to 2.02 as 2.03, so that nothing else need know of them."""

from xml.etree.ElementTree import Element, SubElement

from .read_nodes import tag_of

_OLD_VERSIONS = ("2.00", "2.01", "2.02")
_RENAMED = {
    "costTypeId": "typeId",
    "profileTypeId": "typeId",
    "profileTypeName": "typeName",
    "characteristicTypeId": "typeId",
}
_NO_CATEGORY = ("", "(No Category)")


def upgrade(root: Element) -> None:
    if not root.get("battleScribeVersion", "").startswith(_OLD_VERSIONS):
        return
    categories: dict[str, Element] = {}
    for element in list(root.iter()):
        attributes = element.attrib
        for old in _RENAMED.keys() & attributes.keys():
            attributes[_RENAMED[old]] = attributes.pop(old)
        if attributes.get("scope") == "category":
            attributes["scope"] = "primary-category"
        if (category := attributes.pop("categoryEntryId", "")) not in _NO_CATEGORY:
            links = SubElement(element, "categoryLinks")
            SubElement(links, "categoryLink", targetId=category, primary="true")
        match tag_of(element):
            case "characteristic" if "value" in attributes:
                element.text = attributes.pop("value")
            case "catalogueLink":
                attributes.setdefault("importRootEntries", "true")
            case "forceEntry":
                categories = _link_to_categories(element) | categories
    SubElement(root, "categoryEntries").extend(categories.values())


def _link_to_categories(force: Element) -> dict[str, Element]:
    """In 2.00 a force declares its own categories. Turns them into links, and returns their new targets."""
    targets = {}
    for wrapper in (each for each in force if tag_of(each) == "categoryEntries"):
        wrapper.tag = "categoryLinks"
        for link in wrapper:
            id = link.get("id", "")
            targets[id] = Element("categoryEntry", id=id, name=link.get("name", ""))
            link.tag = "categoryLink"
            link.attrib |= {"id": f"{force.get('id')}-{id}", "targetId": id}
    return targets
