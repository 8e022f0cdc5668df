"""Getting a game, opening a list of any origin and going on by clicks, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from orbat.workspace.check_files import FileChecker
from support.battlescribe_xml import pick
from support.marches import REPOSITORY, import_release, release, rosz, saved
from support.mock_github import mock_github, zip_of
from support.workbench import RunningServer

pytestmark = pytest.mark.slow

HOLD_PRINTING = """{
  const send = fetch, released = new Promise(go => window.release = go);
  window.fetch = async (url, more) => (/print$/.test(url) && await released, send(url, more));
}; null"""


@pytest.fixture(scope="module")
def github(browser, tmp_path_factory):
    """A local stand-in, whose address the server of this file is started with."""
    with pytest.MonkeyPatch.context() as patch, mock_github(patch) as mock:
        patch.setenv("ORBAT_GAMES", str(tmp_path_factory.mktemp("games")))
        yield mock


@pytest.fixture(scope="module")
def served(github, tmp_path_factory):
    with RunningServer(tmp_path_factory.mktemp("armies")) as running:
        yield running


def paste(player, text, **fields):
    player.page.get_by_label("Game or rulebook").select_option(label="Nippon")
    for label, value in {"Paste a list": text, **fields}.items():
        player.page.get_by_label(label).fill(value)
    player.click("Start")
    expect(player.score).to_contain_text("points")


def open_row(player, name, nth=0):
    player.page.get_by_role("listitem", name=name, exact=True).nth(nth).locator(".title").click()
    player.settle()


def test_a_dropped_zip_becomes_a_game_and_its_army_is_saved_as_a_rosz(player, folder):
    page = player.page
    player.drop({"border-wars.zip": zip_of(release(), "data/")})
    expect(page.get_by_label("Name of the game")).to_have_value("border-wars")
    player.click("Import")
    page.get_by_label("Faction").select_option(label="North")
    page.get_by_label("Points").fill("500")
    player.click("Start")
    expect(player.score).to_contain_text("No units yet")
    player.add("Lord", "Cannon")
    player.sees("Legal", 130)
    player.click("Save as .rosz")
    with page.expect_download() as download:
        player.click("Download")
    checker = FileChecker(str(folder / "border-wars"), None, None)
    outcome = checker.check("a.rosz", download.value.path().read_bytes()).outcome
    assert (outcome.verdict, outcome.costs["points"], outcome.limit) == ("legal", 130, 500)


def test_a_dropped_ros_finds_its_release_and_keeps_its_warnings(player, folder):
    import_release(folder / "another", game="other")
    import_release(folder / "early", revision=1, lord=40)
    import_release(folder / "late", revision=2)
    player.drop({"a.ros": saved(pick("Lord"), revision=1, total=40).encode()})
    player.sees("Legal", 40)
    player.drop({"b.ros": saved(pick("Lord"), revision=3, total=45).encode()})
    player.sees("Legal", 50)
    expect(player.findings).to_contain_text(re.compile("revision 3 of North.*records 45 points"))
    player.page.get_by_role("region", name="The game").get_by_role("button", name="Dismiss").click()
    expect(player.findings).to_contain_text("Every rule is kept")


def test_a_rosz_with_a_stale_pick_opens_and_its_like_units_change_one_by_one(player, folder):
    import_release(folder / "wars")
    player.drop({"a.rosz": rosz(saved(*[pick("Guard")] * 4, pick("Dragon")))})
    player.sees("Undecided", 80)
    expect(player.findings).to_contain_text("Dragon no longer exists")
    open_row(player, "Guard", 2)
    player.tick("Shield")
    player.sees("Undecided", 82)
    player.click("Go on without")
    player.sees("Legal", 82)


def test_an_option_that_is_not_allowed_is_unticked(player):
    paste(player, "Daimyo\n40 Ashigaru, spears, yori")
    open_row(player, "Ashigaru")
    player.page.get_by_role("checkbox", name=re.compile("^Yori")).click()
    expect(player.text).to_contain_text("40 Ashigaru: Spear")
    expect(player.text).not_to_contain_text("ori")


def test_a_dialog_keeps_its_buttons_in_place_when_its_content_comes(player):
    paste(player, "Daimyo\n20 Samurai")
    player.page.evaluate(HOLD_PRINTING)
    player.click("Print")
    expect(player.page.get_by_role("dialog")).to_contain_text("Laying it out")
    place = player.button("Markdown").bounding_box()
    player.page.evaluate("release()")
    expect(player.button("Download")).to_be_visible()
    assert player.button("Markdown").bounding_box() == place


def test_forum_text_has_the_prices_and_a_name_with_a_number_sign(player):
    paste(player, "Daimyo\n20 Samurai", **{"Army name": "List #2"})
    player.click("Print")
    for form, start in (("Text for a forum", "Army:"), ("Markdown", "**Army:**")):
        player.click(form)
        printed = player.page.get_by_role("dialog").locator("pre")
        expect(printed).to_contain_text(re.compile(rf"^{re.escape(start)} List \\#2.*\[190 pts\]", re.DOTALL))


@pytest.mark.parametrize("last", ["Points: 301", "Total: 301\n\n# Legal, by rules 0a1b."])
def test_a_click_leaves_no_stale_total_or_verdict_and_keeps_to_the_headings(player, last):
    paste(player, f"Characters\nDaimyo\n\nRegiments\n20 Samurai\n\n{last}\n", Points="1000")
    player.add("Samurai Hero")
    total = re.search(r"([\d.]+) of 1000", player.score.text_content())[1]
    assert player.typed().endswith(f"Daimyo\nSamurai Hero\n\nRegiments\n20 Samurai\n\nTotal: {total}\n")
    expect(player.findings).not_to_contain_text("as the roster says")


def test_a_game_is_fetched_with_progress_and_its_rules_can_be_read(player, github):
    page = player.page
    github.publish(REPOSITORY, release(), "v1")
    player.click("Get a game…")
    page.get_by_label("Name of the game").fill("marshes")
    player.click("Get")
    expect(page.get_by_role("alert")).to_contain_text("Choose a name from the list")

    held = []
    page.route("**/api/get", lambda asked: held.append(asked))
    page.get_by_label("Name of the game").fill(REPOSITORY)
    with page.expect_response("**/api/progress"):
        player.click("Get")
    expect(page.get_by_role("progressbar")).to_be_visible()
    held[0].continue_()

    expect(page.get_by_label("Faction")).to_be_visible()
    page.get_by_label("Paste a list").fill("Lord: 2 Sword")
    player.click("Start")
    player.sees("Illegal", 60)
    expect(player.text).to_contain_text("Rulebook: marches/north")
    player.findings.get_by_role("button", name=re.compile(r"^north\.orbat:")).click()
    expect(player.rules).to_contain_text("Sword")
    expect(page.locator("body")).not_to_contain_text(re.compile(r"game:|bundled:"))
