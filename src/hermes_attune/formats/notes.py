"""Finding our own notes in earlier messages."""

import re
from collections.abc import Iterator

from ..text.note import OPENING

# Square brackets inside a note come in pairs, three deep at most, and none opens another note.
_OPEN = re.escape(OPENING)
_INSIDE = r"[^\[\]]*+"
for _ in range(3):
    _INSIDE = rf"(?:[^\[\]]++|(?!{_OPEN})\[{_INSIDE}\])*+"
NOTE = re.compile(rf"{_OPEN}[^\[\]]{{0,60}}?attune{_INSIDE}\]")


class SentNotes(tuple[str, ...]):
    """Our notes that the model can still see in a conversation, oldest first."""

    def have(self, text: str) -> bool:
        return any(text in note for note in self)

    def lines(self, lead: str) -> Iterator[str]:
        """The rest of each line that opens with `lead`, from the newest note back."""
        opening = f"\n{lead}"
        for note in reversed(self):
            if opening in note:
                yield from (part.partition("\n")[0] for part in note[:-1].split(opening)[1:])


def last_note_in(text: str) -> str:
    """Ours is appended, so any before it was pasted."""
    start = len(text)
    while (start := text.rfind(OPENING, 0, start)) >= 0:
        if found := NOTE.match(text, start):
            return found[0]
    return ""


def without_notes(text: str) -> str:
    return NOTE.sub("", text).strip() if OPENING in text else text
