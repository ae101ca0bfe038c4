"""What the conversation so far says about a message that cannot stand alone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..text.history import Message, text_of, without_notes
from ..text.wrappers import unwrap

_MESSAGES_READ = 40
_REQUESTS_READ = 3
_CLOSING_CHARS = 280
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


@dataclass(frozen=True)
class Context:
    closing: str = ""
    """The end of the assistant's last message, where its offer or question is."""
    requests: tuple[str, ...] = ()
    """The user's last messages, newest first."""
    called: tuple[str, ...] = ()
    """The tools called since the last of those."""

    @property
    def asked(self) -> bool:
        return "?" in self.closing or "？" in self.closing

    @property
    def last_sentence(self) -> str:
        """The last question if there is one, since pleasantries often follow it."""
        sentences = [each for each in _SENTENCE_END.split(self.closing) if each]
        questions = [each for each in sentences if "?" in each or "？" in each]
        return (questions or sentences or [""])[-1]


def context_of(history: Sequence[Message]) -> Context:
    closing = ""
    requests: list[str] = []
    called: list[str] = []
    for message in reversed(history[-_MESSAGES_READ:]):
        role = message.get("role")
        if role == "user":
            if typed := unwrap(text_of(message.get("content"))):
                requests.append(typed)
            if len(requests) == _REQUESTS_READ:
                break
        elif role == "assistant" and not requests:
            closing = closing or without_notes(text_of(message.get("content"))).strip()
            called += _called(message.get("tool_calls"))
    return Context(closing[-_CLOSING_CHARS:], tuple(requests), tuple(dict.fromkeys(called)))


def _called(calls: object) -> list[str]:
    if not isinstance(calls, list | tuple):
        return []
    functions = (call.get("function", call) for call in calls if isinstance(call, Mapping))
    names = (each.get("name") for each in functions if isinstance(each, Mapping))
    return [name for name in names if isinstance(name, str)]
