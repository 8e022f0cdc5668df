"""The reply that each route gives. A field's name is its key in the JSON.

The page's TypeScript types are generated from these classes by interpreter/page/generate_types.py.
A path such as `at` or `focus` leads to a pick by indexes: [2, 0] is the first pick inside the third row.
"""

from collections.abc import Sequence
from typing import Any, Literal, NewType

from attrs import define
from cattrs import Converter

from orbat.base.problems import Severity
from orbat.check.outcome import Verdict
from orbat.menus.choices import MenuGroup

Json = dict[str, Any]
# What `orbat check --json` prints. Its shape belongs to check/, so it is passed on as it is.
CheckReport = NewType("CheckReport", Json)


@define
class AboutReply:
    version: str
    folder: str


@define
class ListedFile:
    """`of` names a roster's rulebook, or the rulebooks that a variant is for.

    A `published` file came with a site, and can only be read.
    """

    path: str
    kind: Literal["roster", "rulebook", "variant", "library"]
    title: str
    of: list[str]
    published: bool = False


@define
class FilesReply:
    """`stamp` changes whenever one of the files does."""

    files: list[ListedFile]
    keywords: Sequence[str]
    stamp: str


@define
class ReadReply:
    text: str
    version: str | None


@define
class SaveReply:
    version: str


@define
class TextReply:
    text: str


@define
class RoszReply:
    """`data` is the file in base64. Each of the `warnings` names something that it does not hold."""

    data: str
    warnings: Sequence[str]


@define
class SolveReply:
    status: Literal["found", "none", "unknown", "refused"]
    text: str | None
    summary: str
    changes: Sequence[str]
    reasons: Sequence[str]


@define
class LintProblem:
    """`start` and `end` count UTF-16 code units, as JavaScript does."""

    severity: Severity
    code: str
    message: str
    hint: str | None
    file: str | None
    line: int | None
    start: int
    end: int


@define
class EffectOnRoster:
    summary: str
    reasons: Sequence[str]


@define
class LintReply:
    problems: list[LintProblem]
    changes: list[str] | None
    effect: EffectOnRoster | None


@define
class EventFinding:
    """Each of `quotes` is a place, such as `list.txt:3`, and the text of that line."""

    severity: Severity
    rule: str | None
    message: str
    detail: str
    quotes: Sequence[tuple[str, str]]


@define
class EventRow:
    """`rules` is a letter for the rules that were used, or empty if all rosters had the same.

    `shown` has the army's value for each of the reply's `figures`, which are the labels of `show` lines.
    """

    file: str
    army: str
    verdict: Verdict
    spent: str
    rules: str
    reason: str
    findings: list[EventFinding]
    rulebook: str
    shown: list[str]


@define
class EventReply:
    results: list[EventRow]
    summary: list[str]
    cautions: list[str]
    csv: str
    figures: list[str]


@define
class UnitCatalogue:
    at: Sequence[int]
    groups: list[MenuGroup]


@define
class OpenUnit:
    profile: list[tuple[str, str]]
    notes: list[str]
    options: list[MenuGroup]


@define
class ArmyRow:
    """A unit, or a force with `rows` of its own. `lines` are its first and last line in the text."""

    at: Sequence[int]
    name: str
    copies: int
    count: int | None
    sized: bool
    written: bool
    lines: tuple[int, int] | None
    price: str
    summary: str
    rows: "list[ArmyRow] | None"


@define
class SettingView:
    """A header line that the rulebook adds. One with no `choices` is a number."""

    name: str
    value: str
    choices: Sequence[str]
    fixed: bool


@define
class ArmyView:
    """`takes` is what the top level of the army holds. `whole` is false if a line was not understood.

    An `imported` army can be saved as a `.rosz`.
    """

    focus: Sequence[int]
    open: OpenUnit | None
    catalogue: UnitCatalogue
    takes: Literal["unit", "force"]
    rows: list[ArmyRow]
    settings: list[SettingView]
    whole: bool
    imported: bool


@define
class ConversionRemark:
    """A header line that says what the list `lacks` of an app's file, or else what was amiss with that."""

    key: str
    text: str
    lacks: bool


@define
class HeaderView:
    army: str
    points: str
    rulebook: str
    variants: list[str]
    remarks: list[ConversionRemark]


@define
class CurrencyTotal:
    """`left` is the distance to the limit, in either direction."""

    currency: str
    spent: str
    limit: str | None
    left: str | None
    over: bool


@define
class BarView:
    """`length` and `marks` are in thousandths of the chart's width."""

    category: str
    points: str
    bounds: str
    kept: bool
    length: int
    marks: list[int]


@define
class RulesUsed:
    """Whose rules gave a verdict in a site. `label` says it in words."""

    is_clubs: bool
    label: str
    fingerprint: str


@define
class BuildReply:
    """`changeable` says for each finding whether house rules can change its rule.

    `army` is null if the rulebook does not load, or if it was not asked for. `rules` is null if it does
    not load, or if this is no site.
    """

    text: str
    report: CheckReport
    header: HeaderView
    changeable: list[bool]
    totals: list[CurrencyTotal]
    bars: list[BarView]
    army: ArmyView | None
    rules: RulesUsed | None


_converter = Converter(omit_if_default=True)
_converter.register_unstructure_hook(CheckReport, lambda report: report)


def to_json(reply: object, reply_type: type) -> Json:
    fields: Json = _converter.unstructure(reply, reply_type)
    return fields
