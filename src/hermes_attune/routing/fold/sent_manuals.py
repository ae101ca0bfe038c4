"""What routing has added to a conversation, read from the messages themselves.

Compression, `/undo` and interruptions all remove text, so no record of what was sent would do.
"""

from dataclasses import dataclass, field

from ...formats.notes import NOTE
from ...formats.requests import Request, compact, held_results, messages_of, user_texts
from ...formats.transcript import Transcript
from ...text.note import wrap
from . import manuals
from .manuals import Copy, Manual

HINT = "Tools that may fit this request, if you have them: "

_IN_EVERY_NOTE = "attune"
_RESULT_FRAME_CHARS = 100
_NOTE_FRAME_CHARS = len(wrap([""]))


@dataclass
class Additions:
    copies: list[Copy] = field(default_factory=list)
    note_chars: int = 0
    """Manuals and hints in notes."""
    held_chars: int = 0
    """Held calls and their answers."""

    def has(self, manual: Manual) -> bool:
        return any(copy.is_whole(manual) for copy in self.copies if copy.tool == manual.tool)

    def read_note(self, text: str) -> None:
        if manuals.OPENING not in text and HINT not in text:
            return
        for note in NOTE.findall(text):
            copies = list(manuals.copies_in(note))
            hints = [line for line in note.split("\n") if line.startswith(HINT)]
            if copies or hints:
                self.copies += copies
                self.note_chars += sum(copy.chars for copy in copies) + sum(map(len, hints))
                self.note_chars += _NOTE_FRAME_CHARS

    def read_held(self, answer: str) -> None:
        self.copies += manuals.copies_in(answer)
        self.held_chars += len(answer) + _RESULT_FRAME_CHARS


def find_additions(request: Request) -> Additions:
    """Runs on every request."""
    found = Additions()
    for _, text in user_texts(request):
        if _IN_EVERY_NOTE in text:
            found.read_note(text)
    for answer, caller in held_results(messages_of(request)):
        found.read_held(answer)
        found.held_chars += len(compact(caller)) if caller else 0
    return found


def additions_in(transcript: Transcript) -> Additions:
    found = Additions()
    for note in transcript.notes:
        found.read_note(note)
    for call in (call for exchange in transcript for call in exchange.calls):
        if call.status == "held":
            found.read_held(call.result)
    return found
