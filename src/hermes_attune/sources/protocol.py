"""What a context source is. An outside source need import none of this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Protocol, runtime_checkable

from ..core.speaker import LOCAL_SPEAKER, Speaker
from ..core.turn import Turn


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
    room: int = 1_000
    """The most characters that an answer can have and still be sent whole."""


class BuiltInSource:
    """Defaults for the built-in sources, each made as `Source(options, profile)`.

    Each has those of `poll`, `on_signals`, `fetch` and `alerts` that it needs, as plain methods.
    Every call runs on a thread of its own, so a method may block.
    """

    name: str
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
    per_directory = False
    """The answer depends on `turn.cwd`: `poll` and `alerts` get it as their last argument, and
    each directory has its own cache."""
    identity = ""
    """Sources with the same one make the same call, so a turn makes it once."""

    def mentioned(self, words: str, notes: Sequence[str]) -> Mapping[str, float]:
        """Topics for this source alone, when the words plainly ask for what it knows."""
        if not self.topics:
            return {}
        from .mentions import mentioned

        return mentioned(self.name, words)

    def variant(self, turn: SourceTurn) -> str:
        """What `fetch` reads from the message. Each value has its own cached answer."""
        return ""

    def covers_poll(self, turn: SourceTurn, topics: Mapping[str, float]) -> bool:
        """Whether this `fetch` says everything that `poll` would."""
        return True
