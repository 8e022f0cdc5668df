"""Every Orbat file available: the bundled ones, and those of ../shared where it exists."""

from support.paths import CHECKOUT, SHARED

BUNDLED = sorted(path for folder in ("rulebooks", "stdlib") for path in (CHECKOUT / folder).rglob("*.orbat"))
ALL_FILES = [*BUNDLED, *sorted((SHARED / "cases").rglob("*.orbat"))]


def short_name(path):
    return "/".join(path.parts[-2:])
