"""How the work is going: how long it has lasted, its setbacks, its errors and its pushes."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from ..formats.calls import fields_of
from ..formats.transcript import Exchange
from ..services.context import TurnContext
from ..store import keys
from ..text.ends import clipped
from .replies import closes_a_task

BREAK_S = 60 * 60
DEEP_WORK_S = 45 * 60
"""People say once that they are concentrating, and not in every message."""
RECENT_CALLS = 20
RECENT_REQUESTS = 6
_SCANNED_CHARS = 1_500
"""Of each end of a message: tools put their verdict first or last."""
_LINES_PER_FAILURE = 4

_ERROR_LINE = re.compile(
    r"(?:Error|Exception)\b.{0,3}:|\b(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?:|\bFAILED\b|\bERR!"
    r"|\bERROR\b|command not found|No space left|Permission denied|Segmentation fault"
    r"|undefined reference|Connection refused"
)
_VARYING = re.compile(r"0x[0-9a-f]+|\b[0-9a-f]{7,}\b|\d+|\s+", re.IGNORECASE)
_PUSH = re.compile(r"\bgit\b[^\n|;&]{0,80}\bpush\b|\bgh pr create\b")


@dataclass(frozen=True)
class WorkSession:
    """A person's unbroken run of messages in one conversation."""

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


@dataclass
class Request:
    """One user message and the tool calls that followed it."""

    errors: set[int] = field(default_factory=set)
    """Checksums of error lines, without the numbers that change from run to run."""
    tool_results: int = 0
    pushed: bool = False


@dataclass(frozen=True)
class Work:
    requests: Sequence[Request]
    """Oldest first. The last is the message in hand."""

    @property
    def failing(self) -> bool:
        """This message shows an error, or the work on the last one met one."""
        return any(request.errors for request in self.requests[-2:])

    @property
    def just_pushed(self) -> bool:
        return any(request.pushed for request in self.requests[-2:])

    @property
    def tool_results(self) -> int:
        return sum(request.tool_results for request in self.requests)

    def persistent_error(self) -> tuple[int, int]:
        """The current error that the most requests have met, and how many did; else (0, 0)."""
        current = set().union(*(request.errors for request in self.requests[-2:]))
        counts = ((sum(each in one.errors for one in self.requests), each) for each in current)
        count, error = max(counts, default=(0, 0))
        return error, count


def read_work(history: Sequence[Exchange], typed: str) -> Work:
    earlier = map(_request_of, history[1 - RECENT_REQUESTS :])
    return Work([*earlier, Request(errors=_errors_in(typed))])


def _request_of(exchange: Exchange) -> Request:
    calls = exchange.calls[-RECENT_CALLS:]
    # A result that succeeded has no errors, even if it is a log file that is full of them.
    failures = (_errors_of_result(call.result) for call in calls if call.status == "failed")
    return Request(
        errors=_errors_in(exchange.text).union(*failures),
        tool_results=sum(call.status != "pending" for call in calls),
        pushed=any(_PUSH.search(str(call.arguments)[:_SCANNED_CHARS]) for call in calls),
    )


def _errors_of_result(result: str) -> set[int]:
    fields = fields_of(result) or {"output": result}
    said = "\n".join(str(fields[key]) for key in ("output", "error") if fields.get(key)).strip()
    return _errors_in(said) or ({_checksum(said.rpartition("\n")[2])} if said else set())


def _errors_in(text: str) -> set[int]:
    scanned = clipped(text, _SCANNED_CHARS, _SCANNED_CHARS)
    lines = [line for line in scanned.split("\n") if _ERROR_LINE.search(line)]
    return {_checksum(_from_the_error(line)) for line in lines[-_LINES_PER_FAILURE:]}


def _from_the_error(line: str) -> str:
    """People put a remark of their own before an error that they paste again."""
    found = _ERROR_LINE.search(line)
    return line[found.start() :] if found and len(line) - found.end() > 8 else line


def _checksum(line: str) -> int:
    return zlib.crc32(_VARYING.sub("", line[:200]).encode("utf-8", "replace"))
