"""Pickles in which some objects are left out, and stand as a key that is looked up on loading.

Pickle's own `persistent_id` does this too, but calls Python for every number and string, which is slow.
"""

import io
import pickle
from collections.abc import Callable, Mapping
from typing import Any

Reduced = tuple[Callable[..., Any], tuple[Any, ...]]
Reducers = Mapping[type, Callable[[Any], Any]]


def by_key(key: object) -> Reduced:
    """What a reducer returns for an object that is left out."""
    return _look_up, (key,)


def dumps(value: object, reducers: Reducers) -> bytes:
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = reducers
    pickler.dump(value)
    return stream.getvalue()


def loads(data: memoryview, look_up: Callable[[Any], object]) -> Any:
    return _Unpickler(data, look_up).load()


def _look_up(key: object) -> object:
    raise pickle.UnpicklingError("Only `loads` can look up a key.")


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: memoryview, look_up: Callable[[Any], object]) -> None:
        super().__init__(io.BytesIO(data))
        self._look_up = look_up

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._look_up if found is _look_up else found
