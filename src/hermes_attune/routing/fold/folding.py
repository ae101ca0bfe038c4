"""Splitting a tool into the short form that stays in the list, and its manual.

Only prose leaves the schema. The folded tool accepts exactly the arguments that the full one does.
"""

import re
from dataclasses import dataclass
from typing import Any

from ...core.tool import Tool
from ...formats.requests import compact
from .manuals import Manual

NOTICE = "A first call may return full docs instead of running."
MAX_SUMMARY_CHARS = 200
MIN_SAVING_CHARS = 60
MAX_MANUAL_CHARS = 30_000
"""Hermes cuts a tool result at 38,400 characters on the smallest context that it accepts."""

_PROSE = frozenset({"description", "title", "default", "examples", "example", "$comment"})
_SCHEMAS_BY_NAME = frozenset(
    {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
)
_SCHEMAS = frozenset(
    {"items", "prefixItems", "additionalProperties", "contains", "anyOf", "oneOf", "allOf"}
)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?](?=\s|$)|[。！？]|(?=\n\s*\n|\n\s*[-*#])"
)
_PLAIN_NAME = re.compile(r"[\w.:-]{1,200}")


@dataclass(frozen=True)
class Fold:
    short: Tool
    manual: Manual
    saved_chars: int


def fold(tool: Tool) -> Fold | None:
    """None if the tool is better left whole."""
    lines: list[str] = []
    schema = _strip(tool.input_schema, "", lines)
    short = Tool(tool.name, f"{first_sentence(tool.description)} {NOTICE}".strip(), schema)
    parts = [tool.description.strip(), *(["Parameters:", *lines] if lines else [])]
    manual = Manual(tool.name, "\n".join(parts).strip())
    saved = _size(tool) - _size(short)
    worth_it = saved >= MIN_SAVING_CHARS and len(manual.body) <= MAX_MANUAL_CHARS
    return Fold(short, manual, saved) if worth_it and is_plain_name(tool.name) else None


def is_plain_name(name: str) -> bool:
    return bool(_PLAIN_NAME.fullmatch(name))


def first_sentence(description: str) -> str:
    text = description.strip()[: MAX_SUMMARY_CHARS * 4]
    end = _SENTENCE_END.search(text, 12)  # past a heading or a list number
    sentence = " ".join(text[: end.end() if end else None].split())
    if len(sentence) <= MAX_SUMMARY_CHARS:
        return sentence
    cut = sentence[: MAX_SUMMARY_CHARS - 1]
    return (cut.rpartition(" ")[0] if " " in cut[-30:] else cut) + "…"


def _strip(schema: Any, path: str, lines: list[str]) -> Any:
    """The schema without its prose, which is added to `lines` under each parameter's path."""
    if isinstance(schema, list):
        return [_strip(each, f"{path} (form {n})", lines) for n, each in enumerate(schema, 1)]
    if not isinstance(schema, dict):
        return schema
    if prose := _prose_of(schema):
        lines.append(f"- {path.strip() or '(all)'}: {prose}")
    kept = {}
    for key, value in schema.items():
        if key in _SCHEMAS_BY_NAME and isinstance(value, dict):
            prefix = f"{path}." if path else ""
            prefix += "" if key == "properties" else f"{key}."
            kept[key] = {name: _strip(each, prefix + name, lines) for name, each in value.items()}
        elif key in _SCHEMAS:
            kept[key] = _strip(value, path if key.endswith("Of") else f"{path}.*", lines)
        elif key not in _PROSE:
            kept[key] = value
    return kept


def _prose_of(schema: dict[str, Any]) -> str:
    others = (
        f"({key}: {compact(value)})"
        for key, value in schema.items()
        if key in _PROSE and key != "description"
    )
    return " ".join([str(schema.get("description") or ""), *others]).strip()


def _size(tool: Tool) -> int:
    return len(compact([tool.description, tool.input_schema]))
