"""A site keeps work through reloads, in two tabs, through an update, and when it has no storage."""

import zipfile

import pytest
from playwright.sync_api import expect

from support.commands import run_in_process
from support.page import Player
from support.sample_game import BOOK, write
from support.sites import phone
from support.workbench import saved_roster

pytestmark = pytest.mark.slow

LAX = 'variant "Lax" of "marches"\ndrop rule "Size"\nset Giants Agreed: yes\n'
FEW = "Army: The Few\nRulebook: marches\nHouse rules: lax\nPoints: 200\n4 Levy\n"
# Messages to a worker that match the pattern wait until the test lets them go.
HOLD = """{
  const post = Worker.prototype.postMessage, released = new Promise(go => window.release = go);
  window.held = new Promise(isHeld => Worker.prototype.postMessage = function (...given) {
    if (!/%s/.test(given[0].route ?? "")) return post.apply(this, given);
    isHeld();
    released.then(() => post.apply(this, given));
  });
}; null"""
DENY_STORAGE = """for (const name of ["indexedDB", "localStorage", "sessionStorage"])
  Object.defineProperty(window, name, { get() { throw new DOMException("Denied.", "SecurityError"); } })"""
FILL_STORAGE = """window.put = IDBObjectStore.prototype.put;
IDBObjectStore.prototype.put = function (...given) {
  if (this.name !== "files") throw new DOMException("Full.", "QuotaExceededError");
  return put.apply(this, given);
}; null"""


@pytest.fixture
def club(tmp_path, host):
    write(tmp_path / "club", {"marches.orbat": BOOK})
    host.publish(tmp_path / "club")
    return tmp_path / "club"


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def choose(player, button, file):
    with player.page.expect_file_chooser() as chooser:
        player.button(button).click()
    chooser.value.set_files(file)


def restore(player, backup):
    player.click("Restore, rename or delete…")
    choose(player, "Restore a backup…", backup)
    expect(player.page.locator(".restore-report")).to_contain_text("Restored")
    player.click("Close")


def backed_up(player):
    with player.page.expect_download() as download:
        player.button("Back up").first.click()
    with zipfile.ZipFile(download.value.path()) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def item(player, name):
    return player.page.get_by_role("dialog").get_by_role("listitem", name=name, exact=True)


def add_giant(player):
    player.click("Units")
    player.add("Giant")


def save(player):
    player.button("Save").click()
    expect(player.button("Saved")).to_be_visible()


def another_tab(player, host, script=""):
    page = player.page.context.new_page()
    page.add_init_script(script)
    page.goto(host.url)
    return Player(page)


def wait_for_remembered_army(player):
    player.page.evaluate(
        """async text => {
          const done = request => new Promise(give => request.onsuccess = () => give(request.result));
          const database = await done(indexedDB.open(`orbat:${location.pathname}`));
          const read = (store, key) => done(database.transaction(store).objectStore(store).get(key));
          for (;; await new Promise(go => setTimeout(go, 50))) {
            const [latest, revision] = [await read("replies", "latest"), await read("state", "revision")];
            const isArmy = ([asked]) => asked.includes(text) && asked.includes('"focus":null');
            if (latest?.inputs.endsWith(revision) && latest.answers.some(isArmy)) return database.close();
          }
        }""",
        "Giant",
    )


def test_work_outlasts_the_tab_a_new_name_and_an_update(browser, host, club, tmp_path):
    with phone(browser, host) as player:
        restore(player, zipped(tmp_path / "old.zip", {"lax.orbat": LAX, "few.roster": FEW}))
        player.open("few.roster")
        add_giant(player)
        save(player)
        wait_for_remembered_army(player)

        returned = another_tab(player, host, HOLD % ".*")
        returned.sees("Legal", 70)
        returned.click("Units")
        returned.page.get_by_role("button", name="Add Giant").click()
        returned.page.evaluate("release()")
        returned.sees("Legal", 120)
        returned.page.close()

        # The click is a draft in every tab, and a new name for its rules changes both that and its file.
        player.sees("Legal", 120)
        player.click("Open", "Restore, rename or delete…")
        item(player, "lax").get_by_role("button", name="Rename").click()
        player.page.get_by_label("New name").fill("easy")
        player.click("Rename it")
        expect(item(player, "easy")).to_be_visible()
        expect(player.text).to_contain_text("House rules: easy")
        backup = backed_up(player)
        assert sorted(backup) == ["easy.orbat", "few-unsaved.roster", "few.roster"]
        write(tmp_path / "unpacked", backup | {"marches.orbat": BOOK})
        assert "120" in run_in_process(["check", "few-unsaved.roster"], tmp_path / "unpacked").stdout
        player.click("Close")
        save(player)

        write(club, {"easy.orbat": 'variant "Not easy" of "marches"\n'})
        host.publish(club)
        player.page.evaluate("navigator.serviceWorker.ready.then(each => each.unregister())")
        player.page.goto("about:blank")
        player.page.goto(host.url)
        expect(player.page.get_by_role("alert")).to_contain_text("yours is now easy-mine.orbat")
        expect(player.text).to_contain_text("House rules: easy-mine")
        player.sees("Legal", 120)


def test_two_tabs_change_one_event_at_once(browser, host, club):
    with phone(browser, host) as first:
        first.click("Organiser")
        first.page.get_by_label("Event name").fill("Spring")
        first.click("Start the event")
        expect(first.page.get_by_role("heading", name="Spring")).to_be_visible()
        second = another_tab(first, host)
        second.click("Organiser")
        for tab, name in ((first, "Ann"), (second, "Bob")):
            tab.click("Paste a list…")
            tab.page.get_by_label("Player").fill(name)
            tab.page.get_by_label("Their list").fill("Rulebook: marches\nPoints: 100\n10 Levy\n")
        # The first tab's request is held back once it has read the files, until the second's is stored.
        first.page.evaluate(HOLD % "event_enter")
        first.button("Add the list").click()
        first.page.evaluate("held")
        second.button("Add the list").click()
        expect(second.page.get_by_role("dialog")).to_have_count(0)
        first.page.evaluate("release()")
        for name in ("Ann", "Bob"):
            expect(first.page.get_by_role("button", name=name, exact=True)).to_be_visible()


def test_a_save_that_is_not_stored_is_not_called_saved(browser, host, club, tmp_path):
    with phone(browser, host) as player:
        player.page.evaluate("navigator.storage.persist = async () => window.isPersisting = true; null")
        restore(player, zipped(tmp_path / "old.zip", {"lax.orbat": LAX, "few.roster": FEW, "old.roster": ""}))
        assert player.page.evaluate("isPersisting")
        player.open("few.roster")
        add_giant(player)
        player.page.evaluate(FILL_STORAGE)
        player.click("Save")
        expect(player.page.get_by_role("alert")).to_contain_text("storage is full")
        expect(player.button("Saved")).to_have_count(0)
        backup = backed_up(player)
        assert backup["few.roster"] == FEW.encode()
        assert b"Giant" in backup["few-unsaved.roster"]

        player.click("Open", "Restore, rename or delete…")
        item(player, "old").get_by_role("button", name="Delete").click()
        player.click("Delete it")
        expect(item(player, "old")).to_have_count(0)
        player.click("Close")
        player.page.evaluate("IDBObjectStore.prototype.put = put; null")
        save(player)
        expect(player.page.get_by_role("alert")).to_have_count(0)
        player.click("Open")
        assert sorted(backed_up(player)) == ["few.roster", "lax.orbat"]


def test_with_no_storage_a_game_is_imported_played_and_backed_up(browser, host, club, tmp_path):
    saved_roster(tmp_path)
    data = zipped(tmp_path / "raids.zip", {each.name: each.read_bytes() for each in tmp_path.glob(".data/*")})
    with phone(browser, host) as closed:
        player = another_tab(closed, host, DENY_STORAGE)
        closed.page.close()
        expect(player.page.get_by_role("alert")).to_contain_text("not letting the site store")
        player.click("Add a game…")
        choose(player, "Choose a zip…", data)
        player.click("Import")
        expect(player.page.get_by_role("dialog")).to_have_count(0)
        player.page.get_by_label("Paste a list").fill("Scout")
        player.click("Start")
        expect(player.score).to_contain_text("7 ")
        assert {"raids/rangers.orbat", "army-unsaved.roster"} < set(backed_up(player))
