"""A published site in a phone-sized Chromium: a first visit, a return, a click, the download and memory."""

import gzip
import re
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from harness import ORBAT, Scoreboard, run
from web import CLICK, CLICKS, OLD_WORLD_BOOK, clicked_army

from support.paths import CHECKOUT, SHARED
from support.sites import PHONE, Host, runtime_folder
from support.workbench import RunningServer, chromium

ROUNDS = 5
READY = "Ready to work offline."
RUNTIME_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
)

_BARE_PAGE = """<script>
window.started = new Promise(done => {
  new Worker("bare.js", { type: "module" }).onmessage = () => done(performance.now() / 1000);
});
</script>"""
_BARE_WORKER = 'import { loadPyodide } from "./pyodide.mjs"; await loadPyodide(); postMessage(0);'
# From the start of the navigation until the frame that has a verdict and a total has been drawn.
_TIME_VERDICT = """window.judged = new Promise(done => {
  new MutationObserver(() => {
    if (document.querySelector(".score .total"))
      requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000)));
  }).observe(document, { subtree: true, childList: true });
})"""


def bare_start(browser, url):
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        page.goto(url)
        return page.evaluate("started")


def paste(page, url, text):
    page.goto(url)
    page.get_by_label("Paste a list").fill(text)
    page.get_by_role("button", name="Start", exact=True).click()


def first_visit_and_return(browser, url, text):
    """A new context has an empty cache and no storage."""
    with browser.new_context(**PHONE) as context:
        context.add_init_script(_TIME_VERDICT)
        page = context.new_page()
        paste(page, url, text)
        first = page.evaluate("judged")
        page.get_by_role("button", name="Save", exact=True).first.click()
        page.get_by_role("dialog").get_by_role("button", name="Save", exact=True).click()
        page.get_by_role("button", name="Saved", exact=True).wait_for()
        page.evaluate("navigator.serviceWorker.ready.then(() => {})")
        page.wait_for_timeout(1000)
        page.close()
        page = context.new_page()
        page.goto(url)
        return first, page.evaluate("judged")


def clicks(browser, urls, text, unit, option):
    """The time of a tick at each address, taken in turns. Each has a window, since a hidden tab is slowed."""
    with ExitStack() as contexts:
        boxes = []
        for url in urls:
            paste(page := contexts.enter_context(browser.new_context(**PHONE)).new_page(), url, text)
            page.get_by_role("listitem", name=unit, exact=True).first.locator(".title").click()
            boxes.append(page.get_by_role("checkbox", name=option).first)
        rounds = [[box.evaluate(CLICK) for box in boxes] for _ in range(CLICKS)]
        return map(statistics.median, zip(*rounds, strict=True))


def memory(board, browser, url, label, text):
    """The most that the tab holds, with its workers. The browser's own code is shared, and is not counted."""
    with browser.new_context(**PHONE) as context:
        paste(page := context.new_page(), url, text)
        processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
        tabs = [Path(f"/proc/{each['id']}/status") for each in processes if each["type"] == "renderer"]

        def peak_until(shown):
            peak, deadline = 0, time.monotonic() + 120
            while not peak or not shown.count():
                assert time.monotonic() < deadline
                page.wait_for_timeout(50)
                peak = max(peak, *(private_megabytes(tab.read_text()) for tab in tabs if tab.exists()))
            return peak

        ready = page.locator("body:has(.score .total) .notice").get_by_text(READY)
        board.megabytes(f"{label}: the tab, with an army open", peak_until(ready), at_most=400)
        page.get_by_role("button", name="Fix", exact=True).click()
        fixed = page.get_by_role("dialog").get_by_role("button", name="Make these changes")
        board.megabytes(f"{label}: the tab, during a Fix", peak_until(fixed), at_most=400)


def private_megabytes(status):
    return sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status))) * 1024 / 1e6


def first_download(board, browser, host, text):
    """All that the host sends until the site is ready to work offline, each file compressed with gzip."""
    earlier = len(host.downloads())
    with browser.new_context(**PHONE) as context:
        paste(page := context.new_page(), host.url, text)
        page.locator(".score .total").wait_for()
        page.get_by_role("button", name="Open", exact=True).click()
        page.get_by_role("dialog").get_by_text(READY).wait_for()
    sent = sum(compressed(host.out / (url or "index.html")) for url in host.downloads()[earlier:])
    runtime = sum(compressed(runtime_folder() / name) for name in RUNTIME_FILES)
    label = f"the first download, {sent / 1e6:.2f} MB, against the runtime's {runtime / 1e6:.2f} MB"
    board.count(f"Nippon: {label}", round(sent / runtime, 2), at_most=1.3)


def compressed(path):
    return len(gzip.compress(path.read_bytes()))


def measure(board, scratch, label, text, unit, option, at_most):
    club = scratch / label
    with Host(Path(tempfile.mkdtemp(dir=scratch))) as host, RunningServer(club) as served:
        host.publish(club, solver=True)
        bare = shutil.copytree(runtime_folder(), host.root / "bare")
        (bare / "index.html").write_text(_BARE_PAGE)
        (bare / "bare.js").write_text(_BARE_WORKER)
        bare_url = f"http://127.0.0.1:{host.port}/bare/"
        with chromium() as browser:
            rounds = [
                (bare_start(browser, bare_url), *first_visit_and_return(browser, host.url, text))
                for _ in range(ROUNDS)
            ]
            runtime, first, again = map(statistics.median, zip(*rounds, strict=True))
            board.ratio(f"{label}: the first verdict, against starting bare Pyodide", first, runtime, at_most)
            board.ratio(f"{label}: a returning player's army, against the same", again, runtime, at_most=0.2)
            if label == "Nippon":
                first_download(board, browser, host, text)
        with chromium() as browser:
            in_site, when_served = clicks(browser, [host.url, served.url], text, unit, option)
        board.ratio(f"{label}: a click, against the same with orbat serve", in_site, when_served, at_most=3)
        if label == "Old World":
            with chromium() as browser:
                memory(board, browser, host.url, label, text)


def main(scratch):
    board = Scoreboard()
    (scratch / "Nippon").mkdir()
    text = (CHECKOUT / "rulebooks/nippon/rosters/spring-muster.roster").read_text("utf-8")
    measure(board, scratch, "Nippon", text, "Daimyo", "Pistol", at_most=1.4)
    if (data := SHARED / "battlescribe/old-world.zip").is_file():
        run([*ORBAT, "import", data, "-o", scratch / "Old World/old-world"])
        text = clicked_army(scratch / "Old World", OLD_WORLD_BOOK)
        measure(board, scratch, "Old World", text, "Captain of the Empire", "Pistol", at_most=1.8)
    else:
        print("Leaving out the imported book: ../shared is absent.")
    return board.status


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder)))
