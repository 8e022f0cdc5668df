"""What the style sheets must do for the page to be usable, in a real browser."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

TRANSPARENT = "rgba(0, 0, 0, 0)"


def test_a_taken_option_is_shaded_and_a_phone_has_links_to_tap(player):
    page = player.page
    page.get_by_label("Paste a list").fill("Rulebook: nippon\nPoints: 500\nDaimyo\n5 Samurai: Spear")
    player.click("Start")
    page.get_by_role("listitem", name="Samurai", exact=True).locator(".title").click()
    options = page.locator(".checkbox-row")
    expect(options.filter(has_text="Spear")).not_to_have_css("background-color", TRANSPARENT)
    page.mouse.move(0, 0)
    expect(options.filter(has_text="Halberd")).to_have_css("background-color", TRANSPARENT)

    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("button", name="Findings").click()
    assert player.button("Change this rule").bounding_box()["height"] >= 36
