"""Inputs at and past each limit, and a way to check them with little memory."""

import resource
import subprocess
import sys
from typing import NamedTuple

_GIGABYTE = 1_000_000_000
_BOOK = 'rulebook "Big"\ncategory Troops\nunit Levy in Troops\n  cost 1 point\n'
_NIPPON = "Rulebook: nippon\nPoints: 2000\nDaimyo\n"
_LEVY = "Rulebook: book\nPoints: 100\nLevy\n"


class Case(NamedTuple):
    """`files()` returns the texts by file name. The check must end with `status` and print `words`."""

    files: object
    status: int
    words: str


def _roster(text, status, words):
    return Case(lambda: {"army.roster": _NIPPON + text()}, status, words)


def _book(text, status, words, roster=_LEVY):
    return Case(lambda: {"army.roster": roster, "book.orbat": _BOOK + text()}, status, words)


def _doubling(first, step, rule, times=40):
    steps = "".join(f"define D{n}{step.format(last=f'D{n - 1}')}\n" for n in range(1, times + 1))
    return f"define D0{first}\n{steps}{rule.format(last=f'D{times}')}\n"


def _boxes(depth):
    return _LEVY + "".join(f"{' ' * level}Box\n" for level in range(1, depth))


def _uses(depth):
    chain = {f"f{n}.orbat": f'use "f{n + 1}"\n' for n in range(1, depth)} | {f"f{depth}.orbat": "kind Last\n"}
    return {"army.roster": _LEVY, "book.orbat": _BOOK + 'use "f1"\n'} | chain


def _blocks(depth):
    return "".join(f"{' ' * (2 + level)}may take Box\n" for level in range(depth)) + "item Box\n"


def _has_chain(length):
    items = "".join(
        f"item A{n}\n  has A{n + 1}, B{n + 1}\nitem B{n}\n  has A{n + 1}, B{n + 1}\n" for n in range(length)
    )
    return f"  has A0\n{items}item A{length}\nitem B{length}\n"


_BOXES = "  may take Box\nitem Box\n  may take Box\n"
_EACHES = (
    'rule "All": '
    + "".join(f"each x{n} in Levy in army: " for n in range(8))
    + " + ".join(f"count of x{n}" for n in range(8))
    + " ≥ 1\n"
)

CASES = {
    "999999999 Cannon": _roster(lambda: "999999999 Cannon\n", 2, "50,000 picks"),
    "50,001 picks": _roster(lambda: "50001 Cannon\n", 2, "50,000 picks"),
    "49,000 picks": _roster(lambda: "49000 Cannon\n", 1, "War Machines cost 4655000 points"),
    "49,000 lines": _roster(lambda: "Cannon\n" * 49_000, 1, "War Machines cost 4655000 points"),
    "a unit of 12 digits": _roster(lambda: "999999999999 Ashigaru\n", 1, "4999999999995"),
    "a count of 13 digits": _roster(lambda: "1000000000000 Ashigaru\n", 2, "12 digits"),
    "a count of 100,000 digits": _roster(lambda: "9" * 100_000 + " Cannon\n", 2, "12 digits"),
    "a limit of 100,000 digits": Case(
        lambda: {"army.roster": f"Rulebook: nippon\nPoints: {'9' * 100_000}\nDaimyo\n"}, 2, "Points must be"
    ),
    "a roster of 50 MB": _roster(lambda: "10 Samurai: Spear\n" * 2_800_000, 2, "limit of 1 MB"),
    "1 MB of units": _roster(lambda: "10 Samurai: Spear\n" * 55_000, 2, "50,000 picks"),
    "1 MB of comments": _roster(lambda: "# a note\n" * 110_000, 1, "Regiments cost 0 points"),
    "1 MB of unknown names": _roster(lambda: "".join(f"2 Canon{n}\n" for n in range(75_000)), 2, "Canon0"),
    "1 MB on one line": _roster(lambda: "10 Samurai: " + "Spear, " * 140_000, 2, "50,000 picks"),
    "1 MB of spaces in a line": _roster(lambda: "10 Samurai" + " " * 990_000 + "?\n", 2, "UNDECIDED"),
    "1 MB of one word": _roster(lambda: "10 " + "x" * 990_000, 2, "UNDECIDED"),
    "10,000 brackets in a roster": _roster(
        lambda: "10 Samurai: " + "Champion (" * 10_000 + "Fox Charm" + ")" * 10_000, 2, "64"
    ),
    "1 MB of house rules": Case(
        lambda: {"army.roster": "House rules: " + ",".join(f"h{n}" for n in range(130_000)) + "\n" + _NIPPON},
        2,
        "at most 64",
    ),
    "10,000 broken units": _roster(lambda: "1 Samurai: Spear, Halberd\n" * 10_000, 1, "more findings"),
    "picks 60 deep": _book(lambda: _BOXES, 0, "LEGAL", _boxes(60)),
    "picks 1,000 deep": _book(lambda: _BOXES, 2, "64", _boxes(1000)),
    "a rulebook of 21 MB": _book(lambda: "# a note\n" * 2_400_000, 2, "limit of 20 MB"),
    "19 MB of comments in a rulebook": _book(lambda: f"# {'a note ' * 14}\n" * 185_000, 0, "LEGAL"),
    "60 brackets in a rule": _book(lambda: f'rule "R": {"(" * 60}Levy{")" * 60} ≥ 1\n', 0, "LEGAL"),
    "10,000 brackets in a rule": _book(lambda: f'rule "R": {"(" * 10_000}Levy{")" * 10_000} ≥ 1\n', 2, "64"),
    "10,000 nots": _book(lambda: f'rule "R": {"not " * 10_000}Levy ≥ 1\n', 2, "deep"),
    "a sum of 10,000 terms": _book(lambda: f'rule "R": {"1 + " * 10_000}1 ≥ Levy\n', 0, "LEGAL"),
    "blocks 1,000 deep": _book(lambda: _blocks(1000), 2, "64"),
    "use 60 deep": Case(lambda: _uses(60), 0, "LEGAL"),
    "use 1,000 deep": Case(lambda: _uses(1000), 2, "64"),
    "a price of 13 digits": _book(lambda: "item Gem\n  cost 1000000000000 points\n", 2, "12 digits"),
    "40 doubling defines": _book(
        lambda: _doubling(": count of Levy", ": {last} + {last}", 'rule "R": {last} ≤ 1'), 1, str(2**40)
    ),
    "40 doubling defines at a pick": _book(
        lambda: _doubling(": models of this", ": {last} + {last}", 'amend Levy\n  rule "R": {last} ≤ 1'),
        1,
        str(2**40),
    ),
    "40 doubling conditions": _book(
        lambda: _doubling(": Levy ≥ 1", ": {last} and {last}", 'rule "R": {last}'), 0, "LEGAL"
    ),
    "40 doubling conditions, broken": _book(
        lambda: _doubling(": Levy ≥ 2", ": {last} and {last}", 'rule "R": {last}'), 1, "ILLEGAL"
    ),
    "40 doubling defines with an argument": _book(
        lambda: _doubling("(x): x + 1", "(x): {last}(x) + {last}(x + 1)", 'rule "R": {last}(1) ≥ Levy'),
        2,
        "75,000 parts",
    ),
    "1,000 rules that each use a large define": _book(
        lambda: (
            _doubling("(x): x + 1", "(x): {last}(x) + {last}(x + 1)", "", times=8)
            + "".join(f'rule "R{n}": D8({n}) ≥ Levy\n' for n in range(1000))
        ),
        2,
        "75,000",
    ),
    "40 squarings": _book(
        lambda: _doubling(": 3", ": {last} × {last}", 'rule "R": {last} ≥ Levy'), 2, "too large"
    ),
    "40 doubling has": _book(lambda: _has_chain(40), 2, "50,000 picks"),
    "8 nested eaches": _book(lambda: _EACHES, 2, "steps of work", _LEVY + "50 Levy\n"),
}


def write_files(case, folder):
    for name, text in case.files().items():
        (folder / name).write_text(text, encoding="utf-8")


def check_capped(folder, *flags, timeout):
    """`orbat check army.roster` with 1 GB of address space. Standard error is joined to the output."""
    return subprocess.run(
        [sys.executable, "-X", "utf8", "-m", "orbat", "check", "army.roster", *flags],
        cwd=folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (_GIGABYTE, _GIGABYTE)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=timeout,
        check=False,
    )
