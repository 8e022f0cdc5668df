"""`print`, `hide` and a note's `when` change what is printed for a pick, and nothing else."""

import pytest

from orbat.describe.notes import Note, format_note, printed_picks, read_note
from support.books import checker

BOOK = """rulebook "T"
category Core
stat M, S, WS
item Wings
item Charm
unit Ogre in Core
  cost 30 points
  profile M 6, S 4
  may take Wings, Charm
  note "Fly: It moves over others."
  note "Club: WS = 3+ | S = 5"
  note "Rock: Range = 8 | S = {}"
"""


def printed(added, roster="Ogre: Wings", strength="5"):
    outcome = checker(BOOK.format(strength) + added).check(roster, 100)
    assert (outcome.verdict, outcome.costs["points"]) == ("legal", 30)
    return printed_picks(outcome.army, outcome.engine)[outcome.army.children[0]]


def test_a_note_and_a_change_apply_only_while_their_condition_holds():
    added = """\
  note "Lucky: It may roll again." when this has Charm
  hide "Fly" unless this has Wings
  print "Fly" as "Fly (9)"
  print this as usual + " (winged)" when this has Wings
  print M of profile as usual + 3 when this has Wings
"""
    winged, lucky = printed(added), printed(added, "Ogre: Charm")
    assert (winged.name, dict(winged.profile.stats)["M"]) == ("Ogre (winged)", "9")
    assert [note.title for note in winged.notes] == ["Fly (9)", "Club", "Rock"]
    assert (lucky.name, dict(lucky.profile.stats)["M"]) == ("Ogre", "6")
    assert [note.title for note in lucky.notes] == ["Club", "Rock", "Lucky"]


def test_an_option_changes_only_the_rows_that_it_names():
    ogre = printed("amend Wings\n  print S beside WS of parent as usual + 2")
    assert [dict(each.stats)["S"] for each in (ogre.profile, *ogre.notes[1:])] == ["4", "7", "5"]


@pytest.mark.parametrize(
    ("before", "wording", "after"),
    [
        ("4+", "usual - 1", "3+"),
        ("-1", "usual - 1", "-2"),
        ("D6", "usual + 1", "D6+1"),
        ("2D6+1", "usual + 2", "2D6+3"),
        ("-", "usual + 1", "1"),
        ("User", "usual + 1", "User"),
        ("1+", "at least 2", "2+"),
        ("36 cm", "up to 30", "30 cm"),
        ("Heavy", 'usual + ", Blast"', "Heavy, Blast"),
        ("Heavy, Blast", 'usual + ", Blast"', "Heavy, Blast"),
        ("-", 'usual + ", Blast"', "Blast"),
        ("6", '"D3+" + usual', "D3+6"),
        ("Heavy 1", 'usual with "Assault" for "Heavy"', "Assault 1"),
    ],
)
def test_each_wording(before, wording, after):
    rock = printed(f'  print S of "Rock" as {wording}', strength=before).notes[-1]
    assert dict(rock.stats)["S"] == after


def test_a_row_reads_back_and_prose_is_no_row():
    stats = (("Range", '12"'), ("Rules", "Heavy; Slow: very"))
    assert read_note(format_note("Gun: aimed", stats)) == Note("Gun: aimed", stats=stats)
    assert read_note("Misfire: 1 = dead") == Note("Misfire", "1 = dead")
