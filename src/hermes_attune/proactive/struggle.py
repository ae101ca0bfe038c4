"""What the recent conversation shows of the work: its errors, its pushes and its size."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..text.history import Message, text_of

RECENT_MESSAGES = 80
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
_FAILED_RESULT = re.compile(r'"exit_code": ?-?[1-9]|"success": ?false|"error": ?"[^"]')
_PUSH = re.compile(r"\bgit\b[^\n|;&]{0,80}\bpush\b|\bgh pr create\b")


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


def read_work(history: Sequence[Message], typed: str) -> Work:
    requests = [Request(errors=_errors_in(typed))]
    request = Request()
    for message in reversed(history[-RECENT_MESSAGES:]):
        role, text = message.get("role"), text_of(message.get("content"))
        if role == "tool":
            request.tool_results += 1
            request.errors |= _errors_of_result(text)
        elif role == "assistant" and len(requests) == 1:
            request.pushed |= any(map(_PUSH.search, _arguments(message)))
        elif role == "user":
            request.errors |= _errors_in(text)
            requests.append(request)
            request = Request()
            if len(requests) == RECENT_REQUESTS:
                break
    if request.tool_results:
        requests.append(request)  # a long job whose own message is out of sight
    return Work(requests[::-1])


def _arguments(message: Message) -> Iterator[str]:
    for call in message.get("tool_calls") or ():
        if isinstance(call, dict) and isinstance(call.get("function"), dict):
            yield str(call["function"].get("arguments"))[:_SCANNED_CHARS]


def _errors_of_result(text: str) -> set[int]:
    """A result that succeeded has no errors, even if it is a log file that is full of them."""
    ends = _ends(text)
    if not text.startswith("{"):
        return (
            _errors_in(ends) if _ERROR_LINE.search(ends, 0, 200) or "Traceback" in ends else set()
        )
    if not _FAILED_RESULT.search(ends):
        return set()
    try:
        result = json.JSONDecoder().raw_decode(text)[0]  # Hermes may append a warning
    except (ValueError, RecursionError):
        return set()
    said = "\n".join(str(result[key]) for key in ("output", "error") if result.get(key)).strip()
    return _errors_in(said) or ({_checksum(said.rpartition("\n")[2])} if said else set())


def _errors_in(text: str) -> set[int]:
    lines = [line for line in _ends(text).split("\n") if _ERROR_LINE.search(line)]
    return {_checksum(_from_the_error(line)) for line in lines[-_LINES_PER_FAILURE:]}


def _from_the_error(line: str) -> str:
    """People put a remark of their own before an error that they paste again."""
    found = _ERROR_LINE.search(line)
    return line[found.start() :] if found and len(line) - found.end() > 8 else line


def _checksum(line: str) -> int:
    return zlib.crc32(_VARYING.sub("", line[:200]).encode("utf-8", "replace"))


def _ends(text: str) -> str:
    if len(text) <= 2 * _SCANNED_CHARS:
        return text
    return f"{text[:_SCANNED_CHARS]}\n{text[-_SCANNED_CHARS:]}"
