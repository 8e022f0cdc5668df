"""Reads a Word document with python-docx."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.table import Table, _Cell
from docx.text.paragraph import Paragraph
from lxml import etree

from orbat.base import limits
from orbat.formats.archives import repacked
from orbat.formats.paragraphs import LIST_STEP, PICTURE, TextLine, paragraph, table_row
from orbat.formats.text import not_read, struck_out

# python-docx skips the text inside these tags, so the tags are removed and their text is kept.
_WRAPPERS = ("ins", "moveTo", "sdt", "sdtContent", "smartTag", "customXml", "fldSimple", "hyperlink")
# It would skip these too, so a document that has one is refused.
_NOT_READ = {
    ".//w:delText | .//w:moveFrom//w:t": "a tracked deletion",
    ".//w:txbxContent//w:t": "a text box",
    ".//w:footnoteReference | .//w:endnoteReference": "a footnote",
    ".//w:sym | .//m:t": "an equation or a character from a symbol font",
    ".//w:altChunk | .//w:object | .//w:t[not(../parent::w:p)]": "embedded content",
}
_MAX_COLUMNS = 63


def read(data: bytes, name: str) -> list[TextLine]:
    document = docx.Document(repacked(data, name))
    etree.strip_tags(document.element, *(qn(f"w:{tag}") for tag in _WRAPPERS))
    for path, what in _NOT_READ.items():
        if document.element.xpath(path):
            raise not_read(name, what)
    for run in document.element.xpath(".//w:r[.//a:blip or .//*[local-name() = 'imagedata']]"):
        run.text = f"{run.text}\n{PICTURE}\n"
    styles = {style.style_id: style for style in document.styles}

    @cache
    def inherited(style: str | None) -> list[Any]:
        """The style, and then those that it is based on."""
        chain: list[Any] = []
        while style in styles and len(chain) < limits.NESTING:
            chain.append(styles[style])
            style = chain[-1].element.basedOn_val
        return chain

    @cache
    def list_level(number: int, level: int) -> list[Any]:
        kind = f"../w:num[@w:numId={number}]/w:abstractNumId/@w:val"
        path = f"w:abstractNum[@w:abstractNumId={kind}]/w:lvl[@w:ilvl={level}]/w:pPr"
        return list(document.part.numbering_part.element.xpath(path))

    def lines_of(block: Paragraph) -> list[TextLine]:
        chain = inherited(block._p.style)
        for run in block.runs:
            fonts = [each.font for each in (run, *inherited(run._r.style), *chain)]
            if run.text.strip() and any(_first(fonts, way) for way in ("strike", "double_strike", "hidden")):
                raise struck_out(name, run.text)
        own, styled = [block._p.pPr], [style.element.pPr for style in chain]
        numbering = [_first([each], "numPr") for each in own + styled]
        number, level = (int(_first([_first(numbering, key)], "val") or 0) for key in ("numId", "ilvl"))
        formats = own + (list_level(number, level) if number else []) + styled
        left, first = (_first(formats, key) for key in ("ind_left", "first_line_indent"))
        if number:
            return paragraph(block.text, LIST_STEP * (level + 1) if left is None else left.pt, bulleted=True)
        return paragraph(block.text, sum(each.pt for each in (left, first) if each))

    def blocks(parent: Any) -> Iterator[TextLine]:
        for block in parent.iter_inner_content():
            if not isinstance(block, Table):
                yield from lines_of(block)
                continue
            for row in block.rows:
                cells: list[list[TextLine]] = [[]] * min(row.grid_cols_before, _MAX_COLUMNS)
                # `row.cells` would repeat a merged cell, and with it a unit.
                for cell in (_Cell(each, block) for each in row._tr.tc_lst):
                    cells += [list(blocks(cell)), *[[]] * min(cell.grid_span - 1, _MAX_COLUMNS)]
                yield from table_row(cells)

    return list(blocks(document))


def _first(sources: list[Any], key: str) -> Any:
    """The attribute's value in the first of `sources` that sets it."""
    values = (getattr(each, key) for each in sources if each is not None)
    return next((value for value in values if value is not None), None)
