"""Runs a command of this checkout, setting up what it needs first. It needs only Python 3.11 or later.

python3 interpreter/run.py orbat check ROSTER
python3 interpreter/run.py pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
ENVIRONMENT = CHECKOUT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
MAY_BE_DOCUMENTS = (".docx", ".htm", ".html", ".odt", ".pdf", ".rtf", ".zip")


def set_up(extras: str) -> None:
    """Installs the locked versions into .venv, unless that is done already."""
    lock = CHECKOUT / "requirements.lock"
    recipe = hashlib.sha256(lock.read_bytes() + (CHECKOUT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.is_file() and stamp.read_text("utf-8") == recipe:
        return
    print("Setting up .venv, which is needed only once.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call(
        [*pip, "--constraint", str(lock), "--editable", f"{CHECKOUT}{extras}"], stdout=sys.stderr
    ):
        sys.exit("The set-up failed. It needs to reach the Python package index.")
    stamp.write_text(recipe, "utf-8")


def main(command: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Orbat needs Python 3.11 or later.")
    if not command:
        sys.exit(__doc__)
    if command[:2] == ["orbat", "check"]:
        needs_readers = any(
            each.lower().endswith(MAY_BE_DOCUMENTS) or os.path.isdir(each) for each in command[2:]
        )
        set_up("[documents]" if needs_readers else "")
    else:
        set_up("[all]" if command[0] == "orbat" else "[all,dev]")
    path = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    return subprocess.call([str(PROGRAMS / command[0]), *command[1:]], env={**os.environ, "PATH": path})


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
