"""Reads a roster's lines into orders. Every line is either understood or reported."""

import re

from orbat.common import limits
from orbat.common.findings import Finding
from orbat.common.words import fold
from orbat.engine.plans import Plan, Planner
from orbat.roster.header import KEYS
from orbat.roster.matching import Matcher
from orbat.roster.orders import HeaderLine, Order, Roster

_COUNTED = re.compile(rf"([0-9]{{1,{limits.DIGITS}}}) (.+)")


class Reader:
    def __init__(self, planner: Planner) -> None:
        self._matcher = Matcher(planner)
        self._army = planner.army.plan
        ruleset = planner.ruleset
        self._keys = {
            *KEYS,
            *(fold(each.thing.name) for each in ruleset.settings),
            *map(fold, ruleset.currencies),
        }

    def read(self, text: str) -> Roster:
        roster = Roster()
        holders: list[tuple[int, Order | None]] = []
        for number, whole in enumerate(text.split("\n"), 1):
            line = whole.partition("#")[0]
            if not line.strip():
                continue
            head, colon, options = line.partition(":")
            if colon and not holders and fold(head) in self._keys:
                self._header(HeaderLine(head.strip(), options.strip(), number), roster)
                continue
            indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
            while holders and holders[-1][0] >= indent:
                holders.pop()
            holder = holders[-1][1] if holders else None
            order = None
            if holder or not holders:
                order = self._order(head, holder.option.plan if holder else self._army, number, roster)
            holders.append((indent, order))
            if order:
                (holder.orders if holder else roster.orders).append(order)
                for option in filter(str.strip, options.split(",")):
                    if inner := self._order(option, order.option.plan, number, roster):
                        order.orders.append(inner)
        return roster

    def _header(self, line: HeaderLine, roster: Roster) -> None:
        first = roster.header.setdefault(fold(line.key), line)
        if fold(first.value) != fold(line.value):
            message = f"{line.key} is given twice: {first.value} on line {first.line}, and {line.value} here."
            roster.findings.append(Finding("header", message, line.line))

    def _order(self, words: str, holder: Plan, line: int, roster: Roster) -> Order | None:
        key, number = fold(words), None
        if key not in holder.names and (counted := _COUNTED.fullmatch(key)):
            key, number, words = counted[2], int(counted[1]), words.split(None, 1)[-1]
        found = self._matcher.candidates(key, holder)
        if len(found) != 1:
            roster.findings.append(self._matcher.why_not(words.strip(), holder, line))
        elif number == 0:
            roster.findings.append(
                Finding("unclear", f"0 {found[0].name} is nothing. Give a number, or take it out.", line)
            )
        elif number is None and found[0].sheet.sized:
            message = (
                f"How many models has {found[0].name}? Write the number in front, as in `10 {found[0].name}`."
            )
            roster.findings.append(Finding("unclear", message, line))
        else:
            return Order(found[0], line, number)
        return None
