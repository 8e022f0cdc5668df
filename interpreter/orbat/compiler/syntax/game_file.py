"""What the name of a whole game leads to, in `variant "Title" of "game"`."""

from collections.abc import Callable

from attrs import frozen

from orbat.base.spans import Source
from orbat.compiler.syntax import tree


@frozen(slots=False)
class GameFile(tree.File):
    """It has no statements, and the text of its `source` changes whenever one of the game's files does.

    `sources` are the game's rulebooks and all that they lead to. None is parsed until `read` is called.
    """

    sources: tuple[Source, ...]
    read: Callable[[Source], tree.File]
    # The names of the rulebooks that include one of the sources.
    books_using: Callable[[Source], list[str]]
