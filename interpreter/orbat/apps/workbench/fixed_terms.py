"""The terms that an event's own site fixes for every army."""

from attrs import frozen


@frozen
class FixedTerms:
    """`rulebook`, `variants` and `points` are as `-r`, `--with` and `--points` in the top of the folder.

    `titles` are those of the variants. `books` are what a header may name, and are empty if it may name any.
    """

    rulebook: str | None
    variants: list[str] | None
    points: str | None
    titles: list[str]
    books: list[str]
