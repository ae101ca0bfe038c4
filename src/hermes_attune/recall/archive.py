"""One person's side of Hermes' state.db, read-only. Hermes' own search sees everyone's."""

import json
import math
import sqlite3
import time
from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..core.errors import SourceError
from ..core.speaker import LOCAL, LOCAL_PLATFORMS, Speaker
from ..core.turn import Turn
from ..formats.state_db import open_history
from ..text.keywords import is_unspaced

MAX_POSTINGS = 2_000
"""How many of a word's messages are looked at, newest first."""
MAX_MESSAGE_CHARS = 6_000
_SMALLEST_SIZE = 500
"""In a new history every word would look common."""
_BATCH = 400

# Messages that were undone have neither flag. Those that compression took out of this
# conversation are no longer in front of the model, so they count as earlier ones.
_VISIBLE = (
    "m.role IN ('user', 'assistant') AND {scope}"
    " AND (m.compacted = 1 OR (m.active = 1 AND m.session_id != :session)) AND m.content != ''"
)
_JOINED = "messages m CROSS JOIN sessions s ON s.id = m.session_id"
_OPENING = f"substr(CAST(m.content AS BLOB), 1, {4 * MAX_MESSAGE_CHARS})"
_COLUMNS = f"m.id, m.session_id, m.role, m.timestamp, {_OPENING}"


class Past(NamedTuple):
    id: int
    session_id: str
    role: str
    at: float
    stored: bytes
    """As Hermes keeps it. A message with images starts with a NUL, where SQLite's text ends."""


class Postings(NamedTuple):
    ids: Sequence[int]
    weight: float
    """Higher for a rarer word."""


@contextmanager
def open_archive(path: Path, turn: Turn, speaker: Speaker, limit_s: float) -> Iterator["Archive"]:
    deadline = time.monotonic() + limit_s
    try:
        with closing(open_history(path, timeout_s=0.2)) as connection:
            connection.set_progress_handler(lambda: time.monotonic() > deadline, 20_000)
            yield Archive(connection, turn, speaker)
    except sqlite3.Error as error:
        raise SourceError(f"cannot search {path.name}: {error}") from None


class Archive:
    def __init__(self, connection: sqlite3.Connection, turn: Turn, speaker: Speaker) -> None:
        self._connection = connection
        self._values = {
            "session": turn.session_id,
            "platform": turn.platform.lower(),
            "user": turn.sender_id,
            "chat": turn.chat_id,
        }
        if speaker.person == LOCAL:
            self._scope = f"s.source IN {tuple(sorted(LOCAL_PLATFORMS))}"
        else:
            self._scope = "s.source = :platform AND s.user_id = :user AND s.chat_id = :chat"
        self._visible = _VISIBLE.format(scope=self._scope)
        self._last_id = connection.execute("SELECT max(id) FROM messages").fetchone()[0] or 0
        self.size = max(self._last_id, _SMALLEST_SIZE)

    def postings(self, word: str) -> Postings:
        """Everyone's messages that hold a form of the word."""
        ids = self._with_pair(word) if is_unspaced(word) else self._matching(_query(word))
        count = float(len(ids))
        if len(ids) == MAX_POSTINGS:
            count *= self._last_id / (self._last_id - min(ids) + 1)
        return Postings(array("q", ids), math.log(1 + self.size / (count + 3)))

    def with_all(self, words: Sequence[str]) -> list[int]:
        spaced = [_query(word) for word in words if not is_unspaced(word)]
        return self._matching(" AND ".join(spaced)) if spaced else []

    def first_visible(self, ids: Sequence[int], count: int) -> list[Past]:
        """In the order given."""
        found: list[Past] = []
        for start in range(0, len(ids), _BATCH):
            rows = self._connection.execute(
                f"SELECT {_COLUMNS} FROM json_each(:ids) wanted CROSS JOIN {_JOINED}"
                f" WHERE m.id = wanted.value AND {self._visible} LIMIT {count - len(found)}",
                {**self._values, "ids": json.dumps(ids[start : start + _BATCH])},
            )
            found += map(Past._make, rows)
            if len(found) >= count:
                break
        return found

    def reply_to(self, question: Past) -> Past | None:
        """The assistant's last words before the person wrote again."""
        rows = self._connection.execute(
            f"SELECT {_COLUMNS} FROM {_JOINED} WHERE m.session_id = :asked_in"
            f" AND m.timestamp >= :at AND m.id > :id AND {self._visible}"
            " ORDER BY m.timestamp, m.id LIMIT 30",
            {**self._values, "asked_in": question.session_id, "at": question.at, "id": question.id},
        ).fetchall()
        reply = None
        for message in map(Past._make, rows):
            if message.role == "user":
                break
            reply = message
        return reply

    def question_before(self, answer: Past) -> Past | None:
        row = self._connection.execute(
            f"SELECT {_COLUMNS} FROM {_JOINED} WHERE m.session_id = :said_in AND m.role = 'user'"
            f" AND m.timestamp <= :at AND m.id < :id AND {self._visible}"
            " ORDER BY m.timestamp DESC, m.id DESC LIMIT 1",
            {**self._values, "said_in": answer.session_id, "at": answer.at, "id": answer.id},
        ).fetchone()
        return Past._make(row) if row else None

    def latest_opening(self, before: float) -> Past | None:
        """The first message of the newest earlier conversation that began before then."""
        sessions = self._connection.execute(
            f"SELECT s.id FROM sessions s WHERE {self._scope} AND s.id != :session"
            " AND s.started_at < :before ORDER BY s.started_at DESC LIMIT 10",
            {**self._values, "before": before},
        )
        for (session_id,) in sessions.fetchall():
            row = self._connection.execute(
                f"SELECT {_COLUMNS} FROM {_JOINED} WHERE m.session_id = :earlier"
                f" AND m.role = 'user' AND {self._visible} ORDER BY m.timestamp, m.id LIMIT 1",
                {**self._values, "earlier": session_id},
            ).fetchone()
            if row:
                return Past._make(row)
        return None

    def conversations(self) -> int:
        query = f"SELECT count(*) FROM sessions s WHERE {self._scope}"
        count: int = self._connection.execute(query, self._values).fetchone()[0]
        return count

    def _matching(self, query: str) -> list[int]:
        return self._ids(
            "SELECT rowid AS id FROM messages_fts WHERE messages_fts MATCH ? ORDER BY rowid DESC",
            query,
        )

    def _with_pair(self, pair: str) -> list[int]:
        """A trigram index cannot match two characters, but it can list the triples they begin."""
        try:
            self._connection.execute(
                "CREATE VIRTUAL TABLE IF NOT EXISTS temp.triples"
                " USING fts5vocab(main, messages_fts_trigram, instance)"
            )
            return self._ids(
                "SELECT DISTINCT doc AS id FROM temp.triples WHERE term >= ? AND term <= ?",
                pair,
                pair + "\U0010ffff",
            )
        except sqlite3.OperationalError as error:
            if "no such" not in str(error):
                raise
            return []  # Hermes goes without that index where SQLite is too old for it

    def _ids(self, query: str, *values: str) -> list[int]:
        # One row of JSON is several times faster to fetch than thousands of rows.
        wrapped = f"SELECT json_group_array(id) FROM ({query} LIMIT {MAX_POSTINGS})"
        ids: list[int] = json.loads(self._connection.execute(wrapped, values).fetchone()[0])
        return ids


def _query(word: str) -> str:
    """Keywords hold only letters and digits, so they need no escaping."""
    return f'"{word}"*' if len(word) > 3 else f'("{word}" OR "{word}s")'
