"""However a roster is typed, a repair reads as meant and touches only the lines that it counts."""

import re
from collections import Counter

from hypothesis import assume, given, settings

from orbat.tools.solve.fix import fix
from support.solver import AMPLE_TIME
from support.typing_styles import armies, clean, nippon, styles, typed


@settings(max_examples=settings().max_examples // 16)
@given(armies(nippon()).map(lambda army: army[:3]), styles)
def test_a_typed_roster_is_repaired_as_well_as_a_clean_one(army, style):
    text = typed(army, style)
    assume(nippon().check(text, 1000).verdict == "illegal")
    answer = fix(nippon().ruleset, text, 1000, AMPLE_TIME)
    assert nippon().check(answer.text, 1000).verdict == "legal"
    counted = int(re.search(r"(\d+) line", answer.summary)[1])
    before, after = (Counter(each.lstrip("\ufeff").splitlines()) for each in (text, answer.text))
    assert max((before - after).total(), (after - before).total()) <= counted
    if style.options in ("indented", "bulleted") and answer.proved:
        plain = fix(nippon().ruleset, clean(army), 1000, AMPLE_TIME)
        assert plain.summary == answer.summary or not plain.proved
