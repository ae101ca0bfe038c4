"""The tool list and the messages of a request, in the four API shapes that Hermes speaks.

Chat Completions   tools[].function             parameters
Responses          tools[]                      parameters
Anthropic          tools[]                      input_schema
Bedrock Converse   toolConfig.tools[].toolSpec  inputSchema.json
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..core.tool import Tool
from .calls import MANUAL_FIRST, UNTRUSTED, is_held
from .messages import text_of

Request = Mapping[str, Any]

_HELD_OPENINGS = (MANUAL_FIRST, UNTRUSTED)
_WRAPPERS = ("function", "toolSpec")
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")


def entries_of(request: Request) -> list[Any]:
    entries = request.get("toolConfig", request).get("tools")
    return entries if isinstance(entries, list) else []


def with_entries(request: Request, entries: list[Any]) -> Request:
    if "toolConfig" in request:
        return {**request, "toolConfig": {**request["toolConfig"], "tools": entries}}
    return {**request, "tools": entries}


def messages_of(request: Request) -> Sequence[Any]:
    messages = request.get(_messages_key(request))
    return messages if isinstance(messages, list) else ()


def has_answer(request: Request) -> bool:
    """Whether the model has already spoken in this conversation."""
    return any(
        each.get("role") == "assistant" or each.get("type") == "function_call"
        for each in messages_of(request)
        if isinstance(each, dict)
    )


def user_texts(request: Request) -> list[tuple[int, str]]:
    """Index and text of each user message, apart from those that only carry tool results."""
    written = []
    for index, message in enumerate(messages_of(request)):
        if isinstance(message, dict) and message.get("role") == "user":
            content = message.get("content")
            if isinstance(content, str):
                written.append((index, content))
            elif isinstance(content, list) and not all(map(_is_tool_result, content)):
                written.append((index, text_of(content)))
    return written


def with_appended(request: Request, texts: Mapping[int, str]) -> Request:
    """A copy with each text after the user message of its index. The original is not changed."""
    if not texts:
        return request
    messages = list(messages_of(request))
    for index, text in texts.items():
        messages[index] = {**messages[index], "content": _append(request, index, text)}
    return {**request, _messages_key(request): messages}


def with_removed(request: Request, indexes: Sequence[int], text: str) -> Request:
    """A copy in which the messages of these indexes lack the text."""

    def without(part: Any) -> Any:
        if isinstance(part, dict) and isinstance(part.get("text"), str):
            return {**part, "text": without(part["text"])}
        if isinstance(part, list):
            return list(map(without, part))
        return part.replace(text, "") if isinstance(part, str) else part

    if not indexes:
        return request
    messages = list(messages_of(request))
    for index in indexes:
        messages[index] = {**messages[index], "content": without(messages[index]["content"])}
    return {**request, _messages_key(request): messages}


def our_texts(request: Request) -> Iterator[tuple[str, object]]:
    """Each user text that may hold a note, with None; each held call's answer, with its caller.

    It runs on every request, so it makes one pass, and plain strings take the shortest way.
    """
    caller: object = {}
    for message in messages_of(request):
        role = message.get("role")
        if role == "assistant":
            caller = message
            continue
        content = message.get("content" if role else "output")
        if type(content) is str:
            if role == "user":
                if "attune" in content:
                    yield content, None
            elif content.startswith(_HELD_OPENINGS) and is_held(content):
                yield content, caller
        elif content is None:
            caller = message  # in the Responses shape a call is an item of its own
        elif role != "system":
            yield from _our_parts(content, None if role == "user" else caller, caller)


def read_entry(entry: object) -> Tool | None:
    """None for anything but a function, such as a cache point or a tool that the provider runs."""
    if not isinstance(entry, dict):
        return None
    spec = next((entry[key] for key in _WRAPPERS if key in entry), entry)
    key = next((key for key in _SCHEMA_KEYS if isinstance(spec, dict) and key in spec), None)
    if key is None:
        return None
    schema = (spec[key] or {}).get("json") if key == "inputSchema" else spec[key]
    name, description = spec.get("name"), spec.get("description") or ""
    if isinstance(name, str) and isinstance(description, str) and isinstance(schema, dict):
        return Tool(name, description, schema)
    return None


def rewrite_entry(entry: dict[str, Any], tool: Tool) -> dict[str, Any]:
    """A copy with this tool's description and schema. Its name and all else stay."""
    for wrapper in _WRAPPERS:
        if wrapper in entry:
            return {**entry, wrapper: rewrite_entry(entry[wrapper], tool)}
    key = next(key for key in _SCHEMA_KEYS if key in entry)
    schema = tool.input_schema
    if key == "inputSchema":
        schema = {**entry[key], "json": schema}
    return {**entry, "description": tool.description, key: schema}


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)


def _messages_key(request: Request) -> str:
    return "messages" if "messages" in request else "input"


def _is_tool_result(part: Any) -> bool:
    return isinstance(part, dict) and (part.get("type") == "tool_result" or "toolResult" in part)


def _our_parts(parts: Any, of_text: object, caller: object) -> Iterator[tuple[str, object]]:
    for part in parts:
        if type(part) is not dict:
            continue
        if text := part.get("text"):
            if of_text is None or is_held(text):
                yield text, of_text
        elif type(result := part.get("toolResult", part).get("content")) is list:
            yield from _our_parts(result, caller, caller)
        elif type(result) is str and result.startswith(_HELD_OPENINGS) and is_held(result):
            yield result, caller


def _append(request: Request, index: int, text: str) -> str | list[Any]:
    content = messages_of(request)[index]["content"]
    if isinstance(content, str):
        return f"{content}\n\n{text}"
    # Joining the last text part gives the same bytes whether or not Hermes has wrapped the
    # message in a list to mark it for caching.
    for at in reversed(range(len(content))):
        part = content[at]
        if isinstance(part, dict) and isinstance(part.get("text"), str):
            return [
                *content[:at],
                {**part, "text": f"{part['text']}\n\n{text}"},
                *content[at + 1 :],
            ]
    if "modelId" in request:  # Bedrock's parts have no type
        return [*content, {"text": text}]
    return [*content, {"type": "text" if "messages" in request else "input_text", "text": text}]
