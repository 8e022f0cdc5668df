"""`requirements.lock` keeps up with `pyproject.toml`. The package itself is tried by `.ci/install-check`."""

import tomllib

from support.paths import CHECKOUT


def names(requirements):
    found = (each.split("[")[0].split(">")[0].split("=")[0].split("<")[0] for each in requirements)
    return {name.strip().casefold().replace("_", "-") for name in found}


def test_the_lock_file_has_every_dependency():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = names(project["dependencies"]).union(*map(names, project["optional-dependencies"].values()))
    assert needed - names((CHECKOUT / "requirements.lock").read_text("utf-8").splitlines()) == {"orbat"}
