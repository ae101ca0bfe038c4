"""A SQLite file that may be locked, full, read-only or corrupt without costing a turn."""

import atexit
import contextlib
import logging
import sqlite3
import threading
import time
import weakref
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..text.files import create_private
from . import choices, keys
from .schema import migrate

BUSY_WAIT_MS = 250
PATIENT_WAIT_MS = 3_000
"""For commands, ticks and the last flush, where no turn is waiting."""
IMPATIENT_FOR_S = 5.0
"""After one wait in vain, later writes do not wait for this long."""
SAME_FILE_FOR_S = 0.005
MAX_BACKLOG = 5_000

logger = logging.getLogger(__name__)
_open_databases: "weakref.WeakSet[Database]" = weakref.WeakSet()


class StoreError(Exception):
    """The store cannot be used now. The message says why."""


class _Write(NamedTuple):
    sql: str
    values: Sequence[Any]
    whose: tuple[str, str] | None
    made_at: float


class Database:
    """`read` and `write` never raise; `transaction` is for work that must know that it was saved.

    A write that fails waits in memory, and goes in, in order, with the next one that succeeds.
    """

    def __init__(self, path: Path | None, wants_wal: Callable[[], bool] = lambda: True) -> None:
        self.path = path
        self._wants_wal = wants_wal
        self._choices_changed = False
        self.last_error = ""
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._wait_ms = -1
        self._impatient_until = self._same_file_until = 0.0
        self._lock = threading.RLock()
        self._backlog: deque[_Write] = deque(maxlen=MAX_BACKLOG)
        _open_databases.add(self)

    def read(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._lock:
            if self._backlog:
                self._flush()
            copy = self.path and self._connection is None and choices.path_beside(self.path)
            if self.path and copy and not (self.path.exists() or copy.exists()):
                return []  # reading creates nothing
            try:
                return self._for_reading().execute(sql, values).fetchall()
            except (sqlite3.Error, OSError, UnicodeError) as error:
                self._failed(error)
            return self._read_choices(sql, values)

    def write(
        self, sql: str, values: Sequence[Any] = (), whose: tuple[str, str] | None = None
    ) -> None:
        """A write for a person and chat is dropped if they are forgotten while it waits."""
        write = _Write(sql, values, whose, time.time())
        with self._lock:
            self._backlog.append(write)
            self._flush()

    @contextlib.contextmanager
    def transaction(self, *, patient: bool = False) -> Iterator[sqlite3.Connection]:
        """Hold the write lock, across threads and processes. Raises StoreError."""
        with self._lock:
            try:
                connection = self._connect(patient)
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    self._apply_backlog(connection)
                    yield connection
                    if self._choices_changed and self.path:
                        choices.save(connection, choices.path_beside(self.path))
                        self._choices_changed = False
            except (sqlite3.Error, OSError) as error:
                self._failed(error)
                raise StoreError(self.last_error) from error
            self._backlog.clear()
            self.last_error = ""

    def close(self) -> None:
        with self._lock:
            if self._backlog:
                self._flush(patient=True)
            self._disconnect()

    def damaged_copies(self) -> list[Path]:
        """The files that were set aside, oldest first."""
        return sorted(self.path.parent.glob("*.corrupt-*[0-9]")) if self.path else []

    def _read_choices(self, sql: str, values: Sequence[Any]) -> list[Any]:
        if self.path is None:
            return []
        if not self.path.exists() and self.damaged_copies():  # it has just been set aside
            self._flush()
        return choices.read(choices.path_beside(self.path), sql, values)

    def _flush(self, *, patient: bool = False) -> None:
        with contextlib.suppress(StoreError), self.transaction(patient=patient):
            pass

    def _apply_backlog(self, connection: sqlite3.Connection) -> None:
        for sql, values, whose, made_at in self._backlog:
            waited = time.time() - made_at > SAME_FILE_FOR_S
            if whose and waited and _forgotten_at(connection, *whose) > made_at:
                continue
            try:
                connection.execute(sql, values)
            except (UnicodeError, sqlite3.IntegrityError, sqlite3.ProgrammingError) as error:
                # Such a write can never succeed, and must not block the ones behind it.
                logger.warning("attune: a value could not be stored: %s", type(error).__name__)

    def _for_reading(self) -> sqlite3.Connection:
        """A turn's reads come together, so one look at the file serves them all."""
        if self._connection and time.monotonic() < self._same_file_until:
            return self._connection
        return self._connect()

    def _connect(self, patient: bool = False) -> sqlite3.Connection:
        if self._connection and self.path and self._inode != _inode_of(self.path):
            self._disconnect()  # another process set the file aside, or uninstalled it
        if patient:
            wait_ms = PATIENT_WAIT_MS
        else:
            wait_ms = 0 if time.monotonic() < self._impatient_until else BUSY_WAIT_MS
        if self._connection is None:
            self._connection = self._open(wait_ms)
        elif wait_ms != self._wait_ms:
            self._connection.execute(f"PRAGMA busy_timeout = {wait_ms}")
        self._wait_ms = wait_ms
        self._same_file_until = time.monotonic() + SAME_FILE_FOR_S
        return self._connection

    def _open(self, wait_ms: int) -> sqlite3.Connection:
        if self.path:
            create_private(self.path)
            self._inode = _inode_of(self.path)
        connection = sqlite3.connect(
            self.path or ":memory:",
            timeout=wait_ms / 1000,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            is_new = not connection.execute("PRAGMA user_version").fetchone()[0]
            _choose_journal(connection, self._wants_wal())
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = ON")
            migrate(connection)
            if self.path:
                self._keep_choices(connection, choices.path_beside(self.path), is_new)
        except BaseException:
            connection.close()
            raise
        return connection

    def _keep_choices(self, connection: sqlite3.Connection, copy: Path, is_new: bool) -> None:
        self._choices_changed = not copy.exists()
        if is_new:
            # Without a copy, the damaged file is the only record there is.
            for origin in [copy] if copy.exists() else self.damaged_copies()[-1:]:
                choices.restore(connection, origin)
        choices.watch(connection, lambda: setattr(self, "_choices_changed", True))

    def _disconnect(self) -> None:
        if self._connection:
            with contextlib.suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None

    def _failed(self, error: Exception) -> None:
        message = f"{self.path}: {error}"
        if message != self.last_error:
            logger.warning("attune: the store is unavailable: %s", message)
        self.last_error = message
        code = (getattr(error, "sqlite_errorcode", None) or 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            if self._wait_ms:
                self._impatient_until = time.monotonic() + IMPATIENT_FOR_S
                self._same_file_until = 0.0
        elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            self._set_aside()
        elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR) and self.path:
            self._disconnect()  # a new connection sees a mended disk or mode

    def _set_aside(self) -> None:
        self._disconnect()
        if self.path is None or self._inode != _inode_of(self.path):
            return
        aside = f"{self.path.name}.corrupt-{time.time_ns()}"
        for suffix in ("-wal", "-shm", ""):
            with contextlib.suppress(OSError):
                Path(f"{self.path}{suffix}").rename(self.path.with_name(aside + suffix))


def forgotten_key(person: str | None, chat: str | None) -> keys.Key:
    """None stands for everyone, or for every chat. The key does not name them."""
    return keys.FORGOTTEN_AT + f"{zlib.crc32(ascii((person, chat)).encode()):08x}"


def _forgotten_at(connection: sqlite3.Connection, person: str, chat: str) -> float:
    scopes = [forgotten_key(*each) for each in ((None, None), (person, None), (person, chat))]
    query = "SELECT max(CAST(value AS REAL)) FROM state WHERE key IN (?, ?, ?)"
    return connection.execute(query, scopes).fetchone()[0] or 0.0


def _choose_journal(connection: sqlite3.Connection, wal: bool) -> None:
    try:
        connection.execute(f"PRAGMA journal_mode = {'WAL' if wal else 'DELETE'}")
    except sqlite3.OperationalError as error:
        if wal and error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise
        # Network file systems refuse WAL, and it cannot be left while another process uses it.


def _inode_of(path: Path) -> int:
    try:
        return path.stat().st_ino
    except OSError:
        return -1


@atexit.register
def _flush_at_exit() -> None:
    for database in list(_open_databases):
        if database._backlog and database._lock.acquire(timeout=1):
            try:
                database._flush(patient=True)
            finally:
                database._lock.release()
