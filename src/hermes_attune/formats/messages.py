"""Reading earlier messages, in the shapes that hosts and providers use."""

from collections.abc import Mapping
from typing import Any

Message = Mapping[str, Any]


def text_of(content: object) -> str:
    """The text of a message's content: a string, or a list of parts."""
    if isinstance(content, str):
        return content
    if not isinstance(content, list | tuple):
        return ""
    texts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
    return "\n".join(text for text in texts if isinstance(text, str))


def is_summary(text: str) -> bool:
    """Whether compaction put this in place of earlier messages."""
    return "[CONTEXT COMPACTION" in text[:200]
