"""Prints each roster's result for `orbat check`, as a report or as JSON, and keeps the exit status.

What only `--json` or `--explain` needs is imported where it is used, to keep a plain check quick.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from orbat.apps.cli.console import Console, abandon
from orbat.apps.cli.flags import EXIT_STATUS
from orbat.apps.cli.report import print_report, print_verdict
from orbat.workspace.check_files import CheckedFile


class CheckOutput:
    def __init__(self, as_json: bool, explain: bool) -> None:
        self.as_json = as_json
        self.explain = explain
        self.status = 0
        self._reports = 0
        self._errors_shown: set[str] = set()

    def count(self, checked: CheckedFile) -> None:
        """Counts the verdict without a report. A rulebook's errors are shown only the first time."""
        self.status = max(self.status, EXIT_STATUS[checked.outcome.verdict])
        if checked.error and not self.as_json and str(checked.error) not in self._errors_shown:
            self._errors_shown.add(str(checked.error))
            with printing(sys.stderr) as console:
                console.lines(f"{checked.error}\n")

    def report(self, checked: CheckedFile) -> None:
        self.count(checked)
        with printing(sys.stdout) as console:
            if self.as_json:
                self._print_json(checked)
            else:
                self._print_report(checked, console)

    def _print_json(self, checked: CheckedFile) -> None:
        import json

        answer = checked.outcome.to_dict(checked.name)
        if self.explain:
            from orbat.check.explain import explain

            answer["explanation"] = explain(checked.outcome).to_dict()
        print(json.dumps(answer))

    def _print_report(self, checked: CheckedFile, console: Console) -> None:
        if self._reports:
            console.line()
        self._reports += 1
        print_report(checked, console, verdict=False)
        if self.explain and checked.outcome.army:
            from orbat.apps.cli.explanation_report import print_explanation
            from orbat.check.explain import explain

            print_explanation(explain(checked.outcome), console)
        print_verdict(checked, console)


@contextmanager
def printing(stream: TextIO) -> Iterator[Console]:
    """If the pipe is closed, as by `head`, the command goes on, so that its files and status are right."""
    try:
        yield Console(stream)
        stream.flush()
    except OSError as error:
        if abandon(stream, error):
            sys.exit(2)
