"""What the server does for someone who writes a roster."""

import json

import pytest
from lsprotocol import types

import orbat
from support.paths import CHECKOUT

pytestmark = pytest.mark.asyncio(loop_scope="session")

HEADER = "Rulebook: nippon\nPoints: 1000\n\n"
WATCH = (CHECKOUT / "rulebooks/nippon/rosters/northern-watch.roster").read_text("utf-8")
BOOK = """\
rulebook "B"
category Troops, Beasts
item Bow
  cost 2 points
unit Levy in Troops
  cost 5 points
  may take Bow, Wolf
unit Wolf in Beasts
"""


async def prices_offered(editor, text):
    await editor.write("a.roster", text)
    return {label: item.detail for label, item in (await editor.completions()).items()}


async def test_the_findings_are_those_of_check(editor):
    [finding] = orbat.load("nippon").check(WATCH).to_dict()["findings"]
    [told] = await editor.write("a.roster", WATCH)
    assert (told.range.start.line + 1, told.code) == (finding["line"], finding["code"])
    assert finding["message"] in told.message
    assert editor.place(told.related_information[0].location)[0] == "nippon.orbat"


async def test_a_roster_follows_unsaved_changes_to_its_book(editor):
    editor.save("b.orbat", BOOK)
    assert await editor.write("a.roster", "Rulebook: b\nPoints: 7\nLevy: Bow") == []
    editor.client.hints_outdated = False
    editor.send("b.orbat", BOOK.replace("5 points", "6 points"))
    [told] = await editor.published("a.roster")
    assert "1 over" in told.message
    await editor.ask("documentSymbol")
    assert editor.client.hints_outdated


@pytest.mark.parametrize(
    ("header", "marked", "words"),
    [
        ("Army: Mine", "Army: Mine", "No rulebook is named"),
        ("Rulebook: nipon", "nipon", "Did you mean nippon?"),
        ("Rulebook: nippon\nHouse rules: club-night, broken", "broken", "In broken.orbat:2"),
        ("Rulebook: nippon\nHouse rules: club-night, club", "club", "no rulebook file called club"),
        ("Rulebook: ../outside", "../outside", "outside the roster's folder"),
    ],
)
async def test_a_header_that_leads_to_no_book(editor, header, marked, words):
    editor.save("broken.orbat", 'variant "V"\nban Nothing\n')
    [told] = await editor.write("a.roster", f"{header}\nDaimyo\n")
    assert editor.under(told.range) == marked
    assert words in told.message.replace(f"{editor.folder}/", "")


@pytest.mark.parametrize(
    "typed",
    [
        "20 Ashigaru: ‸",
        "20 Ashigaru:‸",
        "20 Ashigaru: Spear, B‸",
        "20 Ashigaru\n  ‸",
        "- 20x Ashigura with ‸",
    ],
)
async def test_completion_has_only_what_that_unit_may_take(editor, typed):
    offered = await prices_offered(editor, f"{HEADER}Daimyo: Nonsense\n{typed}\nCannon")
    assert set(offered) == {
        *("Spear", "Halberd", "Bow", "Sling", "Javelin", "Padded Armour"),
        *("Champion", "Standard Bearer", "Musician", "Full Command"),
    }
    assert offered["Halberd"] == "2 points for each model"


@pytest.mark.parametrize(
    ("typed", "name", "price", "withheld"),
    [
        ("‸", "Samurai", "9.5 points per model", "Spear"),
        ("House rules: club-night\n20 Ash‸", "Ashigaru", "4.5 points per model", "Dragon"),
        ("House rules: club-night\nDaimyo: ‸", "Ki-Rin", "75 points", "Dragon"),
        ("10 Daimyo's Guard: ‸", "Musician", "free", "Yori"),
        ("10 Samurai\n  Champion: ‸", "Fox Charm", "10 points", "Musician"),
        ("10 Samurai: Champion (‸", "Fox Charm", "10 points", "Musician"),
        ("10 Samurai: Champion (Fox Charm), ‸", "Yori", "3 points for each model", "Fox Charm"),
        ("10 Samurai\nSpear\nChampion: ‸", "Fox Charm", "10 points", "Musician"),
        ("Daimyo\n- 10 Samurai\n  - ‸", "Yori", "3 points for each model", "Fox Charm"),
        ("Daimyo: Dragon\n  ‸", "Fox Charm", "10 points", "Samurai"),
        ("5 Shinobi: ‸", "Full Command", "the price of Standard Bearer, Musician, Champion", "Yori"),
        ("Dwarf Allies\n  ‸", "Stone Thrower", "80 points", "Samurai"),
        ("Special characters agreed: ‸", "yes", None, "Samurai"),
        ("House rules: cl‸", "club-night", None, "Samurai"),
    ],
)
async def test_completion_follows_holders_and_house_rules(editor, typed, name, price, withheld):
    offered = await prices_offered(editor, HEADER + typed)
    assert (offered[name], withheld in offered) == (price, False)


@pytest.mark.parametrize(
    ("more", "at_top", "under_levy"),
    [
        ("ban Beasts", {"Levy"}, {"Bow"}),
        ("amend Bow\n  limit 0", {"Levy", "Wolf"}, {"Wolf"}),
        ("ban Wolf when army has Bow", {"Levy", "Wolf"}, {"Bow", "Wolf"}),
    ],
)
async def test_what_no_roster_may_have_is_not_offered(editor, more, at_top, under_levy):
    editor.save("b.orbat", BOOK + more)
    assert set(await prices_offered(editor, "Rulebook: b\nLevy\n‸")) == at_top
    assert set(await prices_offered(editor, "Rulebook: b\nLevy: ‸")) == under_levy


@pytest.mark.parametrize(
    ("typed", "done"),
    [("Daimyo:‸", "Daimyo: Dawn Blade"), ("Daimyo: Lance, dawn b‸", "Daimyo: Lance, Dawn Blade")],
)
async def test_a_completion_replaces_what_was_begun(editor, typed, done):
    await editor.write("a.roster", HEADER + typed)
    assert editor.edited([(await editor.completions())["Dawn Blade"].text_edit]) == HEADER + done


async def test_a_unit_that_is_priced_by_its_models_is_not_called_free(editor):
    editor.save("b.orbat", BOOK + "  must take Cub\nmodel Cub\n  cost 3 points\n")
    assert (await prices_offered(editor, "Rulebook: b\nLevy\n‸"))["Wolf"] == "what is in it"


async def test_hover_and_definition(editor):
    await editor.write("a.roster", HEADER + "10 Samurai: Spear, Yo‸ri")
    told = (await editor.ask("hover")).contents.value
    assert told == "item Yori: 3 points for each model\nProfile: Save 5+\nLight and flexible."
    assert editor.place(*await editor.ask("definition"))[::2] == ("armoury.orbat", "Yori")
    await editor.write("a.roster", "Rulebook: nip‸pon")
    assert editor.place(*await editor.ask("definition")) == ("nippon.orbat", 1, "")


async def test_each_line_has_its_points_with_what_stands_under_it(editor):
    await editor.write("a.roster", WATCH + "Nonsense\n")
    assert await editor.prices() == [
        ("Daimyo: Warhorse, Lance, Dawn Blade", "156 points"),
        ("19 Samurai: Spear, Yori, Standard Bearer, Musician", "335.5 points"),
        ("Champion: Fox Charm", "52 points"),
        ("2 Cannon", "190 points"),
        ("Empire Allies", "300 points"),
        ("Empire General", "100 points"),
        ("15 Halberdiers", "105 points"),
        ("Great Cannon", "95 points"),
    ]


async def test_a_force_from_another_book_of_an_imported_game(editor):
    editor.save("game.orbat", "category Troops\nforce Host\n  may take any number of Troops\n")
    volumes = []
    for file, unit, points in (("men", "Levy", 5), ("elves", "Archer", 9)):
        editor.save(
            f"{file}.orbat", f'rulebook "{file}"\nuse "game"\nunit {unit} in Troops\n  cost {points} points'
        )
        same = {"revision": "1", "game": "game", "uses": ["game"], "playable": True}
        volumes.append({"id": file, "title": file, "file": file, **same})
    (editor.folder / "battlescribe").mkdir()
    editor.save("battlescribe/index.json", json.dumps({"volumes": volumes, "currencies": {}}))
    roster = "Rulebook: men\nPoints: 20\nHost\n  Levy\nHost from elves\n  Archer\n"
    assert await editor.write("a.roster", roster) == []
    assert (await editor.prices())[-1] == ("Archer", "9 points")
    assert await prices_offered(editor, roster + "  ‸") == {"Archer": "9 points"}


async def test_outline_and_no_formatting(editor):
    await editor.write("a.roster", WATCH)
    topics = await editor.ask("documentSymbol")
    assert [each.name for each in topics] == ["Daimyo", "19 Samurai", "2 Cannon", "Empire Allies"]
    assert [each.name for each in topics[3].children] == ["Empire General", "15 Halberdiers", "Great Cannon"]
    assert await editor.formatted() == WATCH


@pytest.mark.parametrize(
    ("right", "slip"),
    [("Spear", "Spe‸a"), ("19 Samurai", "19 Samu‸ria"), ("nippon", "ni‸pon"), ("Points", "Poi‸nst")],
)
async def test_a_quick_fix_mends_a_near_miss(editor, right, slip):
    told = await editor.write("a.roster", WATCH.replace(right, slip))
    assert told[0].severity == types.DiagnosticSeverity.Error
    assert (await editor.fixes())[0] == WATCH
