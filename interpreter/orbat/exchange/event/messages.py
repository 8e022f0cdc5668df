"""The message that tells a player of a kept event the verdict on their list."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import assert_never

from orbat.base.findings import with_quotation_marks
from orbat.base.text import printable
from orbat.exchange.event.players import Fault, PlayerResult
from orbat.workspace.events.record import Player


def message_for(event: str, player: Player, checked: PlayerResult) -> str:
    paragraphs = filter(None, _paragraphs(event, player, checked))
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs) + "\n"


def _paragraphs(event: str, player: Player, checked: PlayerResult) -> Iterator[list[str]]:
    result = checked.result
    errors = [each for each in checked.faults if each.severity == "error"]
    subject = f"Your list for {event}" + (f", {result.army}," if result.army else "")
    yield [f"Hello {player.name},"]
    if any(each.code == "rulebook" for each in errors):
        yield [f"{subject} has not been checked yet, because the event's rules have to be corrected first."]
        return
    match result.verdict:
        case "legal":
            verdict, request = "is legal", ""
        case "illegal":
            verdict, request = "is not legal", "Please put this right, and send the list again:"
        case "undecided":
            verdict, request = "could not be judged", "Please clear this up, and send the list again:"
        case _:
            assert_never(result.verdict)
    figures = {"Points": result.spent, **result.shown}
    yield [f"{subject} {verdict}.", *(f"{label}: {value}" for label, value in figures.items() if value)]
    yield _section(request, errors)
    warnings = [each for each in checked.faults if each.severity == "warning" and each.code != "rulebook"]
    yield _section("This breaks no rule, but please look at it:", warnings)
    if result.unshown:
        yield [f"There are {result.unshown} more findings."]
    if changes := [each.change for each in takewhile(lambda each: each.change, reversed(player.lists))]:
        yield ["The organiser changed the list that you sent:", *(f"- {each}" for each in reversed(changes))]
    if result.rules:
        yield [f"Checked against {result.rules}."]


def _section(heading: str, faults: Sequence[Fault]) -> list[str]:
    lines = []
    for fault in faults:
        lines.append("- " + with_quotation_marks(fault.text))
        if fault.line:
            lines.append(f"  Line {fault.line}: {fault.quote}")
    return [heading, *lines] if lines else []
