"""One person's side of Hermes' state.db, read-only. Hermes' own search sees everyone's."""

import json
import math
import re
import sqlite3
import time
import weakref
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..core.errors import SourceError
from ..core.speaker import LOCAL, LOCAL_PLATFORMS, Speaker
from ..core.turn import Turn
from ..text.keywords import is_unspaced
from .messages import text_of
from .notes import without_notes
from .state_db import open_history
from .transcript import Exchange, Transcript
from .wrappers import unwrap

MAX_POSTINGS = 2_000
"""How many of a word's messages are looked at, newest first."""
MAX_MESSAGE_CHARS = 6_000
MAX_WORDS_KEPT = 128
MAX_ROWS = 3_000
"""Of a conversation, counted from its end."""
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
# As bytes: a message with images starts with a NUL, where SQLite's text ends.
_OPENING = f"substr(CAST(m.content AS BLOB), 1, IIF(m.role = 'tool', 400, {4 * MAX_MESSAGE_CHARS}))"
# Hermes 0.19.0 keeps an editor's folder among the model's settings. A chat has none.
_FOLDER = "coalesce(cwd, IIF(json_valid(model_config), json_extract(model_config, '$.cwd'), ''))"
_TEXT_PART = re.compile(r'"text": ("(?:[^"\\]|\\.)*")')


class Past(NamedTuple):
    id: int
    session_id: str
    at: float
    folder: str | None
    role: str
    text: str


class Postings(NamedTuple):
    ids: Sequence[int]
    weight: float
    """Higher for a rarer word."""


class Kept:
    """Between searches, as opening the file costs as much as one, and people repeat their words."""

    def __init__(self, _: object = None) -> None:
        self.idle: dict[object, sqlite3.Connection] = {}
        self.words: dict[str, Postings] = {}
        self.stamp: object = None
        weakref.finalize(self, _close, self.idle)


def _close(idle: dict[object, sqlite3.Connection]) -> None:
    with suppress(KeyError):
        while True:
            idle.popitem()[1].close()


@contextmanager
def open_archive(
    path: Path, turn: Turn, speaker: Speaker, limit_s: float, kept: Kept | None = None
) -> Iterator["Archive"]:
    deadline, kept, inode = time.monotonic() + limit_s, kept or Kept(), path.stat().st_ino
    # What a conversation has added since is in front of the model, so older lists will do.
    stamp = (inode, turn.session_id, turn.now // 600)
    if kept.stamp != stamp or len(kept.words) > MAX_WORDS_KEPT:
        kept.stamp, kept.words = stamp, {}
    mine: dict[object, sqlite3.Connection] = {}
    try:
        idle = kept.idle.pop(inode, None)
        connection = mine[inode] = idle or open_history(path, timeout_s=0.2, any_thread=True)
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 20_000)
        yield Archive(connection, turn, speaker, kept.words)
        _close(kept.idle)
        kept.idle[inode] = mine.pop(inode)
    except sqlite3.Error as error:
        raise SourceError(f"cannot search {path.name}: {error}") from None
    finally:
        _close(mine)


class Archive:
    def __init__(
        self,
        connection: sqlite3.Connection,
        turn: Turn,
        speaker: Speaker,
        words: dict[str, Postings],
    ) -> None:
        self._connection, self._words = connection, words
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

    def postings(self, word: str, *, fresh: bool = True) -> Postings:
        """Everyone's messages that hold a form of the word."""
        if not fresh and word in self._words:
            return self._words[word]
        ids = self._with_pair(word) if is_unspaced(word) else self._matching(_query(word))
        count = float(len(ids))
        if len(ids) == MAX_POSTINGS:
            count *= self._last_id / (self._last_id - min(ids) + 1)
        weight = math.log(1 + self.size / (count + 3))
        self._words[word] = Postings(array("q", ids), weight)  # a quarter of a list's size
        return Postings(ids, weight)

    def with_all(self, words: Sequence[str]) -> list[int]:
        spaced = [_query(word) for word in words if not is_unspaced(word)]
        return self._matching(" AND ".join(spaced)) if spaced else []

    def first_visible(self, ids: Sequence[int], count: int) -> list[Past]:
        """In the order given."""
        found: list[Past] = []
        for start in range(0, len(ids), _BATCH):
            rows = self._connection.execute(
                f"SELECT m.id, m.session_id, m.timestamp, {_FOLDER}, m.role, {_OPENING}"
                f" FROM json_each(:ids) wanted CROSS JOIN {_JOINED}"
                f" WHERE m.id = wanted.value AND {self._visible} LIMIT {count - len(found)}",
                {**self._values, "ids": json.dumps(ids[start : start + _BATCH])},
            )
            found += (Past._make((*row[:-1], _spoken(*row[-2:]))) for row in rows)
            if len(found) >= count:
                break
        return found

    def other_half(self, message: Past) -> str:
        """The question before an answer, or the last answer before the person wrote again."""
        side, order = (">", "ASC") if message.role == "user" else ("<", "DESC")
        rows = self._connection.execute(
            f"SELECT m.role, {_OPENING} FROM {_JOINED} WHERE m.session_id = :session_id"
            f" AND m.timestamp {side}= :at AND m.id {side} :id AND {self._visible}"
            f" ORDER BY m.timestamp {order}, m.id {order} LIMIT 30",
            self._values | message._asdict(),
        )
        answer = b""
        for role, stored in rows:
            if role == "user":
                return _spoken("assistant", answer) if side == ">" else _spoken(role, stored)
            answer = stored
        return _spoken("assistant", answer) if side == ">" else ""

    def conversations(self, since: float = 0.0, limit: int = -1) -> list[tuple[str, str | None]]:
        """The id and folder of each of the person's others, the one last written in first."""
        latest = "(SELECT max(timestamp) FROM messages WHERE session_id = s.id)"
        return self._connection.execute(
            f"SELECT s.id, {_FOLDER} FROM sessions s WHERE {self._scope} AND s.id != :session"
            f" AND {latest} > :since ORDER BY {latest} DESC LIMIT {limit}",
            {**self._values, "since": since},
        ).fetchall()

    def exchanges(self, *session_ids: str) -> list[Exchange]:
        """Of a conversation's sessions, in order. Tools' results are cut short."""
        rows = self._connection.execute(
            f"SELECT m.role, {_OPENING}, m.timestamp, m.tool_calls, m.tool_call_id FROM messages m"
            " WHERE m.session_id IN (SELECT value FROM json_each(?)) AND (m.active OR m.compacted)"
            f" ORDER BY m.id DESC LIMIT {MAX_ROWS}",
            [json.dumps(session_ids)],
        ).fetchall()
        messages = [
            {"role": role, "content": _spoken(role, stored), "timestamp": at}
            | {"tool_calls": calls and json.loads(calls), "tool_call_id": answers}
            for role, stored, at, calls, answers in reversed(rows)
        ]
        kept, seen = [], set[object]()
        # Compression and branching write copies of exchanges, or of their parts.
        for each in Transcript([m for m in messages if m["content"] or m["role"] != "user"]):
            parts = {each.text, *each.said, *((c.id, str(c.arguments)[:99]) for c in each.calls)}
            if each.text and not parts <= seen:
                kept.append(each)
            seen |= parts
        return kept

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


def _spoken(role: str, stored: bytes | None) -> str:
    """Without the host's wrappers, its summaries or our notes."""
    text = (stored or b"").decode("utf-8", "ignore")
    if text.startswith("\x00json:"):
        # An image may have been cut short, so the text parts are picked out one by one.
        text = text_of([json.loads(part, strict=False) for part in _TEXT_PART.findall(text)])
    text = text[:MAX_MESSAGE_CHARS]
    if role == "user":
        text = unwrap(text) or ""
    return "" if text.startswith(("[CONTEXT ", "[PRIOR CONTEXT")) else without_notes(text)
