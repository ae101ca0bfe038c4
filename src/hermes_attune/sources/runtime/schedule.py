"""Polling in the background, so that a turn finds its answers ready."""

import contextlib
import threading
import time
from collections.abc import Callable, Collection

from ...core.errors import SourceError
from ...services.threads import spawn
from .needs import Need
from .refresher import Refresher
from .registered import Registered

IDLE_AFTER_S = 3_600.0
"""A call is dropped from the schedule once no turn has needed it for this long."""
SHORTEST_PAUSE_S = 0.05
LONGEST_PAUSE_S = 30.0
MAX_CALLS = 128


class Schedule:
    """Nothing is polled until someone who may see it has written, so a guest starts nothing."""

    def __init__(self, refresher: Refresher, enabled: Callable[[], Collection[Registered]]) -> None:
        self._refresher = refresher
        self._enabled = enabled
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._needs: dict[str, tuple[Need, float]] = {}
        self._running = False

    def keep_fresh(self, need: Need) -> None:
        with self._lock:
            if self._needs.pop(need.key, None) is None:
                self._wake.set()
            self._needs[need.key] = (need, time.monotonic())
            if len(self._needs) > MAX_CALLS:
                del self._needs[next(iter(self._needs))]
            if not self._running:
                self._running = True
                spawn(self._run, "schedule")

    def close(self) -> None:
        with self._lock:
            self._needs.clear()
        self._wake.set()

    def _run(self) -> None:
        while needs := self._still_wanted():
            pause = min(map(self._refresh_if_due, needs))
            self._wake.wait(min(max(pause, SHORTEST_PAUSE_S), LONGEST_PAUSE_S))
            self._wake.clear()

    def _still_wanted(self) -> list[Need]:
        enabled, oldest = self._enabled(), time.monotonic() - IDLE_AFTER_S
        with self._lock:
            self._needs = {
                key: (need, used)
                for key, (need, used) in self._needs.items()
                if used > oldest and need.entry in enabled
            }
            self._running = bool(self._needs)
            return [need for need, _ in self._needs.values()]

    def _refresh_if_due(self, need: Need) -> float:
        """Returns the seconds until it is worth looking again."""
        cache = self._refresher.cache
        # A little early, so that the answer is replaced before a turn finds it stale.
        due_s = need.fresh_s * 0.95
        record = cache.get(need.key, due_s)
        if record and cache.is_fresh(record, due_s):
            return due_s - cache.age(record)
        with contextlib.suppress(SourceError):
            self._refresher.start(need)
        return due_s
