"""In a real browser: the verdict and "Saved" are true of what is on the screen, and no text is lost."""

import json
import mimetypes
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from orbat.apps.server.http import Server, listen
from support.commands import run_in_process
from support.page import Player
from support.workbench import GENEROUS, WATCH

pytestmark = pytest.mark.slow

CLUB = WATCH.replace("Points:", "House rules: club\nPoints:")


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")


def texts_in(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {each.relative_to(folder).as_posix(): each.read_text("utf-8") for each in files}


def verdict_on_disk(folder, path):
    return json.loads(run_in_process(["check", path, "--json"], folder).stdout)["verdict"]


def open_rules(player, path):
    player.click("Rules")
    player.page.get_by_label("File", exact=True).select_option(path)
    expect(player.rules).to_be_visible()
    player.settle()


def second_tab(player):
    other = Player(player.page.context.new_page())
    other.page.goto(player.page.url)
    return other


def save_button_says(player, label):
    expect(player.page.get_by_role("banner").get_by_role("button", name=re.compile("^Save"))).to_have_text(
        label
    )


def save_as(player, name):
    player.page.get_by_label("File name").fill(name)
    player.click("Save")


def test_new_house_rules_are_used_by_the_open_roster(player, folder):
    page, held = player.page, []
    player.open()
    player.click("Rules", "New house rules")
    # The reply about the old text comes last.
    page.route(
        "**/api/build",
        lambda asked: (
            asked.continue_()
            if "house-rules" in asked.request.post_data_json["text"] or asked.request.post_data_json["edits"]
            else held.append(asked)
        ),
    )
    player.button("Create").click()
    expect(player.text).to_contain_text("House rules: house-rules")
    for asked in held:
        asked.continue_()
    player.settle()
    expect(page.get_by_text("does not use these house rules")).to_have_count(0)
    player.click("Change this rule")
    expect(player.rules).to_contain_text('replace rule "Allies"')
    player.click("Save")
    save_button_says(player, "Saved")
    assert sorted(texts_in(folder)) == ["house-rules.orbat", "watch.roster"]


def test_house_rules_started_with_no_roster_are_checked(player):
    page = player.page
    player.click("Rules", "New house rules", "Create")
    expect(page.get_by_role("alert")).to_contain_text("Choose the rulebook")
    page.get_by_label("For the rulebook").select_option(label="Nippon")
    player.click("Create")
    player.type("ban Dargon\n", player.rules)
    expect(page.get_by_role("list", name="Problems")).to_contain_text("Dragon")


def test_the_effect_of_house_rules_is_that_on_the_whole_stack(player, folder):
    cheap = 'variant "Cheap" of "nippon"\namend Daimyo\n  cost usual - 10 points\n'
    roster = CLUB.replace("club", "cheap, house-rules")
    write(folder, {"cheap.orbat": cheap, "house-rules.orbat": GENEROUS, "watch.roster": roster})
    player.open()
    open_rules(player, "cheap.orbat")
    player.sees("Legal", 971.5)
    effect = player.page.get_by_role("region", name="Effect").get_by_role("listitem").first
    expect(effect).to_have_text("legal, 981.5 → 971.5 points")


def test_a_verdict_that_lags_behind_the_text_is_taken_down(player):
    player.open()
    player.page.route("**/api/build", lambda asked: None)
    player.type("Oni\n")
    expect(player.score).to_have_text("Checking…")


def test_a_workbench_restarted_in_another_folder_is_not_written_to_unasked(player, served, folder, tmp_path):
    page, mine = player.page, f"{WATCH}Oni\n"
    player.open()
    player.type("Oni\n")
    served.stop()
    try:
        served.folder = tmp_path
        served.start()
        player.button("Save").click()
        expect(page.get_by_role("dialog")).to_contain_text(f"now runs in {tmp_path.resolve()}")
        expect(player.score).to_have_text("Not checked")
        assert (texts_in(tmp_path), texts_in(folder)) == ({}, {"watch.roster": WATCH})
        with page.expect_navigation():
            player.button("Take a copy to the new folder").click()
        player.sees("Illegal", 1041.5)
        player.click("Save")
        save_button_says(player, "Saved")
        assert texts_in(tmp_path) == {"watch.roster": mine}
    finally:
        served.stop()
        served.folder = folder
        served.start()
    page.reload()
    player.sees("Illegal", 1041.5)
    save_button_says(player, "Save")
    assert (player.typed(), texts_in(folder)) == (mine, {"watch.roster": WATCH})


def test_two_tabs_follow_an_undo_a_new_name_and_a_discard(player):
    player.open()
    other = second_tab(player)
    player.type("Oni\n")
    other.sees("Illegal", 1041.5)
    player.click("Undo")
    other.sees("Illegal", 981.5)
    save_button_says(other, "Saved")
    assert other.typed() == WATCH

    player.type("Oni\n")
    player.click("Save as…", "Save")
    expect(other.page.get_by_role("heading", name="watch-2.roster")).to_be_visible()
    save_button_says(other, "Saved")

    other.type("Oni\n")
    player.sees("Illegal", 1101.5)
    player.page.on("dialog", lambda question: question.accept())
    player.click("Open", "Discard")
    other.sees("Illegal", 1041.5)


def test_an_edited_library_is_saved_with_the_book_that_uses_it(player, folder):
    units = "category Troops\nunit Scout in Troops\n  cost 7 points\n"
    write(folder, {"book.orbat": 'rulebook "Book"\nuse "units"\n', "units.orbat": units})
    open_rules(player, "units.orbat")
    player.type("# mine\n", player.rules)
    open_rules(player, "book.orbat")
    expect(player.rules).to_contain_text("rulebook")
    with player.page.expect_response("**/api/uses"):
        player.page.reload()
    save_button_says(player, "Save")
    player.type("# mine\n", player.rules)
    player.click("Save")
    expect(player.page.locator(".notice")).to_have_text("Saved units.orbat and book.orbat.")
    save_button_says(player, "Saved")
    assert texts_in(folder)["units.orbat"] == f"{units}# mine\n"


@pytest.mark.parametrize("is_noticed_first", [True, False])
def test_open_files_that_are_deleted_become_drafts(player, folder, is_noticed_first):
    files = {"watch.roster": CLUB, "club.orbat": GENEROUS}
    write(folder, files)
    player.open()
    open_rules(player, "club.orbat")
    save_button_says(player, "Saved")
    for path in files:
        (folder / path).unlink()
    if is_noticed_first:
        save_button_says(player, "Save")
    player.page.reload()
    player.sees("Legal", 981.5)
    player.click("Save")
    save_button_says(player, "Saved")
    assert texts_in(folder) == files


def test_undoing_every_change_is_not_saved_if_the_file_has_changed(player, folder):
    player.open()
    player.type("Oni\n")
    with player.page.expect_response("**/api/read"):
        write(folder, {"watch.roster": f"{WATCH}Cannon\n"})
    player.click("Undo")
    player.sees("Illegal", 981.5)
    save_button_says(player, "Save")


def test_a_draft_of_the_same_name_in_another_folder_is_not_saved(player, folder):
    write(folder, {"watch.roster": CLUB, "club.orbat": GENEROUS, "other/club.orbat": GENEROUS})
    player.open()
    for path in ("other/club.orbat", "club.orbat"):
        open_rules(player, path)
        expect(player.rules).not_to_contain_text("# mine")
        player.type("# mine\n", player.rules)
    player.click("Save")
    save_button_says(player, "Saved")
    assert [path for path, text in texts_in(folder).items() if "# mine" in text] == ["club.orbat"]
    player.click("Open")
    expect(player.page.get_by_role("dialog")).to_contain_text("other/club.orbat")


def test_a_roster_saved_into_a_subfolder_keeps_its_rules(player, folder):
    write(folder, {"watch.roster": CLUB, "club.orbat": GENEROUS})
    player.open()
    player.click("Save as…")
    player.page.get_by_label("File name").fill("league/watch")
    expect(player.page.get_by_role("dialog")).to_contain_text("will be copied there: club.orbat")
    player.click("Save")
    expect(player.page.locator(".notice")).to_have_text("Saved league/watch.roster and league/club.orbat.")
    player.settle()
    player.sees("Legal", 981.5)
    assert verdict_on_disk(folder, "league/watch.roster") == "legal"

    player.click("Save as…")
    save_as(player, "back")
    expect(player.text).to_contain_text("House rules: league/club")
    save_button_says(player, "Saved")
    assert verdict_on_disk(folder, "back.roster") == "legal"


@pytest.mark.parametrize("named", ["club", "season"])
def test_keeping_both_versions_of_rules_keeps_the_verdict(player, folder, named):
    """`season` builds on `club`, and so needs that name."""
    page, theirs, mine = player.page, GENEROUS.replace("40", "10"), f"{GENEROUS}# mine\n"
    season = 'variant "Season" of "club"\n'
    write(
        folder, {"watch.roster": CLUB.replace("club", named), "club.orbat": GENEROUS, "season.orbat": season}
    )
    player.open()
    open_rules(player, "club.orbat")
    player.type("# mine\n", player.rules)
    write(folder, {"club.orbat": theirs})
    player.click("Save")
    rule = 'replace rule "Allies": allies ≤'
    expect(page.get_by_role("region", name="On disk").locator("mark")).to_have_text([f"{rule} 10%"])
    expect(page.get_by_role("region", name="Yours").locator("mark")).to_have_text([f"{rule} 40%", "# mine"])
    player.click("Keep both", "Save")
    expect(page.locator(".notice")).to_contain_text("club-2.orbat")
    save_button_says(player, "Saved")
    player.settle()
    player.sees("Legal", 981.5)
    assert verdict_on_disk(folder, "watch.roster") == "legal"
    saved = [texts_in(folder)[path] for path in ("club.orbat", "club-2.orbat")]
    assert saved == ([theirs, mine] if named == "club" else [mine, theirs])


def test_text_in_a_box_is_not_saved_yet(player):
    player.open()
    save_button_says(player, "Saved")
    player.page.get_by_label("Army name").press_sequentially("!")
    save_button_says(player, "Save")


def test_a_red_notice_goes_with_its_cause(player, served):
    notice = player.page.locator(".notice")
    player.open()
    player.type("Oni\n")
    served.stop()
    try:
        player.click("Save")
        expect(notice).to_contain_text("not answering")
    finally:
        served.start()
    expect(notice).to_have_count(0)
    player.drop({"list.pdf": b"%PDF\0\xff"})
    expect(notice).to_contain_text("list.pdf")
    player.type("Oni\n")
    expect(notice).to_have_count(0)


def test_a_reload_keeps_the_screen(player, folder):
    page = player.page
    write(folder, {"club.orbat": GENEROUS})
    player.open()
    page.locator(".row .title").nth(1).click()
    player.settle()
    opened = page.locator(".row.open").get_attribute("aria-label")
    open_rules(player, "club.orbat")
    expect(player.rules).to_contain_text("Generous")
    player.rules.press("Control+End")
    page.reload()
    expect(player.rules).to_contain_text("Generous")
    player.rules.focus()
    # The browser puts its cursor at the start, and the editor moves it a moment later.
    page.wait_for_function("() => document.activeElement.lastChild.contains(getSelection().anchorNode)")
    page.keyboard.insert_text("# here")
    expect(player.rules.locator(".cm-line").last).to_have_text("# here")
    player.click("Army")
    expect(page.locator(".row.open")).to_have_attribute("aria-label", opened)


def test_saving_keeps_windows_line_endings_and_refuses_its_device_names(player, folder):
    page, file = player.page, folder / "watch.roster"
    file.write_bytes(WATCH.replace("\n", "\r\n").encode())
    player.open()
    player.type("Oni\n")
    player.click("Save")
    save_button_says(player, "Saved")
    assert file.read_bytes() == f"{WATCH}Oni\n".replace("\n", "\r\n").encode()
    for steps, button in ((["Save as…"], "Save"), (["Close", "Rules", "New house rules"], "Create")):
        player.click(*steps)
        page.get_by_label("File name").fill("CON")
        player.click(button)
        expect(page.get_by_role("alert")).to_contain_text("Windows does not allow CON")
    assert list(folder.iterdir()) == [file]


def test_the_page_runs_where_the_system_calls_a_script_plain_text(browser, tmp_path):
    for suffix in (".js", ".css"):
        mimetypes.add_type("text/plain", suffix)
    with listen(0) as listener, ThreadPoolExecutor() as threads, browser.new_page() as page:
        port = listener.getsockname()[1]
        running = Server(tmp_path, port)
        threads.submit(running.run, [listener])
        try:
            page.goto(f"http://127.0.0.1:{port}/")
            expect(page.get_by_role("banner")).to_have_css("display", "flex")
        finally:
            running.should_exit = True


def test_drafts_stored_by_the_first_release_open_whole(player, folder):
    page, roster = player.page, f"{CLUB}# mine\n"
    version = page.request.post(f"{page.url}api/read", data={"path": "watch.roster"}).json()["version"]
    new = {"saved": None, "version": None}
    drafts = [
        {
            "id": "watch.roster",
            "kind": "roster",
            "path": "watch.roster",
            "text": roster,
            "saved": WATCH,
            "version": version,
        },
        {"id": "club.orbat", "kind": "rules", "path": "club.orbat", "text": GENEROUS} | new,
        {"id": "new:1", "kind": "roster", "path": None, "text": "Army: Spare\nRulebook: nippon\nOni\n"} | new,
    ]
    stored = {f"draft:{each['id']}": each for each in drafts} | {"open:roster": "watch.roster"}
    page.goto(f"{page.url}icon.svg")
    page.evaluate(
        """([folder, stored]) => {
          sessionStorage.clear();
          for (const [key, value] of Object.entries(stored))
            localStorage.setItem(`orbat:${JSON.stringify(folder)}:${key}`, JSON.stringify(value));
        }""",
        [str(folder.resolve()), stored],
    )
    page.goto(page.url.removesuffix("icon.svg"))
    player.sees("Legal", 981.5)
    player.click("Save")
    save_button_says(player, "Saved")
    assert texts_in(folder) == {"watch.roster": roster, "club.orbat": GENEROUS}
    player.click("Open")
    page.get_by_role("button", name="Spare").click()
    expect(player.text).to_contain_text("Spare")
    assert player.typed() == drafts[2]["text"]


def test_the_printed_sheet_follows_a_file_that_changes(player, folder):
    sheet = player.page.frame_locator("iframe").locator("body")
    player.open()
    player.click("Print")
    expect(sheet).to_contain_text("981.5 of 1000 points")
    write(folder, {"watch.roster": f"{WATCH}Oni\n"})
    expect(sheet).to_contain_text("1041.5 of 1000 points")
