"""The store's tables. Never edit a released migration: append one."""

import sqlite3

# Format 2 indexes these, and SQLite uses an index only for the very same condition.
TURN_KINDS = {
    "noted": "note != ''",
    "persists": """instr(details, '"nudge:persists"')""",
    "markers": """details GLOB '*"items":*"marker [0-9]*'""",
    "failed": """instr(details, '":"failed: ')""",
}

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE turns (
            id INTEGER PRIMARY KEY,
            at REAL NOT NULL,
            turn_id TEXT NOT NULL,
            session_id TEXT NOT NULL,
            person TEXT NOT NULL,
            chat TEXT NOT NULL,
            note TEXT NOT NULL,
            details TEXT NOT NULL,
            delivered INTEGER NOT NULL DEFAULT 0,
            position INTEGER,
            fingerprint TEXT
        )""",
        "CREATE INDEX turns_by_time ON turns (at)",
        "CREATE INDEX turns_by_speaker ON turns (person, chat)",
        "CREATE INDEX turns_by_session ON turns (session_id)",
        """CREATE TABLE state (
            key TEXT NOT NULL,
            person TEXT NOT NULL,
            chat TEXT NOT NULL,
            value TEXT NOT NULL,
            expires_at REAL,
            PRIMARY KEY (key, person, chat)
        ) WITHOUT ROWID""",
        "CREATE INDEX state_by_expiry ON state (expires_at) WHERE expires_at IS NOT NULL",
        """CREATE TABLE events (
            id INTEGER PRIMARY KEY,
            at REAL NOT NULL,
            kind TEXT NOT NULL,
            turn_id TEXT NOT NULL,
            session_id TEXT NOT NULL,
            person TEXT NOT NULL,
            chat TEXT NOT NULL,
            data TEXT NOT NULL
        )""",
        "CREATE INDEX events_by_time ON events (at)",
        "CREATE INDEX events_by_kind ON events (kind, at)",
    ),
    (
        # People type a rule's number, so one is never used twice.
        """CREATE TABLE rules (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            quote TEXT NOT NULL,
            scope TEXT NOT NULL,
            said_at REAL NOT NULL,
            person TEXT NOT NULL,
            chat TEXT NOT NULL,
            repository TEXT NOT NULL,
            session_id TEXT NOT NULL,
            said_in TEXT NOT NULL,
            ended_in TEXT NOT NULL,
            ended_at REAL
        )""",
        "CREATE INDEX rules_by_person ON rules (person)",
        *(f"CREATE INDEX turns_{k} ON turns (id) WHERE {test}" for k, test in TURN_KINDS.items()),
    ),
)


class NewerSchema(sqlite3.Error):
    """A later release wrote the file, so this one leaves it alone."""


def migrate(connection: sqlite3.Connection) -> None:
    if _version(connection) == len(MIGRATIONS):
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Read again under the lock: another process may have just done this.
        for statements in MIGRATIONS[_version(connection) :]:
            for statement in statements:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise NewerSchema(
            f"it has format {version} and this release reads up to {len(MIGRATIONS)}; "
            "update the plugin"
        )
    return version
