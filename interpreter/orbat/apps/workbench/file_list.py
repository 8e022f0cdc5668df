"""Lists the files that the workbench can open, each with the title and rulebook that it names."""

import os
import re
from contextlib import suppress
from functools import lru_cache

from orbat.apps.workbench.errors import RequestError
from orbat.apps.workbench.folder import SAVED, Folder, shipped, suffix_of
from orbat.apps.workbench.replies import ListedFile
from orbat.base.spans import Source
from orbat.formats.text import UnreadableError
from orbat.rewrite.headers import header_value
from orbat.roster.header import books_named
from orbat.workspace.lookup import SUFFIX, bundled
from orbat.workspace.rulebook_reader import parse_source

# Parsing a whole imported game for its titles would take seconds.
_HEADING = re.compile(r"^(?:rulebook|variant)\b(?:.*,[ \t]*(?:#.*)?\n)*.*", re.MULTILINE)


def list_files(folder: Folder) -> list[ListedFile]:
    books = {path.resolve() for path in bundled().values()}
    offered = [path for path, place in shipped().items() if place in books or place.suffix != SUFFIX]
    found = []
    for path in (*folder.paths(), *offered):
        with suppress(OSError):
            status = os.stat(shipped().get(path) or folder.root / path)
            found.append(_describe(folder, path, (status.st_mtime_ns, status.st_size)))
    return found


@lru_cache(4096)
def _describe(folder: Folder, path: str, stamp: object) -> ListedFile:
    """`stamp` is there only so that a changed file is read again."""
    text = ""
    # One that cannot be read is listed all the same, and says why when it is opened.
    with suppress(UnreadableError, RequestError):
        text = "" if suffix_of(path) in SAVED else folder.read(path)[0]
    if suffix_of(path) != SUFFIX:
        book = books_named(text)[0]
        return ListedFile(path, "roster", header_value(text, "army"), [book] if book else [])
    line = _HEADING.search(text)
    if line and (heading := parse_source(Source(path, line[0])).heading):
        bases = [base.text for base in heading.bases]
        return ListedFile(path, heading.word, heading.title, bases)
    return ListedFile(path, "library", "", [])
