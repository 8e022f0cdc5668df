"""Renders a sheet or a book as one HTML file or as a PDF. A user's text is only ever data to a template."""

import json
import re
import unicodedata
from importlib.resources import files
from typing import Any

import jinja2
from attrs import AttrsInstance, asdict, frozen

from orbat.base.text import printable

# Typst draws a box for a letter that no font has, and says nothing. Asked for PDF/A, it names them.
_PROOF = b"#for letter in json(bytes(sys.inputs.letters)) [#box(letter) ]"
_UNDRAWN = re.compile(r'the text `?"(.+?)"`? could not be displayed')
_ESCAPED = re.compile(r"\\u\{([0-9a-f]+)\}")
# Text pasted from Word has its bullet as a letter of a private font.
_SPELLINGS = str.maketrans("\n\uf0b7", " •")


@frozen
class Pdf:
    """`missing` are the letters that no installed font has. Each is drawn as a box."""

    data: bytes
    missing: str


def as_html(template: str, document: AttrsInstance) -> str:
    """`template` is `roster` or `book`."""
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_template),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(f"{template}.html").render(_plain(document))


def as_pdf(template: str, document: AttrsInstance) -> Pdf:
    import typst  # It is an optional extra.

    data, fonts = json.dumps(_plain(document), ensure_ascii=False), typst.Fonts()
    source = _template("parts.typ") + _template(f"{template}.typ")
    pdf = typst.compile(source.encode(), sys_inputs={"data": data}, font_paths=fonts)
    letters = json.dumps(sorted(letter for letter in set(data) if not letter.isascii()))
    try:
        typst.compile(_PROOF, sys_inputs={"letters": letters}, font_paths=fonts, pdf_standards=["a-2b"])
    except typst.TypstError as error:
        named = "".join(_UNDRAWN.findall(error.diagnostic))
        return Pdf(pdf, _ESCAPED.sub(lambda code: chr(int(code[1], 16)), named))
    return Pdf(pdf, "")


def _template(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _plain(document: AttrsInstance) -> dict[str, Any]:
    def clean(_owner: object, _field: object, value: object) -> object:
        if isinstance(value, str):
            return printable(unicodedata.normalize("NFC", value.translate(_SPELLINGS)))
        return value

    return asdict(document, value_serializer=clean)
