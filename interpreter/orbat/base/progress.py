"""How a long job tells its front end how far it has got."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple


class Step(NamedTuple):
    """`total` is None if it is not known."""

    title: str
    done: int = 0
    total: int | None = None
    in_bytes: bool = False


Progress = Callable[[Step], None]


def unwatched(step: Step) -> None:
    """For a job whose progress nobody wants."""


def steps(names: Sequence[str], title: str, progress: Progress) -> Iterator[str]:
    """Yields the names, and reports each as a step."""
    for done, name in enumerate(names):
        progress(Step(title, done, len(names)))
        yield name
