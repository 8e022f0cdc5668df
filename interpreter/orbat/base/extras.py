"""The optional parts of an installation, and what to tell a user who lacks one."""

from importlib.util import find_spec
from typing import Literal

Extra = Literal["documents", "lsp", "pdf", "solve", "web"]

# The modules that each extra brings, with the names that pip knows them by.
_PACKAGES: dict[Extra, dict[str, str]] = {
    "documents": {
        "cssselect2": "cssselect2",
        "odfdo": "odfdo",
        "pdfminer": "pdfminer.six",
        "docx": "python-docx",
        "striprtf": "striprtf",
    },
    "lsp": {"pygls": "pygls"},
    "pdf": {"typst": "typst"},
    "solve": {"ortools": "ortools"},
    "web": {"cattrs": "cattrs", "starlette": "starlette", "uvicorn": "uvicorn"},
}


def is_installed(extra: Extra) -> bool:
    return all(find_spec(module) for module in _PACKAGES[extra])


def how_to_install(extra: Extra, purpose: str) -> str:
    """`purpose` is the subject of the sentence, such as "A PDF"."""
    return (
        f"{purpose} needs the extra `{extra}`. Install it with "
        f"`pip install {' '.join(_PACKAGES[extra].values())}`, "
        f'or with `pip install ".[{extra}]"` in a clone of Orbat.'
    )
