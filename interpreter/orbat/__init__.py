"""Orbat: army lists as text, and rosters checked against them.

Only the names in `__all__` are public. Every module inside the package is private, and may change.
"""

from orbat.api import Report, Rulebook, load
from orbat.base.problems import RulebookError

__all__ = ["Report", "Rulebook", "RulebookError", "load"]
