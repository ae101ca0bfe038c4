"""Everything that a feature may know about the turn in hand."""

import time
from dataclasses import dataclass, field
from functools import cached_property

from .host import Host
from .settings import Settings
from .speaker import Speaker
from .store import Store
from .text.history import sent_notes
from .turn import Turn


@dataclass
class Moment:
    turn: Turn
    speaker: Speaker
    typed: str
    """What the person sent, code and logs included, without the host's wrappers."""
    words: str
    """Their own prose."""
    settings: Settings
    store: Store
    host: Host
    deadline: float
    """On the monotonic clock."""
    live: bool = True
    """False in a dry run: call no model, search or remote source."""
    signals: dict[str, float] = field(default_factory=dict)
    topics: dict[str, float] = field(default_factory=dict)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    @cached_property
    def notes(self) -> list[str]:
        """Our notes that the model can still see in this conversation, oldest first."""
        return sent_notes(self.turn.history)

    def already_sent(self, text: str) -> bool:
        return any(text in note for note in self.notes)
