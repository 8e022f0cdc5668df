"""A small game and its rosters, for tests of `orbat check`."""

import json

BOOK = """\
rulebook "Marches"
category Troops
setting Giants Agreed: no
rule "Troops": troops ≥ 25%
  say "A quarter must be troops."
rule "Giants": Giant ≤ 0 unless Giants Agreed
unit Levy in Troops
  cost 5 points per model
  rule "Size": unit ≥ 5 models
unit Giant in Troops
  cost 50 points
"""
PACK = 'variant "Open" of "marches"\nset Giants Agreed: no\n'
LAX = 'variant "Lax"\ndrop rule "Size"\n'

LEGAL = "Army: The Watch\nRulebook: marches\nPoints: 100\n10 Levy\n"
ILLEGAL = "Army: The Few\nRulebook: marches\nPoints: 40\n4 Levy\n"
UNDECIDED = "Rulebook: marches\nPoints: 100\n10 Levvy\n"


def write(folder, files):
    """`files` are texts or bytes by relative path."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def answers(done):
    return [json.loads(line) for line in done.stdout.splitlines()]
