"""What values each stat takes anywhere, so that a misspelt one is caught and `5+` can be reckoned with."""

import re
from collections.abc import Iterable

from orbat.base.text import fold
from orbat.compiler.resolve.modules import Module, all_statements
from orbat.compiler.syntax import tree
from orbat.model.symbols import Symbol, Value

_ROLL = re.compile(r"[0-9]{1,3}\+")


class StatValues:
    def __init__(self, modules: Iterable[Module]) -> None:
        self._texts: dict[str, dict[str, str]] = {}
        self._numbered: set[str] = set()
        for module in modules:
            for statement in all_statements(module.file.statements):
                match statement:
                    case tree.Profile():
                        for stat, value in statement.values:
                            self._note(fold(stat.text), value)
                    case tree.SetValue(value=tree.Name(quoted=True) as text) if (
                        fold(text.text) not in module.names
                    ):
                        self._note(fold(statement.name.text), text)
        self._rolls = {
            stat for stat, texts in self._texts.items() if any(map(_ROLL.fullmatch, texts))
        } - self._numbered

    def _note(self, stat: str, value: tree.Number | tree.Name) -> None:
        if isinstance(value, tree.Number):
            self._numbered.add(stat)
        else:
            self._texts.setdefault(stat, {}).setdefault(fold(value.text), value.text)

    def is_roll(self, stat: Symbol) -> bool:
        return fold(stat.name) in self._rolls

    def texts(self, stat: Symbol) -> list[str]:
        return list(self._texts.get(fold(stat.name), {}).values())

    def value(self, stat: Symbol, text: str) -> Value | None:
        """One spelling for each text, whatever its letter case; None if no profile has it."""
        if self.is_roll(stat) and _ROLL.fullmatch(text):
            return int(text[:-1])
        return self._texts.get(fold(stat.name), {}).get(fold(text))
