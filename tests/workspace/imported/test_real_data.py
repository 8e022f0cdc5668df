"""The five real data sets. The real rosters take minutes, so `.ci/run` has them."""

import zipfile

import pytest

import orbat
from orbat.exchange.importing.battlescribe import conversion
from orbat.tools.format.formatter import formatted
from orbat.workspace import import_output
from support.paths import SHARED, needs_shared

pytestmark = [needs_shared, pytest.mark.slow]


def imported(data, folder):
    done = conversion.convert([data])
    import_output.write_files(folder, done.files, overwrite=False)
    return done


@pytest.mark.parametrize("name", ["whfb-4th", "old-world", "ninth-age", "armies-project-nippon", "speed"])
def test_a_data_set_is_converted_small_and_loads(name, tmp_path):
    data = SHARED / "battlescribe" / f"{name}.zip"
    done = imported(data, tmp_path)
    counts = done.log.counts
    assert counts["missed"] <= 0.005 * (counts["converted"] + counts["noted"])
    with zipfile.ZipFile(data) as archive:
        assert 2 * sum(len(text.encode()) for text in done.files.values()) <= sum(
            member.file_size for member in archive.infolist()
        )
    # The benchmark loads every book; here the largest stands for them.
    largest = max(done.books, key=lambda book: len(done.files[f"{book}.orbat"]))
    assert formatted(done.files[f"{largest}.orbat"]) == done.files[f"{largest}.orbat"]
    findings = orbat.load(tmp_path / largest).check("").to_dict()["findings"]
    assert [each for each in findings if each["code"] == "rulebook"] == []


def test_a_five_line_house_rule_on_an_imported_list(tmp_path):
    imported(SHARED / "battlescribe/armies-project-nippon.zip", tmp_path)
    (tmp_path / "club.orbat").write_text(
        'variant "Club" of "nippon"\nban Kirin\namend Samurai Warriors\n  cost 9 points per model\n'
        'replace rule "Core minimum share": Core ≥ 60%\n',
        "utf-8",
    )
    army = (
        "Points: 500\nStandard\n  Daimyo: Katana, Medium Armour, General\n"
        "  20 Samurai Warriors: Katana, Medium Armour\n"
    )
    before, after = (orbat.load(tmp_path / name).check(army).to_dict() for name in ("nippon", "club"))
    assert (before["verdict"], before["costs"]["points"]) == ("legal", 260)
    assert (after["verdict"], after["costs"]["points"]) == ("illegal", 280)
