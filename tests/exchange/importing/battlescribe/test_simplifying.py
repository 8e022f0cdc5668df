"""Simplifying and saying things once change no answer: the result is compared with the plain conversion."""

from random import Random

import pytest

import orbat
from orbat.check import checker
from orbat.exchange.importing.battlescribe import conversion, text_simplify
from orbat.workspace import import_output
from orbat.workspace.data_files import find_data_files
from support.battlescribe_xml import write_data
from support.paths import SHARED, needs_shared
from support.repetitive_battlescribe import LIMITS, RandomRosters, RepetitiveGame


@pytest.fixture(autouse=True)
def every_finding(monkeypatch):
    """A report leaves out findings that repeat others, and which one it keeps depends on the rules' order."""
    monkeypatch.setattr(checker, "without_repeats", list)


def gist(finding):
    # An option that turns out to be hidden always is forbidden by a rule, and no longer by its offer.
    if finding["code"] == "not-offered" or (finding["rule"] or "").endswith(" availability"):
        return "unavailable"
    return finding["code"], finding["severity"], finding["rule"]


def answer(book, roster):
    report = book.check(roster).to_dict()
    assert [each for each in report["findings"] if each["code"] == "rulebook"] == []
    return report["verdict"], report["costs"], set(map(gist, report["findings"]))


def answers(data, title, limits, random, count):
    """For each of some random rosters, the answers of the plain and of the simplified conversion."""
    books = []
    for simplifies in (False, True):
        folder = data.parent / f"simplifies-{simplifies}"
        import_output.write_files(folder, conversion.convert([data], simplifies=simplifies).files, False)
        books.append(orbat.load(folder))
    rosters = RandomRosters(data, title, limits)
    return [[answer(book, text) for book in books] for text in map(rosters.roster, [random] * count)]


def made_up_answers(seed, folder):
    game = RepetitiveGame(random := Random(seed))
    data = write_data(folder / str(seed) / "data", *game.catalogues, game=game.system)
    return answers(data, "North", LIMITS, random, 40)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_made_up_games(seed, tmp_path):
    found = made_up_answers(seed, tmp_path)
    assert [simplified for _, simplified in found] == [plain for plain, _ in found]
    assert "undecided" not in {verdict for (verdict, _, _), _ in found}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "name", "faulty"),
    [
        (text_simplify, "_comparison", lambda test, known: bool(known) or test),
        (text_simplify, "negated", lambda test: test),
    ],
)
def test_a_wrong_simplification_would_be_noticed(owner, name, faulty, monkeypatch, tmp_path):
    monkeypatch.setattr(owner, name, faulty)
    assert any(plain != other for seed in range(12) for plain, other in made_up_answers(seed, tmp_path))


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize(
    ("archive", "title"),
    [
        ("battlescribe/old-world.zip", "The Empire of Man"),
        ("cases/real-lists/aos-2b9ef10/data.zip", "Skaven"),
        ("cases/real-lists/wh40k-67bc45d/data.zip", "Xenos - Necrons"),
    ],
)
def test_real_games(archive, title, tmp_path):
    (data := tmp_path / "data").mkdir()
    needed = {each.file_name for each in RandomRosters(SHARED / archive, title, ()).book.visible}
    for name, content in find_data_files([SHARED / archive]):
        if name in needed:
            (data / name).write_bytes(content)
    found = answers(data, title, (500, 1000, 1999, 2000, 3000), Random(1), 150)
    assert [simplified for _, simplified in found] == [plain for plain, _ in found]
    assert sum(verdict != "undecided" for (verdict, _, _), _ in found) > len(found) / 2
