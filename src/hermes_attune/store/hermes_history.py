"""Opening Hermes' own state.db, which is only ever read."""

import sqlite3
from pathlib import Path


def open_history(
    path: Path, timeout_s: float = 5.0, any_thread: bool = False
) -> sqlite3.Connection:
    address = f"{path.resolve().as_uri()}?mode=ro"
    return sqlite3.connect(address, uri=True, timeout=timeout_s, check_same_thread=not any_thread)
