"""The fixtures of the site's browser tests."""

import pytest
from playwright.sync_api import expect

from support.sites import TIMEOUT_MS, Host
from support.workbench import chromium


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=TIMEOUT_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def host(tmp_path_factory):
    with Host(tmp_path_factory.mktemp("host")) as host:
        yield host
