"""The requests and replies of the routes for kept events. `event` is the path of an event's folder."""

from collections.abc import Sequence
from typing import Literal

from attrs import define, field

from orbat.apps.workbench.requests import ApiRequest, SentFile
from orbat.base.problems import Severity
from orbat.check.outcome import Verdict


@define(kw_only=True)
class EventsRequest(ApiRequest):
    """Games and packs are named as from this event, or else as from a new one."""

    event: str | None = None


@define(kw_only=True)
class TableRequest(ApiRequest):
    event: str


@define(kw_only=True)
class ExportRequest(TableRequest):
    format: Literal["csv", "html", "messages"]


@define(kw_only=True)
class PlayerRequest(TableRequest):
    player: str


@define(kw_only=True)
class EventTermsRequest(ApiRequest):
    """Without an `event`, one is started. A term that is left out stays as it is."""

    event: str | None = None
    name: str | None = None
    game: str | None = None
    pack: str | None = None
    points: str | None = None
    book: str | None = None


@define(kw_only=True)
class EnterRequest(TableRequest):
    """Either `files`, or the `text` that a `player` sent."""

    files: list[SentFile] = field(factory=list)
    player: str = ""
    text: str | None = None


@define
class PlayerEdit:
    """`value` is the new name, the book, the other player, the text, or the file of an earlier list.

    An `answer` and an `edit` are refused unless the player's list is still the `file` that was shown.
    An answer is also refused unless it still makes the `change` that was shown, which is its `value`.
    """

    do: Literal[
        "rename", "remove", "restore", "book", "merge", "separate", "replace", "edit", "answer", "revert"
    ]
    value: str = ""
    file: str = ""
    upload: SentFile | None = None
    answer: int = 0


@define(kw_only=True)
class PlayerEditRequest(PlayerRequest):
    edit: PlayerEdit


@define
class EventChoice:
    name: str
    title: str
    group: str = ""


@define
class EventsReply:
    events: list[EventChoice]
    games: list[EventChoice]
    packs: list[EventChoice]


@define
class EventChanged:
    """`notes` name the files that did not become a row, and say why."""

    event: str
    notes: Sequence[str]
    player: str = ""


@define
class FaultView:
    severity: Severity
    text: str
    line: int | None
    quote: str


@define
class CheckedRow:
    """`was` is the verdict before the rules changed. `more` counts the findings that are not in `reasons`.

    `identical` names the other players who have the same army.
    """

    army: str
    book: str
    verdict: Verdict
    was: Verdict | None
    spent: str
    shown: dict[str, str]
    reasons: list[FaultView]
    more: int
    identical: str


@define
class PlayerRow:
    """`checked` is null until the list's turn comes."""

    name: str
    versions: int
    may_replace: str
    checked: CheckedRow | None


@define
class TableReply:
    """While any row is `waiting`, ask again: each request checks some more. `summary` comes with the last."""

    name: str
    game: str
    pack: str
    points: str
    book: str
    books: list[EventChoice]
    rows: list[PlayerRow]
    removed: list[str]
    waiting: int
    figures: list[str]
    summary: list[str]
    cautions: list[str]
    problem: str


@define
class AnswerView:
    """An edit names it by `index` and `change`, since other rules would give the index to another answer."""

    index: int
    label: str
    change: str


@define
class QuestionView:
    fault: FaultView
    answers: list[AnswerView]


@define
class VersionView:
    """`text` says why, if the file cannot be read."""

    file: str
    sent_as: str
    added: str
    change: str
    text: str


@define
class PlayerReply:
    """`text` is null for a file that is no typed list. `likely_books` is null unless one has to be chosen."""

    name: str
    file: str
    book: str
    checked: CheckedRow
    text: str | None
    findings: list[QuestionView]
    likely_books: Sequence[str] | None
    message: str
    history: list[VersionView]
