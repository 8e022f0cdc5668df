"""Builds the reply of /api/build: all that the page shows of a roster, already in words and figures."""

from collections.abc import Iterator
from contextlib import suppress

from attrs import evolve

from orbat.apps.workbench import replies
from orbat.apps.workbench.checkers import checker_for
from orbat.apps.workbench.edits import with_first_force
from orbat.apps.workbench.rule_change import broken_clause
from orbat.apps.workbench.rule_owners import rules_used
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.base.numbers import Exact, format_number
from orbat.base.text import fold
from orbat.check.category_bars import category_bars
from orbat.check.checker import Checker
from orbat.check.game_setup import game_setup
from orbat.check.outcome import Outcome
from orbat.describe.notes import printed_entry, printed_picks
from orbat.describe.picks import format_costs, item_name, pick_name, shown_values, stats_of
from orbat.describe.values import format_setting
from orbat.engine import pricing
from orbat.engine.picks import unscaled
from orbat.engine.roster_items import HeaderLine, Roster, within
from orbat.menus.menus import Menus, has_count
from orbat.menus.roster_tree import BUILD_ERRORS, RosterNode, RosterTree
from orbat.model.operators import Sign
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS
from orbat.rewrite.headers import header_value
from orbat.roster.header import CONVERSION_KEYS, NOT_CONVERTED, books_named
from orbat.roster.matching import is_imported
from orbat.workspace.lookup import SUFFIX

_CHART_WIDTH = 1000
# The page shows no more findings than this.
_MAX_CHANGEABLE = 100
_BOUND_NAMES = {Sign.AT_LEAST: "min", Sign.AT_MOST: "max"}


def roster_view(
    text: str,
    path: str | None,
    outcome: Outcome,
    rulebooks: FolderRulebooks,
    focus: list[int] | None,
    with_army: bool = True,
) -> replies.BuildReply:
    """An army with no picks is given in any case, since the page says "No units yet" for it."""
    is_wanted = with_army or not (outcome.army and outcome.army.children)
    checker = checker_for(outcome.engine) if outcome.engine and is_wanted else None
    roster = checker.reader.read(text) if checker else None
    findings = () if rulebooks.folder.fixes_rules else outcome.findings[:_MAX_CHANGEABLE]
    return replies.BuildReply(
        text,
        report=replies.CheckReport(outcome.to_dict(path)),
        header=_header(text, outcome, roster),
        changeable=[broken_clause(outcome, each) is not None for each in findings],
        totals=list(currency_totals(outcome)),
        bars=list(_bars(outcome)),
        army=_army(text, roster, checker, focus, rulebooks.limit()) if checker and roster else None,
        rules=rules_used(rulebooks, outcome),
    )


def _header(text: str, outcome: Outcome, roster: Roster | None) -> replies.HeaderView:
    rulebook, variants = books_named(text)
    if outcome.engine and not rulebook:
        # The book was found in an imported game, so the page need not ask for it.
        rulebook = outcome.engine.ruleset.main.symbol.span.source.name.removesuffix(SUFFIX)
    army, points = header_value(text, "army"), header_value(text, "points")
    if roster:
        # An export gives its limit in its own way, and `Points:` below the units is none.
        points = roster.header[POINTS].value if POINTS in roster.header else ""
    remarks = [
        replies.ConversionRemark(key, said, lacks=key == NOT_CONVERTED)
        for key in CONVERSION_KEYS
        if (said := header_value(text, key))
    ]
    return replies.HeaderView(army, points, rulebook or "", variants, remarks)


def currency_totals(outcome: Outcome) -> Iterator[replies.CurrencyTotal]:
    for currency, cost in outcome.shown_costs.items():
        assert outcome.army
        name = outcome.points_name if currency == POINTS else currency
        ticks, frame = None, outcome.army.frame
        with suppress(*BUILD_ERRORS):
            ticks = pricing.agreed_limit(frame.army, currency, frame)
        if ticks is not None:
            limit = unscaled(ticks, currency)
            spent, left = format_number(cost), format_number(max(limit - cost, cost - limit))
            yield replies.CurrencyTotal(name, spent, format_number(limit), left, over=cost > limit)
        elif cost:
            yield replies.CurrencyTotal(name, format_number(cost), limit=None, left=None, over=False)


def _bars(outcome: Outcome) -> Iterator[replies.BarView]:
    """The chart's full width is the points limit, or the army's total if that is more."""
    full = max(outcome.limit or 0, outcome.costs.get(POINTS, 0))
    for bar in category_bars(outcome) if full > 0 else ():
        if bar.points or bar.is_bounded:
            bounds = [f"{_BOUND_NAMES[sign]} {format_number(at)}" for sign, at in bar.bounds.items()]
            yield replies.BarView(
                bar.label,
                points=format_number(bar.points),
                bounds=", ".join((*bounds, *bar.count_words)),
                kept=bar.kept,
                length=bar.points * _CHART_WIDTH // full,
                marks=[at * _CHART_WIDTH // full for at in bar.bounds.values()],
            )


def _army(
    text: str, roster: Roster, checker: Checker, focus: list[int] | None, points: Exact | None
) -> replies.ArmyView:
    # The focus is on the army itself only if the player wants to choose a force.
    if focus != [] and (begun := with_first_force(text, roster, checker)):
        longer, path = begun
        return evolve(
            _army(longer, checker.reader.read(longer), checker, path, points), rows=[], takes="unit"
        )
    tree = RosterTree(roster, checker, points)
    menus, focused = Menus(tree), tree.root.find(focus or ())
    takes_forces = menus.offers_only_forces(tree.root)
    if takes_forces and focus != [] and focused is tree.root:
        focused = next((node for node in focused.children if node.holds_units), focused)
    # Only a row can be open, so the focus on an option opens the unit that it is in.
    while focused.parent and not focused.parent.holds_units:
        focused = focused.parent
    force = next(node for node in focused.up_to_root() if node.holds_units)
    return replies.ArmyView(
        focused.path,
        open=None if focused.holds_units else _open_unit(focused, tree, menus),
        catalogue=replies.UnitCatalogue(force.path, menus.catalogue(force)),
        takes="force" if takes_forces else "unit",
        rows=[_row(node, tree) for node in tree.root.children],
        settings=list(_settings(checker.ruleset, roster.header)),
        whole=not any(finding.severity == "error" for finding in roster.findings),
        imported=checker.reader.matcher.imported,
    )


def _row(node: RosterNode, tree: RosterTree) -> replies.ArmyRow:
    costs, item, sized = tree.costs(node.picks), node.item, node.option.resolved.sized
    # Beside a unit whose models are among its options, a 1 would be mistaken for its size.
    shows_count = sized or node.count > 1 or not node.option.compiled.offers
    lines = [*(each.line or 0 for each in within([item])), *tree.lines.get(item, ())]
    return replies.ArmyRow(
        node.path,
        node.option.name,
        copies=item.copies if sized else 1,
        count=node.count if shows_count and has_count(node) and node.written else None,
        sized=sized,
        written=node.written,
        lines=(item.line, max(lines)) if item.line else None,
        price="?" if costs is None else format_costs(costs, tree.engine.ruleset),
        summary="" if node.holds_units else _summary(node, tree),
        rows=[_row(child, tree) for child in node.children] if node.holds_units else None,
    )


def _summary(unit: RosterNode, tree: RosterTree) -> str:
    """A unit's options in one line. An imported unit has so many that its defaults are left out."""
    if not (unit.parent and is_imported(unit.option.entry)):
        return _options_in_full(unit)
    size = tree.writer.size(unit.item)
    options = tree.writer.shortest(unit.item, unit.parent.option.compiled).options
    return ", ".join([f"{size} models", *options] if size > 1 else options)


def _options_in_full(parent: RosterNode) -> str:
    """Such as `Spear, Champion (Fox Charm)`."""
    phrases = []
    for node in parent.children:
        if node.written or node.option.compiled.sort == "model":
            name = pick_name(node.picks[0]) if len(node.picks) == 1 else item_name(node.item)
            inner = _options_in_full(node)
            phrases.append(f"{name} ({inner})" if inner else name)
    return ", ".join(phrases)


def _open_unit(node: RosterNode, tree: RosterTree, menus: Menus) -> replies.OpenUnit:
    pick = node.picks[0] if node.picks else None
    profile = stats_of(pick, tree.engine) + shown_values(pick, tree.engine) if pick else []
    printed = (
        printed_picks(pick.parent.frame.army.root, tree.engine, [pick])[pick]
        if pick and pick.parent
        else printed_entry(node.option.resolved, ())
    )
    return replies.OpenUnit(profile, list(map(str, printed.notes)), menus.options(node))


def _settings(ruleset: Ruleset, header: dict[str, HeaderLine]) -> Iterator[replies.SettingView]:
    """The rulebook's settings, and a limit for each currency other than points."""
    values = game_setup(ruleset, header, None).settings
    for setting in ruleset.settings:
        choices = ("yes", "no") if isinstance(setting.default, bool) else setting.choices
        value = format_setting(values[setting.symbol])
        yield replies.SettingView(setting.symbol.name, value, choices, fixed=bool(setting.fixed))
    for currency in (each for each in ruleset.currencies[1:] if each not in ruleset.hidden_currencies):
        line = header.get(fold(currency))
        yield replies.SettingView(currency, line.value if line else "", choices=(), fixed=False)
