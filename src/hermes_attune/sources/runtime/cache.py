"""Answers and failures: in memory for speed, and in the store for the next process."""

from typing import Any, NamedTuple

from ...services.recent import Recent
from ...store import Store, keys


class Record(NamedTuple):
    at: float
    value: Any


class Cache:
    """No key may be the start of another. A row is tied to the person whose turn caused it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._records: Recent[Record] = Recent(1_024)
        self.closed = False

    def get(self, key: str, fresh_s: float = 0.0) -> Record | None:
        """The newest record. Once ours is older than `fresh_s`, another process may have one."""
        record = self._records.get(key)
        if not (record and self.is_fresh(record, fresh_s)):
            for *_, row in self._store.scan(key):
                if record is None or record.at < row[0] <= self._store.clock():
                    self._records.put(key, record := Record(*row))
        return record

    def fresh(self, key: str, fresh_s: float) -> Record | None:
        record = self.get(key, fresh_s)
        return record if record and self.is_fresh(record, fresh_s) else None

    def put(self, key: str, value: Any, person: str) -> Record:
        self._records.put(key, record := Record(self._store.clock(), value))
        if not self.closed:  # a write would open the store again
            self._store.put(keys.SOURCES + key.removeprefix(keys.SOURCES), record, person=person)
        return record

    def age(self, record: Record) -> float:
        return self._store.clock() - record.at

    def is_fresh(self, record: Record, fresh_s: float) -> bool:
        return 0 <= self.age(record) < fresh_s  # negative after the clock is set back
