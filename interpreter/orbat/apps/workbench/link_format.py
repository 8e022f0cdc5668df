"""Packs an army into the fragment of a link, and unpacks it. docs/workbench.md describes the format.

Players keep links, so version 1 must always open. Any change to it needs a new version.
"""

import base64
import binascii
import hashlib
import json
import re
import zlib
from contextlib import suppress
from typing import TypeGuard

from attrs import asdict, frozen

from orbat.apps.workbench.requests import RequestError, checked_text
from orbat.base import limits

_VERSION = "1"
_FRAGMENT = re.compile(r"#army(?:=|%3D)([0-9]{1,4})\.(.*)", re.DOTALL | re.IGNORECASE)
# What a mail or chat program may put into a long link or after it, such as a line break or a full stop.
_NOT_CODE = re.compile(r"%[0-9A-F]{2}|[^0-9A-Z]")
_END_OF_LINK = re.compile(r"[\s?&]")
_FINGERPRINT = re.compile(r"[0-9a-f]{0,64}")
_CHECKSUM_BYTES = 5
_RAW_DEFLATE = -zlib.MAX_WBITS
_MAX_CHARACTERS = 2 * limits.LINK_BYTES

_DAMAGED = (
    "This link has been cut short or changed on its way, so it cannot be opened. "
    "Ask for it again, or for the list as text."
)
_NEWER = "This link was made by a newer version of this page. Go online, take the update, and open it again."
_LIMITS = (
    f"A link holds at most {limits.LINK_BYTES // 1000} kB of text and {limits.LINK_FILES} files of rules."
)


@frozen
class SharedArmy:
    """`rules` has the text of the sender's own files by path. `fingerprint` is only what the sender says."""

    roster: str
    rules: dict[str, str]
    fingerprint: str


def pack(army: SharedArmy) -> str:
    """The fragment, with its `#`.

    It is in base 32, because chat programs leave letters and digits alone, and a QR code holds more of them.
    """
    data = json.dumps(asdict(army), ensure_ascii=False, separators=(",", ":")).encode()
    if len(data) > limits.LINK_BYTES or len(army.rules) > limits.LINK_FILES:
        raise RequestError(f"This army is too large to share. {_LIMITS}", 413)
    packed = zlib.compress(data, zlib.Z_BEST_COMPRESSION, _RAW_DEFLATE)
    return f"#army={_VERSION}.{base64.b32encode(_checksum(packed) + packed).decode().rstrip('=')}"


def unpack(link: str) -> SharedArmy:
    """`link` is a whole link, or its fragment."""
    if len(link) > _MAX_CHARACTERS:
        raise _too_large()
    found = _FRAGMENT.search(link)
    if not found:
        raise _damaged()
    if found[1] != _VERSION:
        raise RequestError(_NEWER, 422)
    try:
        fields = json.loads(_inflated(_packed_in(found[2].upper())))
    except (ValueError, RecursionError, zlib.error):
        raise _damaged() from None
    match fields:
        case {"roster": str(roster), "rules": rules, "fingerprint": str(fingerprint)} if _is_texts(rules):
            return _checked(SharedArmy(roster, rules, fingerprint))
    raise _damaged()


def _packed_in(text: str) -> bytes:
    """A link may have been broken into lines, or have words after it. The checksum tells which."""
    for part in (text, _END_OF_LINK.split(text, maxsplit=1)[0]):
        code = _NOT_CODE.sub("", part)
        with suppress(binascii.Error):
            content = base64.b32decode(code + "=" * (-len(code) % 8))
            checksum, packed = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == _checksum(packed):
                return packed
    raise _damaged()


def _inflated(packed: bytes) -> bytes:
    data = zlib.decompressobj(_RAW_DEFLATE).decompress(packed, limits.LINK_BYTES + 1)
    if len(data) > limits.LINK_BYTES:
        raise _too_large()
    return data


def _checked(army: SharedArmy) -> SharedArmy:
    """Its texts are as they would be read from files."""
    if len(army.rules) > limits.LINK_FILES:
        raise _too_large()
    if not _FINGERPRINT.fullmatch(army.fingerprint):
        raise _damaged()
    rules = {
        path: checked_text(text, "A file in this link", limits.RULEBOOK_BYTES)
        for path, text in army.rules.items()
    }
    roster = checked_text(army.roster, "The army in this link", limits.ROSTER_BYTES)
    return SharedArmy(roster, rules, army.fingerprint)


def _is_texts(value: object) -> TypeGuard[dict[str, str]]:
    return isinstance(value, dict) and all(isinstance(each, str) for each in value.values())


def _checksum(packed: bytes) -> bytes:
    return hashlib.sha256(packed).digest()[:_CHECKSUM_BYTES]


def _damaged() -> RequestError:
    return RequestError(_DAMAGED, 422)


def _too_large() -> RequestError:
    return RequestError(f"This link is too large to open. {_LIMITS}", 413)
