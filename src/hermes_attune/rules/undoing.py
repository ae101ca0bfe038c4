"""Noticing that a message which made or ended a rule was undone, and not merely compacted."""

import zlib
from collections.abc import Sequence

from ..formats.messages import is_summary
from ..formats.state_db import lineage_of, undone_texts
from ..formats.wrappers import unwrap
from ..services.context import TurnContext
from ..services.profile import Profile
from ..services.state import SessionState
from .rule import Rule

_UNDO_DEPTH = 20


class Conversation:
    def __init__(self, session: SessionState) -> None:
        self.sessions = sessions_of(session.profile, session.id)
        self.repositories: dict[str, str] = {}
        """By working directory."""
        self.known_ended: set[Rule] = set()
        """Those that the model has been told of, if it had to be."""
        self.latest: list[str] | None = None
        """Its last messages, as of the last turn in this process."""


def sessions_of(profile: Profile, session_id: str) -> tuple[str, ...]:
    """This one, and those that it was branched or compacted from."""
    home = profile.host.home
    return session_id, *(lineage_of(home, session_id).ancestors if home and session_id else ())


def message_id(session_id: str, text: str) -> str:
    typed = unwrap(text, shared=True) or text  # without the name that a shared chat puts first
    return f"{session_id} {zlib.crc32(typed.encode('utf-8', 'replace')):08x}"


def undone_since_last_turn(context: TurnContext, rules: Sequence[Rule]) -> set[str]:
    """`/undo`, `/retry` and editing take messages off the end, which compaction never does."""
    conversation, turn = context.state.session.part(Conversation), context.turn
    before, transcript = conversation.latest, context.transcript
    if before is None:
        conversation.latest = []
        return undone_in_hermes(context.state.profile, rules)
    if not before:
        return set()
    last = message_id(turn.session_id, transcript[-1].text) if transcript else ""
    if last == before[-1] or (last and last not in before):
        return set()
    if transcript and any(map(is_summary, transcript[-1].said)):
        return set()
    gone = before[before.index(last) + 1 :] if last else before
    return {*gone} - {message_id(turn.session_id, each.text) for each in transcript}


def remember_turn(context: TurnContext, changed_rules: bool) -> None:
    """There is nothing to undo until a message has changed a rule."""
    conversation, turn = context.state.session.part(Conversation), context.turn
    if not changed_rules:
        conversation.latest = []
        return
    texts = (each.text for each in context.transcript[-_UNDO_DEPTH:])
    earlier = conversation.latest or [message_id(turn.session_id, text) for text in texts]
    conversation.latest = [*earlier[-_UNDO_DEPTH:], message_id(turn.session_id, turn.text)]


def undone_in_hermes(profile: Profile, rules: Sequence[Rule]) -> set[str]:
    """By Hermes' own record, which also knows of an `/undo` that no turn followed."""
    messages = {message for each in rules for message in (each.said_in, each.ended_in) if message}
    if not messages or not profile.host.home:
        return set()
    texts = undone_texts(profile.host.home, {each.rpartition(" ")[0] for each in messages})
    return messages & {message_id(*each) for each in texts}
