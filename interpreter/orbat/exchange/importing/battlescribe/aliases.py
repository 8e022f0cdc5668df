"""The names that the apps print for an entry, which its modifiers can change."""

from orbat.exchange.importing.battlescribe.categories import is_remote
from orbat.exchange.importing.battlescribe.convert_modifiers import order_of
from orbat.exchange.importing.battlescribe.plan_names import called
from orbat.exchange.importing.battlescribe.plan_types import Entry
from orbat.exchange.importing.battlescribe.read_nodes import Node
from orbat.exchange.importing.phrases import tidy


def printed_names(entry: Entry) -> list[str]:
    """Its name in the source, that name as modifiers leave it, and the data's own aliases.

    Modifiers with conditions are tried one at a time, since their combinations can be very many.
    """
    changes = [
        each
        for node in entry.nodes
        for each in node.modifiers()
        if each.get("field") == "name" and not is_remote(each)
    ]
    changes.sort(key=order_of)
    # A roster's reader ignores a bracket after a name, and some games add one to every unit.
    optional = [each for each in changes if not (_is_certain(each) or _adds_bracket(each))]
    names = [called(entry)]
    for tried in (None, *optional):
        text = names[0]
        for modifier in (each for each in changes if each is tried or _is_certain(each)):
            text = _changed(text, modifier)
        names.append(tidy(text))
    names += (tidy(alias.text) for node in entry.nodes for alias in node.all("alias"))
    return names


def _is_certain(modifier: Node) -> bool:
    around = (each for each in modifier.upwards() if each.tag.startswith("modifier"))
    return all(child.tag.startswith("modifier") for each in around for child in each.children)


def _adds_bracket(modifier: Node) -> bool:
    text = modifier.get("value", "").strip()
    return modifier.get("type") == "append" and text.startswith("(") and text.endswith(")")


def _changed(text: str, modifier: Node) -> str:
    value, separator = modifier.get("value", ""), modifier.get("join", " ")
    match modifier.get("type"):
        case "set":
            return value
        case "append":
            return text + separator + value
        case "prepend":
            return value + separator + text
        case "replace" if old := modifier.get("arg"):
            return text.replace(old, value)
    return text
