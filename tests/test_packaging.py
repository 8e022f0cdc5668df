"""A wheel has all that the checkout has, and works far from it. `.ci/install-check` tries a git URL."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

from support.places import CHECKOUT

SHIPPED = {
    "interpreter/orbat": "orbat",
    "grammar": "orbat/grammar",
    "rulebooks": "orbat/rulebooks",
    "stdlib": "orbat/stdlib",
}
LITTER = ("__pycache__", "node_modules", ".*")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(*arguments):
    run(sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-index", "--disable-pip-version-check")


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """Building leaves files behind, and stale ones would hide what is missing."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in SHIPPED:
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns(*LITTER))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(copy):
    pip("wheel", copy, "--no-build-isolation", "--wheel-dir", copy / "dist")
    [path] = (copy / "dist").iterdir()
    return path


def is_read_by_the_program(folder, path):
    """Notes and the editor's files beside the grammar are used from the checkout."""
    if folder == "interpreter/orbat":
        return path.is_file()
    return path.suffix in (".lark", ".orbat", ".roster")


def test_the_wheel_holds_every_file_and_only_one_package(copy, wheel):
    wanted = {
        f"{inside}/{path.relative_to(copy / folder).as_posix()}"
        for folder, inside in SHIPPED.items()
        for path in (copy / folder).rglob("*")
        if is_read_by_the_program(folder, path)
    }
    with ZipFile(wheel) as archive:
        held = set(archive.namelist())
    assert {"orbat/api.py", "orbat/grammar/orbat.lark", "orbat/rulebooks/nippon/nippon.orbat"} <= wanted
    assert sorted(wanted - held) == []
    assert {name.split("/")[0] for name in held if ".dist-info/" not in name} == {"orbat"}


def test_installed_elsewhere_it_checks_a_roster_with_the_bundled_books(wheel, tmp_path):
    site = tmp_path / "site"
    pip("install", wheel, "--target", site, "--no-compile")
    (tmp_path / "army.roster").write_text(
        "Rulebook: nippon\nDaimyo\n20 Samurai\nDwarf Allies\n  Stone Thrower\n"
    )
    # With -S the libraries are found, but not the hook by which the checkout itself is installed.
    python = [sys.executable, "-S"]
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    there = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": path}}
    assert Path(run(*python, "-c", "import orbat; print(orbat.__file__)", **there).strip()).is_relative_to(
        site
    )
    command = [*python, site / "bin/orbat"] if os.name == "posix" else [*python, "-m", "orbat"]
    report = json.loads(run(*command, "check", "army.roster", "--points", "500", "--json", **there))
    assert (report["verdict"], report["costs"]) == ("legal", {"points": 111 + 190 + 80})
    assert "club-night" in run(*command, "list", **there)


def test_the_lock_file_has_every_dependency():
    def names(requirements):
        found = (each.split("[")[0].split(">")[0].split("=")[0].split("<")[0] for each in requirements)
        return {name.strip().casefold().replace("_", "-") for name in found}

    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = names(project["dependencies"]).union(*map(names, project["optional-dependencies"].values()))
    assert needed - names((CHECKOUT / "requirements.lock").read_text("utf-8").splitlines()) == {"orbat"}
