"""`orbat print` as a player calls it."""

import json
import sys

import pytest
from click.testing import CliRunner

from orbat.apps.cli.print import print_sheet
from support.printed_pages import Page, pdf_words, says

LEGAL = "Army: Ōda's Own\nRulebook: nippon\nHouse rules: club-night\nPoints: 400\nDaimyo\n20 Samurai: Spear\n"


@pytest.fixture(autouse=True)
def roster(tmp_path):
    path = tmp_path / "army.txt"
    path.write_text(LEGAL, "utf-8")
    return path


def test_the_suffix_chooses_the_kind_of_file(orbat_command, tmp_path):
    assert orbat_command("print", "army.txt", "-o", "a.PDF").returncode == 0
    assert orbat_command("print", "-", "-o", "a.html", input=LEGAL).returncode == 0
    for words in (
        pdf_words((tmp_path / "a.PDF").read_bytes()),
        Page((tmp_path / "a.html").read_text("utf-8")).words,
    ):
        assert says(words, "Ōda's Own")
        assert says(words, "Nippon, with Club night")


@pytest.mark.parametrize("name", ["forum.txt", "forum.md"])
def test_forum_text_is_checked_with_no_flags_as_it_was_printed_with_them(orbat_command, name):
    flags = ("--with", "club-night", "--points", "200")
    assert orbat_command("print", "army.txt", *flags, "-o", name).returncode == 1
    before, after = (
        json.loads(orbat_command("check", *call, "--json").stdout) for call in (("army.txt", *flags), (name,))
    )
    for key in ("army", "verdict", "limit", "costs", "variants", "fingerprint"):
        assert before[key] == after[key]


def test_a_limit_that_a_header_cannot_bring_back_is_warned_of(orbat_command, tmp_path):
    done = orbat_command("print", "army.txt", "--with", "spring-open", "--points", "1200", "-o", "a.txt")
    assert "--points 1200" in done.stderr
    assert "--points 1200" in (tmp_path / "a.txt").read_text("utf-8")


def test_a_book_that_the_text_will_not_find_is_warned_of(orbat_command, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "mine.orbat").write_text('variant "Mine" of "nippon"\nban Dragon\n')
    assert not orbat_command("print", "army.txt", "--with", "mine", "-o", "a.txt").stderr
    assert (
        "keep mine.orbat beside it"
        in orbat_command("print", "army.txt", "--with", "mine", "-o", "out/a.txt").stderr
    )


def test_an_undecided_roster_gets_a_marked_sheet_and_no_text(orbat_command, roster, tmp_path):
    roster.write_text(f"{LEGAL}10 Ashigaro\n", "utf-8")
    for name, written in (("a.html", True), ("a.md", False)):
        done = orbat_command("print", roster, "-o", name)
        assert (done.returncode, (tmp_path / name).exists()) == (2, written)
        assert "Ashigaro" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("army.txt", "-o", "army.txt"), "one of the files that this command reads"),
        (("army.txt", "-o", "a.docx"), ".html, .pdf, .txt, .md, .rosz or .ros"),
        (("missing.txt", "-o", "a.html"), "missing.txt"),
        (("army.txt", "-r", "nipon", "-o", "a.html"), "Did you mean nippon?"),
        (("-o", "a.html"), "Name a roster, or a rulebook"),
        (("-r", "nippon", "-o", "a.md"), ".html or .pdf"),
        (("-r", "nippon", "--with", "club-nite", "-o", "a.pdf"), "Did you mean club-night?"),
    ],
)
def test_a_wrong_call_writes_nothing(orbat_command, roster, tmp_path, arguments, message):
    done = orbat_command("print", *arguments)
    assert done.returncode == 2
    assert message in done.stderr
    assert list(tmp_path.iterdir()) == [roster]
    assert roster.read_text("utf-8") == LEGAL


def test_the_book_of_a_variant_is_marked_against_its_base(orbat_command, tmp_path):
    (tmp_path / "mine.orbat").write_text('variant "Mine" of "nippon"\namend Cannon\n  cost 90 points\n')
    assert orbat_command("print", "-r", "mine", "-o", "book.html").returncode == 0
    assert says(Page((tmp_path / "book.html").read_text("utf-8")).words, "Cannon: 95 → 90 points")


def test_without_typst_it_says_what_to_install(roster, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    done = CliRunner().invoke(print_sheet, [str(roster), "-o", str(tmp_path / "a.pdf")])
    assert (done.exit_code, (tmp_path / "a.pdf").exists()) == (2, False)
    assert "Install Orbat again with `[all]` or `[pdf]`" in done.stderr


def test_a_letter_that_no_font_has_is_warned_of(orbat_command):
    done = orbat_command("print", "-", "-o", "a.pdf", input=LEGAL.replace("Ō", "\u0378"))
    assert done.returncode == 0
    assert "U+0378" in done.stderr


def test_with_none_prints_the_plain_book(orbat_command, tmp_path):
    assert orbat_command("print", "-r", "nippon", "--with", "none", "-o", "none.html").returncode == 0
    orbat_command("print", "-r", "nippon", "-o", "plain.html")
    assert (tmp_path / "none.html").read_bytes() == (tmp_path / "plain.html").read_bytes()


def test_a_warning_on_the_sheet_quotes_with_quotation_marks(orbat_command, tmp_path):
    orbat_command("print", "-", "-o", "a.html", input="Rulebook: nippon\nDaimyo\n20 Samurai\n")
    assert "“Points: " in (tmp_path / "a.html").read_text("utf-8")
