"""The shape of the package: imports point one way, `orbat check` stays light, and no game is known."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from support.places import CHECKOUT

PACKAGE = CHECKOUT / "interpreter/orbat"
SOURCES = {path.relative_to(PACKAGE): ast.parse(path.read_bytes()) for path in sorted(PACKAGE.rglob("*.py"))}

# What each part of the core may import. Every other part is a front end.
CORE = {
    "common": set(),
    "syntax": {"common"},
    "model": {"common"},
    "resolve": {"common", "syntax", "model"},
    "loading": {"common", "syntax", "model", "resolve"},
    "engine": {"common", "model"},
    "roster": {"common", "model", "engine"},
    "checking": {"common", "model", "engine", "roster"},
}
HEAVY = {
    *("lark", "rich", "jinja2"),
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


@pytest.fixture(scope="module")
def uses():
    found = defaultdict(set)
    for path, tree in SOURCES.items():
        part = path.parts[0].removesuffix(".py")
        names = imports(tree, ".".join(["orbat", *path.parent.parts]))
        found[part] |= {name.split(".")[1] for name in names if name.startswith("orbat.")} - {part}
    return found


@pytest.mark.parametrize("part", CORE)
def test_the_core_imports_only_what_lies_beneath(uses, part):
    assert part in uses
    assert uses[part] <= CORE[part]


def test_no_parts_import_each_other_and_only_the_entry_point_imports_the_command_line(uses):
    TopologicalSorter(uses).prepare()
    assert [part for part, used in uses.items() if "cli" in used] == ["__main__"]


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
        (str(path), text)
        for path, tree in SOURCES.items()
        for text in prose_removed(tree)
        if game.search(text)
    ]
    assert named == []
