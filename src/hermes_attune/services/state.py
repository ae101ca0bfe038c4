"""What is kept in memory while a turn runs, and between the turns of a conversation."""

import threading
from collections.abc import Callable
from typing import Any, Self, TypeVar

from ..core.briefing import Briefing
from ..core.calls import Hold
from ..core.speaker import Speaker
from ..core.turn import Turn
from .profile import Profile
from .recent import Recent

P = TypeVar("P")


class _State:
    def __init__(self) -> None:
        self._parts: dict[object, Any] = {}
        self._lock = threading.RLock()

    def part(self, make: Callable[[Self], P]) -> P:
        """A feature's own state, which `make` builds on first use."""
        with self._lock:
            if make not in self._parts:
                self._parts[make] = make(self)
            part: P = self._parts[make]
            return part

    def drop(self, make: object) -> None:
        with self._lock:
            self._parts.pop(make, None)


class SessionState(_State):
    def __init__(self, profile: Profile, session_id: str) -> None:
        super().__init__()
        self.profile, self.id = profile, session_id
        self.running: TurnState | None = None


class Sessions(Recent[SessionState]):
    """One profile's conversations."""

    def __init__(self, profile: Profile) -> None:
        super().__init__(1_024)
        self._profile = profile
        self.shared = SessionState(profile, "")
        """For the parts that serve all of them."""

    def of(self, session_id: str) -> SessionState:
        return self.get(session_id) or self.add(session_id, SessionState(self._profile, session_id))


class TurnState(_State):
    def __init__(self, profile: Profile, sessions: Sessions, turn: Turn, speaker: Speaker) -> None:
        super().__init__()
        self.profile, self.sessions, self.speaker = profile, sessions, speaker
        self.settings = profile.settings()  # read once, so that a turn is all of a piece
        self.turn = turn
        """Without its history."""
        self.briefing = Briefing()
        self.verdicts: dict[str, Hold | None] = {}
        """On the calls of the model's latest answer, by id."""

    @property
    def session(self) -> SessionState:
        return self.sessions.of(self.turn.session_id)
