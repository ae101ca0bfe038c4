"""Making sure that each note is in the outgoing request exactly once, and stays there.

Hermes drops hook text on image turns and after an unanswered message, and does not replay it
for stateless API clients or with message timestamps on. So each note is remembered with the
position and checksum of its message, and is put back wherever that message appears without it.
"""

import zlib
from collections.abc import Sequence

from ..core.speaker import REVIEW
from ..formats.messages import Message, text_of
from ..formats.requests import Request, user_texts, with_appended, with_removed
from ..formats.state_db import lineage_of
from ..services.state import Sessions, SessionState, TurnState
from ..store import journal


class Placed:
    """One conversation's notes, as (checksum, note) by position among its user messages."""

    def __init__(self, session: SessionState) -> None:
        self.notes: dict[int, tuple[str, str]] = {}
        profile = session.profile
        for session_id in [*reversed(lineage_of(profile.home, session.id).ancestors), session.id]:
            for position, fingerprint, note in journal.deliveries(profile.store, session_id):
                self.put(position, fingerprint, note)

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


class _OwnMessage:
    """The position and checksum of a turn's message in its latest request."""

    def __init__(self, _: TurnState) -> None:
        self.place: tuple[int, str] | None = None
        self.carriers: set[str] | None = None
        """Checksums of the messages that had the same note in the turn's first request."""


def deliver(state: TurnState, request: Request, session_id: str) -> Request:
    """The request with every missing note put back."""
    placed = state.sessions.of(session_id).part(Placed)
    if not (placed.notes or state.briefing.note):
        return request
    written = user_texts(request)
    if state.speaker.kind != REVIEW:
        _place(state, placed, written)
        request = _without_strays(state, request, written)
    missing = {
        index: note
        for position, (index, text) in enumerate(written)
        if position in placed.notes and (note := placed.missing(position, text))
    }
    return with_appended(request, missing)


def forget(sessions: Sessions) -> None:
    """Have each conversation's notes read again from the journal."""
    for session in sessions.values():
        session.drop(Placed)


def as_replayed(history: Sequence[Message], session: SessionState) -> Sequence[Message]:
    """The history with the notes that `deliver` will add, so that they count as already sent."""
    if not history or not (placed := session.part(Placed)).notes:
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


def _place(state: TurnState, placed: Placed, written: list[tuple[int, str]]) -> None:
    own, note, turn = state.part(_OwnMessage), state.briefing.note, state.turn
    if own.place and not note:
        return
    # Compression can move the message between two requests of one turn.
    found = _locate(written, note, own.place[1] if own.place else "")
    if found is None or found == own.place:
        return
    own.place = found
    if placed.put(*found, note):
        journal.mark_delivered(state.profile.store, turn.session_id, turn.turn_id, *found)


def _without_strays(state: TurnState, request: Request, written: list[tuple[int, str]]) -> Request:
    """After compaction, Hermes 0.19.0 adds the note to whatever stands where its message stood."""
    own, note = state.part(_OwnMessage), f"\n\n{state.briefing.note}"
    if not (own.place and state.briefing.note):
        return request
    carriers = {at: _fingerprint(text.replace(note, "")) for at, text in written if note in text}
    if own.carriers is None:
        own.carriers = {own.place[1], *carriers.values()}
    strays = [at for at, fingerprint in carriers.items() if fingerprint not in own.carriers]
    if strays and not _locate(written, state.briefing.note, own.place[1]):
        strays.pop()  # its own message is gone, so this is the one copy
    return with_removed(request, strays, note)


def _locate(written: list[tuple[int, str]], note: str, fingerprint: str) -> tuple[int, str] | None:
    """The position of the newest user message, or of the newest with this checksum.

    It comes with the message's checksum, which is taken without `note`.
    """
    for position in reversed(range(len(written))):
        text = written[position][1]
        found = _fingerprint(text.replace(f"\n\n{note}", "") if note else text)
        if fingerprint in ("", found):
            return position, found
    return None


def _fingerprint(text: str) -> str:
    return f"{zlib.crc32(text.strip().encode('utf-8', 'replace')):08x}"
