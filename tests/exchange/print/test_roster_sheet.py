"""What a roster's sheet says, as data and on the page."""

import pytest
from attrs import evolve

from orbat.check.checker import Checker
from orbat.exchange.print.profiles import NamedText, StatTable
from orbat.exchange.print.render import as_html, as_pdf
from orbat.exchange.print.roster_sheet import UnprintableError, roster_sheet
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference
from support.books import checker
from support.printed_pages import HOSTILE, Page, says, words_of

WATCH = """Army: The Northern Watch
Points: 1000
Daimyo: Warhorse, Lance, Dawn Blade
19 Samurai: Spear, Yori, Standard Bearer, Musician
  Champion: Fox Charm
2 Cannon
Empire Allies
  Empire General
  15 Halberdiers
  Great Cannon
"""
SKIRMISH = """
    rulebook "Skirmish"
    category Troops
    currency Support
    stat Move, Save, Range, Effect
    show "Squads": count of Squad
    unit Squad in Troops
      cost 10 points + 1 Support
      profile Move 6, Save "5+"
      has 3 Trooper
      may take Mortar
      show "Bodies": models of this
    model Trooper
      profile Move 5
    item Mortar
      cost 5 points
      profile Range 48, Effect "Whoever is under it goes to ground for a turn."
"""


@pytest.fixture(scope="module")
def nippon():
    return Checker(load_ruleset([Reference("nippon")]))


def sheet_of(book, text):
    return roster_sheet(book.check(text), text)


def cards(sheet):
    return {card.name: card for group in sheet.groups for card in group.cards}


def saves(card):
    [table] = card.profile.tables
    return {row[0]: row[1 + table.columns.index("Save")] for row in table.rows}


def test_units_stand_under_their_categories_with_their_points(nippon):
    sheet = sheet_of(nippon, WATCH)
    assert [(group.title, [(card.name, card.price) for card in group.cards]) for group in sheet.groups] == [
        ("Characters", [("Daimyo", "156 pts")]),
        ("Regiments", [("19 Samurai", "335.5 pts")]),
        ("War Machines", [("2 × Cannon", "190 pts")]),
        ("Allies", [("Empire Allies", "300 pts")]),
    ]
    assert [card.price for card in cards(sheet)["Empire Allies"].cards] == ["100 pts", "105 pts", "95 pts"]
    assert sheet.totals == ("981.5 of 1000 points",)


def test_a_card_has_what_is_bought_and_what_comes_with_the_unit(nippon):
    samurai = cards(sheet_of(nippon, WATCH))["19 Samurai"]
    assert samurai.equipment == "Hand Weapon, Spear, Yori, Standard Bearer, Musician"
    assert [(part.name, part.price, part.equipment) for part in samurai.parts] == [
        ("Champion", "52 pts", "Hand Weapon, Fox Charm")
    ]


def test_the_save_is_as_armour_and_mount_leave_it(nippon):
    found = cards(sheet_of(nippon, f"{WATCH}5 Ashigaru\n"))
    assert saves(found["Daimyo"]) == {"Daimyo": "3+"}
    assert saves(found["19 Samurai"]) == {"Samurai": "5+", "Champion": "5+"}
    assert saves(found["5 Ashigaru"]) == {"Ashigaru": "–"}


def test_the_chart_has_each_share_with_its_bounds(nippon):
    bars = {bar.category: bar for bar in sheet_of(nippon, WATCH).bars}
    allies, regiments = bars["Allies"], bars["Regiments"]
    assert (allies.length, allies.marks, allies.bounds, allies.kept) == (30, (25,), "at most 250", False)
    assert (regiments.length, regiments.bounds, regiments.kept) == (28.35, "at least 250", True)


def test_currencies_figures_and_weapons():
    sheet = sheet_of(checker(SKIRMISH), "Points: 50\nSupport: 2\nSquad: Mortar")
    [squad] = cards(sheet).values()
    assert sheet.totals == ("15 of 50 points", "1 of 2 Support")
    assert (sheet.figures, squad.figures) == ((NamedText("Squads", "1"),), (NamedText("Bodies", "3 models"),))
    assert squad.price == "15 pts, 1 Support"
    assert squad.profile.tables == (
        StatTable(("Move", "Save"), (("Squad", "6", "5+"), ("Trooper", "5", "–"))),
        StatTable(("Range",), (("Mortar", "48"),)),
    )
    assert squad.profile.remarks == (
        NamedText("Mortar, Effect", "Whoever is under it goes to ground for a turn."),
    )


@pytest.mark.parametrize("kind", ["html", "pdf"])
def test_the_page_has_all_of_it(nippon, kind):
    words = words_of("roster", sheet_of(nippon, WATCH), kind)
    for phrase in (
        *("The Northern Watch", "Illegal", "981.5 of 1000 points", "Daimyo 4 6 6 4 4 3 6 4 10 3+"),
        *(
            "That is 50 over.",
            "at most 250",
            "Fox Charm",
            "Great Cannon War Machine 95 pts",
            "Light and flexible.",
        ),
        f"Nippon · rules {nippon.ruleset.fingerprint}",
    ):
        assert says(words, phrase), phrase


@pytest.mark.parametrize("kind", ["html", "pdf"])
def test_a_roster_with_an_unread_line_is_not_printed_as_whole(nippon, kind):
    words = words_of("roster", sheet_of(nippon, f"{WATCH}10 Samuria: Spear\n"), kind)
    assert says(words, "This may not be the whole roster")
    assert says(words, "Line 11: 10 Samuria: Spear")
    assert not says(words, "981.5")
    assert not says(words, "Legal")


def test_lines_that_were_read_as_a_title_are_shown(nippon):
    assert sheet_of(nippon, "My army for Saturday\n\nDaimyo").figures == (
        NamedText("Title", "My army for Saturday"),
    )


def test_a_roster_that_cannot_be_priced_is_refused(nippon):
    with pytest.raises(UnprintableError):
        sheet_of(nippon, "999999 Cannon")


@pytest.mark.parametrize("kind", ["html", "pdf"])
@pytest.mark.parametrize("text", HOSTILE)
def test_names_and_notes_stay_text(kind, text):
    book = checker(f"""
        rulebook "B{text}"
        category "C{text}"
        stat "S{text}"
        rule "R{text}": 1 = 2
          say "Y{text}"
        army
          has "U{text}"
        unit "U{text}" in "C{text}"
          cost 1 point
          has "I{text}"
          profile "S{text}" "V{text}"
          note "N{text} #panic()"
        item "I{text}"
    """)
    sheet = roster_sheet(evolve(book.check("Points: 5"), title=f"A{text}"))
    words = words_of("roster", sheet, kind)
    assert all(says(words, place + text) for place in "ABCSRYUIVN")
    assert says(words, "#panic()")
    assert not {"script", "img", "lab"} & {tag for tag, _ in Page(as_html("roster", sheet)).tags}


def test_the_page_needs_no_other_file(nippon):
    html = as_html("roster", sheet_of(nippon, WATCH))
    assert not [tag for tag, attributes in Page(html).tags if {"src", "href"} & set(attributes)]
    assert "url(" not in html
    assert "@import" not in html


def test_accents_and_other_scripts_are_in_the_pdf(nippon):
    sheet = sheet_of(nippon, "Army: Ōda’s Garde d'e\u0301lite, Дружина, Λόχος\nDaimyo")
    assert says(words_of("roster", sheet, "pdf"), "Ōda’s Garde d'élite, Дружина, Λόχος")
    assert as_pdf("roster", sheet).missing == ""


def test_letters_that_no_font_has_are_named(nippon):
    # No font has these, because Unicode has not given them out.
    assert (
        as_pdf("roster", sheet_of(nippon, "Army: é \u0378\U00050000\nDaimyo")).missing == "\u0378\U00050000"
    )
