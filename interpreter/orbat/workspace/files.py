"""Reads files up to a size limit, and writes them whole or not at all.

`name` is what an error message calls the file. Reading raises `UnreadableError`.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO, BinaryIO

from orbat.formats.text import UnreadableError, decoded, too_large


def read_text(path: Path, name: str, max_bytes: int) -> str:
    return decoded(read_bytes(path, name, max_bytes), name)


def read_bytes(path: Path, name: str, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, name, max_bytes)
    except FileNotFoundError:
        raise UnreadableError(f"There is no file called {name}.") from None
    except IsADirectoryError:
        raise UnreadableError(f"{name} is a folder, not a file.") from None
    except (OSError, ValueError) as error:
        raise UnreadableError(f"{name} cannot be read: {getattr(error, 'strerror', error)}.") from None


def read_stream(stream: IO[bytes], name: str, max_bytes: int) -> bytes:
    data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise too_large(name, max_bytes)
    return data


@contextmanager
def replacing(path: Path, sync: bool = True) -> Iterator[BinaryIO]:
    """Gives a stream whose content replaces the file, but only if the block ends without an error.

    With `sync`, it waits for the disk first, so that a power cut cannot leave an empty file.
    """
    if path.exists() and not path.is_file():
        # A pipe or a device is written to, not replaced.
        with path.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".orbat-{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as stream:
            yield stream
            if sync:
                stream.flush()
                os.fsync(stream.fileno())
        with suppress(OSError):
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def numbered(name: str, separator: str = "-") -> Iterator[str]:
    """The names to try until one is free: `name`, `name-2`, `name-3` and so on."""
    yield name
    yield from (f"{name}{separator}{number}" for number in count(2))
