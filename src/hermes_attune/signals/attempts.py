"""What the agent last did, and what was pasted back: the facts that words alone do not give."""

import re
from collections.abc import Sequence

from ..formats.transcript import Exchange
from ..text.linear import stem
from ..text.tokens import words_of
from .word_lists import entries

_READ_CHARS = 800
"""Of each end of a text: tools and agents put their verdict first or last."""
_LEAST_PASTED_CHARS = 20
_ONLY_LOOKS = re.compile(r"read|search|view|list|extract|grep|glob|find|fetch|todo|clarify|memory")
_UNSPACED_PAIR = re.compile(r"(?=([\u30a0-\u30ff\u3400-\u9fff]{2}))")


def last_attempt(earlier: Sequence[Exchange]) -> Exchange | None:
    """A message that was interrupted before any answer is passed over."""
    return next((each for each in reversed(earlier[-3:]) if each.said or each.calls), None)


def acted(attempt: Exchange) -> bool:
    """It edited, ran or sent something."""
    return any(not _ONLY_LOOKS.search(name) for name in attempt.tools)


def claimed(attempt: Exchange) -> bool:
    """Its reply reports a change, or gives something to try."""
    reply = _ends(attempt.reply).replace("’", "'")
    return "```" in reply or any(claim in reply for claim in entries("claims"))


def claimed_fix(attempt: Exchange) -> bool:
    reply = _ends(attempt.reply)
    return any(claim in reply for claim in entries("fixes"))


def was_talk(attempt: Exchange) -> bool:
    """It answered a question or a greeting, where an order would have been carried out."""
    request = _ends(attempt.typed)
    return request.startswith(entries("talk")) or request.endswith(("?", "？"))


def pastes_mostly(typed: str, words: str) -> bool:
    """The message is output or code, with next to no prose."""
    return len(words) < _LEAST_PASTED_CHARS <= len(typed) - len(words)


def errors_in(typed: str, words: str) -> tuple[bool, bool]:
    """Whether an error is named, and whether one was pasted: the prose, `words`, lacks it."""
    whole = _ends(typed).replace(" 0 failed", "")
    named = [each for each in entries("errors") if each in whole]
    if not named or (words and len(typed) - len(words) < _LEAST_PASTED_CHARS):
        return bool(named), False
    own = _ends(words)
    return True, any(whole.count(each) > own.count(each) for each in named)


def asks_again(words: str, attempt: Exchange) -> bool:
    """The last question once more, as when someone waits for a thing to happen."""
    return words.endswith(("?", "？")) and _terms(words) == _terms(attempt.typed)


def _terms(text: str) -> set[str]:
    text = _ends(text)
    return {stem(word) for word in words_of(text) if len(word) > 3} | {
        *_UNSPACED_PAIR.findall(text)
    }


def _ends(text: str) -> str:
    long = len(text) > 2 * _READ_CHARS
    return (f"{text[:_READ_CHARS]}\n{text[-_READ_CHARS:]}" if long else text).lower()
