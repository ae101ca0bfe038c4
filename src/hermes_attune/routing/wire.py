"""The tool list in a request, in the four API shapes that Hermes speaks.

Chat Completions   tools[].function             parameters
Responses          tools[]                      parameters
Anthropic          tools[]                      input_schema
Bedrock Converse   toolConfig.tools[].toolSpec  inputSchema.json
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from .tool import Tool

Request = Mapping[str, Any]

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
    messages = request.get("messages") or request.get("input")
    return messages if isinstance(messages, list) else ()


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


def clone(value: Any) -> Any:
    """A deep copy of JSON data, several times faster than `copy.deepcopy`."""
    if isinstance(value, dict):
        return {key: clone(each) for key, each in value.items()}
    if isinstance(value, list):
        return [clone(each) for each in value]
    return value


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)
