"""What routing has added to a conversation, read from the messages themselves.

Compression, `/undo` and interruptions all remove text, so no record of what was sent would do.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..text.history import NOTE
from ..text.note import wrap
from . import manuals
from .manuals import Copy, Manual
from .wire import compact

HINT = "Tools that may fit this request, if you have them: "

_IN_EVERY_NOTE = "attune"
_HELD_STARTS = (manuals.HELD_PREFIX, "<untrusted_tool_result")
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

    def read_result(self, text: str) -> bool:
        held = manuals.is_held(text)
        if held:
            self.copies += manuals.copies_in(text)
            self.held_chars += len(text) + _RESULT_FRAME_CHARS
        return held


def find_additions(messages: Sequence[Any]) -> Additions:
    """Takes Hermes' history or a request's messages in any API shape. Runs on every request."""
    found = Additions()
    caller = None
    for message in messages:
        role = message.get("role")
        if role == "assistant":
            caller = message
            continue
        content = message.get("content" if role else "output")
        held = False
        if type(content) is str:
            if role == "user":
                if _IN_EVERY_NOTE in content:
                    found.read_note(content)
            elif content.startswith(_HELD_STARTS):
                held = found.read_result(content)
        elif content is None:
            caller = message  # in the Responses shape a call is an item of its own
        elif role != "system":
            held = _read_parts(content, role == "user", found)
        if held and caller:
            found.held_chars += len(compact(caller))
            caller = None
    return found


def _read_parts(parts: Any, from_user: bool, found: Additions) -> bool:
    held = False
    for part in parts:
        if type(part) is not dict:
            continue
        if text := part.get("text"):
            if from_user:
                found.read_note(text)
            else:
                held |= found.read_result(text)
        elif type(result := part.get("toolResult", part).get("content")) is str:
            held |= result.startswith(_HELD_STARTS) and found.read_result(result)
        elif type(result) is list:
            held |= _read_parts(result, False, found)
    return held
