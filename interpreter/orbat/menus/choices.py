"""A menu as data. The workbench sends it to the page as it is, so a field's name is its key in the JSON."""

from collections.abc import Sequence

from attrs import define


@define
class TakenOption:
    """`count` is null if the player cannot choose it. `written` is false if it came with another pick."""

    at: Sequence[int]
    name: str
    count: int | None
    written: bool
    options: "list[MenuGroup]"


@define
class MenuChoice:
    """`name` is what an edit calls it, and `label` is what the page shows. The catalogue has no `taken`.

    `swap` says what is given up for it, as in "in place of 2 Skirmishers".
    """

    name: str
    label: str
    price: str
    note: str
    swap: str
    taken: list[TakenOption] | None = None


@define
class MenuGroup:
    """`bound` says how many may be taken, such as "may take up to 3"."""

    title: str
    bound: str
    choices: list[MenuChoice]
