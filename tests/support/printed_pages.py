"""Reads a printed page as its reader would see it."""

import io
from html.parser import HTMLParser

from pypdf import PdfReader

from orbat.exchange.print.render import as_html, as_pdf

HOSTILE = [
    "<script>alert(1)</script>",
    "</title></style><img src=x>",
    "*bold* _it_ $x^2$ @ref <lab> `raw` // gone",
    "= Head ]) --- ~ {{ 7*7 }} &amp;",
]


class Page(HTMLParser):
    """`tags` are all of its elements with their attributes, and `words` its visible text."""

    def __init__(self, html):
        super().__init__()
        self.tags, self._texts = [], []
        self.feed(html)
        self.words = " ".join(" ".join(self._texts).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self._texts.append(data)


def pdf_words(data):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(data)).pages).split())


def words_of(template, document, kind):
    if kind == "html":
        return Page(as_html(template, document)).words
    return pdf_words(as_pdf(template, document).data)


def says(words, phrase):
    """Whether the phrase is in the words, ignoring spaces and capitals, which typesetting may change."""
    return "".join(phrase.casefold().split()) in "".join(words.casefold().split())
