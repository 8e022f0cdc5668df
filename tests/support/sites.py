"""Writes a site, serves it from a sub-path as any static host would, and opens it as a phone would."""

import re
import subprocess
import sys
from contextlib import contextmanager

from orbat.apps.site.contents import Choices, select
from orbat.apps.site.npm_packages import RUNTIME, SOLVER, cache_folder, fetched
from orbat.apps.site.writing import write_site
from orbat.workspace.lookup import bundled
from support.page import Player

SUB_PATH = "clubs/north"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
TIMEOUT_MS = 90_000
# The user's own cache, since this runs before the tests are given theirs. So the packages are fetched once.
PACKAGES = cache_folder()


def runtime_folder():
    return fetched(RUNTIME, PACKAGES)


class Host:
    """`python -m http.server` on a folder, with the site at `out`. It can be stopped and started again."""

    def __init__(self, root):
        self.root, self.out, self.port = root, root / SUB_PATH, 0

    def publish(self, folder, solver=False, **choices):
        """Unless `choices` say otherwise, the site has every list in the folder, and every bundled book."""
        usual = {"title": "North club", "games": list(bundled()), "lists": list(folder.rglob("*.roster"))}
        contents = select(folder, Choices(**usual | choices)).contents
        return write_site(contents, runtime_folder(), fetched(SOLVER, PACKAGES) if solver else None, self.out)

    def start(self):
        command = [
            sys.executable,
            "-u",
            "-m",
            "http.server",
            str(self.port),
            "-b",
            "127.0.0.1",
            "-d",
            self.root,
        ]
        with (self.root / "requests.log").open("a") as log:
            self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        self.port = int(re.search(r"port (\d+)", self._process.stdout.readline())[1])
        self.url = f"http://127.0.0.1:{self.port}/{SUB_PATH}/"

    def downloads(self):
        """The site's URL of each file that has been sent, as often as it was."""
        return re.findall(rf'"GET /{SUB_PATH}/(\S*) \S+" 200', (self.root / "requests.log").read_text())

    def stop(self):
        self._process.terminate()
        self._process.communicate()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        if self._process.poll() is None:
            self.stop()


@contextmanager
def phone(browser, host, fragment="", **options):
    """A player who has opened the site. They may meet no script's error, and nothing may ask another host."""
    with browser.new_context(**PHONE | options) as context:
        context.set_default_timeout(TIMEOUT_MS)
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
        own = f"http://127.0.0.1:{host.port}"
        context.on("request", lambda asked: own in asked.url or errors.append(asked.url))
        page = context.new_page()
        page.goto(host.url + fragment)
        yield Player(page)
        assert errors == []
