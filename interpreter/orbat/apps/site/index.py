"""What a site says about itself. The page's TypeScript types are generated from these classes."""

from typing import Literal

from attrs import define

from orbat.apps.workbench.fixed_terms import FixedTerms

# Where the worker keeps each kind of file, in its memory.
FOLDER = "/orbat/folder"
GAMES = "/orbat/data"
CACHE = "/orbat/cache"
PYTHON = "/orbat/python"
SETTINGS = "/orbat/settings.json"

# A first verdict needs an asset of the first kind. One of the second is fetched when it is used.
Needed = Literal["start", "asked"]


@define
class Asset:
    """Once a player has fetched an asset, all with its `role` are kept, in this version and in later ones."""

    bytes: int
    sha256: str
    needed: Needed
    role: str | None


@define
class Archive:
    """A gzip of files, one after another. `files` has the size of each, by its place in the worker.

    If an `optional` one cannot be fetched, Python works out what it held.
    """

    url: str
    files: dict[str, int]
    optional: bool


@define
class SiteIndex:
    """Every URL is relative to the page, and `version` changes whenever any file of the site does.

    `page`, `runtime` and `solver` are the URLs of folders, and `archives` that of a list of `Archive`.
    Python cannot start without the `first_archives`.
    `replies` has the JSON that some routes give until the player has files of their own.
    """

    version: str
    title: str
    terms: FixedTerms | None
    page: str
    runtime: str
    solver: str | None
    archives: str
    first_archives: list[str]
    assets: dict[str, Asset]
    replies: dict[str, str]
