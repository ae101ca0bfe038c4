"""Answers and failures: in memory for speed, and in the store for the next process."""

import threading
from typing import Any, NamedTuple

from ...store import Store, keys

KEPT_S = 86_400
MAX_IN_MEMORY = 1_024


class Record(NamedTuple):
    at: float
    value: Any


class Cache:
    """No key may be the start of another. A row is tied to the person whose turn caused it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._records: dict[str, Record] = {}

    def get(self, key: str, fresh_s: float = 0.0) -> Record | None:
        """The newest record. Once ours is older than `fresh_s`, another process may have one."""
        record = self._records.get(key)
        if record and self.is_fresh(record, fresh_s):
            return record
        now = self._store.clock()
        for *_, row in self._store.scan(key):
            if record is None or record.at < row[0] <= now:
                record = Record(*row)
                self._remember(key, record)
        return record

    def put(self, key: str, value: Any, person: str) -> Record:
        record = Record(self._store.clock(), value)
        self._remember(key, record)
        self._store.put(keys.SOURCES + key.removeprefix(keys.SOURCES), record, person=person)
        return record

    def age(self, record: Record) -> float:
        return self._store.clock() - record.at

    def is_fresh(self, record: Record, fresh_s: float) -> bool:
        return 0 <= self.age(record) < fresh_s  # negative after the clock is set back

    def _remember(self, key: str, record: Record) -> None:
        with self._lock:
            self._records.pop(key, None)
            self._records[key] = record
            if len(self._records) > MAX_IN_MEMORY:
                del self._records[next(iter(self._records))]
