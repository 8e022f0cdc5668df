"""What a site publishes."""

from pathlib import Path

from attrs import field, frozen


@frozen
class Contents:
    """`files` are the club's, by their paths in its folder. `games` are the files of fetched games, by
    `GAME/PATH`. `bundled` are the bundled files that the page offers, by their paths in the workbench.
    """

    title: str
    files: dict[str, Path] = field(factory=dict)
    games: dict[str, Path] = field(factory=dict)
    bundled: tuple[str, ...] = ()
