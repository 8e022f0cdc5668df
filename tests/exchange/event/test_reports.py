"""The spreadsheet and the page."""

import csv
import io
from contextlib import closing
from html.parser import HTMLParser

import pytest

from orbat.exchange.event.csv_report import format_csv
from orbat.exchange.event.html_report import format_html
from orbat.exchange.event.results import EventResults, result_of
from support.books import checker
from support.sample_game import BOOK


def made(make, rosters, book=BOOK):
    judge = checker(book)
    with closing(EventResults(False)) as register:
        for name, text in rosters.items():
            register.add(result_of(name, text, judge.check(text)))
        return "".join(make(register))


def cells(text, delimiter=","):
    assert text.startswith("\ufeff")
    return list(csv.reader(io.StringIO(text[1:], newline=""), delimiter=delimiter))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


def test_a_row_has_numbers_as_numbers_and_names_as_written():
    text = 'Army: 侍, "Élan"\nPoints: 40\nGiants Agreed: yes\n4 Levy\n'
    headings, row = cells(made(format_csv, {"a.txt": text}))
    found = dict(zip(headings, row, strict=True))
    assert found.pop("Rules").startswith("Marches (rules ")
    assert found == {
        **{"File": "a.txt", "Army": '侍, "Élan"', "Points": "20", "Limit": "40", "Verdict": "illegal"},
        **{"First reason": "Levy has 4 models; at least 5 are needed. That is 1 short."},
        **{"Errors": "1", "Warnings": "0", "Header chose": "Giants Agreed: yes"},
    }


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "name", ["=1+1", "+1", "-1+1", "@SUM(1)", " =1", "\t=1", "\r=1", "a;=1", 'a;"=1', "a\n=1"]
)
def test_no_cell_is_a_formula(name, delimiter):
    rows = cells(made(format_csv, {name: f"Army: {name}\n10 Levy\n"}), delimiter)
    assert len(rows) == 2
    assert not [cell for cell in rows[1] if cell.lstrip().startswith(tuple("=+-@"))]


def test_the_page_has_every_finding_with_its_lines():
    text = Page(made(format_html, {"a.txt": "Points: 100\n4 Levy\n", "b.txt": "Points: 100\n10 Levy\n"})).text
    for words in (
        "1 legal, 1 illegal",
        "at least 5 are needed",
        "A quarter must be troops.",
        "a.txt:2 4 Levy",
    ):
        assert words in text
    assert "10 Levy" not in text


def test_the_page_keeps_markup_as_text_and_fetches_nothing():
    markup = "<script>alert(1)</script><img src=x>"
    book = BOOK.replace("Marches", markup).replace("A quarter", markup).replace('"Size"', f'"{markup}"')
    rosters = {markup: f"Army: {markup}\nPoints: 100\n4 Levy # {markup}\n", '"><b': f"5 {markup}\n"}
    found = Page(made(format_html, rosters, book))
    assert markup in found.text
    assert not found.tags & {"script", "img", "link"}
    assert [value for name, value in found.attributes if name in ("href", "src")] == [
        "#roster-1",
        "#roster-2",
    ]
