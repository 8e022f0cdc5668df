"""Writes a command's output file: whole or not at all, and never over one of its inputs."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from orbat.apps.cli.console import refuse
from orbat.workspace.files import replacing


def write_output(path: str | Path, data: bytes | str | Iterable[str]) -> None:
    """Text is written as UTF-8, and may come piece by piece. A failure ends the command with status 2."""
    ensure_writable(path)
    try:
        with replacing(Path(path)) as stream:
            for part in [data] if isinstance(data, bytes | str) else data:
                stream.write(part.encode(errors="replace") if isinstance(part, str) else part)
    except OSError as error:
        refuse_output(path, str(error.strerror or error))


def ensure_writable(path: str | Path, inputs: Iterable[str] = ()) -> None:
    """Refuses an output that is sure to fail, so that a long job can find out before it starts."""
    if any(same_file(path, each) for each in inputs):
        refuse_output(path, "it is one of the files that this command reads. Choose another name")
    folder = os.path.dirname(path) or "."
    if os.path.isdir(path):
        refuse_output(path, "it is a folder. Name a file in it")
    if not os.path.isdir(folder):
        refuse_output(path, f"there is no folder called {folder}")
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):
        refuse_output(path, os.strerror(errno.EACCES))


def same_file(one: str | Path, other: str | Path) -> bool:
    """Whether two paths lead to one file, even through links, or if that file does not exist yet."""
    try:
        return os.path.samefile(one, other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def refuse_output(path: str | Path, why: str) -> NoReturn:
    refuse(f"{path} cannot be written: {why}.")
