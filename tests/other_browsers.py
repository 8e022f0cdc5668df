"""Walks a site's main path in Firefox and in WebKit, and leaves screenshots in OUT.

It takes minutes, so `.ci/run` leaves it out. docs/architecture.md says what it needs.
"""

import argparse
import base64
import io
import shutil
import tempfile
import zipfile
from pathlib import Path

from pypdf import PdfReader
from selenium.webdriver.common.keys import Keys

from support.battlescribe_xml import catalogue, unit, write_data
from support.commands import run_in_process
from support.paths import SHARED
from support.sites import Host
from support.webdriver import Player, firefox, webkit, webkit_as_iphone
from support.workbench import WATCH

BROWSERS = {"firefox": firefox, "webkit": webkit, "webkit-as-iphone": webkit_as_iphone}
OLD_WORLD_FILES = (
    "Warhammer_Old_World.gst",
    "Wood Elf Realms.cat",
    "Common Magic Items.cat",
    "The Lores of Magic.cat",
    "Mercenaries.cat",
    "Giant Library.cat",
    "Orcs and Goblins - Arcane Journal.cat",
    "Runic Items.cat",
)
WOOD_ELVES = SHARED / "cases/real-lists/old-world-0708997/owb-01.txt"
CLUB_RULES = 'variant "Club rules" of "nippon"\namend Daimyo\n  cost usual + {} points\n'


def publish_versions(folder):
    """Gives the folders of two sites. In the second, a Daimyo costs 10 points more."""
    club, data = folder / "club", folder / "data"
    club.mkdir()
    data.mkdir()
    with zipfile.ZipFile(SHARED / "battlescribe/old-world.zip") as archive:
        for name in archive.namelist():
            if Path(name).name in OLD_WORLD_FILES:
                (data / Path(name).name).write_bytes(archive.read(name))
    done = run_in_process(["import", data, "-o", "old-world"], club)
    assert done.returncode == 0, done.stderr
    hosts = [Host(folder / name) for name in ("first", "second")]
    for host, extra in zip(hosts, (0, 10), strict=True):
        (club / "club-rules.orbat").write_text(CLUB_RULES.format(extra))
        host.publish(club, solver=True, games=["nippon"])
    return [host.out for host in hosts]


class Trial:
    """Each step goes on from the one before."""

    def __init__(self, player, host, versions, out):
        self.player, self.host, self.versions, self.out = player, host, versions, out

    def walk(self):
        for step in (
            self.first_visit,
            self.build_nippon,
            self.paste_nippon,
            self.build_old_world,
            self.paste_old_world,
            self.go_on_offline,
            self.take_the_update,
            self.write_a_house_rule,
            self.run_an_event,
            self.drop_a_game,
            self.back_up_and_restore,
        ):
            print(" ", step.__name__.replace("_", " "), flush=True)
            try:
                step()
            finally:
                self.screenshot(step.__name__)

    def screenshot(self, name):
        self.player.driver.save_screenshot(self.out / f"{name}.png")

    def put_on_host(self, version):
        shutil.rmtree(self.host.out, ignore_errors=True)
        shutil.copytree(version, self.host.out, copy_function=shutil.copyfile)

    def first_visit(self):
        self.put_on_host(self.versions[0])
        self.player.driver.get(self.host.url)
        self.player.sees("Start an army")
        print("    The page is {} by {}.".format(*self.player.run("return [innerWidth, innerHeight]")))

    def build_nippon(self):
        player = self.player
        player.choose("Game or rulebook", "Nippon")
        player.type("Points", "1000")
        player.type("Army name", "Clicked")
        player.click("Start")
        player.add("Daimyo")
        player.tick("Warhorse")
        player.add("Samurai")
        before = player.verdict()
        player.click("More Samurai")
        player.wait(lambda: player.verdict() != before, "another price")
        self.screenshot("nippon_by_clicks")
        self.solve("Fill")
        self.save()

    def paste_nippon(self):
        self.paste(WATCH)
        self.player.sees_verdict("Illegal 981.5")
        self.solve("Fix")
        self.print_share_save_and_reload("The Northern Watch")

    def build_old_world(self):
        player = self.player
        player.click("New")
        player.choose("Game or rulebook", "Old World")
        player.type("Points", "1000")
        player.click("Start")
        player.add("Glade Lord")
        player.add("Glade Guard")
        player.sees("Glade Guard", ".main-pane")
        self.screenshot("old_world_by_clicks")
        self.solve("Fill")

    def paste_old_world(self):
        self.paste(WOOD_ELVES.read_text("utf-8-sig"), points="1900")
        self.player.sees_verdict("Illegal")
        self.solve("Fix")
        self.print_share_save_and_reload("Event list")

    def go_on_offline(self):
        player = self.player
        player.click("Open")
        player.sees("Ready to work offline.", "dialog")
        self.host.stop()
        try:
            player.reload()
            player.sees_verdict("Legal")
            player.add("Glade Lord")
            player.sees_verdict("Illegal")
            self.solve("Fix")
            self.print("Event list")
            self.paste(WATCH.replace("The Northern Watch", "Offline"))
            player.sees_verdict("Illegal 981.5")
            self.save()
        finally:
            self.host.start()

    def take_the_update(self):
        player = self.player
        self.put_on_host(self.versions[1])
        player.reload()
        player.click("What changes")
        player.sees("991.5", ".army-changes")
        self.screenshot("what_changes")
        player.click("Update")
        player.sees_verdict("Illegal 991.5")

    def write_a_house_rule(self):
        player = self.player
        player.click("Rules", "New house rules", "Create")
        player.sees("None yet.", ".lint-results")
        player.type("Rules text", Keys.CONTROL + Keys.END)
        player.type("Rules text", '\ndrop rule "Allies"')
        player.sees_verdict("Legal 991.5")
        player.sees("Allies", "[aria-label=Differences]")

    def run_an_event(self):
        player = self.player
        player.click("Organiser")
        player.type("Event name", "Spring" + Keys.TAB)
        player.click("Start the event", "Paste a list…")
        player.type("Player", "Ann")
        player.paste("Their list", WATCH)
        player.click("Add the list")
        player.sees("Ann", "table")
        player.sees("Illegal", "table")

    def drop_a_game(self):
        player = self.player
        player.click("Army")
        data = write_data(self.host.root / "border", catalogue(unit("Levy", points=40), id="border"))
        player.drop("border.zip", Path(shutil.make_archive(data, "zip", data)).read_bytes())
        player.click("Import")
        player.sees("border", ".notice")
        self.paste("Rulebook: border/border\nPoints: 100\nLevy\n")
        player.sees_verdict("Legal 40")

    def back_up_and_restore(self):
        player = self.player
        player.click("Open")
        backup = player.download("Back up")
        with zipfile.ZipFile(io.BytesIO(backup)) as archive:
            assert {"clicked.roster", "offline.roster", "border/border.orbat"} < set(archive.namelist())
        player.click("Close")
        # Under this name the host is another site, where the player has nothing yet.
        player.driver.get(self.host.url.replace("127.0.0.1", "localhost"))
        player.sees("Start an army")
        player.drop("orbat-backup.zip", backup)
        player.sees("Restored", ".restore-report")
        player.sees("clicked", "dialog")

    def paste(self, text, points=""):
        self.player.click("New")
        self.player.paste("Paste a list", text)
        self.player.paste("Points", points)
        self.player.click("Start")
        self.wait_for_dialog_to_close()

    def wait_for_dialog_to_close(self):
        self.player.wait(lambda: not self.player.text("dialog"), "the dialog to close")

    def solve(self, job):
        before = self.player.verdict()
        self.player.click(job)
        self.player.sees("Make these changes", "dialog")
        self.screenshot(job.lower())
        self.player.click("Make these changes")
        self.player.wait(lambda: self.player.verdict() != before, "another verdict")
        self.player.sees_verdict("Legal")

    def save(self):
        self.player.click("Save")
        self.player.sees("Save as", "dialog")
        self.player.click("Save")
        self.player.sees("Saved", ".file-buttons")

    def print(self, title):
        player = self.player
        player.click("Print")
        sheet = "return document.querySelector('iframe')?.contentDocument.body?.innerText ?? ''"
        player.wait(lambda: title in player.run(sheet), "the sheet")
        self.screenshot("print")
        # WebKit's driver has no command to print.
        if player.driver.name == "firefox":
            pdf = PdfReader(io.BytesIO(base64.b64decode(player.driver.print_page())))
            printed = " ".join(page.extract_text() for page in pdf.pages)
            assert title in printed
            assert "Download" not in printed
        player.click("Close")

    def print_share_save_and_reload(self, title):
        player = self.player
        verdict, points = player.verdict().split()[:2]
        self.print(title)
        player.click("Share", "Copy link")
        player.sees("Copied.", "dialog")
        self.screenshot("share")
        link = player.run("return document.querySelector('.shared-link').value")
        player.click("Close")
        self.save()
        player.reload()
        player.sees_verdict(f"{verdict} {points}")
        player.driver.get("about:blank")
        player.driver.get(link)
        player.sees(verdict, ".judged-by")
        player.sees(points, ".judged-by")
        self.screenshot("link")
        player.click("Close")


def try_in(name, versions, out):
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as root, Host(Path(root)) as host, BROWSERS[name]() as driver:
        print(name, driver.capabilities["browserVersion"], flush=True)
        Trial(Player(driver), host, versions, out).walk()
    print("  passed")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("--only", choices=BROWSERS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        versions = publish_versions(Path(folder))
        for name in [arguments.only] if arguments.only else BROWSERS:
            try_in(name, versions, arguments.out / name)


if __name__ == "__main__":
    main()
