"""The public names, which are kept for good."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import pytest

import orbat

ARMY = "Daimyo\n21 Samurai\n"  # 111 + 199.5


@pytest.fixture(scope="module")
def nippon():
    return orbat.load("nippon")


def public(symbol):
    return {name for name in dir(symbol) if not name.startswith("_")}


def test_the_public_names_are_these_and_each_is_described(nippon):
    assert sorted(orbat.__all__) == ["Report", "Rulebook", "RulebookError", "load"]
    assert all(getattr(orbat, name).__doc__ for name in orbat.__all__)
    assert isinstance(nippon, orbat.Rulebook)
    assert public(nippon) == {"check"}
    assert isinstance(nippon.check(ARMY), orbat.Report)
    assert public(nippon.check(ARMY)) == {"verdict", "to_dict"}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [(ARMY, "legal"), (ARMY + "Daimyo", "illegal"), (ARMY + "5 Samuria", "undecided"), ("", "undecided")],
)
def test_a_report_is_what_the_command_prints(nippon, orbat_command, text, verdict):
    report = nippon.check(text, points=500)
    assert report.verdict == report.to_dict()["verdict"] == verdict
    if text:
        printed = orbat_command("check", "-", "-r", "nippon", "--points", 500, "--json", input=text).stdout
        expected = json.loads(printed)
        findings = [finding | {"file": None} for finding in expected["findings"]]
        assert report.to_dict() == expected | {"roster": None, "findings": findings}


@pytest.mark.parametrize("points", [310.5, Fraction(621, 2), Decimal("310.50")])
def test_points_are_exact_and_win_over_the_header(nippon, points):
    assert nippon.check(f"Points: 100\n{ARMY}").verdict == "illegal"
    assert nippon.check(f"Points: 100\n{ARMY}", points=points).verdict == "legal"
    assert nippon.check(f"Points: 500\n{ARMY}", points=310).verdict == "illegal"


@pytest.mark.parametrize("points", [-1, float("nan"), float("inf")])
def test_points_that_are_no_limit_are_the_callers_mistake(nippon, points):
    with pytest.raises(ValueError):  # noqa: PT011
        nippon.check(ARMY, points=points)


def test_text_as_an_editor_saved_it_gives_the_same_report(nippon):
    text = f"Points: 500\n{ARMY}"
    assert nippon.check("\ufeff" + text.replace("\n", "\r\n")).to_dict() == nippon.check(text).to_dict()


def test_one_check_leaves_no_trace_on_the_next(nippon):
    texts = [f"Daimyo: Dawn Blade\n{size} Samurai: Yari, Full Command\n" for size in range(1, 40)]
    alone = [nippon.check(text, points=500).to_dict() for text in texts]
    fresh = orbat.load("nippon")
    with ThreadPoolExecutor(4) as threads:
        reports = list(threads.map(lambda text: fresh.check(text, points=500), reversed(texts)))
    reports[0].to_dict()["categories"].clear()
    assert [report.to_dict() for report in reversed(reports)] == alone


def test_load_takes_names_and_paths_and_lays_variants_in_order(tmp_path):
    for name, cost in (("cheap", 1), ("dear", 500)):
        (tmp_path / f"{name}.orbat").write_text(f'variant "{name}"\namend Oni\n  cost {cost} points\n')
    report = orbat.load("nippon", tmp_path / "cheap.orbat", str(tmp_path / "dear")).check("Oni").to_dict()
    assert report["costs"] == {"points": 500}
    assert report["variants"] == ["cheap", "dear"]
    assert orbat.load("nippon").check("Oni").to_dict()["costs"] == {"points": 60}


def test_the_error_holds_every_mistake(tmp_path):
    path = tmp_path / "book.orbat"
    path.write_text('rulebook "B"\ncategory Allies\nrule "A": allies <= 25\nunit Levy in Alies\n')
    with pytest.raises(orbat.RulebookError) as raised:
        orbat.load(path)
    first, second = map(str, raised.value.diagnostics)
    assert "book.orbat:3:" in first
    assert "25%" in first
    assert "book.orbat:4:14" in second
    assert "Allies" in second
    assert str(raised.value) == f"{first}\n\n{second}"
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize("content", [None, b"", b" \n", b"\x89PNG\r\n\x1a\n\0\0", "folder"])
def test_a_file_that_cannot_be_read_is_one_mistake_that_names_it(tmp_path, content):
    path = tmp_path / "mine.orbat"
    if content == "folder":
        path.mkdir()
    elif content is not None:
        path.write_bytes(content)
    with pytest.raises(orbat.RulebookError, match="mine") as raised:
        orbat.load(path)
    assert len(raised.value.diagnostics) == 1


@pytest.mark.parametrize(
    "name",
    ["", ".", "\0", "std/", "std/../x", "a" * 5000, "a" * 5000 + "/b", "\ud800"],
    ids=lambda name: ascii(name[-9:]),
)
def test_a_name_that_is_no_file_is_a_rulebook_error(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(orbat.RulebookError):
        orbat.load(name)
