"""What the conversation so far says about a message that cannot stand alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

from ..text.history import Message, text_of, without_notes
from ..text.wrappers import unwrap

_MESSAGES_READ = 40
_REQUESTS_READ = 3
_CLOSING_CHARS = 280
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


class Context:
    """The end of a history, read only as far as it is asked for."""

    def __init__(self, history: Sequence[Message]) -> None:
        self._newest_first = history[: -_MESSAGES_READ - 1 : -1]

    @cached_property
    def closing(self) -> str:
        """The end of the assistant's last message, where its offer or question is."""
        texts = (text_of(message.get("content")).strip() for message in self._last_answer())
        return without_notes(next(filter(None, texts), ""))[-_CLOSING_CHARS:]

    @property
    def asked(self) -> bool:
        return _has_question(self.closing)

    @cached_property
    def last_sentence(self) -> str:
        """The last question if there is one, since pleasantries often follow it."""
        sentences = [each for each in _SENTENCE_END.split(self.closing) if each]
        questions = [each for each in sentences if _has_question(each)]
        return (questions or sentences or [""])[-1]

    @cached_property
    def requests(self) -> list[str]:
        """The user's last messages, newest first."""
        sent = (each for each in self._newest_first if each.get("role") == "user")
        typed = filter(None, (unwrap(text_of(each.get("content"))) for each in sent))
        return list(islice(typed, _REQUESTS_READ))

    @cached_property
    def called(self) -> list[str]:
        """The tools called since the last of those."""
        names = (name for each in self._last_answer() for name in _called(each.get("tool_calls")))
        return list(dict.fromkeys(names))

    def _last_answer(self) -> Iterator[Message]:
        for message in self._newest_first:
            if message.get("role") == "user":
                return
            if message.get("role") == "assistant":
                yield message


def _has_question(text: str) -> bool:
    return "?" in text or "？" in text


def _called(calls: object) -> list[str]:
    if not isinstance(calls, list | tuple):
        return []
    functions = (call.get("function", call) for call in calls if isinstance(call, Mapping))
    names = (each.get("name") for each in functions if isinstance(each, Mapping))
    return [name for name in names if isinstance(name, str)]
