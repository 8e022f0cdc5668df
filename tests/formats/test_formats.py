"""Each format's text. The files in `samples/` are one list, as LibreOffice 7.4 saves it."""

import io
import random
import re
import sys
import zlib
from pathlib import Path

import docx
import pypdf
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment, Font
from pypdf.annotations import FreeText

from orbat.formats.roster_text import roster_text
from orbat.formats.text import UnreadableError
from support.document_files import odt_file, pdf_file, saved, word_file, workbook, zipped

SAMPLES = sorted((Path(__file__).parent / "samples").iterdir())
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.suffix)
MUSTER = """\
Army: Épée Muster
Rulebook: nippon
Points: 2000
  - Daimyo: Warhorse, Lance
  - 8 Samurai Cavalry: Lance, Oyori
    - Champion: Heron Katana
  - 20 Samurai: Spear
  - 24 Ashigaru: Halberd
  - Dwarf Allies
    - 12 Dwarf Warriors
  - Cannon
"""
RUN = "<w:r><w:t>Cannon</w:t></w:r>"


def read(data, name="list"):
    return roster_text(data.encode() if isinstance(data, str) else data, name)


def refusal(data, name="list"):
    with pytest.raises(UnreadableError) as caught:
        read(data, name)
    return caught.value.message


def raw_pdf(content, stream_settings=b""):
    return (
        b"%PDF-1.4\n1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj\n"
        b"2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj\n"
        b"3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R>> endobj\n"
        + b"4 0 obj <</Length %d %s>>\nstream\n%s\nendstream endobj\n"
        % (len(content), stream_settings, content)
        + b"trailer <</Root 1 0 R>>\n%%EOF"
    )


@each_sample
def test_every_format_gives_the_same_text_whatever_the_file_is_called(sample):
    assert read(sample.read_bytes(), "list.txt") == MUSTER


@each_sample
def test_damage_gives_text_or_a_refusal(sample):
    data, chance = sample.read_bytes(), random.Random(1)
    for _ in range(25):
        at = chance.randrange(len(data))
        try:
            read(data[:at] + chance.randbytes(3) + data[at + 9 :], sample.name)
        except UnreadableError as error:
            assert sample.name in error.message  # noqa: PT017
    if sample.suffix != ".html":
        assert "damaged" in refusal(data[: len(data) * 9 // 10])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_as_notepad_and_excel_save_it(encoding):
    assert read("• 2 × Épée – 10\r\n".encode(encoding)) == "• 2 × Épée – 10\n"
    assert read("Épée;2\r\n".encode(encoding), "list.csv") == "Épée\t2\n"


@pytest.mark.parametrize(
    ("csv", "text"),
    [
        (
            'My army\n\nUnit,Count,Options\nLevy,,"Spear, Bow"\n',
            "My army\t\t\n\nUnit\tCount\tOptions\nLevy\t\tSpear, Bow\n",
        ),
        ("Levy;Spear, Bow;7,5\nHero;;9\n", "Levy\tSpear, Bow\t7,5\nHero\t\t9\n"),
        ("Hero\n10 Levy: Spear, Bow\n", "Hero\n10 Levy: Spear, Bow\n"),
        ("Hero,9\n  Horse,2\n", "Hero\t9\n  Horse\t2\n"),
    ],
)
def test_csv(csv, text):
    assert read(csv, "list.csv") == text


def test_a_workbook_keeps_rows_and_indents_and_gives_a_merged_cell_once():
    book = workbook(["Hero", 1], [None, 2], [], ["Horse", 3.5])
    book.active.merge_cells("A1:A2")
    book.active["A4"].alignment = Alignment(indent=1)
    book.create_sheet("Prices").append(["Hero", 100])
    assert "2 sheets that are not empty" in refusal(saved(book))
    book["Prices"].sheet_state = "hidden"
    assert read(saved(book)) == "Hero\t1\n\t2\n\n  Horse\t3.5\n"


def test_a_workbook_with_struck_hidden_or_unsaved_cells_is_refused():
    struck, hidden = workbook(["Hero"]), workbook(["Hero"])
    struck.active["A1"].font = Font(strike=True)
    hidden.active.row_dimensions[1].hidden = True
    partly = workbook([CellRichText("Hero: ", TextBlock(InlineFont(strike=True), "Horse"))])
    for book in (struck, hidden):
        assert refusal(saved(book)).startswith("Row 1 of list has text that is struck out or hidden")
    assert "struck out" in refusal(saved(partly))
    assert "result was not saved" in refusal(saved(workbook(["Hero", "=1+1"])))


def test_word_styles_indents_and_tables():
    document = docx.Document()
    document.add_paragraph("Hero", "List Number")
    document.add_paragraph("Horse", "List Bullet 2")
    document.add_paragraph("Allies\n\tLevy")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Archers"
    table.cell(0, 1).merge(table.cell(0, 2)).text = "Bow\nSpear"
    table.cell(1, 2).text = "7"
    assert read(saved(document)) == "  - Hero\n    - Horse\nAllies\n    Levy\nArchers\tBow, Spear\t\n\t\t7\n"
    document.styles["List Bullet 2"].font.strike = True
    assert 'struck out or hidden: "Horse"' in refusal(saved(document))


@pytest.mark.parametrize(
    "body",
    [
        f"<w:p><w:ins>{RUN}</w:ins></w:p>",
        f"<w:p><w:smartTag><w:hyperlink>{RUN}</w:hyperlink></w:smartTag></w:p>",
        f"<w:sdt><w:sdtPr/><w:sdtContent><w:p>{RUN}</w:p></w:sdtContent></w:sdt>",
        f"<w:tbl><w:tr><w:tc><w:p>{RUN}</w:p></w:tc></w:tr></w:tbl>",
        '<w:p><w:r><w:rPr><w:strike w:val="0"/></w:rPr><w:t>Cannon</w:t></w:r></w:p>',
    ],
)
def test_word_text_in_wrappers_is_kept(body):
    assert read(word_file(body)) == "Cannon\n"


def test_odt_tables_spaces_and_comments():
    cells = "".join(
        f"<table:table-cell><text:p>{each}</text:p></table:table-cell>" for each in ("Levy", "", 7)
    )
    comment = "<office:annotation><text:p>Too dear?</text:p></office:annotation>"
    body = f'<text:h>Hero{comment}: Bow</text:h><text:p><text:s text:c="2"/>Horse</text:p>'
    body += f"<table:table><table:table-row>{cells}</table:table-row></table:table>"
    assert read(odt_file(body)) == "Hero: Bow\n  Horse\nLevy\t\t7\n"


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        # As WordPad and TextEdit write lists.
        (r"\pard Hero\par{\pntext\f1\'B7\tab}{\*\pn\pnlvlblt}\fi-360\li720 Horse\par", "Hero\n  - Horse\n"),
        ("\\pard Hero\\\n\\pard\\li720\\fi-720{\\listtext\t\\uc0\\u8226 \t}Horse\\\n", "Hero\n  - Horse\n"),
        (r"\trowd\intbl Levy\cell\cell Bow\par Spear\cell\row\pard Hero", "Levy\t\tBow, Spear\nHero\n"),
        (r"{\stylesheet{\s1\strike\li99 Old;}}\strike0 \'c9p\u233?e \u-10179?\u-8923?", "Épée 🔥\n"),
        (r"Hero\line\tab Horse{\pict " + "0f" * 2_000_000 + "}", "Hero\n  Horse\n[picture]\n"),
    ],
    ids=range(5),
)
def test_rtf(rtf, text):
    assert read(r"{\rtf1\ansi " + rtf + "}") == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            "<title>x</title><script>y</script>Hero <!-- z -->\n <b>II</b><br>\n&nbsp; Horse",
            "Hero II\n  Horse\n",
        ),
        ("<pre>Hero\n  Horse</pre>", "Hero\n  Horse\n"),
        (
            "<style>ul .b{margin-left:72pt}</style><ul><li>Hero</ul><ul><li class=b>Horse</ul>",
            "- Hero\n  - Horse\n",
        ),
        (
            "<table><tr><td colspan=2>Levy<td><p>Bow<p>Spear<tr><td>Hero<td><td>7</table>",
            "Levy\t\tBow, Spear\nHero\t\t7\n",
        ),
        ("<table><tr><td><p>Hero<ul><li>Horse</ul></table>", "Hero\n  - Horse\n"),
        ("<body><p>Hero</p></body></html><p>Levy</p>", "Hero\nLevy\n"),
    ],
)
def test_html(html, text):
    assert read(html, "list.html") == text


def test_a_pdf_keeps_columns_and_drops_page_and_item_numbers():
    table = "#table(columns: 3, inset: 10pt)[Unit][Count][Points][Cannon][][95]"
    text = read(
        pdf_file(f'#set page(numbering: "1")\n+ #underline[Rifles]\n  + Officer\n#pagebreak()\n{table}')
    )
    assert re.sub("(?m)^ +(?=[UC])", "", text) == "- Rifles\n  - Officer\nUnit\tCount\tPoints\nCannon\t\t95\n"


def test_a_pdf_with_a_password_or_marks_is_refused():
    marked, locked = (pypdf.PdfWriter(io.BytesIO(pdf_file("Hero"))) for _ in range(2))
    marked.add_annotation(0, FreeText(text="Cannon", rect=(0, 0, 9, 9)))
    locked.encrypt("secret")
    for writer, said in ((marked, "added in a PDF viewer"), (locked, "has a password")):
        writer.write(stream := io.BytesIO())
        assert said in refusal(stream.getvalue())


STRUCK = '<style:style style:name="T" style:family="text"><style:text-properties {}/></style:style>'
REFUSED = {
    "struck out or hidden": [
        lambda: word_file("<w:p><w:r><w:rPr><w:dstrike/></w:rPr><w:t>Hero</w:t></w:r></w:p>"),
        lambda: word_file("<w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>Hero</w:t></w:r></w:p>"),
        lambda: odt_file(
            '<text:p><text:span text:style-name="T">Hero</text:span></text:p>',
            STRUCK.format('style:text-line-through-style="solid"'),
        ),
        lambda: r"{\rtf1 Levy\par{\strike Hero}}",
        lambda: "<html><del>Hero</del>",
        lambda: "<html><style>.c1{text-decoration:line-through}</style><span class='c0 c1'>Hero</span>",
        lambda: pdf_file("Hero: #strike[Horse], Bow"),
    ],
    "a tracked deletion": [
        lambda: word_file("<w:p><w:del><w:r><w:delText>A</w:delText></w:r></w:del></w:p>")
    ],
    "a text box": [
        lambda: word_file(
            f"<w:p><w:r><w:pict><w:txbxContent><w:p>{RUN}</w:p></w:txbxContent></w:pict></w:r></w:p>"
        ),
        lambda: odt_file("<draw:frame><draw:text-box><text:p>Hero</text:p></draw:text-box></draw:frame>"),
        lambda: r"{\rtf1 Levy{\shp{\*\shpinst{\shptxt Hero}}}}",
    ],
    "merged downwards": [lambda: "<html><table><tr><td rowspan=2>Hero<td>1<tr><td>2</table>"],
    "is a scan": [lambda: raw_pdf(b"600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x\nEI\n")],
    "is a picture": [lambda: b"\xff\xd8\xff\xe0"],
    "has no text": [lambda: word_file(""), lambda: "<html>", lambda: saved(workbook())],
    "format that Orbat does not read": [
        lambda: b"\xd0\xcf\x11\xe0",
        lambda: odt_file("", kind="spreadsheet"),
    ],
    "unpacks to more than the limit of 20 MB": [
        lambda: zipped({"[Content_Types].xml": "", "word/document.xml": " " * 21_000_000}),
        lambda: odt_file(" " * 21_000_000),
        lambda: raw_pdf(zlib.compress(b" " * 21_000_000), b"/Filter /FlateDecode"),
    ],
    "limit on formatting": [
        lambda: word_file("<w:p/>" * 100_000),
        lambda: "<html>" + "<div>" * 5000 + "Hero",
        lambda: "<html><style>" + "p *{margin:0}" * 2000 + "</style>" + "<p><b>a</b>" * 2000,
        lambda: r"{\rtf1 " + r"\b " * 700_000 + "}",
        lambda: raw_pdf(b"q Q " * 600_000),
    ],
    "larger than the limit of 1 MB": [
        lambda: "<html>" + "Hero " * 300_000,
        lambda: odt_file('<text:p>A<text:s text:c="999999999999"/>B</text:p>'),
    ],
    "limit of 100 pages": [lambda: pdf_file("Hero #pagebreak()" * 101)],
}


@pytest.mark.parametrize(("said", "make"), [(said, each) for said, all in REFUSED.items() for each in all])
def test_a_refusal_names_its_cause(said, make):
    assert said in refusal(make())


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "orbat.formats.rtf", raising=False)
    monkeypatch.setitem(sys.modules, "striprtf.striprtf", None)
    assert "needs the extra `documents`" in refusal(r"{\rtf1 Hero}")
