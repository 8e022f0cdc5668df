"""Changes several files of a folder as one step, so that a killed process leaves all of the change or none.

The new files are first written to a hidden folder inside it, with a plan of where they go. A single rename
turns that folder into the journal, and from then on the change counts as made. Whoever next finds a journal
carries out what is left of its plan, before reading anything. The folder itself is never renamed, because it
may hold the user's own files, and Windows cannot rename a folder that a terminal is in.
"""

import errno
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from orbat.base.problems import Problem, RulebookError
from orbat.workspace.files import replacing

_JOURNAL = ".orbat-journal"
_STAGING = ".orbat-staging-"
_PLAN = "plan.json"


class _Step(NamedTuple):
    """Moves the file `staged` to `name`, or removes `name` if there is none.

    `digests` are those of its content before and after. Any other content is the user's.
    """

    name: str
    staged: str | None
    digests: list[str]


def digest(data: bytes) -> str:
    """Git on Windows may change line endings, which does not count as an edit."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def content_of(path: Path) -> bytes | None:
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return None


class FolderUpdate:
    def __init__(self, folder: Path, staging: Path) -> None:
        self._folder, self._staging = folder, staging

    def commit(self, contents: Mapping[str, bytes | None]) -> None:
        """Gives each file its content. None removes it. If this raises `OSError`, nothing has changed."""
        folder, journal = self._folder, self._folder / _JOURNAL
        for home in {(folder / name).parent for name in contents}:
            if not _is_inside(home, folder):
                raise OSError(errno.EXDEV, "It is a link to another folder", str(home))
        before = {name: content_of(folder / name) for name in contents}
        _stage(folder, self._staging, contents)
        self._staging.rename(journal)
        try:
            _carry_out(folder)
        except OSError:
            # The way back is a plan too, so it is just as safe from being killed.
            _stage(folder, journal, before)
            _carry_out(folder)
            raise


@contextmanager
def updating(folder: Path) -> Iterator[FolderUpdate]:
    """Look at the folder inside this block. Of two updates at once, the one that began first fails."""
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    staging = _new_staging(folder)
    try:
        staging.mkdir(parents=True)
        for other in folder.glob(f"{_STAGING}*"):
            if other != staging:
                _discard(other)
        finish_update(str(folder))
        yield FolderUpdate(folder, staging)
    finally:
        with suppress(OSError):
            _discard(staging)
            for each in made:
                each.rmdir()


def finish_update(folder: str) -> None:
    """Completes an update that was cut short, if there is one. Raises `RulebookError` if it cannot."""
    if not os.path.isfile(os.path.join(folder, _JOURNAL, _PLAN)):
        return
    try:
        _carry_out(Path(folder))
    except OSError as error:
        reason = f"{error.filename2 or error.filename} cannot be written: {error.strerror}"
        hint = "Close any program that has it open, and try again."
    except (ValueError, TypeError, RecursionError):
        reason = "its plan is damaged"
        hint = f"Delete {os.path.join(folder, _JOURNAL)}, and import the game again with --force."
    else:
        return
    message = f"An import into {folder} was cut short, and cannot be finished, since {reason}."
    raise RulebookError([Problem("unreadable", message, hint=hint)])


def _new_staging(folder: Path) -> Path:
    return folder / f"{_STAGING}{os.urandom(6).hex()}"


def _stage(folder: Path, staging: Path, contents: Mapping[str, bytes | None]) -> None:
    steps = []
    for name, new in contents.items():
        if new == (old := content_of(folder / name)):
            continue
        staged = None
        if new is not None:
            staged = os.urandom(8).hex()
            (staging / staged).write_bytes(new)
        steps.append(_Step(name, staged, [digest(each) for each in (old, new) if each is not None]))
    with replacing(staging / _PLAN) as stream:
        stream.write(json.dumps(steps).encode())


def _carry_out(folder: Path) -> None:
    """Any step may have been taken already, even by a process that is still at work."""
    journal = folder / _JOURNAL
    if (plan := content_of(journal / _PLAN)) is None:
        return
    steps = [_Step(*each) for each in json.loads(plan)]
    # The folder may have come from someone else, with a plan of their making.
    paths = [(folder / step.name).parent for step in steps]
    paths += [journal / step.staged for step in steps if step.staged]
    if not all(_is_inside(path, folder) for path in paths):
        raise ValueError
    for step in steps:
        with suppress(FileNotFoundError):
            _take(step, folder / step.name, journal)
    _discard(journal)


def _is_inside(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _take(step: _Step, target: Path, journal: Path) -> None:
    if step.staged and not (journal / step.staged).exists():
        return
    found = content_of(target)
    is_edited = found is not None and digest(found) not in step.digests
    if step.staged:
        if is_edited:
            spare = (target.with_name(f"{target.name}.edited-{number}") for number in count(1))
            target.rename(next(each for each in spare if not os.path.lexists(each)))
        target.parent.mkdir(exist_ok=True)
        (journal / step.staged).replace(target)
    elif not is_edited:
        target.unlink()
        with suppress(OSError):
            target.parent.rmdir()


def _discard(hidden: Path) -> None:
    """It is renamed first, so that a half-deleted folder is never taken for a whole one."""
    # Imported here, because every check imports this module.
    import shutil

    with suppress(FileNotFoundError):
        shutil.rmtree(hidden.rename(_new_staging(hidden.parent)), ignore_errors=True)
