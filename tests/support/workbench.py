"""Ways to test the workbench: call its routes directly, run `orbat serve`, or open it in a browser."""

import base64
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import pytest

from orbat.apps.workbench.routes import Workbench
from support.commands import run_in_process
from support.paths import CHECKOUT

WATCH = (CHECKOUT / "rulebooks/nippon/rosters/northern-watch.roster").read_text("utf-8")
GENEROUS = 'variant "Generous" of "nippon"\nreplace rule "Allies": allies ≤ 40%\n'


class RouteCaller:
    """Calls a route without a server, asserts the HTTP status, and returns the reply."""

    def __init__(self, folder, **options):
        self.workbench = Workbench(folder, **options)

    def __call__(self, route, status=200, **fields):
        given, reply = self.workbench.answer(route, json.dumps(fields).encode())
        assert given == status, reply
        return json.loads(json.dumps(reply))


def sent(name, data):
    """A file as the page uploads it."""
    return {"name": name, "data": base64.b64encode(data).decode()}


def saved_roster(folder):
    """Imports a tiny game into the folder, and gives a `.rosz` of it: three scouts at 7 points."""
    data = folder / ".data"
    data.mkdir()
    (data / "game.gst").write_text(
        '<gameSystem id="g" name="Skirmish" revision="1"><costTypes><costType id="p" name="pts"/></costTypes>'
        '<forceEntries><forceEntry id="f" name="Patrol"/></forceEntries></gameSystem>'
    )
    (data / "rangers.cat").write_text(
        '<catalogue id="c" name="Rangers" revision="1" gameSystemId="g"><selectionEntries>'
        '<selectionEntry id="s" name="Scout" type="unit"><costs><cost name="pts" typeId="p" value="7"/>'
        "</costs></selectionEntry></selectionEntries></catalogue>"
    )
    done = run_in_process(["import", data, "-o", folder / "skirmish"], folder)
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(
            "night.ros",
            '<roster name="Night Patrol" gameSystemId="g"><forces><force entryId="f" catalogueId="c">'
            '<selections><selection entryId="s" name="Scout" number="3"/></selections>'
            "</force></forces></roster>",
        )
    return packed.getvalue()


class RunningServer:
    """`orbat serve` on a free port. It can be stopped, and started again on the same one."""

    def __init__(self, folder):
        self.folder, self.port = folder, 0

    def start(self):
        command = [sys.executable, "-m", "orbat", "serve", str(self.folder), "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        address = re.search(r"http://127\.0\.0\.1:(\d+)/", self.process.stdout.readline())
        assert address, self.process.stderr.read()
        self.url, self.port = address[0], int(address[1])
        return self

    def stop(self):
        """Stops the server as Ctrl-C does, and returns what it wrote to standard error."""
        self.process.send_signal(signal.SIGINT)
        try:
            return self.process.communicate(timeout=30)[1]
        finally:
            self.process.kill()

    __enter__ = start

    def __exit__(self, *error):
        assert "Traceback" not in (errors := self.stop()), errors


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        why = "the workbench's page is not tested: there is no `chromium` on PATH"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser
