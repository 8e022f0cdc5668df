"""Reads a web page with lxml, and its own style sheets with tinycss2. Nothing is fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

import cssselect2
import tinycss2
from lxml import etree, html
from lxml.html.defs import block_tags

from orbat.base import limits
from orbat.formats.paragraphs import LIST_STEP, PICTURE, TextLine, length_in_points, paragraph, table_row
from orbat.formats.text import decoded, not_read, struck_out, too_complex

_INDENTED = ("ul", "ol", "dd", "blockquote")
_BLOCKS = {*block_tags, "body", "article", "section", "header", "footer", "main", "summary"} - {"ins"}
_NOT_SHOWN = ("script", "style", "title", "template", "xml", etree.Comment, etree.ProcessingInstruction)
_PROPERTIES = ("display", "margin", "padding-left", "text-decoration", "text-indent", "white-space")
# Longer selectors can take exponential time to match, and word processors write none.
_SELECTOR = re.compile(r"[\w.#*-]+([\s>]+[\w.#*-]+)?")
_MAX_SELECTOR_WORK = 10_000_000


def read(data: bytes, name: str) -> list[TextLine]:
    text, parser = decoded(data, name), html.HTMLParser(encoding="utf-8")
    if text.count("<") + text.count("{") > limits.DOCUMENT_TAGS:
        raise too_complex(name)
    # A browser shows what follows these end tags, but lxml would drop it.
    root = etree.fromstring(re.sub(r"(?i)</(body|html)\s*>", "", text).encode(), parser)
    # lxml stops quietly at tags that are nested too deeply.
    if parser.error_log.filter_from_fatals():
        raise too_complex(name)
    if root is None:
        return []
    if root.xpath("//*[@rowspan > 1]"):
        raise not_read(name, "a table with cells that are merged downwards")
    sheets = "".join(each.text or "" for each in root.iter("style"))
    etree.strip_elements(root, *_NOT_SHOWN, with_tail=False)
    rules = list(_rules(sheets))
    if len(rules) * sum(1 for each in root.iter() for _ in each.iterancestors()) > _MAX_SELECTOR_WORK:
        raise too_complex(name)
    matcher = cssselect2.Matcher()
    for selector, declared in rules:
        matcher.add_selector(selector, declared)

    def pieces(node: Any, indent: float, keeps_spaces: bool) -> Iterator[str | TextLine]:
        """Lines for a block, and text for what is only part of a line."""
        element, tag = node.etree_element, node.local_name
        matched = [rule for *_, rule in matcher.match(node)]
        style = {k: v for rule in (*matched, _declared(element.get("style", ""))) for k, v in rule.items()}
        is_struck = tag in ("s", "strike", "del") or any("line-through" in each for each in style.values())
        is_hidden = "hidden" in element.attrib or style.get("display") == "none"
        if (is_struck or is_hidden) and element.text_content().strip():
            raise struck_out(name, element.text_content())
        keeps_spaces |= tag in ("pre", "textarea") or style.get("white-space", "").startswith("pre")
        if tag in ("p", "div", "li"):
            margin = style.get("margin-left") or "".join(style.get("margin", "").split()[3:4])
            lengths = margin, style.get("padding-left"), style.get("text-indent")
            indent += sum(map(length_in_points, lengths))
        indent = 0.0 if tag in ("td", "th") else indent + LIST_STEP * (tag in _INDENTED)
        if tag == "tr":
            cells: list[list[TextLine]] = []
            for cell in node.iter_children():
                span = re.match(r"\d{1,2}", cell.etree_element.get("colspan", "")) or "1"
                cells += [_lines(list(pieces(cell, 0.0, keeps_spaces)), 0.0), *[[]] * (int(span[0]) - 1)]
            yield from table_row(cells)
            return
        # Mail programs show an emoji as a picture, with its character as the `alt` text.
        alt = element.get("alt", "")
        picture = alt if 0 < len(alt) < 3 else f"\n{PICTURE}\n"
        special = {"br": "\n", "input": element.get("value", ""), "img": picture}
        inside: list[str | TextLine] = [special.get(tag) or _spaced(element.text, keeps_spaces)]
        for child in node.iter_children():
            inside += [*pieces(child, indent, keeps_spaces), _spaced(child.etree_element.tail, keeps_spaces)]
        yield from _lines(inside, indent, tag == "li") if tag in _BLOCKS else inside

    return _lines(list(pieces(cssselect2.ElementWrapper.from_html_root(root), 0.0, False)), 0.0)


def _rules(sheets: str) -> Iterator[tuple[Any, dict[str, str]]]:
    for rule in tinycss2.parse_stylesheet(sheets, skip_comments=True):
        if rule.type == "qualified-rule" and (declared := _declared(rule.content)):
            selectors = map(str.strip, tinycss2.serialize(rule.prelude).split(","))
            for selector in filter(_SELECTOR.fullmatch, selectors):
                with suppress(cssselect2.SelectorError):
                    yield cssselect2.compile_selector_list(selector)[0], declared


def _spaced(text: str | None, keeps_spaces: bool) -> str:
    """Turns significant spaces into no-break spaces, so that the others can be dropped at line breaks."""
    return (text or "").replace(" ", "\xa0") if keeps_spaces else re.sub(r"[ \t\n\f]+", " ", text or "")


def _lines(pieces: list[str | TextLine], indent: float, bulleted: bool = False) -> list[TextLine]:
    lines: list[TextLine] = []
    for is_text, group in groupby(pieces, lambda piece: isinstance(piece, str)):
        if not is_text:
            lines += [each for each in group if isinstance(each, TextLine)]
        elif text := re.sub(" ?\n ?", "\n", re.sub(" +", " ", "".join(map(str, group)))).strip(" "):
            lines += paragraph(text.removesuffix("\n"), indent, bulleted and not lines)
    if bulleted and lines and not lines[0].text.startswith("- "):
        lines[:1] = paragraph(*lines[0], bulleted=True)
    return lines


def _declared(source: Any) -> dict[str, str]:
    found = (each for each in tinycss2.parse_blocks_contents(source) if each.type == "declaration")
    return {
        each.lower_name: tinycss2.serialize(each.value).strip().lower()
        for each in found
        if each.lower_name.startswith(_PROPERTIES)
    }
