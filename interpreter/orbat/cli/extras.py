"""A command whose extra is missing says what to install."""

from importlib.util import find_spec

from orbat.cli.console import refuse


def require(extra: str, purpose: str, *packages: str) -> None:
    """Ends the command unless all of `packages`, which make up that extra, are installed."""
    if missing := " ".join(package for package in packages if find_spec(package) is None):
        refuse(
            f"{purpose} needs the extra `{extra}`. Install it with `pip install {missing}`, "
            f'or with `pip install ".[{extra}]"` in a clone of Orbat.'
        )
