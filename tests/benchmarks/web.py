"""The workbench: a check through the API, and in a real browser a click and an edit to a house rule."""

import http.client
import json
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from harness import ORBAT, Scoreboard, in_turns, run

import orbat
from support.paths import CHECKOUT, SHARED
from support.workbench import RouteCaller, RunningServer, chromium

CLICK_SECONDS = 0.1
CLICKS = 20
KEYS = 5
OLD_WORLD_BOOK = "old-world/the-empire-of-man"

# Timed inside the page, until the frame that has the new total has been drawn.
CLICK = """target => new Promise(done => {
  const score = document.querySelector(".score"), before = score.textContent, start = performance.now();
  const watch = new MutationObserver(() => {
    if (score.textContent === before) return;
    watch.disconnect();
    requestAnimationFrame(() => setTimeout(() => done((performance.now() - start) / 1000)));
  });
  watch.observe(score, { subtree: true, childList: true, characterData: true });
  target.click();
})"""
# Types a digit, and times the frames that have the new total and the new differences.
_KEY = """() => {
  const start = performance.now();
  const drawn = selector => new Promise(done => {
    const shown = () => document.querySelector(selector)?.textContent, before = shown();
    const watch = new MutationObserver(() => {
      if (!shown() || shown() === before) return;
      watch.disconnect();
      requestAnimationFrame(() => setTimeout(() => done((performance.now() - start) / 1000)));
    });
    watch.observe(document.body, { subtree: true, childList: true, characterData: true });
  });
  const both = Promise.all([drawn(".score .total"), drawn("[aria-label=Differences]")]);
  document.execCommand("insertText", false, "1");
  return both;
}"""


def through_the_api(board, served, label, book, text):
    """Over one kept connection, with the plainest client, whose own time would otherwise pad the baseline."""
    with closing(http.client.HTTPConnection("127.0.0.1", served.port)) as connection:

        def post(route, body):
            connection.request("POST", f"/api/{route}", body)
            return connection.getresponse().read()

        body = json.dumps({"text": text}).encode()
        assert json.loads(post("check", body))["costs"] == book.check(text).to_dict()["costs"]
        asked, empty, direct = in_turns(
            lambda: post("check", body), lambda: post("about", b""), lambda: book.check(text), calls=10
        )
    board.ratio(
        f"{label}: /api/check against an empty request plus book.check", asked, empty + direct, at_most=3
    )


def beside_a_review(board, served, book, text):
    """The slowest check counts, since one long stall is what a player would notice."""

    def post(route, **fields):
        with closing(http.client.HTTPConnection("127.0.0.1", served.port)) as connection:
            start = time.perf_counter()
            connection.request("POST", f"/api/{route}", json.dumps(fields))
            return json.load(connection.getresponse()), time.perf_counter() - start

    drafts = {"small.orbat": f'variant "Small" of "{book}"\nrule "Small": army ≤ 3 units\n'}
    with ThreadPoolExecutor() as threads:
        review, checks = threads.submit(post, "lint", file="small.orbat", drafts=drafts), []
        while not review.done():
            checks.append(post("check", text=text)[1])
            time.sleep(CLICK_SECONDS)
    assert review.result()[0]["changes"]
    label = "Old World: the slowest check during a review, against a tenth of a second"
    board.ratio(label, max(checks), CLICK_SECONDS, at_most=1)


def clicks(board, browser, served, label, text, unit, option):
    """Returns the time of the slower click."""
    (served.folder / "timed.roster").write_text(text, "utf-8")
    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        page = context.new_page()
        page.goto(served.url)
        page.get_by_role("button", name="timed.roster").click()
        page.get_by_role("listitem", name=unit, exact=True).first.locator(".title").click()
        targets = {
            f"ticking {option}": page.get_by_role("checkbox", name=option).first,
            f"adding {unit}": page.get_by_role("button", name=f"Add {unit}").first,
        }
        times = []
        for action, target in targets.items():
            rounds = CLICKS if action.startswith("ticking") else CLICKS // 4
            seconds = statistics.median(target.evaluate(CLICK) for _ in range(rounds))
            board.ratio(f"{label}: {action}, against a tenth of a second", seconds, CLICK_SECONDS, at_most=1)
            times.append(seconds)
    return max(times)


def house_rule_edits(board, browser, served, text, unit, option, click):
    """Each key changes the price of an option that the army has."""
    rules = f'variant "Dear" of "{OLD_WORLD_BOOK}"\nno exceptions\namend {option}\n  cost 1 points'
    (served.folder / "dear.orbat").write_text(rules, "utf-8")
    text = text.replace("Points:", "House rules: dear\nPoints:").replace(unit, f"{unit}: {option}", 1)
    (served.folder / "timed.roster").write_text(text, "utf-8")
    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        page = context.new_page()
        page.goto(served.url)
        page.get_by_role("button", name="timed.roster").click()
        page.get_by_role("button", name="Rules", exact=True).click()
        page.get_by_label("File", exact=True).select_option("dear.orbat")
        page.get_by_role("region", name="Differences").wait_for()
        for key in ("Control+End", *["ArrowLeft"] * len(" points")):
            page.get_by_label("Rules text").press(key)
        judged, compared = map(
            statistics.median, zip(*(page.evaluate(_KEY) for _ in range(KEYS)), strict=True)
        )
    board.ratio(
        "Old World: the verdict after an edit to a house rule, against a click", judged, click, at_most=3
    )
    board.ratio("Old World: its differences, against a click", compared, click, at_most=10)


def clicked_army(folder, book):
    """Units from every category in turn, until it comes to 2000 points."""
    ask = RouteCaller(folder)
    reply = ask("build", text=f"Rulebook: {book}\nPoints: 2000\n")

    def take(at, choice):
        return ask("build", text=reply["text"], edits=[{"do": "take", "at": at, "name": choice["name"]}])

    groups = [group["choices"] for group in reply["army"]["catalogue"]["groups"] if len(group["choices"]) > 4]
    for choice in (choice for row in zip(*groups, strict=False) for choice in row):
        if reply["report"]["costs"].get("points", 0) < 2000:
            reply = take(reply["army"]["catalogue"]["at"], choice)
    return reply["text"]


def main(folder):
    board = Scoreboard()
    state = (CHECKOUT / "rulebooks/nippon/rosters/spring-muster.roster").read_text("utf-8")
    games = [("Nippon", "nippon", state, "Daimyo", "Pistol")]
    if (data := SHARED / "battlescribe/old-world.zip").is_file():
        run([*ORBAT, "import", data, "-o", folder / "old-world"])
        book = OLD_WORLD_BOOK
        games.append(
            (
                "Old World",
                folder / f"{book}.orbat",
                clicked_army(folder, book),
                "Captain of the Empire",
                "Pistol",
            )
        )
    else:
        print("Leaving out the imported book: ../shared is absent.")
    with RunningServer(folder) as served:
        for label, book, text, *_ in games:
            through_the_api(board, served, label, orbat.load(book), text)
            if label == "Old World":
                beside_a_review(board, served, book.relative_to(folder).as_posix(), text)
        with chromium() as browser:
            for label, _, text, unit, option in games:
                click = clicks(board, browser, served, label, text, unit, option)
                if label == "Old World":
                    house_rule_edits(board, browser, served, text, unit, option, click)
    return board.status


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
