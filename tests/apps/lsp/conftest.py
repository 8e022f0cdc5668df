"""One server for all the tests, as an editor keeps one, and a fresh folder for each."""

import shutil

import pytest_asyncio

from support.lsp_client import editing


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def _running(tmp_path_factory):
    async with editing(tmp_path_factory.mktemp("my armies é")) as editor:
        yield editor


@pytest_asyncio.fixture(loop_scope="session")
async def editor(_running):
    yield _running
    for uri in list(_running.texts):
        _running.close(uri)
    shutil.rmtree(_running.folder)
    _running.folder.mkdir()
