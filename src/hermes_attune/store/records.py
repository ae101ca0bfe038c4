"""Keyed state and timed events, each tied to the person and chat that `forget` erases by."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from . import keys
from .database import Database, forgotten_key
from .keys import DAY_S, Key

PRUNE_EVERY_S = 3_600
PRUNE_BATCH = 500

T = TypeVar("T")
_GET = (
    "SELECT value FROM state WHERE key = ? AND person = ? AND chat = ?"
    " AND (expires_at IS NULL OR expires_at > ?)"
)
_PUT = "INSERT OR REPLACE INTO state VALUES (?, ?, ?, ?, ?)"


@dataclass(frozen=True)
class Event:
    at: float
    kind: str
    turn_id: str
    session_id: str
    person: str
    chat: str
    data: Any


class Store(Database):
    """Values are JSON. A path of None keeps everything in memory.

    State without a `ttl` stays until it is forgotten; events last for the retention period.
    """

    def __init__(
        self,
        path: Path | None,
        clock: Callable[[], float] = time.time,
        wants_wal: Callable[[], bool] = lambda: True,
    ) -> None:
        super().__init__(path, wants_wal)
        self.clock = clock
        self._pruned_at = float("-inf")

    def get(self, key: Key, default: Any = None, *, person: str = "", chat: str = "") -> Any:
        rows = self.read(_GET, (*key.row(person, chat), self.clock()))
        return json.loads(rows[0][0]) if rows else default

    def put(
        self, key: Key, value: Any, *, person: str = "", chat: str = "", ttl: float | None = None
    ) -> None:
        row = key.row(person, chat)
        self.write(
            _PUT, (*row, json.dumps(value), self._expiry(key, ttl)), row[1:] if row[1] else None
        )

    def update(
        self,
        key: Key,
        change: Callable[[Any], T],
        *,
        person: str = "",
        chat: str = "",
        ttl: float | None = None,
        patient: bool = False,
    ) -> T:
        """Replace a value (None if unset) with `change(value)`, atomically. Raises StoreError.

        `change` runs under the write lock: keep it short, and do not use the store in it.
        """
        with self.transaction(patient=patient) as connection:
            row = connection.execute(_GET, (*key.row(person, chat), self.clock())).fetchone()
            value = change(json.loads(row[0]) if row else None)
            connection.execute(
                _PUT, (*key.row(person, chat), json.dumps(value), self._expiry(key, ttl))
            )
        return value

    def delete(self, key: Key, *, person: str = "", chat: str = "") -> None:
        self.write(
            "DELETE FROM state WHERE key = ? AND person = ? AND chat = ?", key.row(person, chat)
        )

    def delete_all(self, prefix: str) -> None:
        self.write("DELETE FROM state WHERE key >= ? AND key < ?", (prefix, f"{prefix}\U0010ffff"))

    def scan(self, prefix: str) -> list[tuple[str, str, str, Any]]:
        """Key, person, chat and value of all state whose key starts with `prefix`."""
        rows = self.read(
            "SELECT key, person, chat, value FROM state WHERE key >= ? AND key < ?"
            " AND (expires_at IS NULL OR expires_at > ?)",
            (prefix, f"{prefix}\U0010ffff", self.clock()),
        )
        return [(key, person, chat, json.loads(value)) for key, person, chat, value in rows]

    def add_event(
        self,
        kind: str,
        data: Any,
        *,
        at: float | None = None,
        turn_id: str = "",
        session_id: str = "",
        person: str = "",
        chat: str = "",
    ) -> None:
        at = self.clock() if at is None else at
        self.write(
            "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (at, kind, turn_id, session_id, person, chat, json.dumps(data)),
            (person, chat),
        )

    def events(self, kind: str, *, since: float = 0.0) -> list[Event]:
        rows = self.read(
            "SELECT at, kind, turn_id, session_id, person, chat, data FROM events"
            " WHERE kind = ? AND at >= ? ORDER BY id",
            (kind, since),
        )
        return [Event(*row[:-1], data=json.loads(row[-1])) for row in rows]  # type: ignore[misc]

    def prune(self, now: float, retention_days: float) -> None:
        """Drop what is past retention: hourly, and in batches so that no turn pays for it all."""
        if 0 <= now - self._pruned_at < PRUNE_EVERY_S:
            return
        last = self.get(keys.PRUNED_AT)
        if last is not None and 0 <= now - last < PRUNE_EVERY_S:
            self._pruned_at = last
            return
        # A clock that leaps ahead would age everything at once, so a leap counts an hour later.
        doubted_s = 0 if last is None else max(0.0, now - last - DAY_S)
        cutoff = now - doubted_s - retention_days * DAY_S
        self.write("DELETE FROM state WHERE expires_at <= ?", (self.clock() - doubted_s,))
        spent = "ended_at < ? OR (scope = 'task' AND said_at < ?)"
        self.write(f"DELETE FROM rules WHERE {spent}", (cutoff, cutoff))
        finished = True
        for table in ("turns", "events"):
            expired = f"SELECT id FROM {table} WHERE at < ? LIMIT {PRUNE_BATCH}"
            if count := len(self.read(expired, (cutoff,))):
                self.write(f"DELETE FROM {table} WHERE id IN ({expired})", (cutoff,))
                finished = finished and count < PRUNE_BATCH
        if finished:
            self._pruned_at = now
            self.put(keys.PRUNED_AT, now)

    def forget(self, person: str | None = None, chats: Sequence[str] | None = None) -> int:
        """Erase everything, or one person's data, or theirs in some chats. Raises StoreError.

        What is about the person wherever they write, such as their zone, has the chat "".
        Returns the turns erased.
        """
        where, values = "1", []
        if person is not None:
            where, values = "person = ?", [person]
            if chats is not None:
                where += f" AND chat IN ({', '.join('?' * len(chats))})"
                values += chats
        with self.transaction(patient=True) as connection:
            erased = connection.execute(f"DELETE FROM turns WHERE {where}", values).rowcount
            connection.execute(f"DELETE FROM events WHERE {where}", values)
            connection.execute(f"DELETE FROM rules WHERE {where}", values)
            spared = keys.spared_keys()
            erasable = " AND ".join([where, *["instr(key, ?) != 1"] * len(spared)])
            connection.execute(f"DELETE FROM state WHERE {erasable}", [*values, *spared])
            # The first release filed these under a person.
            nameless = f"UPDATE OR REPLACE state SET person = '', chat = '' WHERE {where}"
            connection.execute(f"{nameless} AND instr(key, ?) = 1", [*values, keys.FOLDING_PLANS])
            for chat in chats if chats is not None else (None,):
                key = forgotten_key(person, chat)
                connection.execute(_PUT, (key, "", "", time.time(), self._expiry(key, None)))
        self.empty_log()
        return erased

    def empty_log(self) -> bool:
        """Deleted pages are zeroed, but their old copies stay in the log until it is emptied.

        That cannot be done while another process is in the middle of a read.
        """
        return [row[0] for row in self.read("PRAGMA wal_checkpoint(TRUNCATE)")] == [0]

    def _expiry(self, key: Key, ttl: float | None) -> float | None:
        ttl = key.ttl_s if ttl is None else ttl
        return None if ttl is None else self.clock() + ttl


class DryStore(Store):
    """Reads like the real store and saves nothing."""

    def write(self, sql: str, values: Sequence[Any] = (), whose: object = None) -> None:
        pass

    def update(
        self, key: Key, change: Callable[[Any], T], *, person: str = "", chat: str = "", **_: Any
    ) -> T:
        return change(self.get(key, person=person, chat=chat))
