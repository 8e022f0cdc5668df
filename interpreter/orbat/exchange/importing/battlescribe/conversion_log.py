"""Accounts for every constraint and modifier, so that none is dropped in silence."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from orbat.exchange.importing.battlescribe.read_nodes import File, Node
from orbat.exchange.importing.phrases import Test, quoted, when

COUNTED = ("constraint", "modifier")


class Unconvertible(Exception):
    """The source says something that Orbat has no words for."""

    def __init__(self, node: Node, what: str) -> None:
        self.node, self.what = node, what


class Tally:
    """`counts` holds how many were `converted`, `noted`, `missed` and `broken`, and how many `entries`."""

    def __init__(self) -> None:
        self._done: list[Node] = []
        self._noted: set[Node] = set()
        self._broken: dict[Node, str] = {}
        self._missed: dict[Node, str] = {}
        self.counts: Counter[str] = Counter()

    def done(self, node: Node) -> None:
        self._done.append(node)

    def noted(self, node: Node) -> None:
        """It changes only what is shown, and is kept as a note for the reader."""
        self._noted.add(node)

    def broken(self, node: Node, why: str) -> None:
        """It means nothing in the source either, and nor does anything inside it."""
        self._broken.setdefault(node, why)

    def missed(self, node: Node, what: str) -> None:
        self._missed.setdefault(next((each for each in node.upwards() if each.tag in COUNTED), node), what)

    def attempt(
        self, write: Callable[[], Iterable[str]], matters: Callable[[], Test] = lambda: True
    ) -> list[str]:
        """The clauses, or else one that leaves a roster undecided wherever they would have mattered."""
        done = len(self._done)
        try:
            return list(write())
        except Unconvertible as error:
            del self._done[done:]
            self.missed(error.node, error.what)
            return [undecided(error.what, matters())]

    def strays(self, files: Iterable[File]) -> Iterator[tuple[Node, str]]:
        """Those that stand where nothing looked for them, and what each is. Ask once all else is written."""
        seen = {*self._done, *self._noted}
        for node in (node for file in files for node in file.nodes):
            if node.tag == "categoryLink":
                for unknown in (each for each in node.unknown() if not self._is_listed(each)):
                    self.missed(unknown, what := f"the element {unknown.tag}")
                    yield unknown, what
            elif node.tag in COUNTED and node not in seen and not self._is_listed(node):
                owner = next(each for each in node.upwards() if not each.tag.startswith(COUNTED))
                self.missed(node, what := f"a {node.tag} of {node.get('field')} on its {owner.tag}")
                yield node, what

    def _is_listed(self, node: Node) -> bool:
        return any(above in self._broken or above in self._missed for above in node.upwards())

    def close(self, files: Iterable[File]) -> None:
        done = set(self._done)
        self._broken = {node: why for node, why in self._broken.items() if node not in done}
        for node in (node for file in files for node in file.nodes if node.tag in COUNTED):
            self.counts[
                "missed" if node in self._missed else "converted" if node in done else self._fate(node)
            ] += 1

    def _fate(self, node: Node) -> str:
        if node in self._noted:
            return "noted"
        nearest = next(each for each in node.upwards() if each in self._broken or each in self._missed)
        return "broken" if nearest in self._broken else "missed"

    def left_out(self) -> list[str]:
        return [
            *sorted({f"not converted: {_place(node)}: {what}" for node, what in self._missed.items()}),
            *sorted({f"broken in the source: {_place(node)}: {why}" for node, why in self._broken.items()}),
        ]


def undecided(what: str, test: Test = True) -> str:
    return f'rule "Not converted": undecided{when(test)}\n  say {quoted(f"The data has {what}.")}'


def _place(node: Node) -> str:
    names = [each.name for each in node.upwards() if each.name and each.parent]
    return " > ".join(" ".join(name.split()) for name in (node.file.source, *reversed(names)))
