"""What the conversation so far says about a message that cannot stand alone."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from ...formats.transcript import Exchange

_EXCHANGES_READ = 8
_REQUESTS_READ = 3
_CLOSING_CHARS = 280
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


class Context:
    """The end of a history, read only as far as it is asked for."""

    def __init__(self, history: Sequence[Exchange]) -> None:
        self._recent = history[-_EXCHANGES_READ:]

    @cached_property
    def closing(self) -> str:
        """The end of the assistant's last message, where its offer or question is."""
        return self._recent[-1].reply[-_CLOSING_CHARS:] if self._recent else ""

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
        typed = filter(None, (each.typed for each in reversed(self._recent)))
        return list(islice(typed, _REQUESTS_READ))

    @property
    def called(self) -> Sequence[str]:
        """The tools that ran since the last of those."""
        return self._recent[-1].tools if self._recent else ()


def _has_question(text: str) -> bool:
    return "?" in text or "？" in text
