"""Advice that depends on the front end, since someone who uses the workbench's page types no commands."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_for_page = ContextVar("is_for_page", default=False)


def advice(terminal: str, page: str = "") -> str:
    """`terminal` may name commands and flags. `page` says the same in clicks, or is empty."""
    return page if _is_for_page.get() else terminal


@contextmanager
def advising_page() -> Iterator[None]:
    token = _is_for_page.set(True)
    try:
        yield
    finally:
        _is_for_page.reset(token)
