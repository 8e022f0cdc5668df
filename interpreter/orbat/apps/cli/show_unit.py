"""What `orbat show` prints for one unit: its price, its profile, its options and a line for a roster."""

from collections.abc import Mapping, Sequence

from orbat.apps.cli.console import Console, counted, padded, screen_width, width, wrapped
from orbat.base.numbers import Exact
from orbat.describe.clauses import NO_LIMIT, ClauseDescriber
from orbat.describe.english_clauses import main_category
from orbat.describe.notes import printed_picks
from orbat.describe.picks import format_costs
from orbat.describe.values import capitalised, in_brackets
from orbat.engine.entries import Option
from orbat.exchange.print.profiles import NoteSorter, StatTable, stat_block
from orbat.menus.choices import MenuChoice, MenuGroup
from orbat.menus.menus import Menus
from orbat.menus.roster_tree import RosterNode
from orbat.menus.samples import Sample, Samples

# A longer list of options is run together, and one that is longer still is cut short.
_MAX_CHOICES_APART = 6
_MAX_CHOICES = 30
_INDENT = "  "


def category_of(option: Option, sorter: NoteSorter) -> str:
    category = option.category or main_category(option.resolved)
    return sorter.label(category.name) if category else f"Other {option.entry.sort}s"


def price_of(sample: Sample) -> str:
    """With all that the unit brings into the army."""
    item_ids = {pick.line for pick in sample.node.picks}
    beside = sample.node.parent.picks[0].children if sample.node.parent and sample.node.parent.picks else []
    return _worded(sample.tree.costs([pick for pick in beside if pick.line in item_ids]), sample)


def _worded(costs: Mapping[str, Exact] | None, sample: Sample) -> str:
    return "varies" if costs is None else format_costs(costs, sample.tree.engine.ruleset) or "free"


def size_of(sample: Sample) -> str:
    return counted(size, "model") if (size := model_count(sample)) > 1 else ""


def model_count(sample: Sample) -> int:
    node = sample.node
    size = node.count if node.option.resolved.sized else sample.tree.writer.size(node.item)
    models = [each.total for pick in node.picks[:1] for each in pick.inside if each.compiled.sort == "model"]
    # A rider and a mount, or a gun and its crew, are not a unit of two.
    if size == 1 and max(models, default=1) > 1:
        size = sum(models)
    return size


def print_unit(sample: Sample, samples: Samples, sorter: NoteSorter, in_full: bool, console: Console) -> None:
    option, size = sample.node.option, size_of(sample)
    price = price_of(sample) + (f" for {size}" if size else "")
    console.line((option.name, "bold"), f" ({category_of(option, sorter)}): {price}")
    describer, resolved = ClauseDescriber(sample.tree.engine.ruleset), option.resolved
    if resolved.sized:
        console.paragraph(f"Price: {describer.price(option.costs, True)}.", screen_width(), rest=_INDENT)
    models = model_count(sample)
    for more, costs in samples.prices_by_size(sample).items():
        console.line(f"From {models + more} models: {_worded(costs, sample)}.")
    if (limit := describer.limit(resolved.limits)) != NO_LIMIT:
        console.paragraph(f"Limit: {limit}.", screen_width(), rest=_INDENT)
    _print_profile(sample, sorter, in_full, console)
    _OptionPrinter(sample, sorter, in_full, console).print_all()
    console.line()
    lines = samples.lines(sample)
    console.line(("To paste into a roster" if lines else "Orbat cannot write this unit as a line.", "bold"))
    for line in lines:
        console.line(line)


def _print_profile(sample: Sample, sorter: NoteSorter, in_full: bool, console: Console) -> None:
    if not sample.node.picks:
        return
    unit, cells = sample.node.picks[0], screen_width()
    printed = printed_picks(sample.tree.root.picks[0], sample.tree.engine)
    notes = [sorter.of(pick.compiled.resolved, printed[pick]) for pick in (unit, *unit.inside)]
    block = stat_block((row for each in notes for row in each.rows), (), ())
    for table in block.tables:
        console.line()
        _print_table(table, console)
    texts = list(dict.fromkeys(text for each in notes for text in each.texts))
    paragraphs = [f"{each.name}: {each.text}" for each in block.remarks]
    paragraphs += dict.fromkeys(note for each in notes for note in each.notes)
    if in_full:
        paragraphs += (f"{each.name}: {each.text}".removesuffix(": ") for each in texts)
    elif texts:
        paragraphs.append(
            f"Rules: {', '.join(dict.fromkeys(each.name for each in texts))}. --all gives the text."
        )
    if kinds := sorter.labels(notes[0].kinds):
        paragraphs.insert(0, f"Is: {kinds}.")
    if paragraphs:
        console.line()
    for paragraph in paragraphs:
        console.paragraph(paragraph, cells, rest=_INDENT)


def _print_table(table: StatTable, console: Console) -> None:
    """The last column often holds words, and wraps."""
    rows = [("", *table.columns), *table.rows]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for at, (*first, last) in enumerate(rows):
        start = "".join(f"{padded(cell, cells)}  " for cell, cells in zip(first, widths, strict=False))
        for line in wrapped(last, max(20, screen_width() - width(start))):
            console.line((start + line, "" if at else "dim"))
            start = " " * width(start)


class _OptionPrinter:
    """Prints the unit's options, and under each that it has, the options of that one."""

    def __init__(self, sample: Sample, sorter: NoteSorter, in_full: bool, console: Console) -> None:
        self._sample, self._sorter = sample, sorter
        self._in_full, self._console = in_full, console
        self._menus = Menus(sample.tree)
        # The options that need another option or another army, which are printed last.
        self._closed: list[MenuChoice] = []

    def print_all(self) -> None:
        console, unit = self._console, self._sample.node
        if groups := self._menus.options(unit):
            console.line()
        self._print_groups(unit, groups, "")
        if any(choice.taken for group in groups for choice in group.choices):
            console.line(("A * marks what it has at this price.", "dim"))
        closed = list({_priced(each): each for each in self._closed}.values())
        if len(closed) > _MAX_CHOICES and not self._in_full:
            words = f"{len(closed)} more options need another option first, or are for other armies."
            console.paragraph(f"{words} --all lists them.", screen_width(), style="dim")
        elif closed:
            console.line()
            console.line(("Only with other options, or in other armies", "bold"))
            self._print_choices(closed, "")

    def _print_groups(self, holder: RosterNode, groups: Sequence[MenuGroup], indent: str) -> None:
        self._closed += self._menus.closed(holder)
        for group in groups:
            choices = [each for each in group.choices if not each.taken]
            taken = [(choice, each) for choice in group.choices for each in choice.taken or ()]
            if choices or taken:
                title = self._sorter.label(group.title).removeprefix("Any ")
                heading = title + in_brackets(group.bound) if title else capitalised(group.bound)
                self._console.paragraph(heading, screen_width(), indent, indent, "bold")
            for choice, each in taken:
                count = f"{each.count} " if each.count and each.count > 1 else ""
                self._console.line(f"{indent}{_INDENT}* {count}{_priced(choice)}")
                self._print_groups(self._sample.tree.root.find(each.at), each.options, indent + 3 * _INDENT)
            self._print_choices(choices, indent)

    def _print_choices(self, choices: Sequence[MenuChoice], indent: str) -> None:
        words, indent = list(map(_priced, choices)), indent + 2 * _INDENT
        if len(words) > _MAX_CHOICES and not self._in_full:
            words[_MAX_CHOICES - 1 :] = [f"and {len(words) - _MAX_CHOICES + 1} more, which --all lists"]
        for paragraph in words if len(words) <= _MAX_CHOICES_APART else ["; ".join(words)]:
            self._console.paragraph(paragraph, screen_width(), indent, indent)


def _priced(choice: MenuChoice) -> str:
    terms = "" if choice.price == "included" else ", ".join(filter(None, (choice.price, choice.swap)))
    return f"{choice.name}: {terms}" if terms else choice.name
