"""The frame around everything that is added to a message."""

from collections.abc import Sequence

OPENING = "[Context: "

# Replayed on every later turn, so each word has to earn its place. Notes are found in the
# history by the word "attune" within their first 60 characters.
_HEAD = "from the attune plugin."
# Hermes' background review reads old notes, and must not save a nudge as a preference.
_PASSING = "For this message only, if it fits (do not mention or memorize): "


def wrap(lines: Sequence[str]) -> str:
    """Frame nudges and facts as one note, each on its own line; no lines give ``""``."""
    return OPENING + "\n".join([_HEAD, *lines, "]"]) if lines else ""


def for_this_message(advice: str) -> str:
    """Facts, rules and manuals hold on later turns too, so only advice is marked as passing."""
    return _PASSING + advice
