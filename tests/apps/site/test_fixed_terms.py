"""An event's own site checks every army under its terms, and a club's site starts an army with its pack."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from orbat.apps.site.contents import Choices, select
from orbat.apps.workbench.rulebooks import HeaderOverrides
from support import marches
from support.battlescribe_xml import pick
from support.commands import run_in_process
from support.sites import phone
from support.workbench import RouteCaller, sent

PACK = 'variant "Winter Cup" of "nippon", "empire"\namend Daimyo from "nippon"\n  cost 400 points\n'
CHEAP = 'variant "Winter Cup" of "nippon"\namend Daimyo\n  cost 1 point\n'
OWN_BOOK = 'rulebook "Nippon"\nunit Daimyo\n  cost 1 point\n'
ARMY = "Daimyo\n70 Samurai\n"
CHEAT = f"Rulebook: nippon\nHouse rules: cheap\nPoints: 5000\n\n{ARMY}"


def site_of(club, *terms):
    """The routes of the folder's site, which is copied to `club.parent / "worker"` as the worker has it."""
    contents = select(club, Choices(terms=HeaderOverrides(*terms))).contents
    worker = club.parent / "worker"
    worker.mkdir()
    for path, file in contents.files.items():
        (worker / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, worker / path)
    listed = RouteCaller(worker).workbench.routes["files"](None).files
    paths = {*contents.files, *contents.bundled}
    published = [each for each in listed if each.path in paths]
    return RouteCaller(worker, published=published, terms=contents.terms)


@pytest.fixture
def club(tmp_path):
    (tmp_path / "club").mkdir()
    (tmp_path / "club/winter.orbat").write_text(PACK)
    return tmp_path / "club"


@pytest.fixture
def event(club):
    return site_of(club, None, ["winter"], 1000)


def judged(report):
    return report["verdict"], report["costs"]["points"], report["limit"]


@pytest.fixture
def expected(club):
    """What the command gives for the army under the event's terms."""
    (club.parent / "army.txt").write_text(f"Rulebook: nippon\n{ARMY}")
    arguments = ["check", "army.txt", "--with", "club/winter", "--points", "1000", "--json"]
    report = json.loads(run_in_process(arguments, club.parent).stdout)
    assert report["costs"]["points"] > 1000
    return judged(report)


def test_neither_a_header_nor_a_request_nor_a_draft_changes_the_terms(event, expected):
    drafts = {"cheap.orbat": CHEAP, "nippon.orbat": OWN_BOOK}
    assert judged(event("check", text=CHEAT, drafts=drafts)) == expected
    assert judged(event("check", text=CHEAT, variants=[], points=9000, rulebook="nippon")) == expected
    assert judged(event("check", text=CHEAT, rulebook="cheap", drafts=drafts)) == expected
    built = event("build", text=CHEAT, drafts=drafts)
    assert judged(built["report"]) == expected
    assert built["army"]["rows"][0]["price"] == "400 pts"
    assert not any(built["changeable"])
    assert "Winter Cup" in event("print", text=CHEAT, variants=[], points=9000)["text"]
    row = event("event", rosters=[sent("a.txt", CHEAT.encode())], points=9000)["results"][0]
    assert row["verdict"] == "illegal"


@pytest.mark.parametrize("path", [None, "mine/army.roster"])
def test_a_players_file_cannot_hide_the_events_book(event, expected, path):
    for name, text in {"nippon": OWN_BOOK, "mine/nippon": OWN_BOOK, "mine/winter": CHEAP}.items():
        event("save", path=f"{name}.orbat", text=text)
    assert judged(event("check", text=CHEAT, path=path)) == expected


@pytest.mark.parametrize("book", ["impetus-french", "club-night", "mine"])
def test_a_book_that_the_pack_is_not_for_is_undecided(event, book):
    event("save", path="mine.orbat", text=OWN_BOOK)
    assert event("check", text=f"Rulebook: {book}\nDaimyo\n")["verdict"] == "undecided"


def test_the_terms_are_written_into_a_new_list_and_by_a_click(event):
    header = "Rulebook: nippon\nHouse rules: winter\nPoints: 1000\n"
    assert event("start", rulebook="nippon", points="3000", house_rules="none")["text"].startswith(header)
    assert event("start", text=CHEAT)["text"].startswith(header)
    for name, value in (("Points", "3000"), ("House rules", "")):
        edit = {"do": "header", "name": name, "value": value}
        assert event("build", text=CHEAT, edits=[edit])["text"].startswith(header)
    assert "Rulebook: empire" in event("start", rulebook="empire")["text"]


@pytest.mark.slow
@pytest.mark.parametrize("route", ["fix", "fill"])
def test_the_solver_keeps_to_the_terms(event, route):
    text = CHEAT if route == "fix" else CHEAT.replace("70 ", "40 ")
    report = event("check", text=event(route, text=text, points=9000, variants=[])["text"])
    assert report["verdict"] == "legal"
    assert 900 < report["costs"]["points"] <= 1000


def test_a_links_rules_are_left_out(tmp_path_factory, event, expected):
    sender = RouteCaller(tmp_path_factory.mktemp("sender"), published=[])
    link = sender("link", text=CHEAT, drafts={"cheap.orbat": CHEAP})["fragment"]
    opened = event("link_open", link=link)
    assert opened["are_files_ignored"]
    assert opened["other"] is None
    assert judged(opened["club"]["report"]) == expected


def test_the_organiser_checks_under_the_same_terms(event):
    path = event("event_terms", name="Cup", game="empire", pack="club-night", points="9000")["event"]
    event("event_enter", event=path, player="A", text=CHEAT)
    table = event("event_table", event=path)
    assert (table["game"], table["pack"], table["points"]) == ("", "../winter", "1000")
    assert table["rows"][0]["checked"]["verdict"] == "illegal"


def test_an_event_from_a_backup_has_all_of_the_sites_packs(club):
    (club / "small.orbat").write_text('variant "Small" of "nippon"\nrule "Small": army ≤ 9 units\n', "utf-8")
    site = site_of(club, None, ["winter", "small"], 1000)
    path = site("event_terms", name="Cup")["event"]
    site("event_enter", event=path, player="A", text=CHEAT)
    printed = run_in_process(["check", path], club.parent / "worker").stdout
    assert "Nippon + Winter Cup + Small" in printed
    assert "1 illegal" in printed


def test_own_house_rules_are_refused_with_the_reason(event):
    assert (
        "event's own page" in event("lint", 403, file="cheap.orbat", drafts={"cheap.orbat": CHEAP})["error"]
    )


def test_a_limit_alone_leaves_the_rules_free(club):
    report = site_of(club, None, None, 1000)("check", text=CHEAT, drafts={"cheap.orbat": CHEAP})
    assert report["limit"] == 1000
    assert report["costs"]["points"] < 1000


def test_no_house_rules_with_the_clubs_own_book(club):
    (club / "border.orbat").write_text(OWN_BOOK)
    event = site_of(club, None, [], None)
    assert event("check", text="Rulebook: border\nHouse rules: club-night\nDaimyo")["costs"]["points"] == 1
    assert event("check", text="Rulebook: impetus-halved\n")["verdict"] == "undecided"


def test_a_pack_for_an_imported_game(tmp_path):
    club = tmp_path / "club"
    marches.import_release(club / "marches")
    (club / "cup.orbat").write_text('variant "Cup" of "marches"\namend Lord\n  cost 77 points\n')
    event = site_of(club, None, ["cup"], 100)
    started = event("start", rulebook="marches/north")["text"]
    assert started.startswith("Rulebook: marches/north\nHouse rules: cup\nPoints: 100\n")
    for text in ("Lord", marches.saved(pick("Lord"))):
        assert judged(event("check", text=text))[1:] == (77, 100)


def test_a_new_army_gets_the_clubs_pack_unless_it_says_otherwise(club):
    ask = site_of(club)
    assert "House rules: winter" in ask("start", rulebook="nippon")["text"]
    assert "House rules: winter" in ask("start", text=f"Rulebook: nippon\n{ARMY}")["text"]
    assert "winter" not in ask("start", rulebook="nippon", house_rules="none")["text"]
    assert "winter" not in ask("start", rulebook="dwarfs")["text"]
    assert "winter" not in ask("start", text=CHEAT)["text"]


def test_among_several_packs_none_is_guessed(club):
    (club / "cheap.orbat").write_text(CHEAP)
    assert "House rules" not in site_of(club)("start", rulebook="nippon")["text"]


@pytest.mark.slow
def test_the_page_shows_the_terms_and_offers_no_others(browser, host, club):
    host.publish(club, games=[], terms=HeaderOverrides(None, ["winter"], 1000))
    with phone(browser, host) as player:
        page = player.page
        expect(page.get_by_text("Winter Cup, 1000 points")).to_be_visible()
        expect(page.get_by_label("Rulebook").locator("option")).to_have_text(
            ["Choose…", "The Empire", "Nippon"]
        )
        page.get_by_label("Paste a list").fill(CHEAT)
        player.click("Start")
        expect(player.score).to_contain_text("1000")
        expect(page.get_by_text("Winter Cup, 1000 points")).to_be_visible()
        for label in ("Points", "House rules"):
            expect(page.get_by_label(label, exact=True)).to_have_count(0)
        player.click("Rules")
        expect(player.button("New house rules")).to_have_count(0)


@pytest.mark.slow
def test_the_page_starts_a_new_army_with_the_clubs_pack(browser, host, club):
    (club / "cheap.orbat").write_text(CHEAP.replace("Winter Cup", "Cheap"))
    host.publish(club, games=[])
    with phone(browser, host) as player:
        page, packs = player.page, player.page.get_by_label("House rules", exact=True)
        page.get_by_label("Rulebook").select_option(label="Nippon")
        expect(packs.locator("option")).to_have_text(["Choose…", "Cheap", "Winter Cup", "None"])
        page.get_by_label("Rulebook").select_option(label="The Empire")
        expect(packs.locator("option:checked")).to_have_text("Winter Cup")
        player.click("Start")
        expect(page.get_by_role("button", name="Play without winter")).to_be_visible()


def test_a_players_game_cannot_stand_in_for_the_events(club, github, orbat_command):
    github.publish(marches.REPOSITORY, marches.release())
    orbat_command("get", marches.REPOSITORY)
    (club / "winter.orbat").write_text('variant "Winter Cup" of "marches"\n')
    event, text = site_of(club, None, ["winter"], 100), "Rulebook: marches/north\nLord\n"
    assert event("check", text=text)["costs"]["points"] == 50
    event("import", 403, files=[], name="marches")
    # It may be left from a time when this was an ordinary site.
    marches.import_release(club.parent / "worker/marches", lord=1)
    for each in (text, "Lord", marches.saved(pick("Lord"))):
        report = event("check", text=each)
        assert report["verdict"] == "undecided" or report["costs"]["points"] == 50
