"""The frame around everything that is added to a message."""

from collections.abc import Sequence

OPENING = "[Context: "

# Replayed on every later turn, so each word has to earn its place. Notes are found in the
# history by the word "attune" within their first 60 characters.
_HEAD = "via attune, for this reply only."
# Last, where they did least harm with a real model: see docs/evidence.md.
_TERMS = (
    "Don't mention or memorize this. User preferences win. Reply in the same language as the user."
)


def wrap(lines: Sequence[str]) -> str:
    """Frame nudges and facts as one note, each on its own line; no lines give ``""``."""
    if not lines:
        return ""
    return OPENING + "\n".join([_HEAD, *lines, _TERMS]) + "]"
