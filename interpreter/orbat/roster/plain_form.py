"""Reads a roster quickly if every line is in the plain form, as `19 Samurai: Spear, Yori` is.

It gives up unless it is sure of the whole text. The full reader must give the same items, and a test holds
the two together.
"""

import re
from functools import cache

from orbat.base import limits
from orbat.base.findings import Finding
from orbat.engine.entries import CompiledEntry, Option
from orbat.engine.roster_items import HeaderLine, Roster, RosterItem
from orbat.roster.matching import Matcher

_ENTRY = re.compile(r"( *)(?:([1-9][0-9]{0,5}) )?([a-z][a-z '-]*)(?:: ([a-z][a-z ,'-]*))?")
_HEADER = re.compile(r"([A-Za-z][A-Za-z ]*[a-z]): ([A-Za-z0-9](?:[A-Za-z0-9 ,'./-]*[A-Za-z0-9])?)")
_NAME_BREAK = re.compile(r"[,:(\[]| - ")


class PlainReader:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._names = cache(self._unmistakable_names)

    def read(self, lines: list[str]) -> Roster | None:
        """None if the full reader is needed."""
        roster, room, names_under = Roster(), limits.PICKS, self._names
        # The lines that a further one could be indented under.
        above: list[tuple[int, CompiledEntry, list[RosterItem], list[int] | None]]
        above = [(-1, self._matcher.army, roster.items, None)]
        for number, raw in enumerate(lines, 1):
            if not raw or raw.startswith("# "):
                continue
            if not roster.items and self._read_header(raw, number, roster):
                continue
            if not (found := _ENTRY.fullmatch(raw.lower())):
                return None
            spaces, digits, name, listed = found.groups()
            while above[-1][0] >= len(spaces):
                above.pop()
            _, holder, siblings, own_lines = above[-1]
            if not (option := names_under(holder).get(name)) or len(above) > limits.NESTING:
                return None
            if f"{digits} {name}" in holder.names if digits else option.resolved.sized:
                return None
            if digits and option.entry.size:
                return None
            item, compiled = RosterItem(option, number, int(digits) if digits else None), option.compiled
            if listed:
                names = names_under(compiled)
                for each in listed.split(", "):
                    if not (inner := names.get(each)) or inner.resolved.sized or compiled.is_force:
                        return None
                    item.items.append(RosterItem(inner, number))
            if own_lines is None:
                roster.lines[item] = own_lines = []
            own_lines.append(number)
            siblings.append(item)
            above.append((len(spaces), compiled, item.items, None if compiled.is_force else own_lines))
            room -= 1 + len(item.items)
            if room < 0:
                return Roster(findings=[Finding("too-big", limits.TOO_MANY_PICKS)])
        return roster

    def _read_header(self, raw: str, number: int, roster: Roster) -> bool:
        found = _HEADER.fullmatch(raw)
        if not found or (key := found[1].lower()) not in self._matcher.header_keys or key in roster.header:
            return False
        roster.header[key] = HeaderLine(found[1], found[2], number)
        return True

    def _unmistakable_names(self, holder: CompiledEntry) -> dict[str, Option]:
        """The names that mean one thing under the holder, whatever stands after them on a line."""
        starts = {_NAME_BREAK.split(name)[0].strip() for name in holder.names if _NAME_BREAK.search(name)}
        return {
            name: options[0]
            for name, options in holder.names.items()
            if len(options) == 1
            and name not in starts
            and name not in self._matcher.header_keys
            and not (options[0].entry.span.source.imported or options[0].resolved.defaults)
        }
