"""The little of Protocol Buffers' wire format that CP-SAT's messages need.

Google's library would be a large download for a phone, and is slow without its compiled part.
Each function that writes gives one field, and a message is its fields one after another.
"""

import struct
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

_VARINT, _EIGHT_BYTES, _DELIMITED = 0, 1, 2


def integer(field: int, value: int) -> bytes:
    return _varint(field << 3 | _VARINT) + _varint(value)


def double(field: int, value: float) -> bytes:
    return _varint(field << 3 | _EIGHT_BYTES) + struct.pack("<d", value)


def message(field: int, content: bytes) -> bytes:
    return _varint(field << 3 | _DELIMITED) + _varint(len(content)) + content


def integers(field: int, values: Iterable[int]) -> bytes:
    return message(field, b"".join(map(_varint, values)))


@lru_cache(2**16)
def _varint(value: int) -> bytes:
    """Seven bits to a byte, the lowest first. A negative number is written in two's complement."""
    written, rest = bytearray(), value % 2**64
    while rest > 0x7F:
        written.append(rest & 0x7F | 0x80)
        rest >>= 7
    written.append(rest)
    return bytes(written)


def read_fields(data: bytes) -> tuple[dict[int, int], dict[int, bytes]]:
    """A message's integers, and the bytes of its other fields, each by the field's number."""
    whole_numbers, others, stream = {}, {}, iter(data)
    varints = read_integers(stream)
    for tag in varints:
        field, kind = tag >> 3, tag & 7
        if kind == _VARINT:
            whole_numbers[field] = next(varints)
        else:
            others[field] = bytes(islice(stream, 8 if kind == _EIGHT_BYTES else next(varints)))
    return whole_numbers, others


def read_integers(data: Iterable[int]) -> Iterator[int]:
    value = shift = 0
    for byte in data:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte <= 0x7F:
            yield value - 2**64 if value >= 2**63 else value
            value = shift = 0
