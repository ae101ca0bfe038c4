"""Where a conversation with an unknown session id came from, according to Hermes' state.db."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ..store.hermes_history import open_history

MAX_ANCESTORS = 20


@dataclass(frozen=True)
class Lineage:
    ancestors: tuple[str, ...] = ()
    """Sessions that it was branched or compressed from, nearest first."""
    new: bool = False
    """It surely has sent no request yet."""


def lineage_of(home: Path, session_id: str) -> Lineage:
    query = "SELECT parent_session_id, api_call_count FROM sessions WHERE id = ?"
    try:
        with closing(open_history(home / "state.db", timeout_s=0.25)) as database:
            row = own = database.execute(query, [session_id]).fetchone()
            ancestors: list[str] = []
            while row and row[0] and len(ancestors) < MAX_ANCESTORS:
                ancestors.append(row[0])
                row = database.execute(query, [row[0]]).fetchone()
    except sqlite3.Error:
        return Lineage()
    return Lineage(tuple(ancestors), new=own is not None and not any(own))
