"""The app that lists regiments, and Sigdex, Listbot and New Recruit, which follow it.

Units follow lines such as `General's Regiment`, and the 170 of `Captain (170)` is a price.
"""

import re

from orbat.engine.roster_items import Total
from orbat.roster.layouts.outline import FIGURE, AppLayout, Outline, figure
from orbat.roster.lines import Role, RosterLine

_SPENT_OF_LIMIT = re.compile(rf"(?i)(\d{{1,5}}(?:\.\d)?)/({FIGURE}) ?(?:pts|points)$")
# New Recruit's title has no limit, and ends with the handbook.
_SPENT = re.compile(rf"(?i)\(({FIGURE}) points\)(?: - (.+))?$")
_PRICE = re.compile(r"(?i)\s*(?:- )?\(\+?(\d+(?:\.\d)?)(?: points?| pts)?\)(?: points?)?$")
_FIRST_REGIMENT = re.compile(r"(?i)general['’]s regiment$")
_REGIMENT = re.compile(r"(?i)(?:general['’]s regiment|regiment \d+)$")
_AUXILIARIES = re.compile(r"(?i)auxiliary(?: units?)?$|auxiliaries$")
_OTHER_BOOK = re.compile(r"(?i)regiments? of renown$")
_HEADING = re.compile(r"(?i)(?:faction )?terrain$|regiments$")
_NOTE = re.compile(
    r"(?i)(?:drops|wounds|auxiliaries|auxiliary units): \d+(?: \(\+\d+ points\))?$|\d+ drops?$|legends$"
    r"|(?:created|generated|exported) (?:with|by) |(?:app|server|data)(?: version)?: v?\d"
)
_BRACKETED = re.compile(r"\[([^\[\]]+)\]( \(\d+\))?$")
_LISTBOT_UNIT = re.compile(r"\d+ x .+ \(\d+\)$")
_REGIMENT_FORCE = "Regiment"
_AUXILIARY_FORCE = "Auxiliary Units"
_APPS = {"sigdex": "Sigdex", "listbot": "Listbot", "new recruit": "New Recruit, by regiments"}


def mark(outline: Outline) -> bool:
    lines = outline.unmarked
    has_regiments = any(_FIRST_REGIMENT.match(line.text) for line in lines)
    footers = " ".join(line.text.casefold() for line in lines[-6:] if _NOTE.match(line.text))
    is_listbot = "listbot" in footers or (
        any(line.rank and _LISTBOT_UNIT.match(line.text) for line in lines)
        and any(_BRACKETED.match(line.text) for line in lines)
    )
    if not (has_regiments or is_listbot):
        return False
    app = next((name for word, name in _APPS.items() if word in footers), "Games Workshop app, by regiments")
    outline.layout = AppLayout(_APPS["listbot"] if is_listbot else app, totals=True)
    if has_regiments:
        start = next(at for at, line in enumerate(lines) if _is_group(line))
        start_of_terms = _mark_title(outline, lines[:start])
    else:
        start = next((at for at, line in enumerate(lines) if _is_leader(line)), 0)
        start_of_terms = 0
    for line in lines[start_of_terms:]:
        if _NOTE.match(line.text):
            line.role = Role.NOTE
        elif figures := _SPENT_OF_LIMIT.match(line.text):
            line.role = Role.NOTE
            outline.total, outline.limit = (Total(figure(each), line.number) for each in figures.groups())
    for line in lines[start_of_terms:start]:
        if line.role is Role.UNMARKED:
            line.rank = 0
            outline.split(line, ((Role.TERM, _plain(each)) for each in line.text.split("|")))
    body = [line for line in lines[start:] if line.role is Role.UNMARKED]
    if has_regiments:
        _mark_regiments(body)
    else:
        _mark_leaders(outline, body)
    return True


def _is_group(line: RosterLine) -> bool:
    return any(each.match(line.text) for each in (_REGIMENT, _AUXILIARIES, _OTHER_BOOK, _HEADING))


def _is_leader(line: RosterLine) -> bool:
    has_bare_price = bool(_PRICE.search(line.text)) and not line.text.casefold().endswith("points)")
    return has_bare_price and not line.rank and not line.text.startswith("[")


def _plain(text: str) -> str:
    """With the price in a form that cannot be a count, and without Listbot's square brackets."""
    if bracketed := _BRACKETED.match(text):
        text = bracketed[1] + (bracketed[2] or "")
    return _PRICE.sub(r" [\1 pts]", text.strip())


def _mark_title(outline: Outline, header: list[RosterLine]) -> int:
    """Marks the list's name, total and limit. Gives how many lines they take."""
    for place, line in enumerate(header):
        if found := _SPENT_OF_LIMIT.search(line.text):
            outline.limit = Total(figure(found[2]), line.number)
        elif place or not (found := _SPENT.search(line.text)):
            continue
        outline.total = Total(figure(found[1]), line.number)
        for above in header[:place]:
            above.role = Role.TITLE
        handbook = "" if outline.limit else found[2] or ""
        outline.split(line, [(Role.TITLE, line.text[: found.start()]), (Role.TERM, handbook)])
        return place + 1
    return 0


def _mark_regiments(lines: list[RosterLine]) -> None:
    book = ""
    for line in lines:
        if _REGIMENT.match(line.text) or _AUXILIARIES.match(line.text):
            name = _REGIMENT_FORCE if _REGIMENT.match(line.text) else _AUXILIARY_FORCE
            line.role, line.level, line.text, book = Role.FORCE, 1, name, ""
        elif _is_group(line):
            line.role = Role.HEADING
            book = line.text if _OTHER_BOOK.match(line.text) else ""
        elif line.rank:
            line.role, line.level, line.text = Role.DETAIL, 1, _plain(line.text)
        elif book and _PRICE.search(line.text):
            # It has one price, and its units follow without any.
            line.role, line.level, line.book, line.text = Role.FORCE, 1, book, _plain(line.text)
        else:
            line.role, line.text = Role.UNIT, _plain(line.text)


def _mark_leaders(outline: Outline, lines: list[RosterLine]) -> None:
    """Listbot has no headings: each line without a bullet starts a regiment."""
    for line in lines:
        if _BRACKETED.match(line.text):
            line.role, line.level, line.text = Role.DETAIL, 1, _plain(line.text)
        elif _is_leader(line):
            force, _ = outline.split(line, [(Role.FORCE, _REGIMENT_FORCE), (Role.UNIT, _plain(line.text))])
            force.level = 1
        elif line.rank:
            line.role, line.rank, line.text = Role.UNIT, 0, _plain(line.text)
