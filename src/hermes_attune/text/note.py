"""The frame around everything that is added to a message."""

from collections.abc import Sequence

OPENING = "[Context: "

# Replayed on every later turn, so each word has to earn its place. Notes are found in the
# history by the word "attune" within their first 60 characters.
_FRAME = (
    "from the attune plugin, for this message only, not to mention or memorize. "
    "Keep the user's language; their preferences come first."
)


def wrap(lines: Sequence[str]) -> str:
    """Frame nudges and facts as one note, each on its own line; no lines give ``""``."""
    if not lines:
        return ""
    return OPENING + "\n".join([_FRAME, *lines]) + "]"
