"""The menus, the completions, lint and the army book agree with `check` on what may be taken.

Each seed makes a small book with bans and limits, and `check` judges every entry wherever it is offered.
"""

from random import Random

import pytest

from orbat.analysis.availability import Availability, available_options
from orbat.exchange.print.army_book import army_book
from support.books import broken, checker
from support.lint import codes, linted
from support.lsp_client import editing
from support.workbench import RouteCaller

pytestmark = pytest.mark.asyncio(loop_scope="session")

SEEDS = range(30)
UNITS, MOUNTS = ("Wolf", "Bear", "Levy", "Archer"), ("Horse", "Griffin")
CATEGORIES = ("Troops", "Beasts", "Machines")
BANNABLE = (*UNITS, *MOUNTS, *CATEGORIES, *CATEGORIES, "Wild")
# The lines above a new pick in each place, and its indentation there.
PLACES = {"army": ("", ""), "Lord": ("Lord\n", "  "), "Host": ("Host\n", "  ")}


def random_book(random):
    """Returns the book's text, and the entries that each place offers."""
    offered = {"army": UNITS, "Lord": (*MOUNTS, *random.sample(UNITS, 1)), "Host": random.sample(UNITS, 1)}
    lines = [
        'rulebook "Random"',
        f"category Heroes, Allies, {', '.join(CATEGORIES)}",
        "kind Wild",
        "setting Siege: no",
    ]
    for name in (*UNITS, *MOUNTS):
        kinds = random.choice(["", "", " is Wild", f" is {random.choice(CATEGORIES)}"])
        lines += [
            f"unit {name}{kinds} in {random.choice(CATEGORIES)}" if name in UNITS else f"model {name}{kinds}"
        ]
        lines += ["  cost 5 points"]
        if name in MOUNTS and random.random() < 0.5:
            lines += [f"  charged to {random.choice(CATEGORIES)}"]
        if random.random() < 0.1:
            lines += ["  limit 1 - 1"]
    lines += ["unit Lord in Heroes", "  cost 9 points", f"  may take any of {', '.join(offered['Lord'])}"]
    lines += ["force Host in Allies", f"  may take any number of {', '.join(offered['Host'])}"]
    lines += [f"ban {each}{random.choice(['', '', ' when Siege'])}" for each in random.sample(BANNABLE, 2)]
    return "\n".join(lines) + "\n", offered


def allowed_by_check(book, offered, siege):
    """The pairs of a place and an entry for which a roster with just that pick is legal."""
    check = checker(book).check
    allowed = set()
    for place, (above, indent) in PLACES.items():
        for name in offered[place]:
            faults = broken(check(f"Siege: {siege}\n{above}{indent}{name}\n"))
            assert set(faults) <= {"ban", "limit"}
            allowed |= set() if faults else {(place, name)}
    return allowed


def in_menus(folder, siege):
    ask, found = RouteCaller(folder), set()
    for place, (above, _) in PLACES.items():
        text = f"Rulebook: book\nSiege: {siege}\n{above}"
        army = ask("build", text=text, focus=[0] if above else [])["army"]
        groups = army["open"]["options"] if place == "Lord" else army["catalogue"]["groups"]
        found |= {(place, choice["name"]) for group in groups for choice in group["choices"]}
    return {(place, name) for place, name in found if name not in PLACES}


async def in_completions(editor, file):
    found = set()
    for place, (above, indent) in PLACES.items():
        await editor.write("army.roster", f"Rulebook: {file}\n{above}{indent}‸")
        found |= {(place, name) for name in await editor.completions() if name in (*UNITS, *MOUNTS)}
    return found


def impossible_for_lint(book):
    rules = "".join(f'rule "{name}": {name} ≥ 1\n' for name in (*UNITS, *MOUNTS))
    warnings = [each.message for each in linted(book + rules) if each.code == "empty-range"]
    return {name for name in (*UNITS, *MOUNTS) if any(f'keep "{name}"' in each for each in warnings)}


def forbidden_in_army_book(book):
    chapters = army_book(checker(book).ruleset).chapters
    entries = (
        each for chapter in chapters for part in chapter.sections for each in (*part.entries, *part.items)
    )
    refusals = ("May not be taken.", "At most 0 in the army.")
    return {entry.name for entry in entries if any(line.text in refusals for line in entry.lines)}


@pytest.mark.slow
async def test_every_tool_agrees_with_check(tmp_path):
    refused = 0
    async with editing(tmp_path) as editor:
        for seed in SEEDS:
            book, offered = random_book(Random(seed))
            folder = tmp_path / str(seed)
            folder.mkdir()
            (folder / "book.orbat").write_text(book, "utf-8")
            allowed = {siege: allowed_by_check(book, offered, siege) for siege in ("yes", "no")}
            for siege in allowed:
                assert in_menus(folder, siege) == allowed[siege], book
            # These three speak of every roster, so they leave out only what no setting allows.
            ever = allowed["yes"] | allowed["no"]
            never = {*UNITS, *MOUNTS} - {name for _, name in ever}
            assert await in_completions(editor, f"{seed}/book") == ever, book
            assert impossible_for_lint(book) == never, book
            assert forbidden_in_army_book(book) == never, book
            refused += len(never)
    assert refused > len(SEEDS)


HEAD = 'rulebook "B"\ncategory Core, Beasts, Allies\nunit Hound in Beasts\n  cost 5 points\n'
# Each is the rest of a book, and a roster whose last line is an option that looks forbidden but is legal.
LEGAL_AFTER_ALL = {
    "charged to a banned category only inside a unit": (
        "unit Pup in Core\n  charged to Beasts\nforce Pack in Allies\n  may take Pup\nban Beasts\n",
        "Pack\n  Pup",
    ),
    "offered in an offer's block": (
        "unit Pack in Core\n  may take Handler\n    may take Hound\nmodel Handler\nban Allies\n",
        "Pack\n  Handler\n    Hound",
    ),
    "free, under a limit of no points": (
        "item Flag\n  limit 0 points\nunit Pack in Core\n  may take Flag\n",
        "Pack\n  Flag",
    ),
    "it takes away the kind that its rule forbids": (
        'kind Plain\nitem Relic\n  rule "R": not (Plain has this)\n'
        "unit Pack in Core\n  is Plain when this has no Relic\n  may take Relic\n",
        "Pack\n  Relic",
    ),
}


@pytest.mark.parametrize("case", LEGAL_AFTER_ALL)
async def test_a_legal_option_is_never_hidden(case):
    rest, roster = LEGAL_AFTER_ALL[case]
    above, name = roster.rsplit(maxsplit=1)
    book = checker(HEAD + rest)
    assert book.check(roster).verdict == "legal"
    army = book.check(above).army
    [option] = (
        each for each in available_options(army.inside[-1].compiled, book.engine) if each.name == name
    )
    assert Availability(army.inside[-1], book.engine).offers(option)
    assert "empty-range" not in codes(f'{HEAD}{rest}rule "Needed": {name} ≥ 1\n')
