"""`orbat test`."""

import sys
from itertools import groupby

import click

from orbat.apps.cli.console import Console
from orbat.base.text import listed
from orbat.model.clauses import Rule
from orbat.tools.test.runner import Runner, TestResult


@click.command("test")
@click.argument("books", metavar="BOOK...", nargs=-1, required=True)
def test(books: tuple[str, ...]) -> None:
    """Run the `test` blocks in rulebooks, and name the rules that no test breaks.

    A BOOK is a rulebook, a variant, or a folder of them.

    The exit status is 0 if all pass, 1 if some fail or there are none, and 2 if a file does not load.

    \b
    Examples:
      orbat test my-army.orbat
      orbat test nippon club-night
      orbat test my-rulebooks/
    """
    runner, console, passed, failed = Runner(), Console(), 0, 0
    for result in runner.run(books):
        if result.mismatches:
            failed += 1
            _print_failure(result, console)
        else:
            passed += 1
    for problem in runner.problems:
        Console(sys.stderr).lines(f"{problem}\n")
    _print_unbroken(runner.coverage.unbroken(), console)
    status = 1 if failed or not passed else 0
    if not runner.all_loaded:
        status = 2
        console.line(("Some files did not load, so the tests that need them were not run.", "bad"))
    elif not passed + failed:
        console.line(
            ('There are no tests. Add a block `test "name"` with a roster and `expect legal`.', "bad")
        )
    console.line((f"{passed} passed, {failed} failed", "bad" if status else "good"))
    sys.exit(status)


def _print_failure(result: TestResult, console: Console) -> None:
    console.line(f"{result.span.where}: ", ("failed: ", "bad"), (result.name, "bold"))
    for mismatch in result.mismatches:
        console.line(f"  expected  {mismatch.expected}", (f"  (line {mismatch.span.line})", "dim"))
        console.line(f"  actual    {mismatch.actual}")
    for finding in result.findings:
        if finding.code not in ("no-limit", "rulebook"):
            line = f"line {finding.line}: " if finding.line else ""
            rule = f'"{finding.rule}": ' if finding.rule else ""
            console.line(f"  {finding.severity:<8}  {line}{rule}{finding.message}")
    console.line()


def _print_unbroken(rules: list[Rule], console: Console) -> None:
    if rules:
        console.line(("No test breaks these rules:", "doubt"))
        for name, in_file in groupby(rules, lambda rule: rule.span.source.name):
            console.line(f"  {name}: ", listed(f'"{rule.name}" (line {rule.span.line})' for rule in in_file))
        console.line()
