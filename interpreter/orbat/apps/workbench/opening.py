"""Turns a list that was pasted or dropped, in any format, into a text that clicks can change."""

from functools import partial

from attrs import define

from orbat.apps.workbench.club_terms import usual_pack, with_fixed_terms
from orbat.apps.workbench.edits import set_header
from orbat.apps.workbench.imported_games import imported_games
from orbat.apps.workbench.requests import ApiRequest, RequestError
from orbat.apps.workbench.rulebooks import FolderRulebooks, HeaderOverrides, is_mostly_read
from orbat.base.findings import UNDECIDED
from orbat.base.numbers import format_number
from orbat.base.text import printable
from orbat.check.outcome import Outcome
from orbat.exchange.print.forum import WrittenList, as_list
from orbat.exchange.print.saved_roster import custom_texts
from orbat.formats.detect import is_app_file, is_saved_roster
from orbat.formats.roster_text import roster_text
from orbat.model.symbols import POINTS
from orbat.rewrite.headers import header_value, with_header
from orbat.rewrite.stated import without_verdict
from orbat.roster.header import NOT_CONVERTED, WHEN_CONVERTED, books_named
from orbat.workspace.imported.saved_rosters import parse_roster
from orbat.workspace.lookup import book_name


@define(kw_only=True)
class StartRequest(ApiRequest):
    """`text` may be empty. `rulebook` is a book or a whole game, and is for a list that names none.

    So are the `house_rules`. If they are left out, a site gives a new army the club's pack.
    """

    text: str = ""
    rulebook: str = ""
    house_rules: str | None = None
    army: str = ""
    points: str = ""


def start_roster(request: StartRequest, rulebooks: FolderRulebooks) -> str:
    """The text names its rulebook if one fits, so `orbat check` needs to be told nothing more."""
    home = str(rulebooks.folder.root)
    text = roster_text(request.text.encode(errors="replace"), "The list") if request.text.strip() else ""
    if is_app_file(text):
        text = converted(text, _check_as_chosen(text, request.rulebook, rulebooks), home)
    elif not books_named(text)[0] and (book := _book_for(text, request.rulebook, rulebooks)):
        text = with_header(text, "Rulebook", book)
    pack = ""
    if not (header_value(text, "house rules") or rulebooks.folder.fixes_rules):
        pack = usual_pack(text, rulebooks) if request.house_rules is None else request.house_rules
    for key, value in (("Army", request.army), ("House rules", pack), ("Points", request.points)):
        if value.strip():
            text = set_header(text, partial(rulebooks.engine, home=home), key, value)
    text = without_verdict(with_fixed_terms(text, rulebooks, home))
    return _named_by_title(text, rulebooks) if request.text.strip() else text


def _named_by_title(text: str, rulebooks: FolderRulebooks) -> str:
    """An app's export begins with the army's name. The page lists and saves an army by its header."""
    if header_value(text, "army"):
        return text
    outcome = rulebooks.check(text, str(rulebooks.folder.root))
    return (
        with_header(text, "Army", outcome.title_lines[0]) if outcome.layout and outcome.title_lines else text
    )


def _book_for(text: str, chosen: str, rulebooks: FolderRulebooks) -> str:
    """Empty if nothing was chosen, and the list is for none of the imported games."""
    outcome = _check_as_chosen(text, chosen, rulebooks) if text or chosen else None
    if outcome and outcome.engine:
        return book_name(outcome.engine.ruleset.main.symbol, str(rulebooks.folder.root))[0]
    if chosen in imported_games(rulebooks.folder):
        reason = "The list does not show which faction it is for. " if text else ""
        raise RequestError(f"{reason}Choose a faction.", 422)
    return chosen


def _check_as_chosen(text: str, chosen: str, rulebooks: FolderRulebooks) -> Outcome:
    """The page offers the last rulebook again, so a list that is plainly for another game overrules it."""
    home = str(rulebooks.folder.root)
    if not chosen or is_saved_roster(text):
        return rulebooks.check(text, home)
    outcome = rulebooks.check(text, home, HeaderOverrides(chosen))
    if text and not is_mostly_read(outcome) and is_mostly_read(other := rulebooks.check(text, home)):
        return other
    return outcome


def converted(file: str, outcome: Outcome, home: str) -> str:
    """An app's file as a typed list. What it lacks keeps it undecided, and the file's warnings stay."""
    if not (outcome.army and outcome.army.children):
        raise cannot_check(outcome)
    written = as_list(outcome, home)
    repeated = {finding.message for finding in written.outcome.findings}
    own = [finding for finding in outcome.findings if finding.message not in repeated]
    lost = [each.message for each in own if each.severity == "error" and each.code in UNDECIDED]
    # A warning from a rule or about the limit is given afresh for the list.
    remarks = (each for each in own if not each.source and each.code != "no-limit")
    warnings = [each.message for each in remarks if each.severity == "warning"]
    if is_saved_roster(file) and (custom := dict.fromkeys(custom_texts(parse_roster(file)))):
        names = ", ".join(f"“{printable(' '.join(each.split()))}”" for each in custom)
        warnings.append(f"These names and notes of yours were left out: {names}.")
    text = with_header(written.text, "Army", outcome.title or next(iter(outcome.title_lines), ""))
    text = with_header(text, NOT_CONVERTED, " ".join(lost))
    return with_header(text, WHEN_CONVERTED, " ".join([*warnings, *_differences(outcome, written)]))


def _differences(before: Outcome, written: WrittenList) -> list[str]:
    """A typed list is given whatever the rules leave no choice about, while a file has to list it."""
    after, sentences = written.outcome, []
    if before.verdict == "illegal" and after.verdict == "legal":
        sentences += [each.message for each in before.findings if each.severity == "error"]
    if (added := after.costs[POINTS] - before.costs[POINTS]) or sentences:
        price = f", for {format_number(added)} {after.points_name}" if added else ""
        sentences.append(f"What the rules leave no choice about was added{price}.")
    return sentences


def cannot_check(outcome: Outcome) -> RequestError:
    errors = (finding.message for finding in outcome.findings if finding.severity == "error")
    return RequestError("\n".join(dict.fromkeys(errors)), 422)
