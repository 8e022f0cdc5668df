"""The shape of the package: `orbat check` stays light, and no game is known."""

import ast
import re

import pytest

from support.paths import CHECKOUT

PACKAGE = CHECKOUT / "interpreter/orbat"

HEAVY = {
    *("lark", "rich", "jinja2", "httpx"),
    *("typst", "pygls", "lsprotocol", "starlette", "uvicorn", "ortools", "numpy", "openpyxl"),
    *("cssselect2", "docx", "lxml", "odfdo", "pdfminer", "striprtf", "tinycss2"),
}


def imports(tree, package="orbat"):
    """Every imported name in full, also those inside functions."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package.rsplit(".", node.level - 1)[0] if node.level else None
            yield from (".".join(filter(None, (base, node.module, alias.name))) for alias in node.names)


def test_the_plain_nippon_rules_share_no_code_with_the_interpreter():
    tree = ast.parse((CHECKOUT / "tests/support/nippon_rules.py").read_bytes())
    assert {name.split(".")[0] for name in imports(tree)} <= {"collections", "dataclasses", "fractions"}


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_repeated_check_imports_nothing_heavy(orbat_command, flags):
    command = ["check", CHECKOUT / "rulebooks/nippon/rosters/spring-muster.roster", *flags]
    orbat_command(*command)
    done = orbat_command(*command, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"(?m)^import time:.*\| +([\w.]+)$", done.stderr))
    assert done.returncode == 0
    assert "orbat.check.checker" in imported
    assert not {name.split(".")[0] for name in imported} & HEAVY
    assert "importlib.metadata" not in imported


def test_only_the_fetching_of_games_can_use_the_network():
    clients = ("httpx", "httpcore", "requests", "urllib3", "urllib.request", "http.client")
    users = {
        path.parent.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        if any(name.startswith(clients) for name in imports(ast.parse(path.read_bytes())))
    }
    assert users == {"exchange/importing/published"}


def prose_removed(tree):
    """The words of the code. A docstring may give a bundled book as its example, as `--help` does."""
    prose = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if not (isinstance(node, ast.Constant) and node in prose):
            yield from (value for _, value in ast.iter_fields(node) if isinstance(value, str))


def test_no_code_names_a_game():
    games = {path.parent.name for path in CHECKOUT.glob("rulebooks/*/*.orbat")} - {"cookbook"}
    assert "nippon" in games
    words = [*games, "empire", "dwarf", "daimyo", "samurai", "ashigaru", "champion", "musician", "warhammer"]
    game = re.compile(rf"(?<![a-z])({'|'.join(map(re.escape, words))})", re.IGNORECASE)
    named = [
        (str(path.relative_to(PACKAGE)), text)
        for path in sorted(PACKAGE.rglob("*.py"))
        for text in prose_removed(ast.parse(path.read_bytes()))
        if game.search(text)
    ]
    assert named == []
