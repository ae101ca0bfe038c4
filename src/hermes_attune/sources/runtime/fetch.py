"""Which calls a turn needs, and making them: each once at a time, and not while it is failing."""

import logging
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from ...core.errors import SourceError
from ...core.labels import STATES
from ...services.process import Interrupted, Overdue
from ...services.threads import spawn
from ...services.zones import zone_name
from ...store import Store
from ...text.phrases import span
from ..protocol import SourceTurn
from .answers import as_alerts, as_text
from .backoff import Backoff, Resting
from .cache import Cache, Record
from .calls import Caller
from .registered import DEFAULT_TTL_S, Registered, digest
from .registry import describe_failure

FIRST_BACKOFF_S = 15.0
MAX_BACKOFF_S = 900.0
SLOW_FOR_S = 2 * MAX_BACKOFF_S
"""Longer than any rest, so that no retry of a call that hangs is waited for."""

logger = logging.getLogger(__name__)


class Need:
    """One call. `variant` is whatever else its answer depends on.

    `asked` is how surely the message asks about the source, and 0 if it does not.
    """

    def __init__(
        self,
        entry: Registered,
        method: str,
        turn: SourceTurn,
        variant: str = "",
        arguments: tuple[object, ...] = (),
        asked: float = 0.0,
    ) -> None:
        self.entry, self.method, self.arguments, self.asked = entry, method, arguments, asked
        self.person = turn.speaker.person
        self.triggered = bool(asked or arguments)
        """Caused by this message, rather than by the schedule."""
        standing_s = entry.poll_interval or entry.ttl or DEFAULT_TTL_S
        self.fresh_s = entry.ttl if self.triggered else standing_s
        self.directory = turn.cwd if "directory" in entry.methods.get("poll", ()) else ""
        known = {"directory": turn.cwd, "zone": turn.zone}
        self.given = {name: known[name] for name in entry.methods[method]}
        zone = zone_name(turn.zone) if method == "fetch" or "zone" in self.given else ""
        self.key = f"{entry.prefix}{method}:{digest(f'{self.directory} {zone} {variant}')}:"
        self.slow_key = f"{entry.prefix}slow:{method}:"


class _Fired(dict[str, bool]):
    """Every state, and the topics that fired. Any other name reads as False."""

    def __missing__(self, name: str) -> bool:
        return False


def triggered(
    entry: Registered, turn: SourceTurn, topics: Mapping[str, float], own: Mapping[str, float]
) -> list[Need]:
    """`topics` have fired. `own` are those that mean that the message asks about this source."""
    fired, person = {**turn.signals, **topics, **own}, turn.speaker.person
    if not fired:
        return []
    need, needs = partial(Need, entry, asked=max(own.values(), default=0.0)), []
    fetches = "fetch" in entry.methods and (own or not entry.topics)
    if fetches and entry.by_message:
        variant = f"{person} {turn.speaker.chat} {turn.cwd} {turn.typed}"
        needs.append(need("fetch", turn, variant, (turn, {**topics, **own})))
    elif fetches:
        relevant = dict(own or topics)  # other topics would split the cache
        variant = f"{person} {turn.room} {entry.traits.variant(turn, relevant)} {sorted(relevant)}"
        needs.append(need("fetch", turn, variant, (turn, relevant)))
    elif "poll" in entry.methods and own:
        needs.append(need("poll", turn))
    if "on_signals" in entry.methods:
        signals = _Fired(dict.fromkeys(STATES, False) | dict.fromkeys(fired, True))
        needs.append(need("on_signals", turn, f"{person} {sorted(fired)}", (signals,)))
    return needs


class Flight(NamedTuple):
    started: float
    """On the monotonic clock."""
    outcome: Future[Record]
    """Fails with a SourceError that is fit to show."""


class Fetcher:
    def __init__(self, store: Store) -> None:
        self.cache = Cache(store)
        self.flights: dict[str, Flight] = {}
        self._clock = store.clock
        self._lock = threading.Lock()
        self._callers: dict[Registered, Caller] = {}

    def start(self, need: Need, *, now: float | None = None, insist: bool = False) -> Flight:
        """Join the call in progress, or begin one. Raises SourceError while backing off."""
        if flight := self.flights.get(need.key):
            return flight
        # By directory, so that one broken repository does not silence the others.
        call = f"{need.method}:{digest(need.directory)}"
        backoff = Backoff(self.cache, need.entry.prefix, call, need.person)
        try:
            failures = backoff.check(insist=insist)
        except Resting as error:
            raise SourceError(f"{error} (next try in {span(error.left_s)})") from None
        with self._lock:
            if need.key not in self.flights:
                caller = self._callers.setdefault(need.entry, Caller(need.entry))
                work = partial(self._refresh, need, caller, now, backoff, failures)
                self.flights[need.key] = Flight(time.monotonic(), spawn(work, need.entry.name))
            return self.flights[need.key]

    def is_slow(self, need: Need) -> bool:
        """Such a call has kept a turn waiting in vain, and none has ended in time since."""
        record = self.cache.fresh(need.slow_key, SLOW_FOR_S)
        return bool(record and record.value)

    def note_slow(self, need: Need) -> None:
        with self._lock:
            if need.key in self.flights:
                self.cache.put(need.slow_key, True, need.person)

    def keep_only(self, entries: list[Registered]) -> None:
        """Let go of the sources that have been turned off, which ends their event loops."""
        with self._lock:
            self._callers = {key: each for key, each in self._callers.items() if key in entries}

    def close(self) -> None:
        self.cache.closed = True
        self.keep_only([])

    def _refresh(
        self, need: Need, caller: Caller, now: float | None, backoff: Backoff, failures: int
    ) -> Record:
        alerts, overdue = need.method == "alerts", False
        arguments = (self._clock() if now is None else now,) if alerts else need.arguments
        try:
            answer = caller.call(need.method, *arguments, **need.given)
            value = as_alerts(answer) if alerts else as_text(answer)
        except Exception as error:
            message, overdue = describe_failure(error), isinstance(error, Overdue | Interrupted)
            if not isinstance(error, Interrupted):
                if not failures:
                    logger.warning("attune: source %s failed: %s", need.entry.name, message)
                rest_s = min(FIRST_BACKOFF_S * 2 ** min(failures, 16), MAX_BACKOFF_S)
                backoff.note(message, failures + 1, rest_s, getattr(error, "retry_after", None))
            raise SourceError(message) from None
        else:
            if failures:
                backoff.note()
            return self.cache.put(need.key, value, need.person)
        finally:
            with self._lock:
                del self.flights[need.key]
            if self.is_slow(need):
                self.cache.put(need.slow_key, overdue, need.person)
