"""A load that resolves imported files only as they are used gives the answers of one that resolves all."""

import gc
import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest

import orbat
from orbat.compiler.syntax.grammar import Grammar
from orbat.model.lazy_entries import LazyEntries
from orbat.workspace import uncached_load
from orbat.workspace.cached_load import load_lazily, load_ruleset
from orbat.workspace.lookup import Reference
from support import exported_game
from support.paths import CHECKOUT
from support.rulesets import differences

LIBRARY = """\
# A comment (with a bracket

category Lords, Troops, Beasts
stat W, Save, Creed
currency Favour
kind Arms, Mounted, Veteran, "Loud (very)",
    Spare
define "Is large": models of this ≥ 20
define Share(S): S ≤ 50%

kind Regiment in Troops
  cost 5 points per model
  rule "Size": unit ≥ 5 models
    say "Five or more # of them (at least."
  each model may take Shield at 1 point
kind Pike Block
  is one unit

table of items is Arms
  | name      | points | W | Save | aka   |
  |-----------|--------|---|------|-------|
  | Sword     | 2      |   | 5+   | Blade |
  | "Axe, \\"big\\"" | 3 | 1 |      |       |
item Shield
  set Save of parent: "4+"
  set Creed of parent: "Stubborn" when parent is Mounted
item Flag
  id "flag-1"
  cost 5 points + 1 Favour
item Horse
  is Mounted
  has Saddle
item Saddle
  limit 9
force Host
  may take any number of Lords, Troops, Escort
force Escort
  may take Beasts
"""
BOOK = """\
rulebook "North"
use "library"

rule "Lords": Share(Lords)
army
  may not take Troops

unit Marshal is "Loud (very)" in Lords
  cost 50 points
  limit 1 to 2
  profile W 3, Save "3+", Creed "Proud"
  aka General
  is Veteran when this has Horse
  has Sword
  may take one of Arms
  may take Horse at 10 points, Flag
  may take up to (if this has Horse
      then 2 else 1) of Charm
    rule "Charmed": parent has Flag
  note "Proud: never flees."
  item Charm is Arms
    cost 4 points
    set W of parent: usual + 1
  set W: usual + 2
unit Levy is Regiment, Pike Block
  rule "Flagged": this has Flag when "Is large"
  must take one of Sword, Pike
  default Sword
  may take Flag
  table of items
    | name | cost     |
    | Pike | 2 points |
unit Guard is Regiment
  replace rule "Size": unit ≥ 3 models
  may not take Shield
  may swap Sword for Flag
  has Sword
unit Scouts is Levy Like
  is not Pike Block
kind Levy Like is Regiment, Pike Block
unit Hound in Beasts
  cost 7 points
  in Troops when army has Marshal
"""
HOUSE_RULES = [
    "amend each Regiment\n  limit 2\n  cost usual + 1 point per model",
    'amend each Regiment\n  rule "New": unit ≤ 30 models\n  may take Horse',
    'replace rule "Size": unit ≥ 10 models',
    'replace rule "Charmed": yes',
    'amend Levy\n  drop rule "Flagged"\n  drop default Sword\n  may not take Flag',
    "amend Marshal\n  has no Sword\n  drop aka General\n  drop set W\n  profile W 4",
    "amend Marshal\n  replace may take up to 2 of Arms",
    "amend Hound\n  is Regiment",
    "amend Horse\n  cost 30 points",
    "amend Flag\n  charged to Lords",
    "item Club is Arms\n  cost 1 point\nunit Mob is Regiment\n  may take Club",
    "ban Veteran, Horse",
    "army\n  may not take Lords",
    'replace define "Is large": models of this ≥ 10',
    'amend Levy\n  rule "Lonely": Marshal = 0\n  rule "Arms": models of Arms ≤ 1',
    "amend Guard\n  profile Save 4",
]
MISTAKES = [
    'amend each Regiment\n  rule "Flagged": yes',
    'amend Marshal\n  rule "Size": Zorblat ≥ 1',
    'amend Marshal\n  rule "Other": General in army ≤ 1',
    'amend Marshal\n  rule "Other": Creed = "Prowd"',
    'amend Levy\n  drop rule "Flaged"',
    'drop rule "Flaged"',
    "amend Marshal\n  may take up to 2 of Flag",
    "amend Levy\n  may take Shield",
    "amend Levy\n  may not take Horse",
    "amend Guard\n  has no Sword",
    "amend Guard\n  may swap Sword for Flag at 2 points",
    "amend Saddle\n  has Horse",
    "amend Levy\n  cost 5 points",
    "amend Hound\n  limit usual + 1",
    "amend Hound\n  charged to Lords",
    "amend Saddle\n  in Lords",
    "amend Veteran\n  limit 1",
    "amend Hound\n  may take Veteran",
    "amend Shield\n  is Arms when army has Hound",
    "amend Spare\n  limit 1",
    "ban Spare",
    "amend Marshal\n  is not Regiment",
    "amend Marshal\n  has Levy",
    "kind Dear\n  cost 9 points per model\namend Levy\n  is Dear",
    "army\n  may not take Escort",
    "unit Marshal in Lords",
    'replace define "Is large": 3',
]


def as_imported(folder, files):
    """Writes the files with the marks by which Orbat knows that an import wrote them."""
    (folder / "battlescribe").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.orbat").write_text(text, "utf-8")
        (folder / f"battlescribe/{name}.ids.json").write_text("{}")
    record = {f"{name}.orbat": hashlib.sha256(text.encode()).hexdigest()[:16] for name, text in files.items()}
    (folder / "battlescribe/written.json").write_text(json.dumps(record))


@pytest.fixture(autouse=True)
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    as_imported(tmp_path, {"library": LIBRARY, "north": BOOK})


@pytest.fixture
def parsed(monkeypatch):
    """The text of each statement that the parser is given."""
    seen, parse = [], Grammar.statement

    def statement(grammar, tokens):
        tokens = list(tokens)
        seen.append(tokens[0].span.to(tokens[-1].span).text)
        return parse(grammar, tokens)

    monkeypatch.setattr(Grammar, "statement", statement)
    return seen


def unique(text, tmp_path):
    """The tests share one cache, which has nothing for this text."""
    return f"{text}# {tmp_path}\n"


def both(*names):
    references = [Reference(str(name)) for name in names]
    return load_lazily(references), load_ruleset(references)


def with_house_rules(text):
    Path("club.orbat").write_text(f'variant "Club"\n{text}\n', "utf-8")
    return "north", "club"


def error_of(load, *names):
    with pytest.raises(orbat.RulebookError) as raised:
        load([Reference(name) for name in names])
    return str(raised.value)


def test_every_field_is_the_same():
    lazy, whole = both("north")
    assert isinstance(lazy.main.entries, LazyEntries)
    assert not isinstance(whole.main.entries, LazyEntries)
    assert differences(lazy, whole) == []
    holders = [
        {entry.name: [each.name for each in entries.offering(entry)] for entry in entries}
        for entries in (lazy.main.entries, whole.main.entries)
    ]
    assert holders[0] == holders[1]
    assert holders[0]["Sword"] == ["Marshal", "Levy"]


def test_what_the_import_writes_is_the_same_and_is_ready_for_a_check(tmp_path, monkeypatch, orbat_command):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    exported_game.imported(tmp_path / "marches")
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)
    assert orbat_command("import", "marches/data", "-o", "first").returncode == 0
    Path("first").rename("moved")
    monkeypatch.setattr(uncached_load, "index_of", None)
    lazy, whole = both("moved/north")
    assert isinstance(lazy.main.entries, LazyEntries)
    assert differences(lazy, whole) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", sorted(CHECKOUT.glob("rulebooks/cookbook/*.orbat")), ids=lambda path: path.stem
)
def test_a_book_in_any_style_is_the_same(path, tmp_path):
    text = re.sub(r"(?m)^test .*\n(?:(?: .*)?\n)*", "", path.read_text("utf-8"))
    shutil.copytree(path.parent, tmp_path, dirs_exist_ok=True)
    as_imported(tmp_path, {path.stem: text})
    assert differences(*both(path.stem)) == []


@pytest.mark.parametrize("line", ["limit at least 1", "each model has Flag"])
def test_the_scan_takes_no_line_for_another(line, tmp_path):
    as_imported(tmp_path, {"library": LIBRARY, "north": f"{BOOK}unit Mob is Regiment\n  {line}\n"})
    assert differences(*both("north")) == []


@pytest.mark.parametrize("text", HOUSE_RULES)
def test_house_rules_have_the_same_effect_and_warnings(text):
    assert differences(*both(*with_house_rules(text))) == []


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_in_house_rules_is_reported_as_they_load(text):
    names = with_house_rules(text)
    assert error_of(load_lazily, *names) == error_of(load_ruleset, *names)


def test_a_mistake_in_an_own_book_on_an_imported_library_is_reported_as_it_loads():
    Path("mine.orbat").write_text('rulebook "Mine"\nuse "library"\nunit Mob is Regiment\n  may take Shield\n')
    assert "Shield is offered once for the unit" in error_of(load_lazily, "mine")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("north", "cost 7 points", "cost 7 pints"), ("library", "item Saddle", "item Seat")],
)
def test_an_edited_file_is_read_whole_and_so_are_those_that_use_it(file, old, new):
    assert orbat.load("north").check("Marshal").to_dict()["costs"]["points"] == 50
    path = Path(f"{file}.orbat")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    assert error_of(load_lazily, "north") == error_of(load_ruleset, "north")


def test_a_check_parses_only_what_it_uses_even_under_house_rules_for_every_unit(parsed, tmp_path):
    as_imported(tmp_path, {"library": LIBRARY, "north": unique(BOOK, tmp_path)})
    names = with_house_rules(
        'amend each Regiment\n  limit 2\n  rule "New": unit ≤ 30 models\n  may take Horse'
    )
    assert orbat.load(*names).check("Marshal: Horse", 1000).verdict == "legal"
    assert "cost 50 points" in parsed
    assert not [line for line in parsed if "Flagged" in line or "Pike" in line or "Size" in line]


def test_a_later_load_keeps_what_was_resolved_and_adds_to_it(parsed, tmp_path):
    def check(roster):
        parsed.clear()
        answer = orbat.load("north").check(roster, 1000).to_dict()
        gc.collect()
        return answer, bool(parsed)

    as_imported(tmp_path, {"library": LIBRARY, "north": unique(BOOK, tmp_path)})
    rosters = ["Marshal: Horse", "Host\n  Marshal: Flag, Charm\n  20 Levy: Shield"]
    first, again = [check(each) for each in rosters], [check(each) for each in rosters]
    assert [was_parsed for _, was_parsed in first + again] == [True, True, False, False]
    assert [answer for answer, _ in first] == [answer for answer, _ in again]
    assert differences(*both("north")) == []


@pytest.mark.parametrize("line", ['rule "Flagged": Zorblat ≥ 1', 'rule "Flagged": ≥ 1', "cost 1 point"])
def test_a_mistake_that_is_met_late_leaves_the_roster_undecided(line, tmp_path, orbat_command):
    faulty = BOOK.replace(
        'rule "Flagged": this has Flag when "Is large"', f"{line}\n  cost 2 points per model"
    )
    as_imported(tmp_path, {"library": LIBRARY, "north": faulty})
    Path("army.roster").write_text("Rulebook: north\nHost\n  Marshal\n  10 Levy\n")
    for _ in range(2):
        done = orbat_command("check", "army.roster")
        assert done.returncode == 2
        assert "UNDECIDED" in done.stdout
        assert "north.orbat:2" in done.stdout
    assert orbat_command("lint", "north.orbat").returncode != 0
