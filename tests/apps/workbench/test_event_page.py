"""An event in a real browser, used as an organiser would use it."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from support.document_files import zipped
from support.paths import CHECKOUT

pytestmark = pytest.mark.slow

ANN = b"Army: The River Guard\n\nDaimyo\n20 Samurai: Spear\n3 Ashigaru\n"
BO = b"House rules: mine\n\nDaimyo\n30 Samurai\n"
MARKUP = "<img src=x onerror=document.title=1>"


def downloaded(player, button):
    with player.page.expect_download() as download:
        player.click(button)
    return download.value.path().read_bytes().decode()


def test_an_event_from_the_first_drop_to_the_last_message(player, folder, orbat_command):
    page = player.page
    results = page.get_by_role("status", name="Results")

    def row(name):
        return page.get_by_role("row").filter(has=page.get_by_role("button", name=name, exact=True))

    expect(page.get_by_role("main")).to_be_visible()
    entries = zipped({"Bo.txt": BO, "mine.orbat": "x", "Cy.txt": "Daimyo\n20 Samurai: Spaer"})
    player.drop({"Ann.txt": ANN, "entries.zip": entries})
    page.get_by_label("Event name").fill("Winter GT")
    page.get_by_label("Game", exact=True).select_option(label="Nippon")
    page.get_by_label("Points").fill("500")
    player.click("Start the event")
    expect(results).to_contain_text("3 rosters: 1 legal, 1 illegal, 1 undecided.")
    expect(page.get_by_role("alert")).to_contain_text("entries.zip/mine.orbat")
    expect(row("Bo")).to_contain_text("names mine, but was checked against Nippon")

    player.click("Paste a list…")
    page.get_by_label("Player", exact=True).fill(MARKUP)
    page.get_by_label("Their list").fill("30 Samurai\nDaimyo")
    player.click("Add the list")
    expect(row("Bo")).to_contain_text(f"Identical to the list of {MARKUP}")
    player.click(MARKUP, "Player")
    page.get_by_label("Player's name").fill("Di")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="Di")).to_be_visible()
    player.click("Remove from the event")
    expect(page.get_by_role("button", name="Put back Di")).to_be_visible()

    player.click("Settle this")
    expect(page.get_by_label("The list", exact=True)).to_contain_text("20 Samurai: Spaer")
    player.button("Spear").dblclick()
    expect(page.get_by_label("Verdict of this list")).to_contain_text("Legal 321 of 500")
    player.click("Close")

    player.drop({"Ann.txt": ANN.replace(b"3 Ash", b"5 Ash")})
    player.click("Yes, replace the old one")
    expect(row("Ann")).to_contain_text(re.compile("version 2.*Legal"))

    (folder / "winter.orbat").write_text(
        'variant "Winter" of "nippon"\nban Ashigaru\nshow "Score": 10 × Samurai\n'
    )
    page.reload()
    page.get_by_label("Pack").select_option(label="Winter")
    expect(row("Ann")).to_contain_text("was legal")
    expect(page.get_by_label("Changed verdicts")).to_contain_text("1 verdict has changed: Ann (now illegal).")
    expect(page.get_by_role("columnheader", name="Score")).to_be_visible()

    orbat_command("check", "winter-gt-event", "--csv", "a.csv", cwd=folder)
    assert downloaded(player, "Spreadsheet") == (folder / "a.csv").read_bytes().decode()
    assert "<h1>Winter GT</h1>" in downloaded(player, "Web page")
    assert downloaded(player, "All messages").count("Hello ") == 3
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    player.click("Ann", "Message", "Copy")
    expect(page.get_by_role("dialog")).to_contain_text("Copied.")
    message = downloaded(player, "Download")
    assert page.evaluate("navigator.clipboard.readText()") == message
    assert re.search(
        r"is not legal\.\nPoints: 346 of 500\nScore: 10\n.*Ashigaru is banned", message, re.DOTALL
    )
    assert page.title() == "Orbat workbench"


def test_a_chosen_folder_is_checked_and_follows_a_pack_changed_in_another_window(player, folder, tmp_path):
    page, pack = player.page, 'variant "Mine" of "nippon"\nban {}\n'
    shutil.copytree(CHECKOUT / "rulebooks/nippon/rosters", tmp_path / "entries")
    (tmp_path / "entries/photo.jpg").write_bytes(b"\xff\xd8\0")
    (tmp_path / "entries/odd.txt").write_text(f"Army: {MARKUP}\nRulebook: nippon\n{MARKUP}")
    (folder / "mine.orbat").write_text(pack.format("Dragon"))
    player.click("Organiser")
    page.get_by_label("Event name").fill("Club")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Club")).to_be_visible()
    with page.expect_file_chooser() as chooser:
        player.click("Choose a folder…")
    chooser.value.set_files(tmp_path / "entries")
    expect(page.get_by_label("Results")).to_contain_text("6 rosters: 3 legal, 1 illegal, 2 undecided.")
    expect(page.get_by_role("row", name="Northern Watch")).to_contain_text("Allies cost 300 points")
    page.get_by_label("Pack").select_option(label="Mine")
    expect(page.get_by_role("row", name="Dragon Lord")).to_contain_text("Dragon is banned")
    (folder / "mine.orbat").write_text(pack.format("Shinobi"))
    expect(page.get_by_role("row", name="Dragon Lord")).not_to_contain_text("Dragon is banned")

    player.click("odd")
    expect(page.get_by_label("The list", exact=True)).to_contain_text(MARKUP)
    assert page.locator("img[onerror]").count() == 0
    player.drop({"again.txt": BO})
    expect(page.get_by_label("Verdict of this list")).to_contain_text("Legal 396")
    player.click("Edit the text")
    page.get_by_label("The list's text").fill("Daimyo\n31 Samurai")
    expect(page.get_by_label("Verdict of this list")).to_have_text("Not checked yet")
    page.reload()
    player.click("odd", "Player")
    page.get_by_label("Player's name").fill("Ed")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="Ed")).to_be_visible()
    player.click("List", "Check this list")
    expect(page.get_by_label("Verdict of this list")).to_contain_text("Legal 405.5")
