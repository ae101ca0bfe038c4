"""Polling in the background, so that a turn finds its answers ready."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Collection

from ...core.errors import SourceError
from ...services.recent import Recent
from ...services.threads import spawn
from ...text.safe import describe_error
from .fetch import Fetcher, Need
from .registered import Registered

IDLE_AFTER_S = 3_600.0
"""A call is dropped from the schedule once no turn has needed it for this long."""
SHORTEST_PAUSE_S = 0.05
LONGEST_PAUSE_S = 30.0

logger = logging.getLogger(__name__)


class Schedule:
    """Nothing is polled until someone who may see it has written, so a guest starts nothing."""

    def __init__(self, fetcher: Fetcher, enabled: Callable[[], Collection[Registered]]) -> None:
        self._fetcher, self._enabled = fetcher, enabled
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._needs: Recent[tuple[Need, float]] = Recent(128)
        self._running = False

    def keep_fresh(self, need: Need) -> None:
        with self._lock:
            if self._needs.get(need.key) is None:
                self._wake.set()
            self._needs.put(need.key, (need, time.monotonic()))
            if not self._running:
                spawn(self._run, "schedule")
                self._running = True

    def close(self) -> None:
        self._needs = Recent(128)
        self._wake.set()

    def _run(self) -> None:
        while needs := self._still_wanted():
            pause = min(map(self._refresh_if_due, needs))
            self._wake.wait(min(max(pause, SHORTEST_PAUSE_S), LONGEST_PAUSE_S))
            self._wake.clear()

    def _still_wanted(self) -> list[Need]:
        with self._lock:
            oldest = time.monotonic() - IDLE_AFTER_S
            needs = [need for need, used in self._needs.values() if used > oldest]
            self._running = bool(needs)
            return needs

    def _refresh_if_due(self, need: Need) -> float:
        """Returns the seconds until it is worth looking again."""
        # A little early, so that the answer is replaced before a turn finds it stale.
        cache, due_s = self._fetcher.cache, need.fresh_s * 0.95
        try:
            if need.entry not in self._enabled():
                self._needs.pop(need.key)
            elif record := cache.fresh(need.key, due_s):
                return due_s - cache.age(record)
            else:
                with contextlib.suppress(SourceError):
                    self._fetcher.start(need)
        except Exception as error:
            logger.warning("attune: polling %s: %s", need.entry.name, describe_error(error))
        return due_s
