"""A command whose extra is missing says what to install."""

from importlib.util import find_spec

from orbat.apps.cli.console import refuse
from orbat.base.text import missing_extra


def require(extra: str, purpose: str, *packages: str) -> None:
    """Ends the command unless all of `packages`, which make up that extra, are installed."""
    if missing := " ".join(package for package in packages if find_spec(package) is None):
        refuse(missing_extra(extra, purpose, missing))
