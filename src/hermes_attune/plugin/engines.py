"""One engine for each Hermes profile, since one gateway can serve several."""

import threading
from pathlib import Path
from typing import Any

from ..engine.prepare import Engine
from ..hermes.profiles import active_home, home_of, profile_at


class Engines:
    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self._engines: dict[Path, Engine] = {}
        self._lock = threading.Lock()

    def engine(self, profile: str = "") -> Engine:
        """The engine of the named profile, or of the one that is active on this thread.

        Raises LookupError, since another profile's data must never stand in.
        """
        home = home_of(profile) if profile else active_home()
        if home is None:
            raise LookupError(profile)
        with self._lock:
            if home not in self._engines:
                self._engines[home] = Engine(profile_at(home, lambda: self._ctx))
            return self._engines[home]
