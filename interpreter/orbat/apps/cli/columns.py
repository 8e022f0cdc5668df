"""Measures, pads and wraps text by the cells that it takes on a terminal, where 侍 takes two."""

from collections.abc import Iterator

from orbat.base.text import printable


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(0, wcswidth(printable(text)))


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - width(text))


def wrapped(text: str, cells: int, first: str = "", rest: str = "") -> Iterator[str]:
    """Breaks only at spaces. `first` and `rest` are put before the first line and the others."""
    head, *words = text.split() or [""]
    line = first + head
    used = width(line)
    for word in words:
        if used + 1 + width(word) > cells:
            yield line
            line, used = rest + word, width(rest + word)
        else:
            line, used = f"{line} {word}", used + 1 + width(word)
    yield line
