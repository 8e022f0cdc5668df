"""A picture could show units, so it is never dropped unseen."""

import base64
import io

import docx
import pytest

from orbat.formats.roster_text import roster_text
from support.document_files import odt_file, pdf_file, saved
from support.typing_styles import nippon

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


def word(lines):
    document = docx.Document()
    for line in lines:
        if line:
            document.add_paragraph(line)
        else:
            document.add_picture(io.BytesIO(PNG))
    return saved(document)


def filled(lines, picture, form):
    return "".join(form.format(line or picture) for line in lines)


FORMATS = {
    "docx": word,
    "odt": lambda lines: odt_file(
        filled(lines, "<draw:frame><draw:image/></draw:frame>", "<text:p>{}</text:p>")
    ),
    "html": lambda lines: ("<html>" + filled(lines, '<img src="a.png">', "<p>{}</p>")).encode(),
    "rtf": lambda lines: ("{\\rtf1 " + filled(lines, "{\\*\\shppict{\\pict 00}}", "{}\\par ") + "}").encode(),
    "pdf": lambda lines: pdf_file(filled(lines, f"#image(bytes({tuple(PNG)}), height: 2cm)", "{}\n\n")),
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_picture_is_a_title_above_the_units_and_a_question_below(name):
    above, below = (
        nippon().check(roster_text(FORMATS[name](lines), "list"), 1000)
        for lines in (["", "Daimyo", "30 Samurai"], ["Daimyo", "30 Samurai", ""])
    )
    assert (above.verdict, above.title_lines) == ("legal", ("[picture]",))
    assert below.verdict == "undecided"
    assert "[picture]" in below.findings[0].message
