"""The optional parts of an installation, and what to tell a user who lacks one."""

from importlib.util import find_spec
from typing import Literal

Extra = Literal["documents", "lsp", "pdf", "site", "solve", "web"]

_MODULES: dict[Extra, tuple[str, ...]] = {
    "documents": ("cssselect2", "odfdo", "pdfminer", "docx", "striprtf"),
    "lsp": ("pygls",),
    "pdf": ("typst",),
    "site": ("cattrs",),
    "solve": ("ortools",),
    "web": ("cattrs", "starlette", "uvicorn"),
}


def is_installed(extra: Extra) -> bool:
    return all(find_spec(module) for module in _MODULES[extra])


def how_to_install(extra: Extra, purpose: str) -> str:
    """`purpose` is the subject of the sentence, such as "A PDF"."""
    return (
        f"{purpose} needs the extra `{extra}`. Install Orbat again with `[all]` or `[{extra}]`, as in "
        '`uv tool install --reinstall "./orbat.zip[all]"` or `pipx install --force "./orbat.zip[all]"`.'
    )
