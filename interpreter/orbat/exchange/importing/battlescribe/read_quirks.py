"""Rewrites what an app reads otherwise than it is written, so that the data says what the app does."""

from orbat.base.numbers import format_number
from orbat.formats.xml import number

from .read_nodes import DataFile, DataNode

_FORCE_SCOPES = ("force", "primary-catalogue", "primary-category")


def rewrite_quirks(file: DataFile) -> None:
    for node in file.nodes:
        if node.tag == "condition":
            _rewrite_condition(node)
        elif node.tag == "constraint" and file.is_for_new_recruit:
            _rewrite_constraint(node)
        elif node.tag == "categoryLink" and node.parent and node.flag("primary"):
            # Of two primary categories on one entry, the first counts.
            first = next(each for each in node.parent.all("categoryLink") if each.flag("primary"))
            node.attributes["primary"] = "true" if node is first else "false"


def _rewrite_condition(node: DataNode) -> None:
    get = node.get
    if get("scope") == "self" and get("type") == "atLeast" and number(get("value")) == 0:
        # In both apps, this fails where there is nothing to count.
        node.attributes["type"] = "greaterThan"
    if "percentValue" in node.attributes and node.is_percent and node.file.is_for_new_recruit:
        # New Recruit compares a ratio. A figure of 1 or more can only be a percentage from BattleScribe.
        value = number(get("value"))
        if value and 0 < value < 1:
            node.attributes["value"] = format_number(value * 100)


def _rewrite_constraint(node: DataNode) -> None:
    """In New Recruit, an option's constraint that is not shared looks no further than its parent."""
    if node.get("shared") != "false" or node.get("scope") not in _FORCE_SCOPES or not (owner := node.parent):
        return
    is_nested = owner.is_option and not owner.tag.startswith("force") and owner.parent is not node.file.root
    if is_nested and node.get("field") == "selections" and not node.is_percent:
        node.attributes["scope"] = "parent"
