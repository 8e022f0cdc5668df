"""The fixtures of the browser tests. Each file of them has one browser and one server."""

import shutil

import pytest
from playwright.sync_api import expect

from support.page import Player
from support.workbench import WATCH, RunningServer, chromium

TIMEOUT_MS = 30_000


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=TIMEOUT_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    with RunningServer(tmp_path_factory.mktemp("armies")) as running:
        yield running


@pytest.fixture
def folder(served):
    shutil.rmtree(served.folder)
    served.folder.mkdir()
    (served.folder / "watch.roster").write_text(WATCH, "utf-8")
    return served.folder


@pytest.fixture
def player(browser, served, folder):
    """No test may meet a script's error, a blocked resource, or a request to anywhere else."""
    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        context.set_default_timeout(TIMEOUT_MS)
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
        page.on("request", lambda asked: served.url[:-1] in asked.url or errors.append(asked.url))
        page.goto(served.url)
        yield Player(page)
        assert errors == []
