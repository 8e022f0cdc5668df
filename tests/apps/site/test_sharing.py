"""Opening, keeping, sharing and printing an army on a phone. The routes are tested without a browser."""

import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from orbat.apps.workbench.link_format import SharedArmy, pack, unpack
from support.sites import phone
from support.workbench import WATCH

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"
LENIENT = f'variant "Nippon" of "nippon"\ndrop rule "Allies"\n# {MARKUP}\n'
STRANGERS = WATCH.replace("The Northern Watch", "Night Watch").replace("1000", "1000\nHouse rules: mine")
STRANGERS += f"# {MARKUP}\n"


def test_an_army_is_received_kept_shared_and_printed_also_offline(browser, host, tmp_path):
    host.publish(tmp_path, games=["nippon"])
    first = pack(SharedArmy(WATCH, {}, "0123456789ab"))
    with phone(browser, host, first, permissions=["clipboard-read", "clipboard-write"]) as player:
        page, dialog = player.page, player.page.get_by_role("dialog")
        clubs = dialog.get_by_role("region", name="The club's rules: Nippon")
        expect(clubs).to_contain_text("Illegal981.5 of 1000")
        expect(clubs).to_contain_text("The sender's is 0123456789ab")
        player.button("Keep this army").tap()
        expect(player.score).to_contain_text("The club's rules: Nippon")
        assert page.url == host.url

        page.evaluate("navigator.share = async (data) => { window.sent = data; }; 0")
        player.button("Share").tap()
        expect(dialog.get_by_role("img", name="QR code")).to_be_visible()
        player.button("Copy link").tap()
        expect(dialog).to_contain_text("Copied.")
        player.button("Send…").tap()
        link = page.evaluate("navigator.clipboard.readText()")
        assert page.evaluate("window.sent") == {"title": "The Northern Watch", "url": link}
        assert (link.partition("#")[0], unpack(link).roster) == (host.url, WATCH)

        page.evaluate("navigator.serviceWorker.ready.then(() => {})")
        host.stop()
        page.goto(link[:-20])
        expect(dialog).to_contain_text("cut short")
        page.goto(host.url + pack(SharedArmy(STRANGERS, {"mine.orbat": LENIENT}, "")))
        page.reload()
        expect(clubs).to_contain_text("Illegal")
        expect(dialog.get_by_role("region", name="Not the club's rules")).to_contain_text("Legal")
        expect(dialog).to_contain_text(MARKUP)
        expect(dialog.locator("img")).to_have_count(0)
        player.button("Keep as sent").tap()
        expect(player.score).to_contain_text("Not the club's rules: your own from-link-mine.orbat")

        player.button("Print").tap()
        expect(player.button("Print, or save as PDF")).to_be_in_viewport()
        printed = " ".join(each.extract_text() for each in PdfReader(io.BytesIO(page.pdf())).pages)
        assert printed.startswith("Night Watch")
        assert "Not the club's rules" in printed
        assert "Download" not in printed
        player.click("Close", "Open")
        expect(dialog).to_contain_text("the-northern-watch.roster")

        for message in (f"Here is my list: {link}", f"The Northern Watch\n\n{link}\nSee you there"):
            player.click("Close", "New")
            dialog.get_by_label("Paste a list").fill(message)
            dialog.get_by_role("button", name="Start").click()
            expect(clubs).to_contain_text("Illegal981.5 of 1000")
        player.click("Close", "New")
        dialog.get_by_label("Paste a list").fill(f"# From {link}\nRulebook: nippon\n10 Samurai\n")
        dialog.get_by_role("button", name="Start").click()
        player.sees("Illegal", 95)
