"""Writes a command's output file: whole or not at all, and never over one of its inputs."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from orbat.apps.cli.console import refuse
from orbat.workspace.files import replacing


def write_output(path: str | os.PathLike[str], data: bytes | str, inputs: Iterable[Path] = ()) -> None:
    """Text is written as UTF-8. A failure is reported, and ends the command with status 2."""
    stream_output(path, [data], inputs)


def stream_output(
    path: str | os.PathLike[str], parts: Iterable[bytes | str], inputs: Iterable[Path] = ()
) -> None:
    """Like `write_output`, for an output that is made piece by piece."""
    ensure_writable(path, inputs)
    try:
        with replacing(Path(path)) as stream:
            for part in parts:
                stream.write(part.encode(errors="replace") if isinstance(part, str) else part)
    except OSError as error:
        refuse_output(path, str(error.strerror or error))


def ensure_writable(path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> None:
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


def same_file(one: str | os.PathLike[str], other: str | os.PathLike[str]) -> bool:
    """Whether two paths lead to one file, even through links, or if that file does not exist yet."""
    try:
        return os.path.samefile(one, other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def refuse_output(path: str | os.PathLike[str], why: str) -> NoReturn:
    refuse(f"{os.fspath(path)} cannot be written: {why}.")
