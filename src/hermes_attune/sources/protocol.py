"""What a context source is. An outside source need import none of this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Protocol, runtime_checkable

from ..core.speaker import LOCAL_SPEAKER, Speaker
from ..core.turn import Turn
from ..formats.transcript import Transcript
from .mentions import mentioned


@runtime_checkable
class ContextSource(Protocol):
    """Supplies text about the user's surroundings.

    A source may also have `async fetch(turn, topics)`, `async alerts(now)`, `topics` (those
    that mean that the message asks about it) and `private` (true unless it says otherwise).
    """

    name: str
    poll_interval: float
    """Seconds between polls; 0 means on demand only."""

    async def poll(self) -> str | None:
        """What is worth saying unasked, or None. It is sent when it is new or has changed."""

    async def on_signals(self, signals: dict[str, bool]) -> str | None:
        """Called when a state or topic fires."""


@dataclass(frozen=True, kw_only=True)
class SourceTurn(Turn):
    """The turn that `fetch` is given, with what the engine has worked out about it."""

    typed: str = ""
    """What the person sent, code and logs included."""
    words: str = ""
    speaker: Speaker = LOCAL_SPEAKER
    signals: Mapping[str, float] = field(default_factory=dict)
    zone: tzinfo = UTC
    notes: Sequence[str] = ()
    """Our earlier notes that the model can still see."""
    transcript: Transcript = field(default_factory=Transcript)
    room: int = 1_000
    """The most characters that an answer can have and still be sent whole."""


class BuiltInSource:
    """Defaults for the built-in sources, each made as `Source(options, profile)`.

    Each has those of `poll`, `on_signals`, `fetch` and `alerts` that it needs, as plain methods.
    Every call runs on a thread of its own, so a method may block. One with a parameter named
    `directory` or `zone` is given the reader's, and each value has its own cached answer.
    """

    name = ""
    poll_interval: float = 0
    private = True
    remote = False
    """Reaches another program or machine, so a dry run leaves it alone."""
    topics: frozenset[str] = frozenset()
    """`fetch` is called when one of these fires, and the turn waits for it."""
    ttl: float = 60
    """Seconds for which an answer of `fetch` stays fresh."""
    serves_stale = True
    """False where an old answer is worse than none."""

    def asked(self, turn: SourceTurn, topics: Mapping[str, float]) -> Mapping[str, float]:
        """What the message asks of this source, given those of its `topics` that fired.

        This runs on the turn's own thread. `fetch` gets the result; a score of 0 is not waited for.
        """
        return {**topics, **mentioned(self.name, turn.words)}

    def variant(self, turn: SourceTurn, topics: Mapping[str, float]) -> str:
        """What `fetch` reads from the message. Each value has its own cached answer."""
        return ""

    def covered(self, topics: Mapping[str, float], answer: str, polled: str) -> float:
        """The share of what `poll` says that an answer of `fetch` has too, in whatever words."""
        return 1.0
