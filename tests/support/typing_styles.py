"""Random armies, written in the many styles that people type, with or without typing mistakes."""

from functools import cache

from attrs import frozen
from hypothesis import strategies as st

from orbat.check.checker import Checker
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference


@frozen
class Entry:
    name: str
    number: int | None = None
    inside: tuple["Entry", ...] = ()
    sort: str = "item"
    per_model: bool = False


@cache
def nippon():
    return Checker(load_ruleset([Reference("nippon")]))


def shape(items):
    """The roster items as one line, such as `2x15 Samurai(Spear); Cannon`."""

    def one(item):
        count = f"{item.copies}x" * (item.copies > 1) + (f"{item.number} " if item.number else "")
        inside = f"({', '.join(map(one, item.items))})" if item.items else ""
        return count + item.option.name + inside

    return "; ".join(map(one, items))


def armies(checker):
    return st.lists(_entries(checker.engine.army.compiled, 0), min_size=1, max_size=6)


@st.composite
def _entries(draw, holder, depth):
    option = draw(st.sampled_from([each for each in holder.options.values() if each.offered_by]))
    compiled, number, inside = option.compiled, None, []
    if compiled.sized:
        number = draw(st.integers(3, 30))
    elif compiled.is_unit and (depth == 0 or holder.is_force):
        number = draw(st.sampled_from([None, None, None, 2]))
    if depth < 3 and any(each.offered_by for each in compiled.options.values()):
        inside = draw(st.lists(_entries(compiled, depth + 1), max_size=4, unique_by=lambda each: each.name))
    return Entry(option.name, number, tuple(inside), compiled.sort, option.per_model)


def clean(army, depth=0):
    return "".join(
        "  " * depth + f"{each.number or ''} {each.name}\n".lstrip() + clean(each.inside, depth + 1)
        for each in army
    )


@frozen
class Style:
    count: str
    price: str
    bullet: str
    bold: str
    options: str
    indent: str
    case: object
    plural: bool
    above: str
    between: str
    below: str
    characters: dict
    line_end: str


_COUNTS = ["{n} {name}", "{n}x {name}", "{n} × {name}", "{name} x{n}", "{name} ({n})", "{name} (x{n})"]
_PRICES = [
    *("{line}", "{line} - {p}", "{line} – {p},5 pts", "{line} [{p} pts]", "{line} ({p} points)"),
    *("{line}.......{p}", "{p} - {line}", "{line}\t{p}pts", "{line} = {p}.5", "[{p}pts] {line}"),
]
_ABOVE = [
    *("", "\ufeff", "My list for the club\n\n", "Army: Red\n", "**Characters**\n"),
    *("++ Standard (Nippon) [1,500.5pts] ++\n\n", "===\nThe Watch [1761 pts]\nFantasy, Fifth\n===\n"),
]
_BELOW = ["", "\nTotal: 1,547 pts", "72", "++ Total: [99pts] ++\nCreated with BattleScribe", "---"]
_CHARACTERS = [
    {},
    str.maketrans({" ": "\u00a0", "'": "’"}),
    str.maketrans("0123456789:(),", "０１２３４５６７８９：（），"),
    str.maketrans({"a": "a\u200b", "r": "\u00adr"}),
]

styles = st.builds(
    Style,
    count=st.sampled_from(_COUNTS),
    price=st.sampled_from(_PRICES),
    bullet=st.sampled_from(["", "", "- ", "* ", "• ", "•\t", "{place}. ", "{place}) ", "[*]"]),
    bold=st.sampled_from(["{}", "{}", "**{}**", "__{}__", "[b]{}[/b]"]),
    options=st.sampled_from([": ", ", ", " with ", "brackets", "indented", "bulleted"]),
    indent=st.sampled_from(["  ", "    ", "\t"]),
    case=st.sampled_from([str, str.upper, str.lower]),
    plural=st.booleans(),
    above=st.sampled_from(_ABOVE),
    between=st.sampled_from(
        ["", "", "\n", "\n+ Regiments +\n", "=====\n", "MONSTERS [60 pts]\n", "# next\n"]
    ),
    below=st.sampled_from(_BELOW),
    characters=st.sampled_from(_CHARACTERS),
    line_end=st.sampled_from(["\n", "\r\n", "\r", " \n"]),
)


def typed(army, style):
    units = ("".join(_lines(each, style, 0, place)) for place, each in enumerate(army, 1))
    text = style.above + style.between.join(units) + style.below
    return text.translate(style.characters).replace("\n", style.line_end)


def _named(entry, style):
    plural = style.plural and (entry.per_model or entry.number == 2) and not entry.name.endswith("s")
    name = style.case(entry.name + "s" * plural)
    return style.count.format(n=entry.number, name=name) if entry.number else name


def _inline(entries, style):
    *maximum, last = (
        _named(each, style) + (f" ({_inline(each.inside, style)})" if each.inside else "") for each in entries
    )
    return (
        f"{', '.join(maximum)} and {last}"
        if maximum and style.options == " with "
        else ", ".join([*maximum, last])
    )


def _lines(entry, style, depth, place):
    line = style.bold.format(_named(entry, style))
    below = entry.inside if entry.sort == "force" or style.options in ("indented", "bulleted") else ()
    if entry.inside and not below:
        options = _inline(entry.inside, style)
        line += f" ({options})" if style.options == "brackets" else style.options + options
    if entry.sort != "item":
        line = style.price.format(line=line, p=100 + 7 * place)
    if style.options == "bulleted":
        yield f"{style.indent * (depth - 1)}{'- ' if depth else ''}{line}\n"
    else:
        yield f"{style.indent * depth}{style.bullet.format(place=place)}{line}\n"
    for inner_place, inner in enumerate(below, 1):
        yield from _lines(inner, style, depth + 1, inner_place)


@st.composite
def mangled(draw, text):
    """The text with a few mistakes: a character lost, doubled or added, or an unrelated line put in."""
    strangers = ["\n10 Trolls - 400\n", "\nTrolls\n", "\nPoints: 9000\n", "\n7\n", "\n~~Cannon~~\n"]
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        put = draw(st.sampled_from(["", text[at : at + 1] * 2, *"q7 ,:()[]-*x\n\t.", *strangers]))
        text = text[:at] + put + text[at + draw(st.integers(0, 1)) :]
    return text
