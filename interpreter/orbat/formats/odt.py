"""Reads an OpenDocument text with odfdo."""

from collections.abc import Iterator
from functools import cache

from odfdo import Document, Element

from orbat.base import limits
from orbat.formats.archives import repacked
from orbat.formats.paragraphs import LIST_STEP, PICTURE, TextLine, length_in_points, paragraph, table_row
from orbat.formats.text import not_read, struck_out, too_large, unknown_format

_NOT_READ = {
    "//text:deletion": "a tracked deletion",
    "//draw:*//text:p[normalize-space()]": "a text box",
    "//table:table-cell[@table:number-columns-repeated > 1]": "repeated cells",
    "//table:table-row[@table:number-rows-repeated > 1]": "repeated rows",
    "//text:note": "a footnote",
    "//draw:object | //draw:object-ole": "embedded content",
    "//text:hidden-text | //text:hidden-paragraph | //text:section[@text:display='none']": "hidden text",
}


def read(data: bytes, name: str) -> list[TextLine]:
    document = Document(repacked(data, name))
    if document.get_type() != "text":
        raise unknown_format(name)
    for each in document.body.get_elements("//office:annotation | //draw:frame[draw:image]"):
        if each.tag == "draw:frame":
            each.tail = f"\n{PICTURE}\n{each.tail or ''}"
        each.delete()
    # odfdo would write a link's address after its text.
    for each in document.body.get_elements("//text:a"):
        each.tag = "text:span"
    for path, what in _NOT_READ.items():
        if document.body.get_elements(path):
            raise not_read(name, what)
    spaces = sum(abs(int(_get(each, "text:c") or 1)) for each in document.body.get_elements("//text:s"))
    if spaces > limits.ROSTER_BYTES:
        raise too_large(f"The text of {name}", limits.ROSTER_BYTES)
    styles = {(each.family, _get(each, "style:name")): each for each in document.get_styles()}

    @cache
    def properties(family: str, style: str, depth: int = 0) -> dict[str, str]:
        if not style or (found := styles.get((family, style))) is None or depth > limits.NESTING:
            return {}
        own = {key: value for each in found.children for key, value in each.attributes.items()}
        return properties(family, _get(found, "style:parent-style-name"), depth + 1) | own

    @cache
    def list_indent(style: str, level: int) -> float:
        path = f"*[@text:level={level}]//*[@fo:margin-left]"
        found = styles["list", style].get_element(path) if ("list", style) in styles else None
        return LIST_STEP * level if found is None else length_in_points(_get(found, "fo:margin-left"))

    def lines_of(block: Element, style: str, level: int) -> list[TextLine]:
        for each in (block, *block.get_elements(".//text:span")):
            shown = properties("paragraph" if each is block else "text", _get(each, "text:style-name"))
            is_struck = shown.get("style:text-line-through-style", "none") != "none"
            if (is_struck or shown.get("text:display") == "none") and each.inner_text.strip():
                raise struck_out(name, each.inner_text)
        shown = properties("paragraph", _get(block, "text:style-name"))
        left = length_in_points(shown.get("fo:margin-left"))
        if level:
            return paragraph(block.inner_text, max(left, list_indent(style, level)), bulleted=True)
        return paragraph(block.inner_text, left + length_in_points(shown.get("fo:text-indent")))

    def blocks(parent: Element, style: str = "", level: int = 0) -> Iterator[TextLine]:
        for block in parent.children:
            if block.tag in ("text:p", "text:h"):
                yield from lines_of(block, style, level)
            elif block.tag == "table:table-row":
                cells = block.children
                yield from table_row([[] if "covered" in each.tag else list(blocks(each)) for each in cells])
            elif block.tag == "text:list":
                yield from blocks(block, _get(block, "text:style-name") or style, level + 1)
            else:
                yield from blocks(block, style, level)

    return list(blocks(document.body))


def _get(element: Element, attribute: str) -> str:
    return element.get_attribute_string(attribute) or ""
