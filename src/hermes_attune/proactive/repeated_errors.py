"""What the recent conversation shows of the work: its errors, its pushes and its size."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..formats.calls import fields_of
from ..formats.transcript import Exchange
from ..text.ends import clipped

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
