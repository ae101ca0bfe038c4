"""A person's unbroken run of messages in one conversation."""

import zlib
from dataclasses import asdict, dataclass, replace

from ..services.context import TurnContext
from ..store import keys
from .replies import closes_a_task

BREAK_S = 60 * 60
DEEP_WORK_S = 45 * 60
"""People say once that they are concentrating, and not in every message."""


@dataclass(frozen=True)
class WorkSession:
    session: str
    """The conversation's id."""
    started_at: float
    last_at: float
    message: int
    turns: int = 1
    task_turns: int = 0
    """Messages since a task last ended; 0 when this one ends a task or opens the session."""
    deep_until: float = 0.0
    setbacks: int = 0
    """Messages in this task that were frustrated, or said that it still fails."""
    retried: bool = False

    @property
    def seconds(self) -> float:
        return self.last_at - self.started_at

    @property
    def in_deep_work(self) -> bool:
        return 0 < self.deep_until - self.last_at <= DEEP_WORK_S

    @property
    def between_tasks(self) -> bool:
        return self.task_turns == 0


def advance(context: TurnContext) -> WorkSession:
    """Count this message in, and save the result."""
    speaker, now = context.speaker, context.turn.now
    saved = context.store.get(keys.WORK_SESSION, person=speaker.person, chat=speaker.chat)
    session = _following(keys.load(WorkSession, saved) if saved else None, context)
    if "deep_work" in context.signals.states:
        session = replace(session, deep_until=now + DEEP_WORK_S)
    context.store.put(keys.WORK_SESSION, asdict(session), person=speaker.person, chat=speaker.chat)
    return session


def is_setback(context: TurnContext) -> bool:
    return "frustration" in context.signals.states or "persists" in context.signals.pushback


def _following(last: WorkSession | None, context: TurnContext) -> WorkSession:
    now, conversation = context.turn.now, context.turn.session_id
    setback = is_setback(context)
    message = zlib.crc32(f"{context.transcript.answered_turns}:{context.typed}".encode())
    if last is None or last.session != conversation or not 0 <= now - last.last_at < BREAK_S:
        return WorkSession(conversation, now, now, message, setbacks=int(setback))
    if last.message == message:
        return replace(last, last_at=now, retried=True)
    session = replace(last, last_at=now, message=message, turns=last.turns + 1, retried=False)
    if not setback and ("celebration" in context.signals.states or closes_a_task(context.words)):
        return replace(session, task_turns=0, setbacks=0)
    return replace(session, task_turns=last.task_turns + 1, setbacks=last.setbacks + setback)
