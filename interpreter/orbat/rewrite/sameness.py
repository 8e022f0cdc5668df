"""Only for tools/solve/incomplete.py, until that imports `units_in` from its new home."""

from orbat.rewrite.trying import units_in

__all__ = ["units_in"]
