"""`orbat test` as an author meets it."""

from textwrap import dedent

import pytest

from orbat.apps.cli.test import test as command

BOOK = """\
rulebook "Marches"
category Troops
rule "Small army": army ≤ 2 units
  say "Two units are plenty."
advice "Brave": Levy ≥ 1
unit Levy in Troops
  cost 4 points per model
  rule "Unit size": unit ≥ 5 models
unit Scout in Troops
  cost 10 points
"""
CHEAP = 'variant "Cheap" of "book"\namend Levy\n  cost 3 points per model\n'


def block(*lines, name="t"):
    return f'test "{name}"\n' + "".join(f"  {line}\n" for line in lines)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Writes the files, tests those named, and gives the exit status and all that was printed."""
    monkeypatch.chdir(tmp_path)

    def run(*names, **files):
        for name, text in files.items():
            path = tmp_path / f"{name.replace('__', '/')}.orbat"
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8")
        with pytest.raises(SystemExit) as stop:
            command(list(names))
        printed = capsys.readouterr()
        return stop.value.code, printed.err + printed.out

    return run


@pytest.mark.parametrize(
    "lines",
    [
        ["5 Levy", "expect legal", "expect 20 points", "expect models of Levy = 5"],
        ["4 Levy", "expect illegal", "expect 16 points"],
        ["5 Levvy", "expect undecided", 'expect message "did you mean levy"'],
        ["4 Levy", "2 Scout", 'expect broken "unit size", "Small army"'],
        ["Scout", "expect legal", 'expect broken "Brave"'],
        ["3 Scout", 'expect message "Two units are plenty", "1 over"'],
        ["4 Levy", 'expect message "unit ≥ 5 models"'],
        ["Points: 19", "5 Levy", "expect illegal"],
    ],
)
def test_what_is_expected_passes(run, lines):
    status, printed = run("book", book=BOOK + block(*lines))
    assert (status, printed.splitlines()[-1]) == (0, "1 passed, 0 failed")


@pytest.mark.parametrize(
    ("lines", "actual"),
    [
        (["4 Levy", "expect legal"], "illegal"),
        (["5 Levy", "expect illegal"], "legal"),
        (["5 Levy", "expect undecided"], "legal"),
        (["5 Levvy", "expect illegal"], "undecided"),
        (["5 Levy", "expect 21 points"], "20 points"),
        (["5 Levy", "expect models of Levy = 6"], "The army has 5 models of Levy"),
        (["5 Levy", "expect 1 / count of Scout = 1"], "it cannot be worked out"),
        (["5 Levy", 'expect broken "Unit size"'], "no rule is broken"),
        (["5 Levy", 'expect broken ""'], "no rule is broken"),
        (["4 Levy", 'expect broken "Unit size", "Small army"'], 'broken "Unit size"'),
        (["3 Scout", 'expect broken "Small army"'], 'broken "Small army", "Brave"'),
        (["4 Levy", 'expect message "1 short", "banana"'], 'no message says "banana"'),
        (["4 Levy", 'expect message "unit ≥ 5"'], 'no message says "unit ≥ 5"'),
        (["4 Levy", 'expect message ""'], 'no message says ""'),
        (["5 Levy", "Scoot", "expect 20 points"], "undecided"),
        (["5 Levvy", 'expect message "Levy"'], "undecided"),
        (["expect undecided", "expect 0 points"], "the roster has no price"),
    ],
)
def test_what_is_not_expected_fails_and_says_what_happened(run, lines, actual):
    status, printed = run("book", book=BOOK + block(*lines))
    assert (status, printed.splitlines()[-1]) == (1, "0 passed, 1 failed")
    assert f"  actual    {actual}" in printed


def test_a_failure_gives_lines_of_the_file_and_unbroken_rules_are_named(orbat_command, tmp_path):
    tests = block("Points: 100", "4 Levy", "expect legal", name="Four") + block("5 Levy", "expect legal")
    (tmp_path / "book.orbat").write_text(BOOK + tests, "utf-8")
    done = orbat_command("test", "book.orbat")
    assert done.returncode == 1
    assert done.stdout == dedent("""\
        book.orbat:11: failed: Four
          expected  legal  (line 14)
          actual    illegal
          error     line 13: "Unit size": Levy has 4 models; at least 5 are needed. That is 1 short.

        No test breaks these rules:
          book.orbat: "Small army" (line 3) and "Brave" (line 5)

        1 passed, 1 failed
        """)


def test_no_tests_is_no_pass(run):
    status, printed = run("book", book=BOOK)
    assert status == 1
    assert "There are no tests" in printed


def test_house_rules_are_found_beside_the_file(run):
    tests = block("House rules: cheap", "5 Levy", "expect 15 points") + block("5 Levy", "expect 20 points")
    status, printed = run("club/book", club__book=BOOK + tests, club__cheap=CHEAP)
    assert (status, printed.splitlines()[-1]) == (0, "2 passed, 0 failed")


def test_a_variant_is_laid_first_unless_its_test_places_it(run):
    tests = (
        block("5 Levy", "expect 15 points")
        + block("House rules: dear", "5 Levy", "expect 45 points")
        + block("House rules: dear, cheap", "5 Levy", "expect 15 points")
    )
    dear = CHEAP.replace("3 points", "9 points")
    status, printed = run(
        "cheap", book=BOOK + block("Scout", "expect 1 point"), cheap=CHEAP + tests, dear=dear
    )
    assert (status, printed) == (0, "3 passed, 0 failed\n")


def test_a_variant_of_a_variant_finds_its_book(run):
    more = 'variant "More" of "cheap"\nban Scout\n' + block("5 Levy", "expect 15 points")
    assert run("more", book=BOOK, cheap=CHEAP, more=more) == (0, "1 passed, 0 failed\n")


@pytest.mark.parametrize("heading", ['variant "Pack"', 'variant "Pack" of "book", "other"'])
def test_a_pack_for_several_books_needs_each_test_to_name_one(run, heading):
    pack = f'{heading}\nrule "Tiny": army ≤ 20 points\n'
    pack += block("Rulebook: other", "6 Levy", 'expect broken "Tiny"') + block("5 Levy", "expect legal")
    status, printed = run("pack", book=BOOK, other=BOOK, pack=pack)
    assert (status, printed.splitlines()[-1]) == (1, "1 passed, 1 failed")
    assert "expected  a `Rulebook: NAME` line" in printed


def test_a_library_is_tested_through_a_book_that_uses_it(run):
    library = "item Torch\n  cost 3 points\n"
    library += block("Rulebook: book", "Scout: Torch", "expect 13 points")
    library += block("Rulebook: other", "Scout", "expect 10 points")
    library += block("Scout", "expect 10 points")
    status, printed = run("kit", kit=library, book=BOOK + '  may take Torch\nuse "kit"\n', other=BOOK)
    assert (status, printed.splitlines()[-1]) == (1, "1 passed, 2 failed")
    assert "other does not" in printed
    assert "this file is a library" in printed


def test_a_folder_is_every_file_under_it_and_each_is_run_once(run):
    passing = BOOK + block("5 Levy", "expect legal")
    files = {"std__book": passing, "std__cheap": CHEAP + block("5 Levy", "expect 15 points"), "top": passing}
    status, printed = run("std", ".", "top.orbat", **files)
    assert (status, printed.splitlines()[-1]) == (0, "3 passed, 0 failed")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('rulebook "B"\nrule "R": Nobody ≤ 1\n', "Nobody"),
        ("item Torch\n  costs 3\n", "bad.orbat:2"),
        ('variant "V" of "missing"\n', "bad.orbat:1"),
        ('variant "V" of "bad"\n', "circle"),
        ('variant "V" of "book", "other"\nban Nobody\n', "Nobody"),
        (BOOK + block("House rules: missing", "5 Levy", "expect legal"), "missing"),
        (BOOK + block("5 Levy"), "expects nothing"),
        ("", "empty"),
    ],
)
def test_a_file_that_does_not_load_is_reported_and_stops_no_other(run, text, cause):
    status, printed = run(".", bad=text, book=BOOK + block("5 Levy", "expect legal"), other=BOOK)
    assert status == 2
    assert cause in printed
    assert printed.splitlines()[-1].startswith("1 passed")


@pytest.mark.parametrize(("name", "cause"), [("nowhere", "no rulebook file"), (".", "no .orbat file")])
def test_nothing_to_test_is_a_wrong_call(run, name, cause):
    status, printed = run(name)
    assert status == 2
    assert cause in printed


def test_a_book_answers_for_its_libraries_and_offers_but_not_for_std(run):
    book = dedent("""\
        rulebook "B"
        use "std/shares"
        use "kit"
        unit Levy in Regiments
          may take Torch
            rule "In an offer": unit has Torch
        """)
    kit = 'item Torch\n  rule "In a library": parent has Torch\n'
    _, printed = run("book", book=book + block("Levy", "expect legal"), kit=kit)
    assert printed.splitlines()[1:3] == [
        '  book.orbat: "In an offer" (line 6)',
        '  kit.orbat: "In a library" (line 2)',
    ]
    assert "std/" not in printed


def test_breaking_a_replacement_does_not_cover_the_rule_it_replaced(run):
    big = 'variant "Big" of "book"\nreplace rule "Unit size": unit ≥ 9 models\n'
    _, printed = run(".", book=BOOK, big=big + block("5 Levy", 'expect broken "Unit size"'))
    assert '"Unit size" (line 8)' in printed
    assert "big.orbat" not in printed


def test_a_warning_from_loading_is_shown_and_fails_nothing(run):
    book = BOOK + "  may take Torch at 1 point\nitem Torch\n"
    dear = 'variant "Dear" of "book"\namend Torch\n  cost 5 points\n' + block("5 Levy", "expect legal")
    status, printed = run("dear", book=book + "amend Levy\n  may take Torch\n", dear=dear)
    assert status == 0
    assert printed.count("warning:") == 1


@pytest.mark.parametrize("rule", ["undecided", "undecided when army has Scout"])
def test_a_rule_that_is_not_written_yet_needs_no_test(run, rule):
    pack = f'variant "V" of "book"\nrule "Later": {rule}\n' + block("Scout", "expect undecided")
    assert run("pack", book=BOOK, pack=pack) == (0, "1 passed, 0 failed\n")
