"""Making sure that each note is in the outgoing request exactly once, and stays there.

Hermes drops hook text on image turns and after an unanswered message, and does not replay it
for stateless API clients or with message timestamps on. So each note is remembered with the
position and checksum of its message, and is put back wherever that message appears without it.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..store import Store, journal
from ..text.history import Message, text_of

Request = Mapping[str, Any]


@dataclass
class Placed:
    """One conversation's notes, as (checksum, note) by position among its user messages."""

    notes: dict[int, tuple[str, str]] = field(default_factory=dict)

    @classmethod
    def load(cls, store: Store, sessions: Sequence[str]) -> "Placed":
        """`sessions` is a conversation's own, after those that it was branched from."""
        placed = cls()
        for session_id in sessions:
            for position, fingerprint, note in journal.deliveries(store, session_id):
                placed.put(position, fingerprint, note)
        return placed

    def put(self, position: int, fingerprint: str, note: str) -> bool:
        """Returns whether anything changed. Later notes go: their messages were undone."""
        undone = bool(self.notes) and next(reversed(self.notes)) >= position
        if undone:
            self.notes = {at: entry for at, entry in self.notes.items() if at < position}
        if note:
            self.notes = {**self.notes, position: (fingerprint, note)}
        return undone or bool(note)

    def missing(self, position: int, text: str) -> str:
        """The note that belongs on this message and is not on it, if any."""
        fingerprint, note = self.notes.get(position, ("", ""))
        if note and note not in text and fingerprint == _fingerprint(text):
            return note
        return ""


def locate(request: Request, note: str, fingerprint: str = "") -> tuple[int, str] | None:
    """The position of the newest user message, or of the newest with this checksum.

    It comes with the message's checksum, which is taken without `note`.
    """
    messages = request.get(_messages_key(request))
    written = _written_by_user(messages) if isinstance(messages, list) else []
    for position in reversed(range(len(written))):
        text = written[position][1]
        found = _fingerprint(text.replace(f"\n\n{note}", "") if note else text)
        if fingerprint in ("", found):
            return position, found
    return None


def restore(request: Request, placed: Placed, api_mode: str) -> Request:
    """The request with every missing note put back. Hermes' own objects are not changed."""
    key = _messages_key(request)
    messages = request.get(key)
    if not placed.notes or not isinstance(messages, list):
        return request
    mended = None
    for position, (index, text) in enumerate(_written_by_user(messages)):
        if position in placed.notes and (note := placed.missing(position, text)):
            mended = mended or list(messages)
            content = _append(messages[index]["content"], note, api_mode)
            mended[index] = {**messages[index], "content": content}
    return {**request, key: mended} if mended else request


def as_replayed(history: Sequence[Message], placed: Placed) -> Sequence[Message]:
    """The history with the notes that `restore` will add, so that they count as already sent."""
    if not placed.notes:
        return history
    seen = None
    position = -1
    for index, message in enumerate(history):
        if message.get("role") != "user":
            continue
        position += index == 0 or history[index - 1].get("role") != "user"
        if position in placed.notes and not message.get("api_content"):
            text = text_of(message.get("content"))
            if note := placed.missing(position, text):
                seen = seen or list(history)
                seen[index] = {**message, "api_content": f"{text}\n\n{note}"}
    return seen or history


def _messages_key(request: Request) -> str:
    return "messages" if "messages" in request else "input"


def _written_by_user(messages: list[Any]) -> list[tuple[int, str]]:
    """Index and text of each user message, apart from those that only carry tool results."""
    written = []
    for index, message in enumerate(messages):
        if isinstance(message, dict) and message.get("role") == "user":
            content = message.get("content")
            if isinstance(content, str):
                written.append((index, content))
            elif isinstance(content, list) and not all(map(_is_tool_result, content)):
                written.append((index, text_of(content)))
    return written


def _is_tool_result(part: Any) -> bool:
    return isinstance(part, dict) and (part.get("type") == "tool_result" or "toolResult" in part)


def _append(content: str | list[Any], note: str, api_mode: str) -> str | list[Any]:
    if isinstance(content, str):
        return f"{content}\n\n{note}"
    # Joining the last text part gives the same bytes whether or not Hermes has wrapped the
    # message in a list to mark it for caching.
    for index in reversed(range(len(content))):
        part = content[index]
        if isinstance(part, dict) and isinstance(part.get("text"), str):
            joined = {**part, "text": f"{part['text']}\n\n{note}"}
            return [*content[:index], joined, *content[index + 1 :]]
    if api_mode == "bedrock_converse":
        return [*content, {"text": note}]
    kind = "input_text" if api_mode == "codex_responses" else "text"
    return [*content, {"type": kind, "text": note}]


def _fingerprint(text: str) -> str:
    return f"{zlib.crc32(text.strip().encode('utf-8', 'replace')):08x}"
