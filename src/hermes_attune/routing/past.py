"""Reading earlier conversations from Hermes' state.db, which is opened read-only."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..speaker import AUTOMATED_PLATFORMS
from ..store.hermes_history import open_history
from ..text.files import UnreadableFile
from ..text.history import text_of
from ..text.wrappers import unwrap
from .manuals import is_held

MAX_CONVERSATIONS = 5_000
_REPLY_CHARS = 600
_JSON_CONTENT = "\x00json:"  # how Hermes stores a message that has parts
_BRIDGE = "tool_call"  # Hermes' tool_search calls deferred tools through this one


@dataclass
class Step:
    """One answer of the model, and so one request."""

    at: float
    context_chars: int
    """The size of the messages that the request carried, without system prompt or tools."""
    tools: list[str] = field(default_factory=list)
    """The tools that it called and that ran, in order."""


@dataclass
class Exchange:
    """A user's message, and what the agent did about it."""

    text: str
    """What the person typed, without Hermes' wrappers. Empty if no person wrote the turn."""
    at: float
    steps: list[Step] = field(default_factory=list)
    reply: str = ""
    """The end of the agent's last words."""

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for step in self.steps for name in step.tools))

    def as_history(self) -> list[dict[str, Any]]:
        """The messages that `predict` reads when it judges the next exchange."""
        calls = [{"function": {"name": name}} for name in self.tools]
        return [
            {"role": "user", "content": self.text},
            {"role": "assistant", "content": self.reply, "tool_calls": calls},
        ]


@dataclass
class Conversation:
    session_id: str
    platform: str
    started_at: float
    exchanges: list[Exchange]
    session: dict[str, Any]
    """Its row in Hermes' `sessions` table: model, token counts, chat type and so on."""
    system_prompt_chars: int = 0

    def history_before(self, position: int) -> list[dict[str, Any]]:
        recent = self.exchanges[max(0, position - 3) : position]
        return [message for exchange in recent for message in exchange.as_history()]


def read_conversations(home: Path, *, limit: int = MAX_CONVERSATIONS) -> Iterator[Conversation]:
    """The latest `limit` conversations with people, oldest first. Raises UnreadableFile."""
    path = home / "state.db"
    if not path.is_file():
        return
    try:
        with closing(open_history(path)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode("utf-8", "replace")
            yield from _conversations(database, limit)
    except (sqlite3.Error, IndexError) as error:
        raise UnreadableFile(f"cannot read Hermes' history in {path}: {error}") from error


def _conversations(database: sqlite3.Connection, limit: int) -> Iterator[Conversation]:
    automated = sorted(AUTOMATED_PLATFORMS)
    latest = database.execute(
        f"SELECT id FROM sessions WHERE source NOT IN ({','.join('?' * len(automated))})"
        " ORDER BY started_at DESC LIMIT ?",
        [*automated, limit],
    ).fetchall()
    for (session_id,) in reversed(latest):
        found = database.execute("SELECT * FROM sessions WHERE id = ?", [session_id]).fetchone()
        if found is None:
            continue  # deleted meanwhile
        session = dict(found)
        prompt_chars = len(session.pop("system_prompt", None) or "")
        reader = _Reader()
        if parent := session.get("parent_session_id"):
            reader.originals = {_identity(row) for row in _messages(database, parent)}
        for row in _messages(database, session_id):
            reader.read(row)
        if exchanges := [each for each in reader.exchanges if each.steps]:
            source, started_at = found["source"], found["started_at"]
            yield Conversation(session_id, source, started_at, exchanges, session, prompt_chars)


def _messages(database: sqlite3.Connection, session_id: str) -> Iterator[dict[str, Any]]:
    query = "SELECT * FROM messages WHERE session_id = ? ORDER BY id"
    for row in map(dict, database.execute(query, [session_id])):
        # Inactive but not compacted means that the user took it back.
        if row.get("active", 1) or row.get("compacted"):
            yield row


def _identity(row: dict[str, Any]) -> int:
    return hash((row["role"], row["content"], tuple(_calls(row.get("tool_calls")))))


class _Reader:
    """Turns one session's rows into exchanges.

    Branching and compression write copies of earlier rows, which must not count twice.
    """

    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []
        self.originals: set[int] = set()
        self._seen: set[int] = set()
        self._unanswered: dict[str, tuple[Step, str]] = {}
        self._context_chars = 0
        self._copied = False
        self._compacted_opening: int | None = None

    def read(self, row: dict[str, Any]) -> None:
        text, identity = _content(row["content"]), _identity(row)
        if row["role"] == "user":
            self._begin(row, text, identity)
        elif self._copied or not self.exchanges:
            pass
        elif row["role"] == "assistant" and not _is_summary(text):
            self._answer(row, text)
        elif row["role"] == "tool" and is_held(text):
            self._withdraw(row.get("tool_call_id") or "")
        if _is_summary(text):
            self._context_chars = 0
            self.originals |= self._seen
        self._seen.add(identity)
        self._context_chars += len(row.get("api_content") or text)
        self._context_chars += len(row.get("tool_calls") or "")

    def _begin(self, row: dict[str, Any], text: str, identity: int) -> None:
        # Compression copies the opening messages too, and puts them ahead of its summary.
        if identity == self._compacted_opening:
            self._context_chars = 0
            self.originals |= self._seen
        elif not self.exchanges and row.get("compacted"):
            self._compacted_opening = identity
        self._copied = identity in self.originals or _is_summary(text)
        if not self._copied:
            self.originals.clear()  # the copies are over, and people do repeat themselves
            self.exchanges.append(Exchange(unwrap(text) or "", row["timestamp"]))

    def _answer(self, row: dict[str, Any], text: str) -> None:
        exchange, step = self.exchanges[-1], Step(row["timestamp"], self._context_chars)
        exchange.steps.append(step)
        exchange.reply = text[-_REPLY_CHARS:] or exchange.reply
        for call_id, name in _calls(row.get("tool_calls")):
            step.tools.append(name)
            self._unanswered[call_id] = step, name

    def _withdraw(self, call_id: str) -> None:
        if call_id in self._unanswered:
            step, name = self._unanswered.pop(call_id)
            step.tools.remove(name)


def _is_summary(text: str) -> bool:
    return "[CONTEXT COMPACTION" in text[:200]


def _content(stored: object) -> str:
    if isinstance(stored, str) and stored.startswith(_JSON_CONTENT):
        return text_of(_decoded(stored.removeprefix(_JSON_CONTENT)))
    return text_of(stored)


def _calls(stored: object) -> Iterator[tuple[str, str]]:
    """The id and the tool's name of each call."""
    calls = _decoded(stored)
    for call in calls if isinstance(calls, list) else ():
        function = call.get("function", call) if isinstance(call, dict) else None
        if not isinstance(function, dict):
            continue
        name = function.get("name")
        if name == _BRIDGE and isinstance(inner := _decoded(function.get("arguments")), dict):
            name = inner.get("name")
        if name and isinstance(name, str):
            yield str(call.get("id") or ""), name


def _decoded(stored: object) -> object:
    if not isinstance(stored, str):
        return stored
    try:
        return json.loads(stored)
    except (ValueError, RecursionError):
        return None
