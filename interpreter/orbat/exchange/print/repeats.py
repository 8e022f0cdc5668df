"""What is long, and stands word for word earlier in the book, is not set out again."""

from attrs import evolve

from orbat.exchange.print.entries import Entry, Line
from orbat.exchange.print.profiles import Profile

_MOST_OPTIONS = 4
_MOST_LETTERS = 250


class Repeats:
    """Takes entries in the order of the book."""

    def __init__(self) -> None:
        self._first: dict[object, str] = {}

    def shortened(self, entry: Entry, holder: str = "") -> Entry:
        """`holder` is the outermost entry that it stands in."""
        place = f"{entry.name} under {holder}" if holder else entry.name
        if holder and _size(entry) > _MOST_LETTERS and (first := self._earlier(entry, holder)):
            as_above = Line(f"As under {first}.", changed=_is_changed(entry))
            return evolve(entry, profile=Profile(), lines=(as_above,), notes=(), inner=())
        lines, options = entry.lines, tuple(line for line in entry.lines if line.topic == "Options")
        is_long = len(options) > _MOST_OPTIONS or (holder and _letters(options) > _MOST_LETTERS)
        if is_long and (first := self._earlier(options, place)):
            as_above = Line(
                f"As for {first}.", topic="Options", changed=any(each.changed for each in options)
            )
            lines = tuple(dict.fromkeys(as_above if line in options else line for line in lines))
        inner = tuple(self.shortened(each, holder or entry.name) for each in entry.inner)
        return evolve(entry, lines=lines, inner=inner)

    def _earlier(self, said: object, place: str) -> str:
        earlier = self._first.get(said, "")
        self._first.setdefault(said, place)
        return earlier


def _letters(lines: tuple[Line, ...]) -> int:
    return sum(len(line.text) for line in lines)


def _size(entry: Entry) -> int:
    texts = (*entry.notes, *(each.text for each in entry.profile.remarks))
    return _letters(entry.lines) + sum(map(len, texts)) + sum(map(_size, entry.inner))


def _is_changed(entry: Entry) -> bool:
    return any(line.changed for line in entry.lines) or any(
        each.changes or _is_changed(each) for each in entry.inner
    )
