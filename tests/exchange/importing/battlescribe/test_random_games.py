"""The imported book and a plain reading of the XML agree on random games."""

from random import Random

import pytest

from support.battlescribe_xml import Imported
from support.random_battlescribe import RandomGame, ReferenceEvaluator


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_price_and_verdict_agree(seed, tmp_path):
    random = Random(seed)
    game = RandomGame(random)
    done = Imported(tmp_path, game.text)
    for _ in range(25):
        plain = ReferenceEvaluator(game.text, random)
        report = done.report(*plain.picks)
        expected = plain.points, "legal" if plain.is_legal else "illegal"
        assert (report["costs"].get("points"), report["verdict"]) == expected, (
            plain.picks,
            report["findings"],
        )
