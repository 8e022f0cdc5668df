"""Turns a unit with named sizes into a kind, and each of its sizes into a unit of that kind.

So `Shield Wall` with the sizes Troop and Horde gives the units `Shield Wall Troop` and `Shield Wall Horde`.
Whatever handles entries then handles sizes.
"""

from attrs import evolve

from orbat.base.problems import Problems
from orbat.base.spans import Span
from orbat.compiler.syntax import tree


def with_sizes(unit: tree.Declaration, problems: Problems) -> tree.Declaration:
    """Any other declaration is returned as it is."""
    if unit.sort != "unit" or not (sizes := [line for line in unit.block if isinstance(line, tree.Size)]):
        return unit
    if unit.names[1:]:
        problems.error("meaning", sizes[0].span, "A size belongs to one unit.", "Declare each by itself.")
    block = _with_units(unit.block, unit.names[0], problems)
    return evolve(unit, sort="kind", has_sizes=True, block=(tree.OneUnit(unit.span), *block))


def with_added_sizes(amend: tree.Amend, problems: Problems) -> tree.Amend:
    """A size under any but a plain `amend` of one name stays as it is, and is reported as misplaced."""
    target, *others = amend.targets
    if others or amend.each or target.book or target.path[1:]:
        return amend
    return evolve(amend, block=_with_units(amend.block, target.path[0], problems))


def _with_units(
    block: tuple[tree.Statement, ...], unit: tree.Name, problems: Problems
) -> tuple[tree.Statement, ...]:
    return tuple(_unit_of(line, unit, problems) if isinstance(line, tree.Size) else line for line in block)


def _unit_of(line: tree.Size, unit: tree.Name, problems: Problems) -> tree.Declaration:
    if (models := line.size.models) and not (isinstance(models.value, int) and models.value > 0):
        problems.error("meaning", models.span, "The number of models must be a whole number, 1 or more.")
    # The name is written nowhere, so it has only a place.
    text, start = f"{unit.text} {line.size.name.text}", line.span.start
    name = tree.Name(Span(line.span.source, start, start, text), text)
    kinds = tree.NameList(line.span, "is", (unit, line.size.name))
    return tree.Declaration(line.span, "unit", (name,), size=line.size, block=(kinds, *line.block))
