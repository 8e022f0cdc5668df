"""Recognises the simple shapes of expression that have words of their own."""

from orbat.model import expressions as model
from orbat.model.operators import Narrowing, Operator, Relation
from orbat.model.symbols import any_of


def named_in_place(picks: model.Selection) -> tuple[model.Selection, model.Place | None] | None:
    """The names and the place of `Bow in unit`, `own Bow` or plain `Bow`. None for any other selection."""
    match as_told(picks):
        case model.Narrowed(how=Narrowing.IN | Narrowing.OWN, picks=inner, by=model.Place() as place):
            return (inner, place) if is_armywide(inner) else None
        case model.Named() as named:
            return named, None
        case model.Related(how=Relation.COPIES, picks=model.Place() as place):
            return place, None
    return None


def as_told(picks: model.Selection) -> model.Selection:
    """Imported games say `X in force except (X in (any force in force))`, which is told as `X in force`."""
    match picks:
        case model.CountedOnce():
            return as_told(picks.picks)
        case model.Narrowed(
            how=Narrowing.EXCEPT,
            picks=model.Narrowed(how=Narrowing.IN, picks=counted, by=model.Place()) as whole,
            by=model.Narrowed(
                how=Narrowing.IN,
                picks=again,
                by=model.Narrowed(how=Narrowing.IN, picks=model.Named(symbols=inner)),
            ),
        ) if counted.span.text == again.span.text and inner == {any_of("force")}:
            return whole
    return picks


def is_armywide(picks: model.Selection) -> bool:
    match picks:
        case model.Narrowed(how=Narrowing.IN | Narrowing.OWN | Narrowing.EARLIER):
            return False
        case model.Narrowed() | model.Where():
            return is_armywide(picks.picks)
        case model.Named() | model.Related(how=Relation.COPIES):
            return True
    return False


def unwrapped(value: model.Quantity) -> model.Quantity:
    """The quantity without the markers that only name a `define` or give a dimension."""
    while isinstance(value, model.Arithmetic) and value.operator in (Operator.DEFINE, Operator.AS):
        value = value.operands[0]
    return value
