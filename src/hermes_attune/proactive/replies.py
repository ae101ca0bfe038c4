"""Short replies that end a task or answer an offer."""

import re
from typing import Literal

from ..text.word_lists import WordLists

Outcome = Literal["accepted", "declined", "ignored"]

WORDS = WordLists(__file__, "words.txt")
_OPENING_CHARS = 160


def outcome_of(words: str) -> Outcome:
    opening = re.sub(r"^\W+", "", _opening(words))
    if WORDS.pattern("declined", opening).match(opening) or WORDS.search("enough offers", opening):
        return "declined"
    return "accepted" if WORDS.pattern("accepted", opening).match(opening) else "ignored"


def closes_a_task(words: str) -> bool:
    opening = _opening(words)
    return bool(WORDS.search("closes", opening)) and not WORDS.search("goes on", opening)


def _opening(words: str) -> str:
    return words[:_OPENING_CHARS].lower().replace("’", "'")
