"""What a source has read from a service, so that a poll, a fetch and a tick share one request."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from ..core.errors import SourceError
from ..core.speaker import LOCAL
from ..services.http import Refused, TimedOut
from ..services.profile import Profile
from ..services.recent import Recent
from ..store import keys
from .runtime.backoff import Backoff
from .runtime.cache import Cache

T = TypeVar("T")
LIFE_S = 86_400
DENIED_PAUSE_S = 600
"""Servers lock an account that keeps trying a wrong password."""
TIMED_OUT_PAUSE_S = 180
"""Or a silent service would hold up each answer from the source's other services."""

_read_anew: ContextVar[set[str] | None] = ContextVar("attune_read_anew", default=None)


@contextmanager
def afresh() -> Iterator[None]:
    """Calls begun in here read each value once more, whatever its age. Rate limits still hold."""
    token = _read_anew.set(set())
    try:
        yield
    finally:
        _read_anew.reset(token)


class Kept:
    """JSON values in the store, tied to the source's owner so that `forget` erases them."""

    def __init__(self, profile: Profile, source: str, owner: str) -> None:
        self._store = profile.store
        self._prefix = keys.SOURCES + f"{source}:kept:"
        self._person = owner or LOCAL
        self._locks: Recent[threading.Lock] = Recent()
        self._failures = Cache(profile.store)

    def get(self, name: object, ttl: float, load: Callable[[Any], T], *, life: float = LIFE_S) -> T:
        """The value if it is younger than `ttl`, else `load(the older value or None)`.

        Callers that come during a load wait for it. A rate limit, timeout or refused login pauses
        loading, even if the source's other services keep it running; put the credentials in
        `name`, so that new ones are tried at once.
        """
        key = self._key(name)
        with self._locks.add(key, threading.Lock()):
            entry = self._store.get(key, {}, person=self._person)
            now = self._store.clock()
            forced = _is_forced(key)
            if not forced and "value" in entry and 0 <= now - entry["at"] < ttl:
                value: T = entry["value"]
                return value
            backoff = Backoff(self._failures, f"{key}:", "load", self._person)
            failures = backoff.check(insist=forced)
            try:
                value = load(entry.get("value"))
            except SourceError as error:
                if (rest_s := _rest_s(error)) or error.retry_after:
                    backoff.note(str(error), failures + 1, rest_s, error.retry_after)
                raise
            if failures:
                backoff.note()
            self._store.put(key, {"at": now, "value": value}, person=self._person, ttl=life)
            return value

    def last(self, name: object) -> Any:
        """The latest value, however old, or None."""
        return self._store.get(self._key(name), {}, person=self._person).get("value")

    def _key(self, name: object) -> keys.Key:
        # A name may hold a feed's address or a token, so only its digest is stored.
        return self._prefix + hashlib.sha256(ascii(name).encode()).hexdigest()[:16]


def is_afresh() -> bool:
    return _read_anew.get() is not None


def _is_forced(key: str) -> bool:
    read = _read_anew.get()
    if read is None or key in read:
        return False
    read.add(key)
    return True


def _rest_s(error: SourceError) -> float:
    if isinstance(error, Refused) and error.status == 401:
        return DENIED_PAUSE_S
    return TIMED_OUT_PAUSE_S if isinstance(error, TimedOut) else 0
