"""A site works with its host stopped, and moves to a new version only whole."""

import re
import shutil
import time
from collections import Counter

import pytest
from playwright.sync_api import expect

from support.battlescribe_xml import catalogue, unit, write_data
from support.commands import run_in_process
from support.page import Player
from support.sample_game import BOOK, write
from support.sites import TIMEOUT_MS, Host, phone

pytestmark = pytest.mark.slow

KEPT_URLS = """async () => {
  const cache = await caches.open(`orbat:${location.pathname}`);
  return (await cache.keys()).map(({ url }) => url.split(location.pathname)[1]);
}"""


class Version:
    """Two imported games, which are separate downloads. Their one unit has the given price."""

    def __init__(self, root, price):
        club = root / "club"
        club.mkdir()
        for game in ("north", "south"):
            data = write_data(root / game, catalogue(unit("Levy", points=price), id=game))
            assert run_in_process(["import", data, "-o", game], club).returncode == 0
        host = Host(root)
        self.site, self.out = host.publish(club), host.out

    def put_on(self, host):
        shutil.rmtree(host.out, ignore_errors=True)
        shutil.copytree(self.out, host.out, copy_function=shutil.copyfile)

    def url_of(self, game):
        """Of the game's text."""
        urls = (url for url, each in self.site.assets.items() if each.role == f"game /orbat/folder/{game}/")
        return next(url for url in urls if "tree" not in url)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return Version(tmp_path_factory.mktemp("old"), 40)


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    return Version(tmp_path_factory.mktemp("new"), 60)


def paste(player, text):
    player.click("New")
    dialog = player.page.get_by_role("dialog")
    dialog.get_by_label("Paste a list").fill(text)
    dialog.get_by_role("button", name="Start").click()


def levies(name, game, points):
    return f"Army: {name}\nRulebook: {game}/{game}\nPoints: {points}\nLevy\n"


def bar(player):
    return player.page.get_by_role("region", name="Updates")


def wait_until_ready(player):
    player.click("Open")
    expect(player.page.get_by_role("dialog")).to_contain_text("Ready to work offline.")
    player.click("Close")


def come_back_to(player):
    player.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def changed_armies(player):
    return player.page.get_by_role("list", name="Armies that change").get_by_role("listitem")


def test_one_visit_is_enough_to_go_on_offline(browser, host, old):
    old.put_on(host)
    with phone(browser, host) as player:
        paste(player, levies("Watch", "north", 100))
        player.sees("Legal", 40)
        wait_until_ready(player)
        assert [url for url, count in Counter(host.downloads()).items() if count > 1] == []
        assert old.url_of("south") not in host.downloads()
        tools = player.page.context.new_cdp_session(player.page)
        errors = tools.send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert {each["errorId"] for each in errors} <= {"in-incognito"}

        host.stop()
        player.page.reload()
        player.click("Units")
        player.add("Levy")
        player.sees("Legal", 80)
        player.click("Print")
        expect(player.page.frame_locator("iframe").locator("body")).to_contain_text("Levy")
        player.click("Close")
        paste(player, levies("Raid", "south", 100))
        expect(player.page.get_by_role("alert")).to_contain_text("not on this device yet")

        host.start()
        player.click("Close", "Open", "Offline use…")
        player.page.get_by_role("button", name=re.compile(r"Keep everything \(\d+\.\d MB more\)")).click()
        expect(player.page.get_by_role("dialog")).to_contain_text("The whole site is on this device")
        host.stop()
        player.click("Close")
        paste(player, levies("Raid", "south", 100))
        player.sees("Legal", 40)


def test_an_update_is_offered_once_it_is_whole(browser, host, old, new):
    old.put_on(host)
    with phone(browser, host) as player:
        paste(player, "Army: Patrol\nRulebook: nippon\n10 Samurai\n")
        player.sees("Illegal", 95)
        paste(player, levies("Watch", "north", 50))
        player.sees("Legal", 40)
        player.click("Save")
        player.page.get_by_role("dialog").get_by_role("button", name="Save").click()
        expect(player.page.get_by_role("dialog")).to_have_count(0)
        paste(player, levies("Raid", "north", 100))
        expect(player.score).to_contain_text("40 of 100")
        wait_until_ready(player)

        # The damaged file has the right length.
        new.put_on(host)
        game = host.out / new.url_of("north")
        game.write_bytes(game.read_bytes()[::-1])
        come_back_to(player)
        expect(bar(player)).to_contain_text("could not be downloaded whole")
        other_tab = Player(player.page.context.new_page())
        other_tab.page.goto(host.url)
        other_tab.sees("Legal", 40)
        expect(bar(other_tab)).to_contain_text("could not be downloaded whole")

        # The old version's other game has gone from the host.
        new.put_on(host)
        paste(player, levies("Horde", "south", 100))
        expect(changed_armies(player)).to_have_text(
            [
                re.compile(r"Watch watch.roster\s*Old Legal 40 points\s*New Illegal 60 points.*50"),
                re.compile(r"Raid not saved yet\s*Old Legal 40 points\s*New Legal 60 points$"),
            ]
        )
        expect(player.page.get_by_role("dialog")).to_contain_text("Your other army keeps its price")
        host.stop()
        player.button("Update").click()
        player.sees("Legal", 60)
        expect(bar(player)).to_have_count(0)

        other_tab.click("Units")
        other_tab.add("Levy")
        other_tab.sees("Legal", 80)
        expect(bar(other_tab)).to_contain_text("These rules are out of date.")
        player.sees("Illegal", 120)


def test_an_update_that_came_while_the_app_was_closed_shows_what_it_changed(browser, host, old, new):
    old.put_on(host)
    with phone(browser, host) as player:
        paste(player, levies("Watch", "north", 50))
        player.sees("Legal", 40)
        wait_until_ready(player)
        new.put_on(host)
        context = player.page.context
        with context.expect_event("serviceworker") as update:
            come_back_to(player)
        expect(bar(player).get_by_role("button", name="Update")).to_be_visible()
        host.stop()
        player.page.close()
        wait_until(lambda: update.value.evaluate("serviceWorker.state") == "activated")

        player = Player(context.new_page())
        player.page.goto(host.url)
        expect(changed_armies(player)).to_have_text([re.compile(r"Old Legal 40 points\s*New Illegal 60")])
        player.click("OK")
        player.sees("Illegal", 60)
        expect(bar(player)).to_have_count(0)
        wait_until(lambda: old.url_of("north") not in player.page.evaluate(KEPT_URLS))
        kept = {url for url in player.page.evaluate(KEPT_URLS) if url.startswith("assets/")}
        assert new.url_of("north") in kept
        assert kept <= new.site.assets.keys() - {new.url_of("south")}


def test_armies_are_compared_after_an_update_that_takes_the_name_of_their_rules(browser, host, tmp_path):
    club, own = tmp_path / "club", tmp_path / "own"
    write(club, {"marches.orbat": BOOK})
    write(own, {"easy.orbat": 'variant "Mine" of "marches"\namend Levy\n  cost usual × 2\n'})
    host.publish(club)
    with phone(browser, host) as player:
        player.click("Open")
        with player.page.expect_file_chooser() as chooser:
            player.button("Choose a file…").click()
        chooser.value.set_files(own / "easy.orbat")
        expect(player.page.get_by_role("dialog")).to_have_count(0)
        player.click("Save")
        expect(player.button("Saved")).to_be_visible()
        player.click("Army")
        paste(player, "Rulebook: marches\nHouse rules: easy\nPoints: 200\n10 Levy\n")
        player.sees("Legal", 100)
        wait_until_ready(player)

        write(club, {"easy.orbat": 'variant "Theirs" of "marches"\nban Levy\n'})
        host.publish(club)
        come_back_to(player)
        player.click("What changes")
        dialog = player.page.get_by_role("dialog")
        expect(dialog).to_contain_text("a name that you have too: easy.orbat")
        dialog.get_by_role("button", name="Update").click()
        expect(dialog).to_contain_text("Your army keeps its price and its verdict.")
        player.click("OK")
        player.sees("Legal", 100)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)
