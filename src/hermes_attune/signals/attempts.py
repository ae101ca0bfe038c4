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
_ENOUGH_SHARED = 0.4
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


def pastes_mostly(typed: str, words: str) -> bool:
    """The message is output or code, with next to no prose."""
    return len(words) < _LEAST_PASTED_CHARS <= len(typed) - len(words)


def pastes_error(typed: str, words: str) -> bool:
    """`words` is the person's prose, so an error that it lacks was pasted."""
    if len(typed) - len(words) < _LEAST_PASTED_CHARS and (words or not typed):
        return False
    whole, own = _ends(typed), _ends(words)
    return any(whole.count(each) > own.count(each) for each in entries("errors"))


def asks_again(words: str, attempt: Exchange) -> bool:
    """The last question once more, as when someone waits for a thing to happen."""
    return words.endswith(("?", "？")) and _terms(words) == _terms(attempt.typed)


def shared_terms(typed: str, attempt: Exchange) -> float:
    """The share of a message's longer words that the attempt has too. A few words prove little."""
    terms = _terms(typed)
    shared = terms & (_terms(attempt.typed) | _terms(attempt.reply))
    return min(len(shared) / (len(terms) + 3), _ENOUGH_SHARED)


def _terms(text: str) -> set[str]:
    text = _ends(text)
    return {stem(word) for word in words_of(text) if len(word) > 3} | {
        *_UNSPACED_PAIR.findall(text)
    }


def _ends(text: str) -> str:
    long = len(text) > 2 * _READ_CHARS
    return (f"{text[:_READ_CHARS]}\n{text[-_READ_CHARS:]}" if long else text).lower()
