"""A small game's published data, in several releases, and rosters that an app saved for it."""

from orbat.base.progress import unwatched
from orbat.exchange.importing.write_game import convert_game, write_game
from orbat.workspace.data_files import Download
from support.battlescribe_xml import catalogue, element, entry, force, maximum, roster, system, unit
from support.mock_github import zip_of

REPOSITORY = "club/marches"


def release(revision=1, lord=50, game="game"):
    north = catalogue(
        unit("Lord", entry("Sword", maximum(1), points=5), points=lord),
        unit("Guard", entry("Shield", maximum(1), points=2), points=20),
        unit("Cannon", points=80, slot="Rare"),
        revision=revision,
    )
    south = catalogue(unit("Raider", points=9), id="south")
    files = {"game.gst": system(), "north.cat": north, "south.cat": south}
    return {name: text.replace('"game"', f'"{game}"') for name, text in files.items()}


def import_release(folder, **more):
    data = Download("marches.zip", zip_of(release(**more)))
    write_game(convert_game([data], unwatched), folder, overwrite=False)


def saved(*picks, revision=1, total=None):
    costs = [] if total is None else [element("cost", typeId="pts", name="pts", value=total)]
    return roster(force(*picks, catalogueRevision=revision), *costs, limit=500)


def rosz(text):
    return zip_of({"army.ros": text})
