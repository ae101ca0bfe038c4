"""A folded tool's full text: how it travels in the conversation, and how it is found there."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...formats.calls import MANUAL_FIRST
from ...text.safe import verbatim_safe

OPENING = "Manual of the tool "

# Hermes calls a result a failure if one of these is near its start.
_FAILURE_WORDS = re.compile(r'"(error|failed)"', re.IGNORECASE)
_FAILURE_WITHIN = 520
_HEADING = re.compile(rf"{OPENING}(\S{{1,200}}), edition ([0-9a-f]{{8}})")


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
