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
class Stretch:
    session: str
    started_at: float
    last_at: float
    message: int
    turns: int = 1
    task_turns: int = 0
    """Messages since a task last ended; 0 when this one ends a task or opens the stretch."""
    deep_until: float = 0.0
    setbacks: int = 0
    """Frustrated messages in this task."""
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


def advance(context: TurnContext) -> Stretch:
    """Count this message in, and save the result."""
    speaker, now = context.speaker, context.turn.now
    saved = context.store.get(keys.WORK_SESSION, person=speaker.person, chat=speaker.chat)
    stretch = _following(keys.load(Stretch, saved) if saved else None, context)
    if "deep_work" in context.signals.states:
        stretch = replace(stretch, deep_until=now + DEEP_WORK_S)
    context.store.put(keys.WORK_SESSION, asdict(stretch), person=speaker.person, chat=speaker.chat)
    return stretch


def _following(last: Stretch | None, context: TurnContext) -> Stretch:
    now, session = context.turn.now, context.turn.session_id
    frustrated = "frustration" in context.signals.states
    message = zlib.crc32(f"{context.transcript.answered_turns}:{context.typed}".encode())
    if last is None or last.session != session or not 0 <= now - last.last_at < BREAK_S:
        return Stretch(session, now, now, message, setbacks=int(frustrated))
    if last.message == message:
        return replace(last, last_at=now, retried=True)
    stretch = replace(last, last_at=now, message=message, turns=last.turns + 1, retried=False)
    if not frustrated and ("celebration" in context.signals.states or closes_a_task(context.words)):
        return replace(stretch, task_turns=0, setbacks=0)
    return replace(stretch, task_turns=last.task_turns + 1, setbacks=last.setbacks + frustrated)
