"""Fix and Fill in a site, from a host that sends no special headers."""

import pytest
from playwright.sync_api import expect

from orbat.tools.solve.fill import fill
from orbat.tools.solve.fix import fix
from support.sites import phone
from support.solver import AMPLE_TIME, ruleset

pytestmark = pytest.mark.slow

OVER_THE_LIMIT = "Rulebook: nippon\nPoints: 600\n\nDaimyo\n20 Samurai: Spear\n40 Samurai: Spear\n"
NO_MEMORY = "export default async () => ({ _malloc: () => 0 })"


def open_army(player):
    player.drop({"army.roster": OVER_THE_LIMIT.encode()})
    expect(player.score).to_contain_text("Illegal")


def test_a_player_fixes_an_army_and_then_fills_it_offline(browser, host, tmp_path):
    site = host.publish(tmp_path, solver=True)
    fixed = fix(ruleset("nippon"), OVER_THE_LIMIT, control=AMPLE_TIME)
    with phone(browser, host) as player:
        page, dialog = player.page, player.page.get_by_role("dialog")
        open_army(player)
        expect(page.get_by_text("Ready to work offline.")).to_be_visible()
        assert not [url for url in host.downloads() if url.startswith(site.solver)]

        host.stop()
        player.click("Fix")
        expect(dialog.get_by_role("alert")).to_contain_text("Try again when you are online.")
        player.click("OK")

        host.start()
        player.click("Fix")
        expect(dialog).to_contain_text(fixed.summary)
        player.click("Make these changes")
        expect(player.score).to_contain_text("Legal")

        host.stop()
        page.reload()
        expect(player.score).to_contain_text("Legal")
        filled = fill(ruleset("nippon"), fixed.text, control=AMPLE_TIME)
        player.click("Fill")
        expect(dialog).to_contain_text(filled.summary)


def test_without_a_service_worker_fix_works_after_a_cancel_and_after_a_failure(browser, host, tmp_path):
    host.publish(tmp_path, solver=True)
    with phone(browser, host, service_workers="block") as player:
        page, dialog = player.page, player.page.get_by_role("dialog")
        open_army(player)
        # This download never ends.
        page.route("**/cp-sat.bin", lambda route: None, times=1)
        player.click("Fix")
        expect(dialog).to_contain_text("Loading the solver")
        with page.workers[0].expect_event("close"):
            player.click("Cancel")

        page.route(
            "**/cp-sat.js", lambda route: route.fulfill(body=NO_MEMORY, content_type="text/javascript")
        )
        player.click("Fix")
        expect(dialog.get_by_role("alert")).to_contain_text("most likely for lack of memory")
        player.click("OK")

        page.unroute("**/cp-sat.js")
        player.click("Fix", "Make these changes")
        expect(player.score).to_contain_text("Legal")


def test_a_site_without_the_solver_says_so(browser, host, tmp_path):
    host.publish(tmp_path)
    with phone(browser, host) as player:
        open_army(player)
        player.click("Fill")
        expect(player.page.get_by_role("alert")).to_contain_text("published without the solver")
