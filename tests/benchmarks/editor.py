"""How soon `orbat lsp` answers an edit: from sending it over stdio until its diagnostics have been read."""

import gc
import json
import subprocess
import sys
from itertools import count
from pathlib import Path
from statistics import median

from harness import ORBAT, Scoreboard, in_turns

import orbat
from orbat.workspace.lookup import Reference
from orbat.workspace.uncached_load import RulebookReader

NIPPON = Path(__file__).resolve().parents[2] / "rulebooks/nippon"


class Editor:
    """A bare client, so that the time is the server's."""

    def __init__(self, server):
        self._server, self._versions = server, count(1)
        self._send("initialize", {"capabilities": {}}, id=0)
        self._read()
        self._send("initialized", {})

    def typing_in(self, path, old, *news):
        """A job that writes each of `news` in turn in the place of `old`, and gives the diagnostics."""
        uri, text = path.as_uri(), path.read_text("utf-8")
        assert old in text
        opened = {"uri": uri, "languageId": path.suffix[1:], "version": 0, "text": text}
        self._send("textDocument/didOpen", {"textDocument": opened})
        assert self._read()["params"]["diagnostics"] == []

        def edit():
            version = next(self._versions)
            change = {"text": text.replace(old, news[version % len(news)])}
            edited = {"uri": uri, "version": version}
            self._send("textDocument/didChange", {"textDocument": edited, "contentChanges": [change]})
            answer = self._read()["params"]
            assert (answer["uri"], answer["version"]) == (uri, version)
            return answer["diagnostics"]

        return edit

    def _send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._server.stdin.flush()

    def _read(self):
        headers = dict(line.split(b":") for line in iter(self._server.stdout.readline, b"\r\n"))
        return json.loads(self._server.stdout.read(int(headers[b"Content-Length"])))


def measure(board, label, path, edits, code, baseline, at_most, rounds, keeps):
    with subprocess.Popen([*ORBAT, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        edit = Editor(server).typing_in(path, *edits)
        assert [each["code"] for each in edit()] == [code] * bool(code)
        # The last turn clears what the baseline left, which would otherwise be swept on the edit's time.
        edited, usual, _ = in_turns(edit, baseline, lambda: gc.collect(1), rounds=rounds, keep=list)
        for keep in keeps:
            board.ratio(f"{label}, {keep.__name__}", keep(edited), keep(usual), at_most=at_most)


def main():
    board, book, roster = Scoreboard(), NIPPON / "nippon.orbat", NIPPON / "rosters/spring-muster.roster"
    nippon, text = orbat.load("nippon"), roster.read_text("utf-8")
    gc.disable()

    def load():
        """As the loader does it, with no collector, less the time that it takes to fill the cache."""
        assert RulebookReader().resolve([Reference(str(book))]).ruleset

    def check():
        assert nippon.check(text).verdict == "legal"

    for label, edits, code in (
        ("an edit to the book", ("cost 111 points", "cost 112 points", "cost 113 points"), None),
        ("a half-written line in the book", ("cost 111 points", "cost 11 +", "cost 111 +"), "syntax"),
    ):
        measure(board, f"{label} against an uncached load", book, edits, code, load, 1, 40, (min, median))
    for label, edits, code in (
        ("an edit to a roster", ("24 Ashigaru", "22 Ashigaru", "23 Ashigaru"), None),
        ("a half-written name in a roster", ("Shuriken", "Shurik", "Shurike"), "unknown-name"),
    ):
        # On a busy machine, the median of so short a wait would time the scheduler.
        measure(board, f"{label} against one check", roster, edits, code, check, 5, 400, (min,))
    return board.status


if __name__ == "__main__":
    sys.exit(main())
