"""Small files of each format that players send."""

import io
import zipfile

import docx
import openpyxl
import typst
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def word_file(body):
    """`body` is WordprocessingML."""
    document = docx.Document()
    document.element.body[:0] = list(parse_xml(f"<w:body {nsdecls('w')}>{body}</w:body>"))
    return saved(document)


def odt_file(body, styles="", kind="text"):
    base = "urn:oasis:names:tc:opendocument:xmlns"
    names = {each: each for each in ("office", "text", "style", "table")}
    names |= {"draw": "drawing", "fo": "xsl-fo-compatible"}
    spaces = " ".join(f'xmlns:{short}="{base}:{long}:1.0"' for short, long in names.items())
    spaces += ' xmlns:xlink="http://www.w3.org/1999/xlink"'
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": f'<manifest xmlns="{base}:manifest:1.0"/>',
            "styles.xml": f"<office:document-styles {spaces}/>",
            "content.xml": f"<office:document-content {spaces}><office:automatic-styles>{styles}"
            f"</office:automatic-styles><office:body><office:text>{body}</office:text></office:body>"
            "</office:document-content>",
        }
    )


def pdf_file(source):
    """`source` is Typst."""
    return typst.compile(source.encode())


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book
