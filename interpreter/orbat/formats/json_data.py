"""Turns a game system or catalogue in New Recruit's JSON into the XML tree that it mirrors."""

import json
import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement

from orbat.base import limits
from orbat.formats.text import UnreadableError

_START = re.compile(rb'[^{]*\{\s*"(catalogue|gameSystem)"')
# Strings under these keys are child elements in XML. Any other string is an attribute.
_TEXT_ELEMENTS = ("alias", "comment", "description", "readme")
_AGAIN = "Save or download it again."


def is_game_data(data: bytes) -> bool:
    """Tells data from the other JSON files that a game's repository has. An empty file may be either."""
    # Without its zero bytes, the start of UTF-16 reads as ASCII.
    return not data or bool(_START.match(data[:1000].replace(b"\0", b"")))


def parse(text: str, name: str) -> Element:
    """Returns the element for the file's first key."""
    try:
        # Numbers stay as they are written, as in XML.
        document = json.loads(
            text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_without_repeats
        )
        if not isinstance(document, dict) or not document:
            raise ValueError("it is not an object with a key")
        tag, fields = next(iter(document.items()))
        _fill(root := Element(tag), fields)
    except ValueError as error:
        message = f"{name} is cut short or damaged, so its JSON cannot be read ({error})."
        raise UnreadableError(message, _AGAIN) from None
    except RecursionError:
        raise UnreadableError(f"{name} nests its entries past the limit of {limits.NESTING} deep.") from None
    return root


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A bad merge can leave a key twice, and the first value would be lost."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key `{key}` twice")
    return fields


def _fill(element: Element, fields: object) -> None:
    if not isinstance(fields, dict):
        raise ValueError(f"a {element.tag} is not an object")
    for key, value in fields.items():
        if value is None or key == "xmlns":
            continue
        if key == "$text":
            element.text = _text(key, value)
        elif key in _TEXT_ELEMENTS:
            for each in value if isinstance(value, list) else [value]:
                SubElement(element, key).text = _text(key, each)
        elif isinstance(value, list):
            wrapper, tag = SubElement(element, key), _item_tag(key)
            for item in value:
                _fill(SubElement(wrapper, tag), item)
        else:
            element.set(key, _text(key, value))


def _item_tag(key: str) -> str:
    """`sharedSelectionEntries` holds each `selectionEntry`."""
    plural = key.removeprefix("shared")
    singular = re.sub("ies$", "y", plural).removesuffix("s")
    return singular[:1].lower() + singular[1:]


def _text(key: str, value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str):
        raise ValueError(f"`{key}` has the wrong kind of value")
    # JSON can spell half of a surrogate pair, which no output can hold.
    return value if value.isascii() else value.encode(errors="replace").decode()
