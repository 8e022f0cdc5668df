"""Says once what the data repeats: whole clauses in a kind, and long parts of clauses in a `define`.

A name can mean more entries in one file than in another, since a file sees only those that it uses. So text
moves only to a file in which each of its names means the same as where it was.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import heapify, heappop, heappush

from attrs import evolve

from orbat.base.spans import Source, Span
from orbat.compiler.syntax.tokens import SourceToken, tokenize

from ..quoting import format_name
from .plan_game import GamePlan
from .plan_modules import OutputModule
from .plan_names import digest
from .text_lines import brackets_in, is_chain, outline, parts_of
from .text_statements import BlockText, is_rule

# Text that is shorter, or is written fewer times, is easier to read where it stands.
_MIN_KIND_LENGTH, _MIN_DEFINE_LENGTH, _MIN_USES = 120, 90, 3
_MAX_DETAILS_LENGTH = 70
_RENAMING = "print this "

# Before one of these, brackets hold the arguments of a function and are not one expression.
_BEFORE_ARGUMENTS = re.compile(r"(?:[^ (]|(?:least|greatest) of )\($")
_BEFORE_BARE_NAME = re.compile(r"(?:^|[-+×≤≥<>=≠] |\b(?:is|not|has|no|and|or|if|then|else|own) )\($")
_FIRST_AMOUNT = re.compile(
    r"(?:then|else) (?:round down \(|greatest of \()?([0-9.]+(?:%| per [0-9]+)?)( \w+ per| \+)?"
)
_CONDITION = re.compile(r"[≤≥<>=≠]| (?:is|has|and|or) ")

ModuleBlock = tuple[OutputModule, BlockText]


class RepeatHoister:
    """Changes blocks in place. `kinds` and `defines` hold the new declarations of each module, by name."""

    def __init__(self, plan: GamePlan) -> None:
        self._plan, self._names = plan, plan.names
        self.kinds = defaultdict[OutputModule, dict[str, BlockText]](dict)
        self.defines = defaultdict[OutputModule, dict[str, str]](dict)
        self._tokens = cache(_tokens)
        self.home = cache(self._home)
        self._can_move = cache(self._means_the_same_in_kind)

    def into_common_kind(self, kind: ModuleBlock, entries: Sequence[ModuleBlock], kind_name: str) -> None:
        """Moves to a kind what all of its entries say."""
        (target, common), (_, first), blocks = kind, entries[0], [block for _, block in entries]

        def is_visible(text: str) -> bool:
            return all(self.home(text, module) in target.visible for module, _ in entries)

        if first.cost and all(each.cost == first.cost for each in blocks) and is_visible(first.cost):
            common.cost = first.cost
            for each in blocks:
                each.cost = ""
        kinds = set(first.kinds).intersection(*(each.kinds for each in blocks)) - {kind_name}
        kinds = set(filter(is_visible, kinds))
        clauses = set(first.clauses).intersection(*(each.clauses for each in blocks))
        clauses = {each for each in clauses if self._can_move(each) and is_visible(_expressions(each))}
        common.kinds += [each for each in first.kinds if each in kinds]
        common.clauses += [each for each in first.clauses if each in clauses]
        for block in blocks:
            block.kinds = [each for each in block.kinds if each not in kinds]
            block.clauses = [each for each in block.clauses if each not in clauses]

    def into_new_kinds(self, blocks: Sequence[ModuleBlock]) -> None:
        """Gives a kind to each run of clauses that the same several blocks have."""
        uses = Counter(clause for _, block in blocks for clause in block.clauses)
        users = defaultdict[tuple[str, OutputModule], list[int]](list)
        for index, (module, block) in enumerate(blocks):
            for clause in dict.fromkeys(block.clauses):
                if uses[clause] >= _MIN_USES and self._can_move(clause):
                    users[clause, self.home(_expressions(clause), module)].append(index)
        runs = defaultdict[tuple[int, ...], list[tuple[str, OutputModule]]](list)
        for key, indexes in users.items():
            if len(indexes) >= _MIN_USES:
                runs[tuple(indexes)].append(key)
        # Sorted, so that which of two runs gets the shorter name does not depend on the order of the data.
        for having, run in sorted(runs.items(), key=lambda item: [(len(text), text) for text, _ in item[1]]):
            home = _user_of_all(home for _, home in run)
            self._add_kind([clause for clause, _ in run], [blocks[index] for index in having], home)

    def renamings_into_kinds(self, blocks: Iterable[ModuleBlock]) -> None:
        """A block's changes to its printed name apply in order, so they move only all together."""
        users = defaultdict[tuple[tuple[str, ...], OutputModule], list[ModuleBlock]](list)
        for module, block in blocks:
            if lines := renamings(block):
                guards = " ".join(parts_of(each).guard for each in lines)
                users[lines, self.home(guards, module)].append((module, block))
        for (lines, home), having in sorted(users.items(), key=lambda item: item[0][0]):
            if len(having) >= _MIN_USES:
                self._add_kind(list(lines), having, home)

    def _add_kind(self, clauses: list[str], having: list[ModuleBlock], home: OutputModule | None) -> None:
        if len({module for module, _ in having}) == 1:
            home = having[0][0]
        if home and sum(map(len, clauses)) >= _MIN_KIND_LENGTH:
            name = self._name_kind(clauses, home)
            self.kinds[home][name] = BlockText(clauses=clauses)
            for _, block in having:
                block.clauses = [each for each in block.clauses if each not in clauses]
                block.notes = [each for each in block.notes if each not in clauses]
                block.body_kinds.append(name)

    def into_defines(self, blocks: Sequence[ModuleBlock]) -> None:
        """Call it last: it also shortens the clauses of the new kinds."""
        added = [(module, block) for module, kinds in self.kinds.items() for block in kinds.values()]
        blocks, statements = [*blocks, *added], Counter[tuple[str, OutputModule]]()
        for module, block in blocks:
            statements.update((each, module) for each in {*block.clauses, *block.notes} if _is_long(each))
        defines = _Defines(self, statements)
        for module, block in blocks:
            for lines in (block.clauses, block.notes):
                lines[:] = [defines.shortened(each, module) if _is_long(each) else each for each in lines]

    def declare_define(self, text: str, title: str, module: OutputModule) -> str:
        """A name for the expression. `title` is that of the rules that use it, if they all have one."""
        words = outline(text)
        is_amount = words.startswith("if ") or (not _CONDITION.search(words) and is_chain(text))
        what = "amount" if is_amount else "condition" if _CONDITION.search(words) else "choices"
        wanted = f"{title} {what}" if title else what.capitalize()
        wanted += _first_amount(text) if is_amount else ""
        first, *others = [*self._details([text], title), digest(text)]
        if title:
            return format_name(self._names.name_kind(wanted, module, first, *others))
        return format_name(self._names.name_qualified(wanted, module, first, *others))

    def title(self, clause: str) -> str:
        """The name of a rule, or else the first name in the clause."""
        parts = parts_of(clause)
        return next(iter(self._names_in(parts.opening + parts.body)), "")

    def _home(self, text: str, module: OutputModule) -> OutputModule:
        """The most widely used file in which the text means what it does in `module`."""
        declarers = {each for name in self._names_in(text) for each in self._names.declarers(name)}
        return _user_of_all([self._plan.modules.system, *(declarers & module.visible)]) or module

    def _names_in(self, text: str) -> list[str]:
        return [token.text for token in self._tokens(text) if token.sort in ("NAME", "STRING")]

    def _means_the_same_in_kind(self, clause: str) -> bool:
        """Not so for a clause that competes with others, nor for an offer of entries that the block declares.

        An offer without a formula is left too, as it is among the first things that a reader looks for.
        """
        parts = parts_of(clause)
        if not clause.startswith(("may take ", "must take ")):
            return is_rule(clause) or (clause.startswith("is ") and bool(parts.guard))
        choices, is_plain = _choices(parts.body), not parts.guard and "(" not in outline(parts.body)
        has_price = re.search(" at (?!least )", outline(parts.body))
        return not (is_plain or has_price) and all(map(self._names.is_kind, self._names_in(choices)))

    def _name_kind(self, clauses: list[str], module: OutputModule) -> str:
        """Such as `Maximum cost 25% (Grand Melee)`. It is made from the text, so it lasts while that does."""
        clause = next((each for each in clauses if is_rule(each)), clauses[0])
        parts = parts_of(clause)
        title = self.title(clause if parts.opening else _choices(parts.body))
        title = "Printed name" if clause.startswith(_RENAMING) else title
        titles = {self.title(each) for each in clauses if is_rule(each)}
        wanted = f"{title} and other rules" if len(titles) > 1 else title + _first_amount(parts.body)
        details = self._details([parts.guard, parts.body], title)
        return format_name(self._names.name_qualified(wanted, module, *details, digest(*clauses)))

    def _details(self, texts: list[str], title: str) -> Iterator[str]:
        """Ways to tell the text from others: its first name, and then that with each of its other names."""
        names = list(dict.fromkeys(name for text in texts for name in self._names_in(text)))
        names = [name for name in names if name not in (title, self._plan.subforce_filter)]
        details = [*names[:1], *(f"{names[0]}, {name}" for name in names[1:]), *names[1:]]
        return (each for each in details if len(each) <= _MAX_DETAILS_LENGTH)


class _Defines:
    """Chooses the expressions that get a `define`, and declares each one when it is first used."""

    def __init__(self, hoister: RepeatHoister, statements: Counter[tuple[str, OutputModule]]) -> None:
        self._hoister = hoister
        self._uses = Counter[str]()
        self._modules = defaultdict[str, set[OutputModule]](set)
        self._titles = defaultdict[str, set[str]](set)
        for (statement, module), count in statements.items():
            parts = parts_of(statement)
            title = hoister.title(parts.opening) if is_rule(statement) else ""
            body = "" if statement.startswith("print ") else parts.body
            for text in (*([body] if title and _is_logic(body) else _inner_expressions(body)), parts.guard):
                self._count(text, count, {module}, {title})
        self._chosen = set(self._choose())
        self.shortened = cache(self._shortened)
        self._name = cache(self._declare)

    def _count(self, text: str, count: int, modules: set[OutputModule], titles: set[str]) -> None:
        if len(text) >= _MIN_DEFINE_LENGTH:
            self._uses[text] += count
            self._modules[text] |= modules
            self._titles[text] |= titles

    def _choose(self) -> Iterator[str]:
        """Longest first, because what is inside a `define` is then written only once."""
        heapify(waiting := [(-len(text), text) for text in self._uses])
        while waiting:
            text = heappop(waiting)[1]
            uses = self._uses[text]
            if (uses - 1) * len(text) >= (_MIN_USES - 1) * _MIN_DEFINE_LENGTH and "usual" not in text:
                uses = 1
                yield text
            for inner in _inner_expressions(text):
                if inner not in self._uses:
                    heappush(waiting, (-len(inner), inner))
                self._count(inner, uses, self._modules[text], self._titles[text])

    def _shortened(self, statement: str, module: OutputModule) -> str:
        parts = parts_of(statement)
        shorten = self._whole if is_rule(statement) and _is_logic(parts.body) else self._inside
        # In what `print` says, a name would be taken for text.
        body = parts.body if statement.startswith("print ") else shorten(parts.body, module)
        return str(evolve(parts, body=body, guard=self._whole(parts.guard, module)))

    def _whole(self, text: str, module: OutputModule) -> str:
        if text not in self._chosen:
            return self._inside(text, module)
        return self._name(text, module if len(self._modules[text]) == 1 else self._hoister.home(text, module))

    def _inside(self, text: str, module: OutputModule) -> str:
        for start, end in reversed(list(_long_brackets(text))):
            before, inner = text[:start], text[start:end]
            if _BEFORE_ARGUMENTS.search(before[-16:]):
                text = before + self._inside(inner, module) + text[end:]
            elif inner in self._chosen and _BEFORE_BARE_NAME.search(before):
                text = before[:-1] + self._whole(inner, module) + text[end + 1 :]
            else:
                text = before + self._whole(inner, module) + text[end:]
        return text

    def _declare(self, text: str, module: OutputModule) -> str:
        titles, body = self._titles[text] - {""}, self._inside(text, module)
        name = self._hoister.declare_define(text, min(titles) if len(titles) == 1 else "", module)
        self._hoister.defines[module][name] = f"({body})" if "," in outline(body) else body
        return name


def renamings(block: BlockText) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each for each in block.notes if each.startswith(_RENAMING)))


def _tokens(text: str) -> list[SourceToken]:
    return list(tokenize(Span(Source("", text), 0, len(text))))


def _first_amount(text: str) -> str:
    """The first of the text's cases that is a simple amount, with a space before it, or nothing."""
    amounts = (found[1] for found in _FIRST_AMOUNT.finditer(text) if not found[2])
    return next((f" {each}" for each in amounts if each != "0"), "")


def _is_long(statement: str) -> bool:
    return len(statement) > _MIN_DEFINE_LENGTH and not statement.startswith("note ")


def _is_logic(body: str) -> bool:
    """A rule that is one comparison keeps that form, since the roster reader and the findings rely on it."""
    return bool(re.search(" (?:and|or) ", outline(body))) and not body.startswith("each ")


def _expressions(clause: str) -> str:
    """The clause without a rule's name and message, which are not names of anything."""
    parts = parts_of(clause)
    return f"{parts.body}{parts.guard_word}{parts.guard}"


def _choices(offer: str) -> str:
    """What follows the last bracket of an offer's bounds."""
    return offer[outline(offer).rfind(")") + 1 :]


def _long_brackets(text: str) -> Iterator[tuple[int, int]]:
    found = brackets_in(text) if len(text) > _MIN_DEFINE_LENGTH else ()
    return ((start, end) for start, end in found if end - start >= _MIN_DEFINE_LENGTH)


def _inner_expressions(text: str) -> Iterator[str]:
    """The long expressions in the text's outermost brackets."""
    for start, end in _long_brackets(text):
        is_arguments = _BEFORE_ARGUMENTS.search(text[:start][-16:])
        yield from _inner_expressions(text[start:end]) if is_arguments else [text[start:end]]


def _user_of_all(modules: Iterable[OutputModule]) -> OutputModule | None:
    """The one of the modules that can see all of the others."""
    distinct = set(modules)
    return next((each for each in distinct if each.visible >= distinct), None)
