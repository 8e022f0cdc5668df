"""Reads a PDF with pdfminer, and rebuilds its lines from where the text stands."""

import logging
import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from typing import Any

from pdfminer import pdftypes
from pdfminer.ascii85 import ascii85decode
from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LAParams, LTChar, LTCurve, LTFigure, LTImage, LTItem, LTPage, LTTextLine
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser

from orbat.base import limits
from orbat.formats.archives import ByteBudget
from orbat.formats.paragraphs import BULLET, PICTURE, TextLine
from orbat.formats.text import UnreadableError, not_read, struck_out, too_complex

# pdfminer logs each oddity of a file, and with no handler Python would print that.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())

# Symbol fonts give bullets private codes. Word's second bullet is the letter o.
_BULLET = re.compile(r"[•◦▪▫●○■□‣⁃∙·\ue000-\uf8ff]\s*|([-–o*]|(\d{1,2}|[a-z]|[ivx]{1,4})[.)])(\s+|$)")
_WRITTEN_ON = ("StrikeOut", "FreeText", "Widget", "Ink", "Line", "Redact")
_SMALL_PICTURE = 20
# A scanning app may stamp a line or two on its picture.
_STAMP_LINES = 2


def read(data: bytes, name: str) -> list[TextLine]:
    try:
        document = PDFDocument(_Parser(data, name))
    except PDFEncryptionError:
        raise UnreadableError(f"{name} has a password.", "Save it again without one.") from None
    device, lines = _Device(name), list[TextLine]()
    for number, page in enumerate(PDFPage.create_pages(document), 1):
        if number > limits.PDF_PAGES:
            raise UnreadableError(f"{name} has more than the limit of {limits.PDF_PAGES} pages.")
        for each in map(pdftypes.dict_value, pdftypes.list_value(page.annots or [])):
            if getattr(each.get("Subtype"), "name", "") in _WRITTEN_ON:
                raise not_read(name, "a form, or marks that were added in a PDF viewer")
        _Interpreter(device.rsrcmgr, device).process_page(page)
        lines += _page(device.get_result(), number, f"Page {number} of {name}")
    return lines


def _page(page: LTPage, number: int, name: str) -> Iterator[TextLine]:
    items = list(_flattened(page))
    letters = [each for each in items if isinstance(each, LTChar)]
    rows: list[list[LTTextLine]] = []
    # pdfminer ends a piece of text at a gap of more than two letters, as between the cells of a table.
    pieces = page.group_objects(LAParams(word_margin=0.15), letters) if letters else ()
    for piece in sorted((each for each in pieces if each.get_text().strip()), key=lambda each: -each.y0):
        if not rows or rows[-1][0].y0 - piece.y0 > piece.height / 2:
            rows.append([])
        rows[-1].append(piece)
    pictured = sum(each.width * each.height for each in items if isinstance(each, LTImage))
    # Letters that were turned into outlines are many small shapes.
    is_drawn = not rows and (pictured or len(items) - len(letters) > 20)
    if is_drawn or (pictured > page.width * page.height / 2 and len(rows) <= _STAMP_LINES):
        hint = "Ask for it as text."
        raise UnreadableError(f"{name} is a scan or a picture, which Orbat cannot read.", hint)
    if sum(each.get_text().startswith("(cid:") for each in letters) * 2 > len(letters):
        raise not_read(name, "fonts that do not say which letters they draw")
    strokes = [each for each in items if isinstance(each, LTCurve) and each.height < 2.5]
    strokes.sort(key=lambda each: each.y0)
    fullest: list[LTTextLine] = []
    # Their heights on the page, lowest first. A small one is a bullet or an emoji.
    pictures = sorted(each.y1 for each in items if isinstance(each, LTImage) and each.height > _SMALL_PICTURE)
    margin = min((each.x0 for each in letters), default=0.0)
    for row in rows:
        while pictures and pictures[-1] > row[0].y1:
            pictures.pop()
            yield TextLine(PICTURE, margin)
        row.sort(key=lambda each: each.x0)
        for piece in row:
            if _is_struck(piece, strokes):
                raise struck_out(name, piece.get_text())
        texts, left = [" ".join(each.get_text().split()) for each in row], _first_letter(row[0]).x0
        is_page_number = re.fullmatch(rf"(?i)(page )?{number}( ?(of|/) ?\d+)?", " ".join(texts))
        if is_page_number and (row is rows[0] or row is rows[-1]):
            continue
        if mark := _BULLET.match(texts[0]):
            alone = len(texts) > 1 and mark[0] == texts[0]
            texts[: 1 + alone] = [BULLET + (texts[1] if alone else texts[0][mark.end() :])]
        elif 1 < len(row) < len(fullest):
            # An empty cell leaves no trace, so the row is lined up with the fullest one above it.
            starts = [each.x0 for each in fullest]
            columns = [max(0, bisect_left(starts, each.x1) - 1) for each in row]
            placed = dict(zip(columns, texts, strict=True))
            texts = [placed.get(at, "") for at in range(len(starts))] if len(placed) == len(row) else texts
        else:
            fullest = max(row, fullest, key=len)
        yield TextLine("\t".join(texts), left if texts[0] else fullest[0].x0)
    yield from [TextLine(PICTURE, margin)] * len(pictures)


def _first_letter(piece: LTTextLine) -> LTChar:
    return next(each for each in piece if isinstance(each, LTChar) and each.get_text().strip())


def _is_struck(piece: LTTextLine, strokes: Sequence[LTCurve]) -> bool:
    """An underline or a table's border is lower or higher than a line through the letters."""
    letter = _first_letter(piece)
    heights = (letter.matrix[5] + letter.height * share for share in (0.12, 0.6))
    low, high = (bisect_left(strokes, height, key=lambda each: each.y0) for height in heights)
    # Only 100 strokes are tried, so that a dense drawing cannot slow the reading.
    return any(each.hoverlap(piece) > piece.height / 3 for each in strokes[low : min(high, low + 100)])


def _flattened(items: Iterable[LTItem]) -> Iterator[LTItem]:
    for item in items:
        yield from _flattened(item) if isinstance(item, LTFigure) else [item]


class _Parser(PDFParser):
    """pdfminer unpacks a stream whole, with no limit, so each is given one."""

    def __init__(self, data: bytes, name: str) -> None:
        super().__init__(BytesIO(data))
        self._name, self._budget = name, ByteBudget(limits.DOCUMENT_BYTES)

    def push(self, *objs: Any) -> None:
        for position, item in objs:
            is_stream = isinstance(item, pdftypes.PDFStream)
            super().push((position, _Stream(item, self._name, self._budget) if is_stream else item))


class _Stream(pdftypes.PDFStream):
    def __init__(self, stream: pdftypes.PDFStream, name: str, budget: ByteBudget) -> None:
        super().__init__(stream.attrs, stream.rawdata or b"", stream.decipher)
        self._name, self._budget = name, budget

    def decode(self) -> None:
        data = self.rawdata or b""
        if self.decipher:
            data = self.decipher(self.objid or 0, self.genno or 0, data, self.attrs)
        for method, _ in self.get_filters():
            if method in pdftypes.LITERALS_FLATE_DECODE:
                data = zlib.decompressobj().decompress(data, max(self._budget.left, 0) + 1)
                self._budget.spend(len(data), self._name)
            elif method in pdftypes.LITERALS_ASCII85_DECODE:
                data = ascii85decode(data)
            else:
                raise UnreadableError(f"{self._name} is packed in an unusual way.", "Print it to a new PDF.")
        super().decode()


class _Device(PDFPageAggregator):
    def __init__(self, name: str) -> None:
        super().__init__(PDFResourceManager())
        self._name, self._left = name, limits.PDF_DRAWING_BYTES

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise too_complex(self._name)

    def render_char(self, *arguments: Any, **options: Any) -> float:
        # A letter takes one byte of the file, but far more work than other bytes.
        self.spend(limits.PDF_DRAWING_BYTES // limits.PDF_LETTERS)
        return super().render_char(*arguments, **options)


class _Interpreter(PDFPageInterpreter):
    def execute(self, streams: Sequence[object]) -> None:
        """A page can draw one stream many times, so each time counts, even if the stream is empty."""
        assert isinstance(self.device, _Device)
        self.device.spend(200 + sum(len(pdftypes.stream_value(each).get_data()) for each in streams))
        super().execute(streams)
