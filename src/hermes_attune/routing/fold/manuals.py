"""A folded tool's full text: how it travels in the conversation, and how it is found there."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...formats.calls import MANUAL_FIRST
from ...formats.notes import NOTE
from ...formats.requests import Request, compact, our_texts
from ...formats.transcript import Transcript
from ...text.note import wrap
from ...text.safe import verbatim_safe

OPENING = "Manual of the tool "

# Hermes calls a result a failure if one of these is near its start.
_FAILURE_WORDS = re.compile(r'"(error|failed)"', re.IGNORECASE)
_FAILURE_WITHIN = 520
_HEADING = re.compile(rf"{OPENING}(\S{{1,200}}), edition ([0-9a-f]{{8}})")
HINT = "Tools that may fit this request, if you have them: "

_RESULT_FRAME_CHARS = 100
_NOTE_FRAME_CHARS = len(wrap([""]))


@dataclass(frozen=True)
class Manual:
    tool: str
    body: str

    @cached_property
    def edition(self) -> str:
        """Changes with the text, so that an outdated copy does not count as read."""
        return f"{zlib.crc32(self.body.encode('utf-8', 'replace')):08x}"

    @cached_property
    def text(self) -> str:
        return self._framed(self.body)

    @cached_property
    def for_note(self) -> str:
        body = verbatim_safe(self.body)
        return self._framed(body, " (read ⟦ ⟧ as square brackets)" if "⟦" in body else "")

    def _framed(self, body: str, remark: str = "") -> str:
        heading = f"{OPENING}{self.tool}, edition {self.edition}{remark}:"
        return f"{heading}\n{body}\n{_ending(self.edition)}"


@dataclass(frozen=True)
class Copy:
    """A manual as it stands in a message."""

    tool: str
    edition: str
    chars: int

    def is_whole(self, manual: Manual) -> bool:
        # Not an exact match, as Hermes may mask a secret. A cut in the middle loses far more.
        shortest = min(len(manual.text), len(manual.for_note))
        return self.edition == manual.edition and self.chars >= 0.9 * shortest


def copies_in(text: str) -> Iterator[Copy]:
    position = 0
    while found := _HEADING.search(text, position):
        ending = _ending(found[2])
        end = text.find(ending, found.end())
        if end < 0:
            return
        position = end + len(ending)
        yield Copy(found[1], found[2], position - found.start())


def held_answer(tool: str, manuals: Sequence[Manual]) -> str:
    """With no manuals, the answer to a call whose parallel sibling already carries them.

    It states facts and gives no order, since Hermes may wrap it in a do-not-follow warning.
    """
    where = "below" if manuals else "in the answer to a parallel call"
    lines = [
        f"{MANUAL_FIRST}this call did nothing, because the tool list only summarises {tool}. "
        f"Its full manual is {where}. "
        f"The next call to {tool} will run, with the same or corrected arguments.",
        *(manual.text for manual in manuals),
    ]
    answer = "\n".join(lines)
    start, rest = answer[:_FAILURE_WITHIN], answer[_FAILURE_WITHIN:]
    return _FAILURE_WORDS.sub(r"'\1'", start) + rest


def _ending(edition: str) -> str:
    return f"End of manual {edition}."


@dataclass
class Additions:
    """What routing has added to a conversation, read from the messages themselves.

    Compression, `/undo` and interruptions all remove text, so no record of what was sent would do.
    """

    copies: list[Copy] = field(default_factory=list)
    note_chars: int = 0
    """Manuals and hints in notes."""
    held_chars: int = 0
    """Held calls and their answers."""

    def has(self, manual: Manual) -> bool:
        return any(copy.is_whole(manual) for copy in self.copies if copy.tool == manual.tool)

    def read_note(self, text: str) -> None:
        if OPENING not in text and HINT not in text:
            return
        for note in NOTE.findall(text):
            copies = list(copies_in(note))
            hints = [line for line in note.split("\n") if line.startswith(HINT)]
            if copies or hints:
                self.copies += copies
                self.note_chars += sum(copy.chars for copy in copies) + sum(map(len, hints))
                self.note_chars += _NOTE_FRAME_CHARS

    def read_held(self, answer: str) -> None:
        self.copies += copies_in(answer)
        self.held_chars += len(answer) + _RESULT_FRAME_CHARS


def find_additions(request: Request) -> Additions:
    """Runs on every request."""
    found = Additions()
    counted = None
    for text, caller in our_texts(request):
        if caller is None:
            found.read_note(text)
            continue
        found.read_held(text)
        if caller and caller is not counted:
            found.held_chars += len(compact(counted := caller))
    return found


def additions_in(transcript: Transcript) -> Additions:
    found = Additions()
    for note in transcript.notes:
        found.read_note(note)
    for call in (call for exchange in transcript for call in exchange.calls):
        if call.status == "held":
            found.read_held(call.result)
    return found
