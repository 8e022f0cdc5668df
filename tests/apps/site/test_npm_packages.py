"""The locked npm packages, from a local server in the registry's place."""

import base64
import hashlib
import io
import shutil
import tarfile

import pytest

from orbat.apps.site.npm_packages import Package, fetched, folder_of
from orbat.base.progress import unwatched
from orbat.formats.text import UnreadableError

FILES = {"package.json": b'{"version": "1.0.0"}', "build/used.js": b"used", "large.wasm": b"unused"}
ADDRESS = "/npm/tiny/-/tiny-1.0.0.tgz"


def archive_of(files):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


ARCHIVE = archive_of(FILES)
TINY = Package(
    "tiny", "1.0.0", base64.b64encode(hashlib.sha512(ARCHIVE).digest()).decode(), ("build/used.js",)
)


@pytest.fixture
def no_setting(monkeypatch):
    for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=["npm_config_registry", "NPM_CONFIG_REGISTRY"])
def registry(github, no_setting, monkeypatch, request):
    monkeypatch.setenv(request.param, f"{github.url}/npm/")
    github.pages[ADDRESS] = 200, {}, ARCHIVE
    return github


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
def test_npm_says_where_the_registry_is(github, no_setting, monkeypatch, tmp_path):
    (tmp_path / "npmrc").write_text(f"registry={github.url}/npm/\nupdate-notifier=false\n")
    monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "npmrc"))
    github.pages[ADDRESS] = 200, {}, ARCHIVE
    assert (fetched(TINY, tmp_path) / "build/used.js").read_bytes() == b"used"


def test_without_npm_the_message_says_what_to_install(github, no_setting, monkeypatch, tmp_path):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(UnreadableError, match=r"tiny 1\.0\.0, and npm is not installed"):
        fetched(TINY, tmp_path)


def test_it_is_fetched_once_and_only_the_used_files_are_kept(registry, tmp_path):
    steps = []
    folder = fetched(TINY, tmp_path, steps.append)
    assert {path.name: path.read_bytes() for path in folder.rglob("*.*")} == {"used.js": b"used"}
    assert steps[0] == ("Downloading tiny", len(ARCHIVE), len(ARCHIVE), True)
    assert fetched(TINY, tmp_path) == folder
    assert registry.requests == [ADDRESS]
    (folder / "build/used.js").unlink()
    assert (fetched(TINY, tmp_path) / "build/used.js").exists()


@pytest.mark.parametrize(
    ("reply", "said"),
    [((200, {}, archive_of({"build/used.js": b"other"})), "checksum"), ((404, {}, b""), "tiny 1.0.0 .* 404")],
)
def test_a_bad_download_leaves_nothing(registry, tmp_path, reply, said):
    registry.pages[ADDRESS] = reply
    with pytest.raises(UnreadableError, match=said):
        fetched(TINY, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_given_folder_must_be_that_package_at_that_version(github, tmp_path):
    with pytest.raises(UnreadableError, match=r"lacks build/used\.js"):
        folder_of(TINY, tmp_path, unwatched)
    (tmp_path / "build").mkdir()
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    assert folder_of(TINY, tmp_path, unwatched) == tmp_path
    (tmp_path / "package.json").write_text('{"version": "2.0.0"}')
    with pytest.raises(UnreadableError, match=r"version 2\.0\.0, but tiny 1\.0\.0"):
        folder_of(TINY, tmp_path, unwatched)
