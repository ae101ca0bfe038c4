"""One row a turn: the note, its causes, and whether it reached the model."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ..core.speaker import Speaker
from ..core.turn import Turn
from .records import Store
from .schema import TURN_KINDS

SEARCHED_TURNS = 5_000
"""What one call reads at most where no index can help."""
_SPEAKER = "person = ? AND chat = ?"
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
    return [*_select(store, f"{_SPEAKER} ORDER BY id DESC LIMIT ?", person, chat, limit)]


def page(store: Store, limit: int) -> list[Entry]:
    """Everyone's turns, newest first."""
    return [*_select(store, "1 ORDER BY id DESC LIMIT ?", limit)]


def find(
    store: Store, limit: int, before: int | None, who: tuple[str, ...], kind: str, words: str
) -> tuple[list[Entry], int | None]:
    """Newest first, with the `before` that goes on from there, or None at the end."""
    ends = store.read("SELECT (SELECT min(id) FROM turns), (SELECT max(id) FROM turns)")
    if not (ends and ends[0][0]):
        return [], None
    before, wanted = min(before or 2**62, ends[0][1] + 1), words.casefold().split()
    floor = before - SEARCHED_TURNS if wanted or (who and kind) else 0
    clause = f"{TURN_KINDS.get(kind, 1)} AND {_SPEAKER if who else 1}"
    # LIKE spares most rows their decoding, but knows only ASCII, and not JSON's escapes.
    rough = next((word for word in wanted if word.isascii() and word.isalnum()), "")
    clause += " AND id >= ? AND id < ? AND note || details LIKE ? ORDER BY id DESC LIMIT ?"
    entries = _select(store, clause, *who, floor, before, f"%{rough}%", -1 if wanted else limit + 1)
    matching = (each for each in entries if all(map(_searchable(each).__contains__, wanted)))
    found = list(islice(matching, limit + 1))
    if len(found) > limit:
        return found[:limit], found[limit - 1].id
    return found, floor if floor > ends[0][0] else None


def count(store: Store, kind: str) -> int:
    return sum(n for (n,) in store.read(f"SELECT count(*) FROM turns WHERE {TURN_KINDS[kind]}"))


def speakers(store: Store) -> Iterator[tuple[str, str, str]]:
    """Each person and chat, with their latest session. It leaps along the index."""
    query = "SELECT person, chat, session_id FROM turns WHERE {} ORDER BY {} DESC, id DESC LIMIT 1"
    next_chat = query.format("person = ? AND chat < ?", "chat")
    next_person = query.format("person < ? AND person > ''", "person DESC, chat")
    person, chat = "\U0010ffff", ""
    while rows := store.read(next_chat, (person, chat)) or store.read(next_person, (person,)):
        person, chat, session_id = rows[0]
        yield person, chat, session_id


def since(store: Store, at: float) -> list[Entry]:
    """Everyone's turns, oldest first."""
    return [*_select(store, "at >= ? ORDER BY id", at)]


def _searchable(entry: Entry) -> str:
    cues = [*entry.details.get("cues", {}).items(), *entry.details.get("dropped", {}).items()]
    said = (f"{name} {text if isinstance(text, str) else ' '.join(text)}" for name, text in cues)
    return " ".join([entry.note, *said]).casefold()


def _select(store: Store, clause: str, *values: object) -> Iterator[Entry]:
    rows = store.read(f"SELECT {_COLUMNS} FROM turns WHERE {clause}", values)
    return (
        Entry(number, at, turn_id, session_id, person, chat, note, bool(sent), json.loads(details))
        for number, at, turn_id, session_id, person, chat, note, sent, details in rows
    )
