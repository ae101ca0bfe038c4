"""A second file with what people chose: mutes, snoozes, zones and rules.

It answers while the store is locked, and fills the store that replaces a damaged one.
"""

import contextlib
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..text.files import create_private
from . import keys
from .schema import migrate

_FILE = "choices.db"
# Each table with its rows that are choices. `{}` is where a trigger names the row.
_TABLES = {"state": f"{{}}key IN ({', '.join(map(repr, keys.chosen_keys()))})", "rules": "1"}

Rows = dict[str, list[Any]]


def path_beside(store: Path) -> Path:
    return store.with_name(_FILE)


def watch(connection: sqlite3.Connection, on_change: Callable[[], None]) -> None:
    connection.create_function("choice_changed", 0, on_change)
    for table, chosen in _tables_in(connection).items():
        for change, row in (("INSERT", "new."), ("UPDATE", "new."), ("DELETE", "old.")):
            connection.execute(
                f"CREATE TEMP TRIGGER {table}_{change} AFTER {change} ON {table}"
                f" WHEN {chosen.format(row)} BEGIN SELECT choice_changed(); END"
            )


def save(connection: sqlite3.Connection, path: Path) -> None:
    """Call it under the store's write lock. A stale copy would bring back what was erased."""
    draft, rows = path.with_suffix(".draft"), _rows_in(connection)
    try:
        draft.unlink(missing_ok=True)
        if not any(rows.values()):
            raise FileNotFoundError
        create_private(draft)
        with contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as copy:
            copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            migrate(copy)
            _insert(copy, rows)
        draft.replace(path)
    except (sqlite3.Error, OSError):
        path.unlink(missing_ok=True)


def read(path: Path, sql: str, values: Sequence[Any]) -> list[Any]:
    with contextlib.suppress(sqlite3.Error), contextlib.closing(_open(path)) as copy:
        return copy.execute(sql, values).fetchall()
    return []


def restore(connection: sqlite3.Connection, path: Path) -> None:
    """Take what can still be read of a copy, or of a damaged store."""
    with contextlib.suppress(sqlite3.Error), contextlib.closing(_open(path)) as copy:
        _insert(connection, _rows_in(copy))


def _open(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


def _tables_in(connection: sqlite3.Connection) -> dict[str, str]:
    names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    return {table: chosen for table, chosen in _TABLES.items() if table in names}


def _rows_in(connection: sqlite3.Connection) -> Rows:
    rows: Rows = {}
    for table, chosen in _tables_in(connection).items():
        query = f"SELECT * FROM {table} WHERE {chosen.format('')}"
        with contextlib.suppress(sqlite3.DatabaseError):  # the rows before the damage are kept
            rows.setdefault(table, []).extend(connection.execute(query))
    return rows


def _insert(connection: sqlite3.Connection, rows: Rows) -> None:
    for table, found in rows.items():
        for row in found:
            connection.execute(
                f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * (len(row) - 1)})", row
            )
