"""A person's unbroken run of messages in one conversation."""

import zlib
from dataclasses import asdict, dataclass, replace

from ..moment import Moment
from ..text.history import answered_turns
from .replies import closes_a_task

BREAK_S = 60 * 60
DEEP_WORK_S = 45 * 60
"""People say once that they are concentrating, and not in every message."""
_KEY = "proactive:stretch"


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


def advance(moment: Moment) -> Stretch:
    """Count this message in, and save the result."""
    speaker, now = moment.speaker, moment.turn.now
    saved = moment.store.get(_KEY, person=speaker.person, chat=speaker.chat)
    stretch = _following(Stretch(**saved) if saved else None, moment)
    if "deep_work" in moment.signals:
        stretch = replace(stretch, deep_until=now + DEEP_WORK_S)
    moment.store.put(_KEY, asdict(stretch), person=speaker.person, chat=speaker.chat, ttl=86_400)
    return stretch


def _following(last: Stretch | None, moment: Moment) -> Stretch:
    now, session = moment.turn.now, moment.turn.session_id
    frustrated = "frustration" in moment.signals
    message = zlib.crc32(f"{answered_turns(moment.turn.history)}:{moment.typed}".encode())
    if last is None or last.session != session or not 0 <= now - last.last_at < BREAK_S:
        return Stretch(session, now, now, message, setbacks=int(frustrated))
    if last.message == message:
        return replace(last, last_at=now, retried=True)
    stretch = replace(last, last_at=now, message=message, turns=last.turns + 1, retried=False)
    if not frustrated and ("celebration" in moment.signals or closes_a_task(moment.words)):
        return replace(stretch, task_turns=0, setbacks=0)
    return replace(stretch, task_turns=last.task_turns + 1, setbacks=last.setbacks + frustrated)
