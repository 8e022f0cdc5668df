"""Says what changed between two imports of a game, without loading either.

Loading every book twice, as `orbat diff` does, takes minutes in a large game. The importer always lays out
the same data in the same way, so here it is enough to compare the text, statement by statement. A change to
a library is then also reported once, and not for each book that uses it.
"""

import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from enum import Enum
from typing import NamedTuple

from attrs import define, field, frozen

from orbat.workspace.imported_folders import INDEX
from orbat.workspace.lookup import SUFFIX

_STATEMENT_START = re.compile(r"\n(?=\S)")
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s"]+')
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_DECLARATION = re.compile(r'(unit|model|item|force|kind|amend) ("(?:[^"\\]|\\.)*"|.+?(?= is | in | cost |$))')
_LABEL = re.compile(r'(?:rule|advice) "(?:[^"\\]|\\.)*"|note "[^:"]{1,70}:|(?:define|profile) \S+|cost|limit')
_PRICE = re.compile(r"\b(?:cost|at) -?\d")
_TEXT = re.compile(r"(note|profile|aka|say|source|id)\b|#")
_ENTRY_SORTS = ("unit", "model", "item", "force")
_CONTEXT_WORDS = 4
_MAX_WORDS = 24


class Topic(Enum):
    BOOKS = "Rulebooks"
    PRICES = "Prices"
    ENTRIES = "New and removed"
    RULES = "Rules and options"
    TEXTS = "Profiles and texts"


@frozen
class ReleaseChange:
    """`book` is a catalogue's title. `words` name the entry, and then say what happened to it."""

    topic: Topic
    book: str
    words: str


@define
class _Statement:
    text: str
    indent: int
    block: list["_Statement"] = field(factory=list)


class _Catalogue(NamedTuple):
    title: str
    texts: list[str]


def compare_releases(old: Mapping[str, str], new: Mapping[str, str]) -> list[ReleaseChange]:
    """Each release is the text of its files, by name. The changes are sorted by topic."""
    before, after = _catalogues(old), _catalogues(new)
    changes = [
        ReleaseChange(Topic.BOOKS, each.title, f"{file} {words}")
        for these, those, words in ((after, before, "is new"), (before, after, "was removed"))
        for file, each in these.items()
        if file not in those
    ]
    for file, (title, texts) in after.items():
        if file in before and before[file].texts != texts:
            was, now = _top_level(before[file].texts), _top_level(texts)
            found = _compare(_parsed((was - now).elements()), _parsed((now - was).elements()), ())
            changes += (ReleaseChange(topic, title, words) for topic, words in found)
    order = list(Topic)
    return sorted(dict.fromkeys(changes), key=lambda change: order.index(change.topic))


def release_report(heading: str, changes: Sequence[ReleaseChange]) -> str:
    lines = [line for topic in Topic for line in topic_lines(topic, changes)]
    return "".join(f"{line}\n" for line in (heading, *(lines or ["No changes."])))


def topic_lines(topic: Topic, changes: Sequence[ReleaseChange], most: int | None = None) -> Iterator[str]:
    """The topic's heading, and under it at `most` so many of its changes, book by book."""
    own, book = [change for change in changes if change.topic is topic], None
    if own:
        yield f"{topic.value}: {len(own):,} change{'s' if own[1:] else ''}"
    for change in own[:most]:
        if change.book != book:
            yield f"  {(book := change.book)}"
        yield f"    {change.words}"
    if most and own[most:]:
        yield f"  and {len(own) - most:,} more"


def _catalogues(files: Mapping[str, str]) -> dict[str, _Catalogue]:
    """By file name. A catalogue may be split over further files, whose names start with its own."""
    found: dict[str, _Catalogue] = {}
    with suppress(ValueError, LookupError, TypeError):
        found = {each["file"]: _Catalogue(each["title"], []) for each in json.loads(files[INDEX])["volumes"]}
    for name in sorted(name for name in files if name.endswith(SUFFIX)):
        owner = stem = name.removesuffix(SUFFIX)
        while owner and owner not in found:
            owner = owner.rpartition("-")[0]
        found.setdefault(owner or stem, _Catalogue(stem, [])).texts.append(files[name].replace("\r\n", "\n"))
    return found


def _top_level(texts: Iterable[str]) -> Counter[str]:
    statements = (each.strip() for text in texts for each in _STATEMENT_START.split(text))
    return Counter(each for each in statements if each and not each.startswith(("#", "use ")))


def _parsed(statements: Iterable[str]) -> list[_Statement]:
    """A block is indented by two spaces. A line that is indented further continues the one above."""
    open_blocks = [_Statement("", -2)]
    for line in (line for each in statements for line in each.split("\n") if line.strip()):
        indent = len(line) - len(line.lstrip())
        if indent > open_blocks[-1].indent + 2:
            open_blocks[-1].text += f" {line.strip()}"
            continue
        while open_blocks[-1].indent >= indent:
            open_blocks.pop()
        open_blocks[-1].block.append(statement := _Statement(line.strip(), indent))
        open_blocks.append(statement)
    return open_blocks[0].block


def _compare(
    old: list[_Statement], new: list[_Statement], path: tuple[str, ...]
) -> Iterator[tuple[Topic, str]]:
    """`path` has the names of the entries around these statements."""
    for was, now in _pairs(old, new):
        statement = now or was
        assert statement
        declared = _DECLARATION.match(statement.text)
        inner_path = (*path, declared[2].strip('"')) if declared else path
        subject = f"{', '.join(inner_path)}: " if inner_path else ""
        if was and now:
            if was.text != now.text:
                start = declared.end() if declared and was.text.startswith(declared[0]) else 0
                yield _topic(was.text, now.text), subject + _edits(was.text[start:], now.text[start:])
            yield from _compare(was.block, now.block, inner_path)
        elif declared and declared[1] in _ENTRY_SORTS:
            yield Topic.ENTRIES, subject + (f"new {declared[1]}" if now else "removed")
        else:
            words = declared[1] if declared else _shortened(_WORD.findall(statement.text))
            yield _topic(statement.text), f"{subject}{'new' if now else 'dropped'}: {words}"


def _pairs(
    old: list[_Statement], new: list[_Statement]
) -> Iterator[tuple[_Statement | None, _Statement | None]]:
    """Pairs the statements that are most alike first. What is left over was dropped or is new."""
    keys: tuple[Callable[[_Statement], str], ...] = (
        repr,
        lambda each: each.text,
        lambda each: found[0] if (found := _DECLARATION.match(each.text)) else _NUMBER.sub("0", each.text),
        lambda each: "" if _DECLARATION.match(each.text) else _opening(each.text),
    )
    for key in keys:
        waiting: defaultdict[str, deque[_Statement]] = defaultdict(deque)
        for each in old:
            waiting[key(each)].append(each)
        unpaired = []
        for each in new:
            if (found_by := key(each)) and waiting[found_by]:
                yield waiting[found_by].popleft(), each
            else:
                unpaired.append(each)
        old, new = [each for same in waiting.values() for each in same], unpaired
    yield from ((each, None) for each in old)
    yield from ((None, each) for each in new)


def _opening(text: str) -> str:
    """The words by which a clause is known, whatever it goes on to say."""
    return found[0] if (found := _LABEL.match(text)) else " ".join(_WORD.findall(text)[:4])


def _topic(text: str, other: str | None = None) -> Topic:
    if _TEXT.match(text):
        return Topic.TEXTS
    # An offer is about prices if one of them changed, and nothing else.
    is_repriced = other is not None and _without_prices(text) == _without_prices(other)
    return Topic.PRICES if text.startswith("cost ") or is_repriced else Topic.RULES


def _without_prices(text: str) -> str:
    return _NUMBER.sub(lambda number: "" if _is_price(number) else number[0], text)


def _is_price(number: re.Match[str]) -> bool:
    return bool(_PRICE.search(number.string, max(0, number.start() - len("cost ")), number.end()))


def _edits(old: str, new: str) -> str:
    """The new text with `5 → 6` at each change, and with long unchanged stretches left out."""
    was, now, parts = old.split(), new.split(), list[str]()
    for tag, old_start, old_end, start, end in SequenceMatcher(None, was, now).get_opcodes():
        gone, come = _shortened(was[old_start:old_end]), _shortened(now[start:end])
        if tag == "equal":
            same, first = now[start:end], _CONTEXT_WORDS * (2 if start == 0 else 1)
            last = same[-_CONTEXT_WORDS:] if end < len(now) else []
            parts += same if len(same) <= first + 2 * _CONTEXT_WORDS else [*same[:first], "…", *last]
        elif old_end - old_start == end - start == 1:
            parts.append(f"{gone} → {come}")
        else:
            parts.append(
                f"[{gone} → {come}]" if gone and come else f"[{'+' if come else '-'} {come or gone}]"
            )
    return " ".join(parts)


def _shortened(words: Sequence[str]) -> str:
    words = " ".join(words).split()
    return " ".join(words if len(words) <= _MAX_WORDS else [*words[:_MAX_WORDS], "…"])
