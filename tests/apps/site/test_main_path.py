"""A player's whole way through a club's site, by taps: build, paste, fix, print, share, and go on offline."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from orbat.apps.workbench.link_format import unpack
from support.commands import run_in_process
from support.paths import SHARED, needs_shared
from support.sites import phone

pytestmark = pytest.mark.slow

PACK = 'variant "North rules" of "{}"\nrule "Small armies": army ≤ 12 units\n'
ORCS = "Orc and Goblin Tribes"
ORC_CATALOGUES = (
    ORCS,
    "Common Magic Items",
    "Giant Library",
    "Mercenaries",
    "Orcs and Goblins - Arcane Journal",
    "Runic Items",
    "The Lores of Magic",
)
# The page takes a second tap near the first for half of a double tap.
BETWEEN_TAPS_MS = 450


def tap(player, *names):
    """A name is a pattern, or the whole name of a button."""
    for name in names:
        player.page.wait_for_timeout(BETWEEN_TAPS_MS)
        player.button(name).tap()
        player.settle()


def add(player, unit):
    tap(player, "Units", re.compile(rf"^Add {unit} \d"))


def paste(player, text, points):
    tap(player, "New")
    dialog = player.page.get_by_role("dialog")
    dialog.get_by_label("Paste a list").fill(text)
    dialog.get_by_label("Points").fill(points)
    tap(player, "Start")


def printed(player):
    tap(player, "Print")
    sheet = player.page.frame_locator("iframe").locator("body")
    expect(sheet).to_contain_text("North rules")
    text = sheet.text_content()
    tap(player, "Close")
    return text


def shared_link(player):
    tap(player, "Share")
    dialog = player.page.get_by_role("dialog")
    expect(dialog.get_by_role("img", name="QR code")).to_be_visible()
    link = dialog.get_by_role("textbox").input_value()
    tap(player, "Close")
    return link


def reload_offline(player, host):
    tap(player, "Open")
    expect(player.page.get_by_role("dialog")).to_contain_text("Ready to work offline.")
    host.stop()
    player.page.reload()


def receive(player, link, rules):
    """Returns what the page says of the army in the link."""
    player.page.goto(link)
    return player.page.get_by_role("dialog").get_by_role("region", name=f"The club's rules: {rules}")


def test_a_nippon_army(browser, host, tmp_path):
    (tmp_path / "north.orbat").write_text(PACK.format("nippon"), "utf-8")
    host.publish(tmp_path, solver=True, games=[])
    with phone(browser, host) as player:
        page = player.page
        expect(page.get_by_role("heading", name="North club")).to_be_in_viewport()
        page.get_by_label("Points").fill("500")
        tap(player, "Start")
        add(player, "Daimyo")
        page.get_by_role("checkbox", name=re.compile("^Heron Katana")).tap()
        player.sees("Illegal", 131)

        paste(player, "Army: Night Watch\nDaimyo\n41 Samurai\n", "500")
        player.sees("Illegal", 500.5)
        tap(player, "Fix", "Make these changes")
        player.sees("Legal", 491)
        assert "40 Samurai" in printed(player)
        link = shared_link(player)
        assert "House rules: north" in unpack(link).roster

        reload_offline(player, host)
        player.sees("Legal", 491)
        add(player, "Samurai Hero")
        player.sees("Illegal", 576)
        tap(player, "Fix", "Make these changes")
        expect(player.score).to_contain_text("Legal")
        tap(player, "List", "Play without north")
        expect(player.score).to_contain_text("Not the club's rules: Nippon without North rules")
        expect(receive(player, link, "Nippon + North rules")).to_contain_text("Legal491 of 500")


@needs_shared
def test_an_old_world_army(browser, host, tmp_path):
    club = tmp_path / "club"
    club.mkdir()
    with zipfile.ZipFile(SHARED / "battlescribe/old-world.zip") as data:
        endings = (".gst", *(f"{name}.cat" for name in ORC_CATALOGUES))
        files = [data.extract(name, tmp_path / "data") for name in data.namelist() if name.endswith(endings)]
    assert run_in_process(["import", *files, "-o", "old-world"], club).returncode == 0
    (club / "north.orbat").write_text(PACK.format("old-world"), "utf-8")
    site = host.publish(club, solver=True, games=["nippon"])
    exported = (SHARED / "cases/real-lists/old-world-0708997/owb-06.txt").read_text("utf-8")
    with phone(browser, host) as player:
        page = player.page
        player.start("Nippon", "500")
        roles = [site.assets[url].role or "" for url in host.downloads() if url in site.assets]
        assert [role for role in roles if "old-world" in role] == []

        tap(player, "New")
        page.get_by_label("Game or rulebook").select_option("old-world")
        tap(player, "Start")
        expect(player.score).to_contain_text(f"The club's rules: {ORCS} + North rules")
        add(player, "Orc Warboss")
        page.get_by_role("checkbox", name=re.compile("^Heavy Armour")).tap()
        player.sees("Illegal", 113)

        paste(player, exported.replace("- General\n", ""), "400")
        player.sees("Illegal", 393)
        tap(player, "Fix", "Make these changes")
        player.sees("Legal", 393)
        assert "General" in printed(player)
        link = shared_link(player)

        reload_offline(player, host)
        player.sees("Legal", 393)
        add(player, "Night Goblin Bigboss")
        player.sees("Illegal", 423)
        assert "423 of 400" in printed(player)
        expect(receive(player, link, f"{ORCS} + North rules")).to_contain_text("Legal393 of 400")
