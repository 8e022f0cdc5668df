"""Turns a kept event's results into what the page shows: its table, and one player's list."""

from collections.abc import Mapping
from contextlib import closing

from orbat.apps.workbench import event_types as types
from orbat.apps.workbench.event_checks import VerdictChanges
from orbat.base.numbers import format_number
from orbat.base.text import listed
from orbat.check.outcome import Verdict
from orbat.exchange.event.answers import Answer, offered_answers
from orbat.exchange.event.messages import message_for
from orbat.exchange.event.players import Fault, PlayerResult, event_table, identical_lists, player_result
from orbat.formats.detect import is_saved_roster
from orbat.formats.text import UnreadableError
from orbat.workspace.events.checker import CheckedList, EventChecker
from orbat.workspace.events.folder import EventFolder
from orbat.workspace.events.record import ListVersion, Player


def table_view(
    event: EventFolder, checker: EventChecker, results: Mapping[str, PlayerResult]
) -> types.TableReply:
    """`results` are by player, and lack those who are still waiting."""
    players, terms, changes = event.players, event.record.terms, VerdictChanges(event)
    groups = {name: names for names in identical_lists(results.values()) for name in names}
    rows = []
    for player in players:
        row = None
        if checked := results.get(player.name):
            identical = listed(name for name in groups.get(player.name, ()) if name != player.name)
            row = _checked_row(checked, changes.before(player, checked), identical)
        versions = len({each.file for each in player.lists})
        rows.append(types.PlayerRow(player.name, versions, player.may_replace, row))
    changes.save()
    books = [types.EventChoice(name, book.title) for name, book in checker.books.items()]
    waiting = len(players) - len(results)
    with closing(event_table(event, list(results.values()))) as table:
        return types.TableReply(
            name=event.record.name,
            game=terms.game,
            pack=", ".join(terms.packs),
            points="" if terms.points is None else format_number(terms.points),
            book=terms.book,
            books=sorted(books, key=lambda book: book.title.casefold()),
            rows=rows,
            removed=[each.name for each in event.record.players if each.removed],
            waiting=waiting,
            figures=table.figures,
            summary=[] if waiting else [table.count, *table.rules_used()],
            # The table's other notes are shown in the rows that they are about.
            cautions=[] if waiting else [*table.cautions(), *event.notes()],
            problem=checker.problem,
        )


def answers_for(checked: CheckedList, player: Player, checker: EventChecker) -> list[list[Answer]]:
    return offered_answers(
        checked.text, checked.outcome, lambda text: checker.check_text(text, player.book).outcome
    )


def player_view(event: EventFolder, player: Player, checker: EventChecker) -> types.PlayerReply:
    checked = checker.check(event, player)
    result = player_result(player.name, checked)
    findings, index = [], 0
    for fault, answers in zip(result.faults, answers_for(checked, player, checker), strict=False):
        views = [types.AnswerView(at, each.label, each.change) for at, each in enumerate(answers, index)]
        findings.append(types.QuestionView(_fault_view(fault), views))
        index += len(answers)
    earlier = dict.fromkeys(reversed(player.lists))
    return types.PlayerReply(
        name=player.name,
        file=player.current.file,
        book=player.book,
        checked=_checked_row(result, None, ""),
        text=checked.text if checked.text and not is_saved_roster(checked.text) else None,
        findings=findings,
        likely_books=checked.likely_books,
        message=message_for(event.record.name, player, result),
        history=[_version_view(event, each) for each in earlier],
    )


def _checked_row(checked: PlayerResult, was: Verdict | None, identical: str) -> types.CheckedRow:
    result, reasons = checked.result, list(map(_fault_view, checked.reasons))
    more = result.errors + result.warnings - len(reasons)
    return types.CheckedRow(
        result.army, result.book, result.verdict, was, result.spent, result.shown, reasons, more, identical
    )


def _fault_view(fault: Fault) -> types.FaultView:
    return types.FaultView(fault.severity, fault.text, fault.line, fault.quote)


def _version_view(event: EventFolder, version: ListVersion) -> types.VersionView:
    try:
        text = event.text(version)
    except UnreadableError as error:
        text = error.message
    text = "This list was saved by BattleScribe or New Recruit." if is_saved_roster(text) else text
    return types.VersionView(version.file, version.sent_as, version.added, version.change, text)
