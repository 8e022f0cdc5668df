"""`orbat site`: what it says, and what it does to the folder that it writes."""

import gzip
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from orbat.apps.site import npm_packages
from support import marches
from support.paths import CHECKOUT
from support.sites import PACKAGES


@pytest.mark.parametrize(
    ("out", "said"),
    [("own", "other files"), ("own/index.html", "not a folder"), ("club", "publishing"), (".", "publishing")],
)
def test_a_folder_that_is_no_site_is_left_alone(orbat_command, github, tmp_path, out, said):
    for name in ("club", "own"):
        (tmp_path / name).mkdir()
    (tmp_path / "own/index.html").write_text("Our home page")
    done = orbat_command("site", "club", "-o", out)
    assert (done.returncode, said in done.stderr) == (2, True)
    assert (tmp_path / "own/index.html").read_text() == "Our home page"


def test_a_broken_pack_is_refused_before_anything_is_fetched_or_written(orbat_command, github, tmp_path):
    (tmp_path / "ours.orbat").write_text('variant "Ours" of "nippon"\nban Nobody\n')
    done = orbat_command("site", "-o", "public")
    assert (done.returncode, done.stderr[:13]) == (2, "ours.orbat:2:")
    assert not (tmp_path / "public").exists()


def everything_in(site):
    contents = (path.read_bytes() for path in site.rglob("*") if path.is_file())
    return b"".join(gzip.decompress(each) if each.startswith(b"\x1f\x8b") else each for each in contents)


@pytest.mark.slow
def test_a_site_is_written_and_written_again(orbat_command, tmp_path, monkeypatch):
    monkeypatch.setattr(npm_packages, "cache_folder", lambda: PACKAGES)
    # The path of the folder in which the books are compiled is private too.
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    marches.import_release(tmp_path / "marches")
    (tmp_path / "ours.orbat").write_text('variant "Ours" of "marches"\nban Cannon\n')
    (tmp_path / "mine.roster").write_text("Army: A secret plan\nLord\n")
    site, command = tmp_path / "public", ["site", "-o", "public", "--no-solver"]
    done = orbat_command(*command)
    assert done.returncode == 0, done.stderr
    for line in ("House rules: ours.orbat", "(2 rulebooks)", "Players' lists: mine.roster", "Wrote “Ours”"):
        assert line in done.stdout
    published = everything_in(site)
    assert b"ban Cannon" in published
    assert next((CHECKOUT / "rulebooks").rglob("*.roster")).read_bytes() not in published
    for private in ("A secret plan", tmp_path, CHECKOUT, Path.home() / ".cache", Path(os.__file__).parent):
        assert str(private).encode() not in published

    (site / "CNAME").write_text("kept")
    earlier = set(site.glob("assets/*"))
    (tmp_path / "ours.orbat").write_text('variant "Ours" of "marches"\nban Guard\n')
    monkeypatch.setattr(shutil, "which", lambda _: None)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    done = orbat_command(*command, "--with", "ours", "--points", "500")
    assert "Sites: public/" in done.stdout
    assert "Every army is checked with Ours and 500 points." in done.stdout
    assert "Node.js is not installed" in done.stderr
    assert b"ban Cannon" not in everything_in(site)
    assert earlier - set(site.glob("assets/*"))
    assert (site / "CNAME").read_text() == "kept"


@pytest.mark.slow
def test_a_damaged_imported_book_is_refused_by_its_own_name(orbat_command, tmp_path, monkeypatch):
    monkeypatch.setattr(npm_packages, "cache_folder", lambda: PACKAGES)
    marches.import_release(tmp_path / "marches")
    with (tmp_path / "marches/south.orbat").open("a") as file:
        file.write("unit Ogre in Nowhere\n")
    done = orbat_command("site", "-o", "public", "--no-solver")
    assert (done.returncode, done.stderr.partition(":")[0]) == (2, "marches/south.orbat")
    assert not (tmp_path / "public").exists()
