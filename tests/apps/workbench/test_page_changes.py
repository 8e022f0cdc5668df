"""In a real browser: Change this rule, double clicks and taps, prices and swaps, and a phone's screen."""

import re

import pytest
from playwright.sync_api import expect

from support.page import Player

pytestmark = pytest.mark.slow

HEAD = "Rulebook: nippon\nPoints: 1000\n\n"
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}
COUNT_CLICKS = "addEventListener('click', () => (window.clicks = (window.clicks ?? 0) + 1))"


def opened(player, folder, text):
    (folder / "mine.roster").write_text(text, "utf-8")
    player.page.reload()
    player.page.get_by_role("button", name="mine.roster").click()
    expect(player.score).to_contain_text(re.compile("legal", re.IGNORECASE))
    player.settle()
    return player


@pytest.fixture
def phone(browser, served, folder):
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        page.goto(served.url)
        yield Player(page)


def rules_text(player):
    return "\n".join(player.rules.locator(".cm-line").all_text_contents())


def test_changing_a_rule_changes_it_for_that_unit_alone_however_often_it_is_clicked(player, folder):
    opened(player, folder, f"{HEAD}Daimyo\n30 Samurai\n2 Shinobi\n")
    player.button("Change this rule").dblclick()
    expect(player.findings).to_contain_text("house-rules.orbat:")
    copied = rules_text(player)
    assert copied.endswith('amend Shinobi\n  replace rule "Unit size": unit ≥ 3 models\n')
    with player.page.expect_response("**/api/change"):
        player.click("Change this rule")
    player.sees("Illegal", 411)
    assert rules_text(player) == copied
    assert player.typed().count("house-rules") == 1
    player.rules.fill(copied.replace("3", "2"))
    player.sees("Legal", 411)
    differences = player.page.get_by_role("region", name="Differences").get_by_role("listitem")
    expect(differences).to_have_text(["Shinobi: rule Unit size: 3 → 2 models"])
    player.click("Army", "More Shinobi")
    player.sees("Legal", 418.5)


def test_a_limit_and_an_offer_can_be_changed_too(player, folder):
    opened(player, folder, f"{HEAD}Daimyo\n30 Samurai: Spear, Halberd\n3 Rocket Battery\n")
    for words in ("Rocket Battery", "Halberd"):
        finding = player.findings.get_by_role("listitem").filter(has_text=words)
        finding.get_by_role("button", name="Change this rule").click()
        expect(finding).to_contain_text("house-rules.orbat:")
    player.rules.fill(rules_text(player).replace("limit 2", "limit 3").replace("one of", "up to 2 of"))
    player.sees("Legal", 666)


def double_click_slowly(player, target):
    """The page has been drawn again by the time of the second click."""
    target.hover()
    for count in (1, 2):
        player.page.mouse.down(click_count=count)
        player.page.mouse.up(click_count=count)
        player.settle()


def test_a_double_click_removes_one_unit_but_adds_two_models(player, folder):
    opened(player, folder, f"{HEAD}Daimyo\n10 Samurai\n10 Samurai\n40 Ashigaru\n")
    double_click_slowly(player, player.button("Remove Samurai").first)
    double_click_slowly(player, player.button("More Ashigaru"))
    assert player.typed() == f"{HEAD}Daimyo\n10 Samurai\n42 Ashigaru\n"


def test_a_double_click_in_a_dialog_does_not_reach_what_is_behind_it(player, folder):
    opened(player, folder, f"{HEAD}Daimyo\n30 Samurai\n2 Shinobi\n")
    player.page.get_by_role("listitem", name="Daimyo").locator(".title").click()
    player.click("Fix")
    player.page.evaluate(COUNT_CLICKS)
    double_click_slowly(player, player.button("Make these changes"))
    expect(player.score).to_contain_text(re.compile("^Legal"))
    assert player.page.evaluate("window.clicks") == 1
    assert "\nDaimyo\n" in player.typed()


def test_a_double_tap_adds_one_unit_and_no_option(phone, folder):
    opened(phone, folder, f"{HEAD}Daimyo\n")
    phone.click("Units")
    box = phone.page.get_by_role("button", name=re.compile(r"^Add Master Shikenja")).bounding_box()
    phone.page.evaluate(COUNT_CLICKS)
    # The taps carry their own times, so the second is prompt however busy the machine is.
    session, now = phone.page.context.new_cdp_session(phone.page), phone.page.evaluate("Date.now() / 1000")
    for moment in (now + 1, now + 1.35):
        for kind, points in (("touchStart", [{"x": box["x"] + 99, "y": box["y"] + 9}]), ("touchEnd", [])):
            session.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": moment}
            )
        phone.sees("Illegal", 301)
        phone.settle()
    assert phone.page.evaluate("window.clicks") == 1


def test_an_impetus_option_has_its_price(player, folder):
    opened(player, folder, "Rulebook: impetus-sky-dwarfs\nPoints: 200\n\nNew FP\n")
    player.page.get_by_role("listitem", name="New FP").locator(".title").click()
    expect(player.page.get_by_role("checkbox", name="Extra VBU 3 pts")).to_be_visible()
    player.page.get_by_role("button", name="Add Steam Chariot").click()
    expect(player.page.get_by_role("checkbox", name=re.compile(r"^Ram \d pts?$"))).to_be_visible()


def test_a_swap_says_what_is_given_up(player, folder):
    opened(player, folder, "Rulebook: impetus-french\n\nKnights: Commander\n")
    player.page.get_by_role("button", name="Add Crossbowmen in place of 2 Skirmishers").click()
    expect(player.page.get_by_role("listitem", name="Skirmishers", exact=True)).to_have_count(1)


def test_a_phone_shows_notes_and_a_readable_preview_and_has_room_for_a_finger(phone, folder):
    page = opened(phone, folder, f"{HEAD}Daimyo\n30 Samurai\n").page
    undo = phone.button("Undo").bounding_box()
    assert min(undo["width"], undo["height"]) >= 44
    page.get_by_role("listitem", name="Daimyo").locator(".title").click()
    phone.click("Note on Lance")
    expect(page.get_by_text("For mounted models only.")).to_be_visible()
    phone.click("Print")
    sheet = page.frame_locator("iframe").locator("html")
    expect(sheet).to_contain_text("Daimyo")
    # The sheet is neither shrunk nor cut off.
    assert sheet.evaluate("sheet => sheet.scrollWidth") <= page.locator("iframe").bounding_box()["width"]
