"""Real exports against the same armies as saved rosters, and how placing grows. Needs ../shared."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from harness import ORBAT, Scoreboard, in_turns, run

from orbat.describe.picks import cost_of
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.game_checker import GameChecker
from orbat.workspace.imported.game import ImportedGame
from orbat.workspace.imported.saved_rosters import option_at_path
from orbat.workspace.lookup import Reference
from support import exported_game
from support.paths import SHARED

LISTS = SHARED / "cases/real-lists"
# The first 2,000-point list of each of three apps, with its data.
TIMED = (
    ("old-world-0708997/owb-01.txt", SHARED / "battlescribe/old-world.zip"),
    ("aos-2b9ef10/gw-app-01.txt", LISTS / "aos-2b9ef10/data.zip"),
    ("wh40k-67bc45d/gw-app-01.txt", LISTS / "wh40k-67bc45d/data.zip"),
)


def described(pick):
    """What an app saves with each pick besides its id: its costs, categories, stats and rules."""
    resolved = pick.compiled.resolved
    costs = f'<costs><cost name="pts" value="{float(cost_of(pick))}"/></costs>'
    kinds = "".join(f"<category name={quoteattr(each.name)}/>" for each in resolved.kinds)
    stats = "".join(
        f"<characteristic name={quoteattr(each.stat.name)}>{escape(str(each.value))}</characteristic>"
        for each in resolved.profile
    )
    rules = "".join(f"<rule><description>{escape(each.text)}</description></rule>" for each in resolved.notes)
    return f"{costs}<categories>{kinds}</categories><profiles>{stats}</profiles><rules>{rules}</rules>"


def saved(outcome, library, book):
    """The army as a .ros."""
    paths = {}
    for path, called in library.names(book).items():
        for name, _ in called:
            paths.setdefault(name, []).append(path)

    def inside(holder):
        parts = {"selection": "", "force": ""}
        for pick in holder.children:
            known = (
                each
                for each in paths[pick.compiled.name]
                if option_at_path(holder.compiled, each, library, book, "")
            )
            path = next(
                each
                for each in known
                if option_at_path(holder.compiled, each, library, book, "") is pick.option
            )
            tag = "force" if pick.compiled.is_force else "selection"
            said = f"name={quoteattr(pick.compiled.name)} entryId={quoteattr(path)}"
            said += f' number="{pick.total}" catalogueId="{book.id}"'
            parts[tag] += f"<{tag} {said}>{described(pick)}{inside(pick)}</{tag}>"
        return "".join(f"<{tag}s>{text}</{tag}s>" for tag, text in parts.items())

    return f'<roster gameSystemId="{book.game}">{inside(outcome.army)}</roster>'


def real_lists(board, scratch):
    for name, data in TIMED:
        folder, text = scratch / Path(name).parent, (LISTS / name).read_text("utf-8-sig")
        if not folder.exists():
            run([*ORBAT, "import", data, "-o", folder])
        references = [Reference(str(folder))]
        books, library = GameChecker(references), ImportedGame(str(folder), references, None, load_ruleset)
        book = library.book_of(text)
        tree = saved(library.check(text, 2000), library, book)
        outcomes = [books.check(each, 2000) for each in (text, tree)]
        if len({(each.verdict, each.costs["points"]) for each in outcomes}) > 1:
            raise RuntimeError(f"{name} and its .ros are not the same army: {outcomes[1].findings}")
        jobs = (partial(books.check, each, 2000) for each in (text, tree))
        board.ratio(f"{name}, against the same army as a .ros", *in_turns(*jobs, rounds=40), at_most=5)


def growth(board, scratch):
    check = exported_game.books(exported_game.imported(scratch / "marches")).check
    units = {
        "an export": "159 - 20 Pike Company, Halberd, Sergeant, Fox Charm, Drummer\n",
        "an export with wrong prices": "1 - Marshal, Courser, Barding, Rune of Ice, Lanse, Generel\n",
        "a typed list": "Marshal: Lance, Courser, Ember Blade\n",
    }
    for label, line in units.items():
        jobs = (partial(check, "Rulebook: north\n" + line * count, 2000) for count in (90, 9))
        board.ratio(f"ten times as much of {label}", *in_turns(*jobs, rounds=5), at_most=15)
    jobs = (
        partial(check, "Rulebook: north\n" + f"1 - Marshal{', Rune of Ise' * n}\n" * 2, 2000) for n in (90, 9)
    )
    board.ratio("ten times as many doubtful names in one unit", *in_turns(*jobs, rounds=3), at_most=15)


if __name__ == "__main__":
    scoreboard = Scoreboard()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(sys.argv[1] if sys.argv[1:] else temporary)
        real_lists(scoreboard, work)
        growth(scoreboard, Path(temporary))
    sys.exit(scoreboard.status)
