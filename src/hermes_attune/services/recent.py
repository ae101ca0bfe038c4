"""A bounded map for per-turn and per-conversation state in a gateway that runs for months."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class Recent(Generic[V]):
    """Keeps the `size` most recently used entries. Safe across threads."""

    def __init__(self, size: int = 512) -> None:
        self._size = size
        self._entries: OrderedDict[Hashable, V] = OrderedDict()
        self._lock = threading.RLock()

    def get(self, key: Hashable) -> V | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key]

    def put(self, key: Hashable, value: V) -> None:
        with self._lock:
            self._entries[key] = value
            self._entries.move_to_end(key)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)

    def add(self, key: Hashable, value: V) -> V:
        """Returns the value that is there, which is another if another thread came first."""
        with self._lock:
            if key not in self._entries:
                self.put(key, value)
            return self._entries[key]

    def values(self) -> list[V]:
        with self._lock:
            return list(self._entries.values())

    def pop(self, key: Hashable) -> V | None:
        with self._lock:
            return self._entries.pop(key, None)
