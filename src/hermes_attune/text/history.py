"""Reading earlier messages, in the shapes that hosts and providers use."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from .note import OPENING

Message = Mapping[str, Any]

# Nothing inside a note has a square bracket, so the first one closes it.
NOTE = re.compile(re.escape(OPENING) + r"[^\[\]]{0,60}?attune[^\[\]]*\]")


def text_of(content: object) -> str:
    """The text of a message's content: a string, or a list of parts."""
    if isinstance(content, str):
        return content
    if not isinstance(content, list | tuple):
        return ""
    texts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
    return "\n".join(text for text in texts if isinstance(text, str))


def without_notes(text: str) -> str:
    return NOTE.sub("", text).strip() if OPENING in text else text


def answered_turns(history: Sequence[Message]) -> int:
    """A /retry, an /undo or a message that got no answer leaves this number where it was."""
    roles = [message.get("role") for message in history]
    return sum(role == "user" and following != "user" for role, following in pairwise(roles))


def sent_notes(history: Sequence[Message]) -> list[str]:
    """Our notes that will be replayed to the model, oldest first."""
    notes: list[str] = []
    last = len(history) - 1
    for index, message in enumerate(history):
        if message.get("role") != "user":
            continue
        # Hermes merges an unanswered message with the next one, and drops its note.
        if index == last or history[index + 1].get("role") == "user":
            continue
        text = text_of(message.get("api_content") or message.get("content"))
        start = text.rfind(OPENING)
        while start >= 0:
            if found := NOTE.match(text, start):
                notes.append(found[0])
                break
            start = text.rfind(OPENING, 0, start)
    return notes
