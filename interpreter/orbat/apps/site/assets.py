"""The files below a site's assets/. Each has a hash of its content in its URL, so it never changes."""

import gzip
import hashlib
from collections.abc import Mapping

from orbat.apps.site.index import Archive, Asset, Needed

_HASH_DIGITS = 16


class Assets:
    def __init__(self) -> None:
        self.contents: dict[str, bytes] = {}
        self.listed: dict[str, Asset] = {}
        self.archives: list[Archive] = []

    def add_file(self, name: str, content: bytes, needed: Needed, role: str | None = None) -> str:
        """Returns its URL."""
        stem, _, suffix = name.partition(".")
        return self._add(f"assets/{stem}-{digest_of({name: content})}.{suffix}", content, needed, role)

    def add_folder(self, name: str, files: Mapping[str, bytes], needed: Needed) -> str:
        """For files that refer to each other by name. Returns the folder's URL."""
        url = f"assets/{name}-{digest_of(files)}/"
        for path, content in files.items():
            self._add(url + path, content, needed, f"{name}/{path}" if needed == "asked" else None)
        return url

    def add_archive(
        self,
        name: str,
        files: Mapping[str, bytes],
        needed: Needed,
        role: str | None = None,
        optional: bool = False,
    ) -> str:
        """`files` are by their places in the worker. Returns its URL."""
        # Some hosts would tell the browser to unpack a `.gz`, and others would not.
        url = self.add_file(f"{name}.bin", gzip.compress(b"".join(files.values()), 6, mtime=0), needed, role)
        self.archives.append(Archive(url, {place: len(data) for place, data in files.items()}, optional))
        return url

    def _add(self, url: str, content: bytes, needed: Needed, role: str | None) -> str:
        self.contents[url] = content
        self.listed[url] = Asset(len(content), hashlib.sha256(content).hexdigest(), needed, role)
        return url


def digest_of(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(f"{name}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()[:_HASH_DIGITS]
