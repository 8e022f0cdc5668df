"""`orbat import` as it is typed: what it takes, what it refuses, and what it leaves in the folder."""

import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from click.testing import CliRunner

from orbat.apps.cli.main import orbat
from orbat.base import limits
from support.battlescribe_xml import catalogue, element, entry, group, link, shared, system, unit, write_data

NORTH = catalogue(unit("Lord", link("a", "Lost"), points=10))


def run(*arguments):
    return CliRunner().invoke(orbat, ["import", *map(str, arguments)], catch_exceptions=False)


def zipped(files):
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_it_counts_what_it_converted_and_lists_the_rest(tmp_path):
    done = run(write_data(tmp_path / "data", NORTH), "-o", tmp_path / "out")
    line = "broken in the source: north.cat > Lord > Lost: a link to an entry that does not exist"
    assert (done.exit_code, "Wrote 1 rulebook" in done.output, line in done.output) == (0, True, True)
    assert (tmp_path / "out/not-converted.txt").read_text("utf-8") == f"{line}\n"


def test_every_packaging_gives_the_same_bytes(tmp_path, orbat_command):
    data = write_data(tmp_path / "data", NORTH)
    (tmp_path / "all.bsr").write_bytes(
        zipped(
            {
                "v1/north.cat": "\ufeff" + NORTH,
                "v1/game.gst": system().encode("utf-16"),
                "__MACOSX/._x.cat": "?",
            }
        )
    )
    run(data, "-o", tmp_path / "a")
    run(data / "north.cat", data / "game.gst", "-o", tmp_path / "b")
    orbat_command("import", "all.bsr", "-o", "c", env={"PYTHONHASHSEED": "7"})
    assert contents(tmp_path / "a") == contents(tmp_path / "b") == contents(tmp_path / "c") != {}


def test_zipped_files_inside_a_zip(tmp_path):
    inner = {"north.catz": zipped({"n.cat": NORTH}), "game.gstz": zipped({"g.gst": system()})}
    (tmp_path / "all.zip").write_bytes(zipped(inner))
    assert run(tmp_path / "all.zip", "-o", tmp_path / "out").exit_code == 0
    assert "cost 10 points" in (tmp_path / "out/north.orbat").read_text("utf-8")


def test_a_new_release_replaces_the_old_but_never_an_edit(tmp_path):
    out = tmp_path / "out"
    run(write_data(tmp_path / "old", NORTH, catalogue(id="south", library=True)), "-o", out)
    new = write_data(tmp_path / "new", catalogue(unit("Lord", points=12)))
    (out / "club.orbat").write_text("mine")
    original = (out / "north.orbat").read_bytes()
    (out / "north.orbat").write_bytes(original + b"# mine\n")
    before, refused = contents(out), run(new, "-o", out)
    assert (refused.exit_code, "north.orbat" in refused.output, contents(out)) == (2, True, before)
    (out / "north.orbat").write_bytes(original)
    assert run(new, "-o", out).exit_code == 0
    assert sorted(path.name for path in out.iterdir()) == [
        "battlescribe",
        "club.orbat",
        "game.orbat",
        "north.orbat",
    ]
    (out / "north.orbat").write_text("mine")
    assert run(new, "-o", out, "--force").exit_code == 0
    assert "cost 12 points" in (out / "north.orbat").read_text("utf-8")


def test_importing_another_catalogue_does_not_take_the_first_away(tmp_path):
    out, south = tmp_path / "out", write_data(tmp_path / "south", catalogue(id="south"))
    run(write_data(tmp_path / "north", NORTH), "-o", out)
    before, refused = contents(out), run(south, "-o", out)
    assert (refused.exit_code, "would lose North" in refused.output, contents(out)) == (2, True, before)
    assert f"Removed {out / 'north.orbat'}" in run(south, "-o", out, "--force").output
    assert not (out / "north.orbat").exists()


def test_an_edited_spreadsheet_is_imported_again_but_not_over_an_edit(tmp_path):
    out, gear, arms = tmp_path / "out", tmp_path / "gear.csv", tmp_path / "arms.csv"
    for sheet, points in ((gear, 1), (arms, 2), (gear, 3)):
        sheet.write_text(f"name,points\nSpear,{points}\n")
        assert run(sheet, "-o", out).exit_code == 0
    assert "| 3" in (out / "gear.orbat").read_text("utf-8")
    assert (out / "arms.orbat").exists()
    (out / "gear.orbat").write_text("mine")
    assert run(gear, "-o", out).exit_code == 2


@pytest.mark.parametrize("failing", [1, 4])
def test_a_failure_half_way_leaves_the_folder_as_it_was(tmp_path, monkeypatch, failing):
    out, replace, calls = tmp_path / "out", Path.replace, []
    run(write_data(tmp_path / "old", NORTH), "-o", out)
    before = contents(out)

    def unlucky(source, target):
        calls.append(source)
        if len(calls) == failing:
            raise OSError(28, "No space left on device")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", unlucky)
    done = run(write_data(tmp_path / "new", catalogue(unit("Hero"), revision=2)), "-o", out)
    assert (done.exit_code, "No space left" in done.output, contents(out)) == (2, True, before)


def _multiplying():
    levels = [group(f"g{n}", link(f"a{n}", f"g{n + 1}"), link(f"b{n}", f"g{n + 1}")) for n in range(40)]
    return catalogue(
        unit("Lord", link("top", "g0")), *map(shared, levels), shared(group("g40", entry("Gem")))
    )


def _linking(target, id):
    return catalogue(element("catalogueLink", targetId=target), id=id)


REFUSED = {
    "entities": ({"north.cat": f'<!DOCTYPE c [<!ENTITY a "b">]>{NORTH}'}, "XML entities"),
    "a member outside": ({"../north.cat": NORTH}, "leads outside"),
    "a title outside": ({"north.cat": catalogue(name="../../north")}, "leads outside"),
    "a truncated file": ({"north.cat": NORTH[:-30]}, "north.cat is cut short"),
    "a truncated zip": ({"north.catz": zipped({"n.cat": NORTH})[:-30]}, "cut short"),
    "a cycle of entries": (
        {"north.cat": catalogue(shared(entry("A", link("a", "B"))), shared(entry("B", link("b", "A"))))},
        "cycle",
    ),
    "a cycle of groups": (
        {"north.cat": catalogue(unit("Lord", link("a", "G")), shared(group("G", link("b", "G"))))},
        "cycle",
    ),
    "a cycle of bare links": ({"north.cat": catalogue(link("a", "b"), link("b", "a"))}, "cycle"),
    "a cycle of catalogues": (
        {"north.cat": _linking("south", "north"), "south.cat": _linking("north", "south")},
        "cycle",
    ),
    "links that multiply": ({"north.cat": _multiplying()}, "multiply"),
    "too much unpacked": ({"north.cat": NORTH + " " * 2_000_000}, "more than the limit"),
    "an old format": ({"north.cat": catalogue(battleScribeVersion="1.15")}, "format 1.15"),
    "other XML": ({"north.cat": "<html/>"}, "neither"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_bad_data_is_refused_and_nothing_is_written(tmp_path, monkeypatch, case):
    monkeypatch.setattr(limits, "DATA_SET_BYTES", 1_000_000)
    files, words = REFUSED[case]
    (tmp_path / "data.zip").write_bytes(zipped({"game.gst": system(), **files}))
    done = run(tmp_path / "data.zip", "-o", tmp_path / "deep/out")
    assert (done.exit_code, words in done.output) == (2, True), done.output
    assert [path.name for path in tmp_path.iterdir()] == ["data.zip"]


def test_catalogues_without_their_game_system(tmp_path):
    done = run(write_data(tmp_path / "data", NORTH) / "north.cat", "-o", tmp_path / "out")
    assert (done.exit_code, "game system is missing" in done.output) == (2, True)


def test_a_spreadsheet_goes_through_the_same_command(tmp_path):
    (tmp_path / "gear.csv").write_text("name;points\nSpear;1,5\n")
    assert run(tmp_path / "gear.csv", "-o", tmp_path / "out").exit_code == 0
    assert "| 1.5" in (tmp_path / "out/gear.orbat").read_text("utf-8")
