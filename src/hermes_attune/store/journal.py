"""One row a turn: the note, its causes, and whether it reached the model."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..core.speaker import Speaker
from ..core.turn import Turn
from .records import Store

_COLUMNS = "id, at, turn_id, session_id, person, chat, note, delivered, details"


@dataclass(frozen=True)
class Entry:
    id: int
    at: float
    turn_id: str
    session_id: str
    person: str
    chat: str
    note: str
    delivered: bool
    details: dict[str, Any]


def record(
    store: Store, turn: Turn, speaker: Speaker, note: str, details: Mapping[str, Any]
) -> None:
    store.write(
        "INSERT INTO turns (at, turn_id, session_id, person, chat, note, details)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            turn.now,
            turn.turn_id,
            turn.session_id,
            speaker.person,
            speaker.chat,
            note,
            json.dumps(details, separators=(",", ":")),
        ),
        (speaker.person, speaker.chat),
    )


def mark_delivered(
    store: Store, session_id: str, turn_id: str, position: int, fingerprint: str
) -> None:
    """Record that the turn's note was in a request, and on which of its user messages."""
    store.write(
        "UPDATE turns SET delivered = 1, position = ?, fingerprint = ? WHERE id ="
        " (SELECT id FROM turns WHERE session_id = ? AND turn_id = ? ORDER BY id DESC LIMIT 1)",
        (position, fingerprint, session_id, turn_id),
    )


def deliveries(store: Store, session_id: str) -> list[tuple[int, str, str]]:
    """Position, fingerprint and note of a conversation's delivered turns, oldest first."""
    return store.read(
        "SELECT position, fingerprint, note FROM turns WHERE session_id = ? AND delivered"
        " ORDER BY id",
        (session_id,),
    )


def last_turn_at(store: Store, session_id: str, chat: str) -> float | None:
    rows = store.read(
        "SELECT at FROM turns WHERE session_id = ? AND chat = ? ORDER BY id DESC LIMIT 1",
        (session_id, chat),
    )
    return rows[0][0] if rows else None


def of_speaker(store: Store, person: str, chat: str, limit: int = 1) -> list[Entry]:
    """Newest first."""
    return _select(store, "person = ? AND chat = ? ORDER BY id DESC LIMIT ?", person, chat, limit)


def page(store: Store, limit: int, before_id: int | None = None) -> list[Entry]:
    """Everyone's turns, newest first."""
    return _select(store, "id < ? ORDER BY id DESC LIMIT ?", before_id or 2**62, limit)


def speakers(store: Store, limit: int) -> list[tuple[str, str]]:
    """Person and chat of those who wrote most recently."""
    return store.read(
        "SELECT person, chat FROM turns WHERE person != '' GROUP BY person, chat"
        " ORDER BY max(id) DESC LIMIT ?",
        (limit,),
    )


def since(store: Store, at: float) -> list[Entry]:
    """Everyone's turns, oldest first."""
    return _select(store, "at >= ? ORDER BY id", at)


def _select(store: Store, clause: str, *values: object) -> list[Entry]:
    rows = store.read(f"SELECT {_COLUMNS} FROM turns WHERE {clause}", values)
    return [
        Entry(number, at, turn_id, session_id, person, chat, note, bool(sent), json.loads(details))
        for number, at, turn_id, session_id, person, chat, note, sent, details in rows
    ]
