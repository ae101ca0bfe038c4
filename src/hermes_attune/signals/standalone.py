"""One message in, states or a nudge out: no settings, history or store."""

from ..formats.wrappers import unwrap
from ..text.note import for_this_message, wrap
from ..text.own_words import own_words
from . import detector
from .choice import choose
from .nudges import NUDGES
from .pushback import read_pushback

_CALM = dict.fromkeys(detector.STATES, False)


def detect_signals(message: str) -> dict[str, bool]:
    """Whether the writer shows each of the ten states."""
    signals = _CALM.copy()
    for state in detector.states_of(_words_of(message)):
        signals[state] = True
    return signals


def build_nudge_prefix(message: str) -> str:
    """A `[Context: …]` note and a blank line, or "" when nothing fires."""
    words = _words_of(message)
    pushback = read_pushback(unwrap(message) or "", words, ()).pushback
    chosen, _ = choose([*detector.states_of(words), *pushback])
    return wrap([for_this_message(NUDGES[name]) for name in chosen]) + "\n\n" if chosen else ""


def _words_of(message: str) -> str:
    if not isinstance(message, str):
        raise TypeError(f"message must be a str, not {type(message).__name__}")
    return own_words(unwrap(message) or "")
