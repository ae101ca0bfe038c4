"""One person's side of Hermes' state.db, read-only. Hermes' own search sees everyone's."""

import json
import math
import sqlite3
import time
import weakref
from array import array
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...core.errors import SourceError
from ...core.speaker import LOCAL, LOCAL_PLATFORMS
from ...formats.state_db import open_history
from ...text.keywords import is_unspaced
from ..protocol import SourceTurn

MAX_POSTINGS = 2_000
"""How many of a word's messages are looked at, newest first."""
MAX_MESSAGE_CHARS = 6_000
QUERY_LIMIT_S = 2.0
WARM_QUERY_LIMIT_S = 0.25
"""A search of a warm file runs on the turn's own thread."""
_QUICK_S = 0.03
_WARM_FOR_S = 600.0
_SMALLEST_SIZE = 500
"""In a new history every word would look common."""
_BATCH = 400
_WORDS_KEPT = 128
_WORDS_KEPT_S = 600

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


class HistoryFile:
    """Keeps one connection between searches, since opening it costs as much as a search."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: dict[int, sqlite3.Connection] = {}
        """By inode, so that a file restored from a backup is opened anew."""
        self._warm_until = 0.0
        self._recent: tuple[object, dict[str, Postings]] = (None, {})
        weakref.finalize(self, _close_all, self._idle)

    def is_warm(self) -> bool:
        """The last search was quick, and recent enough for its pages to be in memory still."""
        return time.monotonic() < self._warm_until

    @contextmanager
    def open(self, turn: SourceTurn) -> Iterator["Archive"]:
        began, inode = time.monotonic(), self.path.stat().st_ino
        deadline = began + (WARM_QUERY_LIMIT_S if self.is_warm() else QUERY_LIMIT_S)
        try:
            with ExitStack() as unless_kept:
                connection = self._idle.pop(inode, None) or self._connect()
                unless_kept.callback(connection.close)
                connection.set_progress_handler(lambda: time.monotonic() > deadline, 20_000)
                yield Archive(connection, turn, self._recent_words(inode, turn))
                if self._idle.setdefault(inode, connection) is connection:
                    unless_kept.pop_all()
        except sqlite3.Error as error:
            raise SourceError(f"cannot search {self.path.name}: {error}") from None
        finally:
            ended = time.monotonic()
            self._warm_until = ended + _WARM_FOR_S if ended - began < _QUICK_S else 0.0

    def _recent_words(self, inode: int, turn: SourceTurn) -> dict[str, Postings]:
        """A conversation repeats its words, and what it has added since cannot be quoted anyway."""
        stamp = (inode, turn.session_id, turn.now // _WORDS_KEPT_S)
        before, words = self._recent
        if before != stamp or len(words) > _WORDS_KEPT:
            words = {}
            self._recent = (stamp, words)
        return words

    def _connect(self) -> sqlite3.Connection:
        _close_all(self._idle)
        return open_history(self.path, timeout_s=0.2, any_thread=True)


def _close_all(connections: dict[int, sqlite3.Connection]) -> None:
    with suppress(KeyError):
        while True:
            connections.popitem()[1].close()


class Archive:
    def __init__(
        self, connection: sqlite3.Connection, turn: SourceTurn, recent: dict[str, Postings]
    ) -> None:
        self._connection, self._recent = connection, recent
        self._values = {
            "session": turn.session_id,
            "platform": turn.platform.lower(),
            "user": turn.sender_id,
            "chat": turn.chat_id,
        }
        if turn.speaker.person == LOCAL:
            self._scope = f"s.source IN {tuple(sorted(LOCAL_PLATFORMS))}"
        else:
            self._scope = "s.source = :platform AND s.user_id = :user AND s.chat_id = :chat"
        self._visible = _VISIBLE.format(scope=self._scope)
        self._last_id = connection.execute("SELECT max(id) FROM messages").fetchone()[0] or 0
        self.size = max(self._last_id, _SMALLEST_SIZE)

    def postings(self, word: str, *, recent: bool = False) -> Postings:
        """Everyone's messages that hold a form of the word. A `recent` answer may be reused."""
        if recent and word in self._recent:
            return self._recent[word]
        ids = self._with_pair(word) if is_unspaced(word) else self._matching(_query(word))
        count = float(len(ids))
        if len(ids) == MAX_POSTINGS:
            count *= self._last_id / (self._last_id - min(ids) + 1)
        found = Postings(array("q", ids), math.log(1 + self.size / (count + 3)))
        self._recent[word] = found
        return found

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
