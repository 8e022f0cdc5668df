"""The page in a real browser, used as a player would use it."""

import json
import re

import pytest
from playwright.sync_api import expect

import orbat
from support.document_files import zipped
from support.page import Player
from support.paths import CHECKOUT
from support.workbench import GENEROUS, WATCH, saved_roster

pytestmark = pytest.mark.slow


def test_a_legal_army_is_built_by_clicks_alone_then_saved_and_found_whole(player, folder):
    page = player.page
    page.get_by_label("Rulebook").select_option(label="Nippon")
    player.click("Start")
    player.add("Daimyo")
    player.tick("Warhorse", "Lance")
    player.sees("Illegal", 116)
    player.add("Samurai")
    for _ in range(7):
        player.button("More Samurai").click()
    player.tick("Spear", "Halberd", "Musician", "Champion", "Fox Charm")
    # 116, and 12 Samurai and a musician at 11.5, and a champion at 38 + 2 + 10.
    player.sees("Illegal", 315.5)
    player.add("Cannon")
    player.sees("Legal", 410.5)
    text = player.typed()
    assert text.endswith(
        "Daimyo: Warhorse, Lance\n12 Samurai: Halberd, Musician\n  Champion: Fox Charm\nCannon\n"
    )

    player.click("Undo")
    player.sees("Illegal", 315.5)
    player.click("Redo", "Save", "Save")
    expect(page.get_by_role("button", name="Saved")).to_be_visible()
    assert (folder / "my-army.roster").read_text() == text
    assert orbat.load("nippon").check(text).verdict == "legal"
    page.evaluate("() => { localStorage.clear(); sessionStorage.clear() }")
    page.reload()
    player.open("my-army.roster")
    player.sees("Legal", 410.5)
    assert player.typed() == text


def test_the_allies_rule_is_broken_explained_and_changed_by_a_house_rule(player, folder):
    page = player.page
    player.start("Nippon", "1000")
    player.add("Daimyo", "Samurai")
    page.get_by_label("Models in Samurai").fill("30")
    page.keyboard.press("Enter")
    player.sees("Legal", 396)
    player.add("Empire Allies", "Empire General", "Great Cannon", "Great Cannon")
    player.sees("Illegal", 686)
    expect(player.findings).to_contain_text("Allies cost 290 points; at most 250 are allowed")
    expect(page.get_by_role("group", name="Allies")).to_have_class(re.compile("broken"))

    page.get_by_role("button", name="Roster line").click()
    expect(player.text).to_be_focused()
    expect(player.text.locator(".highlighted")).to_have_text("Empire Allies")
    page.get_by_role("button", name="nippon.orbat:").click()
    expect(player.rules.locator(".highlighted")).to_have_text('rule "Allies": allies ≤ 25%')
    expect(player.rules.locator(".highlighted .tok-keyword").first).to_have_text("rule")

    player.click("Change this rule")
    expect(player.rules.locator(".highlighted")).to_have_text('replace rule "Allies": allies ≤ 25%')
    expect(player.rules).to_be_focused()
    for _ in "25%":
        page.keyboard.press("Backspace")
    expect(player.score).to_contain_text("Undecided")
    expect(page.get_by_role("list", name="Problems").get_by_role("listitem")).to_have_count(1)
    expect(player.rules.locator(".cm-lintRange-error, .cm-lintPoint-error")).to_have_count(1)
    page.keyboard.type("30%")
    player.sees("Legal", 686)
    expect(page.get_by_role("region", name="Differences")).to_contain_text("rule Allies: 25% → 30%")
    assert not (folder / "house-rules.orbat").exists()

    page.keyboard.press("Control+s")
    page.get_by_label("File name").press("Enter")
    expect(page.get_by_role("button", name="Saved")).to_be_visible()
    book = orbat.load("nippon", folder / "house-rules.orbat")
    assert book.check((folder / "my-army.roster").read_text()).verdict == "legal"


def test_typing_and_clicking_change_each_other_and_keep_comments(player):
    player.open()
    player.type("5 Shinobi  # spies\n")
    player.page.get_by_role("button", name="Shinobi", exact=True).click()
    player.tick("Pistol")
    expect(player.text).to_contain_text("5 Shinobi: Pistol  # spies")
    player.sees("Illegal", 1029)


def test_a_roster_is_fixed_filled_explained_and_printed(player):
    page = player.page
    player.open()
    player.click("Fix")
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_count(1)
    player.click("Make these changes")
    expect(player.score).to_contain_text(re.compile("^Legal"))
    player.click("Fill", "Make these changes")
    expect(player.score).to_contain_text(re.compile(r"^Legal(1000|999)"))
    player.click("Undo", "Undo")
    assert player.typed() == WATCH

    player.click("Explain")
    expect(page.get_by_role("dialog")).to_contain_text("111 + 3 Warhorse + 2 Lance + 40 Dawn Blade = 156")
    page.keyboard.press("Escape")
    expect(player.button("Explain")).to_be_focused()
    player.click("Print")
    expect(page.frame_locator("iframe").get_by_role("heading", level=1)).to_have_text("The Northern Watch")


def test_a_list_is_pasted_or_dropped(player, folder):
    player.page.get_by_label("Rulebook").select_option(label="Nippon")
    player.page.get_by_label("Paste a list").fill("• Daimyo with bow\n• Samurai (x20) – 190 pts")
    player.click("Start")
    player.sees("Legal", 303)
    player.drop({"watch.txt": WATCH.replace("\n", "\r\n").encode("utf-16")})
    player.sees("Illegal", 981.5)
    player.drop({"night.rosz": saved_roster(folder)})
    player.sees("Legal", 21)
    player.button("More Scout").first.click()
    player.sees("Legal", 28)
    player.drop({"list.pdf": b"%PDF\0\xff"})
    expect(player.page.get_by_text("list.pdf is")).to_be_visible()
    player.click("Open")
    player.page.get_by_role("button", name="Unnamed army").click()
    player.sees("Legal", 303)


def test_a_document_and_a_zip_are_dropped(player):
    word = (CHECKOUT / "tests/formats/samples/muster.docx").read_bytes()
    player.drop({"muster.docx": word})
    player.sees("Legal", "1000")
    player.drop({"event.zip": zipped({"ann.docx": word, "bob.txt": WATCH})})
    player.page.get_by_label("Event name").fill("Spring")
    player.click("Start the event")
    expect(player.page.get_by_text("1 legal, 1 illegal")).to_be_visible()


def test_drafts_survive_a_reload_and_a_stopped_server(player, served, folder):
    page = player.page
    player.open()
    player.click("Rules", "New house rules", "Create")
    expect(player.text).to_contain_text("House rules: house-rules")
    player.type(GENEROUS.partition("\n")[2], player.rules)
    page.reload()
    player.sees("Legal", 981.5)

    served.stop()
    try:
        player.type("Oni\n")
        expect(player.score).to_have_text("Not checked")
        player.click("Save")
        expect(page.locator(".notice")).to_contain_text("not answering")
    finally:
        served.start()
    player.sees("Illegal", 1041.5)
    page.reload()
    player.sees("Illegal", 1041.5)
    assert [(each.name, each.read_text()) for each in folder.iterdir()] == [("watch.roster", WATCH)]


def test_two_tabs_share_a_draft(player, served):
    player.open()
    other = Player(player.page.context.new_page())
    other.page.goto(served.url)
    other.type("Oni\n")
    player.sees("Illegal", 1041.5)
    player.type("Oni\n")
    other.sees("Illegal", 1101.5)


@pytest.mark.parametrize("answer", ["Replace it with mine", "Use the one on disk", "Keep both"])
def test_a_file_changed_on_disk_is_never_replaced_unasked(player, folder, answer):
    file, theirs, mine = folder / "watch.roster", f"{WATCH}# theirs\n", f"{WATCH}# mine\n"
    player.open()
    player.type("# mine\n")
    file.write_text(theirs)
    player.page.evaluate("dispatchEvent(new Event('focus'))")
    player.click("Save")
    expect(player.page.get_by_role("dialog")).to_contain_text("# theirs")
    assert file.read_text() == theirs
    player.click(answer, *["Save"] * (answer == "Keep both"))
    expect(player.page.get_by_role("button", name="Saved")).to_be_visible()
    assert {each.name: each.read_text() for each in folder.iterdir()} == {
        "Replace it with mine": {"watch.roster": mine},
        "Use the one on disk": {"watch.roster": theirs},
        "Keep both": {"watch.roster": theirs, "watch-2.roster": mine},
    }[answer]
    if answer == "Use the one on disk":
        player.click("Undo")
    assert player.typed() == mine


def delay_next_request(page, route):
    """Keeps the next request to that route unanswered, and gives a way to let it through."""
    held = []
    page.route(f"**/api/{route}", lambda request: request.continue_() if held else held.append(request))

    def release():
        with page.expect_response(lambda response: response.request == held[0].request) as response:
            held[0].continue_()
        response.value.finished()
        page.evaluate("new Promise(done => setTimeout(done, 100))")

    return release


def test_a_slow_reply_never_replaces_a_newer_one(player):
    player.open()
    release = delay_next_request(player.page, "build")
    with player.page.expect_request("**/api/build"):
        player.type("Oni\n")
    player.type("Cannon\n")
    player.sees("Illegal", 1136.5)
    release()
    assert "1136.5" in player.score.text_content()


def test_a_slow_click_or_save_never_replaces_what_was_typed_meanwhile(player, folder):
    page = player.page
    player.open()
    release = delay_next_request(page, "build")
    with page.expect_request("**/api/build"):
        player.button("Remove Daimyo").click()
    player.type("Oni\n")
    release()
    expect(page.locator(".notice")).to_contain_text("that click was left out")
    assert player.typed() == f"{WATCH}Oni\n"

    release = delay_next_request(page, "save")
    with page.expect_request("**/api/save"):
        player.click("Save")
    player.type("# later\n")
    release()
    page.reload()
    player.sees("Illegal", 1041.5)
    assert (player.typed(), (folder / "watch.roster").read_text()) == (
        f"{WATCH}Oni\n# later\n",
        f"{WATCH}Oni\n",
    )


def test_a_click_never_lands_on_a_row_that_has_moved(player, folder):
    page, text = player.page, "Rulebook: nippon\nCannon\nOni  # first\nOni  # second\nOni  # third\n"
    (folder / "watch.roster").write_text(text)
    player.open()
    held = []
    page.route("**/api/build", lambda request: held.append(request))
    player.button("More Cannon").click()
    player.button("Remove Oni").first.click()
    with page.expect_request("**/api/build"):
        held[0].continue_()
    player.sees("Illegal", 370)
    # The first is still drawn, so the second's place is about to be the third's.
    player.button("More Oni").nth(1).click()
    expect(page.locator(".notice")).to_contain_text("click again")
    held[1].continue_()
    player.sees("Illegal", 310)
    assert player.typed().endswith("\nOni  # second\nOni  # third\n")


def test_save_and_print_wait_for_what_was_typed_in_a_box(player, folder):
    page = player.page
    player.open()
    page.get_by_label("Army name").fill("The Late Watch")
    page.keyboard.press("Control+s")
    expect(page.locator(".notice")).to_contain_text("Saved watch.roster")
    assert (folder / "watch.roster").read_text() == WATCH.replace("Northern", "Late")

    release = delay_next_request(page, "build")
    page.get_by_label("Points").fill("900")
    with page.expect_request("**/api/build"):
        player.button("Print").click()
    release()
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("981.5 of 900 points")


def test_enter_adds_the_unit_that_was_named(player):
    player.start("Nippon", "500")
    player.page.get_by_label("Search units").press_sequentially("samurai\n")
    expect(player.page.locator(".row .title b")).to_have_text("Samurai")


def test_a_list_in_the_form_outlasts_a_reload_and_takes_the_points_typed_beside_it(player):
    page, box = player.page, player.page.get_by_label("Paste a list")
    box.fill(WATCH)
    page.reload()
    expect(box).to_have_value(WATCH)
    page.get_by_label("Points").fill("900")
    player.click("Start")
    expect(player.score).to_contain_text("981.5 of 900")
    player.click("New")
    expect(box).to_have_value("")


def test_an_imported_army_can_start_with_a_force_that_the_player_chooses(player, folder):
    saved_roster(folder)
    player.page.reload()
    player.start("Skirmish", "100")
    player.click("Start with another kind of force")
    expect(player.button("Add your first force")).to_be_visible()
    player.add("Patrol", "Scout")
    player.sees("Legal", 7)


def test_mistakes_in_a_rule_do_not_wait_for_the_differences(player):
    page = player.page
    page.route("**/api/lint", lambda asked: asked.request.post_data_json["compare"] or asked.continue_())
    player.open()
    for name in ("Rules", "New house rules", "Create"):
        player.button(name).click()
    expect(player.text).to_contain_text("House rules: house-rules")
    player.type("ban Dra", player.rules)
    expect(player.rules.locator(".cm-lintRange-error")).to_have_text("Dra")
    player.type("gon", player.rules)
    expect(page.get_by_text("Working out the differences")).to_be_visible()
    expect(player.rules.locator(".cm-lintRange-error")).to_have_count(0)


def test_a_verdict_does_not_start_the_review_of_a_rule_again(player):
    page, asked = player.page, []
    player.open()
    player.click("Rules", "New house rules", "Create")
    expect(player.text).to_contain_text("House rules: house-rules")
    release = delay_next_request(page, "build")
    player.type(GENEROUS.partition("\n")[2], player.rules)
    expect(page.get_by_role("region", name="Differences")).to_contain_text("25% → 40%")
    page.on("request", lambda request: asked.append(request.url))
    release()
    player.sees("Legal", 981.5)
    player.settle()
    assert not any(url.endswith("lint") for url in asked)


def test_a_name_that_looks_like_markup_stays_text(player, folder):
    page, name = player.page, "<img src=x onerror=document.title=1>"
    quoted = json.dumps(name)
    (folder / "odd.orbat").write_text(
        f"rulebook {quoted}\ncategory Troops\nunit {quoted} in Troops\n  cost 5 points\n  note {quoted}\n"
        f"rule {quoted}: {quoted} ≤ 0\n  say {quoted}\n",
        "utf-8",
    )
    page.reload()
    page.get_by_label("Army name").fill(name)
    player.start(name, "100")
    player.add(name)
    player.sees("Illegal", 5)
    expect(page.locator(".row .title")).to_have_text(name)
    expect(player.findings).to_contain_text(name)
    player.click("Save", "Save")
    expect(page.get_by_role("button", name="Saved")).to_be_visible()
    for steps in (["Explain"], ["Close", "Open"]):
        player.click(*steps)
        expect(page.locator("dialog")).to_contain_text(name)
        assert page.locator("img[onerror]").count() == 0
    player.click("Close", "Print")
    expect(page.frame_locator("iframe").get_by_role("heading", level=1)).to_have_text(name)
    # A PDF is named after the page's title.
    assert page.title() == name
    player.click("Close")
    expect(page).to_have_title("Orbat workbench")


def test_an_army_is_built_and_saved_by_keyboard_alone(player, folder):
    page, keyboard = player.page, player.page.keyboard

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(120):
            if target.evaluate("element => element === document.activeElement"):
                return
            keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {target}")

    tab_to(page.get_by_label("Rulebook"))
    keyboard.type("Nippon")
    tab_to(page.get_by_label("Points"))
    keyboard.type("300\n")
    search = page.get_by_label("Search units")
    tab_to(search)
    keyboard.type("daimyo\n")
    player.sees("Illegal", 111)
    keyboard.press("Control+a")
    keyboard.type("cavalry\n")
    tab_to(page.get_by_role("checkbox", name="Lance 2 pts a model"))
    keyboard.press("Space")
    player.sees("Legal", 231)
    keyboard.press("Control+z")
    player.sees("Legal", 221)
    tab_to(player.text)
    tab_to(player.button("Save"))
    keyboard.press("Enter")
    expect(page.get_by_label("File name")).to_be_focused()
    keyboard.press("Enter")
    expect(page.get_by_role("button", name="Saved")).to_be_visible()
    assert (folder / "my-army.roster").read_text().endswith("Daimyo\n5 Samurai Cavalry\n")


def test_it_works_at_a_phones_width_in_the_dark(player):
    page = player.page
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    too_wide = """() => [...document.querySelectorAll("html, header, main, section, dialog")]
      .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.className || each.tagName)"""
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(22, 26, 32)"
    player.open()
    player.click("Units")
    player.add("Shinobi")
    player.tick("Pistol")
    player.sees("Illegal", 1010)
    for steps in (
        [],
        ["Units"],
        ["Text"],
        ["Findings 2"],
        ["Change this rule"],
        ["Organiser"],
    ):
        player.click(*steps)
        assert page.evaluate(too_wide) == [], steps
