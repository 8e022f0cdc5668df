"""Turns New Recruit's JSON roster into the XML tree of a `.ros`, which it mirrors name for name."""

import json
from xml.etree.ElementTree import Element, SubElement

from orbat.base import limits
from orbat.formats.text import UnreadableError

# Each array that is read, and the tag of its items. The others hold only rules text and profiles.
_ITEM_TAGS = {
    "forces": "force",
    "selections": "selection",
    "costs": "cost",
    "costLimits": "costLimit",
    "associations": "association",
    "tags": "tag",
}
_AGAIN = "Save or download it again."


def parse(text: str) -> Element:
    root = Element("roster")
    try:
        # Numbers stay as they are written, as in XML.
        saved = json.loads(text.lstrip("\ufeff"), parse_int=str, parse_float=str, parse_constant=str)
        _fill(root, saved["roster"])
    except ValueError as error:
        message = f"This roster is cut short or damaged, so its JSON cannot be read ({error})."
        raise UnreadableError(message, _AGAIN) from None
    except RecursionError:
        raise UnreadableError(limits.PICKS_TOO_DEEP) from None
    return root


def _fill(element: Element, fields: object) -> None:
    if not isinstance(fields, dict):
        raise UnreadableError(f"This roster has a {element.tag} that is not a JSON object.", _AGAIN)
    for key, value in fields.items():
        if key in _ITEM_TAGS and value is not None:
            if not isinstance(value, list):
                raise UnreadableError(f"This roster has `{key}` that are not a JSON array.", _AGAIN)
            wrapper = SubElement(element, key)
            for item in value:
                _fill(SubElement(wrapper, _ITEM_TAGS[key]), item)
        elif isinstance(value, str):
            # JSON can spell half of a surrogate pair, which no output can hold.
            element.set(key, value.encode(errors="replace").decode())
        elif key == "number":
            # Left out, it would count as 1.
            element.set(key, json.dumps(value)[:20])
