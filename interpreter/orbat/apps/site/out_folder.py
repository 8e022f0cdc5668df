"""The folder that a site is written to. Nothing in it is replaced or removed but an earlier site's files."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from orbat.formats.text import UnreadableError

_SITE_INDEX = re.compile(rb'<script id="site-index" type="application/json">(.*?)</script>', re.DOTALL)


def assets_of_site(folder: Path) -> set[str] | None:
    """The URLs of the assets of the site in this folder. None if it has no site of Orbat's."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if found := _SITE_INDEX.search((folder / "index.html").read_bytes()):
            return set(json.loads(found[1])["assets"])
    return None


def ensure_usable(out: Path, folder: Path) -> None:
    """`folder` is the one to publish. Hidden files, such as git's, may be there. Raises `UnreadableError`."""
    if Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(out)):
        reason = "it holds the folder that you are publishing"
    elif os.path.lexists(out) and not out.is_dir():
        reason = "it is not a folder"
    elif any(out.glob("[!.]*")) and assets_of_site(out) is None:
        reason = "it has other files in it, and is not a site that Orbat wrote"
    else:
        return
    raise UnreadableError(f"The site cannot be written to {out}: {reason}.", "Name a new or empty folder.")


def remove_assets(out: Path, urls: Iterable[str]) -> None:
    """Also removes the folders that this leaves empty."""
    top = Path(os.path.realpath(out)) / "assets"
    for url in urls:
        path = Path(os.path.realpath(out / url))
        if path.is_relative_to(top):
            with suppress(OSError):
                path.unlink()
                os.removedirs(path.parent)
