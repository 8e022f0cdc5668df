"""Spreadsheets as they are really saved. Each test loads what was written and asks the rulebook."""

import csv
import datetime
import zipfile
from fractions import Fraction

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment

from orbat.exchange.importing.spreadsheets import convert
from orbat.formats.text import UnreadableError, tidy
from orbat.tools.format.formatter import formatted
from support.books import checker

CLEAN = "Unit,Category,Points per model,M,Save,Limit\nSpearmen,Core,4.5,4,5+,\nŌni Guard,Rare,14,6,4+,1\n"
ROWS = [
    ["Unit", "Category", "Points per model", "M", "Save", "Limit"],
    ["Spearmen", "Core", 4.5, 4, "5+", None],
    ["Ōni Guard", "Rare", 14, 6, "4+", 1],
]
TABLE = """\
language 1
rulebook "army"

category Core, Rare
stat M, Save

table of units
  | name      | in   | points per model | limit | M | Save |
  |-----------|------|------------------|-------|---|------|
  | Spearmen  | Core | 4.5              |       | 4 | 5+   |
  | Ōni Guard | Rare | 14               | 1     | 6 | 4+   |
"""


class Imported:
    def __init__(self, path):
        remarks = []
        [(self.file, text)] = convert(path, remarks.append).items()
        assert formatted(text) == text
        assert all(f"# {each}\n" in text for each in remarks)
        self.remarks = "\n".join(remarks)
        self.text = "".join(line for line in text.splitlines(True) if not line.startswith("#")).lstrip()
        self.checker = checker('rulebook "B"\nuse "sheet"', sheet=text)
        self.entries = {symbol.name: entry for symbol, entry in self.checker.ruleset.main.entries.items()}

    def row(self, name):
        """The cells of that entry that are not empty."""
        rows = [
            [cell.strip() for cell in line.split("|")[1:-1]] for line in self.text.split("\n") if "|" in line
        ]
        at = next(at for at, row in enumerate(rows) if row[0] == name)
        headings = next(row for row in rows[at::-1] if row[0] == "name")
        return {heading: cell for heading, cell in zip(headings[1:], rows[at][1:], strict=True) if cell}


@pytest.fixture
def from_text(tmp_path):
    def read(text, name="army.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return Imported(tmp_path / name)

    return read


@pytest.fixture
def from_workbook(tmp_path):
    """`edit` changes the first sheet, and `xml` replaces text in it as saved."""

    def read(edit=lambda sheet: None, xml=(), **sheets):
        path, book = tmp_path / "army.xlsx", openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in (sheets or {"Sheet1": ROWS}).items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        edit(book.worksheets[0])
        book.save(path)
        with zipfile.ZipFile(path) as saved:
            parts = {name: saved.read(name).decode() for name in saved.namelist()}
        for old, new in xml:
            assert old in parts["xl/worksheets/sheet1.xml"]
            parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(old, new, 1)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as saved:
            for name, text in parts.items():
                saved.writestr(name, text)
        return Imported(path)

    return read


def refusal(read, *arguments, **named):
    with pytest.raises(UnreadableError) as caught:
        read(*arguments, **named)
    return f"{caught.value.message} {caught.value.hint}"


def test_a_clean_sheet_is_a_rulebook_that_prices_a_roster(from_text, from_workbook):
    for found in (from_text(CLEAN), from_workbook()):
        assert (found.file, found.text, found.remarks) == ("army.orbat", TABLE, "")
    outcome = found.checker.check("21 Spearmen\n5 Ōni Guard")
    assert (outcome.verdict, outcome.costs["points"]) == ("legal", Fraction("164.5"))
    assert found.checker.check("5 Ōni Guard\n5 Ōni Guard").verdict == "illegal"


SEMICOLONS = CLEAN.replace(",", ";").replace("4.5", "4,5")


@pytest.mark.parametrize(
    "text",
    [
        SEMICOLONS,
        f"sep=;\n{SEMICOLONS}",
        f"Our army, by Ann, 2nd draft, points, prices;;;;;\n;;;;;\n{SEMICOLONS}",
        f"Name:;Ann\nPoints:;2000\n\n{SEMICOLONS}",
        SEMICOLONS.replace(";", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("4.5", '"4,50"').replace("\n", "\n,,,,,\n\n"),
        CLEAN.replace(",", " , ").replace("\n", ",\n"),
        "".join(f",{line}" for line in CLEAN.splitlines(True)),
        CLEAN.replace("4.5", "4½ pts").replace("14", "+14").replace(",1\n", ",0–1\n"),
        CLEAN.replace("Points per model", "Pts/model").replace("4.5", "4.5E+00"),
        CLEAN.replace("Points per model", "Cost").replace("4.5", "4.5 each").replace("14", "14 pts/model"),
        CLEAN.replace("\nŌni", f"\n{CLEAN.splitlines()[0]}\nŌni").replace("Rare", "Rare.") + "Total,,18.5\n",
        CLEAN.replace("M,Save,Limit\n", "Profile,,Limit\n,,,M,Save,\n"),
    ],
)
def test_other_ways_to_save_it_give_the_same_entries(from_text, text):
    found, clean = from_text(text), from_text(CLEAN)
    assert {name: found.row(name) for name in found.entries} == {
        name: clean.row(name) for name in clean.entries
    }


def test_unicode_text_and_ansi_are_read(from_text):
    assert from_text(CLEAN.replace(",", "\t"), "army.TSV", "utf-16").text == TABLE
    assert "Épée" in from_text("Item,Points\nÉpée,1", encoding="cp1252").text
    assert "CSV UTF-8" in refusal(from_text, CLEAN, encoding="utf-16-le")


@pytest.mark.parametrize(
    ("cell", "points"),
    [("0,125", "0.125"), ("1 250", "1250"), ("1.250,5", "1250.5"), ("1,250.50", "1250.5"), ("−10", "-10"),
     ("Free", "0"), ("½", "0.5"), ("1.1250", "1.125"), ("1'250", "1250"), ("100", "100")],
)  # fmt: skip
def test_prices(from_text, cell, points):
    assert from_text(f"Item;Points\nBow;{cell}").row("Bow") == {"points": points}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Title\n\nItem;Points\nBow;1.250", ["row 4, column B", "`1.250`", "1250 or 1.25,"]),
        ('Item,Points,Range\nBow,1,"1,125"', ["row 2, column C", "1125 or 1.1250"]),
        ("Item;Points\nBow;1/2", ["row 2, column B", "not a number of points"]),
        ("Item;Points\nBow;1,2,3", ["not a number of points"]),
        ("Item;Points\nBow;5-10", ["not a number of points"]),
        ("Item;Points\nBow;=A1*2", ["not a number of points"]),
        ("Item;Points\nBow;0,3333333333333", ["more than 12 digits"]),
        ("Item;Points;Limit\nBow;1;some", ["column C", "not a limit"]),
        ("Item,Points\nBow,4,5", ["more cells in row 2", "in quotes"]),
        ("Item,Points,Note\nAxe,1,\nBow,4,5,", ["more cells in row 3"]),
        ('Item,Points\nAxe,1\n"Bow,2\nSling,3', ["row 3", "quote"]),
        ("Item,Points\nBow,1\nbow,2", ["row 2", "row 3", "another name"]),
        ("Item,Points,Cost\nBow,1,2", ["column C", "second column of prices"]),
        ("Item,Points,,Item,Points\nBow,1,,Axe,2", ["column D", "second list"]),
        ("Unit,Points,Points per model\nLevy,50,5", ["second price for Levy"]),
        ("Bow,1\nAxe,2", ["no row of headings"]),
        ("Item,Points\n", ["no row of headings"]),
        ("", ["no row of headings"]),
        ("Item,Points\n" + "Bow,1\n" * 25_001, ["50,000 cells"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_doubtful_is_refused_with_its_place_and_the_fix(from_text, text, words):
    message = refusal(from_text, text)
    assert all(each in message for each in words), message


def test_all_that_is_passed_over_is_told(from_text):
    found = from_text(
        "Price list,,,\n#,Item,Points,\n1,Bow,2,ask Ann\n2,,7,\n,Ranged,,\n3,Bow,2,\n4,Club,-,\n,Total,9,\n"
    )
    assert list(found.entries) == ["Bow", "Club"]
    for words in (
        *("Row 1, `Price list`", "`#` in column A", "column D, from `ask Ann`", "Row 4, `2 | 7`"),
        *("Row 5, `Ranged`", "Bow in row 6", "free: Club", "Row 8, `Total | 9`"),
    ):
        assert words in found.remarks


@pytest.mark.parametrize(
    ("name", "text", "sort", "guessed"),
    [
        ("a.csv", "Weapon,Points,R,S,AP,D\nBow,1,24,3,0,1", "items", False),
        ("magic_items.csv", "Name,Points,Category\nBow,1,Relic", "items", False),
        ("a.csv", "Our troops\nName,Points\nBow,1", "units", False),
        ("a.csv", "Name,Points,M,S,T,W\nBow,1,4,3,3,1", "units", True),
        ("a.csv", "Name,Points\nBow,1", "items", True),
        ("a.csv", "Item\nBow", "items", False),
    ],
)
def test_units_are_told_from_items(from_text, name, text, sort, guessed):
    found = from_text(text, name)
    assert f"{found.entries['Bow'].symbol.sort}s" == sort
    assert (f"taken for {sort}" in found.remarks) == guessed


def test_a_heading_between_units_is_their_category(from_text):
    found = from_text("Unit,Points\nHeroes,\nLord,100\n\nCavalry:,\nCavalry,20\nDraft of May,\n")
    assert [found.row(name)["in"] for name in found.entries] == ["Heroes", "Cavalry Category"]
    assert "`Draft of May`, was passed over" in found.remarks


def test_names_are_not_taken_from_a_column_of_weapons(from_text):
    found = from_text("Warrior,Weapons,Points,Max\nLevy,Spear,5,20")
    assert found.row("Levy") == {"in": "Troops", "points": "5", "Max": "20", "Comes with": "Spear"}
    assert (
        "A roster that takes Levy is undecided. It is not clear what the spreadsheet's Max" in found.remarks
    )


def test_two_lists_on_one_sheet(from_text):
    found = from_text("Name,Pts,Equipment\nLevy,5,2 x bow; Cap\n\nWeapons\nName,Pts,Type\nBow,1,Missile\n")
    assert found.row("Levy") == {"in": "Troops", "points": "5", "has": "2 Bow", "Comes with": "Cap"}
    assert (found.entries["Bow"].symbol.sort, found.row("Bow")) == ("item", {"is": "Missile", "points": "1"})


def test_every_sheet_of_a_workbook_is_read_or_told_of(from_workbook):
    found = from_workbook(
        lambda sheet: setattr(sheet.parent["Old"], "sheet_state", "hidden"),
        Heroes=[["Unit", "Points"], ["Lord", 1.125]],
        Weapons=[["Name", "Points"], ["Bow", 0.1 + 0.2]],
        About=[["Made by Ann"]],
        Old=[["Unit", "Points"], ["Lord", 90]],
        Empty=[],
    )
    assert (found.row("Lord"), found.row("Bow")) == ({"in": "Heroes", "points": "1.125"}, {"points": "0.3"})
    assert "sheet About has no headings" in found.remarks
    assert "sheet Old is hidden" in found.remarks


def test_merged_cells(from_workbook):
    def merge(sheet):
        for cells in ("A1:E1", "A2:A3", "B2:B3", "C2:D2", "E2:E3", "B4:B5", "C5:D5"):
            sheet.merge_cells(cells)

    rows = [
        ["The army"],
        ["Unit", "Category", "Profile", None, "Points"],
        [None, None, "M", "S"],
        ["Levy", "Core", 4, 3, 5],
        ["Cart", None, "Special", None, 9],
    ]
    found = from_workbook(merge, Sheet1=rows)
    assert found.row("Levy") == {"in": "Core", "points": "5", "M": "4", "S": "3"}
    assert found.row("Cart") == {"in": "Core", "points": "9", "M": "Special"}
    assert "In row 5, `Special` is merged" in found.remarks


def test_a_formula_gives_the_result_that_was_saved(from_workbook):
    def formula(sheet):
        sheet["C2"] = "=9/2"

    assert "row 2, column C, `=9/2` is a formula whose result was not saved" in refusal(
        from_workbook, formula
    )
    assert from_workbook(formula, [("9/2</f><v", "9/2</f><v>4.5</v><v")]).text == TABLE


def test_cells_are_read_as_they_are_shown(from_workbook):
    def edit(sheet):
        sheet["E2"], sheet["E2"].number_format = 5, '0"+"'
        sheet["D3"], sheet["D3"].number_format = 0.5, "0%"
        sheet["G1"], sheet["G2"] = "Updated", datetime.date(2024, 5, 1)
        sheet["A2"].comment = Comment("Too cheap?", "Ann")
        sheet.row_dimensions[3].hidden = True

    found = from_workbook(edit, [('<dimension ref="A1:G3"', '<dimension ref="A1:A1"')])
    assert (found.row("Spearmen")["Save"], found.row("Ōni Guard")["M"]) == ("5+", "50%")
    assert all(words in found.remarks for words in ("holds dates", "Comments", "read too: 3"))


def test_a_limit_that_became_a_date_is_refused(from_workbook):
    message = refusal(from_workbook, lambda sheet: sheet.cell(3, 6, datetime.date(2024, 1, 3)))
    assert "row 3, column F, `2024-01-03` is a date" in message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("</sheetData>", "", "damaged"),
        ("<worksheet", '<!DOCTYPE x [<!ENTITY a "b">]><worksheet', "damaged"),
        ("</sheetData>", '<row r="999999999"><c r="A999999999"><v>1</v></c></row></sheetData>', "limit"),
        ("</sheetData>", "</sheetData>" + " " * 20_000_000, "limit of 20 MB"),
    ],
    ids=["cut short", "entity", "far row", "large"],
)
def test_a_bad_workbook_is_refused(from_workbook, old, new, words):
    assert words in refusal(from_workbook, xml=[(old, new)])


@pytest.mark.parametrize(
    ("name", "words"), [("a.xlsx", "not an .xlsx workbook"), ("a.ods", "save it as .xlsx")]
)
def test_another_kind_of_file_is_refused(from_text, name, words):
    assert words in refusal(from_text, CLEAN, name)


ODD = st.text(" aZé名5|#\"“”„\\,;'-\n()=", max_size=8).map(lambda text: f"Q{text}")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(name=ODD, category=ODD, stat=ODD, value=ODD, note=ODD, delimiter=st.sampled_from(",;\t"))
def test_text_stays_text(tmp_path_factory, name, category, stat, value, note, delimiter):
    path = tmp_path_factory.mktemp("odd") / "My army (2).csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [[note], ["Unit", "Category", "Points", stat, "Note"], [name, f"C{category}", 7, value, note]]
        csv.writer(file, delimiter=delimiter).writerows(rows)
    found = Imported(path)
    [(called, sheet)] = found.entries.items()
    assert (found.file, called) == ("my-army-2.orbat", tidy(name))
    assert [(each.stat.name, each.value) for each in sheet.profile] == [(tidy(stat), tidy(value))]
    assert [each.text for each in sheet.notes] == [tidy(note)]
    assert [each.name for each in found.checker.ruleset.main.categories] == [tidy(f"C{category}")]


def test_a_column_called_comes_with_is_kept_beside_unknown_equipment(from_text):
    found = from_text("Unit,Points,Equipment,Comes with\nOrc,5,Sword,A Banner\n")
    assert found.row("Orc") == {
        "in": "Troops",
        "points": "5",
        "Comes with 2": "A Banner",
        "Comes with": "Sword",
    }
