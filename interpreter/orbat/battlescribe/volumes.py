"""What an import's index says of each file that it converted."""

from attrs import frozen


@frozen
class Volume:
    """A game system or a catalogue. `file` has no suffix, and `uses` are all the files that it takes in."""

    id: str
    title: str
    revision: str
    game: str
    file: str
    uses: tuple[str, ...]
    playable: bool
