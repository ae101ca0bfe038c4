"""Reading earlier conversations from Hermes' state.db, which is opened read-only."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.speaker import AUTOMATED_PLATFORMS
from ..core.turn import Turn
from ..text.files import UnreadableFile
from .calls import read_call
from .messages import is_summary, text_of
from .transcript import Exchange, Transcript

MAX_CONVERSATIONS = 5_000
MAX_ANCESTORS = 20
_JSON_CONTENT = "\x00json:"  # how Hermes stores a message that has parts

Row = dict[str, Any]


@dataclass
class Conversation:
    session: Row
    """Its row in Hermes' `sessions` table: model, token counts, chat type and so on."""
    exchanges: list[Exchange]
    """Those that the agent answered."""

    @property
    def session_id(self) -> str:
        return str(self.session["id"])

    @property
    def platform(self) -> str:
        return str(self.session["source"])


@dataclass(frozen=True)
class Lineage:
    ancestors: tuple[str, ...] = ()
    """Sessions that it was branched or compressed from, nearest first."""
    new: bool = False
    """It surely has sent no request yet."""


def open_history(
    path: Path, timeout_s: float = 5.0, any_thread: bool = False
) -> sqlite3.Connection:
    address = f"{path.resolve().as_uri()}?mode=ro"
    return sqlite3.connect(address, uri=True, timeout=timeout_s, check_same_thread=not any_thread)


def journal_mode_of(home: Path) -> str:
    """Empty if it cannot be told, as while the file is new."""
    with suppress(sqlite3.Error), closing(open_history(home / "state.db", 0.25)) as database:
        if database.execute("PRAGMA page_count").fetchone()[0]:
            return str(database.execute("PRAGMA journal_mode").fetchone()[0])
    return ""


def turn_of(session: Row) -> Turn:
    """Who began this session and where, for `identify`."""
    sender, chat, kind = (session.get(key) or "" for key in ("user_id", "chat_id", "chat_type"))
    return Turn("", platform=session["source"], sender_id=sender, chat_id=chat, chat_type=kind)


def sessions_in_chat(home: Path, platform: str, chat_id: str) -> list[Row]:
    """One for each person who has begun a conversation there. Empty if that cannot be read."""
    query = (
        "SELECT DISTINCT source, chat_id, chat_type, user_id FROM sessions"
        " WHERE source = ? AND chat_id = ? AND user_id IS NOT NULL"
    )
    with suppress(sqlite3.Error), closing(open_history(home / "state.db", 2)) as database:
        database.row_factory = sqlite3.Row
        return list(map(dict, database.execute(query, (platform, chat_id))))
    return []


def last_reply_at(home: Path, session_id: str) -> float:
    """0 if that cannot be read. The CLI's live history has no times."""
    query = "SELECT max(timestamp) FROM messages WHERE session_id = ? AND role != 'user'"
    with suppress(sqlite3.Error), closing(open_history(home / "state.db", 0.25)) as database:
        return float(database.execute(query, [session_id]).fetchone()[0] or 0)
    return 0.0


def names_in(home: Path, sessions: list[str]) -> dict[str, dict[str, str]]:
    """What the platforms call these sessions' `people` and `chats`, by our ids for them."""
    names: dict[str, dict[str, str]] = {"people": {}, "chats": {}}
    query = "SELECT origin_json FROM sessions WHERE id IN (SELECT value FROM json_each(?))"
    with suppress(sqlite3.Error), closing(open_history(home / "state.db", 2)) as database:
        for (stored,) in database.execute(f"{query} ORDER BY started_at", [json.dumps(sessions)]):
            origin = _decoded(stored or "")
            for kind, key in (("people", "user"), ("chats", "chat")):
                if isinstance(origin, dict) and (name := origin.get(f"{key}_name")):
                    names[kind][f"{origin.get('platform')}:{origin.get(f'{key}_id')}"] = str(name)
    return names


def billing_routes(home: Path) -> dict[tuple[str, str], tuple[str, str]]:
    """Provider and address, by session and model."""
    query = "SELECT {}, model, billing_provider, ifnull(billing_base_url, '') FROM {}"
    query += " WHERE billing_provider != ''"
    both = query.format("id", "sessions"), query.format("session_id", "session_model_usage")
    with suppress(sqlite3.Error), closing(open_history(home / "state.db", 2)) as database:
        return {row[:2]: row[2:] for row in database.execute(" UNION ALL ".join(both))}
    return {}


def lineage_of(home: Path, session_id: str) -> Lineage:
    # Newer Hermes also names as parent the conversation that `/new` ended.
    parent = "CASE WHEN instr(model_config, '\"_reset_from\"') THEN NULL ELSE parent_session_id END"
    query = f"SELECT {parent}, api_call_count FROM sessions WHERE id = ?"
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


def undone_texts(home: Path, sessions: Collection[str]) -> list[tuple[str, str]]:
    """Session and text of the user messages that `/undo` took back and nobody sent again."""
    query = (
        "SELECT session_id, content FROM messages WHERE role = 'user' AND session_id IN"
        f" ({', '.join('?' * len(sessions))})"
        " GROUP BY session_id, content HAVING NOT max(active OR compacted)"
    )
    with suppress(sqlite3.Error), closing(open_history(home / "state.db", 0.25)) as database:
        return [(each, _content(text)) for each, text in database.execute(query, [*sessions])]
    return []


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
        inherited = _messages(database, session.get("parent_session_id"))
        messages = _without_copies(_messages(database, session_id), set(map(_identity, inherited)))
        if exchanges := [each for each in Transcript(messages) if each.answered and each.steps]:
            yield Conversation(session, exchanges)


def _messages(database: sqlite3.Connection, session_id: str | None) -> Iterator[Row]:
    """In the shape of live history, each with its size in a request."""
    query = "SELECT * FROM messages WHERE session_id = ? ORDER BY id"
    for row in map(dict, database.execute(query, [session_id])):
        # Inactive but not compacted means that the user took it back.
        if row.get("active", 1) or row.get("compacted"):
            text, calls = _content(row["content"]), row.get("tool_calls") or ""
            chars = len(row.get("api_content") or text) + len(calls)
            yield row | {"content": text, "tool_calls": _decoded(calls), "chars": chars}


def _identity(row: Row) -> int:
    entries = row["tool_calls"] if isinstance(row["tool_calls"], list) else []
    calls = [(call.id, call.name) for call in map(read_call, entries) if call]
    return hash((row["role"], row["content"], *calls))


def _without_copies(rows: Iterable[Row], originals: set[int]) -> list[Row]:
    """Branching and compression write copies of earlier rows, which must not count twice."""
    kept: list[Row] = []
    seen: set[int] = set()
    context_chars, copied, compacted_opening = 0, True, None
    for row in rows:
        identity, summary = _identity(row), is_summary(row["content"])
        # Compression copies the opening messages too, and puts them ahead of its summary.
        if summary or identity == compacted_opening:
            context_chars = 0
            originals |= seen
        if row["role"] == "user":
            if not kept and row.get("compacted"):
                compacted_opening = identity
            copied = summary or identity in originals
            if not copied:
                originals.clear()  # the copies are over, and people do repeat themselves
        if not (copied or summary):
            kept.append(row | {"context_chars": context_chars})
        seen.add(identity)
        context_chars += row["chars"]
    return kept


def _content(stored: object) -> str:
    if isinstance(stored, str) and stored.startswith(_JSON_CONTENT):
        return text_of(_decoded(stored.removeprefix(_JSON_CONTENT)))
    return text_of(stored)


def _decoded(stored: str) -> object:
    try:
        return json.loads(stored)
    except (ValueError, RecursionError):
        return None
