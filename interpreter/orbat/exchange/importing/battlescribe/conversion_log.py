"""Records what became of every constraint and modifier, so that none is dropped in silence."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from orbat.formats.xml import number

from .read_nodes import DataFile, DataNode
from .read_unknown import unknown_in
from .text_conditions import BoolExpr
from .text_statements import undecided_rule

_COUNTED_TAGS = ("constraint", "modifier")

_Outcome = Literal["converted", "noted", "missed", "broken"]


class UnconvertibleError(Exception):
    """The data says something that Orbat cannot express. `what` completes "The data has …"."""

    def __init__(self, node: DataNode, what: str) -> None:
        self.node, self.what = node, what


class ConversionLog:
    """`counts` has the number of entries, and of the constraints and modifiers with each outcome."""

    def __init__(self) -> None:
        self._converted: list[DataNode] = []
        self._noted: set[DataNode] = set()
        self._broken: dict[DataNode, str] = {}
        self._missed: dict[DataNode, str] = {}
        self.counts: Counter[_Outcome | Literal["entries"]] = Counter()

    def converted(self, node: DataNode) -> None:
        self._converted.append(node)

    def noted(self, node: DataNode) -> None:
        """The node changes only what is shown, and became a note."""
        self._noted.add(node)

    def broken(self, node: DataNode, why: str) -> None:
        """The node, with all inside it, means nothing in the apps either."""
        self._broken.setdefault(node, why)

    def missed(self, node: DataNode, what: str) -> None:
        """The node cannot be converted. That is counted against the constraint or modifier around it."""
        counted = next((each for each in node.upwards() if each.tag in _COUNTED_TAGS), node)
        self._missed.setdefault(counted, what)

    def attempt(
        self, convert: Callable[[], Iterable[str]], matters: Callable[[], BoolExpr] = lambda: True
    ) -> list[str]:
        """The clauses from `convert`. If that fails, a rule that leaves a roster undecided when `matters`."""
        before = len(self._converted)
        try:
            return list(convert())
        except UnconvertibleError as error:
            del self._converted[before:]
            self.missed(error.node, error.what)
            return [undecided_rule(error.what, matters())]

    def find_overlooked(self, nodes: Iterable[DataNode]) -> Iterator[tuple[DataNode, str]]:
        """Logs and describes the nodes that no converter knew in full. Call it after all of them have run."""
        seen = {*self._converted, *self._noted}
        for node in nodes:
            if (what := unknown_in(node)) and self._can_matter(node, seen):
                self.missed(node, what)
                # An option with a minimum matters even to a roster that does not take it.
                owner = next((each for each in node.upwards() if each.is_option), node)
                minimums = (each for each in owner.all("constraint") if each.is_minimum)
                yield next(minimums, node), what
            elif node.tag == "cost" and node.parent and node.parent.is_group and number(node.get("value")):
                self.broken(node, "a cost on a group, which has no price")
            elif node.tag in _COUNTED_TAGS and node not in seen and not self._failure_around(node):
                owner = next(each for each in node.upwards() if not each.tag.startswith(_COUNTED_TAGS))
                self.missed(node, what := f"a {node.tag} of {node.get('field')} on its {owner.tag}")
                yield node, what

    def _can_matter(self, node: DataNode, seen: set[DataNode]) -> bool:
        """Whether the node bears on a verdict, and is not already reported."""
        is_broken = any(each in self._broken and each not in seen for each in node.upwards())
        if is_broken or any(each in self._missed for each in (*node.upwards(), *node.unknown_children())):
            return False
        is_only_shown = node.is_in_info or any(each in self._noted for each in node.upwards())
        return not is_only_shown and not any(each.tag == "association" for each in node.upwards())

    def _failure_around(self, node: DataNode) -> DataNode | None:
        """The nearest of the node and its ancestors that is logged as broken or missed."""
        return next((each for each in node.upwards() if each in self._broken or each in self._missed), None)

    def count_outcomes(self, files: Iterable[DataFile]) -> None:
        converted = set(self._converted)
        self._broken = {node: why for node, why in self._broken.items() if node not in converted}
        for node in (node for file in files for node in file.nodes if node.tag in _COUNTED_TAGS):
            self.counts[self._outcome(node, converted)] += 1

    def _outcome(self, node: DataNode, converted: set[DataNode]) -> _Outcome:
        if node in self._missed:
            return "missed"
        if node in converted:
            return "converted"
        if node in self._noted:
            return "noted"
        return "broken" if self._failure_around(node) in self._broken else "missed"

    def left_out(self) -> list[str]:
        """A line for each thing that is missed or broken."""
        return [
            *sorted({f"not converted: {_path(node)}: {what}" for node, what in self._missed.items()}),
            *sorted({f"broken in the source: {_path(node)}: {why}" for node, why in self._broken.items()}),
        ]


def _path(node: DataNode) -> str:
    """Such as `north.cat > Lord > Lance`."""
    names = [each.name for each in node.upwards() if each.name and each.parent]
    return " > ".join(" ".join(name.split()) for name in (node.file.file_name, *reversed(names)))
