"""Orbat: army lists as text, and rosters checked against them.

Only the names in `__all__` are public. Every module inside the package is private, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Report", "Rulebook", "RulebookError", "load"]

if TYPE_CHECKING:
    from orbat.api import Report, Rulebook, load
    from orbat.base.problems import RulebookError
else:
    # The names are imported on first use, so that each command pays only for the modules that it needs.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'orbat' has no attribute {name!r}")
        return getattr(import_module("orbat.api"), name)

    def __dir__():
        return [*globals(), *__all__]
