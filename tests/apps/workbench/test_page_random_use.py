"""Two tabs are used at random while files change on disk, and are compared with a plain model of the texts.

Set ORBAT_PAGE_SEEDS to a number to try that many seeds.
"""

import json
import os
import random
import re

import pytest
from playwright.sync_api import Error, expect

from support.commands import run_in_process
from support.page import Player

pytestmark = pytest.mark.slow

# In the order in which Save writes them. The third file that the roster needs is never opened.
RULES, ROSTER = OPEN_FILES = "club.orbat", "watch.roster"
PRICES = "prices.orbat"

# Replies come late, and not in the order of their requests.
SLOW_REPLIES = """
  const fetchNow = fetch;
  let state = %d;
  window.fetch = async (...request) => {
    state = (state * 75 + 74) %% 65537;
    const delay = state %% 3 ? 0 : state %% 200;
    const response = await fetchNow(...request);
    await new Promise(done => setTimeout(done, delay));
    return response;
  };
"""
# The verdict, read in the first frame that shows these texts and is not busy.
SCREEN = """texts => {
  const textOf = label =>
    [...document.querySelectorAll(`[aria-label="${label}"] .cm-line`)]
      .map(line => line.textContent).join("\\n");
  const score = document.querySelector("[aria-label=Verdict][aria-busy=false]");
  const isShown = textOf("Rules text") === texts[0] && textOf("Roster text") === texts[1];
  return isShown && score?.textContent;
}"""


def save_button_says(tab, label):
    expect(tab.page.locator(".file-buttons").get_by_role("button", name=label, exact=True)).to_be_visible()


class RandomUse:
    """`texts` are what both tabs must show, and `bases` what was on disk when each was last the same."""

    def __init__(self, player, folder, scratch, seed):
        self.folder, self.scratch, self.random = folder, scratch, random.Random(seed)
        self.steps, self.verdicts = [], set()
        self.texts = {RULES: self.new_text(RULES), ROSTER: self.new_text(ROSTER)}
        self.bases = dict(self.texts)
        for path, text in {**self.texts, PRICES: self.new_text(PRICES)}.items():
            (folder / path).write_text(text, "utf-8")
        player.page.context.add_init_script(SLOW_REPLIES % seed)
        player.page.reload()
        player.open()
        player.click("Rules")
        player.page.get_by_label("File", exact=True).select_option(RULES)
        expect(player.rules).to_contain_text("Club")
        self.tabs = [player, Player(player.page.context.new_page())]
        self.tabs[1].page.goto(player.page.url)
        self.tabs[1].click("Rules")
        self.check()

    def new_text(self, path):
        """Each text is different from all before it."""
        number, mark = self.random.randint(2, 7), f"# {len(self.steps)}-{self.random.randrange(10**6)}\n"
        if path == RULES:
            return f'variant "Club" of "nippon"\nrule "Small": army ≤ {number} units\n{mark}'
        if path == PRICES:
            return f'variant "Prices" of "nippon"\namend Daimyo\n  cost {100 + number} points\n{mark}'
        header = "Rulebook: nippon\nHouse rules: club, prices\n\n"
        return f"{header}Daimyo\n30 Samurai\n" + "10 Ashigaru\n" * (number - 2) + mark

    def on_disk(self, path):
        file = self.folder / path
        return file.read_text("utf-8") if file.exists() else None

    def run(self, count):
        steps = [self.type] * 4 + [self.save, self.change_file, self.reload] * 2
        steps += [self.type_and_undo, self.click, self.delete_file, self.change_closed_file]
        for step in self.random.sample(steps * (count // len(steps) + 1), count):
            self.do(step, self.random.choice(self.tabs), self.random.choice(OPEN_FILES))

    def do(self, step, tab, path):
        self.steps.append(f"{step.__name__} {path} in tab {self.tabs.index(tab)}")
        step(tab, path)
        self.check()

    def editor(self, tab, path):
        return tab.rules if path == RULES else tab.text

    def type(self, tab, path):
        # The second text does not wait for the verdict on the first.
        for _ in range(self.random.randint(1, 2)):
            self.texts[path] = self.new_text(path)
            self.editor(tab, path).press("Control+a")
            tab.page.keyboard.insert_text(self.texts[path])

    def type_and_undo(self, tab, path):
        self.editor(tab, path).press("Control+Home")
        tab.page.keyboard.insert_text("nonsense\n")
        tab.page.keyboard.press("Control+z")

    def click(self, tab, path):
        tab.click("Army", "More Samurai", "Rules")
        self.texts[ROSTER] = re.sub(
            r"\d+(?= Samurai)", lambda size: str(int(size[0]) + 1), self.texts[ROSTER]
        )

    def reload(self, tab, path):
        if self.random.random() < 0.5:
            self.type(tab, path)
        tab.page.reload()

    def save(self, tab, path):
        if all(self.texts[each] == self.on_disk(each) for each in OPEN_FILES):
            self.type(tab, path)
        theirs = {each: self.on_disk(each) for each in OPEN_FILES}
        tab.page.keyboard.press("Control+s")
        for each in OPEN_FILES:
            if theirs[each] not in (None, self.bases[each], self.texts[each]):
                expect(tab.page.get_by_role("region", name="On disk")).to_contain_text(theirs[each])
                assert self.on_disk(each) == theirs[each], self.steps
                if self.random.random() < 0.3:
                    self.texts[each] = theirs[each]
                    tab.click("Use the one on disk")
                    return expect(tab.page.get_by_role("dialog")).to_have_count(0)
                tab.click("Replace it with mine")
        save_button_says(tab, "Saved")
        expect(tab.page.get_by_role("dialog")).to_have_count(0)
        assert {each: self.on_disk(each) for each in OPEN_FILES} == self.texts, self.steps

    def change_file(self, tab, path):
        text = self.new_text(path)
        if self.texts.get(path) == self.on_disk(path):
            self.texts[path] = text
        (self.folder / path).write_text(text, "utf-8")
        self.look_at_disk()

    def change_closed_file(self, tab, path):
        self.change_file(tab, PRICES)

    def delete_file(self, tab, path):
        (self.folder / path).unlink(missing_ok=True)
        self.look_at_disk()

    def look_at_disk(self):
        """Coming back to the window makes a tab look at once, and not within a few seconds."""
        for tab in self.tabs:
            with tab.page.expect_request("**/api/build"):
                tab.page.evaluate("dispatchEvent(new Event('focus'))")

    def check(self, timeout=None):
        for path, text in {**self.texts, PRICES: self.on_disk(PRICES)}.items():
            (self.scratch / path).write_text(text, "utf-8")
        report = json.loads(run_in_process(["check", ROSTER, "--json"], self.scratch).stdout)
        verdict = f"{report['verdict'].title()}{report['costs']['points']:g} "
        self.verdicts.add(report["verdict"])
        saved = [path for path in OPEN_FILES if self.texts[path] == self.on_disk(path)]
        self.bases |= {path: self.texts[path] for path in saved}
        for tab in self.tabs:
            try:
                screen = tab.page.wait_for_function(
                    SCREEN, arg=[self.texts[each] for each in OPEN_FILES], timeout=timeout
                )
            except Error:
                pytest.fail(f"The texts are not {self.texts} after {self.steps}")
            score = screen.json_value()
            assert score.startswith(verdict), f"The verdict is wrong after {self.steps}"
            save_button_says(tab, "Saved" if len(saved) == len(OPEN_FILES) else "Save")


@pytest.mark.parametrize("seed", range(int(os.environ.get("ORBAT_PAGE_SEEDS", "1"))))
def test_the_verdict_is_that_of_the_texts_shown_and_nothing_typed_is_lost(player, folder, tmp_path, seed):
    use = RandomUse(player, folder, tmp_path, seed)
    use.run(27)
    assert use.verdicts == {"legal", "illegal"}


def test_a_wrong_verdict_and_a_lost_text_are_noticed(player, folder, tmp_path):
    use = RandomUse(player, folder, tmp_path, 0)
    page = player.page

    def judge_another_text(asked):
        asked.continue_(
            post_data=json.dumps(asked.request.post_data_json | {"text": "Rulebook: nippon\nOni"})
        )

    page.route("**/api/build", judge_another_text)
    with pytest.raises(AssertionError, match="The verdict is wrong"):
        use.do(use.type, player, ROSTER)
    page.unroute("**/api/build")

    page.evaluate("() => { Storage.prototype.setItem = () => {} }")
    use.type(player, ROSTER)
    page.reload()
    player.settle()
    with pytest.raises(pytest.fail.Exception, match="The texts are not"):
        use.check(timeout=2000)
