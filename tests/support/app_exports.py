"""Writes an army as each list-building app would, and damages a list as pasting and typing do."""

import json

from attrs import frozen
from hypothesis import strategies as st


@frozen
class Part:
    """An option of a unit. With `for_all`, every model takes it."""

    name: str
    inside: tuple["Part", ...] = ()
    for_all: bool = False


@frozen
class Unit:
    """`model` is the name of its ordinary models, and `price` is for the whole unit."""

    name: str
    price: str
    category: str
    size: int | None = None
    model: str = ""
    parts: tuple[Part, ...] = ()

    @property
    def counted(self):
        return f"{self.size} {self.name}" if self.size else self.name


def _total(units):
    return f"{sum(float(each.price) for each in units):g}"


def _nested(part, opens="(", closes=")", joint=", "):
    inside = joint.join(_nested(each, opens, closes, joint) for each in part.inside)
    return f"{part.name} {opens}{inside}{closes}" if inside else part.name


def _flat(parts):
    return [name for part in parts for name in (part.name, *_flat(part.inside))]


def _by_category(units):
    categories = {}
    for each in units:
        categories.setdefault(each.category, []).append(each)
    return categories.items()


def _after(sign, names):
    names = list(names)
    return sign + ", ".join(names) if names else ""


def typed(units, faction):
    return "".join(f"{each.counted}{_after(': ', map(_nested, each.parts))}\n" for each in units)


def _builder(units, faction, title, heading, lines):
    text = title.format(f"Night raid [{_total(units)} pts]", f"Fantasy: The Marches, {faction}, Open War")
    for category, under in _by_category(units):
        text += heading.format(f"{category} [{_total(under)} pts]")
        for each in under:
            options = [_nested(part, "[", "]", " + ") for part in each.parts]
            text += lines(each, f"{each.counted} [{each.price} pts] \n", options)
    return text + '\n---\nCreated with "Old World Builder"\n\n[https://old-world-builder.com]\n'


def builder_regular(units, faction):
    def lines(unit, head, options):
        return head + "".join(f"- {each}\n" for each in options) + "\n"

    return _builder(units, faction, "===\n{}\n{}\n===\n\n", "++ {} ++\n\n", lines)


def builder_compact(units, faction):
    def lines(unit, head, options):
        return head + f"({', '.join(options)})\n" * bool(options) + "\n"

    return _builder(units, faction, "", "++ {} ++\n", lines)


def builder_markdown(units, faction):
    def lines(unit, head, options):
        return f"- {head}" + f" -# ({', '.join(options)})\n" * bool(options)

    return _builder(units, faction, "## {}\n{}\n\n", "### {}\n", lines)


def builder_simple(units, faction):
    def lines(unit, head, options):
        return f"{unit.counted}{_after(', ', options)} - {unit.price}\n"

    return _builder(units, faction, "{}\n{}\n\n", "", lines)


def builder_json(units, faction):
    def option(part):
        return {"name_en": part.name, "active": True, "options": list(map(option, part.inside))}

    def saved(unit):
        # The whole price stands on an option that buys nothing, as a `Unit` has no price for its parts.
        priced = {"name_en": "On foot", "active": True, "points": float(unit.price)}
        return {"name_en": unit.name, "strength": unit.size, "options": [*map(option, unit.parts), priced]}

    return json.dumps(
        {"name": "Night raid", "army": faction.lower().replace(" ", "-"), "core": list(map(saved, units))}
    )


def one_line(units, faction):
    lines = (f"{each.price} - {each.counted}{_after(', ', map(_nested, each.parts))}\n" for each in units)
    return f"Aiko (aiko) - {faction}\n{''.join(lines)}{_total(units)}\n"


def one_line_flat(units, faction):
    lines = (f"{each.price} - {each.counted}{_after(', ', _flat(each.parts))}\n" for each in units)
    return f"{''.join(lines)}{_total(units)}\n\nCreated with newrecruit.eu v35.80\n"


def markdown(units, faction):
    text = f"{faction} - Night raid - [{_total(units)} pts]\n\n# ++ Open War ++ [{_total(units)} pts]\n"
    for category, under in _by_category(units):
        text += f"## {category} [{_total(under)} pts]\n"
        for each in under:
            if not each.size:
                text += f"{each.name} [{each.price} pts]{_after(': ', map(_nested, each.parts))}\n"
                continue
            text += f"{each.name} [{each.price} pts]:\n"
            text += f"• {each.size}x {each.model}{_after(': ', (p.name for p in each.parts if p.for_all))}\n"
            text += "".join(f"• 1x {_nested(part)}\n" for part in each.parts if not part.for_all)
    return text


def battlescribe(units, faction):
    def lines(part, depth):
        leaves = (each.name for each in part.inside if not each.inside)
        yield f"{'. ' * depth}{part.name}{_after(': ', leaves)}\n"
        for each in part.inside:
            yield from lines(each, depth + 1) if each.inside else ()

    text = f"++ Open War ({faction}) [{_total(units)}pts] ++\n\n"
    for category, under in _by_category(units):
        text += f"+ {category} +\n\n"
        for each in under:
            parts = [part for part in each.parts if not part.for_all]
            if each.size:
                gear = [Part(f"{each.size}x {part.name}") for part in each.parts if part.for_all]
                parts.append(Part(f"{each.size}x {each.model}", tuple(gear)))
            text += "".join(lines(Part(f"{each.name} [{each.price}pts]", tuple(parts)), 0)) + "\n"
    return (
        text + f"++ Total: [{_total(units)}pts] ++\n\nCreated with BattleScribe (https://battlescribe.net)\n"
    )


def _bullets(parts, indent, step, count=1):
    for part in parts:
        yield f"{' ' * indent}• {count}x {part.name}\n"
        yield from _bullets(part.inside, indent + step, step)


def _datasheet(unit, indent, step):
    text = "".join(_bullets([part for part in unit.parts if not part.for_all], indent, step))
    if unit.size:
        text += f"{' ' * indent}• {unit.size}x {unit.model}\n"
        text += "".join(
            _bullets([part for part in unit.parts if part.for_all], indent + step, step, unit.size)
        )
    return text + "\n"


def datasheets(units, faction):
    text = (
        f"Night raid ({_total(units)} points)\n\n{faction}\nOnslaught (9000 points)\n\nOTHER DATASHEETS\n\n"
    )
    text += "".join(f"{each.name} ({each.price} points)\n{_datasheet(each, 2, 2)}" for each in units)
    return text + "Exported with App Version: v1.40.1 (94), Data Version: v675\n"


def _tournament(units, faction, body):
    rule = "+" * 47
    text = f"{rule}\n+ FACTION KEYWORD: {faction}\n+ TOTAL ARMY POINTS: {_total(units)}pts\n+\n{rule}\n\n"
    return text + "".join(f"{each.size or 1}x {each.name} ({each.price} pts){body(each)}" for each in units)


def tournament_by_bullets(units, faction):
    return _tournament(units, faction, lambda unit: "\n" + _datasheet(unit, 0, 4))


def tournament_compact(units, faction):
    def body(unit):
        if not unit.size:
            return _after(": ", map(_nested, unit.parts)) + "\n"
        single = "".join(f"• 1x {_nested(part)}\n" for part in unit.parts if not part.for_all)
        gear = _after(f"    {unit.size} with ", (part.name for part in unit.parts if part.for_all))
        return f"\n{single}• {unit.size}x {unit.model}\n{gear}\n"

    return _tournament(units, faction, body)


def regiments(units, faction):
    text = f"Night raid {_total(units)}/9000 pts\n\n{faction}\nDrops: 1\n\nGeneral's Regiment\n"
    for each in units:
        text += f"{f'{each.size} × ' if each.size else ''}{each.name} ({each.price})\n"
        text += "".join(f"• {_nested(part)}\n" for part in each.parts)
    return text + "Created with Marches: The App\nApp: 1.31.0 | Data: 422\n"


WRITERS = (
    *(typed, builder_regular, builder_compact, builder_markdown, builder_simple, builder_json, one_line),
    *(
        one_line_flat,
        markdown,
        battlescribe,
        datasheets,
        tournament_by_bullets,
        tournament_compact,
        regiments,
    ),
)
# With no total left, nothing can show that whole units have been cut off.
_TOTAL_AT_TOP = (
    *(builder_regular, builder_markdown, builder_simple, builder_json, markdown, datasheets),
    *(tournament_by_bullets, tournament_compact, regiments),
)
_TOTAL_AT_END = (one_line, one_line_flat, battlescribe)
_REMARKS = (
    "Good luck!",
    "(sorry it is late)",
    "Sent from my phone",
    "Thanks, Aiko",
    "# checked",
    "> see above",
)


@st.composite
def damaged(draw, text, writer):
    lines = text.split("\n")
    at = draw(st.integers(0, len(lines) - 1))
    ways = {
        "indentation lost": [each.lstrip() for each in lines],
        "blank lines lost": [each for each in lines if each.strip()],
        "double-spaced": [part for each in lines for part in (each, "")],
        "quoted": [f"> {each}" for each in lines],
        "bullets lost": [each.replace("• ", "").removeprefix("- ") for each in lines],
        "footer doubled": lines + [each for each in lines[-4:] if "ted with" in each],
        "remark": [*lines[:at], draw(st.sampled_from(_REMARKS)), *lines[at:]],
        "joined": [*lines[:at], " ".join(lines[at : at + 2]), *lines[at + 2 :]],
    }
    if spaces := [place for place, sign in enumerate(lines[at]) if sign == " "]:
        place = draw(st.sampled_from(spaces))
        ways["wrapped"] = [*lines[:at], lines[at][:place], lines[at][place + 1 :], *lines[at + 1 :]]
    letters = [place for place, sign in enumerate(lines[at]) if sign.isalpha()]
    # Nobody retypes JSON.
    if letters and writer is not builder_json:
        place = draw(st.sampled_from(letters))
        ways["slip"] = [*lines[:at], lines[at][:place] + lines[at][place + 1 :], *lines[at + 1 :]]
    if writer in _TOTAL_AT_TOP:
        ways["end cut"] = lines[: max(at, 5)]
    if writer in _TOTAL_AT_END:
        ways["start cut"] = lines[min(at, len(lines) - 5) :]
    return "\n".join(ways[draw(st.sampled_from(sorted(ways)))])
