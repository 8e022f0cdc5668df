"""Turns columns such as `Min`, `Max` and `Unit size` into limits and rules, where their meaning is plain.

An entry whose bounds or price are in doubt gets a rule that leaves every roster that takes it undecided.
If it may have a minimum in the army, the rosters that leave it out are undecided too.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from orbat.base.text import fold, listed
from orbat.formats.grids import quote

from ..quoting import quoted
from .find_lists import words_of
from .read_entries import DASHES, NO_BOUND, SheetEntry, SheetTable

# Whether a column counts the models in one unit, or the picks in an army, or something that is neither.
_Meaning = Literal["size", "limit", "other"]
_Side = Literal["minimum", "maximum"]

_SIDES: dict[str, _Side] = {"min": "minimum", "minimum": "minimum", "max": "maximum", "maximum": "maximum"}
_MODEL_WORDS = {"size", "model", "figure"}
_COUNT_WORDS = {"qty", "quantity", "allowed", "allowance", "availability"}
_BOUND_WORDS = {*_SIDES, *_MODEL_WORDS, *_COUNT_WORDS}
_UNIT_WORDS = {"unit", "squad", "regiment", "troop", "mob", "team"}
# `words_of` leaves `copies` as `copie`.
_ARMY_WORDS = {"army", "force", "list", "roster", "warband", "copie"}
_KNOWN_WORDS = {*_BOUND_WORDS, *_UNIT_WORDS, *_ARMY_WORDS, "per", "in", "of", "number", "no", "count"}
# A stat with one of these in its heading may have been meant as a rule.
_RULE_WORDS = {*_SIDES, "size", "model", "option", "upgrade"}
_RANGE = re.compile(r"(?P<low>[0-9]{1,9}) ?(?:(?P<open>\+)|(?:-|to) ?(?P<high>[0-9]{1,9}))?(?: models?)?")
_FROM_A_NUMBER = re.compile(r"(at least|min\w*)\b|[0-9]+ ?(\+|-|to\b|or\b)")
_ZERO = re.compile(r"0+(?![0-9.,])")
# A smaller minimum or maximum could as well be a number of units.
_SMALLEST_SURE_SIZE: dict[_Side | None, int] = {"minimum": 3, "maximum": 10, None: 10}


class _Column(NamedTuple):
    """`side` is None if a cell gives both bounds. `meaning` is None if the heading does not say."""

    stat: str
    side: _Side | None
    meaning: _Meaning | None


class _Bounds(NamedTuple):
    minimum: int = 0
    maximum: int | None = None


class _UnclearError(Exception):
    """Its text tells the author how to make the spreadsheet clear.

    `columns` are those that may bound how many an army has, and that did not become a limit.
    """

    def __init__(self, advice: str, columns: Sequence[_Column] = ()) -> None:
        super().__init__(advice)
        self.columns = columns


def add_rules(table: SheetTable, remarks: list[str]) -> list[str]:
    """Gives the entries their rules, and returns the lines of those that are about the whole army."""
    columns = list(filter(None, (_column(stat, table) for stat in table.columns.stats)))
    others = (stat for stat in table.columns.stats if all(each.stat != stat for each in columns))
    if unchecked := [quote(stat) for stat in others if _RULE_WORDS.intersection(words_of(stat))]:
        remarks.append(
            f"What is under {listed(unchecked)} is shown on the profile, and is not checked as a rule."
        )
    if (guess := _meaning_of_bare_columns(columns, table)) and (bare := _stats(columns, None)):
        counted = "the models in each unit" if guess == "size" else "how many an army may have"
        remarks.append(f"What is under {listed(bare)} was taken for {counted}.")
        columns = [each._replace(meaning=each.meaning or guess) for each in columns]
    # For each piece of advice to the author, the names of the entries that need it.
    in_doubt: dict[str, list[str]] = {}
    maybe_required: dict[str, list[str]] = {}
    for entry in table.entries:
        try:
            _add_rules(entry, columns, table)
        except _UnclearError as error:
            entry.rules = _undecided("Unclear in the spreadsheet", str(error))
            found = maybe_required if _may_be_required(entry, error.columns) else in_doubt
            found.setdefault(str(error), []).append(entry.name)
    for advice, names in in_doubt.items():
        remarks.append(f"A roster that takes {listed(names, 'or')} is undecided. {advice}")
    army_rules: list[str] = []
    for advice, names in maybe_required.items():
        reason = f"An army may have to take {listed(names)}. {advice}"
        remarks.append(f"Every roster is undecided. {reason}")
        # One that takes the entry is undecided by the entry's own rule, so this needs no condition.
        army_rules += _undecided(f"Unclear minimum of {names[0]}", reason)
    return army_rules


def _undecided(name: str, advice: str) -> list[str]:
    return [f"rule {quoted(name)}: undecided", f"  say {quoted(advice)}"]


def _may_be_required(entry: SheetEntry, unread: Sequence[_Column]) -> bool:
    """Whether one of the cells could be a minimum for the army."""
    for column in unread:
        cell = _cell(entry, column)
        is_a_range = _FROM_A_NUMBER.match(cell)
        is_no_number = not column.side and not re.search("[0-9]", cell)
        if (column.side == "minimum" or is_a_range or is_no_number) and not _ZERO.match(cell):
            return True
    return False


def _column(stat: str, table: SheetTable) -> _Column | None:
    """None for a column that is only a stat, such as `Base size`, or a `Size` of `Large`."""
    words = words_of(stat)
    counted = set(words[: words.index("per")] if "per" in words else words)
    sides = {_SIDES[word] for word in counted & _SIDES.keys()}
    has_numbers = any(re.search("[0-9]", each.texts.get(stat, "")) for each in table.entries)
    if not (counted & _BOUND_WORDS and counted <= _KNOWN_WORDS and (has_numbers or sides)):
        return None
    return _Column(stat, sides.pop() if len(sides) == 1 else None, _meaning_of_heading(stat, table))


def _meaning_of_heading(stat: str, table: SheetTable) -> _Meaning | None:
    """`Max units` counts units and `Max per unit` models, but `Unit max` could be either."""
    words = set(words_of(stat))
    is_about_one_unit = words & _MODEL_WORDS or ("per" in words and words & _UNIT_WORDS)
    if not words <= _KNOWN_WORDS or (words & _ARMY_WORDS and words & _MODEL_WORDS):
        return "other"
    if words & _ARMY_WORDS:
        return "limit"
    if table.sort == "items":
        return "other"
    if is_about_one_unit:
        return "size"
    return "limit" if any(f"{word}s" in fold(stat) for word in words & _UNIT_WORDS) else None


def _stats(columns: Sequence[_Column], meaning: _Meaning | None) -> list[str]:
    return [each.stat for each in columns if each.meaning == meaning]


def _meaning_of_bare_columns(columns: list[_Column], table: SheetTable) -> _Meaning | None:
    """What a plain `Min` or `Max` counts, if the other columns or the numbers leave no doubt."""
    has_limits = "limit" in table.columns.by_index.values() or bool(_stats(columns, "limit"))
    has_sizes = bool(_stats(columns, "size"))
    # Beside the most that an army may have, a `Min` by itself could be the least.
    bare_sides = {each.side for each in columns if not each.meaning}
    has_minimums = any(each.side == "minimum" for each in columns if each.meaning == "limit")
    may_complete_the_limit = bare_sides == {"minimum"} and not has_minimums
    if has_limits and not has_sizes and not may_complete_the_limit:
        return "size"
    if has_sizes and not has_limits:
        return "limit"
    numbers = [
        (entry, column.side, int(found["low"]))
        for column in columns
        for entry in table.entries
        if not column.meaning and (found := _RANGE.fullmatch(_cell(entry, column)))
    ]
    # No unit can have no models.
    if any(number == 0 and side != "maximum" for _, side, number in numbers):
        return "limit"
    sizes = [(side, number) for entry, side, number in numbers if "points per model" in entry.texts]
    if sizes and all(number >= _SMALLEST_SURE_SIZE[side] for side, number in sizes) and not has_sizes:
        return "size"
    return None


def _add_rules(entry: SheetEntry, columns: list[_Column], table: SheetTable) -> None:
    filled = [each for each in columns if _cell(entry, each) not in ("", *NO_BOUND)]
    # The limit comes first, because a minimum also binds the rosters that do not take the entry.
    try:
        _add_limit(entry, filled)
    except _UnclearError as error:
        raise _UnclearError(str(error), [each for each in filled if each.meaning != "size"]) from None
    if unclear := [each for each in filled if each.meaning in (None, "other")]:
        for_units = "`Min size` or `Max size` for a unit's models, or " if table.sort == "units" else ""
        raise _UnclearError(
            f"It is not clear what the spreadsheet's {listed(each.stat for each in unclear)} counts. "
            f"Head it {for_units}`Min per army` or `Max per army`, and import it again.",
            unclear,
        )
    is_sized = "points per model" in entry.texts
    if table.sort == "units" and not is_sized and "points" not in entry.texts:
        raise _UnclearError("The spreadsheet gives no price. Write one there, or 0, and import it again.")
    size = _bounds(entry, filled, "size")
    is_one_model = size in (_Bounds(1, 1), _Bounds(0, 1))
    is_fixed = size.minimum == size.maximum and table.columns.prices_whole_units
    if is_sized and size != _Bounds():
        entry.rules = [f'rule "Unit size": {_size_test(size)}']
    elif size != _Bounds() and not (is_one_model or is_fixed):
        raise _UnclearError(
            "It is not clear whether the spreadsheet's price is for each model. If it is, write `each` after "
            "it. If it is not, head it `Points per unit`, and give each size a row. Then import it again."
        )


def _add_limit(entry: SheetEntry, filled: list[_Column]) -> None:
    if (limit := _bounds(entry, filled, "limit")) == _Bounds():
        return
    # A `Limit` or a `Max per army` has been read already, and a minimum may join it.
    if other := entry.texts.get("limit"):
        if limit.maximum is not None or not other.isdecimal() or int(other) < limit.minimum:
            raise _UnclearError("The spreadsheet gives two limits. Keep one, and import it again.")
        limit = limit._replace(maximum=int(other))
    entry.texts["limit"] = _limit_text(limit)


def _cell(entry: SheetEntry, column: _Column) -> str:
    return fold(entry.texts.get(column.stat, "")).translate(DASHES)


def _bounds(entry: SheetEntry, columns: list[_Column], meaning: _Meaning) -> _Bounds:
    minimums, maximums = [0], []
    for column in (each for each in columns if each.meaning == meaning):
        found = _RANGE.fullmatch(_cell(entry, column))
        if not found or (column.side and found["high"]) or (column.side == "maximum" and found["open"]):
            form = "one number" if column.side else "a number or a range, such as 10, 10+ or 10 to 20"
            raise _UnclearError(
                f"The spreadsheet's {column.stat} is `{entry.texts[column.stat]}`. "
                f"Write it as {form}, and import it again."
            )
        low = int(found["low"])
        # An army's `2` is a maximum, but a unit's `10` is its size.
        is_exact = meaning == "size" and not column.side
        if column.side == "minimum" or found["open"] or found["high"] or is_exact:
            minimums.append(low)
        if column.side != "minimum" and not found["open"]:
            maximums.append(int(found["high"] or low))
    bounds = _Bounds(max(minimums), min(maximums, default=None))
    # Some write a maximum of 0 for none, and some for a ban.
    if bounds.maximum is not None and bounds.maximum < max(bounds.minimum, 1):
        raise _UnclearError(
            "The spreadsheet's maximum allows none. Mend it or empty it, and import it again."
        )
    return bounds


def _limit_text(limit: _Bounds) -> str:
    if limit.maximum is None:
        return f"at least {limit.minimum}"
    return f"{limit.minimum} to {limit.maximum}" if limit.minimum else str(limit.maximum)


def _size_test(size: _Bounds) -> str:
    if size.minimum == size.maximum:
        return f"unit = {size.minimum} models"
    sides = (("least", size.minimum), ("most", size.maximum))
    return " and ".join(f"unit at {word} {number} models" for word, number in sides if number)
