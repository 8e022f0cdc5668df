"""The record, in a fetched game's folder, of where its data came from."""

import json
import os
from contextlib import suppress
from pathlib import Path

from attrs import asdict, fields_dict, frozen

from orbat.workspace.imported_folders import INDEX

ORIGIN = os.path.join(os.path.dirname(INDEX), "source.json")
_SHORT_COMMIT = 7


@frozen
class Origin:
    """`source` is `OWNER/REPO` or an address. `pinned` is the version that the user asked to stay at.

    A file from an address has a `sha256`, and perhaps an `etag`. `importer` is the version of Orbat.
    """

    source: str
    pinned: str = ""
    release: str = ""
    commit: str = ""
    sha256: str = ""
    etag: str = ""
    importer: str = ""

    @property
    def version(self) -> str:
        """Such as `v1.2 (commit 0123abc)`."""
        if not self.commit:
            return f"checksum {self.sha256[:_SHORT_COMMIT]}"
        commit = f"commit {self.commit[:_SHORT_COMMIT]}"
        return f"{self.release} ({commit})" if self.release else commit

    def has_data_of(self, other: "Origin") -> bool:
        return (self.commit, self.sha256) == (other.commit, other.sha256)

    def text(self) -> str:
        return json.dumps({key: value for key, value in asdict(self).items() if value}, indent=1) + "\n"


def read_origin(folder: Path) -> Origin | None:
    """None if the folder has no record that can be read."""
    with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
        record = json.loads((folder / ORIGIN).read_bytes())
        return Origin(**{key: str(value) for key, value in record.items() if key in fields_dict(Origin)})
    return None
