"""Prints each roster's answer in the form that was asked for, and keeps the exit status."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from orbat.apps.cli.console import Console, abandon
from orbat.apps.cli.flags import STATUS
from orbat.apps.cli.report import print_report, print_verdict
from orbat.workspace.check_files import CheckedFile


class Answers:
    def __init__(self, as_json: bool, explain: bool) -> None:
        self.as_json = as_json
        self.explain = explain
        self.status = 0
        self._reports = 0
        self._errors_shown: set[int] = set()

    def note(self, checked: CheckedFile) -> None:
        """Counts its verdict, and shows a rulebook's mistakes the first time that they are met."""
        self.status = max(self.status, STATUS[checked.outcome.verdict])
        if checked.error and not self.as_json and (key := hash(str(checked.error))) not in self._errors_shown:
            self._errors_shown.add(key)
            with printing(sys.stderr) as console:
                console.lines(f"{checked.error}\n")

    def give(self, checked: CheckedFile) -> None:
        self.note(checked)
        with printing(sys.stdout) as console:
            if self.as_json:
                self._print_json(checked)
            else:
                self._print_report(checked, console)

    def _print_json(self, checked: CheckedFile) -> None:
        import json

        answer = checked.outcome.to_dict(checked.name)
        if self.explain:
            from orbat.check.explanation import explain

            answer["explanation"] = explain(checked.outcome).to_dict()
        print(json.dumps(answer))

    def _print_report(self, checked: CheckedFile, console: Console) -> None:
        if self._reports:
            console.line()
        self._reports += 1
        print_report(checked, console, verdict=False)
        if self.explain and checked.outcome.army:
            from orbat.apps.cli.workings import print_workings
            from orbat.check.explanation import explain

            print_workings(explain(checked.outcome), console)
        print_verdict(checked, console)


@contextmanager
def printing(stream: TextIO) -> Iterator[Console]:
    """If the reader goes away, as `head` does, the call goes on: its files and exit status stay true."""
    try:
        yield Console(stream)
        stream.flush()
    except OSError as error:
        if abandon(stream, error):
            sys.exit(2)
