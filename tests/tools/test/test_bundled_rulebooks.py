"""The bundled rulebooks pass their own tests, and those tests would notice a wrong figure."""

import re
import shutil

import pytest

from orbat.compiler.syntax import tree
from orbat.tools.test.runner import Runner
from orbat.workspace.check_files import FileChecker
from orbat.workspace.lookup import Reference, bundled, find
from orbat.workspace.uncached_load import parse_source
from support.paths import CHECKOUT

RULEBOOKS = CHECKOUT / "rulebooks"
RECIPES = sorted((RULEBOOKS / "cookbook").glob("*.orbat"))


def written_tests(file):
    return [each for each in file.statements if isinstance(each, tree.Test)]


def test_all_pass(orbat_command):
    done = orbat_command("test", "rulebooks", cwd=CHECKOUT)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert re.search(r"^\d+ passed, 0 failed\n\Z", done.stdout, re.MULTILINE)


def test_every_bundled_book_and_variant_has_tests():
    files = {name: parse_source(find(Reference(name, None)).source) for name in bundled()}
    assert [name for name, each in files.items() if each.heading and not written_tests(each)] == []


@pytest.mark.parametrize("names", [RECIPES, ["nippon", "empire", "dwarfs"]], ids=["cookbook", "nippon"])
def test_every_rule_is_broken_by_some_test(names):
    runner = Runner()
    assert list(runner.run(map(str, names)))
    assert [rule.span.where for rule in runner.coverage.unbroken()] == []


def test_every_recipe_has_two_tests_and_says_why_an_army_is_illegal():
    assert len(RECIPES) >= 75
    for recipe in RECIPES:
        tests = written_tests(parse_source(find(Reference(str(recipe))).source))
        assert len(tests) >= 2, recipe.name
        for test in tests:
            words = {line.word for line in test.block}
            assert "illegal" not in words or words & {"broken", "message"}, test.span.where


@pytest.mark.parametrize(
    ("file", "right", "wrong"),
    [
        ("nippon/nippon.orbat", "cost 9.5 points", "cost 9 points"),
        ("nippon/nippon.orbat", "allies ≤ 25%", "allies ≤ 26%"),
        ("nippon/shared/troops.orbat", "unit ≥ 5 models", "unit ≥ 4 models"),
        ("nippon/shared/armoury.orbat", "| 35 ", "| 30 "),
        ("nippon/dwarfs.orbat", "cost 104 points", "cost 105 points"),
        ("cookbook/spending-window.orbat", "- 40 points", "- 41 points"),
        ("cookbook/spending-window.orbat", "- 40 points", "- 39 points"),
        ("cookbook/rising-surcharge.orbat", "rising(20 points", "rising(19 points"),
    ],
)
def test_an_altered_price_or_bound_fails(orbat_command, tmp_path, file, right, wrong):
    copy = shutil.copytree(RULEBOOKS, tmp_path / "rulebooks") / file
    text = copy.read_text("utf-8")
    assert text.count(right) == 1
    copy.write_text(text.replace(right, wrong), "utf-8")
    done = orbat_command("test", copy.parent.parent / "nippon" if copy.parent.name == "shared" else copy)
    assert done.returncode == 1
    assert "  actual  " in done.stdout


@pytest.mark.parametrize("name", ["border-patrol", "dragon-lord", "northern-watch", "spring-muster"])
def test_the_example_rosters_get_their_verdicts(name):
    outcome = FileChecker(None, None, None).check(str(RULEBOOKS / f"nippon/rosters/{name}.roster")).outcome
    # The Northern Watch is there to show what a broken rule looks like.
    assert [each.rule for each in outcome.findings] == (["Allies"] if name == "northern-watch" else [])
