"""Everything that a step may know about the turn in hand."""

import time
from dataclasses import dataclass, field

from ..core.host import Host
from ..core.signals import Signals
from ..core.speaker import Speaker
from ..core.turn import Turn
from ..formats.transcript import Transcript
from ..settings import Settings
from ..store import Store
from .state import TurnState


@dataclass(frozen=True)
class TurnContext:
    state: TurnState
    """It outlives the steps, so the turn's call checks find there what a step has left them."""
    turn: Turn
    typed: str
    """What the person sent, code and logs included, without the host's wrappers."""
    words: str
    """Their own prose. Both are empty when no person wrote the turn."""
    transcript: Transcript
    deadline: float
    """On the monotonic clock."""
    live: bool = True
    """False in a dry run: call no model, search or remote source."""
    wants_route: bool = True
    """False if nobody reads the briefing's route."""
    signals: Signals = field(default_factory=Signals)

    @property
    def speaker(self) -> Speaker:
        return self.state.speaker

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def store(self) -> Store:
        return self.state.profile.store

    @property
    def host(self) -> Host:
        return self.state.profile.host

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())
