"""Reading tool calls and their results. Only this decides what failed, was held or was bridged."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..core.calls import Status, ToolCall

MANUAL_FIRST = "Not run yet (attune): "
RULE_BROKEN = "Not run (attune): "
"""How the answer to a held call opens."""

UNTRUSTED = "<untrusted_tool_result"
_BRIDGE = "tool_call"  # Hermes' tool_search calls deferred tools through this one
_HELD = (MANUAL_FIRST, RULE_BROKEN, f'{{"error": "{RULE_BROKEN}')
_ERROR_OPENING = re.compile(r"\s*(?:\w*(?:Error|Exception)\b|(?:error|fatal|panic):|Traceback\b)")
_FAILED_FIELD = re.compile(
    r'"exit_code": ?-?[1-9]|"error": ?(?:"[^"]|\{"|\[[^\]]|true)|"success": ?false'
)


def read_call(entry: object) -> ToolCall | None:
    """One entry of a message's `tool_calls`, or None if it names no tool."""
    function = entry.get("function", entry) if isinstance(entry, Mapping) else None
    if not isinstance(entry, Mapping) or not isinstance(function, Mapping):
        return None
    name, arguments = function.get("name"), fields_of(function.get("arguments"))
    if name == _BRIDGE and isinstance(calls := arguments.get("calls"), list) and len(calls) == 1:
        arguments = fields_of(calls[0])  # as newer Hermes has it
    if name == _BRIDGE and isinstance(arguments.get("name"), str):
        name, arguments = arguments["name"], fields_of(arguments.get("arguments"))
    if not (name and isinstance(name, str)):
        return None
    return ToolCall(name, arguments, id=str(entry.get("id") or ""))


def with_result(call: ToolCall, result: str) -> ToolCall:
    bare = _unwrapped(result)
    return replace(call, result=bare, status=_status_of(bare))


def is_held(result: str) -> bool:
    return _unwrapped(result[:1_000]).startswith(_HELD)


def fields_of(written: object) -> Mapping[str, Any]:
    """The JSON object that a text opens with, as Hermes may append a warning. Else empty."""
    if isinstance(written, str):
        try:
            written = json.JSONDecoder().raw_decode(written.lstrip())[0]
        except (ValueError, RecursionError):
            return {}
    return written if isinstance(written, Mapping) else {}


def _unwrapped(result: str) -> str:
    if not result.startswith(UNTRUSTED):
        return result
    return result.partition("\n\n")[2].removesuffix("\n</untrusted_tool_result>")


def _status_of(result: str) -> Status:
    if result.startswith(_HELD):
        return "held"
    if not result.startswith("{"):
        return "failed" if _ERROR_OPENING.match(result) else "ok"
    if not _FAILED_FIELD.search(result):
        return "ok"
    # Only the result's own fields count, not those of the data in it. One that was cut has none.
    fields = fields_of(result)
    failed = fields.get("exit_code") or fields.get("error") or fields.get("success") is False
    return "failed" if failed or not fields else "ok"
