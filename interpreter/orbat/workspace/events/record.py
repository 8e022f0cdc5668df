"""Reads and writes `event.toml`, which an organiser may also type. docs/events.md describes it."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from typing import Any

import tomli_w
from attrs import asdict, define, field, frozen

from orbat.base.numbers import Exact, format_number
from orbat.base.text import did_you_mean, fold, listed, printable
from orbat.formats.text import UnreadableError
from orbat.roster.header import number_in

_EVENT_KEYS = {"name": str, "game": str, "pack": object, "points": object, "book": str, "player": list}
_PLAYER_KEYS = {"name": str, "book": str, "may_replace": str, "removed": bool, "list": list}
_LIST_KEYS = {"file": str, "sent_as": str, "added": str, "change": str}
_STRING = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""")
_TYPE_NAMES = {str: "text in quotes", bool: "true or false", list: "a list of tables"}


@frozen
class EventTerms:
    """`game` and `packs` are named from the event's folder. `book` is for the lists that name none."""

    game: str = ""
    packs: tuple[str, ...] = ()
    points: Exact | None = None
    book: str = ""


@frozen
class ListVersion:
    """`file` is in the event's folder of lists. `change` is what the organiser altered, if they made it."""

    file: str
    sent_as: str = ""
    added: str = ""
    change: str = ""


@define
class Player:
    """The last of `lists` counts. `may_replace` names a player who may have sent this as a correction."""

    name: str
    lists: list[ListVersion]
    book: str = ""
    may_replace: str = ""
    removed: bool = False

    @property
    def current(self) -> ListVersion:
        return self.lists[-1]


@define
class EventRecord:
    name: str
    terms: EventTerms
    players: list[Player] = field(factory=list)
    comments: list[str] = field(factory=list)


def points_in(value: object) -> Exact | None:
    """Raises `UnreadableError` unless the value is a limit, or is empty."""
    points = number_in(str(value))
    if value != "" and (points is None or points < 0):
        raise UnreadableError(f"The points must be a number such as 2000, not `{printable(str(value))}`.")
    return points


def parse_record(text: str, file: str) -> EventRecord:
    """Raises `UnreadableError`."""
    try:
        # As text, `2.000` is refused as it is in a roster's header, and not taken for two.
        event = _checked(tomllib.loads(text, parse_float=lambda number: number), _EVENT_KEYS, "name")
        points = points_in(event.get("points", ""))
        packs = _packs_in(event.get("pack", ""))
        players = [_player(each) for each in event.get("player", ())]
    except (ValueError, RecursionError) as error:
        hint = 'Each line has the form `name = "Spring Open"`, with straight quotes.'
        raise UnreadableError(f"{file} cannot be read: {error}.", hint) from None
    except UnreadableError as error:
        raise UnreadableError(f"{file} has a mistake. {error.message}", error.hint) from None
    for name, count in Counter(fold(each.name) for each in players).items():
        if count > 1:
            raise UnreadableError(f"{file} has {count} players called {printable(name)}.")
    game, book = (event.get(key, "").strip() for key in ("game", "book"))
    return EventRecord(event["name"], EventTerms(game, packs, points, book), players, _comments(text))


def _packs_in(value: object) -> tuple[str, ...]:
    names: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(name, str) for name in names):
        raise UnreadableError(f"`pack` must be {_TYPE_NAMES[str]}.")
    return tuple(name.strip() for name in names if name.strip())


def record_text(record: EventRecord) -> str:
    terms, points = record.terms, record.terms.points
    pack = terms.packs if len(terms.packs) > 1 else "".join(terms.packs)
    limit = points if points is None or isinstance(points, int) else format_number(points)
    blocks = ["".join(f"{line}\n" for line in record.comments)]
    blocks[0] += _lines(
        {"name": record.name, "game": terms.game, "pack": pack, "points": limit, "book": terms.book}
    )
    for player in record.players:
        fields = asdict(player)
        lists = [f"[[player.list]]\n{_lines(each)}" for each in fields.pop("lists")]
        blocks.append("".join([f"[[player]]\n{_lines(fields)}", *lists]))
    return "\n".join(blocks)


def _comments(text: str) -> list[str]:
    """A comment at the end of a line keeps that line in front of it, to show what it is about."""
    lines = (line.strip() for line in text.split("\n") if "#" in _STRING.sub("", line))
    return [line if line.startswith("#") else f"# {line}" for line in lines]


def _lines(fields: dict[str, Any]) -> str:
    given = {key: value for key, value in fields.items() if value not in ("", None) and value is not False}
    return tomli_w.dumps(given)


def _player(table: object) -> Player:
    fields = _checked(table, _PLAYER_KEYS, "name", "list")
    lists = [ListVersion(**_checked(each, _LIST_KEYS, "file")) for each in fields.pop("list")]
    return Player(lists=lists, **fields)


def _checked(table: object, types: Mapping[str, type], *needed: str) -> dict[str, Any]:
    """An unknown key is refused, because a misspelt `pack` would otherwise leave the pack out."""
    if not isinstance(table, dict):
        raise UnreadableError("Each player must start with `[[player]]`, and a list with `[[player.list]]`.")
    for key, value in table.items():
        if key not in types:
            hint = did_you_mean(key, types) or f"The keys there are {listed(types)}."
            raise UnreadableError(f"`{printable(key)}` is not a key where it stands.", hint)
        if not isinstance(value, types[key]):
            raise UnreadableError(f"`{key}` must be {_TYPE_NAMES[types[key]]}.")
    for key in needed:
        if not table.get(key):
            raise UnreadableError(f"A `{key}` is missing.")
    return table
