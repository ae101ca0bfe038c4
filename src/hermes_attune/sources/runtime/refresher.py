"""Making the calls that fill the cache: each once at a time, and not while a source is failing."""

import logging
import math
import threading
import time
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

from ...core.errors import SourceError
from ...services.process import Interrupted
from ...services.threads import spawn
from ...store import Store
from ...text.phrases import span
from .answers import as_alerts, as_text
from .cache import KEPT_S, Cache, Record
from .calls import Caller
from .needs import Need, covered_key
from .registered import Registered, digest
from .registry import describe_failure

FIRST_BACKOFF_S = 15.0
MAX_BACKOFF_S = 900.0

logger = logging.getLogger(__name__)


class Flight(NamedTuple):
    started: float
    """On the monotonic clock."""
    outcome: Future[Record]
    """Fails with a SourceError that is fit to show."""


class Refresher:
    def __init__(self, store: Store) -> None:
        self.cache = Cache(store)
        self._store = store
        self._lock = threading.Lock()
        self._flights: dict[str, Flight] = {}
        self._callers: dict[str, Caller] = {}
        self._closed = False

    def start(self, need: Need, *, now: float | None = None, insist: bool = False) -> Flight:
        """Join the call in progress, or begin one. Raises SourceError while backing off.

        `insist` overrides our own backoff, but never a service's rate limit.
        """
        if flight := self._flights.get(need.key):
            return flight
        failures = self._check_rested(need, insist)
        work = partial(self._refresh, need, self._caller_of(need.entry), now, failures)
        with self._lock:
            if need.key not in self._flights:
                self._flights[need.key] = Flight(time.monotonic(), spawn(work, need.entry.name))
            return self._flights[need.key]

    def in_flight(self, key: str) -> bool:
        return key in self._flights

    def keep_only(self, prefixes: set[str]) -> None:
        """Let go of the sources that have been turned off, which ends their event loops."""
        if not self._callers.keys() <= prefixes:
            with self._lock:
                self._callers = {
                    key: each for key, each in self._callers.items() if key in prefixes
                }

    def close(self) -> None:
        self._closed = True
        self.keep_only(set())

    def _caller_of(self, entry: Registered) -> Caller:
        with self._lock:
            caller = self._callers.get(entry.prefix)
            if caller is None or caller.entry is not entry:
                caller = self._callers[entry.prefix] = Caller(entry)
            return caller

    def _check_rested(self, need: Need, insist: bool) -> int:
        """Returns how many times in a row this call has failed."""
        limit, failure = self.cache.get(_limit_key(need)), self.cache.get(_failure_key(need))
        for record in (limit, None if insist else failure):
            if record and self.cache.is_fresh(record, record.value["rest_s"]):
                left = span(record.value["rest_s"] - self.cache.age(record))
                raise SourceError(f"{record.value['error']} (next try in {left})")
        return failure.value["count"] if failure else 0

    def _refresh(self, need: Need, caller: Caller, now: float | None, failures: int) -> Record:
        try:
            value = self._call(need, caller, self._store.clock() if now is None else now)
        except Exception as error:
            message = describe_failure(error)
            if not isinstance(error, Interrupted):
                self._note_failure(need, message, failures + 1, getattr(error, "retry_after", None))
            raise SourceError(message) from None
        else:
            if failures:
                self._put(_failure_key(need), {"error": "", "count": 0, "rest_s": 0}, need)
            if value and need.covers:
                self._note_covered(need.covers, caller, value)
            self._put(need.key, value, need)
            return Record(self._store.clock(), value)
        finally:
            with self._lock:
                self._flights.pop(need.key, None)

    def _call(self, need: Need, caller: Caller, now: float) -> Any:
        method, arguments = need.method, (now,) if need.method == "alerts" else need.arguments
        if need.directory and method in ("poll", "alerts"):
            arguments = (*arguments, need.directory)
        answer = caller.call(method, *arguments)
        return as_alerts(answer) if need.method == "alerts" else as_text(answer)

    def _note_covered(self, poll: Need, caller: Caller, answer: str) -> None:
        """A poll words the same facts differently, so a later turn would take them for news."""
        try:
            polled = self._call(poll, caller, self._store.clock())
        except Exception:
            return  # the poll will report its own failure
        self._put(poll.key, polled, poll)
        self._put(covered_key(poll.entry, answer), polled, poll)

    def _note_failure(self, need: Need, message: str, count: int, retry_after: object) -> None:
        if count == 1:
            logger.warning("attune: source %s failed: %s", need.entry.name, message)
        rest_s = min(FIRST_BACKOFF_S * 2 ** min(count - 1, 16), MAX_BACKOFF_S)
        failure = {"error": message, "count": count, "rest_s": rest_s}
        self._put(_failure_key(need), failure, need)
        if isinstance(retry_after, int | float) and not math.isnan(retry_after):
            self._put(_limit_key(need), failure | {"rest_s": min(retry_after, KEPT_S)}, need)

    def _put(self, key: str, value: object, need: Need) -> None:
        if not self._closed:  # a write would open the store again
            self.cache.put(key, value, need.person)


def _failure_key(need: Need) -> str:
    # One broken repository must not silence the source for the others.
    return f"{need.entry.prefix}failure:{need.method}:{digest(need.directory)}:"


def _limit_key(need: Need) -> str:
    return f"{need.entry.prefix}limit:"
