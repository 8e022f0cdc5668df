"""Works out where a game is published, from a short name, `OWNER/REPO` or an address."""

import os
import re
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from attrs import frozen

from orbat.base.advice import advice
from orbat.base.text import nearest, suggesting
from orbat.formats.text import UnreadableError
from orbat.workspace.installed_games import plain_name

_REPOSITORY = re.compile(r"([A-Za-z0-9][\w-]*/(?!\.+/?$)[\w.-]+?)(?:\.git)?/?", re.ASCII)
_GITHUB_HOSTS = ("github.com", "www.github.com")
# Pages of a repository that show one version of it.
_VERSION_PAGE = re.compile(r"(?:tree|commit|releases/tag)/(.+)")
_FILE_PAGE = re.compile(r"archive/|releases/(latest/)?download/|raw/")
_MAX_NAME_LENGTH = 60
_MAX_SUGGESTED = 8


@frozen
class KnownGame:
    name: str
    title: str
    repository: str
    also: tuple[str, ...] = ()


@frozen
class Repository:
    """`path` is `OWNER/REPO` on GitHub. `version` is a tag, a branch or a commit, if the address had one."""

    path: str
    version: str = ""

    def __str__(self) -> str:
        return self.path


@frozen
class Address:
    """The address of a file of data, such as a zip."""

    url: str

    def __str__(self) -> str:
        """Without any password."""
        parts = urlsplit(self.url)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()

    @property
    def file_name(self) -> PurePosixPath:
        return PurePosixPath(PurePosixPath(unquote(urlsplit(self.url).path)).name)


GameSource = Repository | Address


@cache
def known_games() -> list[KnownGame]:
    table = tomllib.loads((files(__package__) / "short-names.toml").read_text("utf-8"))
    return [
        KnownGame(name, title, repository, tuple(also)) for name, (title, repository, *also) in table.items()
    ]


def source_of(words: str) -> GameSource:
    """Raises `UnreadableError`."""
    words = words.strip()
    if words.lower().startswith(tuple(f"{host}/" for host in _GITHUB_HOSTS)):
        words = f"https://{words}"
    if "://" in words:
        return _from_address(words)
    if os.path.isfile(words) and PurePosixPath(words).suffix:
        raise UnreadableError(
            f"{words} is already on this computer.",
            advice("Use `orbat import` for it.", "Drop it on the page."),
        )
    if repository := _REPOSITORY.fullmatch(words):
        return Repository(repository[1])
    name = plain_name(words)
    for game in known_games():
        if name in (game.name, plain_name(game.title), *game.also):
            return Repository(game.repository)
    raise _unknown(words)


def usual_name(source: GameSource) -> str:
    """What the game is called, unless the user chooses a name."""
    if isinstance(source, Address):
        github = re.match(r"https?://(?:www\.)?github\.com/[^/]+/([^/]+)/", source.url)
        name = plain_name(github[1] if github else source.file_name.stem)
    else:
        known = (game.name for game in known_games() if game.repository.lower() == source.path.lower())
        name = next(known, plain_name(source.path.partition("/")[2]))
    return name[:_MAX_NAME_LENGTH].strip("-") or "game"


def _from_address(url: str) -> GameSource:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web:
        hint = advice(
            "It should start with https://. For data on this computer, use `orbat import`.",
            "It should start with https://.",
        )
        raise UnreadableError(f"{url} is not a web address.", hint)
    path = unquote(parts.path).strip("/").split("/")
    repository, page = _REPOSITORY.fullmatch("/".join(path[:2])), "/".join(path[2:])
    if parts.hostname not in _GITHUB_HOSTS or not repository or _FILE_PAGE.match(page):
        return Address(url)
    version = _VERSION_PAGE.fullmatch(page)
    return Repository(repository[1], version[1] if version else "")


def _unknown(words: str) -> UnreadableError:
    wanted = set(plain_name(words).split("-"))
    similar = [
        game.name
        for game in known_games()
        if wanted <= set(plain_name(f"{game.name} {game.title}").split("-"))
    ]
    meant = similar[:_MAX_SUGGESTED] or nearest(words, [game.name for game in known_games()], 3)
    hint = advice(
        "`orbat get --names` lists the short names. You can also give OWNER/REPO or an address. "
        "For data on this computer, use `orbat import`.",
        "Choose a name from the list, give the address of its data, or drop its zip on the page.",
    )
    return UnreadableError(f"Orbat knows no game called {words}.", f"{suggesting(meant)} {hint}".lstrip())
