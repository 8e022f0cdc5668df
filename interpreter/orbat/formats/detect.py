"""Detects a file's format. The content counts for more than the name, because players rename files."""

import re
from enum import Enum, auto

_HTML = re.compile(
    rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype\s+html|html|meta|body)\b"
)


class Format(Enum):
    TEXT = auto()
    CSV = auto()
    HTML = auto()
    RTF = auto()
    PDF = auto()
    DOCX = auto()
    ODT = auto()
    XLSX = auto()
    # A .rosz, or a zip of lists.
    ZIP = auto()
    # A format that Orbat knows but does not read, such as .doc or .ods.
    OTHER_OFFICE = auto()
    PICTURE = auto()


_SIGNATURES = {
    b"%PDF-": Format.PDF,
    b"{\\rtf": Format.RTF,
    b"\xd0\xcf\x11\xe0": Format.OTHER_OFFICE,
    b"\x89PNG\r\n": Format.PICTURE,
    b"\xff\xd8\xff": Format.PICTURE,
}


def format_of(data: bytes, name: str) -> Format:
    """Raises `UnreadableError` for a damaged zip."""
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zipped_format(data, name)
    for signature, found in _SIGNATURES.items():
        if data.startswith(signature):
            return found
    if _HTML.match(data[:2000]) or _has_suffix(name, "html?"):
        return Format.HTML
    return Format.CSV if _has_suffix(name, "[ct]sv") else Format.TEXT


def is_saved_roster(text: str) -> bool:
    """Whether the text is a roster as an app saves it: BattleScribe's XML, or New Recruit's JSON."""
    return bool(re.match(r'<\?xml|<roster|<!|\{\s*"roster"\s*:\s*\{', _start(text)))


def is_json(text: str) -> bool:
    return bool(re.match(r'(\[\s*)?\{\s*"', _start(text)))


def is_app_file(text: str) -> bool:
    """Whether it is XML or JSON, in which there is no line for a click to change."""
    return is_saved_roster(text) or is_json(text)


def _start(text: str) -> str:
    return text[:1000].lstrip("\ufeff \t\r\n")


def _has_suffix(name: str, pattern: str) -> bool:
    # The workbench calls a second file of the same name `list.csv (2)`.
    return bool(re.search(rf"(?i)\.{pattern}( \(\d+\))?$", name))


def _zipped_format(data: bytes, name: str) -> Format:
    # Imported here, so that reading a text file does not wait for `zipfile`.
    from orbat.formats.archives import file_names

    names = file_names(data, name)
    folders = {each.partition("/")[0] for each in names}
    if "[Content_Types].xml" in names:
        if "word" in folders:
            return Format.DOCX
        return Format.XLSX if "xl/workbook.xml" in names else Format.OTHER_OFFICE
    if "content.xml" in names and "META-INF" in folders:
        return Format.ODT
    return Format.OTHER_OFFICE if "Index/Document.iwa" in names else Format.ZIP
