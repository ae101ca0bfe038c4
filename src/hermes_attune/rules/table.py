"""The store's `rules` table."""

import time
from collections.abc import Collection, Sequence
from dataclasses import astuple, fields, replace

from ..store import Store
from ..text.phrases import without_passcodes
from .rule import Rule

MAX_LASTING = 100
"""For one person."""
MAX_FOR_TASK = 50
"""For one conversation. The oldest make way."""

_COLUMNS = [each.name for each in fields(Rule)]
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM rules"
_INSERT = f"REPLACE INTO rules ({', '.join(_COLUMNS)}) VALUES (?, ?, ?, nullif(?, 0){', ?' * 6})"
_END = "UPDATE rules SET ended_in = ?, ended_at = ? WHERE id = ?"


def of_person(store: Store, person: str, sessions: Collection[str]) -> list[Rule]:
    """The lasting rules and those of these sessions, ended ones too. Oldest first."""
    among = ", ".join("?" * len(sessions))
    query = f"{_SELECT} WHERE person = ? AND (scope = 'lasting' OR session_id IN ({among}))"
    return [Rule(*row) for row in store.read(f"{query} ORDER BY id", (person, *sessions))]


def of_everyone(store: Store) -> list[Rule]:
    return [Rule(*row) for row in store.read(f"{_SELECT} WHERE ended_in = '' ORDER BY id")]


def add(store: Store, rule: Rule) -> Rule:
    """The rule with its number, which is 0 while the store cannot be written."""
    store.write(_INSERT, astuple(replace(rule, id=0)))
    own = "scope = 'task' AND person = ? AND session_id = ? AND ended_in = ''"
    oldest = f"SELECT id FROM rules WHERE {own} ORDER BY id DESC LIMIT -1 OFFSET {MAX_FOR_TASK}"
    store.write(f"DELETE FROM rules WHERE id IN ({oldest})", (rule.person, rule.session_id))
    query = "SELECT max(id) FROM rules WHERE person = ? AND quote = ? AND said_at = ?"
    rows = store.read(query, (rule.person, rule.quote, rule.said_at))
    return replace(rule, id=rows[0][0] or 0 if rows else 0)


def put(store: Store, rule: Rule | None, leaving: Sequence[Rule]) -> int:
    """For a command, which must know that it was saved. Returns the number. Raises StoreError."""
    with store.transaction(patient=True) as connection:
        connection.executemany(_END, [("command", time.time(), each.id) for each in leaving])
        return connection.execute(_INSERT, astuple(rule)).lastrowid or 0 if rule else 0


def is_full(stored: Sequence[Rule], leaving: Sequence[Rule]) -> bool:
    lasting = {each.id for each in stored if each.scope == "lasting" and not each.ended_in}
    return len(lasting - {each.id for each in leaving}) >= MAX_LASTING


def end(store: Store, rule: Rule, message: str, now: float) -> None:
    store.write(_END, (message, now, rule.id))


def undo(store: Store, person: str, message: str) -> None:
    store.write("DELETE FROM rules WHERE person = ? AND said_in = ?", (person, message))
    restore = "UPDATE rules SET ended_in = '', ended_at = NULL WHERE person = ? AND ended_in = ?"
    store.write(restore, (person, message))


def masked(words: str) -> str:
    """A link without a path is left as it was typed."""
    hidden = without_passcodes(words)
    return words if hidden.replace("/…", "") == words else hidden
